"""Copying and pickling a whole world: its state as a snapshot, and then its code."""

import dis
import inspect
import io
import pickle
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import esper

from ecs_sprites.ecs.component import Component, contents_of
from ecs_sprites.ecs.handles import Handle, store_of
from ecs_sprites.ecs.pausing import one_moment
from ecs_sprites.ecs.schedule import FunctionSystem, System, system_name
from ecs_sprites.ecs.setup import Setup, SetupRecord
from ecs_sprites.ecs.store import Store
from ecs_sprites.ecs.world import BaseWorld
from ecs_sprites.errors import EcsSpritesWarning, SaveError, UsageError
from ecs_sprites.state.graphs import Copier
from ecs_sprites.state.snapshot import Snapshot, restore, take_snapshot


class Code(NamedTuple):
    """All that a world has beyond its state. It may refer to the world and to its entities."""

    attributes: dict[str, Any]
    systems: list[tuple[Any, int]]
    handlers: list[tuple[str, Any]]
    """Those of esper's events."""
    resources: dict[type, Any]
    handles: dict[int, Handle]


def copy_world(world: BaseWorld, memo: dict[Any, Any]) -> Any:
    """`copy.deepcopy` of a world."""
    with one_moment(store := store_of(world)):
        code = _code(world)
        twin = memo[id(world)] = _world_from(*_arguments(world))
        memo[id(store)], copier = store_of(twin), Copier(memo)
        for name, each in _named(code):
            try:
                copier.copy(each)
            except Exception as error:
                raise SaveError(f"{name} cannot be copied: {error}") from error
        give_code(twin, copier.copy(code))
    return twin


def reduce_world(world: BaseWorld) -> tuple[Any, ...]:
    """What pickle makes a world from. The world then takes its `Code` in ``__setstate__``."""
    with one_moment(store_of(world)):
        code, arguments = _code(world), _arguments(world)
    for name, each in _named(code):
        try:
            _Trial(io.BytesIO()).dump(each)
        except Exception as error:
            raise SaveError(f"{name} cannot be pickled: {error}") from error
    return _world_from, arguments, code


def give_code(world: BaseWorld, code: Code) -> None:
    """Finish a copy."""
    store = store_of(world)
    vars(world).update(code.attributes)
    store.resource(Setup).handles = code.handles
    for system, priority in code.systems:
        world.add_system(system, priority)
    with store.link:
        for name, handler in code.handlers:
            esper.set_handler(name, handler)
    for kind, each in code.resources.items():
        store.resource(kind).set_code(each)


class _Trial(pickle.Pickler):
    """Pickles one piece of a world, and stops at the world."""

    def persistent_id(self, value: Any) -> Any:
        return 0 if isinstance(value, Store | BaseWorld) else None


def _arguments(world: BaseWorld) -> tuple[Any, ...]:
    store, setup = store_of(world), store_of(world).resource(Setup)
    if store.stepping:
        raise UsageError("a world cannot be copied during its own step; take a snapshot there")
    settings = store.size, store.seed, store.step_rate, store.plugins.added
    classes = list(store.components.values())
    return type(world), settings, classes, setup.record(), setup.definitions(), take_snapshot(store)


def _world_from(
    kind: type[BaseWorld],
    settings: tuple[Any, ...],
    classes: list[type[Component]],
    record: SetupRecord,
    defined: dict[str, Any],
    snapshot: Snapshot,
) -> BaseWorld:
    world = kind.__new__(kind)  # a subclass's constructor may take other arguments
    BaseWorld.__init__(world, settings[0], settings[1], step_rate=settings[2], plugins=settings[3])
    store, setup = store_of(world), store_of(world).resource(Setup)
    store.register(*classes)
    setup.own, setup.defined = record, defined
    restore(store, snapshot)
    return world


def _code(world: BaseWorld) -> Code:
    store, setup = store_of(world), store_of(world).resource(Setup)
    resources = {kind: each.get_code() for kind, each in list(store.resources.items())}
    systems = [each for each in store.link.processors if not isinstance(each, System)]
    code = Code(
        {name: x for name, x in vars(world).items() if x is not store and x is not store.schedule},
        [(each.function if isinstance(each, FunctionSystem) else each, each.priority) for each in systems],
        store.link.event_handlers(),
        {kind: each for kind, each in resources.items() if each is not None},
        setup.handles if setup.own else dict(store.link.handles),
    )
    for name, each in _named(code):
        if held := _held_names(each, store):
            advice = "use the world that it is given, and world[name]"
            message = f"{name} refers to {held[0]!r} of the original world, also in the copy; {advice}"
            warnings.warn(message, EcsSpritesWarning, stacklevel=5)
    return code


def _named(code: Code) -> Iterator[tuple[str, Any]]:
    for system, _ in code.systems:
        processor = system if isinstance(system, esper.Processor) else FunctionSystem(None, system)
        yield f"the system {system_name(processor)}", system
    held = [part for each in code.resources.values() for item in each for part in item if callable(part)]
    for handler in (*(handler for _, handler in code.handlers), *held):
        yield f"the handler {getattr(handler, '__name__', type(handler).__name__)}", handler
    for name, value in code.attributes.items():
        yield f"the attribute {name}", value


def _held_names(function: Any, store: Store) -> list[str]:
    """The outer variables through which a function reaches the world. Functions are shared, never copied."""
    if not inspect.isfunction(function):
        return []
    steps = dis.get_instructions(function)
    names = {s.argval: function.__globals__.get(s.argval) for s in steps if s.opname == "LOAD_GLOBAL"}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # it has no value yet
            names[name] = cell.cell_contents
    owners = {name: contents_of(x) if isinstance(x, Component) else x for name, x in names.items()}
    return [name for name, x in owners.items() if isinstance(x, Handle | BaseWorld) and store_of(x) is store]
