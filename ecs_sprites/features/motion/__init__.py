"""Velocity, drag, spin and edges. Whatever `spawn` makes can move."""

from __future__ import annotations

from ecs_sprites.core.feature import SPAWNING, Feature
from ecs_sprites.features.motion.component import Motion
from ecs_sprites.features.motion.system import DragSystem, MotionSystem

FEATURE = Feature(
    components=(Motion,),
    systems=(DragSystem, MotionSystem),
    hooks={SPAWNING: lambda store, parts: parts.setdefault(Motion, {})},
)
