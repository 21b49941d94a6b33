"""Finding how many swarm sprites this machine can animate at a frame rate."""

import math
import statistics
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from time import perf_counter

import numpy as np

from ecs_sprites.app.desktop import close_window, open_window, run_frames
from ecs_sprites.app.painter import Painter
from ecs_sprites.assets.loader import load_sprite
from ecs_sprites.errors import RenderError
from ecs_sprites.render.gl.context import use_offscreen_context
from ecs_sprites.render.pictures import system_for
from ecs_sprites.world import World

SIZE = (1280, 720)
FIRST_COUNT = 1000
PRECISION = 1.05
"""The search ends when the count that fails is within this factor of the one that holds."""
_WARM_UP, _FEWEST, _MOST, _TRIAL_SECONDS = 2, 3, 30, 0.4


def moth_frames() -> list[np.ndarray]:
    """Eight 16x16 frames of a white moth that beats its wings."""
    y, x = np.mgrid[-7.5:8, -7.5:8]
    frames = []
    for frame in range(8):
        span = 2.6 + 1.2 * math.cos(frame * math.pi / 4)
        pixels = np.zeros((16, 16, 4), np.uint8)
        pixels[np.hypot((abs(x) - span * 0.7) / (span * 0.7), (y - 3) / 3) < 1] = (170, 170, 190, 255)
        pixels[np.hypot((abs(x) - span) / span, (y + 2) / 4) < 1] = (255, 255, 255, 255)
        pixels[(abs(x) < 1) & (abs(y) < 5)] = (80, 70, 100, 255)
        frames.append(pixels)
    return frames


def empty_swarm() -> World:
    """A world with the group "swarm", whose members move, wrap and loop from their own phases."""
    world = World(SIZE, background="#14122b", title="ecs-sprites stress")
    world.add_sprite("moth", load_sprite(moth_frames(), actions={"fly": {"frames": "0-7", "fps": 12}}))
    world.spawn_many(
        "moth",
        0,
        name="swarm",
        position={"min": (0, 0), "max": SIZE},
        velocity={"min": (-90, -90), "max": (90, 90)},
        color={"min": (120, 120, 200, 255), "max": (255, 255, 255, 255)},
        phase={"min": 0, "max": 1},
        edges="wrap",
    )
    return world


def resize_swarm(world: World, count: int) -> None:
    """Spawn or despawn until the swarm has `count` members."""
    swarm = world["swarm"]
    if count < len(swarm):
        swarm.despawn(slice(count, None))
    else:
        swarm.spawn(count - len(swarm))


@dataclass
class Search:
    """Raises the count until a frame takes more than `budget` seconds, then closes in on the limit."""

    budget: float
    most: int
    holds: int = 0
    """The largest count that kept within the budget."""
    fails: int | None = None
    """The smallest count that did not."""

    def next_count(self) -> int | None:
        """The count to try, or None when the limit is known."""
        if self.fails is None:
            return None if self.holds == self.most else min(max(self.holds * 4, FIRST_COUNT), self.most)
        if self.fails <= max(self.holds * PRECISION, self.holds + 1):
            return None
        middle = math.sqrt(self.holds * self.fails) if self.holds else self.fails / 10
        return max(int(middle), self.holds + 1)

    def note(self, count: int, seconds: float) -> None:
        """A frame of `count` sprites took `seconds`."""
        if seconds <= self.budget:
            self.holds = count
        else:
            self.fails = count


def trials(
    search: Search, world: World, frame: Callable[[], None], seconds: float
) -> Generator[tuple[int, float | None], None, None]:
    """Carry out `search` for at most about `seconds`, a frame to each item, so that a window stays alive.

    An item is the count, and when that count is done with, the median time of `frame`.
    """
    deadline = perf_counter() + seconds
    while (count := search.next_count()) is not None:
        resize_swarm(world, count)
        times: list[float] = []
        while len(times) < _WARM_UP + _FEWEST or (len(times) < _MOST and sum(times) < _TRIAL_SECONDS):
            began = perf_counter()
            if began > deadline:
                return
            frame()
            times.append(perf_counter() - began)
            yield count, None
        median = statistics.median(times[_WARM_UP:])
        search.note(count, median)
        yield count, median


class Stage(ExitStack):
    """Where the swarm is drawn: in a window unless `headless`; failing that, off screen; or else with no GL.

    The window does not wait for the screen. Closing it, or Esc, ends the test early.
    """

    def __init__(self, world: World, headless: bool, backend: str) -> None:
        super().__init__()
        self.world, self._window = world, None
        if not headless:
            with suppress(RenderError):
                self._window = open_window(world.size, world.title, vsync=False)
                self.callback(close_window, self._window)
        try:
            self._painter: Painter | None = self._open_gl(backend)
        except RenderError:
            if backend == "gl" or self._window is not None:
                self.close()
                raise
            self._painter, self.name = None, "the software back end, with no OpenGL"
        self._system = system_for(world, "software") if self._painter is None else self._painter.system(world)
        self.callback(world.close)

    def update(self) -> None:
        """All of a frame but the draw."""
        self.world.step()
        self._system.pack()

    def frame(self) -> None:
        """A whole frame, to the end of its drawing."""
        if self._painter is None:
            self.world.step()
            self.world.render_array("software")
            return
        self.update()
        self._system.draw(
            self._window.get_framebuffer_size() if self._window else self.world.size, clear=True
        )
        self._painter.finish()
        if self._window is not None:
            self._window.flip()
        self._finish()

    def play(self, work: Iterator[int]) -> None:
        """Go through `work`, which yields the count after each frame."""

        def one_frame() -> bool:
            if (count := next(work, None)) is not None and self._window is not None:
                title = f"{self.world.title}: {count:,} sprites"
                if self._window.caption != title:
                    self._window.set_caption(title)
            return count is not None

        if self._window is not None:
            run_frames(self._window, one_frame, lambda: 0)
        while self._window is None and one_frame():
            pass

    def _open_gl(self, backend: str) -> Painter:
        if self._window is None:
            use_offscreen_context()
        from pyglet import gl
        from pyglet.image.buffer import Framebuffer, Renderbuffer

        if self._window is None:
            pixels, target = Renderbuffer(*self.world.size, gl.GL_RGBA8), Framebuffer()
            target.attach_renderbuffer(pixels)
            target.bind()
            for undo in (pixels.delete, target.delete, target.unbind):
                self.callback(undo)
        painter, self._finish = Painter(backend), gl.glFinish
        self.callback(painter.close)
        place = (
            "a {}x{} window".format(*self._window.get_framebuffer_size()) if self._window else "off screen"
        )
        self.name = f"{place}, on {painter.name}"
        return painter
