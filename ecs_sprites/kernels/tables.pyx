# cython: infer_types=True
"""The memory of tables and columns, which other kernels reach with no Python between. See tables.pxd.

`ecs.table.Table` and `ecs.table.Column` are these, with what need not be quick.
"""

cimport cython
from cpython.bytes cimport PyBytes_AsStringAndSize
from cpython.list cimport PyList_GetItem
from cpython.ref cimport Py_REFCNT
from libc.string cimport memcmp, memcpy, memmove

import numpy as np

# Rows that wait to be removed are counted in blocks, so that the nth of the others is soon found.
cdef enum:
    BLOCK_BITS = 10
cdef Py_ssize_t fields_indexed = 0
cdef long long layouts = 0
cdef object asarray = np.asarray, empty = np.empty, ndarray = np.ndarray


cdef class FieldLayout:
    """What a field's values look like in memory."""

    def _lay_out(self, default):
        self.index, self.size, self.axes = -1, default.nbytes, default.ndim
        self.initial, self.numbers, self.row_shape = default, default.dtype, default.shape
        self.initial_at = address(default, self.size)


cdef class Watcher:
    """Puts its `number` in `changed` at the first write since `is_told` was cleared.

    So whoever follows many tables need only look at those that were written to.
    """

    cdef int tell(self) except -1:
        if not self.is_told:
            self.changed.append(self.number)
            self.is_told = True
        return 0


def tables_version():
    """Changes when any table gains or loses a column or gets its first row, or a watched one's rows come or go."""
    return layouts


@cython.no_gc_clear  # so that its field is still there when it goes
cdef class ColumnMemory:
    """Holds one value, `fill`, for every row until some row differs, and only then an array, `data`."""

    def __init__(self, field):
        self.field, self.is_default = field, True
        if self.field.initial is None:
            raise TypeError("the field has not been set up")
        self.fill, self.at, self.size = self.field.initial, self.field.initial_at, self.field.size

    def __dealloc__(self):
        if self.field is not None:
            self.field.touched -= not self.is_default

    cdef void mark(self, bint is_default) noexcept:
        self.field.touched += self.is_default - is_default
        self.is_default = is_default

    cdef int hold(self, object data) except -1:
        self.at = address(data, 0)
        self.data, self.stride = data, self.size
        self.mark(False)
        return 0

    cdef int refill(self, object value) except -1:
        if self.watcher is not None:
            self.watcher.tell()
        self.mark(not memcmp(address(value, self.size), self.field.initial_at, self.size))
        self.fill = self.field.initial if self.is_default else value.copy()
        self.fill.flags.writeable = False
        self.at = address(self.fill, self.size)
        self.version += 1
        return 0

    cpdef dense(self, Py_ssize_t count, Py_ssize_t capacity):
        """The array, made now if there is none."""
        if self.watcher is not None:
            self.watcher.tell()
        if self.data is None:
            data = empty((capacity, *self.field.row_shape), self.field.numbers)
            data[:count] = self.fill
            self.hold(data)
            self.version += 1
        return self.data

    cpdef int64_t revision(self) except -1:
        """A number that differs from the last one if the values may have changed in between."""
        if self.views is not None:
            self.version += 1
            self.views = [view for view in self.views if view() is not None] or None
        return self.version


