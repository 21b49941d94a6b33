"""Velocity, drag, spin and edges. Whatever `spawn` makes can move."""

import math

import numpy as np

import ecs_sprites.plugins.motion.motion as kernel
from ecs_sprites.ecs import (
    SPAWNING,
    ChoiceField,
    Component,
    Declared,
    PairField,
    Phase,
    Plugin,
    RectField,
    System,
)
from ecs_sprites.kernels.tables import is_unused
from ecs_sprites.spec import Number
from ecs_sprites.stage.transform import UNSET, Transform

with_due = kernel.with_due
"""For lifetimes, whose one small loop is not worth a compiled module."""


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


_FIELDS = (
    Transform.position,
    Transform.rotation,
    Motion.velocity,
    Motion.acceleration,
    Motion.spin,
    Motion.edges,
    Motion.bounds,
)
_SLOWING = (Motion.velocity, Motion.acceleration, Motion.drag, Motion.max_speed)
_UNSET = {Motion.bounds: lambda store, table, rows: (0, 0, *store.size)}


class DragSystem(System):
    """Applies drag and top speeds, ahead of solids so that those see the move that will be made."""

    def process(self, dt: float) -> None:
        if not (is_unused(Motion.drag) and is_unused(Motion.max_speed)):
            kernel.slow_down(self.store.tables_with(Transform, Motion), _SLOWING, dt)


class MotionSystem(System):
    """Moves and turns every entity that has a `Transform` and a `Motion`."""

    def process(self, dt: float) -> None:
        store = self.store
        for table, uids in kernel.move(store.tables_with(Transform, Motion), _FIELDS, dt, store.size):
            table.compact()
            rows = table.find_many(np.array(uids), skip=True)  # some may have gone with their parents
            store.despawn_rows(table, rows)


PLUGIN = Plugin(
    "motion",
    components=(Motion,),
    systems={Phase.DRAG: [DragSystem], Phase.MOTION: [MotionSystem]},
    hooks={SPAWNING: lambda store, parts: parts.setdefault(Motion, {}), UNSET: lambda store: _UNSET},
)
