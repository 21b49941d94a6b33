# cython: infer_types=True
"""Small jobs on arrays of whole numbers, for which numpy would need several calls that each cost more."""

from libc.stdint cimport int32_t, int64_t

from ecs_sprites.kernels.tables cimport address

import numpy as np

cdef object asarray = np.asarray, empty = np.empty, LONG = np.dtype(np.int64), INT = np.dtype(np.int32)


def distinct(values):
    """Whole numbers, sorted and without repeats."""
    numbers = asarray(values, LONG, "C")
    cdef Py_ssize_t many = len(numbers)
    at = <int64_t*>address(numbers, 8 * many)
    cdef int falls = 0
    for index in range(1, many):
        falls |= at[index] <= at[index - 1]
    if not falls:
        return values
    numbers = numbers.copy()
    numbers.sort()
    at = <int64_t*>address(numbers, 8 * many)
    cdef Py_ssize_t kept = 1
    for index in range(1, many):
        at[kept] = at[index]
        kept += at[kept] != at[kept - 1]
    return numbers[:kept].astype(values.dtype, copy=False)


def are_rows(values, int64_t count):
    """Whether it is plainly an array of row numbers below `count`."""
    if type(values) is not np.ndarray or values.dtype != np.intp or values.ndim != 1 or values.itemsize != 8:
        return False
    numbers = asarray(values, LONG, "C")
    cdef Py_ssize_t many = len(numbers)
    at = <int64_t*>address(numbers, 8 * many)
    cdef int wrong = 0
    for index in range(many):
        wrong |= (at[index] < 0) | (at[index] >= count)
    return not wrong


def look_up(flags, indices):
    """``flags[indices]`` for booleans, with False out of range. numpy would first widen all the indices."""
    indices, found = asarray(indices, INT, "C"), empty(indices.shape, bool)
    cdef size_t known = len(flags)
    cdef Py_ssize_t many = found.size
    table, to = address(flags, known), address(found, many)
    at = <int32_t*>address(indices, 4 * many)
    for index in range(many):
        to[index] = table[at[index]] if <size_t>at[index] < known else 0
    return found


def pick_notes(bytes notes, int64_t kind, slots, track_of):
    """The uids, tracks, ticks and counts of the frame timers' notes of one kind; None if there are none.

    They must be at one of the sorted `slots`, unless that is None. `track_of` has each slot's track.
    """
    cdef Py_ssize_t many = len(notes) // 32
    note = <int64_t*>address(notes, 0)
    memory = bytearray(8 * many + 8)
    cdef Py_ssize_t index, low, left, length, count = 0
    hits = <int64_t*>address(memory, 0)
    for index in range(many):
        hits[count] = 4 * index
        count += note[4 * index] == kind
    if slots is not None and count:
        slots, many, count = asarray(slots, LONG, "C"), count, 0
        length = len(slots)
        wanted = <int64_t*>address(slots, 8 * length)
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
    uids = <int64_t*>address(arrays[0], 0)
    tracks = <int32_t*>address(arrays[1], 0)
    ticks = <int64_t*>address(arrays[2], 0)
    counts = <int64_t*>address(arrays[3], 0)
    cdef Py_ssize_t known = len(track_of)
    track = <int32_t*>address(track_of, 4 * known)
    for index in range(count):
        own = note + hits[index]
        uids[index], ticks[index], counts[index] = own[1], own[3], 1
        tracks[index] = track[own[2]] if 0 <= own[2] < known else 0
    return arrays


def address_of(array):
    """Where a contiguous array's memory is. ``array.ctypes.data`` takes twenty times as long."""
    return <size_t>address(array, 0)
