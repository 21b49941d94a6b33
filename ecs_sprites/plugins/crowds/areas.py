"""The cells that searches run on: what each costs, and areas that lie too far apart for one search."""

from __future__ import annotations

import math
import reprlib
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

import ecs_sprites.plugins.crowds.flow as flow
from ecs_sprites.errors import InvalidValueError
from ecs_sprites.plugins.solids import SOLID, CellGrid
from ecs_sprites.spec import as_array

CHEAPEST, DEAREST, _KEY = 0.001, 1_000_000, ("costs",)
_USUAL_CELL = 16
"""Pixels, where there is no grid to go by."""
_LARGEST_ROUGH_CELL, _FENCE = 32, 8
_GAP, _MARGIN = 256, 64
"""In cells: what parts two areas, and how far one with no grid reaches past its solids."""
_SPARE_CELLS, _MOST_CELLS = 2**24, 2**29
_LEVELS = 4
"""Where no path is found, it may be looked for on cells of half the size, up to so many sizes in all."""
_FAR = 1e10
_EVERYWHERE, _NOWHERE = np.repeat([-np.inf, np.inf], 2), np.zeros(4)


class Costs:
    """A factor for each cell by row and column, and where those cells were when it was given."""

    def __init__(self, values: ArrayLike, origin: Sequence[float], size: Sequence[float]) -> None:
        array = as_array(values)
        if array.dtype.kind not in "iuf" or array.ndim != 2 or not array.size:
            raise InvalidValueError(f"expected rows of numbers, got {reprlib.repr(values)}", key=_KEY)
        is_shut = array == np.inf
        if not ((array >= CHEAPEST) & ((array <= DEAREST) | is_shut)).all():
            raise InvalidValueError(f"expected costs from {CHEAPEST} to {DEAREST:,}, or inf", key=_KEY)
        self.origin, self.size = tuple(origin), tuple(size)
        self.key = (array.astype(np.float32).tobytes(), array.shape, self.origin, self.size)
        self.values = np.frombuffer(self.key[0], np.float32).reshape(array.shape)
        self.cheapest = float(self.values.min(initial=1))
        self.dearest = float(self.values.max(initial=1, where=~is_shut))
        self.shut = CellGrid(is_shut * np.uint8(SOLID), origin, size)

    @classmethod
    def over(cls, grids: list[CellGrid], values: ArrayLike) -> Costs:
        """`values`, for the finest cells of `grids`, continued over the rectangle round them all."""
        if not (grids := [grid for grid in grids if grid.has_cells]):
            raise InvalidValueError("costs are for the cells of a grid or a solid map; add one", key=_KEY)
        origin, size = _finest(grids)
        low, high = (_hull(np.array([_edges(grid) for grid in grids])).reshape(2, 2) - origin) / size
        first = np.floor(low + 1e-6)
        counts = tuple(int(each) for each in np.ceil(high - 1e-6) - first)
        costs = cls(values, (origin + first * size).tolist(), size.tolist())
        if costs.values.shape != counts[::-1]:
            message = f"expected one for each cell, in shape {counts[::-1]}, got {costs.values.shape}"
            raise InvalidValueError(message, key=_KEY)
        return costs


def areas_of(
    grids: list[CellGrid], boxes: np.ndarray, maps: np.ndarray, costs: Costs | None
) -> list[flow.Area]:
    """For `grids`, the (n, 4) `boxes` of solid entities, and the (n, 4, 2) corners of `maps`."""
    grids = [grid for grid in grids if grid.kinds.size] + ([costs.shut] if costs else [])
    if not (grids or len(boxes)):
        return []
    of_grids, of_maps = np.reshape([_edges(x) for x in grids], (-1, 4)), np.c_[maps.min(1), maps.max(1)]
    edges = np.concatenate([of_grids, boxes, of_maps]).clip(-_FAR, _FAR)
    gap = _GAP * max([_USUAL_CELL, *(max(grid.size) for grid in grids if grid.has_cells)])
    found, first_map = [], len(grids) + len(boxes)
    for own in _clusters(edges, gap):
        own_grids = [grids[n] for n in own[own < len(grids)]]
        own_costs = costs if costs and costs.shut in own_grids else None
        found.append(_area(own_grids, maps[own[own >= first_map] - first_map], edges[own], own_costs))
    return found


def _edges(grid: CellGrid) -> tuple[float, ...]:
    (left, top), (width, height), (rows, columns) = grid.origin, grid.size, grid.kinds.shape
    return left, top, left + columns * width, top + rows * height


