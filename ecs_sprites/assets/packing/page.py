"""An open page of pixels, which takes images one at a time."""

import numpy as np
from PIL import Image

from ecs_sprites.assets.packing.bins import DEFAULT_OPEN_METHOD, Bin, Place
from ecs_sprites.assets.packing.cutouts import PADDING, Picture, cut_out
from ecs_sprites.assets.packing.region import Region
from ecs_sprites.limiting import limits


class Page:
    """An atlas page of `width` x `height` pixels. What is on it never moves.

    Each image gets `padding` pixels on every side, which `extrude` fills with its own edge pixels. `trim`
    leaves out transparent margins, `merge` stores equal images once, and `rotate` allows a quarter turn.
    `method` is as for `Bin`. `number` is what its regions give as their `page`.
    """

    def __init__(
        self,
        width: int,
        height: int,
        *,
        padding: int = 1,
        extrude: bool = True,
        trim: bool = True,
        merge: bool = True,
        rotate: bool = False,
        method: str = DEFAULT_OPEN_METHOD,
        number: int = 0,
    ) -> None:
        PADDING.check(padding, ("padding",))
        self._bin = Bin(width, height, method=method, rotate=rotate)
        self.size = (self._bin.width, self._bin.height)
        limits.check("image_pixels", self.size[0] * self.size[1], "pixels in an atlas page")
        self.pixels = np.zeros((height, width, 4), np.uint8)
        """Height x width x 4 bytes of RGBA, top row first."""
        self._padding, self._extrude, self._trim, self._merge = int(padding), extrude, trim, merge
        self._number = number
        self._stored: dict[object, Place] = {}

    @property
    def fill(self) -> float:
        """The share of the page that images and their padding cover, from 0 to 1."""
        return self._bin.fill

    def add(self, image: Picture) -> Region | None:
        """Put a Pillow image or an array on the page; None, with nothing changed, if it does not fit."""
        cutout = cut_out(image, self._trim)
        identity = cutout.identity() if self._merge else None
        place = self._stored.get(identity)
        if place is None:
            width, height = cutout.size
            place = self._bin.insert(width + 2 * self._padding, height + 2 * self._padding)
            if place is None:
                return None
            place = Place(place.x, place.y, place.rotated, self._number)
            cutout.paint(self.pixels, place, self._padding, self._extrude)
            if self._merge:
                self._stored[identity] = place
        return cutout.region(place, self._padding, self.size)

    def image(self) -> Image.Image:
        """The page as a new RGBA image."""
        return Image.fromarray(self.pixels.copy())
