"""Which of a map's tiles stop bodies."""

from collections.abc import Hashable, Mapping

import numpy as np

from ecs_sprites.assets.tiled.collision import placed, segments_between
from ecs_sprites.ecs import Resource, Store
from ecs_sprites.plugins.solids import EMPTY, ONE_WAY, SOLID, CellGrid, CellShapes, ShapeGrid
from ecs_sprites.plugins.tilemap.placing import FLIPS, cells_of, origin_of, poses_of, tile_rows, variants_of
from ecs_sprites.plugins.tilemap.records import Maps, Record, layout_of

UNSET = -1
"""For a tile's `solid` and `one_way`: the layer decides."""
_CHUNK = 32
"""Cells that are not upright are made into solids in squares of this side, so that a change costs little."""
_Layers = dict[int, np.ndarray]
"""The `solidity` of some layers, by their numbers."""


def solidity(record: Record, layer: Record) -> np.ndarray:
    """EMPTY, ONE_WAY or SOLID for each of the map's tiles, on `layer`. A tile's own word comes first."""
    solid, one_way = record["tiles"]["solid"], record["tiles"]["one_way"]
    of_layer = np.where(layer["one_way"] & (one_way != 0), ONE_WAY, SOLID if layer["solid"] else EMPTY)
    kinds = np.select((one_way == 1, solid == 1, solid == 0), (ONE_WAY, SOLID, EMPTY), of_layer)
    kinds[0] = EMPTY
    return kinds.astype(np.uint8)


def solid_kind_in(*holders: Mapping[str, object]) -> str | None:
    """The `solid_kind` of the first of some sets of properties that has one."""
    return next((str(each["solid_kind"]) for each in holders if each.get("solid_kind")), None)


def _by_solid_kind(record: Record, layer: Record) -> dict[str | None, np.ndarray]:
    """`solidity`, split by the tiles' `solid_kind`, or else the layer's."""
    kinds, own = solidity(record, layer), solid_kind_in(layer["properties"])
    names = np.full(len(kinds), own, object)
    for number, tile in record["described"].items():
        if name := solid_kind_in(tile["properties"]):
            names[record["tiles"]["id"] == number] = name
    return {name: kinds * (names == name) for name in dict.fromkeys(names[kinds > 0])}


