from libc.stdint cimport int32_t, int64_t


cdef class Chains:
    cdef readonly Py_ssize_t count
    cdef int64_t[::1] keys
    cdef int32_t[::1] earlier, heads
    cdef int shift

    cdef Py_ssize_t add(self, int64_t key) except -1
    cdef Py_ssize_t latest(self, int64_t key) noexcept
    cdef Py_ssize_t bucket(self, int64_t key) noexcept
    cdef int grow(self) except -1
