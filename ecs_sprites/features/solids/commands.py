"""Testing points against solid cells, and moving against them at once."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ecs_sprites.core.handles import Handle, Row, place_of, rows_of, store_of
from ecs_sprites.core.store import Store
from ecs_sprites.errors import InvalidValueError, UsageError
from ecs_sprites.features.solids.component import BOTTOM, LEFT, RIGHT, TOP
from ecs_sprites.features.solids.grids import ONE_WAY, SOLID
from ecs_sprites.features.solids.system import Solids
from ecs_sprites.features.transform.component import Transform
from ecs_sprites.spec import as_points


class Hits(NamedTuple):
    """Which sides ran into a tile in a `World.move`: booleans, or for a group arrays of them."""

    left: Any
    top: Any
    right: Any
    bottom: Any


def solid_at(store: Store, point: Any, one_way: bool) -> Any:
    """`World.solid_at`."""
    points = as_points(point, "point")
    found = store.resource(Solids).at(points.reshape(-1, 2), ONE_WAY if one_way else SOLID)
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
    sides = store.resource(Solids).move(table, rows, np.broadcast_to(offsets, (len(rows), 2)))
    bits = sides.item() if isinstance(target, Row) else sides
    return Hits(*(bits & side != 0 for side in (LEFT, TOP, RIGHT, BOTTOM)))
