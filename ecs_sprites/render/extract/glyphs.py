"""Text as sprites: a table with a row for each glyph of another table's texts."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ecs_sprites.assets.fonts.font import lay_out
from ecs_sprites.assets.sprite import Frame, SpriteDef
from ecs_sprites.core.field import Field
from ecs_sprites.core.lookup import or_default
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

OWN_FIELDS = (SPRITE, FRAME, SpriteRef.anchor, SpriteRef.crop)
"""What differs among the glyphs of one text."""
_WORDING = (Text.text, Text.font, Text.align)
_INHERITED = tuple(field for field in FIELDS if field not in (*OWN_FIELDS, SpriteRef.outline))
_WATCHED = (*_WORDING, SpriteRef.anchor, SpriteRef.crop, *_INHERITED)
_NOTHING = SpriteDef((Frame("nothing", np.zeros((0, 0, 4), np.uint8), (0, 0)),))
_GLYPHS_AN_EDIT = 1000
"""Rewriting one text in place costs about as much as rebuilding this many glyphs."""


class Glyphs:
    """Keeps `source` in step with the texts of `table`. `number_of` gives a font's sprite a number.

    Each text has a run of rows, and one that changes is rewritten there if it fits.
    """

    def __init__(self, store: Store, table: Table, number_of: Callable[[SpriteDef], int]) -> None:
        self.source = Source(Table((Transform, SpriteRef)))
        self.source.table.static = table.static
        self.edits: list[range] = []
        """Runs whose `OWN_FIELDS` have changed with no new stamp. Whoever passes them on empties it."""
        self._table, self._number_of = table, number_of
        self._fonts, self._strings = store.resource(Fonts), store.resource(Strings)
        self._named: Any = None
        self._stamps: dict[Field, int] = {}
        self._epoch = -1
        self._blended: dict[Field, np.ndarray] = {}
        self._spare = False
        """Whether runs get spare rows, as they do once a text has outgrown its own."""
        # For each text: a digest of all that its layout depends on, its run, and its width and height.
        self._keys = self._starts = self._lengths = self._rooms = np.zeros(0, np.int64)
        self._sizes = np.zeros((0, 2), np.float32)
        # For each glyph: its text, and its sprite, frame, x and y.
        self._owners = np.zeros(0, np.intp)
        self._glyphs = np.zeros((0, 4), np.int32)
        self._blank = np.array([[number_of(_NOTHING), 0, 0, 0]], np.int32)

    def update(self, blended: dict[Field, np.ndarray] | None) -> None:
        """Catch up with the table. `blended` has columns to follow in place of its own."""
        table, old = self._table, self._stamps
        self._stamps = {field: table.stamp(field) for field in _WATCHED if field in table.columns}
        changed = {field for field, stamp in self._stamps.items() if old.get(field) != stamp}
        changed.update(self._blended, blended or ())
        self._blended = blended or {}
        if self._named is not self._fonts.named:
            self._named, self._keys, self._epoch = self._fonts.named, self._keys[:0], -1
        if self._epoch != table.epoch or not (changed.isdisjoint(_WORDING) or self._edit()):
            self._rebuild()
            return
        values = {field: self._inherited(field, self._owners) for field in changed if field in _INHERITED}
        if not changed.isdisjoint(OWN_FIELDS):
            values |= self._own_values(slice(None))
        for field, value in values.items():
            self.source.table.assign(field, None, value)

    def _current_keys(self) -> np.ndarray:
        texts, fonts, aligns = (self._table.read(field) for field in _WORDING)
        return texts + fonts * 3 + aligns  # they are digests, so sums differ too

    def _edit(self) -> bool:
        """Rewrite the texts that have changed, and say whether that was possible."""
        keys, glyphs = self._current_keys(), self.source.table
        rows = (keys != self._keys).nonzero()[0]
        if len(rows) > 1 + glyphs.count // _GLYPHS_AN_EDIT:
            return False
        for row in rows.tolist():
            laid, size = self._lay_out(row)
            start, room = int(self._starts[row]), int(self._rooms[row])
            if len(laid) > room:
                self._spare = True
                return False
            self._keys[row], self._lengths[row], self._sizes[row] = keys[row], len(laid), size
            if room:
                run = slice(start, start + room)
                self._glyphs[run] = self._blank
                self._glyphs[start : start + len(laid)] = laid
                for field, value in self._own_values(run).items():
                    if glyphs.uniform(field) is None:
                        glyphs.read(field)[run] = value  # a stamp would have the whole column uploaded
                    else:
                        glyphs.assign(field, run, value)
                self.edits.append(range(start, start + room))
        return True

    def _rebuild(self) -> None:
        table, glyphs, keys = self._table, self.source.table, self._current_keys()
        if not np.array_equal(keys, self._keys) or not len(keys):
            self._arrange(keys)
        values = {field: self._inherited(field, self._owners) for field in _INHERITED}
        values |= self._own_values(slice(None))
        self.source.owners = serials = table.serials.take(self._owners)
        glyphs.count = 0
        glyphs.append(serials if table.serial is None else np.full(len(serials), table.serial), values)
        self._epoch, self.edits = table.epoch, []

    def _arrange(self, keys: np.ndarray) -> None:
        """Give each text a run. Only wordings that the table did not have before are laid out."""
        known, like, is_new = len(self._keys), np.zeros(len(keys), np.intp), np.ones(len(keys), bool)
        if known:
            order = self._keys.argsort()
            like = order.take(self._keys.take(order).searchsorted(keys), mode="clip")
            is_new = self._keys.take(like) != keys
        new = is_new.nonzero()[0]
        _, firsts, which = np.unique(keys.take(new), return_index=True, return_inverse=True)
        like[new] = known + which
        laid = [self._lay_out(row) for row in new.take(firsts).tolist()]
        counts = np.array([len(rows) for rows, _ in laid], np.int64)
        pool = np.concatenate([self._glyphs, *(rows for rows, _ in laid), self._blank])
        froms = np.concatenate((self._starts[:known], len(self._glyphs) + counts.cumsum() - counts)).take(
            like
        )
        lengths = np.concatenate((self._lengths[:known], counts)).take(like)
        sizes = np.array([size for _, size in laid], np.float32).reshape(-1, 2)
        rooms = lengths + lengths // 2 + 4 if self._spare else lengths.copy()
        limits.check("entities", int(lengths.sum()), "glyphs of text")
        starts, owners = rooms.cumsum() - rooms, np.arange(len(keys)).repeat(rooms)
        places = np.arange(len(owners)) + (froms - starts).take(owners)
        if self._spare:
            places[places >= (froms + lengths).take(owners)] = -1
        self._sizes = np.concatenate((self._sizes[:known], sizes)).take(like, axis=0)
        self._keys, self._starts, self._lengths, self._rooms = keys, starts, lengths, rooms
        self._owners, self._glyphs = owners, pool.take(places, axis=0)

    def _inherited(self, field: Field, rows: np.ndarray) -> np.ndarray:
        """The value of each of the entities `rows`, or one for all."""
        if field in self._blended:
            return self._blended[field].take(rows, axis=0)
        return or_default(self._table, field, rows)

    def _own_values(self, run: slice) -> dict[Field, np.ndarray]:
        glyphs, owners = self._glyphs[run], self._owners[run]
        sizes, corners = self._sizes.take(owners, axis=0), glyphs[:, 2:].astype(np.float32)
        points = np.zeros((len(owners), 2), np.float32)
        points[:, 0] = np.floor(sizes[:, 0] * self._inherited(Text.align, owners) / 2)
        anchors = np.full((len(owners), 3), ANCHOR_PIXELS, np.float32)
        given, crop = (self._inherited(field, owners) for field in (SpriteRef.anchor, SpriteRef.crop))
        anchors[:, :2] = resolve_anchors(given, points, sizes, whole=True) - corners
        if crop is not SpriteRef.crop.default:
            crop = crop - np.pad(corners, ((0, 0), (0, 2)))
        return {SPRITE: glyphs[:, 0], FRAME: glyphs[:, 1], SpriteRef.anchor: anchors, SpriteRef.crop: crop}

    def _lay_out(self, row: int) -> tuple[np.ndarray, tuple[int, int]]:
        text, font_name, align = (int(self._table.cell(field, row)) for field in _WORDING)
        font = self._fonts.get(self._strings.known.get(font_name, ""))
        sprite, frames, corners, size = lay_out(font, self._strings.known.get(text, ""), align / 2)
        rows = np.empty((len(frames), 4), np.int32)
        rows[:, 0], rows[:, 1], rows[:, 2:] = self._number_of(sprite), frames, corners
        return rows, size
