"""The part of `World` that holds tile maps."""

from __future__ import annotations

from ecs_sprites.world.core import WorldCore


class MapsPart(WorldCore):
    """Tiled maps."""
