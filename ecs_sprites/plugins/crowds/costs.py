"""What crossing each cell costs."""

from __future__ import annotations

import math
import reprlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from ecs_sprites.errors import InvalidValueError
from ecs_sprites.plugins.solids import SOLID, CellGrid
from ecs_sprites.spec import as_array

CHEAPEST, DEAREST = 0.001, 1_000_000


class Costs:
    """A factor for each cell by row and column, and where those cells were when it was given."""

    def __init__(self, values: ArrayLike, origin: Sequence[float], size: Sequence[float]) -> None:
        array = as_array(values)
        if array.dtype.kind not in "iuf" or array.ndim != 2 or not array.size:
            raise InvalidValueError(f"expected rows of numbers, got {reprlib.repr(values)}", key=("costs",))
        is_shut = array == np.inf
        if not ((array >= CHEAPEST) & ((array <= DEAREST) | is_shut)).all():
            raise InvalidValueError(f"expected costs from {CHEAPEST} to {DEAREST:,}, or inf", key=("costs",))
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
            raise InvalidValueError(
                "costs are for the cells of a grid or a solid map; add one", key=("costs",)
            )
        axes = []
        for axis in range(2):
            finest = min(grids, key=lambda grid: grid.size[axis])
            start, size = finest.origin[axis], finest.size[axis]
            ends = [g.origin[axis] + n * g.size[axis] for g in grids for n in (0, g.kinds.shape[1 - axis])]
            first = math.floor((min(ends) - start) / size + 1e-6)
            axes.append((start + first * size, size, math.ceil((max(ends) - start) / size - 1e-6) - first))
        origin, sizes, counts = zip(*axes, strict=True)
        costs = cls(values, origin, sizes)
        if costs.values.shape != counts[::-1]:
            message = f"expected one for each cell, in shape {counts[::-1]}, got {costs.values.shape}"
            raise InvalidValueError(message, key=("costs",))
        return costs
