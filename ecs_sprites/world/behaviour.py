"""The part of `World` that changes entities over time."""

from __future__ import annotations

from typing import Any

import numpy as np

# isort: off
# Starting values are worked out in the order of these imports, and the later ones read the earlier.
from ecs_sprites.components.lifetime import ENDS
from ecs_sprites.components.attachment import PARENT, SOCKET, Attachment, bequeath, find_parents
from ecs_sprites.components.tweens import read_tween
from ecs_sprites.components.emitter import Emitter

# isort: on
from ecs_sprites.animation.columns import NEVER
from ecs_sprites.components import SpriteRef, Transform
from ecs_sprites.components.behaviour_keys import TWEEN_SPEC
from ecs_sprites.errors import EcsSpritesError, InvalidValueError, UsageError, under_key
from ecs_sprites.spec import Flag
from ecs_sprites.storage.handles import Row, distinct
from ecs_sprites.storage.resource import Random
from ecs_sprites.storage.table import Table
from ecs_sprites.systems.base import System
from ecs_sprites.systems.emitters import EmitterSystem, Plans
from ecs_sprites.systems.hierarchy import HierarchySystem
from ecs_sprites.systems.lifetimes import LifetimeSystem
from ecs_sprites.systems.tweens import Lanes, TweenSystem
from ecs_sprites.world.core import WorldCore
from ecs_sprites.world.entities import Block, Entity, Group
from ecs_sprites.world.parts import checked_count
from ecs_sprites.world.targets import checked_points, select


