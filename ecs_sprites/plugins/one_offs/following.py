"""One-off draws that are made on an entity, and so lie wherever it is drawn."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from ecs_sprites.ecs import Component, Field, Store, Table, place_of, uid_of
from ecs_sprites.stage.transform import Transform, check_target

NOBODY = -1


class DrawnOn(Component):
    """With an entity's uid, a one-off's position is an offset from that entity's."""

    uid = Field(np.int64, default=NOBODY)


def owners_of(store: Store, target: Any) -> tuple[Table, Any]:
    """The table of an entity and its uid, or of a group or block and its members' uids."""
    check_target(store, target, "on")
    table, row = place_of(target)
    return table, uid_of(target) if row is not None else table.uids[: table.count].copy()


def followed(queued: Table, tables: Iterable[Table], drawn_at: Callable[[Table], np.ndarray]) -> np.ndarray:
    """The positions of one-offs whose entities are in `tables`. NaN, which is not drawn, if one is gone."""
    uids, offsets = queued.read(DrawnOn.uid), queued.read(Transform.position)
    origins = np.full(offsets.shape, np.nan, np.float32)
    origins[uids == NOBODY] = 0
    for table in tables:
        rows = table.find_many(uids)
        if (found := np.flatnonzero(rows >= 0)).size:
            origins.view(np.uint64)[found, 0] = (
                drawn_at(table).take(rows.take(found), 0).view(np.uint64)[:, 0]
            )
    with np.errstate(all="ignore"):
        return origins + offsets
