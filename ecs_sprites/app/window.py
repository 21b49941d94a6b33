"""`run`: a game in a window."""

import os
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from ecs_sprites.app.desktop import (
    RefreshRate,
    close_window,
    keep_vsync,
    open_window,
    run_frames,
    size_on_desktop,
)
from ecs_sprites.app.director import Director
from ecs_sprites.app.loop import Loop
from ecs_sprites.app.view import Player
from ecs_sprites.app.watching import Watcher
from ecs_sprites.assets.sprite import SpriteDef
from ecs_sprites.errors import InvalidValueError, RenderError, UsageError
from ecs_sprites.render.pictures import OPTIONS
from ecs_sprites.spec import Number
from ecs_sprites.world import World

_ICON_SIDES = (16, 32, 64, 128)
host: Callable[[Loop, int | None], None] | None = None
"""What plays a loop, for so many frames, in place of a window. A browser's page sets it."""


def run(
    game: World | Director,
    *,
    frames: int | None = None,
    stats: bool = False,
    boxes: bool = False,
    watch: bool = False,
    record: str | os.PathLike[str] | None = None,
    replay: str | os.PathLike[str] | None = None,
    backend: str = "auto",
    developer_keys: bool | None = None,
    on_open: Callable[[Any], Any] | None = None,
    on_draw: Callable[[Any], Any] | None = None,
    on_close: Callable[[], Any] | None = None,
) -> None:
    """Show `game` in a resizable window and step it at its `step_rate`, until it quits or the window closes.

    Esc closes, P pauses, F3 shows statistics (`stats`) and F4 anchors and boxes (`boxes`), unless the game
    binds those keys. While it is paused, N takes one step and a click shows an entity.

    `frames` ends it after that many frames. `watch` reloads a director's scenes when their
    files change. `record` and `replay` name a file of input. Where no window can be opened, it says so and
    writes a few seconds to a new GIF in the current folder. `backend` is "gl", "software", or "auto",
    which takes GL unless that is itself software.

    Those keys are off with `developer_keys=False`, and by default in a frozen game, for which a missing
    window is an error. `on_open` and `on_draw` get the pyglet window: once, and after each picture.
    `on_close` is called when the player closes the window, and may return False to keep it open.
    """
    for key, hook in (("on_open", on_open), ("on_draw", on_draw), ("on_close", on_close)):
        if not (hook is None or callable(hook)):
            raise InvalidValueError(f"expected a function, got {hook!r}", key=(key,))
    if frames is not None:
        Number(1, whole=True).check(frames, ("frames",))
    OPTIONS.check({"backend": backend})
    if watch and not isinstance(game, Director):
        raise UsageError("only a Director can reload its scenes; add the scene's file to one and run that")
    if watch and (record is not None or replay is not None):
        raise UsageError("watch cannot go with record or replay")
    loop = Loop(game, replay)
    loop.show_stats, loop.show_boxes = bool(stats), bool(boxes)
    frozen = getattr(sys, "frozen", False)
    loop.developer_keys = not frozen if developer_keys is None else bool(developer_keys)
    loop.on_close = on_close
    if host is not None:
        return host(loop, frames)
    with loop.recording(record, watch):
        try:
            window = open_window(loop.world.size, str(loop.world.title), loop.world.display.scale)
        except RenderError as error:
            if frozen:
                raise
            reason = error.message
        else:
            watcher = Watcher(game) if watch and isinstance(game, Director) else None
            return _OwnWindow(window, loop, watcher, frames, on_draw).play(backend, on_open)
        from ecs_sprites.app.windowless import record_instead

        return record_instead(loop, reason, frames, backend)


@dataclass
class _OwnWindow:
    """Follows the top scene's title, icon and fullscreen. It closes the window when `play` ends."""

    window: Any
    loop: Loop
    watcher: Watcher | None
    frames_left: int | None
    on_draw: Callable[[Any], Any] | None
    _drawn: World | None = None
    _last_frame: float = 0.0
    _icon: Any = None
    _windowed: tuple[int | None, int | None] = (None, None)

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
            width, height = self._windowed if window.fullscreen else (None, None)
            self._windowed = size_on_desktop(window)
            window.set_fullscreen(display.fullscreen, width=width, height=height)
            keep_vsync(window)
            self._icon = None  # that may have made a new window
        if icon is not self._icon:
            self._icon = icon
            window.set_icon(*(_square(icon, side) for side in _ICON_SIDES))


def _square(icon: SpriteDef, side: int) -> Any:
    """Its first frame, in the middle of a square pyglet image."""
    import pyglet
    from PIL import Image, ImageOps

    picture = icon.image()
    method = Image.Resampling.NEAREST if max(picture.size) <= side else Image.Resampling.BOX
    square = ImageOps.pad(picture, (side, side), method).transpose(Image.Transpose.FLIP_TOP_BOTTOM)
    return pyglet.image.ImageData(side, side, "RGBA", square.tobytes())
