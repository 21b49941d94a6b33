"""What moves the view but not the camera: shakes, and the choice of whole pixels while it follows."""

import math
from typing import Any

from ecs_sprites.ecs import SECONDS, Resource, Store
from ecs_sprites.spec import Keys, ListOf, Number
from ecs_sprites.stage.camera.view import nearest_pixel
from ecs_sprites.timebase import MAX_TICKS, TICKS_PER_SECOND, ticks_nearest

SHAKE_SPEC = Keys(
    {
        "strength": Number(0, 10**6, doc="The most world pixels that the view strays by."),
        "duration": Number(0, SECONDS.high, what=SECONDS.what, doc="Seconds in which it dies away."),
    },
    required=("strength", "duration"),
    doc="A shake that the scene begins with.",
)
_JOLT = TICKS_PER_SECOND // 60
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
_STICKINESS = 0.6
"""Pixels by which the target's place on the screen must be out before it changes. Above a half, so that a
place just between two pixels does not flicker."""


class Shakes(Resource):
    """Each shake's strength, duration and ticks so far. They take nothing from the world's random numbers."""

    state_key = "shakes"
    running: tuple[tuple[float, int, int], ...]
    _step: int | None

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.set_state(None)

    def add(self, strength: float, duration: float) -> None:
        """Begin one."""
        SHAKE_SPEC.check({"strength": strength, "duration": duration})
        if strength and ticks_nearest(duration):
            self.running = (*self.running, (float(strength), ticks_nearest(duration), 0))

    def begin_step(self, dt: float | None) -> None:
        """Note the time that the caller gave, as shakes go on through slow motion and hit-stop."""
        self._step = ticks_nearest(1 / self.store.step_rate if dt is None else dt)

    def advance(self, dt: float) -> None:
        """Let the step's time pass."""
        ticks, self._step = ticks_nearest(dt) if self._step is None else self._step, None
        later = ((strength, length, done + ticks) for strength, length, done in self.running)
        self.running = tuple(shake for shake in later if shake[2] < shake[1])

    def offset(self) -> tuple[float, float]:
        """How far the strongest has the view from its place, in world pixels."""
        size, done = max(((most * (1 - done / length), done) for most, length, done in self.running))
        jolt = done // _JOLT
        angle = jolt * _GOLDEN_ANGLE + jolt * jolt % 7 / 7  # each far from the last, in no pattern
        return size * math.cos(angle), size * math.sin(angle)

    def get_state(self) -> Any:
        return [list(shake) for shake in self.running] or None

    def hashed_state(self) -> Any:
        return [dict(zip(("strength", "length", "done"), each, strict=True)) for each in self.running] or None

    def set_state(self, state: Any) -> None:
        for strength, length, done in state or ():
            SHAKE_SPEC.keys["strength"].check(strength)
            Number(1, MAX_TICKS, whole=True).check(length)
            Number(0, length - 1, whole=True).check(done)
        self.running = tuple((a, b, c) for a, b, c in state or ())
        self._step = None


class PixelLock(Resource):
    """With snap, the whole pixels that the view is shifted by, and those from there to what it follows.

    Rounding the two places apart would make the target shiver, so it is their distance that is rounded.
    This is only how the world is shown, so it is saved but not hashed.
    """

    state_key = "pixel lock"
    axes: tuple[tuple[float, ...], ...]
    """For x and y: the shift, the distance, and where the target is."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.set_state(None)

    def follow(self, target: list[float], before: tuple[float, float], after: tuple[float, float]) -> None:
        """The view's shift has gone from `before` to `after`."""
        axes = []
        for axis, (at, old, new) in enumerate(zip(target, before, after, strict=True)):
            whole, distance = self.axes[axis][:2] if self.axes else (math.inf, math.inf)
            if abs(whole - old) > 1.2:
                whole = math.floor(old + 0.5)
            if abs(at - new - distance) > _STICKINESS:
                distance = math.floor(at - new + 0.5)
            if new != old:  # the scenery never steps back, and stands while the camera does
                whole = (max if new > old else min)(whole, nearest_pixel(at) - distance)
            axes.append((float(whole), float(distance), at))
        self.axes = tuple(axes)

    def get_state(self) -> Any:
        return [list(axis) for axis in self.axes] or None

    def set_state(self, state: Any) -> None:
        if state is not None:
            ListOf(ListOf(Number(-1e31, 1e31), 3), 2).check(state)
        self.axes = tuple(map(tuple, state or ()))

    def hashed_state(self) -> Any:
        return None
