"""Sprites that turn to face their velocity."""

from __future__ import annotations

from ecs_sprites.ecs.plugin import Plugin
from ecs_sprites.ecs.schedule import Phase, System
from ecs_sprites.ecs.store import Store
from ecs_sprites.kernels.tables import is_unused
from ecs_sprites.plugins.animation.columns import FACE_VELOCITY
from ecs_sprites.plugins.animation.component import Animator
from ecs_sprites.plugins.animation.facing import Facing
from ecs_sprites.plugins.animation.tracks import Tracks
from ecs_sprites.plugins.motion.component import Motion
from ecs_sprites.plugins.sprite.component import SpriteRef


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
