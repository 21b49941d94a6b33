"""Events as Python objects, and their delivery to handlers at the end of a step."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, overload

import esper
import numpy as np

from ecs_sprites.core.feature import DESPAWNED
from ecs_sprites.core.handles import Handle, Row, exists, place_of, serial_of, store_of
from ecs_sprites.core.schedule import Phase, System
from ecs_sprites.core.store import Store
from ecs_sprites.errors import InvalidValueError, UnknownNameError
from ecs_sprites.features.animation.columns import DESPAWN, DONE
from ecs_sprites.features.animation.component import Animator
from ecs_sprites.features.animation.event_log import EventLog, Merged, pick
from ecs_sprites.features.animation.records import KINDS, EventBatch, ReadyRecord
from ecs_sprites.features.animation.tracks import Tracks
from ecs_sprites.timebase import TICKS_PER_SECOND


@dataclass(frozen=True, slots=True)
class Event:
    """Something that happened to an entity's animation."""

    kind: str
    """``"marker"``, ``"looped"``, ``"finished"`` or ``"interrupted"``."""
    entity: Any
    """The `Entity`, which may since have been despawned."""
    action: str
    name: str | None
    """The marker's name; None for the other kinds."""
    time: float
    """World time in seconds at which it first happened in the step."""
    count: int
    """How often it happened in the step."""


class Events(Sequence[Event]):
    """One step's events. Nothing is worked out until it is read, and then only the items that are."""

    def __init__(self, store: Store, records: list[Any], keep: Any = None) -> None:
        self._store, self._records, self._keep = store, records, keep
        self._lineage = store.lineage

    @cached_property
    def _merged(self) -> Merged:
        return self._store.resource(EventLog).merge(self._records, self._keep)

    def __len__(self) -> int:
        return len(self._merged.label)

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

    def _make(self, part: slice) -> Iterator[Event]:
        labels, *columns = self._merged
        names = Tracks.of(self._store).names
        for label, serial, track, ticks, count in zip(*(c[part].tolist() for c in columns), strict=True):
            kind, name = labels[label]
            entity = self._store.handle(serial, None, self._lineage)
            yield Event(kind, entity, names[track], name, ticks / TICKS_PER_SECOND, count)


@dataclass
class Subscription:
    """A handler, and the events that it wants."""

    handler: Callable[[Event], Any]
    kind: str
    name: str | None
    action: str | None
    target: Handle | None
    active: bool = True

    def mask(self, found: EventBatch, tracks: Tracks) -> Any:
        """Which of `found` it wants."""
        if found.kind != self.kind or self.name not in (None, found.name):
            return False
        mask = True if self.action is None else (tracks.names == self.action)[found.tracks]
        if isinstance(self.target, Row):
            return mask & (found.serials == serial_of(self.target))
        if self.target is not None:
            return exists(self.target) and mask & (place_of(self.target)[0].find_many(found.serials) >= 0)
        return mask

    def wants(self, event: Event) -> bool:
        """Whether it wants an event of a living entity."""
        if event.kind != self.kind or self.name not in (None, event.name):
            return False
        if self.action not in (None, event.action):
            return False
        if self.target is None or isinstance(self.target, Row):
            return self.target in (None, event.entity)
        return exists(self.target) and event.entity in self.target  # type: ignore[operator]


class EventSystem(System):
    """Ends a step: publishes its events, calls handlers, and despawns what was to go when finished."""

    priority = Phase.EVENTS

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.subscriptions: list[Subscription] = []
        self.forwarding = False
        self.backlog: deque[Event] = deque()
        """Events still to deliver. If a handler raises, the rest wait here for the next step."""
        self._log = store.resource(EventLog)
        self._last: Events | None = None

    @property
    def last(self) -> Events:
        """The last step's events."""
        if self._last is None or self._last._records is not self._log.last:
            self._last = Events(self.store, self._log.last)
        return self._last

    def last_of(self, entity: Row) -> Events:
        """Those of one entity."""
        return Events(self.store, self._log.last, lambda found: found.serials == serial_of(entity))

    def on(self, kind: str, handler: Any, name: str | None, action: str | None, target: Any) -> Any:
        """Subscribe `handler`; or, with none, return a decorator that does."""
        self._log.check(kind, name, action)
        is_ours = isinstance(target, Handle) and store_of(target) is self.store and serial_of(target) >= 0
        if target is not None and not is_ours:
            raise InvalidValueError(
                f"expected an Entity or Group of this world, got {target!r}", key=("target",)
            )
        if handler is None:
            return lambda function: self.on(kind, function, name, action, target)
        if not callable(handler):
            raise InvalidValueError(f"expected a function, got {handler!r}; give a marker's name as name=")
        self.subscriptions.append(Subscription(handler, kind, name, action, target))
        return handler

    def off(self, handler: Callable[[Event], Any]) -> None:
        """End every subscription of `handler`."""
        found = [each for each in self.subscriptions if each.handler == handler]
        if not found:
            raise UnknownNameError(f"{handler!r} is not one of this world's handlers")
        for subscription in found:
            subscription.active = False
        self.subscriptions = [each for each in self.subscriptions if each.active]

    def process(self, dt: float) -> None:
        self._log.publish()
        if self.subscriptions or self.forwarding:
            self._deliver()
        for table in self.store.tables_with(Animator):
            if not (table.untouched(DESPAWN) or table.untouched(DONE)):
                self.store.despawn_rows(table, (table.read(DESPAWN) & table.read(DONE)).nonzero()[0])

    def _deliver(self) -> None:
        wanted = list(self.subscriptions)
        if self.forwarding:
            wanted += [
                Subscription(_forward, k, None, None, None) for k in KINDS if k in esper.event_registry
            ]
        tracks = Tracks.of(self.store)

        def keep(found: EventBatch) -> np.ndarray:
            mask = np.zeros(len(found.serials), bool)
            for subscription in wanted:
                mask |= subscription.mask(found, tracks)
            return mask

        if self._log.last:
            self.backlog.extend(Events(self.store, self._log.last, keep))
        despawned: list[tuple[np.ndarray, Event]] = []

        def note_despawn(store: Store, serials: np.ndarray) -> None:
            despawned.append((serials, event))

        self.store.hooks[DESPAWNED].append(note_despawn)
        try:
            while self.backlog:
                event = self.backlog.popleft()
                for subscription in wanted:
                    if not event.entity.alive:
                        break
                    if subscription.active and subscription.wants(event):
                        subscription.handler(event)
        finally:
            self.store.hooks[DESPAWNED].remove(note_despawn)
            if despawned:
                self._drop_later(despawned)

    def _drop_later(self, despawned: list[tuple[np.ndarray, Event]]) -> None:
        """Drop an entity's events that come after the event whose handler despawned it."""
        serials = np.concatenate([gone for gone, _ in despawned])
        moments = [round(event.time * TICKS_PER_SECOND) for _, event in despawned]
        order = serials.argsort()
        serials, until = serials[order], np.repeat(moments, [len(gone) for gone, _ in despawned])[order]

        def earlier(found: EventBatch) -> ReadyRecord:
            at = np.minimum(serials.searchsorted(found.serials), len(serials) - 1)
            return ReadyRecord(pick(found, (serials[at] != found.serials) | (found.ticks <= until[at])))

        if len(serials):
            self._log.last = [earlier(found) for found in self._log.find(self._log.last)]


def _forward(event: Event) -> None:
    esper.dispatch_event(event.kind, event)
