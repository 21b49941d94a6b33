"""Packing images on pages: a whole set at once, or one at a time on an open page."""

import hashlib
import reprlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from ecs_sprites.assets.images import pixels_of
from ecs_sprites.assets.packing.bins import DEFAULT_OPEN_METHOD, Bin, Place
from ecs_sprites.assets.packing.layout import DEFAULT_MAX_SIZE, pack_rects, page_side
from ecs_sprites.assets.sprite import Frame, untrimmed
from ecs_sprites.errors import InvalidValueError, under_key
from ecs_sprites.limiting import limits
from ecs_sprites.spec import Number

Picture = Image.Image | np.ndarray | Frame
PADDING = Number(0, 1024, whole=True)
_BLANK = np.zeros((1, 1, 4), np.uint8)
_CUT, _LAID_OUT = 0.3, 0.8  # how far through the work each stage ends, for `progress`


@dataclass(frozen=True, slots=True)
class Region:
    """An image's place on a page. Lengths are pixels; y and v run down from the page's top left corner."""

    page: int
    """The page's number."""
    x: int
    y: int
    size: tuple[int, int]
    """Of what was kept of the image after trimming, upright."""
    rotated: bool
    """Whether it is stored turned a quarter clockwise."""
    offset: tuple[int, int]
    """Where the kept part lies in the source image."""
    source_size: tuple[int, int]
    page_size: tuple[int, int]

    @property
    def rect(self) -> tuple[int, int, int, int]:
        """The x, y, width and height that it covers on the page, without padding."""
        width, height = self.size[::-1] if self.rotated else self.size
        return self.x, self.y, width, height

    @property
    def uv_rect(self) -> tuple[float, float, float, float]:
        """The left, top, right and bottom of `rect`, from 0 to 1 across the page."""
        x, y, width, height = self.rect
        across, down = self.page_size
        return x / across, y / down, (x + width) / across, (y + height) / down

    @property
    def uvs(self) -> tuple[tuple[float, float], ...]:
        """(u, v) for the upright image's top left, top right, bottom right and bottom left corners."""
        left, top, right, bottom = self.uv_rect
        corners = ((left, top), (right, top), (right, bottom), (left, bottom))
        return corners[1:] + corners[:1] if self.rotated else corners

    def map_point(self, x: Any, y: Any) -> tuple[Any, Any]:
        """A point of the source image as a point of the page, in pixels. Arrays work too.

        A point in a margin that was trimmed off lands outside `rect`.
        """
        across, down = x - self.offset[0], y - self.offset[1]
        if self.rotated:
            across, down = self.size[1] - down, across
        return self.x + across, self.y + down

    def map_uv(self, u: Any, v: Any) -> tuple[Any, Any]:
        """0-1 coordinates of the untrimmed source image as 0-1 coordinates of the page. Arrays work too."""
        x, y = self.map_point(u * self.source_size[0], v * self.source_size[1])
        return x / self.page_size[0], y / self.page_size[1]

    def map_rect(
        self, x: float, y: float, width: float, height: float
    ) -> tuple[float, float, float, float] | None:
        """A pixel rectangle of the source image as x, y, width and height on the page.

        It is cut to the part that was kept, so it never covers a neighbour; None if nothing of it was.
        """
        left, top = max(x, self.offset[0]), max(y, self.offset[1])
        right = min(x + width, self.offset[0] + self.size[0])
        bottom = min(y + height, self.offset[1] + self.size[1])
        if right <= left or bottom <= top:
            return None
        if self.rotated:
            return (*self.map_point(left, bottom), bottom - top, right - left)
        return (*self.map_point(left, top), right - left, bottom - top)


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
        pixels, (x, y), size = image.pixels if trim else untrimmed(image), image.offset, image.size
    elif isinstance(image, Image.Image | np.ndarray):
        is_rgba = isinstance(image, np.ndarray) and image.dtype == np.uint8 and image.shape[2:] == (4,)
        pixels, (x, y) = np.asarray(image) if is_rgba else pixels_of(image), (0, 0)
        size = (pixels.shape[1], pixels.shape[0])
    else:
        raise InvalidValueError(f"expected a Pillow image or a numpy array, got {reprlib.repr(image)}")
    if not trim and pixels.size:
        return Cutout(pixels, (0, 0), size)
    if not pixels.size or not len(rows := pixels[..., 3].max(axis=1).nonzero()[0]):
        return Cutout(_BLANK, (0, 0), size)
    (columns,) = pixels[..., 3].max(axis=0).nonzero()
    left, top = int(columns[0]), int(rows[0])
    return Cutout(pixels[top : rows[-1] + 1, left : columns[-1] + 1], (x + left, y + top), size)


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
            place = place._replace(page=self._number)
            cutout.paint(self.pixels, place, self._padding, self._extrude)
            if self._merge:
                self._stored[identity] = place
        return cutout.region(place, self._padding, self.size)

    def image(self) -> Image.Image:
        """The page as a new RGBA image."""
        return Image.fromarray(self.pixels.copy())


