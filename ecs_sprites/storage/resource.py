"""State that a world has one of, such as its clock."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from ecs_sprites.timebase import RATE_ONE

if TYPE_CHECKING:
    from ecs_sprites.storage.store import Store

STATEFUL: dict[str, type[Resource]] = {}


class Resource:
    """Made on first use by `Store.resource`.

    One that is declared with a `state_key` is part of snapshots, saved worlds and the state hash. Making it
    must not change that hash, so `get_state` returns None for as long as it is as new.
    """

    state_key: ClassVar[str | None] = None

    def __init_subclass__(cls, state_key: str | None = None) -> None:
        cls.state_key = state_key
        if state_key is not None:
            STATEFUL[state_key] = cls

    def __init__(self, store: Store) -> None:
        self.store = store

    def get_state(self) -> Any:
        """Plain data (JSON's types and numpy arrays) that later changes leave alone; None if as new."""
        raise NotImplementedError

    def set_state(self, state: Any) -> None:
        """Go back to what `get_state` returned, keeping no mutable part of it. Rows are already in place."""
        raise NotImplementedError

    def hashed_state(self) -> Any:
        """The part of the state that `state_hash` covers."""
        return self.get_state()

    def close(self) -> None:
        """Free whatever the garbage collector would be slow to."""


class Clock(Resource, state_key="clock"):
    """World time in ticks, and the scale between the caller's time and it."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.set_state(None)

    def scaled(self, ticks: int) -> tuple[int, int]:
        """The world ticks that `ticks` are worth, and the fraction to carry to the next step."""
        return divmod(ticks * self.rate + self.carry, RATE_ONE)

    def get_state(self) -> Any:
        return [self.now, self.rate, self.carry, self.steps]

    def set_state(self, state: Any) -> None:
        self.now, self.rate, self.carry, self.steps = map(int, state or (0, RATE_ONE, 0, 0))

    def hashed_state(self) -> Any:
        return self.get_state()[:3]  # the same time cut into other steps is the same state


class Random(Resource, state_key="random"):
    """The world's seeded generator."""

    @cached_property
    def generator(self) -> np.random.Generator:
        return np.random.Generator(np.random.PCG64(self.store.seed))

    def indices(self, below: int, count: int) -> np.ndarray:
        """`count` random indices. They come from `random`, whose stream numpy has never changed."""
        return (self.generator.random(count) * below).astype(np.intp)

    def get_state(self) -> Any:
        return self.generator.bit_generator.state

    def set_state(self, state: Any) -> None:
        self.generator.bit_generator.state = state or np.random.PCG64(self.store.seed).state
