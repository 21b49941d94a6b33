"""The keys of Tiled's JSON that are read, with their types. Others are passed over."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from ecs_sprites.assets.tiled.layout import ORIENTATIONS
from ecs_sprites.spec import Flag, Keys, ListOf, Number, Spec, String

ALIGNMENTS = {
    f"{down}{across}" or "center": (x, y)
    for down, y in (("top", 0.0), ("", 0.5), ("bottom", 1.0))
    for across, x in (("left", 0.0), ("", 0.5), ("right", 1.0))
}


@dataclass(frozen=True, eq=False, repr=False)
class _TiledColor(Spec):
    def describe(self) -> str:
        return "a colour as #rrggbb or #aarrggbb"

    def fits(self, value: Any) -> bool:
        return isinstance(value, str) and re.fullmatch(r"#?([0-9a-fA-F]{2}){3,4}", value) is not None


def _table(*required: str, **keys: Spec) -> Keys:
    return Keys({key.rstrip("_"): spec for key, spec in keys.items()}, required, others=Spec())


COLOR = _TiledColor()
_ID = Number(0, 2**28 - 1, whole=True)
_COUNT = Number(0, 2**31, whole=True)
_SIDE = Number(1, 2**20, whole=True)
_CELL = Number(-(2**30), 2**30, whole=True)
_PIXELS = Number(-1e9, 1e9)
_FACTOR = Number(-1e3, 1e3)
_TABLES = ListOf(Keys(others=Spec()))
_POINT = _table("x", "y", x=_PIXELS, y=_PIXELS)

PROPERTY_VALUES: dict[str, Spec] = {
    "string": String(),
    "file": String(),
    "color": COLOR,
    "int": Number(-(2**63), 2**63),
    "object": Number(0, 2**63, whole=True),
    "float": Number(),
    "bool": Flag(),
    "class": Keys(others=Spec()),
    "list": _TABLES,
}
TEXT = _table(
    text=String(),
    color=COLOR,
    wrap=Flag(),
    halign=String(("left", "center", "right", "justify")),
    valign=String(("top", "center", "bottom")),
    fontfamily=String(),
    pixelsize=Number(1, 2**16),
    **dict.fromkeys(("bold", "italic", "underline", "strikeout"), Flag()),
)
OBJECT = _table(
    id=_COUNT,
    gid=Number(0, 2**32 - 1, whole=True),
    name=String(),
    type=String(),
    class_=String(),
    template=String(),
    x=_PIXELS,
    y=_PIXELS,
    width=Number(0, 1e9),
    height=Number(0, 1e9),
    rotation=_PIXELS,
    opacity=Number(0, 1),
    visible=Flag(),
    ellipse=Flag(),
    capsule=Flag(),
    point=Flag(),
    polygon=ListOf(_POINT),
    polyline=ListOf(_POINT),
    text=TEXT,
)
COLLISION = _table(objects=_TABLES)
CHUNK = _table("x", "y", "width", "height", "data", x=_CELL, y=_CELL, width=_COUNT, height=_COUNT)
LAYER = _table(
    "type",
    type=String(("tilelayer", "objectgroup", "imagelayer", "group")),
    id=_COUNT,
    name=String(),
    class_=String(),
    x=_CELL,
    y=_CELL,
    width=_COUNT,
    height=_COUNT,
    opacity=Number(0, 1),
    visible=Flag(),
    offsetx=_PIXELS,
    offsety=_PIXELS,
    parallaxx=_FACTOR,
    parallaxy=_FACTOR,
    tintcolor=COLOR,
    mode=String(),
    encoding=String(("csv", "base64")),
    compression=String(),
    chunks=ListOf(CHUNK),
    draworder=String(("topdown", "index")),
    objects=_TABLES,
    image=String(),
    transparentcolor=COLOR,
    repeatx=Flag(),
    repeaty=Flag(),
    layers=_TABLES,
)
PROPERTY = _table("name", name=String(), type=String())
PROJECT = _table(propertyTypes=_TABLES, objectTypesFile=String())
OBJECT_TYPES = _table("types", types=_TABLES)
CLASSES = ListOf(_table("name", name=String(), members=ListOf(PROPERTY), useAs=ListOf(String())))
FRAME = _table("tileid", "duration", tileid=_ID, duration=Number(0, 3_600_000, whole=True))
TILE = _table(
    "id",
    id=_ID,
    type=String(),
    class_=String(),
    image=String(),
    transparentcolor=COLOR,
    x=_COUNT,
    y=_COUNT,
    width=_COUNT,
    height=_COUNT,
    animation=ListOf(FRAME),
)
TILESET_LINK = _table("firstgid", firstgid=Number(1, 2**28 - 1, whole=True), source=String())
GRID = _table("width", "height", orientation=String(), width=_COUNT, height=_COUNT)
TILESET = _table(
    "tilewidth",
    "tileheight",
    class_=String(),
    grid=GRID,
    name=String(),
    tilewidth=Number(0, 2**20, whole=True),
    tileheight=Number(0, 2**20, whole=True),
    columns=_COUNT,
    margin=_COUNT,
    spacing=_COUNT,
    image=String(),
    transparentcolor=COLOR,
    tileoffset=_POINT,
    objectalignment=String(("unspecified", *ALIGNMENTS)),
    tilerendersize=String(("tile", "grid")),
    fillmode=String(("stretch", "preserve-aspect-fit")),
    tiles=_TABLES,
)
TEMPLATE = _table("object", object=OBJECT, tileset=TILESET_LINK)
MAP = _table(
    *("width", "height", "tilewidth", "tileheight", "layers"),
    class_=String(),
    orientation=String(ORIENTATIONS),
    staggeraxis=String(("x", "y")),
    staggerindex=String(("odd", "even")),
    hexsidelength=Number(-(2**20), 2**20, whole=True),
    renderorder=String(("right-down", "right-up", "left-down", "left-up")),
    width=_COUNT,
    height=_COUNT,
    tilewidth=_SIDE,
    tileheight=_SIDE,
    infinite=Flag(),
    parallaxoriginx=_PIXELS,
    parallaxoriginy=_PIXELS,
    backgroundcolor=COLOR,
    tilesets=_TABLES,
    layers=_TABLES,
)
