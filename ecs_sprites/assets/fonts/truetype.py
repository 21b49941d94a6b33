"""TrueType and OpenType fonts, drawn once at one size with Pillow."""

from __future__ import annotations

import io
import itertools
import string
import unicodedata
from collections.abc import Mapping
from typing import Any

import numpy as np
from PIL import Image

from ecs_sprites.assets.budget import afford
from ecs_sprites.assets.fonts.font import Font, Glyph, white
from ecs_sprites.assets.images import check_size
from ecs_sprites.errors import FileError
from ecs_sprites.limiting import limits

# Latin with its accents, Greek, Cyrillic, dashes and quotes, the euro, arrows and card suits.
_RANGES = ((0x20, 0x7F), (0xA0, 0x180), (0x386, 0x3CF), (0x400, 0x460), (0x2010, 0x2027), (0x20AC, 0x20AD))
_SYMBOLS = ((0x2190, 0x2194), (0x2660, 0x2668))
_KERNED = string.ascii_letters + ".,'\"-"


def is_truetype(data: bytes) -> bool:
    """Whether `data` starts as a font that FreeType reads."""
    return data[:4] in (b"\0\1\0\0", b"OTTO", b"true", b"ttcf", b"wOFF", b"wOF2")


def read_truetype(data: bytes, keys: Mapping[str, Any]) -> Font:
    """The usual characters that the font has, and those of `characters`."""
    from PIL import ImageFont

    mode = "L" if keys.get("antialias", True) else "1"
    codes = itertools.chain.from_iterable(range(*each) for each in (*_RANGES, *_SYMBOLS))
    wanted = dict.fromkeys([*map(chr, codes), *unicodedata.normalize("NFC", keys.get("characters", ""))])
    size = keys.get("size", 16)
    limits.check("total_pixels", int(len(wanted) * size * size), "pixels in a font")
    try:
        face = ImageFont.truetype(io.BytesIO(data), size, layout_engine=ImageFont.Layout.BASIC)
        missing, glyphs = _glyph(face, "\U0010ffff", mode), {}
        size_so_far = 0
        for character in wanted:
            if unicodedata.category(character)[0] != "C":
                glyph = _glyph(face, character, mode)
                if character == " " or glyph[1:] != missing[1:] or not np.array_equal(glyph[0], missing[0]):
                    glyphs[character] = glyph
                    size_so_far += glyph.pixels.size
                    afford(2 * size_so_far, "the font")  # the glyphs, and the font's copy of them
        kerning = {}
        for a, b in itertools.product([each for each in _KERNED if each in glyphs], repeat=2):
            if amount := face.getlength(a + b, mode) - glyphs[a].advance - glyphs[b].advance:
                kerning[a, b] = amount
        return Font._of(glyphs, sum(face.getmetrics()), kerning, {"filter": _filter(mode), **keys})
    except (OSError, ImportError) as error:
        raise FileError(f"cannot read the font: {error}") from error


def _filter(mode: str) -> str:
    return "linear" if mode == "L" else "nearest"


def _glyph(face: Any, character: str, mode: str) -> Glyph:
    from PIL import ImageDraw

    left, top, right, bottom = map(int, face.getbbox(character, mode))
    check_size(right - left, bottom - top, "glyph")
    alpha = np.zeros((0, 0), np.uint8)
    if right > left and bottom > top:
        image = Image.new("L", (right - left, bottom - top))
        pen = ImageDraw.Draw(image)
        pen.fontmode = mode
        pen.text((-left, -top), character, 255, face)
        alpha = np.asarray(image)
    return Glyph(white(alpha), (left, top), face.getlength(character, mode))
