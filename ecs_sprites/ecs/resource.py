"""State that a world has one of, such as its clock."""

from __future__ import annotations

import copy
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

import numpy as np

from ecs_sprites.ecs.vector import Pair
from ecs_sprites.errors import SaveError, UnknownNameError, UsageError, suggest
from ecs_sprites.kernels.access import Accessor
from ecs_sprites.spec import Spec
from ecs_sprites.timebase import RATE_ONE

if TYPE_CHECKING:
    from ecs_sprites.ecs.field import Field
    from ecs_sprites.ecs.store import Store

R = TypeVar("R", bound="Resource")
USERS = "user:"
"""What the `state_key` of a game's own resource starts with."""


class Tweenable:
    """What `World.tween` takes beside entities: a camera, the lighting or a game's own resource."""

    __slots__ = ()
    _settings: Any


class Resource(Tweenable):
    """Subclass this with `Field` attributes for what a world has one of, and list it in a `Plugin`.

    ``world.resource(Wind).speed`` reads a field, and assigning writes it. The fields are in snapshots, hashes
    and saves. An attribute whose name starts with an underscore is a cache, which is in none of them.

    A resource with other state gives `get_state` and `set_state`. Making it must not change the hash, so
    `get_state` returns None for as long as it is as new.
    """

    state_key: ClassVar[str] = ""
    may_keep: ClassVar[bool] = False
    """Whether `World.load` can be told to leave it alone: neither rows nor other resources depend on it."""

    def __init_subclass__(cls) -> None:
        has_fields = any(isinstance(each, Accessor) for each in vars(cls).values())
        if has_fields or not cls.__module__.startswith("ecs_sprites."):
            _declare(cls)

    def __init__(self, store: Store | None = None, **fields: object) -> None:
        if store is not None:
            self.store: Store = store
        if fields or "store" not in vars(self):
            name = type(self).__name__
            raise UsageError(f"each world makes its own {name}; set the fields of world.resource({name})")

    def get_state(self) -> Any:
        """Plain data (JSON's types and arrays) that later changes leave alone; None if as new."""
        raise NotImplementedError

    def set_state(self, state: Any) -> None:
        """Go back to what `get_state` returned, keeping no mutable part of it. Rows are already in place."""
        raise NotImplementedError

    def prepare(self, state: Any) -> None:
        """Before a restore changes anything: refuse `state`, or add what its rows need."""

    def fits(self, state: Any) -> bool:
        """Whether `state` numbers things as this world does. If not, a restore matches them by name."""
        return True

    def without_art(self, state: Any) -> Any:
        """`state` for a save that leaves out pixels and sounds, which the game that loads it will have."""
        return state

    def without(self, state: Any, names: Collection[str]) -> Any:
        """As `without_art`, for the art of those names alone."""
        return {name: each for name, each in state.items() if name not in names} or None

    def get_code(self) -> list[tuple[Any, ...]] | None:
        """For a copy of the world, what it holds that is not state, such as the user's functions."""
        return None

    def set_code(self, code: list[tuple[Any, ...]]) -> None:
        """Take what `get_code` gave, once the state is in place."""

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self.store).resource, (self.store, type(self))

    def to_plain(self, state: Any) -> Any:
        """`state` as a file holds it, where it has objects that are shared and never changed."""
        return state

    def from_plain(self, data: Any) -> Any:
        """The reverse of `to_plain`. The file may be damaged."""
        return data

    def hashed_state(self) -> Any:
        """The part of the state that `state_hash` covers."""
        return self.get_state()

    def close(self) -> None:
        """Free whatever the garbage collector would be slow to."""


def resource_behind(target: Tweenable) -> Resource:
    """A game's own resource itself, or the settings of a camera or the lighting."""
    return target if isinstance(target, Resource) else target._settings


def make_resource(kind: type[R], store: Store) -> R:
    """The ``__init__`` of a game's own takes no arguments, and that of a built-in one the store."""
    if not kind.state_key.startswith(USERS):
        return kind(store)
    made = kind.__new__(kind)
    made.store = store
    kind.__init__(made)
    return made


def without_defaults(fields: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any] | None:
    """State by field name, so that a field which is added later leaves saves and hashes as they were."""
    return {name: value for name, value in sorted(fields.items()) if value != defaults[name]} or None


