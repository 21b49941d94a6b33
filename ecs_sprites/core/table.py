"""Rows with the same components, in dense columns and in spawn order."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from ecs_sprites.core.column import Column
from ecs_sprites.core.field import Field

if TYPE_CHECKING:
    from ecs_sprites.core.component import Component

T = TypeVar("T")
Values = Mapping[Field, np.ndarray]
"""For each field, one value for all the rows in question or one for each."""


class Table:
    """One group's members, or all the lone entities that have one set of components.

    Every entity has a serial number, which rises in spawn order. Rows stay sorted by it, so it is both the
    draw order and the way from a handle to its row. Rows despawned one by one wait in `removed` until
    `compact` closes all their gaps at once, which it must before the columns are used as arrays.
    """

    def __init__(self, components: Iterable[type[Component]], serial: int | None = None) -> None:
        self.serial = serial
        """The group's own serial; None for a table of lone entities."""
        self.static = False
        """Whether the group was declared to stay put, which makes an index of its positions pay."""
        self.template: dict[str, dict[str, Any]] = {}
        """By component name, the options that new members of the group start from."""
        self.components: dict[type[Component], None] = {}
        self.columns: dict[Field, Column] = {}
        self.count = self.capacity = 0
        self.serials = np.empty(0, np.int64)
        """Valid up to `count`. That part is never changed in place, so it may be kept to name rows later."""
        self.removed: set[int] = set()
        self.tracked: set[int] = set()
        """The serials of the rows that have a name or an esper id."""
        self.epoch = 0
        """Rises when a row or column comes, goes or moves."""
        self.retired = False
        self._derived: dict[Hashable, tuple[Any, Any]] = {}
        for component in components:
            self.add_component(component)

    def read(self, field: Field, rows: Any = None) -> np.ndarray:
        """The values of all rows, or of the row numbers `rows`. Not for writing to."""
        column = self.columns[field]
        if column.data is None:
            count = self.count if rows is None else len(rows)
            return np.ndarray((count, *field.shape), field.dtype, column.fill, 0, (0, *column.fill.strides))
        return column.data[: self.count] if rows is None else column.data.take(rows, axis=0)

    def write(self, field: Field) -> np.ndarray:
        """The column, to change at once and not to keep."""
        column = self.columns[field]
        column.version += 1
        data = column.dense(self.count, self.capacity) if column.data is None else column.data
        return data[: self.count]

    def uniform(self, field: Field) -> np.ndarray | None:
        """The one value of a column that has no array; otherwise None."""
        column = self.columns[field]
        return column.fill if column.data is None else None

    def untouched(self, field: Field) -> bool:
        """Whether the column has no array and still holds the field's default."""
        column = self.columns[field]
        return column.data is None and column.fill is field.default

    def cell(self, field: Field, row: int) -> np.ndarray:
        """One row's value. Not for writing to."""
        column = self.columns[field]
        return column.fill if column.data is None else column.data[row, ...]

    def assign(self, field: Field, rows: Any, value: Any) -> None:
        """Set `rows` (None for all) to `value`, without making an array if one value still serves."""
        column = self.columns[field]
        if column.data is None:
            value = np.asarray(value, field.dtype)
            if value.ndim == len(field.shape):
                if value.tobytes() == column.fill.tobytes():
                    return
                if rows is None:
                    self._refill(column, value)
                    return
        self.write(field)[slice(None) if rows is None else rows] = value

    def stamp(self, field: Field) -> int:
        """A number that changes whenever the column may have, also through a view that a user kept."""
        return self.columns[field].stamp() + self.epoch

    def derive(self, key: Hashable, fields: Iterable[Field], compute: Callable[[Table], T]) -> T:
        """``compute(table)``, kept under `key` until one of `fields` may have changed."""
        stamps = [self.columns[field].stamp() for field in fields]
        stamps.append(self.epoch)
        known = self._derived.get(key)
        if known is None or known[0] != stamps:
            known = self._derived[key] = (stamps, compute(self))
        return known[1]

    def find(self, serial: int) -> int | None:
        """The row that has `serial`, if it is here and alive."""
        serials = self.serials.data
        row = bisect_left(serials, serial, 0, self.count)
        return row if row < self.count and serials[row] == serial and row not in self.removed else None

    def find_many(self, serials: np.ndarray) -> np.ndarray:
        """The row of each serial in a compacted table, or -1."""
        if not self.count:
            return np.full(len(serials), -1, np.intp)
        rows = np.minimum(np.searchsorted(self.serials[: self.count], serials), self.count - 1)
        return np.where(self.serials.take(rows) == serials, rows, -1)

    def add_component(self, component: type[Component]) -> None:
        """Give every row `component` with its default values."""
        self.components[component] = None
        for field in component._fields.values():
            self.add_column(field)

    def add_column(self, field: Field) -> None:
        """Add a column of default values, unless it is there."""
        if field not in self.columns:
            self.columns[field] = Column(field)
            self.epoch += 1

    def remove_component(self, component: type[Component]) -> None:
        """Take `component` from every row."""
        del self.components[component]
        for field in [field for field in self.columns if field.owner is component]:
            column = self.columns.pop(field)
            column.lock_views()
            self.epoch += column.version  # so that a later column of this field never repeats a stamp
        self.epoch += 1

    def append(self, serials: int | np.ndarray, values: Values) -> None:
        """Add one row, or one for each of `serials`, at the end. Fields left out get their default."""
        start = self.count
        end = start + (1 if isinstance(serials, int) else len(serials))
        if end > self.capacity:
            self._resize(max(end, self.capacity * 3 // 2, 8))
        self.serials[start:end] = serials
        for field, column in self.columns.items():
            value = values.get(field, field.default)
            if column.data is not None:
                column.data[start:end] = value
            elif value is not column.fill:
                single = value.ndim == len(field.shape)
                if single and start == 0:
                    self._refill(column, value)
                elif not single or value.tobytes() != column.fill.tobytes():
                    column.dense(start, self.capacity)[start:end] = value
        self.count = end
        self.epoch += 1

    def insert(self, serial: int, values: Values) -> int:
        """Add one row at its place in spawn order, and return that place."""
        self.compact()
        row, last = bisect_left(self.serials.data, serial, 0, self.count), self.count
        self.append(serial, values)
        if row < last:
            self.serials = self.serials.copy()
            for data in self._arrays():
                data[row + 1 : last + 1], data[row] = data[row:last], data[last].copy()
        return row

    def remove_later(self, row: int) -> None:
        """Remove one row at the next `compact`."""
        self.removed.add(row)
        self.epoch += 1

    def compact(self) -> int:
        """Close the gaps of removed rows, and return the number of rows."""
        if self.removed:
            rows, self.removed = np.array(sorted(self.removed)), set()
            self.remove(rows)
        return self.count

    def remove(self, rows: np.ndarray) -> None:
        """Remove sorted, distinct `rows` from a compacted table, keeping the order of the rest."""
        first, left = int(rows[0]), self.count - len(rows)
        self.serials = self.serials.copy()
        if len(rows) * 4000 < self.count or len(rows) == 1:
            ends = [*rows[1:].tolist(), self.count]
            for data in self._arrays():
                flat, width = data.reshape(-1), data[0].size  # flat overlapping copies need no temporary
                for gone, (row, end) in enumerate(zip(rows.tolist(), ends, strict=True)):
                    flat[(row - gone) * width : (end - gone - 1) * width] = flat[
                        (row + 1) * width : end * width
                    ]
        else:
            keep = np.ones(self.count, bool)
            keep[:first] = keep[rows] = False
            kept = np.flatnonzero(keep)
            for data in self._arrays():
                data[first:left] = data.take(kept, axis=0)
        self.count = left
        self.epoch += 1
        if left * 4 < self.capacity > 1024:
            self._resize(max(left * 2, 8))

    def retire(self) -> None:
        """Give up all rows and memory for good, sending handles to look for their rows elsewhere."""
        self.count, self.retired = 0, True
        self.removed.clear()
        self._derived.clear()
        self._resize(0)
        self.epoch += 1

    def _arrays(self) -> list[np.ndarray]:
        return [self.serials, *(column.data for column in self.columns.values() if column.data is not None)]

    def _resize(self, capacity: int) -> None:
        for column in self.columns.values():
            column.resize(self.count, capacity)
        old, self.serials = self.serials, np.empty(capacity, np.int64)
        self.serials[: self.count] = old[: self.count]
        self.capacity = capacity

    @staticmethod
    def _refill(column: Column, value: np.ndarray) -> None:
        default = column.field.default
        if value.tobytes() == default.tobytes():
            column.fill = default
        else:
            column.fill = np.array(value, default.dtype, order="C")
            column.fill.flags.writeable = False
        column.version += 1
