# The animator's commonest calls, with no Python between. All else goes to `component.py`.

def quick_play(animator):
    """A `play` method that needs no Python frame in the plain case. The class gives `_play` for the rest."""
    if not issubclass(animator, ViewMemory):
        raise TypeError("expected a component")
    cdef const char* text = (
        b"play($self, /, *actions, where=True, restart=False, despawn=None)\n--\n\n"
        b"Play `actions` one after another. If the first is already playing, it carries on, unless `restart` is true."
    )
    return fast_method(animator, b"play", <void*>play_method, text)


cdef object play_method(ViewMemory view, void** given, Py_ssize_t count, void* names):
    if count == 1 and not names and play_one(view, <object>given[0], False):
        return view
    cdef tuple keywords = <tuple>names if names else ()
    cdef list values = [<object>given[index] for index in range(count + len(keywords))]
    if count and keywords == ("where",) and play_some(view, values[:count], values[count]):
        return view
    return view._play(*values[:count], **dict(zip(keywords, values[count:])))


cdef bint play_some(ViewMemory view, list actions, object where) except -1:
    """Play on the members that an array picks, if they have one sprite and all is plainly right."""
    cdef FrameTimers timers = timers_of(view)
    if timers is None or type(where) is not ndarray:
        return False
    cdef TableMemory table = view._target._table
    if table.uid is None or table.uid != view._target._uid or table.retired or table.removed or table.lent or table.blanks:
        return False
    cdef void* sprites = column_at(table, <FieldLayout>timers.field[SPRITE])
    if not sprites or (<ColumnMemory>sprites).stride or not column_at(table, <FieldLayout>timers.field[SLOT]):
        return False
    cdef list tracks = [track_named(timers, action, (<int32_t*>(<ColumnMemory>sprites).at)[0]) for action in actions]
    if 0 in tracks:
        return False
    if where.dtype == MASK and where.shape == (table.count,):
        rows = where.nonzero()[0]
    elif are_rows(where, table.count):
        rows = distinct(where)
    else:
        return False
    if timers.sync([table], timers.owner.clock.now) is not None:
        return False
    if len(rows):
        timers.play(table, rows, tracks[0], timers.owner.queues.node(tracks[1:]), False)
    return True


cpdef bint play_one(ViewMemory view, object action, bint restart) except -1:
    """Play one action on one entity, if that is plainly right."""
    cdef FrameTimers timers = timers_of(view)
    cdef Py_ssize_t row = -1 if timers is None else view._target.row()
    if row < 0:
        return False
    cdef TableMemory table = view._target._table
    cdef int32_t nothing = 0, current = track_at(timers, table, row)
    cdef void* sprites = held_at(table, <FieldLayout>timers.field[SPRITE], row)
    cdef int32_t track = track_named(timers, action, (<int32_t*>value_at(<ColumnMemory>sprites, row))[0]) if sprites else 0
    if not track or current < 0:
        return False
    if not timers.is_plain(table, QUEUE):
        table.put(<ColumnMemory>timers.need(table, QUEUE), row, &nothing)
    if restart or current != track:
        timers.now = timers.owner.clock.now
        timers.open(table)
        timers.put_flag(PAUSED, row, False)
        timers.switch(row, track, -1)
        timers.log(view._target._uid)
    return True


def track_of(ViewMemory view not None):
    """The track that one entity is on; -1 if that is not plain to see."""
    cdef FrameTimers timers = timers_of(view)
    cdef Py_ssize_t row = -1 if timers is None else view._target.row()
    return -1 if row < 0 else track_at(timers, view._target._table, row)


cdef inline int32_t track_at(FrameTimers timers, TableMemory table, Py_ssize_t row) noexcept:
    cdef void* slots = held_at(table, <FieldLayout>timers.field[SLOT], row)
    cdef size_t slot = (<int32_t*>value_at(<ColumnMemory>slots, row))[0] if slots else -1
    return timers.track[slot] if slot < timers.slots else -1


@cython.final
cdef class TrackLookup:
    """Each sprite's track for one action."""

    cdef object array
    cdef int32_t* tracks


cdef inline int32_t track_named(FrameTimers timers, object action, size_t sprite) except -1:
    """0 if `action` is not the name of one that the sprite has."""
    if type(action) is not str or sprite >= timers.sprites:
        return 0
    cdef TrackLookup lookup = timers.lookups.get(action)
    if lookup is None:
        lookup = TrackLookup()
        lookup.array = asarray(timers.owner.tracks.lookup(action), INT, "C")
        lookup.tracks = <int32_t*>address(lookup.array, 4 * timers.sprites)
        timers.lookups[action] = lookup
    return lookup.tracks[sprite]


cdef inline FrameTimers timers_of(ViewMemory view):
    if view._target is None or view._target._table is None or type(view._target._table.timers) is not FrameTimers:
        return None
    cdef FrameTimers timers = <FrameTimers>view._target._table.timers
    return timers if timers.known == len(timers.library) else None
