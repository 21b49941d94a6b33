"""Values for new rows, all checked before the world is touched."""

from __future__ import annotations

import copy
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ecs_sprites.ecs.component import Component
from ecs_sprites.ecs.field import Field
from ecs_sprites.ecs.resource import Transaction
from ecs_sprites.ecs.table import Table

if TYPE_CHECKING:
    from ecs_sprites.ecs.store import Store

Parts = Mapping[type[Component], Mapping[str, Any]]
"""Components, each with its starting values."""
Repeat = tuple[Table, dict[Field, bytes], dict[Field, int]]
"""What a pending spawn leaves for later spawns: their table, the bytes of its values, and its `from_now`."""


class PendingSpawn:
    """The columns of `count` new rows (None: one lone entity), or of components added to `onto`'s rows."""

    def __init__(
        self,
        store: Store,
        parts: Parts,
        count: int | None,
        onto: tuple[Table, int | None] | None = None,
        static: bool = False,
        name: str | None = None,
    ) -> None:
        self.store, self.parts, self.count, self.onto, self.static = store, parts, count, onto, static
        self.name = name
        """What the new entity or group will be called."""
        self.values: dict[Field, np.ndarray] = {}
        self.after: list[Callable[[Table, np.ndarray], Any]] = []
        """Calls to make, with the table and row numbers, once the rows are there. They must not fail."""
        self.from_now: dict[Field, int] | None = {}
        """The values that are so many ticks after the present; None if time enters them in other ways."""
        self._per_row: set[tuple[type, str]] = set()
        order, is_known = store.prepare_order(parts)
        with Transaction(store):
            for component, always in order:
                if values := parts[component]:
                    options = component._options
                    component._prepare(self, {name: values[name] for name in options if name in values})
                elif always:
                    component._prepare(self, values)
        if not is_known:
            store.register(*parts)

    def coerce(self, field: Field, value: Any, component: type | None = None) -> np.ndarray:
        """Check `value` for `field`, drawing it if it is random. `component` has it if it is no column."""
        array = field._coerce(value, self.store, self.count)
        if array.ndim > len(field.shape):
            self.note(component or field.owner, field.name.lstrip("_"), value, True)
        return array

    def note(self, component: type, option: str, value: Any, differs_by_row: bool) -> None:
        """Remember an option that was given row by row, which later members cannot inherit."""
        if differs_by_row and not isinstance(value, Mapping | str):
            self._per_row.add((component, option))

    def put(self, field: Field, value: Any) -> None:
        """Check `value` and make it the starting value of `field`."""
        self.values[field] = self.coerce(field, value)

    def get(self, field: Field) -> np.ndarray | None:
        """What `field` will hold, if it has been put or the rows have it already."""
        if field in self.values or self.onto is None or field not in self.onto[0].columns:
            return self.values.get(field)
        table, row = self.onto
        return table.read(field) if row is None else table.cell(field, row)

    def inheritable(self, parts: Parts) -> dict[str, dict[str, Any]]:
        """By component name, the options that suit later members too: all but those given row by row."""
        found = {}
        for kind, values in parts.items():
            found[kind._qualified] = {k: v for k, v in values.items() if (kind, k) not in self._per_row}
        return copy.deepcopy(found)

    def finish(self, table: Table, start: int) -> None:
        """Make the calls in `after` for the rows that begin at `start`."""
        for call in self.after:
            call(table, np.arange(start, start + (1 if self.count is None else self.count)))
