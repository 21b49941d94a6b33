"""A game in a pyglet window, ours or the user's: events go in, and frames and sound come out."""

import sys
from typing import Any

from ecs_sprites.app.director import Director
from ecs_sprites.app.keyboard import Keyboard
from ecs_sprites.app.loop import Loop
from ecs_sprites.app.pads import Pads
from ecs_sprites.app.painter import Painter
from ecs_sprites.app.showing import VisibleScenes, audio_of
from ecs_sprites.errors import InvalidValueError
from ecs_sprites.render.pictures import OPTIONS
from ecs_sprites.render.viewport import Viewport
from ecs_sprites.spec import Number
from ecs_sprites.world import World

MOUSE_BUTTONS = {1: "mouse_left", 2: "mouse_middle", 4: "mouse_right", 8: "mouse_4", 16: "mouse_5"}


def _button_name(button: int) -> str | None:
    """On macOS, pyglet reports the fourth and fifth as the middle one, but Cocoa's event tells them apart."""
    if button == 2 and (cocoa := sys.modules.get("pyglet.window.cocoa")):
        event = cocoa.NSApplication.sharedApplication().currentEvent()
        button = {3: 8, 4: 16}.get(event.buttonNumber() if event else 2, 2)
    return MOUSE_BUTTONS.get(button)


class Player:
    """The handlers and devices of one window, until `close`. The window's GL context must be current."""

    def __init__(self, window: Any, loop: Loop, backend: str) -> None:
        self._window, self._loop, self._painter = window, loop, Painter(backend)
        self._keyboard, self._pads = Keyboard(window, loop), Pads(loop)
        self._speaker: Any = None
        self._scenes = VisibleScenes(loop, self._painter.system)
        self._mouse: tuple[float, float] | None = None
        """In the window's coordinates; None while it is outside."""
        self._cursor_hidden = False
        window.push_handlers(self)

    def update(self, seconds: float, *, step: bool = True) -> None:
        """Read the pads, take the steps that `seconds` are worth, and play their sounds."""
        loop = self._loop
        self._pads.update()
        if step:
            loop.advance(seconds, loop.world.display.interpolate)
        scenes = audio_of(loop)
        mix = scenes[-1].mix
        if self._speaker is None and (mix.music or mix.waiting or any(each.named for each in scenes)):
            from ecs_sprites.app.speaker import Speaker

            self._speaker = Speaker()
        if self._speaker is not None:
            self._speaker.update(scenes, seconds, loop.paused)

    def draw(self, message: str | None = None) -> None:
        """Fill the window with the visible scenes, under a banner of `message`."""
        display, size = self._loop.world.display, self._window.get_framebuffer_size()
        if self._painter.changes_for(self._loop.visible):
            self._scenes.close()
        self._hide_cursor(display.hide_cursor or display.cursor is not None)
        if min(size) > 0:  # or it is minimised
            self._scenes.draw(size, self._mouse is not None, message)
            self._painter.finish()

    def close(self) -> None:
        """Free the devices and the GL objects, and leave the window as it was."""
        self._window.remove_handlers(self)
        self._keyboard.close()
        self._pads.close()
        if self._speaker is not None:
            self._speaker.close()
        self._scenes.close()
        if self._window.context is not None:  # or it has closed, and taken them with it
            self._hide_cursor(False)
            self._painter.close()

    def _hide_cursor(self, hidden: bool) -> None:
        if hidden != self._cursor_hidden:
            self._cursor_hidden = hidden
            self._window.set_mouse_visible(not hidden)

    def _point(self, x: float, y: float) -> None:
        world, size = self._loop.world, self._window.get_framebuffer_size()
        self._mouse = (x, y)
        if min(size) > 0:
            viewport = Viewport.fit(world.size, size, world.display.scaling)
            # Mouse events count in the units of get_size, which on some systems are not pixels.
            self._loop.point(viewport.to_logical(x, y, size[0] / max(self._window.get_size()[0], 1)))

    def on_mouse_press(self, x: float, y: float, button: int, modifiers: int) -> None:
        self._point(x, y)
        if name := _button_name(button):
            self._loop.key_down(name)

    def on_mouse_release(self, x: float, y: float, button: int, modifiers: int) -> None:
        self._point(x, y)
        if name := _button_name(button):
            self._loop.key_up(name)

    def on_mouse_scroll(self, x: float, y: float, across: float, up: float) -> None:
        if up:
            self._loop.key_down("wheel_up" if up > 0 else "wheel_down")
            self._loop.key_up("wheel_up" if up > 0 else "wheel_down")

    def on_mouse_motion(self, x: float, y: float, *_: Any) -> None:
        self._point(x, y)

    on_mouse_drag = on_mouse_enter = on_mouse_motion

    def on_mouse_leave(self, x: float, y: float) -> None:
        self._mouse = None


class GameView:
    """Gives `game` the keys, mouse and pads of a pyglet or Arcade `window`, plays its sound and draws it.

    The window's own handlers still get every event. `backend` and `developer_keys` are those of `run`.
    """

    def __init__(
        self, window: Any, game: World | Director, *, backend: str = "auto", developer_keys: bool = False
    ) -> None:
        if not hasattr(window, "get_framebuffer_size"):
            raise InvalidValueError(f"expected a pyglet or Arcade window, got {window!r}")
        OPTIONS.check({"backend": backend})
        self._loop = Loop(game)
        self._loop.developer_keys = bool(developer_keys)
        window.switch_to()
        self._player = Player(window, self._loop, backend)

    @property
    def finished(self) -> bool:
        """Whether the game has called `quit`. It then steps no more."""
        return self._loop.finished

    def update(self, dt: float) -> None:
        """Take the fixed steps that `dt` seconds are worth."""
        Number(0).check(dt, ("dt",))
        self._player.update(dt)

    def draw(self) -> None:
        """Fill the window with the game's picture."""
        self._player.draw()

    def close(self) -> None:
        """Stop its sound, free its GL objects and take its handlers off the window."""
        self._player.close()
