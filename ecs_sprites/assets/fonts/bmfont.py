"""AngelCode BMFont files, and what the channels of their pages mean."""

from __future__ import annotations

import re
import struct
from collections.abc import Mapping
from typing import Any

import numpy as np

from ecs_sprites.assets.budget import afford, spend
from ecs_sprites.assets.decoding import read_image
from ecs_sprites.assets.files import read_text, warn
from ecs_sprites.assets.fonts.bmfont_forms import CHAR_KEYS, records_of
from ecs_sprites.assets.fonts.font import Font
from ecs_sprites.assets.fonts.glyph import Glyph, white
from ecs_sprites.assets.formats import libgdx
from ecs_sprites.assets.naming import without_extension
from ecs_sprites.assets.paths import Location, children, find, resolve
from ecs_sprites.errors import FileError
from ecs_sprites.limiting import limits

_CHANNELS = {1: 2, 2: 1, 4: 0, 8: 3}
_GLYPH, _OUTLINE, _BOTH, _ZERO, _ONE = range(5)
"""What a channel holds."""
_CHARSETS = (
    *(("ANSI", 0, 1252), ("GREEK", 161, 1253), ("TURKISH", 162, 1254), ("VIETNAMESE", 163, 1258)),
    *(("HEBREW", 177, 1255), ("ARABIC", 178, 1256), ("BALTIC", 186, 1257), ("RUSSIAN", 204, 1251)),
    *(("THAI", 222, 874), ("EASTEUROPE", 238, 1250)),
)
"""The names and numbers that Windows has for code pages."""


def read_bmfont(data: bytes, file: Location, keys: Mapping[str, Any]) -> Font:
    """The font, with the page images that lie beside `file`."""
    try:
        records = list(records_of(data, file))
        header = dict(reversed(records))
        if "common" not in header:
            raise FileError("not a BMFont file: it has no common line")
        common = header["common"]
        line_height, base = _whole(common["lineheight"]), _whole(common.get("base", 0))
        contents = [_whole(common.get(f"{name}chnl", 0)) for name in ("red", "green", "blue", "alpha")]
        spread = _spread(header["distancefield"]) if "distancefield" in header else 0
        names = {_whole(values.get("id", 0)): str(values["file"]) for tag, values in records if tag == "page"}
        chars = [
            [_whole(values[key] if key in CHAR_KEYS[:5] else values.get(key, 0)) for key in CHAR_KEYS]
            for tag, values in records
            if tag == "char"
        ]
        pairs = [
            [_whole(values[key]) for key in ("first", "second", "amount")]
            for tag, values in records
            if tag == "kerning"
        ]
    except KeyError as error:
        raise FileError(f"a line of the font lacks {error.args[0].replace('lineh', 'lineH')}") from None
    except (ValueError, TypeError, AttributeError, OverflowError, struct.error) as error:
        raise FileError(f"the font is damaged: {error}") from None
    area = sum(abs(char[3] * char[4]) for char in chars)
    limits.check("total_pixels", area, "pixels in a font")
    afford(4 * area, "the font")
    pages = {number: _page(file, name, number) for number, name in names.items()}
    spelt, glyphs = _characters([char[0] for char in chars], header.get("info", {})), {}
    for code, x, y, width, height, left, top, advance, page, channel in chars:
        if code not in spelt:
            continue  # -1 is the generator's glyph for a missing character
        if page not in pages:
            raise FileError(f"character {code} is on page {page}, which the font does not list")
        whole, has_alpha, is_grey = pages[page]
        pixels = whole[y : y + height, x : x + width]
        if min(width, height) < 0 or (
            width and height and (min(x, y) < 0 or pixels.shape[:2] != (height, width))
        ):
            size = f"{whole.shape[1]}x{whole.shape[0]}"
            raise FileError(f"character {code}, {width}x{height} at {x}, {y}, is outside its {size} page")
        if not pixels.size:
            pixels = pixels[:0, :0]
        elif spread:
            pixels = _from_distances(pixels, spread, in_alpha=has_alpha and is_grey)
        elif channel in _CHANNELS or (is_grey and not has_alpha and whole[0, 0, 3] == 255):
            # A packed page has glyphs in each channel. An 8-bit one's grey is what alpha would hold.
            index = _CHANNELS.get(channel, 0)
            values = pixels[..., index]
            pixels = _outlined(values) if _BOTH in (contents[3], contents[index]) else white(values)
        else:
            pixels = _from_channels(pixels, contents, has_alpha)
        glyphs[spelt[code]] = Glyph(pixels, (left, top), advance)
    kerning = {(spelt[a], spelt[b]): float(amount) for a, b, amount in pairs if a in spelt and b in spelt}
    options = {"filter": "linear", **keys} if spread else keys
    return Font._of(glyphs, max(line_height, 1), kerning, options, **({"baseline": base} if base > 0 else {}))


