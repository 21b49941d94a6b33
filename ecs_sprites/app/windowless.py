"""What `run` does where no window can be opened: it records a GIF."""

import itertools
import re
import sys
import tempfile
from pathlib import Path

from PIL import Image

from ecs_sprites.app.loop import Loop
from ecs_sprites.errors import FileError
from ecs_sprites.render.recording import record

SECONDS = 3
_SMALL = (640, 480)


class _LoopAsWorld:
    """A loop as the recorder sees a world. When the game quits, its last picture stays."""

    def __init__(self, loop: Loop) -> None:
        self._loop, world = loop, loop.world
        self.size, self.background, self.step_rate = world.size, world.background, world.step_rate

    def step(self) -> None:
        if not self._loop.finished:
            self._loop.step()

    def render(self, backend: str) -> Image.Image:
        loop = self._loop
        picture = loop.game.render(backend, stats=loop.show_stats, boxes=loop.show_boxes)
        return picture.resize(self.size, Image.Resampling.NEAREST)


def record_instead(loop: Loop, reason: str, frames: int | None, backend: str = "auto") -> None:
    """Say why there is no window, and record a few seconds to a new file. A replay then runs to its end."""
    seconds = SECONDS if frames is None else min(frames, SECONDS * 60) / 60
    print(f"No window: {reason}. Recording {seconds:.3g} s to a GIF instead.", file=sys.stderr, flush=True)
    stem = "-".join(re.findall(r"\w+", str(loop.world.title).lower()))[:60] or "scene"
    room = min(most // side for most, side in zip(_SMALL, loop.world.size, strict=True))
    try:
        path = new_file(Path(), stem)
    except OSError:  # such as a read-only folder
        try:
            path = new_file(Path(tempfile.gettempdir()), stem)
        except OSError as error:
            raise FileError(f"cannot write a GIF: {error.strerror or error}") from error
    try:
        record(_LoopAsWorld(loop), path, seconds, 30 if room else 10, backend, scale=min(max(room, 1), 4))
    except BaseException:
        path.unlink()
        raise
    print(f"Wrote {path}", flush=True)
    while loop.replaying and not loop.finished:
        loop.step()


def new_file(folder: Path, stem: str) -> Path:
    """Make STEM.gif, or STEM-2.gif and so on: the first that it can create itself, even in a race."""
    path, numbers = folder / f"{stem}.gif", itertools.count(2)
    while True:
        try:
            path.touch(exist_ok=False)
            return path
        except FileExistsError:
            path = folder / f"{stem}-{next(numbers)}.gif"
