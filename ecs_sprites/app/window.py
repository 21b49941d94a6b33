"""`run`: a game in a window."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from typing import Any

from ecs_sprites.app.desktop import open_window
from ecs_sprites.app.director import Director
from ecs_sprites.app.loop import Loop
from ecs_sprites.app.watching import Watcher
from ecs_sprites.errors import InvalidValueError, RenderError, UsageError
from ecs_sprites.render.pictures import OPTIONS
from ecs_sprites.spec import Number
from ecs_sprites.world import World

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
            from ecs_sprites.app.frames import OwnWindow

            watcher = Watcher(game) if watch and isinstance(game, Director) else None
            OwnWindow(window, loop, watcher, frames, on_draw).play(backend, on_open)
            return
        from ecs_sprites.app.windowless import record_instead

        record_instead(loop, reason, frames, backend)
