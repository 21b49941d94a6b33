"""Which of a map's tiles stop bodies."""

from __future__ import annotations

from collections.abc import Hashable

import numpy as np

from ecs_sprites.assets.tiled.gids import ID_MASK
from ecs_sprites.core.resource import Resource
from ecs_sprites.core.store import Store
from ecs_sprites.features.solids.grids import EMPTY, ONE_WAY, SOLID, CellGrid, CellShapes
from ecs_sprites.features.tilemap.records import Maps, Record

UNSET = -1
"""For a tile's `solid` and `one_way`: the layer decides."""
_FLIPS, _FIRST_FLIP_BIT = 8, 29


def tile_rows(record: Record, gids: np.ndarray) -> np.ndarray:
    """Where each of `gids` is in the map's arrays of tiles, whose first row stands for no tile."""
    return record["tiles"]["id"].searchsorted(gids & np.uint32(ID_MASK))


def solidity(record: Record, layer: Record) -> np.ndarray:
    """EMPTY, ONE_WAY or SOLID for each of the map's tiles, on `layer`. A tile's own word comes first."""
    solid, one_way = record["tiles"]["solid"], record["tiles"]["one_way"]
    of_layer = np.where(layer["one_way"] & (one_way != 0), ONE_WAY, SOLID if layer["solid"] else EMPTY)
    kinds = np.select((one_way == 1, solid == 1, solid == 0), (ONE_WAY, SOLID, EMPTY), of_layer).astype(
        np.uint8
    )
    kinds[0] = EMPTY
    return kinds


def cell_shapes(record: Record) -> CellShapes:
    """The map's outlines as they lie in a cell. A tile's number is 8 * its row + its flip bits."""
    outlines, tiles, cell = record["outlines"], record["tiles"], np.array(record["tile_size"])
    rows, variants = outlines[:, 0].astype(np.intp), []
    for flips in range(_FLIPS):
        turned, mirrors = flips & 1, np.array((flips & 4, flips & 2), bool)
        ends, size = outlines[:, 1:5].reshape(-1, 2, 2), tiles["size"][rows, None].astype(float)
        if turned:
            ends, size = ends[..., ::-1], size[..., ::-1]
        # A picture stands on its cell's bottom left corner.
        ends = np.where(mirrors, size - ends, ends) + tiles["offset"][rows, None] + (cell - size) * (0, 1)
        ends = ends[:, ::-1] if flips.bit_count() % 2 else ends  # so that loops stay clockwise
        variants.append(np.column_stack((ends.reshape(-1, 4), outlines[:, 5])))
    numbers = (rows * _FLIPS + np.arange(_FLIPS)[:, None]).ravel()
    order = numbers.argsort(kind="stable")
    segments = np.concatenate(variants)[order]
    starts = numbers[order].searchsorted(np.arange(len(tiles["id"]) * _FLIPS + 1)).astype(np.int32)
    points = segments[:, :4].reshape(-1, 2)
    return CellShapes(starts, segments, float(max(-points.min(), (points - cell).max(), 0)))


class _LayerCells(CellGrid):
    """The solid cells of some layers of a map, which have one origin."""

    def __init__(self, record: Record, layers: list[int], shapes: CellShapes | None) -> None:
        self.layers = {index: solidity(record, record["layers"][index]) for index in layers}
        first = record["layers"][layers[0]]
        kinds, outlines = self._read(record, slice(None), shapes)
        super().__init__(kinds.reshape(first["grid"].shape), first["origin"], record["tile_size"])
        self.filled = np.count_nonzero(kinds)
        if outlines is not None:
            self.shapes, self.outlines = shapes, outlines.reshape(self.kinds.shape)

    def update(self, record: Record, places: np.ndarray) -> None:
        """Read the distinct flat `places` again."""
        kinds, outlines = self._read(record, places, self.shapes)
        cells = np.divmod(places, self.kinds.shape[1])
        self.filled += np.count_nonzero(kinds) - np.count_nonzero(self.kinds[cells])
        self.put(cells, kinds)
        if self.outlines is not None:
            self.outlines[cells] = outlines

    def _read(
        self, record: Record, places: slice | np.ndarray, shapes: CellShapes | None
    ) -> tuple[np.ndarray, np.ndarray | None]:
        merged = np.uint8(EMPTY)
        for index, kinds in self.layers.items():
            gids = record["layers"][index]["grid"].reshape(-1)[places]
            rows = tile_rows(record, gids)
            merged = np.maximum(merged, kinds[rows])
        if shapes is None:
            return np.asarray(merged), None
        numbers = (rows * _FLIPS + (gids >> _FIRST_FLIP_BIT)).astype(np.int32)
        return np.asarray(merged), numbers * (shapes.starts[numbers] < shapes.starts[numbers + 1])


class MapGrids(Resource):
    """The maps' solid cells as grids, made again when a map is replaced."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._maps = store.resource(Maps)
        self._made_from: tuple[Record, ...] = ()
        self._by_map: list[list[_LayerCells]] = []

    @property
    def grids(self) -> list[CellGrid]:
        """One for each map and each offset that its solid layers have; with shapes, one for each layer."""
        records = self._maps.records
        if records is not self._made_from:
            known = dict(zip(map(id, self._made_from), self._by_map, strict=True))
            self._by_map = [known[id(each)] if id(each) in known else _grids_of(each) for each in records]
            self._made_from = records
        return [grid for grids in self._by_map for grid in grids if grid.filled]

    def update(self, old: Record, new: Record, layer: int, places: np.ndarray) -> None:
        """Follow a record that has become `new`, or is it, by a change of the `places` of one layer."""
        for record, grids in zip(self._made_from, self._by_map, strict=True):
            for grid in grids:
                if record is old and layer in grid.layers:
                    grid.update(new, places)
        self._made_from = tuple(new if record is old else record for record in self._made_from)


def _grids_of(record: Record) -> list[_LayerCells]:
    shapes = cell_shapes(record) if "outlines" in record else None
    merged: dict[Hashable, list[int]] = {}
    for index, layer in enumerate(record["layers"]):
        if layer["grid"] is not None and solidity(record, layer).any():
            merged.setdefault(tuple(layer["origin"]) if shapes is None else index, []).append(index)
    return [_LayerCells(record, layers, shapes) for layers in merged.values()]
