"""Keeps a world's rows and its esper context in step. No other file touches esper's internals.

esper has no hooks, so the context is built from dict and set subclasses that report each change as esper
makes it. The context is in esper's table of worlds only while it is current, so that a world that is
dropped can be collected.
"""

from __future__ import annotations

import itertools
import os
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import esper
import numpy as np

from ecs_sprites.ecs.component import Component, is_built_in, qualified_name
from ecs_sprites.ecs.plugin import DESPAWNING, REMOVING
from ecs_sprites.errors import UsageError
from ecs_sprites.kernels.spawns import Roster, set_view

if TYPE_CHECKING:
    from ecs_sprites.ecs.handles import Handle
    from ecs_sprites.ecs.store import Store
    from ecs_sprites.ecs.table import Table

EsperEntity = tuple[int, int | None, dict[type, Any]]
"""An esper id, the uid of its row or group, and its plain components."""
_LOCK = threading.RLock()  # esper's current world belongs to the whole process
_NUMBERS = itertools.count(1)
ENTERED: list[tuple[EsperLink, str]] = []
"""The links that the lock's owner is inside, each with the esper world that was current before."""


def _after_fork() -> None:
    """In the child, only the thread that forked goes on. Leave the worlds that another was in."""
    global _LOCK
    if _LOCK.acquire(blocking=False):
        _LOCK.release()
        return
    _LOCK = threading.RLock()
    for link, _ in ENTERED[::-1]:
        link.store.interrupted |= link.store.stepping
        link.store.stepping = False
        _LOCK.acquire()
        link.__exit__()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


class _Components(dict[type, Any]):
    """One esper entity's components."""

    __slots__ = ("handle", "id", "link")
    handle: Handle | None
    id: int
    link: EsperLink

    def __setitem__(self, kind: type, component: Any) -> None:
        if isinstance(component, Component) and self.get(kind) is not component:
            try:
                if kind is not type(component) and is_built_in(kind):  # systems find columns by their class
                    name = type(component).__name__
                    raise UsageError(f"a {name} cannot stand for {kind.__name__}; add both")
                component = self.link._attach(self, component)
            except BaseException:
                self.link.unlist(self.id, () if kind in self else (kind,))
                raise
        super().__setitem__(kind, component)

    def pop(self, kind: type, *default: Any) -> Any:
        component, store = self.get(kind), self.link.store
        if (name := "" if self.handle is None else store.name_of.get(self.handle._uid)) is not None:
            store.note_removed("components", name, qualified_name(kind))
        if isinstance(component, Component) and self.handle is not None:
            table, row = self.handle._select()
            try:
                if row is None:
                    store.send(REMOVING, table, type(component))
            except BaseException:
                self.link.list_under(self.id, (kind,))
                raise
            component._detach()
            set_view(self.handle, type(component), None)
            store.remove_component(self.handle, type(component))
        return super().pop(kind, *default)


class _Entities(dict[int, _Components]):
    link: EsperLink

    def __setitem__(self, id: int, given: dict[type, Any]) -> None:
        ours = {type(each): each for each in given.values() if isinstance(each, Component)}
        handle = None
        if ours:
            try:
                handle = self.link.store.create_row({k: c._starting_values() for k, c in ours.items()})
            except BaseException:
                self.link.unlist(id, given)
                raise
            given = {**given, **{kind: _bound(each, handle) for kind, each in ours.items()}}
        self.link.create(id, handle, given)

    def __delitem__(self, id: int) -> None:
        handle = (held := self.pop(id)).handle
        self.link._dead.discard(id)
        if handle is None:
            for kind in held:
                self.link.store.note_removed("components", "", qualified_name(kind))
        else:
            del self.link.ids[handle._uid], self.link.handles[handle._uid]
            handle._despawn()

    def clear(self) -> None:
        while self:
            del self[next(reversed(self))]


class _Dead(set[int]):
    """esper's deferred deletes. An id that has gone would make every later `process` raise."""

    entities: _Entities

    def add(self, id: int) -> None:
        if id in self.entities:
            super().add(id)

    def __iter__(self) -> Iterator[int]:
        # Deleting one may delete others: a group takes its members along.
        return (id for id in sorted(super().__iter__()) if id in self.entities)


class _Results(dict[Any, list[tuple[int, Any]]]):
    """The cache of esper's queries. It takes out of each result the members whose rows their group gives."""

    link: EsperLink

    def __setitem__(self, key: Any, found: list[tuple[int, Any]]) -> None:
        link, kinds = self.link, key if isinstance(key, tuple) else (key,)
        twice = {
            link.ids.get(uid)
            for table in link.store.groups.values()
            if table.tracked and all(map(table.holds, kinds))
            for uid in table.tracked
        }
        if twice:
            found[:] = [each for each in found if each[0] not in twice]
        super().__setitem__(key, found)


