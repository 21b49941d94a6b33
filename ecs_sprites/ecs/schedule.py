"""When systems run, and what the built-in ones share."""

from __future__ import annotations

import inspect
import math
import traceback
from collections.abc import Callable, Iterable
from enum import IntEnum
from numbers import Real
from time import perf_counter
from types import CodeType
from typing import Any, ClassVar, TypeVar, cast

import esper

from ecs_sprites.ecs.resource import Resource
from ecs_sprites.errors import InvalidValueError, UsageError

F = TypeVar("F", bound=Callable[..., Any])
_CALLERS: set[CodeType] = set()
_PLAIN = "a step calls plain functions, and would never run its code"


class Phase(IntEnum):
    """The parts of a step, in order, as esper's priorities. Users' systems have 0 by default."""

    BEGIN = 1_000_000
    INPUT = 1000
    TWEENS = -100
    STEERING = -150
    DRAG = -160
    STEERED = -170
    """Velocities are final, but for what solids do to them."""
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

    wakes_for: ClassVar[tuple[type, ...] | None] = None
    """Unless it is None, steps skip the system until a table has one of these components, or `Store.wake`."""


class TimeCheck(System):
    """Comes first, so that a call of `esper.process` with no time is refused before any system has run."""

    priority = cast(int, math.inf)

    def process(self, dt: float | None = None, *others: Any, **named: Any) -> None:
        if dt is None or others or named:
            raise UsageError("a world's systems take dt in seconds: call world.step(), or esper.process(dt)")


def calls_users(function: F) -> F:
    """Mark a function that has the world whole whenever it calls a user's system or handler."""
    _CALLERS.add(function.__code__)
    return function


def cut_a_change_short(error: BaseException) -> bool:
    """Whether `error` is an interrupt that came in our own code, and not in a user's that we had called."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    ours = [frame for frame in frames if frame.f_globals.get("__name__", "").startswith("ecs_sprites.")]
    is_interrupt = isinstance(error, MemoryError) or not isinstance(error, Exception)
    return is_interrupt and (ours[-1] is frames[-1] or ours[-1].f_code not in _CALLERS)


class FunctionSystem(esper.Processor):
    """A function of the world and dt, as a processor."""

    def __init__(self, world: Any, function: Callable[[Any, float], Any]) -> None:
        self.world, self.function = world, function

    @calls_users
    def process(self, dt: float) -> None:
        result = self.function(self.world, dt)
        if result is not None and (inspect.isgenerator(result) or inspect.iscoroutine(result)):
            result.close()
            raise UsageError(f"the system {system_name(self)} returned a {type(result).__name__}; {_PLAIN}")


def check_plain(function: Any, what: str) -> None:
    """Refuse a system or handler that is async or has `yield` in it, as calling it runs none of its code."""
    for each in (function, type(function).__call__):
        if inspect.iscoroutinefunction(each) or inspect.isasyncgenfunction(each):
            raise InvalidValueError(f"{what} is async; {_PLAIN}")
        if inspect.isgeneratorfunction(each):
            raise InvalidValueError(f"{what} has yield in it; {_PLAIN}; world.start runs a script")


def check_system(processor: esper.Processor, priority: Any) -> None:
    """Refuse a system that a step could not run."""
    if not isinstance(priority, Real) or math.isnan(priority):
        raise InvalidValueError(f"expected a number, got {priority!r}", key=("priority",))
    is_function = isinstance(processor, FunctionSystem)
    function = getattr(processor, "function" if is_function else "process")
    wanted = ("world", "dt") if is_function else ("dt",)
    check_plain(function, f"the system {system_name(processor)}")
    try:
        inspect.signature(function, follow_wrapped=False).bind(*wanted)
    except TypeError:
        takes = "take (world, dt)" if is_function else "have process(self, dt)"
        raise InvalidValueError(f"the system {system_name(processor)} must {takes}") from None
    except ValueError:
        pass  # a built-in callable need not have a signature


def system_name(processor: esper.Processor) -> str:
    """What to call a system in messages and timings."""
    named = processor.function if isinstance(processor, FunctionSystem) else type(processor)
    return getattr(named, "__name__", type(named).__name__)


@calls_users
def process_timed(processors: Iterable[esper.Processor], dt: float, timings: dict[str, float]) -> None:
    """Run `processors`, and leave in `timings` the seconds that each took."""
    timings.clear()
    for processor in processors:
        began, name = perf_counter(), system_name(processor)
        processor.process(dt)
        timings[name] = timings.get(name, 0) + perf_counter() - began
