"""Fonts that are an image with one glyph in each cell of a grid."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ecs_sprites.assets.fonts.font import Font
from ecs_sprites.assets.fonts.glyph import Glyph
from ecs_sprites.assets.images import keyed
from ecs_sprites.colors import parse_color
from ecs_sprites.errors import InvalidValueError


def read_grid(pixels: np.ndarray, keys: Mapping[str, Any]) -> Font:
    """The font whose cells, left to right and then down, are `characters`."""
    if "grid" not in keys:
        raise InvalidValueError("a font from an image needs the size of a cell", key=("grid",))
    if "color_key" in keys:
        pixels = keyed(pixels, parse_color(keys["color_key"]))
    (width, height), margin, spacing = map(int, keys["grid"]), keys.get("margin", 0), keys.get("spacing", 0)
    lefts = range(margin, pixels.shape[1] - width + 1, width + spacing)
    tops = range(margin, pixels.shape[0] - height + 1, height + spacing)
    cells = len(lefts) * len(tops)
    characters = keys.get("characters", "".join(map(chr, range(32, 32 + min(cells, 224))))).replace("\n", "")
    if not cells or len(characters) > cells:
        raise InvalidValueError(
            f"the {pixels.shape[1]}x{pixels.shape[0]} image has {cells} cells of {width}x{height}, "
            f"for {len(characters) or 'its'} characters",
            key=("characters" if cells else "grid",),
        )
    proportional = keys.get("proportional", False)
    glyphs: dict[str, Glyph] = {}
    for number, character in enumerate(characters):
        top, left = tops[number // len(lefts)], lefts[number % len(lefts)]
        glyphs.setdefault(character, _glyph(pixels[top : top + height, left : left + width], proportional))
    glyphs.setdefault(" ", _glyph(np.zeros((height, width, 4), np.uint8), proportional))
    return Font._of(glyphs, height, {}, keys)


def _glyph(cell: np.ndarray, proportional: bool) -> Glyph:
    inked = np.flatnonzero(cell[..., 3].any(axis=0))
    if not len(inked):
        return Glyph(cell[:0, :0], (0, 0), (cell.shape[1] + 1) // 2 if proportional else cell.shape[1])
    if proportional:
        cell = cell[:, inked[0] : inked[-1] + 1]
    return Glyph(cell, (0, 0), cell.shape[1] + proportional)
