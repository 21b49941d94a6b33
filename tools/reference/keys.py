"""The tables of scene keys. The item of `[sprites.NAME.actions.NAME]` is `keys:sprites.actions`."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

import ecs_sprites as es
from ecs_sprites import spec
from ecs_sprites.built_in import PLUGINS
from ecs_sprites.ecs.catalog import contents
from ecs_sprites.ecs.fields import ChoiceField, ColorField
from ecs_sprites.ecs.varying import Varying
from ecs_sprites.scene.schema import scene_spec
from tools.reference import Entry, listed, prose, table

HEAD = ("Key", "Type", "Default", "Meaning")
SPAWN_KEYS = {name: each for plugin in PLUGINS.every() for name, each in contents(plugin)["keywords"].items()}
SAME_AS = {
    "views": "camera", "effects": "materials", "templates": "entities", "camera.tweens": "entities.tweens",
    "entities.timers": "timers",
}  # fmt: skip
"""Tables whose keys are described in another."""
DEFAULTS = {
    "top": {"seed": "0", "time_scale": "1", "hit_stop": "0"},
    "window": {"size": "`[640, 360]`", "title": '`"ecs_sprites"`', "scaling": '`"fit"`'},
    "layers": {"order": "one above the highest so far, from 1"},
    "camera": {
        "position": "half the window's size", "zoom": "1", "rotation": "0", "smoothing": "0",
        "dead_zone": "`[0, 0]`", "rect": "the whole window",
    },
    "sprites": {
        "anchor": '`"center"`', "margin": "0", "spacing": "0", "fps": "10", "body": "the whole frame",
        "directions_in": '`"rows"`',
    },
    "sprites.actions": {"directional": "true", "fps": "10"},
    "sprites.machine.transitions": {"from": '`"*"`', "priority": "0", "switch": '`"now"`'},
    "fonts": {"margin": "0", "spacing": "0", "letter_spacing": "0", "line_height": "the font's"},
    "maps": {"order": "-10000, or above the last map", "position": "`[0, 0]`"},
    "grids": {"position": "`[0, 0]`"},
    "flow_fields": {"clearance": "0"},
    "sounds": {"bus": '`"effects"`', "loop_from": "0"},
    "music": {"fade": "0"},
    "timers": {"repeat": "for ever"},
    "dialogue": {"speed": "40", "scale": "1 for each 180 pixels of the view's shorter side"},
    "menus": {"visible": "true", "gap": "3", "columns": "1"},
    "menus.items": {"kind": '`"button"`', "enabled": "true"},
    "entities": {
        "action": "the sprite's first", "facing": "the sprite's first", "phase": "0", "speed": "1",
        "anchor": "the sprite's", "filter": "the sprite's", "size": "the frame's", "layer": "0",
        "alpha": "255", "lifetime": "for ever", "solid": "false", "collide": "", "shape": "", "frame": "",
    },
    "entities.tweens": {"mode": '`"once"`', "delay": "0", "phase": "0"},
    "entities.emitter": {"duration": "for ever"},
    "entities.emitter.bursts": {"every": "only once"},
}  # fmt: skip
"""Defaults that a key's declaration does not tell. tests/docs/test_defaults.py holds the code to them."""


class Table(NamedTuple):
    header: str
    keys: spec.Keys


def default_of(field: es.Field) -> str:
    """A field's default, as a scene would write it."""
    value = field.default
    if isinstance(field, ChoiceField):
        choice = field.choices[value.item()]
        return f'`"{choice}"`' if choice else ""
    if isinstance(field, ColorField):
        return "transparent" if value[3] == 0 else "white" if value.min() == 255 else f"`{value.tolist()}`"
    if not np.isfinite(value).all():
        return ""
    text = re.sub(r"\.0\b", "", json.dumps(value.tolist()))
    return f"`{text}`" if value.shape else text


