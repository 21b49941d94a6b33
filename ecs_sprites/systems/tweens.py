"""Running tweens. Those that are alike share a lane of arrays, whichever entities they belong to."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ecs_sprites.animation.columns import NEVER
from ecs_sprites.animation.playback import by_value
from ecs_sprites.components import SpriteRef, Transform
from ecs_sprites.components.attachment import NOBODY, PARENT, Attachment
from ecs_sprites.components.easing import EASINGS
from ecs_sprites.components.starters import Starters
from ecs_sprites.components.tweens import Tween
from ecs_sprites.storage.field import Field
from ecs_sprites.storage.resource import Clock, Resource
from ecs_sprites.storage.store import Store
from ecs_sprites.storage.table import Table
from ecs_sprites.systems.base import System
from ecs_sprites.systems.lookup import ALL, locate
from ecs_sprites.timebase import ticks_nearest

_TARGETS: dict[str, tuple[Field, Field | None, slice]] = {
    "position": (Transform.position, Attachment.position, ALL),
    "rotation": (Transform.rotation, Attachment.rotation, ALL),
    "scale": (Transform.scale, Attachment.scale, ALL),
    "color": (SpriteRef.color, None, slice(3)),
    "alpha": (SpriteRef.color, None, slice(3, 4)),
}
"""For each property: its field, the field that a child uses instead, and which of their numbers it is."""
_ARRAYS = ("serials", "begin", "zero", "duration", "cutoff", "goal", "memo")


class Kind(NamedTuple):
    """What the tweens of one lane have in common. Lanes run in this order."""

    rank: int
    """Higher for each further tween on one property of one entity, so that no lane has an entity twice."""
    property: str
    relative: bool
    easing: str
    mode: str


Place = tuple[Table, Field, Any, Any]
"""A table, a field, an index into a lane's arrays and the matching index into the table's rows."""


class Lane:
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

    def is_sound(self) -> bool:
        """Whether it can run, which a lane from a damaged file might not."""
        kind, count, (field, _, part) = self.kind, len(self.serials), _TARGETS[self.kind.property]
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

    def extend(self, other: Lane) -> None:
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
        field = _TARGETS[self.kind.property][0]
        found = list(locate(store.tables_with(field._owner), self.serials))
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
        field, local, _ = _TARGETS[self.kind.property]
        if local is None or PARENT not in table.columns:
            yield table, field, picked, ALL if rows is None else rows
            return
        is_child = table.read(PARENT, rows) != NOBODY
        for target, some in ((local, is_child.nonzero()[0]), (field, (~is_child).nonzero()[0])):
            if len(some):
                yield table, target, _within(picked, some), some if rows is None else rows[some]

    def undo(self) -> None:
        """Take back what `by` tweens have added."""
        part = _TARGETS[self.kind.property][2]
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
        columns = table.write(field).reshape(table.count, -1)[:, _TARGETS[self.kind.property][2]]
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


class Lanes(Resource, state_key="tweens"):
    """All the tweens that are running or waiting."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.by_kind: dict[Kind, Lane] = {}

    def start(
        self, table: Table, rows: np.ndarray, tweens: list[Tween], born: Any = None, now: int | None = None
    ) -> None:
        """Start `tweens` on distinct `rows` at tick `born`, and show their values for `now`."""
        if not len(rows):
            return
        now = self.store.resource(Clock).now if now is None else now
        serials, count = table.serials.take(rows), len(rows)
        order = np.arange(count) if (serials[1:] > serials[:-1]).all() else serials.argsort()
        fresh: list[Lane] = []
        for tween in tweens:
            if _TARGETS[tween.property][0] not in table.columns:
                continue
            begin = np.full(count, now if born is None else born) + tween.delay
            goal = np.full((count, tween.goal.shape[-1]), tween.goal)
            first = 0.0 if tween.relative else np.nan if tween.start is None else tween.start
            # One with no duration lasts a tick, and begins at its end.
            zero, duration = begin - tween.skipped - (tween.duration == 0), np.maximum(tween.duration, 1)
            arrays = [serials, begin, zero, np.full(count, duration), np.full(count, NEVER), goal]
            arrays.append(np.full(goal.shape, first))
            earlier = [
                lane for lane in (*self.by_kind.values(), *fresh) if lane.kind.property == tween.property
            ]
            for rank, alike in by_value(_make_way(earlier, tween, serials, begin)[order]):
                kind, some = (
                    Kind(rank, tween.property, tween.relative, tween.easing, tween.mode),
                    order[alike],
                )
                fresh.append(Lane(kind, [array.take(some, axis=0) for array in arrays]))
                fresh[-1].places = list(fresh[-1].split(table, ALL, rows[some]))
        for lane in fresh:
            lane.run(now)
            if len(lane.serials) and self.by_kind.setdefault(lane.kind, lane) is not lane:
                self.by_kind[lane.kind].extend(lane)

    def run(self, now: int) -> None:
        """Set every tweened value for the time `now`."""
        lanes = [self.by_kind[kind] for kind in sorted(self.by_kind)]
        overwritten = {lane.kind.property for lane in lanes if not lane.kind.relative}
        for lane in reversed(lanes):
            lane.aim(self.store)
            if lane.kind.relative and lane.kind.property in overwritten:
                lane.undo()
        for lane in lanes:
            lane.run(now)
            if not len(lane.serials):
                del self.by_kind[lane.kind]

    def stop(self, serials: np.ndarray, name: str | None) -> None:
        """End the tweens of `serials` on the property `name`, or on all, leaving the values as they are."""
        for lane in self._on(name):
            kept = np.ones(len(lane.serials), bool)
            kept[lane.find(serials)[1]] = False
            lane.keep(kept.nonzero()[0])
            if not len(lane.serials):
                del self.by_kind[lane.kind]

    def running(self, serials: np.ndarray, name: str | None) -> np.ndarray:
        """Which of `serials` have a tween on the property `name`, or on any."""
        found = np.zeros(len(serials), bool)
        for lane in self._on(name):
            found[lane.find(serials)[0]] = True
        return found

    def get_state(self) -> Any:
        lanes = sorted(self.by_kind.items())
        return [[list(kind), [array.copy() for array in lane.arrays()]] for kind, lane in lanes] or None

    def set_state(self, state: Any) -> None:
        lanes = [Lane(Kind(*kind), map(np.array, arrays)) for kind, arrays in state or ()]
        if not all(lane.is_sound() for lane in lanes):
            raise ValueError("malformed tweens")
        self.by_kind = {lane.kind: lane for lane in lanes}

    def close(self) -> None:
        self.by_kind = {}

    def _on(self, name: str | None) -> list[Lane]:
        return [lane for kind, lane in self.by_kind.items() if name in (None, kind.property)]


class TweenSystem(System):
    """Sets every tweened value to what it is at the end of the step."""

    priority = -100

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.lanes = store.resource(Lanes)
        store.resource(Starters).tweens = self.lanes.start

    def process(self, dt: float) -> None:
        if self.lanes.by_kind:
            self.lanes.run(self.store.resource(Clock).now + ticks_nearest(dt))


def _make_way(earlier: list[Lane], tween: Tween, serials: np.ndarray, begin: np.ndarray) -> np.ndarray:
    """Each row's rank for a new tween. A `to` ends the earlier tweens when it begins."""
    ranks = np.zeros(len(serials), np.int64)
    for lane in earlier:
        found, at = lane.find(serials)
        ranks[found] = np.maximum(ranks[found], lane.kind.rank + 1)
        if not tween.relative:
            lane.cutoff[at] = np.minimum(lane.cutoff[at], begin[found])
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
