"""Which glyphs a font shows for each character, and how they are spaced."""

from __future__ import annotations

import unicodedata
import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from ecs_sprites.assets.fonts.glyph import FIRST_NUMBERED, Glyph, Letterform
from ecs_sprites.errors import EcsSpritesWarning

_SAME_MEANING = ("<compat", "<wide", "<narrow", "<small", "<initial", "<medial", "<final", "<isolated")
"""The decompositions that change only a character's look; not so that of a fraction or a power."""
_PLAIN_FORMS = {
    **dict.fromkeys("\u2018\u2019\u201a\u201b\u2032\u02bc\u02b9\xb4", "'"),
    **dict.fromkeys("\u201c\u201d\u201e\u201f\u2033\u02ba\xab\xbb", '"'),
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2212\u2043", "-"),
    **dict.fromkeys("\u2014\u2015", "--"),
    **dict.fromkeys("\u2022\u25e6\u2217", "*"),
    **dict.fromkeys("\u2044\u2215", "/"),
    **{"\u2039": "<", "\u203a": ">", "\u2190": "<-", "\u2192": "->"},
    **{"\xd7": "x", "\xa9": "(C)", "\xae": "(R)"},
}
"""What was typed, for the quotes, dashes and signs that word processors put in its place."""
_MOST_KEPT = 2**16


class Shown(NamedTuple):
    """What is drawn for a character: glyphs of `face`, `drop` pixels lower to share the baseline."""

    face: Typeface
    forms: tuple[tuple[str, Letterform], ...]
    """Each with the character that it is the glyph of."""
    drop: int = 0
    is_true: bool = True
    """False if the character is shown less than fully."""


class Typeface:
    """The workings of a `Font`, made from its state."""

    def __init__(self, state: Mapping[str, Any], *, quiet: bool = False) -> None:
        characters, self.line_height = state["characters"], state["line_height"]
        self.outline_width: int = state.get("outline_width", 1)
        self.fallbacks = [Typeface(each) for each in state.get("fallbacks", ())]
        self.outlines = None
        if source := state.get("outlines"):
            from ecs_sprites.assets.fonts.outlines import Outlines  # only such a font needs Pillow

            self.outlines = Outlines(source["file"].tobytes(), source["size"], source["antialias"])
        self.shown: dict[str, Shown] = {}
        """What `find` has found."""
        self.pairs = {(characters[int(a)], characters[int(b)]): by for a, b, by in state["kerning"].tolist()}
        self._quiet, self._warned = quiet, set[str]()
        self.shaper: Any = None
        self.runs: dict[str, list[Any]] = dict(state.get("runs", ()))
        """Shaped runs of text, which stand in for the shaper in a font that was saved without its file."""
        self._is_colored = bool(state.get("colored"))
        self._filter, self._spacing = state["filter"], state.get("letter_spacing", 0)
        self._forms: dict[str | int, Letterform | None] = {}
        start, metrics = 0, state["metrics"].tolist()
        for character, (width, height, x, y, advance) in zip(characters, metrics, strict=True):
            end = start + int(width) * int(height) * 4
            pixels, start = state["pixels"][start:end].reshape(int(height), int(width), 4), end
            glyph = Glyph(pixels, (int(x), int(y)), advance)
            self._forms[character] = Letterform(glyph, self._filter, self._is_colored)
        self.baseline: int = state["baseline"] if "baseline" in state else self._foot()

    def own(self, character: str) -> Letterform | None:
        """This font's glyph for `character`."""
        if self.outlines is None or character in self._forms:
            return self._forms.get(character)
        return self._draw(character, self.outlines.glyph)

    def numbered(self, number: int) -> Letterform | None:
        """The glyph that has `number` in the font's file."""
        if self.outlines is None:
            return self._forms.get(chr(FIRST_NUMBERED + number))
        return self._forms[number] if number in self._forms else self._draw(number, self.outlines.numbered)

    def glyphs(self) -> dict[str, Letterform]:
        """Those that it has drawn so far. One that goes by its number has a private character."""
        return {k if isinstance(k, str) else chr(FIRST_NUMBERED + k): v for k, v in self._forms.items() if v}

    def kerning(self, pair: tuple[str, str]) -> float:
        """Pixels to add between two characters."""
        amount = self.pairs.get(pair)
        if amount is None and self.outlines is not None:
            if len(self.pairs) > _MOST_KEPT:
                self.pairs = {}
            amount = self.pairs[pair] = self.outlines.sfnt.kerning(*pair) * self.outlines.size
        return amount or 0

    def find(self, character: str) -> Shown:
        """A glyph of this font or a fallback; or else some that mean the same, or a question mark."""
        if character not in self.shown:
            self.shown[character] = self._spelt(character) or self._stand_in(character)
        return self.shown[character]

    def warn(self, topic: str, message: str) -> None:
        """Warn, once for each `topic`."""
        if not self._quiet and topic not in self._warned:
            self._warned.add(topic)
            warnings.warn(message, EcsSpritesWarning, stacklevel=2)

    def _draw(self, key: Any, draw: Callable[[Any], Glyph | None]) -> Letterform | None:
        form = None
        with suppress(OSError):  # a damaged glyph is a missing one
            if (glyph := draw(key)) is not None:
                advance = glyph.advance + self._spacing * (glyph.advance > 0)
                form = Letterform(glyph._replace(advance=advance), self._filter, self._is_colored)
        self._forms[key] = form
        return form

    def _spelt(self, characters: str) -> Shown | None:
        for face in (self, *self.fallbacks):
            forms = tuple((each, form) for each in characters if (form := face.own(each)))
            if len(forms) == len(characters):
                return Shown(face, forms, self.baseline - face.baseline)
        return None

    def _stand_in(self, character: str) -> Shown:
        kind, name = unicodedata.category(character), unicodedata.name(character, "")
        if kind in ("Cc", "Cf") or "VARIATION SELECTOR" in name:
            return Shown(self, ())
        if unicodedata.combining(character) >= 10:  # an accent; the lower classes make another letter or sign
            return Shown(self, (), is_true=False)
        same, bare = [" " if character.isspace() else _PLAIN_FORMS.get(character, character)], ""
        if unicodedata.decomposition(character).startswith(_SAME_MEANING) and kind != "Sk":
            same.append(unicodedata.normalize("NFKC", character))
        elif kind[0] == "L" and (name.startswith(("LATIN", "GREEK")) or name.endswith("LETTER IO")):
            bare = unicodedata.normalize("NFD", character)[0]
        if len(character.swapcase()) == 1 and character != "\N{MICRO SIGN}":
            same.append(character.swapcase())
        for others in (*same, *([] if character.isspace() else filter(None, (bare, bare.swapcase(), "?")))):
            if shown := self._spelt(others):
                return shown._replace(is_true=others in same)
        gap = Letterform(Glyph(np.zeros((0, 0, 4), np.uint8), (0, 0), self.line_height // 2), self._filter)
        return Shown(self, (("", gap),), is_true=character.isspace())

    def _foot(self) -> int:
        """The baseline of a font that does not say: where its letters stand."""
        for form in filter(None, map(self._forms.get, "HAxa0")):
            if len(rows := form.pixels[..., 3].nonzero()[0]):
                return form.y + int(rows[-1]) + 1
        return self.line_height
