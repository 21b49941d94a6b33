"""Rows with the same components, in dense columns and in spawn order."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ecs_sprites.ecs.column import Column
from ecs_sprites.ecs.field import Field
from ecs_sprites.kernels.tables import TableMemory

if TYPE_CHECKING:
    from ecs_sprites.ecs.component import Component

Values = Mapping[Field, np.ndarray]
"""For each field, one value for all the rows in question or one for each."""


class Table(TableMemory):
    """One group's members, or all the lone entities that have one set of components.

    Every entity has a serial number, which rises in spawn order. Rows stay sorted by it, so it is both the
    draw order and the way from a handle to its row. Rows despawned one by one count as `removed` until
    `compact` closes all their gaps at once, which it must before the columns are used as arrays.
    """

    columns: dict[Field, Column]
    serials: np.ndarray
    """Valid up to `count`. That part never changes while it is kept, so it may be kept to name rows later."""
    count: int
    capacity: int
    removed: int
    epoch: int
    """Rises when a row or column comes, goes or moves."""
    retired: bool
    timers: Any

    def __init__(self, components: Iterable[type[Component]], serial: int | None = None) -> None:
        super().__init__()
        self.serial = serial
        """The group's own serial; None for a table of lone entities."""
        self.static = False
        """Whether the group was declared to stay put, which makes an index of its positions pay."""
        self.template: dict[str, dict[str, Any]] = {}
        """By component name, the options that new members of the group start from."""
        self.components: dict[type[Component], None] = {}
        self.tracked: set[int] = set()
        """The serials of the rows that have a name or an esper id."""
        for component in components:
            self.add_component(component)

    def add_component(self, component: type[Component]) -> None:
        """Give every row `component` with its default values."""
        self.components[component] = None
        self.columns.update({f: Column(f) for f in component._fields.values() if f not in self.columns})
        self._index_columns()

    def add_column(self, field: Field) -> None:
        """Add a column of default values, unless it is there."""
        if field not in self.columns:
            self.columns[field] = Column(field)
            self._index_columns()

    def remove_component(self, component: type[Component]) -> None:
        """Take `component` from every row."""
        del self.components[component]
        for field in [field for field in self.columns if field.owner is component]:
            column = self.columns.pop(field)
            column.lock_views(column.data)
            self.epoch += column.version  # so that a later column of this field never repeats a stamp
        self._index_columns()

    def insert(self, serial: int, values: Values) -> int:
        """Add one row at its place in spawn order, and return that place."""
        self.compact()
        row, last = bisect_left(self.serials.data, serial, 0, self.count), self.count
        self.append(serial, values)
        if row < last:
            self._own_serials()
            self._leave_views()
            for data in (
                self.serials,
                *(each.data for each in self.columns.values() if each.data is not None),
            ):
                data[row + 1 : last + 1], data[row] = data[row:last], data[last].copy()
        return row
