"""Text as sprites: a table with a row for each glyph of another table's texts."""

from collections.abc import Callable
from typing import Any

import numpy as np

import ecs_sprites.plugins.text.text as kernel
from ecs_sprites.assets.sprite import Frame, SpriteDef
from ecs_sprites.ecs import Field, Store, Table, or_default
from ecs_sprites.limiting import limits
from ecs_sprites.plugins.text.component import Text
from ecs_sprites.plugins.text.fonts import Fonts
from ecs_sprites.plugins.text.lettering import Lettering
from ecs_sprites.render.attributes import FIELDS
from ecs_sprites.render.extract.extension import Extension
from ecs_sprites.render.extract.extractor import Extractor
from ecs_sprites.render.extract.source import EDITED, Source
from ecs_sprites.stage.sprite import FRAME, SpriteRef
from ecs_sprites.stage.transform import Transform

_MADE_FROM: tuple[tuple[Field, ...], ...] = (
    (),
    (SpriteRef.color, SpriteRef.outline, Text.shadow),
    (SpriteRef.anchor, Text.shadow_offset),
    (SpriteRef.crop, Text.shadow_offset),
)
"""For each field in `EDITED`, which may differ within a text. The kernel knows each by a bit."""
_SPRITE_BIT, _ALL_BITS = 1, 15
_WORDING = (SpriteRef.outline, Text.text, Text.font, Text.wrap, Text.markup, Text.align, Text.shadow)
_READ = (*EDITED, *_WORDING, Text.shadow_offset, Text.reveal)
_INHERITED = tuple(field for field in FIELDS if field not in (*EDITED, FRAME) and field.drawn != "styled")
_NOTHING = SpriteDef((Frame("nothing", np.zeros((0, 0, 4), np.uint8), (0, 0)),))
_GLYPHS_AN_EDIT = 1000
"""Sending one text by itself costs about as much as sending this many glyphs together."""


class TextExtension(Extension):
    """Shows entities' texts."""

    def __init__(self, scene: Extractor) -> None:
        super().__init__(scene)
        self._glyphs: dict[Table, Glyphs] = {}

    def extract(self) -> None:
        self.show(self.store.tables_with(Transform, Text))

    def show(self, tables: list[Table]) -> None:
        """Add the glyphs of `tables` to the frame."""
        known, self._glyphs = self._glyphs, {}
        for table in tables:
            glyphs = self._glyphs[table] = known.get(table) or Glyphs(self.store, table, self.scene.number_of)
            glyphs.update(self.scene.drawn_as(table))
            self.scene.parts[glyphs.source] = table


