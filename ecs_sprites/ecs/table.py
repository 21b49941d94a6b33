"""Rows with the same components, in dense columns and in spawn order."""

from __future__ import annotations

import weakref
from bisect import bisect_left
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from ecs_sprites.ecs.component import HAS, LACKS, Component, is_built_in
from ecs_sprites.ecs.field import Field
from ecs_sprites.errors import UsageError
from ecs_sprites.kernels.tables import ColumnMemory, TableMemory

if TYPE_CHECKING:
    from ecs_sprites.ecs.excerpt import Excerpt

Values = Mapping[Field, np.ndarray]
"""For each field, one value for all the rows in question or one for each."""


class OldView:
    """Memory that a column has left. numpy cannot lock the slices of a view, so writes are found later."""

    def __init__(self, view: np.ndarray, memory: np.ndarray, name: str, watched: list[OldView]) -> None:
        self.name, self._memory, self._before, self._watched = name, memory, memory.tobytes(), watched
        self._view = weakref.ref(view, self._let_go)
        watched.append(self)

    def take_write(self) -> bool:
        """Whether it has been written to since the last call."""
        before, self._before = self._before, self._memory.tobytes()
        is_written = before != self._before
        if self._view() is None:
            self._let_go()
        return is_written

    def _let_go(self, view: object = None) -> None:
        if self._memory.tobytes() == self._before:
            with suppress(ValueError):
                self._watched.remove(self)


def refuse_old_writes(watched: list[OldView]) -> None:
    """Raise if a user has written to memory that a column had left."""
    if names := dict.fromkeys(each.name for each in watched[:] if each.take_write()):
        raise UsageError(
            f"a slice of {' and '.join(names)} was written to after its rows had moved, and so changed "
            "nobody; read the attribute again after a spawn, despawn or restore"
        )


class Column(ColumnMemory):
    """A field that is never used costs no memory, and a system can skip it with one test."""

    __slots__ = ("_watched",)
    field: Any
    fill: np.ndarray
    data: np.ndarray | None
    version: int
    mask: Column | None
    mask_has: bool
    views: list[weakref.ref[np.ndarray]] | None

    def user_view(self, count: int, capacity: int, watched: list[OldView]) -> np.ndarray:
        """A view for user code, which joins `watched` when its rows move.

        For as long as it, or any view of it, lives, the column counts as changed.
        """
        self.revision()
        view = self.views[-1]() if self.views else None
        if view is None or view.shape != (count, *self.field.shape) or not view.flags.writeable:
            # Through a memoryview, so that slices of the view keep it alive, and not just `data`.
            view = np.asarray(self.dense(count, capacity)[:count].data)
            self.views, self._watched = [*(self.views or ()), weakref.ref(view)], watched
        return view

    def is_user_view(self, array: Any) -> bool:
        """Whether `array` is the latest view that `user_view` gave."""
        return array is not None and self.views is not None and self.views[-1]() is array

    def lock_views(self, old: Any) -> None:
        """Make a write to a view of `old`, which is being given up, raise: at once, or later for a slice."""
        living = [view for each in self.views or () if (view := each()) is not None]
        self.views = None
        self.version += 1
        for view in living:
            view.flags.writeable = False
            OldView(view, old[: len(view)], self.field.name, self._watched)


