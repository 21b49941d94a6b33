"""Tiled's files as checked plain data."""

from typing import Any

from ecs_sprites.assets.files import Location, decode_text, parse_json, parse_xml, read_bytes
from ecs_sprites.assets.foreign import naming_foreign
from ecs_sprites.assets.tiled.xml_form import from_xml
from ecs_sprites.errors import FileError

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
