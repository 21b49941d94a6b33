"""From the arguments of a spawn to rows."""

import operator
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ecs_sprites.ecs.component import Component, is_built_in
from ecs_sprites.ecs.handles import Rows
from ecs_sprites.ecs.pending import Parts
from ecs_sprites.ecs.plugin import SPAWNING
from ecs_sprites.ecs.resource import Clock
from ecs_sprites.ecs.store import Store
from ecs_sprites.errors import EcsSpritesError, InvalidValueError, UnknownNameError, UsageError, suggest
from ecs_sprites.kernels.spawns import cache_key_of_members, repeated, spawn_again, split_options
from ecs_sprites.limiting import limits

_MISTAKES = (type(None), tuple, list, str, int, float)


def spawn(
    store: Store,
    components: tuple[Any, ...],
    options: dict[str, Any],
    name: str | None = None,
    count: int | None = None,
    static: bool = False,
) -> Any:
    """Make one entity, or with a `count` a group, and return its handle."""
    cache_key = None
    if count is None:
        own = _plain_values(components) if components else ()
        handle = spawn_again(store, store.resources[Clock], components, own, options, name, limits)
        if handle is not None:
            return handle
        cache_key, _ = split_options(own, options, store.plugins.repeats)
    parts, plain = gather_parts(store, components, options)
    for complete in store.hooks[SPAWNING]:
        complete(store, parts)
    if count is None:
        handle = store.create_row(parts, name, cache_key)
        plain += [each for each in components if isinstance(each, Component)]
    else:
        handle = store.create_group(parts, count, name, static)
    store.link.register(handle, plain)
    return handle


def grow(group: Rows, count: int, components: tuple[Any, ...], options: Mapping[str, Any]) -> np.ndarray:
    """Add `count` members that start from the group's own options and these, and return their rows."""
    store, (table, _) = group._store, group._select()
    start, repeats = table.count, store.plugins.repeats
    cache_key = None if components else cache_key_of_members(table, options, repeats)
    if (known := store.spawn_cache.get(cache_key)) is not None:
        values = {repeats[key]: repeats[key]._coerce(value, store, count) for key, value in options.items()}
        store.add_members(table, repeated(known[1], known[2], store.resources[Clock].now, values), count)
        return np.arange(start, table.count)
    given, plain = gather_parts(store, components, options)
    for each in plain:
        raise UsageError(f"{type(each).__name__} is no array component; add it to each new member")
    missing = [kind for kind in given if kind not in table.components and kind._idle_by_default]
    own = table.components_of(None)
    parts = given | {k: k._inherit(table.template.get(k._qualified, {}), given) for k in own}
    is_repeatable = cache_key and all(map(table.holds, given)) and _can_repeat(parts)
    for kind in missing:
        store.link.add_component(group, kind())
    try:
        store.grow(table, parts, count, cache_key=cache_key if is_repeatable else None)
    except EcsSpritesError:
        for kind in missing:
            store.link.remove_component(group, kind)
        raise
    return np.arange(start, table.count)


def _plain_values(components: tuple[Any, ...]) -> dict[type, dict[Any, Any]] | None:
    """The array components' starting values by field; None unless all go straight into their columns."""
    found: dict[type, dict[Any, Any]] = {}
    for each in components:
        if isinstance(each, Component) and each._is_plain and each._target is None:
            found[type(each)] = {each._fields[name]: value for name, value in each._values.items()}
        elif isinstance(each, Component | type) or type(each) in _MISTAKES:
            return None
    return found


def _can_repeat(parts: Parts) -> bool:
    """Whether what new members inherit gives the same columns every time, and draws no random number."""
    for kind, values in parts.items():
        if is_built_in(kind):
            is_fixed = bool(kind._repeats) and kind._repeats.issuperset(values)
        else:
            is_fixed = kind._is_plain
        if not is_fixed or any(isinstance(value, Mapping) for value in values.values()):
            return False
    return True


def gather_parts(
    store: Store, components: Iterable[Any], options: Mapping[str, Any]
) -> tuple[dict[type[Component], dict[str, Any]], list[Any]]:
    """The array components with their starting values, and the plain esper components."""
    parts: dict[type[Component], dict[str, Any]] = {}
    plain, keywords = [], store.plugins.keywords
    for component in components:
        if isinstance(component, Component):
            parts[type(component)] = dict(component._starting_values())
        elif isinstance(component, type) and issubclass(component, Component):
            parts.setdefault(component, {})
        elif type(component) in _MISTAKES:
            raise InvalidValueError(f"{component!r} is not a component; give options by keyword")
        else:
            plain.append(component() if isinstance(component, type) else component)
    for keyword, value in options.items():
        if keyword not in keywords:
            raise UnknownNameError(f"unknown option{suggest(keyword, keywords)}", key=(keyword,))
        kind, option, _ = keywords[keyword]
        parts.setdefault(kind, {})[option] = value
    store.use_owners(parts)
    return parts, plain


def checked_count(count: Any) -> int:
    """`count` as a number of entities."""
    try:
        if not isinstance(count, bool) and operator.index(count) >= 0:
            return operator.index(count)
    except TypeError:
        pass
    raise InvalidValueError(f"expected a whole number from 0, got {count!r}", key=("count",))
