# cython: infer_types=True
"""The bookkeeping of a spawn that is like an earlier one, and of entities that come and go in esper."""

from collections.abc import Mapping
from typing import Any

import cython
import numpy as np
from cython.cimports.cpython.dict import PyDict_Clear, PyDict_DelItem, PyDict_SetItem, PyDict_Update
from cython.cimports.cpython.set import PySet_Discard, PySet_Size
from cython.cimports.ecs_sprites.kernels.access import Accessor, HandleMemory, ViewMemory, bare_instance
from cython.cimports.ecs_sprites.kernels.tables import TableMemory
from cython.cimports.libc.stdint import int64_t

GIVEN = cython.declare(tuple, (np.ndarray, tuple, list, float, int))


@cython.ccall
def split_options(own: Any, options: dict, fields: dict) -> tuple:
    """A key for spawns that differ from this one only in their columns' numbers; and those, as bytes.

    The key is None unless all is plain. `own` has the user's classes, each with its values by field.
    `fields` has each keyword's column, or else anything but None.
    """
    cache_key, numbers = [], {}
    if own is None:
        return None, numbers
    for keyword, value in options.items():
        field = fields.get(keyword)
        if field is not None and type(value) is str:
            cache_key.append((keyword, value))
        elif isinstance(field, Accessor):
            if not _encode(field, value, numbers):
                return None, numbers
            cache_key.append(keyword)
        elif field is not None and (type(value) is float or type(value) is int):
            cache_key.append((keyword, value))
        else:
            return None, numbers
    for kind, values in own.items() if own else ():
        cache_key += kind, *values
        for field, value in values.items():
            if not _encode(field, value, numbers):
                return None, numbers
    return tuple(cache_key), numbers


@cython.cfunc
def _encode(field: Accessor, value: object, numbers: dict) -> cython.bint:
    memory = cython.declare(cython.double[4])
    at = cython.cast(cython.p_char, memory)
    if not field.encode(value, at):
        return False
    numbers[field] = at[: field.size]
    return True


def cache_key_of_members(table: Any, options: Mapping[str, Any], fields: dict[str, Any]) -> Any:
    """A key for spawns into a group with these keywords; None unless each gives only its own column."""
    for keyword, value in options.items():
        field = fields.get(keyword)
        if not (
            isinstance(field, Accessor) and cython.cast(Accessor, field).writes and isinstance(value, GIVEN)
        ):
            return None
    return (table, *options)


@cython.ccall
def repeated(values: dict, from_now: dict, now: cython.longlong, own: dict) -> dict:
    """An earlier spawn's `values` under this one's `own`, with the times that count from the tick `now`."""
    values = values.copy()
    PyDict_Update(values, own)
    tick = cython.declare(int64_t)
    for field, ticks in from_now.items():
        tick = now + cython.cast(int64_t, ticks)
        values[field] = cython.cast(cython.p_char, cython.address(tick))[:8]
    return values


@cython.ccall
def last_row(kind: Any, store: Any, uid: Any, generation: Any, table: TableMemory) -> Any:
    """A handle of class `kind` to the row that has just been added to `table`."""
    handle = cython.cast(HandleMemory, bare_instance(kind, ()))
    handle._store, handle._uid, handle._generation, handle._table = store, uid, generation, table
    handle._views, handle.number, handle._row, handle._epoch = {}, uid, table.count - 1, table.epoch
    return handle


def spawn_again(
    store: Any, clock: Any, components: tuple, own: Any, options: dict, name: Any, limits: Any
) -> Any:
    """Spawn one entity with the checks of an earlier one, and return its handle; None if there was none."""
    cache_key, numbers = split_options(own, options, store.plugins.repeats)
    known: tuple = cython.cast(dict, store.spawn_cache).get(cache_key)
    if known is None:
        return None
    table: TableMemory
    table, values, from_now = known
    uid, link = store.next_uid, cython.cast(Roster, store.link, typecheck=True)
    if name is not None or uid >= limits.entities:
        store.check_room(1, name)
    table.append(uid, repeated(values, from_now, clock.now, numbers))
    store.next_uid = uid + 1
    generations: tuple = store.generations
    handle = last_row(store.row_type, store, uid, generations[len(generations) - 1][1], table)
    if name is not None:
        store.give_name(uid, name, table)
    if components:
        link.register(handle, components)
    else:
        Roster.create(link, link.new_id(), handle, None)
    return handle


def despawn_in_place(handle: HandleMemory) -> bool:
    """Despawn an entity if it is in the table where it was last found, and say whether it was."""
    row = handle.row()
    if row >= 0:
        despawn_row(handle._store, handle._table, row)
    return row >= 0


