"""What draws a window's frames: GL, or the rasteriser, whose pictures GL then only shows."""

from ecs_sprites.ecs.handles import store_of
from ecs_sprites.render import RenderSystem
from ecs_sprites.render.pictures import SoftwareSystem, has_glsl
from ecs_sprites.render.software.back_end import SoftwareFramebuffer
from ecs_sprites.world import World


class Painter:
    """For the current GL context. "auto" takes the rasteriser where GL is itself software, and so slower.

    It goes over to GL for good once a world has GLSL.
    """

    def __init__(self, backend: str) -> None:
        from ecs_sprites.render.gl.blit import Blitter
        from ecs_sprites.render.gl.pyglet_link import is_software, renderer_name

        renderer = renderer_name()
        rasterises = is_software(renderer) if backend == "auto" else backend == "software"
        self.name = f"the software back end, shown by {renderer}" if rasterises else renderer
        self._blitter = Blitter() if rasterises else None
        self._framebuffer, self._may_change = SoftwareFramebuffer(), backend == "auto"

    def changes_for(self, worlds: list[World]) -> bool:
        """Go over to GL if one of `worlds` needs it. True if so: the systems made until now are of no use."""
        if self._blitter is None or not self._may_change:
            return False
        if needs_gl := any(has_glsl(store_of(world)) for world in worlds):
            self._blitter.close()
            self._blitter = None
        return needs_gl

    def system(self, world: World) -> RenderSystem:
        """A new render system for `world`. Its `draw` must be given the framebuffer's size."""
        return RenderSystem(world) if self._blitter is None else SoftwareSystem(world, self._framebuffer)

    def finish(self) -> None:
        """Put what the systems have drawn in GL's framebuffer."""
        if self._blitter is not None:
            self._blitter.show(self._framebuffer.pixels)

    def close(self) -> None:
        """Free its GL objects."""
        if self._blitter is not None:
            self._blitter.close()
