"""The tiles of a layer as rows of static groups: one for those that are still, one for those that animate."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ecs_sprites.assets.tiled.collision import segments_of
from ecs_sprites.assets.tiled.gids import ANIMATION, FLIP_DIAGONAL, FLIP_X, FLIP_Y
from ecs_sprites.core.component import qualified_name
from ecs_sprites.core.handles import place_of, store_of
from ecs_sprites.core.lookup import by_value
from ecs_sprites.core.resource import Clock
from ecs_sprites.core.store import Store
from ecs_sprites.core.table import Table
from ecs_sprites.errors import FileError, under_key
from ecs_sprites.features.sprite.component import FRAME, SPRITE, SpriteRef
from ecs_sprites.features.tilemap.records import MOST_CELLS, Record, TileCell, is_near_its_cell
from ecs_sprites.features.tilemap.solidity import UNSET, tile_rows
from ecs_sprites.features.transform.component import Transform

if TYPE_CHECKING:
    from ecs_sprites.assets.tiled.model import Map
from ecs_sprites.limiting import limits
from ecs_sprites.timebase import TICKS_PER_SECOND

MOST_MIXED = 20_000
"""Tiles that overlap keep their order by sharing one group, animated or not, in layers of up to this many."""


def tile_arrays(tiled: Map, sprite_numbers: list[int]) -> dict[str, np.ndarray]:
    """What placing and colliding need of each tile, in order of id, after a row for id 0."""
    ids = sorted(tiled.tiles)
    tiles = [tiled.tiles[each] for each in ids]

    def column(dtype: Any, blank: Any, values: list[Any]) -> np.ndarray:
        return np.array([blank, *values], dtype)

    def flag(name: str) -> np.ndarray:
        return column(
            np.int8, UNSET, [is_on(t.properties[name]) if name in t.properties else UNSET for t in tiles]
        )

    size, cell = column(float, tiled.tile_size, [tile.size for tile in tiles]), np.array(tiled.tile_size)
    fills = column(bool, False, [tile.fills_cell for tile in tiles])[:, None]
    keeps = column(bool, False, [tile.keeps_aspect for tile in tiles])[:, None]
    scale = np.where(fills, np.where(keeps, (cell / size).min(axis=1, keepdims=True), cell / size), 1)
    offset = column(float, (0, 0), [tile.offset for tile in tiles]) * scale
    return {
        "id": column(np.uint32, 0, ids),
        "sprite": column(np.int32, 0, [sprite_numbers[tile.sprite] for tile in tiles]),
        "frame": column(np.int32, 0, [tile.frame for tile in tiles]),
        "animated": column(bool, False, [tile.animated for tile in tiles]),
        "size": (size * scale).astype(np.float32),
        "scale": scale.astype(np.float32),
        # From the bottom left of the cell to that of the picture:
        "offset": (offset + np.where(fills, (cell - size * scale) / (2, -2), 0)).astype(np.float32),
        "solid": flag("solid"),
        "one_way": flag("one_way"),
    }


def is_on(value: Any) -> bool:
    """Whether a property says yes. Tiled makes new properties strings, so "false" must not."""
    return value.strip().lower() not in ("", "0", "false", "no") if isinstance(value, str) else bool(value)


def add_outlines(record: Record, tiled: Map) -> None:
    """Give the record the tiles' collision shapes, if any has one: a tile's row, and then a segment."""
    tiles, found = record["tiles"], [np.empty((0, 6))]
    for row, number in enumerate(sorted(tiled.tiles), 1):
        if (tile := tiled.tiles[number]).shapes:
            with under_key(f"tile {number}"):
                segments = segments_of(tile.shapes, tile.size)
                segments[:, :4] *= np.tile(tiles["scale"][row], 2)
                found.append(np.column_stack((np.full(len(segments), row), segments)))
                if not is_near_its_cell(record, found[-1]):
                    raise FileError(f"a collision shape is more than {MOST_CELLS} cells from its tile")
    if len(outlines := np.concatenate(found)):
        limits.check("frames", len(outlines), "segments in the collision shapes of the map's tiles")
        record["outlines"] = outlines


def count_overlapping(record: Record, gids: np.ndarray) -> int:
    """How many of the tiles `gids` reach outside their cells."""
    tiles = record["tiles"]
    overhanging = (tiles["size"] > record["tile_size"]).any(axis=1) | tiles["offset"].any(axis=1)
    found = overhanging[tile_rows(record, gids)] if overhanging.any() else False
    if record["tile_size"][0] != record["tile_size"][1]:
        found = found | (gids & np.uint32(FLIP_DIAGONAL) != 0)
    return int(np.count_nonzero(found))


def tables_of(store: Store, layer: Record) -> list[Table]:
    """Those of a tile layer's groups, compacted."""
    return [place_of(store.handle(serial))[0] for serial in layer["groups"]]


