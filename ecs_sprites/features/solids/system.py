"""Bodies in a step."""

from __future__ import annotations

import numpy as np

from ecs_sprites.core.resource import Clock, Resource
from ecs_sprites.core.schedule import Phase, System
from ecs_sprites.core.store import Store
from ecs_sprites.core.table import Table
from ecs_sprites.features.motion.component import Motion
from ecs_sprites.features.solids.component import RESPONSES, Body, SolidBox
from ecs_sprites.features.solids.solids import Solids, report_hits
from ecs_sprites.features.transform.component import Transform
from ecs_sprites.timebase import ticks_nearest

_DESPAWN = RESPONSES.index("despawn")


class _Stops(Resource):
    """What `SweepSystem` leaves for `ReboundSystem` within one step."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.pending: list[tuple[Table, np.ndarray, np.ndarray]] = []
        """A table, the serials of rows that do more than stop, and their new velocities or NaN."""


class SweepSystem(System):
    """Just before motion, takes each body as far as it can go on the axes where it will hit, and holds it.

    So motion never sees a body beyond a solid, and its edges work as they do for any other entity.
    """

    priority = Phase.BEFORE_MOTION
    wakes_for = (Body, SolidBox)

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._stops = store.resource(_Stops)

    def process(self, dt: float) -> None:
        store = self.store
        tables, has_boxes = store.tables_with(Body, Transform), store.tables_with(SolidBox)
        if not (dt and (tables or has_boxes)):
            return
        self._stops.pending.clear()
        solids, now = store.resource(Solids), store.resource(Clock).now
        for table in tables:
            if has_boxes or Motion in table.components:
                sides, known = solids.sides(table)
                if known is not None:
                    known[:] = sides
                sides.fill(0)
        if has_boxes:  # what tweens and users have moved
            solids.settle(dt, now)
        obstacles = solids.for_kernels()
        for table in store.tables_with(Body, Transform, Motion):
            is_still = table.untouched(Motion.velocity) and table.untouched(Motion.acceleration)
            velocity = np.zeros((table.count, 2), np.float32) if is_still else table.write(Motion.velocity)
            own, (sides, known) = solids.bodies_of(table, obstacles), solids.sides(table)
            rows, after = own.hold(velocity, table.read(Motion.acceleration), dt, sides, known)
            if known is not None:
                report_hits(store, table, own.hits(), now, ticks_nearest(dt))
            if len(rows):
                self._stops.pending.append((table, table.serials[rows], after))


class ReboundSystem(System):
    """Just after motion, turns back or despawns the bodies that hit, and has solids carry and push."""

    priority = Phase.AFTER_MOTION
    wakes_for = (Body, SolidBox)

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._pending = store.resource(_Stops).pending

    def process(self, dt: float) -> None:
        store = self.store
        while self._pending:
            table, serials, velocity = self._pending.pop(0)
            table.compact()
            rows = table.find_many(serials)
            rows, velocity = rows[rows >= 0], velocity[rows >= 0]
            held = table.write(Motion.velocity)
            held[rows] = np.where(np.isnan(velocity), held[rows], velocity)
            store.despawn_rows(table, rows[table.read(Body.collide, rows) == _DESPAWN])
        if dt and store.tables_with(SolidBox):
            store.resource(Solids).settle(dt, store.resource(Clock).now + ticks_nearest(dt))
