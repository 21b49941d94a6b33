"""Timing the sides of a row in turns, and checking that they draw the same."""

from __future__ import annotations

import gc
import time
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

import ecs_sprites as es

OURS, EXACT = "ours", "Skia"
"""The names of two sides. Of all others, the quickest is the peer."""
_SECONDS, _LEAST_TURNS, _MOST_TURNS = 1.0, 6, 200


class Time(NamedTuple):
    """In milliseconds. The processor's time is that of all threads together."""

    clock: float
    processor: float


Times = dict[str, Time]


class Peer(NamedTuple):
    draw: Callable[[int], object]
    """Draws the frame with that number."""
    picture: Callable[[], np.ndarray]


def timed(work: Callable[[], object], repeats: int = 1) -> Time:
    clock, processor = time.perf_counter(), time.process_time()
    for _ in range(repeats):
        work()
    return Time(
        (time.perf_counter() - clock) * 1e3 / repeats, (time.process_time() - processor) * 1e3 / repeats
    )


def least(times: list[Time], each: int = 1) -> Time:
    return Time(*(np.min(times, axis=0) / each).tolist())


class Run(NamedTuple):
    """How one row is to be measured."""

    name: str
    tiny: bool
    folder: Path | None

    def size(self, full: int) -> int:
        return min(full, 300) if self.tiny else full

    def race(self, sides: dict[str, Callable[[], object]], repeats: int = 1, each: int = 1) -> Times:
        """Take turns, so that a slow spell falls on all sides. A peer far behind another stops early."""
        gc.collect()
        times: dict[str, list[Time]] = {name: [] for name in sides}
        for turn in range(1 if self.tiny else _MOST_TURNS):
            for name, work in sides.items():
                times[name].append(timed(work, repeats))
            if turn == 1:
                best = min(min(own).clock for name, own in times.items() if name != OURS)
                sides = {k: v for k, v in sides.items() if k == OURS or min(times[k]).clock < 2.5 * best}
                end = time.perf_counter() + _SECONDS
            if turn + 1 >= _LEAST_TURNS and time.perf_counter() > end:
                break
        return {name: least(own, each) for name, own in times.items()}

    def race_pictures(
        self,
        world: es.World,
        change: Callable[[int], object],
        peers: dict[str, Peer],
        tolerance: float = 0.25,
    ) -> Times:
        """Ours is `change`, which is given the frame's number, and a picture.

        In blocks of 4x4, a peer's picture may differ from ours by `tolerance` times the contrast of ours.
        """

        def ours(frame: int) -> np.ndarray:
            change(frame)
            return world.render_array("software")

        mine = self._coarse(OURS, ours(0))
        contrast = np.abs(mine - mine.mean((0, 1))).mean()
        for name, peer in peers.items():
            peer.draw(0)
            error = np.abs(self._coarse(name, peer.picture()) - mine).mean()
            if not error < tolerance * contrast:
                raise SystemExit(
                    f"{self.name}: {name} is off by {error:.2f}, with a contrast of {contrast:.2f}"
                )
        draws = {OURS: ours, **{name: peer.draw for name, peer in peers.items()}}
        return self.race({name: partial(next, map(draw, count(1))) for name, draw in draws.items()})

    def _coarse(self, side: str, picture: np.ndarray) -> np.ndarray:
        image = Image.fromarray(np.ascontiguousarray(picture[..., :3]))
        if self.folder:
            image.save(self.folder / f"{self.name}, {side}.png")
        return np.array(image.reduce(4), np.float32)
