# cython: infer_types=True
"""Small jobs on arrays of whole numbers, for which numpy would need several calls that each cost more."""

from typing import Any

import cython
import numpy as np
from cython.cimports.ecs_sprites.kernels.tables import address
from cython.cimports.libc.stdint import int32_t, int64_t

asarray, empty = np.asarray, np.empty
LONG, INT = np.dtype(np.int64), np.dtype(np.int32)


def distinct(values: np.ndarray) -> np.ndarray:
    """Whole numbers, sorted and without repeats."""
    numbers = asarray(values, LONG, "C")
    many: cython.Py_ssize_t = len(numbers)
    at = cython.cast(cython.pointer(int64_t), address(numbers, 8 * many))
    falls: cython.int = 0
    for index in range(1, many):
        falls |= at[index] <= at[index - 1]
    if not falls:
        return values
    numbers = numbers.copy()
    numbers.sort()
    at = cython.cast(cython.pointer(int64_t), address(numbers, 8 * many))
    kept: cython.Py_ssize_t = 1
    for index in range(1, many):
        at[kept] = at[index]
        kept += at[kept] != at[kept - 1]
    return numbers[:kept].astype(values.dtype, copy=False)


def are_rows(values: Any, count: int64_t) -> bool:
    """Whether it is plainly an array of row numbers below `count`."""
    if type(values) is not np.ndarray or values.dtype != np.intp or values.ndim != 1 or values.itemsize != 8:
        return False
    numbers = asarray(values, LONG, "C")
    many: cython.Py_ssize_t = len(numbers)
    at = cython.cast(cython.pointer(int64_t), address(numbers, 8 * many))
    wrong: cython.int = 0
    for index in range(many):
        wrong |= (at[index] < 0) | (at[index] >= count)
    return not wrong


def look_up(flags: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """``flags[indices]`` for booleans, with False out of range. numpy would first widen all the indices."""
    indices, found = asarray(indices, INT, "C"), empty(indices.shape, bool)
    known: cython.size_t = len(flags)
    many: cython.Py_ssize_t = found.size
    table, to = address(flags, known), address(found, many)
    at = cython.cast(cython.pointer(int32_t), address(indices, 4 * many))
    for index in range(many):
        to[index] = table[at[index]] if cython.cast(cython.size_t, at[index]) < known else 0
    return found


def pick_notes(notes: bytes, kind: int64_t, slots: Any, track_of: np.ndarray) -> Any:
    """The uids, tracks, ticks and counts of the frame timers' notes of one kind; None if there are none.

    They must be at one of the sorted `slots`, unless that is None. `track_of` has each slot's track.
    """
    many: cython.Py_ssize_t = len(notes) // 32
    note = cython.cast(cython.pointer(int64_t), address(notes, 0))
    memory = bytearray(8 * many + 8)
    index: cython.Py_ssize_t
    count: cython.Py_ssize_t = 0
    low: cython.Py_ssize_t
    left: cython.Py_ssize_t
    hits = cython.cast(cython.pointer(int64_t), address(memory, 0))
    for index in range(many):
        hits[count] = 4 * index
        count += note[4 * index] == kind
    if slots is not None and count:
        slots, many, count = asarray(slots, LONG, "C"), count, 0
        length: cython.Py_ssize_t = len(slots)
        wanted = cython.cast(cython.pointer(int64_t), address(slots, 8 * length))
        for index in range(many):
            low, left, slot = 0, length, note[hits[index] + 2]
            while left > 1:
                low += left >> 1 if wanted[low + (left >> 1) - 1] < slot else 0
                left -= left >> 1
            hits[count] = hits[index]
            count += left > 0 and wanted[low] == slot
    if not count:
        return None
    arrays = empty(count, LONG), empty(count, INT), empty(count, LONG), empty(count, LONG)
    uids = cython.cast(cython.pointer(int64_t), address(arrays[0], 0))
    tracks = cython.cast(cython.pointer(int32_t), address(arrays[1], 0))
    ticks = cython.cast(cython.pointer(int64_t), address(arrays[2], 0))
    counts = cython.cast(cython.pointer(int64_t), address(arrays[3], 0))
    known: cython.Py_ssize_t = len(track_of)
    track = cython.cast(cython.pointer(int32_t), address(track_of, 4 * known))
    for index in range(count):
        own = note + hits[index]
        uids[index], ticks[index], counts[index] = own[1], own[3], 1
        tracks[index] = track[own[2]] if 0 <= own[2] < known else 0
    return arrays


def address_of(array: Any) -> int:
    """Where a contiguous array's memory is. ``array.ctypes.data`` takes twenty times as long."""
    return cython.cast(cython.size_t, address(array, 0))
