"""Events as Python objects. They are made only when they are read, from reports and a source's records."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from math import isnan
from typing import Any, NamedTuple, overload

import numpy as np

from ecs_sprites.ecs.events.reports import NONE, Report
from ecs_sprites.ecs.resource import Resource
from ecs_sprites.ecs.store import Store
from ecs_sprites.ecs.table import Table
from ecs_sprites.timebase import TICKS_PER_SECOND


@dataclass(frozen=True, slots=True, repr=False)
class Event:
    """Something that happened in a step."""

    kind: str
    """``"marker"``, ``"looped"``, ``"finished"`` or ``"interrupted"``; or a kind of another plugin's."""
    entity: Any
    """The `Entity`, which may since have been despawned; None if it has none."""
    action: str
    """The action; empty for what is not an animation's event."""
    name: str | None
    """The name of the marker, the timer or the tweened property, or the one that it was sent with."""
    time: float
    """World time in seconds at which it first happened in the step."""
    count: int
    """How often it happened in the step."""
    position: tuple[float, float] | None = None
    """Where it happened, in world pixels; None for an animation's event."""
    normal: tuple[float, float] | None = None
    """For a hit, the unit vector out of what was hit."""
    other: Any = None
    """For a hit, the `Entity` that was hit, if it was one; for a trigger, the other of the two."""

    def __repr__(self) -> str:
        values = [(field, getattr(self, field.name)) for field in fields(self)]
        return f"Event({', '.join(f'{f.name}={x!r}' for f, x in values if x is not f.default)})"


class EventBatch(NamedTuple):
    """Events of one kind and name, as parallel arrays. `tracks` are places in their source's `actions`."""

    kind: str
    name: str | None
    uids: np.ndarray
    tracks: np.ndarray
    ticks: np.ndarray
    counts: np.ndarray


class Merged(NamedTuple):
    """Events in order, with repeats merged. `labels[label[i]]` is the kind and name of event i."""

    labels: list[tuple[str, str | None]]
    label: np.ndarray
    uids: np.ndarray
    tracks: np.ndarray
    ticks: np.ndarray
    counts: np.ndarray


class EventSource(Resource):
    """Works out events that are too many to note one by one. This base never has any.

    Its records pile up in `pending`, and become `last` when a step ends. A world has one source.
    """

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.pending: list[Any] = []
        self.last: list[Any] = []

    @property
    def actions(self) -> np.ndarray:
        """The name of each action that events can have."""
        return np.empty(0, object)

    def find(self, records: list[Any], kind: str | None = None, name: str | None = None) -> list[EventBatch]:
        """The matching events in `records`, in the order that they were noted."""
        return []

    def check(self, kind: str, name: str | None, action: str | None) -> None:
        """Refuse a filter that nothing could match."""

    def is_name(self, name: str) -> bool:
        """Whether its events can have that name."""
        return False

    def rows(self, table: Table, kind: str, name: str | None, action: str | None) -> np.ndarray:
        """The sorted rows of a compacted table that had a matching event in the last step."""
        return np.empty(0, np.intp)

    def keep_last(self, keep: Callable[[EventBatch], np.ndarray]) -> None:
        """Drop the last step's events but those in the masks that `keep` gives."""

    def note_despawn(self) -> None:
        """Some waiting events may now be of entities that have gone."""

    def publish(self) -> None:
        """End the step."""
        self.last, self.pending = self.pending, []

    def merge(self, records: list[Any], keep: Any = None) -> Merged:
        """All the events in `records` in time order, ties in spawn order. `keep` masks each `EventBatch`."""
        founds = self.find(records)
        if keep is not None:
            founds = [pick(found, keep(found)) for found in founds]
        labels = list(dict.fromkeys((found.kind, found.name) for found in founds))
        label = np.repeat([labels.index(found[:2]) for found in founds], [len(f.uids) for f in founds])
        label, none = label.astype(np.intp), np.empty(0, np.int64)
        uids, tracks, ticks, counts = (np.concatenate([none, *(f[n] for f in founds)]) for n in range(2, 6))
        if not len(label):
            return Merged(labels, label, uids, tracks, ticks, counts)
        order = np.lexsort((ticks, label, tracks, uids))
        keys = np.stack((label, tracks, uids))[:, order]
        starts = np.flatnonzero(np.append(True, (keys[:, 1:] != keys[:, :-1]).any(axis=0)))
        firsts, totals = order[starts], np.add.reduceat(counts[order], starts)
        final = np.lexsort((firsts, uids[firsts], ticks[firsts]))
        firsts = firsts[final]
        return Merged(labels, label[firsts], uids[firsts], tracks[firsts], ticks[firsts], totals[final])


