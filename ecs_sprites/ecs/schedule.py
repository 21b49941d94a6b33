"""When systems run, and what the built-in ones share."""

from __future__ import annotations

import inspect
import math
import traceback
from bisect import bisect, insort
from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import IntEnum
from numbers import Real
from operator import length_hint
from time import perf_counter
from types import CodeType
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import esper

from ecs_sprites.ecs.resource import USERS, Random, Resource
from ecs_sprites.errors import InvalidValueError, UsageError

if TYPE_CHECKING:
    from ecs_sprites.ecs.plugin import Plugin
    from ecs_sprites.ecs.store import Store

F = TypeVar("F", bound=Callable[..., Any])
_CALLERS: set[CodeType] = set()
_PLAIN = "a step calls plain functions, and would never run its code"


class Phase(IntEnum):
    """The parts of a step, in order, as esper's priorities. Users' systems have 0 by default."""

    BEGIN = 1_000_000
    """Before anything else."""
    INPUT = 1000
    """Keys that were pressed since the last step take effect."""
    UPDATE = 0
    """A game's own logic."""
    TWEENS = -100
    """Tweened values are set."""
    STEERING = -150
    """Flow fields set velocities."""
    DRAG = -160
    """Drag slows velocities."""
    STEERED = -170
    """Crowds keep apart, and sprites face their velocity."""
    BEFORE_MOTION = -190
    """Velocities are final, but for knocks and solids."""
    MOTION = -200
    """Positions move."""
    AFTER_MOTION = -210
    """Everything has moved, and solids have stopped it."""
    EMISSION = -250
    """Emitters make particles."""
    ANIMATION = -300
    """The clock moves here."""
    TIMERS = -325
    """Timers come due."""
    EXPIRY = -350
    """Lifetimes run out."""
    HIERARCHY = -400
    """Children follow their parents."""
    CAMERA = -500
    """Cameras follow their targets."""
    EVENTS = -1000
    """Events are published, and handlers run."""


class System(esper.Processor, Resource):
    """A plugin's system that keeps something between steps. A world has one of each, as of any resource."""

    wakes_for: ClassVar[tuple[type, ...] | None] = None
    """Unless it is None, it joins the steps only once a table has one of these components, or on `wake`."""
    rank: tuple[int, int]
    """Its plugin's place and its own there, which order the systems of one phase."""


class TimeCheck(System):
    """Comes first, so that a call of `esper.process` with no time is refused before any system has run."""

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
        if (result := self.function(self.world, dt)) is not None:
            check_result(self.function, result)


def check_result(function: Any, result: object) -> None:
    """Refuse what a user's function returned, if that is code which has yet to run."""
    if inspect.isgenerator(result) or inspect.iscoroutine(result):
        result.close()
        name, kind = getattr(function, "__name__", type(function).__name__), type(result).__name__
        raise UsageError(f"{name} returned a {kind}, whose code would never run; world.start runs a script")


def check_plain(function: Any, what: str) -> None:
    """Refuse a system or handler that is async or has `yield` in it, as calling it runs none of its code."""
    for each in (function, type(function).__call__):
        if inspect.iscoroutinefunction(each) or inspect.isasyncgenfunction(each):
            raise InvalidValueError(f"{what} is async; {_PLAIN}")
        if inspect.isgeneratorfunction(each):
            raise InvalidValueError(f"{what} has yield in it; {_PLAIN}; world.start runs a script")


class PluginFunction(System):
    """A plugin's function of the world and dt. Meanwhile, random numbers come from the plugin's stream."""

    def __init__(self, store: Store, function: Callable[[Any, float], Any], stream: str) -> None:
        super().__init__(store)
        self.function, self._stream, self._random = function, stream, store.resource(Random)

    @calls_users
    def process(self, dt: float) -> None:
        with self._random.drawn_by(self._stream):
            check_result(self.function, self.function(self.store.world(), dt))


def phases_of(systems: Mapping[float, Iterable[Any]]) -> dict[Any, float]:
    """Each of a plugin's systems, checked, with its priority."""
    if not isinstance(systems, Mapping):
        raise InvalidValueError("expected functions by phase: {es.Phase.UPDATE: [function]}")
    found = {}
    for phase, each in systems.items():
        if isinstance(phase, bool) or not isinstance(phase, int | float) or math.isnan(phase):
            raise InvalidValueError(f"expected an es.Phase, got {phase!r}")
        for system in each if isinstance(each, Iterable) else (each,):
            if not (isinstance(system, type) and issubclass(system, System)):
                if isinstance(system, type) or not callable(system):
                    raise InvalidValueError(f"expected a function, got {system!r}")
                check_system(FunctionSystem(None, system), phase)
            if system in found:
                raise InvalidValueError(f"{system!r} is listed twice")
            found[system] = phase
    return found


class Schedule:
    """A world's systems in the order that they run, which is esper's own list of them."""

    def __init__(self, store: Store) -> None:
        self._store, self._processors = store, store.link.processors
        self._steps: list[esper.Processor] = []
        self._rest: Iterator[esper.Processor] = iter(())
        self.waiting: dict[type, tuple[float, tuple[int, int]]] = {}
        """The systems of plugins in use that have had nothing to do yet, each with its priority and rank."""

    def add(self, plugin: Plugin) -> None:
        """Take a plugin's systems."""
        for place, (system, priority) in enumerate(plugin.systems.items()):
            rank = (self._store.plugins.rank_of(plugin), place)
            if not isinstance(system, type):
                self._insert(PluginFunction(self._store, system, USERS + plugin.name), priority, rank)
            else:
                self.waiting[system] = (priority, rank)
        self.wake([system for system in self.waiting if system.wakes_for is None])  # type: ignore[attr-defined]

    def wake(self, systems: Iterable[type]) -> None:
        """Have `systems` run in every step from now on. That includes this one, if their phase is to come."""
        for kind in systems:
            if (place := self.waiting.pop(kind, None)) is not None:
                self._insert(self._store.resource(kind), *place)

    def for_step(self) -> Iterator[esper.Processor]:
        """The systems of one step. A user's that is added meanwhile waits for the next."""
        self._steps = self._processors[1:]  # no TimeCheck
        self._rest = iter(self._steps)
        return self._rest

    def _insert(self, system: System, priority: Any, rank: tuple[int, int]) -> None:
        def order(each: esper.Processor) -> tuple[float, tuple[float, ...]]:
            return -each.priority, each.rank if isinstance(each, System) else (math.inf,)

        system.priority, system.rank = priority, rank
        insort(self._processors, system, key=order)
        place = bisect(self._steps, order(system), key=order)
        if self._store.stepping and place >= len(self._steps) - length_hint(self._rest):
            self._steps.insert(place, system)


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
    named = processor.function if isinstance(processor, FunctionSystem | PluginFunction) else type(processor)
    return getattr(named, "__name__", type(named).__name__)


@calls_users
def process_timed(processors: Iterable[esper.Processor], dt: float, timings: dict[str, float]) -> None:
    """Run `processors`, and leave in `timings` the seconds that each took."""
    timings.clear()
    for processor in processors:
        began, name = perf_counter(), system_name(processor)
        processor.process(dt)
        timings[name] = timings.get(name, 0) + perf_counter() - began
