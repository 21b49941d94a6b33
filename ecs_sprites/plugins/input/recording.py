"""Recording input to a file, and playing it back."""

from __future__ import annotations

import json
import os
import shlex
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ecs_sprites.assets.files import in_file, read_json, warn
from ecs_sprites.atomic import atomic_write
from ecs_sprites.ecs import BaseWorld, store_of
from ecs_sprites.errors import FileError, InvalidValueError, SaveError, UsageError, under_key
from ecs_sprites.limiting import limits
from ecs_sprites.plugins.input.names import ACTION, KEY, KEY_SPEC
from ecs_sprites.plugins.input.state import PADS_SPEC, POINT_SPEC, STRENGTH_SPEC, InputState
from ecs_sprites.spec import Keys, ListOf, Number, Spec, String
from ecs_sprites.timebase import ticks_nearest

FORMAT, VERSION = "ecs_sprites input", 3
"""The version rises whenever the state hash or the rules of a step change. The events of all still replay."""
_OPENING = f'{{"format": "{FORMAT}"'
_FILE_SPEC = Keys(
    {
        "format": String(),
        "version": Number(),
        "steps": Number(0, whole=True),
        "state_hash": Spec(),
        "events": ListOf(ListOf(Spec(), 3)),
    },
    required=("steps", "events"),
)
_EVENT_KIND = String(("press", "hold", "release", "pointer", "dt", "strength", "pads", "text"))


