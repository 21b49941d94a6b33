"""The part of `World` that holds input."""

from __future__ import annotations

from ecs_sprites.world.core import WorldCore


class ControlsPart(WorldCore):
    """Keys and the pointer, as state."""
