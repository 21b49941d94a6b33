"""Where the logical view lies in a framebuffer."""

from __future__ import annotations

from typing import NamedTuple

from ecs_sprites.ecs.vector import Pair


class Viewport(NamedTuple):
    """A rectangle in framebuffer pixels, from the top left, that shows a view of the `logical` size."""

    x: int
    y: int
    width: int
    height: int
    logical: tuple[int, int]
    framebuffer: tuple[int, int]

    @classmethod
    def fit(cls, logical: tuple[int, int], framebuffer: tuple[int, int], scaling: str = "fit") -> Viewport:
        """The centred rectangle that `scaling` gives: "fit", "integer" or "stretch"."""
        across, down = max(int(framebuffer[0]), 1), max(int(framebuffer[1]), 1)
        factor = min(across / logical[0], down / logical[1])
        if scaling == "integer" and factor >= 1:
            factor = int(factor)
        width, height = (max(round(side * factor), 1) for side in logical)
        if scaling == "stretch":
            width, height = across, down
        return cls((across - width) // 2, (down - height) // 2, width, height, logical, (across, down))

    def to_logical(self, x: float, y: float, pixel_ratio: float = 1) -> Pair:
        """A point of the window as pyglet gives it, with y up, in logical pixels with y down.

        `pixel_ratio` is the framebuffer pixels in each of the window's.
        """
        x, y = x * pixel_ratio - self.x, self.framebuffer[1] - y * pixel_ratio - self.y
        return Pair((x * self.logical[0] / self.width, y * self.logical[1] / self.height))

    def to_window(self, x: float, y: float, pixel_ratio: float = 1) -> Pair:
        """The reverse of `to_logical`."""
        x, y = x * self.width / self.logical[0] + self.x, y * self.height / self.logical[1] + self.y
        return Pair((x / pixel_ratio, (self.framebuffer[1] - y) / pixel_ratio))
