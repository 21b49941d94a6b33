"""A Tiled map as it is read: no groups, templates, chunks or files are left in it."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ecs_sprites.assets.sprite import Point, SpriteDef
from ecs_sprites.assets.tiled.layout import CellLayout

FLIP_X, FLIP_Y, FLIP_DIAGONAL = 1 << 31, 1 << 30, 1 << 29
"""Bits of a tile's number in a cell or an object."""
TURN_120 = 1 << 28
"""On a hexagonal map, where `FLIP_DIAGONAL` is a turn of 60 degrees."""
ID_MASK = (1 << 28) - 1
ANIMATION = "tile {}"
"""The name of an animated tile's action, given its frame number."""


class Tile(NamedTuple):
    """Frame `frame` of the map's sprite number `sprite`."""

    sprite: int
    frame: int
    size: tuple[int, int]
    offset: Point
    alignment: Point
    """The point of a tile object that its position names, as fractions of its size."""
    fills_cell: bool
    keeps_aspect: bool
    animated: bool
    kind: str
    properties: dict[str, Any]
    own_properties: dict[str, Any]
    """Without the defaults of its class, for an object that has another."""


class Object(NamedTuple):
    """One object of an object layer, in pixels on the screen from the layer's origin."""

    id: int
    name: str
    kind: str
    shape: str
    position: Point
    size: Point
    rotation: float
    visible: bool
    opacity: float
    properties: dict[str, Any]
    points: list[list[float]]
    """The corners of a polygon or polyline; on an isometric map, of any shape that has a size."""
    gid: int
    text: dict[str, Any]
    """The keys of `schema.TEXT`."""


@dataclass
class TiledLayer:
    """A tile, object or image layer, with the settings of the groups round it folded in."""

    name: str = ""
    id: int = 0
    kind: str = ""
    groups: tuple[str, ...] = ()
    offset: Point = (0.0, 0.0)
    parallax: Point = (1.0, 1.0)
    color: tuple[float, ...] = (1.0, 1.0, 1.0, 1.0)
    """Tint and opacity, as factors."""
    visible: bool = True
    blend: str = "alpha"
    properties: dict[str, Any] = field(default_factory=dict)
    grid: np.ndarray | None = None
    """Tile ids with their flip bits, by row and column from the map's first cell."""
    objects: list[Object] = field(default_factory=list)
    """In drawing order."""
    is_top_down: bool = False
    """Whether that order is by y."""
    image: np.ndarray | None = None
    repeat: tuple[bool, bool] = (False, False)


class Map(NamedTuple):
    """Layers from back to front, and the tiles that they can show, by id."""

    layout: CellLayout
    cells: tuple[int, int, int, int]
    """The first column and row, and how many there are of each."""
    render_order: str
    parallax_origin: Point
    background: tuple[int, ...] | None
    properties: dict[str, Any]
    sprites: list[SpriteDef]
    tiles: dict[int, Tile]
    shapes: dict[int, list[Object] | str]
    """By tile id, the collision shapes from the tile's top left corner, or why they cannot be read."""
    layers: list[TiledLayer]
