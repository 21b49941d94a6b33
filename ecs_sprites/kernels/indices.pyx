# cython: infer_types=True
"""Small jobs on arrays of whole numbers, for which numpy would need several calls that each cost more."""

from libc.stdint cimport int32_t, int64_t

from ecs_sprites.kernels.tables cimport address

import numpy as np

cdef object asarray = np.asarray, empty = np.empty, LONG = np.dtype(np.int64), INT = np.dtype(np.int32)


class Found(np.ndarray):
    """Indices that are true when there are any, as a list is. A plain array of just 0 would be false."""

    def __bool__(self):
        return self.size > 0

    def __array_wrap__(self, array, context=None, return_scalar=False):
        array = array.view(np.ndarray)  # a comparison's result is no list of indices
        return array[()] if return_scalar else array

    def __repr__(self):
        return repr(self.view(np.ndarray))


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
    if not isinstance(values, np.ndarray) or values.dtype != np.intp or values.ndim != 1 or values.itemsize != 8:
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


def missing_pairs(pairs, others):
    """The places in `pairs` of those that `others` lacks. Each is two rows of numbers, sorted by column."""
    pairs, others = asarray(pairs, LONG, "C"), asarray(others, LONG, "C")
    cdef Py_ssize_t i, j = 0, count = 0, n = pairs.shape[1], m = others.shape[1]
    cdef int64_t* a = <int64_t*>address(pairs, 16 * n)
    cdef int64_t* b = <int64_t*>address(others, 16 * m)
    found = empty(n, np.intp)
    cdef Py_ssize_t* to = <Py_ssize_t*>address(found, 0)
    for i in range(n):
        while j < m and (b[j] < a[i] or (b[j] == a[i] and b[m + j] < a[n + i])):
            j += 1
        to[count] = i
        count += not (j < m and b[j] == a[i] and b[m + j] == a[n + i])
    return found[:count]


def address_of(array):
    """Where a contiguous array's memory is. ``array.ctypes.data`` takes twenty times as long."""
    return <size_t>address(array, 0)
