"""Solid shapes that stand still and lie on no upright grid, such as a map's polygons or hexagonal cells."""

import numpy as np
from numpy.typing import ArrayLike

from ecs_sprites.plugins.solids.grids import EMPTY, ONE_WAY, SOLID, CellGrid, CellShapes

_SMALLEST_CELL = 8
_ENTRIES_EACH, _SPARE_ENTRIES = 16, 4096
"""The cells are as small as they can be with this many cells, and listed segments, for each segment."""


class ShapeGrid(CellGrid):
    """Shapes, listed by the upright cells that they pass, so that kernels take them for tiles' outlines.

    Shape k is ``segments[starts[k]:starts[k + 1]]``. A segment is two points in world pixels, and 1 if it
    is part of a clockwise loop. `cells` has the column and row that a ray reports for each shape, and
    `uids` the entity that each belongs to.
    """

    has_cells = False

    def __init__(
        self,
        starts: ArrayLike,
        segments: ArrayLike,
        *,
        one_way: bool = False,
        solid_kind: str | None = None,
        cells: ArrayLike | None = None,
        uids: ArrayLike | None = None,
    ) -> None:
        lines, lengths = np.asarray(segments, float), np.diff(starts)
        shape_of = np.repeat(np.arange(len(lengths)), lengths)
        low, high = np.minimum(lines[:, :2], lines[:, 2:4]), np.maximum(lines[:, :2], lines[:, 2:4])
        # A point is inside if a loop winds round it, which is counted along a line to its right. So a cell
        # also lists the segments to its right, of the loops that reach it.
        lefts = np.full(len(lengths), np.inf)
        np.minimum.at(lefts, shape_of, low[:, 0])
        low[:, 0] = np.where(lines[:, 4], lefts[shape_of], low[:, 0])
        origin, size = np.floor(low.min(axis=0)) - 1, float(_SMALLEST_CELL)
        while True:
            first, last = (low - origin) // size, (high - origin) // size
            spans, counts = last - first + 1, last.max(axis=0) + 1
            if max(spans.prod(axis=1).sum(), counts.prod()) <= _ENTRIES_EACH * len(lines) + _SPARE_ENTRIES:
                break
            size *= 2
        columns, rows = counts.astype(np.intp)
        listed, column, row = _blocks(first.astype(np.intp), spans.astype(np.intp))
        order = (row * columns + column).argsort(kind="stable")
        listed, column, row = listed[order], column[order], row[order]
        places, runs = np.unique(row * columns + column, return_index=True)
        self.outlines = np.zeros((rows, columns), np.int32)
        self.outlines.flat[places] = np.arange(1, len(places) + 1)
        super().__init__(np.where(self.outlines, ONE_WAY if one_way else SOLID, EMPTY), origin, (size, size))
        own, self.solid_kind = lines[listed], solid_kind
        own[:, :4] -= np.tile(origin + np.column_stack((column, row)) * size, 2)
        owners = None if uids is None else np.asarray(uids, np.int64)[shape_of[listed]]
        self.shapes = CellShapes(np.r_[0, runs, len(own)].astype(np.int32), own, 0.0, owners)
        self._cells = None if cells is None else np.asarray(cells, np.int32)[shape_of[listed]]

    def numbered(self, cells: np.ndarray, segments: np.ndarray) -> np.ndarray | None:
        return None if self._cells is None else self._cells[segments]


def _blocks(first: np.ndarray, spans: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Every cell of some blocks of cells: the number of its block, its column and its row."""
    counts = spans.prod(axis=1)
    block = np.repeat(np.arange(len(counts)), counts)
    down, across = np.divmod(np.arange(len(block)) - (counts.cumsum() - counts)[block], spans[block, 0])
    return block, first[block, 0] + across, first[block, 1] + down
