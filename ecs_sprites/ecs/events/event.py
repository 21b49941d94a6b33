"""Events as Python objects, which are made only when they are read."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from math import isnan
from typing import Any, overload

import numpy as np

from ecs_sprites.ecs.events.reports import NONE, Report
from ecs_sprites.ecs.events.source import EventSource, Merged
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
