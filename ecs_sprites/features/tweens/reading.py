"""Tweens as users write them, checked and turned into arrays."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ecs_sprites.core.feature import keywords_of
from ecs_sprites.core.field import Field, coerce
from ecs_sprites.core.fields import FRACTION, SECONDS, ColorField, Declared
from ecs_sprites.core.lookup import ALL
from ecs_sprites.core.store import Store
from ecs_sprites.core.varying import Varying
from ecs_sprites.errors import EcsSpritesError, InvalidValueError, UsageError, under_key
from ecs_sprites.features.sprite.component import ALPHA, SpriteRef
from ecs_sprites.features.transform.component import Transform
from ecs_sprites.features.tweens.easing import EASINGS
from ecs_sprites.spec import Keys, Spec, String
from ecs_sprites.timebase import to_ticks


class Target(NamedTuple):
    """What a tween of one property changes."""

    value: Declared
    """It checks `to` and `start`."""
    change: Field
    """It checks `by`."""
    column: Field
    part: slice
    """Which of the column's numbers it is."""


def _target(field: Declared) -> Target:
    if field is ALPHA:
        return Target(field, Field(np.int16), SpriteRef.color, slice(3, 4))
    if isinstance(field, ColorField):
        return Target(field, Field(np.int16, 3), field, slice(3))
    return Target(field, field, field, ALL)


TARGETS = {
    name: _target(field)
    for kind in (Transform, SpriteRef)
    for name, field in keywords_of(kind).items()
    if field.tween
}
TWEEN_SPEC = Keys(
    {
        "property": String(tuple(TARGETS), doc="What it changes."),
        "to": Spec(doc="The value at its end."),
        "by": Spec(doc="How much it has added at its end, on top of any other change."),
        "start": Spec(doc="With to, the value at its beginning; by default, whatever the value is then."),
        "duration": Varying(
            SECONDS, SECONDS, doc="Seconds for one pass; by default, the rest of the entity's lifetime."
        ),
        "delay": Varying(SECONDS, SECONDS, doc="Seconds before it begins."),
        "easing": String(tuple(EASINGS), doc="How it speeds up and slows down; linear by default."),
        "mode": String(("once", "loop", "pingpong"), doc="once by default."),
        "phase": Varying(FRACTION, FRACTION, doc="How far into its cycle it begins, from 0 to 1."),
    },
    required=("property",),
)
_SECONDS, _PHASE = Declared(np.float64, within=SECONDS), Declared(np.float64, within=FRACTION)


@dataclass(frozen=True)
class Tween:
    """One tween for some rows. Each array has one item for them all, or one for each."""

    property: str
    relative: bool
    easing: str
    mode: str
    goal: np.ndarray
    """`to` or `by`, with an axis for the property's numbers."""
    start: np.ndarray | None
    duration: np.ndarray
    delay: np.ndarray
    skipped: np.ndarray
    """The ticks that its phase leaves out."""
    per_row: bool
    """Whether anything was given member by member."""


def read_tweens(
    store: Store, given: Collection[Mapping[str, Any]], count: int | None, left: Any, has_sprite: bool
) -> list[Tween]:
    """A list of tweens in the order in which they begin, `to` before `by`."""
    tweens = []
    for index, keys in enumerate(given):
        with under_key("tweens", index):
            tweens += read_tween(store, keys, count, left, has_sprite)
    return sorted(tweens, key=lambda tween: (tween.delay.sum() / max(tween.delay.size, 1), tween.relative))


def read_tween(
    store: Store, keys: Mapping[str, Any], count: int | None, left: Any, has_sprite: bool
) -> list[Tween]:
    """`keys`, which fit `TWEEN_SPEC`, for `count` rows with `left` ticks to live. A colour may make two."""
    name, relative, mode = keys["property"], "by" in keys, keys.get("mode", "once")
    if relative == ("to" in keys):
        raise InvalidValueError("give either to or by")
    if relative and "start" in keys:
        raise InvalidValueError("start goes with to, not with by", key=("start",))
    if TARGETS[name].column.owner is SpriteRef and not has_sprite:
        raise UsageError(f"only a sprite has {name}", key=("property",))
    per_row = []

    def read(key: str, field: Field) -> np.ndarray:
        value = keys.get(key, 0)
        try:
            array = coerce(field, value, store, count)
        except EcsSpritesError as error:
            error.key = (key,)
            raise
        if not np.isfinite(array).all():
            raise InvalidValueError("expected finite numbers", key=(key,))
        per_row.append(array.ndim > len(field.shape) and not isinstance(value, Mapping))
        return array

    def read_value(key: str, field: Field) -> np.ndarray:
        array = read(key, field).astype(np.float64)
        return array if field.shape else array[..., None]

    goal = read_value("by", TARGETS[name].change) if relative else read_value("to", TARGETS[name].value)
    start = read_value("start", TARGETS[name].value) if "start" in keys else None
    delay = to_ticks(read("delay", _SECONDS)) if "delay" in keys else np.zeros((), np.int64)
    if "duration" in keys:
        duration = to_ticks(read("duration", _SECONDS))
        if mode != "once" and not duration.all():
            raise InvalidValueError(f"a {mode} needs a duration above 0", key=("duration",))
    elif left is None:
        raise InvalidValueError("needs the key duration, as there is no lifetime to go by")
    else:
        duration = np.maximum(left - delay, 1)
    skipped = np.zeros((), np.int64)
    if "phase" in keys:
        phase = read("phase", _PHASE)
        skipped = np.rint(phase * duration * (2 if mode == "pingpong" else 1)).astype(np.int64)
    easing = keys.get("easing", "linear")
    tween = Tween(name, relative, easing, mode, goal, start, duration, delay, skipped, any(per_row))
    if name != "color" or relative:
        return [tween]
    parts = {"color": slice(3)}
    if _has_alpha(keys["to"]) or _has_alpha(keys.get("start")):
        parts["alpha"] = slice(3, 4)
    return [
        replace(tween, property=part, goal=goal[..., own], start=None if start is None else start[..., own])
        for part, own in parts.items()
    ]


def _has_alpha(color: Any) -> bool:
    """Whether a valid colour, or list, range or choice of them, spells out an alpha."""
    if isinstance(color, str):
        return len(color) in (5, 9) if color[0] == "#" else color.lower().startswith(("rgba", "transparent"))
    if isinstance(color, Mapping):
        return any(map(_has_alpha, color.get("choice", color.values())))
    if isinstance(color, list | tuple) and any(isinstance(each, str) for each in color):
        return any(map(_has_alpha, color))
    return np.shape(color)[-1:] == (4,)