@dataclass(frozen=True, repr=False)
class Atlas:
    """What `pack` makes."""

    pages: list[Image.Image]
    """RGBA, not premultiplied."""
    regions: dict[Any, Region]
    """For each image in the order given, by its name, or by its number if it came in a list."""
    fill: float
    """The share of all the pages that images cover, from 0 to 1; padding counts as empty."""

    def __repr__(self) -> str:
        sizes = ", ".join(f"{page.width}x{page.height}" for page in self.pages)
        return f"<Atlas: {len(self.regions)} images on [{sizes}], {self.fill:.1%} full>"


def pack(
    images: Mapping[Any, Picture] | Iterable[Picture],
    *,
    max_size: int = DEFAULT_MAX_SIZE,
    tight: bool = False,
    padding: int = 1,
    extrude: bool = True,
    trim: bool = True,
    merge: bool = True,
    rotate: bool = False,
    method: str = "auto",
    progress: Callable[[float], object] | None = None,
) -> Atlas:
    """Pack Pillow images or RGBA arrays, in a list or by name. The same input always gives the same pages.

    `padding`, `extrude`, `trim`, `merge` and `rotate` are as for `Page`; the rest are as for `pack_rects`.
    """
    PADDING.check(padding, ("padding",))
    padding, side = int(padding), page_side(max_size, tight)
    is_one_array = isinstance(images, np.ndarray) and images.ndim != 4
    if is_one_array or isinstance(images, str | bytes) or not isinstance(images, Iterable):
        raise InvalidValueError("expected a list or a dict of images", key=("images",))
    named = dict(images) if isinstance(images, Mapping) else dict(enumerate(images))
    report = progress or (lambda share: None)

    cutouts: dict[Any, tuple[Cutout, int]] = {}
    stored: dict[object, tuple[Cutout, int]] = {}
    for number, (name, image) in enumerate(named.items()):
        with under_key("images", name):
            cutout = cut_out(image, trim)
            if max(cutout.size) + 2 * padding > side:
                what = "{}x{}".format(*cutout.size) + (f", with padding of {padding}," if padding else "")
                page = f"a page of {side}x{side}"
                raise InvalidValueError(f"{what} does not fit on {page}; raise the maximum size")
        _, slot = stored.setdefault(cutout.identity() if merge else number, (cutout, len(stored)))
        cutouts[name] = cutout, slot
        report(_CUT * number / len(named))
    distinct = [cutout for cutout, _ in stored.values()]

    layout = pack_rects(
        [(cutout.size[0] + 2 * padding, cutout.size[1] + 2 * padding) for cutout in distinct],
        max_size=max_size,
        tight=tight,
        rotate=rotate,
        method=method,
        progress=lambda share: report(_CUT + (_LAID_OUT - _CUT) * share),
    )
    areas = [width * height for width, height in layout.page_sizes]
    limits.check("image_pixels", max(areas, default=0), "pixels in an atlas page")
    limits.check("total_pixels", sum(areas), "pixels in an atlas")
    pages = [np.zeros((height, width, 4), np.uint8) for width, height in layout.page_sizes]
    for number, (cutout, place) in enumerate(zip(distinct, layout.places, strict=True)):
        cutout.paint(pages[place.page], place, padding, extrude)
        report(_LAID_OUT + (1 - _LAID_OUT) * number / len(distinct))

    regions = {}
    for name, (cutout, slot) in cutouts.items():
        place = layout.places[slot]
        regions[name] = cutout.region(place, padding, layout.page_sizes[place.page])
    covered = sum(cutout.size[0] * cutout.size[1] for cutout in distinct)
    report(1.0)
    return Atlas([Image.fromarray(page) for page in pages], regions, covered / (sum(areas) or 1))
