"""Tweens as users write them, checked and turned into arrays."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ecs_sprites.animation.columns import NEVER, SPRITE
from ecs_sprites.components import SpriteRef, Transform
from ecs_sprites.components.attachment import PARENT
from ecs_sprites.components.behaviour_keys import ENTITY_KEYS
from ecs_sprites.components.lifetime import ENDS, Seconds, to_ticks
from ecs_sprites.components.starters import Starters
from ecs_sprites.errors import EcsSpritesError, InvalidValueError, UsageError, under_key
from ecs_sprites.storage.component import Component
from ecs_sprites.storage.draft import Draft
from ecs_sprites.storage.field import Field
from ecs_sprites.storage.resource import Clock, Random
from ecs_sprites.storage.store import Store

_VALUES = {
    "position": Transform.position,
    "rotation": Transform.rotation,
    "scale": Transform.scale,
    "color": SpriteRef.color,
    "alpha": Field(np.uint8),
}
_CHANGES = {**_VALUES, "color": Field(np.int16, 3), "alpha": Field(np.int16)}
_SECONDS, _PHASE = Seconds("seconds"), Field(np.float64)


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


class Tweens(Component, _keywords=True):
    """Starts the tweens that an entity is spawned with."""

    _options = ("tweens",)

    @classmethod
    def _draft(cls, draft: Draft, values: Mapping[str, Any]) -> None:
        given, store = values.get("tweens"), draft.store
        if given is None:
            return
        ENTITY_KEYS["tweens"].check(given, ("tweens",))
        ends = draft.get(ENDS)
        left = None if ends is None or (ends == NEVER).any() else ends - store.resource(Clock).now
        random = store.resource(Random)
        state = random.get_state()
        try:
            tweens = read_tweens(store, given, draft.count, left, draft.get(SPRITE) is not None)
        except EcsSpritesError:
            random.set_state(state)
            raise
        draft.note(cls, "tweens", given, any(tween.per_row for tween in tweens))
        starters = store.resource(Starters)
        draft.after.append(lambda table, rows: starters.tweens(table, rows, tweens))
        if PARENT in draft.values:  # their first values are local ones
            draft.after.append(starters.children)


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
    if name in ("color", "alpha") and not has_sprite:
        raise UsageError(f"only a sprite has {name}", key=("property",))
    per_row = []

    def read(key: str, field: Field) -> np.ndarray:
        value = keys.get(key, 0)
        try:
            array = field._coerce(value, store, count)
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

    goal = read_value("by", _CHANGES[name]) if relative else read_value("to", _VALUES[name])
    start = read_value("start", _VALUES[name]) if "start" in keys else None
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
        if ((phase < 0) | (phase > 1)).any():
            raise InvalidValueError("expected a fraction from 0 to 1", key=("phase",))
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
