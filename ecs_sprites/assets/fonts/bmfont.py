"""AngelCode BMFont files, in their text, XML and binary forms."""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ecs_sprites.assets.budget import afford, spend
from ecs_sprites.assets.files import decode_text, parse_xml, warn
from ecs_sprites.assets.fonts.font import Font, Glyph, white
from ecs_sprites.assets.images import read_image
from ecs_sprites.assets.paths import Location, find, resolve
from ecs_sprites.errors import FileError
from ecs_sprites.limiting import limits

Records = Iterator[tuple[str, Mapping[str, Any]]]
_PAIR = re.compile(r'(?<!\S)(\w+)=(?:"([^"]*)"|(\S*))')
_CHAR = ("id", "x", "y", "width", "height", "xoffset", "yoffset", "xadvance", "page", "chnl")
_CHANNELS = {1: 2, 2: 1, 4: 0, 8: 3}


def is_bmfont(data: bytes) -> bool:
    """Whether `data` starts as one of the three forms does."""
    start = data[:200].removeprefix(b"\xef\xbb\xbf").lstrip()
    return start.startswith((b"BMF", b"info ", b"common ", b"<?xml", b"<font"))


def read_bmfont(data: bytes, file: Location, keys: Mapping[str, Any]) -> Font:
    """The font, with the page images that lie beside `file`."""
    try:
        records = list(_binary(data) if data.startswith(b"BMF") else _written(data, file))
        common = next((values for tag, values in records if tag == "common"), None)
        if common is None:
            raise FileError("not a BMFont file: it has no common line")
        line_height = _whole(common["lineHeight"])
        names = {_whole(values["id"]): values["file"] for tag, values in records if tag == "page"}
        chars = [
            [_whole(values[key] if key in _CHAR[:5] else values.get(key, 0)) for key in _CHAR]
            for tag, values in records
            if tag == "char"
        ]
        kerning = {
            (chr(_whole(values["first"])), chr(_whole(values["second"]))): float(_whole(values["amount"]))
            for tag, values in records
            if tag == "kerning"
        }
    except KeyError as error:
        raise FileError(f"a line of the font lacks {error.args[0]}") from None
    except (ValueError, OverflowError, struct.error) as error:
        raise FileError(f"the font is damaged: {error}") from None
    area = sum(abs(char[3] * char[4]) for char in chars)
    limits.check("total_pixels", area, "pixels in a font")
    afford(4 * area, "the font")
    pages = {number: _page(file, name) for number, name in names.items()}
    glyphs = {}
    for code, x, y, width, height, left, top, advance, page, channel in chars:
        if not 0 <= code < 0x110000 or 0xD800 <= code < 0xE000:
            continue  # -1 is the generator's glyph for a missing character
        if page not in pages:
            raise FileError(f"character {code} is on page {page}, which the font does not list")
        pixels = pages[page][y : y + height, x : x + width]
        if min(x, y, width, height) < 0 or (width and height and pixels.shape[:2] != (height, width)):
            size = f"{pages[page].shape[1]}x{pages[page].shape[0]}"
            raise FileError(f"character {code}, {width}x{height} at {x}, {y}, is outside its {size} page")
        pixels = white(pixels[..., _CHANNELS[channel]]) if channel in _CHANNELS else pixels
        glyphs[chr(code)] = Glyph(pixels if pixels.size else pixels[:0, :0], (left, top), advance)
    return Font._of(glyphs, max(line_height, 1), kerning, keys)


def _whole(value: Any) -> int:
    number = round(float(value))
    if abs(number) > 2**24 and number != 2**32 - 1:
        raise ValueError(f"{value} is too large")
    return -1 if number == 2**32 - 1 else number


def _page(file: Location, name: str) -> np.ndarray:
    bare = re.split(r"[\\/]", name)[-1]
    found = find(file.parent, name) if not re.match(r"[A-Za-z]:|[\\/]", name) else None
    if found is None:
        found = resolve(file.parent, bare)
        warn(file, f"there is no page {name}; using {bare} beside it")
    pixels = read_image(found)
    # An 8-bit page has no alpha: its grey level is the coverage.
    is_mask = pixels[..., 3].min() == 255 and (pixels[..., 1:3] == pixels[..., :1]).all()
    spend(pixels.size if is_mask else 0, "the font's pages")
    return white(pixels[..., 0]) if is_mask else pixels


def _written(data: bytes, file: Location) -> Records:
    text = decode_text(data)
    if text.lstrip().startswith("<"):
        yield from ((element.tag, element.attrib) for element in parse_xml(data, file).iter())
        return
    for line in filter(str.strip, text.split("\n")):
        yield line.split()[0], {key: quoted or bare for key, quoted, bare in _PAIR.findall(line)}


def _binary(data: bytes) -> Records:
    if data[3:4] != b"\3":
        raise FileError("only version 3 of the binary BMFont form is supported")
    start = 4
    while start < len(data):
        kind, size = struct.unpack_from("<BI", data, start)
        block, start = data[start + 5 : start + 5 + size], start + 5 + size
        if len(block) < size:
            raise ValueError("it ends early")
        if kind == 2:
            yield "common", {"lineHeight": struct.unpack_from("<H", block)[0]}
        elif kind == 3:
            for number, name in enumerate(block.rstrip(b"\0").split(b"\0")):
                yield "page", {"id": number, "file": decode_text(name)}
        elif kind == 4:
            for values in struct.iter_unpack("<I4H3h2B", block):
                yield "char", dict(zip(_CHAR, values, strict=True))
        elif kind == 5:
            for first, second, amount in struct.iter_unpack("<IIh", block):
                yield "kerning", {"first": first, "second": second, "amount": amount}
