"""Sprites whose pixels can be painted on while the world runs."""

from __future__ import annotations

from ecs_sprites.ecs.plugin import MATCHING, Plugin
from ecs_sprites.plugins.canvas.canvas import Canvases, match_canvases

PLUGIN = Plugin(resources=(Canvases,), hooks={MATCHING: match_canvases})
