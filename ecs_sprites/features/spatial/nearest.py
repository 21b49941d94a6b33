"""The nearest of many points to each of many points, through a k-d tree that is walked for all at once."""

from __future__ import annotations

import numpy as np

_FAN = 4
_AT_ONCE = 4096
"""Queries that walk the tree together, which bounds the memory."""


def search_nearest(
    points: np.ndarray, queries: np.ndarray, own: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """For each query, the lowest index of the nearest `points` (-1 if none) and the squared distance.

    All are finite float32. `own` is each query's own index among the points, which it may not find, or -1.
    """
    found, squared = np.full(len(queries), -1), np.full(len(queries), np.inf)
    if not len(points) or not len(queries):
        return found, squared
    own = np.full(len(queries), -1) if own is None else own
    if min(len(points), len(queries)) <= 32 or len(points) * len(queries) <= 200_000:
        step = max(65536 // len(points), 1)
        x, y = np.ascontiguousarray(points.T, np.float64)
        for part in (slice(start, start + step) for start in range(0, len(queries), step)):
            found[part], squared[part] = _compare_all(x, y, queries[part], own[part])
        return np.where(squared < np.inf, found, -1), squared

    # Points in one place count once, or every query would have to look at them all.
    places = (points + np.float32(0)).view(np.int64)[:, 0]
    order = places.argsort(kind="stable")
    is_first = np.concatenate(([True], places[order[1:]] != places[order[:-1]], [True]))
    tree = _Tree(points, order[is_first[:-1]])
    for part in (slice(start, start + _AT_ONCE) for start in range(0, len(queries), _AT_ONCE)):
        found[part], squared[part] = tree.search(queries[part].astype(np.float64), own[part])
    twin = np.full(len(points) + 1, -1)
    shared = (is_first[:-1] & ~is_first[1:]).nonzero()[0]
    twin[order[shared]] = order[shared + 1]
    has_twin = twin[own] >= 0
    return np.where(has_twin, twin[own], found), np.where(has_twin, 0, squared)


def _compare_all(
    x: np.ndarray, y: np.ndarray, queries: np.ndarray, own: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    squared = (x - queries[:, :1]) ** 2 + (y - queries[:, 1:]) ** 2
    rows = np.arange(len(queries))
    squared[rows[own >= 0], own[own >= 0]] = np.inf
    best = squared.argmin(axis=1)
    return best, squared[rows, best]


class _Tree:
    """Points in an order in which each node is a run of equal length; each level has the nodes' boxes."""

    def __init__(self, points: np.ndarray, index: np.ndarray) -> None:
        depth = max(int(np.log(len(index) / 3) / np.log(_FAN)), 1)
        self.leaf = -(-len(index) // _FAN**depth)
        index = np.resize(index, self.leaf * _FAN**depth)  # a few are there twice, to fill it
        x, y = points[index, 0], points[index, 1]
        for level in range(depth):
            x, y = x.reshape(_FAN**level, -1), y.reshape(_FAN**level, -1)
            wide = np.ptp(x, axis=1, keepdims=True) >= np.ptp(y, axis=1, keepdims=True)
            order = np.where(wide, x, y).argsort(axis=1) + np.arange(0, x.size, x.shape[1])[:, None]
            x, y, index = x.take(order), y.take(order), index.take(order)
        self.x, self.y, self.index = x.ravel().astype(np.float64), y.ravel().astype(np.float64), index.ravel()
        edges, width = (self.x, self.y, self.x, self.y), self.leaf
        self.levels: list[tuple[np.ndarray, ...]] = []
        for _ in range(depth):
            picks = (np.minimum, np.minimum, np.maximum, np.maximum)
            edges = tuple(p.reduce(e.reshape(-1, width).T.copy()) for p, e in zip(picks, edges, strict=True))
            self.levels.insert(0, edges)
            width = _FAN

    def search(self, queries: np.ndarray, own: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        everyone = np.arange(len(queries))
        asker, node, best = everyone, np.zeros(len(queries), np.intp), np.full(len(queries), np.inf)
        for left, top, right, bottom in self.levels:
            asker, node = asker.repeat(_FAN), (node[:, None] * _FAN + np.arange(_FAN)).ravel()
            x, y, run = queries[:, 0][asker], queries[:, 1][asker], len(self.x) // len(left)
            # Any one point of a node shows how far the nearest can be at most.
            np.minimum.at(best, asker, self._squared(node * run + run // 2, x, y, own[asker]))
            across = np.maximum(np.maximum(left[node] - x, x - right[node]), 0)
            down = np.maximum(np.maximum(top[node] - y, y - bottom[node]), 0)
            near = (across**2 + down**2 <= best[asker]).nonzero()[0]
            asker, node = asker[near], node[near]
        asker, place = asker.repeat(self.leaf), (node[:, None] * self.leaf + np.arange(self.leaf)).ravel()
        squared = self._squared(place, queries[:, 0][asker], queries[:, 1][asker], own[asker])
        starts = asker.searchsorted(everyone)
        best = np.minimum.reduceat(squared, starts)
        found = np.minimum.reduceat(np.where(squared == best[asker], self.index[place], 2**62), starts)
        return np.where(best < np.inf, found, -1), best

    def _squared(self, place: np.ndarray, x: np.ndarray, y: np.ndarray, own: np.ndarray) -> np.ndarray:
        squared = (self.x[place] - x) ** 2 + (self.y[place] - y) ** 2
        squared[self.index[place] == own] = np.inf
        return squared
