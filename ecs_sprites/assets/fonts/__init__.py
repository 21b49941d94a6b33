"""Fonts: from a grid of glyphs, a BMFont file or a TrueType file, and one that is built in."""

from __future__ import annotations

import os
import reprlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from PIL import Image

from ecs_sprites.assets.budget import one_load
from ecs_sprites.assets.files import in_file, read_bytes
from ecs_sprites.assets.fonts.bmfont import is_bmfont, read_bmfont
from ecs_sprites.assets.fonts.built_in import built_in_font
from ecs_sprites.assets.fonts.font import Font
from ecs_sprites.assets.fonts.grid import read_grid
from ecs_sprites.assets.fonts.truetype import is_truetype, read_truetype
from ecs_sprites.assets.foreign import naming_foreign
from ecs_sprites.assets.images import decode_image, pixels_of
from ecs_sprites.assets.paths import resolve
from ecs_sprites.errors import InvalidValueError
from ecs_sprites.spec import Color, Flag, Keys, ListOf, Number, String

__all__ = ["FONT_SPEC", "Font", "built_in_font", "load_font", "load_font_from"]

FONT_SPEC = Keys(
    {
        "source": String(
            doc="An image with a grid of glyphs, a BMFont file, or a TrueType or OpenType file."
        ),
        "characters": String(
            doc="A grid's characters in order, from space by default; TrueType: extra ones."
        ),
        "grid": ListOf(Number(1, whole=True), 2, doc="Grid: width and height of a cell in pixels."),
        "margin": Number(0, whole=True, doc="Grid: pixels round the edge of the image."),
        "spacing": Number(0, whole=True, doc="Grid: pixels between cells."),
        "proportional": Flag(doc="Grid: give each glyph its own width, and not the cell's."),
        "color_key": Color(doc="Grid: a colour that is made transparent."),
        "size": Number(1, 1024, doc="TrueType: the height of an em in pixels; 16 by default."),
        "antialias": Flag(doc="TrueType: smooth edges; true by default."),
        "letter_spacing": Number(-1024, 1024, doc="Pixels added after each character."),
        "line_height": Number(1, 4096, whole=True, doc="Pixels from one line to the next."),
        "filter": String(("nearest", "linear"), doc="How glyphs are sampled when scaled or turned."),
    },
    required=("source",),
)
_COMMON = ("letter_spacing", "line_height", "filter")
_GRID = ("characters", "grid", "margin", "spacing", "proportional", "color_key")


def load_font(source: Any, **keys: Any) -> Font:
    """Load a font from a file, or a grid of glyphs from an image. `keys` are those of ``[fonts.NAME]``."""
    return load_font_from(".", source, keys)


@one_load()
def load_font_from(folder: Any, source: Any, keys: Mapping[str, Any]) -> Font:
    """As `load_font`, with `source` relative to `folder`."""
    keys = {key: value for key, value in keys.items() if key != "source"}
    FONT_SPEC.check({**keys, "source": ""})
    if isinstance(source, Image.Image | np.ndarray):
        _only(keys, _GRID, "a grid font")
        return read_grid(pixels_of(source), keys)
    if not isinstance(source, str | os.PathLike):
        raise InvalidValueError(f"expected a path or an image, got {reprlib.repr(source)}", key=("source",))
    file = resolve(folder, source)
    data = read_bytes(file)
    if is_truetype(data):
        _only(keys, ("characters", "size", "antialias"), "a TrueType font")
        with in_file(file):
            return read_truetype(data, keys)
    if is_bmfont(data) or file.suffix == ".fnt":
        _only(keys, (), "a BMFont file")
        with in_file(file), naming_foreign(data, file):
            return read_bmfont(data, file, keys)
    pixels = decode_image(data, file)
    _only(keys, _GRID, "a grid font")
    return read_grid(pixels, keys)


def _only(keys: Mapping[str, Any], allowed: tuple[str, ...], kind: str) -> None:
    for key in keys:
        if key not in (*allowed, *_COMMON):
            raise InvalidValueError(f"does not apply to {kind}", key=(key,))
