"""Velocity, spin and edges. Whatever `spawn` makes can move."""

from __future__ import annotations

from ecs_sprites.core.feature import SPAWNING, Feature
from ecs_sprites.features.motion.component import Motion
from ecs_sprites.features.motion.system import MotionSystem

FEATURE = Feature(
    components=(Motion,),
    systems=(MotionSystem,),
    hooks={SPAWNING: lambda store, parts: parts.setdefault(Motion, {})},
)
