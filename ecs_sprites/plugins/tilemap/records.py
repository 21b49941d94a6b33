"""What a world remembers of its maps, and the components of their tiles and objects."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

import numpy as np

from ecs_sprites.assets.tiled.layout import ORIENTATIONS, CellLayout
from ecs_sprites.assets.tiled.model import ID_MASK
from ecs_sprites.ecs import Component, Field, Pair, Resource, Store, store_of, stored
from ecs_sprites.errors import SaveError, UsageError
from ecs_sprites.plugins.solids import Body
from ecs_sprites.spec import Array, Flag, Keys, ListOf, Number, Spec, String
from ecs_sprites.stage.sprite import Library

Record = dict[str, Any]
MOST_CELLS = 32
"""How far a collision shape may be from its cell, since bodies look that far round them."""


class CheckedRecord(dict[str, Any]):
    """A record that was made here or has been checked, so that a restore need not check it again."""


def tile_layers(record: Record) -> list[Record]:
    """Those of a map's layers that have a grid."""
    return [layer for layer in record["layers"] if layer["grid"] is not None]


def layout_of(record: Record) -> CellLayout:
    """Where a map's cells lie."""
    return CellLayout(record["tile_size"], **record.get("layout", {}))


def _all_of(optional: Mapping[str, Spec] | None = None, /, **keys: Spec) -> Keys:
    return Keys({**keys, **(optional or {})}, tuple(keys))


_WHOLE, _COUNT = Number(-(2**62), 2**62, whole=True), Number(0, 2**31, whole=True)
_PAIR, _ANY = ListOf(Number(-1e30, 1e30), 2), Keys(others=Spec())
LAYOUT = _all_of(
    orientation=String(ORIENTATIONS[1:]),
    rows=_COUNT,
    stagger_axis=Number(0, 1, whole=True),
    shifts_even=Flag(),
    side=_COUNT,
)
_TILES = _all_of(
    {"floor": Array("bool")},
    id=Array("uint32"),
    animated=Array("bool"),
    **dict.fromkeys(("sprite", "frame"), Array("int32")),
    **dict.fromkeys(("solid", "one_way"), Array("int8")),
    **dict.fromkeys(("size", "scale", "offset"), Array("float32", (None, 2))),
)
_LAYER = _all_of(
    **dict.fromkeys(("name", "layer"), String()),
    **dict.fromkeys(("solid", "one_way", "mixed"), Flag()),
    properties=_ANY,
    origin=_PAIR,
    grid=Spec(),
    groups=ListOf(_WHOLE),
)
_SHAPE = _all_of(
    segments=Array("float64", (None, 5)), one_way=Flag(), kind=String(), pose=ListOf(Number(), 5)
)
_OBJECT = _all_of(
    {"solid": _SHAPE},
    **dict.fromkeys(("id", "serial"), _WHOLE),
    **dict.fromkeys(("name", "kind", "shape", "layer"), String()),
    size=_PAIR,
    points=ListOf(_PAIR),
    properties=_ANY,
)
_RECORD = _all_of(
    {"outlines": Array("float64", (None, 6)), "layout": LAYOUT, "cell_counts": ListOf(_COUNT, 2)},
    **dict.fromkeys(("number", "start"), _WHOLE),
    **dict.fromkeys(("name", "render_order"), String()),
    tile_size=ListOf(Number(1, 2**20, whole=True), 2),
    first_cell=ListOf(_WHOLE, 2),
    bounds=ListOf(Number(), 4),
    properties=_ANY,
    tiles=_TILES,
    described=Keys(others=_all_of(kind=String(), properties=_ANY)),
    own_layers=Keys(others=_WHOLE),
    background=ListOf(_WHOLE),
    layers=ListOf(_LAYER),
    objects=ListOf(_OBJECT),
)


def is_near_its_cell(record: Record, outlines: np.ndarray) -> bool:
    """Whether the segments of some tiles are finite, and within `MOST_CELLS`."""
    rows, reach = outlines[:, 0].astype(np.intp), MOST_CELLS * min(record["tile_size"])
    parts = (outlines[:, 1:], record["tiles"]["size"][rows], record["tiles"]["offset"][rows])
    return all((np.abs(part) <= reach).all() for part in parts)


def _checked(record: Record, store: Store) -> CheckedRecord:
    """`record`, which came from a file that may be damaged."""
    for error in _RECORD.errors(record):
        raise SaveError(f"a map is damaged: {error}")
    tiles, library = record["tiles"], store.resource(Library)
    ids, sprites, frames = tiles["id"], tiles["sprite"][1:], tiles["frame"][1:]
    layers = tile_layers(record)
    if not (
        ("layout" in record) == ("cell_counts" in record) == ("floor" in tiles)
        and layout_of(record).is_sound
        and len(set(map(len, tiles.values()))) == 1
        and ids[0] == 0
        and (ids[1:] > ids[:-1]).all()
        and ((sprites >= 0) & (frames >= 0) & (frames < library.frame_counts(sprites))).all()
        and all(Array("uint32", (None, None), 0).fits(x["grid"]) and len(x["groups"]) == 2 for x in layers)
        and len({layer["grid"].shape for layer in layers}) <= 1
        and all(np.isin(layer["grid"] & np.uint32(ID_MASK), ids).all() for layer in layers)
    ):
        raise SaveError(f"the tiles of map {record['name']!r} are damaged")
    outlines = record.get("outlines", np.empty((0, 6)))
    if not (
        ((outlines[:, 0] >= 1) & (outlines[:, 0] < len(ids))).all() and is_near_its_cell(record, outlines)
    ):
        raise SaveError(f"the collision shapes of map {record['name']!r} are damaged")
    if not all((np.abs(x["solid"]["segments"]) < 1e30).all() for x in record["objects"] if "solid" in x):
        raise SaveError(f"the solid objects of map {record['name']!r} are damaged")
    return CheckedRecord(record)


