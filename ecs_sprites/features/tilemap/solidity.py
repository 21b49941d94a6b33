"""Which of a map's tiles stop bodies."""

from __future__ import annotations

import numpy as np

from ecs_sprites.assets.tiled.model import ID_MASK
from ecs_sprites.core.resource import Resource
from ecs_sprites.core.store import Store
from ecs_sprites.features.solids.grids import EMPTY, ONE_WAY, SOLID, CellGrid
from ecs_sprites.features.tilemap.records import Maps, Record

UNSET = -1
"""For a tile's `solid` and `one_way`: the layer decides."""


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


class MapGrids(Resource):
    """The maps' solid cells as grids, made again when a map changes."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._maps = store.resource(Maps)
        self._made_from: tuple[Record, ...] = ()
        self._by_map: list[list[CellGrid]] = []
        self._grids: list[CellGrid] = []

    @property
    def grids(self) -> list[CellGrid]:
        """One for each map, and for each offset that its solid layers have."""
        records = self._maps.records
        if records is not self._made_from:
            known = dict(zip(map(id, self._made_from), self._by_map, strict=True))
            self._by_map = [known[id(each)] if id(each) in known else _grids_of(each) for each in records]
            self._made_from, self._grids = records, [grid for grids in self._by_map for grid in grids]
        return self._grids


def _grids_of(record: Record) -> list[CellGrid]:
    merged: dict[tuple[float, ...], np.ndarray] = {}
    for layer in record["layers"]:
        if layer["grid"] is not None and (kinds := solidity(record, layer)).any():
            cells, origin = kinds[tile_rows(record, layer["grid"])], tuple(layer["origin"])
            merged[origin] = np.maximum(merged[origin], cells) if origin in merged else cells
    return [CellGrid(cells, origin, record["tile_size"]) for origin, cells in merged.items() if cells.any()]
