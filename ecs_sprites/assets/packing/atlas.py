"""Packing a whole set of images into pages."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image

from ecs_sprites.assets.packing.cutouts import PADDING, Cutout, Picture, cut_out
from ecs_sprites.assets.packing.layout import DEFAULT_MAX_SIZE, pack_rects, page_side
from ecs_sprites.assets.packing.region import Region
from ecs_sprites.errors import InvalidValueError, under_key
from ecs_sprites.limiting import limits

_CUT, _LAID_OUT = 0.3, 0.8  # how far through the work each stage ends, for `progress`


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
            _check_fit(cutout, padding, side)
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


def _check_fit(cutout: Cutout, padding: int, side: int) -> None:
    if max(cutout.size) + 2 * padding > side:
        width, height = cutout.size
        padded = f", with padding of {padding}," if padding else ""
        raise InvalidValueError(
            f"{width}x{height}{padded} does not fit on a page of {side}x{side}; raise the maximum size"
        )
