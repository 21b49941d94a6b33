"""The part of `World` that holds sprites, entities and systems, and makes time pass."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from time import perf_counter
from types import MappingProxyType
from typing import Any, Self

import esper
import numpy as np

from ecs_sprites.animation.library import Library
from ecs_sprites.assets.sprite import SpriteDef
from ecs_sprites.colors import Rgba, parse_color
from ecs_sprites.components import Animator, Motion, SpriteRef, Transform
from ecs_sprites.components.layers import Layer, Layers
from ecs_sprites.errors import InvalidValueError, UnknownNameError, UsageError, suggest, under_key
from ecs_sprites.spec import Keys, ListOf, Number
from ecs_sprites.storage.component import Component
from ecs_sprites.storage.resource import Clock, Random
from ecs_sprites.storage.store import Store
from ecs_sprites.systems.animation import AnimationSystem
from ecs_sprites.systems.base import System
from ecs_sprites.systems.events import EventSystem
from ecs_sprites.systems.motion import MotionSystem
from ecs_sprites.timebase import MAX_SPEED, RATE_ONE, TICKS_PER_SECOND, ticks_nearest
from ecs_sprites.world.entities import Block, Entity, Group
from ecs_sprites.world.parts import checked_count, gather_parts

SETTINGS_SPEC = Keys(
    {
        "size": ListOf(Number(1, 32768, whole=True), 2, doc="Width and height in logical pixels."),
        "seed": Number(0, whole=True, doc="Seeds every random value."),
        "step_rate": Number(1, 100_000, doc="Fixed steps a second; 60 by default."),
        "time_scale": Number(0, MAX_SPEED, doc="A factor on the time of every step."),
    }
)


class FunctionSystem(esper.Processor):
    """A function of the world and dt, as a processor."""

    def __init__(self, world: WorldCore, function: Callable[[Any, float], Any]) -> None:
        self.world, self.function = world, function

    def process(self, dt: float) -> None:
        self.function(self.world, dt)


def system_name(processor: esper.Processor) -> str:
    """What to call a system in messages and timings."""
    named = processor.function if isinstance(processor, FunctionSystem) else type(processor)
    return getattr(named, "__name__", type(named).__name__)


class WorldCore:
    """The base of `World`'s parts. Each part lists the built-in systems that it needs in `_SYSTEMS`."""

    _SYSTEMS: tuple[type[System], ...] = (MotionSystem, AnimationSystem, EventSystem)

    def __init__(
        self,
        size: tuple[int, int] = (640, 360),
        seed: int = 0,
        *,
        background: Any = "#000000",
        title: str = "ecs_sprites",
        step_rate: float = 60,
    ) -> None:
        """`size` is the view in logical pixels, and `step_rate` the fixed steps in a second."""
        SETTINGS_SPEC.check({"size": size, "seed": seed, "step_rate": step_rate})
        self._store = Store((int(size[0]), int(size[1])), int(seed), step_rate, Entity, Group)
        self._clock = self._store.resource(Clock)
        self._timings: dict[str, float] | None = None
        """Seconds that each system took in the last step, kept while this is not None."""
        self.background = background
        self.title = title
        """The window's caption."""
        kinds = dict.fromkeys(kind for part in type(self).__mro__ for kind in vars(part).get("_SYSTEMS", ()))
        self._systems: dict[type, Any] = {kind: kind(self._store) for kind in kinds}
        with self._store.link:
            for system in self._systems.values():
                esper.add_processor(system, system.priority)

    @property
    def size(self) -> tuple[int, int]:
        """The view's width and height in logical pixels."""
        return self._store.size

    @property
    def background(self) -> Rgba:
        """The colour behind all sprites, as RGBA. Any colour may be assigned."""
        return self._background

    @background.setter
    def background(self, color: Any) -> None:
        with under_key("background"):
            self._background = parse_color(color)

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

    @property
    def random(self) -> np.random.Generator:
        """The seeded generator. Snapshots include it, so a game that draws from it replays exactly."""
        return self._store.resource(Random).generator

    @property
    def sprites(self) -> Mapping[str, SpriteDef]:
        """The sprites, by name."""
        library = self._store.resource(Library)
        return MappingProxyType(dict(zip(library.names, library.sprites, strict=True)))

    def add_sprite(self, name: str, sprite: SpriteDef) -> SpriteDef:
        """Make `sprite` available under `name`, at any time, and return it as the world has it."""
        return self._store.resource(Library).add(name, sprite)

    @property
    def layers(self) -> Mapping[str, Layer]:
        """The named layers."""
        return MappingProxyType(self._store.resource(Layers).named)

    def add_layer(self, name: str, **options: Any) -> Layer:
        """Name a layer. Options: `order` (by default above the last), `y_sort`, `parallax`, `screen`."""
        return self._store.resource(Layers).add(name, **options)

    def register(self, *components: type[Component]) -> None:
        """Make array components known by their class names, for scenes and saved worlds."""
        for component in components:
            if not (isinstance(component, type) and issubclass(component, Component)):
                raise InvalidValueError(f"expected a subclass of Component, got {component!r}")
        self._store.register(*components)

    def spawn(self, sprite: Any = None, *components: Any, name: str | None = None, **options: Any) -> Entity:
        """Make one entity that shows `sprite` (None for an invisible one with a position).

        `options` are starting values for the built-in components, such as `position` and `action`. Any number
        may be ``{"min": ..., "max": ...}`` or ``{"choice": [...]}``. `components` are the user's own.
        """
        parts, plain = _sprite_parts(sprite, components, options)
        entity = self._store.create_row(parts, name)
        self._store.link.register(entity, [*plain, *(c for c in components if isinstance(c, Component))])
        return entity

    def spawn_many(
        self,
        sprite: Any,
        count: int,
        *components: Any,
        name: str | None = None,
        static: bool = False,
        **options: Any,
    ) -> Group:
        """Make a group of `count` entities, as `spawn` does. An option may have a value for each member.

        `static` declares that they seldom change: they play no action unless one is given, and only those in
        view are drawn.
        """
        parts, plain = _sprite_parts(sprite, components, options)
        group = self._store.create_group(parts, checked_count(count), name, bool(static))
        self._store.link.register(group, plain)
        return group

    def __getitem__(self, name: str) -> Any:
        """The `Entity` or `Group` called `name`."""
        if name not in self:
            raise UnknownNameError(f"no entity is called {name!r}{suggest(name, self._store.serial_named)}")
        return self._store.handle(self._store.serial_named[name])

    def __contains__(self, name: object) -> bool:
        serial = self._store.serial_named.get(name) if isinstance(name, str) else None
        return serial is not None and not self._store.link.is_dying(serial)

    def __iter__(self) -> Iterator[str]:
        """The names of the named entities and groups."""
        return iter([name for name in self._store.serial_named if name in self])

    @property
    def entity_count(self) -> int:
        """How many entities have array components, counting each member of a group."""
        self._store.link.sweep()
        return self._store.entity_count()

    def entity(self, id: int) -> Any:
        """The `Entity` or `Group` of an esper id."""
        held = self._store.link.entities.get(id)
        if held is None or held.handle is None:
            raise UnknownNameError(f"esper entity {id!r} does not exist here or has no array component")
        return held.handle

    def query(self, *components: Any, without: Any = ()) -> Iterator[tuple[Any, ...]]:
        """For each block of entities that have all of `components`, a tuple of array views of them.

        `Entity` among them gives the `Block` itself. `without` is a component, or several, to leave out.
        """
        excluded = tuple(without) if isinstance(without, Iterable) else (without,)
        needed = tuple(kind for kind in components if kind is not Entity)
        for kind in (*needed, *excluded):
            if not (isinstance(kind, type) and issubclass(kind, Component)):
                raise InvalidValueError(f"{kind!r} is not an array component; query plain ones through esper")
        store = self._store
        store.link.sweep()
        blocks = [
            Block(store, -1, -1, table) if table.serial is None else store.handle(table.serial)
            for table in store.tables_with(*needed)
            if not any(kind in table.components for kind in excluded)
        ]
        return (
            tuple(block if kind is Entity else block._view(kind) for kind in components)
            for block in blocks
            if block._found()
        )

    def activate(self) -> AbstractContextManager[None]:
        """A context in which this is esper's current world, as it is during a step."""
        return self._store.link

    def add_system(self, system: Any, priority: int | None = None) -> Any:
        """Add a function of ``(world, dt)``, or an `esper.Processor`, and return it; so it can decorate.

        Higher priorities run first. The default, 0, is before motion (-200) and animation (-300).
        """
        if not isinstance(system, esper.Processor) and (isinstance(system, type) or not callable(system)):
            raise InvalidValueError(f"expected a function or an instance of esper.Processor, got {system!r}")
        processor = system if isinstance(system, esper.Processor) else FunctionSystem(self, system)
        with self._store.link:
            esper.add_processor(processor, processor.priority if priority is None else priority)
        return system

    def remove_system(self, system: Any) -> None:
        """Remove a function or processor that was added."""
        for processor in self._store.link.processors:
            if processor is system or (
                isinstance(processor, FunctionSystem) and processor.function == system
            ):
                self._store.link.remove_processor(processor)
                return
        raise UnknownNameError(f"{system!r} is not one of this world's systems")

    def step(self, dt: float | None = None) -> None:
        """Run every system for `dt` seconds (one fixed step by default) times `time_scale`."""
        store, clock = self._store, self._clock
        ticks, carry = clock.scaled(ticks_nearest(1 / store.step_rate if dt is None else dt))
        self._systems[AnimationSystem].check(ticks)
        if store.stepping:
            raise UsageError("a world cannot be stepped from inside its own step")
        if len(store.lineage) == 1:
            store.branch()  # only what was spawned before the first step is the same in every run
        dt, clock.carry, timings = ticks / TICKS_PER_SECOND, carry, self._timings
        with store.link:
            store.link.sweep()
            store.stepping = True
            try:
                if timings is None:
                    for processor in tuple(store.link.processors):
                        processor.process(dt)
                else:
                    _process_timed(tuple(store.link.processors), dt, timings)
            finally:
                store.stepping = False
            store.link.sweep()

    def close(self) -> None:
        """Despawn everything and free the GL objects now, not when the garbage collector comes."""
        for resource in list(self._store.resources.values()):
            resource.close()
        self._store.clear()
        self._store.link.refill((), 1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return (
            f"<World {self.size[0]}x{self.size[1]}: {self._store.entity_count()} entities at {self.time:g} s>"
        )


def _process_timed(processors: tuple[esper.Processor, ...], dt: float, timings: dict[str, float]) -> None:
    timings.clear()
    for processor in processors:
        began, name = perf_counter(), system_name(processor)
        processor.process(dt)
        timings[name] = timings.get(name, 0) + perf_counter() - began


def _sprite_parts(sprite: Any, components: tuple[Any, ...], options: dict[str, Any]) -> tuple[Any, list[Any]]:
    parts, plain = gather_parts(components, options if sprite is None else {**options, "sprite": sprite})
    for kind in (Transform, Motion, SpriteRef, Animator) if SpriteRef in parts else (Transform, Motion):
        parts.setdefault(kind, {})
    return parts, plain
