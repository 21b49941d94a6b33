"""The events of the step under way and of the last one."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from ecs_sprites.ecs import Resource, Store, Table
from ecs_sprites.errors import UnknownNameError, suggest
from ecs_sprites.kernels.indices import distinct
from ecs_sprites.plugins.animation.records import KINDS, EventBatch, ReadyRecord, Record
from ecs_sprites.plugins.animation.tracks import Tracks


class Merged(NamedTuple):
    """Events in order, with repeats merged. `labels[label[i]]` is the kind and name of event i."""

    labels: list[tuple[str, str | None]]
    label: np.ndarray
    serials: np.ndarray
    tracks: np.ndarray
    ticks: np.ndarray
    counts: np.ndarray


class EventLog(Resource):
    """Records pile up in `pending`, from calls between steps too, and become `last` when a step ends."""

    state_key = "events"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.pending: list[Record] = []
        self.last: list[Record] = []
        self._despawned = False

    def begin(self) -> None:
        """Drop the waiting events of entities that were despawned before their step came."""
        if self._despawned and self.pending:
            self.pending = [ReadyRecord(found) for found in map(self._of_living, self.find(self.pending))]
        self._despawned = False

    def publish(self) -> None:
        """End the step."""
        self.last, self.pending = self.pending, []

    def find(
        self, records: Iterable[Record], kind: str | None = None, name: str | None = None
    ) -> list[EventBatch]:
        """The matching events in `records`, in the order that they were noted."""
        tracks = Tracks.of(self.store)
        return [found for record in records for found in record.find(tracks, kind, name)]

    def rows(self, table: Table, kind: str, name: str | None, action: str | None) -> np.ndarray:
        """The sorted rows of a compacted table that had a matching event in the last step."""
        self.check(kind, name, action)
        is_group = table.serial is not None and table.source is None  # whose rows were never in another
        tracks, serials = Tracks.of(self.store), []
        for record in self.last:
            is_own = not is_group or record.table is None or record.table.serial == table.serial
            for found in record.find(tracks, kind, name) if is_own else ():
                serials.append(
                    found.serials if action is None else found.serials[tracks.names[found.tracks] == action]
                )
        if not serials:
            return np.empty(0, np.intp)
        rows = table.find_many(serials[0] if len(serials) == 1 else np.concatenate(serials), skip=True)
        return distinct(rows)

    def check(self, kind: str, name: str | None, action: str | None) -> None:
        """Refuse a filter that nothing could match."""
        tracks = Tracks.of(self.store)
        if kind not in KINDS:
            hint = f'; write "marker", name={kind!r}' if kind in tracks.markers else suggest(kind, KINDS)
            raise UnknownNameError(f"unknown kind of event {kind!r}{hint}")
        if name is not None and kind != "marker":
            raise UnknownNameError(f"only markers have a name; for an action, write action={name!r}")
        if name is not None and name not in tracks.markers:
            raise UnknownNameError(f"no action has a marker {name!r}{suggest(name, tracks.markers)}")
        if action is not None and action not in tracks.known_names:
            raise UnknownNameError(f"no sprite has an action {action!r}{suggest(action, tracks.names[1:])}")

    def merge(self, records: list[Record], keep: Any = None) -> Merged:
        """All the events in `records` in time order, ties in spawn order. `keep` masks each `EventBatch`."""
        founds = self.find(records)
        if keep is not None:
            founds = [pick(found, keep(found)) for found in founds]
        labels = list(dict.fromkeys((found.kind, found.name) for found in founds))
        label = np.repeat([labels.index(found[:2]) for found in founds], [len(f.serials) for f in founds])
        serials, tracks, ticks, counts = (
            np.concatenate([np.empty(0, np.int64), *(found[part] for found in founds)])
            for part in (2, 3, 4, 5)
        )
        label = label.astype(np.intp)
        if not len(label):
            return Merged(labels, label, serials, tracks, ticks, counts)
        order = np.lexsort((ticks, label, tracks, serials))
        keys = np.stack((label, tracks, serials))[:, order]
        starts = np.flatnonzero(np.append(True, (keys[:, 1:] != keys[:, :-1]).any(axis=0)))
        firsts, totals = order[starts], np.add.reduceat(counts[order], starts)
        final = np.lexsort((firsts, serials[firsts], ticks[firsts]))
        firsts = firsts[final]
        return Merged(labels, label[firsts], serials[firsts], tracks[firsts], ticks[firsts], totals[final])

    def get_state(self) -> Any:
        self.begin()
        state = [[list(found) for found in self.find(records)] for records in (self.pending, self.last)]
        return state if any(state) else None

    def set_state(self, state: Any) -> None:
        pending, last = state or ([], [])
        self.pending = [ReadyRecord(EventBatch(*found)) for found in pending]
        self.last = [ReadyRecord(EventBatch(*found)) for found in last]
        self._despawned = False

    def hashed_state(self) -> Any:
        # The last step's events depend on where the step began, and the hash must not.
        self.begin()
        merged = self.merge(self.pending)
        labels = [list(merged.labels[i]) for i in merged.label]
        fields = dict(zip(("entity", "action", "tick", "count"), merged[2:], strict=True))
        return {"event": labels, **fields} if labels else None

    def note_despawn(self) -> None:
        """Some waiting events may now be of entities that have gone."""
        self._despawned = True

    def _of_living(self, found: EventBatch) -> EventBatch:
        alive = np.zeros(len(found.serials), bool)
        for table in self.store.tables_with():
            alive |= table.find_many(found.serials) >= 0
        return pick(found, alive)


def pick(found: EventBatch, mask: np.ndarray) -> EventBatch:
    """The events in `found` that `mask` selects."""
    return EventBatch(found.kind, found.name, *(array[mask] for array in found[2:]))
