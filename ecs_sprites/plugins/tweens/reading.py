"""Tweens as users write them, checked and turned into arrays."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np

import ecs_sprites.plugins.tweens.tweens as kernel
from ecs_sprites.ecs import FRACTION, SECONDS, Component, Declared, Field, Random, Store, Varying, coerce
from ecs_sprites.errors import EcsSpritesError, InvalidValueError, under_key
from ecs_sprites.plugins.tweens.targets import Target, find_target, target_of
from ecs_sprites.spec import Keys, Number, Spec, String
from ecs_sprites.stage.sprite import ALPHA
from ecs_sprites.timebase import MAX_SECONDS, TICKS_PER_SECOND, to_ticks

EASING_NUMBERS = {name: number for number, name in enumerate(kernel.EASINGS)}
MODE_NUMBERS = {name: number for number, name in enumerate(kernel.MODES)}
_PASSES = Number(1, 10**9, whole=True)
TWEEN_SPEC = Keys(
    {
        "property": String(
            doc="What it changes: a numeric key such as position or alpha, or Component.field."
        ),
        "to": Spec(doc="The value at its end."),
        "by": Spec(doc="How much it has added at its end, on top of any other change."),
        "start": Spec(doc="With to, the value at its beginning; by default, whatever the value is then."),
        "duration": Varying(
            SECONDS, SECONDS, doc="Seconds for one pass; by default, the rest of the entity's lifetime."
        ),
        "delay": Varying(SECONDS, SECONDS, doc="Seconds before it begins."),
        "easing": String(
            ("linear", *kernel.EASINGS[:-1]), doc="How it speeds up and slows down; linear by default."
        ),
        "mode": String(kernel.MODES, doc="once by default, or loop if there is a repeat."),
        "repeat": Varying(_PASSES, _PASSES, doc="Passes until it ends; each way of a ping-pong is one."),
        "phase": Varying(FRACTION, FRACTION, doc="How far into its cycle it begins, from 0 to 1."),
    },
    required=("property",),
)
_SECONDS, _PHASE = Declared(np.float64, within=SECONDS), Declared(np.float64, within=FRACTION)
_REPEAT = Declared(np.int64, default=1, within=_PASSES)
_PLAIN_KEYS = frozenset(("to", "by", "start", "duration", "delay", "easing", "mode"))
_REALS = (float, int)


class Tween(NamedTuple):
    """One tween for some rows. Each array has one item for them all, or one for each."""

    target: Target
    relative: bool
    easing: str
    mode: str
    goal: Any
    """`to` or `by`, with an axis for the property's numbers."""
    start: Any
    duration: Any
    delay: Any
    skipped: Any = 0
    """The ticks that its phase leaves out."""
    repeat: Any = 0
    per_row: bool = False
    """Whether anything was given member by member."""
    fills_life: bool = False
    """Whether its duration comes from the lifetime."""

    def lasting(self, left: np.ndarray) -> Tween:
        """The same for rows that have `left` ticks to live."""
        return self._replace(duration=_to_fill(left, self.delay, self.repeat))


def read_tweens(
    store: Store,
    given: Collection[Mapping[str, Any]],
    count: int | None,
    left: Any,
    kinds: Collection[type[Component]] | None = None,
) -> list[Tween]:
    """A list of tweens in the order in which they begin, `to` before `by`, for rows that have `kinds`."""
    tweens = []
    for index, keys in enumerate(given):
        with under_key("tweens", index):
            tweens += read_tween(store, find_target(store, keys["property"], kinds), keys, count, left)
    return sorted(tweens, key=lambda tween: (tween.delay.sum() / max(tween.delay.size, 1), tween.relative))


def read_plain(target: Target, keys: Mapping[str, Any]) -> Tween | None:
    """A quick `read_tween` for one entity, where all that is given is plain and right; otherwise None."""
    duration, delay, relative = keys.get("duration"), keys.get("delay", 0), "by" in keys
    easing, mode = keys.get("easing", "linear"), keys.get("mode", "once")
    if not (
        keys.keys() <= _PLAIN_KEYS
        and (not ("to" in keys or "start" in keys) if relative else "to" in keys)
        and (type(easing) is type(mode) is str and easing in EASING_NUMBERS and mode in MODE_NUMBERS)
        and (isinstance(duration, _REALS) and 1e-6 < duration < MAX_SECONDS and duration is not True)
        and (type(delay) in _REALS and 0 <= delay < MAX_SECONDS)
    ):
        return None
    goal = _plain_value(target, keys["by" if relative else "to"], relative)
    start = _plain_value(target, keys["start"], False) if "start" in keys else None
    if goal is None or (start is None and "start" in keys):
        return None
    duration, delay = round(float(duration) * TICKS_PER_SECOND), round(float(delay) * TICKS_PER_SECOND)
    return Tween(target, relative, easing, mode, goal, start, duration, delay)


