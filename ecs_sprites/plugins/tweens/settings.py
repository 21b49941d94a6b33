"""Tweens of settings and of resources. They run on a table of one row, which the values are copied to."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np

from ecs_sprites.ecs import (
    USERS,
    Clock,
    Component,
    Field,
    Resource,
    Store,
    System,
    Table,
    Transaction,
    fields_of,
    resource_fields,
)
from ecs_sprites.errors import InvalidValueError, UsageError, suggest, under_key
from ecs_sprites.plugins.tweens.commands import checked_keys
from ecs_sprites.plugins.tweens.reading import read_tween
from ecs_sprites.plugins.tweens.system import RunningTweens
from ecs_sprites.plugins.tweens.targets import Target, can_tween, target_of
from ecs_sprites.timebase import ticks_nearest


class SettingsTweens(RunningTweens):
    """The running and waiting tweens of some settings. `row` has a field for each that can have one."""

    noun: str

    def __init__(self, store: Store, settings: Any, row: type[Component]) -> None:
        super().__init__(store)
        self._settings, self._fields, self._table = settings, fields_of(row), Table([row])
        self._table.append(0, {})
        self.changed: dict[str, Any] = {}
        """The values that the last `run` set."""

    def target(self, name: Any) -> Target:
        name = name.name if isinstance(name, Field) else name
        if not isinstance(name, str) or name not in self._fields:
            message = f"the {self.noun} has no {name!r}{suggest(name, self._fields)}"
            raise InvalidValueError(message, key=("property",))
        return target_of(name, self._fields[name])

    def tables(self, field: Field) -> list[Table]:
        return [self._table]

    def note(self, name: str, table: Table, rows: np.ndarray, ticks: np.ndarray, *, at_once: bool) -> None:
        position = np.array([self._values().get("position", (np.nan, np.nan))])
        self.reports.note("tweened", None, rows, ticks, name=name, positions=position)

    def tween(self, name: Any, keys: Mapping[str, Any]) -> None:
        """Start one."""
        name = (target := self.target(name)).column.name
        if self._values()[name] is None:
            raise UsageError(f"the {self.noun} has no {name} to change; set them first", key=("property",))
        with Transaction(self.store):
            tweens = read_tween(self.store, target, checked_keys(target, keys), None, None)
        before = self._copy_in()
        self.start(self._table, 0, tweens)
        self._copy_out(before)

    def tween_all(self, given: list[dict[str, Any]]) -> None:
        """Start those of a scene, in the order of its list."""
        for index, keys in enumerate(given):
            with under_key("tweens", index):
                self.tween(keys["property"], {k: v for k, v in keys.items() if k != "property"})

    def has(self, name: Any, *, stop: bool = False) -> bool:
        """Whether there is one on `name`, or with None on anything. `stop` ends those."""
        return bool(
            self.find(np.zeros(1, np.int64), None if name is None else self.target(name), stop=stop)[0]
        )

    def run(self, now: int) -> None:
        before = self._copy_in()
        super().run(now)
        self._copy_out(before)
        self.report()

    def _values(self) -> Mapping[str, Any]:
        return self._settings.values

    def _set(self, changed: dict[str, Any]) -> None:
        self._settings.values = {**self._settings.values, **changed}

    def _copy_in(self) -> dict[str, np.ndarray]:
        values = self._values()
        for name, field in self._fields.items():
            self._table.write(field)[0] = np.nan if values[name] is None else values[name]
        return {name: self._table.read(field)[0].copy() for name, field in self._fields.items()}

    def _copy_out(self, before: dict[str, np.ndarray]) -> None:
        self.changed = {}
        for name, field in self._fields.items():
            value = self._table.read(field)[0]
            if np.isfinite([value, before[name]]).all() and (value != before[name]).any():
                self.changed[name] = tuple(value.tolist()) if value.ndim else value.item()
        if self.changed:
            self._set(self.changed)


class _OfResource(SettingsTweens):
    def __init__(self, resource: Resource) -> None:
        own = resource_fields(type(resource)).items()
        self.noun, fields = (
            type(resource).__name__,
            {k: copy.copy(each) for k, each in own if can_tween(each)},
        )
        super().__init__(resource.store, resource, type(self.noun, (Component,), fields))

    def _values(self) -> Mapping[str, Any]:
        return {name: getattr(self._settings, name) for name in self._fields}

    def _set(self, changed: dict[str, Any]) -> None:
        for name, value in changed.items():
            setattr(self._settings, name, value)


class ResourceTweens(System):
    """Runs the tweens of a game's own resources."""

    state_key, wakes_for = "resource tweens", ()

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._keyed: dict[str, _OfResource] = {}

    def of(self, key: str) -> _OfResource:
        """Those of the resource with that `state_key`."""
        if key not in self._keyed:
            resource = self.store.resource(self.store.plugins.resources[key])
            self._keyed = dict(sorted({**self._keyed, key: _OfResource(resource)}.items()))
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
            self.of(key).set_state(each)


def tweens_of(store: Store, resource: Resource) -> SettingsTweens:
    """The tweens of a resource that a call of `World` is given."""
    if store.resources.get(type(resource)) is not resource or not resource.state_key.startswith(USERS):
        raise InvalidValueError("expected a resource of this world's", key=("target",))
    return store.resource(ResourceTweens).of(resource.state_key)