def in_render_order(record: Record, grid: np.ndarray) -> np.ndarray:
    """The flat places of the cells that have a tile, in the order that they are drawn."""
    across, down = (-1 if word in record["render_order"] else 1 for word in ("left", "up"))
    if across == down == 1:
        return np.flatnonzero(grid)
    return np.arange(grid.size).reshape(grid.shape)[::down, ::across][grid[::down, ::across] != 0]


def add_tiles(store: Store, record: Record, layer: Record, cells: np.ndarray) -> None:
    """Add rows for `cells`, flat places in the layer's grid, to its groups."""
    gids = layer["grid"].reshape(-1)[cells]
    rows = tile_rows(record, gids)
    apart = record["tiles"]["animated"][rows] & (not layer["mixed"])
    for serial, picked in zip(layer["groups"], (~apart, apart), strict=True):
        if picked.any():
            part = slice(None) if picked.all() else picked
            _append(store.handle(serial), record, layer, cells[part], gids[part], rows[part])


def keep_look(store: Store, layer: Record) -> None:
    """Have new tiles hidden or tinted as all the others are, if the user has done that."""
    tables = tables_of(store, layer)
    for field in (SpriteRef.visible, SpriteRef.color):
        columns = [table.read(field) for table in tables if table.count]
        if columns and all(
            ((each[:1] if each.strides[0] == 0 else each) == columns[0][0]).all() for each in columns
        ):
            for table in tables:
                look = {**table.template[qualified_name(SpriteRef)], field.name: columns[0][0].tolist()}
                if not np.array_equal(
                    look[field.name], table.template[qualified_name(SpriteRef)].get(field.name, ())
                ):
                    table.template[qualified_name(SpriteRef)] = look
                    store.drafts.clear()


def _append(group: Any, record: Record, layer: Record, cells: Any, gids: Any, rows: Any) -> None:
    tiles, (width, height) = record["tiles"], record["tile_size"]
    row, column = np.divmod(cells, layer["grid"].shape[1])
    position = np.empty((len(cells), 2), np.float32)
    position[:, 0], position[:, 1] = (
        layer["origin"][0] + column * width,
        layer["origin"][1] + (row + 1) * height,
    )
    if tiles["offset"].any():
        position += tiles["offset"].take(rows, axis=0)
    values = {SPRITE: tiles["sprite"][rows], FRAME: tiles["frame"][rows], TileCell._cell: cells}
    if (tiles["scale"] != 1).any():
        values[Transform.scale] = tiles["scale"].take(rows, axis=0)
    if gids.max() >= FLIP_DIAGONAL:
        mirror_x, mirror_y, turned = (gids & np.uint32(bit) != 0 for bit in (FLIP_X, FLIP_Y, FLIP_DIAGONAL))
        # The diagonal flip comes first, and is a quarter turn of the picture upside down. The anchor is the
        # picture's bottom left corner, so it goes to whichever corner that has become.
        size = tiles["size"].take(rows, axis=0)
        position[:, 0] += (mirror_x ^ turned) * np.where(turned, size[:, 1], size[:, 0])
        position[:, 1] -= (mirror_y ^ turned) * np.where(turned, size[:, 0], size[:, 1])
        values[SpriteRef.flip_x] = np.where(turned, mirror_y, mirror_x)
        values[SpriteRef.flip_y] = np.where(turned, ~mirror_x, mirror_y)
        values[Transform.rotation] = turned * np.float32(90)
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
        if (
            elapsed := store_of(group).resource(Clock).now - record["start"]
        ):  # in step with the tiles already there
            group.animator.seek(elapsed / TICKS_PER_SECOND, where=added)
