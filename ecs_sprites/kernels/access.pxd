from libc.stdint cimport int64_t

from ecs_sprites.kernels.tables cimport FieldLayout, TableMemory


cdef class HandleMemory:
    cdef public TableMemory _table
    cdef public int64_t _epoch
    cdef public Py_ssize_t _row  # -1 for many rows, and until it has first been found

    cdef void* lent[4]  # what each `ViewOf` last found in `_views`
    cdef int64_t number  # `_serial`
    cdef readonly object _store, _serial, _branch
    cdef readonly dict _views

    cdef Py_ssize_t row(self) noexcept


cdef class ViewMemory:
    cdef public HandleMemory _target


cdef extern from *:
    """
    #define type_of(thing) ((void*)Py_TYPE(thing))
    #define references_to(thing) Py_REFCNT((PyObject*)(thing))

    /* A method that is given its arguments with no tuple or dict. Cython has those only from 3.12's ABI on. */
    static inline PyObject* fast_method(PyObject* owner, const char* name, void* function, const char* doc) {
        PyMethodDef* method = PyMem_Malloc(sizeof(PyMethodDef));
        if (!method) return PyErr_NoMemory();
        *method = (PyMethodDef){name, (PyCFunction)function, METH_FASTCALL | METH_KEYWORDS, doc};
        return PyDescr_NewMethod((PyTypeObject*)owner, method);
    }
    """
    void* type_of(object thing)
    void prefetch "__builtin_prefetch"(void* at)
    Py_ssize_t references_to(void* thing)
    object fast_method(object owner, const char* name, void* function, const char* doc)
