"""Solid cells, and the bodies that they stop."""

from __future__ import annotations

from typing import Any

import numpy as np

from ecs_sprites.core.field import Field
from ecs_sprites.core.resource import Resource
from ecs_sprites.core.schedule import Phase, System
from ecs_sprites.core.store import Store
from ecs_sprites.core.table import Table
from ecs_sprites.features.motion.component import Motion
from ecs_sprites.features.solids.component import BOTTOM, LEFT, RESPONSES, RIGHT, TOP, Body
from ecs_sprites.features.solids.sweep import Grid, inside, sweep, way_out
from ecs_sprites.features.sprite.component import SpriteRef
from ecs_sprites.features.sprite.geometry import BODY, Geometry, affine
from ecs_sprites.features.transform.component import Transform

_BOUNCE, _TURN, _DESPAWN = map(RESPONSES.index, ("bounce", "turn", "despawn"))
GRIDS = "grids"
"""A signal, whose hooks return their grids of solid cells."""
TableRows = tuple[Table, np.ndarray]
"""A table, and some of its rows."""


class Solids(Resource):
    """What stops bodies: the grids that other features have."""

    @property
    def grids(self) -> list[Grid]:
        """All of them, as they are now."""
        return [grid for grids in self.store.send(GRIDS) for grid in grids]

    def at(self, points: np.ndarray, least: int) -> np.ndarray:
        """Whether each of (n, 2) `points` is in a cell whose kind is at least `least`."""
        found = np.zeros(len(points), bool)
        for grid in self.grids:
            cells = np.floor((points.T - grid.origin) / grid.size)
            within = ((cells >= 0) & (cells < grid.shape)).all(axis=0)
            column, row = cells[:, within].astype(np.intp)
            found[within] |= grid.kinds[row, column] >= least
        return found

    def move(self, batches: list[TableRows], move: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Where the rows start, once out of any solid, and end after (2, n) `move`; and the stopped axes."""
        start, grids = _gathered(batches, Transform.position).T.astype(float, order="C"), self.grids
        end, stopped = start + move, np.zeros(move.shape, bool)
        if not grids:
            return start, end, stopped
        low, high = start + np.concatenate([self._box(table, rows) for table, rows in batches], axis=2)
        has_bodies = all(Body in table.components for table, _ in batches)
        drop = _gathered(batches, Body.drop) if has_bodies else np.zeros(start.shape[1], bool)
        finite = np.isfinite(low + high + move).all(axis=0)
        usable: Any = slice(None) if finite.all() else finite.nonzero()[0]
        low, high = low[:, usable], high[:, usable]
        stuck = inside(grids, low, high)
        if stuck.any():
            push = np.zeros_like(low)
            push[:, stuck] = way_out(grids, low[:, stuck], high[:, stuck])
            low, high = low + push, high + push
            start[:, usable] += push
        went, stopped[:, usable] = sweep(grids, low, high, move[:, usable], drop[usable])
        end[:, usable] = start[:, usable] + went
        return start, end, stopped

    def _box(self, table: Table, rows: np.ndarray) -> np.ndarray:
        """The low and high corners of the body boxes, from their positions. With no sprite, they are points.

        `Geometry.bounds` would add the position in float32, which makes a resting box shiver.
        """
        corners = np.zeros((2, 2, len(rows)))
        if SpriteRef not in table.components:
            return corners
        u, v, width, height = self.store.resource(Geometry).local(table, rows, "boxes", BODY)
        a, b, c, d, *_ = affine(table, rows)
        u, v = u + width / 2, v + height / 2
        x, y, across, down = a * u, d * v, abs(a) * width / 2, abs(d) * height / 2
        if b is not None:
            x, y, across, down = x + b * v, y + c * u, across + abs(b) * height / 2, down + abs(c) * width / 2
        corners[0, 0], corners[0, 1], corners[1, 0], corners[1, 1] = (
            x - across,
            y - down,
            x + across,
            y + down,
        )
        if not table.untouched(Transform.matrix):
            corners += table.read(Transform.matrix, rows)[:, :, 2].T
        return corners


def _gathered(batches: list[TableRows], field: Field) -> np.ndarray:
    return np.concatenate([table.read(field, rows) for table, rows in batches])


def _sides(stopped: np.ndarray, move: np.ndarray) -> np.ndarray:
    """The bits of the sides that hit, from (2, n) stopped axes and moves."""
    across, down = stopped * np.where(move > 0, ((RIGHT,), (BOTTOM,)), ((LEFT,), (TOP,)))
    return across | down


class _Stops(Resource):
    """What `SweepSystem` leaves for `ReboundSystem` within one step."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.pending: list[tuple[Table, np.ndarray, np.ndarray, np.ndarray]] = []
        """A table, the serials of rows that hit, their stopped axes, and their velocities before."""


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
        if tables and dt:
            with np.errstate(invalid="ignore", over="ignore"):
                self._sweep(tables, np.float32(dt))

    def _sweep(self, tables: list[Table], step: np.float32) -> None:
        # All tables go at once: for a few bodies, the cost is in the number of numpy calls.
        batches = [(table, (table.read(Body.collide) < len(RESPONSES)).nonzero()[0]) for table in tables]
        gain = _gathered(batches, Motion.acceleration) * step
        velocity = _gathered(batches, Motion.velocity) + gain
        move = (velocity * step).T.astype(float, order="C")
        start, end, stopped = self.store.resource(Solids).move(batches, move)
        position, sides, first = np.where(stopped, end, start).T, _sides(stopped, move), 0
        for table, rows in batches:
            own, first = slice(first, first + len(rows)), first + len(rows)
            picked = slice(None) if len(rows) == table.count else rows
            table.write(Body._sides)[:] = 0
            table.write(Body._sides)[picked] = sides[own]
            table.write(Transform.position)[picked] = position[own]
            hit = sides[own].nonzero()[0]
            if len(hit):
                rows, hit = rows[hit], hit + own.start
                axes, held = stopped.T[hit], table.write(Motion.velocity)
                held[rows] = np.where(axes, 0 - gain[hit], held[rows])  # motion adds the gain, which leaves 0
                if not table.untouched(Body.collide):
                    self._stops.pending.append((table, table.serials[rows], axes, velocity[hit]))


class ReboundSystem(System):
    """Just after motion, turns back or despawns the bodies that hit a tile."""

    priority = Phase.AFTER_MOTION

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._pending = store.resource(_Stops).pending

    def process(self, dt: float) -> None:
        while self._pending:
            table, serials, axes, velocity = self._pending.pop(0)
            rows = table.find_many(serials)
            rows, axes, velocity = (each[rows >= 0] for each in (rows, axes, velocity))
            response = table.read(Body.collide, rows)
            axes[:, 0] &= (response == _BOUNCE) | (response == _TURN)
            axes[:, 1] &= response == _BOUNCE
            if axes.any():
                held = table.write(Motion.velocity)
                held[rows] = np.where(axes, -velocity, held[rows])
            self.store.despawn_rows(table, rows[response == _DESPAWN])
