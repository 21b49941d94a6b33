"""Children that follow their parents, and go with them."""

from __future__ import annotations

from typing import Any

from ecs_sprites.core.feature import DESPAWNED, DOOMED, MATCHING, RESTORED, Feature
from ecs_sprites.core.store import Store
from ecs_sprites.core.table import Table
from ecs_sprites.features.animation.reports import LOCATING
from ecs_sprites.features.hierarchy.component import CHILDREN_ADDED, Attachment
from ecs_sprites.features.hierarchy.scene import HierarchyRules
from ecs_sprites.features.hierarchy.state import descendants, match_sockets
from ecs_sprites.features.hierarchy.system import SYSTEMS, HierarchySystem


def _add_children(store: Store, table: Table, rows: Any) -> None:
    store.resource(HierarchySystem).note_children(table, rows)
    store.resource(HierarchySystem).place_rows(table, rows)


def _locate(store: Store, table: Table) -> None:
    if Attachment in table.components:
        store.resource(HierarchySystem).place_all()


FEATURE = Feature(
    components=(Attachment,),
    systems=SYSTEMS,
    hooks={
        CHILDREN_ADDED: _add_children,
        DESPAWNED: lambda store, serials: store.resource(HierarchySystem).despawn_children(serials),
        RESTORED: lambda store: store.resource(HierarchySystem).note_restored(),
        LOCATING: _locate,
        DOOMED: descendants,
        MATCHING: match_sockets,
    },
    rules=HierarchyRules,
)