def _finest(grids: list[CellGrid]) -> np.ndarray:
    """An origin and a size, on each axis those of the grid with the smallest cells."""
    finest = [min(grids, key=lambda grid: grid.size[axis]) for axis in range(2)]
    return np.array([(grid.origin[axis], grid.size[axis]) for axis, grid in enumerate(finest)]).T


def _hull(edges: np.ndarray) -> np.ndarray:
    return np.concatenate([edges[:, :2].min(axis=0), edges[:, 2:].max(axis=0)])


def _clusters(edges: np.ndarray, gap: float) -> Iterator[np.ndarray]:
    """The sorted rows of each set of rectangles that no empty strip as wide as `gap` divides."""
    waiting = [np.arange(len(edges))] if len(edges) else []
    while waiting:
        rows = waiting.pop()
        for axis in range(2):
            ordered = rows[edges[rows, axis].argsort()]
            reached = np.maximum.accumulate(edges[ordered, axis + 2])
            if len(cuts := np.flatnonzero(edges[ordered[1:], axis] - reached[:-1] > gap)):
                waiting += np.split(ordered, cuts + 1)
                break
        else:
            yield np.sort(rows)


def _area(grids: list[CellGrid], maps: np.ndarray, edges: np.ndarray, costs: Costs | None) -> flow.Area:
    """`edges` are those of the grids, then of the solid entities, and then of the maps."""
    boxes = edges[len(grids) : len(edges) - len(maps)]
    has_cells = [n for n, grid in enumerate(grids) if grid.has_cells]
    has_outlines = any(grid.outlines is not None for grid in grids)
    is_rough, thinnest = has_outlines or len(boxes) > 0, (boxes[:, 2:] - boxes[:, :2]).min(initial=np.inf)
    if has_cells:
        origin, size = _finest([grids[n] for n in has_cells])
        cells = np.array([(grid.origin - origin, grid.size) for grid in grids]) / size
        is_rough |= bool((np.abs(cells - cells.round()) > 1e-6).any())
    else:
        origin, size = np.zeros(2), np.full(2, _cell_for(grids, boxes))
    if is_rough:  # a cell has one node, so a wall had better not pass through the middle of one
        size /= np.ceil(size / (_FENCE if thinnest < _FENCE else _LARGEST_ROUGH_CELL))
    overhang = max([0, *(grid.shapes.margin for grid in grids if grid.shapes)])
    bounds, margin = _hull(edges) + np.repeat([-overhang, overhang], 2), 0 if has_cells else _MARGIN
    # A vast solid is no reason to search a vast number of cells.
    most = min(_SPARE_CELLS + 64 * sum(grid.kinds.size for grid in grids), _MOST_CELLS)
    while _count(bounds, size) > most:
        size, is_rough = size * 2, True
    walls = flow.Walls(grids, boxes, np.abs(bounds).max())
    inside = _hull(edges[has_cells]) if has_cells else _NOWHERE if len(maps) else _EVERYWHERE
    if has_cells:  # where a map adds nothing, the whole of a body stays on the cells
        maps = maps[((maps < inside[:2]) | (maps > inside[2:])).any(axis=(1, 2))]
    areas = [flow.Area(walls, origin, size, bounds, inside, maps, margin, is_rough, costs)]
    thinnest = min([0 if has_outlines else thinnest, *(min(grid.size) for grid in grids)])
    while is_rough and len(areas) < _LEVELS and _count(bounds, size := size / 2) <= most:
        margin = 2 * margin + 4  # to reach as far
        areas[-1].finer = flow.Area(walls, origin, size, bounds, inside, maps, margin, True, costs)
        areas[-1].thinnest = thinnest
        areas.append(areas[-1].finer)
    return areas[0]


def _count(bounds: np.ndarray, size: np.ndarray) -> float:
    return ((bounds[2:] - bounds[:2]) / size + 4 * _MARGIN).prod()


def _cell_for(grids: list[CellGrid], boxes: np.ndarray) -> float:
    """A power of two that is small enough for the gaps between typical ones of these shapes and boxes."""
    sizes = [float(_USUAL_CELL)]
    if len(boxes):
        sizes.append(np.median((boxes[:, 2:] - boxes[:, :2]).max(axis=1)))
    for grid in grids:
        if grid.shapes:
            some = grid.shapes.segments[:: len(grid.shapes.segments) // 999 + 1]
            sizes.append(max(np.median(np.hypot(*(some[:, 2:4] - some[:, :2]).T)) / 1.5, 4))
    return 2.0 ** (math.frexp(max(min(sizes), 1 / 16))[1] - 1)
