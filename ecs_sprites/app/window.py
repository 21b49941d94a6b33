"""`run`: a game in a window."""

from __future__ import annotations

import os
from contextlib import nullcontext

from ecs_sprites.app.desktop import open_window
from ecs_sprites.app.director import Director
from ecs_sprites.app.loop import Loop
from ecs_sprites.app.watching import Watcher
from ecs_sprites.errors import InvalidValueError, RenderError, UsageError
from ecs_sprites.render.pictures import OPTIONS
from ecs_sprites.spec import Number
from ecs_sprites.world import World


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
) -> None:
    """Show `game` in a resizable window and step it at its `step_rate`, until it quits or the window closes.

    Esc closes, P pauses, F3 shows statistics (`stats`) and F4 anchors and boxes (`boxes`), unless the game
    binds those keys. `frames` ends it after that many frames. `watch` reloads a director's scenes when their
    files change. `record` and `replay` name a file of input. Where no window can be opened, it says so and
    writes a few seconds to a new GIF in the current folder. `backend` is "gl", "software", or "auto",
    which takes GL unless that is itself software.
    """
    if not isinstance(game, World | Director):
        raise InvalidValueError(f"expected a World or a Director, got {game!r}")
    if frames is not None:
        Number(1, whole=True).check(frames, ("frames",))
    OPTIONS.check({"backend": backend})
    if watch and not isinstance(game, Director):
        raise UsageError("only a Director can reload its scenes; add the scene's file to one and run that")
    if bool(watch) + (record is not None) + (replay is not None) > 1:
        raise UsageError("choose one of watch, record and replay")
    loop = Loop(game, replay)
    loop.show_stats, loop.show_boxes = bool(stats), bool(boxes)
    with nullcontext() if record is None else game.record_input(record):
        try:
            window = open_window(loop.world.size, str(loop.world.title), loop.world.display.scale)
        except RenderError as error:
            reason = error.message
        else:
            from ecs_sprites.app.player import Player

            Player(
                window, loop, Watcher(game) if watch and isinstance(game, Director) else None, frames, backend
            ).play()
            return
        from ecs_sprites.app.windowless import record_instead

        record_instead(loop, reason, frames, backend)
