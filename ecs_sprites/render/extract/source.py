"""One table's rows as attributes of the draw list, and which of them have changed."""

import numpy as np

from ecs_sprites.ecs.field import Field
from ecs_sprites.ecs.table import Table
from ecs_sprites.kernels.packing import Recipe, SourceMemory, gather
from ecs_sprites.render.attributes import ATTRIBUTES, FIELDS, ITEMS, ON_SCREEN, STYLE_BITS
from ecs_sprites.stage.sprite import SPRITE, SpriteRef

EDITED = (SPRITE, SpriteRef.color, SpriteRef.anchor, SpriteRef.crop)
"""The fields that a source's `edits` are of. Each is an attribute of its own."""
NUMBERS = {name: number for number, name in enumerate(ATTRIBUTES)}
"""Each attribute's number, which is also its bit in a set of them."""
_COLUMNS = {
    name: each.fields[0]
    for name, each in ATTRIBUTES.items()
    if each.row is None and len(each.fields) == 1 and not each.fields[0].bits
}
"""The attributes that are just a field's column."""
_RECIPE = Recipe(
    FIELDS,
    [item.itemsize for item in ITEMS.values()],
    [
        (
            NUMBERS[name],
            FIELDS.index(field),
            (each.row or 0) * each.item.itemsize,
            min(field.default.nbytes, each.item.itemsize),
            STYLE_BITS[field] % 32 if field.bits else sum(f.default.nbytes for f in each.fields[:place]),
            field.bits,
        )
        for name, each in ATTRIBUTES.items()
        for place, field in enumerate(each.fields)
    ],
    FIELDS.index(SpriteRef.layer),
    NUMBERS["style"],
)


class Source(SourceMemory):
    """Call `poll` once a frame, with the table compacted; the other members then describe it."""

    table: Table

    def __init__(self, table: Table, on_screen: bool = False) -> None:
        super().__init__(_RECIPE, table, ON_SCREEN * on_screen)
        self.edits: list[range] = []
        """Runs of rows that have been changed with no new revision. Whoever passes them on empties it."""

    def whole(self, field: Field) -> np.ndarray:
        """A column as it is drawn, for all the table's rows."""
        return self.blended[field] if field in self.blended else self.table.read(field)

    def values(self, name: str) -> np.ndarray:
        """An attribute that is not shared, in one piece of memory: the column's own where it can be."""
        if self.rows is None and name in _COLUMNS:
            return self.whole(_COLUMNS[name])
        return gather([self], NUMBERS[name], np.empty(self.count, ITEMS[name]))

    def uids(self) -> np.ndarray:
        """The uid of each row's entity."""
        uids = self.table.uids[: self.table.count] if self.owners is None else self.owners
        return uids if self.rows is None else uids.take(self.rows)
