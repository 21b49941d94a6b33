cimport cython
from libc.stdint cimport int64_t

from ecs_sprites.kernels.tables cimport FieldLayout, TableMemory


cdef class HandleMemory:
    cdef public TableMemory _table
    cdef public int64_t _epoch
    cdef public Py_ssize_t _row  # -1 for many rows, and until it has first been found

    cdef void* lent[4]  # what each `ViewOf` last found in `_views`
    cdef void* got_kind  # what `get` last found in `_views`, and the table's `layout` then
    cdef void* got
    cdef int64_t got_layout
    cdef int64_t number  # `_uid`
    cdef readonly object _store, _uid, _generation
    cdef readonly dict _views

    @cython.final
    cdef Py_ssize_t row(self) noexcept
    @cython.final
    cdef Py_ssize_t find_row(self) noexcept


cdef class ViewMemory:
    cdef public HandleMemory _target


cdef class Accessor(FieldLayout):
    cdef int kind
    cdef Py_ssize_t width  # how many numbers a vector has; 0 for a single number
    cdef bint reads, writes, spreads
    cdef double low, high
    cdef object vector
    cdef object checked  # the last class that was found to be a view, as each test would cost a tenth of a read

    @cython.final
    cdef HandleMemory target_of(self, object view)
    @cython.final
    cdef bint encode(self, object value, char* to) except -1
    @cython.final
    cdef bint store(self, object value, char* to, Py_ssize_t index) except -1
    @cython.final
    cdef object load(self, char* at, Py_ssize_t index)


cdef extern from *:
    """
    #define type_of(thing) ((void*)Py_TYPE(thing))
    #define references_to(thing) Py_REFCNT((PyObject*)(thing))

    /* `kind.__new__(kind)`, with no look-up and no tuple of arguments. */
    static inline PyObject* bare_instance(PyObject* kind, PyObject* no_arguments) {
        return ((newfunc)PyType_GetSlot((PyTypeObject*)kind, Py_tp_new))((PyTypeObject*)kind, no_arguments, NULL);
    }

    /* A method that is given its arguments with no tuple or dict. Cython has those only from 3.12's ABI on. */
    static inline PyObject* fast_method(PyObject* owner, const char* name, void* function, const char* doc) {
        PyMethodDef* method = PyMem_Malloc(sizeof(PyMethodDef));
        if (!method) return PyErr_NoMemory();
        *method = (PyMethodDef){name, (PyCFunction)function, METH_FASTCALL | METH_KEYWORDS, doc};
        return PyDescr_NewMethod((PyTypeObject*)owner, method);
    }
    """
    object bare_instance(object kind, tuple no_arguments)
    void* type_of(object thing)
    void prefetch "__builtin_prefetch"(void* at)
    Py_ssize_t references_to(void* thing)
    object fast_method(object owner, const char* name, void* function, const char* doc)
