"""Where an entity is. Whatever `spawn` makes has a place."""

from __future__ import annotations

from ecs_sprites.ecs import SPAWNING, Plugin
from ecs_sprites.stage.transform.component import Transform
from ecs_sprites.stage.transform.targets import check_target, select

PLUGIN = Plugin(
    "transform",
    components=(Transform,),
    hooks={SPAWNING: lambda store, parts: parts.setdefault(Transform, {})},
)
