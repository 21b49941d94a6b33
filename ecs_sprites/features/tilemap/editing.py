"""Changing a layer's tiles, with no pass over those that stay."""

from __future__ import annotations

import numpy as np

from ecs_sprites.core.store import Store
from ecs_sprites.features.tilemap import tiles as map_tiles
from ecs_sprites.features.tilemap.records import Maps, Record, TileCell
from ecs_sprites.features.tilemap.solidity import MapGrids
from ecs_sprites.limiting import limits


class _LayerIndex:
    """What the first change of a layer works out for the later ones."""

    def __init__(self, store: Store, record: Record, layer: Record) -> None:
        grid = layer["grid"]
        self.overlapping = map_tiles.count_overlapping(record, grid)
        self.serials = np.full(grid.size, -1)
        """The entity in each cell, which the user may have despawned."""
        for table in map_tiles.tables_of(store, layer):
            cells = table.read(TileCell._cell)
            known = (cells >= 0) & (cells < grid.size)
            self.serials[cells[known]] = table.serials[: table.count][known]


def set_tiles(store: Store, old: Record, number: int, places: np.ndarray, gids: np.ndarray) -> None:
    """Put `gids` in the flat `places` of layer `number`. Of a place that is given twice, the last counts."""
    maps, layer = store.resource(Maps), old["layers"][number]
    gids = np.broadcast_to(gids, places.shape)[::-1]
    places, lasts = np.unique(places[::-1], return_index=True)
    gids, before = gids[lasts], layer["grid"].reshape(-1)[places]
    places, gids, before = (each[gids != before] for each in (places, gids, before))
    if not len(places):
        return
    growth = np.count_nonzero(gids) - np.count_nonzero(before)
    limits.check("entities", store.entity_count() + int(growth), "entities")
    map_tiles.keep_look(store, layer)
    key = (old["number"], number)
    index = maps.indices[key] = maps.indices.get(key) or _LayerIndex(store, old, layer)
    record = maps.changeable(old, number)
    layer = record["layers"][number]
    layer["grid"].reshape(-1)[places] = gids
    store.resource(MapGrids).update(old, record, number, places)
    index.overlapping += map_tiles.count_overlapping(record, gids) - map_tiles.count_overlapping(
        record, before
    )
    # A new row is drawn last, which is wrong only where tiles can overlap.
    reorder = gids.any() and index.overlapping
    for table in map_tiles.tables_of(store, layer):
        rows = np.arange(table.count) if reorder else np.sort(table.find_many(index.serials[places]))
        store.despawn_rows(table, rows[rows >= 0])
    filled = map_tiles.in_render_order(record, layer["grid"]) if reorder else places[gids != 0]
    first = store.next_serial
    map_tiles.add_tiles(store, record, layer, filled)
    for table in map_tiles.tables_of(store, layer):
        start = int(table.serials[: table.count].searchsorted(first))
        index.serials[table.read(TileCell._cell)[start:]] = table.serials[start : table.count]
