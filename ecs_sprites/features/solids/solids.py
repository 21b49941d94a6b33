"""All that stops bodies in a world: grids of cells, and solid entities."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from ecs_sprites.core.resource import Resource
from ecs_sprites.core.store import Store
from ecs_sprites.core.table import Table
from ecs_sprites.features.animation.reports import Reports
from ecs_sprites.features.motion.component import Motion
from ecs_sprites.features.solids.component import (
    KNOWN_SIDES,
    LAST_BOX,
    RESPONSES,
    SETTLED_BOX,
    SIDES,
    Body,
    SolidBox,
)
from ecs_sprites.features.solids.grids import ONE_WAY, SOLID, CellGrid
from ecs_sprites.features.sprite.component import SpriteRef
from ecs_sprites.features.sprite.geometry import PLACING, Geometry
from ecs_sprites.features.transform.component import Transform
from ecs_sprites.kernels import bodies, obstacles  # type: ignore[attr-defined]

GRIDS = "grids"
"""A signal, whose hooks return their grids of solid cells."""
JUMP = 64
"""Pixels, and as many for each 60th of a second. A solid that outruns its velocity by more has jumped."""
_STACK = 32
"""How many solids, one on another, can be carried or pushed at once."""
_GIVES_WAY = 4


class Solids(Resource):
    """It keeps no state, but what it has worked out from the grids and the solid entities."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._geometry = store.resource(Geometry)
        self._made_from: list[CellGrid] = []
        self._obstacles = obstacles.Obstacles([])
        self._placed: list[Any] = []
        """The arrays of boxes that the obstacles have, standing still."""
        self._settled: tuple[list[Any], list[int]] = [], []

    @property
    def grids(self) -> list[CellGrid]:
        """All of them, as they are now. They may overlap, and differ in origin and size."""
        return [grid for grids in self.store.send(GRIDS) for grid in grids]

    @property
    def version(self) -> tuple[int, ...]:
        """Differs from an earlier one if a grid has come or gone, or a cell has changed."""
        return tuple(grid.version for grid in self.grids)

    def for_kernels(self) -> obstacles.Obstacles:
        """The grids and the solid entities, as they are now."""
        tables = self._tables()
        if tables or self._placed:
            boxes = [self._boxes(table) for table in tables]
            if not _are_same(boxes, self._placed):
                self._place(tables, boxes, boxes)
                self._placed = boxes
        return self._obstacles

    def bodies_of(self, table: Table, solids: obstacles.Obstacles) -> bodies.Bodies:
        """A compacted table's rows, for one call of the kernel."""
        own: tuple[np.ndarray, ...] = ()
        if Body in table.components:
            own = (table.write(LAST_BOX), table.read(Body.collide), table.read(Body.drop).view(np.uint8))
        return bodies.Bodies(solids, table, self._geometry.rects(), table.write(Transform.position), *own)

    def sides(self, table: Table) -> tuple[np.ndarray, np.ndarray | None]:
        """For a kernel: the sides of a table's bodies, and if hits are wanted those of the step before."""
        is_heard = self.store.resource(Reports).wanted("collided")
        return table.write(SIDES), table.write(KNOWN_SIDES) if is_heard else None

    def move(self, table: Table, rows: np.ndarray, by: np.ndarray) -> np.ndarray:
        """Slide `rows` of a compacted table `by` (n, 2) float64 pixels. Gives the bits of the sides hit."""
        return self.bodies_of(table, self.for_kernels()).move(rows, by)

    def settle(self, seconds: float, ticks: int) -> None:
        """Have the solid entities carry and push bodies, as far as they have moved in the last `seconds`.

        `ticks` is the time of the hits. If `seconds` is infinite, no move is taken for a jump.
        """
        for _ in range(_STACK):
            tables = self._tables()
            boxes = [self._boxes(table) for table in tables]
            stamps = [table.stamp(SETTLED_BOX) for table in tables]
            if _are_same(boxes, self._settled[0]) and stamps == self._settled[1]:
                return
            before = [_moved_from(table, own, seconds) for table, own in zip(tables, boxes, strict=True)]
            self._settled = boxes, [table.stamp(SETTLED_BOX) for table in tables]
            if _are_same(before, boxes):
                return
            self._place(tables, boxes, before)
            self._placed = [None]
            gone = []
            for table in self.store.tables_with(Body, Transform):
                own = self.bodies_of(table, self._obstacles)
                solid = table.read(SolidBox.solid) if table in tables else np.ones(table.count, np.uint8)
                gone.append((table, table.serials[own.shove(*self.sides(table), solid)]))
                report_hits(self.store, table, own.hits(), ticks, 0)
            for table, serials in gone:
                despawn_serials(self.store, table, serials)

    def _tables(self) -> list[Table]:
        """Those of the solid entities. It also brings the grids up to date."""
        if (grids := self.grids) != self._made_from:
            self._made_from, self._obstacles, self._placed = grids, obstacles.Obstacles(grids), []
        return self.store.tables_with(SolidBox, Transform, SpriteRef)

    def _boxes(self, table: Table) -> np.ndarray:
        """The same array for as long as nothing changes. Those that stop nothing are NaN."""
        return table.derive("solid boxes", (*PLACING, SolidBox.solid), self._measure)

    def _measure(self, table: Table) -> np.ndarray:
        boxes = bodies.world_boxes(table, self._geometry.rects())
        is_sound = (np.abs(boxes) < 1e30).all(axis=1) & (boxes[:, :2] < boxes[:, 2:]).all(axis=1)
        boxes[~is_sound | (table.read(SolidBox.solid) > 1)] = np.nan
        return boxes

    def _place(self, tables: list[Table], boxes: list[np.ndarray], before: list[np.ndarray]) -> None:
        now, then = (np.concatenate([np.empty((0, 4)), *each]) for each in (boxes, before))
        kinds = np.concatenate([np.empty(0, np.uint8), *map(_kinds, tables)])
        serials = np.concatenate([np.empty(0, np.int64), *(table.serials[: table.count] for table in tables)])
        kept = (now[:, 0] == now[:, 0]).nonzero()[0]
        self._obstacles.place(now[kept], then[kept], kinds[kept], serials[kept])


