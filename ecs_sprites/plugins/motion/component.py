"""How an entity moves by itself."""

from __future__ import annotations

import math

from ecs_sprites.ecs import ChoiceField, Component, Declared, PairField, RectField
from ecs_sprites.spec import Number


class Motion(Component):
    """Velocity, spin, and what happens at the edges. While all are zero it costs nothing."""

    _repeats = frozenset({"velocity", "acceleration", "spin", "edges"})
    velocity = PairField(doc="Pixels a second.")
    acceleration = PairField(doc="Pixels a second, each second; added to the velocity before the move.")
    spin = Declared(doc="Degrees a second, clockwise.")
    edges = ChoiceField(
        None, "wrap", "bounce", "despawn", doc="What happens when the position leaves the bounds."
    )
    bounds = RectField(doc="[x, y, width, height] in pixels, for edges; the window by default.")
    drag = Declared(
        doc="How fast the velocity dies away: to 37% in 1 / drag seconds.", within=Number(0, 10**6)
    )
    max_speed = Declared(
        default=math.inf, doc="The top speed in pixels a second; none by default.", within=Number(0)
    )
