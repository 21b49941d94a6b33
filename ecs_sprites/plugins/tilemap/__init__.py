"""Tiled maps: their tiles, images and objects as entities, and what is solid in them."""

from ecs_sprites.ecs import DEFINING, MATCHING, REMOVING, Plugin, Section
from ecs_sprites.plugins.solids import CARRYING, GRIDS
from ecs_sprites.plugins.tilemap.loading import MAP_SPEC, add_map, load_maps
from ecs_sprites.plugins.tilemap.placing import map_corners
from ecs_sprites.plugins.tilemap.records import MapObject, Maps, TileCell
from ecs_sprites.plugins.tilemap.solid_objects import ObjectGrids
from ecs_sprites.plugins.tilemap.solidity import MapGrids
from ecs_sprites.plugins.tilemap.state import disown_layers, match_tiles, refuse_removal
from ecs_sprites.plugins.tilemap.tile_map import MapLayer, TileMap
from ecs_sprites.spec import ListOf
from ecs_sprites.stage.sprite import OUTLINING

PLUGIN = Plugin(
    "tilemap",
    components=(TileCell, MapObject),
    resources=(Maps,),
    hooks={
        GRIDS: lambda store: store.resource(MapGrids).grids + store.resource(ObjectGrids).grids,
        CARRYING: lambda store, seconds: store.resource(ObjectGrids).carry(seconds),
        DEFINING: disown_layers,
        MATCHING: match_tiles,
        REMOVING: refuse_removal,
        # Tiles collide as the map's solids, and not by their boxes.
        OUTLINING: lambda store, tables, seen: tables.difference_update(store.tables_with(TileCell)),
    },
    sections=(
        Section("maps", ListOf(MAP_SPEC, doc="Tiled maps, which are added before the entities."), load_maps),
    ),
)
