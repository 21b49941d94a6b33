"""Sets of spawn options under names, and spawning from the keys that a scene gives an entity."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np

from ecs_sprites.ecs.component import Component, is_built_in
from ecs_sprites.ecs.field import coerce
from ecs_sprites.ecs.fields import Declared
from ecs_sprites.ecs.resource import Resource, Transaction
from ecs_sprites.ecs.spawning import checked_count, spawn
from ecs_sprites.ecs.store import Store
from ecs_sprites.errors import InvalidValueError, UnknownNameError, suggest, under_key

COUNT = Declared(np.int64, name="count")


class Templates(Resource):
    """Templates by name, as plain data."""

    state_key, may_keep = "templates", True

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.named: dict[str, dict[str, Any]] = {}

    def add(self, name: str, keys: dict[str, Any]) -> None:
        """Keep a copy of `keys`, with those of the template that they name."""
        if not isinstance(name, str):
            raise InvalidValueError(f"expected the name of a template, got {name!r}")
        known = (*self.store.plugins.keywords, "count", "static", "components", "template")
        for key in keys:
            if key not in known:
                raise UnknownNameError(f"unknown option{suggest(key, known)}", key=(key,))
        keys = self.fill(keys.pop("template"), keys) if "template" in keys else keys
        self.named[name] = copy.deepcopy(keys)

    def fill(self, template: Any, keys: Mapping[str, Any]) -> dict[str, Any]:
        """`keys` over those of the template of that name."""
        if not isinstance(template, str) or template not in self.named:
            raise UnknownNameError(f"unknown template {template!r}{suggest(template, self.named)}")
        return merge_keys(self.named[template], keys)

    def get_state(self) -> Any:
        return copy.deepcopy(self.named) or None

    def set_state(self, state: Any) -> None:
        self.named = {str(name): dict(keys) for name, keys in copy.deepcopy(dict(state or {})).items()}


def define_templates(store: Store, defined: dict[str, Any]) -> None:
    """Note the setup's templates."""
    defined[Templates.state_key] = store.resource(Templates).get_state() or {}


def match_templates(store: Store, match: Any) -> None:
    """The setup's templates stay, unless the save has one of the same name."""
    saved, own = (each.get(Templates.state_key, {}) for each in (match.states, match.defined))
    match.states[Templates.state_key] = {**saved, **{k: v for k, v in own.items() if k not in saved}} or None


def merge_keys(base: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    """An entity's `own` keys, with those of `base` that it lacks. Components are merged field by field."""
    merged = {**base, **own}
    if "components" in merged:
        under, over = _component_tables(base), _component_tables(own)
        merged["components"] = {n: {**under.get(n, {}), **over.get(n, {})} for n in (*under, *over)}
    return merged


def spawn_described(store: Store, keys: Mapping[str, Any], *extra: Any) -> Any:
    """Spawn what the keys of one of a scene's ``[[entities]]`` describe."""
    options = dict(keys)
    name, count, static = options.pop("name", None), options.pop("count", None), options.pop("static", False)
    options.pop("components", None)
    components = _own_components(store, keys)
    if count is None and static:
        raise InvalidValueError("only a group can be static; give a count", key=("static",))
    with Transaction(store):
        count = int(coerce(COUNT, count, store, None)) if isinstance(count, Mapping) else count
        count = None if count is None else checked_count(count)
        return spawn(store, (*components, *extra), options, name, count, bool(static))


def for_members(store: Store, template: str, own: Mapping[str, Any]) -> tuple[list[Any], dict[str, Any]]:
    """The components and options with which a template, under `own` options, adds members to a group."""
    keys = store.resource(Templates).fill(template, {})
    options = {key: value for key, value in keys.items() if key not in ("count", "static", "components")}
    return _own_components(store, keys), {**options, **own}


def _own_components(store: Store, keys: Mapping[str, Any]) -> list[Any]:
    components = []
    for kind, values in _component_tables(keys).items():
        with under_key("components", kind):
            components.append(own_component(store, kind)(**values))
    return components


def own_component(store: Store, name: str) -> type[Component]:
    """The user's registered component class called `name`."""
    if is_built_in(store.component_named(name)):
        raise InvalidValueError(f"{name} is built in; give its values as keys of the entity")
    if name not in store.components:
        hint = suggest(name, (each for each in store.components if ":" not in each))
        advice = "; pass its class to load_scene(path, components=[...]) or to world.register"
        raise UnknownNameError(f"unknown component {name!r}{hint if hint.endswith('?') else advice}")
    return store.components[name]


def _component_tables(keys: Mapping[str, Any]) -> Mapping[str, Mapping[str, Any]]:
    tables = keys.get("components", {})
    if not (isinstance(tables, Mapping) and all(isinstance(each, Mapping) for each in tables.values())):
        example = '{"Health": {"points": 3}}'
        raise InvalidValueError(f"expected fields by class name: {example}", key=("components",))
    return tables
