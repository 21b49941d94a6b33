"""Velocity, spin and edges."""

from __future__ import annotations

import numpy as np

from ecs_sprites.ecs import Phase, System
from ecs_sprites.kernels.motion import move, slow_down
from ecs_sprites.kernels.tables import is_unused
from ecs_sprites.plugins.motion.component import Motion
from ecs_sprites.stage.transform import Transform

_FIELDS = (
    Transform.position,
    Transform.rotation,
    Motion.velocity,
    Motion.acceleration,
    Motion.spin,
    Motion.edges,
    Motion.bounds,
)
_SLOWING = (Motion.velocity, Motion.acceleration, Motion.drag, Motion.max_speed)


class DragSystem(System):
    """Applies drag and top speeds, ahead of solids so that those see the move that will be made."""

    priority = Phase.DRAG

    def process(self, dt: float) -> None:
        if not (is_unused(Motion.drag) and is_unused(Motion.max_speed)):
            slow_down(self.store.tables_with(Transform, Motion), _SLOWING, dt)


class MotionSystem(System):
    """Moves and turns every entity that has a `Transform` and a `Motion`."""

    priority = Phase.MOTION

    def process(self, dt: float) -> None:
        store = self.store
        for table, serials in move(store.tables_with(Transform, Motion), _FIELDS, dt, store.size):
            table.compact()
            rows = table.find_many(np.array(serials), skip=True)  # some may have gone with their parents
            store.despawn_rows(table, rows)
