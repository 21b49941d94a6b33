"""Children that follow their parents, and go with them."""

from __future__ import annotations

from ecs_sprites.core.feature import DESPAWNED, Feature
from ecs_sprites.features.hierarchy.component import CHILDREN_ADDED, Attachment
from ecs_sprites.features.hierarchy.scene import HierarchyRules
from ecs_sprites.features.hierarchy.system import HierarchySystem

FEATURE = Feature(
    components=(Attachment,),
    systems=(HierarchySystem,),
    hooks={
        CHILDREN_ADDED: lambda store, table, rows: store.resource(HierarchySystem).place_rows(table, rows),
        DESPAWNED: lambda store, serials: store.resource(HierarchySystem).despawn_children(serials),
    },
    rules=HierarchyRules,
)
