"""Events as Python objects, and their delivery to handlers at the end of a step."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from math import isnan
from typing import Any, overload

import esper
import numpy as np

from ecs_sprites.ecs import (
    Handle,
    Phase,
    Row,
    Store,
    System,
    Table,
    calls_users,
    check_plain,
    place_of,
    read_only,
    serial_of,
    store_of,
)
from ecs_sprites.errors import InvalidValueError, UnknownNameError, UsageError, suggest
from ecs_sprites.kernels.indices import distinct
from ecs_sprites.kernels.tables import is_unused, touched
from ecs_sprites.plugins.animation.columns import DESPAWN, DONE
from ecs_sprites.plugins.animation.component import Animator
from ecs_sprites.plugins.animation.event_log import EventLog, Merged, pick
from ecs_sprites.plugins.animation.records import KINDS, EventBatch, ReadyRecord
from ecs_sprites.plugins.animation.reports import NONE, REPORT_KINDS, Report, Reports
from ecs_sprites.plugins.animation.subscriptions import Subscription, Subscriptions
from ecs_sprites.plugins.animation.tracks import Tracks
from ecs_sprites.timebase import TICKS_PER_SECOND


@dataclass(frozen=True, slots=True, repr=False)
class Event:
    """Something that happened in a step."""

    kind: str
    """``"marker"``, ``"looped"``, ``"finished"`` or ``"interrupted"``; or a kind that was asked for."""
    entity: Any
    """The `Entity`, which may since have been despawned; None if it has none."""
    action: str
    """The action; empty for what is not an animation's event."""
    name: str | None
    """The name of the marker, the timer or the tweened property; None for the other kinds."""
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

    def __init__(self, store: Store, records: list[Any], reports: list[Report], keep: Any = None) -> None:
        self._store, self._records, self._reports, self._keep = store, records, reports, keep
        self._lineage = store.lineage

    @cached_property
    def _merged(self) -> Merged:
        return self._store.resource(EventLog).merge(self._records, self._keep)

    @cached_property
    def _order(self) -> np.ndarray:
        """For each event, its source (0 for animation, then each report) and its place there."""
        if self._keep is not None:
            self._reports = [report.pick(self._keep(report)) for report in self._reports]
        sources: list[Any] = [self._merged, *self._reports]
        sizes = [len(each.serials) for each in sources]
        order = np.stack((np.arange(len(sizes)).repeat(sizes), np.concatenate([*map(np.arange, sizes)])))
        if not self._reports:
            return order
        keys = [np.concatenate([getattr(each, key) for each in sources]) for key in ("serials", "ticks")]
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
        names, handle = Tracks.of(self._store).names, self._handle
        for source, place in zip(sources.tolist(), places.tolist(), strict=True):
            if not source:
                label, serial, track, ticks, count = next(animated)
                kind, name = labels[label]
                yield Event(kind, handle(serial), names[track], name, ticks / TICKS_PER_SECOND, count), None
                continue
            kind, name, group, *arrays = self._reports[source - 1]
            serial, ticks, count, other, *pairs = (array[place].tolist() for array in arrays)
            position, normal = (None if isnan(x) else (x, y) for x, y in pairs)
            entity, time = handle(serial, self._store.groups.get(group)), ticks / TICKS_PER_SECOND
            event = Event(kind, entity, "", name, time, count, position, normal, handle(other))
            yield event, group if REPORT_KINDS[kind].fatal and not entity.alive else None

    def _make(self, part: slice) -> Iterator[Event]:
        return (event for event, _ in self.with_groups(part))

    def _handle(self, serial: int, table: Table | None = None) -> Any:
        return None if serial == NONE else self._store.handle(serial, table, self._lineage)


