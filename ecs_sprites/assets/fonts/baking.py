"""A TrueType font as plain pixels, so that it can be stored without its file."""

from collections.abc import Sequence
from itertools import product
from typing import Any

from ecs_sprites.assets.fonts.font import Font, font_state, packed_glyphs, typeface_of
from ecs_sprites.assets.fonts.glyph import ASCII, Glyph
from ecs_sprites.assets.fonts.layout import lay_out
from ecs_sprites.assets.fonts.typeface import Typeface

_WESTERN = "".join(map(chr, [*range(0xA0, 0x100), 0x152, 0x153, *range(0x2010, 0x2027), 0x20AC]))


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
    return {**state, **packed_glyphs(glyphs, kerning), "outlines": None, "runs": trial.runs}
