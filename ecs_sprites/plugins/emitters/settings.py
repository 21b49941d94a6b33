"""An emitter's settings as users write them, checked and turned into a plan."""

import copy
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from ecs_sprites.ecs import (
    SPAWNING,
    Component,
    Declared,
    Parts,
    PendingSpawn,
    Random,
    Store,
    Transaction,
    Varying,
    coerce,
)
from ecs_sprites.errors import InvalidValueError, UnknownNameError, suggest, under_key
from ecs_sprites.limiting import limits
from ecs_sprites.plugins.lifetime import LIFETIME
from ecs_sprites.spec import Either, Flag, Keys, ListOf, Number, Spec, String, as_numbers
from ecs_sprites.timebase import TICKS_PER_SECOND, ticks_nearest, to_ticks

_LONGEST = 10**9
_BURST = Keys(
    {
        "count": Number(1, 10**9, whole=True, doc="How many particles."),
        "time": Number(0, _LONGEST, doc="Seconds after the emitter begins; 0 by default."),
        "every": Number(0.001, _LONGEST, doc="Seconds between repeats; by default it happens once."),
    },
    required=("count",),
)


EMITTER_SPEC = Keys(
    {
        "rate": Number(0, 10**6, doc="Particles a second, from 0.001."),
        "bursts": ListOf(_BURST, doc="Many particles at one moment."),
        "duration": Number(0, _LONGEST, doc="Seconds until it stops; by default it never does."),
        "prewarm": Either(
            (Flag(), Number(0, _LONGEST)),
            doc="Seconds for which it has already run; true for a particle's lifetime.",
        ),
        "name": String(doc="A name for the group of particles."),
        "launch": Keys(
            {
                "speed": Varying(Number(), Number(), doc="Pixels a second."),
                "angle": Varying(
                    Number(), Number(), doc="Degrees clockwise from the right; any direction by default."
                ),
            },
            required=("speed",),
            doc="A speed and direction, added to each particle's velocity.",
        ),
    },
    others=Spec(doc="Any key of an entity, for the particles."),
    doc="Makes particles. Other keys are those of an entity; position is an offset from the emitter.",
)
NOT_FOR_PARTICLES = ("parent", "socket", "upright", "emitter")
_SPEED, _ANGLE = Declared(name="speed"), Declared(name="angle")


def particle_parts(store: Store, settings: Mapping[str, Any]) -> Parts:
    """The components and starting values that an emitter's `settings` give its particles."""
    parts: dict[type[Component], dict[str, Any]] = {}
    keywords = store.plugins.keywords
    for key, value in {"lifetime": 1, **settings}.items():
        if key in NOT_FOR_PARTICLES:
            raise InvalidValueError("particles cannot have this", key=(key,))
        if key in keywords:
            kind, option, _ = keywords[key]
            parts.setdefault(kind, {})[option] = _without_arrays(value)
        elif key not in EMITTER_SPEC.keys:
            known = [*EMITTER_SPEC.keys, *keywords]
            raise UnknownNameError(f"unknown key{suggest(key, known)}", key=(key,))
    store.use_owners(parts)
    store.send(SPAWNING, parts)
    return parts


def _without_arrays(value: Any) -> Any:
    """`value` with lists for arrays, which a group would read as a number for each member."""
    if isinstance(value, Mapping):
        return {key: _without_arrays(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_without_arrays(each) for each in value]
    return value.tolist() if isinstance(value, np.ndarray) else value


def plan_of(store: Store, settings: Mapping[str, Any], parts: Parts, emitters: int) -> dict[str, Any]:
    """The emitter's timing in ticks, as plain data. It raises for anything that would fail later."""
    with Transaction(store) as trial:
        PendingSpawn(store, parts, None)
        launch_velocity(store, settings.get("launch", {"speed": 0}), None)
        trial.take_back(store.resource(Random))
    lifetime = settings.get("lifetime", 1)
    choices = lifetime.get("choice", [lifetime.get("max")]) if isinstance(lifetime, Mapping) else [lifetime]
    seconds = as_numbers(choices, LIFETIME.dtype, ("lifetime",)).max()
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
    most = rate * span // TICKS_PER_SECOND + sum(n * (1 + (gap and span // gap)) for n, _, gap in bursts)
    check_room(store, (most + 1) * emitters + 1, "entities, with the particles")
    prewarm = settings.get("prewarm", 0)
    prewarm = longest * bool(prewarm) if isinstance(prewarm, bool | np.bool_) else ticks_nearest(prewarm)
    return {
        "rate": [rate.numerator, rate.denominator],
        "bursts": bursts,
        "duration": duration,
        "longest": longest,
        "prewarm": prewarm,
        "launch": copy.deepcopy(settings.get("launch")),
    }


def check_room(store: Store, more: int, what: str) -> None:
    """Refuse so many `more` entities if they would pass the limit."""
    if store.next_uid + more > limits.entities:  # cheap, and no less than the true count
        limits.check("entities", store.entity_count() + more, what)


def launch_velocity(store: Store, launch: Mapping[str, Any], count: int | None) -> np.ndarray:
    """The velocities that an emitter's `launch` gives `count` particles."""
    with under_key("launch"):
        speed = coerce(_SPEED, launch["speed"], store, count)
        angle = np.radians(coerce(_ANGLE, launch.get("angle", {"min": 0, "max": 360}), store, count))
    velocity = np.empty((1 if count is None else count, 2), np.float32)
    velocity[:, 0], velocity[:, 1] = speed * np.cos(angle), speed * np.sin(angle)
    return velocity
