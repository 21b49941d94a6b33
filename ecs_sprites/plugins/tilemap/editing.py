"""Changing a layer's tiles, with no pass over those that stay."""

from __future__ import annotations

import numpy as np

from ecs_sprites.ecs import Store, Table
from ecs_sprites.limiting import limits
from ecs_sprites.plugins.tilemap import tiles as map_tiles
from ecs_sprites.plugins.tilemap.placing import count_overlapping, in_render_order
from ecs_sprites.plugins.tilemap.records import Maps, Record, TileCell
from ecs_sprites.plugins.tilemap.solidity import MapGrids


class _LayerIndex:
    """What the first change of a layer works out for the later ones."""

    def __init__(self, store: Store, record: Record, layer: Record) -> None:
        grid = layer["grid"]
        self.overlapping = count_overlapping(record, grid)
        self.uids = np.full(grid.size, -1)
        """The entity in each cell, which the user may have despawned."""
        for table in map_tiles.tables_of(store, layer):
            cells = table.read(TileCell._cell)
            known = (cells >= 0) & (cells < grid.size)
            self.uids[cells[known]] = table.uids[: table.count][known]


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
    index.overlapping += count_overlapping(record, gids) - count_overlapping(record, before)
    tables, filled, first = map_tiles.tables_of(store, layer), places[gids != 0], store.next_uid
    # A new row is drawn last, which is wrong where tiles can overlap. There, a tile takes the row of the one
    # that it replaces; if it replaces none, the layer is spawned again.
    kept, gone = None, index.uids[places]
    if len(filled) and index.overlapping:
        if layer["mixed"] and (tables[0].find_many(index.uids[filled]) >= 0).all():
            kept, gone = index.uids[filled], gone[gids == 0]
        else:
            layer["mixed"], filled = True, in_render_order(record, layer)
            gone = np.concatenate([table.uids[: table.count] for table in tables])
    for table in tables:
        rows = np.sort(table.find_many(gone))
        store.despawn_rows(table, rows[rows >= 0])
    map_tiles.add_tiles(store, record, layer, filled)
    if kept is not None:
        _move_last_rows(store, map_tiles.tables_of(store, layer)[0], kept)
    for table in map_tiles.tables_of(store, layer):
        start = int(table.uids[: table.count].searchsorted(first))
        index.uids[table.read(TileCell._cell)[start:]] = table.uids[start : table.count]


def _move_last_rows(store: Store, table: Table, uids: np.ndarray) -> None:
    """Give the rows with those `uids` the values of as many last rows, and despawn those."""
    rows, last = table.find_many(uids), np.arange(table.count - len(uids), table.count)
    for field in table.columns:
        if table.uniform(field) is None:
            values = table.read(field, last)
            if not np.array_equal(values, table.read(field, rows)):
                table.assign(field, rows, values)
    store.despawn_rows(table, last)