class Table(TableMemory):
    """One group's members, or all the lone entities that have one set of components.

    Every entity has a uid number, which rises in spawn order. Rows stay sorted by it, so it is both the
    draw order and the way from a handle to its row. Rows despawned one by one count as `removed` until
    `compact` closes all their gaps at once, which it must before the columns are used as arrays.
    """

    columns: dict[Field, Column]
    uids: np.ndarray
    """Valid up to `count`. That part never changes while it is kept, so it may be kept to name rows later."""
    count: int
    capacity: int
    removed: int
    epoch: int
    """Rises when a row or column comes, goes or moves."""
    retired: bool
    timers: Any
    lent: bool
    blanks: bool
    source: Table | None

    def __init__(self, components: Iterable[type[Component]], uid: int | None = None) -> None:
        super().__init__()
        self.uid = uid
        """The group's own uid; None for a table of lone entities."""
        self.static = False
        """Whether the group was declared to stay put, which makes an index of its positions pay."""
        self.template: dict[str, dict[str, Any]] = {}
        """By component name, the options that new members of the group start from."""
        self.components: dict[type[Component], None] = {}
        self.uneven: dict[type[Component], Field] = {}
        """The components that only some members have, each with the column that marks the exceptions.

        Every row has a place in their columns. Built-in systems take all rows, so those that lack a built-in
        component are kept at values that do nothing.
        """
        self.excerpts: dict[Any, Excerpt] = {}
        self._blanked: dict[Any, int] = {}
        self.tracked: set[int] = set()
        """The uids of the rows that have a name or an esper id."""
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
            if field.name in (HAS, LACKS):
                self.uneven[field.owner] = field
            self._index_columns()
            self._point_at_masks()

    def remove_component(self, component: type[Component]) -> None:
        """Take `component` from every row."""
        del self.components[component]
        self.uneven.pop(component, None)
        self._drop([field for field in self.columns if field.owner is component])

    def holds(self, component: type, row: int | None = None) -> bool:
        """Whether that row has `component`; or with None, whether the group has it, as new members will."""
        if component not in self.uneven:
            return component in self.components
        mask = self.uneven[component]
        return (mask.name == LACKS) != (row is not None and bool(self.cell(mask, row)))

    def components_of(self, row: int | None) -> Collection[type[Component]]:
        """Those that it `holds`."""
        return [kind for kind in self.components if self.holds(kind, row)] if self.uneven else self.components

    def holders(self, component: type[Component], rows: np.ndarray | None = None) -> np.ndarray:
        """A mask of the rows, or of those of `rows`, that have `component`. Not for writing to."""
        if (mask := self.uneven.get(component)) is None:
            return np.full(self.count if rows is None else len(rows), component in self.components)
        return self.read(mask, rows) if mask.name == HAS else ~self.read(mask, rows)

    def mark(self, component: type[Component], rows: Any, has: bool) -> None:
        """Say whether some members have `component`, whose columns are made if the group has none."""
        if component not in self.uneven:
            if self.holds(component) == has:
                return
            self.add_component(component)
            self.add_column(cast(Field, component._column_named(HAS if has else LACKS)))
        mask = self.uneven[component]
        self.write(mask)[rows] = is_exception = has == (mask.name == HAS)
        if not (is_exception or self.read(mask).any()):
            (self.make_even if has else self.remove_component)(component)

    def make_even(self, component: type[Component]) -> None:
        """Count every row as having `component`, with the values that it holds."""
        if component in self.uneven:
            self._drop([self.uneven.pop(component)])

    def origin(self, rows: Any) -> tuple[Table, Any]:
        """The world's own table for an array of `rows`, and their numbers there. An `Excerpt` is a copy."""
        return self, rows

    def write_back(self) -> None:
        """For an `Excerpt`."""

    def retire(self) -> None:
        for excerpt in self.excerpts.values():
            excerpt.retire()
        self.excerpts, self.lent, self.blanks = {}, False, False
        super().retire()

    def _settle(self) -> None:
        """The first part of `compact`, for the few tables that need it."""
        for excerpt in self.excerpts.values() if self.lent else ():
            excerpt.write_back()
        if self.blanks:
            self._blank()
        if self.lent:
            self.lent = sum(excerpt.update_views() for excerpt in self.excerpts.values()) > 0

    def _blank(self) -> None:
        """Make the rows that lack a built-in component idle: the new ones, and all in a changed column."""
        changed = self.changed(self._blanked)
        new = bisect_left(self.uids.data, self._blanked.get(None, 0), 0, self.count)
        for field in self.columns if changed or new < self.count else ():
            kind = field.owner
            if (mask := self.uneven.get(kind, field)) is field or not is_built_in(kind):
                continue
            start, is_plain = 0 if field in changed or mask in changed else new, field.name not in kind._idle
            if start < self.count and not (is_plain and self.untouched(field)):
                value = field.default if is_plain else field._coerce(kind._idle[field.name], None, None)
                rows = start + (self.read(mask)[start:] == (mask.name == LACKS)).nonzero()[0]
                if self.read(field, rows).tobytes() != value.tobytes() * len(rows):
                    self.assign_safely(field, rows, value)
        if self.count:
            self._blanked[None] = int(self.uids[self.count - 1]) + 1

    def assign_safely(self, field: Field, rows: np.ndarray, values: np.ndarray) -> None:
        """`assign`, where that cannot wake an idle row. It spares `compact` a look at all the rows."""
        column = self.columns[field]
        is_blank = self._blanked.get(column) == column.version
        self.assign(field, rows, values)
        if is_blank:
            self._blanked[column] = column.version

    def _point_at_masks(self) -> None:
        self.blanks = any(map(is_built_in, self.uneven))
        self._blanked = {}
        for field, column in self.columns.items():
            mask = self.uneven.get(field.owner)
            column.mask = None if mask is None or mask is field else self.columns[mask]
            column.mask_has = mask is not None and mask.name == HAS

    def _drop(self, fields: list[Field]) -> None:
        for field in fields:
            column = self.columns.pop(field)
            column.lock_views(column.data)
            self.epoch += column.version  # so that a later column of this field never repeats a revision
        self._index_columns()
        self._point_at_masks()

    def insert(self, uid: int, values: Values) -> int:
        """Add one row at its place in spawn order, and return that place."""
        self.compact()
        row, last = bisect_left(self.uids.data, uid, 0, self.count), self.count
        self.append(uid, values)
        if row < last:
            self._own_uids()
            self._leave_views()
            arrays = [each.data for each in self.columns.values() if each.data is not None]
            for data in (self.uids, *arrays):
                data[row + 1 : last + 1], data[row] = data[row:last], data[last].copy()
        return row
