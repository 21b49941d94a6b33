"""Text as sprites: a table with a row for each glyph of another table's texts."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ecs_sprites.assets.fonts.font import lay_out
from ecs_sprites.assets.sprite import SpriteDef
from ecs_sprites.core.field import Field
from ecs_sprites.core.store import Store
from ecs_sprites.core.table import Table
from ecs_sprites.features.sprite.anchors import ANCHOR_PIXELS, resolve_anchors
from ecs_sprites.features.sprite.component import FRAME, SPRITE, SpriteRef
from ecs_sprites.features.text.component import Strings, Text
from ecs_sprites.features.text.fonts import Fonts
from ecs_sprites.features.transform.component import Transform
from ecs_sprites.limiting import limits
from ecs_sprites.render.attributes import FIELDS
from ecs_sprites.render.extract.source import Source

_WORDING = (Text.text, Text.font, Text.align)
_LAID_OUT = (*_WORDING, SpriteRef.anchor, SpriteRef.crop)
_INHERITED = tuple(field for field in FIELDS if field not in (SPRITE, FRAME, *_LAID_OUT))
Laid = tuple[np.ndarray, tuple[int, int, float, int]]
"""A row of frame, x and y for each glyph; and the text's width, height, alignment and sprite number."""


class Glyphs:
    """Keeps `source` in step with the texts of `table`. `number_of` gives a font's sprite a number."""

    def __init__(self, store: Store, table: Table, number_of: Callable[[SpriteDef], int]) -> None:
        self.source = Source(Table((Transform, SpriteRef)))
        self.source.table.static = table.static
        self._table, self._number_of = table, number_of
        self._fonts, self._strings = store.resource(Fonts), store.resource(Strings)
        self._named: Any = None
        self._stamps: dict[Field, int] = {}
        self._laid: dict[tuple[int, int, int], Laid] = {}
        self._owners = np.empty(0, np.intp)
        self._blended: dict[Field, np.ndarray] = {}

    def update(self, blended: dict[Field, np.ndarray] | None) -> None:
        """Catch up with the table. `blended` has columns to follow in place of its own."""
        table, old = self._table, self._stamps
        self._stamps = {f: table.stamp(f) for f in (*_LAID_OUT, *_INHERITED) if f in table.columns}
        if self._named is not self._fonts.named:
            self._named, self._laid, old = self._fonts.named, {}, {}
        changed = {field for field, stamp in self._stamps.items() if old.get(field) != stamp}
        changed.update(self._blended, blended or ())
        self._blended = blended or {}
        if not changed.isdisjoint(_LAID_OUT):
            self._lay_out()
        else:
            for field in changed:
                self.source.table.assign(field, None, self._inherited(field))

    def _inherited(self, field: Field) -> np.ndarray:
        """An entity's value for each of its glyphs, or one for all."""
        table = self._table
        if field in self._blended:
            return self._blended[field].take(self._owners, axis=0)
        if field not in table.columns:
            return field.default
        shared = table.uniform(field)
        return table.read(field, self._owners) if shared is None else shared

    def _lay_out(self) -> None:
        table, glyphs = self._table, self.source.table
        columns = [table.read(field) for field in _WORDING]
        which = np.zeros(1, np.intp)
        if table.count > 1:
            mixed = columns[0] + columns[1] * 3 + columns[2]  # they are digests, so sums differ too
            _, firsts, which = np.unique(mixed, return_index=True, return_inverse=True)
            columns = [column[firsts] for column in columns]
        wordings = zip(*(column.tolist() for column in columns), strict=True)
        self._laid = {key: self._laid.get(key) or self._lay_out_one(*key) for key in wordings}
        laid = list(self._laid.values())
        lengths = np.array([len(rows) for rows, _ in laid])
        counts = lengths.take(which)
        limits.check("entities", int(counts.sum()), "glyphs of text")
        self._owners = owners = np.arange(table.count).repeat(counts)
        rows = laid[0][0]
        if table.count > 1:
            starts = (lengths.cumsum() - lengths).take(which) - (counts.cumsum() - counts)
            rows = np.concatenate([each for each, _ in laid])
            rows = rows.take(starts.repeat(counts) + np.arange(len(owners)), axis=0)
        texts = np.array([text for _, text in laid], np.float32).take(which.take(owners), axis=0)
        values = {field: self._inherited(field) for field in _INHERITED}
        values[SPRITE], values[FRAME] = texts[:, 3].astype(np.int32), rows[:, 0].astype(np.int32)
        anchors = values[SpriteRef.anchor] = np.full((len(owners), 3), ANCHOR_PIXELS, np.float32)
        anchors[:, :2] = self._anchors(texts) - rows[:, 1:]
        if (crop := self._inherited(SpriteRef.crop)) is not SpriteRef.crop.default:
            values[SpriteRef.crop] = crop - np.pad(rows[:, 1:], ((0, 0), (0, 2)))
        self.source.owners = serials = table.serials.take(owners)
        glyphs.count = 0
        glyphs.append(serials if table.serial is None else np.full(len(owners), table.serial), values)

    def _anchors(self, texts: np.ndarray) -> np.ndarray:
        """The point of each glyph's text that is at the entity's position. A named one is a whole pixel."""
        points = np.zeros((len(texts), 2), np.float32)
        points[:, 0] = np.floor(texts[:, 0] * texts[:, 2])
        return resolve_anchors(self._inherited(SpriteRef.anchor), points, texts[:, :2], whole=True)

    def _lay_out_one(self, text: int, font_name: int, align: int) -> Laid:
        font = self._fonts.get(self._strings.known.get(font_name, ""))
        sprite, frames, corners, size = lay_out(font, self._strings.known.get(text, ""), align / 2)
        rows = np.empty((len(frames), 3), np.float32)
        rows[:, 0], rows[:, 1:] = frames, corners
        return rows, (*size, align / 2, self._number_of(sprite))