class EventSystem(System):
    """Ends a step: publishes its events, calls handlers, and despawns what was to go when finished."""

    priority = Phase.EVENTS

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.subscriptions = Subscriptions(store)
        self.forwarding = False
        self.backlog: deque[tuple[Event, int | None]] = deque()
        """Events still to deliver. If a handler raises, the rest wait here for the next step."""
        self._log, self._reports = store.resource(EventLog), store.resource(Reports)
        self._last: Events | None = None
        self._delivering: Event | None = None
        self._despawned: list[tuple[np.ndarray, Event]] = []
        """What handlers have despawned, and on which event."""

    @property
    def last(self) -> Events:
        """The last step's events."""
        known = self._last
        if known is None or known._records is not self._log.last or known._reports is not self._reports.last:
            known = self._last = Events(self.store, self._log.last, self._reports.last)
        return known

    def last_of(self, entity: Row) -> Events:
        """Those of one entity."""
        serial = serial_of(entity)
        return Events(self.store, self._log.last, self._reports.last, lambda found: found.serials == serial)

    def rows(self, table: Table, kind: str, name: str | None, action: str | None) -> np.ndarray:
        """The sorted rows of a compacted table that had a matching event in the last step."""
        if not self._is_reported(kind, name, action):
            return self._log.rows(table, kind, name, action)
        serials = [report.serials for report in self._reported(kind, name)]
        rows = table.find_many(np.concatenate([np.empty(0, np.int64), *serials]), skip=True)
        return distinct(rows)

    def positions(self, kind: str, name: str | None, target: Any) -> np.ndarray:
        """`World.event_positions`."""
        self._check_target(target)
        if not self._is_reported(kind, name, None):
            raise UsageError(f"{kind} events have no position; read those of group.events(...)")
        reports = self._reported(kind, name)
        if isinstance(target, Row):
            reports = [report.pick(report.serials == serial_of(target)) for report in reports]
        elif target is not None:
            reports = [report for report in reports if report.group == serial_of(target)]
        if not reports:
            return read_only(np.empty((0, 2), np.float32))
        serials, ticks, positions = (np.concatenate([each[at] for each in reports]) for at in (3, 4, 7))
        return read_only(positions[np.lexsort((serials, ticks))])

    def on(self, kind: str, handler: Any, name: str | None, action: str | None, target: Any) -> Any:
        """Subscribe `handler`; or, with none, return a decorator that does."""
        is_reported = self._is_reported(kind, name, action)
        if not is_reported:
            self._log.check(kind, name, action)
        self._check_target(target)
        if handler is None:
            return lambda function: self.on(kind, function, name, action, target)
        if not callable(handler):
            raise InvalidValueError(f"expected a function, got {handler!r}; give a marker's name as name=")
        check_plain(handler, f"the handler {getattr(handler, '__name__', type(handler).__name__)}")
        self.subscriptions.add(handler, (kind, name, action), target)
        if is_reported:
            self._reports.handled.add(kind)
        return handler

    def off(self, handler: Callable[[Event], Any]) -> None:
        """End every subscription of `handler`."""
        if not self.subscriptions.remove(handler):
            raise UnknownNameError(f"{handler!r} is not one of this world's handlers")
        self._reports.handled &= {kind for kind, _, _ in self.subscriptions.by_topic}

    def get_code(self) -> list[tuple[Any, ...]]:
        every = [
            (x.handler, x.topic, x.is_entity, x.serial, x.branch, x.number)
            for x in self.subscriptions.every()
        ]
        return [(self.forwarding, self._reports.handled), *every]

    def set_code(self, code: list[tuple[Any, ...]]) -> None:
        (self.forwarding, self._reports.handled), *every = code
        self.subscriptions.captured = self.store.next_serial
        for each in every:
            self.subscriptions.file(Subscription(*each))

    def mentioned(self) -> np.ndarray:
        """The serials that the last step's events, and those that wait, may hand out."""
        found = [each.serials for each in self._log.find(self._log.last)]
        for report in (*self._reports.last, *self._reports.pending):
            found += report.serials, report.others, np.array([report.group])
        return np.concatenate([np.empty(0, np.int64), *found])

    def process(self, dt: float) -> None:
        self._log.publish()
        if self._reports.pending or self._reports.last:
            self._reports.publish()
        if self.subscriptions.by_topic or self.forwarding:
            self._deliver()
        for table in () if is_unused(DESPAWN) else touched(self.store.tables_with(Animator), DESPAWN, DONE):
            table.compact()  # some may have gone with their parents
            self.store.despawn_rows(table, (table.read(DESPAWN) & table.read(DONE)).nonzero()[0])

    def _is_reported(self, kind: str, name: str | None, action: str | None) -> bool:
        """Whether `kind` is not an animation's. It refuses a filter on one that nothing could match."""
        if not isinstance(kind, str) or kind in KINDS:
            return False
        if kind not in REPORT_KINDS:
            if kind in Tracks.of(self.store).markers:
                return False
            raise UnknownNameError(f"unknown kind of event {kind!r}{suggest(kind, [*KINDS, *REPORT_KINDS])}")
        if action is not None or (name is not None and not REPORT_KINDS[kind].named):
            raise UnknownNameError(f"{kind} events have no {'name' if action is None else 'action'}")
        if not isinstance(name, str | None):
            raise InvalidValueError(f"expected a string, got {name!r}", key=("name",))
        return True

    def _reported(self, kind: str, name: str | None) -> list[Report]:
        if not self._reports.wanted(kind):
            raise UsageError(f"this world has no {kind} events until world.enable_events({kind!r})")
        return [each for each in self._reports.last if each.kind == kind and name in (None, each.name)]

    def _check_target(self, target: Any) -> None:
        is_ours = isinstance(target, Handle) and store_of(target) is self.store and serial_of(target) >= 0
        if target is not None and not is_ours:
            raise InvalidValueError(
                f"expected an Entity or Group of this world, got {target!r}", key=("target",)
            )

    @calls_users
    def _deliver(self) -> None:
        subscriptions, tracks = self.subscriptions, Tracks.of(self.store)
        forwarded = {*KINDS, *REPORT_KINDS}.intersection(esper.event_registry) if self.forwarding else ()
        for audience in subscriptions.by_topic.values():
            audience.members = None

        def keep(found: EventBatch | Report) -> np.ndarray:
            mask = np.full(len(found.serials), found.kind in forwarded)
            if isinstance(found, Report):
                for audience in subscriptions.audiences(found.kind, found.name, None):
                    mask |= audience.mask(self.store, found.serials, found.group)
                return mask
            for (kind, name, action), audience in subscriptions.by_topic.items():
                if kind == found.kind and name in (None, found.name):
                    playing = True if action is None else tracks.names[found.tracks] == action
                    mask |= playing & audience.mask(self.store, found.serials, None)
            return mask

        animated = forwarded or any(kind in KINDS for kind, _, _ in subscriptions.by_topic)
        records = self._log.last if animated else []
        if records or self._reports.last:
            self.backlog.extend(Events(self.store, records, self._reports.last, keep).with_groups())
        known = subscriptions.count  # a handler that is added by another hears from the next step on
        try:
            while self.backlog:
                event, former_group = self.backlog.popleft()
                self._delivering, entity = event, event.entity
                may_go = entity is not None and former_group is None
                if may_go and not entity.alive:
                    continue
                group = place_of(entity)[0].serial if may_go else former_group
                for each in subscriptions.matching((event.kind, event.name, event.action), entity, group):
                    if each.active and each.number < known and (not may_go or entity.alive):
                        each.handler(event)
                if event.kind in forwarded and (not may_go or entity.alive):
                    esper.dispatch_event(event.kind, event)
        finally:
            self._delivering, despawned, self._despawned = None, self._despawned, []
            if despawned:
                self._drop_later(despawned)
        subscriptions.sweep()

    def _drop_later(self, despawned: list[tuple[np.ndarray, Event]]) -> None:
        """Drop an entity's events that come after the event whose handler despawned it."""
        serials = np.concatenate([gone for gone, _ in despawned])
        moments = [round(event.time * TICKS_PER_SECOND) for _, event in despawned]
        order = serials.argsort()
        serials, until = serials[order], np.repeat(moments, [len(gone) for gone, _ in despawned])[order]

        def earlier(found: EventBatch | Report) -> np.ndarray:
            at = np.minimum(serials.searchsorted(found.serials), len(serials) - 1)
            return (serials[at] != found.serials) | (found.ticks <= until[at])

        if len(serials):
            self._log.last = [ReadyRecord(pick(f, earlier(f))) for f in self._log.find(self._log.last)]
            self._reports.last = [report.pick(earlier(report)) for report in self._reports.last]


def note_despawn(store: Store, serials: np.ndarray) -> None:
    """Hear of entities that have gone. It is no method, as one more call would show in a despawn's time."""
    system = store.resources.get(EventSystem) or store.resource(EventSystem)
    if system._log.pending:
        system._log.note_despawn()
    if system.subscriptions.by_topic:
        system.subscriptions.note_despawn(serials)
    if system._delivering is not None:
        system._despawned.append((serials, system._delivering))
