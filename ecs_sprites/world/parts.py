"""Sorting the arguments of a spawn by component."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Mapping
from typing import Any

from ecs_sprites.errors import InvalidValueError, UnknownNameError, suggest
from ecs_sprites.storage.component import SPAWN_OPTIONS, Component


def gather_parts(
    components: Iterable[Any], options: Mapping[str, Any]
) -> tuple[dict[type[Component], dict[str, Any]], list[Any]]:
    """The array components with their starting values, and the plain esper components."""
    parts: dict[type[Component], dict[str, Any]] = {}
    plain = []
    for component in components:
        if isinstance(component, Component):
            parts[type(component)] = dict(component._starting_values())
        elif isinstance(component, type) and issubclass(component, Component):
            parts.setdefault(component, {})
        elif component is None or type(component) in (tuple, list, str, int, float):
            raise InvalidValueError(f"{component!r} is not a component; give options by keyword")
        else:
            plain.append(component() if isinstance(component, type) else component)
    for keyword, value in options.items():
        if keyword not in SPAWN_OPTIONS:
            raise UnknownNameError(f"unknown option{suggest(keyword, SPAWN_OPTIONS)}", key=(keyword,))
        kind, option = SPAWN_OPTIONS[keyword]
        parts.setdefault(kind, {})[option] = value
    return parts, plain


def checked_count(count: Any) -> int:
    """`count` as a number of entities."""
    try:
        if not isinstance(count, bool) and operator.index(count) >= 0:
            return operator.index(count)
    except TypeError:
        pass
    raise InvalidValueError(f"expected a whole number from 0, got {count!r}", key=("count",))
