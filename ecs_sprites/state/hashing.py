"""One digest of a world's state, whichever way the state is laid out in memory."""

from __future__ import annotations

import hashlib
import json
from typing import Any

import numpy as np

from ecs_sprites.core.feature import HASHING
from ecs_sprites.core.field import Field, saved_name
from ecs_sprites.core.store import Store
from ecs_sprites.state.plain import Encoder, digest
from ecs_sprites.state.snapshot import TableState, capture, restore, scratch_store


def state_hash(store: Store) -> str:
    """A SHA-256 digest, in hexadecimal. It leaves out esper ids, which members get on being looked at."""
    if store.link.dying():  # the hash is of what is left, but the world must go on as if nobody had looked
        snapshot, store = capture(store), scratch_store(store)
        restore(store, snapshot)
        store.link.sweep()
    state = capture(store, borrow=True)
    encoder = Encoder(store, digest, for_hash=True)
    tables = [table for table in state._tables if len(table.serials) or table.serial is not None]
    tables.sort(key=lambda table: int(table.serials[0]) if table.serial is None else table.serial)
    resources = {
        key: store.resource(store.features.resources[key]).hashed_state() for key in sorted(state._resources)
    }
    ours = {
        "tables": [_table(store, table) for table in tables],
        "names": sorted(state._names.items()),
        "next serial": state._next_serial,
        "resources": {key: value for key, value in resources.items() if value is not None},
    }
    plain = sorted(state._esper, key=lambda entity: (entity[1] is None, entity[1] or 0))
    theirs = [
        [serial, [encoder.component(held[kind]) for kind in sorted(held, key=lambda kind: kind.__name__)]]
        for _, serial, held in plain
        if held
    ]
    text = json.dumps([encoder.data(ours, "the world"), theirs, *encoder.parts])
    return hashlib.sha256(text.encode()).hexdigest()


def _table(store: Store, table: TableState) -> list[Any]:
    held = dict(table.values)
    store.send(HASHING, table.components, held)
    columns = {saved_name(field): _column(field, held[field]) for field in held if len(table.serials)}
    return [
        table.serial,
        table.static,
        sorted(kind.__name__ for kind in table.components),
        table.serials,
        sorted((key, values) for key, values in columns.items() if values is not None),
    ]


def _column(field: Field, values: np.ndarray) -> np.ndarray | None:
    """The values as one value if all rows have the same bytes, and None if that is the default."""
    if values.ndim > len(field.shape):
        flat = values.reshape(-1).view(np.uint8)
        width = len(flat) // len(values)
        if not np.array_equal(flat[width:], flat[: len(flat) - width]):
            return values
        values = values[0, ...]
    return None if values.tobytes() == field.default.tobytes() else values
