"""When systems run, and what the built-in ones share."""

from __future__ import annotations

from collections.abc import Callable
from enum import IntEnum
from time import perf_counter
from typing import Any

import esper

from ecs_sprites.core.resource import Resource


class Phase(IntEnum):
    """The parts of a step, in order, as esper's priorities. Users' systems have 0 by default."""

    BEGIN = 1_000_000
    INPUT = 1000
    TWEENS = -100
    BEFORE_MOTION = -199
    MOTION = -200
    AFTER_MOTION = -201
    EMISSION = -250
    ANIMATION = -300
    """The clock moves here."""
    TIMERS = -325
    EXPIRY = -350
    HIERARCHY = -400
    CAMERA = -500
    EVENTS = -1000


class System(esper.Processor, Resource):
    """A built-in system, whose `priority` is a `Phase`. A world has one of each, as of any resource."""


class FunctionSystem(esper.Processor):
    """A function of the world and dt, as a processor."""

    def __init__(self, world: Any, function: Callable[[Any, float], Any]) -> None:
        self.world, self.function = world, function

    def process(self, dt: float) -> None:
        self.function(self.world, dt)


def system_name(processor: esper.Processor) -> str:
    """What to call a system in messages and timings."""
    named = processor.function if isinstance(processor, FunctionSystem) else type(processor)
    return getattr(named, "__name__", type(named).__name__)


def process_timed(processors: tuple[esper.Processor, ...], dt: float, timings: dict[str, float]) -> None:
    """Run `processors`, and leave in `timings` the seconds that each took."""
    timings.clear()
    for processor in processors:
        began, name = perf_counter(), system_name(processor)
        processor.process(dt)
        timings[name] = timings.get(name, 0) + perf_counter() - began
