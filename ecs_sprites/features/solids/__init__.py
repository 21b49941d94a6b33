"""Bodies that solid cells stop."""

from __future__ import annotations

from ecs_sprites.core.feature import Feature
from ecs_sprites.features.solids.component import Body
from ecs_sprites.features.solids.system import ReboundSystem, SweepSystem

FEATURE = Feature(components=(Body,), systems=(SweepSystem, ReboundSystem))
