"""An entity that makes particles."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from ecs_sprites.animation.columns import NEVER
from ecs_sprites.components import Animator, Motion, SpriteRef, Transform
from ecs_sprites.components.behaviour_keys import EMITTER_SPEC
from ecs_sprites.components.lifetime import LIFETIME, to_ticks
from ecs_sprites.components.starters import Starters
from ecs_sprites.components.text import Text, blank_sprite
from ecs_sprites.errors import InvalidValueError, UnknownNameError, UsageError, suggest, under_key
from ecs_sprites.limiting import limits
from ecs_sprites.storage.component import SPAWN_OPTIONS, Component
from ecs_sprites.storage.draft import Draft, Parts
from ecs_sprites.storage.field import Field
from ecs_sprites.storage.resource import Random
from ecs_sprites.storage.store import Store
from ecs_sprites.timebase import TICKS_PER_SECOND, ticks_nearest

PARTICLES = Field(np.int64, default=-1)
"""The serial of the group that its particles go to, by which its plan is kept."""
BEGAN = Field(np.int64)
"""The world tick that its times count from."""
NEXT = Field(np.int64, default=NEVER)
"""The world tick before which it has nothing left to emit."""
_SHARED = "_particles"
"""The one key of the settings that a group's later members inherit, so that they join its particles."""
_NOT_FOR_PARTICLES = ("parent", "socket", "upright", "emitter")


class Emitter(Component, _keywords={"emitter": "settings"}):
    """Makes particles at the entity's position. The members of a group share one group of particles."""

    _options = ("settings", "emitting")
    _particles, _began, _next = PARTICLES, BEGAN, NEXT

    emitting = Field(np.bool_, default=True)
    """While it is false, the rate and the bursts make nothing. Their time still passes."""

    @property
    def particles(self) -> Any:
        """The `Group` of its particles."""
        target = self._attached()
        serials = np.ravel(target._copy(PARTICLES))
        if not len(serials):
            settings = target._table.template.get("Emitter", {}).get("settings") or {}
            serials = np.ravel(settings.get(_SHARED, -1))
        if (serials != serials[0]).any() or int(serials[0]) not in target._store.groups:
            raise UsageError(f"{target!r} does not have exactly one group of particles")
        return target._store.handle(int(serials[0]))

    @classmethod
    def _draft(cls, draft: Draft, values: Mapping[str, Any]) -> None:
        store, settings = draft.store, values.get("settings")
        if "emitting" in values:
            draft.put(cls.emitting, values["emitting"])
        if settings is None:
            return
        if isinstance(settings, Mapping) and type(serial := settings.get(_SHARED)) is int:
            draft.after.append(lambda table, rows: store.resource(Starters).emitter(table, rows, serial))
            return
        with under_key("emitter"):
            EMITTER_SPEC.check(settings)
            name = settings.get("name")
            if name is not None and (name in store.serial_named or name == draft.name):
                raise UsageError(f"there is already an entity called {name!r}", key=("name",))
            parts = _particle_parts(store, settings)
            plan = _plan(store, settings, parts, draft.count or 1)
        whole_group = draft.onto is not None and draft.onto[1] is None

        def start(table: Any, rows: np.ndarray) -> None:
            shared = table.serial is not None and (whole_group or table.serial not in store.groups)
            group = store.create_group(parts, 0, name)
            store.link.register(group)
            if shared:
                table.template["Emitter"]["settings"] = {_SHARED: group._serial}
            owner = table.serial if shared else None
            store.resource(Starters).emitter(table, rows, group._serial, {**plan, "owner": owner})

        draft.after.append(start)


def _particle_parts(store: Store, settings: Mapping[str, Any]) -> Parts:
    parts: dict[type[Component], dict[str, Any]] = {Transform: {}, Motion: {}}
    for key, value in {"lifetime": 1, **settings}.items():
        if key in _NOT_FOR_PARTICLES:
            raise InvalidValueError("particles cannot have this", key=(key,))
        if key in SPAWN_OPTIONS:
            kind, option = SPAWN_OPTIONS[key]
            parts.setdefault(kind, {})[option] = _without_arrays(value)
        elif key not in EMITTER_SPEC.keys:
            known = [*EMITTER_SPEC.keys, *SPAWN_OPTIONS]
            raise UnknownNameError(f"unknown key{suggest(key, known)}", key=(key,))
    if Text in parts and "sprite" not in settings:
        parts.setdefault(SpriteRef, {})["sprite"] = blank_sprite(store)
    if SpriteRef in parts:
        parts.setdefault(Animator, {})
    return parts


def _without_arrays(value: Any) -> Any:
    """`value` with lists for arrays, which a group would read as a number for each member."""
    if isinstance(value, Mapping):
        return {key: _without_arrays(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_without_arrays(each) for each in value]
    return value.tolist() if isinstance(value, np.ndarray) else value


def _plan(store: Store, settings: Mapping[str, Any], parts: Parts, emitters: int) -> dict[str, Any]:
    """The emitter's timing in ticks, as plain data. It raises for anything that would fail later."""
    random = store.resource(Random)
    state = random.get_state()
    try:
        Draft(store, parts, None)
        launch_velocity(store, settings.get("launch", {"speed": 0}), None)
    finally:
        random.set_state(state)
    lifetime = settings.get("lifetime", 1)
    choices = lifetime.get("choice", [lifetime.get("max")]) if isinstance(lifetime, Mapping) else [lifetime]
    seconds = LIFETIME._numbers(choices).max()
    if not np.isfinite(seconds):
        raise InvalidValueError("particles need a finite lifetime", key=("lifetime",))
    longest = int(to_ticks(seconds))
    rate = Fraction(float(settings.get("rate", 0))).limit_denominator(1000)
    if 0 < settings.get("rate", 0) < 0.001:
        raise InvalidValueError("expected 0, or at least 0.001 a second", key=("rate",))
    bursts = [
        [int(burst["count"]), ticks_nearest(burst.get("time", 0)), ticks_nearest(burst.get("every", 0))]
        for burst in settings.get("bursts", ())
    ]
    duration = ticks_nearest(settings["duration"]) if "duration" in settings else None
    span = longest if duration is None else min(longest, duration)
    most = rate * span // TICKS_PER_SECOND + sum(
        n * (1 + (every and span // every)) for n, _, every in bursts
    )
    limits.check("entities", store.entity_count() + (most + 1) * emitters + 1, "entities, with the particles")
    prewarm = settings.get("prewarm", 0)
    return {
        "rate": [rate.numerator, rate.denominator],
        "bursts": bursts,
        "duration": duration,
        "longest": longest,
        "prewarm": longest * bool(prewarm)
        if isinstance(prewarm, bool | np.bool_)
        else ticks_nearest(prewarm),
        "launch": copy.deepcopy(settings.get("launch")),
    }


_SPEED, _ANGLE = Field(np.float32), Field(np.float32)
_SPEED.name, _ANGLE.name = "speed", "angle"


def launch_velocity(store: Store, launch: Mapping[str, Any], count: int | None) -> np.ndarray:
    """The velocities that an emitter's `launch` gives `count` particles."""
    with under_key("launch"):
        speed = _SPEED._coerce(launch["speed"], store, count)
        angle = np.radians(_ANGLE._coerce(launch.get("angle", {"min": 0, "max": 360}), store, count))
    return np.stack((speed * np.cos(angle), speed * np.sin(angle)), axis=-1)
