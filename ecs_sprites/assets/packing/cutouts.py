"""An image made ready for packing: checked, trimmed, and painted on a page with its padding."""

import hashlib
import reprlib
from typing import NamedTuple

import numpy as np
from PIL import Image

from ecs_sprites.assets.images import pixels_of
from ecs_sprites.assets.packing.bins import Place
from ecs_sprites.assets.packing.region import Region
from ecs_sprites.assets.sprite import Frame
from ecs_sprites.errors import InvalidValueError
from ecs_sprites.limiting import limits
from ecs_sprites.spec import Number

Picture = Image.Image | np.ndarray | Frame
PADDING = Number(0, 1024, whole=True)
_BLANK = np.zeros((1, 1, 4), np.uint8)


class Cutout(NamedTuple):
    """The part of an image that goes on a page. It is never empty: a blank image leaves one clear pixel."""

    pixels: np.ndarray
    offset: tuple[int, int]
    source_size: tuple[int, int]

    @property
    def size(self) -> tuple[int, int]:
        """Width and height of `pixels`."""
        return self.pixels.shape[1], self.pixels.shape[0]

    def identity(self) -> tuple[tuple[int, int], bytes]:
        """Equal for cutouts with the same pixels."""
        return self.size, hashlib.sha256(self.pixels.tobytes()).digest()

    def region(self, place: Place, padding: int, page_size: tuple[int, int]) -> Region:
        """Its region, when it and its padding are at `place`."""
        x, y = place.x + padding, place.y + padding
        return Region(place.page, x, y, self.size, place.rotated, self.offset, self.source_size, page_size)

    def paint(self, page: np.ndarray, place: Place, padding: int, extrude: bool) -> None:
        """Copy it to `page`, and with `extrude` repeat its edge pixels across the padding."""
        pixels = np.rot90(self.pixels, -1) if place.rotated else self.pixels
        bottom, right = padding + pixels.shape[0], padding + pixels.shape[1]
        cell = page[place.y : place.y + bottom + padding, place.x : place.x + right + padding]
        cell[padding:bottom, padding:right] = pixels
        if padding and extrude:
            words = cell.view(np.uint32)[..., 0]
            words[padding:bottom, :padding] = words[padding:bottom, padding : padding + 1]
            words[padding:bottom, right:] = words[padding:bottom, right - 1 : right]
            words[:padding] = words[padding]
            words[bottom:] = words[bottom - 1]


def cut_out(image: Picture, trim: bool) -> Cutout:
    """The whole of `image` as RGBA or, with `trim`, the smallest rectangle that holds all that shows."""
    if isinstance(image, Frame):
        pixels, (x, y), size = image.pixels, image.offset, image.size
    else:
        pixels, (x, y) = _rgba(image), (0, 0)
        size = (pixels.shape[1], pixels.shape[0])
    if trim and pixels.size:
        alpha = pixels[..., 3]
        (rows,) = alpha.max(axis=1).nonzero()
        if not len(rows):
            return Cutout(_BLANK, (0, 0), size)
        (columns,) = alpha.max(axis=0).nonzero()
        left, top = int(columns[0]), int(rows[0])
        return Cutout(pixels[top : rows[-1] + 1, left : columns[-1] + 1], (x + left, y + top), size)
    if trim or 0 in size:
        return Cutout(_BLANK, (0, 0), size)
    if pixels.shape[1::-1] != size:
        limits.check("image_pixels", size[0] * size[1], "pixels in an untrimmed frame")
        whole = np.zeros((size[1], size[0], 4), np.uint8)
        whole[y : y + pixels.shape[0], x : x + pixels.shape[1]] = pixels
        pixels = whole
    return Cutout(pixels, (0, 0), size)


def _rgba(image: object) -> np.ndarray:
    if isinstance(image, Image.Image):
        return pixels_of(image)
    if isinstance(image, np.ndarray):
        return image if image.dtype == np.uint8 and image.shape[2:] == (4,) else pixels_of(image)
    raise InvalidValueError(f"expected a Pillow image or a numpy array, got {reprlib.repr(image)}")
