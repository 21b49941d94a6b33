"""Text as sprites: a table with a row for each glyph of another table's texts."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from ecs_sprites.assets.sprite import Frame, SpriteDef
from ecs_sprites.core.field import Field
from ecs_sprites.core.lookup import or_default
from ecs_sprites.core.store import Store
from ecs_sprites.core.table import Table
from ecs_sprites.features.sprite.anchors import ANCHOR_PIXELS, resolve_anchors
from ecs_sprites.features.sprite.component import FRAME, SPRITE, SpriteRef
from ecs_sprites.features.text.component import Text, wording_keys
from ecs_sprites.features.text.fonts import Fonts
from ecs_sprites.features.transform.component import Transform
from ecs_sprites.limiting import limits
from ecs_sprites.render.attributes import FIELDS
from ecs_sprites.render.extract import lettering
from ecs_sprites.render.extract.source import Source

_MADE_FROM: dict[Field, tuple[Field, ...]] = {
    SPRITE: (),
    SpriteRef.anchor: (SpriteRef.anchor, Text.shadow_offset),
    SpriteRef.crop: (SpriteRef.crop, Text.shadow_offset),
    SpriteRef.color: (SpriteRef.color, SpriteRef.outline, Text.shadow),
}
OWN_FIELDS = tuple(_MADE_FROM)
"""What may differ among the glyphs of one text."""
_WORDING = (Text.text, Text.font, Text.align, Text.wrap, Text.markup, SpriteRef.outline, Text.shadow)
_INHERITED = tuple(field for field in FIELDS if field not in (*OWN_FIELDS, FRAME) and field.drawn != "styled")
_WATCHED = (*_WORDING, Text.reveal, Text.shadow_offset, *OWN_FIELDS[1:], *_INHERITED)
_NOTHING = SpriteDef((Frame("nothing", np.zeros((0, 0, 4), np.uint8), (0, 0)),))
_GLYPHS_AN_EDIT = 1000
"""Rewriting one text in place costs about as much as rebuilding this many glyphs."""


class Glyphs:
    """Keeps `source` in step with the texts of `table`. `number_of` gives a glyph's sprite a number.

    Each text has a run of rows, and one that changes is rewritten there if it fits.
    """

    def __init__(self, store: Store, table: Table, number_of: Callable[[SpriteDef], int]) -> None:
        self.source = Source(Table((Transform, SpriteRef)))
        self.source.table.static = table.static
        self.edits: list[range] = []
        """Runs whose `OWN_FIELDS` have changed with no new stamp. Whoever passes them on empties it."""
        self._table, self._number_of = table, number_of
        self._store, self._fonts = store, store.resource(Fonts)
        self._named: Any = None
        self._stamps: dict[Field, int] = {}
        self._epoch = -1
        self._blended: dict[Field, np.ndarray] = {}
        self._spare = False
        """Whether runs get spare rows, as they do once a text has outgrown its own."""
        # For each text: a digest of all that its layout depends on, its run, and its width and height.
        self._keys = self._starts = self._lengths = self._rooms = np.zeros(0, np.int64)
        self._sizes = np.zeros((0, 2), np.float32)
        self._reveals, self._styles = np.zeros(0, np.float32), np.zeros(0, np.uint8)
        # For each glyph: its text, and its columns.
        self._owners = np.zeros(0, np.intp)
        self._glyphs = np.zeros((0, 6), np.int32)
        self._blank = np.array([[number_of(_NOTHING), 0, 0, 0, 0, 0]], np.int32)
        self._has_inks = False

    def update(self, blended: dict[Field, np.ndarray] | None) -> None:
        """Catch up with the table. `blended` has columns to follow in place of its own."""
        table, old = self._table, self._stamps
        self._stamps = {field: table.stamp(field) for field in _WATCHED if field in table.columns}
        changed = {field for field, stamp in self._stamps.items() if old.get(field) != stamp}
        changed.update(self._blended, blended or ())
        self._blended = blended or {}
        if self._named is not self._fonts.named:
            self._named, self._keys, self._epoch = self._fonts.named, self._keys[:0], -1
            self._lettering = lettering.Lettering(self._store, self._number_of)
        if self._epoch != table.epoch or not (changed.isdisjoint(_WORDING) or self._edit()):
            self._rebuild()
            return
        made = [field for field, inputs in _MADE_FROM.items() if not changed.isdisjoint(inputs)]
        if Text.reveal in changed and not self._reveal():
            made.append(SPRITE)
        values = {field: self._inherited(field, self._owners) for field in changed if field in _INHERITED}
        for field, value in (values | self._own_values(slice(None), made)).items():
            self.source.table.assign(field, None, value)

    def _current_keys(self) -> np.ndarray:
        table = self._table
        outlined, shadowed = (or_default(table, field, None)[..., 3] > 0 for field in _WORDING[-2:])
        inks = outlined * lettering.OUTLINED + shadowed * lettering.SHADOWED
        self._styles = (np.minimum(table.read(Text.align), 2) + inks).astype(np.uint8)
        return wording_keys(table) + self._styles

    def _are_few(self, rows: np.ndarray) -> bool:
        return len(rows) <= 1 + len(self._owners) // _GLYPHS_AN_EDIT

    def _edit(self) -> bool:
        """Rewrite the texts that have changed, and say whether that was possible."""
        keys = self._current_keys()
        rows = (keys != self._keys).nonzero()[0]
        if not self._are_few(rows):
            return False
        glyphs, *texts = self._lay_out(rows)
        for row, first, count, size in zip(rows.tolist(), *texts, strict=True):
            laid = glyphs[first : first + count]
            start, room = int(self._starts[row]), int(self._rooms[row])
            if len(laid) > room:
                self._spare = True
                return False
            self._keys[row], self._lengths[row], self._sizes[row] = keys[row], len(laid), size
            self._glyphs[start : start + len(laid)] = laid
            self._glyphs[start + len(laid) : start + room] = self._blank
            self._rewrite(row, OWN_FIELDS)
        return True

    def _reveal(self) -> bool:
        """Rewrite the texts that show another number of letters, if they are few."""
        before, self._reveals = self._reveals, np.floor(self._table.read(Text.reveal))
        rows = (self._reveals != before).nonzero()[0]
        for row in rows.tolist() if self._are_few(rows) else ():
            self._rewrite(row, (SPRITE,))
        return self._are_few(rows)

    def _rewrite(self, row: int, fields: Collection[Field]) -> None:
        glyphs, run = (
            self.source.table,
            slice(int(self._starts[row]), int(self._starts[row] + self._rooms[row])),
        )
        if run.stop > run.start:
            for field, value in self._own_values(run, fields).items():
                if glyphs.uniform(field) is None:
                    glyphs.read(field)[run] = value  # a stamp would have the whole column uploaded
                else:
                    glyphs.assign(field, run, value)
            self.edits.append(range(run.start, run.stop))

    def _rebuild(self) -> None:
        table, glyphs, keys = self._table, self.source.table, self._current_keys()
        if not np.array_equal(keys, self._keys) or not len(keys):
            self._arrange(keys)
        values = {field: self._inherited(field, self._owners) for field in _INHERITED}
        values |= self._own_values(slice(None), OWN_FIELDS)
        self._reveals = np.floor(table.read(Text.reveal))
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
        laid, firsts, counts, sizes = self._lay_out(new.take(firsts))
        pool = np.concatenate((self._glyphs, laid, self._blank))
        froms = np.concatenate((self._starts[:known], len(self._glyphs) + firsts)).take(like)
        lengths = np.concatenate((self._lengths[:known], counts)).take(like)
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

    def _own_values(self, run: slice, fields: Collection[Field]) -> dict[Field, np.ndarray]:
        glyphs, owners = self._glyphs[run], self._owners[run]
        values: dict[Field, np.ndarray] = {}
        if SPRITE in fields:
            values[SPRITE] = glyphs[:, lettering.SPRITE]
            if not self._table.untouched(Text.reveal):
                shown = glyphs[:, lettering.LETTER] + 1 <= self._inherited(Text.reveal, owners)
                values[SPRITE] = np.where(shown, values[SPRITE], self._blank[0, lettering.SPRITE])
        if SpriteRef.color in fields:
            values[SpriteRef.color] = self._colors(glyphs, owners)
        if SpriteRef.anchor in fields or SpriteRef.crop in fields:
            sizes, corners = (
                self._sizes.take(owners, axis=0),
                glyphs[:, lettering.X : lettering.Y + 1].astype(np.float32),
            )
            if self._has_inks:
                shadows = (glyphs[:, lettering.INK] == lettering.SHADOW).nonzero()[0]
                corners[shadows] += self._inherited(Text.shadow_offset, owners.take(shadows))
            points = np.zeros((len(owners), 2), np.float32)
            points[:, 0] = np.floor(sizes[:, 0] * self._inherited(Text.align, owners) / 2)
            anchors = values[SpriteRef.anchor] = np.full((len(owners), 3), ANCHOR_PIXELS, np.float32)
            given, crop = (self._inherited(field, owners) for field in (SpriteRef.anchor, SpriteRef.crop))
            anchors[:, :2] = resolve_anchors(given, points, sizes, whole=True) - corners
            if crop is not SpriteRef.crop.default:
                crop = crop - np.pad(corners, ((0, 0), (0, 2)))
            values[SpriteRef.crop] = crop
        return values

    def _colors(self, glyphs: np.ndarray, owners: np.ndarray) -> np.ndarray:
        """Markup, outline and shadow take the place of the entity's colour, and fade with its alpha."""
        own = self._inherited(SpriteRef.color, owners)
        if not self._has_inks:
            return own
        outline, shadow = (self._inherited(field, owners) for field in (SpriteRef.outline, Text.shadow))
        words = [np.ascontiguousarray(each).view(np.int32)[..., 0] for each in (own, outline, shadow)]
        inks = glyphs[:, lettering.INK]
        colors = inks.choose((words[0], glyphs[:, lettering.COLOR], *words[1:])).view(np.uint8).reshape(-1, 4)
        faded = (colors[:, 3].astype(np.uint16) * own[..., 3] + 127) // 255
        colors[:, 3] = np.where(inks == lettering.OWN, colors[:, 3], faded)
        return colors

    def _lay_out(self, rows: np.ndarray) -> tuple[np.ndarray, ...]:
        laid = self._lettering.lay_out(self._table, rows, self._styles.take(rows))
        self._has_inks = self._has_inks or bool(laid[0][:, lettering.INK].any())
        return laid
