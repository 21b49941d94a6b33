"""The draw list, its GL and software back ends, overlays and recordings. Importing it needs no GL."""

from ecs_sprites.render.recording import record
from ecs_sprites.render.system import RenderSystem
from ecs_sprites.render.viewport import Viewport

__all__ = ["RenderSystem", "Viewport", "record"]
