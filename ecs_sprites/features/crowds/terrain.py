"""The world's solid cells as one lattice, and the searches over it that are still of use."""

from __future__ import annotations

import math
import reprlib
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import numpy as np

from ecs_sprites.core.resource import Resource
from ecs_sprites.core.store import Store
from ecs_sprites.errors import InvalidValueError, LimitError
from ecs_sprites.features.solids.grids import SOLID, CellGrid
from ecs_sprites.features.solids.solids import Solids
from ecs_sprites.kernels import flow  # type: ignore[attr-defined]
from ecs_sprites.spec import as_array

MOST_CELLS, WIDEST = 2**24, 32
CHEAPEST, DEAREST = 0.001, 1_000_000
_KEPT = 4


class Lattice(NamedTuple):
    """Cells of `size` pixels from `origin`. Each part is x and y."""

    origin: tuple[float, ...]
    size: tuple[float, ...]
    counts: tuple[int, ...]

    @classmethod
    def over(cls, grids: list[CellGrid]) -> Lattice:
        """The one that covers `grids`, with the lines of the finest on each axis."""
        axes = []
        for axis in range(2):
            finest = min(grids, key=lambda grid: grid.size[axis])
            start, size = finest.origin[axis], finest.size[axis]
            ends = [g.origin[axis] + n * g.size[axis] for g in grids for n in (0, g.kinds.shape[1 - axis])]
            first = math.floor((min(ends) - start) / size + 1e-6)
            axes.append((start + first * size, size, math.ceil((max(ends) - start) / size - 1e-6) - first))
        lattice = cls(*zip(*axes, strict=True))
        if (cells := math.prod(lattice.counts)) > MOST_CELLS:
            raise LimitError(f"the solid grids span {cells:,} cells, and ways are found over {MOST_CELLS:,}")
        return lattice

    def lines(self, axis: int, origin: Any, size: Any) -> np.ndarray:
        """Where its lines are, counted in cells of `size` from `origin`."""
        pixels = self.origin[axis] + np.arange(self.counts[axis] + 1) * self.size[axis]
        return (pixels - origin[axis]) / size[axis]

    def covered(self, grid: CellGrid) -> tuple[np.ndarray, bool]:
        """Which of its cells a solid one of `grid` overlaps, and whether they all do so wholly."""
        cells, is_exact = grid.kinds >= SOLID, True
        if (grid.origin, grid.size, cells.shape[::-1]) == self:
            return cells, True
        for axis in range(2):
            lines, count = self.lines(axis, grid.origin, grid.size), cells.shape[1 - axis]
            first, last = np.floor(lines[:-1] + 1e-6), np.ceil(lines[1:] - 1e-6) - 1
            is_exact &= bool((first == last).all())
            padded = np.pad(cells, [(int(axis == 1),) * 2, (int(axis == 0),) * 2])
            one, other = (padded.take(n.clip(-1, count).astype(np.intp) + 1, 1 - axis) for n in (first, last))
            cells = one | other
        return cells, is_exact


class Costs:
    """What crossing each cell costs, and where those cells were when it was given."""

    def __init__(self, values: Any, origin: Any, size: Any) -> None:
        array = as_array(values)
        if array.dtype.kind not in "iuf" or array.ndim != 2 or not array.size:
            raise InvalidValueError(f"expected rows of numbers, got {reprlib.repr(values)}", key=("costs",))
        if not ((array >= CHEAPEST) & ((array <= DEAREST) | (array == np.inf))).all():
            raise InvalidValueError(f"expected costs from {CHEAPEST} to {DEAREST:,}, or inf", key=("costs",))
        self.origin, self.size = tuple(origin), tuple(size)
        self.key = (array.astype(np.float32).tobytes(), array.shape, self.origin, self.size)
        self.values = np.frombuffer(self.key[0], np.float32).reshape(array.shape)

    def on(self, lattice: Lattice) -> np.ndarray:
        """For the cells of `lattice`, which grids that came or went since may have changed."""
        if (self.origin, self.size, self.values.shape[::-1]) == lattice:
            return self.values
        values = np.pad(self.values, 1, constant_values=1)
        for axis in range(2):
            lines = lattice.lines(axis, self.origin, self.size)
            middles = np.floor((lines[:-1] + lines[1:]) / 2).clip(-1, self.values.shape[1 - axis])
            values = values.take(middles.astype(np.intp) + 1, 1 - axis)
        return values


class Searches(Resource):
    """The last few terrains and searches. It is no state: the same question always gets the same answer."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.solids = store.resource(Solids)
        self._terrains: dict[Hashable, flow.Terrain] = {}
        self._searches: dict[Hashable, flow.Search] = {}

    def costs(self, values: Any) -> Costs:
        """`values`, checked against the cells that there are now."""
        if not (grids := self.solids.grids):
            raise InvalidValueError(
                "costs are for the cells of a grid or a solid map; add one", key=("costs",)
            )
        lattice = Lattice.over(grids)
        costs = Costs(values, lattice.origin, lattice.size)
        if costs.values.shape != (shape := lattice.counts[::-1]):
            message = f"expected one for each cell, in shape {shape}, got {costs.values.shape}"
            raise InvalidValueError(message, key=("costs",))
        return costs

    def ways(
        self, goals: np.ndarray, costs: Costs | None, clearance: float, own: dict[str, Any]
    ) -> flow.Ways:
        """The ways to (n, 2) `goals`. `own` keeps what the caller used last, whoever else asks."""
        if not (grids := self.solids.grids):
            return flow.Ways(None, goals)
        key = (tuple(grid.version for grid in grids), costs and costs.key, clearance)
        terrain = _kept(self._terrains, own, "terrain", key, lambda: _terrain(grids, costs, clearance))
        nodes = terrain.nodes(goals)
        search = _kept(
            self._searches, own, "search", (terrain, nodes.tobytes()), lambda: flow.Search(terrain, nodes)
        )
        return flow.Ways(search, goals)


def _kept(shared: dict[Any, Any], own: dict[str, Any], name: str, key: Any, make: Callable[[], Any]) -> Any:
    if name not in own or own[name][0] != key:
        shared[key] = shared.pop(key, None) or make()
        own[name] = key, shared[key]
        if len(shared) > _KEPT:
            del shared[next(iter(shared))]
    return own[name][1]


def _terrain(grids: list[CellGrid], costs: Costs | None, clearance: float) -> flow.Terrain:
    lattice = Lattice.over(grids)
    span = [max(math.ceil(2 * clearance / size - 1e-6), 1) for size in lattice.size]
    if max(span) > WIDEST:
        most = WIDEST / 2 * min(lattice.size)
        raise LimitError(
            f"expected at most {WIDEST // 2} cells, which is {most:g} pixels", key=("clearance",)
        )
    margin, is_exact = max(span) // 2 + 2, True
    solid = np.zeros([count + 2 * margin for count in lattice.counts[::-1]], bool)
    inside, weights = solid[margin:-margin, margin:-margin], None
    for grid in grids:
        cells, is_whole = lattice.covered(grid)
        inside |= cells
        is_exact &= is_whole
    if costs is not None:
        weights = costs.on(lattice)
        inside |= np.isinf(weights)
        weights = np.pad(np.where(np.isinf(weights), np.float32(1), weights), margin, constant_values=1)
    origin = [start - margin * size for start, size in zip(lattice.origin, lattice.size, strict=True)]
    return flow.Terrain(solid.view(np.uint8), weights, origin, lattice.size, span, margin, not is_exact)
