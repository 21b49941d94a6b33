"""Adding and changing a layer's tiles, with no pass over those that stay.

They are the rows of two static groups: one for those that are still, and one for those that animate. Where
tiles can overlap, the layer is *mixed*: all are in the first group, to keep their order.
"""

from typing import Any

import numpy as np

from ecs_sprites.assets.tiled.model import ANIMATION, ID_MASK
from ecs_sprites.ecs import Clock, Store, Table, by_value, place_of, qualified_name, store_of
from ecs_sprites.limiting import limits
from ecs_sprites.plugins.tilemap import placing
from ecs_sprites.plugins.tilemap.records import Maps, Record, TileCell, layout_of
from ecs_sprites.plugins.tilemap.solidity import MapGrids
from ecs_sprites.stage.sprite import FRAME, SPRITE, Layers, SpriteRef
from ecs_sprites.stage.transform import Transform
from ecs_sprites.timebase import TICKS_PER_SECOND


class _LayerIndex:
    """What the first change of a layer works out for the later ones."""

    def __init__(self, store: Store, record: Record, layer: Record) -> None:
        grid = layer["grid"]
        self.overlapping = placing.count_overlapping(record, grid)
        self.uids = np.full(grid.size, -1)
        """The entity in each cell, which the user may have despawned."""
        for table in _tables_of(store, layer):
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
    _keep_look(store, layer)
    key = (old["number"], number)
    index = maps.indices[key] = maps.indices.get(key) or _LayerIndex(store, old, layer)
    record = maps.changeable(old, number)
    layer = record["layers"][number]
    layer["grid"].reshape(-1)[places] = gids
    store.resource(MapGrids).update(old, record, number, places)
    index.overlapping += placing.count_overlapping(record, gids) - placing.count_overlapping(record, before)
    tables, filled, first = _tables_of(store, layer), places[gids != 0], store.next_uid
    # A new row is drawn last, which is wrong where tiles can overlap. There, a tile takes the row of the one
    # that it replaces; if it replaces none, the layer is spawned again.
    kept, gone = None, index.uids[places]
    if len(filled) and index.overlapping:
        if layer["mixed"] and (tables[0].find_many(index.uids[filled]) >= 0).all():
            kept, gone = index.uids[filled], gone[gids == 0]
        else:
            layer["mixed"], filled = True, placing.in_render_order(record, layer)
            gone = np.concatenate([table.uids[: table.count] for table in tables])
    for table in tables:
        rows = np.sort(table.find_many(gone))
        store.despawn_rows(table, rows[rows >= 0])
    add_tiles(store, record, layer, filled)
    if kept is not None:
        _move_last_rows(store, _tables_of(store, layer)[0], kept)
    for table in _tables_of(store, layer):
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


def _tables_of(store: Store, layer: Record) -> list[Table]:
    """Those of a tile layer's groups, compacted."""
    return [place_of(store.handle(uid))[0] for uid in layer["groups"]]


def add_tiles(store: Store, record: Record, layer: Record, cells: np.ndarray | None) -> None:
    """Add rows to a layer's groups for `cells`, which are flat places in its grid, or else for all."""
    cells = placing.in_render_order(record, layer) if cells is None else cells
    gids = layer["grid"].reshape(-1)[cells]
    rows = placing.tile_rows(record, gids)
    apart = record["tiles"]["animated"][rows] & (not layer["mixed"])
    for uid, picked in zip(layer["groups"], (~apart, apart), strict=True):
        if picked.any():
            part = slice(None) if picked.all() else picked
            _append(store.handle(uid), record, layer, cells[part], gids[part], rows[part])


def _keep_look(store: Store, layer: Record) -> None:
    """Have new tiles hidden or tinted as all the others are, if the user has done that."""
    tables = _tables_of(store, layer)
    for field in (SpriteRef.visible, SpriteRef.color):
        columns = [table.read(field) for table in tables if table.count]
        if columns and all(((x if x.strides[0] else x[:1]) == columns[0][0]).all() for x in columns):
            for table in tables:
                look = table.template[key := qualified_name(SpriteRef)]
                if not np.array_equal(columns[0][0], look.get(field.name, ())):
                    table.template[key] = {**look, field.name: columns[0][0].tolist()}
                    store.spawn_cache.clear()


def _append(group: Any, record: Record, layer: Record, cells: Any, gids: Any, rows: Any) -> None:
    tiles, store = record["tiles"], store_of(group)
    poses = placing.poses_of(record, placing.variants_of(gids, rows))
    # Diamonds of an odd size lie between pixels, where a picture would blur.
    corners = np.floor(layout_of(record).corners(placing.cells_of(record, layer, cells)))
    position = (corners + placing.origin_of(record, layer) + poses.anchor).astype(np.float32, order="C")
    values = {SPRITE: tiles["sprite"][rows], FRAME: tiles["frame"][rows], TileCell._cell: cells}
    if (tiles["scale"] != 1).any():
        values[Transform.scale] = tiles["scale"].take(rows, axis=0)
    if gids.max() > ID_MASK:
        values[SpriteRef.flip_x], values[SpriteRef.flip_y] = poses.flips.T
        values[Transform.rotation] = poses.rotation
    if (on := store.resource(Layers).named.get(layer["layer"])) and on.y_sort:
        values[SpriteRef.sort_offset] = placing.sort_lines(record, rows) - poses.anchor[:, 1]
    added = group.spawn(len(cells), position=position)
    table, _ = place_of(group)
    whole = len(added) == table.count
    for field, value in values.items():  # one value for all needs no array
        table.assign(field, None if whole else added, value[0] if (value == value[0]).all() else value)
    animated = tiles["animated"][rows]
    if animated.any():
        added = added[animated]
        for frame, picked in by_value(values[FRAME][animated]):
            group.animator.play(ANIMATION.format(frame), where=added[picked])
        if elapsed := store.resource(Clock).now - record["start"]:  # in step with the tiles already there
            group.animator.seek(elapsed / TICKS_PER_SECOND, where=added)