def pick(found: EventBatch, mask: np.ndarray) -> EventBatch:
    """The events in `found` that `mask` selects."""
    return EventBatch(found.kind, found.name, *(array[mask] for array in found[2:]))


class Events(Sequence[Event]):
    """One step's events. Nothing is worked out until it is read, and then only the items that are."""

    def __init__(
        self, source: EventSource, records: list[Any], reports: list[Report], keep: Any = None
    ) -> None:
        """`records` are those of `source`, and `keep` gives a mask for each batch or report."""
        self._source, self._records, self._reports, self._keep = source, records, reports, keep
        self._store, self._generations = source.store, source.store.generations

    @cached_property
    def _merged(self) -> Merged:
        return self._source.merge(self._records, self._keep)

    @cached_property
    def _order(self) -> np.ndarray:
        """For each event, its source (0 for the records, then each report) and its place there."""
        if self._keep is not None:
            self._reports = [report.pick(self._keep(report)) for report in self._reports]
        sources: list[Any] = [self._merged, *self._reports]
        sizes = [len(each.uids) for each in sources]
        order = np.stack((np.arange(len(sizes)).repeat(sizes), np.concatenate([*map(np.arange, sizes)])))
        if not self._reports:
            return order
        keys = [np.concatenate([getattr(each, key) for each in sources]) for key in ("uids", "ticks")]
        return order[:, np.lexsort(keys)]

    def __len__(self) -> int:
        return self._order.shape[1]

    @overload
    def __getitem__(self, index: int) -> Event: ...
    @overload
    def __getitem__(self, index: slice) -> list[Event]: ...
    def __getitem__(self, index: int | slice) -> Event | list[Event]:
        if isinstance(index, slice):
            return list(self._make(index))
        start = range(len(self))[index]
        return next(self._make(slice(start, start + 1)))

    def __iter__(self) -> Iterator[Event]:
        return self._make(slice(None))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(list(self)) if len(self) <= 20 else f"<{len(self)} events>"

    def with_groups(self, part: slice = slice(None)) -> Iterator[tuple[Event, int | None]]:
        """Each event, with its entity's group if it may have despawned the entity."""
        sources, places = self._order[:, part]
        labels, *columns = self._merged
        animated = zip(*(column[places[sources == 0]].tolist() for column in columns), strict=True)
        names, handle = self._source.actions, self._handle
        for source, place in zip(sources.tolist(), places.tolist(), strict=True):
            if not source:
                label, uid, track, ticks, count = next(animated)
                kind, name = labels[label]
                yield Event(kind, handle(uid), names[track], name, ticks / TICKS_PER_SECOND, count), None
                continue
            kind, name, group, *arrays = self._reports[source - 1]
            uid, ticks, count, other, *pairs = (array[place].tolist() for array in arrays)
            position, normal = (None if isnan(x) else (x, y) for x, y in pairs)
            entity, time = handle(uid, self._store.groups.get(group)), ticks / TICKS_PER_SECOND
            event = Event(kind, entity, "", name, time, count, position, normal, handle(other))
            has_gone = entity is not None and not entity.alive
            yield event, group if has_gone and self._store.plugins.events[kind].fatal else None

    def _make(self, part: slice) -> Iterator[Event]:
        return (event for event, _ in self.with_groups(part))

    def _handle(self, uid: int, table: Table | None = None) -> Any:
        return None if uid == NONE else self._store.handle(uid, table, self._generations)
