"""The choices of blend and filter that need the longest shader, and the art that needs smaller copies."""

from __future__ import annotations

import numpy as np

from ecs_sprites.core.field import Field
from ecs_sprites.core.table import Table
from ecs_sprites.features.sprite.component import SPRITE, SpriteRef
from ecs_sprites.kernels.packing import changes
from ecs_sprites.render.attributes import FIELDS
from ecs_sprites.render.extract.source import NUMBERS, Source

_SMOOTH, _MULTIPLY = SpriteRef.filter.choices.index("smooth"), SpriteRef.blend.choices.index("multiply")
_CHOOSING = 1 << FIELDS.index(SpriteRef.blend) | 1 << FIELDS.index(SpriteRef.filter)
_WATCHED = 1 << NUMBERS["style"] | 1 << NUMBERS["sprite"]


class Styles:
    """What the rows have asked for so far. It only grows, so that the shader does not keep changing."""

    def __init__(self) -> None:
        self.smooth: set[int] = set()
        """The numbers of the sprites that are filtered smoothly."""
        self._mixes = False

    @property
    def any(self) -> bool:
        """Whether anything has been smooth, or multiplied or screened."""
        return self._mixes or bool(self.smooth)

    def notice(self, sources: list[Source]) -> None:
        """Look at the polled `sources` that have changed."""
        changed, moved, used = changes(sources)
        if not (used & _CHOOSING and (moved or changed & _WATCHED)):
            return
        for source in sources:
            if source.used & _CHOOSING and (source.moved or source.changed & _WATCHED) and source.table.count:
                self._mixes |= _highest(source.table, SpriteRef.blend) >= _MULTIPLY
                if _highest(source.table, SpriteRef.filter) >= _SMOOTH:
                    is_smooth = source.table.read(SpriteRef.filter) == _SMOOTH
                    self.smooth.update(np.unique(source.whole(SPRITE)[is_smooth]).tolist())


def _highest(table: Table, field: Field) -> int:
    shared = table.uniform(field)
    return int(table.read(field).max() if shared is None else shared)