class Settings(Resource):
    """Named values, each a number, string, flag, tuple or None."""

    DEFAULTS: ClassVar[dict[str, Any]] = {}
    STATE_SPEC: ClassVar[Spec]
    TWEENED: ClassVar[dict[str, Field]] = {}
    """The values that tweens can change, each with a field that gives its shape and range."""
    values: dict[str, Any]
    """Replaced on every change and never edited, so that its identity tells of a change."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.set_state(None)

    def current(self) -> Mapping[str, Any]:
        """The values that are in effect."""
        return self.values

    def update(self, changed: Mapping[str, Any]) -> None:
        """Take new values that have been checked."""
        self.values = {**self.values, **changed}

    def get_state(self) -> Any:
        changed = without_defaults(self.values, self.DEFAULTS) or {}
        return {k: list(v) if isinstance(v, tuple) else v for k, v in changed.items()} or None

    def set_state(self, state: Any) -> None:
        if state is not None:
            self.STATE_SPEC.check(state)
        given = {key: tuple(v) if isinstance(v, list) else v for key, v in (state or {}).items()}
        self.values = {**self.DEFAULTS, **given}


def setting(name: str, doc: str, *, is_pair: bool = True) -> Any:
    """A property that reads one of `_settings` and writes it through `set`. Two numbers may be a `Pair`."""

    def read(self: Any) -> Any:
        value = self._settings.values[name]
        is_two = is_pair and type(value) is tuple and len(value) == 2
        return Pair(value, partial(setattr, self, name)) if is_two else value

    return property(read, lambda self, value: self.set(**{name: value}), doc=doc)


_NEW_CLOCK = {"now": 0, "rate": RATE_ONE, "carry": 0, "steps": 0, "frozen": 0}


class Clock(Resource):
    """World time in ticks, and the scale between the caller's time and it."""

    state_key = "clock"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.set_state(None)

    def scaled(self, ticks: int) -> tuple[int, int]:
        """The world ticks that `ticks` are worth, and the fraction to carry to the next step."""
        return divmod(max(ticks - self.frozen, 0) * self.rate + self.carry, RATE_ONE)

    def get_state(self) -> Any:
        return without_defaults({name: getattr(self, name) for name in _NEW_CLOCK}, _NEW_CLOCK)

    def set_state(self, state: Any) -> None:
        state = {**_NEW_CLOCK, **(state or {})}
        self.now, self.rate, self.carry, self.steps, frozen = (int(state[name]) for name in _NEW_CLOCK)
        self.frozen = max(frozen, 0)
        """The caller's ticks that are left of a hit-stop."""

    def hashed_state(self) -> Any:
        # The same time cut into other steps is the same state.
        return without_defaults({**(self.get_state() or {}), "steps": 0}, _NEW_CLOCK)


class Random(Resource):
    """Seeded streams of random numbers. Each plugin and each field has its own, so none disturbs another."""

    state_key, may_keep = "random", True

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._seed, self._plugin, self._is_shared = store.seed, "", False
        self._generators: dict[str, np.random.Generator] = {}
        """Those that `World.random` has given, by plugin."""
        self._for_fields: dict[str, np.random.Generator] = {}
        self._drawn: dict[str, int] = {}
        """How many numbers each field's stream has given, which is all of its state."""

    @contextmanager
    def drawn_by(self, plugin: str) -> Iterator[None]:
        """A context in which all random numbers come from the streams of `plugin`."""
        outer, self._plugin = self._plugin, f"{self._plugin}/{plugin}"
        try:
            yield
        finally:
            self._plugin = outer

    @property
    def generator(self) -> np.random.Generator:
        """That of the running plugin, or else the game's."""
        return self._generator("" if self._is_shared else self._plugin)

    def units(self, shape: int | tuple[int, ...], field: str) -> np.ndarray:
        """Random numbers from 0 to 1 for the field of that name. A failed transaction takes them back."""
        self.store.will_change(self)
        if self._is_shared:
            return self.generator.random(shape)
        name = f"{self._plugin} {field}"
        drawn = self._drawn.get(name, 0)
        if name not in self._for_fields:
            self._for_fields[name] = np.random.Generator(self._seeded(name).advance(drawn))
        numbers = self._for_fields[name].random(shape)
        if numbers.size:
            self._drawn[name] = drawn + numbers.size
        return numbers

    def indices(self, below: int, count: int, field: str = "action") -> np.ndarray:
        """`count` random indices. They come from `random`, whose stream numpy has never changed."""
        return (self.units(count, field) * below).astype(np.intp)

    def get_state(self) -> Any:
        plugins = {name: each.bit_generator.state for name, each in self._generators.items() if name}
        streams = {"seed": self._seed, "plugins": plugins, "drawn": dict(self._drawn)}
        return {**self._generator("").bit_generator.state, **({} if self._is_shared else streams)}

    def hashed_state(self) -> Any:
        state = self.get_state()
        used = [each for each in state.get("plugins", {}).items() if each[1] != self._seeded(each[0]).state]
        return {**state, "plugins": dict(sorted(used)), "drawn": sorted(self._drawn.items())}

    def set_state(self, state: Any) -> None:
        states = {"": state, **state.get("plugins", {})} if state else {}
        seed, drawn = (state or {}).get("seed", self.store.seed), (state or {}).get("drawn", {})
        self._is_shared = bool(state) and "seed" not in state  # formats 1 and 2 hold one stream for all
        if seed != self._seed:
            self._seed, self._for_fields = abs(int(seed)), {}
        before, self._drawn = self._drawn, {name: int(count) for name, count in drawn.items()}
        for name, each in self._for_fields.items():
            each.bit_generator.advance(self._drawn.get(name, 0) - before.get(name, 0))  # type: ignore[attr-defined]
        for name in {*states, *self._generators}:
            self._generator(name).bit_generator.state = states.get(name) or self._seeded(name).state

    def _generator(self, name: str) -> np.random.Generator:
        if name not in self._generators:
            self._generators[name] = np.random.Generator(self._seeded(name))
        return self._generators[name]

    def _seeded(self, name: str) -> np.random.PCG64:
        return np.random.PCG64(np.random.SeedSequence(self._seed, spawn_key=tuple(name.encode())))


