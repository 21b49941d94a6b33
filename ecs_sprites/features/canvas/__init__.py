"""Sprites whose pixels can be painted on while the world runs."""

from __future__ import annotations

from ecs_sprites.core.feature import Feature
from ecs_sprites.features.canvas.canvas import Canvases

FEATURE = Feature(resources=(Canvases,))
