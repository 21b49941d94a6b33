"""The handles to a map in a world, and to its layers."""

from __future__ import annotations

import reprlib
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ecs_sprites.assets.tiled.model import ID_MASK
from ecs_sprites.ecs import Pair, Setup, Store, read_only, remove, store_of
from ecs_sprites.errors import (
    DeadEntityError,
    InvalidValueError,
    Named,
    UnknownNameError,
    UsageError,
    suggest,
)
from ecs_sprites.limiting import limits
from ecs_sprites.plugins.solids import ONE_WAY, SOLID
from ecs_sprites.plugins.tilemap.editing import set_tiles
from ecs_sprites.plugins.tilemap.placing import origin_of, tile_rows
from ecs_sprites.plugins.tilemap.records import Maps, Record, layout_of, locked, tile_layers
from ecs_sprites.plugins.tilemap.solidity import solidity
from ecs_sprites.plugins.tilemap.state import sprites_in_use
from ecs_sprites.spec import as_array, as_points
from ecs_sprites.stage.sprite import Layers, Library

if TYPE_CHECKING:
    from ecs_sprites.entities import Entity, Group

_FAR = 2**40


class TileMap:
    """A map that was added to a world. It stays right across a restore."""

    __slots__ = ("_name", "_number", "_store")

    def __init__(self, store: Store, record: Record) -> None:
        self._store, self._number, self._name = store, record["number"], record["name"]

    @property
    def name(self) -> str:
        """Its key in `World.maps`."""
        return self._name

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """x, y, width and height in world pixels; for an infinite map, of its chunks."""
        return self._record()["bounds"]

    @property
    def tile_size(self) -> Pair[int]:
        """A cell's width and height in pixels."""
        return Pair(self._record()["tile_size"])

    @property
    def orientation(self) -> str:
        """One of orthogonal, isometric, staggered and hexagonal."""
        return layout_of(self._record()).orientation

    @property
    def properties(self) -> Mapping[str, Any]:
        """Its custom properties."""
        return locked(self._record()["properties"])

    @property
    def layers(self) -> Mapping[str, MapLayer]:
        """Its tile, object and image layers by name, from back to front."""
        layers = self._record()["layers"]
        return Named("map layer", {layer["name"]: MapLayer(self, layer["name"]) for layer in layers})

    def objects(
        self, name: str | None = None, *, kind: str | None = None, layer: str | None = None
    ) -> list[Entity]:
        """The living entities of the objects with that name, class and layer in Tiled, in drawing order."""
        if layer is not None:
            self.layers[layer]
        wanted = {k: v for k, v in (("name", name), ("kind", kind), ("layer", layer)) if v is not None}
        found = (each for each in self._record()["objects"] if all(each[k] == v for k, v in wanted.items()))
        return [entity for each in found if (entity := self._store.handle(each["serial"])).alive]

    def positions(
        self, name: str | None = None, *, kind: str | None = None, layer: str | None = None
    ) -> np.ndarray:
        """Where those objects are, as an array of shape (n, 2), to spawn a group at."""
        places = [entity.transform.position for entity in self.objects(name, kind=kind, layer=layer)]
        return np.array(places, np.float32).reshape(-1, 2)

    def tile_ids(self, kind: str) -> list[int]:
        """The ids of the tiles that have the class `kind` in Tiled."""
        described = self._record()["described"]
        ids = [number for number, tile in described.items() if tile["kind"] == kind]
        if not ids:
            kinds = dict.fromkeys(tile["kind"] for tile in described.values() if tile["kind"])
            raise UnknownNameError(f"no tile has the class {kind!r}{suggest(kind, kinds)}")
        return ids

    def tile_properties(self, tile: int) -> Mapping[str, Any]:
        """The custom properties of the tile with that id; none for 0."""
        ids = self._checked_ids(tile)
        if ids.ndim:
            raise InvalidValueError("expected one tile id", key=("tile",))
        return locked(self._record()["described"].get(int(ids) & ID_MASK, {}).get("properties", {}))

    def solid_cells(self, *, one_way: bool = False) -> np.ndarray:
        """Booleans by [row, column] from its first cell: whether a layer has a solid, or `one_way`, tile."""
        record = self._record()
        (*_, width, height), (across, down) = record["bounds"], record["tile_size"]
        layers = tile_layers(record)
        counts = record.get("cell_counts", (round(width / across), round(height / down)))
        shape = layers[0]["grid"].shape if layers else (counts[1], counts[0])
        limits.check("entities", shape[0] * shape[1], "cells in the map")
        cells = np.zeros(shape, bool)
        for layer in layers:
            if (stops := solidity(record, layer) >= (ONE_WAY if one_way else SOLID)).any():
                cells |= stops[tile_rows(record, layer["grid"])]
        return cells

    def remove(self) -> None:
        """Despawn its tiles, images and objects, and free its layers and art. Doing so again is harmless."""
        maps, layers = self._store.resource(Maps), self._store.resource(Layers)
        if (record := self._find()) is None:
            return
        uids = [uid for layer in record["layers"] for uid in layer["groups"]]
        uids += [*record["background"], *(each["serial"] for each in record["objects"])]
        shown = sprites_in_use(self._store)
        for uid in uids:
            remove(self._store.handle(uid))
        layers.set_state([each for each in layers.get_state() or () if each[0] not in record["own_layers"]])
        maps.replace(record, None)
        self._store.note_removed("maps", self._name)
        library = self._store.resource(Library)
        for name in sorted(shown - sprites_in_use(self._store)):
            if name.startswith(f"{self._name}/"):
                library.free(name)

    def _find(self) -> Record | None:
        maps, setup = self._store.resource(Maps), self._store.resource(Setup)
        record = maps.find(self._number)
        if record is not None and record["name"] == self._name:
            return record
        own, saved = setup.own, setup.of_state
        if own and saved and own.run != saved.run and self._number < own.end:
            # The state is from a game with another setup, so go by the name.
            named = (each for each in maps.records if each["name"] == self._name)
            return next((each for each in named if each["number"] < saved.end), None)
        return None

    def _record(self) -> Record:
        if (record := self._find()) is None:
            raise DeadEntityError(f"{self!r} has been removed")
        return record

    def _checked_ids(self, tiles: Any) -> np.ndarray:
        ids = as_array(tiles)
        if ids.size and (ids.dtype.kind not in "iu" or not 0 <= ids.min() <= ids.max() < 2**32):
            raise InvalidValueError(f"expected tile ids, got {reprlib.repr(tiles)}", key=("tile",))
        ids = ids.astype(np.uint32)
        plain = ids & np.uint32(ID_MASK)
        unknown = ~np.isin(plain, self._record()["tiles"]["id"])
        if unknown.any():
            raise UnknownNameError(f"{self!r} has no tile {np.ravel(plain)[unknown.argmax()]}", key=("tile",))
        return np.where(plain == 0, plain, ids)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TileMap) and (self._store, self._number) == (store_of(other), other._number)

    def __hash__(self) -> int:
        return self._number

    def __repr__(self) -> str:
        return f"<TileMap {self._name!r}>"


