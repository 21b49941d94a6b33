"""Fonts: from a grid of glyphs, a BMFont file or a TrueType file, and one that is built in."""

from __future__ import annotations

import os
import reprlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from PIL import Image

from ecs_sprites.assets.budget import one_load
from ecs_sprites.assets.decoding import decode_image
from ecs_sprites.assets.files import in_file, read_bytes
from ecs_sprites.assets.fonts.bmfont import read_bmfont
from ecs_sprites.assets.fonts.bmfont_forms import is_bmfont
from ecs_sprites.assets.fonts.built_in import built_in_font
from ecs_sprites.assets.fonts.font import (
    LETTER_SPACING,
    OUTLINE_WIDTH,
    SIZE,
    Font,
    font_state,
    with_fallbacks,
)
from ecs_sprites.assets.fonts.grid import read_grid
from ecs_sprites.assets.fonts.truetype import is_truetype, read_truetype
from ecs_sprites.assets.foreign import naming_foreign
from ecs_sprites.assets.images import pixels_of
from ecs_sprites.assets.paths import resolve
from ecs_sprites.errors import FileError, InvalidValueError, under_key
from ecs_sprites.spec import Color, Either, Flag, Keys, ListOf, Number, String

__all__ = ["FONT_SPEC", "Font", "built_in_font", "load_font", "load_font_from"]

FONT_SPEC = Keys(
    {
        "source": String(
            doc="An image with a grid of glyphs, a BMFont file, or a TrueType or OpenType file."
        ),
        "characters": String(
            doc="A grid's characters in order, from space by default; TrueType: ones to draw at once."
        ),
        "grid": ListOf(Number(1, whole=True), 2, doc="Grid: width and height of a cell in pixels."),
        "margin": Number(0, whole=True, doc="Grid: pixels round the edge of the image."),
        "spacing": Number(0, whole=True, doc="Grid: pixels between cells."),
        "proportional": Flag(doc="Grid: give each glyph its own width, and not the cell's."),
        "color_key": Color(doc="Grid: a colour that is made transparent."),
        "size": replace(SIZE, doc="TrueType: the height of an em in pixels; 16 by default."),
        "antialias": Flag(doc="TrueType: smooth edges; true by default."),
        "letter_spacing": replace(LETTER_SPACING, doc="Pixels added after each character."),
        "line_height": Number(1, 4096, whole=True, doc="Pixels from one line to the next."),
        "filter": String(("nearest", "linear"), doc="How glyphs are sampled when scaled or turned."),
        "outline_width": replace(
            OUTLINE_WIDTH, doc="Pixels of outline round text that has one; 1 by default."
        ),
        "fallback": Either(
            (String(), ListOf(String())),
            doc="Font files, or the names of earlier fonts, for the characters that this one lacks.",
        ),
    },
    required=("source",),
)
_COMMON = ("letter_spacing", "line_height", "filter", "outline_width")
_GRID = ("characters", "grid", "margin", "spacing", "proportional", "color_key")
_OTHER_FONTS: dict[bytes | tuple[bytes, ...], str] = {
    b"STARTFONT": "a BDF font",
    b"\1fcp": "a PCF font",
    (b"MZ", b"\0\2", b"\0\3"): "a Windows raster font",
    (b"\x36\x04", b"\x72\xb5\x4a\x86"): "a PSF console font",
    (b"\x80\1", b"%!PS"): "a Type 1 font",
    b"XNB": "an XNA content file",
}


def load_font(source: Any, **keys: Any) -> Font:
    """Load a font from a file, or a grid of glyphs from an image. `keys` are those of ``[fonts.NAME]``."""
    return load_font_from(".", source, keys)


@one_load()
def load_font_from(
    folder: Any, source: Any, keys: Mapping[str, Any], named: Mapping[str, Font] | None = None
) -> Font:
    """As `load_font`, with files relative to `folder`. A fallback may be one of the fonts `named`."""
    given = keys.get("fallback") or ()
    keys = {key: value for key, value in keys.items() if key not in ("source", "fallback")}
    FONT_SPEC.check({**keys, "source": ""})
    font, others = _read(folder, source, keys), []
    for other in given if isinstance(given, list | tuple) else [given]:
        with under_key("fallback"):
            others.append(_fallback(folder, other, font, named or {}))
    return with_fallbacks(font, others) if others else font


def _fallback(folder: Any, source: Any, font: Font, named: Mapping[str, Font]) -> Font:
    """A TrueType file is drawn to match `font`."""
    if not isinstance(source, Font | str | os.PathLike):
        raise InvalidValueError(f"expected a font or its file, got {reprlib.repr(source)}")
    if isinstance(source, Font) or source in named:
        return source if isinstance(source, Font) else named[str(source)]
    state = font_state(font)
    keys = {key: state[key] for key in ("filter", "letter_spacing")}
    if is_truetype(read_bytes(resolve(folder, source))):
        like = state.get("outlines") or {
            "size": min(font.line_height, 1024),
            "antialias": keys["filter"] == "linear",
        }
        keys |= {key: like[key] for key in ("size", "antialias")}
    return _read(folder, source, keys)


def _read(folder: Any, source: Any, keys: Mapping[str, Any]) -> Font:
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
    for mark, name in _OTHER_FONTS.items():
        if data.startswith(mark):
            advice = "convert it to TrueType, or export a BMFont file"
            raise FileError(f"is {name}, which is not supported; {advice}", file=str(file))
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
