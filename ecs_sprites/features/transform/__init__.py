"""Where an entity is. Whatever `spawn` makes has a place."""

from __future__ import annotations

from ecs_sprites.core.feature import SPAWNING, Feature
from ecs_sprites.features.transform.component import Transform

FEATURE = Feature(
    components=(Transform,), hooks={SPAWNING: lambda store, parts: parts.setdefault(Transform, {})}
)
