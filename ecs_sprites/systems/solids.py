"""The solid tiles of a world's maps, and the bodies that they stop."""

from __future__ import annotations

from typing import Any

import numpy as np

from ecs_sprites.assets.tiled.model import ID_MASK
from ecs_sprites.components import Motion, SpriteRef, Transform
from ecs_sprites.components.body import BOTTOM, LEFT, RESPONSES, RIGHT, TOP, Body
from ecs_sprites.components.maps import Maps, Record
from ecs_sprites.storage.resource import Resource
from ecs_sprites.storage.store import Store
from ecs_sprites.storage.table import Table
from ecs_sprites.systems.base import System
from ecs_sprites.systems.geometry import BODY, Geometry, affine
from ecs_sprites.systems.sweep import EMPTY, ONE_WAY, SOLID, Grid, inside, sweep, way_out

_BOUNCE, _TURN, _DESPAWN = map(RESPONSES.index, ("bounce", "turn", "despawn"))
UNSET = -1
"""For a tile's `solid` and `one_way`: the layer decides."""


def tile_rows(record: Record, gids: np.ndarray) -> np.ndarray:
    """Where each of `gids` is in the map's arrays of tiles, whose first row stands for no tile."""
    return record["tiles"]["id"].searchsorted(gids & np.uint32(ID_MASK))


def solidity(record: Record, layer: Record) -> np.ndarray:
    """EMPTY, ONE_WAY or SOLID for each of the map's tiles, on `layer`. A tile's own word comes first."""
    solid, one_way = record["tiles"]["solid"], record["tiles"]["one_way"]
    of_layer = np.where(layer["one_way"] & (one_way != 0), ONE_WAY, SOLID if layer["solid"] else EMPTY)
    kinds = np.select((one_way == 1, solid == 1, solid == 0), (ONE_WAY, SOLID, EMPTY), of_layer).astype(
        np.uint8
    )
    kinds[0] = EMPTY
    return kinds


class Solids(Resource):
    """The maps' solid cells as grids, made again when a map changes."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._maps = store.resource(Maps)
        self._made_from: tuple[Record, ...] = ()
        self._by_map: list[list[Grid]] = []
        self._grids: list[Grid] = []

    @property
    def grids(self) -> list[Grid]:
        """One for each map, and for each offset that its solid layers have."""
        records = self._maps.records
        if records is not self._made_from:
            known = dict(zip(map(id, self._made_from), self._by_map, strict=True))
            self._by_map = [known[id(each)] if id(each) in known else _grids_of(each) for each in records]
            self._made_from, self._grids = records, [grid for grids in self._by_map for grid in grids]
        return self._grids

    def at(self, points: np.ndarray, least: int) -> np.ndarray:
        """Whether each of (n, 2) `points` is in a cell whose kind is at least `least`."""
        found = np.zeros(len(points), bool)
        for grid in self.grids:
            cells = np.floor((points.T - grid.origin) / grid.size)
            within = ((cells >= 0) & (cells < grid.shape)).all(axis=0)
            column, row = cells[:, within].astype(np.intp)
            found[within] |= grid.kinds[row, column] >= least
        return found

    def move(
        self, table: Table, rows: np.ndarray, move: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Where `rows` start, once out of any solid, and end after (2, n) `move`; and the stopped axes."""
        start, grids = table.read(Transform.position, rows).T.astype(float), self.grids
        end, stopped = start + move, np.zeros(move.shape, bool)
        if not grids:
            return start, end, stopped
        low, high = self._box(table, rows, start)
        drop = table.read(Body.drop, rows) if Body in table.components else np.zeros(len(rows), bool)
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

    def _box(self, table: Table, rows: np.ndarray, position: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The body boxes, as `Geometry.bounds` has them but in double precision. With no sprite, points."""
        if SpriteRef not in table.components:
            return position.copy(), position.copy()
        u, v, width, height = self.store.resource(Geometry)._local(table, rows, "boxes", BODY)
        a, b, c, d, *_ = affine(table, rows)
        b, c = (0, 0) if b is None else (b, c)
        u, v = u + width / 2, v + height / 2
        centre, reach = position.copy(), np.empty_like(position)
        centre[0] += a * u + b * v
        centre[1] += c * u + d * v
        if not table.untouched(Transform.matrix):
            centre += table.read(Transform.matrix, rows)[:, :, 2].T
        reach[0], reach[1] = (abs(a) * width + abs(b) * height) / 2, (abs(c) * width + abs(d) * height) / 2
        return centre - reach, centre + reach


def _grids_of(record: Record) -> list[Grid]:
    merged: dict[tuple[float, ...], np.ndarray] = {}
    for layer in record["layers"]:
        if layer["grid"] is not None and (kinds := solidity(record, layer)).any():
            cells, origin = kinds[tile_rows(record, layer["grid"])], tuple(layer["origin"])
            merged[origin] = np.maximum(merged[origin], cells) if origin in merged else cells
    return [Grid(cells, origin, record["tile_size"]) for origin, cells in merged.items() if cells.any()]


def sides_of(stopped: np.ndarray, move: np.ndarray) -> np.ndarray:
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

    priority = -199

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._stops = store.resource(_Stops)

    def process(self, dt: float) -> None:
        for table in self.store.tables_with(Body):
            if dt and Transform in table.components and Motion in table.components:
                with np.errstate(invalid="ignore", over="ignore"):
                    self._sweep(table, np.float32(dt))

    def _sweep(self, table: Table, step: np.float32) -> None:
        rows = (table.read(Body.collide) < len(RESPONSES)).nonzero()[0]
        gain = table.read(Motion.acceleration, rows) * step
        velocity = table.read(Motion.velocity, rows) + gain
        move = (velocity * step).T.astype(float)
        start, end, stopped = self.store.resource(Solids).move(table, rows, move)
        sides = table.write(Body._sides)
        sides[:] = 0
        table.write(Transform.position)[rows] = np.where(stopped, end, start).T
        hit = (stopped[0] | stopped[1]).nonzero()[0]
        if len(hit):
            sides[rows] = sides_of(stopped, move)
            rows, axes, held = rows[hit], stopped.T[hit], table.write(Motion.velocity)
            held[rows] = np.where(axes, 0 - gain[hit], held[rows])  # motion adds the gain, which leaves 0
            if not table.untouched(Body.collide):
                self._stops.pending.append((table, table.serials[rows], axes, velocity[hit]))


class ReboundSystem(System):
    """Just after motion, turns back or despawns the bodies that hit a tile."""

    priority = -201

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
