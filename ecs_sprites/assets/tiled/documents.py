"""Tiled's files as checked plain data."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ecs_sprites.assets.decoding import read_image
from ecs_sprites.assets.files import (
    Location,
    decode_text,
    parse_json,
    parse_xml,
    read_bytes,
    resolve,
    warn,
)
from ecs_sprites.assets.foreign import naming_foreign
from ecs_sprites.assets.images import keyed
from ecs_sprites.assets.tiled import schema
from ecs_sprites.assets.tiled.xml_form import from_xml
from ecs_sprites.errors import FileError, InvalidValueError, under_key
from ecs_sprites.limiting import limits
from ecs_sprites.spec import Spec

_MARKS = {"map": "layers", "template": "object", "tileset": "tilewidth"}
"""The key that tells each kind of document in old files, which have no type."""


def read_document(file: Location, kind: str) -> dict[str, Any]:
    """A map, tileset, template, project or objecttypes, however it was saved. The caller checks its keys."""
    data = read_bytes(file)
    with naming_foreign(data, file):
        text = decode_text(data)
        start = text.lstrip()[:1]
        if start not in ("<", "{", "[", "/"):
            raise FileError(f"is not a Tiled {kind} in XML or JSON" if start else "is empty")
        document = from_xml(parse_xml(data, file)) if start == "<" else parse_json(text, file, _without_nulls)
        if kind == "objecttypes" and isinstance(document, list):
            document = {"type": kind, "types": document}
        if not isinstance(document, dict) or "ogmoVersion" in document:
            raise FileError(f"is not a Tiled {kind}")
        found = document.get("type") or next((name for name, key in _MARKS.items() if key in document), None)
        if found != kind and (found or kind != "project"):
            hint = f", but a {found}" if found in tuple(_MARKS) else ""
            raise FileError(f"is not a Tiled {kind}{hint}")
    return document


def _without_nulls(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    # Some exporters write 16.0 for 16, and null for a key that they mean to leave out.
    return {
        key: int(value) if isinstance(value, float) and value % 1 == 0 and abs(value) < 2**53 else value
        for key, value in pairs
        if value is not None
    }


def color_of(written: str | None) -> tuple[int, ...] | None:
    """Red, green, blue and alpha from Tiled's ``#rrggbb`` or ``#aarrggbb``."""
    parts = bytes.fromhex((written or "").lstrip("#"))
    return (*parts[-3:], parts[0] if len(parts) == 4 else 255) if parts else None


def declared_properties(raw: Mapping[str, Any]) -> list[Any]:
    """Custom properties as the file lists them, unchecked."""
    declared = raw.get("properties") or []
    return declared if isinstance(declared, list) else [declared]


def properties_of(raw: Mapping[str, Any], file: Location) -> dict[str, Any]:
    """Custom properties as plain data. One that is not of its type is left out, with a warning."""
    if isinstance(raw.get("properties"), dict):  # before Tiled 1.2
        return dict(raw["properties"])
    values: dict[str, Any] = {}
    for each in declared_properties(raw):
        try:
            schema.PROPERTY.check(each)
            with under_key(each["name"]):
                values[each["name"]] = _value_of(each)
        except InvalidValueError as error:
            warn(file, f"a custom property is left out: {error}")
    return values


def _value_of(declared: Mapping[str, Any]) -> Any:
    """Colours become "#rrggbbaa", and files stay as they are written."""
    kind, value = str(declared.get("type")), declared.get("value", "")
    if kind == "color" and value == "":
        return None
    schema.PROPERTY_VALUES.get(kind, Spec()).check(value)
    if kind == "list":
        return [_value_of(item) for item in value]
    if kind == "color":
        return f"#{bytes(color_of(value) or ()).hex()}"
    return float(value) if kind == "float" else round(value) if kind == "int" else value


class Images:
    """The images of one map, each read once, and together within `limits.total_pixels`."""

    def __init__(self) -> None:
        self._read: dict[tuple[Location, Any], np.ndarray] = {}
        self._pixels = 0

    def get(self, folder: Location, source: str, color_key: str | None = None) -> np.ndarray:
        """The pixels of `source`, with `color_key` made transparent."""
        if source.startswith("data:"):
            raise FileError("has an image embedded in it, which is not supported; save the image as a file")
        key = (resolve(folder, source), color_key)
        if key not in self._read:
            pixels = read_image(key[0])
            self._pixels += pixels.size // 4
            limits.check("total_pixels", self._pixels, "pixels in the map's images")
            self._read[key] = pixels if color_key is None else keyed(pixels, color_of(color_key))
        return self._read[key]
