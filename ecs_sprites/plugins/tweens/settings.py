"""Tweens of a resource's fields, such as the camera's zoom. They run on a table of one row."""

import copy
from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from ecs_sprites.ecs import (
    USERS,
    Clock,
    Component,
    Field,
    Resource,
    Settings,
    Store,
    System,
    Table,
    Transaction,
    Tweenable,
    fields_of,
    resource_behind,
    resource_fields,
)
from ecs_sprites.errors import InvalidValueError, UsageError, suggest
from ecs_sprites.plugins.tweens.commands import checked_keys
from ecs_sprites.plugins.tweens.reading import read_tween
from ecs_sprites.plugins.tweens.system import RunningTweens
from ecs_sprites.plugins.tweens.targets import Target, can_tween, target_of
from ecs_sprites.stage.camera import Views
from ecs_sprites.timebase import ticks_nearest

_VIEW = "view:"
"""With its name, the key of a further view. Any other resource has its `state_key`."""


@cache
def _row_of(kind: type[Resource]) -> type[Component]:
    """A component with those fields of a resource that can be tweened."""
    fields = kind.TWEENED if issubclass(kind, Settings) else resource_fields(kind)
    return type(kind.__name__, (Component,), {k: copy.copy(x) for k, x in fields.items() if can_tween(x)})


class FieldTweens(RunningTweens):
    """The running and waiting tweens of one resource, whose values are copied to the row and back."""

    def __init__(self, resource: Resource) -> None:
        super().__init__(resource.store)
        kind: type = type(resource)
        row = _row_of(kind)
        self._resource, self._fields, self._table = resource, fields_of(row), Table([row])
        self._noun = resource.state_key.removeprefix(USERS)
        self._table.append(0, {})

    def target(self, name: str | Field) -> Target:
        name = name.name if isinstance(name, Field) else name
        if not isinstance(name, str) or name not in self._fields:
            message = f"the {self._noun} has no {name!r}{suggest(name, self._fields)}"
            raise InvalidValueError(message, key=("property",))
        return target_of(name, self._fields[name])

    def tables(self, field: Field) -> list[Table]:
        return [self._table]

    def note(self, name: str, table: Table, rows: np.ndarray, ticks: np.ndarray, *, at_once: bool) -> None:
        position = np.array([self._values().get("position", (np.nan, np.nan))])
        self.reports.note("tweened", None, rows, ticks, name=name, positions=position)

    def tween(self, name: str | Field, keys: Mapping[str, Any]) -> None:
        """Start one."""
        name = (target := self.target(name)).column.name
        if self._values()[name] is None:
            raise UsageError(f"the {self._noun} has no {name} to change; set them first", key=("property",))
        with Transaction(self.store):
            tweens = read_tween(self.store, target, checked_keys(target, keys), None, None)
        before = self._copy_in()
        self.start(self._table, 0, tweens)
        self._copy_out(before)

    def has(self, name: str | Field | None, *, stop: bool = False) -> bool:
        """Whether there is one on `name`, or with None on anything. `stop` ends those."""
        target = None if name is None else self.target(name)
        return bool(self.find(np.zeros(1, np.int64), target, stop=stop)[0])

    def run(self, now: int) -> None:
        before = self._copy_in()
        super().run(now)
        self._copy_out(before)
        self.report()

    def _values(self) -> Mapping[str, Any]:
        if isinstance(self._resource, Settings):
            return self._resource.current()
        return {name: getattr(self._resource, name) for name in self._fields}

    def _copy_in(self) -> dict[str, np.ndarray]:
        values = self._values()
        for name, field in self._fields.items():
            self._table.write(field)[0] = np.nan if values[name] is None else values[name]
        return {name: self._table.read(field)[0].copy() for name, field in self._fields.items()}

    def _copy_out(self, before: dict[str, np.ndarray]) -> None:
        changed = {}
        for name, field in self._fields.items():
            value = self._table.read(field)[0]
            if np.isfinite([value, before[name]]).all() and (value != before[name]).any():
                changed[name] = tuple(value.tolist()) if value.ndim else value.item()
        if not isinstance(self._resource, Settings):
            for name, value in changed.items():
                setattr(self._resource, name, value)
        elif changed:
            self._resource.update(changed)


class ResourceTweens(System):
    """Runs the tweens of all resources."""

    state_key, wakes_for = "resource tweens", ()

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._keyed: dict[str, FieldTweens] = {}

    def of(self, key: str, resource: Resource) -> FieldTweens:
        """Those of the resource with that key."""
        if key not in self._keyed:
            self._keyed = dict(sorted({**self._keyed, key: FieldTweens(resource)}.items()))
            self.store.wake(ResourceTweens)
        return self._keyed[key]

    def process(self, dt: float) -> None:
        for each in self._keyed.values():
            if each.pools:
                each.run(self.store.resource(Clock).now + ticks_nearest(dt))

    def get_state(self) -> Any:
        return {key: state for key, each in self._keyed.items() if (state := each.get_state())} or None

    def hashed_state(self) -> Any:
        return {key: self._keyed[key].hashed_state() for key in self.get_state() or ()} or None

    def set_state(self, state: Any) -> None:
        self._keyed = {}
        for key, each in (state or {}).items():
            if not key.startswith(_VIEW):
                self.of(key, self.store.resource(self.store.plugins.resources[key])).set_state(each)
            elif view := self.store.resource(Views).named.get(key.removeprefix(_VIEW)):
                self.of(key, view).set_state(each)


def tweens_of(store: Store, target: Tweenable) -> FieldTweens:
    """The tweens of a game's own resource, or of the settings behind a camera or the lighting."""
    resource = resource_behind(target)
    if store.resources.get(type(resource)) is resource:
        return store.resource(ResourceTweens).of(resource.state_key, resource)
    for name, view in store.resource(Views).named.items():
        if view is resource:
            return store.resource(ResourceTweens).of(_VIEW + name, view)
    raise InvalidValueError("expected this world's camera, view, lighting or resource", key=("target",))
