"""Where the stress test draws: in a window, off screen, or with no GL at all."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ecs_sprites.app.desktop import close_window, open_window, run_frames
from ecs_sprites.app.painter import Painter
from ecs_sprites.errors import RenderError
from ecs_sprites.render import RenderSystem
from ecs_sprites.render.gl.context import use_offscreen_context
from ecs_sprites.render.pictures import system_for
from ecs_sprites.world import World


class Stage:
    """Draws with the software back end."""

    def __init__(self, world: World, system: RenderSystem | None = None) -> None:
        self.world = world
        self.system = system or system_for(world, "software")
        self.name = "the software back end, with no OpenGL"

    def update(self) -> None:
        """All of a frame but the draw."""
        self.world.step()
        self.system.pack()

    def frame(self) -> None:
        """A whole frame, to the end of its drawing."""
        self.world.step()
        self.world.render_array("software")

    def play(self, work: Iterator[int]) -> None:
        """Go through `work`, which yields the count after each frame."""
        for _ in work:
            pass

    def close(self) -> None:
        """Free the world, and what it was drawn into."""
        self.world.close()


class OffscreenStage(Stage):
    """Draws into a framebuffer of the view's size."""

    def __init__(self, world: World, backend: str) -> None:
        use_offscreen_context()
        from pyglet import gl
        from pyglet.image.buffer import Framebuffer, Renderbuffer

        self._painter = Painter(backend)
        super().__init__(world, self._painter.system(world))
        self.name = f"off screen, on {self._painter.name}"
        self._finish = gl.glFinish
        self._pixels, self._target = Renderbuffer(*world.size, gl.GL_RGBA8), Framebuffer()
        self._target.attach_renderbuffer(self._pixels)
        self._target.bind()

    def frame(self) -> None:
        self.update()
        self.system.draw(self.world.size, clear=True)
        self._painter.finish()
        self._finish()

    def close(self) -> None:
        super().close()
        self._painter.close()
        self._target.unbind()
        self._target.delete()
        self._pixels.delete()


class WindowStage(Stage):
    """Draws in a window that does not wait for the screen. Closing it, or Esc, ends the test early."""

    def __init__(self, world: World, backend: str) -> None:
        self._window: Any = open_window(world.size, world.title, vsync=False)
        from pyglet import gl

        self._painter = Painter(backend)
        super().__init__(world, self._painter.system(world))
        width, height = self._window.get_framebuffer_size()
        self.name = f"a {width}x{height} window, on {self._painter.name}"
        self._finish = gl.glFinish

    def frame(self) -> None:
        self.update()
        self.system.draw(self._window.get_framebuffer_size(), clear=True)
        self._painter.finish()
        self._window.flip()
        self._finish()

    def play(self, work: Iterator[int]) -> None:
        def one_frame() -> bool:
            count = next(work, None)
            if count is not None and self._window.caption != (
                title := f"{self.world.title}: {count:,} sprites"
            ):
                self._window.set_caption(title)
            return count is not None

        run_frames(self._window, one_frame, lambda: 0)

    def close(self) -> None:
        super().close()
        self._painter.close()
        close_window(self._window)


def best_stage(world: World, headless: bool, backend: str) -> Stage:
    """A window unless `headless`; failing that, off screen; failing that, no GL, unless `backend` is "gl"."""
    for kind in (OffscreenStage,) if headless else (WindowStage, OffscreenStage):
        try:
            return kind(world, backend)
        except RenderError:
            if backend == "gl" and kind is OffscreenStage:
                raise
    return Stage(world)
