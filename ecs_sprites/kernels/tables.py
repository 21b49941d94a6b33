# cython: infer_types=True
"""The memory of tables and columns, which other kernels reach with no Python between. See tables.pxd.

`ecs.table.Table` and `ecs.column.Column` are these, with what need not be quick.
"""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeVar

import cython
import numpy as np
from cython.cimports.cpython.list import PyList_GetItem
from cython.cimports.cpython.ref import Py_REFCNT
from cython.cimports.libc.string import memcmp, memcpy, memmove

T = TypeVar("T")
BLOCK_BITS = cython.declare(cython.int, 10)
"""Rows that wait to be removed are counted in blocks, so that the nth of the others is soon found."""
fields_indexed = cython.declare(cython.Py_ssize_t, 0)
layouts = cython.declare(cython.longlong, 0)
asarray, empty, ndarray = np.asarray, np.empty, np.ndarray


class FieldLayout:
    """What a field's values look like in memory."""

    def _lay_out(self, default: np.ndarray) -> None:
        self.index, self.size, self.axes = -1, default.nbytes, default.ndim
        self.initial, self.numbers, self.row_shape = default, default.dtype, default.shape
        self.initial_at = address(default, self.size)


@cython.no_gc_clear  # so that its field is still there when it goes
@cython.cclass
class ColumnMemory:
    """Holds one value, `fill`, for every row until some row differs, and only then an array, `data`."""

    def __init__(self, field: Any) -> None:
        self.field, self.is_default = field, True
        if self.field.initial is None:
            raise TypeError("the field has not been set up")
        self.fill, self.at, self.size = self.field.initial, self.field.initial_at, self.field.size

    def __dealloc__(self):
        if self.field is not None:
            self.field.touched -= not self.is_default

    def mark(self, is_default):
        self.field.touched += self.is_default - is_default
        self.is_default = is_default

    def hold(self, data):
        self.at = address(data, 0)
        self.data, self.stride = data, self.size
        self.mark(False)
        return 0

    def refill(self, value):
        self.mark(not memcmp(address(value, self.size), self.field.initial_at, self.size))
        self.fill = self.field.initial if self.is_default else value.copy()
        self.fill.flags.writeable = False
        self.at = address(self.fill, self.size)
        self.version += 1
        return 0

    def dense(self, count, capacity):
        """The array, made now if there is none."""
        if self.data is None:
            data = empty((capacity, *self.field.row_shape), self.field.numbers)
            data[:count] = self.fill
            self.hold(data)
            self.version += 1
        return self.data

    def revision(self):
        """A number that differs from the last one if the values may have changed in between."""
        if self.views is not None:
            self.version += 1
            self.views = [view for view in self.views if view() is not None] or None
        return self.version


