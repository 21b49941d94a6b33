"""The objects of a map, with their templates filled in."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ecs_sprites.assets.budget import spend
from ecs_sprites.assets.files import Location, in_file, resolve, warn
from ecs_sprites.assets.tiled import schema
from ecs_sprites.assets.tiled.collision import corners_of
from ecs_sprites.assets.tiled.documents import read_document
from ecs_sprites.assets.tiled.layout import CellLayout
from ecs_sprites.assets.tiled.model import FLIP_DIAGONAL, ID_MASK, Object
from ecs_sprites.assets.tiled.properties import Classes
from ecs_sprites.assets.tiled.tilesets import Tilesets
from ecs_sprites.errors import FileError, InvalidValueError

_DEFAULTS = {"id": 0, "name": "", "x": 0, "y": 0, "width": 0, "height": 0, "rotation": 0, "visible": True}
_SHAPES = ("capsule", "gid", "ellipse", "point", "polygon", "polyline", "text")
_OBJECT_BYTES, _PART_BYTES = 2000, 150


class ObjectReader:
    """Reads the objects of one map, and the collision shapes of its tiles."""

    def __init__(self, tilesets: Tilesets, classes: Classes) -> None:
        self._tilesets, self._classes = tilesets, classes
        self._templates: dict[tuple[Location, str], tuple[dict[str, Any], dict[str, Any]]] = {}

    def read(self, raw: Mapping[str, Any], file: Location, layout: CellLayout) -> Object:
        """One object. It has the properties of its class, its tile and its template, and then its own."""
        schema.OBJECT.check(raw)
        base, properties = self._template(file.parent, raw["template"]) if raw.get("template") else ({}, {})
        if any(raw.get(key) for key in _SHAPES):
            base = {key: value for key, value in base.items() if key not in _SHAPES}
        fields = {**_DEFAULTS, **base, **_own(raw)}
        shape = next((key for key in _SHAPES if fields.get(key)), "rectangle")
        kind, size = fields.get("class", ""), (float(fields["width"]), float(fields["height"]))
        defaults, gid = self._classes.defaults(kind, "object"), fields["gid"] if shape == "gid" else 0
        if gid:
            tile = self._tilesets.tiles.get(gid & ID_MASK)
            if tile is None:
                raise FileError(self._tilesets.why_missing(gid & ID_MASK))
            if gid & FLIP_DIAGONAL:
                warn(file, f"object {fields['id']}: a diagonal flip is not supported on objects")
            defaults = defaults | tile.own_properties if kind else tile.properties
            kind, size = kind or tile.kind, (size[0] or float(tile.size[0]), size[1] or float(tile.size[1]))
        corners = fields[shape] if shape in ("polygon", "polyline") else ()
        points = [[float(each["x"]), float(each["y"])] for each in corners]
        position = (fields["x"], fields["y"])
        if layout.orientation == "isometric":
            if shape in ("rectangle", "ellipse", "capsule") and any(size):
                points = corners_of(shape, size).tolist()
            points = (layout.project(np.reshape(points, (-1, 2))) - layout.project((0, 0))).tolist()
            position = layout.project(position).tolist()
        properties = self._classes.over(defaults | properties, raw, file)
        # A template can give thousands of objects a long outline each.
        spend(_OBJECT_BYTES + _PART_BYTES * (len(points) + len(properties)), "the map's objects")
        return Object(
            fields["id"],
            fields["name"],
            kind,
            "tile" if gid else shape,
            (float(position[0]), float(position[1])),
            size,
            float(fields["rotation"]),
            fields["visible"],
            fields.get("opacity", 1),
            properties,
            points,
            gid,
            fields["text"] if shape == "text" else {},
        )

    def shapes_of(self, tile: int) -> list[Object] | str:
        """A tile's collision shapes; or else what is wrong with them, which matters only if it is solid."""
        group, file, grid = self._tilesets.collisions[tile]
        # The picture stands on the bottom of the grid's cell.
        down = self._tilesets.tiles[tile].size[1] - grid.tile_size[1]
        try:
            schema.COLLISION.check(group)
            shapes = [self.read(raw, file, grid) for raw in group.get("objects", ())]
        except (FileError, InvalidValueError) as error:
            return str(error)
        return [each._replace(position=(each.position[0], each.position[1] + down)) for each in shapes]

    def _template(self, folder: Location, source: str) -> tuple[dict[str, Any], dict[str, Any]]:
        if (folder, source) not in self._templates:
            file = resolve(folder, source)
            self._tilesets.count_file()
            with in_file(file):
                document = read_document(file, "template")
                schema.TEMPLATE.check(document)
                if document["object"].get("template"):
                    raise FileError("is a template that uses a template, which Tiled does not allow")
                fields, link = _own(document["object"]), document.get("tileset", {})
                if fields.get("gid"):
                    if "source" not in link:
                        raise FileError("shows a tile, but names no tileset file")
                    fields["gid"] += self._tilesets.first_id(link["source"], file) - link["firstgid"]
                self._templates[folder, source] = fields, self._classes.over({}, document["object"], file)
        return self._templates[folder, source]


def _own(raw: Mapping[str, Any]) -> dict[str, Any]:
    fields = {key: value for key, value in raw.items() if key != "class"}
    if kind := raw.get("class") or raw.get("type"):
        fields["class"] = kind
    if "text" in fields:
        fields["text"] = {"text": "", **fields["text"]}
    return fields
