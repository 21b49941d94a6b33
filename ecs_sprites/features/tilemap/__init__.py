"""Tiled maps: their tiles, images and objects as entities, and their solid cells."""

from __future__ import annotations

from typing import Any

from ecs_sprites.core.feature import DEFINING, HASHING, MATCHING, REMOVING, Feature, Section
from ecs_sprites.core.store import Store
from ecs_sprites.features.solids.solids import GRIDS
from ecs_sprites.features.text.component import Text
from ecs_sprites.features.tilemap.loading import MAP_SPEC, load_maps
from ecs_sprites.features.tilemap.records import MapObject, Maps, TileCell
from ecs_sprites.features.tilemap.solidity import MapGrids
from ecs_sprites.features.tilemap.state import disown_layers, match_tiles, refuse_removal
from ecs_sprites.spec import ListOf


def _leave_wrap_out_of_hash(store: Store, components: Any, values: dict[Any, Any]) -> None:
    """Release 1.0 did not wrap a map's texts, and its recordings must still match."""
    if MapObject in components:
        values.pop(Text.wrap, None)


FEATURE = Feature(
    components=(TileCell, MapObject),
    resources=(Maps,),
    hooks={
        GRIDS: lambda store: store.resource(MapGrids).grids,
        DEFINING: disown_layers,
        HASHING: _leave_wrap_out_of_hash,
        MATCHING: match_tiles,
        REMOVING: refuse_removal,
    },
    sections=(
        Section("maps", ListOf(MAP_SPEC, doc="Tiled maps, which are added before the entities."), load_maps),
    ),
)
