"""TrueType and OpenType files."""

from __future__ import annotations

import unicodedata
from collections.abc import Mapping
from typing import Any

import numpy as np

from ecs_sprites.assets.budget import afford, spend
from ecs_sprites.assets.fonts.font import Font
from ecs_sprites.assets.fonts.outlines import Outlines
from ecs_sprites.errors import FileError
from ecs_sprites.limiting import limits


def is_truetype(data: bytes) -> bool:
    """Whether `data` starts as a font that FreeType reads."""
    return data[:4] in (b"\0\1\0\0", b"OTTO", b"true", b"ttcf", b"wOFF", b"wOF2")


def read_truetype(data: bytes, keys: Mapping[str, Any]) -> Font:
    """The font, with ASCII and `characters` drawn now. It keeps the file, to draw the rest from."""
    size, antialias = float(keys.get("size", 16)), bool(keys.get("antialias", True))
    wanted = dict.fromkeys(
        [*map(chr, range(32, 127)), *unicodedata.normalize("NFC", keys.get("characters", ""))]
    )
    limits.check("total_pixels", int(len(wanted) * size * size), "pixels in a font")
    spend(2 * len(data), "the font")
    outlines, glyphs, size_so_far = Outlines(data, size, antialias), {}, 0
    try:
        for character in wanted:
            if (glyph := outlines.glyph(character)) is not None:
                glyphs[character] = glyph
                size_so_far += glyph.pixels.size
                afford(2 * size_so_far, "the font")  # the glyphs, and the font's copy of them
        above, below = outlines.metrics
    except (OSError, ImportError) as error:
        raise FileError(f"cannot read the font: {error}") from error
    options = {"filter": "linear" if antialias else "nearest", **keys}
    source = {"file": np.frombuffer(data, np.uint8), "size": size, "antialias": antialias}
    return Font._of(
        glyphs, above + below, {}, options, baseline=above, outlines=source, colored=outlines.sfnt.is_colored
    )
