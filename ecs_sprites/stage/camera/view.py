"""The map from world pixels to logical screen pixels."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from ecs_sprites.stage.sprite import Layer


class View(NamedTuple):
    """``screen = turn(zoom * (world - shift - size / 2)) + size / 2 + origin``; `turn` undoes `rotation`."""

    size: tuple[int, int]
    shift: tuple[float, float] = (0.0, 0.0)
    """How far the camera is from its starting place."""
    zoom: float = 1.0
    rotation: float = 0.0
    snap: bool = False
    origin: tuple[int, int] = (0, 0)
    """Where on the screen its top left corner is."""
    target: tuple[float, float] | None = None
    """With `snap`, where what it follows is."""

    def of_layer(self, layer: Layer | None) -> View:
        """The view as one layer sees it, with parallax and snapping worked in."""
        if layer is not None and layer.screen:
            return View(self.size, snap=self.snap)
        across, down = (1, 1) if layer is None else layer.parallax
        x, y = self.shift[0] * across, self.shift[1] * down
        shift = (math.floor(x + 0.5), math.floor(y + 0.5)) if self.snap else (x, y)
        return View(self.size, shift, self.zoom, self.rotation, self.snap, self.origin)

    def since(self, old: View, back: float) -> tuple[float, float]:
        """The shift that share of the way `back` to `old`. A target that is still on the screen stays so."""
        shift = [new - (new - was) * back for new, was in zip(self.shift, old.shift, strict=True)]
        for axis, (new, was) in enumerate(zip(self.target or (), old.target or (), strict=False)):
            distance = nearest_pixel(new) - math.floor(self.shift[axis] + 0.5)
            if distance == nearest_pixel(was) - math.floor(old.shift[axis] + 0.5):
                between = np.float32(new - was) * np.float32(-back) + np.float32(new)  # as the target's is
                shift[axis] = rounding_to(nearest_pixel(float(between)) - distance, shift[axis])
        return shift[0], shift[1]

    @property
    def turn(self) -> tuple[float, float]:
        """The cosine and sine of `rotation`, each times `zoom`; exact at quarter turns."""
        if not self.rotation:
            return self.zoom, 0.0
        angle = math.radians(self.rotation)
        return round(math.cos(angle), 12) * self.zoom, round(math.sin(angle), 12) * self.zoom

    def to_screen(self, x: Any, y: Any) -> tuple[Any, Any]:
        """Numbers or arrays of world pixels, in screen pixels."""
        (cos, sin), half_x, half_y = self.turn, self.size[0] / 2, self.size[1] / 2
        x, y = x - (self.shift[0] + half_x), y - (self.shift[1] + half_y)
        return cos * x + sin * y + (half_x + self.origin[0]), cos * y - sin * x + (half_y + self.origin[1])

    def to_world(self, x: Any, y: Any) -> tuple[Any, Any]:
        """Numbers or arrays of screen pixels, in world pixels."""
        (cos, sin), half_x, half_y = self.turn, self.size[0] / 2, self.size[1] / 2
        x, y, square = x - (half_x + self.origin[0]), y - (half_y + self.origin[1]), self.zoom**2
        return (
            (cos * x - sin * y) / square + (self.shift[0] + half_x),
            (sin * x + cos * y) / square + (self.shift[1] + half_y),
        )

    def reach(self) -> tuple[float, float]:
        """Half the width and height, in world pixels, of the upright box round what is seen."""
        (cos, sin), (width, height), square = self.turn, self.size, 2 * self.zoom**2
        cos, sin = abs(cos), abs(sin)
        return (cos * width + sin * height) / square, (sin * width + cos * height) / square

    def box(self) -> tuple[float, float, float, float]:
        """Left, top, right and bottom of that box."""
        across, down = self.reach()
        x, y = self.shift[0] + self.size[0] / 2, self.shift[1] + self.size[1] / 2
        return x - across, y - down, x + across, y + down


def rounding_to(whole: float, value: float) -> float:
    """The nearest number to `value` that is sure to be rounded to `whole`, also in 32 bits."""
    return min(max(value, whole - 0.4375), whole + 0.4375)


def nearest_pixel(position: float) -> int:
    """Where snapping draws a sprite."""
    return math.floor(np.float32(position) + np.float32(0.5))


def rounded(values: np.ndarray) -> np.ndarray:
    """To the nearest whole number, halves upwards, as snapping does it."""
    return np.floor(values + np.float32(0.5))
