"""Finding rows and values in tables, and growing arrays beside them."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ecs_sprites.ecs.field import Field
from ecs_sprites.ecs.table import Table
from ecs_sprites.kernels.indices import distinct

ALL = slice(None)


def values(table: Table, field: Any, rows: np.ndarray | None) -> np.ndarray:
    """A column for `rows` (None for all), or just its one value if it has no array."""
    shared = table.uniform(field)
    return table.read(field, rows) if shared is None else shared


def or_default(table: Table, field: Field, rows: np.ndarray | None) -> np.ndarray:
    """As `values`, but the field's default where the table has no such column."""
    return values(table, field, rows) if field in table.columns else field.default


def locate(tables: Iterable[Table], uids: np.ndarray) -> Iterator[tuple[Table, Any, np.ndarray | None]]:
    """For each compacted table that has some of `uids`: it, an index that picks them, and their rows.

    The index is `ALL` where it has them all, and the rows are None where they are just its rows in order.
    """
    if not len(uids):
        return
    low, high, missing = int(uids.min()), int(uids.max()), len(uids)
    for table in tables:
        own = table.uids[: table.count]
        if not table.count or own[0] > high or own[-1] < low:
            continue
        if len(own) == len(uids) and (own == uids).all():
            yield table, ALL, None
            return
        rows = table.find_many(uids)
        found = (rows >= 0).nonzero()[0]
        if len(found):
            yield (table, ALL, rows) if len(found) == len(uids) else (table, found, rows[found])
            missing -= len(found)
            if not missing:
                return


def by_value(values: np.ndarray) -> Iterator[tuple[int, Any]]:
    """Each distinct value, with an index that picks its places."""
    kinds = values[:1] if values.strides == (0,) else distinct(values)
    for value in kinds.tolist():
        yield value, slice(None) if len(kinds) == 1 else values == value


def all_below(values: np.ndarray, end: int) -> bool:
    """Whether each is an index into `end` things."""
    return not values.size or bool(values.min() >= 0 and values.max() < end)


def extended(array: np.ndarray, rows: Any) -> np.ndarray:
    """`array` with `rows` after it, in spare room behind it where there is some.

    `array` must own its memory, or be the latest result of this function for that memory.
    """
    room, start, end = array.base, len(array), len(array) + len(rows)
    if not isinstance(room, np.ndarray) or room.ndim != array.ndim or len(room) < end:
        room = np.empty((end + start // 2 + 4, *array.shape[1:]), array.dtype)
        room[:start] = array
    if end > start:
        room[start:end] = rows
    return room[:end]
