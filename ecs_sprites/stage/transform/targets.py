"""Checking the entities that a call of `World` is given."""

from __future__ import annotations

import reprlib
from typing import Any

import numpy as np

from ecs_sprites.ecs import Handle, Store, Table, place_of, rows_of, store_of
from ecs_sprites.errors import InvalidValueError
from ecs_sprites.stage.transform.component import Transform


def check_target(store: Store, target: Any, key: str) -> tuple[Table, Any]:
    """`place_of` an entity, group or block of this world that has a position. Anything else is refused."""
    if not (isinstance(target, Handle) and store_of(target) is store):
        raise InvalidValueError(
            f"expected an entity or group of this world, got {reprlib.repr(target)}", key=(key,)
        )
    return place_of(target, Transform)


def select(store: Store, target: Any, where: Any, key: str) -> tuple[Table, np.ndarray]:
    """The compacted table of `target`, and the rows that `where` picks."""
    check_target(store, target, key)
    return rows_of(target, where)
