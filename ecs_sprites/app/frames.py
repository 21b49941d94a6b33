"""The frames of `run`, in a window that is the game's own."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any

from PIL import Image

from ecs_sprites.app.desktop import RefreshRate, close_window, keep_vsync, run_frames, size_on_desktop
from ecs_sprites.app.loop import Loop
from ecs_sprites.app.player import Player
from ecs_sprites.app.watching import Watcher
from ecs_sprites.errors import RenderError
from ecs_sprites.world import World

_ICON_SIDES = (16, 32, 64, 128)


@dataclass
class OwnWindow:
    """Follows the top scene's title, icon and fullscreen. It closes the window when `play` ends."""

    window: Any
    loop: Loop
    watcher: Watcher | None
    frames_left: int | None
    on_draw: Callable[[Any], Any] | None
    _drawn: World | None = None
    _last_frame: float = 0.0
    _icon: Any = None
    _windowed: dict[str, int] = field(default_factory=dict)

    def play(self, backend: str, on_open: Callable[[Any], Any] | None) -> None:
        """Run until the game or the player ends it."""
        with ExitStack() as ending:
            ending.callback(close_window, self.window)
            self.window.on_key_press = lambda symbol, modifiers: None  # pyglet's own closes it on Esc
            player = Player(self.window, self.loop, backend)
            ending.callback(player.close)
            ending.callback(self.window.switch_to)
            if on_open is not None:
                on_open(self.window)
            # Vsync paces the frames. The cap is for where it is off, and is just above so as not to fight it.
            rate = RefreshRate(self.window)
            run_frames(
                self.window, lambda: self._frame(player), lambda: 1 / (rate() + 0.5), self.loop.ask_to_close
            )

    def _frame(self, player: Player) -> bool:
        loop, now = self.loop, time.perf_counter()
        if self.watcher is not None:
            self.watcher.poll()
        player.update(now - self._last_frame, step=self._drawn is loop.world)
        if loop.finished:
            return False
        self._dress(loop.world)
        self.window.switch_to()  # a system may have rendered off screen
        while True:
            try:
                player.draw(None if self.watcher is None else self.watcher.error)
                break
            except RenderError as error:
                if self.watcher is None or not self.watcher.excuses(error, loop.visible):
                    raise
        if self.on_draw is not None:
            self.on_draw(self.window)
        self.window.flip()
        # The time that a new scene took to load and to upload its art is not time for it to catch up on.
        self._last_frame = now if self._drawn is loop.world else time.perf_counter()
        self._drawn = loop.world
        if self.frames_left is not None:
            self.frames_left -= 1
        return self.frames_left != 0

    def _dress(self, world: World) -> None:
        window, display = self.window, world.display
        if window.caption != str(world.title):
            window.set_caption(str(world.title))
        icon = self._icon if display.icon is None else world.sprites[display.icon]
        if window.fullscreen != display.fullscreen:
            # pyglet would bring a Retina window back with its size in pixels, which is twice as large.
            size, self._windowed = (self._windowed, {}) if window.fullscreen else ({}, _size_of(window))
            window.set_fullscreen(display.fullscreen, **size)  # which may make a new window, with no icon
            keep_vsync(window)
            self._icon = None
        if icon is not self._icon:
            self._icon = icon
            window.set_icon(*(_square(icon.image(), side) for side in _ICON_SIDES))


def _size_of(window: Any) -> dict[str, int]:
    return dict(zip(("width", "height"), size_on_desktop(window), strict=True))


def _square(picture: Image.Image, side: int) -> Any:
    """`picture` in the middle of a square pyglet image."""
    import pyglet
    from PIL import ImageOps

    method = Image.Resampling.NEAREST if max(picture.size) <= side else Image.Resampling.BOX
    square = ImageOps.pad(picture, (side, side), method).transpose(Image.Transpose.FLIP_TOP_BOTTOM)
    return pyglet.image.ImageData(side, side, "RGBA", square.tobytes())
