"""Running tweens. Those that are alike share a batch of arrays, whichever entities they belong to."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ecs_sprites.core.field import Field
from ecs_sprites.core.lookup import ALL, by_value, locate
from ecs_sprites.core.resource import Clock, Resource
from ecs_sprites.core.schedule import Phase, System
from ecs_sprites.core.store import Store
from ecs_sprites.core.table import Table
from ecs_sprites.features.hierarchy.component import LOCALS, NOBODY, PARENT
from ecs_sprites.features.tweens.easing import EASINGS
from ecs_sprites.features.tweens.reading import TARGETS, Tween
from ecs_sprites.timebase import NEVER, ticks_nearest

_LOCAL_OF = {seen: local for local, seen in LOCALS.items()}
_ARRAYS = ("serials", "begin", "zero", "duration", "cutoff", "goal", "memo")


class Kind(NamedTuple):
    """What the tweens of one batch have in common. RunningTweens run in this order."""

    rank: int
    """Higher for each further tween on one property of one entity, so that no batch has an entity twice."""
    property: str
    relative: bool
    easing: str
    mode: str


Place = tuple[Table, Field, Any, Any]
"""A table, a field, an index into a batch's arrays and the matching index into the table's rows."""


class TweenBatch:
    """Tweens of one `Kind`, sorted by their entities' serials. Times are world ticks."""

    serials: np.ndarray
    begin: np.ndarray
    zero: np.ndarray
    """When its progress is 0; before `begin` if it has a phase."""
    duration: np.ndarray
    cutoff: np.ndarray
    """When a later tween takes over."""
    goal: np.ndarray
    memo: np.ndarray
    """For `to`, the starting value (NaN until it is known). For `by`, exactly what has been added so far."""

    def __init__(self, kind: Kind, arrays: Iterable[np.ndarray]) -> None:
        self.kind = kind
        self.fill(arrays)

    def fill(self, arrays: Iterable[np.ndarray]) -> None:
        """Replace all the arrays."""
        vars(self).update(zip(_ARRAYS, arrays, strict=True))
        self.places: list[Place] = []
        self._stamps: list[int] | None = None

    def arrays(self) -> list[np.ndarray]:
        """The arrays, in the order that `fill` takes."""
        return [getattr(self, name) for name in _ARRAYS]

    def is_valid(self) -> bool:
        """Whether it can run, which a batch from a damaged file might not."""
        kind, count, (*_, field, part) = self.kind, len(self.serials), TARGETS[self.kind.property]
        *times, goal, memo = self.arrays()
        return bool(
            (type(kind.rank), type(kind.relative), type(kind.mode)) == (int, bool, str)
            and kind.easing in EASINGS
            and all(array.dtype == np.int64 and array.shape == (count,) for array in times)
            and goal.dtype == memo.dtype == np.float64
            and goal.shape == memo.shape == (count, field.default.reshape(-1)[part].size)
            and count
            and self.duration.min() > 0
            and (np.diff(self.serials) > 0).all()
        )

    def keep(self, index: np.ndarray) -> None:
        """Keep only the tweens at `index`, in that order."""
        self.fill([array.take(index, axis=0) for array in self.arrays()])

    def extend(self, other: TweenBatch) -> None:
        """Take in the tweens of other entities."""
        in_order = not len(self.serials) or self.serials[-1] < other.serials[0]
        self.fill([np.concatenate(pair) for pair in zip(self.arrays(), other.arrays(), strict=True)])
        if not in_order:
            self.keep(self.serials.argsort(kind="stable"))

    def find(self, serials: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which of `serials` are here, and where."""
        at = np.minimum(self.serials.searchsorted(serials), len(self.serials) - 1)
        found = (self.serials[at] == serials).nonzero()[0]
        return found, at[found]

    def aim(self, store: Store) -> None:
        """Bring `places` up to date, dropping the tweens of entities that have gone."""
        if self._stamps == self._stamp():
            return
        field = TARGETS[self.kind.property].column
        found = list(locate(store.tables_with(field.owner), self.serials))
        if not found or found[0][1] is not ALL:
            kept = np.zeros(len(self.serials), bool)
            for _, picked, _ in found:
                kept[picked] = True
            if not kept.all():
                self.keep(kept.nonzero()[0])
                found = list(locate([table for table, _, _ in found], self.serials))
        self.places = [place for each in found for place in self.split(*each)]
        self._stamps = self._stamp()

    def split(self, table: Table, picked: Any, rows: np.ndarray | None) -> Iterator[Place]:
        """The places of some tweens in one table. Those of children go to the local field."""
        field = TARGETS[self.kind.property].column
        local = _LOCAL_OF.get(field)
        if local is None or PARENT not in table.columns:
            yield table, field, picked, ALL if rows is None else rows
            return
        is_child = table.read(PARENT, rows) != NOBODY
        for target, some in ((local, is_child.nonzero()[0]), (field, (~is_child).nonzero()[0])):
            if len(some):
                yield table, target, _within(picked, some), some if rows is None else rows[some]

    def undo(self) -> None:
        """Take back what `by` tweens have added."""
        part = TARGETS[self.kind.property].part
        for table, field, picked, rows in self.places:
            column = table.write(field).reshape(table.count, -1)[:, part]
            column[rows] = _storable(column[rows] - self.memo[picked], field)
        self.memo[:] = 0

    def run(self, now: int) -> None:
        """Set the values for the time `now`, and drop the tweens that are over."""
        kind, ticks = self.kind, np.minimum(self.cutoff, now) - self.zero
        over = self.cutoff <= now
        if kind.mode == "once":
            finished = ticks >= self.duration
            eased = EASINGS[kind.easing](np.maximum(np.minimum(ticks / self.duration, 1), 0))
            eased[finished] = 1
            over |= finished & (self.begin <= now)
        elif kind.mode == "loop":
            eased = EASINGS[kind.easing](_fraction(ticks, self.duration))
        else:
            eased = EASINGS[kind.easing](1 - np.abs(2 * _fraction(ticks, 2 * self.duration) - 1))
        active = (self.begin <= now) & (self.begin < self.cutoff)
        everyone = active.all()
        for table, field, picked, rows in self.places:
            if not everyone:
                some = active[picked].nonzero()[0]
                if not len(some):
                    continue
                picked, rows = _within(picked, some), _within(rows, some)
            self._write(table, field, picked, rows, eased[picked])
        if over.any():
            self.keep((~over).nonzero()[0])

    def _write(self, table: Table, field: Field, picked: Any, rows: Any, eased: np.ndarray) -> None:
        columns = table.write(field).reshape(table.count, -1)[:, TARGETS[self.kind.property].part]
        # One number of the value at a time: numpy is slow over a short inner axis.
        for column, goals, memos in zip(columns.T, self.goal.T, self.memo.T, strict=True):
            goal, memo = goals[picked], memos[picked]
            if not self.kind.relative:
                if np.isnan(memo.sum()):
                    memos[picked] = memo = np.where(np.isnan(memo), column[rows], memo)
                column[rows] = _storable(goal + (memo - goal) * (1 - eased), field)
            elif goal.any():
                base = column[rows] - memo
                column[rows] = value = _storable(base + goal * eased, field)
                added = value - base
                memos[picked] = np.nan_to_num(added) if np.isnan(added.sum()) else added

    def _stamp(self) -> list[int]:
        return [t.stamp(PARENT) if PARENT in t.columns else t.epoch for t, _, _, _ in self.places]


class RunningTweens(Resource):
    """All the tweens that are running or waiting."""

    state_key = "tweens"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.by_kind: dict[Kind, TweenBatch] = {}

    def start(
        self, table: Table, rows: np.ndarray, tweens: list[Tween], born: Any = None, now: int | None = None
    ) -> None:
        """Start `tweens` on distinct `rows` at tick `born`, and show their values for `now`."""
        if not len(rows):
            return
        now = self.store.resource(Clock).now if now is None else now
        serials, count = table.serials.take(rows), len(rows)
        order = np.arange(count) if (serials[1:] > serials[:-1]).all() else serials.argsort()
        fresh: list[TweenBatch] = []
        for tween in tweens:
            if TARGETS[tween.property].column not in table.columns:
                continue
            begin = np.full(count, now if born is None else born) + tween.delay
            goal = np.full((count, tween.goal.shape[-1]), tween.goal)
            first = 0.0 if tween.relative else np.nan if tween.start is None else tween.start
            # One with no duration lasts a tick, and begins at its end.
            zero, duration = begin - tween.skipped - (tween.duration == 0), np.maximum(tween.duration, 1)
            arrays = [serials, begin, zero, np.full(count, duration), np.full(count, NEVER), goal]
            arrays.append(np.full(goal.shape, first))
            earlier = [
                batch for batch in (*self.by_kind.values(), *fresh) if batch.kind.property == tween.property
            ]
            for rank, alike in by_value(_make_way(earlier, tween, serials, begin)[order]):
                kind, some = (
                    Kind(rank, tween.property, tween.relative, tween.easing, tween.mode),
                    order[alike],
                )
                fresh.append(TweenBatch(kind, [array.take(some, axis=0) for array in arrays]))
                fresh[-1].places = list(fresh[-1].split(table, ALL, rows[some]))
        for batch in fresh:
            batch.run(now)
            if len(batch.serials) and self.by_kind.setdefault(batch.kind, batch) is not batch:
                self.by_kind[batch.kind].extend(batch)

    def run(self, now: int) -> None:
        """Set every tweened value for the time `now`."""
        batches = [self.by_kind[kind] for kind in sorted(self.by_kind)]
        overwritten = {batch.kind.property for batch in batches if not batch.kind.relative}
        for batch in reversed(batches):
            batch.aim(self.store)
            if batch.kind.relative and batch.kind.property in overwritten:
                batch.undo()
        for batch in batches:
            batch.run(now)
            if not len(batch.serials):
                del self.by_kind[batch.kind]

    def stop(self, serials: np.ndarray, name: str | None) -> None:
        """End the tweens of `serials` on the property `name`, or on all, leaving the values as they are."""
        for batch in self._on(name):
            kept = np.ones(len(batch.serials), bool)
            kept[batch.find(serials)[1]] = False
            batch.keep(kept.nonzero()[0])
            if not len(batch.serials):
                del self.by_kind[batch.kind]

    def running(self, serials: np.ndarray, name: str | None) -> np.ndarray:
        """Which of `serials` have a tween on the property `name`, or on any."""
        found = np.zeros(len(serials), bool)
        for batch in self._on(name):
            found[batch.find(serials)[0]] = True
        return found

    def get_state(self) -> Any:
        batches = sorted(self.by_kind.items())
        return [[list(kind), [array.copy() for array in batch.arrays()]] for kind, batch in batches] or None

    def set_state(self, state: Any) -> None:
        batches = [TweenBatch(Kind(*kind), map(np.array, arrays)) for kind, arrays in state or ()]
        if not all(batch.is_valid() for batch in batches):
            raise ValueError("malformed tweens")
        self.by_kind = {batch.kind: batch for batch in batches}

    def close(self) -> None:
        self.by_kind = {}

    def _on(self, name: str | None) -> list[TweenBatch]:
        return [batch for kind, batch in self.by_kind.items() if name in (None, kind.property)]


class TweenSystem(System):
    """Sets every tweened value to what it is at the end of the step."""

    priority = Phase.TWEENS

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.batches = store.resource(RunningTweens)

    def process(self, dt: float) -> None:
        if self.batches.by_kind:
            self.batches.run(self.store.resource(Clock).now + ticks_nearest(dt))


def _make_way(earlier: list[TweenBatch], tween: Tween, serials: np.ndarray, begin: np.ndarray) -> np.ndarray:
    """Each row's rank for a new tween. A `to` ends the earlier tweens when it begins."""
    ranks = np.zeros(len(serials), np.int64)
    for batch in earlier:
        found, at = batch.find(serials)
        ranks[found] = np.maximum(ranks[found], batch.kind.rank + 1)
        if not tween.relative:
            batch.cutoff[at] = np.minimum(batch.cutoff[at], begin[found])
    return ranks


def _fraction(ticks: np.ndarray, cycle: np.ndarray) -> np.ndarray:
    """How far into its current cycle each is. Floats are exact at a cycle's end, and quicker than ``%``."""
    cycles = ticks / cycle
    return np.subtract(cycles, np.floor(cycles), out=cycles)


def _within(index: Any, some: np.ndarray) -> np.ndarray:
    return some if index is ALL else index[some]


def _storable(value: np.ndarray, field: Field) -> np.ndarray:
    if field.dtype.kind == "u":
        value = np.minimum(np.maximum(np.rint(value), 0), 255)
    return value.astype(field.dtype)
