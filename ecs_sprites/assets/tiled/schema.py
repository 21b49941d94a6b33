"""The keys of Tiled's JSON that are read, with their types. Others are passed over."""

import re
from typing import Any

from ecs_sprites.spec import Flag, Keys, ListOf, Number, Spec, String

ALIGNMENTS = {
    f"{down}{across}" or "center": (x, y)
    for down, y in (("top", 0.0), ("", 0.5), ("bottom", 1.0))
    for across, x in (("left", 0.0), ("", 0.5), ("right", 1.0))
}


class _TiledColor(Spec):
    def describe(self) -> str:
        return "a colour as #rrggbb or #aarrggbb"

    def fits(self, value: Any) -> bool:
        return isinstance(value, str) and re.fullmatch(r"#?([0-9a-fA-F]{2}){3,4}", value) is not None


def _table(types: dict[str, Spec], required: str = "") -> Keys:
    """Keys that have the same type are listed together, with spaces between."""
    keys = {key: spec for names, spec in types.items() for key in names.split()}
    return Keys(keys, tuple(required.split()), others=Spec())


COLOR, _TEXT, _FLAG = _TiledColor(), String(), Flag()
_ID = Number(0, 2**28 - 1, whole=True)
_COUNT = Number(0, 2**31, whole=True)
_CELL = Number(-(2**30), 2**30, whole=True)
_PIXELS = Number(-1e9, 1e9)
_TABLES = ListOf(_table({}))
_POINT = _table({"x y": _PIXELS}, "x y")

PROPERTY_VALUES: dict[str, Spec] = {
    "string": _TEXT,
    "file": _TEXT,
    "color": COLOR,
    "int": Number(-(2**63), 2**63),
    "object": Number(0, 2**63, whole=True),
    "float": Number(),
    "bool": _FLAG,
    "class": _table({}),
    "list": _TABLES,
}
TEXT = _table(
    {
        "text fontfamily": _TEXT,
        "color": COLOR,
        "wrap bold italic underline strikeout": _FLAG,
        "halign": String(("left", "center", "right", "justify")),
        "valign": String(("top", "center", "bottom")),
        "pixelsize": Number(1, 2**16),
    }
)
OBJECT = _table(
    {
        "id": _COUNT,
        "gid": Number(0, 2**32 - 1, whole=True),
        "name type class template": _TEXT,
        "x y rotation": _PIXELS,
        "width height": Number(0, 1e9),
        "opacity": Number(0, 1),
        "visible ellipse capsule point": _FLAG,
        "polygon polyline": ListOf(_POINT),
        "text": TEXT,
    }
)
COLLISION = _table({"objects": _TABLES})
CHUNK = _table({"x y": _CELL, "width height": _COUNT}, "x y width height data")
LAYER = _table(
    {
        "type": String(("tilelayer", "objectgroup", "imagelayer", "group")),
        "id width height": _COUNT,
        "name class mode compression image": _TEXT,
        "x y": _CELL,
        "opacity": Number(0, 1),
        "visible repeatx repeaty": _FLAG,
        "offsetx offsety": _PIXELS,
        "parallaxx parallaxy": Number(-1e3, 1e3),
        "tintcolor transparentcolor": COLOR,
        "encoding": String(("csv", "base64")),
        "chunks": ListOf(CHUNK),
        "draworder": String(("topdown", "index")),
        "objects layers": _TABLES,
    },
    "type",
)
PROPERTY = _table({"name type": _TEXT}, "name")
PROJECT = _table({"propertyTypes": _TABLES, "objectTypesFile": _TEXT})
OBJECT_TYPES = _table({"types": _TABLES}, "types")
CLASSES = ListOf(_table({"name": _TEXT, "members": ListOf(PROPERTY), "useAs": ListOf(_TEXT)}, "name"))
FRAME = _table({"tileid": _ID, "duration": Number(0, 3_600_000, whole=True)}, "tileid duration")
TILE = _table(
    {
        "id": _ID,
        "type class image": _TEXT,
        "transparentcolor": COLOR,
        "x y width height": _COUNT,
        "animation": ListOf(FRAME),
    },
    "id",
)
TILESET_LINK = _table({"firstgid": Number(1, 2**28 - 1, whole=True), "source": _TEXT}, "firstgid")
GRID = _table({"orientation": _TEXT, "width height": _COUNT}, "width height")
TILESET = _table(
    {
        "name class image": _TEXT,
        "grid": GRID,
        "tilewidth tileheight": Number(0, 2**20, whole=True),
        "columns margin spacing": _COUNT,
        "transparentcolor": COLOR,
        "tileoffset": _POINT,
        "objectalignment": String(("unspecified", *ALIGNMENTS)),
        "tilerendersize": String(("tile", "grid")),
        "fillmode": String(("stretch", "preserve-aspect-fit")),
        "tiles": _TABLES,
    },
    "tilewidth tileheight",
)
TEMPLATE = _table({"object": OBJECT, "tileset": TILESET_LINK}, "object")
MAP = _table(
    {
        "class": _TEXT,
        "staggeraxis": String(("x", "y")),
        "staggerindex": String(("odd", "even")),
        "hexsidelength": Number(-(2**20), 2**20, whole=True),
        "renderorder": String(("right-down", "right-up", "left-down", "left-up")),
        "width height": _COUNT,
        "tilewidth tileheight": Number(1, 2**20, whole=True),
        "infinite": _FLAG,
        "parallaxoriginx parallaxoriginy": _PIXELS,
        "backgroundcolor": COLOR,
        "tilesets layers": _TABLES,
    },
    "width height tilewidth tileheight layers",
)