class BehaviourPart(WorldCore):
    """Hierarchy, tweens, lifetimes and emitters."""

    _SYSTEMS: tuple[type[System], ...] = (TweenSystem, EmitterSystem, LifetimeSystem, HierarchySystem)

    def attach(
        self,
        child: Entity | Group,
        parent: Any,
        *,
        offset: Any = None,
        socket: str | None = None,
        upright: bool = False,
        where: Any = True,
    ) -> None:
        """Make `child`, or the members that `where` picks, follow `parent` and be despawned with it.

        `parent` is an entity or its name; or, with one parent for each child, a group or ``(group, where)``.
        The child stays as it is seen, unless `offset` (pixels) or `socket` (a point of the parent's frame) is
        given: then it goes there, and its rotation, scale and flips become local.
        """
        store, system = self._store, self._systems[HierarchySystem]
        table, rows = self._children(child, where)
        if table.serial in store.resource(Plans).by_group:
            raise UsageError("particles cannot have a parent; attach their emitter", key=("child",))
        count = None if isinstance(child, Row) else len(rows)
        parents, socket_number = find_parents(store, parent, socket, count)
        Flag().check(upright, ("upright",))
        local = None if offset is None and socket is None else self._offset(offset, count)
        if not len(rows) and where is not True:
            return
        serials = table.serials.take(rows)
        system.check_cycle(serials, parents)
        if Attachment in table.components:
            system.release(table, rows)
        elif table.serial is None:
            child.add(Attachment)
            table, rows = child._rows()
        else:  # the whole group gains the component, or this member would have to leave it
            store.handle(table.serial).add(Attachment)
        system.place_all()
        for field, value in ((PARENT, parents), (SOCKET, socket_number), (Attachment.upright, upright)):
            table.assign(field, None if count is not None and where is True else rows, value)
        if isinstance(child, Group) and where is True:
            bequeath(table, parents, socket)
        if len(rows):
            system.take_locals(table, rows, keep_place=local is None)
            if local is not None:
                table.assign(Attachment.position, rows, local)
            system.place_all()

    def detach(self, child: Entity | Group, *, where: Any = True) -> None:
        """Free `child`, or the members that `where` picks, as it is seen. Doing so again is harmless."""
        table, rows = self._children(child, where)
        if Attachment in table.components:
            self._systems[HierarchySystem].release(table, rows)
            if isinstance(child, Group) and where is True:
                bequeath(table, None, None)

    def children(self, parent: Entity) -> list[Entity]:
        """The entities that are attached to `parent` itself, in spawn order."""
        if not isinstance(parent, Entity):
            raise InvalidValueError(f"expected one entity, got {parent!r}", key=("parent",))
        select(self._store, parent, True, "parent")
        found = [
            self._store.handle(serial, table)
            for table in self._store.tables_with(Attachment)
            for serial in table.serials[: table.count][table.read(PARENT) == parent._serial].tolist()
        ]
        return sorted(found, key=lambda entity: entity._serial)

    def tween(self, target: Entity | Block, property: str, *, where: Any = True, **keys: Any) -> None:
        """Change the position, rotation, scale, color or alpha of `target` over time.

        Keys: `to` (and `start`) or `by`; `duration` and `delay` in seconds; `easing`; `mode` (once, loop
        or pingpong); and `phase`. Numbers may be ranges, or be given for each member or each one picked.
        """
        keys = {"property": property, **{key: value for key, value in keys.items() if value is not None}}
        TWEEN_SPEC.check(keys)
        table, rows = select(self._store, target, where, "target")
        if len(distinct(rows)) != len(rows):
            rows = distinct(rows)
        if where is not True and table.count != len(rows):
            keys = {key: _picked(property, key, value, table.count, rows) for key, value in keys.items()}
        ends = table.read(ENDS, rows) if ENDS in table.columns else None
        left = None if ends is None or (ends == NEVER).any() else ends - self._clock.now
        count, random = None if isinstance(target, Row) else len(rows), self._store.resource(Random)
        state = random.get_state()
        try:
            tweens = read_tween(self._store, keys, count, left, SpriteRef in table.components)
        except EcsSpritesError:
            random.set_state(state)
            raise
        self._store.resource(Lanes).start(table, rows, tweens)
        if Attachment in table.components:
            self._systems[HierarchySystem].place_all()

    def stop_tweens(self, target: Entity | Block, property: str | None = None, *, where: Any = True) -> None:
        """End the tweens of `target` on `property`, or on all, leaving the values as they are."""
        self._store.resource(Lanes).stop(self._tweened(target, property, where), property)

    def tweening(self, target: Entity | Block, property: str | None = None) -> Any:
        """Whether `target` has a tween, running or waiting, on `property` or on any. A group gives a mask."""
        found = self._store.resource(Lanes).running(self._tweened(target, property, True), property)
        return bool(found[0]) if isinstance(target, Row) else found

    def emit(self, emitter: Entity | Block, count: int = 1, *, at: Any = None, where: Any = True) -> None:
        """Make `count` particles now from `emitter`, or from each member that `where` picks.

        With `at`, a point or points, one emitter makes them at each of those and not at its own position.
        """
        table, rows = select(self._store, emitter, where, "emitter")
        emitter._need(Emitter)
        if at is not None and not isinstance(emitter, Row):
            raise InvalidValueError("it goes with one emitter, not with a group of them", key=("at",))
        points = None if at is None else checked_points(at, "at").reshape(-1, 2)
        self._systems[EmitterSystem].burst(table, rows, checked_count(count), points)

    def _children(self, child: Any, where: Any) -> tuple[Table, np.ndarray]:
        table, rows = select(self._store, child, where, "child")
        if not isinstance(child, Entity | Group):
            raise UsageError("expected an entity or a group, not a block of a query", key=("child",))
        return table, rows

    def _offset(self, offset: Any, count: int | None) -> np.ndarray:
        try:
            return Transform.position._coerce(0 if offset is None else offset, self._store, count).copy()
        except EcsSpritesError as error:
            error.key = ("offset",)
            raise

    def _tweened(self, target: Any, property: str | None, where: Any) -> np.ndarray:
        if property is not None:
            with under_key("property"):
                TWEEN_SPEC.keys["property"].check(property)
        table, rows = select(self._store, target, where, "target")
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
