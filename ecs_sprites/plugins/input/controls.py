"""Input as games read it."""

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import partial
from types import MappingProxyType
from typing import Any

from ecs_sprites.ecs import Pair, Store, Vector
from ecs_sprites.errors import InvalidValueError, UnknownNameError, suggest
from ecs_sprites.plugins.input.names import ACTION, KEY, KEY_SPEC, KEYS, PAD_KEYS
from ecs_sprites.plugins.input.state import PADS_SPEC, POINT_SPEC, InputState
from ecs_sprites.spec import Number, String
from ecs_sprites.stage.camera import screen_to_world, world_to_screen


class Input:
    """What the player is doing. Wherever it takes a name, that is an action's or else a key's."""

    __slots__ = ("_state",)

    def __init__(self, store: Store) -> None:
        self._state = store.resource(InputState)

    @property
    def bindings(self) -> Mapping[str, tuple[str, ...]]:
        """The keys of each action."""
        return MappingProxyType(self._state.bindings)

    def bind(self, action: str, *keys: str) -> None:
        """Make `action` held while any of `keys` (or mouse buttons) is, in place of the keys that it had."""
        _check_binding(action, keys)
        self._state.bind(action, keys)

    def rebind(self, action: str | None, *keys: str) -> None:
        """Let the player choose: the next press replaces the action's keys, or its pad's controls.

        Esc cancels, as does None. With `keys`, such as saved ones, it takes those at once. Either way, the
        choice holds in all of a director's scenes.
        """
        if keys:
            _check_binding(action, keys)
            self._state.rebind(str(action), keys)
        elif action is None or (isinstance(action, str) and action in self._state.bindings):
            self._state.rebinding = action
        else:
            raise UnknownNameError(f"no input action is called {action!r}{suggest(action, self.bindings)}")

    @property
    def rebinding(self) -> str | None:
        """The action that is waiting for a press."""
        return self._state.rebinding

    @property
    def rebound(self) -> dict[str, list[str]]:
        """The keys of each action that `rebind` has changed, for a game's settings."""
        return {action: list(keys) for action, keys in self._state.rebound.items()}

    def held(self, name: str) -> bool:
        """Whether it is down. A tap shorter than a step counts as held for one step."""
        signal = self._seen(name)
        return signal in self._state.on or signal in self._state.pressed

    def pressed(self, name: str) -> bool:
        """Whether it went down just before this step. Exactly one step sees each press."""
        return self._seen(name) in self._state.pressed

    def released(self, name: str) -> bool:
        """Whether it came up just before this step."""
        state = self._state
        state.asked.add(signal := self._signal(name))
        return signal in state.released and not (state.store.stepping and signal in state.taken)

    def strength(self, name: str) -> float:
        """How far it is pushed: 0 or 1 for a key, and anything between for a stick or a trigger."""
        return self._state.strength(self._seen(name))

    def axis(self, negative: str, positive: str) -> float:
        """From -1 to 1: ``axis("left", "right")``. Keys give the integers -1, 0 and 1."""
        return self.strength(positive) - self.strength(negative)

    def vector(self, left: str, right: str, up: str, down: str) -> Vector:
        """Two axes as x and y, no longer than 1, so that a diagonal is not faster."""
        x, y = self.axis(left, right), self.axis(up, down)
        length = max(math.sqrt(x * x + y * y), 1)
        return Vector((x / length, y / length))

    @property
    def pads(self) -> tuple[int, ...]:
        """The numbers, from 1 to 4, of the pads that are plugged in. A test may assign them."""
        self._state.wants_pads = True
        return self._state.pads

    @pads.setter
    def pads(self, numbers: Iterable[int]) -> None:
        PADS_SPEC.check(numbers, ("pads",))
        self._state.connect(set(map(int, numbers)))

    @property
    def dead_zone(self) -> float:
        """The share of a real stick's or trigger's travel that counts as at rest; 0.2 by default."""
        return self._state.dead_zone

    @dead_zone.setter
    def dead_zone(self, share: float) -> None:
        Number(0, 0.9).check(share, ("dead_zone",))
        self._state.dead_zone = float(share)

    @property
    def typed(self) -> str:
        """The text that was typed just before this step, with ``"\\b"`` for Backspace."""
        self._state.wants_text = True
        return self._state.typed

    def edit(self, text: str, limit: int | None = None) -> str:
        """`text` after what was typed just before this step, grown to no more than `limit` characters."""
        String().check(text, ("text",))
        if limit is not None:
            Number(0, whole=True).check(limit, ("limit",))
        for character in self.typed:
            if character == "\b":
                text = text[:-1]
            elif limit is None or len(text) < limit:
                text += character
        return text

    def type(self, text: str) -> None:
        """Type `text`, as a player would; for tests and demos."""
        String().check(text, ("text",))
        self._state.type(text)

    @property
    def screen_pointer(self) -> Pair:
        """The pointer in logical pixels from the view's top left corner. Assign to it to move it."""
        return Pair(self._state.pointer, partial(setattr, self, "screen_pointer"))

    @screen_pointer.setter
    def screen_pointer(self, position: Any) -> None:
        self._state.point(_pair(position, "screen_pointer"))

    @property
    def pointer(self) -> Pair:
        """The point of the world under the pointer, in whichever view. Assign to it to move the pointer."""
        x, y = screen_to_world(self._state.store, self._state.pointer)
        return Pair((float(x), float(y)), partial(setattr, self, "pointer"))

    @pointer.setter
    def pointer(self, position: Any) -> None:
        self._state.point(world_to_screen(self._state.store, _pair(position, "pointer")))

    def press(self, *names: str, strength: float = 1) -> None:
        """Hold these down until `release`, by `strength` of the way, as a player would; for tests."""
        Number(None, 1, above=0).check(strength, ("strength",))
        for signal in [self._pressable(name) for name in names]:
            self._state.set_strength(signal, None if strength == 1 else float(strength))
            self._state.set(signal, True)

    def release(self, *names: str) -> None:
        """Let go of these, or with no names, of everything."""
        down = self._state.down
        # An action that was pressed in one scene can be let go in the next, which need not know it.
        signals = [
            next((x for x in (f"{ACTION}{name}", f"{KEY}{name}") if x in down), None) or self._pressable(name)
            for name in names
        ]
        for signal in signals or sorted({*down, *self._state.strengths}):
            self._state.set_strength(signal, None)
            self._state.set(signal, False)

    def tap(self, *names: str) -> None:
        """Press and release: the next step sees them pressed, held and released."""
        if names:
            self.press(*names)
            self.release(*names)

    def _pressable(self, name: str) -> str:
        """An action that has a key of its own name is pressed by that key, which may hold others too."""
        is_own_key = isinstance(name, str) and name in self._state.bindings.get(name, ())
        return KEY + name if is_own_key else self._signal(name)

    def _seen(self, name: str) -> str:
        """Its signal; or while a menu or a box of dialogue has that, one that is never on."""
        signal, state = self._signal(name), self._state
        state.asked.add(signal)
        is_shown = signal not in state.taken and (state.shown is None or signal in state.shown)
        return signal if is_shown or not state.store.stepping else ""

    def _signal(self, name: str) -> str:
        if isinstance(name, str) and name in self._state.bindings:
            return ACTION + name
        if name in KEYS:
            return KEY + name
        if isinstance(name, str) and name in PAD_KEYS:
            self._state.wants_pads = True
            return KEY + name
        known = (*self._state.bindings, *KEY_SPEC.choices)
        raise UnknownNameError(f"no input action or key is called {name!r}{suggest(name, known)}")


def _check_binding(action: Any, keys: Iterable[str]) -> None:
    if not isinstance(action, str):
        raise InvalidValueError(f"expected the name of an action, got {action!r}")
    for key in keys:
        KEY_SPEC.check(key, (action,))


def _pair(position: Any, key: str) -> tuple[float, float]:
    with suppress(TypeError):
        position = tuple(position)
    POINT_SPEC.check(position, (key,))
    return float(position[0]), float(position[1])
