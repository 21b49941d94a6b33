"""The part of `World` that changes entities over time."""

from __future__ import annotations

from ecs_sprites.world.core import WorldCore


class BehaviourPart(WorldCore):
    """Hierarchy, tweens, lifetimes and emitters."""