def _whole(value: Any) -> int:
    number = round(float(str(value).replace(",", ".")))
    if abs(number) > 2**24 and number != 2**32 - 1:
        raise ValueError(f"{value} is too large")
    return -1 if number == 2**32 - 1 else number


def _spread(field: Mapping[str, Any]) -> float:
    """The pixels of distance that a distance field's whole range stands for."""
    if (kind := field.get("fieldtype")) not in ("sdf", "psdf", "msdf", "mtsdf"):
        raise FileError(f"a distance field of the type {kind!r} is not supported")
    if not 0 < (spread := float(field.get("distancerange", 4))) < 2**24:
        raise ValueError(f"its distanceRange is {spread}")
    return spread


def _characters(codes: list[int], info: Mapping[str, Any]) -> dict[int, str]:
    """The character of each id. A font that is not Unicode numbers them by its code page."""
    found = {code: chr(code) for code in codes if 0 <= code < 0x110000 and not 0xD800 <= code < 0xE000}
    if str(info.get("unicode", 0)) == "0" and max(found, default=0) < 256:
        for name, number, page in _CHARSETS:
            if str(info.get("charset")).upper() in (name, str(number)):
                return {code: bytes([code]).decode(f"cp{page}", "ignore") or chr(code) for code in found}
    return found


def _page(file: Location, name: str, number: int) -> tuple[np.ndarray, bool, bool]:
    """A page's pixels, whether their alpha varies, and whether they are all grey."""
    bare = re.split(r"[\\/]", name)[-1]
    found = find(file.parent, name) if not re.match(r"[A-Za-z]:|[\\/]", name) else None
    pixels = None if found or find(file.parent, bare) else _skin_region(file, bare, number)
    if pixels is None:
        pixels = read_image(found or resolve(file.parent, bare))
        if found is None:
            warn(file, f"there is no page {name}; using {bare} beside it")
    spend(pixels.size, "the font's pages")
    return pixels, bool(np.ptp(pixels[..., 3])), bool((pixels[..., 1:3] == pixels[..., :1]).all())


def _skin_region(file: Location, page: str, number: int) -> np.ndarray | None:
    """A libGDX skin packs a font's pages into its atlas, under the font's name or the page's."""
    own, stem = file.name.rpartition(".")[0], without_extension(page)
    for atlas in [each for each in children(file.parent) if each.suffix == ".atlas"]:
        sheet = libgdx.read(read_text(atlas), atlas)
        names = [(frame.name.rpartition("/")[2], frame.index) for frame in sheet.frames]
        pages = [at for at, (name, _) in sorted(enumerate(names), key=lambda x: x[1][1] or 0) if name == own]
        named = [at for at, (name, index) in enumerate(names) if stem in (name, f"{name}_{index}")]
        if found := pages[number : number + 1] or named:
            return np.asarray(sheet.image(found[0]))
    return None


def _from_channels(pixels: np.ndarray, contents: list[int], has_alpha: bool) -> np.ndarray:
    """Most pages are pictures as they stand, whatever their file says of the channels."""
    if _BOTH in contents:
        return _outlined(pixels[..., 3 if contents[3] == _BOTH else contents.index(_BOTH)])
    if _GLYPH in contents and (_OUTLINE in contents[:3] or (contents[3] >= _ZERO and not has_alpha)):
        glyph = pixels[..., contents.index(_GLYPH)]
        if _OUTLINE not in contents:
            return white(glyph)
        return np.stack((glyph, glyph, glyph, np.maximum(glyph, pixels[..., contents.index(_OUTLINE)])), -1)
    return pixels


def _outlined(values: np.ndarray) -> np.ndarray:
    """Up to half, a value is the cover of a black outline; above that, of the white glyph on top."""
    doubled = values.astype(np.int16) * 2
    grey, alpha = np.maximum(doubled - 255, 0), np.minimum(doubled + (values == 127), 255)
    return np.stack((grey, grey, grey, alpha), -1).astype(np.uint8)


def _from_distances(pixels: np.ndarray, spread: float, in_alpha: bool) -> np.ndarray:
    distances = pixels[..., 3] if in_alpha else np.median(pixels[..., :3], axis=-1)
    return white(np.rint(np.clip((distances / 255 - 0.5) * spread + 0.5, 0, 1) * 255))