class _Handlers(set[Any]):
    """Weak references to one event's handlers. esper's own would tidy whichever world is current instead."""

    registry: _EventRegistry
    name: str

    def add(self, reference: Any) -> None:
        super().add(type(reference)(reference(), self._forget))

    def _forget(self, reference: Any) -> None:
        self.discard(reference)
        if not self and self.registry.get(self.name) is self:
            del self.registry[self.name]


class _EventRegistry(dict[str, _Handlers]):
    def __setitem__(self, name: str, handlers: Any) -> None:
        ours = _Handlers(handlers)
        ours.registry, ours.name = self, name
        super().__setitem__(name, ours)


def holds_lock() -> bool:
    """Whether this thread is inside a step or an `activate`, of any world."""
    return _LOCK._is_owned()  # type: ignore[attr-defined]


def leave_links(depth: int) -> None:
    """Leave the links beyond the first `depth`, which an interrupt has kept this thread in."""
    with _LOCK:
        while len(ENTERED) > depth:
            ENTERED[-1][0].__exit__()


class EsperLink(Roster):
    """One esper context. As a context manager, it makes that esper's current world."""

    ids: dict[int, int]
    """The esper id of each uid that has one."""
    handles: dict[int, Handle]
    entities: _Entities
    _members: dict[type, set[int]]
    _dead: _Dead

    def __init__(self, store: Store) -> None:
        super().__init__(_Entities(), _Dead(), (_Results(), _Results()), _Components)
        self.store = store
        self.processors: list[esper.Processor] = []
        """In the order that they run."""
        self.entities.link = self._caches[0].link = self._caches[1].link = self
        self._dead.entities = self.entities
        self._name = f"ecs_sprites {next(_NUMBERS)}"
        self._context: Any = (
            *(itertools.count(1), self._members, self.entities, self._dead, *self._caches),
            *(self.processors, {}, False, {}, _EventRegistry()),
        )

    def __enter__(self) -> None:
        depth = None
        try:
            _LOCK.acquire()
            depth = len(ENTERED)
            ENTERED.append((self, esper.current_world))
            esper._context_map.setdefault(self._name, self._context)
            esper.switch_world(self._name)
        except BaseException:  # Ctrl-C
            if depth is None:
                with suppress(RuntimeError):
                    _LOCK.release()
            else:
                leave_links(depth)
            raise

    def __exit__(self, *exception: object) -> None:
        previous = ENTERED[-1][1]
        try:
            esper.switch_world(previous)
        except BaseException:  # Ctrl-C
            esper.switch_world(previous)
            raise
        finally:
            del ENTERED[-1]
            try:
                if not ENTERED or all(link is not self for link, _ in ENTERED):
                    self._context = esper._context_map.pop(self._name, self._context)
            finally:
                _LOCK.release()

    @property
    def next_id(self) -> int:
        """The id that the next esper entity will get."""
        with self:
            id = next(esper._entity_count)
            esper._entity_count = itertools.count(id)
        return id

    def row_of(self, handle: Handle) -> int | None:
        """For the compiled base: bring `handle` up to date, and give its row or None for all."""
        return handle._select()[1]

    def new_id(self) -> int:
        """Take the next id. Switching esper's world for it would cost as much as the rest of a spawn."""
        if esper.current_world == self._name:
            return next(esper._entity_count)
        return next(esper._context_map.get(self._name, self._context)[0])

    def register(self, handle: Handle, given: Iterable[Any] = ()) -> int:
        """Make `handle` an esper entity. `given` holds plain components, and ours that it already has."""
        id, plain = self.new_id(), {}
        for component in given:
            if isinstance(component, Component):
                _bound(component, handle)
            else:
                plain[type(component)] = component
        self.create(id, handle, plain)
        return id

    def add_component(self, handle: Handle, component: Any) -> None:
        """Add a component as esper's own call does."""
        with self:
            esper.add_component(self.ids.get(handle._uid) or self.register(handle), component)

    def remove_component(self, handle: Handle, kind: type) -> Any:
        """Remove and return one as esper's own call does."""
        with self:
            return esper.remove_component(self.ids.get(handle._uid) or self.register(handle), kind)

    def remove_processor(self, processor: esper.Processor) -> None:
        """Remove this very processor; esper itself removes by class."""
        self.processors.remove(processor)
        with self:
            if esper.get_processor(type(processor)) is processor:
                del esper._processors_dict[type(processor)]

    def is_dying(self, uid: int | None) -> bool:
        """Whether esper has been told to delete it at the next step."""
        return bool(self._dead) and uid is not None and self.ids.get(uid) in self._dead

    def frees_name(self, uid: int) -> bool:
        """Whether its name counts as free: it is dying or, between steps, will go with one that is."""
        if not self._dead:
            return False
        return self.is_dying(uid) or (not self.store.stepping and uid in self.pending_despawns())

    def dying(self) -> list[int]:
        """The ids that esper has been told to delete at the next step."""
        return list(self._dead) if self._dead else []

    def pending_despawns(self) -> np.ndarray:
        """The sorted uids of the rows that the next `sweep` will take."""
        store, gone = self.store, [np.empty(0, np.int64)]
        for handle in (self.entities[id].handle for id in self.dying()):
            if handle is not None:
                table, row = handle._select()
                gone.append(table.uids[: table.count] if row is None else table.uids[row : row + 1])
        uids = np.concatenate(gone)
        return np.unique(np.concatenate([uids, *store.send(DESPAWNING, uids)])) if len(uids) else uids

    def unseen(self) -> np.ndarray | None:
        """Between steps, the `pending_despawns` uids, which queries and searches pass over; or else None."""
        return self.pending_despawns() if self._dead and not self.store.stepping else None

    def hidden(self, kinds: tuple[type, ...]) -> np.ndarray | None:
        """The `unseen` uids, and those of whatever has one of the plain components `kinds`; or None."""
        gone = self.unseen()
        if not kinds:
            return gone
        handles = (self.entities[id].handle for kind in kinds for id in self._members.get(kind, ()))
        uids = np.array([handle._uid for handle in handles if handle is not None], np.int64)
        return uids if gone is None else np.concatenate((uids, gone))

    def holders_of(self, kinds: tuple[type, ...]) -> list[_Components]:
        """The esper entities that have all of `kinds`, oldest first; between steps, less the deleted ones."""
        fewest, *others = sorted((self._members.get(kind, set()) for kind in kinds), key=len)
        ids = fewest.intersection(*others)
        return [self.entities[id] for id in sorted(ids if self.store.stepping else ids - self._dead)]

    def event_handlers(self) -> list[tuple[str, Any]]:
        """Each handler of esper's events, with the event's name."""
        registry = list(self._context[-1].items())
        return [(name, each()) for name, handlers in registry for each in list(handlers)]

    def sweep(self) -> None:
        """Carry out esper's deferred deletes. During a step they wait, as esper's users expect."""
        if self._dead and not self.store.stepping:
            with self:
                esper.clear_dead_entities()

    def contents(self) -> list[EsperEntity]:
        """Each esper entity's id, uid and plain components, by id."""
        found = []
        for id, held in sorted(self.entities.items()):
            plain = {kind: each for kind, each in held.items() if not isinstance(each, Component)}
            found.append((id, None if held.handle is None else held.handle._uid, plain))
        return found

    def refill(self, contents: Iterable[EsperEntity], next_id: int, dying: Iterable[int] = ()) -> None:
        """Replace all the esper entities, once the store's rows are in place."""
        rows = [(id, None if n is None else self.store.handle(n), plain) for id, n, plain in contents]
        dict.clear(self.entities)
        for index in (self._dead, self.ids, self.handles, self._members):
            index.clear()
        self.list_under(0, ())  # which empties esper's caches
        for id, handle, plain in rows:
            self.create(id, handle, plain)
        for id in dying:
            self._dead.add(id)
        with self:
            esper._entity_count = itertools.count(next_id)

    def faults(self) -> Iterator[str]:
        """Describe each way in which esper's entities and the tables disagree."""
        tied = {held.handle._uid: id for id, held in self.entities.items() if held.handle is not None}
        has_later_ids = max(self.entities, default=0) >= self.next_id
        if tied != self.ids or tied.keys() != self.handles.keys() or has_later_ids:
            yield "esper's entities and ours disagree"
        for uid, handle in self.handles.items():
            table, row = handle._select()
            ours = {type(each) for each in self.entities[tied[uid]].values() if isinstance(each, Component)}
            if ours != set(table.components_of(row)) or (row is not None and uid not in table.tracked):
                yield f"esper and the tables disagree on the components of {handle!r}"
        members = {(kind, id) for id, held in self.entities.items() for kind in held}
        if members != {(kind, id) for kind, ids in self._members.items() for id in ids}:
            yield "esper's index of components is out of date"

    def _attach(self, held: _Components, component: Component) -> Component:
        kind, values = type(component), component._starting_values()
        if held.handle is None:
            self.tie(held.id, held, self.store.create_row({kind: values}))
        else:
            self.store.add_component(held.handle, kind, values)
        assert held.handle is not None
        return _bound(component, held.handle)

    def mirror(self, table: Table) -> None:
        """Give the members that have an esper id the array components that they have now."""
        for uid in table.tracked & self.ids.keys():
            id, handle = self.ids[uid], self.handles[uid]
            handle._select()
            held, kinds = self.entities[id], table.components_of(table.find(uid))
            stale = [kind for kind in held if issubclass(kind, Component) and kind not in kinds]
            self.unlist(id, stale)
            for kind in stale:
                dict.__delitem__(held, kind)
            self.give_views(id, held, handle)


def _bound(component: Component, handle: Handle) -> Component:
    """`component` as a view of `handle`, or a new view if it already belongs to another entity."""
    if component._target is None:
        component._target = handle
        set_view(handle, type(component), component)
    return handle._view(type(component))
