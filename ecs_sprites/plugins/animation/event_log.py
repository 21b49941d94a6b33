"""The events of the step under way and of the last one."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from ecs_sprites.ecs import EventBatch, EventSource, EventSystem, Store, Table, pick
from ecs_sprites.errors import UnknownNameError, suggest
from ecs_sprites.kernels.indices import distinct
from ecs_sprites.plugins.animation.records import KINDS, ReadyRecord, Record
from ecs_sprites.plugins.animation.tracks import Tracks


class EventLog(EventSource):
    """The animator's events. Those from calls between steps belong to the next one."""

    state_key = "events"
    pending: list[Record]
    last: list[Record]

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        store.resource(EventSystem).source = self
        self._despawned = False

    def begin(self) -> None:
        """Drop the waiting events of entities that were despawned before their step came."""
        if self._despawned and self.pending:
            self.pending = [ReadyRecord(found) for found in map(self._of_living, self.find(self.pending))]
        self._despawned = False

    @property
    def actions(self) -> np.ndarray:
        return Tracks.of(self.store).names

    def is_name(self, name: str) -> bool:
        return name in Tracks.of(self.store).markers

    def keep_last(self, keep: Callable[[EventBatch], np.ndarray]) -> None:
        self.last = [ReadyRecord(pick(found, keep(found))) for found in self.find(self.last)]

    def find(
        self, records: Iterable[Record], kind: str | None = None, name: str | None = None
    ) -> list[EventBatch]:
        tracks = Tracks.of(self.store)
        return [found for record in records for found in record.find(tracks, kind, name)]

    def rows(self, table: Table, kind: str, name: str | None, action: str | None) -> np.ndarray:
        self.check(kind, name, action)
        is_group = table.uid is not None and table.source is None  # whose rows were never in another
        tracks, uids = Tracks.of(self.store), []
        for record in self.last:
            is_own = not is_group or record.table is None or record.table.uid == table.uid
            for found in record.find(tracks, kind, name) if is_own else ():
                uids.append(
                    found.uids if action is None else found.uids[tracks.names[found.tracks] == action]
                )
        if not uids:
            return np.empty(0, np.intp)
        rows = table.find_many(uids[0] if len(uids) == 1 else np.concatenate(uids), skip=True)
        return distinct(rows)

    def check(self, kind: str, name: str | None, action: str | None) -> None:
        tracks = Tracks.of(self.store)
        if kind not in KINDS:
            raise UnknownNameError(f'unknown kind of event {kind!r}; write "marker", name={kind!r}')
        if name is not None and kind != "marker":
            raise UnknownNameError(f"only markers have a name; for an action, write action={name!r}")
        if name is not None and name not in tracks.markers:
            raise UnknownNameError(f"no action has a marker {name!r}{suggest(name, tracks.markers)}")
        if action is not None and action not in tracks.known_names:
            raise UnknownNameError(f"no sprite has an action {action!r}{suggest(action, tracks.names[1:])}")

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
        self._despawned = True

    def _of_living(self, found: EventBatch) -> EventBatch:
        alive = np.zeros(len(found.uids), bool)
        for table in self.store.tables_with():
            alive |= table.find_many(found.uids) >= 0
        return pick(found, alive)
