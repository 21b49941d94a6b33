"""What a world is before any plugin: a store, a clock and systems."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

import esper
import numpy as np

from ecs_sprites.colors import Rgba, parse_color
from ecs_sprites.ecs.catalog import Plugins
from ecs_sprites.ecs.component import Component
from ecs_sprites.ecs.esper_link import ENTERED, leave_links
from ecs_sprites.ecs.handles import Row, Rows
from ecs_sprites.ecs.pausing import CURRENT
from ecs_sprites.ecs.plugin import RESUMING, STEPPING, Plugin
from ecs_sprites.ecs.resource import Clock, Random, Resource, Settings
from ecs_sprites.ecs.schedule import (
    FunctionSystem,
    Schedule,
    calls_users,
    check_system,
    cut_a_change_short,
    process_timed,
)
from ecs_sprites.ecs.setup import Setup
from ecs_sprites.ecs.store import Store
from ecs_sprites.ecs.table import refuse_old_writes
from ecs_sprites.ecs.vector import Pair
from ecs_sprites.errors import InvalidValueError, UnknownNameError, UsageError, under_key
from ecs_sprites.spec import RGBA, Keys, ListOf, Number
from ecs_sprites.timebase import MAX_SPEED, RATE_ONE, TICKS_PER_SECOND, ticks_nearest

if TYPE_CHECKING:
    from ecs_sprites.hints import Color

_System = TypeVar("_System", bound=Callable[[Any, float], object] | esper.Processor)
_Resource = TypeVar("_Resource", bound=Resource)
SETTINGS_SPEC = Keys(
    {
        "size": ListOf(Number(1, 32768, whole=True), 2, doc="Width and height in logical pixels."),
        "seed": Number(0, whole=True, doc="Seeds every random value."),
        "step_rate": Number(1, 100_000, doc="Fixed steps a second; 60 by default."),
        "time_scale": Number(0, MAX_SPEED, doc="A factor on the time of every step."),
        "hit_stop": Number(0, 10**9, doc="Seconds for which time stands still at first."),
    }
)


class Backdrop(Settings):
    """The background, once play has changed it. The setup's is no state, so that a patch can change that."""

    state_key, STATE_SPEC = "background", Keys({"color": RGBA})
    DEFAULTS: ClassVar[dict[str, Any]] = {"color": None}


