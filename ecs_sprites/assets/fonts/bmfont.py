"""AngelCode BMFont files in their four forms, and what the channels of their pages mean."""

import re
import struct
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ecs_sprites.assets.budget import afford, spend
from ecs_sprites.assets.decoding import read_image
from ecs_sprites.assets.files import decode_text, parse_json, parse_xml, read_text, warn
from ecs_sprites.assets.fonts.font import Font, make_font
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
Records = Iterator[tuple[str, Mapping[str, Any]]]
_CHAR_KEYS = ("id", "x", "y", "width", "height", "xoffset", "yoffset", "xadvance", "page", "chnl")
_PAIR = re.compile(r'(?<![^\s"])(\w+)[ \t]*=(?:[ \t]*(?:"([^"]*)"|(?!\w+[ \t]*=)(\S+)))?')
_LETTER = r"""\b(?:letter|char)="(?:"|[^"]{1,12})"(?=[\s/>]|$)"""
"""A note of the character that some tools add, with no escapes."""
_BARE_FILE = re.compile(r'\bfile=([^"\s][^"=]*\.\w+)\s*$')
_COMMON = ("lineheight", "base", "alphachnl", "redchnl", "greenchnl", "bluechnl")


def read_bmfont(data: bytes, file: Location, keys: Mapping[str, Any]) -> Font:
    """The font, with the page images that lie beside `file`."""
    try:
        tagged = defaultdict(list)
        for tag, values in _records(data, file):
            tagged[tag.lower()].append({key.lower(): value for key, value in values.items()})
        if "common" not in tagged:
            raise FileError("not a BMFont file: it has no common line")
        common, info = tagged["common"][0], next(iter(tagged["info"]), {})
        line_height, base = _whole(common["lineheight"]), _whole(common.get("base", 0))
        contents = [_whole(common.get(f"{name}chnl", 0)) for name in ("red", "green", "blue", "alpha")]
        spread = _spread(tagged["distancefield"][0]) if "distancefield" in tagged else 0
        names = {_whole(each.get("id", 0)): str(each["file"]) for each in tagged["page"]}
        filled = (dict.fromkeys(_CHAR_KEYS[5:], 0) | each for each in tagged["char"])
        chars = [[_whole(each[key]) for key in _CHAR_KEYS] for each in filled]
        pairs = [[_whole(each[key]) for key in ("first", "second", "amount")] for each in tagged["kerning"]]
    except KeyError as error:
        raise FileError(f"a line of the font lacks {error.args[0].replace('lineh', 'lineH')}") from None
    except (ValueError, TypeError, AttributeError, OverflowError, struct.error) as error:
        raise FileError(f"the font is damaged: {error}") from None
    area = sum(abs(char[3] * char[4]) for char in chars)
    limits.check("total_pixels", area, "pixels in a font")
    afford(4 * area, "the font")
    pages = {number: _page(file, name, number) for number, name in names.items()}
    spelt, glyphs = _characters([char[0] for char in chars], info), {}
    for code, x, y, width, height, left, top, advance, page, channel in chars:
        if code not in spelt:
            continue  # -1 is the generator's glyph for a missing character
        if page not in pages:
            raise FileError(f"character {code} is on page {page}, which the font does not list")
        whole, has_alpha, is_grey = pages[page]
        pixels = whole[y : y + height, x : x + width]
        is_outside = min(x, y) < 0 or pixels.shape[:2] != (height, width)
        if min(width, height) < 0 or (width and height and is_outside):
            size = f"{whole.shape[1]}x{whole.shape[0]}"
            raise FileError(f"character {code}, {width}x{height} at {x}, {y}, is outside its {size} page")
        if not pixels.size:
            pixels = pixels[:0, :0]
        elif spread:
            pixels = _from_distances(pixels, spread, in_alpha=has_alpha and is_grey)
        elif channel in _CHANNELS or (is_grey and not has_alpha and whole[0, 0, 3] == 255):
            # A packed page has glyphs in each channel. An 8-bit one's grey is what alpha would hold.
            index = _CHANNELS.get(channel, 0)
            pixels = (_outlined if _BOTH in (contents[3], contents[index]) else white)(pixels[..., index])
        else:
            pixels = _from_channels(pixels, contents, has_alpha)
        glyphs[spelt[code]] = Glyph(pixels, (left, top), advance)
    kerning = {(spelt[a], spelt[b]): float(amount) for a, b, amount in pairs if a in spelt and b in spelt}
    options = {"filter": "linear", **keys} if spread else keys
    more = {"baseline": base} if base > 0 else {}
    return make_font(glyphs, max(line_height, 1), kerning, options, **more)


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


def is_bmfont(data: bytes) -> bool:
    """Whether `data` starts as one of the forms does."""
    start = data[:200].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    if start.startswith(b"{"):
        return b'"chars"' in data or b'"glyphs"' in data
    return bool(re.match(rb"BMF|info\s|common\s|<\?xml|<font", start))


def _records(data: bytes, file: Location) -> Records:
    """The tagged records of any form."""
    if data.startswith(b"BMF"):
        return _binary(data)
    text = decode_text(data).lstrip()
    if text.startswith("<"):
        root = parse_xml(re.sub(_LETTER.encode(), b"", data), file)
        return ((element.tag, element.attrib) for element in root.iter())
    return _json(parse_json(text, file)) if text.startswith("{") else _lines(text)


def _lines(text: str) -> Records:
    for line in filter(str.strip, text.split("\n")):
        values = {key: quoted or bare for key, quoted, bare in _PAIR.findall(re.sub(_LETTER, "", line))}
        if line.startswith("page") and (name := _BARE_FILE.search(line)):
            values["file"] = name[1]
        yield line.split()[0], values


def _json(document: Any) -> Records:
    if "glyphs" in document and "atlas" in document:
        raise FileError("is in msdf-atlas-gen's own form, which is not supported; export a BMFont file")
    yield from ((tag, document[tag]) for tag in ("info", "common", "distanceField") if tag in document)
    yield from (("page", {"id": n, "file": name}) for n, name in enumerate(document.get("pages", ())))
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
            is_unicode = int(flags & 0x42 > 0)  # tools count the bits from either end
            yield "info", {"unicode": is_unicode, "charset": charset}
        elif kind == 2:
            values = struct.unpack_from("<HH7x4B", block.ljust(15, b"\0"))
            yield "common", dict(zip(_COMMON, values, strict=True))
        elif kind == 3:
            for number, name in enumerate(block.rstrip(b"\0").split(b"\0")):
                yield "page", {"id": number, "file": decode_text(name)}
        elif kind == 4:
            for values in struct.iter_unpack("<I4H3h2B", block):
                yield "char", dict(zip(_CHAR_KEYS, values, strict=True))
        elif kind == 5:
            for first, second, amount in struct.iter_unpack("<IIh", block):
                yield "kerning", {"first": first, "second": second, "amount": amount}
