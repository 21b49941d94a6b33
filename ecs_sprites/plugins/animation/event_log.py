"""The events of the step under way and of the last one."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

import ecs_sprites.plugins.animation.animation as kernel
from ecs_sprites.ecs import EventBatch, EventSource, EventSystem, Store, Table, pick
from ecs_sprites.errors import UnknownNameError, suggest
from ecs_sprites.kernels.indices import distinct
from ecs_sprites.plugins.animation.tracks import Tracks

KINDS = ("marker", "looped", "finished", "interrupted")


class Notes:
    """What the kernel noted, to be worked out only if it is read. An entity's notes are in time order."""

    __slots__ = ("entities", "parts")

    def __init__(self, notes: bytes, entity: int | None) -> None:
        self.parts = [notes]
        self.entities = None if entity is None else {entity}
        """Whose they are, if they come from calls on one entity at a time; more such calls may join in."""


Record = Notes | EventBatch


class EventLog(EventSource):
    """The animator's events. Those from calls between steps belong to the next one."""

    state_key = "events"
    pending: list[Record]
    last: list[Record]

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        store.resource(EventSystem).source = self
        self._despawned = False

    def add(self, notes: bytes, entity: int | None = None) -> None:
        """Keep the kernel's notes. Calls on different single entities share a record, to be read at once."""
        last = self.pending[-1] if self.pending else None
        if type(last) is Notes and last.entities and entity is not None and entity not in last.entities:
            last.parts.append(notes)
            last.entities.add(entity)
        elif notes:
            self.pending.append(Notes(notes, entity))

    def begin(self) -> None:
        """Drop the waiting events of entities that were despawned before their step came."""
        if self._despawned and self.pending:
            self.pending = [self._of_living(found) for found in self.find(self.pending)]
        self._despawned = False

    @property
    def actions(self) -> np.ndarray:
        return Tracks.of(self.store).names

    def is_name(self, name: str) -> bool:
        return ("marker", name) in Tracks.of(self.store).events

    def keep_last(self, keep: Callable[[EventBatch], np.ndarray]) -> None:
        self.last = [pick(found, keep(found)) for found in self.find(self.last)]

    def find(
        self, records: Iterable[Record], kind: str | None = None, name: str | None = None
    ) -> list[EventBatch]:
        tracks, found = Tracks.of(self.store), []
        wanted = [(n, e) for e, n in tracks.events.items() if kind in (None, e[0]) and name in (None, e[1])]
        for record in records:
            if isinstance(record, Notes):
                record.parts = [b"".join(record.parts)]
                for number, event in wanted:
                    if arrays := kernel.pick_notes(record.parts[0], number, tracks.track):
                        found.append(EventBatch(*event, *arrays))
            elif kind in (None, record.kind) and name in (None, record.name):
                found.append(record)
        return found

    def rows(self, table: Table, kind: str, name: str | None, action: str | None) -> np.ndarray:
        self.check(kind, name, action)
        uids = [
            found.uids if action is None else found.uids[self.actions[found.tracks] == action]
            for found in self.find(self.last, kind, name)
        ]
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
        if name is not None and not self.is_name(name):
            markers = [marker for _, marker in tracks.events if marker is not None]
            raise UnknownNameError(f"no action has a marker {name!r}{suggest(name, markers)}")
        if action is not None and action not in tracks.known_names:
            raise UnknownNameError(f"no sprite has an action {action!r}{suggest(action, tracks.names[1:])}")

    def get_state(self) -> Any:
        self.begin()
        state = [[list(found) for found in self.find(records)] for records in (self.pending, self.last)]
        return state if any(state) else None

    def set_state(self, state: Any) -> None:
        pending, last = state or ([], [])
        self.pending = [EventBatch(*found) for found in pending]
        self.last = [EventBatch(*found) for found in last]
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