class BaseWorld:
    """The part of `World` that names no plugin."""

    _plugins: ClassVar[Plugins]
    _handle_types: ClassVar[tuple[type[Row], type[Rows]]]

    def __init__(
        self,
        size: tuple[int, int] = (640, 360),
        seed: int = 0,
        *,
        background: Color = "#000000",
        title: str = "ecs_sprites",
        step_rate: float = 60,
        plugins: Iterable[Plugin] = (),
    ) -> None:
        """`size` is the view in logical pixels, and `step_rate` the fixed steps in a second.

        `plugins` are a game's own, beside the built-in ones.
        """
        SETTINGS_SPEC.check({"size": size, "seed": seed, "step_rate": step_rate})
        size = int(size[0]), int(size[1])
        self._store = Store(self._plugins.plus(plugins), size, int(seed), step_rate, self._handle_types)
        self._store.world = weakref.ref(self)
        self._clock = self._store.resource(Clock)
        self.background = background
        self.title = title
        """The window's caption."""
        self._schedule = self._store.schedule = Schedule(self._store)
        for plugin in list(self._store.used):
            self._schedule.add(plugin)
        for plugin in self._store.plugins.added:
            self._store.register(*plugin.components)
            for kind in plugin.resources:
                self._store.resource(kind)

    @property
    def size(self) -> Pair[int]:
        """The view's width and height in logical pixels."""
        return Pair(self._store.size)

    @property
    def background(self) -> Rgba:
        """The colour behind all sprites, as RGBA. Any colour may be assigned."""
        return self._store.resource(Backdrop).values["color"] or self._background

    @background.setter
    def background(self, color: Color) -> None:
        with under_key("background"):
            rgba = parse_color(color)
        self._store.resource(Backdrop).update({"color": rgba if self.steps else None})
        if not self.steps:
            self._background = rgba

    @property
    def step_rate(self) -> float:
        """Fixed steps a second."""
        return self._store.step_rate

    @property
    def time(self) -> float:
        """World time in seconds."""
        return self._clock.now / TICKS_PER_SECOND

    @property
    def steps(self) -> int:
        """How many steps have been taken."""
        return self._clock.steps

    @property
    def time_scale(self) -> float:
        """A factor, from 0 to 1000, on the `dt` of every step, for all systems."""
        return self._clock.rate / RATE_ONE

    @time_scale.setter
    def time_scale(self, scale: float) -> None:
        SETTINGS_SPEC.check({"time_scale": scale})
        self._clock.rate = round(float(scale) * RATE_ONE)

    def hit_stop(self, seconds: float) -> None:
        """Stop world time for the next `seconds` of steps, in which systems get a `dt` of 0.

        If two overlap, time resumes when both have ended. `time_scale` does not change how long it lasts.
        """
        self._clock.frozen = max(self._clock.frozen, ticks_nearest(seconds, "seconds"))

    @property
    def random(self) -> np.random.Generator:
        """The seeded generator. Snapshots include it, so a game that draws from it replays exactly.

        Random ranges and choices take nothing from it, and in a plugin's systems it is the plugin's own.
        """
        return self._store.resource(Random).generator

    def resource(self, kind: type[_Resource]) -> _Resource:
        """This world's instance of the resource class `kind`, which one of its plugins must list."""
        if kind not in self._store.resources or not self._store.plugins.owner_of(kind):
            name = getattr(kind, "__name__", kind)
            raise UnknownNameError(f"{name} is no resource of this world; pass its plugin in plugins=[...]")
        return self._store.resources[kind]

    def register(self, *components: type[Component]) -> None:
        """Make array components known by their class names, for scenes and saved worlds."""
        for component in components:
            if not (isinstance(component, type) and issubclass(component, Component)):
                raise InvalidValueError(f"expected a subclass of Component, got {component!r}")
        self._store.register(*components)

    def __contains__(self, name: object) -> bool:
        uid = self._store.uid_named.get(name) if isinstance(name, str) else None
        return uid is not None and not self._store.link.frees_name(uid)

    def __iter__(self) -> Iterator[str]:
        """The names of the named entities and groups."""
        return iter([name for name in self._store.uid_named if name in self])

    @property
    def entity_count(self) -> int:
        """How many entities have array components, counting each member of a group."""
        gone = self._store.link.unseen()
        return self._store.entity_count() - (0 if gone is None else len(gone))

    def activate(self) -> AbstractContextManager[None]:
        """A context in which this is esper's current world, as it is during a step."""
        return self._store.link

    def add_system(self, system: _System, priority: int | None = None) -> _System:
        """Add a function of ``(world, dt)`` or an `esper.Processor`.

        It returns the system, so you can use it as a decorator.
        Higher priorities run first. The default, 0, is before motion (-200) and animation (-300).
        """
        if not isinstance(system, esper.Processor) and (isinstance(system, type) or not callable(system)):
            raise InvalidValueError(f"expected a function or an instance of esper.Processor, got {system!r}")
        processor = system if isinstance(system, esper.Processor) else FunctionSystem(self, system)
        priority = processor.priority if priority is None else priority
        check_system(processor, priority)
        with self._store.link:
            esper.add_processor(processor, priority)
        return system

    def remove_system(self, system: Callable[..., object] | esper.Processor) -> None:
        """Remove a function or processor that was added."""
        for processor in self._store.link.processors:
            is_its = isinstance(processor, FunctionSystem) and processor.function == system
            if is_its or processor is system:
                return self._store.link.remove_processor(processor)
        raise UnknownNameError(f"{system!r} is not one of this world's systems")

    def step(self, dt: float | None = None) -> None:
        """Run every system for `dt` seconds (one fixed step by default) times `time_scale`."""
        depth, thread = 0, CURRENT.thread
        thread.before_step()
        try:
            with self._store.link:
                depth, self._store.thread = len(ENTERED), thread
                self._step(dt)
        except BaseException:
            if depth:
                leave_links(depth - 1)
            raise

    @calls_users
    def _step(self, dt: float | None) -> None:
        store, clock = self._store, self._clock
        ticks, carry = clock.scaled(given := ticks_nearest(1 / store.step_rate if dt is None else dt))
        if store.stepping:
            raise UsageError("a world cannot be stepped from inside its own step")
        if store.old_views:
            refuse_old_writes(store.old_views)
        if store.interrupted:
            store.send(RESUMING)
            store.interrupted = False
        if len(store.generations) == 1:
            store.resource(Setup).end()
            store.begin_generation()  # only what was spawned before the first step is the same in every run
        elif len(store.generations) > store.generations_room:
            store.prune_generations()
        for hook in store.hooks[STEPPING]:
            hook(store, dt, ticks)
        if clock.frozen:
            clock.frozen = max(clock.frozen - given, 0)
        dt, clock.carry = ticks / TICKS_PER_SECOND, carry
        try:
            store.link.sweep()
            store.stepping = True
            if store.timings is None:
                for processor in self._schedule.for_step():
                    processor.process(dt)
            else:
                process_timed(self._schedule.for_step(), dt, store.timings)
            store.stepping = False
            store.link.sweep()
        except BaseException as error:
            store.stepping = False
            store.interrupted |= cut_a_change_short(error)
            raise
        if store.old_views:
            refuse_old_writes(store.old_views)

    def close(self) -> None:
        """Despawn everything and free the GL objects now, without waiting for the garbage collector."""
        for resource in list(self._store.resources.values()):
            resource.close()
        self._store.clear()
        self._store.link.refill((), 1)
        self._store.interrupted = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<World {self.size[0]}x{self.size[1]}: {self.entity_count} entities at {self.time:g} s>"


def plugins_of(kind: type[BaseWorld]) -> Plugins:
    """The plugins that worlds of that class have."""
    return kind._plugins
