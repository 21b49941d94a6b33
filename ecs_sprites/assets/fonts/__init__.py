"""Fonts: from a grid of glyphs, a BMFont file or a TrueType file, and one that is built in."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ecs_sprites.assets.budget import one_load
from ecs_sprites.assets.fonts.built_in import built_in_font
from ecs_sprites.assets.fonts.font import LETTER_SPACING, OUTLINE_WIDTH, SIZE, Font, with_fallbacks
from ecs_sprites.errors import under_key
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


def load_font(source: Any, **keys: Any) -> Font:
    """Load a font from a file, or a grid of glyphs from an image. `keys` are those of ``[fonts.NAME]``."""
    return load_font_from(".", source, keys)


@one_load()
def load_font_from(
    folder: Any, source: Any, keys: Mapping[str, Any], named: Mapping[str, Font] | None = None
) -> Font:
    """As `load_font`, with files relative to `folder`. A fallback may be one of the fonts `named`."""
    from ecs_sprites.assets.fonts import reading  # here, as the built-in font needs no Pillow

    given = keys.get("fallback") or ()
    keys = {key: value for key, value in keys.items() if key not in ("source", "fallback")}
    FONT_SPEC.check({**keys, "source": ""})
    font, others = reading.read_font(folder, source, keys), []
    for other in given if isinstance(given, list | tuple) else [given]:
        with under_key("fallback"):
            others.append(reading.read_fallback(folder, other, font, named or {}))
    return with_fallbacks(font, others) if others else font
