"""Testing points against solids, and moving against them at once."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ecs_sprites.ecs import Clock, Handle, Row, Store, place_of, rows_of, store_of
from ecs_sprites.errors import InvalidValueError, UsageError
from ecs_sprites.plugins.solids.component import BOTTOM, LEFT, RIGHT, TOP, SolidBox
from ecs_sprites.plugins.solids.solids import Solids
from ecs_sprites.plugins.spatial import points_of
from ecs_sprites.spec import as_points
from ecs_sprites.stage.transform import Transform


class Hits(NamedTuple):
    """Which sides ran into a solid in a `World.move`: booleans, or for a group arrays of them."""

    left: Any
    top: Any
    right: Any
    bottom: Any


def solid_at(store: Store, point: Any, one_way: bool) -> Any:
    """`World.solid_at`."""
    points, _ = points_of(store, point, "point", float)
    found = store.resource(Solids).kernel(is_fitted=False).obstacles.at(points.reshape(-1, 2), one_way)
    return found if points.ndim > 1 else bool(found[0])


def move(store: Store, target: Any, by: Any) -> Hits:
    """`World.move`."""
    if not isinstance(target, Handle):
        raise InvalidValueError(f"expected an entity or a group, got {target!r}", key=("target",))
    if store_of(target) is not store:
        raise UsageError(f"{target!r} is in another world")
    place_of(target, Transform)
    (table, rows), offsets = rows_of(target), as_points(by, "by")
    if offsets.shape not in ((2,), (len(rows), 2)) or not (np.abs(offsets) < 1e38).all():
        raise InvalidValueError(f"expected finite pixels of shape (2,) or {(len(rows), 2)}", key=("by",))
    solids, by_row = store.resource(Solids), np.empty((len(rows), 2))
    by_row[:], rows = offsets, np.asarray(rows, np.intp, "C")
    kernel, now = solids.kernel(), store.resource(Clock).now
    moves_solids, sides = SolidBox in table.components or kernel.pushables, np.zeros(len(rows), np.uint8)
    is_there: slice | np.ndarray = slice(None)
    if moves_solids and kernel.has_moved:  # only this move, and none before it, pushes however far it goes
        uids, kernel = table.uids[rows], solids.settle(kernel, 0, now)
        table.compact()
        rows = table.find_many(uids)
        is_there = rows >= 0
    if len(rows := rows[is_there]):
        (sides[is_there],) = kernel.move([(table, rows, by_row[is_there])], True)
    if moves_solids:
        solids.settle(kernel, np.inf, now)
    bits = sides.item() if isinstance(target, Row) else sides
    return Hits(*(bits & side != 0 for side in (LEFT, TOP, RIGHT, BOTTOM)))
