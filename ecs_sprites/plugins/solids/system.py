"""Bodies in a step."""

import numpy as np

from ecs_sprites.ecs import Clock, System, locate
from ecs_sprites.plugins.hierarchy import HierarchySystem
from ecs_sprites.plugins.motion import Motion
from ecs_sprites.plugins.solids.component import RESPONSES, Body, SolidBox
from ecs_sprites.plugins.solids.solids import CARRYING, Solids
from ecs_sprites.stage.transform import Transform
from ecs_sprites.timebase import ticks_nearest

_DESPAWN = RESPONSES.index("despawn")


class SweepSystem(System):
    """Just before motion, takes each body as far as it can go on the axes where it will hit, and holds it.

    So motion never sees a body beyond a solid, and its edges work as they do for any other entity.
    """

    wakes_for = (Body, SolidBox)

    def process(self, dt: float) -> None:
        store = self.store
        if dt and (store.tables_with(Body, Transform) or store.tables_with(SolidBox)):
            (hierarchy := store.resource(HierarchySystem)).take_writes()
            store.resource(Solids).hold(dt, store.resource(Clock).now, ticks_nearest(dt))
            hierarchy.forget_writes()


class ReboundSystem(System):
    """Just after motion, turns back or despawns the bodies that hit, and has solids carry and push."""

    wakes_for = (Body, SolidBox)

    def process(self, dt: float) -> None:
        store, solids = self.store, self.store.resource(Solids)
        while solids.stops:
            table, uids, velocity = solids.stops.pop(0)
            table.compact()
            rows = table.find_many(uids)
            if (rows < 0).any() or not {Body, Motion} <= table.components.keys():  # a system came between
                for table, picked, _ in locate(store.tables_with(Body, Motion), uids):
                    solids.stops.append((table, uids[picked], velocity[picked]))
                continue
            held = table.write(Motion.velocity)
            held[rows] = np.where(np.isnan(velocity), held[rows], velocity)
            store.despawn_rows(table, np.sort(rows[table.read(Body.collide, rows) == _DESPAWN]))
        if dt and solids.has_carriers and store.tables_with(Body):
            store.send(CARRYING, dt)
        if dt and store.tables_with(SolidBox):
            (hierarchy := store.resource(HierarchySystem)).take_writes()
            solids.settle(solids.kernel(), dt, store.resource(Clock).now + ticks_nearest(dt))
            hierarchy.forget_writes()
