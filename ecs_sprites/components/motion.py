"""How an entity moves by itself."""

from __future__ import annotations

import numpy as np

from ecs_sprites.components.fields import ChoiceField, PairField, RectField
from ecs_sprites.storage.component import Component
from ecs_sprites.storage.field import Field


class Motion(Component, _keywords=True):
    """Velocity, spin, and what happens at the edges. While all are zero it costs nothing."""

    velocity = PairField()
    """Pixels a second."""
    acceleration = PairField()
    """Pixels a second, each second; added to `velocity` before the move."""
    spin = Field(np.float32)
    """Degrees a second, clockwise."""
    edges = ChoiceField(None, "wrap", "bounce", "despawn")
    """What happens when the position leaves `bounds`."""
    bounds = RectField()
    """x, y, width and height in pixels; None for the window."""