def _plain_value(target: Target, value: Any, relative: bool) -> np.ndarray | None:
    field = target.change if relative else target.value
    if type(value) in _REALS and (target.width == 1 or target.name == "scale"):
        value = (value,) * target.width
    elif type(value) not in (tuple, list) or field.shape != (2,) or len(value) != 2:
        return None
    low, high = (-255, 255) if relative and field.dtype.kind != "f" else (target.low, target.high)
    for each in value:
        is_number = type(each) is int or (type(each) is float and field.dtype.kind == "f")
        if not (is_number and low <= each <= high and -1e15 < each < 1e15):
            return None
    return np.array(value, field.dtype)


def read_tween(
    store: Store, target: Target, keys: Mapping[str, Any], count: int | None, left: Any
) -> list[Tween]:
    """`keys`, which fit `TWEEN_SPEC`, for `count` rows with `left` ticks to live. A colour may make two."""
    relative, mode = "by" in keys, keys.get("mode", "loop" if "repeat" in keys else "once")
    if relative == ("to" in keys):
        raise InvalidValueError("give either to or by")
    if relative and "start" in keys:
        raise InvalidValueError("start goes with to, not with by", key=("start",))
    if mode == "once" and "repeat" in keys:
        raise InvalidValueError("repeat goes with the mode loop or pingpong", key=("repeat",))
    per_row = []

    def read(key: str, field: Field) -> np.ndarray:
        value = keys.get(key, 0)
        try:
            with store.resource(Random).drawn_by("tweens"):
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
        return array.reshape(*array.shape[: array.ndim - len(field.shape)], field.default.size)

    goal = read_value("by", target.change) if relative else read_value("to", target.value)
    start = read_value("start", target.value) if "start" in keys else None
    delay = to_ticks(read("delay", _SECONDS)) if "delay" in keys else np.zeros((), np.int64)
    repeat: Any = read("repeat", _REPEAT) if "repeat" in keys else 0
    fills_life = "duration" not in keys
    if not fills_life:
        duration = to_ticks(read("duration", _SECONDS))
        if mode != "once" and not duration.all():
            raise InvalidValueError(f"a {mode} needs a duration above 0", key=("duration",))
    elif left is None:
        raise InvalidValueError("needs the key duration, as there is no lifetime to go by")
    else:
        duration = _to_fill(left, delay, repeat)
    skipped = np.zeros((), np.int64)
    if "phase" in keys:
        phase = read("phase", _PHASE)
        skipped = np.rint(phase * duration * (2 if mode == "pingpong" else 1)).astype(np.int64)
    tween = Tween(target, relative, keys.get("easing", "linear"), mode, goal, start, duration, delay)
    tween = tween._replace(skipped=skipped, repeat=repeat, per_row=any(per_row), fills_life=fills_life)
    if target.name != "color" or relative:
        return [tween]
    parts = {target: slice(3)}
    if _has_alpha(keys["to"]) or _has_alpha(keys.get("start")):
        parts[target_of("alpha", ALPHA)] = slice(3, 4)
    return [
        tween._replace(target=part, goal=goal[..., own], start=None if start is None else start[..., own])
        for part, own in parts.items()
    ]


def _to_fill(left: Any, delay: Any, repeat: Any) -> np.ndarray:
    return np.maximum(left - delay if type(repeat) is int else (left - delay) // repeat, 1)


def _has_alpha(color: Any) -> bool:
    """Whether a valid colour, or list, range or choice of them, spells out an alpha."""
    if isinstance(color, str):
        return len(color) in (5, 9) if color[0] == "#" else color.lower().startswith(("rgba", "transparent"))
    if isinstance(color, Mapping):
        return any(map(_has_alpha, color.get("choice", color.values())))
    if isinstance(color, list | tuple) and any(isinstance(each, str) for each in color):
        return any(map(_has_alpha, color))
    return np.shape(color)[-1:] == (4,)
