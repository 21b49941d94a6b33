"""An index from uids to the entries of a list that only grows."""

from libc.stdint cimport int32_t, int64_t, uint64_t

import numpy as np


cdef class Chains:
    """Entries are numbered as they are added. `latest` and then `earlier` lead through those of one key."""

    def __cinit__(self):
        self.keys, self.earlier, self.shift = np.empty(0, np.int64), np.empty(0, np.int32), 60
        self.grow()

    cdef Py_ssize_t add(self, int64_t key) except -1:
        if self.count == self.keys.shape[0]:
            self.grow()
        cdef Py_ssize_t at = self.bucket(key), entry = self.count
        self.keys[entry], self.earlier[entry] = key, self.heads[at]
        self.heads[at] = entry
        self.count += 1
        return entry

    cdef Py_ssize_t latest(self, int64_t key) noexcept:
        return self.heads[self.bucket(key)]

    cdef Py_ssize_t bucket(self, int64_t key) noexcept:
        cdef Py_ssize_t at = (<uint64_t>key * 0x9E3779B97F4A7C15ULL) >> self.shift
        while self.heads[at] >= 0 and self.keys[self.heads[at]] != key:
            at = (at + 1) & (self.heads.shape[0] - 1)
        return at

    cdef int grow(self) except -1:
        cdef Py_ssize_t entry, size = <Py_ssize_t>1 << (64 - self.shift)
        if size > 1 << 30:
            raise MemoryError
        keys, earlier, heads = np.empty(size, np.int64), np.empty(size, np.int32), np.full(2 * size, -1, np.int32)
        keys[: self.count], earlier[: self.count] = self.keys[: self.count], self.earlier[: self.count]
        self.keys, self.earlier, self.heads = keys, earlier, heads
        self.shift -= 1
        for entry in range(self.count):
            self.heads[self.bucket(self.keys[entry])] = entry
        return 0
