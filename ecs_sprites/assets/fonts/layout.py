"""Laying out text: its markup, its glyphs in reading order, its lines, and each glyph's place."""

import math
import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import accumulate, groupby
from typing import Any, NamedTuple

import numpy as np

from ecs_sprites.assets.fonts.glyph import Letterform
from ecs_sprites.assets.fonts.typeface import Typeface
from ecs_sprites.colors import Rgba, parse_color
from ecs_sprites.errors import InvalidValueError

_TAB_SPACES = 4
_UNBROKEN = "\N{NO-BREAK SPACE}\N{FIGURE SPACE}\N{NARROW NO-BREAK SPACE}\N{WORD JOINER}"
_DASHES = "-\N{HYPHEN}\N{EN DASH}\N{EM DASH}"
_NEVER_FIRST = "々ー〜ぁぃぅぇぉっゃゅょァィゥェォッャュョ"
"""Besides closing punctuation, what may not start a line of Japanese."""
# The patterns are not compiled here, which would slow the first text of every game.
_TAG = r"(\[\[|\[/color\]|\[color=[^\[\]\n]{1,40}\])"
Span = tuple[int, int, Rgba]
"""The first letter, the one after the last, and their colour."""
Cell = tuple[int, Letterform, float, float, float, int]
"""A character's index, its glyph, the kerning before it, its advance, and its shift right and down."""

_RIGHT_TO_LEFT = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff"
_INDIC = "\u0900-\u109f\u1700-\u1a9f\u1b00-\u1c4f\ua800-\uaaff\uabc0-\uabff\U00011000-\U00011fff"
_SHAPED = f"[{_RIGHT_TO_LEFT}{_INDIC}\u200f\u202b\u202e\u2067]"
_BACKWARDS = f"[{_RIGHT_TO_LEFT}]+(?:\\W+[{_RIGHT_TO_LEFT}]+)*"
_JOINED = f"[\u0621-\u064a\u066e-\u06d3\u0700-\u08ff{_INDIC}]"
_SUBPIXELS, _MOST_RUNS = 64, 4096


class TextLayout(NamedTuple):
    """A text's glyphs that have ink, within a box of `size`."""

    forms: list[Letterform]
    places: np.ndarray
    """For each: the x and y of its sprite's corner, and the index of its letter."""
    spans: list[Span]
    size: tuple[int, int]


def lay_out(font: Typeface, text: str, align: float = 0, wrap: float = 0, markup: bool = False) -> TextLayout:
    """`align` is the share of a line's spare width that goes to its left. No line is wider than a `wrap`."""
    text, spans = letters_of(text, markup)
    forms: list[Letterform] = []
    places: list[int] = []
    widths, ends, start = list[int](), [], 0
    for written in text.split("\n"):
        paragraph, letters = _spread(written, start)
        cells, levels = _cells_of(font, paragraph)
        for line in _lines(cells, paragraph, wrap) if wrap > 0 else (cells,):
            pen, top = -line[0][2] if line else 0, len(widths) * font.line_height - 1
            for index, form, kerning, advance, right, down in _as_seen(line, levels) if levels else line:
                pen += kerning
                if form.has_ink:
                    forms.append(form)
                    places += int(pen + right + 0.5) + form.x - 1, top + form.y + down, letters[index]
                pen += advance
            widths.append(int(pen + 0.5))
            ends.append(len(forms))
        start += len(written) + 1
    rows, widest = np.array(places, np.int64).reshape(-1, 3), max(widths)
    if align and len(widths) > 1:
        shifts = np.array([math.floor((widest - width) * align) for width in widths])
        rows[:, 0] += shifts.repeat(np.diff(ends, prepend=0))
    return TextLayout(forms, rows, spans, (widest, len(widths) * font.line_height))


def plain_form(font: Typeface, character: str) -> tuple[str, Letterform] | None:
    """The one glyph of a character that looks the same in any company, and the name that it is kerned by."""
    is_jamo = "\u1100" <= character <= "\u11ff"
    if character < " " or is_jamo or _is_mark(character) or is_shaped(character):
        return None
    face, forms, _, is_true = font.find(character)
    is_plain = is_true and face is font and len(forms) == 1 and unicodedata.is_normalized("NFC", character)
    return forms[0] if is_plain and not forms[0][1].keeps_color else None


