"""Timers as rows of numbers, each due on an exact tick."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ecs_sprites.ecs import NONE, Clock, Reports, Store, System, Table
from ecs_sprites.plugins.lifetime import ENDS
from ecs_sprites.timebase import MAX_TICKS, NEVER

NAME, UID, GROUP, DUE, INTERVAL, LEFT = range(6)
"""A timer's numbers: its name's place, its entity and that one's group, ticks, and how often it may fire."""


class TimerSystem(System):
    """Holds the timers, and reports those that come due, once the clock has moved."""

    state_key = "timers"
    wakes_for = ()

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._clock = store.resource(Clock)
        self.set_state(None)

    def add(self, table: Table | None, rows: np.ndarray, timers: list[tuple[str, Any]]) -> None:
        """Start `timers` for each of `rows`, or with no table for no entity.

        Each is a name, with the ticks to wait, those between firings, and how many there are.
        """
        if self._count + len(timers) * len(rows) > self._room.shape[1]:
            self._hold(*self._living(), len(timers) * len(rows))
        for name, (wait, interval, times) in timers:
            new = self._room[:, self._count : self._count + len(rows)]
            new[NAME] = self._names.setdefault(name, len(self._names))
            new[UID] = NONE if table is None else table.uids.take(rows)
            new[GROUP] = NONE if table is None or table.uid is None else table.uid
            new[DUE], new[INTERVAL], new[LEFT] = self._clock.now + wait, interval, times
            self._count += len(rows)
        self._next = self._clock.now
        self.store.wake(TimerSystem)

    def cancel(self, name: str | None, uids: np.ndarray | None) -> None:
        """End the timers of that name and those entities; None stands for any."""
        self._timers[DUE, self._matching(name, uids)] = NEVER

    def next_due(self, name: str, uids: np.ndarray | None) -> np.ndarray:
        """The next tick of a timer of that name, or NEVER: for each of sorted `uids`, or once for any."""
        timers = self._timers[:, self._matching(name, uids)]
        if uids is None:
            return timers[DUE, self._are_living(timers)].min(initial=NEVER, keepdims=True)
        due = np.full(len(uids), NEVER)
        np.minimum.at(due, uids.searchsorted(timers[UID]), timers[DUE])
        return due

    def process(self, dt: float) -> None:
        now = self._clock.now
        if self._next > now:
            return
        timers, reports = self._timers, self.store.resource(Reports)
        due = (timers[DUE] <= now).nonzero()[0]
        names = list(self._names) if len(due) else []
        for table, some, rows in self._places(timers[:, due]):
            at, last = due[some], now
            if table is not None and ENDS in table.columns:
                last = np.minimum(table.read(ENDS, rows), now)
            name, _, _, first, interval, left = timers[:, at]
            counts = np.minimum((last - first) // np.maximum(interval, 1) + 1, left)
            for number in dict.fromkeys(name.tolist()):
                own = (name == number) & (counts > 0)
                reports.note("timer", table, rows[own], first[own], name=names[number], counts=counts[own])
            timers[LEFT, at] = np.where(left == NEVER, NEVER, left - counts)
            timers[DUE, at] = np.where(counts < left, first + counts * interval, NEVER)
        timers[DUE, due[timers[DUE, due] <= now]] = NEVER  # their entities have gone, or are about to
        self._next = int(timers[DUE].min(initial=NEVER))
        if len(due) and 4 * np.count_nonzero(timers[DUE] != NEVER) < self._count:
            self._hold(*self._living(), 0)

    def get_state(self) -> Any:
        names, timers = self._living()
        return [names, timers] if names else None

    def hashed_state(self) -> Any:
        names, timers = self._living()
        fields = dict(zip(("name", "entity", "group", "due", "every", "left"), timers, strict=True))
        return {"names": names, **fields} if names else None

    def set_state(self, state: Any) -> None:
        names, timers = state or ([], np.empty((6, 0), np.int64))
        if not (
            all(isinstance(name, str) for name in names)
            and len(set(names)) == len(names)
            and (timers.dtype, timers.ndim, len(timers)) == (np.int64, 2, 6)
            and ((timers[NAME] >= 0) & (timers[NAME] < len(names)) & (timers[LEFT] > 0)).all()
            and ((timers[DUE:LEFT] >= 0) & (timers[DUE:LEFT] <= 2 * MAX_TICKS)).all()
        ):
            raise ValueError("malformed timers")
        self._hold(names, timers, 0)
        if names:
            self.store.wake(TimerSystem)

    def close(self) -> None:
        self.set_state(None)

    @property
    def _timers(self) -> np.ndarray:
        return self._room[:, : self._count]

    def _hold(self, names: list[str], timers: np.ndarray, more: int) -> None:
        self._names = {name: number for number, name in enumerate(names)}
        self._count = timers.shape[1]
        self._room = np.empty((6, 2 * (self._count + more) + 16), np.int64)
        self._room[:, : self._count] = timers
        self._next = int(timers[DUE].min(initial=NEVER))
        """None is due before this tick."""

    def _living(self) -> tuple[list[str], np.ndarray]:
        """The timers that may yet fire, and their names, numbered afresh in the order of their first use."""
        timers = self._timers[:, self._timers[DUE] != NEVER]
        timers, names = np.ascontiguousarray(timers[:, self._are_living(timers)]), list(self._names)
        numbers, firsts, index = np.unique(timers[NAME], return_index=True, return_inverse=True)
        order = firsts.argsort()
        timers[NAME] = order.argsort()[index]
        return [names[number] for number in numbers[order].tolist()], timers

    def _matching(self, name: str | None, uids: np.ndarray | None) -> np.ndarray:
        timers = self._timers
        if uids is None:
            found = np.arange(self._count)
        else:
            own = timers[UID]
            found = (own == uids[0] if len(uids) == 1 else np.isin(own, uids)).nonzero()[0]
        return found if name is None else found[timers[NAME, found] == self._names.get(name, -1)]

    def _are_living(self, timers: np.ndarray) -> np.ndarray:
        found = np.zeros(timers.shape[1], bool)
        for _, some, _ in self._places(timers):
            found[some] = True
        return found

    def _places(self, timers: np.ndarray) -> Iterator[tuple[Table | None, np.ndarray, np.ndarray]]:
        """For no table, and each that has the entities of some of `timers`: which those are, and their rows.

        It moves no row, as a spawn may be under way.
        """
        uids, store = timers[UID], self.store
        missing = uids != NONE
        if not missing.all():
            yield None, (~missing).nonzero()[0], uids[~missing]

        def look(table: Table, some: np.ndarray) -> Iterator[Any]:
            rows = table.find_many(uids[some])
            if table.removed:
                rows[[table.find(uid) is None for uid in uids[some].tolist()]] = -1
            if (found := rows >= 0).any():
                missing[some[found]] = False
                yield table, some[found], rows[found]

        order = timers[GROUP].argsort(kind="stable")
        for some in np.split(order, np.flatnonzero(np.diff(timers[GROUP, order])) + 1) if len(order) else ():
            if (group := store.groups.get(int(timers[GROUP, some[0]]))) is not None:
                yield from look(group, some)
        for table in store.tables if missing.any() else ():  # in an old save, members have left groups
            if table.uid is None and table.count:
                yield from look(table, missing.nonzero()[0])
