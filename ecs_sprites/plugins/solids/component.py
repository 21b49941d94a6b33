"""Entities that solids stop, and entities that are solid."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ecs_sprites.ecs import (
    ChoiceField,
    Component,
    Declared,
    Each,
    Field,
    PendingSpawn,
    Store,
    read_only,
    store_of,
    stored,
)
from ecs_sprites.errors import InvalidValueError
from ecs_sprites.plugins.hierarchy import PARENT
from ecs_sprites.plugins.motion import Motion
from ecs_sprites.plugins.solids.kinds import KIND_BYTES, KIND_DOC, PASSES_BYTES, KindField, PassesField
from ecs_sprites.spec import Either, Flag, Spec, String
from ecs_sprites.stage.sprite import SPRITE
from ecs_sprites.stage.transform import Transform

if TYPE_CHECKING:
    from ecs_sprites.entities import Entity

RESPONSES = ("slide", "bounce", "turn", "despawn")
LEFT, TOP, RIGHT, BOTTOM, CRUSHED = 1, 2, 4, 8, 16
SIDES = Field(np.uint8)
"""The bits above. The top three are 0, or 1 + the side by which it is crushed."""
KNOWN_SIDES = Field(np.uint8)
"""Those of the step before."""
FLOOR = Field(np.int64, default=-1)
"""The uid of the entity that a body stands on."""
LAST_BOX = Field(np.float32, 4, default=np.nan)
"""The edges, from its position, that a body had when it last moved."""
SETTLED_BOX = Field(np.float64, 4, default=np.nan)
"""The edges that a solid had when it last carried and pushed bodies."""
MOVED_LATELY = Field(np.uint8)
"""For how many more steps a solid that has moved does not count as standing still."""
RANK = Field(np.float32)
"""How far a follower had to go in the last step, made negative in a tight place. It decides who gives way."""
STEERING = Field(np.uint8)
"""Whether a body's acceleration is gravity while it points down. With 0 it is, as the body began with such.
With 1 it is unless the body has drag. With 2 it is not, as the body has accelerated up or sideways."""


class Body(Component):
    """Keeps the sprite's body box out of solids as `Motion` moves it, and tells what it ran into."""

    collide = ChoiceField(
        *RESPONSES,
        None,
        doc="What a hit on a solid does: slide along it, bounce off it, turn back at walls, or despawn.",
    )
    drop = Field(np.bool_)
    """Fall through one-way platforms."""
    passes = PassesField(
        np.uint8, PASSES_BYTES, doc="The kinds of solid that it goes through; see solid_kind."
    )
    _sides, _known_sides, _last_box, _floor, _steering = SIDES, KNOWN_SIDES, LAST_BOX, FLOOR, STEERING
    _idle = {"collide": None}  # noqa: RUF012

    @classmethod
    def _prepare(cls, pending: PendingSpawn, values: Mapping[str, Any]) -> None:
        super()._prepare(pending, values)
        acceleration = pending.get(Motion.acceleration)
        pending.values[STEERING] = np.asarray(acceleration is None or acceleration[..., 1] <= 0, np.uint8)

    @property
    def floor(self) -> Each[Entity | None]:
        """The solid entity that it stood on in the last step; None on tiles and in the air."""
        target = self._attached()
        store, uids = store_of(target), stored(target, type(self)._floor)
        distinct, places = np.unique(uids, return_inverse=True)
        floors = (store.handle(each) if store.locate(each) else None for each in distinct.tolist())
        found = np.fromiter(floors, object, len(distinct))
        return read_only(found[places]) if np.ndim(uids) else found[0]

    @property
    def on_floor(self) -> Each[bool]:
        """Whether a solid stopped it from moving down in the last step."""
        return self._touched(BOTTOM)

    @property
    def on_ceiling(self) -> Each[bool]:
        """Whether a solid stopped it from moving up in the last step."""
        return self._touched(TOP)

    @property
    def on_left(self) -> Each[bool]:
        """Whether a solid stopped it from moving left in the last step."""
        return self._touched(LEFT)

    @property
    def on_right(self) -> Each[bool]:
        """Whether a solid stopped it from moving right in the last step."""
        return self._touched(RIGHT)

    @property
    def on_wall(self) -> Each[bool]:
        """Whether `on_left` or `on_right` is true."""
        return self._touched(LEFT | RIGHT)

    @property
    def crushed(self) -> Each[bool]:
        """Whether the last step left it in a solid entity, with no room to give way."""
        return self._touched(CRUSHED)

    def _touched(self, sides: int) -> Any:
        touched = stored(self._attached(), type(self)._sides) & sides != 0
        return read_only(touched) if touched.ndim else bool(touched)


class _SolidField(ChoiceField):
    def _written(self) -> tuple[Spec, Spec | None]:
        return Either((Flag(), String(("one_way",)))), None


class SolidBox(Component):
    """Makes the sprite's body box stop bodies. As it moves, it pushes them and carries those on it."""

    solid = _SolidField(
        True, "one_way", False, doc="Its body box stops, pushes and carries bodies; with one_way, from above."
    )
    pushable = Declared(np.bool_, doc="A body that walks into it pushes it, and any row of such behind it.")
    solid_kind = KindField(np.uint8, KIND_BYTES, doc=KIND_DOC)
    _settled_box, _moved_lately = SETTLED_BOX, MOVED_LATELY
    _idle = {"solid": False}  # noqa: RUF012

    @classmethod
    def _prepare(cls, pending: PendingSpawn, values: Mapping[str, Any]) -> None:
        super()._prepare(pending, values)
        if pending.get(SPRITE) is None and values.get("solid") is not False:
            message = "it has no sprite, so no box; for an unseen one, give visible=False"
            raise InvalidValueError(message, key=("solid",))


KERNEL_FIELDS = (
    *(SolidBox.solid_kind, Body.passes, SolidBox.solid, SolidBox.pushable, SETTLED_BOX, Body.collide),
    *(Body.drop, SIDES, Motion.acceleration, Motion.drag, STEERING, PARENT, Transform.position, LAST_BOX),
    *(KNOWN_SIDES, FLOOR, MOVED_LATELY, Motion.velocity, RANK),
)
"""In the kernel's order."""


def give_body(store: Store, parts: dict[type[Component], dict[str, Any]]) -> None:
    """What can be pushed is stopped by solids too."""
    if SolidBox in parts and np.any(pushable := parts[SolidBox].get("pushable", False)):
        is_for_each = isinstance(pushable, list | tuple | np.ndarray) and not np.all(pushable)
        parts.setdefault(Body, {"collide": ["slide" if x else None for x in pushable]} if is_for_each else {})
