# cython: infer_types=True
"""The bookkeeping of a spawn that is like an earlier one, and of entities that come and go in esper."""

cimport cython
from cpython.dict cimport PyDict_Clear, PyDict_DelItem, PyDict_SetItem, PyDict_Update
from cpython.set cimport PySet_Discard, PySet_Size
from libc.stdint cimport int64_t

from ecs_sprites.kernels.access cimport Accessor, HandleMemory, ViewMemory, bare_instance
from ecs_sprites.kernels.tables cimport TableMemory

import numpy as np

cdef tuple GIVEN = (np.ndarray, tuple, list, float, int)


cpdef tuple split_options(own, dict options, dict fields):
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


cdef bint _encode(Accessor field, value, dict numbers) except -1:
    cdef double memory[4]
    at = <char*>memory
    if not field.encode(value, at):
        return False
    numbers[field] = at[: field.size]
    return True


def cache_key_of_members(table, options, dict fields):
    """A key for spawns into a group with these keywords; None unless each gives only its own column."""
    for keyword, value in options.items():
        field = fields.get(keyword)
        if not (
            isinstance(field, Accessor) and (<Accessor>field).writes and isinstance(value, GIVEN)
        ):
            return None
    return (table, *options)


cpdef dict repeated(dict values, dict from_now, long long now, dict own):
    """An earlier spawn's `values` under this one's `own`, with the times that count from the tick `now`."""
    return _update(values.copy(), from_now, now, own)


cdef dict _update(dict values, dict from_now, long long now, dict own):
    PyDict_Update(values, own)
    cdef int64_t tick
    for field, ticks in from_now.items():
        tick = now + <int64_t>ticks
        values[field] = (<char*>&tick)[:8]
    return values


cpdef last_row(kind, store, uid, generation, TableMemory table):
    """A handle of class `kind` to the row that has just been added to `table`."""
    handle = <HandleMemory>bare_instance(kind, ())
    handle._store, handle._uid, handle._generation, handle._table = store, uid, generation, table
    handle._views, handle.number, handle._row, handle._epoch = {}, uid, table.count - 1, table.epoch
    return handle


def spawn_again(store, clock, tuple components, own, dict options, name, limits):
    """Spawn one entity with the checks of an earlier one, and return its handle; None if there was none."""
    cache_key, numbers = split_options(own, options, store.plugins.repeats)
    cdef tuple known = (<dict>store.spawn_cache).get(cache_key)
    if known is None:
        return None
    cdef TableMemory table
    table, values, from_now = known
    uid, link = store.next_uid, <Roster?>store.link
    if name is not None or uid >= limits.entities:
        store.check_room(1, name)
    table.append(uid, _update(values, from_now, clock.now, numbers))  # the next will overwrite the same keys
    store.next_uid = uid + 1
    cdef tuple generations = store.generations
    handle = last_row(store.row_type, store, uid, generations[len(generations) - 1][1], table)
    if name is not None:
        store.give_name(uid, name, table)
    if components:
        link.register(handle, components)
    else:
        Roster.create(link, link.new_id(), handle, None)
    return handle


def despawn_in_place(HandleMemory handle):
    """Despawn an entity if it is in the table where it was last found, and say whether it was."""
    row = handle.row()
    if row >= 0:
        despawn_row(handle._store, handle._table, row)
    return row >= 0


cpdef despawn_row(store, TableMemory table, Py_ssize_t row):
    """Despawn one row, in constant time."""
    table.remove_later(row)
    cdef object uid = table.uid_at[row]
    if PySet_Discard(table.tracked, uid):
        if uid in <dict>store.name_of:
            store.release_name(uid)
        Roster.unregister(store.link, uid)
    uids = table.uids[row : row + 1]
    for hook in <list>store.despawn_hooks:
        hook(store, uids)


def set_view(HandleMemory handle, kind, view):
    """Replace a handle's view of a component; or, with None, forget it."""
    _forget_lent(handle)
    handle._views.pop(kind, None)
    if view is not None:
        handle._views[kind] = view


cdef void _forget_lent(HandleMemory handle) noexcept:
    handle.lent = [NULL, NULL, NULL, NULL]
    handle.got_kind = NULL


cdef class Roster:
    """esper's index of entities, and ours of their handles. `ecs.esper_link.EsperLink` has the rest."""

    cdef readonly dict ids
    cdef readonly dict handles
    cdef readonly object entities
    cdef readonly dict _members
    cdef readonly object _dead
    cdef readonly tuple _caches
    cdef object held_type

    def __init__(self, entities, dead, tuple caches, held_type):
        """`held_type` is the subclass of dict that holds one entity's components."""
        self.entities, self._dead, self.held_type = entities, dead, held_type
        self.ids, self.handles, self._members, self._caches = {}, {}, {}, caches

    cpdef create(self, id, HandleMemory handle, plain):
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

    cpdef tie(self, id, held, HandleMemory handle):
        """Make the esper entity `held` that of `handle`."""
        held.handle = self.handles[handle._uid] = handle
        self.ids[handle._uid] = id
        if handle.row() >= 0 or self.row_of(handle) is not None:
            handle._table.tracked.add(handle._uid)

    cpdef give_views(self, id, held, HandleMemory handle):
        """Give `held` a view of each array component that `handle` has."""
        table = handle._table
        cdef dict kinds = (
            dict.fromkeys(table.components_of(self.row_of(handle))) if table.uneven else table.components
        )
        cdef bint has_views = len(handle._views) > 0
        cdef ViewMemory view
        for kind in kinds:
            view = handle._views.get(kind) if has_views else None
            if view is None:
                view = <ViewMemory>bare_instance(kind, ())
                handle._views[kind] = view
                view._target = handle
            PyDict_SetItem(held, kind, view)
            self.enlist(id, kind)

    cpdef unregister(self, uid):
        """Remove the esper entity, if there is one, of a row or group that has gone."""
        id = self.ids.get(uid)
        cdef HandleMemory handle
        if id is not None:
            handle = self.handles[uid]
            held = (<dict>self.entities)[id]
            del self.ids[uid], self.handles[uid]
            PyDict_DelItem(self.entities, id)
            PySet_Discard(self._dead, id)
            Roster.unlist(self, id, held)
            _forget_lent(handle)
            PyDict_Clear(handle._views)  # or it would be left to the garbage collector

    def list_under(self, id, kinds):
        """Enter `id` in the index of each of `kinds`."""
        for kind in kinds:
            self.enlist(id, kind)
        self.clear_caches()

    cpdef unlist(self, id, kinds):
        """The reverse, which leaves no set empty."""
        cdef set ids
        for kind in kinds:
            ids = self._members.get(kind)
            if ids is not None:
                PySet_Discard(ids, id)
                if not PySet_Size(ids):
                    del self._members[kind]
        self.clear_caches()

    @cython.final
    cdef int enlist(self, id, kind) except -1:
        cdef set ids = self._members.get(kind)
        if ids is None:
            self._members[kind] = {id}
        else:
            ids.add(id)
        return 0

    @cython.final
    cdef int clear_caches(self) except -1:
        for cache in self._caches:
            PyDict_Clear(cache)
        return 0
