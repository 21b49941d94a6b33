"""The rows that need the longest shader, and the art that needs smaller copies."""

import numpy as np

from ecs_sprites.ecs.lookup import values
from ecs_sprites.render.attributes import FIELDS
from ecs_sprites.render.draw_list import DrawList
from ecs_sprites.render.extract.source import NUMBERS, Source
from ecs_sprites.stage.sprite import BLANK, SPRITE, Library, SpriteRef

_SMOOTH, _MULTIPLY = SpriteRef.filter.choices.index("smooth"), SpriteRef.blend.choices.index("multiply")
_FILTERED = 1 << FIELDS.index(SpriteRef.filter)
_STYLING = _FILTERED | sum(
    1 << FIELDS.index(field)
    for field in (SpriteRef.blend, SpriteRef.outline, SpriteRef.size, SpriteRef.shape)
)
_CHOSEN = 1 << NUMBERS["style"] | 1 << NUMBERS["sprite"]
_WATCHED = _CHOSEN | 1 << NUMBERS["outline"] | 1 << NUMBERS["form"]
_LEAST_GAP, _MOST_GAPS = 256, 16
"""Fewer plain rows than that are not worth two more draw calls; nor are more gaps than that."""


class Styles:
    """What the rows ask for. What takes a search to find is kept, so that only changes are searched."""

    def __init__(self, library: Library) -> None:
        self.smooth: set[int] = set()
        """The numbers of the sprites that are filtered smoothly."""
        self._library, self._smooth_count = library, 0
        self._styled: dict[Source, np.ndarray] = {}
        self._most_pixels = self._measured = 0

    def find_smooth(self, sources: list[Source]) -> None:
        """Look for the smooth filter in the polled `sources` that have changed."""
        for source in sources:
            if source.used & _FILTERED and (source.moved or source.changed & _CHOSEN):
                is_smooth = source.table.read(SpriteRef.filter) == _SMOOTH
                if is_smooth.any():
                    self.smooth.update(np.unique(source.whole(SPRITE)[is_smooth]).tolist())

    def find_runs(self, rows: DrawList) -> list[range]:
        """A few parts of the list that hold every row that needs the longest shader. Call it every frame."""
        known, self._styled = self._styled, {}
        if not (rows.used & _STYLING or self.smooth):
            return []
        if self._smooth_count != len(self.smooth):
            known, self._smooth_count = {}, len(self.smooth)
        for source in rows.sources:
            if source.count and (source.used & _STYLING or self.smooth):
                # Glyphs are rewritten with no new revision.
                is_stale = source.moved or source.changed & _WATCHED or source.owners is not None
                self._styled[source] = (
                    self._search(source) if is_stale or source not in known else known[source]
                )
        places = np.sort(rows.places_of(self._styled))
        if not len(places):
            return []
        gaps = np.diff(places) - 1
        cuts = np.flatnonzero(gaps >= _LEAST_GAP)
        cuts = np.sort(cuts[gaps[cuts].argsort(kind="stable")[-_MOST_GAPS:]])
        least, first, end = 1 if self._has_backdrops() else _LEAST_GAP, int(places[0]), int(places[-1]) + 1
        after = rows.start_of(2**15) - end  # the overlays are not worth a call
        starts = [first if first >= least else 0, *places[cuts + 1].tolist()]
        stops = [*(places[cuts] + 1).tolist(), end if after >= least else rows.count]
        return list(map(range, starts, stops))

    def _has_backdrops(self) -> bool:
        """Whether a single row may fill the window. Then a few at the list's ends are worth a draw call."""
        sizes = [sprite.frames[0].size for sprite in self._library.sprites[self._measured :]]
        self._most_pixels = max([self._most_pixels, *(min(x, 1024) * min(y, 1024) for x, y in sizes)])
        self._measured += len(sizes)
        return self._most_pixels >= 2**18

    def _search(self, source: Source) -> np.ndarray:
        """Which of the rows that a source draws need it."""
        table, rows = source.table, source.rows
        sprites = source.whole(SPRITE) if rows is None else source.whole(SPRITE)[rows]
        size = values(table, SpriteRef.size, rows)
        needs = (values(table, SpriteRef.blend, rows) >= _MULTIPLY) | (
            values(table, SpriteRef.shape, rows) > 0
        )
        needs = needs | ~(np.isnan(size[..., 0]) & np.isnan(size[..., 1]))
        if not table.untouched(SpriteRef.outline):  # a text's outline is only more glyphs
            has_art = sprites != self._library.ids.get(BLANK, -1)
            needs = needs | (has_art & (values(table, SpriteRef.outline, rows)[..., 3] > 0))
        if self.smooth:
            needs = needs | np.isin(sprites, list(self.smooth))
        return np.flatnonzero(np.broadcast_to(needs, source.count))
