"""A font, and its state: plain data that a saved world can hold, with or without its TrueType file."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from ecs_sprites.assets.budget import FRAME_BYTES, spend
from ecs_sprites.assets.fonts.glyph import ASCII, Glyph
from ecs_sprites.assets.fonts.layout import lay_out
from ecs_sprites.assets.fonts.typeface import Typeface
from ecs_sprites.ecs import Pair
from ecs_sprites.errors import InvalidValueError, SaveError
from ecs_sprites.spec import Flag, ListOf, Number, String

SIZE, LETTER_SPACING, OUTLINE_WIDTH = Number(1, 1024), Number(-1024, 1024), Number(1, 16, whole=True)
MOST_FALLBACKS = 64
Kerning = Mapping[tuple[str, str], float]
_MOST_SIZES, _LONGEST_KEPT = 32768, 200
_WESTERN = "".join(map(chr, [*range(0xA0, 0x100), 0x152, 0x153, *range(0x2010, 0x2027), 0x20AC]))


class Font:
    """Glyphs and their spacing, with no GL in it. Make one with `load_font`."""

    def __init__(self, state: Mapping[str, Any]) -> None:
        self._state = dict(state)
        """Plain data, never changed, from which the same font can be made."""
        self._typeface = Typeface(state)
        self._sizes: dict[tuple[str, float, bool], Pair[int]] = {}

    @property
    def characters(self) -> str:
        """The characters that it or its fallbacks have glyphs for."""
        states = (self._state, *self._state.get("fallbacks", ()))
        found = "".join(state["characters"] for state in states)
        for face in (self._typeface, *self._typeface.fallbacks):
            if face.outlines is not None:
                listed = face.outlines.sfnt.numbers or filter(face.own, map(chr, range(0xA0, 0x460)))
                found += "".join(character for character in listed if character >= " ")
        return "".join(dict.fromkeys(found))

    @property
    def line_height(self) -> int:
        """Pixels from the top of one line to the top of the next."""
        return self._state["line_height"]

    def measure(self, text: str, *, wrap: float | None = None, markup: bool = False) -> Pair[int]:
        """The width and height of `text` in pixels. `wrap` and `markup` are as for `Text`."""
        key = (str(text), wrap or 0, markup)
        if (size := self._sizes.get(key)) is None:
            Number(0).check(key[1], ("wrap",))
            size = Pair(lay_out(self._typeface, key[0], 0, key[1], markup).size)
            if len(key[0]) <= _LONGEST_KEPT:
                self._sizes = self._sizes if len(self._sizes) < _MOST_SIZES else {}
                self._sizes[key] = size
        return size

    def __reduce__(self) -> tuple[Any, ...]:
        return Font, (self._state,)

    def __repr__(self) -> str:
        return f"<Font: {len(self.characters)} characters, lines of {self.line_height} px>"


def make_font(
    glyphs: Mapping[str, Glyph], line_height: int, kerning: Kerning, options: Mapping[str, Any], **more: Any
) -> Font:
    """A font of `glyphs`, with the `options` that all fonts take. `more` goes into its state as it is."""
    if not glyphs:
        raise InvalidValueError("the font has no characters")
    spend(sum(FRAME_BYTES + glyph.pixels.size for glyph in glyphs.values()), "the font")
    spacing = options.get("letter_spacing", 0)
    state = {
        **_packed_glyphs({c: g._replace(advance=g.advance + spacing) for c, g in glyphs.items()}, kerning),
        "line_height": int(options.get("line_height", line_height)),
        "filter": options.get("filter", "nearest"),
        "letter_spacing": float(spacing),
        "outline_width": int(options.get("outline_width", 1)),
    }
    return Font(state | more)


def _packed_glyphs(glyphs: Mapping[str, Glyph], kerning: Kerning) -> dict[str, Any]:
    """The part of a font's state that holds its glyphs."""
    numbers = {character: number for number, character in enumerate(glyphs)}
    pairs = [(numbers[a], numbers[b], by) for (a, b), by in kerning.items() if {a, b} <= numbers.keys()]
    metrics = [(*glyph.pixels.shape[1::-1], *glyph.offset, glyph.advance) for glyph in glyphs.values()]
    return {
        "characters": "".join(glyphs),
        "metrics": np.array(metrics, np.float32),
        "kerning": np.array(pairs, float).reshape(-1, 3),
        "pixels": np.concatenate([glyph.pixels.reshape(-1) for glyph in glyphs.values()]),
    }


