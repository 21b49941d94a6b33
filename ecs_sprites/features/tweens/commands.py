"""Starting, stopping and asking after the tweens of entities that exist."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ecs_sprites.core.handles import Row
from ecs_sprites.core.lookup import distinct
from ecs_sprites.core.resource import Transaction
from ecs_sprites.core.store import Store
from ecs_sprites.errors import under_key
from ecs_sprites.features.hierarchy.component import Attachment
from ecs_sprites.features.hierarchy.system import HierarchySystem
from ecs_sprites.features.lifetime.component import ENDS
from ecs_sprites.features.sprite.component import SpriteRef
from ecs_sprites.features.transform.targets import select
from ecs_sprites.features.tweens.component import ticks_left
from ecs_sprites.features.tweens.reading import TWEEN_SPEC, read_tween
from ecs_sprites.features.tweens.system import RunningTweens


def tween(store: Store, target: Any, property: str, where: Any, keys: Mapping[str, Any]) -> None:
    """`World.tween`."""
    keys = {"property": property, **{key: value for key, value in keys.items() if value is not None}}
    TWEEN_SPEC.check(keys)
    table, rows = select(store, target, where, "target")
    if len(distinct(rows)) != len(rows):
        rows = distinct(rows)
    if where is not True and table.count != len(rows):
        keys = {key: _picked(property, key, value, table.count, rows) for key, value in keys.items()}
    left = ticks_left(store, table.read(ENDS, rows) if ENDS in table.columns else None)
    count = None if isinstance(target, Row) else len(rows)
    with Transaction(store):
        tweens = read_tween(store, keys, count, left, SpriteRef in table.components)
    store.resource(RunningTweens).start(table, rows, tweens)
    if Attachment in table.components:
        store.resource(HierarchySystem).place_all()


def stop_tweens(store: Store, target: Any, property: str | None, where: Any) -> None:
    """`World.stop_tweens`."""
    store.resource(RunningTweens).stop(_tweened(store, target, property, where), property)


def tweening(store: Store, target: Any, property: str | None) -> Any:
    """`World.tweening`."""
    found = store.resource(RunningTweens).running(_tweened(store, target, property, True), property)
    return bool(found[0]) if isinstance(target, Row) else found


def _tweened(store: Store, target: Any, property: str | None, where: Any) -> np.ndarray:
    if property is not None:
        with under_key("property"):
            TWEEN_SPEC.keys["property"].check(property)
    table, rows = select(store, target, where, "target")
    return table.serials.take(rows)


def _picked(property: str, key: str, value: Any, count: int, rows: np.ndarray) -> Any:
    """The part of a tween's `value` for `rows`, if it has an item for each of `count` members."""
    if not (isinstance(value, list | tuple) or np.ndim(value)) or len(value) != count:
        return value
    lengths = {"position": (2,), "scale": (2,), "color": (3, 4)}.get(property, ())
    if property == "scale" and isinstance(value, np.ndarray):
        return value[rows]
    if key in ("to", "by", "start") and count in lengths and isinstance(value[0], int | float | np.number):
        return value  # one pair or colour
    return value[rows] if isinstance(value, np.ndarray) else [value[row] for row in rows.tolist()]
