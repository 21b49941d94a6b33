"""Entities that solids stop, and entities that are solid."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ecs_sprites.core.component import Component, Each
from ecs_sprites.core.draft import Draft
from ecs_sprites.core.field import Field, read_only
from ecs_sprites.core.fields import ChoiceField
from ecs_sprites.core.handles import stored
from ecs_sprites.errors import InvalidValueError
from ecs_sprites.features.sprite.component import SPRITE
from ecs_sprites.spec import Either, Flag, Spec, String

RESPONSES = ("slide", "bounce", "turn", "despawn")
LEFT, TOP, RIGHT, BOTTOM, CRUSHED = 1, 2, 4, 8, 16


SIDES = Field(np.uint8)
KNOWN_SIDES = Field(np.uint8)
"""Those of the step before, while hits are reported."""
LAST_BOX = Field(np.float32, 4, default=np.nan)
"""The edges, from its position, that a body had when it last moved."""
SETTLED_BOX = Field(np.float64, 4, default=np.nan)
"""The edges that a solid had when it last carried and pushed bodies."""


class Body(Component):
    """Keeps the sprite's body box out of solids as `Motion` moves it, and tells what it ran into."""

    collide = ChoiceField(
        *RESPONSES,
        None,
        doc="What a hit on a solid does: slide along it, bounce off it, turn back at walls, or despawn.",
    )
    drop = Field(np.bool_)
    """Fall through one-way platforms."""
    _sides, _known_sides, _last_box = SIDES, KNOWN_SIDES, LAST_BOX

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
    _settled_box = SETTLED_BOX

    @classmethod
    def _draft(cls, draft: Draft, values: Mapping[str, Any]) -> None:
        super()._draft(draft, values)
        if draft.get(SPRITE) is None and values.get("solid") is not False:
            raise InvalidValueError(
                "it has no sprite, so no box; for an unseen one, give visible=False", key=("solid",)
            )
