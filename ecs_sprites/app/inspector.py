"""An entity's components and values, as text for a paused window."""

from typing import Any

import numpy as np

from ecs_sprites.ecs import Component, fields_of, place_of, qualified_name, store_of, uid_of
from ecs_sprites.entities import Entity
from ecs_sprites.plugins.animation import Animator

_LONGEST, _ALWAYS = 40, ("position", "sprite", "collide", "solid")


def describe(entity: Entity) -> str:
    """A line for each component. Of a built-in one, it has the values that are not the default."""
    (table, row), link = place_of(entity), store_of(entity).link
    lines = [f"{entity!r}{'' if entity.group is None else f' of {entity.group.name or entity.group.id!r}'}"]
    for kind in sorted(table.components, key=lambda kind: (":" in qualified_name(kind), kind.__name__)):
        if not entity.has(kind):  # a member may lack what its group has
            continue
        view = entity.get(kind)
        names = [
            name
            for name, field in fields_of(kind).items()
            if not name.startswith("_")
            if ":" not in qualified_name(kind)
            or name in _ALWAYS
            or not np.array_equal(table.cell(field, row), field.default, equal_nan=True)
        ]
        names += [x for x in ("action", "facing") if kind is Animator and getattr(view, x) is not None]
        lines.append(_line(kind, {name: getattr(view, name) for name in names}))
    for kind, each in link.entities.get(link.ids.get(uid_of(entity), -1), {}).items():
        if not isinstance(each, Component):
            lines.append(_line(kind, getattr(each, "__dict__", None) or {"": each}))
    return "\n".join(lines)


def _line(kind: type, values: dict[str, Any]) -> str:
    return " ".join(
        [f"{kind.__name__}:", *(f"{key}={_spelt(each)}".lstrip("=") for key, each in values.items())]
    )


def _spelt(value: Any) -> str:
    if isinstance(value, list | tuple | np.ndarray) and len(value) <= 6:
        return f"({', '.join(map(_spelt, value))})"
    text = f"{value:.6g}" if isinstance(value, float | np.floating) else repr(value)
    return text if len(text) <= _LONGEST else f"{text[: _LONGEST - 3]}..."