class Glyphs:
    """Keeps `source` in step with the texts of `table`. `number_of` gives a glyph's sprite a number.

    Each text has a run of rows, and one that changes is rewritten there if it fits.
    """

    def __init__(self, store: Store, table: Table, number_of: Callable[[SpriteDef], int]) -> None:
        self.source = Source(Table((Transform, SpriteRef)))
        self.source.table.static = table.static
        self._table, self._number_of = table, number_of
        self._store, self._fonts = store, store.resource(Fonts)
        self._blank = np.array([[number_of(_NOTHING), 0, 0, 0, 0, 0]], np.int32)
        self._rows = kernel.GlyphRows(table, self.source.table, _READ, self._blank[0, 0])
        self._watch = kernel.Watch(table, (*_READ[1:], *_INHERITED))
        self._named: Any = None
        self._epoch = -1
        self._blended: dict[Field, np.ndarray] = {}
        self._spare = False
        """Whether runs get spare rows, as they do once a text has outgrown its own."""
        self._reveals = np.zeros(0, np.float32)
        self._owners = np.zeros(0, np.intp)
        """Each glyph's text."""

    def update(self, blended: dict[Field, np.ndarray]) -> None:
        """Catch up with the table. `blended` has columns to follow in place of its own."""
        changed = self._watch.changed()
        changed.update(self._blended, blended)
        self._blended = blended
        if self._named is not self._fonts.named:
            self._named, self._epoch = self._fonts.named, -1
            self._lettering = Lettering(self._store, self._number_of)
            self._rows.hold(self._rows.runs[:0], self._blank[:0])
        if self._epoch != self._table.epoch or not (changed.isdisjoint(_WORDING) or self._edit()):
            self._rebuild()
            return
        changed.discard(Text.text)
        if not changed:
            return
        if Text.reveal in changed:
            before, self._reveals = self._reveals, np.floor(self._table.read(Text.reveal))
            self._write((self._reveals != before).nonzero()[0], _SPRITE_BIT)
        if bits := sum(1 << n for n, inputs in enumerate(_MADE_FROM) if changed.intersection(inputs)):
            self._rows.write(None, bits)
        for field in changed.intersection(_INHERITED):
            self.source.table.assign(field, None, self._inherited(field))

    def _edit(self) -> bool:
        """Rewrite the texts that have changed, and say whether they fitted."""
        keys, styles, rows = self._rows.keys()
        if not self._rows.replace(rows, keys, *self._lettering.lay_out(self._table, rows, styles[rows])):
            self._spare = True
            return False
        self._write(rows, _ALL_BITS)
        return True

    def _write(self, rows: np.ndarray, bits: int) -> None:
        are_few = len(rows) <= 1 + len(self._owners) // _GLYPHS_AN_EDIT
        self.source.edits += filter(None, self._rows.write(rows if are_few else None, bits))

    def _rebuild(self) -> None:
        table, glyphs = self._table, self.source.table
        keys, styles, changed = self._rows.keys()
        if len(changed) or len(keys) != len(self._rows.runs):
            self._arrange(keys, styles)
        self._reveals = np.floor(table.read(Text.reveal))
        self.source.owners = uids = table.uids.take(self._owners)
        values = {field: self._inherited(field) for field in _INHERITED}
        if (color := or_default(table, SpriteRef.color, None)).ndim == 1:  # so that it may stay shared
            values[SpriteRef.color] = color
        glyphs.count = 0
        glyphs.append(uids if table.uid is None else np.full(len(uids), table.uid), values)
        self._rows.write(None, _ALL_BITS)
        self._epoch, self.source.edits = table.epoch, []

    def _arrange(self, keys: np.ndarray, styles: np.ndarray) -> None:
        """Give each text a run. Only wordings that the table did not have before are laid out."""
        old, old_glyphs = self._rows.runs, self._rows.glyphs
        like, is_new = np.zeros(len(keys), np.intp), np.ones(len(keys), bool)
        if len(old):
            order = old["key"].argsort()
            like = order.take(old["key"][order].searchsorted(keys), mode="clip")
            is_new = old["key"][like] != keys
        new = is_new.nonzero()[0]
        _, firsts, which = np.unique(keys.take(new), return_index=True, return_inverse=True)
        like[new], new = len(old) + which, new.take(firsts)
        laid, firsts, counts, sizes = self._lettering.lay_out(self._table, new, styles[new])
        froms = np.concatenate((old["start"], len(old_glyphs) + firsts)).take(like)
        lengths = np.concatenate((old["length"], counts)).take(like)
        rooms = lengths + lengths // 2 + 4 if self._spare else lengths
        limits.check("entities", int(lengths.sum()), "glyphs of text")
        starts, owners = rooms.cumsum() - rooms, np.arange(len(keys)).repeat(rooms.astype(np.intp))
        places = np.arange(len(owners)) + (froms - starts).take(owners)
        if self._spare:
            places[places >= (froms + lengths).take(owners)] = -1
        runs = np.empty(len(keys), kernel.RUN)
        runs["key"], runs["start"], runs["length"], runs["room"] = keys, starts, lengths, rooms
        runs["size"] = np.concatenate((old["size"], sizes)).take(like, axis=0)
        self._rows.hold(runs, np.concatenate((old_glyphs, laid, self._blank)).take(places.astype(np.intp), 0))
        self._owners = owners

    def _inherited(self, field: Field) -> np.ndarray:
        """Each glyph's entity's value, or one for all."""
        if field in self._blended:
            return self._blended[field].take(self._owners, axis=0)
        return or_default(self._table, field, self._owners)
