"""Sprites that turn to face their velocity."""

from __future__ import annotations

from ecs_sprites.ecs import Phase, Plugin, Store, System
from ecs_sprites.kernels.tables import is_unused
from ecs_sprites.plugins.animation import FACE_VELOCITY, Animator, Facing, Tracks
from ecs_sprites.plugins.motion import Motion
from ecs_sprites.stage.sprite import SpriteRef


class FacingSystem(System):
    """Runs before solids take away a velocity, so that one who walks into a wall faces it."""

    priority = Phase.STEERED

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._facing = store.resource(Facing)

    def process(self, dt: float) -> None:
        if is_unused(FACE_VELOCITY) or not Tracks.of(self.store).any_directions:
            return
        for table in self.store.tables_with(Animator, SpriteRef, Motion):
            if not table.untouched(FACE_VELOCITY):
                rows = None if table.uniform(FACE_VELOCITY) else table.read(FACE_VELOCITY).nonzero()[0]
                self._facing.kernel.face(table, rows, table.read(Motion.velocity, rows))


PLUGIN = Plugin("facing", systems=(FacingSystem,))
