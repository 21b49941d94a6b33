"""The four forms of a BMFont file, as tagged records whose keys are in lower case."""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator, Mapping
from typing import Any

from ecs_sprites.assets.files import decode_text, parse_json, parse_xml
from ecs_sprites.assets.paths import Location
from ecs_sprites.errors import FileError

Records = Iterator[tuple[str, Mapping[str, Any]]]
CHAR_KEYS = ("id", "x", "y", "width", "height", "xoffset", "yoffset", "xadvance", "page", "chnl")
_PAIR = re.compile(r'(?<![^\s"])(\w+)[ \t]*=(?:[ \t]*(?:"([^"]*)"|(?!\w+[ \t]*=)(\S+)))?')
_LETTER = r"""\b(?:letter|char)="(?:"|[^"]{1,12})"(?=[\s/>]|$)"""
"""A note of the character that some tools add, with no escapes."""
_BARE_FILE = re.compile(r'\bfile=([^"\s][^"=]*\.\w+)\s*$')
_COMMON = ("lineheight", "base", "alphachnl", "redchnl", "greenchnl", "bluechnl")


def is_bmfont(data: bytes) -> bool:
    """Whether `data` starts as one of the forms does."""
    start = data[:200].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    if start.startswith(b"{"):
        return b'"chars"' in data or b'"glyphs"' in data
    return bool(re.match(rb"BMF|info\s|common\s|<\?xml|<font", start))


def records_of(data: bytes, file: Location) -> Records:
    """The records of any form."""
    if data.startswith(b"BMF"):
        yield from _binary(data)
        return
    text = decode_text(data).lstrip()
    if text.startswith("{"):
        records = _json(parse_json(text, file))
    elif text.startswith("<"):
        root = parse_xml(re.sub(_LETTER.encode(), b"", data), file)
        records = ((element.tag, element.attrib) for element in root.iter())
    else:
        records = _lines(text)
    for tag, values in records:
        yield tag.lower(), {key.lower(): value for key, value in values.items()}


def _lines(text: str) -> Records:
    for line in filter(str.strip, re.split(r"[\r\n]", text)):
        values = {key: quoted or bare for key, quoted, bare in _PAIR.findall(re.sub(_LETTER, "", line))}
        if line.startswith("page") and (name := _BARE_FILE.search(line)):
            values["file"] = name[1]
        yield line.split()[0], values


def _json(document: Any) -> Records:
    if "glyphs" in document and "atlas" in document:
        raise FileError("is in msdf-atlas-gen's own form, which is not supported; export a BMFont file")
    yield from ((tag, document[tag]) for tag in ("info", "common", "distanceField") if tag in document)
    yield from (
        ("page", {"id": number, "file": name}) for number, name in enumerate(document.get("pages", ()))
    )
    yield from (("char", values) for values in document.get("chars", ()))
    yield from (("kerning", values) for values in document.get("kernings", ()))


def _binary(data: bytes) -> Records:
    if data[3:4] != b"\3":
        raise FileError("only version 3 of the binary BMFont form is supported")
    start = 4
    while start < len(data):
        kind, size = struct.unpack_from("<BI", data, start)
        block, start = data[start + 5 : start + 5 + size], start + 5 + size
        if len(block) < size:
            raise ValueError("it ends early")
        if kind == 1:
            flags, charset = struct.unpack_from("<2xBB", block)
            yield (
                "info",
                {"unicode": int(flags & 0x42 > 0), "charset": charset},
            )  # tools count from either end
        elif kind == 2:
            yield (
                "common",
                dict(zip(_COMMON, struct.unpack_from("<HH7x4B", block.ljust(15, b"\0")), strict=True)),
            )
        elif kind == 3:
            for number, name in enumerate(block.rstrip(b"\0").split(b"\0")):
                yield "page", {"id": number, "file": decode_text(name)}
        elif kind == 4:
            for values in struct.iter_unpack("<I4H3h2B", block):
                yield "char", dict(zip(CHAR_KEYS, values, strict=True))
        elif kind == 5:
            for first, second, amount in struct.iter_unpack("<IIh", block):
                yield "kerning", {"first": first, "second": second, "amount": amount}
