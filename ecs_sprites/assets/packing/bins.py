"""An open page of rectangles, which takes them one at a time."""

from __future__ import annotations

from typing import NamedTuple

from ecs_sprites.assets.packing.guillotine import Guillotine
from ecs_sprites.assets.packing.maxrects import MaxRects
from ecs_sprites.assets.packing.skyline import Skyline
from ecs_sprites.spec import Number, Text

_SPACES: dict[str, type[MaxRects | Skyline | Guillotine]] = {
    "maxrects": MaxRects,
    "skyline": Skyline,
    "bisection": Guillotine,
    "guillotine": Guillotine,
}
OPEN_METHODS = tuple(_SPACES)
"""The methods that can place a rectangle without knowing the later ones."""
DEFAULT_OPEN_METHOD = "maxrects"
PAGE_SIDE = Number(1, 2**20, whole=True)
_SIDE = Number(1, whole=True)


class Place(NamedTuple):
    """Where a rectangle's top left corner went, in pixels, and whether it was given a quarter turn."""

    x: int
    y: int
    rotated: bool = False
    page: int = 0


class Bin:
    """A page of `width` x `height` pixels that finds room for rectangles. It holds no pixels.

    `method` is "maxrects", "skyline" or "bisection" (also called "guillotine"). With `rotate`, a rectangle
    is turned where that fits better.
    """

    def __init__(
        self, width: int, height: int, *, method: str = DEFAULT_OPEN_METHOD, rotate: bool = False
    ) -> None:
        PAGE_SIDE.check(width, ("width",))
        PAGE_SIDE.check(height, ("height",))
        Text(OPEN_METHODS).check(method, ("method",))
        self.width, self.height = int(width), int(height)
        self._rotate = rotate
        self._space = _SPACES[method](self.width, self.height)
        self._used = 0
        self._refused: list[tuple[int, int]] = []

    @property
    def fill(self) -> float:
        """The share of the page that rectangles cover, from 0 to 1."""
        return self._used / (self.width * self.height)

    def insert(self, width: int, height: int) -> Place | None:
        """Take room for a rectangle and say where; or return None, with nothing changed, if there is none."""
        if type(width) is not int or type(height) is not int or width < 1 or height < 1:
            _SIDE.check(width, ("width",))
            _SIDE.check(height, ("height",))
            width, height = int(width), int(height)
        # A full page is asked again for every later rectangle, so it must say no quickly.
        for refused_width, refused_height in self._refused:
            if width >= refused_width and height >= refused_height:
                return None
        space = self._space
        spot = space.find(width, height) if width <= self.width and height <= self.height else None
        rotated = False
        if self._rotate and width != height and height <= self.width and width <= self.height:
            turned = space.find(height, width)
            if turned is not None and (spot is None or turned[0] < spot[0]):
                spot, rotated, width, height = turned, True, height, width
        if spot is None:
            self._refused = [size for size in self._refused if size[0] < width or size[1] < height]
            self._refused.append((width, height))
            return None
        space.occupy(spot, width, height)
        self._used += width * height
        return Place(spot[1], spot[2], rotated)
