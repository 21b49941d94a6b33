"""Solid cells, and the bodies that they stop."""

from __future__ import annotations

import numpy as np

from ecs_sprites.core.resource import Resource
from ecs_sprites.core.schedule import Phase, System
from ecs_sprites.core.store import Store
from ecs_sprites.core.table import Table
from ecs_sprites.features.motion.component import Motion
from ecs_sprites.features.solids.component import RESPONSES, Body
from ecs_sprites.features.solids.grids import CellGrid
from ecs_sprites.features.sprite.geometry import Geometry
from ecs_sprites.features.transform.component import Transform
from ecs_sprites.kernels import bodies, obstacles  # type: ignore[attr-defined]

_DESPAWN = RESPONSES.index("despawn")
GRIDS = "grids"
"""A signal, whose hooks return their grids of solid cells."""


class Solids(Resource):
    """What stops bodies: the grids that features have."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._geometry = store.resource(Geometry)
        self._made_from: list[CellGrid] = []
        self._obstacles = obstacles.Obstacles([])

    @property
    def grids(self) -> list[CellGrid]:
        """All of them, as they are now. They may overlap, and differ in origin and size."""
        return [grid for grids in self.store.send(GRIDS) for grid in grids]

    @property
    def version(self) -> tuple[int, ...]:
        """Differs from an earlier one if a grid has come or gone, or a cell has changed."""
        return tuple(grid.version for grid in self.grids)

    def for_kernels(self) -> obstacles.Obstacles:
        """The solids, for kernels."""
        if (grids := self.grids) != self._made_from:
            self._made_from, self._obstacles = grids, obstacles.Obstacles(grids)
        return self._obstacles

    def at(self, points: np.ndarray, least: int) -> np.ndarray:
        """Whether each of (n, 2) `points` is in a cell whose kind is at least `least`."""
        found = np.zeros(len(points), bool)
        for grid in self.grids:
            cells = np.floor((points - grid.origin) / grid.size)
            within = ((cells >= 0) & (cells < grid.kinds.shape[::-1])).all(axis=1)
            column, row = cells[within].T.astype(np.intp)
            found[within] |= grid.kinds[row, column] >= least
        return found

    def move(self, table: Table, rows: np.ndarray, by: np.ndarray) -> np.ndarray:
        """Slide `rows` of a compacted table `by` (n, 2) float64 pixels. Gives the bits of the sides hit."""
        drop = table.read(Body.drop) if Body in table.components else np.broadcast_to(False, table.count)
        shapes, position = (table, self._geometry.rects()), table.write(Transform.position)
        return bodies.move(self.for_kernels(), *shapes, position, drop.view(np.uint8), rows, by)


class _Stops(Resource):
    """What `SweepSystem` leaves for `ReboundSystem` within one step."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.pending: list[tuple[Table, np.ndarray, np.ndarray]] = []
        """A table, the serials of rows that do more than slide, and their new velocities or NaN."""


class SweepSystem(System):
    """Just before motion, takes each body as far as it can go on the axes where it will hit, and holds it.

    So motion never sees a body beyond a tile, and its edges work as they do for any other entity.
    """

    priority = Phase.BEFORE_MOTION

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._stops = store.resource(_Stops)

    def process(self, dt: float) -> None:
        tables = self.store.tables_with(Body, Transform, Motion)
        if not tables or not dt:
            return
        solids, rects = self.store.resource(Solids).for_kernels(), self.store.resource(Geometry).rects()
        for table in tables:
            is_still = table.untouched(Motion.velocity) and table.untouched(Motion.acceleration)
            rows, velocity = bodies.hold(
                solids,
                table,
                rects,
                table.write(Transform.position),
                np.zeros((table.count, 2), np.float32) if is_still else table.write(Motion.velocity),
                table.read(Motion.acceleration),
                table.read(Body.collide),
                table.read(Body.drop).view(np.uint8),
                table.write(Body._sides),
                dt,
            )
            if len(rows):
                self._stops.pending.append((table, table.serials[rows], velocity))


class ReboundSystem(System):
    """Just after motion, turns back or despawns the bodies that hit a tile."""

    priority = Phase.AFTER_MOTION

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._pending = store.resource(_Stops).pending

    def process(self, dt: float) -> None:
        while self._pending:
            table, serials, velocity = self._pending.pop(0)
            rows = table.find_many(serials)
            rows, velocity = rows[rows >= 0], velocity[rows >= 0]
            held = table.write(Motion.velocity)
            held[rows] = np.where(np.isnan(velocity), held[rows], velocity)
            self.store.despawn_rows(table, rows[table.read(Body.collide, rows) == _DESPAWN])
