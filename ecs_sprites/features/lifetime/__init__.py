"""Despawning on time."""

from __future__ import annotations

from ecs_sprites.core.feature import Feature
from ecs_sprites.features.lifetime.component import Lifetime
from ecs_sprites.features.lifetime.system import LifetimeSystem

FEATURE = Feature(components=(Lifetime,), systems=(LifetimeSystem,))
