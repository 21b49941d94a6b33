"""Input as games read it."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from types import MappingProxyType
from typing import Any

from ecs_sprites.core.store import Store
from ecs_sprites.errors import InvalidValueError, UnknownNameError, suggest
from ecs_sprites.features.camera.camera import Camera
from ecs_sprites.features.input.state import ACTION, KEY, KEY_SPEC, KEYS, POINT_SPEC, InputState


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
        if not isinstance(action, str):
            raise InvalidValueError(f"expected the name of an action, got {action!r}")
        for key in keys:
            KEY_SPEC.check(key, (action,))
        self._state.bind(action, keys)

    def held(self, name: str) -> bool:
        """Whether it is down. A tap shorter than a step counts as held for one step."""
        signal = self._signal(name)
        return signal in self._state.on or signal in self._state.pressed

    def pressed(self, name: str) -> bool:
        """Whether it went down just before this step. Exactly one step sees each press."""
        return self._signal(name) in self._state.pressed

    def released(self, name: str) -> bool:
        """Whether it came up just before this step."""
        return self._signal(name) in self._state.released

    def axis(self, negative: str, positive: str) -> int:
        """-1, 0 or 1, by which of the two is held: ``axis("left", "right")``."""
        return self.held(positive) - self.held(negative)

    @property
    def screen_pointer(self) -> tuple[float, float]:
        """The pointer in logical pixels from the view's top left corner. Assign to it to move it."""
        return self._state.pointer

    @screen_pointer.setter
    def screen_pointer(self, position: Any) -> None:
        self._state.point(_pair(position, "screen_pointer"))

    @property
    def pointer(self) -> tuple[float, float]:
        """The point of the world that is under the pointer now. Assign to it to move the pointer there."""
        x, y = Camera(self._state.store).screen_to_world(self._state.pointer)
        return float(x), float(y)

    @pointer.setter
    def pointer(self, position: Any) -> None:
        self._state.point(Camera(self._state.store).world_to_screen(_pair(position, "pointer")))

    def press(self, *names: str) -> None:
        """Hold these down until `release`, as a player would; for tests and demos."""
        for signal in [self._signal(name) for name in names]:
            self._state.set(signal, True)

    def release(self, *names: str) -> None:
        """Let go of these, or with no names, of everything."""
        down = self._state.down
        # An action that was pressed in one scene can be let go in the next, which need not know it.
        signals = [ACTION + name if f"{ACTION}{name}" in down else self._signal(name) for name in names]
        for signal in signals or sorted(down):
            self._state.set(signal, False)

    def tap(self, *names: str) -> None:
        """Press and release: the next step sees them pressed, held and released."""
        if names:
            self.press(*names)
            self.release(*names)

    def _signal(self, name: str) -> str:
        if isinstance(name, str) and name in self._state.bindings:
            return ACTION + name
        if name in KEYS:
            return KEY + name
        known = (*self._state.bindings, *KEYS)
        raise UnknownNameError(f"no input action or key is called {name!r}{suggest(name, known)}")


def _pair(position: Any, key: str) -> tuple[float, float]:
    with suppress(TypeError):
        position = tuple(position)
    POINT_SPEC.check(position, (key,))
    return float(position[0]), float(position[1])
