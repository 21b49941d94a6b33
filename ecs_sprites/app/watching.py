"""Reloading a director's scenes when the files that they were built from change."""

import os
import stat
import sys
import time
import traceback
from pathlib import Path
from typing import Any

from ecs_sprites.app.director import Director
from ecs_sprites.ecs.handles import store_of
from ecs_sprites.errors import EcsSpritesError, printable
from ecs_sprites.plugins.shaders import Effects, Materials, Shader
from ecs_sprites.world import World

POLL_SECONDS = 0.1
_CLOCK_SLACK_NS = 20_000_000  # file times come from a coarser clock than time_ns


def _revision(path: Path) -> Any:
    """Something that changes with a file's contents or a folder's listing; None if it is missing."""
    try:
        status = os.stat(path)
        if stat.S_ISDIR(status.st_mode):
            # Not its time, which an editor's hidden swap files keep changing.
            return frozenset(name for name in os.listdir(path) if not name.startswith("."))
        return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
    except (OSError, ValueError):
        return None


class Watcher:
    """Polls, which works the same on every system and with every editor's way of saving."""

    def __init__(self, director: Director) -> None:
        self.director = director
        self.error: str | None = None
        """Why the last reload failed."""
        self._loaded: dict[Path, Any] = {}
        self._seen: dict[Path, Any] = {}
        self._changed: set[Path] = set()
        """Since the last reload that worked."""
        self._next_poll = 0.0
        self._follow_new_files()

    def poll(self) -> None:
        """Call `check` now and then: seldom enough that many files take little of the time."""
        began = time.monotonic()
        if began >= self._next_poll:
            reloaded = self.check()
            cost = 0 if reloaded else time.monotonic() - began
            self._next_poll = time.monotonic() + max(POLL_SECONDS, cost * 20)

    def check(self) -> bool:
        """Reload if a file has changed and kept still since the last check: a save may be under way."""
        self._follow_new_files()
        before, self._seen = self._seen, {path: _revision(path) for path in self._loaded}
        if self._seen == self._loaded or self._seen != before:
            return False
        self._changed |= {path for path, revision in self._seen.items() if revision != self._loaded[path]}
        try:
            self.director._scenes.reload(self._changed)
        except EcsSpritesError as error:
            self.error = str(error)
        except Exception:  # a setup function may trip over a half-edited scene
            self.error = "\n".join(map(printable, traceback.format_exc(limit=-1).strip().split("\n")))
        else:
            self.error, self._changed = None, set()
        print(self.error or "reloaded", file=sys.stderr, flush=True)
        self._loaded = dict(self._seen)
        self._follow_new_files()
        return True

    def excuses(self, error: EcsSpritesError, worlds: list[World]) -> bool:
        """If `error` is in the user's GLSL, report it and switch that shader off until the next reload."""
        for world in worlds:
            for section, kind in (("materials", Materials), ("effects", Effects)):
                shaders = store_of(world).resource(kind)
                for name in shaders.named:
                    shader = Shader(shaders, name)
                    if error.key == (section, name) and shader.enabled:
                        shader.enabled, self.error = False, str(error)
                        print(self.error, file=sys.stderr, flush=True)
                        return True
        return False

    def _follow_new_files(self) -> None:
        for path in self.director._builder.reads.keys() - self._loaded.keys():
            revision, read_at = _revision(path), self.director._builder.reads[path] - _CLOCK_SLACK_NS
            saved_since = isinstance(revision, tuple) and read_at <= revision[0] <= time.time_ns()
            self._loaded[path] = "stale" if saved_since else revision
