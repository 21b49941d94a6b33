"""Velocity, drag, spin and edges. Whatever `spawn` makes can move."""

from __future__ import annotations

from ecs_sprites.ecs import SPAWNING, Plugin
from ecs_sprites.plugins.motion.component import Motion
from ecs_sprites.plugins.motion.system import DragSystem, MotionSystem

PLUGIN = Plugin(
    "motion",
    components=(Motion,),
    systems=(DragSystem, MotionSystem),
    hooks={SPAWNING: lambda store, parts: parts.setdefault(Motion, {})},
)