def _spread(text: str, start: int) -> tuple[str, range | list[int]]:
    """A paragraph with spaces for its tabs, and the letter of each character. A mark's is its base's."""
    if text.isascii() and "\t" not in text:
        return text, range(start, start + len(text))
    characters, letters = list[str](), list[int]()
    for letter, character in enumerate(text, start):
        count = _TAB_SPACES - len(characters) % _TAB_SPACES if character == "\t" else 1
        characters += character.replace("\t", " ") * count
        letters += [letters[-1] if letters and _is_mark(character) else letter] * count
    return "".join(characters), letters


def _lines(cells: list[Cell], text: str, wrap: float) -> Iterator[list[Cell]]:
    """Each line takes the words that fit. A word that fits no line is cut, and spaces at a break vanish."""
    start = 0
    while True:
        pen, word, letter, end = -cells[start][2] if cells else 0, 0, 0, len(cells)
        has_ink = False
        for at in range(start, len(cells)):
            index, _, kerning, advance, _, _ = cells[at]
            pen += kerning + advance
            if _is_space(text[index]):
                continue
            if has_ink and index != cells[at - 1][0] and not _is_mark(text[index]):
                letter, word = at, at if _may_break(text, index) else word
            has_ink = True
            if letter and int(pen + 0.5) > wrap:
                end = word or letter
                break
        last = end
        while last > start and _is_space(text[cells[last - 1][0]]) and int(pen + 0.5) > wrap:
            last -= 1
        yield cells[start:last]
        if end == len(cells):
            return
        start = end


def _may_break(text: str, index: int) -> bool:
    """Whether a line may start at `index`, which is not 0."""
    before, after = text[index - 1], text[index]
    if _is_space(before) or before == "\N{ZERO WIDTH SPACE}":
        return True
    if before in _DASHES:
        return index > 1 and text[index - 2].isalnum() and after.isalpha()
    if not (_is_ideographic(before) or _is_ideographic(after)) or before in _UNBROKEN:
        return False
    closes = unicodedata.category(after) in ("Pe", "Pf", "Po") or after in _NEVER_FIRST + _UNBROKEN
    return not closes and unicodedata.category(before) not in ("Ps", "Pi")


def _as_seen(line: list[Cell], levels: list[int]) -> list[Cell]:
    """A line from left to right: each run at or above a level is reversed, from the highest level down."""
    for level in range(max((levels[cell[0]] for cell in line), default=0), 0, -1):
        is_turned = [levels[cell[0]] >= level for cell in line]
        runs = groupby(range(len(line)), is_turned.__getitem__)
        line = [line[at] for turned, run in runs for at in sorted(run, reverse=turned)]
    return line


def _is_space(character: str) -> bool:
    return character.isspace() and character not in _UNBROKEN


def _is_mark(character: str) -> bool:
    return character >= "\u0300" and unicodedata.category(character)[0] == "M"


def _is_ideographic(character: str) -> bool:
    """Whether it is of Chinese or Japanese, which have no spaces. Korean has them."""
    is_wide = character >= "\u2e80" and unicodedata.east_asian_width(character) in "WF"
    return is_wide and not "\uac00" <= character <= "\ud7a3"


def letters_of(text: str, markup: bool) -> tuple[str, list[Span]]:
    """The letters to show, and those in ``[color=red]...[/color]``. ``[[`` is a bracket; other tags stay."""
    if not markup:
        return _composed(text), []
    pieces, spans, colors, at = [], [], list[Rgba](), 0
    for index, piece in enumerate(re.split(_TAG, text)):
        if index % 2:
            if piece == "[/color]" and colors:
                colors.pop()
                continue
            if piece.startswith("[color=") and (color := _color(piece[7:-1])):
                colors.append(color)
                continue
            piece = "[" if piece == "[[" else piece
        pieces.append(_composed(piece))
        if colors:
            spans.append((at, at + len(pieces[-1]), colors[-1]))
        at += len(pieces[-1])
    return "".join(pieces), spans


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\r\n", "\n")


def _color(name: str) -> Rgba | None:
    try:
        return parse_color(name.strip(" '\""))
    except InvalidValueError:
        return None


def is_shaped(text: str) -> bool:
    """Whether it has letters that join, or that run from right to left."""
    return not text.isascii() and re.search(_SHAPED, text) is not None


def _cells_of(font: Typeface, text: str) -> tuple[list[Cell], list[int] | None]:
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
