"""One table's rows as attributes of the draw list, and which of them have changed."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from ecs_sprites.core.column import Column
from ecs_sprites.core.field import Field
from ecs_sprites.core.fields import Declared
from ecs_sprites.core.table import Table
from ecs_sprites.features.sprite.component import SpriteRef
from ecs_sprites.render.attributes import ATTRIBUTES, FIELDS, ITEMS, NAMES_OF, ON_SCREEN, STYLE_BITS

_NOTHING: frozenset[str] = frozenset()
_RARE = frozenset(field for field in FIELDS if field.drawn != "always")


class Source:
    """Call `poll` once a frame, with the table compacted; the other members then describe it."""

    def __init__(self, table: Table, on_screen: bool = False) -> None:
        self.table = table
        self.rows: np.ndarray | None = None
        """The rows to draw, in order, if not all."""
        self.count = 0
        self.shared: dict[str, bytes | None] = {}
        """For each attribute, the bytes of the one value that all rows have; None if they may differ."""
        self.changed: set[str] | frozenset[str] = _NOTHING
        """The attributes that may differ from the last poll's."""
        self.moved = True
        """Whether rows have come, gone or changed layer since then."""
        self.layer: int | None = 0
        """The layer of all rows; None if they differ."""
        self.rare: set[Declared] = set()
        """The fields in use that need a longer variant of the shader."""
        self.owners: np.ndarray | None = None
        """The serial of the entity that each row is a part of, if the rows are not entities."""
        self._extra_style = ON_SCREEN * on_screen
        self._blended: dict[Field, np.ndarray] = {}
        self._columns: list[Column] = []
        self._stamps: list[int] = []
        self._sparse: list[bool] = []
        self._epoch = -1

    def poll(self, blended: dict[Field, np.ndarray] | None = None) -> None:
        """Catch up with the table. `blended` has columns to draw in place of its own."""
        table = self.table
        self.moved = self._epoch != table.epoch
        if self.moved:
            columns = [table.columns[field] for field in FIELDS]
            if columns != self._columns:
                self._columns, self._stamps, self._sparse = columns, [-1] * len(FIELDS), []
        stamps = [column.stamp() if column.views else column.version for column in self._columns]
        if stamps == self._stamps and not (self.moved or blended or self._blended):
            self.changed = _NOTHING
            return
        fields = [field for field, new, old in zip(FIELDS, stamps, self._stamps, strict=True) if new != old]
        self._stamps = stamps
        if blended or self._blended:
            fields += [*self._blended, *(blended or ())]
            self._blended = blended or {}
        if self.moved:
            self._epoch, self.count = table.epoch, table.count if self.rows is None else len(self.rows)
            sparse = [column.data is None for column in self._columns]
            if sparse != self._sparse:  # a column gains its array without a new version
                fields, self._sparse = list(FIELDS), sparse
        changed: set[str] = set()
        self.changed = changed
        for field in fields:
            changed.update(NAMES_OF[field])
            if field in _RARE:
                (self.rare.discard if table.untouched(field) else self.rare.add)(field)
        for name in changed:
            self.shared[name] = self._shared(name)
        if self.moved:
            changed.update(self._varying())
        if self.moved or SpriteRef.layer in fields:
            self.moved, self.layer = True, self._one_layer()

    def show(self, rows: np.ndarray | None) -> None:
        """Draw only `rows`, or all for None."""
        if rows is not self.rows:
            self.rows, self.moved = rows, True
            self.count = self.table.count if rows is None else len(rows)
            self.changed = {*self.changed, *self._varying()}

    def read(self, field: Field) -> np.ndarray:
        """A column for the rows to draw, or its one value if it has no array."""
        data = self._blended.get(field)
        if data is None:
            column = self.table.columns[field]
            if column.data is None:
                return column.fill
            data = column.data[: self.table.count]
        return data if self.rows is None else data.take(self.rows, axis=0)

    def whole(self, field: Field) -> np.ndarray:
        """A column as it is drawn, for all the table's rows."""
        return self._blended[field] if field in self._blended else self.table.read(field)

    def values(self, name: str) -> np.ndarray:
        """An attribute, in one piece of memory: the column's own where it can be."""
        *_, fields, _, row = ATTRIBUTES[name]
        if fields[0].bits:
            return self._word(fields, self._extra_style if name == "style" else 0)
        data = self.read(fields[0])
        return data if row is None else np.ascontiguousarray(data[..., row, :])

    def items(self, name: str) -> np.ndarray:
        """Any attribute, as items of `ITEMS`: one for each row, or one for all."""
        shared = self.shared[name]
        return np.frombuffer(self.values(name) if shared is None else shared, ITEMS[name])

    def order(self) -> Any:
        """Each row's place in spawn order, or the one place of all."""
        if self.table.serial is not None:
            return self.table.serial
        serials = self.table.serials[: self.table.count]
        return serials if self.rows is None else serials.take(self.rows)

    def serials(self) -> np.ndarray:
        """The serial of each row's entity."""
        serials = self.table.serials[: self.table.count] if self.owners is None else self.owners
        return serials if self.rows is None else serials.take(self.rows)

    def _varying(self) -> list[str]:
        return [name for name, shared in self.shared.items() if shared is None]

    def _shared(self, name: str) -> bytes | None:
        for field in ATTRIBUTES[name].fields:
            if self.table.columns[field].data is not None or field in self._blended:
                return None
        return self.values(name).tobytes()

    def _word(self, fields: Iterable[Declared], common: int) -> np.ndarray:
        words = None
        for field in fields:
            value, bit = self.read(field), STYLE_BITS[field] % 32
            if not value.ndim:
                common |= (int(value) % (1 << field.bits)) << bit
                continue
            unsigned = value.view(f"u{value.itemsize}")
            part = np.multiply(unsigned, np.uint32(1 << bit), dtype=np.uint32)
            words = part if words is None else np.bitwise_or(words, part, out=words)
        if words is None:
            return np.array(common, np.uint32)
        return np.bitwise_or(words, np.uint32(common), out=words)

    def _one_layer(self) -> int | None:
        shared = self.table.uniform(SpriteRef.layer)
        if shared is not None:
            return int(shared)
        layers = self.table.read(SpriteRef.layer)
        return int(layers[0]) if len(layers) and not (layers != layers[0]).any() else None
