"""Reading a font from a grid of glyphs, a TrueType or OpenType file, or a BMFont file."""

import os
import reprlib
import unicodedata
from collections.abc import Mapping
from typing import Any

import numpy as np
from PIL import Image

from ecs_sprites.assets.budget import afford, spend
from ecs_sprites.assets.decoding import decode_image
from ecs_sprites.assets.files import in_file, read_bytes
from ecs_sprites.assets.fonts.bmfont import is_bmfont, read_bmfont
from ecs_sprites.assets.fonts.font import Font, font_state, make_font
from ecs_sprites.assets.fonts.glyph import ASCII, Glyph
from ecs_sprites.assets.fonts.outlines import Outlines
from ecs_sprites.assets.fonts.sfnt import is_truetype
from ecs_sprites.assets.foreign import naming_foreign
from ecs_sprites.assets.images import keyed, pixels_of
from ecs_sprites.assets.paths import Place, resolve
from ecs_sprites.colors import parse_color
from ecs_sprites.errors import FileError, InvalidValueError
from ecs_sprites.limiting import limits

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


def read_fallback(folder: Place, source: object, font: Font, named: Mapping[str, Font]) -> Font:
    """A TrueType file is drawn to match `font`."""
    if not isinstance(source, Font | str | os.PathLike):
        raise InvalidValueError(f"expected a font or its file, got {reprlib.repr(source)}")
    if isinstance(source, Font) or source in named:
        return source if isinstance(source, Font) else named[str(source)]
    state = font_state(font)
    keys = {key: state[key] for key in ("filter", "letter_spacing")}
    if is_truetype(read_bytes(resolve(folder, source))):
        like = {"size": min(font.line_height, 1024), "antialias": state["filter"] == "linear"}
        keys |= {key: (state.get("outlines") or like)[key] for key in like}
    return read_font(folder, source, keys)


def read_font(folder: Place, source: object, keys: Mapping[str, Any]) -> Font:
    """The font in a file or an image, whose kind is told by its content."""
    if isinstance(source, Image.Image | np.ndarray):
        return _read_grid(pixels_of(source), keys)
    if not isinstance(source, str | os.PathLike):
        raise InvalidValueError(f"expected a path or an image, got {reprlib.repr(source)}", key=("source",))
    file = resolve(folder, source)
    data = read_bytes(file)
    if is_truetype(data):
        _only(keys, ("characters", "size", "antialias"), "a TrueType font")
        with in_file(file):
            return _read_truetype(data, keys)
    for mark, name in _OTHER_FONTS.items():
        if data.startswith(mark):
            advice = "convert it to TrueType, or export a BMFont file"
            raise FileError(f"is {name}, which is not supported; {advice}", file=str(file))
    if is_bmfont(data) or file.suffix == ".fnt":
        _only(keys, (), "a BMFont file")
        with in_file(file), naming_foreign(data, file):
            return read_bmfont(data, file, keys)
    return _read_grid(decode_image(data, file), keys)


def _only(keys: Mapping[str, Any], allowed: tuple[str, ...], kind: str) -> None:
    for key in keys:
        if key not in (*allowed, *_COMMON):
            raise InvalidValueError(f"does not apply to {kind}", key=(key,))


def _read_grid(pixels: np.ndarray, keys: Mapping[str, Any]) -> Font:
    """The font whose cells, left to right and then down, are `characters`."""
    _only(keys, _GRID, "a grid font")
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
    return make_font(glyphs, height, {}, keys)


def _glyph(cell: np.ndarray, proportional: bool) -> Glyph:
    inked = np.flatnonzero(cell[..., 3].any(axis=0))
    if not len(inked):
        return Glyph(cell[:0, :0], (0, 0), (cell.shape[1] + 1) // 2 if proportional else cell.shape[1])
    if proportional:
        cell = cell[:, inked[0] : inked[-1] + 1]
    return Glyph(cell, (0, 0), cell.shape[1] + proportional)


def _read_truetype(data: bytes, keys: Mapping[str, Any]) -> Font:
    """The font, with ASCII and `characters` drawn now. It keeps the file, to draw the rest from."""
    size, antialias = float(keys.get("size", 16)), bool(keys.get("antialias", True))
    wanted = dict.fromkeys(ASCII + unicodedata.normalize("NFC", keys.get("characters", "")))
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
    more = {"baseline": above, "outlines": source, "colored": outlines.sfnt.is_colored}
    return make_font(glyphs, above + below, {}, options, **more)
