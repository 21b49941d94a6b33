"""Sprites, shapes and texts that are drawn for one frame, with no entity."""

from __future__ import annotations

from ecs_sprites.core.feature import RESTORED, Feature
from ecs_sprites.features.one_offs.queue import OneOffs

# After a restore, what is queued was for a frame of another history.
FEATURE = Feature(systems=(OneOffs,), hooks={RESTORED: lambda store: store.resource(OneOffs).close()})
