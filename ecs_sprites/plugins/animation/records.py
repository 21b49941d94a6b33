"""What the animator did, noted in the arrays that it had to hand. Events are worked out only if read."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ecs_sprites.ecs import EventBatch, Table
from ecs_sprites.kernels.indices import pick_notes
from ecs_sprites.plugins.animation.playback_kernel import NOTE_KINDS
from ecs_sprites.plugins.animation.tracks import Tracks
from ecs_sprites.timebase import RATE_ONE

KINDS = ("marker", "looped", "finished", "interrupted")
_PLAIN = ("interrupted", "finished", "looped")
_ENTERED = NOTE_KINDS.index("entered")


class Record:
    """Something that happened to `rows` of a table, named by the uids that they had then."""

    __slots__ = ("rows", "table", "uids")

    def __init__(self, table: Table, rows: np.ndarray) -> None:
        self.table: Table | None = table
        self.uids = table.uids
        self.rows = rows

    def find(self, tracks: Tracks, kind: str | None, name: str | None) -> Iterator[EventBatch]:
        """The events of `kind` with `name`; None matches all."""
        raise NotImplementedError

    def _found(
        self, kind: str, name: str | None, hit: Any, track: Any, ticks: Any, counts: Any
    ) -> EventBatch:
        uids = self.uids.take(self.rows[hit])
        return EventBatch(kind, name, uids, *(_spread(each, len(uids)) for each in (track, ticks, counts)))


class ReadyRecord(Record):
    """Events that have already been worked out."""

    __slots__ = ("found",)

    def __init__(self, found: EventBatch, table: Table | None = None) -> None:
        self.table, self.found = table, found

    def find(self, tracks: Tracks, kind: str | None, name: str | None) -> Iterator[EventBatch]:
        if kind in (None, self.found.kind) and name in (None, self.found.name):
            yield self.found


def known(kind: str, table: Table, rows: np.ndarray, tracks: Any, ticks: Any, counts: Any = 1) -> ReadyRecord:
    """A record of one event of `kind` on each of `rows`."""
    arrays = (_spread(each, len(rows)) for each in (tracks, ticks, counts))
    return ReadyRecord(EventBatch(kind, None, table.uids.take(rows), *arrays), table)


class Notes(Record):
    """Rows of kind, uid, slot and tick, from the kernel. Within one, an entity's are in time order."""

    __slots__ = ("entities", "parts")

    def __init__(self, notes: bytes, entity: int | None = None) -> None:
        self.table, self.parts = None, [notes]
        self.entities = None if entity is None else {entity}
        """Whose they are, if they come from calls on one entity at a time; more such calls may join in."""

    def find(self, tracks: Tracks, kind: str | None, name: str | None) -> Iterator[EventBatch]:
        if len(self.parts) > 1:
            self.parts = [b"".join(self.parts)]
        for each in _PLAIN if name is None else ():
            if kind in (None, each) and (
                found := pick_notes(self.parts[0], NOTE_KINDS.index(each), None, tracks.track)
            ):
                yield EventBatch(each, None, *found)
        for each, marker, slots in _marks(tracks, kind, name):
            if len(slots) and (found := pick_notes(self.parts[0], _ENTERED, slots, tracks.track)):
                yield EventBatch(each, marker, *found)


@dataclass(slots=True)
class Playhead:
    """Where rows are on the tracks' time line at world tick `now`, to 1/RATE_ONE of a tick."""

    now: int
    at: np.ndarray
    fraction: np.ndarray
    rate: np.ndarray

    def when(self, point: np.ndarray, pick: Any = slice(None)) -> np.ndarray:
        """The first world tick at which the rows in `pick` had reached `point`."""
        rate = self.rate[pick]
        whole, part = np.divmod(self.at[pick] - point, rate)  # in two parts, as the product could overflow
        return self.now - whole * RATE_ONE - (part * RATE_ONE + self.fraction[pick]) // rate

    def of(self, pick: Any, later: Any = 0) -> Playhead:
        """The rows in `pick`, with the time line moved `later` ticks on."""
        return Playhead(self.now, self.at[pick] - later, self.fraction[pick], self.rate[pick])


class Span(Record):
    """Each row entered the slots from `first` to `last`, `times` times, the first time as `moment` says."""

    __slots__ = ("first", "last", "moment", "times")

    def __init__(
        self, table: Table, rows: np.ndarray, first: Any, last: Any, times: Any, moment: Playhead | int
    ) -> None:
        super().__init__(table, rows)
        self.first, self.last, self.times, self.moment = first, last, times, moment

    def find(self, tracks: Tracks, kind: str | None, name: str | None) -> Iterator[EventBatch]:
        for found_kind, found_name, slots in _marks(tracks, kind, name):
            if not len(slots):
                continue
            low = slots.searchsorted(self.first)
            counts = (slots.searchsorted(self.last, "right") - low) * self.times
            if np.count_nonzero(counts > 0) and len(self.rows):
                low, counts = _spread(low, len(self.rows)), _spread(counts, len(self.rows))
                hit = (counts > 0).nonzero()[0]
                entered = slots[low[hit]]
                moment = self.moment
                ticks = moment if isinstance(moment, int) else moment.when(tracks.start[entered], hit)
                yield self._found(found_kind, found_name, hit, tracks.track[entered], ticks, counts[hit])


def _marks(tracks: Tracks, kind: str | None, name: str | None) -> Iterator[tuple[str, str | None, Any]]:
    if kind in (None, "looped") and name is None:
        yield "looped", None, tracks.laps
    for marker, slots in tracks.markers.items() if kind in (None, "marker") else ():
        if name in (None, marker):
            yield "marker", marker, slots


def _spread(value: Any, count: int) -> np.ndarray:
    return value if isinstance(value, np.ndarray) and value.ndim else np.full(count, value, np.int64)
