"""The part of `World` that draws."""

from __future__ import annotations

from ecs_sprites.world.core import WorldCore


class DrawingPart(WorldCore):
    """The camera, and pictures of the world."""
