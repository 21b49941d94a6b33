"""The glyphs of a table's texts, from back to front."""

from collections.abc import Callable
from functools import partial

import numpy as np

import ecs_sprites.plugins.text.text as kernel
from ecs_sprites.assets.fonts.font import typeface_of
from ecs_sprites.assets.fonts.layout import lay_out, plain_form
from ecs_sprites.assets.fonts.typeface import Typeface
from ecs_sprites.assets.sprite import SpriteDef
from ecs_sprites.ecs import Store, Table
from ecs_sprites.plugins.text.component import Strings, Text, wording_of
from ecs_sprites.plugins.text.fonts import Fonts

SPRITE, X, Y, LETTER, INK, COLOR = range(6)
"""The columns of a glyph."""
OWN, MARKED, OUTLINE, SHADOW = range(4)
"""Its inks: where its colour comes from."""
ALIGN, OUTLINED, SHADOWED = 3, 4, 8
"""The bits of a text's style."""


class Lettering:
    """Lays out texts in the fonts that the world has now. `number_of` gives a glyph's sprite a number."""

    def __init__(self, store: Store, number_of: Callable[[SpriteDef], int]) -> None:
        self._store, self._number_of = store, number_of
        self._strings, self._fonts = store.resource(Strings), store.resource(Fonts)
        self._setters: dict[int, kernel.Typesetter] = {}

    def lay_out(self, table: Table, rows: np.ndarray, styles: np.ndarray) -> tuple[np.ndarray, ...]:
        """The glyphs of all `rows`; and for each text, its first glyph, their count, and its size."""
        known, fonts = self._strings.known, table.read(Text.font, rows).tolist()
        for key in set(fonts) - self._setters.keys():
            face = typeface_of(self._fonts.get(known.get(key, "")))
            find = partial(self._letter, face)
            self._setters[key] = kernel.Typesetter(find, face.kerning, face.line_height, face.outline_width)
        setters = list(map(self._setters.get, fonts))
        if not (table.untouched(Text.wrap) and table.untouched(Text.markup)):
            for at in np.flatnonzero((table.read(Text.wrap, rows) > 0) | table.read(Text.markup, rows)):
                setters[at] = None
        texts = [known.get(key, "") for key in table.read(Text.text, rows).tolist()]
        glyphs, starts, counts, sizes, others = kernel.lay_out_plain(texts, setters, styles)
        parts, end = [glyphs], len(glyphs)
        for at in others:
            laid, sizes[at] = self._in_full(table, int(rows[at]), int(styles[at]))
            starts[at], counts[at], end = end, len(laid), end + len(laid)
            parts.append(laid)
        return np.concatenate(parts) if parts[1:] else glyphs, starts, counts, sizes

    def _letter(self, face: Typeface, character: str, width: int) -> kernel.Letter | None:
        if (found := plain_form(face, character)) is None:
            return None
        name, form = found
        number = self._number_of(form.sprite if width < 0 else form.silhouette(width)) if form.has_ink else 0
        return kernel.Letter(name, number, form.x, form.y, form.advance)

    def _in_full(self, table: Table, row: int, style: int) -> tuple[np.ndarray, tuple[int, int]]:
        font, text, wrap, markup = wording_of(self._store, table, row)
        face, number_of = typeface_of(font), self._number_of
        forms, places, spans, size = lay_out(face, text, (style & ALIGN) / 2, wrap, markup)
        letters = np.zeros((len(forms), 6), np.int32)
        letters[:, SPRITE], letters[:, X : LETTER + 1] = [number_of(form.sprite) for form in forms], places
        width, parts = face.outline_width if style & OUTLINED else 0, []
        for ink, bit in ((SHADOW, SHADOWED), (OUTLINE, OUTLINED)):
            if style & bit:
                parts.append(letters - np.array((0, width, width, 0, 0, 0), np.int32))
                parts[-1][:, SPRITE] = [number_of(form.silhouette(width)) for form in forms]
                parts[-1][:, INK] = ink
        if spans:
            marks = np.zeros((max(spans[-1][1], places[:, 2].max(initial=0) + 1), 2), np.int32)
            for start, end, color in spans:
                marks[start:end] = MARKED, np.array(color, np.uint8).view(np.int32)[0]
            letters[:, INK:] = marks[places[:, 2]]
        if colored := [at for at, form in enumerate(forms) if form.keeps_color]:
            letters[colored, INK:] = MARKED, -1  # white
        return np.concatenate((*parts, letters)) if parts else letters, size
