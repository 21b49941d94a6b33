"""Text broken into lines, and each glyph's place."""

import math
import unicodedata
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ecs_sprites.assets.fonts.glyph import Letterform
from ecs_sprites.assets.fonts.markup import Span, letters_of
from ecs_sprites.assets.fonts.shaping import Cell, cells_of, is_shaped
from ecs_sprites.assets.fonts.typeface import Typeface

_TAB_SPACES = 4
_UNBROKEN = "\N{NO-BREAK SPACE}\N{FIGURE SPACE}\N{NARROW NO-BREAK SPACE}\N{WORD JOINER}"
_DASHES = "-\N{HYPHEN}\N{EN DASH}\N{EM DASH}"
_NEVER_FIRST = "々ー〜ぁぃぅぇぉっゃゅょァィゥェォッャュョ"
"""Besides closing punctuation, what may not start a line of Japanese."""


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
        cells, levels = cells_of(font, paragraph)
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