class MapLayer:
    """One layer of a map. A cell is a column and a row, numbered as in Tiled; a tile id of 0 is no tile."""

    __slots__ = ("_map", "_name")

    def __init__(self, tile_map: TileMap, name: str) -> None:
        self._map, self._name = tile_map, name

    @property
    def order(self) -> int:
        """The number of its world layer."""
        return self._map._store.resource(Layers).order_of(self._record()["layer"])

    @property
    def properties(self) -> Mapping[str, Any]:
        """Its custom properties."""
        return locked(self._record()["properties"])

    @property
    def groups(self) -> tuple[Group, ...]:
        """Its still and its animated tiles, or the copies of its image: to hide or tint."""
        store = self._map._store
        return tuple(store.handle(uid) for uid in self._record()["groups"] if uid in store.groups)

    def cell_at(self, point: Any) -> Any:
        """The cell that a world point is in; for an array of points, an array of cells."""
        cells = self._cells(as_points(point, "point"))
        return cells if cells.ndim > 1 else Pair(cells.tolist())

    def center_of(self, cell: Any) -> Any:
        """The middle of a cell in world pixels; for an array of cells, an array of points."""
        self._grid()
        record, cells = self._map._record(), as_points(cell, "cell", np.int64)
        layout = layout_of(record)
        points = layout.corners(cells) + layout.box / 2 + origin_of(record, self._record())
        return points if points.ndim > 1 else Pair(points.tolist())

    def tile_at(self, point: Any) -> Any:
        """The id of the tile at a world point, or at each of an array of them."""
        return self.get_tile(self._cells(as_points(point, "point")))

    def get_tile(self, cell: Any) -> Any:
        """The id of the tile in a cell, or in each of an array of them, without its flips; 0 off the map."""
        places, within = self._places(as_points(cell, "cell", np.int64))
        ids = np.zeros(within.shape, np.int64)
        ids[within] = self._grid().reshape(-1)[places[within]] & np.uint32(ID_MASK)
        return read_only(ids) if ids.ndim else int(ids)

    def set_tile(self, cell: Any, tile: Any) -> None:
        """Put the tile with id `tile` in a cell, or in an array of cells, each of which may have its own."""
        store, old = self._map._store, self._map._record()
        cells = as_points(cell, "cell", np.int64).reshape(-1, 2)
        (places, within), ids = self._places(cells), self._map._checked_ids(tile)
        if not within.all():
            raise InvalidValueError(f"{tuple(cells[within.argmin()].tolist())} is off the map", key=("cell",))
        if ids.shape not in ((), places.shape):
            raise InvalidValueError(f"expected one id or {len(places)}, got shape {ids.shape}", key=("tile",))
        if not all(group.alive for group in self.groups):
            raise UsageError(f"the groups of {self!r} have been deleted")
        set_tiles(store, old, [each["name"] for each in old["layers"]].index(self._name), places, ids)

    def _record(self) -> Record:
        for layer in self._map._record()["layers"]:
            if layer["name"] == self._name:
                return layer
        raise DeadEntityError(f"{self._map!r} no longer has the layer {self._name!r}")

    def _grid(self) -> np.ndarray:
        if (grid := self._record()["grid"]) is None:
            raise UsageError(f"{self!r} is not a tile layer")
        return grid

    def _cells(self, points: np.ndarray) -> np.ndarray:
        self._grid()
        record = self._map._record()
        with np.errstate(invalid="ignore"):
            cells = layout_of(record).cells_at(points - origin_of(record, self._record()))
        return np.fmin(np.fmax(cells, -_FAR), _FAR).astype(np.int64)

    def _places(self, cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The flat place of each cell in the grid, and whether it is on the map."""
        (rows, columns), own = self._grid().shape, cells - self._map._record()["first_cell"]
        within = ((own >= 0) & (own < (columns, rows))).all(axis=-1)
        return np.asarray(own @ (1, columns)), np.asarray(within)

    def __repr__(self) -> str:
        return f"<MapLayer {self._name!r} of {self._map.name!r}>" if self._map._find() else "<MapLayer>"
