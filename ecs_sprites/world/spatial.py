"""The part of `World` that finds entities by place."""

from __future__ import annotations

from ecs_sprites.world.core import WorldCore


class SpatialPart(WorldCore):
    """Overlaps and neighbours."""
