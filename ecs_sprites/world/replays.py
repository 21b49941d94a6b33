"""Recording input to a file, and playing it back."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ecs_sprites.atomic import atomic_write
from ecs_sprites.components.input import ACTION, KEY, KEY_SPEC, POINT_SPEC, InputState
from ecs_sprites.errors import FileError, InvalidValueError, SaveError, UsageError, under_key
from ecs_sprites.spec import Keys, ListOf, Number, Spec, String
from ecs_sprites.timebase import ticks_nearest

FORMAT, VERSION = "ecs_sprites input", 1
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
_EVENT_KIND = String(("press", "release", "pointer", "dt"))


@dataclass
class Tape:
    """All that reached a game from outside, in order."""

    events: list[list[Any]] = field(default_factory=list)
    """[the steps taken before it, its kind, its value]"""
    steps: int = 0
    state_hash: Any = None
    """Of the game at the end, where that is known."""
    _dt: float | None = None

    def add(self, kind: str, value: Any) -> None:
        """Note a change of input. Of the pointer's moves between two steps, only the last matters."""
        if kind == "pointer" and self.events and self.events[-1][:2] == [self.steps, kind]:
            self.events.pop()
        self.events.append([self.steps, kind, value])

    def add_step(self, dt: float | None) -> None:
        """Note a step of `dt` seconds, or a fixed one."""
        if dt is not None:
            ticks_nearest(dt)  # a step that will be refused is no step
            dt = float(dt)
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
    def load(cls, path: str | os.PathLike[str]) -> Tape:
        """Read a file, checking all of it."""
        from ecs_sprites.assets.files import in_file, read_json

        data = read_json(Path(path))
        with in_file(os.fspath(path)):
            if not isinstance(data, dict) or data.get("format") != FORMAT:
                raise FileError("is not a recording of input")
            if data.get("version") != VERSION:
                raise FileError(f"has version {data.get('version')!r}, and this release reads {VERSION}")
            _FILE_SPEC.check(data)
            previous = 0
            for index, (step, kind, value) in enumerate(data["events"]):
                with under_key("events", index):
                    Number(previous, data["steps"], whole=True).check(step, (0,))
                    _EVENT_KIND.check(kind, (1,))
                    _check_value(kind, value)
                previous = step
        return cls(data["events"], data["steps"], data.get("state_hash"))

    def play(self, game: Any) -> Iterator[float | None]:
        """Before each step, give `game` its input and yield the dt; the caller takes the step."""
        dt, at = None, 0
        for step in range(self.steps + 1):
            while at < len(self.events) and self.events[at][0] == step:
                _, kind, value = self.events[at]
                at += 1
                if kind == "dt":
                    dt = value
                elif kind == "pointer":
                    game._input_state().point(value)
                else:
                    game._input_state().set(value, kind == "press")
            if step < self.steps:
                yield dt

    def check_end(self, game: Any, path: str | os.PathLike[str]) -> bool:
        """Whether `game` is in the state that the recording ended in; warn if it is not."""
        from ecs_sprites.assets.files import warn

        same = self.state_hash is None or self.state_hash == _hash_of(game)
        if not same:
            warn(os.fspath(path), "the replay did not end in the recorded state; has the game changed?")
        return same


def _check_value(kind: str, value: Any) -> None:
    if kind == "pointer":
        POINT_SPEC.check(value, (2,))
    elif kind == "dt":
        if value is not None:
            ticks_nearest(value)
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
    target = Path(os.path.realpath(path))
    try:
        if not (target.parent.is_dir() and os.access(target.parent, os.W_OK)):
            raise FileError("cannot write: its folder is missing or read-only", file=os.fspath(path))
        if target.exists() and not (target.is_file() and _may_replace(target)):
            raise FileError(
                "exists and is not a recording of input; choose another name", file=os.fspath(path)
            )
    except OSError as error:
        raise FileError(f"cannot write: {error.strerror or error}", file=os.fspath(path)) from None


def _may_replace(file: Path) -> bool:
    with open(file, "rb") as stream:
        return stream.read(len(_OPENING)) in (b"", _OPENING.encode())


class Replayable:
    """Recording and replay, for a `World` and for a `Director`."""

    _tape: Tape | None = None

    def _input_state(self) -> InputState:
        raise NotImplementedError

    @contextmanager
    def record_input(self, path: str | os.PathLike[str]) -> Iterator[None]:
        """A context whose input and steps are written to `path` when it ends, even by an exception."""
        if self._tape is not None:
            raise UsageError("input is already being recorded")
        _check_target(path)
        state, tape = self._input_state(), Tape()
        self._tape, state.listener = tape, tape.add
        try:
            yield
            tape.state_hash = _hash_of(self)
        finally:
            self._tape = None
            self._stop_listening()
            tape.save(path)

    def replay_input(self, path: str | os.PathLike[str]) -> bool:
        """Take the steps of a recording, with its input, from the state in which it was begun.

        Returns whether that ended in the recorded state hash, and warns if it did not.
        """
        tape = Tape.load(path)
        for dt in tape.play(self):
            self.step(dt)  # type: ignore[attr-defined]
        return tape.check_end(self, path)

    def _stop_listening(self) -> None:
        self._input_state().listener = None
