"""What the camera and the display share: a table of checked settings that is part of the state."""

from __future__ import annotations

from functools import partial
from typing import Any, ClassVar

from ecs_sprites.ecs.resource import Resource, without_defaults
from ecs_sprites.ecs.store import Store
from ecs_sprites.ecs.vector import Pair
from ecs_sprites.spec import Spec


class Settings(Resource):
    """Named values, each a number, string, flag, tuple or None."""

    DEFAULTS: ClassVar[dict[str, Any]] = {}
    STATE_SPEC: ClassVar[Spec]

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.set_state(None)

    def get_state(self) -> Any:
        changed = without_defaults(self.values, self.DEFAULTS) or {}
        return {k: list(v) if isinstance(v, tuple) else v for k, v in changed.items()} or None

    def set_state(self, state: Any) -> None:
        if state is not None:
            self.STATE_SPEC.check(state)
        given = {key: tuple(v) if isinstance(v, list) else v for key, v in (state or {}).items()}
        self.values: dict[str, Any] = {**self.DEFAULTS, **given}
        """Replaced on every change and never edited, so that its identity tells of a change."""


def setting(name: str, doc: str, *, is_pair: bool = True) -> Any:
    """A property that reads one of `_settings` and writes it through `set`. Two numbers may be a `Pair`."""

    def read(self: Any) -> Any:
        value = self._settings.values[name]
        is_two = is_pair and type(value) is tuple and len(value) == 2
        return Pair(value, partial(setattr, self, name)) if is_two else value

    return property(read, lambda self, value: self.set(**{name: value}), doc=doc)
