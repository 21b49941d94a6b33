"""Where a map and the pictures of its tiles lie, for drawing and for colliding alike."""

from typing import NamedTuple

import numpy as np

from ecs_sprites.assets.tiled.collision import turned
from ecs_sprites.assets.tiled.model import FLIP_DIAGONAL, FLIP_X, FLIP_Y, ID_MASK, TURN_120
from ecs_sprites.ecs import Store
from ecs_sprites.plugins.tilemap.records import Maps, Record, layout_of

FLIPS, _FIRST_FLIP_BIT = 16, 28


class Poses(NamedTuple):
    """For each of some tiles, what its sprite needs."""

    anchor: np.ndarray
    """From the top left of the cell's box to the corner that is the picture's bottom left before any flip."""
    flips: np.ndarray
    """Across and down. They come before the rotation."""
    rotation: np.ndarray


def tile_rows(record: Record, gids: np.ndarray) -> np.ndarray:
    """Where each of `gids` is in the map's arrays of tiles, whose first row stands for no tile."""
    return record["tiles"]["id"].searchsorted(gids & np.uint32(ID_MASK))


def cells_of(record: Record, layer: Record, places: np.ndarray) -> np.ndarray:
    """The column and row in Tiled of flat `places` in a layer's grid."""
    width, (left, top) = layer["grid"].shape[1], record["first_cell"]
    return np.array((places % width + left, places // width + top)).T  # numpy is quicker along rows


def origin_of(record: Record, layer: Record) -> np.ndarray:
    """Where a tile layer has the map's (0, 0). Its record has the corner of its first cell."""
    return layer["origin"] - layout_of(record).corners(record["first_cell"])


def variants_of(gids: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """One number for each tile and its flips, from `gids` and their `tile_rows`."""
    return rows * FLIPS + (gids >> _FIRST_FLIP_BIT).astype(np.intp)


def poses_of(record: Record, variants: np.ndarray) -> Poses:
    """Those of some `variants_of` tiles."""
    tiles, layout = record["tiles"], layout_of(record)
    if len(variants) > (count := len(tiles["id"]) * FLIPS):
        return Poses(*(each.take(variants, axis=0) for each in poses_of(record, np.arange(count))))
    rows, bits = np.divmod(variants, FLIPS)
    anchor = tiles["offset"][rows] + np.array((0, layout.box[1]))
    poses = Poses(anchor, np.zeros((len(rows), 2), bool), np.zeros(len(rows), np.float32))
    if len(flipped := np.flatnonzero(bits)):
        gids = bits[flipped].astype(np.int64) << _FIRST_FLIP_BIT
        across, down, diagonal, third = (gids & bit != 0 for bit in (FLIP_X, FLIP_Y, FLIP_DIAGONAL, TURN_120))
        flips, half = np.column_stack((across, down)), tiles["size"][rows[flipped]] / np.float64(2)
        if layout.orientation == "hexagonal":
            rotation, to_centre = diagonal * 60 + third * 120, half
        else:  # the diagonal flip comes first, and is a quarter turn of the picture upside down
            rotation, to_centre = diagonal * 90, np.where(diagonal[:, None], half[:, ::-1], half)
            flips = np.where(diagonal[:, None], np.column_stack((down, ~across)), flips)
        anchor[flipped] += to_centre * (1, -1) + turned(np.where(flips, -half, half) * (-1, 1), rotation)
        poses.flips[flipped], poses.rotation[flipped] = flips, rotation
    return poses


def sort_lines(record: Record, rows: np.ndarray) -> np.ndarray:
    """How far below the top of its cell's box each tile counts as being, on a layer that sorts by y."""
    layout = layout_of(record)
    if layout.is_upright:
        return layout.box[1] + record["tiles"]["offset"][rows, 1]
    # What is beside a diamond is in front of it if it is below its middle. A floor goes a line earlier, so
    # that it covers nothing that stands on it.
    return layout.box[1] / 2 - record["tiles"]["floor"][rows] * layout.row_step


def in_render_order(record: Record, layer: Record) -> np.ndarray:
    """The flat places of the cells that have a tile, in the order that they are drawn."""
    grid = layer["grid"]
    if not layout_of(record).is_upright:
        places = np.flatnonzero(grid)
        return places[np.lexsort(layout_of(record).corners(cells_of(record, layer, places)).T)]
    across, down = (-1 if word in record["render_order"] else 1 for word in ("left", "up"))
    if across == down == 1:
        return np.flatnonzero(grid)
    return np.arange(grid.size).reshape(grid.shape)[::down, ::across][grid[::down, ::across] != 0]


def count_overlapping(record: Record, gids: np.ndarray) -> int:
    """How many of the tiles `gids` have pictures that reach outside their cells."""
    if not layout_of(record).is_upright:
        return int(np.count_nonzero(gids))
    tiles = record["tiles"]
    overhanging = (tiles["size"] > record["tile_size"]).any(axis=1) | tiles["offset"].any(axis=1)
    found = overhanging[tile_rows(record, gids)] if overhanging.any() else False
    if record["tile_size"][0] != record["tile_size"][1]:
        found = found | (gids & np.uint32(FLIP_DIAGONAL) != 0)
    return int(np.count_nonzero(found))


def map_corners(store: Store) -> np.ndarray:
    """Shape (n, 4, 2): clockwise, those of each map that has solids."""
    if (maps := store.resource(Maps)).corners[0] is not maps.records:
        corners = [_corners(record) for record in maps.records if _has_solids(record)]
        maps.corners = maps.records, np.reshape(corners, (-1, 4, 2))
    return maps.corners[1]


def _has_solids(record: Record) -> bool:
    holders = (*record["layers"], *(each["properties"] for each in record["objects"]))
    return (record["tiles"]["solid"] == 1).any() or any(each.get("solid") for each in holders)


def _corners(record: Record) -> np.ndarray:
    x, y, width, height = record["bounds"]
    shares = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float)
    if layout_of(record).orientation == "isometric":
        across = record["cell_counts"][0] / max(sum(record["cell_counts"]), 1)
        shares = np.array([(1 - across, 0), (1, across), (across, 1), (0, 1 - across)])
    return shares * (width, height) + np.array((x, y))
