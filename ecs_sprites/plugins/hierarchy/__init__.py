"""Children that follow their parents, and go with them."""

from __future__ import annotations

from typing import Any

from ecs_sprites.ecs.plugin import DESPAWNED, DOOMED, MATCHING, RESTORED, Plugin
from ecs_sprites.ecs.store import Store
from ecs_sprites.ecs.table import Table
from ecs_sprites.plugins.animation.reports import LOCATING
from ecs_sprites.plugins.hierarchy.component import CHILDREN_ADDED, Attachment
from ecs_sprites.plugins.hierarchy.scene import HierarchyRules
from ecs_sprites.plugins.hierarchy.state import descendants, match_sockets
from ecs_sprites.plugins.hierarchy.system import SYSTEMS, HierarchySystem
from ecs_sprites.plugins.sprite.drawing import DRAWING, extension


def _add_children(store: Store, table: Table, rows: Any) -> None:
    store.resource(HierarchySystem).note_children(table, rows)
    store.resource(HierarchySystem).place_rows(table, rows)


def _locate(store: Store, table: Table) -> None:
    if Attachment in table.components:
        store.resource(HierarchySystem).place_all()


PLUGIN = Plugin(
    "hierarchy",
    components=(Attachment,),
    systems=SYSTEMS,
    hooks={
        CHILDREN_ADDED: _add_children,
        DESPAWNED: lambda store, serials: store.resource(HierarchySystem).despawn_children(serials),
        RESTORED: lambda store: store.resource(HierarchySystem).note_restored(),
        LOCATING: _locate,
        DOOMED: descendants,
        MATCHING: match_sockets,
        DRAWING: extension(f"{__name__}.extracting.FamilyExtension"),
    },
    rules=HierarchyRules,
)