def typeface_of(font: Font) -> Typeface:
    """What `lay_out` takes."""
    return font._typeface


def with_fallbacks(font: Font, others: Sequence[Font]) -> Font:
    """`font`, with what it lacks taken from the first of `others`, or of their fallbacks, that has it."""
    states = [state for other in others for state in (other._state, *other._state.get("fallbacks", ()))]
    if len(states) > MOST_FALLBACKS:
        raise InvalidValueError(f"a font can have {MOST_FALLBACKS} fallbacks in all", key=("fallback",))
    spend(sum(FRAME_BYTES * len(state["characters"]) for state in states), "the font")
    return Font({**font._state, "fallbacks": [{**state, "fallbacks": []} for state in states]})


def font_state(font: Font) -> dict[str, Any]:
    """Plain data, never changed, that `font_from` takes."""
    return font._state


def font_from(state: Mapping[str, Any]) -> Font:
    """The font of a state that may have come from a damaged file."""
    fallbacks = state.get("fallbacks", ())
    if len(fallbacks) > MOST_FALLBACKS or any(each.get("fallbacks") for each in fallbacks):
        raise SaveError("a font's fallbacks are damaged")
    for each in (state, *fallbacks):
        _check(each)
    return Font(state)


def _check(state: Mapping[str, Any]) -> None:
    String().check(state["characters"])
    Number(1, 2**25, whole=True).check(state["line_height"])
    String(("nearest", "linear")).check(state["filter"])
    Number(-(2**25), 2**25, whole=True).check(state.get("baseline", 0))
    LETTER_SPACING.check(state.get("letter_spacing", 0))
    OUTLINE_WIDTH.check(state.get("outline_width", 1))
    if source := state.get("outlines"):
        SIZE.check(source["size"])
        Flag().check(source["antialias"])
    for key, glyphs in state.get("runs", {}).items():
        for at, number, advance, right, up in glyphs:
            Number(0, len(key) - 2, whole=True).check(at)
            Number(0, 0xFFFF, whole=True).check(number)
            ListOf(Number(-(2**25), 2**25)).check([advance, right, up])
    metrics, pixels, count = state["metrics"].astype(float), state["pixels"], len(state["characters"])
    is_sound = metrics.shape == (count, 5) and (np.abs(metrics) <= 2**25).all()
    is_sound = is_sound and (np.abs(state["kerning"]) <= (count - 1, count - 1, 2**25)).all()
    if not (is_sound and metrics[:, :2].min() >= 0 and pixels.dtype == np.uint8):
        raise SaveError("a font's measurements are damaged")
    if pixels.shape != (metrics[:, :2].astype(int).prod(axis=1).sum() * 4,):
        raise SaveError("a font's pixels do not match its measurements")


def has_file(font: Font) -> bool:
    """Whether it, or a fallback, draws its glyphs from a TrueType file."""
    face = typeface_of(font)
    return any(each.outlines for each in (face, *face.fallbacks))


def is_baked(font: Font) -> bool:
    """Whether it came from `baked`, and so may lack glyphs that the real font has."""
    return bool(font_state(font).get("baked"))


def baked(font: Font, texts: Sequence[str]) -> dict[str, Any]:
    """The font's state with no file in it. It draws `texts`, and the characters shown so far, as it did."""
    state, real = font_state(font), typeface_of(font)
    if not has_file(font):
        return state
    trial = Typeface(state, quiet=True)  # a new one, which has no trace of texts that are gone
    for character in (*_WESTERN, *list(real.shown)):
        trial.find(character)
    for text, markup in product(texts, (False, True)):
        lay_out(trial, text, markup=markup)
    states = (state, *state.get("fallbacks", ()))
    first, *others = map(_with_pixels, states, (trial, *trial.fallbacks), (real, *real.fallbacks))
    return {**first, "fallbacks": others, "baked": True}


def _with_pixels(state: dict[str, Any], trial: Typeface, real: Typeface) -> dict[str, Any]:
    if trial.outlines is None:
        return state
    glyphs = {key: Glyph(form.pixels, (form.x, form.y), form.advance) for key, form in trial.glyphs().items()}
    kerning = {pair: by for pair in (*product(ASCII, repeat=2), *trial.pairs) if (by := real.kerning(pair))}
    return {**state, **_packed_glyphs(glyphs, kerning), "outlines": None, "runs": trial.runs}
