"""Keys, mouse buttons and the pointer as plain state. No window is involved."""

from __future__ import annotations

import string
from collections.abc import Iterable
from typing import Any

from ecs_sprites.core.resource import Resource
from ecs_sprites.core.schedule import Phase, System
from ecs_sprites.core.store import Store
from ecs_sprites.spec import Either, Keys, ListOf, Number, String

KEYS = (
    *("left", "right", "up", "down", "space", "enter", "escape", "tab", "backspace", "delete", "insert"),
    *("home", "end", "page_up", "page_down", "pause", "caps_lock"),
    *(side + name for name in ("shift", "ctrl", "alt") for side in ("", "left_", "right_")),
    *string.ascii_lowercase,
    *string.digits,
    *(f"f{number}" for number in range(1, 13)),
    *("minus", "equal", "comma", "period", "slash", "backslash", "semicolon", "apostrophe", "grave"),
    *("bracket_left", "bracket_right", "plus"),
    *(
        f"num_{name}"
        for name in (*string.digits, "enter", "add", "subtract", "multiply", "divide", "decimal")
    ),
    *("mouse_left", "mouse_middle", "mouse_right", "mouse_4", "mouse_5", "wheel_up", "wheel_down"),
)
KEY_SPEC = String(KEYS)
POINT_SPEC = ListOf(Number(), 2)
INPUT_SPEC = Keys(
    others=Either((KEY_SPEC, ListOf(KEY_SPEC))),
    doc='Actions, each with the keys and mouse buttons that hold it: jump = ["space", "mouse_left"].',
)

KEY, ACTION = "key:", "action:"
"""The prefixes of signals. An action may well have a key's name, such as "left"."""


class InputState(Resource):
    """Which signals are on. A signal is a key or an action; an action is on while any of its keys is.

    Changes gather between steps, and `latch` shows them to exactly one step.
    """

    state_key = "input"

    bindings: dict[str, tuple[str, ...]]
    pointer: tuple[float, float]
    down: frozenset[str]
    """What was pressed by name."""
    on: frozenset[str]
    """Those, and the actions that they hold."""
    pressed: frozenset[str]
    released: frozenset[str]
    next_pressed: frozenset[str]
    next_released: frozenset[str]
    busy: bool
    """Whether the next step has anything to latch."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.recording: Any = None
        """The `InputRecording` that is told of each step, and of each change from outside one."""
        self.quitting = False
        """Whether the game has asked to end."""
        self.restores = 0
        """Lets a window see that the keys here may no longer be those that are really down."""
        self.set_state(None)

    def set(self, signal: str, down: bool) -> None:
        """Push a key or an action down, or let it go."""
        if down != (signal in self.down):
            self._tell("press" if down else "release", signal)
            before = self.on
            self.down = self.down ^ {signal}
            self.on = self._with_actions(self.down)
            self.next_pressed |= self.on - before
            self.next_released |= before - self.on
            self.busy = True

    def point(self, position: Iterable[float]) -> None:
        """Move the pointer, in logical screen pixels."""
        x, y = map(float, position)
        if (x, y) != self.pointer:
            self._tell("pointer", [x, y])
            self.pointer = (x, y)

    def bind(self, action: str, keys: Iterable[str]) -> None:
        """Give `action` exactly these keys. One that is down already holds it, with no press."""
        self.bindings[action] = tuple(dict.fromkeys(keys))
        self.on = self._with_actions(self.down)

    def binds(self, key: str) -> bool:
        """Whether any action has `key`."""
        return any(key in keys for keys in self.bindings.values())

    def latch(self) -> None:
        """Begin a step."""
        self.pressed, self.released = self.next_pressed, self.next_released
        self.next_pressed = self.next_released = frozenset()
        self.busy = bool(self.pressed or self.released)

    def take_over(self, other: InputState) -> None:
        """Carry on from another world's input. Held keys stay held, but a press that it has seen is spent."""
        before, self.down = self.on, other.down
        self.on = self._with_actions(self.down)
        unseen = frozenset(signal for signal in other.next_pressed if signal.startswith(KEY))
        self.next_pressed = self._with_actions(unseen)
        self.next_released = (before | self.next_pressed) - self.on
        self.pressed = self.released = frozenset()
        self.busy = True
        (x, y), (width, height), (old_width, old_height) = other.pointer, self.store.size, other.store.size
        self.pointer = (x * width / old_width, y * height / old_height)

    def _with_actions(self, signals: frozenset[str]) -> frozenset[str]:
        return signals.union(
            ACTION + action
            for action, keys in self.bindings.items()
            if any(KEY + key in signals for key in keys)
        )

    def _tell(self, what: str, value: Any) -> None:
        # What a system does during a step, it will do again in the replay.
        if self.recording is not None and not self.store.stepping:
            self.recording.add(what, value)

    def get_state(self) -> Any:
        sets = (self.down, self.pressed, self.released, self.next_pressed, self.next_released)
        if not (self.bindings or any(sets) or any(self.pointer)):
            return None
        bindings = [[action, list(keys)] for action, keys in sorted(self.bindings.items())]
        return [bindings, list(self.pointer), *map(sorted, sets)]

    def set_state(self, state: Any) -> None:
        bindings, (x, y), *sets = state or ((), (0, 0), (), (), (), (), ())
        if state:  # it may come from a damaged file
            INPUT_SPEC.check(dict(bindings))
            POINT_SPEC.check((x, y))
        self.bindings = {str(action): tuple(keys) for action, keys in bindings}
        self.pointer = (float(x), float(y))
        signals = [frozenset(map(str, each)) for each in sets]
        self.down, self.pressed, self.released, self.next_pressed, self.next_released = signals
        self.on = self._with_actions(self.down)
        self.busy = any(signals)
        self.restores += 1


class InputSystem(System):
    """Runs first, so that all the systems of a step see the same input."""

    priority = Phase.INPUT

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._state = store.resource(InputState)

    def process(self, dt: float) -> None:
        if self._state.busy:
            self._state.latch()
