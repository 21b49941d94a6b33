"""Bodies in a step."""

from __future__ import annotations

import numpy as np

from ecs_sprites.ecs import Clock, Resource, Store, System, Table, locate
from ecs_sprites.plugins.hierarchy import HierarchySystem
from ecs_sprites.plugins.motion import Motion
from ecs_sprites.plugins.solids.component import RESPONSES, Body, SolidBox
from ecs_sprites.plugins.solids.solids import CARRYING, Solids
from ecs_sprites.stage.transform import Transform
from ecs_sprites.timebase import ticks_nearest

_DESPAWN = RESPONSES.index("despawn")


class _Stops(Resource):
    """What `SweepSystem` leaves for `ReboundSystem` within one step."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.pending: list[tuple[Table, np.ndarray, np.ndarray]] = []
        """A table, the uids of rows that do more than stop, and their new velocities or NaN."""


class _BodySystem(System):
    wakes_for = (Body, SolidBox)

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._pending, self._hierarchy = store.resource(_Stops).pending, store.resource(HierarchySystem)


class SweepSystem(_BodySystem):
    """Just before motion, takes each body as far as it can go on the axes where it will hit, and holds it.

    So motion never sees a body beyond a solid, and its edges work as they do for any other entity.
    """

    def process(self, dt: float) -> None:
        store = self.store
        if dt and (store.tables_with(Body, Transform) or store.tables_with(SolidBox)):
            store.send(CARRYING, dt)
            self._hierarchy.take_writes()
            self._pending[:] = store.resource(Solids).hold(dt, store.resource(Clock).now, ticks_nearest(dt))
            self._hierarchy.forget_writes()


class ReboundSystem(_BodySystem):
    """Just after motion, turns back or despawns the bodies that hit, and has solids carry and push."""

    def process(self, dt: float) -> None:
        store = self.store
        while self._pending:
            table, uids, velocity = self._pending.pop(0)
            table.compact()
            rows = table.find_many(uids)
            if (rows < 0).any() or not {Body, Motion} <= table.components.keys():  # a system came between
                for table, picked, _ in locate(store.tables_with(Body, Motion), uids):
                    self._pending.append((table, uids[picked], velocity[picked]))
                continue
            held = table.write(Motion.velocity)
            held[rows] = np.where(np.isnan(velocity), held[rows], velocity)
            store.despawn_rows(table, np.sort(rows[table.read(Body.collide, rows) == _DESPAWN]))
        if dt and store.tables_with(Body):
            store.send(CARRYING, dt)
        if dt and store.tables_with(SolidBox):
            self._hierarchy.take_writes()
            solids = store.resource(Solids)
            solids.settle(solids.kernel(), dt, store.resource(Clock).now + ticks_nearest(dt))
            self._hierarchy.forget_writes()
