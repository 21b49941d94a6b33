"""What a window and a page both need of a loop's scenes: their picture, and their sound."""

from collections.abc import Callable

from ecs_sprites.app.loop import Loop
from ecs_sprites.ecs.handles import store_of
from ecs_sprites.plugins.audio import AudioState
from ecs_sprites.render import RenderSystem
from ecs_sprites.world import World


def audio_of(loop: Loop) -> list[AudioState]:
    """That of each open scene, for the mixer."""
    return [store_of(world).resource(AudioState) for world in loop.open_worlds]


class VisibleScenes:
    """Draws them, each with a render system from `new_system` that is kept while the scene is open."""

    def __init__(self, loop: Loop, new_system: Callable[[World], RenderSystem]) -> None:
        self._loop, self._new_system = loop, new_system
        self._renderers: dict[World, RenderSystem] = {}

    def draw(self, size: tuple[int, int], has_pointer: bool, message: str | None = None) -> None:
        """Fill a framebuffer of `size` pixels, under a banner of `message`."""
        loop, top, visible = self._loop, self._loop.world, self._loop.visible
        self._keep([*loop.open_worlds, *visible])
        for depth, world in enumerate(visible):
            renderer, on_top = self._renderers[world], world is top
            renderer.fraction = loop.fraction if on_top else 1.0
            renderer.show_stats, renderer.show_boxes = loop.show_stats and on_top, loop.show_boxes and on_top
            renderer.message = (message or loop.message) if on_top else None
            pointing = on_top and (has_pointer or loop.replaying) and not top.display.hide_cursor
            renderer.pointer = world.input.screen_pointer if pointing else None
            renderer.veil = world.background if depth else None
            renderer.pack()
            renderer.draw(size, clear=depth == 0)

    def close(self) -> None:
        """Close the render systems. The next `draw` makes new ones."""
        self._keep([])

    def _keep(self, worlds: list[World]) -> None:
        for world in [world for world in self._renderers if world not in worlds]:
            self._renderers.pop(world).close()
        for world in worlds:
            if world not in self._renderers:
                self._renderers[world] = self._new_system(world)
