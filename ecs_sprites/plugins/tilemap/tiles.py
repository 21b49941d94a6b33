"""The tiles of a layer as rows of static groups: one for those that are still, one for those that animate.

Where tiles can overlap the layer is *mixed*: all are in the first group, to keep their order.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ecs_sprites.assets.files import Location, warn
from ecs_sprites.assets.tiled.collision import segments_between, tile_segments
from ecs_sprites.assets.tiled.gids import ANIMATION, ID_MASK
from ecs_sprites.assets.tiled.layout import CellLayout
from ecs_sprites.ecs import Clock, Store, Table, by_value, place_of, qualified_name, store_of
from ecs_sprites.errors import FileError
from ecs_sprites.limiting import limits
from ecs_sprites.plugins.tilemap.placing import (
    cells_of,
    origin_of,
    poses_of,
    sort_lines,
    tile_rows,
    variants_of,
)
from ecs_sprites.plugins.tilemap.records import MOST_CELLS, Record, TileCell, is_near_its_cell, layout_of
from ecs_sprites.plugins.tilemap.solidity import UNSET
from ecs_sprites.stage.sprite import FRAME, SPRITE, Layers, SpriteRef
from ecs_sprites.stage.transform import Transform
from ecs_sprites.timebase import TICKS_PER_SECOND

if TYPE_CHECKING:
    from ecs_sprites.assets.tiled.model import Map


def tile_arrays(tiled: Map) -> dict[str, np.ndarray]:
    """What placing and colliding need of each tile, in order of id, after a row for id 0.

    Sprites have their numbers in the map, until it is added to a world.
    """
    ids = sorted(tiled.tiles)
    tiles = [tiled.tiles[each] for each in ids]

    def column(dtype: Any, blank: Any, values: list[Any]) -> np.ndarray:
        return np.array([blank, *values], dtype)

    def flag(name: str) -> np.ndarray:
        return column(
            np.int8, UNSET, [is_on(t.properties[name]) if name in t.properties else UNSET for t in tiles]
        )

    size, cell = column(float, (1, 1), [tile.size for tile in tiles]), np.array(tiled.layout.tile_size)
    fills = column(bool, False, [tile.fills_cell for tile in tiles])[:, None]
    keeps = column(bool, False, [tile.keeps_aspect for tile in tiles])[:, None]
    scale = np.where(fills, np.where(keeps, (cell / size).min(axis=1, keepdims=True), cell / size), 1)
    offset = column(float, (0, 0), [tile.offset for tile in tiles]) * scale
    arrays = {
        "id": column(np.uint32, 0, ids),
        "sprite": column(np.int32, 0, [tile.sprite for tile in tiles]),
        "frame": column(np.int32, 0, [tile.frame for tile in tiles]),
        "animated": column(bool, False, [tile.animated for tile in tiles]),
        "size": (size * scale).astype(np.float32),
        "scale": scale.astype(np.float32),
        # From the bottom left of the cell to that of the picture:
        "offset": (offset + np.where(fills, (cell - size * scale) / (2, -2), 0)).astype(np.float32),
        "solid": flag("solid"),
        "one_way": flag("one_way"),
    }
    if not tiled.layout.is_upright:
        pictures = (tiled.sprites[tile.sprite].frames[tile.frame].pixels for tile in tiles)
        each = zip(pictures, scale[1:], arrays["offset"][1:], strict=True)
        arrays["floor"] = column(bool, False, [_is_floor(tiled.layout, *one) for one in each])
    return arrays


def _is_floor(layout: CellLayout, pixels: np.ndarray, scale: np.ndarray, offset: np.ndarray) -> bool:
    """Whether a tile's picture covers most of a diamond or hexagon, with no more than tufts above it."""
    width, height = layout.box
    area = width * height * (1 + layout.side / layout.box[layout.stagger_axis]) / 2
    filled = np.count_nonzero(pixels[..., 3] > 127, axis=1) * scale.prod()
    above_middle = np.arange(len(filled), 0, -1) * scale[1] - offset[1] - height / 2
    is_low = filled[above_middle > 0].sum() <= area / 2 + width * height / 4
    return bool(is_low and filled.sum() >= area * 3 / 4 and not filled[above_middle > height].any())


