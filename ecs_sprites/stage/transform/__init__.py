"""Where an entity is. Whatever `spawn` makes has a place."""

from __future__ import annotations

import numpy as np

from ecs_sprites.ecs import POSITIONS, SPAWNING, Plugin, Store, Table
from ecs_sprites.stage.transform.component import Transform
from ecs_sprites.stage.transform.targets import check_target, select


def _positions(store: Store, table: Table, rows: np.ndarray) -> np.ndarray | None:
    return table.read(Transform.position, rows) if Transform in table.components else None


PLUGIN = Plugin(
    "transform",
    components=(Transform,),
    hooks={SPAWNING: lambda store, parts: parts.setdefault(Transform, {}), POSITIONS: _positions},
)
