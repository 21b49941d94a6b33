"""Starting, stopping and asking after the tweens of entities."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ecs_sprites.ecs import (
    Clock,
    ColorField,
    Component,
    Option,
    PendingSpawn,
    Row,
    Store,
    Table,
    Transaction,
    place_of,
    store_of,
)
from ecs_sprites.kernels.indices import distinct
from ecs_sprites.plugins.hierarchy import PARENT, HierarchySystem
from ecs_sprites.plugins.lifetime import ENDS
from ecs_sprites.plugins.tweens.reading import TWEEN_SPEC, Tween, read_plain, read_tween, read_tweens
from ecs_sprites.plugins.tweens.system import RunningTweens
from ecs_sprites.plugins.tweens.targets import Target, find_target
from ecs_sprites.spec import ListOf
from ecs_sprites.stage.transform import select
from ecs_sprites.timebase import NEVER

TWEENS = Option("tweens", ListOf(TWEEN_SPEC, doc="Gradual changes of its numeric fields."))


class Tweens(Component):
    """Starts the tweens that an entity is spawned with."""

    _takes, _only_starts = (TWEENS,), True

    @classmethod
    def _prepare(cls, pending: PendingSpawn, values: Mapping[str, Any]) -> None:
        given, store = values.get("tweens"), pending.store
        if given is None:
            return
        TWEENS.spec.check(given, ("tweens",))
        left = _ticks_left(store, pending.get(ENDS))
        kinds = [*pending.parts, *(pending.onto[0].components if pending.onto else ())]
        tweens = read_tweens(store, given, pending.count, left, kinds)
        pending.note(cls, "tweens", given, any(tween.per_row for tween in tweens))
        pending.after.append(lambda table, rows: store.resource(RunningTweens).start(table, rows, tweens))
        if PARENT in pending.values:  # their first values are local ones
            pending.after.append(store.resource(HierarchySystem).place_rows)


def tween(store: Store, target: Any, property: Any, where: Any, keys: Mapping[str, Any]) -> None:
    """`World.tween`."""
    if where is True and isinstance(target, Row) and store_of(target) is store:
        table, row = place_of(target)
        if plain := read_plain(find_target(store, property, table.components_of(row)), keys):
            _start(store, table, row, [plain])
            return
    table, rows = select(store, target, where, "target")
    changed = find_target(store, property, table.components_of(place_of(target)[1]))
    keys = checked_keys(changed, keys)
    if len(distinct(rows)) != len(rows):
        rows = distinct(rows)
    if where is not True and table.count != len(rows):
        keys = {key: _picked(changed, key, value, table.count, rows) for key, value in keys.items()}
    left = _ticks_left(store, table.read(ENDS, rows) if ENDS in table.columns else None)
    with Transaction(store):
        tweens = read_tween(store, changed, keys, None if isinstance(target, Row) else len(rows), left)
    _start(store, table, rows, tweens)


def stop_tweens(store: Store, target: Any, property: Any, where: Any) -> None:
    """`World.stop_tweens`."""
    store.resource(RunningTweens).find(*_tweened(store, target, property, where), stop=True)


def tweening(store: Store, target: Any, property: Any) -> Any:
    """`World.tweening`."""
    found = store.resource(RunningTweens).find(*_tweened(store, target, property, True))
    return bool(found[0]) if isinstance(target, Row) else found


def checked_keys(target: Target, keys: Mapping[str, Any]) -> dict[str, Any]:
    """A call's keywords as a table that fits `TWEEN_SPEC`."""
    keys = {"property": target.name} | {key: value for key, value in keys.items() if value is not None}
    TWEEN_SPEC.check(keys)
    return keys


def _ticks_left(store: Store, ends: np.ndarray | None) -> np.ndarray | None:
    """How long rows have to live, if all of them have an end."""
    return None if ends is None or (ends == NEVER).any() else ends - store.resource(Clock).now


def _start(store: Store, table: Table, rows: Any, tweens: list[Tween]) -> None:
    if store.resource(RunningTweens).start(table, rows, tweens):
        store.resource(HierarchySystem).place_all()


def _tweened(store: Store, target: Any, property: Any, where: Any) -> tuple[np.ndarray, Target | None]:
    changed = None if property is None else find_target(store, property)
    table, rows = select(store, target, where, "target")
    return table.uids.take(rows), changed


def _picked(target: Target, key: str, value: Any, count: int, rows: np.ndarray) -> Any:
    """The part of a tween's `value` for `rows`, if it has an item for each of `count` members."""
    if not (isinstance(value, list | tuple) or np.ndim(value)) or len(value) != count:
        return value
    lengths = (3, 4) if isinstance(target.value, ColorField) else target.value.shape[:1]
    if target.name == "scale" and isinstance(value, np.ndarray):
        return value[rows]
    if key in ("to", "by", "start") and count in lengths and isinstance(value[0], int | float | np.number):
        return value  # one pair or colour
    return value[rows] if isinstance(value, np.ndarray) else [value[row] for row in rows.tolist()]
