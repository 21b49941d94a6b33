from libc.stdint cimport int64_t

from ecs_sprites.kernels.tables cimport FieldLayout, TableMemory


cdef class HandleMemory:
    cdef public object _store, _serial, _branch
    cdef public TableMemory _table
    cdef public dict _views
    cdef public int64_t _epoch
    cdef public Py_ssize_t _row  # -1 for many rows, and until it has first been found

    cdef Py_ssize_t row(self) except -2


cdef class ViewMemory:
    cdef public HandleMemory _target
    cdef public object _cache  # for the component's own use, while it stays on that target
    cdef object spare


cdef extern from *:
    """
    #define references_to(thing) Py_REFCNT((PyObject*)(thing))
    """
    Py_ssize_t references_to(void* thing)