class Maps(Resource):
    """A record of plain data for each map, as `MapPlan` makes it.

    A snapshot shares the records and their arrays at no cost, so one that it may have is never changed: a new
    one takes its place.
    """

    state_key = "maps"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        store.use_owners([Body])  # a map's cells are solids even where no body is
        self.records: tuple[Record, ...] = ()
        self.indices: dict[tuple[int, int], Any] = {}
        """For the editor, by the numbers of a map and a layer."""
        self._unshared: set[tuple[int, int]] = set()
        self.corners: tuple[tuple[Record, ...], np.ndarray] = (), np.empty((0, 4, 2))
        """Some records, and their `map_corners`."""

    def find(self, number: int) -> Record | None:
        """The map whose ``number`` that is."""
        return next((record for record in self.records if record["number"] == number), None)

    def replace(self, old: Record, new: Record | None) -> None:
        """Put `new` in the place of `old`; None removes it."""
        self.records = tuple(filter(None, (new if record is old else record for record in self.records)))
        if new is None:
            self.indices = {key: each for key, each in self.indices.items() if key[0] != old["number"]}
            self._unshared.clear()

    def changeable(self, record: Record, layer: int) -> Record:
        """`record`, or what has taken its place, with a `layer` that may be changed."""
        if (record["number"], layer) in self._unshared:
            return record
        layers = list(record["layers"])
        layers[layer] = {**layers[layer], "grid": layers[layer]["grid"].copy()}
        self.replace(record, new := CheckedRecord(record, layers=layers))
        self._unshared.add((record["number"], layer))
        return new

    def get_state(self) -> Any:
        self._unshared.clear()
        return list(self.records) or None

    def hashed_state(self) -> Any:
        numbers, records = self.store.resource(Library).hashed_numbers(), list(self.records)
        for at, record in enumerate(() if numbers is None else self.records):
            sprites = np.append(np.int32(0), np.asarray(numbers)[record["tiles"]["sprite"][1:]])
            records[at] = {**record, "tiles": {**record["tiles"], "sprite": sprites}}
        return records or None

    def set_state(self, state: Any) -> None:
        self.indices, self._unshared = {}, set()
        self.records = tuple(x if type(x) is CheckedRecord else _checked(x, self.store) for x in state or ())


class TileCell(Component):
    """Marks the tiles of a map's layer."""

    _cell = Field(np.int32)
    """The tile's place in its layer's flattened grid."""


class MapObject(Component):
    """What Tiled says of an entity that came from an object layer. None of it can be changed."""

    _map = Field(np.int64, default=-1)
    _index = Field(np.int32)
    _carried_at = Field(np.float32, 5, default=np.nan)
    """The pose of a solid shape when it last carried bodies, once it has moved from its place in the map."""

    @property
    def id(self) -> int:
        """The object's id in Tiled, which is also the value of a property that points to it."""
        return self._record()["id"]

    @property
    def name(self) -> str:
        """Its name in Tiled, which may be empty or shared with others."""
        return self._record()["name"]

    @property
    def kind(self) -> str:
        """Its class in Tiled, or else its tile's."""
        return self._record()["kind"]

    @property
    def layer(self) -> str:
        """Its layer's key in the map's `layers`."""
        return self._record()["layer"]

    @property
    def shape(self) -> str:
        """One of rectangle, ellipse, capsule, point, polygon, polyline, tile and text."""
        return self._record()["shape"]

    @property
    def size(self) -> Pair:
        """Width and height in pixels, before rotation."""
        return Pair(self._record()["size"])

    @property
    def points(self) -> tuple[Pair, ...]:
        """The corners of a polygon or polyline, in pixels from the entity's position, before rotation.

        On an isometric map they are as seen, and a rectangle, an ellipse or a capsule has them too.
        """
        return tuple(map(Pair, self._record()["points"]))

    @property
    def properties(self) -> Mapping[str, Any]:
        """Its custom properties, with those of its template, its tile and its class."""
        return locked(self._record()["properties"])

    def _record(self) -> Record:
        target = self._attached()
        number, index = stored(target, MapObject._map), stored(target, MapObject._index)
        if number.ndim:
            raise UsageError("read a MapObject from one entity at a time")
        record = store_of(target).resource(Maps).find(int(number))
        if record is None:
            raise UsageError(f"{target!r} did not come from a map")
        return record["objects"][int(index)]


def locked(properties: Mapping[str, Any]) -> Mapping[str, Any]:
    """Properties as users get them: a write raises, and cannot reach the record."""
    return MappingProxyType(copy.deepcopy(dict(properties)))