@dataclass
class InputRecording:
    """All that reached a game from outside, in order."""

    events: list[list[Any]] = field(default_factory=list)
    """[the steps taken before it, its kind, its value]"""
    steps: int = 0
    state_hash: Any = None
    """Of the game at the end, where that is known."""
    version: int = VERSION
    file: str = ""
    """The one that it was loaded from."""
    _dt: float | None = None

    def add(self, kind: str, value: Any) -> None:
        """Note a change of input. Of the pointer's moves between two steps, only the last matters."""
        if kind == "pointer" and self.events and self.events[-1][:2] == [self.steps, kind]:
            self.events.pop()
        self.events.append([self.steps, kind, value])

    def add_step(self, dt: float | None) -> None:
        """Note a step of `dt` seconds, or a fixed one."""
        dt = None if dt is None else float(dt)
        if dt != self._dt:
            self._dt = dt
            self.add("dt", dt)
        self.steps += 1

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it as JSON, an event to a line."""
        head = {"format": FORMAT, "version": VERSION, "steps": self.steps, "state_hash": self.state_hash}
        events = ",\n".join(map(json.dumps, self.events))
        with atomic_write(path) as stream:
            stream.write(f'{json.dumps(head)[:-1]}, "events": [\n{events}\n]}}\n'.encode())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> InputRecording:
        """Read a file, checking all of it."""
        data = read_json(Path(path))
        with in_file(os.fspath(path)):
            if not isinstance(data, dict) or data.get("format") != FORMAT:
                raise FileError("is not a recording of input")
            if (version := data.get("version")) not in range(1, VERSION + 1):
                raise FileError(f"has version {version!r}, and this release reads up to {VERSION}")
            _FILE_SPEC.check(data)
            limits.check("recorded_steps", data["steps"], "steps")
            previous = 0
            for index, (step, kind, value) in enumerate(data["events"]):
                with under_key("events", index):
                    Number(previous, data["steps"], whole=True).check(step, (0,))
                    _EVENT_KIND.check(kind, (1,))
                    _check_value(kind, value)
                previous = step
        return cls(data["events"], data["steps"], data.get("state_hash"), data["version"], os.fspath(path))

    def play(self, game: Any) -> Iterator[float | None]:
        """Before each step, give `game` its input and yield the dt; the caller takes the step."""
        dt, events = None, deque(self.events)
        for step in range(self.steps + 1):
            while events and events[0][0] == step:
                (_, kind, value), state = events.popleft(), input_of(game)
                if kind == "dt":
                    dt = value
                elif kind == "strength":
                    state.set_strength(*value)
                elif kind == "pointer":
                    state.point(value)
                elif kind == "pads":
                    state.connect(value)
                elif kind == "text":
                    state.type(value)
                else:
                    state.set(value, kind != "release", kind == "hold")
            if step < self.steps:
                yield dt

    def check_end(self, game: Any, in_window: bool = False) -> bool | None:
        """Whether `game` is in the state that the recording ended in, or None if that cannot be known."""
        name = self.file
        if self.state_hash is None or (self.version < VERSION and input_of(game).recording is not None):
            return None
        if self.version < VERSION:
            new = os.fspath(Path(name).with_suffix(".new.json"))
            command = f"with game.record_input({new!r}): game.replay_input({name!r})"
            if in_window and Path(sys.argv[0]).stem == "ecs-sprites":
                command = shlex.join(["ecs-sprites", *sys.argv[1:], "--record", new])
            elif in_window:
                command = f"es.run(game, replay={name!r}, record={new!r})"
            reason = "an earlier release made it, so its hash cannot be compared"
            warn(name, f"all its input was replayed, but {reason}. This records it anew: {command}")
            return None
        if not (same := self.state_hash == _hash_of(game)):
            warn(name, "the replay did not end in the recorded state; has the game changed?")
        return same


def _check_value(kind: str, value: Any) -> None:
    if kind == "pointer":
        POINT_SPEC.check(value, (2,))
    elif kind == "dt":
        if value is not None:
            ticks_nearest(value)
    elif kind == "strength":
        ListOf(Spec(), 2).check(value, (2,))
        _check_value("press", value[0])
        if value[1] is not None:
            STRENGTH_SPEC.check(value[1], (2, 1))
    elif kind in ("pads", "text"):
        (PADS_SPEC if kind == "pads" else String()).check(value, (2,))
    elif not (isinstance(value, str) and value.startswith((KEY, ACTION))):
        raise InvalidValueError(f"expected {KEY}NAME or {ACTION}NAME, got {value!r}", key=(2,))
    elif value.startswith(KEY):
        KEY_SPEC.check(value.removeprefix(KEY), (2,))


def _hash_of(game: Any) -> Any:
    try:
        return game.state_hash()
    except SaveError:  # a game with components that cannot be hashed still replays
        return None


def _check_target(path: str | os.PathLike[str]) -> None:
    """Fail before the play, not after it; and never put a recording in the place of some other file."""
    target, name = Path(os.path.realpath(path)), os.fspath(path)
    try:
        if not (target.parent.is_dir() and os.access(target.parent, os.W_OK)):
            raise FileError("cannot write: its folder is missing or read-only", file=name)
        if target.exists() and not (target.is_file() and _may_replace(target)):
            raise FileError("exists and is not a recording of input; choose another name", file=name)
    except OSError as error:
        raise FileError(f"cannot write: {error.strerror or error}", file=name) from None


def _may_replace(file: Path) -> bool:
    with open(file, "rb") as stream:
        return stream.read(len(_OPENING)) in (b"", _OPENING.encode())


def input_of(game: Any) -> InputState:
    """The input of a world, or of a director's top scene."""
    return store_of(game if isinstance(game, BaseWorld) else game.world).resource(InputState)


@contextmanager
def record_input(game: Any, path: str | os.PathLike[str]) -> Iterator[None]:
    """`record_input` of a world or a director."""
    if input_of(game).recording is not None:
        raise UsageError("input is already being recorded")
    _check_target(path)
    recording = input_of(game).recording = InputRecording()
    try:
        yield
        recording.state_hash = _hash_of(game)
    finally:
        input_of(game).recording = None
        recording.save(path)


def replay_input(game: Any, path: str | os.PathLike[str]) -> bool | None:
    """`replay_input` of a world or a director."""
    recording = InputRecording.load(path)
    for dt in recording.play(game):
        game.step(dt)
    return recording.check_end(game)
