"""Finding entities by place: overlaps, neighbours and picking. It keeps no state."""

from __future__ import annotations

from ecs_sprites.ecs.plugin import Plugin

PLUGIN = Plugin(
    "spatial",
)
