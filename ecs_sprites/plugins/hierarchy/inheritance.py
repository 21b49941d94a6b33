"""What a child takes from its ancestors when it is drawn or picked: being hidden, and its y in a sort."""

from __future__ import annotations

from collections.abc import Collection, Mapping

import numpy as np

import ecs_sprites.kernels.hierarchy as kernel
from ecs_sprites.ecs.lookup import or_default
from ecs_sprites.ecs.store import Store
from ecs_sprites.ecs.table import Table
from ecs_sprites.kernels.tables import touched
from ecs_sprites.plugins.hierarchy.component import Attachment
from ecs_sprites.plugins.hierarchy.system import FIELDS
from ecs_sprites.plugins.sprite.component import SpriteRef
from ecs_sprites.plugins.transform.component import Transform


class Inheritance:
    """Call `update`, and then ask about the world as it was at that moment. It changes nothing."""

    def __init__(self, store: Store) -> None:
        self._store, self._kernel = store, kernel.Placer(FIELDS, None)
        self._positions: Mapping[Table, np.ndarray] = {}
        self.looks: dict[Table, np.ndarray] = {}
        """The kernel's `LOOK` of each row in the tables of children; empty if none inherits anything."""
        self.visible: dict[Table, np.ndarray] = {}
        """Whether each row is shown, for the tables of children in which some are not."""

    def update(self, y_sorted: Collection[int], positions: Mapping[Table, np.ndarray]) -> None:
        """`y_sorted` are numbers of layers. `positions` are drawn in place of some tables' own."""
        self._positions, self.looks, self.visible = positions, {}, {}
        if not (tables := self._store.tables_with(Attachment, Transform)):
            return
        hiding = touched(self._store.tables_with(SpriteRef), SpriteRef.visible)
        hides = any(table.derive("hides", (SpriteRef.visible,), _hides) for table in hiding)
        if hides or (y_sorted and any(_may_be_on(table, y_sorted) for table in tables)):
            self.looks = self._kernel.looks(tables, self._store.tables, positions)
        for table, looks in self.looks.items() if hides else ():
            if not looks["is_shown"].all():
                self.visible[table] = looks["is_shown"].copy()

    def shown(self, table: Table, rows: np.ndarray | None) -> np.ndarray:
        """Whether each of `rows` (None for all) and its ancestors are visible; or one value for all."""
        if table not in self.visible:
            return or_default(table, SpriteRef.visible, rows)
        return self.visible[table] if rows is None else self.visible[table].take(rows)

    def sort_keys(self, table: Table, rows: np.ndarray | None) -> tuple[np.ndarray, np.ndarray | None]:
        """The y by which each of `rows` is sorted; and for children, what decides ties before spawn order.

        That is the serial of the group of the ancestor that it is sorted with, or that ancestor's if it has
        no group; and then the ancestor's.
        """
        if table in self.looks:
            looks = self.looks[table] if rows is None else self.looks[table].take(rows)
            return looks["y"], looks["head"]
        y = self._positions.get(table, table.read(Transform.position))[:, 1]
        with np.errstate(all="ignore"):
            return (y if rows is None else y[rows]) + or_default(table, SpriteRef.sort_offset, rows), None


def _hides(table: Table) -> bool:
    return not table.read(SpriteRef.visible).all()


def _may_be_on(table: Table, layers: Collection[int]) -> bool:
    if SpriteRef not in table.components:
        return False
    layer = table.uniform(SpriteRef.layer)
    return layer is None or int(layer) in layers
