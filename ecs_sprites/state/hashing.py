"""One digest of a world's state. It goes by names and values, and not by how they lie in memory."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from ecs_sprites.ecs.component import qualified_name
from ecs_sprites.ecs.field import Field, saved_name
from ecs_sprites.ecs.plugin import HASHING
from ecs_sprites.ecs.store import Store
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
    groups = {table.uid: table for table in state._tables if table.uid is not None}
    kinds = store.plugins.resources
    resources = {key: store.resource(kinds[key]).hashed_state() for key in sorted(state._resources)}
    ours = {
        "entities": _rows(store, [table for table in state._tables if table.uid is None]),
        "groups": [[uid, _group(store, groups[uid])] for uid in sorted(groups)],
        "names": sorted(state._names.items()),
        "next id": state._next_uid,
        "resources": {key: value for key, value in resources.items() if value is not None},
    }
    plain = sorted(state._esper, key=lambda entity: (entity[1] is None, entity[1] or 0))
    theirs = [
        [uid, [encoder.component(held[kind]) for kind in sorted(held, key=lambda kind: kind.__name__)]]
        for _, uid, held in plain
        if held
    ]
    text = json.dumps([encoder.data(ours, "the world"), theirs, *encoder.parts])
    return hashlib.sha256(text.encode()).hexdigest()


def _group(store: Store, table: TableState) -> dict[str, Any]:
    """A group's members, and the values that later ones will start with."""
    start = {f"{kind}.{key}": each for kind, keys in table.template.items() for key, each in keys.items()}
    return {
        "static": table.static,
        "components": sorted(map(qualified_name, table.components)),
        "later members": _as_lists(start),
        "members": _rows(store, [table]),
    }


def _as_lists(option: Any) -> Any:
    """The same whether it was written with tuples, lists or arrays, and with 1 or 1.0."""
    if isinstance(option, np.ndarray | np.generic):
        option = option.tolist()
    if isinstance(option, Mapping):
        return {key: _as_lists(option[key]) for key in sorted(option, key=str)}
    if isinstance(option, list | tuple):
        return list(map(_as_lists, option))
    return int(option) if isinstance(option, float) and option.is_integer() else option


def _rows(store: Store, tables: list[TableState]) -> dict[str, Any]:
    """Who is there and who has each component, and the fields that hold more than their default."""
    tables = [table for table in tables if len(table.uids)]
    if not tables:
        return {}
    holders, fields = defaultdict(list), set[Field]()
    for table in tables:
        store.send(HASHING, table.components, table.values)
        fields.update(table.values)
        for kind in table.components:
            holders[kind].append(table)
    found: dict[str, Any] = {"ids": np.sort(np.concatenate([table.uids for table in tables]))}
    for kind, parts in holders.items():
        uids = np.concatenate([table.uids for table in parts])
        order = uids.argsort(kind="stable")
        found[qualified_name(kind)] = "all" if len(uids) == len(found["ids"]) else uids[order]
        for field in [field for field in fields if field.owner is kind]:
            columns = [table.column(field) for table in parts]
            column = _column(field, np.concatenate(columns)[order] if parts[1:] else columns[0])
            if column is not None:
                found[saved_name(field)] = column
    return dict(sorted(found.items()))


def _column(field: Field, values: np.ndarray) -> np.ndarray | None:
    """The values as one value if all rows have the same, and None if that is the default."""
    wide = _widened(values if values.strides[0] else values[:1])
    bits = wide.reshape(len(wide), -1).view(np.int64)
    if (bits != bits[0]).any():
        return wide
    return None if wide[0].tobytes() == _widened(field.default[None]).tobytes() else wide[0, ...]


def _widened(values: np.ndarray) -> np.ndarray:
    """Numbers in 64 bits, so that their dtype does not count; with one zero and one NaN."""
    if values.dtype.kind != "f":
        return values.astype(np.int64, order="C")
    with np.errstate(invalid="ignore"):
        wide = values.astype(np.float64, order="C") + 0.0
    wide[np.isnan(wide)] = np.nan
    return wide
