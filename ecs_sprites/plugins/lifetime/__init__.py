"""Despawning on time."""

from __future__ import annotations

from ecs_sprites.ecs import Plugin
from ecs_sprites.plugins.lifetime.component import ENDS, LIFETIME, Lifetime
from ecs_sprites.plugins.lifetime.system import LifetimeSystem

PLUGIN = Plugin("lifetime", components=(Lifetime,), systems=(LifetimeSystem,))