def cell_shapes(record: Record) -> CellShapes:
    """The map's outlines as they lie in a cell. They are numbered by `variants_of`."""
    layout, tiles = layout_of(record), record["tiles"]
    outlines = np.tile(record.get("outlines", np.empty((0, 6))), (FLIPS, 1))
    rows = outlines[:, 0].astype(np.intp)
    numbers = rows * FLIPS + np.arange(FLIPS).repeat(len(rows) // FLIPS)
    poses = poses_of(record, numbers)
    outlines[:, 2:5:2] -= tiles["size"][rows, 1:]  # from the picture's bottom left corner
    segments = placed(outlines[:, 1:], poses.anchor, np.where(poses.flips, -1, 1), poses.rotation)
    if not layout.is_upright:  # number 0 is a whole cell
        whole = segments_between(layout.polygon)
        segments, numbers = np.concatenate((whole, segments)), np.r_[np.zeros(len(whole), int), numbers]
    order = numbers.argsort(kind="stable")
    starts = numbers[order].searchsorted(np.arange(len(tiles["id"]) * FLIPS + 1)).astype(np.int32)
    points = segments[:, :4].reshape(-1, 2)
    return CellShapes(starts, segments[order], float(max(-points.min(), (points - layout.box).max(), 0)))


def _shape_numbers(shapes: CellShapes, gids: np.ndarray, rows: np.ndarray) -> np.ndarray:
    numbers = variants_of(gids, rows).astype(np.int32)
    return numbers * (shapes.starts[numbers] < shapes.starts[numbers + 1])


class _UprightCells(CellGrid):
    """The solid cells of some layers of an orthogonal map, which have one origin. With shapes, of one."""

    def __init__(self, record: Record, layers: _Layers, shapes: CellShapes | None, name: str | None) -> None:
        self.layers, self.shapes, first = layers, shapes, record["layers"][min(layers)]
        kinds, outlines = self._read(record, slice(None))
        super().__init__(kinds.reshape(first["grid"].shape), first["origin"], record["tile_size"])
        self.first_cell, self.solid_kind = tuple(record["first_cell"]), name
        self._filled = np.count_nonzero(kinds)
        self.outlines = None if outlines is None else outlines.reshape(self.kinds.shape)

    @property
    def grids(self) -> list[CellGrid]:
        return [self] if self._filled else []

    def update(self, record: Record, places: np.ndarray) -> None:
        """Read the distinct flat `places` again."""
        kinds, outlines = self._read(record, places)
        cells = np.divmod(places, self.kinds.shape[1])
        self._filled += np.count_nonzero(kinds) - np.count_nonzero(self.kinds[cells])
        self.put(cells, kinds)
        if self.outlines is not None and (self.outlines[cells] != outlines).any():
            self.outlines[cells] = outlines
            self.changed()

    def _read(self, record: Record, places: slice | np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        merged = np.uint8(EMPTY)
        for index, kinds in self.layers.items():
            gids = record["layers"][index]["grid"].reshape(-1)[places]
            rows = tile_rows(record, gids)
            merged = np.maximum(merged, kinds[rows])
        return np.asarray(merged), self.shapes and _shape_numbers(self.shapes, gids, rows) * (merged > 0)


class _SlantedCells:
    """The solid diamonds or hexagons of one layer."""

    def __init__(self, record: Record, layers: _Layers, shapes: CellShapes | None, name: str | None) -> None:
        assert shapes is not None
        self.layers, self._shapes, self._name = layers, shapes, name
        self._chunks: dict[tuple[int, int, int], tuple[np.ndarray, CellGrid]] = {}
        """By first row, first column and kind: the places and numbers of the shapes, and their solid."""
        ((index, kinds),) = layers.items()
        self.grids: list[CellGrid] = []
        self.update(record, np.flatnonzero(kinds[tile_rows(record, record["layers"][index]["grid"])]))

    def update(self, record: Record, places: np.ndarray) -> None:
        """Read the chunks that have the flat `places` again."""
        ((index, kinds),) = self.layers.items()
        layer, layout = record["layers"][index], layout_of(record)
        width = layer["grid"].shape[1]
        row, column = np.divmod(places, width)
        for first in np.unique(row // _CHUNK * _CHUNK * width + column // _CHUNK * _CHUNK).tolist():
            top, left = divmod(first, width)
            gids = layer["grid"][top : top + _CHUNK, left : left + _CHUNK]
            rows = tile_rows(record, gids)
            numbers = _shape_numbers(self._shapes, gids, rows)
            for kind in (ONE_WAY, SOLID):
                y, x = np.nonzero(kinds[rows] == kind)
                key, held = (top, left, kind), np.array((first + y * width + x, numbers[y, x]))
                if not held.size:
                    self._chunks.pop(key, None)
                elif key not in self._chunks or not np.array_equal(held, self._chunks[key][0]):
                    cells = cells_of(record, layer, held[0])
                    shapes = self._shapes.at(held[1], layout.corners(cells) + origin_of(record, layer))
                    grid = ShapeGrid(*shapes, one_way=kind == ONE_WAY, solid_kind=self._name, cells=cells)
                    self._chunks[key] = held, grid
        self.grids = [self._chunks[key][1] for key in sorted(self._chunks)]


class MapGrids(Resource):
    """The maps' solid cells as grids, made again when a map is replaced."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._maps = store.resource(Maps)
        self._made_from: tuple[Record, ...] = ()
        self._by_map: list[list[_UprightCells | _SlantedCells]] = []
        self._grids: list[CellGrid] | None = None

    @property
    def grids(self) -> list[CellGrid]:
        """Those that have a solid cell."""
        records = self._maps.records
        if records is not self._made_from:
            known = dict(zip(map(id, self._made_from), self._by_map, strict=True))
            self._by_map = [known[id(each)] if id(each) in known else _cells_of(each) for each in records]
            self._made_from, self._grids = records, None
        if self._grids is None:
            self._grids = [grid for own in self._by_map for cells in own for grid in cells.grids]
        return self._grids

    def update(self, old: Record, new: Record, layer: int, places: np.ndarray) -> None:
        """Follow a record that has become `new`, or is it, by a change of the `places` of one layer."""
        self._grids = None
        for record, own in zip(self._made_from, self._by_map, strict=True):
            for cells in own:
                if record is old and layer in cells.layers:
                    cells.update(new, places)
        self._made_from = tuple(new if record is old else record for record in self._made_from)


def _cells_of(record: Record) -> list[_UprightCells | _SlantedCells]:
    is_upright = layout_of(record).is_upright
    shapes = cell_shapes(record) if "outlines" in record or not is_upright else None
    merged: dict[tuple[Hashable, str | None], _Layers] = {}
    for index, layer in enumerate(record["layers"]):
        for name, kinds in () if layer["grid"] is None else _by_solid_kind(record, layer).items():
            merged.setdefault((tuple(layer["origin"]) if shapes is None else index, name), {})[index] = kinds
    kind = _UprightCells if is_upright else _SlantedCells
    return [kind(record, layers, shapes, name) for (_, name), layers in merged.items()]
