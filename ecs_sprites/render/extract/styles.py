"""The blends, filters and outlines that need the longest shader, and the art that needs smaller copies."""

from __future__ import annotations

import numpy as np

from ecs_sprites.core.field import Field
from ecs_sprites.core.table import Table
from ecs_sprites.features.sprite.component import SPRITE, SpriteRef
from ecs_sprites.features.sprite.library import Library
from ecs_sprites.features.text.component import BLANK
from ecs_sprites.kernels.packing import changes
from ecs_sprites.render.attributes import FIELDS
from ecs_sprites.render.extract.source import NUMBERS, Source

_SMOOTH, _MULTIPLY = SpriteRef.filter.choices.index("smooth"), SpriteRef.blend.choices.index("multiply")
_OUTLINED = 1 << FIELDS.index(SpriteRef.outline)
_CHOOSING = 1 << FIELDS.index(SpriteRef.blend) | 1 << FIELDS.index(SpriteRef.filter) | _OUTLINED
_ALWAYS = sum(1 << place for place, field in enumerate(FIELDS) if field.drawn == "styled") & ~_OUTLINED
_WATCHED = 1 << NUMBERS["style"] | 1 << NUMBERS["sprite"] | 1 << NUMBERS["outline"]


class Styles:
    """What the rows ask for. What takes a search to find is kept, so that only changes are searched."""

    def __init__(self, library: Library) -> None:
        self.smooth: set[int] = set()
        """The numbers of the sprites that are filtered smoothly."""
        self._library, self._was_styled, self._is_styled = library, False, False

    @property
    def any(self) -> bool:
        """Whether the rows may need the longest shader."""
        return self._is_styled or self._was_styled or bool(self.smooth)

    def notice(self, sources: list[Source]) -> None:
        """Look at the polled `sources` that have changed."""
        changed, moved, used = changes(sources)
        self._is_styled = bool(used & _ALWAYS)
        if not (used & _CHOOSING and (moved or changed & _WATCHED)):
            return
        for source in sources:
            if source.used & _CHOOSING and (source.moved or source.changed & _WATCHED) and source.table.count:
                self._was_styled |= _highest(source.table, SpriteRef.blend) >= _MULTIPLY
                if source.used & _OUTLINED and not self._was_styled:  # a text's outline is only more glyphs
                    has_art = source.table.read(SPRITE) != self._library.ids.get(BLANK, -1)
                    self._was_styled = bool(source.table.read(SpriteRef.outline)[has_art, 3].any())
                if _highest(source.table, SpriteRef.filter) >= _SMOOTH:
                    is_smooth = source.table.read(SpriteRef.filter) == _SMOOTH
                    self.smooth.update(np.unique(source.whole(SPRITE)[is_smooth]).tolist())


def _highest(table: Table, field: Field) -> int:
    shared = table.uniform(field)
    return int(table.read(field).max() if shared is None else shared)