def is_on(value: Any) -> bool:
    """Whether a property says yes. Tiled makes new properties strings, so "false" must not."""
    return value.strip().lower() not in ("", "0", "false", "no") if isinstance(value, str) else bool(value)


def segments_of_tile(tiled: Map, number: int) -> np.ndarray:
    """The collision shapes of the tile with that id, from its top left corner."""
    shapes = tiled.shapes.get(number, [])
    if isinstance(shapes, str):
        raise FileError(f"the collision shapes of tile {number} cannot be read: {shapes}")
    return tile_segments(shapes, tiled.tiles[number].size)


def add_outlines(record: Record, tiled: Map, wanted: set[int], needed: set[int], file: Location) -> None:
    """Give the record the collision shapes of the `wanted` tiles, if any: a tile's row, and then a segment.

    A flaw is an error in the `needed` ones, and otherwise leaves a tile whole.
    """
    tiles, found, flaws = record["tiles"], [np.empty((0, 6))], []
    whole = sorted(segments_between(tiled.layout.polygon).tolist())
    for number in sorted(wanted & tiled.shapes.keys()):
        row = int(tiles["id"].searchsorted(number))
        try:
            segments = segments_of_tile(tiled, number)
            segments[:, :4] *= np.tile(tiles["scale"][row], 2)
            outlines = np.column_stack((np.full(len(segments), row), segments))
            if not is_near_its_cell(record, outlines):
                raise FileError(f"a collision shape of tile {number} is more than {MOST_CELLS} cells from it")
        except FileError as error:
            if number in needed:
                raise
            flaws.append(str(error))
            continue
        fits = (tiles["size"][row] == tiled.layout.box).all() and not tiles["offset"][row].any()
        if not (fits and sorted(segments.tolist()) == whole):  # whole cells are quicker
            found.append(outlines)
    if flaws:
        warn(file, f"{flaws[0]}; no solid cell shows it")
    if len(outlines := np.concatenate(found)):
        limits.check("frames", len(outlines), "segments in the collision shapes of the map's tiles")
        record["outlines"] = outlines


def tables_of(store: Store, layer: Record) -> list[Table]:
    """Those of a tile layer's groups, compacted."""
    return [place_of(store.handle(uid))[0] for uid in layer["groups"]]


def add_tiles(store: Store, record: Record, layer: Record, cells: np.ndarray) -> None:
    """Add rows for `cells`, flat places in the layer's grid, to its groups."""
    gids = layer["grid"].reshape(-1)[cells]
    rows = tile_rows(record, gids)
    apart = record["tiles"]["animated"][rows] & (not layer["mixed"])
    for uid, picked in zip(layer["groups"], (~apart, apart), strict=True):
        if picked.any():
            part = slice(None) if picked.all() else picked
            _append(store.handle(uid), record, layer, cells[part], gids[part], rows[part])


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
                    store.spawn_cache.clear()


def _append(group: Any, record: Record, layer: Record, cells: Any, gids: Any, rows: Any) -> None:
    tiles, store, poses = record["tiles"], store_of(group), poses_of(record, variants_of(gids, rows))
    # Diamonds of an odd size lie between pixels, where a picture would blur.
    corners = np.floor(layout_of(record).corners(cells_of(record, layer, cells)))
    position = (corners + origin_of(record, layer) + poses.anchor).astype(np.float32, order="C")
    values = {SPRITE: tiles["sprite"][rows], FRAME: tiles["frame"][rows], TileCell._cell: cells}
    if (tiles["scale"] != 1).any():
        values[Transform.scale] = tiles["scale"].take(rows, axis=0)
    if gids.max() > ID_MASK:
        values[SpriteRef.flip_x], values[SpriteRef.flip_y] = poses.flips.T
        values[Transform.rotation] = poses.rotation
    if (on := store.resource(Layers).named.get(layer["layer"])) and on.y_sort:
        values[SpriteRef.sort_offset] = (sort_lines(record, rows) - poses.anchor[:, 1]).astype(np.float32)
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
