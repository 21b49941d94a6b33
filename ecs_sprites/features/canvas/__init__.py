"""Sprites whose pixels can be painted on while the world runs."""

from __future__ import annotations

from ecs_sprites.core.feature import MATCHING, Feature
from ecs_sprites.features.canvas.canvas import Canvases, match_canvases

FEATURE = Feature(resources=(Canvases,), hooks={MATCHING: match_canvases})
