"""Overlapping boxes in O(n log² n + pairs), however they lie: a segment tree, taken a level at a time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Literal

import numpy as np

from ecs_sprites.limiting import limits

Edges = Sequence[np.ndarray]
Side = Literal["left", "right"]
Pairs = tuple[np.ndarray, np.ndarray]


def spread(starts: np.ndarray, sizes: np.ndarray) -> Pairs:
    """The numbers in runs of `sizes` from `starts`, end to end, each with the index of its run."""
    run = np.arange(len(sizes)).repeat(sizes)
    return run, np.arange(len(run)) + (starts + sizes - sizes.cumsum()).take(run)


def exact_pairs(a: Edges, b: Edges) -> Pairs:
    """Each overlapping pair once, of boxes given as left, top, right and bottom.

    Two spans overlap if one's start lies in the other. Where they start together, `b`'s counts as inside.
    """
    _, ranks = np.unique(np.concatenate((a[1], a[3], b[1], b[3])), return_inverse=True)
    a_top, a_bottom, b_top, b_bottom = np.split(ranks, np.cumsum([len(a[0]), len(a[0]), len(b[0])]))
    height, total = len(ranks), 0
    firsts, seconds = [np.empty(0, np.intp)], [np.empty(0, np.intp)]
    levels = chain(
        _levels(a[0], a[2], b[0], "left"),
        ((i, i_nodes, j, j_nodes) for j, j_nodes, i, i_nodes in _levels(b[0], b[2], a[0], "right")),
    )
    for i, i_nodes, j, j_nodes in levels:
        # Boxes of one node overlap in x. Each node gets a stretch of y to itself, and y decides.
        tops, other_tops = i_nodes * height + a_top[i], j_nodes * height + b_top[j]
        one, other = _starts_inside(tops, i_nodes * height + a_bottom[i], other_tops, "left", total)
        firsts.append(i[one])
        seconds.append(j[other])
        total += len(one)
        other, one = _starts_inside(other_tops, j_nodes * height + b_bottom[j], tops, "right", total)
        firsts.append(i[one])
        seconds.append(j[other])
        total += len(one)
    return np.concatenate(firsts), np.concatenate(seconds)


def _levels(
    low: np.ndarray, high: np.ndarray, points: np.ndarray, side: Side
) -> Iterator[tuple[np.ndarray, ...]]:
    """For each level: spans and the nodes that they cover whole, then the points there and their nodes."""
    order = points.argsort()
    start, end = points[order].searchsorted(low, side), points[order].searchsorted(high)
    spans, nodes = np.arange(len(low)), np.arange(len(points))
    while (left := start < end).any():
        spans, start, end = spans[left], start[left], end[left]
        odd_start, odd_end = start & 1 == 1, end & 1 == 1
        covered = np.concatenate((start[odd_start], end[odd_end] - 1))
        if len(covered):
            wanted = np.zeros(nodes[-1] + 1, bool)
            wanted[covered] = True
            inside = wanted[nodes]
            yield np.concatenate((spans[odd_start], spans[odd_end])), covered, order[inside], nodes[inside]
        start, end, nodes = (start + 1) >> 1, end >> 1, nodes >> 1


def _starts_inside(low: np.ndarray, high: np.ndarray, points: np.ndarray, side: Side, so_far: int) -> Pairs:
    order = points.argsort()
    start = points[order].searchsorted(low, side)
    sizes = np.maximum(points[order].searchsorted(high) - start, 0)
    limits.check("entities", so_far + int(sizes.sum()), "overlapping pairs")
    span, places = spread(start, sizes)
    return span, order[places]
