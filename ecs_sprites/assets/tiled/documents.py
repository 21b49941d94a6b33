"""Tiled's files as checked plain data, and the guard round pytiled-parser."""

from __future__ import annotations

import importlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from ecs_sprites.assets.files import (
    Location,
    decode_text,
    in_file,
    parse_json,
    parse_xml,
    read_bytes,
    resolve,
)
from ecs_sprites.assets.images import keyed, read_image
from ecs_sprites.assets.tiled import schema
from ecs_sprites.assets.tiled.xml_form import from_xml
from ecs_sprites.errors import EcsSpritesError, FileError, under_key
from ecs_sprites.limiting import limits
from ecs_sprites.spec import Keys, Spec

_MARKS = {"map": "layers", "template": "object", "tileset": "tilewidth"}
"""The key that tells each kind of document in old files, which have no type."""


def needed(module: str, what: str) -> Any:
    """Import a module of the ``tiled`` extra."""
    try:
        return importlib.import_module(module)
    except ImportError:
        package = module.partition(".")[0].replace("_", "-")
        raise FileError(f'{what} needs {package}: pip install "ecs-sprites[tiled]"') from None


def parser(part: str) -> Any:
    """pytiled-parser's function for one part of a document."""
    return needed(f"pytiled_parser.parsers.json.{part}", "reading a Tiled map").parse


@contextmanager
def reading(file: Location) -> Iterator[None]:
    """Name `file` in errors from the block, and turn whatever pytiled-parser raises into one of ours."""
    with in_file(file):
        try:
            yield
        except (EcsSpritesError, Warning):
            raise
        except MemoryError:
            raise FileError("is too large for the memory there is") from None
        except Exception as error:
            raise FileError(f"cannot be read as a Tiled file: {type(error).__name__}: {error}") from error


def read_document(file: Location, kind: str) -> dict[str, Any]:
    """A map, tileset or template, whichever way it was saved. The caller checks its keys."""
    data = read_bytes(file)
    text = decode_text(data)
    start = text.lstrip()[:1]
    if start not in ("<", "{", "["):
        raise FileError(f"is not a Tiled {kind} in XML or JSON" if start else "is empty")
    document = from_xml(parse_xml(data, file)) if start == "<" else parse_json(text, file, _without_nulls)
    if not isinstance(document, dict):
        raise FileError(f"is not a Tiled {kind}")
    found = document.get("type") or next((name for name, key in _MARKS.items() if key in document), None)
    if found != kind:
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


def known(raw: Mapping[str, Any], spec: Keys, *without: str) -> dict[str, Any]:
    """The keys of `raw` that `spec` has checked, which are all that pytiled-parser may see."""
    return {
        key: value for key, value in raw.items() if key in spec.keys and key not in (*without, "properties")
    }


def properties_of(raw: Mapping[str, Any]) -> dict[str, Any]:
    """Custom properties as plain data. Colours become "#rrggbbaa", and files stay as they are written."""
    declared = raw.get("properties")
    if not declared or isinstance(declared, dict):
        return dict(declared or {})
    values: dict[str, Any] = {}
    for each in declared:
        name, kind, value = each["name"], each.get("type", "string"), each.get("value", "")
        if kind == "color" and value == "":
            values[name] = None
            continue
        with under_key("properties", name):
            schema.PROPERTY_VALUES.get(kind if "type" in each else "", Spec()).check(value)
        if kind == "list":
            value = [properties_of({"properties": [{**item, "name": name}]})[name] for item in value]
        elif kind == "float":
            value = float(value)
        elif kind in ("color", "int"):
            value = parser("properties")([each])[name]
        values[name] = f"#{bytes(value).hex()}" if kind == "color" else value
    return values


class Images:
    """The images of one map, each read once, and together within `limits.total_pixels`."""

    def __init__(self) -> None:
        self._read: dict[tuple[Location, Any], np.ndarray] = {}
        self._pixels = 0

    def get(self, folder: Location, source: str, color_key: Any = None) -> np.ndarray:
        """The pixels of `source`, with `color_key` made transparent."""
        key = (resolve(folder, source), color_key)
        if key not in self._read:
            pixels = read_image(key[0])
            self._pixels += pixels.size // 4
            limits.check("total_pixels", self._pixels, "pixels in the map's images")
            self._read[key] = pixels if color_key is None else keyed(pixels, color_key)
        return self._read[key]
