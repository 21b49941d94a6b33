"""Entities as boxes, circles or points, and which of those meet."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ecs_sprites.features.spatial.boxes import Boxes, Pairs, box_pairs


class Shapes(NamedTuple):
    """The shapes of those entities that have one: upright boxes, or the boxes round `circles`."""

    boxes: Boxes
    indices: np.ndarray | None
    """Each shape's index for the caller; None if they are 0, 1, 2 and so on."""
    circles: tuple[np.ndarray, np.ndarray] | None = None
    """Centres and radii."""


def of_boxes(edges: np.ndarray, index: np.ndarray | None) -> Shapes:
    """Boxes from left, top, right and bottom, leaving out those that are NaN or have no area."""
    boxes = Boxes(*(edge.astype(np.float32, copy=False) for edge in edges))
    valid = (boxes.left < boxes.right) & (boxes.top < boxes.bottom)
    if valid.all():
        return Shapes(boxes, index)
    kept = valid.nonzero()[0]
    return Shapes(boxes.take(kept), _named(index, kept))


def of_circles(centres: np.ndarray, radii: Any, index: np.ndarray | None) -> Shapes:
    """Circles, leaving out those with no finite centre."""
    radii = np.broadcast_to(radii, len(centres))
    if not np.isfinite(centres).all():
        kept = np.isfinite(centres).all(axis=1).nonzero()[0]
        centres, radii, index = centres[kept], radii[kept], _named(index, kept)
    x, y = centres[:, 0], centres[:, 1]
    # Wider than rounding can take away, so that the exact test sees every pair that it would pass.
    reach = np.minimum(radii, 1e37).astype(np.float32) * np.float32(1.00001) + np.float32(1e-30)
    across, down = reach + np.abs(x) * np.float32(3e-7), reach + np.abs(y) * np.float32(3e-7)
    return Shapes(Boxes(x - across, y - down, x + across, y + down), index, (centres, radii))


def meeting(a: Shapes, b: Shapes, *, touching: bool = False) -> Pairs:
    """The callers' indices of the pairs that overlap, unsorted. `touching` is for circles against circles."""
    i, j = box_pairs(a.boxes, b.boxes)
    if len(i) and (a.circles or b.circles):
        if a.circles and b.circles:
            apart = a.circles[0].take(i, axis=0).astype(np.float64) - b.circles[0].take(j, axis=0)
            squared, reach = apart[:, 0] ** 2 + apart[:, 1] ** 2, (a.circles[1][i] + b.circles[1][j]) ** 2
            hits = squared <= reach if touching else squared < reach
        else:
            hits = _circle_hits_box(a, i, b, j) if a.circles else _circle_hits_box(b, j, a, i)
        i, j = i[hits], j[hits]
    return _named(a.indices, i), _named(b.indices, j)


def in_order(i: np.ndarray, j: np.ndarray) -> Pairs:
    """Pairs sorted by their first index and then their second."""
    if len(i) < 2:
        return i, j
    keys = i << 32 | j
    keys.sort()
    return keys >> 32, keys & 0xFFFFFFFF


def _circle_hits_box(round: Shapes, i: np.ndarray, square: Shapes, j: np.ndarray) -> np.ndarray:
    assert round.circles is not None
    (x, y), radii = round.circles[0].take(i, axis=0).astype(np.float64).T, round.circles[1][i]
    left, top, right, bottom = square.boxes.take(j)
    across, down = np.maximum(left - x, x - right), np.maximum(top - y, y - bottom)
    inside = (across < 0) & (down < 0)
    return inside | (np.maximum(across, 0) ** 2 + np.maximum(down, 0) ** 2 < radii**2)


def _named(index: np.ndarray | None, some: np.ndarray) -> np.ndarray:
    return some if index is None else index[some]
