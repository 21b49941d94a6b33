"""Following flow fields, and keeping apart."""

import ecs_sprites.plugins.crowds.separation as separation
from ecs_sprites.ecs import Clock, System
from ecs_sprites.plugins.crowds.component import FLOW, STALL, STALLS, Crowd
from ecs_sprites.plugins.crowds.fields import FlowFields, Made
from ecs_sprites.plugins.crowds.walkers import Walkers
from ecs_sprites.plugins.motion import Motion
from ecs_sprites.plugins.solids import RANK, SETTLED_BOX, Solids
from ecs_sprites.stage.transform import Transform
from ecs_sprites.timebase import ticks_nearest

_CHECKS = ticks_nearest(0.25)
"""The time between two looks at which walkers are stuck."""
_FIELDS = (Transform.position, Motion.velocity, Crowd.separation, FLOW, RANK, STALLS, STALL, SETTLED_BOX)


class FlowSystem(System):
    """Sets the velocities of those who follow a flow field."""

    wakes_for = (Crowd,)

    def process(self, dt: float) -> None:
        store = self.store
        if not (tables := store.tables_with(Crowd, Transform, Motion)) or not dt:
            return
        for number, field in enumerate(store.resource(FlowFields).named.values(), 1):
            made: Made = {}
            for table in tables:
                shared = table.uniform(FLOW)
                rows = (table.read(FLOW) == number).nonzero()[0] if shared is None else None
                if shared != number if rows is None else not len(rows):
                    continue
                velocity, ranks = table.write(Motion.velocity), table.write(RANK)
                out = (velocity, ranks) if rows is None else (velocity[rows], ranks[rows])
                walkers = Walkers.in_table(store, table, rows)
                field._steer(walkers, table.read(Crowd.flow_speed, rows), dt, out, made)
                if rows is not None:
                    velocity[rows], ranks[rows] = out


class SeparationSystem(System):
    """Pushes overlapping members apart, sliding their body boxes along solids."""

    wakes_for = (Crowd,)

    def process(self, dt: float) -> None:
        if not (tables := self.store.tables_with(Crowd, Transform)) or not dt:
            return
        tables = [table for table in tables if not table.untouched(Crowd.separation)]
        tables.sort(key=lambda table: table.uids[0])  # the order of tables is no part of the state
        parties, goals = self.store.resource(FlowFields).parties()
        places = [(tables.index(table), row, party) for table, row, party in goals if table in tables]
        solids, now = self.store.resource(Solids), self.store.resource(Clock).now
        is_check = now // _CHECKS != (now + ticks_nearest(dt)) // _CHECKS
        obstacles = solids.kernel().obstacles if is_check else None
        solids.move_all(separation.pushes(tables, _FIELDS, parties, places, dt, obstacles))
