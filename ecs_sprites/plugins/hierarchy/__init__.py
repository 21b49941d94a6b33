"""Children that follow their parents, and go with them."""

from typing import Any

from ecs_sprites.ecs import DESPAWNED, DESPAWNING, LOCATING, MATCHING, RESTORED, Plugin, Store, Table
from ecs_sprites.plugins.hierarchy.commands import ATTACHING, attach, children, detach
from ecs_sprites.plugins.hierarchy.component import CHILDREN_ADDED, LOCALS, PARENT, Attachment
from ecs_sprites.plugins.hierarchy.inheritance import Inheritance
from ecs_sprites.plugins.hierarchy.scene import HierarchyRules
from ecs_sprites.plugins.hierarchy.state import descendants, match_sockets
from ecs_sprites.plugins.hierarchy.system import SYSTEMS, HierarchySystem
from ecs_sprites.stage.sprite import DRAWING, extension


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
        DESPAWNED: lambda store, uids: store.resource(HierarchySystem).despawn_children(uids),
        RESTORED: lambda store: store.resource(HierarchySystem).note_restored(),
        LOCATING: _locate,
        DESPAWNING: descendants,
        MATCHING: match_sockets,
        DRAWING: extension(f"{__name__}.extracting.FamilyExtension"),
    },
    rules=HierarchyRules,
)
