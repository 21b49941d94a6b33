"""Saves of earlier formats, rewritten as today's. It works on the file's JSON, before anything is decoded."""

from __future__ import annotations

from typing import Any

_BARE = {
    *("Transform", "SpriteRef", "Animator", "Motion", "Lifetime", "Attachment"),
    *("Tweens", "Text", "Emitter", "Body", "TileCell", "MapObject"),
}
"""The built-in components that formats 1 and 2 name without "es:". No user's class could have these names."""


def migrate(document: dict[str, Any]) -> None:
    """Bring a saved world or stack of scenes up to date, in place."""
    worlds = [scene["world"] for scene in document["scenes"]] if "scenes" in document else [document]
    if document["format"] < 3:
        _qualify_values(document)
        for world in worlds:
            _qualify_tables(world)


def _qualified(name: str) -> str:
    """The name of a class, or of ``Class.field``."""
    return f"es:{name}" if name.partition(".")[0] in _BARE else name


def _qualify_tables(world: dict[str, Any]) -> None:
    for _, *pairs in world["tables"]:
        for key, value in pairs:
            if key == "components":
                value[1:] = map(_qualified, value[1:])
            elif key in ("template", "values", "defaults"):
                for pair in value[1:]:
                    pair[0] = _qualified(pair[0])


def _qualify_values(document: dict[str, Any]) -> None:
    """Components that are held by other objects."""
    waiting: list[Any] = [document]
    while waiting:
        each = waiting.pop()
        if isinstance(each, list) and len(each) == 3 and each[0] == "component":
            each[1] = _qualified(each[1])
        items = each.values() if isinstance(each, dict) else each
        waiting += [item for item in items if isinstance(item, list | dict)]
