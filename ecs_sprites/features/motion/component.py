"""How an entity moves by itself."""

from __future__ import annotations

from ecs_sprites.core.component import Component
from ecs_sprites.core.fields import ChoiceField, Declared, PairField, RectField


class Motion(Component):
    """Velocity, spin, and what happens at the edges. While all are zero it costs nothing."""

    velocity = PairField(doc="Pixels a second.")
    acceleration = PairField(doc="Pixels a second, each second; added to the velocity before the move.")
    spin = Declared(doc="Degrees a second, clockwise.")
    edges = ChoiceField(
        None, "wrap", "bounce", "despawn", doc="What happens when the position leaves the bounds."
    )
    bounds = RectField(doc="[x, y, width, height] in pixels, for edges; the window by default.")
