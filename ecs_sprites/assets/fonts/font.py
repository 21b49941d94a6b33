"""A font: glyphs as the frames of a sprite, and the laying out of text."""

from __future__ import annotations

import unicodedata
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ecs_sprites.assets.budget import FRAME_BYTES, spend
from ecs_sprites.assets.sprite import Frame, SpriteDef
from ecs_sprites.errors import InvalidValueError, SaveError
from ecs_sprites.spec import Number, String

_TAB_SPACES = 4


class Glyph(NamedTuple):
    """RGBA `pixels`, drawn `offset` from the pen at the top of the line; the pen then moves by `advance`."""

    pixels: np.ndarray
    offset: tuple[int, int]
    advance: float


class TextLayout(NamedTuple):
    """A text's glyphs: each one's frame number and top left corner, within a box of `size`."""

    frames: np.ndarray
    corners: np.ndarray
    size: tuple[int, int]


class Font:
    """Glyphs and their spacing, with no GL in it. Make one with `load_font`."""

    def __init__(self, state: Mapping[str, Any]) -> None:
        self._state = dict(state)
        """Plain data, never changed, from which the same font can be made."""
        self._numbers = {character: number for number, character in enumerate(self.characters)}
        self._metrics = np.asarray(state["metrics"]).tolist()
        self._kerning = {(int(a), int(b)): amount for a, b, amount in np.asarray(state["kerning"]).tolist()}

    @classmethod
    def _of(
        cls,
        glyphs: Mapping[str, Glyph],
        line_height: int,
        kerning: Mapping[tuple[str, str], float],
        options: Mapping[str, Any],
    ) -> Font:
        if not glyphs:
            raise InvalidValueError("the font has no characters")
        spend(sum(FRAME_BYTES + glyph.pixels.size for glyph in glyphs.values()), "the font")
        spacing, numbers = options.get("letter_spacing", 0), {c: n for n, c in enumerate(glyphs)}
        metrics = [(*g.pixels.shape[1::-1], *g.offset, g.advance + spacing) for g in glyphs.values()]
        pairs = [(numbers[a], numbers[b], by) for (a, b), by in kerning.items() if {a, b} <= numbers.keys()]
        state = {
            "characters": "".join(glyphs),
            "line_height": int(options.get("line_height", line_height)),
            "filter": options.get("filter", "nearest"),
            "metrics": np.array(metrics, np.float32),
            "kerning": np.array(pairs, np.float32).reshape(-1, 3),
            "pixels": np.concatenate([glyph.pixels.reshape(-1) for glyph in glyphs.values()]),
        }
        return cls(state)

    @classmethod
    def _checked(cls, state: Mapping[str, Any]) -> Font:
        """The font of a state that may have come from a damaged file."""
        String().check(state["characters"])
        Number(1, whole=True).check(state["line_height"])
        String(("nearest", "linear")).check(state["filter"])
        metrics, pixels = state["metrics"].astype(float), state["pixels"]
        is_sound = metrics.shape == (len(state["characters"]), 5) and (np.abs(metrics) <= 2**25).all()
        if not (is_sound and metrics[:, :2].min() >= 0 and pixels.dtype == np.uint8):
            raise SaveError("a font's measurements are damaged")
        if pixels.shape != (metrics[:, :2].astype(int).prod(axis=1).sum() * 4,):
            raise SaveError("a font's pixels do not match its measurements")
        return cls(state)

    @property
    def characters(self) -> str:
        """The characters that it has glyphs for."""
        return self._state["characters"]

    @property
    def line_height(self) -> int:
        """Pixels from the top of one line to the top of the next."""
        return self._state["line_height"]

    def measure(self, text: str) -> tuple[int, int]:
        """The width and height of `text` in pixels."""
        return self._layout(str(text)).size

    @cached_property
    def _sprite(self) -> SpriteDef:
        frames, start = [], 0
        for character, metrics in zip(self.characters, self._metrics, strict=True):
            width, height = int(metrics[0]), int(metrics[1])
            pixels = self._state["pixels"][start : start + width * height * 4].reshape(height, width, 4)
            # A clear margin lets the edges of a linearly filtered glyph fade out.
            frames.append(Frame(character, pixels, (width + 2, height + 2), (1, 1)))
            start += pixels.size
        return SpriteDef(tuple(frames), anchor="top-left", filter=self._state["filter"])

    def _layout(self, text: str, align: float = 0) -> TextLayout:
        """`align` is the share of a line's spare width that goes to its left."""
        lines = unicodedata.normalize("NFC", text).replace("\r\n", "\n").expandtabs(_TAB_SPACES).split("\n")
        placed, widths = [], []
        for line_number, line in enumerate(lines):
            pen, last = 0.0, -1
            for character in line:
                number = self._numbers.get(character)
                if number is None and (number := self._stand_in(character)) is None:
                    pen += self.line_height // 2 * (unicodedata.category(character)[0] not in "CM")
                    continue
                width, _, x, y, advance = self._metrics[number]
                pen += self._kerning.get((last, number), 0)
                if width:
                    placed.append((number, int(pen + 0.5) + x - 1, y - 1, line_number))
                pen, last = pen + advance, number
            widths.append(int(pen + 0.5))
        rows, widest = np.array(placed, np.int32).reshape(-1, 4), max(widths)
        corners = rows[:, 1:3].astype(np.float32)
        if len(lines) > 1:
            corners[:, 0] += np.floor((widest - np.array(widths)) * align)[rows[:, 3]]
            corners[:, 1] += rows[:, 3] * self.line_height
        return TextLayout(rows[:, 0], corners, (widest, len(lines) * self.line_height))

    def _stand_in(self, character: str) -> int | None:
        """The glyph for a character that has none: its other case, it without its accent, or a ``?``."""
        if unicodedata.category(character)[0] in "CM":
            return None
        bare = unicodedata.normalize("NFKD", character)[0]
        others = " " if character.isspace() else (character.swapcase(), bare, bare.swapcase(), "?")
        return next((self._numbers[other] for other in others if other in self._numbers), None)

    def __repr__(self) -> str:
        return f"<Font: {len(self.characters)} characters, lines of {self.line_height} px>"


def font_state(font: Font) -> dict[str, Any]:
    """Plain data, never changed, that `font_from` takes."""
    return font._state


def font_from(state: Mapping[str, Any]) -> Font:
    """The font of a state that may have come from a damaged file."""
    return Font._checked(state)


def lay_out(font: Font, text: str, align: float) -> tuple[SpriteDef, np.ndarray, np.ndarray, tuple[int, int]]:
    """The sprite whose frames are the font's glyphs, and the parts of the layout of `text`."""
    return font._sprite, *font._layout(text, align)


def white(alpha: np.ndarray) -> np.ndarray:
    """White RGBA pixels with that alpha, ready to be tinted."""
    pixels = np.full((*alpha.shape, 4), 255, np.uint8)
    pixels[..., 3] = alpha
    return pixels