def _kinds(table: Table) -> np.ndarray:
    kinds = np.where(table.read(SolidBox.solid) == 1, np.uint8(ONE_WAY), np.uint8(SOLID))
    if Body in table.components:
        kinds[table.read(Body.collide) < len(RESPONSES)] |= _GIVES_WAY
    return kinds


def _are_same(arrays: list[Any], others: list[Any]) -> bool:
    return len(arrays) == len(others) and all(map(operator.is_, arrays, others))


def _moved_from(table: Table, boxes: np.ndarray, seconds: float) -> np.ndarray:
    """Note a table's `boxes`, and give those before. One that is new or has jumped was where it is."""
    before = table.read(SETTLED_BOX)
    reach: Any = JUMP * max(seconds * 60, 1)
    with np.errstate(invalid="ignore", over="ignore"):
        if Motion in table.components and not table.untouched(Motion.velocity) and 0 < seconds < np.inf:
            reach = reach + np.tile(np.abs(table.read(Motion.velocity)), 2) * seconds
        way = np.abs(boxes - before)
        moved = ((way <= reach) & (way < 1e30)).all(axis=1) & (way > 0).any(axis=1)
    before = np.where(moved[:, None], before, boxes) if moved.any() else boxes
    table.write(SETTLED_BOX)[:] = boxes
    return before


def report_hits(store: Store, table: Table, hits: np.ndarray, start: int, ticks: int) -> None:
    """Note the kernel's `hits`, in a step of `ticks` from `start`."""
    if len(hits):
        times = start + (hits["when"] * ticks).astype(np.int64)
        store.resource(Reports).note(
            "collided",
            table,
            hits["row"],
            times,
            others=hits["other"],
            positions=hits["point"],
            normals=hits["normal"],
        )


def despawn_serials(store: Store, table: Table, serials: np.ndarray) -> None:
    """Those that are still there: some may have gone with their parents."""
    if len(serials):
        table.compact()
        rows = table.find_many(serials, skip=True)
        store.despawn_rows(table, rows)
