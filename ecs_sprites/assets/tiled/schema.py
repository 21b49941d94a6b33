"""The keys of Tiled's JSON that are read, with their types. Others are passed over."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from ecs_sprites.spec import Either, Flag, ListOf, Number, Spec, Table, Text

ALIGNMENTS = {
    "unspecified": (0.0, 1.0),
    **{
        f"{down}{across}" or "center": (x, y)
        for down, y in (("top", 0.0), ("", 0.5), ("bottom", 1.0))
        for across, x in (("left", 0.0), ("", 0.5), ("right", 1.0))
    },
}


@dataclass(frozen=True)
class _Color(Spec):
    def describe(self) -> str:
        return "a colour as #rrggbb or #aarrggbb"

    def fits(self, value: Any) -> bool:
        return isinstance(value, str) and re.fullmatch(r"#?([0-9a-fA-F]{2}){3,4}", value) is not None


def _table(*required: str, **keys: Spec) -> Table:
    return Table({key.rstrip("_"): spec for key, spec in keys.items()}, required, others=Spec())


COLOR = _Color()
_ID = Number(0, 2**28 - 1, whole=True)
_COUNT = Number(0, 2**31, whole=True)
_SIDE = Number(1, 2**20, whole=True)
_CELL = Number(-(2**30), 2**30, whole=True)
_PIXELS = Number(-1e9, 1e9)
_FACTOR = Number(-1e3, 1e3)
_TABLES = ListOf(Table(others=Spec()))
_POINT = _table("x", "y", x=_PIXELS, y=_PIXELS)

PROPERTY_VALUES: dict[str, Spec] = {
    "string": Text(),
    "file": Text(),
    "color": COLOR,
    "int": Number(-(2**63), 2**63),
    "object": Number(0, 2**63, whole=True),
    "float": Number(),
    "bool": Flag(),
    "class": Table(others=Spec()),
    "list": ListOf(Spec()),
}
# Before Tiled 1.2, properties were a table of values.
_PROPERTIES = Either((ListOf(_table("name", name=Text(), type=Text())), Table(others=Spec())))
TEXT = _table(
    text=Text(), color=COLOR, halign=Text(("left", "center", "right", "justify")), pixelsize=Number(0, 1e6)
)
OBJECT = _table(
    id=_COUNT,
    gid=Number(0, 2**32 - 1, whole=True),
    name=Text(),
    type=Text(),
    class_=Text(),
    template=Text(),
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
    properties=_PROPERTIES,
)
CHUNK = _table("x", "y", "width", "height", "data", x=_CELL, y=_CELL, width=_COUNT, height=_COUNT)
LAYER = _table(
    "type",
    type=Text(("tilelayer", "objectgroup", "imagelayer", "group")),
    id=_COUNT,
    name=Text(),
    class_=Text(),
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
    mode=Text(),
    encoding=Text(("csv", "base64")),
    compression=Text(),
    chunks=ListOf(CHUNK),
    draworder=Text(("topdown", "index")),
    objects=_TABLES,
    image=Text(),
    transparentcolor=COLOR,
    repeatx=Flag(),
    repeaty=Flag(),
    layers=_TABLES,
    properties=_PROPERTIES,
)
FRAME = _table("tileid", "duration", tileid=_ID, duration=Number(0, 3_600_000, whole=True))
TILE = _table(
    "id",
    id=_ID,
    type=Text(),
    class_=Text(),
    image=Text(),
    transparentcolor=COLOR,
    x=_COUNT,
    y=_COUNT,
    width=_COUNT,
    height=_COUNT,
    animation=ListOf(FRAME),
    objectgroup=Table(others=Spec()),
    properties=_PROPERTIES,
)
TILESET_LINK = _table("firstgid", firstgid=Number(1, 2**28 - 1, whole=True), source=Text())
TILESET = _table(
    "tilewidth",
    "tileheight",
    name=Text(),
    tilewidth=Number(0, 2**20, whole=True),
    tileheight=Number(0, 2**20, whole=True),
    tilecount=_COUNT,
    columns=_COUNT,
    margin=_COUNT,
    spacing=_COUNT,
    image=Text(),
    transparentcolor=COLOR,
    tileoffset=_POINT,
    objectalignment=Text(tuple(ALIGNMENTS)),
    tilerendersize=Text(("tile", "grid")),
    fillmode=Text(("stretch", "preserve-aspect-fit")),
    tiles=ListOf(TILE),
    properties=_PROPERTIES,
)
TEMPLATE = _table("object", object=OBJECT, tileset=TILESET_LINK)
MAP = _table(
    *("width", "height", "tilewidth", "tileheight", "layers"),
    orientation=Text(),
    renderorder=Text(("right-down", "right-up", "left-down", "left-up")),
    width=_COUNT,
    height=_COUNT,
    tilewidth=_SIDE,
    tileheight=_SIDE,
    infinite=Flag(),
    parallaxoriginx=_PIXELS,
    parallaxoriginy=_PIXELS,
    backgroundcolor=COLOR,
    tilesets=ListOf(TILESET_LINK),
    layers=_TABLES,
    properties=_PROPERTIES,
)
