"""Entities that solid tiles stop."""

from __future__ import annotations

from typing import Any

import numpy as np

from ecs_sprites.core.component import Component, Each
from ecs_sprites.core.field import Field, read_only
from ecs_sprites.core.fields import ChoiceField
from ecs_sprites.core.handles import stored

RESPONSES = ("slide", "bounce", "turn", "despawn")
LEFT, TOP, RIGHT, BOTTOM = 1, 2, 4, 8


class Body(Component):
    """Keeps the sprite's body box out of solid tiles as `Motion` moves it, and tells what it ran into."""

    collide = ChoiceField(
        *RESPONSES,
        None,
        doc="What a hit on a solid tile does: slide along it, bounce off it, turn back at walls, or despawn.",
    )
    drop = Field(np.bool_)
    """Fall through one-way platforms."""
    _sides = Field(np.uint8)

    @property
    def on_floor(self) -> Each[bool]:
        """Whether a tile stopped it from moving down in the last step."""
        return self._touched(BOTTOM)

    @property
    def on_ceiling(self) -> Each[bool]:
        """Whether a tile stopped it from moving up in the last step."""
        return self._touched(TOP)

    @property
    def on_left(self) -> Each[bool]:
        """Whether a tile stopped it from moving left in the last step."""
        return self._touched(LEFT)

    @property
    def on_right(self) -> Each[bool]:
        """Whether a tile stopped it from moving right in the last step."""
        return self._touched(RIGHT)

    @property
    def on_wall(self) -> Each[bool]:
        """Whether `on_left` or `on_right` is true."""
        return self._touched(LEFT | RIGHT)

    def _touched(self, sides: int) -> Any:
        touched = stored(self._attached(), type(self)._sides) & sides != 0
        return read_only(touched) if touched.ndim else bool(touched)
