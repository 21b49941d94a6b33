"""An action: frames, their timing, and the order in which they play."""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from ecs_sprites.assets.budget import ENTRY_BYTES, spend
from ecs_sprites.errors import InvalidValueError
from ecs_sprites.limiting import limits
from ecs_sprites.spec import Either, Flag, Keys, ListOf, Number, Spec, String
from ecs_sprites.timebase import MAX_TICKS, TICKS_PER_SECOND, ticks_down

MODES = ("loop", "once", "pingpong")
DEFAULT_FPS = 10
MAX_FRAME_SECONDS = 3600

_INDEX = Number(0, whole=True)
_SECONDS = Number(0, MAX_FRAME_SECONDS)
_STEPS = Number(0, 100_000, whole=True)
TIMING_KEYS: dict[str, Spec] = {
    "fps": Number(0.001, 1_000_000, doc="Frames a second; 10 if no timing is given."),
    "durations": Either((_SECONDS, ListOf(_SECONDS)), doc="Seconds for every frame, or for each."),
    "holds": Either((_STEPS, ListOf(_STEPS)), doc="Fixed steps for every frame, or for each."),
    "mode": String(MODES, doc="What happens after the last frame; loop by default."),
    "reverse": Flag(doc="Start from the far end."),
    "repeat": Number(1, whole=True, doc="Finish after this many passes; each way of a ping-pong is one."),
    "loop_from": Number(0, whole=True, doc="The place in frames where passes after the first begin."),
    "markers": Keys(
        others=Either((_INDEX, ListOf(_INDEX))), doc="Event names, each with its place or places in frames."
    ),
}
PACE_KEYS = ("fps", "durations", "holds")
"""The ways to time an action, of which it has one."""
_OPTIONS = Keys({"frames": ListOf(_INDEX), "step_rate": Number(1, 100_000), **TIMING_KEYS})


class Timetable(NamedTuple):
    """An action unrolled into the slots that it shows in turn."""

    places: np.ndarray
    """Each slot's place in the action's frame list."""
    ticks: np.ndarray
    loops: np.ndarray
    """Whether a slot begins a new cycle of a finite action."""
    loop_slot: int | None
    """Where an endless action goes after its last slot."""


