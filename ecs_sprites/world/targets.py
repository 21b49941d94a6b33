"""Checking the entities and points that a call of `World` is given."""

from __future__ import annotations

import reprlib
from typing import Any

import numpy as np

from ecs_sprites.components import Transform
from ecs_sprites.errors import InvalidValueError
from ecs_sprites.storage.handles import Handle
from ecs_sprites.storage.store import Store
from ecs_sprites.storage.table import Table


def check_target(store: Store, target: Any, key: str) -> None:
    """Refuse anything but an entity, group or block of this world that has a position."""
    if not (isinstance(target, Handle) and target._store is store):
        raise InvalidValueError(
            f"expected an entity or group of this world, got {reprlib.repr(target)}", key=(key,)
        )
    target._need(Transform)


def select(store: Store, target: Any, where: Any, key: str) -> tuple[Table, np.ndarray]:
    """The settled table of `target`, and the rows that `where` picks."""
    store.link.sweep()
    check_target(store, target, key)
    return target._rows(where)


def checked_points(value: Any, key: str, dtype: type = np.float32) -> np.ndarray:
    """One point of shape (2,), or many of shape (count, 2); by default as precise as positions are."""
    try:
        points = np.asarray(value)
    except ValueError:
        points = np.asarray(None)
    if points.shape == (0,):
        points = points.reshape(0, 2)
    if points.dtype.kind not in "iuf" or points.shape[-1:] != (2,) or points.ndim > 2:
        raise InvalidValueError(f"expected x and y, or a list of them, got {reprlib.repr(value)}", key=(key,))
    return points.astype(dtype, copy=False)