class Transaction:
    """A ``with`` block that, if it raises, takes back what it did to resources, such as random draws.

    A resource joins in by calling `Store.will_change`. Rows need no such care, as they are checked first.
    """

    __slots__ = ("_before", "_outer", "_store")

    def __init__(self, store: Store) -> None:
        self._store = store
        self._before: dict[Resource, Any] = {}

    def take_back(self, resource: Resource) -> None:
        """Undo now what the block has done to `resource`."""
        if resource in self._before:
            resource.set_state(self._before.pop(resource))

    def __enter__(self) -> Self:
        self._outer, self._store.undo = self._store.undo, self._before
        return self

    def __exit__(self, failure: type | None, *exception: object) -> None:
        self._store.undo = self._outer
        for resource, state in self._before.items():
            if failure is not None:
                resource.set_state(state)
            elif self._outer is not None:
                self._outer.setdefault(resource, state)


class _Value:
    """A field of a game's own resource. A number reads as Python's, and a vector as the array itself."""

    def __init__(self, field: Field) -> None:
        self.field = field

    def __get__(self, resource: Resource | None, kind: type | None = None) -> Any:
        if resource is None:
            return self.field
        value = array_of(resource, self.field)
        return value if value.ndim else value.item()

    def __set__(self, resource: Resource, value: Any) -> None:
        array_of(resource, self.field)[...] = self.field._coerce(value, resource.store, None)


def array_of(resource: Resource, field: Field) -> np.ndarray:
    """Where a resource keeps a field's value."""
    if field.name not in vars(resource):
        vars(resource)[field.name] = field.default.copy()
    return vars(resource)[field.name]


def resource_fields(kind: type[Resource]) -> dict[str, Field]:
    """A resource's fields by name."""
    return getattr(kind, "_fields", {})


def _declare(kind: Any) -> None:
    """Give a user's subclass of `Resource` its key, and unless it has its own, the state of its fields."""
    kind.state_key = USERS + kind.__name__
    own = {name: each for name, each in vars(kind).items() if isinstance(each, Accessor)}  # the base of Field
    kind._fields = {name: copy.copy(each) for name, each in (resource_fields(kind) | own).items()}
    for name, field in kind._fields.items():
        if hasattr(Resource, name) or name == "store":
            raise UnknownNameError(f"{kind.__name__} cannot have a field called {name}, which Resource uses")
        field.__set_name__(kind, name)
        setattr(kind, name, _Value(field))
    if kind._fields and kind.get_state not in (Resource.get_state, _get_state):
        raise UsageError(f"{kind.__name__} has both fields and get_state; make it two resources")
    if kind.get_state is Resource.get_state:
        for name, each in vars(kind).items():
            if isinstance(each, list | dict | set) and name.islower() and name[0] != "_":
                fault = f"{kind.__name__}.{name} would be shared by all worlds, and in no save; use es.Field"
                raise UsageError(f"{fault}, or give get_state and set_state; call a constant in capitals")
        kind.get_state, kind.hashed_state, kind.from_plain = _get_state, _hashed_state, _from_plain
        kind.set_state, kind.__setattr__ = _set_state, _set_attribute
        kind.__repr__ = _repr if kind.__repr__ is object.__repr__ else kind.__repr__


def _get_state(self: Any) -> dict[str, Any]:
    return {name: array_of(self, field).copy() for name, field in self._fields.items()}


def _hashed_state(self: Any) -> dict[str, Any] | None:
    values = sorted(_get_state(self).items())
    return {k: (v + 0).tolist() for k, v in values if not np.array_equal(v, self._fields[k].default)} or None


def _from_plain(self: Any, data: dict[str, np.ndarray]) -> dict[str, Any]:
    for name, value in data.items():
        field = self._fields.get(name)
        if field is None or value.shape != field.shape or not np.can_cast(value, field.dtype, "same_kind"):
            form = "" if field is None else f" as {value.dtype} of shape {value.shape}"
            raise SaveError(f"it needs the field {type(self).__name__}.{name}{form}, which this game lacks")
    return data


def _set_state(self: Any, state: dict[str, np.ndarray] | None) -> None:
    for name, field in self._fields.items():
        array_of(self, field)[...] = (state or {}).get(name, field.default)


def _set_attribute(self: Any, name: str, value: Any) -> None:
    """Anything but a field would be missing from saves, with no word."""
    if not (name.startswith("_") or name == "store" or hasattr(getattr(type(self), name, None), "__set__")):
        hint = suggest(name, self._fields)
        advice = hint if hint.endswith("?") else f"; declare it with es.Field, or call a cache _{name}"
        raise UnknownNameError(f"{type(self).__name__} has no such field{advice}", key=(name,))
    object.__setattr__(self, name, value)


def _repr(self: Any) -> str:
    values = ", ".join(f"{name}={value.tolist()}" for name, value in _get_state(self).items())
    return f"{type(self).__name__}({values})"
