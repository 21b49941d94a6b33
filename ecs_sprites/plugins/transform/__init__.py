"""Where an entity is. Whatever `spawn` makes has a place."""

from __future__ import annotations

from ecs_sprites.ecs.plugin import SPAWNING, Plugin
from ecs_sprites.plugins.transform.component import Transform

PLUGIN = Plugin(
    "transform",
    components=(Transform,),
    hooks={SPAWNING: lambda store, parts: parts.setdefault(Transform, {})},
)
