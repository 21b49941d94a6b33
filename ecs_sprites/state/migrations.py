"""Saves of earlier formats, rewritten as today's. No other module knows how they differ."""

from collections.abc import Callable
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
        document.update(state=[None, [], {}], result=[None, [], {}])
        for scene in document.get("scenes", ()):
            scene.update(open=True, kept=False, untracked=True)  # play may have changed its keywords
        for world in worlds:
            _qualify_tables(world)
            world["states in lists"] = True
            if tweens := world["resources"].pop("camera tweens", None):
                world["resources"]["resource tweens"] = ["dict", ["camera", tweens]]
            if sprites := world.pop("sprites", None):  # format 1 keeps them apart from the other resources
                world["resources"]["sprites"] = [
                    "list",
                    ["dict", *sprites],
                    ["list", *(x for x, _ in sprites)],
                ]


def migrate_states(world: dict[str, Any], states: dict[str, Any]) -> None:
    """Bring the resources of a world that `migrate` has seen up to date, once they are decoded."""
    for key in states.keys() & _BY_NAME.keys() if world.get("states in lists") else ():
        states[key] = _BY_NAME[key](states[key])


def _fields(values: list[Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in zip(names, values, strict=False) if value is not None}


def _input(state: list[Any]) -> dict[str, Any]:
    signals = _fields(state[2:], "down", "pressed", "released", "next_pressed", "next_released")
    return {"bindings": dict(state[0]), "pointer": state[1], **signals, **(state[7] if state[7:] else {})}


def _shaders(state: list[Any]) -> dict[str, Any]:
    keys = ("code", "file", "line", "uniforms", "inputs", "enabled")
    return {name: _fields([*code, *rest], *keys) for name, code, *rest in state}


def _menu(keys: dict[str, Any], play: dict[str, Any]) -> dict[str, Any]:
    items = {item.pop("name"): item for item in keys.pop("items")}
    return {"options": keys, "items": items, **play, "focus": list(items)[play["focus"] % len(items)]}


_BY_NAME: dict[str, Callable[[Any], Any]] = {
    "clock": lambda state: _fields(state, "now", "rate", "carry", "steps", "frozen"),
    "effects": _shaders,
    "input": _input,
    "materials": _shaders,
    "menus": lambda state: {name: _menu(keys, play) for name, keys, play in state},
    "sprites": lambda state: _fields(state, "sprites", "order"),
    "views": lambda state: {name: _fields(rest, "camera", "shakes", "pixel lock") for name, *rest in state},
}
"""For each resource whose state formats 1 and 2 hold as a list, how to name its fields."""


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
