# cython: infer_types=True
# mypy: ignore-errors
"""The animator's commonest calls, with no Python between. All else goes to `plugins.animation`."""

from typing import Any

import cython
import numpy as np
from cython.cimports.ecs_sprites.kernels.access import ViewMemory, fast_method
from cython.cimports.ecs_sprites.kernels.tables import ColumnMemory, address, column_at, held_at, is_default
from cython.cimports.ecs_sprites.plugins.animation.playback_kernel import FrameTimers, int_at
from cython.cimports.libc.stdint import int32_t

from ecs_sprites.kernels.indices import are_rows, distinct

MASK = np.dtype(bool)


def quick_play(animator: Any) -> Any:
    """A `play` method that needs no Python frame in the plain case. The class gives `_play` for the rest."""
    if not issubclass(animator, ViewMemory):
        raise TypeError("expected a component")
    text: cython.p_const_char = (
        b"play($self, /, *actions, where=True, restart=False, despawn=None)\n--\n\n"
        b"Play `actions` in turn. The first is left running if it is the current one, unless `restart`."
    )
    return fast_method(animator, b"play", cython.cast(cython.p_void, _play), text)


@cython.cfunc
def _play(view: ViewMemory, given: cython.pp_void, count: cython.Py_ssize_t, names: cython.p_void) -> object:
    if count == 1 and not names and play_one(view, cython.cast(object, given[0]), False):
        return view
    keywords = cython.cast(tuple, names) if names else ()
    values = [cython.cast(object, given[index]) for index in range(count + len(keywords))]
    if count and keywords == ("where",) and _play_some(view, values[:count], values[count]):
        return view
    return view._play(*values[:count], **dict(zip(keywords, values[count:], strict=True)))


@cython.cfunc
def _play_some(view: ViewMemory, actions: list, where: object) -> cython.bint:
    """Play on the members that an array picks, if they have one sprite and all is plainly right."""
    timers = _timers_of(view)
    if timers is None or type(where) is not np.ndarray:
        return False
    table = view._target._table
    is_plain: cython.bint = (
        table.uid is not None
        and table.uid == view._target._uid
        and not (table.retired or table.removed or table.lent or table.blanks)
        and column_at(table, timers.sprite_field) != cython.NULL
        and column_at(table, timers.slot_field) != cython.NULL
    )
    if not is_plain or table.need(timers.sprite_field).stride:
        return False
    sprite: cython.size_t = int_at(table.need(timers.sprite_field), 0)
    tracks = []
    for action in actions:
        lookup: TrackLookup = _lookup(timers, action)
        if lookup is None or sprite >= lookup.sprites or not lookup.tracks[sprite]:
            return False
        tracks.append(lookup.tracks[sprite])
    if where.dtype == MASK and where.shape == (table.count,):
        rows = where.nonzero()[0]
    elif are_rows(where, table.count):
        rows = distinct(where)
    else:
        return False
    owner = timers.owner
    if timers.sync([table], owner.clock.now) is not None:
        return False
    if len(rows):
        queue = owner.queues.node(tracks[1:])
        timers.play(table, rows, tracks[0], queue, owner.queues.pairs, owner.clock.now, False)
        owner.log_notes()
    return True


@cython.ccall
def play_one(view: ViewMemory, action: object, restart: cython.bint) -> cython.bint:
    """Play one action on one entity, if that is plainly right."""
    timers = _timers_of(view)
    row: cython.Py_ssize_t = -1 if timers is None else view._target.row()
    if row < 0:
        return False
    table, lookup = view._target._table, _lookup(timers, action)
    sprites, slots = held_at(table, timers.sprite_field, row), held_at(table, timers.slot_field, row)
    if sprites == cython.NULL or slots == cython.NULL or lookup is None:
        return False
    sprite: cython.size_t = int_at(cython.cast(ColumnMemory, sprites), row)
    slot: cython.size_t = int_at(cython.cast(ColumnMemory, slots), row)
    track: cython.size_t = lookup.tracks[sprite] if sprite < lookup.sprites else 0
    if not 0 < track < timers.tracks:
        return False
    nothing: int32_t = 0
    if not is_default(table, timers.queue_field):
        table.put(table.need(timers.queue_field), row, cython.address(nothing))
    if restart or slot >= timers.slots or cython.cast(cython.size_t, timers.track[slot]) != track:
        timers._open(table)
        timers._start(row, track, timers.owner.clock.now, True)
        if timers.noted:
            timers.owner.log_one(timers.take_notes(), view._target._uid)
    return True


def track_of(view: ViewMemory) -> cython.int:
    """The track that one entity is on; -1 if that is not plain to see."""
    timers = _timers_of(view)
    row = -1 if timers is None else view._target.row()
    found = cython.NULL if row < 0 else held_at(view._target._table, timers.slot_field, row)
    if found == cython.NULL:
        return -1
    slot: cython.size_t = int_at(cython.cast(ColumnMemory, found), row)
    return timers.track[slot] if slot < timers.slots else -1


@cython.final
@cython.cclass
class TrackLookup:
    """Each sprite's track for one action."""

    array: object
    tracks: cython.pointer(int32_t)
    sprites: cython.size_t


@cython.cfunc
def _lookup(timers: FrameTimers, action: object) -> TrackLookup:
    if type(action) is not str:
        return None
    lookup: TrackLookup = timers.lookups.get(action)
    if lookup is None:
        lookup = TrackLookup()
        lookup.array = np.ascontiguousarray(timers.owner.tracks.lookup(action), np.int32)
        lookup.tracks, lookup.sprites = (
            cython.cast(cython.pointer(int32_t), address(lookup.array, 0)),
            len(lookup.array),
        )
        timers.lookups[action] = lookup
    return lookup


@cython.cfunc
def _timers_of(view: ViewMemory) -> FrameTimers:
    if (
        view._target is None
        or view._target._table is None
        or type(view._target._table.timers) is not FrameTimers
    ):
        return None
    timers = cython.cast(FrameTimers, view._target._table.timers)
    return timers if timers.known == len(timers.library) else None
