"""Keys, pads, the pointer and typed text as plain state. No window is involved."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from ecs_sprites.ecs import Resource, Store, System
from ecs_sprites.plugins.input.names import ACTION, ANY_PAD, KEY, KEY_SPEC, PAD_KEYS, PAD_NUMBERS
from ecs_sprites.spec import Either, Keys, ListOf, Number, String

POINT_SPEC = ListOf(Number(), 2)
INPUT_SPEC = Keys(
    others=Either((KEY_SPEC, ListOf(KEY_SPEC))),
    doc='Actions, each with the keys and buttons that hold it: jump = ["space", "mouse_left", "pad_a"].',
)

STRENGTH_SPEC = Number(0, 1)
PADS_SPEC = ListOf(Number(1, len(PAD_NUMBERS), whole=True))
_SIGNALS = ("down", "pressed", "released", "next_pressed", "next_released", "spent")
_STATE_SPEC = Keys(
    {
        **dict.fromkeys(("bindings", "rebound"), Keys(others=ListOf(KEY_SPEC))),
        **dict.fromkeys(_SIGNALS, ListOf(String())),
        **dict.fromkeys(("typed", "next_typed", "rebinding"), String()),
        "pointer": POINT_SPEC,
        "strengths": Keys(others=STRENGTH_SPEC),
        "pads": PADS_SPEC,
    }
)


class InputState(Resource):
    """Which signals are on. A signal is a key or an action; an action is on while any of its keys is.

    Changes gather between steps, and `latch` shows them to exactly one step.
    """

    state_key, may_keep = "input", True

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
    spent: frozenset[str]
    """The keys whose press a menu or a dialogue has used, which the game sees again at their next press."""
    strengths: dict[str, float]
    """Of the signals that are pushed part of the way, whether or not that is far enough to be down."""
    pads: tuple[int, ...]
    typed: str
    next_typed: str
    rebinding: str | None
    """The action that the next press will be bound to."""
    rebound: dict[str, tuple[str, ...]]
    """The player's own bindings, which follow from scene to scene."""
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
        self.wants_pads = self.wants_text = False
        """A window sends neither until the game has asked for it."""
        self.asked: set[str] = set()
        """The signals that the game has asked about, which a window does not take as developer keys."""
        self.dead_zone = 0.2
        self.shown: frozenset[str] | None = None
        """Unless it is None, the only signals that the game's code sees in this step."""
        self.taken: frozenset[str] = frozenset()
        """`spent`, with the actions that those keys hold."""
        self.set_state(None)

    def set(self, signal: str, down: bool, was_held: bool = False) -> None:
        """Push a key or an action down, or let it go. One that `was_held` all along is not pressed anew."""
        if down != (signal in self.down):
            self._tell("release" if not down else "hold" if was_held else "press", signal)
            before = self.on
            self.down = self.down ^ {signal}
            self.on = self.with_actions(self.down)
            if down and was_held:
                return
            if down and self.rebinding is not None and signal.startswith(KEY):
                self._capture(self.rebinding, signal.removeprefix(KEY))
                return
            self.next_pressed |= self.on - before
            self.next_released |= before - self.on
            self.busy = True

    def set_strength(self, signal: str, strength: float | None) -> None:
        """Push a signal part of the way; with None, it is all the way while it is down."""
        if strength != self.strengths.get(signal):
            self._tell("strength", [signal, strength])
            if strength is None:
                del self.strengths[signal]
            else:
                self.strengths[signal] = strength

    def strength(self, signal: str) -> float:
        """How far the strongest thing that holds `signal` is pushed."""
        if self.strengths:
            pushed = {**dict.fromkeys(self.down, 1), **self.strengths}
            keys = self.bindings.get(signal.removeprefix(ACTION), ()) if signal.startswith(ACTION) else ()
            sources = {signal, *(KEY + key for key in keys)}
            if found := [far for each, far in pushed.items() if {each, ANY_PAD.get(each)} & sources]:
                return max(found)
        return int(signal in self.on or signal in self.pressed)

    def connect(self, pads: Iterable[int]) -> None:
        """Say which pads are plugged in."""
        if (pads := tuple(sorted(pads))) != self.pads:
            self._tell("pads", list(pads))
            self.pads = pads

    def type(self, text: str) -> None:
        """Add to what the next step will see typed."""
        if text:
            self._tell("text", text)
            self.next_typed += text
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
        self.wants_pads |= any(key in PAD_KEYS for key in self.bindings[action])
        self.on = self.with_actions(self.down)

    def rebind(self, action: str, keys: Iterable[str]) -> None:
        """`bind`, here and in every later scene that has `action`."""
        self.rebound[action] = tuple(dict.fromkeys(keys))
        if action in self.bindings:
            self.bind(action, self.rebound[action])

    def _capture(self, action: str, key: str) -> None:
        """Give `action` this key in place of those of its kind: a pad's, or the keyboard's and mouse's."""
        self.rebinding, old = None, self.bindings.get(action, ())
        if key in PAD_KEYS and not any(KEY + each in ANY_PAD for each in old):
            key = f"pad_{PAD_KEYS[key][1]}"
        if key != "escape":
            self.rebind(action, [key, *(each for each in old if (each in PAD_KEYS) != (key in PAD_KEYS))])

    def hide(self, but: Iterable[str] | None) -> None:
        """Show the game's code only these keys and actions, and the keys' actions; with None, all."""
        signals = frozenset(kind + name for name in but or () for kind in (KEY, ACTION))
        self.shown = None if but is None else self.with_actions(signals)

    def spend(self, signals: Iterable[str]) -> None:
        """Keep these keys from the game's code until their next press."""
        self.spent = self.spent.union(signals)
        self.taken, self.busy = self.with_actions(self.spent), True

    def signals_of(self, *actions: str) -> frozenset[str]:
        """Those of the keys that hold these actions."""
        keys = frozenset(KEY + key for action in actions for key in self.bindings.get(action, ()))
        return keys.union(own for own, common in ANY_PAD.items() if common in keys)

    def with_actions(self, signals: frozenset[str]) -> frozenset[str]:
        """`signals`, and all that they hold."""
        signals = signals.union([ANY_PAD[signal] for signal in signals if signal in ANY_PAD])
        return signals.union(
            ACTION + action
            for action, keys in self.bindings.items()
            if any(KEY + key in signals for key in keys)
        )

    def uses(self, key: str) -> bool:
        """Whether the game has asked about `key`, or any action has it."""
        return KEY + key in self.asked or any(key in keys for keys in self.bindings.values())

    def latch(self) -> None:
        """Begin a step."""
        self.pressed, self.released = self.next_pressed, self.next_released
        self.next_pressed = self.next_released = frozenset()
        self.typed, self.next_typed = self.next_typed, ""
        self.spent = (self.spent - self.pressed) & (self.on | self.released)
        self.taken = self.spent and self.with_actions(self.spent)
        self.busy = bool(self.pressed or self.released or self.typed or self.spent)

    def take_over(self, other: InputState) -> None:
        """Carry on from another world's input. Held keys stay held, but a press that it has seen is spent."""
        before, self.down = self.on, other.down
        self.recording, other.recording = other.recording, None
        for action, keys in other.rebound.items():
            self.rebind(action, keys)
        self.strengths, self.pads, self.dead_zone = dict(other.strengths), other.pads, other.dead_zone
        self.wants_pads |= other.wants_pads
        self.typed = self.next_typed = ""
        self.on = self.with_actions(self.down)
        unseen = frozenset(signal for signal in other.next_pressed if signal.startswith(KEY))
        self.next_pressed = self.with_actions(unseen)
        self.next_released = (before | self.next_pressed) - self.on
        self.pressed = self.released = self.spent = frozenset()
        self.busy = True
        (x, y), (width, height), (old_width, old_height) = other.pointer, self.store.size, other.store.size
        self.pointer = (x * width / old_width, y * height / old_height)

    def _tell(self, what: str, value: Any) -> None:
        # What a system does during a step, it will do again in the replay.
        if self.recording is not None and not self.store.stepping:
            self.recording.add(what, value)

    def get_code(self) -> list[tuple[Any, ...]]:
        return [(self.wants_pads, self.wants_text, self.dead_zone)]

    def set_code(self, code: list[tuple[Any, ...]]) -> None:
        self.wants_pads, self.wants_text, self.dead_zone = code[0]

    def get_state(self) -> Any:
        state = {
            "bindings": {action: list(keys) for action, keys in sorted(self.bindings.items())},
            "rebound": {action: list(keys) for action, keys in sorted(self.rebound.items())},
            **{name: sorted(getattr(self, name)) for name in _SIGNALS},
            **{name: getattr(self, name) for name in ("typed", "next_typed", "rebinding")},
            "pointer": list(self.pointer) if any(self.pointer) else None,
            "strengths": dict(sorted(self.strengths.items())),
            "pads": list(self.pads),
        }
        return {name: value for name, value in sorted(state.items()) if value} or None

    def from_plain(self, data: Any) -> Any:
        _STATE_SPEC.check(data)
        return data

    def set_state(self, state: Any) -> None:
        state = state or {}
        self.bindings = {action: tuple(keys) for action, keys in state.get("bindings", {}).items()}
        self.rebound = {action: tuple(keys) for action, keys in state.get("rebound", {}).items()}
        x, y = state.get("pointer", (0, 0))
        self.pointer = (float(x), float(y))
        for name in _SIGNALS:
            setattr(self, name, frozenset(state.get(name, ())))
        self.on = self.with_actions(self.down)
        self.strengths, self.pads = dict(state.get("strengths", {})), tuple(state.get("pads", ()))
        self.typed, self.next_typed = state.get("typed", ""), state.get("next_typed", "")
        self.rebinding = state.get("rebinding")
        self.wants_pads |= any(key in PAD_KEYS for keys in self.bindings.values() for key in keys)
        self.busy = True
        self.restores += 1


class InputSystem(System):
    """Runs first, so that all the systems of a step see the same input."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._state = store.resource(InputState)

    def process(self, dt: float) -> None:
        if self._state.busy:
            self._state.latch()
