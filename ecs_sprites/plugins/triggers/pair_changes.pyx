"""Which overlapping pairs are new, and which have ended."""

from libc.stdint cimport int64_t

import numpy as np


def changes(const int64_t[:, ::1] old not None, const int64_t[:, ::1] new not None):
    """The places in `old` of the pairs that `new` lacks, and the reverse. Pairs are sorted columns."""
    if old.shape[0] < 2 or new.shape[0] < 2:
        raise ValueError("expected pairs")
    ended, begun = np.empty(old.shape[1], np.intp), np.empty(new.shape[1], np.intp)
    cdef Py_ssize_t[::1] gone = ended, come = begun
    cdef Py_ssize_t i = 0, j = 0, gone_count = 0, come_count = 0
    cdef int64_t order
    while i < old.shape[1] or j < new.shape[1]:
        if i == old.shape[1] or j == new.shape[1]:
            order = 1 if i == old.shape[1] else -1
        else:
            order = old[0, i] - new[0, j] if old[0, i] != new[0, j] else old[1, i] - new[1, j]
        if order < 0:
            gone[gone_count] = i
            gone_count += 1
        elif order > 0:
            come[come_count] = j
            come_count += 1
        i += order <= 0
        j += order >= 0
    return ended[:gone_count], begun[:come_count]
