"""Connects a `Loop` to a window: events go in, and frames come out."""

from __future__ import annotations

import time
from typing import Any

from ecs_sprites.app.desktop import refresh_rate, run_frames
from ecs_sprites.app.keyboard import Keyboard
from ecs_sprites.app.loop import Loop
from ecs_sprites.app.pads import Pads
from ecs_sprites.app.painter import Painter
from ecs_sprites.app.watching import Watcher
from ecs_sprites.core.handles import store_of
from ecs_sprites.features.audio.state import AudioState
from ecs_sprites.render import RenderSystem
from ecs_sprites.render.viewport import Viewport
from ecs_sprites.world import World

MOUSE_BUTTONS = {1: "mouse_left", 2: "mouse_middle", 4: "mouse_right", 8: "mouse_4", 16: "mouse_5"}


class Player:
    """The handlers of one window. It closes the window when `play` ends."""

    def __init__(
        self, window: Any, loop: Loop, watcher: Watcher | None, frames: int | None, backend: str
    ) -> None:
        self._painter = Painter(backend)
        self._window, self._loop, self._watcher, self._frames_left = window, loop, watcher, frames
        self._keyboard, self._pads = Keyboard(window, loop), Pads(loop)
        self._renderers: dict[World, RenderSystem] = {}
        self._mouse: tuple[float, float] | None = None
        """In the window's coordinates; None while it is outside."""
        self._own_cursor = False
        self._drawn: World | None = None
        self._last_frame = 0.0
        self._speaker: Any = None

    def play(self) -> None:
        """Run until the game or the player ends it."""
        try:
            self._window.push_handlers(self)
            run_frames(self._window, self._frame, 1 / refresh_rate(self._window))
        finally:
            try:
                self._window.switch_to()
                self._keep_renderers([])
                self._keyboard.close()
                self._pads.close()
                if self._speaker is not None:
                    self._speaker.close()
                self._painter.close()
            finally:
                self._window.close()

    def _frame(self) -> bool:
        loop, now = self._loop, time.perf_counter()
        if self._watcher is not None:
            self._watcher.poll()
        self._pads.update()
        if self._drawn is loop.world:
            loop.advance(now - self._last_frame, loop.world.display.interpolate)
        if loop.finished:
            return False
        self._sound(now - self._last_frame)
        self._window.switch_to()  # a system may have rendered off screen
        self._draw()
        self._window.flip()
        # The time that a new scene took to load and to upload its art is not time for it to catch up on.
        self._last_frame = now if self._drawn is loop.world else time.perf_counter()
        self._drawn = loop.world
        if self._frames_left is not None:
            self._frames_left -= 1
        return self._frames_left != 0

    def _sound(self, seconds: float) -> None:
        audio = store_of(self._loop.world).resource(AudioState)
        if self._speaker is None and (audio.named or audio.mix.music or audio.mix.waiting):
            from ecs_sprites.app.speaker import Speaker

            self._speaker = Speaker()
        if self._speaker is not None:
            self._speaker.update(audio.mix, seconds, self._loop.paused)

    def _draw(self) -> None:
        loop, top = self._loop, self._loop.world
        self._keep_renderers(loop.open_worlds)
        self._dress_window(top)
        size = self._window.get_framebuffer_size()
        if min(size) < 1:  # minimised
            return
        for depth, world in enumerate(loop.visible):
            renderer, on_top = self._renderers[world], world is top
            renderer.fraction = loop.fraction if on_top else 1.0
            renderer.show_stats, renderer.show_boxes = loop.show_stats and on_top, loop.show_boxes and on_top
            renderer.message = self._message() if on_top else None
            pointing = on_top and (self._mouse is not None or loop.replaying)
            renderer.pointer = world.input.screen_pointer if pointing else None
            renderer.veil = world.background if depth else None
            renderer.pack()
            renderer.draw(size, clear=depth == 0)
        self._painter.finish()

    def _message(self) -> str | None:
        error = None if self._watcher is None else self._watcher.error
        return error or ("Paused" if self._loop.paused else None)

    def _keep_renderers(self, worlds: list[World]) -> None:
        for world in [world for world in self._renderers if world not in worlds]:
            self._renderers.pop(world).close()
        for world in worlds:
            if world not in self._renderers:
                self._renderers[world] = self._painter.system(world)

    def _dress_window(self, world: World) -> None:
        if self._window.caption != str(world.title):
            self._window.set_caption(str(world.title))
        if self._own_cursor != (world.display.cursor is not None):
            self._own_cursor = not self._own_cursor
            self._window.set_mouse_visible(not self._own_cursor)

    def _point(self, x: float, y: float) -> None:
        world, size = self._loop.world, self._window.get_framebuffer_size()
        self._mouse = (x, y)
        if min(size) > 0:
            viewport = Viewport.fit(world.size, size, world.display.scaling)
            # Mouse events count in the units of get_size, which on some systems are not pixels.
            self._loop.point(viewport.to_logical(x, y, size[0] / max(self._window.get_size()[0], 1)))

    def on_mouse_press(self, x: float, y: float, button: int, modifiers: int) -> None:
        self._point(x, y)
        if button in MOUSE_BUTTONS:
            self._loop.key_down(MOUSE_BUTTONS[button])

    def on_mouse_release(self, x: float, y: float, button: int, modifiers: int) -> None:
        self._point(x, y)
        if button in MOUSE_BUTTONS:
            self._loop.key_up(MOUSE_BUTTONS[button])

    def on_mouse_scroll(self, x: float, y: float, across: float, up: float) -> None:
        if up:
            self._loop.key_down("wheel_up" if up > 0 else "wheel_down")
            self._loop.key_up("wheel_up" if up > 0 else "wheel_down")

    def on_mouse_motion(self, x: float, y: float, *_: Any) -> None:
        self._point(x, y)

    on_mouse_drag = on_mouse_enter = on_mouse_motion

    def on_mouse_leave(self, x: float, y: float) -> None:
        self._mouse = None
