"""Following flow fields, and keeping apart."""

from __future__ import annotations

import numpy as np

from ecs_sprites.ecs import System
from ecs_sprites.kernels import separation  # type: ignore[attr-defined]
from ecs_sprites.plugins.crowds.component import FLOW, Crowd
from ecs_sprites.plugins.crowds.fields import FlowFields, Made, steer
from ecs_sprites.plugins.crowds.walkers import Walkers
from ecs_sprites.plugins.motion import Motion
from ecs_sprites.plugins.solids import Solids
from ecs_sprites.stage.transform import Transform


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
                velocity, speeds = table.write(Motion.velocity), table.read(Crowd.flow_speed, rows)
                found = velocity if rows is None else np.empty((len(rows), 2), np.float32)
                steer(field, Walkers.in_table(store, table, rows), speeds, dt, found, made)
                if rows is not None:
                    velocity[rows] = found


class SeparationSystem(System):
    """Pushes overlapping members apart, sliding their body boxes along solids."""

    wakes_for = (Crowd,)

    def process(self, dt: float) -> None:
        if not (tables := self.store.tables_with(Crowd, Transform)) or not dt:
            return
        tables = [table for table in tables if not table.untouched(Crowd.separation)]
        tables.sort(key=lambda table: table.serials[0])  # the order of tables is no part of the state
        pushes = separation.pushes(tables, (Transform.position, Motion.velocity, Crowd.separation), dt)
        self.store.resource(Solids).move_all(pushes)
