"""What a script can wait for, besides time and conditions."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ecs_sprites.ecs import Handle, Store, exists, rows_of, store_of
from ecs_sprites.plugins.animation import DONE, QUEUE, SLOT, Animator, Tracks
from ecs_sprites.plugins.tweens import RunningTweens, find_target


class Wait:
    """Something that ends later. A script that yields it goes on then, and is given its `result`."""

    __slots__ = ()

    @property
    def done(self) -> bool:
        """Whether it has ended."""
        raise NotImplementedError

    @property
    def result(self) -> Any:
        """What it ended with; None until then."""
        return None


class Until(Wait):
    """Ends when a function is true."""

    def __init__(self, condition: Callable[[], object]) -> None:
        self._condition = condition

    @property
    def done(self) -> bool:
        return bool(self._condition())


class Outcome(Wait):
    """Ends when it is told to."""

    done: bool = False
    result: Any = None


class Activity(NamedTuple):
    """A tween of a property, or with None an action. One look serves all who wait for the same."""

    property: Any

    def version(self, store: Store) -> object:
        """Something that changes whenever one may have ended."""
        if self.property is None:
            return object()
        return store.resource(RunningTweens).version(find_target(store, self.property))

    def busy(self, store: Store, uids: np.ndarray) -> np.ndarray:
        """Which of those entities are still at it."""
        if self.property is not None:
            return store.resource(RunningTweens).find(uids, find_target(store, self.property))
        found, tracks = np.zeros(len(uids), bool), Tracks.of(store)
        for table in store.tables_with(Animator):
            rows = table.find_many(uids)
            if len(some := (rows >= 0).nonzero()[0]):
                track, done, queue = (table.read(field, rows[some]) for field in (SLOT, DONE, QUEUE))
                track = tracks.track[track]
                found[some] = (track > 0) & ~done & ((tracks.loop[track] < 0) | (queue != 0))
        return found


class ActivityWait(Wait):
    """Ends when those that `where` picks have no tween of `property`; or with None, no action to end."""

    __slots__ = ("_picked", "_property", "_target")

    def __init__(self, target: Handle, property: Any, where: Any = True) -> None:
        self._target, self._property = target, property
        self._picked = None if where is True else _uids(target, where)

    @property
    def done(self) -> bool:
        store, activity, uids = self._parts()
        return not activity.busy(store, uids).any()

    def _parts(self) -> tuple[Store, Activity, np.ndarray]:
        uids = _uids(self._target, True) if self._picked is None else self._picked
        return store_of(self._target), Activity(self._property), uids


def _uids(target: Handle, where: Any) -> np.ndarray:
    if not exists(target):
        return np.empty(0, np.int64)
    table, rows = rows_of(target, where)
    return table.uids.take(rows)
