"""What a tween can change: any numeric field, by its keyword or as ``Component.field``."""

from collections.abc import Collection
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

import ecs_sprites.plugins.tweens.tweens as kernel
from ecs_sprites.ecs import (
    ColorField,
    Component,
    Declared,
    Field,
    PairField,
    RectField,
    Store,
    fields_of,
    qualified_name,
    saved_name,
)
from ecs_sprites.errors import InvalidValueError, UsageError, suggest
from ecs_sprites.stage.sprite import ALPHA, SpriteRef


class Target(NamedTuple):
    """What a tween of one property changes."""

    name: str
    value: Field
    """It checks `to` and `start`."""
    change: Field
    """It checks `by`."""
    column: Field
    first: int
    width: int
    """Which of the column's numbers it is."""
    low: float
    high: float
    """What values are held between."""


@lru_cache(1024)
def target_of(name: str, field: Field) -> Target:
    """The whole of a field that `can_tween`."""
    low, high = -np.inf, np.inf
    if field.dtype.kind != "f":
        span = np.iinfo(field.dtype)
        low, high = span.min, span.max if span.bits < 64 else np.nextafter(float(span.max), 0)
    if within := getattr(field, "within", None):
        low = low if within.low is None else max(low, within.low)
        high = high if within.high is None else min(high, within.high)
    if field is ALPHA:
        return Target(name, field, Field(np.int16), SpriteRef.color, 3, 1, low, high)
    if field is SpriteRef.color:
        return Target(name, field, Field(np.int16, 3), field, 0, 3, low, high)
    change = field
    if field.dtype.kind != "f":
        change = Field(np.int64, field.shape)
    elif within or isinstance(field, RectField):
        change = Field(field.dtype, field.shape)
    return Target(name, field, change, field, 0, field.default.size, float(low), float(high))


def can_tween(field: Any) -> bool:
    """Whether it is a column of amounts. Built-in ones that have a class of their own may hold codes."""
    if not isinstance(field, Field) or field.dtype.str[1:] not in kernel.NUMBERS or not field.default.size:
        return False
    if isinstance(field, Declared) and field.tween:
        return True
    is_plain = not isinstance(field, Declared) or type(field) in (Declared, PairField, ColorField, RectField)
    return is_plain and field.owner is not None and not field.name.startswith("_")


def find_target(store: Store, name: Any, components: Collection[type[Component]] | None = None) -> Target:
    """What the property `name` stands for. An entity with `components`, if they are given, must have it."""
    keywords = store.plugins.keywords
    name = saved_name(name) if isinstance(name, Field) and name.owner is not None else name
    if not isinstance(name, str):
        raise InvalidValueError(f"expected a field or its name, got {name!r}", key=("property",))
    if name in keywords:
        field = keywords[name].declared
    else:
        owner, _, own = name.partition(".")
        kinds = {
            **store.components,
            **{qualified_name(k): k for k in components or ()},
        }
        found = kinds.get(owner) or store.component_named(owner)
        field = fields_of(found).get(own) if found else None
        if field is None:
            known = [key for key, each in keywords.items() if can_tween(each.declared)]
            users = [kind for key, kind in kinds.items() if ":" not in key]
            known += [saved_name(f) for kind in users for f in fields_of(kind).values() if can_tween(f)]
            meant = [each for each in known if each.endswith(f".{name}")]
            hint = f"; did you mean {meant[0]}?" if meant else suggest(name, known)
            raise InvalidValueError(f"unknown value {name!r}{hint}", key=("property",))
        name = next((key for key, each in keywords.items() if each.declared is field), name)
    if not can_tween(field):
        raise InvalidValueError(f"{name} is not a numeric field that can be tweened", key=("property",))
    target = target_of(name, field)
    if components is not None and (kind := target.column.owner) not in components:
        who = "a sprite" if kind is SpriteRef else f"an entity with the component {kind.__name__}"
        raise UsageError(f"only {who} has {name}", key=("property",))
    return target
