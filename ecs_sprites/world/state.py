"""The part of `World` that copies and stores its state."""

from __future__ import annotations

from ecs_sprites.world.core import WorldCore


class StatePart(WorldCore):
    """Snapshots, hashes and saved worlds."""