def kind_of(what: spec.Spec) -> str:
    """The values that a key takes, in words."""
    match what:
        case Varying():
            return kind_of(what.value)
        case spec.Either():
            return ", or ".join(dict.fromkeys(map(kind_of, what.options)))
        case spec.ListOf(item=spec.Number(), length=int(length)):
            return f"{length} {'whole ' * what.item.whole}numbers"
        case spec.ListOf():
            return f"list of ({kind})" if " " in (kind := kind_of(what.item)) else f"list of {kind}s"
        case spec.String() if 0 < len(what.choices) <= 30:
            return ", ".join(f'`"{choice}"`' for choice in what.choices)
        case spec.String():
            return "name" if what.choices else "string"
        case spec.Number():
            bounded = what.low is not None and what.high is not None and what.high < 10**6
            return "whole " * what.whole + "number" + (f" from {what.low} to {what.high}" if bounded else "")
    return what.describe().removeprefix("a ")


def tables_in(keys: spec.Keys, path: str = "", within: str = "") -> Iterator[tuple[str, Table]]:
    """Each table with known keys that `keys` holds, however deeply, by its path."""
    for name, what in keys.keys.items():
        if path == "entities.emitter." and name in SPAWN_KEYS:
            continue
        match what:
            case spec.Keys() if what.keys and what.keys.keys() != {"min", "max"}:
                found = Table(f"[{within}{name}]", what)
            case spec.Keys(others=spec.Keys() as inner) if inner.keys:
                found = Table(f"[{within}{name}.NAME]", inner)
            case spec.ListOf(item=spec.Keys() as inner) if inner.keys:
                found = Table(f"[[{within}{name}]]", inner)
            case spec.ListOf(item=spec.Either(options=(spec.Keys() as inner, spec.String()))):
                found = Table(f"[[{within}{name}]]", inner)
            case _:
                continue
        yield path + name, found
        if path + name not in SAME_AS:
            yield from tables_in(found.keys, f"{path}{name}.", found.header.strip("[]") + ".")


SCENE = scene_spec(*PLUGINS.every())
TABLES = {"top": Table("", SCENE), **dict(tables_in(SCENE))}


def row(path: str, name: str) -> list[str]:
    """The name, type, default and meaning of one key."""
    keys, inner = TABLES[path].keys, f"{path}.{name}".removeprefix("top.")
    meaning, kind, said = keys.keys[name].doc, kind_of(keys.keys[name]), None
    for form in (r"; by default,? (.*)\.$", r"[;.] ([^;.]*) by default\.$"):
        if said := re.search(form, meaning):
            meaning = meaning[: said.start()] + "."
            break
    default = DEFAULTS.get(path, {}).get(name, said and prose(said[1]))
    field = path == "entities" and name in SPAWN_KEYS and SPAWN_KEYS[name].declared
    if default is None and isinstance(field, es.Field) and not kind.startswith("string"):
        default = default_of(field)
    if default is None:
        default = "false" if kind == "true or false" and "by default" not in meaning else ""
    if f'`"{default}"`' in kind:
        default = f'`"{default}"`'
    if inner in TABLES:
        kind = f"[`{TABLES[inner].header}`](@keys:{SAME_AS.get(inner, inner)})"
    return [f"`{name}`", kind, "required" if name in keys.required else default, prose(meaning)]


def entries() -> Iterator[tuple[str, Entry]]:
    """A table for each part of a scene. A spawn key that belongs to a public component is listed there."""
    owners: dict[str, list[str]] = {}
    for name, each in SPAWN_KEYS.items():
        if each.component.__name__ in es.__all__:
            owners.setdefault(each.component.__name__, []).append(name)
    elsewhere = {
        "entities": {name for names in owners.values() for name in names},
        "entities.emitter": SPAWN_KEYS,
    }
    for path, (header, keys) in TABLES.items():
        if path in SAME_AS:
            continue
        parts = [table(HEAD, (row(path, name) for name in keys.keys if name not in elsewhere.get(path, ())))]
        if path == "entities":
            rows = ([f"[`{owner}`](@{owner})", listed(names)] for owner, names in owners.items())
            parts += ["The other keys set the fields of components:", table(("Component", "Keys"), rows)]
        parent = path.rpartition(".")[0]
        heading = f"Keys of `{header}`" if header else "Keys at the top of a scene"
        yield f"keys:{path}", Entry(heading, parts, parent and f"keys:{parent}")
