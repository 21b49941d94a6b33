"""Publishing events at the end of a step, and delivering them to handlers."""

from collections import deque
from collections.abc import Callable
from operator import attrgetter
from typing import Any

import esper
import numpy as np

from ecs_sprites.ecs.events.event import Event, EventBatch, Events, EventSource
from ecs_sprites.ecs.events.reports import NONE, Report, Reports
from ecs_sprites.ecs.events.subscriptions import Subscription, Subscriptions
from ecs_sprites.ecs.field import read_only
from ecs_sprites.ecs.handles import Handle, Row, place_of, row_numbers, rows_of, store_of, uid_of
from ecs_sprites.ecs.plugin import CAPTURING, DESPAWNED, MENTIONED, REPOINTED, RESTORED, USER_CODE
from ecs_sprites.ecs.resource import Clock
from ecs_sprites.ecs.schedule import System, calls_users, check_plain, check_result
from ecs_sprites.ecs.store import Store
from ecs_sprites.ecs.table import Table
from ecs_sprites.errors import InvalidValueError, UnknownNameError, UsageError, suggest
from ecs_sprites.kernels.indices import distinct
from ecs_sprites.spec import as_points
from ecs_sprites.timebase import TICKS_PER_SECOND


class EventSystem(System):
    """Ends a step: publishes its events, and calls handlers."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.subscriptions = Subscriptions(store)
        self.forwarding = False
        self.backlog: deque[tuple[Event, int | None]] = deque()
        """Events still to deliver. If a handler raises, the rest wait here for the next step."""
        self.source = EventSource(store)
        """A plugin's source puts itself here when it is made."""
        self._reports = store.resource(Reports)
        self._last: Events | None = None
        self._delivering: Event | None = None
        self._despawned: list[tuple[np.ndarray, Event]] = []
        """What handlers have despawned, and on which event."""

    @property
    def last(self) -> Events:
        """The last step's events."""
        known, records, reports = self._last, self.source.last, self._reports.last
        if known is None or known._records is not records or known._reports is not reports:
            known = self._last = Events(self.source, records, reports)
        return known

    def last_of(self, entity: Row) -> Events:
        """Those of one entity."""
        uid = uid_of(entity)
        return Events(self.source, self.source.last, self._reports.last, lambda found: found.uids == uid)

    def rows(self, table: Table, kind: str, name: str | None, action: str | None) -> np.ndarray:
        """The sorted rows of a compacted table that had a matching event in the last step."""
        if not self._is_reported(kind, name, action):
            return self.source.rows(table, kind, name, action)
        uids = [report.uids for report in self._reported(kind, name)]
        return distinct(table.find_many(np.concatenate([np.empty(0, np.int64), *uids]), skip=True))

    def positions(self, kind: str, name: str | None, target: Any) -> np.ndarray:
        """`World.event_positions`."""
        self._check_target(target)
        if not self._is_reported(kind, name, None):
            raise UsageError(f"{kind} events have no position; read those of group.events(...)")
        reports = self._reported(kind, name)
        if isinstance(target, Row):
            reports = [report.pick(report.uids == uid_of(target)) for report in reports]
        elif target is not None:
            reports = [report for report in reports if report.group == uid_of(target)]
        if not reports:
            return read_only(np.empty((0, 2), np.float32))
        uids, ticks, positions = (np.concatenate([each[at] for each in reports]) for at in (3, 4, 7))
        return read_only(positions[np.lexsort((uids, ticks))])

    def on(self, kind: str, handler: Any, name: str | None, action: str | None, target: Any) -> Any:
        """Subscribe `handler`; or, with none, return a decorator that does."""
        is_reported = self._is_reported(kind, name, action)
        if not is_reported:
            self.source.check(kind, name, action)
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

    def send(self, kind: str, target: Any, name: str | None, position: Any, other: Any, where: Any) -> None:
        """`World.send`."""
        if not self._is_reported(kind, name, None):
            self.source.check(kind, name, None)
            raise UsageError(f"{kind} events cannot be sent; they are worked out")
        self._check_target(target, may_be_block=True)
        if other is not None and not (isinstance(other, Row) and store_of(other) is self.store):
            raise InvalidValueError(f"expected an entity of this world, got {other!r}", key=("other",))
        table, rows = (None, row_numbers(where, 1)) if target is None else rows_of(target, where)
        if position is not None:
            position = as_points(position, "position", np.float32)
            if table is not None and len(position) == table.count != len(rows) and position.ndim == 2:
                position = position[rows]
            if position.shape not in ((2,), (len(rows), 2)):
                raise InvalidValueError(f"expected one point or {len(rows)}", key=("position",))
        now, others = self.store.resource(Clock).now, NONE if other is None else uid_of(other)
        table, rows = (None, rows) if table is None else table.origin(rows)
        self._reports.note(kind, table, rows, now, name=name, others=others, positions=position)

    def get_code(self) -> list[tuple[Any, ...]]:
        parts = attrgetter("handler", "topic", "is_entity", "uid", "generation", "number")
        return [(self.forwarding, self._reports.handled), *map(parts, self.subscriptions.every())]

    def set_code(self, code: list[tuple[Any, ...]]) -> None:
        (self.forwarding, self._reports.handled), *every = code
        self.subscriptions.captured = self.store.next_uid
        for each in every:
            self.subscriptions.file(Subscription(*each))

    def mentioned(self) -> np.ndarray:
        """The uids that the last step's events, and those that wait, may hand out."""
        found = [each.uids for each in self.source.find(self.source.last)]
        for report in (*self._reports.last, *self._reports.pending):
            found += report.uids, report.others, np.array([report.group])
        return np.concatenate([np.empty(0, np.int64), *found])

    def process(self, dt: float) -> None:
        self.source.publish()
        if self._reports.pending or self._reports.last:
            self._reports.publish()
        if self.subscriptions.by_topic or self.forwarding:
            self._deliver()

    def _is_reported(self, kind: str, name: str | None, action: str | None) -> bool:
        """Whether `kind` is not the source's. It refuses a filter on one that nothing could match."""
        kinds = self.store.plugins.events
        if not isinstance(kind, str) or kind not in kinds:
            if isinstance(kind, str) and self.source.is_name(kind):
                return False  # for the source to say what was meant
            raise UnknownNameError(f"unknown kind of event {kind!r}{suggest(kind, kinds)}")
        if (source := kinds[kind].source) is not None:
            self.store.resource(source)  # which sets `self.source`
            return False
        if action is not None or (name is not None and not kinds[kind].named):
            raise UnknownNameError(f"{kind} events have no {'name' if action is None else 'action'}")
        if not isinstance(name, str | None):
            raise InvalidValueError(f"expected a string, got {name!r}", key=("name",))
        return True

    def _reported(self, kind: str, name: str | None) -> list[Report]:
        if not self._reports.wanted(kind):
            raise UsageError(f"this world has no {kind} events until world.enable_events({kind!r})")
        return [each for each in self._reports.last if each.kind == kind and name in (None, each.name)]

    def _check_target(self, target: Any, *, may_be_block: bool = False) -> None:
        is_ours = isinstance(target, Handle) and store_of(target) is self.store
        if target is not None and not (is_ours and (may_be_block or uid_of(target) >= 0)):
            message = f"expected an Entity or Group of this world, got {target!r}"
            raise InvalidValueError(message, key=("target",))

    @calls_users
    def _deliver(self) -> None:
        subscriptions, kinds = self.subscriptions, self.store.plugins.events
        forwarded = {kind for kind in esper.event_registry if kind in kinds} if self.forwarding else ()
        for audience in subscriptions.by_topic.values():
            audience.members = None

        def keep(found: EventBatch | Report) -> np.ndarray:
            mask = np.full(len(found.uids), found.kind in forwarded)
            if isinstance(found, Report):
                for audience in subscriptions.audiences(found.kind, found.name, None):
                    mask |= audience.mask(self.store, found.uids, found.group)
                return mask
            for (kind, name, action), audience in subscriptions.by_topic.items():
                if kind == found.kind and name in (None, found.name):
                    playing = True if action is None else self.source.actions[found.tracks] == action
                    mask |= playing & audience.mask(self.store, found.uids, None)
            return mask

        is_heard = forwarded or any(kinds[kind].source for kind, _, _ in subscriptions.by_topic)
        records = self.source.last if is_heard else []
        if records or self._reports.last:
            self.backlog.extend(Events(self.source, records, self._reports.last, keep).with_groups())
        known = subscriptions.count  # a handler that is added by another hears from the next step on
        try:
            while self.backlog:
                event, former_group = self.backlog.popleft()
                self._delivering, entity = event, event.entity
                may_go = entity is not None and former_group is None
                if may_go and not entity.alive:
                    continue
                group = place_of(entity)[0].uid if may_go else former_group
                for each in subscriptions.matching((event.kind, event.name, event.action), entity, group):
                    is_due = each.active and each.number < known and (not may_go or entity.alive)
                    if is_due and (result := each.handler(event)) is not None:
                        check_result(each.handler, result)
                if event.kind in forwarded and (not may_go or entity.alive):
                    esper.dispatch_event(event.kind, event)
        finally:
            self._delivering, despawned, self._despawned = None, self._despawned, []
            if despawned:
                self._drop_later(despawned)
        subscriptions.sweep()

    def _drop_later(self, despawned: list[tuple[np.ndarray, Event]]) -> None:
        """Drop an entity's events that come after the event whose handler despawned it."""
        uids = np.concatenate([gone for gone, _ in despawned])
        moments = [round(event.time * TICKS_PER_SECOND) for _, event in despawned]
        order = uids.argsort()
        uids, until = uids[order], np.repeat(moments, [len(gone) for gone, _ in despawned])[order]

        def earlier(found: EventBatch | Report) -> np.ndarray:
            at = np.minimum(uids.searchsorted(found.uids), len(uids) - 1)
            return (uids[at] != found.uids) | (found.ticks <= until[at])

        if len(uids):
            self.source.keep_last(earlier)
            self._reports.last = [report.pick(earlier(report)) for report in self._reports.last]


def note_despawn(store: Store, uids: np.ndarray) -> None:
    """Hear of entities that have gone. It is no method, as one more call would show in a despawn's time."""
    system = store.resources.get(EventSystem) or store.resource(EventSystem)
    if system.source.pending:
        system.source.note_despawn()
    if system.subscriptions.by_topic:
        system.subscriptions.note_despawn(uids)
    if system._delivering is not None:
        system._despawned.append((uids, system._delivering))


def _capture(store: Store) -> None:
    subscriptions = store.resource(EventSystem).subscriptions
    subscriptions.captured = max(subscriptions.captured, store.next_uid)


def _handlers(store: Store) -> list[str]:
    handlers = [each.handler for each in store.resource(EventSystem).subscriptions]
    return [f"handler {getattr(each, '__name__', type(each).__name__)}" for each in handlers]


HOOKS: dict[str, Any] = {
    DESPAWNED: note_despawn,
    CAPTURING: _capture,
    RESTORED: lambda store: store.resource(EventSystem).backlog.clear(),
    MENTIONED: lambda store: store.resource(EventSystem).mentioned(),
    REPOINTED: lambda store, moves: store.resource(EventSystem).subscriptions.move(moves),
    USER_CODE: _handlers,
}