class TableMemory:
    """Columns of one length, and the uids of their rows."""

    def __init__(self) -> None:
        self.columns, self.derived, self.synced, self.idle_revision = {}, {}, -1, -1
        self._hold_uids(empty(0, np.int64))

    def need(self, field):
        column = column_at(self, field) if field is not None else cython.NULL
        if column == cython.NULL:
            raise KeyError(field)
        return cython.cast(ColumnMemory, column)

    def writable(self, column):
        if column.data is None:
            column.dense(self.count, self.capacity)
        column.version += 1
        if self.source is not None:
            self.source.lent = True
        return column.at

    def put(self, column, row, value):
        if column.stride or memcmp(column.at, value, column.size):
            memcpy(self.writable(column) + row * column.size, value, column.size)
        return 0

    def read(self, field: Any, rows: Any = None) -> np.ndarray:
        """The values of all rows, or of the row numbers `rows`. Not for writing to."""
        column = self.need(field)
        if column.data is None:
            shape = (self.count if rows is None else len(rows), *column.field.row_shape)
            return ndarray(shape, column.field.numbers, column.fill, 0, (0, *column.fill.strides))
        return column.data[: self.count] if rows is None else column.data.take(rows, 0)

    def write(self, field: Any) -> np.ndarray:
        """The column, to change at once and not to keep."""
        column = self.need(field)
        self.writable(column)
        return column.data[: self.count]

    def uniform(self, field: Any) -> np.ndarray | None:
        """The one value of a column that has no array; otherwise None."""
        column = self.need(field)
        return column.fill if column.data is None else None

    def untouched(self, field: Any) -> bool:
        """Whether the column has no array and still holds the field's default."""
        return self.need(field).is_default

    def cell(self, field: Any, row: Any) -> np.ndarray:
        """One row's value. Not for writing to."""
        column = self.need(field)
        return column.fill if column.data is None else column.data[row, ...]

    def assign(self, field: Any, rows: Any, value: Any) -> None:
        """Set `rows` (None for all) to `value`, without making an array if one value still serves."""
        column = self.need(field)
        if column.data is None:
            one: object = asarray(value, column.field.numbers, "C")
            if one.shape == column.field.row_shape:
                if not memcmp(address(one, column.size), column.at, column.size):
                    return
                if rows is None:
                    column.refill(one)
                    if self.source is not None:
                        self.source.lent = True
                    return
        self.write(field)[slice(None) if rows is None else rows] = value

    def revision(self, field: Any) -> int:
        """A number that changes whenever the column may have, also through a view that a user kept."""
        return revision_of(self.need(field)) + self.epoch

    def changed(self, revisions: dict[Any, int]) -> list[Any]:
        """The fields whose values may have changed since the last call with `revisions`, which it fills."""
        found = []
        column: ColumnMemory
        for column in self.columns.values():
            revision: object = revision_of(column)
            if revisions.get(column) != revision:
                revisions[column] = revision
                found.append(column.field)
        return found

    def viewed(self) -> list[Any]:
        """The fields of which users keep views."""
        found = []
        column: ColumnMemory
        for column in self.columns.values():
            if column.views is not None and column.revision() and column.views is not None:
                found.append(column.field)
        return found

    def derive(self, key: Hashable, fields: Iterable[Any], compute: Callable[[Any], T]) -> T:
        """``compute(table)``, kept under `key` until one of `fields` may have changed."""
        revisions = [self.epoch]
        for field in fields:
            revisions.append(revision_of(self.need(field)))
        known = self.derived.get(key)
        if known is None or known[0] != revisions:
            known = self.derived[key] = (revisions, compute(self))
        return known[1]

    def search(self, uid):
        low: cython.Py_ssize_t = 0
        left = self.count
        while left > 1:  # with no branch to mispredict
            half = left >> 1
            low += half if self.uid_at[low + half - 1] < uid else 0
            left -= half
        found: cython.bint = left and self.uid_at[low] == uid
        return low if found and not (self.removed and self.gone[low]) else -1

    def find(self, uid: Any) -> int | None:
        """The row that has `uid`, if it is here and alive."""
        row: cython.Py_ssize_t = self.search(uid) if -(2**62) < uid < 2**62 else -1
        return None if row < 0 else row

    def find_many(self, uids: Any, *, skip: cython.bint = False) -> np.ndarray:
        """The row of each uid in a compacted table. One that is not here gets -1, or is skipped."""
        uids = asarray(uids, np.int64, "C")
        many: cython.Py_ssize_t = len(uids)
        rows = empty(many, np.intp)
        at = cython.cast(cython.pointer(int64_t), address(uids, 8 * many))
        to = cython.cast(cython.p_Py_ssize_t, address(rows, 0))
        row: cython.Py_ssize_t = -1
        found: cython.Py_ssize_t = 0
        for index in range(many):
            is_next: cython.bint = row + 1 < self.count and self.uid_at[row + 1] == at[index]
            to[found] = row = row + 1 if is_next else self.search(at[index])
            found += row >= 0 or not skip
        return rows if found == many else rows[:found]

    def living(self, index: cython.Py_ssize_t) -> int:
        """The row that will be at `index` once the table is compacted."""
        if not 0 <= index < self.count - self.removed:
            raise IndexError(index)
        if not self.removed:
            return index
        row: cython.Py_ssize_t = 0
        while index >= (1 << BLOCK_BITS) - self.gone_in_block[row >> BLOCK_BITS]:
            index -= (1 << BLOCK_BITS) - self.gone_in_block[row >> BLOCK_BITS]
            row += 1 << BLOCK_BITS
        while index or self.gone[row]:
            index -= not self.gone[row]
            row += 1
        return row

    def append(self, uids, values):
        """Add one row, or one for each of `uids`, at the end. Fields left out get their default.

        One value for all the new rows may be given as its bytes.
        """
        start = self.count
        is_one: cython.bint = type(uids) is int or isinstance(uids, int)
        end: cython.Py_ssize_t = start + (1 if is_one else len(uids))
        if end > self.capacity:
            self._resize(max(end, self.capacity * 3 // 2, 8))
        if is_one:
            self.uid_at[start] = uids
        elif type(uids) is range:
            first: int64_t = uids.start
            for row in range(start, end):
                self.uid_at[row] = first + row - start
        else:
            self.uids[start:end] = uids
        self.epoch += 1
        column: ColumnMemory
        field: FieldLayout
        for field, value in values.items():
            if field is None or value is None or not column_at(self, field):
                continue
            column = self.need(field)
            column.given = self.epoch
            if type(value) is not bytes:
                value = asarray(value, field.numbers)
                if value.shape != field.row_shape:
                    column.dense(start, self.capacity)[start:end] = value
                    continue
                value = value.tobytes()
            self.extend(column, address(value, column.size), end)
        for index in range(self.indexed):
            found = self.by_index[index]
            if found and not cython.cast(ColumnMemory, found).is_default:
                column = cython.cast(ColumnMemory, found)
                if column.given != self.epoch:
                    self.extend(column, column.field.initial_at, end)
        self.count = end
        self.epoch += 1

    def extend(self, column, one, end):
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

    def remove_later(self, row):
        """Remove one row at the next `compact`."""
        if not 0 <= row < self.count:
            raise IndexError(row)
        if self.gone_memory is None:
            self._make_flags()
        if not self.gone[row]:
            self.gone[row] = 1
            self.gone_in_block[row >> BLOCK_BITS] += 1
            self.removed += 1
        self.epoch += 1

    def compact(self):
        """Close the gaps of removed rows, and return the number of rows."""
        if self.lent or self.blanks:
            self._settle()
        if self.removed:
            memory = bytearray(self.removed * cython.sizeof(cython.Py_ssize_t))
            rows = cython.cast(cython.p_Py_ssize_t, address(memory, 0))
            self._own_uids()
            many: cython.Py_ssize_t = 0
            block: cython.Py_ssize_t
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

    def remove(self, rows: Any) -> None:
        """Remove sorted, distinct `rows` from a compacted table, keeping the order of the rest."""
        rows = asarray(rows, np.intp, "C")
        at = cython.cast(cython.p_Py_ssize_t, address(rows, 0))
        many: cython.Py_ssize_t = rows.size
        for index in range(many):
            if self.removed or not (at[index - 1] if index else -1) < at[index] < self.count:
                raise IndexError("expected sorted, distinct rows of a compacted table")
        self._own_uids()
        self.close_gaps(at, many)

    def close_gaps(self, rows, many):
        if many:
            self._leave_views()
        # No Python runs between the first move and the new count, so Ctrl-C cannot leave it half done.
        column: ColumnMemory
        for column in self.columns.values():
            if column.stride:
                _close(column.at, column.size, self.count, rows, many)
        _close(cython.cast(cython.p_char, self.uid_at), 8, self.count, rows, many)
        self.count -= many
        self.epoch += 1
        if self.count * 4 < self.capacity > 1024:
            self._resize(max(self.count * 2, 8))
        return 0

    def retire(self) -> None:
        """Give up all rows and memory for good, sending handles to look for their rows elsewhere."""
        self.count, self.removed, self.retired = 0, 0, True
        self.derived, self.spare = {}, None
        self.epoch += 1
        self._resize(0)

    def _index_columns(self) -> None:
        """To be called as soon as `columns` has changed."""
        global fields_indexed, layouts
        self.layout = layouts = layouts + 1
        field: FieldLayout
        most: cython.Py_ssize_t = 0
        for field in self.columns:
            if field.index < 0:
                field.index, fields_indexed = fields_indexed, fields_indexed + 1
            most = max(most, field.index + 1)
        memory = bytearray(most * cython.sizeof(cython.p_void))
        self.by_index, self.indexed = cython.cast(cython.pp_void, address(memory, 0)), most
        self.index_memory = (memory, list(self.columns.values()))
        column: ColumnMemory
        for column in self.columns.values():
            self.by_index[column.field.index] = cython.cast(cython.p_void, column)
        self.epoch += 1

    def _leave_views(self):
        """Before rows move or go: leave the views that users keep with the old memory, and lock them."""
        column: ColumnMemory
        for column in self.columns.values():
            if column.views is not None and column.revision() and column.views is not None:
                old = column.data
                data = empty(old.shape, column.field.numbers)
                memcpy(address(data, 0), column.at, self.count * column.size)
                column.hold(data)
                column.lock_views(old)
        return 0

    def _own_uids(self) -> None:
        """Before they are changed in place. Whoever keeps them names rows by them."""
        if Py_REFCNT(self.uids) > 2:
            self._hold_uids(self.uids.copy())

    def _hold_uids(self, uids: Any) -> None:
        self.uid_at = cython.cast(cython.pointer(int64_t), address(uids, 0))
        self.uids = uids

    def _make_flags(self) -> None:
        old, blocks = self.gone_memory, (self.capacity >> BLOCK_BITS) + 1
        flags, counts = np.zeros(blocks << BLOCK_BITS, np.uint8), np.zeros(blocks, np.intc)
        if old is not None:
            flags[: len(old[0])], counts[: len(old[1])] = old
        self.gone = cython.cast(cython.p_uchar, address(flags, 0))
        self.gone_in_block = cython.cast(cython.p_int, address(counts, 0))
        self.gone_memory = (flags, counts)

    def _resize(self, capacity: cython.Py_ssize_t) -> None:
        column: ColumnMemory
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


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _is_ready(table: cython.p_void) -> cython.bint:
    return cython.cast(TableMemory, table).count > 0 and not (
        cython.cast(TableMemory, table).removed
        or cython.cast(TableMemory, table).lent
        or cython.cast(TableMemory, table).blanks
    )


def with_rows(tables: list[Any]) -> list[Any]:
    """Those of `tables` that have rows, compacted."""
    for place in range(len(tables)):  # most often they all are, which is seen without counting references
        if not _is_ready(PyList_GetItem(tables, place)):
            break
    else:
        return tables[:]
    found = []
    table: TableMemory
    for table in tables:
        if table.compact() if table.removed or table.lent or table.blanks else table.count:
            found.append(table)
    return found


def is_unused(field: FieldLayout) -> bool:
    """Whether the field holds its default in every table of every world."""
    return not field.touched


def touched(tables: list[Any], *fields: Any) -> list[Any]:
    """Those of `tables` in which every one of `fields` has an array, or a value other than its default."""
    found = []
    table: TableMemory
    for table in tables:
        for field in fields:
            if table.need(field).is_default:
                break
        else:
            found.append(table)
    return found


@cython.cfunc
@cython.exceptval(check=False)
def _repeat(
    to: cython.p_char, one: cython.p_char, size: cython.Py_ssize_t, count: cython.Py_ssize_t
) -> cython.void:
    done = size if count else 0
    memcpy(to, one, done)
    while done < size * count:
        more = min(done, size * count - done)
        memcpy(to + done, to, more)
        done += more


@cython.cfunc
@cython.exceptval(check=False)
def _close(
    at: cython.p_char,
    size: cython.Py_ssize_t,
    count: cython.Py_ssize_t,
    rows: cython.pointer(cython.const[cython.Py_ssize_t]),
    many: cython.Py_ssize_t,
) -> cython.void:
    for gone in range(many):
        row, end = rows[gone], rows[gone + 1] if gone + 1 < many else count
        memmove(at + (row - gone) * size, at + (row + 1) * size, (end - row - 1) * size)


def table_of(tables: list[Any], uid: cython.longlong) -> Any:
    """The one of `tables` that has a living row with that uid, or None."""
    table: TableMemory
    for table in tables:
        in_range: cython.bint = table.count and table.uid_at[0] <= uid <= table.uid_at[table.count - 1]
        if in_range and table.search(uid) >= 0:
            return table
    return None
