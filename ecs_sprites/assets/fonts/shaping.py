"""From a paragraph's characters to glyphs, in the order that they are read."""

import re
import unicodedata
from functools import cache
from itertools import accumulate, groupby
from typing import Any

from ecs_sprites.assets.fonts.glyph import Letterform
from ecs_sprites.assets.fonts.typeface import Typeface

Cell = tuple[int, Letterform, float, float, float, int]
"""A character's index, its glyph, the kerning before it, its advance, and its shift right and down."""

_RIGHT_TO_LEFT = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff"
_INDIC = "\u0900-\u109f\u1700-\u1a9f\u1b00-\u1c4f\ua800-\uaaff\uabc0-\uabff\U00011000-\U00011fff"
# Not compiled here, which would slow every start.
_SHAPED = f"[{_RIGHT_TO_LEFT}{_INDIC}\u200f\u202b\u202e\u2067]"
_BACKWARDS = f"[{_RIGHT_TO_LEFT}]+(?:\\W+[{_RIGHT_TO_LEFT}]+)*"
_JOINED = f"[\u0621-\u064a\u066e-\u06d3\u0700-\u08ff{_INDIC}]"
_SUBPIXELS, _MOST_RUNS = 64, 4096


def is_shaped(text: str) -> bool:
    """Whether it has letters that join, or that run from right to left."""
    return not text.isascii() and re.search(_SHAPED, text) is not None


def cells_of(font: Typeface, text: str) -> tuple[list[Cell], list[int] | None]:
    """A paragraph's glyphs; and if any may run right to left, each character's embedding level."""
    if not is_shaped(text):
        return _plain_cells(font, text, 0), None
    if _libraries() is None:
        font.warn(
            "extra", "right-to-left and joined scripts need the extra 'text' of ecs-sprites to be right"
        )
        levels = [0] * len(text)
        for match in re.finditer(_BACKWARDS, text):
            levels[match.start() : match.end()] = [1 + letter.isdigit() for letter in match[0]]
        return _plain_cells(font, text, 0), levels
    levels, cells, start = _levels(text), list[Cell](), 0
    for (level, face, script), run in groupby(_run_keys(font, text, levels)):
        end = start + len(list(run))
        part, drop = text[start:end], font.baseline - face.baseline
        if script and (shaped := _shaped(face, part, level % 2 == 1)):
            cells += [
                (start + at, form, 0, advance, right, drop - up)
                for at, number, advance, right, up in shaped
                if (form := face.numbered(number))
            ]
        else:
            cells += _plain_cells(
                font, part.translate(_mirrors()) if level % 2 else part, start, level % 2 == 0
            )
            if (joined := re.search(_JOINED, part)) and font.find(joined[0]).is_true:
                font.warn("joins", "only a TrueType or OpenType file that is not WOFF2 can join letters")
        start = end
    return cells, levels


def _plain_cells(font: Typeface, text: str, start: int, kerns: bool = True) -> list[Cell]:
    cells, known, last_face, last = [], font.shown, None, ""
    for index, character in enumerate(text, start):
        face, forms, drop, is_true = known.get(character) or font.find(character)
        if not is_true:
            lacked = f"{character!r} (U+{ord(character):04X})"
            font.warn("missing", f"a font has no glyph for {lacked}, and perhaps others; give it a fallback")
        for name, form in forms:
            kerned = kerns and face is last_face and (face.pairs or face.outlines)
            cells.append((index, form, face.kerning((last, name)) if kerned else 0, form.advance, 0.0, drop))
            last_face, last = face, name
    return cells


def _run_keys(font: Typeface, text: str, levels: list[int]) -> list[tuple[int, Typeface, str]]:
    """For each character: its level, its font, and its script if that needs shaping."""
    keys: list[tuple[int, Typeface, str]] = []
    for character, level in zip(text, levels, strict=True):
        shown, kind = font.find(character), unicodedata.category(character)
        if keys and (character in "\u200c\u200d" or (kind[0] == "M" and keys[-1][1].own(character))):
            keys.append(keys[-1])
        elif re.match(_SHAPED, character) and shown.face.own(character):
            keys.append((level, shown.face, unicodedata.name(character, "?").split()[0]))
        else:
            keys.append((level, font, ""))
    return keys


def _shaped(face: Typeface, text: str, backwards: bool) -> list[Any]:
    """In reading order, each glyph's character, its number, its advance, and its shift right and up."""
    key = "<>"[not backwards] + text
    if key in face.runs or face.outlines is None or not face.outlines.sfnt.tables:
        return face.runs.get(key, [])
    harfbuzz = _libraries()[0]
    if face.shaper is None:
        face.shaper = harfbuzz.Font(harfbuzz.Face(face.outlines.sfnt.plain()))
        face.shaper.scale = (round(face.outlines.size * _SUBPIXELS),) * 2
    buffer = harfbuzz.Buffer()
    buffer.add_codepoints([ord(character) for character in text])
    buffer.direction = "rtl" if backwards else "ltr"
    buffer.guess_segment_properties()
    harfbuzz.shape(face.shaper, buffer)
    glyphs = []
    for glyph, place in zip(buffer.glyph_infos, buffer.glyph_positions, strict=True):
        advance, right, up = (each / _SUBPIXELS for each in (place.x_advance, place.x_offset, place.y_offset))
        glyphs.append([glyph.cluster, glyph.codepoint, advance, right, round(up)])
    if len(face.runs) >= _MOST_RUNS:
        face.runs = {}
    face.runs[key] = glyphs[::-1] if backwards else glyphs
    return face.runs[key]


def _levels(text: str) -> list[int]:
    """The library gives levels only in its report, and there one for each byte."""
    text = text.encode("utf-8", "replace").decode()
    report = _libraries()[1].get_display(text, debug=True)
    levels = re.findall(r"\d+", report[report.rindex("levels: [") : report.rindex("paragraphs: [")])
    return [int(levels[end - 1]) for end in accumulate(len(character.encode()) for character in text)]


@cache
def _libraries() -> Any:
    try:
        import bidi
        import uharfbuzz
    except ImportError:
        return None
    return uharfbuzz, bidi


@cache
def _mirrors() -> dict[int, str]:
    from bidi.mirror import MIRRORED

    return str.maketrans(MIRRORED)
