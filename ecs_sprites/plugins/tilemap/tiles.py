"""What a map's record says of each of its tiles, as arrays."""

from typing import Any

import numpy as np

from ecs_sprites.assets.files import Location, warn
from ecs_sprites.assets.tiled.collision import segments_between, tile_segments
from ecs_sprites.assets.tiled.layout import CellLayout
from ecs_sprites.assets.tiled.model import Map
from ecs_sprites.errors import FileError
from ecs_sprites.limiting import limits
from ecs_sprites.plugins.tilemap.records import MOST_CELLS, Record, is_near_its_cell
from ecs_sprites.plugins.tilemap.solidity import UNSET


def tile_arrays(tiled: Map) -> dict[str, np.ndarray]:
    """What placing and colliding need of each tile, in order of id, after a row for id 0.

    Sprites have their numbers in the map, until it is added to a world.
    """
    ids = sorted(tiled.tiles)
    tiles = [tiled.tiles[each] for each in ids]

    def column(dtype: Any, blank: Any, values: list[Any]) -> np.ndarray:
        return np.array([blank, *values], dtype)

    def flag(name: str) -> np.ndarray:
        said = [is_on(tile.properties[name]) if name in tile.properties else UNSET for tile in tiles]
        return column(np.int8, UNSET, said)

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
