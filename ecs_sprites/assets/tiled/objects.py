"""The objects of a map, with their templates filled in."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ecs_sprites.assets.budget import spend
from ecs_sprites.assets.files import Location, in_file, resolve, warn
from ecs_sprites.assets.tiled import schema
from ecs_sprites.assets.tiled.documents import color_of, properties_of, read_document
from ecs_sprites.assets.tiled.gids import FLIP_DIAGONAL, ID_MASK
from ecs_sprites.assets.tiled.model import Object
from ecs_sprites.assets.tiled.tilesets import Tilesets
from ecs_sprites.errors import FileError

_DEFAULTS = {"id": 0, "name": "", "x": 0, "y": 0, "width": 0, "height": 0, "rotation": 0, "visible": True}
_SHAPES = ("capsule", "gid", "ellipse", "point", "polygon", "polyline", "text")
_OBJECT_BYTES, _PART_BYTES = 2000, 150


class ObjectReader:
    """Reads the objects of the map `file`."""

    def __init__(self, file: Location, tilesets: Tilesets) -> None:
        self._file, self._tilesets = file, tilesets
        self._templates: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {}

    def read(self, raw: Mapping[str, Any]) -> Object:
        """One object. It has the class and properties of its tile, then of its template, then its own."""
        schema.OBJECT.check(raw)
        base, properties = self._template(raw["template"]) if raw.get("template") else ({}, {})
        if any(raw.get(key) for key in _SHAPES):
            base = {key: value for key, value in base.items() if key not in _SHAPES}
        fields = {**_DEFAULTS, **base, **_own(raw)}
        shape = next((key for key in _SHAPES if fields.get(key)), "rectangle")
        kind, size = fields.get("class", ""), (fields["width"], fields["height"])
        extras: dict[str, Any] = {}
        if shape == "gid":
            shape, gid = "tile", fields["gid"]
            tile = self._tilesets.tiles.get(gid & ID_MASK)
            if tile is None:
                raise FileError(self._tilesets.why_missing(gid & ID_MASK))
            if gid & FLIP_DIAGONAL:
                warn(self._file, f"object {fields['id']}: a diagonal flip is not supported on objects")
            kind, size = kind or tile.kind, (size[0] or tile.size[0], size[1] or tile.size[1])
            properties, extras = {**tile.properties, **properties}, {"gid": gid}
        elif shape == "text":
            text = fields["text"]
            color = color_of(text.get("color", "#000000"))
            extras = {"text": text["text"], "text_color": color, "text_align": text.get("halign", "left")}
            extras["text_wraps"] = bool(text.get("wrap"))
        points = fields[shape] if shape in ("polygon", "polyline") else ()
        # A template can give thousands of objects a long outline each.
        spend(_OBJECT_BYTES + _PART_BYTES * (len(points) + len(properties)), "the map's objects")
        return Object(
            fields["id"],
            fields["name"],
            kind,
            shape,
            (float(fields["x"]), float(fields["y"])),
            (float(size[0]), float(size[1])),
            float(fields["rotation"]),
            fields["visible"],
            fields.get("opacity", 1),
            {**properties, **properties_of(raw, self._file)},
            [[float(point["x"]), float(point["y"])] for point in points],
            **extras,
        )

    def _template(self, source: str) -> tuple[dict[str, Any], dict[str, Any]]:
        if source not in self._templates:
            file = resolve(self._file.parent, source)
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
                self._templates[source] = fields, properties_of(document["object"], file)
        return self._templates[source]


def _own(raw: Mapping[str, Any]) -> dict[str, Any]:
    fields = {key: value for key, value in raw.items() if key != "class"}
    if kind := raw.get("class") or raw.get("type"):
        fields["class"] = kind
    if "text" in fields:
        fields["text"] = {"text": "", **fields["text"]}
    return fields