cdef class TableMemory:
    """Columns of one length, and the uids of their rows."""

    def __init__(self):
        self.columns, self.derived, self.synced, self.idle_revision = {}, {}, -1, -1
        self._hold_uids(empty(0, np.int64))

    cdef ColumnMemory need(self, FieldLayout field):
        column = column_at(self, field) if field is not None else NULL
        if column == NULL:
            raise KeyError(field)
        return <ColumnMemory>column

    cdef char* writable(self, ColumnMemory column) except NULL:
        if column.watcher is not None:
            column.watcher.tell()
        if column.data is None:
            column.dense(self.count, self.capacity)
        column.version += 1
        if self.source is not None:
            self.source.lent = True
        return column.at

    cdef int put(self, ColumnMemory column, Py_ssize_t row, const void* value) except -1:
        if column.stride or memcmp(column.at, value, column.size):
            memcpy(self.writable(column) + row * column.size, value, column.size)
        return 0

    def read(self, field, rows=None):
        """The values of all rows, or of the row numbers `rows`. Not for writing to."""
        column = self.need(field)
        if column.data is None:
            shape = (self.count if rows is None else len(rows), *column.field.row_shape)
            return ndarray(shape, column.field.numbers, column.fill, 0, (0, *column.fill.strides))
        return column.data[: self.count] if rows is None else column.data.take(rows, 0)

    def write(self, field):
        """The column, to change at once and not to keep."""
        column = self.need(field)
        self.writable(column)
        return column.data[: self.count]

    def uniform(self, field):
        """The one value of a column that has no array; otherwise None."""
        column = self.need(field)
        return column.fill if column.data is None else None

    def untouched(self, field):
        """Whether the column has no array and still holds the field's default."""
        return self.need(field).is_default

    def cell(self, field, row):
        """One row's value. Not for writing to."""
        column = self.need(field)
        return column.fill if column.data is None else column.data[row, ...]

    def assign(self, field, rows, value):
        """Set `rows` (None for all) to `value`, without making an array if one value still serves."""
        column = self.need(field)
        if column.data is None:
            one = asarray(value, column.field.numbers, "C")
            if one.shape == column.field.row_shape:
                if not memcmp(address(one, column.size), column.at, column.size):
                    return
                if rows is None:
                    column.refill(one)
                    if self.source is not None:
                        self.source.lent = True
                    return
        self.write(field)[slice(None) if rows is None else rows] = value

    def revision(self, field):
        """A number that changes whenever the column may have, also through a view that a user kept."""
        return revision_of(self.need(field)) + self.epoch

    def changed(self, dict revisions):
        """The fields whose values may have changed since the last call with `revisions`, which it fills."""
        found = []
        cdef ColumnMemory column
        for column in self.columns.values():
            revision = <object>revision_of(column)
            if revisions.get(column) != revision:
                revisions[column] = revision
                found.append(column.field)
        return found

    def viewed(self):
        """The fields of which users keep views."""
        found = []
        cdef ColumnMemory column
        for column in self.columns.values():
            if column.views is not None and column.revision() and column.views is not None:
                found.append(column.field)
        return found

    def derive(self, key, fields, compute):
        """``compute(table)``, kept under `key` until one of `fields` may have changed."""
        revisions = [self.epoch]
        for field in fields:
            revisions.append(revision_of(self.need(field)))
        known = self.derived.get(key)
        if known is None or known[0] != revisions:
            known = self.derived[key] = (revisions, compute(self))
        return known[1]

    cdef Py_ssize_t search(self, int64_t uid) noexcept:
        cdef Py_ssize_t low = 0
        left = self.count
        while left > 1:  # with no branch to mispredict
            half = left >> 1
            low += half if self.uid_at[low + half - 1] < uid else 0
            left -= half
        cdef bint found = left and self.uid_at[low] == uid
        return low if found and not (self.removed and self.gone[low]) else -1

    def find(self, uid):
        """The row that has `uid`, if it is here and alive."""
        cdef Py_ssize_t row = self.search(uid) if -(2**62) < uid < 2**62 else -1
        return None if row < 0 else row

    def find_many(self, uids, *, bint skip=False):
        """The row of each uid in a compacted table. One that is not here gets -1, or is skipped."""
        uids = asarray(uids, np.int64, "C")
        cdef Py_ssize_t many = len(uids)
        rows = empty(many, np.intp)
        at = <int64_t*>address(uids, 8 * many)
        to = <Py_ssize_t*>address(rows, 0)
        cdef Py_ssize_t row = -1
        cdef Py_ssize_t found = 0
        cdef bint is_next
        for index in range(many):
            is_next = row + 1 < self.count and self.uid_at[row + 1] == at[index]
            to[found] = row = row + 1 if is_next else self.search(at[index])
            found += row >= 0 or not skip
        return rows if found == many else rows[:found]

    def living(self, Py_ssize_t index):
        """The row that will be at `index` once the table is compacted."""
        if not 0 <= index < self.count - self.removed:
            raise IndexError(index)
        if not self.removed:
            return index
        cdef Py_ssize_t row = 0
        while index >= (1 << BLOCK_BITS) - self.gone_in_block[row >> BLOCK_BITS]:
            index -= (1 << BLOCK_BITS) - self.gone_in_block[row >> BLOCK_BITS]
            row += 1 << BLOCK_BITS
        while index or self.gone[row]:
            index -= not self.gone[row]
            row += 1
        return row

    cpdef append(self, uids, dict values):
        """Add one row, or one for each of `uids`, at the end. Fields left out get their default.

        One value for all the new rows may be given as its bytes.
        """
        global layouts
        cdef int64_t first
        cdef char* one
        cdef Py_ssize_t size, start = self.count
        layouts += self.is_watched or not start
        cdef bint is_one = type(uids) is int or isinstance(uids, int)
        cdef Py_ssize_t end = start + (1 if is_one else len(uids))
        if end > self.capacity:
            self._resize(max(end, self.capacity * 3 // 2, 8))
        if is_one:
            self.uid_at[start] = uids
        elif type(uids) is range:
            first = uids.start
            for row in range(start, end):
                self.uid_at[row] = first + row - start
        else:
            self.uids[start:end] = uids
        self.epoch += 1
        cdef ColumnMemory column
        cdef FieldLayout field
        for field, value in values.items():
            if field is None or value is None or not column_at(self, field):
                continue
            column = <ColumnMemory>column_at(self, field)
            column.given = self.epoch
            if type(value) is not bytes:
                value = asarray(value, field.numbers)
                if value.shape != field.row_shape:
                    column.dense(start, self.capacity)[start:end] = value
                    continue
                value = value.tobytes()
            PyBytes_AsStringAndSize(value, &one, &size)
            if size < column.size:
                raise ValueError("a value is too short")
            self.extend(column, one, end)
        for index in range(self.indexed):
            found = self.by_index[index]
            if found and not (<ColumnMemory>found).is_default:
                column = <ColumnMemory>found
                if column.given != self.epoch:
                    self.extend(column, column.field.initial_at, end)
        self.count = end
        self.epoch += 1

    cdef int extend(self, ColumnMemory column, char* one, Py_ssize_t end) except -1:
        """Give one value to the rows from `count` to `end`."""
        if column.data is None:
            if not memcmp(one, column.at, column.size):
                return 0
            if not self.count:
                return column.refill(
                    ndarray(column.field.row_shape, column.field.numbers, one[: column.size])
                )
            column.dense(self.count, self.capacity)
        _repeat(column.at + self.count * column.size, one, column.size, end - self.count)
        return 0

    cpdef remove_later(self, Py_ssize_t row):
        """Remove one row at the next `compact`."""
        global layouts
        layouts += self.is_watched
        if not 0 <= row < self.count:
            raise IndexError(row)
        if self.gone_memory is None:
            self._make_flags()
        if not self.gone[row]:
            self.gone[row] = 1
            self.gone_in_block[row >> BLOCK_BITS] += 1
            self.removed += 1
        self.epoch += 1

    cpdef Py_ssize_t compact(self) except -1:
        """Close the gaps of removed rows, and return the number of rows."""
        cdef Py_ssize_t block, many = 0
        if self.lent or self.blanks:
            self._settle()
        if self.removed:
            memory = bytearray(self.removed * sizeof(Py_ssize_t))
            rows = <Py_ssize_t*>address(memory, 0)
            self._own_uids()
            for block in range((self.capacity >> BLOCK_BITS) + 1):
                row = block << BLOCK_BITS
                while self.gone_in_block[block]:
                    if self.gone[row]:
                        rows[many], self.gone[row] = row, 0
                        many += row < self.count
                        self.gone_in_block[block] -= 1
                    row += 1
            self.removed = 0
            self.close_gaps(rows, many)
        return self.count

    def remove(self, rows):
        """Remove sorted, distinct `rows` from a compacted table, keeping the order of the rest."""
        rows = asarray(rows, np.intp, "C")
        at = <Py_ssize_t*>address(rows, 0)
        cdef Py_ssize_t many = rows.size
        for index in range(many):
            if self.removed or not (at[index - 1] if index else -1) < at[index] < self.count:
                raise IndexError("expected sorted, distinct rows of a compacted table")
        self._own_uids()
        self.close_gaps(at, many)

    cdef int close_gaps(self, const Py_ssize_t* rows, Py_ssize_t many) except -1:
        global layouts
        layouts += self.is_watched
        if many:
            self._leave_views()
        # No Python runs between the first move and the new count, so Ctrl-C cannot leave it half done.
        cdef ColumnMemory column
        for column in self.columns.values():
            if column.stride:
                _close(column.at, column.size, self.count, rows, many)
        _close(<char*>self.uid_at, 8, self.count, rows, many)
        self.count -= many
        self.epoch += 1
        if self.count * 4 < self.capacity > 1024:
            self._resize(max(self.count * 2, 8))
        return 0

    def retire(self):
        """Give up all rows and memory for good, sending handles to look for their rows elsewhere."""
        global layouts
        layouts += self.is_watched
        self.count, self.removed, self.retired = 0, 0, True
        self.derived, self.spare = {}, None
        self.epoch += 1
        self._resize(0)

    def _index_columns(self):
        """To be called as soon as `columns` has changed."""
        global fields_indexed, layouts
        self.layout = layouts = layouts + 1
        cdef FieldLayout field
        cdef Py_ssize_t most = 0
        for field in self.columns:
            if field.index < 0:
                field.index, fields_indexed = fields_indexed, fields_indexed + 1
            most = max(most, field.index + 1)
        memory = bytearray(most * sizeof(void*))
        self.by_index, self.indexed = <void**>address(memory, 0), most
        self.index_memory = (memory, list(self.columns.values()))
        cdef ColumnMemory column
        for column in self.columns.values():
            self.by_index[column.field.index] = <void*>column
        self.epoch += 1

    cpdef int _leave_views(self) except -1:
        """Before rows move or go: leave the views that users keep with the old memory, and lock them."""
        cdef ColumnMemory column
        for column in self.columns.values():
            if column.views is not None and column.revision() and column.views is not None:
                old = column.data
                data = empty(old.shape, column.field.numbers)
                memcpy(address(data, 0), column.at, self.count * column.size)
                column.hold(data)
                column.lock_views(old)
        return 0

    def _own_uids(self):
        """Before they are changed in place. Whoever keeps them names rows by them."""
        if Py_REFCNT(self.uids) > 2:
            self._hold_uids(self.uids.copy())

    def _hold_uids(self, uids):
        self.uid_at = <int64_t*>address(uids, 0)
        self.uids = uids

    def _make_flags(self):
        old, blocks = self.gone_memory, (self.capacity >> BLOCK_BITS) + 1
        flags, counts = np.zeros(blocks << BLOCK_BITS, np.uint8), np.zeros(blocks, np.intc)
        if old is not None:
            flags[: len(old[0])], counts[: len(old[1])] = old
        self.gone = <unsigned char*>address(flags, 0)
        self.gone_in_block = <int*>address(counts, 0)
        self.gone_memory = (flags, counts)

    def _resize(self, Py_ssize_t capacity):
        cdef ColumnMemory column
        moves = []
        for column in self.columns.values():  # all that can fail comes first
            if column.data is not None:
                data = empty((capacity, *column.field.row_shape), column.field.numbers)
                data[: self.count] = column.data[: self.count]
                moves.append((column, data, column.data))
        uids = empty(capacity, np.int64)
        uids[: self.count] = self.uids[: self.count]
        for column, data, _ in moves:
            column.hold(data)
            column.version += 1
        self._hold_uids(uids)
        self.capacity = capacity
        if self.removed:
            self._make_flags()
        else:
            self.gone_memory = None
        for column, _, old in moves:
            if column.views is not None:
                column.lock_views(old)


cdef inline bint _is_ready(void* table) noexcept:
    return (<TableMemory>table).count > 0 and not (
        (<TableMemory>table).removed
        or (<TableMemory>table).lent
        or (<TableMemory>table).blanks
    )


def with_rows(list tables):
    """Those of `tables` that have rows, compacted."""
    for place in range(len(tables)):  # most often they all are, which is seen without counting references
        if not _is_ready(PyList_GetItem(tables, place)):
            break
    else:
        return tables[:]
    found = []
    cdef TableMemory table
    for table in tables:
        if table.compact() if table.removed or table.lent or table.blanks else table.count:
            found.append(table)
    return found


def is_unused(FieldLayout field):
    """Whether the field holds its default in every table of every world."""
    return not field.touched


def touched(list tables, *fields):
    """Those of `tables` in which every one of `fields` has an array, or a value other than its default."""
    found = []
    cdef TableMemory table
    for table in tables:
        for field in fields:
            if table.need(field).is_default:
                break
        else:
            found.append(table)
    return found


cdef void _repeat(char* to, char* one, Py_ssize_t size, Py_ssize_t count) noexcept:
    done = size if count else 0
    memcpy(to, one, done)
    while done < size * count:
        more = min(done, size * count - done)
        memcpy(to + done, to, more)
        done += more


cdef void _close(char* at, Py_ssize_t size, Py_ssize_t count, const Py_ssize_t* rows, Py_ssize_t many) noexcept:
    for gone in range(many):
        row, end = rows[gone], rows[gone + 1] if gone + 1 < many else count
        memmove(at + (row - gone) * size, at + (row + 1) * size, (end - row - 1) * size)


def table_of(list tables, long long uid):
    """The one of `tables` that has a living row with that uid, or None."""
    cdef TableMemory table
    for table in tables:
        if table.count and table.uid_at[0] <= uid <= table.uid_at[table.count - 1] and table.search(uid) >= 0:
            return table
    return None
