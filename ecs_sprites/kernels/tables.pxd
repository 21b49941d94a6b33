from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer
from cpython.list cimport PyList_GetItem
from libc.stdint cimport int64_t


cdef extern from *:
    void prefetch "__builtin_prefetch"(const void* at) noexcept nogil


cdef class FieldLayout:
    cdef Py_ssize_t index  # in TableMemory.by_index; -1 until some table has the field
    cdef Py_ssize_t size, axes  # of one row's value
    cdef object initial, numbers, row_shape
    cdef char* initial_at
    cdef Py_ssize_t touched  # how many columns of it, in all worlds, hold anything but the default


cdef class Watcher:
    cdef list changed
    cdef int number
    cdef bint is_told

    cdef int tell(self) except -1


cdef class ColumnMemory:
    cdef readonly FieldLayout field
    cdef readonly object data, fill
    cdef public int64_t version
    cdef public list views
    cdef char* at  # the rows, or the one value
    cdef Py_ssize_t size, stride  # a row's bytes, and the same or 0 while there is no array
    cdef bint is_default
    cdef public ColumnMemory mask  # if only some rows have its component: the column that says which
    cdef public bint mask_has  # what that holds for those that do
    cdef Watcher watcher  # or None
    cdef int64_t given  # the table's epoch when `append` last had a value for it

    cdef void mark(self, bint is_default) noexcept
    cdef int hold(self, object data) except -1
    cdef int refill(self, object value) except -1
    cpdef dense(self, Py_ssize_t count, Py_ssize_t capacity)
    cpdef int64_t revision(self) except -1


cdef class TableMemory:
    cdef readonly dict columns
    cdef public dict components, uneven
    cdef public set tracked
    cdef readonly object uids
    cdef readonly Py_ssize_t capacity, removed
    cdef public Py_ssize_t count
    cdef public int64_t epoch
    cdef int64_t layout  # differs between tables, and changes when a column comes or goes
    cdef public object uid
    cdef public bint static, retired
    cdef public bint lent  # whether `_settle` has rows to exchange with another table
    cdef public bint blanks  # whether it has rows to keep idle
    cdef bint is_watched  # whether rows that come or go change `tables_version`
    cdef public TableMemory source  # of an excerpt
    cdef int64_t* uid_at
    cdef void** by_index
    cdef Py_ssize_t indexed
    cdef unsigned char* gone  # a flag for each row that waits to be removed
    cdef int* gone_in_block
    cdef object index_memory, gone_memory
    cdef dict derived
    cdef public object timers  # its world's frame timers, once an animator here has asked for them
    cdef object spare  # the last vector that was read from one of its rows
    cdef int64_t synced, idle_revision, idle_until  # the frame timers' notes

    cdef ColumnMemory need(self, FieldLayout field)
    cdef char* writable(self, ColumnMemory column) except NULL
    cdef int put(self, ColumnMemory column, Py_ssize_t row, const void* value) except -1
    cdef Py_ssize_t search(self, int64_t uid) noexcept
    cdef int extend(self, ColumnMemory column, char* one, Py_ssize_t end) except -1
    cdef int close_gaps(self, const Py_ssize_t* rows, Py_ssize_t many) except -1
    cpdef int _leave_views(self) except -1
    cpdef append(self, uids, dict values)
    cpdef remove_later(self, Py_ssize_t row)
    cpdef Py_ssize_t compact(self) except -1


cdef inline char* address(object array, Py_ssize_t least) except NULL:
    """The memory of a contiguous array of at least so many bytes, for as long as the caller keeps it."""
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_SIMPLE)
    cdef char* at = <char*>view.buf
    cdef Py_ssize_t length = view.len
    PyBuffer_Release(&view)
    if length < least:
        raise ValueError("an array is too short")
    return at if at != NULL else <char*>1


cdef inline void* column_at(TableMemory table, FieldLayout field) noexcept:
    """The table's ColumnMemory of that field, or NULL."""
    return table.by_index[field.index] if <size_t>field.index < <size_t>table.indexed else NULL


cdef inline void* held_at(TableMemory table, FieldLayout field, Py_ssize_t row) noexcept:
    """As `column_at`, but NULL too for a member that lacks the field's component."""
    cdef void* column = column_at(table, field)
    if column == NULL or (<ColumnMemory>column).mask is None:
        return column
    return column if (value_at((<ColumnMemory>column).mask, row)[0] != 0) == (<ColumnMemory>column).mask_has else NULL


cdef inline bint is_default(TableMemory table, FieldLayout field) except -1:
    """`untouched`. Among many small tables, not looking at an unused column saves a cache miss in each."""
    return not field.touched or table.need(field).is_default


cdef inline char* value_at(ColumnMemory column, Py_ssize_t row) noexcept:
    return column.at + row * column.stride


cdef inline int64_t revision_of(ColumnMemory column) except -1:
    return column.version if column.views is None else column.revision()


cdef inline void look_ahead(list tables, Py_ssize_t place, FieldLayout a, FieldLayout b, FieldLayout c) noexcept:
    """Start to load three columns of the tables after `place`, which have lately been looked at themselves.

    Each link from a table to its rows is a cache miss, so they are asked for one link in each turn.
    """
    cdef void* fields[3]
    cdef void* table
    cdef void* column
    cdef int n
    if place + 3 >= len(tables):
        return
    fields[:] = [<void*>a, <void*>b, <void*>c]
    for n in range(3):
        table = PyList_GetItem(tables, place + 3)
        prefetch((<TableMemory>table).by_index + max((<FieldLayout>fields[n]).index, 0))
        table = PyList_GetItem(tables, place + 2)
        if (column := column_at(<TableMemory>table, <FieldLayout>fields[n])):
            prefetch(column)
            prefetch(&(<ColumnMemory>column).stride)
        table = PyList_GetItem(tables, place + 1)
        if (column := column_at(<TableMemory>table, <FieldLayout>fields[n])):
            prefetch((<ColumnMemory>column).at)
