"""A world's state, copied in memory."""

from __future__ import annotations

import copy
from dataclasses import dataclass
from typing import Any

import numpy as np

from ecs_sprites.core.component import Component
from ecs_sprites.core.feature import CAPTURING, RESTORED
from ecs_sprites.core.field import Field
from ecs_sprites.core.resource import Random
from ecs_sprites.core.store import Lineage, Store
from ecs_sprites.core.table import Table
from ecs_sprites.errors import SaveError

EsperEntity = tuple[int, int | None, dict[type, Any]]
"""An esper id, the serial of its row or group, and its plain components."""


@dataclass(frozen=True)
class TableState:
    """One table. `values` has one value, or one for each row, for every column that is not all default."""

    components: tuple[type[Component], ...]
    serial: int | None
    static: bool
    template: dict[str, dict[str, Any]]
    serials: np.ndarray
    values: dict[Field, np.ndarray]


@dataclass(frozen=True, repr=False)
class Snapshot:
    """What `World.snapshot` returns, for `World.restore` to take any number of times."""

    _tables: list[TableState]
    _names: dict[str, int]
    _next_serial: int
    _lineage: Lineage
    _resources: dict[str, Any]
    _esper: list[EsperEntity]
    _next_id: int
    _origin: int
    """The identity of the store that the handles inside plain components belong to."""


def capture(store: Store, *, borrow: bool = False) -> Snapshot:
    """The state of `store`. To `borrow` copies nothing, so the result lasts only until the world changes."""
    store.link.sweep(even_in_step=True)
    store.send(CAPTURING)
    store.resource(Random)  # the seed is state even before the first draw
    esper, kinds = store.link.contents(), store.features.resources
    states = {
        key: store.resources[kind].get_state() for key, kind in kinds.items() if kind in store.resources
    }
    return Snapshot(
        [_table_state(table, borrow) for table in store.tables],
        dict(store.serial_named),
        store.next_serial,
        store.lineage,
        {key: state for key, state in states.items() if state is not None},
        esper if borrow else _copied(esper, {}),
        store.link.next_id,
        id(store),
    )


def restore(store: Store, snapshot: Snapshot) -> None:
    """Put `store` in the state of `snapshot`. Whatever can be refused is refused before anything changes."""
    components = {kind: None for table in snapshot._tables for kind in table.components}
    store.check_names(components)
    esper = _copied(snapshot._esper, {snapshot._origin: store})
    tables = [_table(state) for state in snapshot._tables]
    states = [
        (store.resource(kind), snapshot._resources.get(key))
        for key, kind in store.features.resources.items()
        if key in snapshot._resources or kind in store.resources
    ]
    for resource, state in states:
        resource.prepare(state)

    store.register(*components)
    store.clear()
    for table in tables:
        store.adopt(table)
    store.serial_named.update(snapshot._names)
    store.name_of.update({serial: name for name, serial in snapshot._names.items()})
    named = np.array(list(store.name_of), np.int64)
    for table in tables:
        table.tracked.update(named[table.find_many(named) >= 0].tolist())
    store.next_serial, store.lineage = snapshot._next_serial, snapshot._lineage
    store.branch()
    store.link.refill(esper, snapshot._next_id)
    for resource, state in states:
        resource.set_state(state)
    store.send(RESTORED)


def _table_state(table: Table, borrow: bool) -> TableState:
    table.compact()
    values = {}
    for field, column in table.columns.items():
        if column.data is not None:
            values[field] = table.read(field) if borrow else table.read(field).copy()
        elif not table.untouched(field):
            values[field] = column.fill
    template = dict(table.template)  # whose entries are replaced, never changed
    serials = table.serials[: table.count]
    return TableState(tuple(table.components), table.serial, table.static, template, serials, values)


def _table(state: TableState) -> Table:
    table = Table(state.components, state.serial)
    table.static, table.template = state.static, dict(state.template)
    for field in state.values:
        table.add_column(field)
    table.append(state.serials, state.values)
    return table


def _copied(entities: list[EsperEntity], memo: dict[int, Any]) -> list[EsperEntity]:
    """One memo serves all, so that an object which several components share stays shared."""
    return [(id, serial, {k: _copy(c, memo) for k, c in plain.items()}) for id, serial, plain in entities]


def _copy(component: Any, memo: dict[int, Any]) -> Any:
    try:
        return copy.deepcopy(component, memo)
    except Exception as error:
        raise SaveError(f"the {type(component).__name__} component cannot be copied: {error}") from error
