"""A TrueType or OpenType font at one size, whose glyphs Pillow draws as they are asked for."""

import io
import math
import unicodedata
from functools import cached_property
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from ecs_sprites.assets.fonts.glyph import FIRST_NUMBERED, Glyph, white
from ecs_sprites.assets.fonts.sfnt import Sfnt
from ecs_sprites.assets.images import check_size
from ecs_sprites.limiting import limits


class Outlines:
    """Its members raise `OSError` where FreeType cannot read the font."""

    def __init__(self, data: bytes, size: float, antialias: bool) -> None:
        self.size, self._data, self._mode = size, data, "L" if antialias else "1"
        self._pixels, self.sfnt = 0, Sfnt(data)
        # A font of pictures has only certain sizes, of which the next larger is scaled down.
        sizes = sorted(float(each) for each in self.sfnt.bitmap_sizes if each) or [size]
        self._drawn_size = next((each for each in sizes if each >= size), sizes[-1])

    @property
    def metrics(self) -> tuple[int, int]:
        """Pixels above and below the baseline."""
        above, below = (round(each * self.size / self._drawn_size) for each in self._face.getmetrics())
        return above, below

    def glyph(self, character: str) -> Glyph | None:
        """A character's glyph, if the font has one and it is no control."""
        if unicodedata.category(character) in ("Cc", "Cf", "Cs"):
            return None
        glyph, missing = self._draw(self._face, character), self._missing
        if glyph[1:] == missing[1:] and np.array_equal(glyph[0], missing[0]) and character != " ":
            return self._counted(glyph) if character in self.sfnt.numbers else None
        return self._counted(glyph)

    def numbered(self, number: int) -> Glyph:
        """The glyph of that number."""
        return self._counted(self._draw(self._numbered_face, chr(FIRST_NUMBERED + number)))

    @cached_property
    def _face(self) -> Any:
        return self._open(self._data)

    @cached_property
    def _numbered_face(self) -> Any:
        return self._open(self.sfnt.numbered())

    @cached_property
    def _missing(self) -> Glyph:
        return self._draw(self._face, "\U0010ffff")

    def _open(self, data: bytes) -> Any:
        from PIL import ImageFont

        return ImageFont.truetype(io.BytesIO(data), self._drawn_size, layout_engine=ImageFont.Layout.BASIC)

    def _counted(self, glyph: Glyph) -> Glyph:
        self._pixels += glyph.pixels.size // 4
        limits.check("total_pixels", self._pixels, "pixels in a font")
        return glyph

    def _draw(self, face: Any, character: str) -> Glyph:
        mode, scale = "RGBA" if self.sfnt.is_colored else self._mode, self.size / self._drawn_size
        box, advance = face.getbbox(character, mode), face.getlength(character, mode) * scale
        left, top, right, bottom = map(int, box)
        if scale != 1:  # outwards, to whole pixels of the scaled glyph
            left, top = (math.floor(each * scale) for each in box[:2])
            right, bottom = (math.ceil(each * scale) for each in box[2:])
        size = (right - left, bottom - top)
        drawn = (round(size[0] / scale), round(size[1] / scale))
        check_size(*max(size, drawn), "glyph")
        if min(size) <= 0:
            return Glyph(white(np.zeros((0, 0), np.uint8)), (left, top), advance)
        corner = (round(-left / scale), round(-top / scale))
        image = Image.new("RGBA" if mode == "RGBA" else "L", drawn)
        pen = ImageDraw.Draw(image)
        pen.fontmode = self._mode
        pen.text(corner, character, "white", face, embedded_color=mode == "RGBA")
        pixels = np.asarray(image.resize(size, Image.Resampling.BOX))
        return Glyph(pixels if mode == "RGBA" else white(pixels), (left, top), advance)