@cython.ccall
def despawn_row(store: Any, table: TableMemory, row: cython.Py_ssize_t) -> Any:
    """Despawn one row, in constant time."""
    table.remove_later(row)
    uid: object = table.uid_at[row]
    if PySet_Discard(table.tracked, uid):
        if uid in cython.cast(dict, store.name_of):
            store.release_name(uid)
        Roster.unregister(store.link, uid)
    uids = table.uids[row : row + 1]
    for hook in cython.cast(list, store.despawn_hooks):
        hook(store, uids)


def set_view(handle: HandleMemory, kind: Any, view: Any) -> None:
    """Replace a handle's view of a component; or, with None, forget it."""
    _forget_lent(handle)
    handle._views.pop(kind, None)
    if view is not None:
        handle._views[kind] = view


@cython.cfunc
@cython.exceptval(check=False)
def _forget_lent(handle: HandleMemory) -> cython.void:
    handle.lent = [cython.NULL, cython.NULL, cython.NULL, cython.NULL]
    handle.got_kind = cython.NULL


@cython.cclass
class Roster:
    """esper's index of entities, and ours of their handles. `ecs.esper_link.EsperLink` has the rest."""

    ids = cython.declare(dict, visibility="readonly")
    handles = cython.declare(dict, visibility="readonly")
    entities = cython.declare(object, visibility="readonly")
    _members = cython.declare(dict, visibility="readonly")
    _dead = cython.declare(object, visibility="readonly")
    _caches = cython.declare(tuple, visibility="readonly")
    held_type: object

    def __init__(self, entities: Any, dead: Any, caches: tuple, held_type: Any) -> None:
        """`held_type` is the subclass of dict that holds one entity's components."""
        self.entities, self._dead, self.held_type = entities, dead, held_type
        self.ids, self.handles, self._members, self._caches = {}, {}, {}, caches

    @cython.ccall
    def create(self, id: Any, handle: HandleMemory | None, plain: Any) -> Any:
        """Make and return an esper entity with the array components of `handle`, and the `plain` ones."""
        held = bare_instance(self.held_type, ())
        held.id, held.link = id, self
        PyDict_SetItem(self.entities, id, held)
        if handle is None:
            held.handle = None
        else:
            Roster.tie(self, id, held, handle)  # which brings the handle up to date
            Roster.give_views(self, id, held, handle)
        for kind, component in plain.items() if plain else ():
            PyDict_SetItem(held, kind, component)
            self.enlist(id, kind)
        self.clear_caches()
        return held

    @cython.ccall
    def tie(self, id: Any, held: Any, handle: HandleMemory) -> Any:
        """Make the esper entity `held` that of `handle`."""
        held.handle = self.handles[handle._uid] = handle
        self.ids[handle._uid] = id
        if handle.row() >= 0 or self.row_of(handle) is not None:
            handle._table.tracked.add(handle._uid)

    @cython.ccall
    def give_views(self, id: Any, held: Any, handle: HandleMemory) -> Any:
        """Give `held` a view of each array component that `handle` has."""
        table = handle._table
        kinds: dict = (
            dict.fromkeys(table.components_of(self.row_of(handle))) if table.uneven else table.components
        )
        has_views: cython.bint = len(handle._views) > 0
        for kind in kinds:
            view: ViewMemory = handle._views.get(kind) if has_views else None
            if view is None:
                view = cython.cast(ViewMemory, bare_instance(kind, ()))
                handle._views[kind] = view
                view._target = handle
            PyDict_SetItem(held, kind, view)
            self.enlist(id, kind)

    @cython.ccall
    def unregister(self, uid: Any) -> Any:
        """Remove the esper entity, if there is one, of a row or group that has gone."""
        id = self.ids.get(uid)
        if id is not None:
            handle: HandleMemory = self.handles[uid]
            held = cython.cast(dict, self.entities)[id]
            del self.ids[uid], self.handles[uid]
            PyDict_DelItem(self.entities, id)
            PySet_Discard(self._dead, id)
            Roster.unlist(self, id, held)
            _forget_lent(handle)
            PyDict_Clear(handle._views)  # or it would be left to the garbage collector

    def list_under(self, id: Any, kinds: Any) -> None:
        """Enter `id` in the index of each of `kinds`."""
        for kind in kinds:
            self.enlist(id, kind)
        self.clear_caches()

    @cython.ccall
    def unlist(self, id: Any, kinds: Any) -> Any:
        """The reverse, which leaves no set empty."""
        for kind in kinds:
            ids: set = self._members.get(kind)
            if ids is not None:
                PySet_Discard(ids, id)
                if not PySet_Size(ids):
                    del self._members[kind]
        self.clear_caches()

    @cython.cfunc
    @cython.final
    def enlist(self, id: object, kind: object) -> cython.int:
        ids: set = self._members.get(kind)
        if ids is None:
            self._members[kind] = {id}
        else:
            ids.add(id)
        return 0

    @cython.cfunc
    @cython.final
    def clear_caches(self) -> cython.int:
        for cache in self._caches:
            PyDict_Clear(cache)
        return 0
