"""The part of `World` that keeps sets of spawn options under names."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np

from ecs_sprites.errors import InvalidValueError, UnknownNameError, suggest, under_key
from ecs_sprites.storage.component import BUILT_IN, SPAWN_OPTIONS, Component
from ecs_sprites.storage.field import Field
from ecs_sprites.storage.resource import Random, Resource
from ecs_sprites.storage.store import Store
from ecs_sprites.world.core import WorldCore

_COUNT = Field(np.int64)
_COUNT.name = "count"


class TemplateBook(Resource, state_key="templates"):
    """Templates by name, as plain data."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.named: dict[str, dict[str, Any]] = {}

    def get_state(self) -> Any:
        return copy.deepcopy(self.named) or None

    def set_state(self, state: Any) -> None:
        self.named = {str(name): dict(keys) for name, keys in copy.deepcopy(dict(state or {})).items()}


class TemplatesPart(WorldCore):
    """Entity templates, such as those of a scene's ``[templates]``."""

    @property
    def templates(self) -> Mapping[str, dict[str, Any]]:
        """A copy of each template's keys, by its name."""
        return copy.deepcopy(self._store.resource(TemplateBook).named)

    def add_template(self, name: str, /, **keys: Any) -> None:
        """Keep `keys` for `spawn_from`: those of a scene's ``[templates.NAME]``."""
        if not isinstance(name, str):
            raise InvalidValueError(f"expected the name of a template, got {name!r}")
        known = (*SPAWN_OPTIONS, "count", "static", "components", "template")
        for key in keys:
            if key not in known:
                raise UnknownNameError(f"unknown option{suggest(key, known)}", key=(key,))
        if "template" in keys:
            keys = self._over_template(keys.pop("template"), keys)
        self._store.resource(TemplateBook).named[name] = copy.deepcopy(keys)

    def spawn_from(self, template: str, /, *components: Any, **keys: Any) -> Any:
        """Spawn what `template` describes, with `keys` in place of its own. A `count` makes a `Group`."""
        return spawn_described(self, self._over_template(template, keys), *components)

    def _over_template(self, template: Any, keys: dict[str, Any]) -> dict[str, Any]:
        named = self._store.resource(TemplateBook).named
        if not isinstance(template, str) or template not in named:
            raise UnknownNameError(f"unknown template {template!r}{suggest(template, named)}")
        merged = {**named[template], **keys}
        if "components" in merged:
            under, over = (_component_tables(each) for each in (named[template], keys))
            merged["components"] = {n: {**under.get(n, {}), **over.get(n, {})} for n in (*under, *over)}
        return merged


def spawn_described(world: WorldCore, keys: Mapping[str, Any], *extra: Any) -> Any:
    """Spawn what the keys of one of a scene's ``[[entities]]`` describe."""
    store = world._store
    options = {key: value for key, value in keys.items() if key not in ("sprite", "count", "components")}
    components = []
    for name, values in _component_tables(keys).items():
        with under_key("components", name):
            components.append(own_component(store, name)(**values))
    count = keys.get("count")
    if count is None:
        if options.pop("static", False):
            raise InvalidValueError("only a group can be static; give a count", key=("static",))
        return world.spawn(keys.get("sprite"), *components, *extra, **options)
    if not isinstance(count, Mapping):
        return world.spawn_many(keys.get("sprite"), count, *components, *extra, **options)
    before = store.resource(Random).get_state()
    try:
        count = int(_COUNT._coerce(count, store, None))
        return world.spawn_many(keys.get("sprite"), count, *components, *extra, **options)
    except BaseException:
        store.resource(Random).set_state(before)
        raise


def own_component(store: Store, name: str) -> type[Component]:
    """The user's registered component class called `name`."""
    if name in BUILT_IN:
        raise InvalidValueError(f"{name} is built in; give its values as keys of the entity")
    if name not in store.components:
        hint = suggest(name, (each for each in store.components if each not in BUILT_IN))
        advice = "; pass its class to load_scene(path, components=[...]) or to world.register"
        raise UnknownNameError(f"unknown component {name!r}{hint if hint.endswith('?') else advice}")
    return store.components[name]


def _component_tables(keys: Mapping[str, Any]) -> Mapping[str, Mapping[str, Any]]:
    tables = keys.get("components", {})
    if not (isinstance(tables, Mapping) and all(isinstance(each, Mapping) for each in tables.values())):
        raise InvalidValueError(
            'expected fields by class name: {"Health": {"points": 3}}', key=("components",)
        )
    return tables
