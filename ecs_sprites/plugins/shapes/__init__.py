"""Rectangles, circles and lines as one-off draws."""

from ecs_sprites.ecs.plugin import Plugin
from ecs_sprites.plugins.sprite.component import SHAPE

__all__ = ["PLUGIN", "SHAPE"]
PLUGIN = Plugin()
