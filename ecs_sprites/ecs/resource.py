"""State that a world has one of, such as its clock."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from ecs_sprites.timebase import RATE_ONE

if TYPE_CHECKING:
    from ecs_sprites.ecs.store import Store

USERS = "user:"
"""What the `state_key` of a game's own resource starts with."""


class Tweenable:
    """What `World.tween` takes beside entities: a camera, the lighting or a game's own resource."""

    __slots__ = ()
    tweened_by: ClassVar[str] = "tweens"
    """The plugin whose ``tweens_of(store, it)`` gives its tweens."""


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
        if not cls.__module__.startswith("ecs_sprites."):
            from ecs_sprites.ecs.resource_fields import declare

            declare(cls)

    def __init__(self, store: Store) -> None:
        self.store = store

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


def without_defaults(fields: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any] | None:
    """State by field name, so that a field which is added later leaves saves and hashes as they were."""
    return {name: value for name, value in sorted(fields.items()) if value != defaults[name]} or None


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
        self.now, self.rate, self.carry, self.steps = (
            int(state[k]) for k in ("now", "rate", "carry", "steps")
        )
        self.frozen = max(int(state["frozen"]), 0)
        """The caller's ticks that are left of a hit-stop."""

    def hashed_state(self) -> Any:
        # The same time cut into other steps is the same state.
        return without_defaults({**(self.get_state() or {}), "steps": 0}, _NEW_CLOCK)


class Random(Resource):
    """The world's seeded generator, and one for each of a game's own plugins."""

    state_key, may_keep = "random", True

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.stream = ""
        """The name of the game's own plugin that is running, if one is."""
        self._streams: dict[str, np.random.Generator] = {}

    @property
    def generator(self) -> np.random.Generator:
        """That of the running plugin, or else the world's."""
        return self._generator(self.stream)

    def units(self, shape: int | tuple[int, ...], owner: type | None = None) -> np.ndarray:
        """Random numbers from 0 to 1, for a field of `owner`. A failed transaction takes them back."""
        self.store.will_change(self)
        plugins = self.store.plugins
        plugin = plugins.owner_of(owner) if plugins.added and owner else None
        return self._generator(plugin.name if plugin in plugins.added else self.stream).random(shape)

    def indices(self, below: int, count: int, owner: type | None = None) -> np.ndarray:
        """`count` random indices. They come from `random`, whose stream numpy has never changed."""
        return (self.units(count, owner) * below).astype(np.intp)

    def get_state(self) -> Any:
        others = {
            name: each.bit_generator.state
            for name, each in sorted(self._streams.items())
            if name and each.bit_generator.state != self._seeded(name).state
        }
        return {**self._generator("").bit_generator.state, **({"plugins": others} if others else {})}

    def set_state(self, state: Any) -> None:
        states = {"": state, **state.get("plugins", {})} if state else {}
        for name in {*states, *self._streams}:
            self._generator(name).bit_generator.state = states.get(name) or self._seeded(name).state

    def _generator(self, name: str) -> np.random.Generator:
        if name not in self._streams:
            self._streams[name] = np.random.Generator(self._seeded(name))
        return self._streams[name]

    def _seeded(self, name: str) -> np.random.PCG64:
        return np.random.PCG64(np.random.SeedSequence(self.store.seed, spawn_key=tuple(name.encode())))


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
