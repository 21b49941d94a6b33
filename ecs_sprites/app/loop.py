"""The fixed-step loop, and what keys do to it. Nothing here needs a window."""

import math
import os
import shlex
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from ecs_sprites.app.director import Director
from ecs_sprites.app.inspector import describe
from ecs_sprites.entities import Entity
from ecs_sprites.errors import EcsSpritesError, FileError, InvalidValueError
from ecs_sprites.plugins.input import (
    ANY_PAD,
    KEY,
    PAD_CONTROLS,
    PAD_NUMBERS,
    InputRecording,
    InputState,
    input_of,
)
from ecs_sprites.stage.camera import screen_to_world
from ecs_sprites.world import World

MAX_CATCH_UP = 0.1
"""Seconds. After a longer frame the game slows down, or else each frame would take longer than the last."""

_EITHER_SIDE = {side + key: key for key in ("shift", "ctrl", "alt") for side in ("left_", "right_")}


class Loop:
    """Turns real time into fixed steps, and the player's keys into input or commands."""

    def __init__(self, game: World | Director, replay: str | os.PathLike[str] | None = None) -> None:
        if not isinstance(game, World | Director):
            raise InvalidValueError(f"expected a World or a Director, got {game!r}")
        self.game = game
        self.paused = self.show_stats = self.show_boxes = False
        self.finished = False
        self.on_close: Callable[[], Any] | None = None
        self.developer_keys = True
        self._inspected: Entity | None = None
        self._stepped = self.world, self._input.restores
        """The world whose systems have queued their one-off draws, and its count of restores then."""
        self._take_quit()
        self._owed = 0.0
        """Steps that are due but not yet taken."""
        self._keys: set[str] = set()
        self._pads: dict[int, dict[str, tuple[bool, float]]] = {}
        self._pointer: tuple[float, float] | None = None
        self._restores = self._input.restores
        self._replay = None if replay is None else InputRecording.load(replay)
        self._script = None if self._replay is None else self._replay.play(game)

    @property
    def world(self) -> World:
        """The one that steps."""
        return self.game.world if isinstance(self.game, Director) else self.game

    @property
    def open_worlds(self) -> list[World]:
        """The one that steps, and those that wait below it."""
        return (
            [scene.world for scene in self.game._game.stack]
            if isinstance(self.game, Director)
            else [self.game]
        )

    @property
    def visible(self) -> list[World]:
        """The ones to draw, from the bottom."""
        game = self.game
        return [*game._scenes.visible(), *game._scenes.curtains()] if isinstance(game, Director) else [game]

    @property
    def replaying(self) -> bool:
        """Whether the input comes from a recording, not from the player."""
        return self._script is not None

    @property
    def fraction(self) -> float:
        """How far real time has got from the last step to the next, from 0 to 1."""
        return min(max(self._owed, 0.0), 1.0)

    @property
    def message(self) -> str | None:
        """What to show over the picture."""
        if not self.paused:
            return None
        if self._inspected is not None and self._inspected.alive:
            return describe(self._inspected)
        return "Paused. N steps; a click inspects." if self.developer_keys else "Paused"

    @contextmanager
    def recording(self, path: str | os.PathLike[str] | None, watch: bool = False) -> Iterator[None]:
        """Record the block's input to `path`, or else in case of a crash, whose traceback then names it."""
        is_own = path is None and self.developer_keys and not (watch or self.replaying)
        if is_own := is_own and self._input.recording is None:
            self._input.recording = InputRecording()
        try:
            with nullcontext() if path is None else self.game.record_input(path):
                yield
        except Exception as error:
            with suppress(OSError, EcsSpritesError):  # the crash is what matters
                if is_own and self._input.recording.steps:
                    where = Path(tempfile.mkdtemp(prefix="ecs_sprites-"), "crash.input.json")
                    self._input.recording.save(where)
                    path = where
                if path is not None and not isinstance(error, FileError):
                    error.add_note(f"To see this again, with the same input: {_replay_command(path)}")
            raise
        finally:
            if is_own and self.open_worlds:
                self._input.recording = None

    @property
    def _input(self) -> InputState:
        return input_of(self.game)

    def advance(self, seconds: float, interpolating: bool = False) -> int:
        """Take the steps that `seconds` of real time are worth, and return how many that was."""
        if self.paused:
            return 0
        world = self.world
        self._owed += min(seconds, max(MAX_CATCH_UP, 1 / world.step_rate)) * world.step_rate
        due = math.floor(self._owed + 1e-9)
        if not interpolating and 0.5 <= self._owed < 2:
            due = 1  # or a frame rate close to the step rate would jitter between no step and two
        taken, was_drawn = 0, self._stepped == (world, self._input.restores)
        while taken < due and not self.finished:
            self.step()
            taken += 1
            self._owed -= 1
            if self.world is not world:
                self._owed = 0
                break
        # A scene that has just been entered or loaded would be drawn without what its systems draw.
        # In a fade, that frame is the black one.
        is_hidden = isinstance(self.game, Director) and self.game._scenes.fade is not None
        is_new = self._stepped[0] is not self.world and not is_hidden
        if not self.finished and (is_new or (was_drawn and self._stepped != (world, self._input.restores))):
            self.step()
            taken += 1
        return taken

    def step(self) -> None:
        """Take one step: the recording's next, or else a fixed one."""
        self._stepped = self.world, self._input.restores
        if self._script is None and self._input.restores != self._restores:
            self._send_all()
        if (dt := None if self._script is None else next(self._script, ...)) is not ...:
            self.game.step(dt)
            self.finished |= self._take_quit()
        # A recording runs out before a step, or else with the step in which the game quit.
        replay, script = self._replay, self._script
        if replay and script and (dt is ... or (self.finished and next(script, ...) is ...)):
            self.finished = True
            if replay.check_end(self.game, in_window=True):
                print(f"replayed {replay.steps} steps to the recorded state hash {replay.state_hash}")

    def ask_to_close(self) -> None:
        """The player wants to end the game, which its hook may refuse."""
        if self.on_close is None or self.replaying or self.on_close() is not False:
            self.finished = True

    def key_down(self, key: str) -> None:
        """The player pressed a key or button. The loop's own keys give way to a game that uses them."""
        state = self._input
        is_typed = state.wants_text and key in ("p", "escape")
        is_taken = state.uses(key) or state.rebinding is not None or is_typed
        if self.developer_keys and (self.replaying or not is_taken or (self.paused and key == "n")):
            if key == "escape":
                self.ask_to_close()
            elif key in ("p", "pause"):
                self.paused = not self.paused
            elif key == "n" and self.paused:
                return self.step()
            elif key == "f3":
                self.show_stats = not self.show_stats
            elif key == "f4":
                self.show_boxes = not self.show_boxes
        if self.developer_keys and self.paused and key == "mouse_left" and self._pointer is not None:
            self._inspected = self.world.pick(screen_to_world(state.store, self._pointer), pixels=True)
            return None
        return self._set_keys(self._keys | {key})

    def key_up(self, key: str) -> None:
        """The player let go of a key or button."""
        self._set_keys(self._keys - {key})

    def release_keys(self) -> None:
        """Let go of everything: a window without the focus is not told when a key comes up."""
        self._set_keys(set())

    def set_pad(self, number: int, controls: dict[str, tuple[bool, float]] | None) -> None:
        """For each control of a pad, whether it is down and how far it is pushed; None if it is unplugged."""
        if controls is None:
            self._pads.pop(number, None)
        else:
            self._pads[number] = controls
        if not self.replaying:
            self._send_pad(number)

    def type(self, text: str) -> None:
        """The player typed `text`."""
        if self._input.wants_text and self._input.rebinding is None and not (self.replaying or self.paused):
            self._input.type(text)

    def point(self, position: tuple[float, float]) -> None:
        """The pointer is at `position`, in logical screen pixels."""
        self._pointer = position
        if not self.replaying:
            self._input.point(position)

    def _take_quit(self) -> bool:
        """Whether the game has asked to end since the last call."""
        if isinstance(self.game, Director):
            asked, self.game._quitting = self.game._quitting, False
        else:
            asked, self._input.quitting = self._input.quitting, False
        return asked

    def _set_keys(self, keys: set[str]) -> None:
        before, self._keys = _with_either_side(self._keys), keys
        if not self.replaying:
            after = _with_either_side(keys)
            # One side first, so that rebinding takes that.
            for key in sorted(before ^ after, key=lambda key: (key in _EITHER_SIDE.values(), key)):
                self._input.set(KEY + key, key in after)

    def _send_pad(self, number: int, was_held: bool = False) -> None:
        state, controls = self._input, self._pads.get(number, {})
        state.connect(self._pads)
        for control in PAD_CONTROLS:
            signal, (down, strength) = f"{KEY}pad{number}_{control}", controls.get(control, (False, 0))
            state.set_strength(signal, None if strength == down else strength)
            state.set(signal, down, was_held)

    def _send_all(self) -> None:
        """Correct the keys that a restored snapshot brought back."""
        state, down = self._input, {KEY + key for key in _with_either_side(self._keys)}
        for signal in sorted(down ^ {each for each in state.down if each.startswith(KEY)}):
            if signal not in ANY_PAD:
                state.set_strength(signal, None)
                state.set(signal, signal in down, was_held=True)
        for number in PAD_NUMBERS:
            self._send_pad(number, was_held=True)
        if self._pointer is not None:
            state.point(self._pointer)
        self._restores = state.restores


def _replay_command(path: str | os.PathLike[str]) -> str:
    if Path(sys.argv[0]).stem == "ecs-sprites":
        return shlex.join(["ecs-sprites", *sys.argv[1:], "--replay", os.fspath(path)])
    return f"es.run(game, replay={os.fspath(path)!r})"


def _with_either_side(keys: Iterable[str]) -> set[str]:
    return {name for key in keys for name in (key, _EITHER_SIDE.get(key, key))}
