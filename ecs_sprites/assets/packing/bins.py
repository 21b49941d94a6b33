"""An open page of rectangles, which takes them one at a time."""

from bisect import bisect_left
from typing import NamedTuple

from ecs_sprites.assets.packing.guillotine import Guillotine, Spot
from ecs_sprites.assets.packing.maxrects import MaxRects
from ecs_sprites.assets.packing.skyline import Skyline
from ecs_sprites.spec import Number, String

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
_SIDE = Number(1, 2**31, whole=True)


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
        String(OPEN_METHODS).check(method, ("method",))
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
        if not (type(width) is type(height) is int and 0 < width < 2**31 and height > 0):
            _SIDE.check(width, ("width",))
            _SIDE.check(height, ("height",))
            width, height = int(width), int(height)
        # A full page is asked again for every later rectangle, so it must say no quickly.
        for refused_width, refused_height in self._refused:
            if width >= refused_width and height >= refused_height:
                return None
        spot, rotated = self._find(width, height)
        if spot is None:
            # Remember the narrowest that fails at this height, as the next ones asked are often narrower.
            least = bisect_left(range(width), True, 1, key=lambda less: self._find(less, height)[0] is None)
            others = (size for size in self._refused if size[0] < least or size[1] < height)
            self._refused = [(least, height), *others]
            return None
        self._space.occupy(spot, *((height, width) if rotated else (width, height)))
        self._used += width * height
        return Place(spot[1], spot[2], rotated)

    def _find(self, width: int, height: int) -> tuple[Spot | None, bool]:
        spot = self._space.find(width, height) if width <= self.width and height <= self.height else None
        if self._rotate and width != height and height <= self.width and width <= self.height:
            turned = self._space.find(height, width)
            if turned is not None and (spot is None or turned[0] < spot[0]):
                return turned, True
        return spot, False