class Action:
    """A named animation's frames and timing. It is immutable; `replace` makes a changed copy.

    `frames` are the sprite's frame numbers. Give one of `fps`, `durations` (seconds) or `holds` (fixed steps,
    at `step_rate` a second; a world substitutes its own rate). `markers` and `loop_from` count places in
    `frames`, from 0.
    """

    frames: tuple[int, ...]
    durations: tuple[float, ...]
    """Seconds for each of `frames`."""
    mode: str
    reverse: bool
    repeat: int | None
    loop_from: int | None
    markers: Mapping[str, tuple[int, ...]]
    _pace: tuple[str, np.ndarray, float]

    def __init__(
        self,
        frames: Sequence[int],
        *,
        fps: float | None = None,
        durations: float | Sequence[float] | None = None,
        holds: int | Sequence[int] | None = None,
        mode: str = "loop",
        reverse: bool = False,
        repeat: int | None = None,
        loop_from: int | None = None,
        markers: Mapping[str, int | Sequence[int]] | None = None,
        step_rate: float = 60,
    ) -> None:
        given = {name: value for name, value in locals().items() if name != "self" and value is not None}
        _OPTIONS.check({**given, "frames": frames, "mode": mode, "step_rate": step_rate})
        count = len(frames)
        if count == 0:
            raise InvalidValueError("an action needs at least one frame", key=("frames",))
        limits.check("frames", count * (repeat or 1), "frames of an action, with its repeats")
        spend(ENTRY_BYTES * count, "the actions")
        pace = only_pace(given) or "fps"
        value = np.asarray(given.get(pace, DEFAULT_FPS), int if pace == "holds" else float)
        if value.ndim and len(value) != count:
            raise InvalidValueError(f"{len(value)} {pace} for {count} frames", key=(pace,))
        seconds = 1 / value if pace == "fps" else value / (step_rate if pace == "holds" else 1)
        if seconds.max() > MAX_FRAME_SECONDS:
            raise InvalidValueError(f"a frame lasts at most {MAX_FRAME_SECONDS} seconds", key=(pace,))
        places = {name: _places(at, count, "markers", name) for name, at in (markers or {}).items()}
        self.__dict__.update(
            frames=tuple(map(operator.index, frames)),
            durations=tuple(np.broadcast_to(seconds, count).tolist()),
            mode=mode,
            reverse=bool(reverse),
            repeat=None if repeat is None else int(repeat),
            loop_from=None if loop_from is None else _places(loop_from, count, "loop_from")[0],
            markers=MappingProxyType(places),
            _pace=(pace, value.copy(), step_rate),
        )
        # Not by way of the schedule, which is unrolled only once the limits have let the whole sprite in.
        played = self.durations
        if self.endless and self.loop_from is not None:
            played = played[: self.loop_from + 1] if self.reverse else played[self.loop_from :]
        if not ticks_down(max(played)):
            raise InvalidValueError("the frames that play last 0 seconds in all", key=(pace,))

    @property
    def fps(self) -> float:
        """Frames a second; the mean, if the frames differ."""
        return float(self._pace[1]) if self._pace[0] == "fps" else len(self.frames) / sum(self.durations)

    @property
    def length(self) -> float:
        """Seconds until the action finishes or, if it is endless, first loops."""
        return int(self._schedule.ticks.sum()) / TICKS_PER_SECOND

    @property
    def endless(self) -> bool:
        """Whether it never finishes by itself."""
        return self.mode != "once" and self.repeat is None

    def frame_at(self, time: Any, mode: str | None = None) -> Any:
        """The sprite's frame number `time` seconds after the start. `time` may be an array."""
        places = self.place_at(time, mode)
        return self.frames[places] if isinstance(places, int) else np.array(self.frames)[places]

    def place_at(self, time: Any, mode: str | None = None) -> Any:
        """The place in `frames` `time` seconds after the start, in `mode` if not the action's own."""
        schedule = (self if mode in (None, self.mode) else self.replace(mode=mode))._schedule
        try:
            exact = np.asarray(time, np.float64) * TICKS_PER_SECOND
        except (TypeError, ValueError):
            exact = np.array(np.nan)
        if not ((exact >= 0) & (exact < MAX_TICKS)).all():
            raise InvalidValueError("expected seconds from 0 to a century", key=("time",))
        ticks = np.rint(exact).astype(np.int64)
        ends = np.cumsum(schedule.ticks)
        if schedule.loop_slot is not None:
            intro = ends[schedule.loop_slot] - schedule.ticks[schedule.loop_slot]
            ticks = np.where(ticks < intro, ticks, intro + (ticks - intro) % (ends[-1] - intro))
        places = schedule.places[np.minimum(np.searchsorted(ends, ticks, "right"), len(ends) - 1)]
        return places if places.ndim else int(places)

    def options(self) -> dict[str, Any]:
        """Plain data from which ``Action(**options)`` makes this action again."""
        pace, value, step_rate = self._pace
        extras = {
            "step_rate": step_rate if pace == "holds" else None,
            "reverse": self.reverse or None,
            "repeat": self.repeat,
            "loop_from": self.loop_from,
            "markers": {name: list(places) for name, places in self.markers.items()} or None,
        }
        given = {name: extra for name, extra in extras.items() if extra is not None}
        return {"frames": list(self.frames), pace: value.tolist(), "mode": self.mode, **given}

    def replace(self, **changes: Any) -> Action:
        """A copy with some options changed. Any new timing takes the place of the old."""
        Keys(dict.fromkeys(_OPTIONS.keys, Spec())).check(changes)
        return Action(**overlaid(self.options(), changes))

    @cached_property
    def _schedule(self) -> Timetable:
        order = list(range(len(self.frames)))[:: -1 if self.reverse else 1]
        start = 0 if self.loop_from is None else order.index(self.loop_from)
        cycle = order[start:]
        bounces = self.mode == "pingpong" and len(cycle) > 1
        places, loops = list(order), []
        if self.endless and bounces:
            places += cycle[-2:0:-1]
        for done in range(1, self.repeat or 1):
            if not bounces:
                loops.append(len(places))
                places += cycle
            elif done % 2:
                places += cycle[-2::-1]
            else:
                loops.append(len(places) - 1)
                places += cycle[1:]
        starts_cycle = np.zeros(len(places), bool)
        starts_cycle[loops] = True
        ticks = np.array([ticks_down(seconds) for seconds in self.durations], np.int64)
        return Timetable(np.array(places), ticks[places], starts_cycle, start if self.endless else None)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"an Action is immutable; use replace({name}=...)")

    def __eq__(self, other: object) -> bool:
        names = ("frames", "mode", "reverse", "repeat", "loop_from", "markers")
        return (
            isinstance(other, Action)
            and all(getattr(self, name) == getattr(other, name) for name in names)
            and np.array_equal(self._schedule.ticks, other._schedule.ticks)
        )

    def __hash__(self) -> int:
        return hash((self.frames, self.mode))

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_options, (self.options(),)

    def __repr__(self) -> str:
        return f"Action({', '.join(f'{name}={value!r}' for name, value in self.options().items())})"


def unrolled_bytes(action: Action) -> int:
    """About how much memory `action` takes in a world, with all its repeats."""
    passes = action.repeat or 1 + (action.mode == "pingpong")
    return passes * (ENTRY_BYTES * len(action.frames) + 16 * sum(map(len, action.markers.values())))


def only_pace(options: Mapping[str, Any]) -> str | None:
    """Which of `PACE_KEYS` is among `options`, if any. Two are a mistake."""
    if len(paces := [key for key in PACE_KEYS if key in options]) > 1:
        raise InvalidValueError(f"give only one of {' and '.join(paces)}", key=(paces[1],))
    return paces[0] if paces else None


def overlaid(under: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """An action's options with others laid over them. Any new timing takes the place of the old."""
    dropped = () if over.keys().isdisjoint(PACE_KEYS) else PACE_KEYS
    return {**{key: value for key, value in under.items() if key not in dropped}, **over}


def _from_options(options: dict[str, Any]) -> Action:
    return Action(**options)


def _places(value: Any, count: int, *key: str) -> tuple[int, ...]:
    places = tuple(sorted(set(np.atleast_1d(value).tolist())))
    if places and places[-1] >= count:
        raise InvalidValueError(f"place {places[-1]} is past the action's {count} frames", key=key)
    return places


def schedule_of(action: Action) -> Timetable:
    """The action unrolled into slots that each show one frame."""
    return action._schedule
