"""What a child takes from its ancestors when it is drawn or picked: being hidden, and its y in a sort."""

from collections.abc import Collection, Mapping

import numpy as np

import ecs_sprites.plugins.hierarchy.hierarchy as kernel
from ecs_sprites.ecs import Resource, Store, Table
from ecs_sprites.kernels.tables import touched
from ecs_sprites.plugins.hierarchy.component import Attachment
from ecs_sprites.plugins.hierarchy.system import FIELDS
from ecs_sprites.stage.sprite import SortKeys, SpriteRef
from ecs_sprites.stage.transform import Transform


class Inheritance(Resource):
    """It holds only what speeds up the search for parents."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._kernel = kernel.Placer(FIELDS, None)

    def find(
        self, y_sorted: Collection[int], positions: Mapping[Table, np.ndarray]
    ) -> tuple[dict[Table, np.ndarray], dict[Table, SortKeys]]:
        """For the tables of children where it matters: whether each row's parent shows, and its sort key.

        `y_sorted` are numbers of layers. `positions` are drawn in place of some tables' own. Ties go by the
        ancestor that a row is sorted with: by its group's uid (or its own), and then by its own.
        """
        tables = self.store.tables_with(Attachment, Transform)
        hiding = touched(self.store.tables_with(SpriteRef), SpriteRef.visible) if tables else ()
        hides = any(table.derive("hides", (SpriteRef.visible,), _hides) for table in hiding)
        sorted_ = [table for table in tables if _may_be_on(table, y_sorted)] if y_sorted else []
        looks = self._kernel.looks(tables, self.store.tables, positions) if hides or sorted_ else {}
        shown = {table: each["is_parent_shown"] for table, each in looks.items() if hides}
        visible = {table: rows.copy() for table, rows in shown.items() if not rows.all()}
        return visible, {table: (looks[table]["y"], looks[table]["head"]) for table in sorted_}


def _hides(table: Table) -> bool:
    return not table.read(SpriteRef.visible).all()


def _may_be_on(table: Table, layers: Collection[int]) -> bool:
    if SpriteRef not in table.components:
        return False
    layer = table.uniform(SpriteRef.layer)
    return layer is None or int(layer) in layers
