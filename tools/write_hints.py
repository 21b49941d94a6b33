"""Write the types of built-in fields and keywords, from their declarations: python tools/write_hints.py"""

from __future__ import annotations

import ast
import inspect
import pkgutil
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

import ecs_sprites as package  # noqa: E402
from ecs_sprites import spec  # noqa: E402
from ecs_sprites.assets.options import SPRITE_SPEC  # noqa: E402
from ecs_sprites.built_in import PLUGINS  # noqa: E402
from ecs_sprites.ecs.catalog import contents  # noqa: E402
from ecs_sprites.ecs.component import options_of  # noqa: E402
from ecs_sprites.ecs.field import Field  # noqa: E402
from ecs_sprites.ecs.fields import ChoiceField, Declared  # noqa: E402
from ecs_sprites.ecs.plugin import keywords_of  # noqa: E402
from ecs_sprites.ecs.varying import Varying  # noqa: E402

COMPONENTS = [kind for plugin in PLUGINS.every() for kind in plugin.components]
INDEX = ROOT / "ecs_sprites/plugins/index.py"
TARGET = ROOT / "ecs_sprites/declared_hints.pyi"
HEAD = """\
# Written by `python tools/write_hints.py`. Do not edit.
# mypy: disable-error-code="assignment, misc, override, overload-overlap"
from os import PathLike
from typing import Any, Generic, Literal, Self, TypedDict, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from ecs_sprites import *
from ecs_sprites.ecs.vector import Vector
from ecs_sprites.hints import *"""
ARRAYS = {"bool": "Mask", "int": "NDArray[np.integer]", "float": "NDArray[np.floating]"}
TABLES: dict[str, tuple[str, dict[str, str | None]]] = {
    "Canvas": ("plugins.canvas.canvas:_OPTIONS", {"size": None}),
    "Dialogue": ("plugins.dialogue.box:STYLE_SPEC", {}),
    "Effect": ("plugins.shaders.shaders:Effects.SPEC", {"source": None}),
    "Grid": ("plugins.solids.grids:GRID_SPEC", {"cells": None, "cell_size": None}),
    "Layer": ("stage.sprite.layers:LAYER_SPEC", {}),
    "Map": ("plugins.tilemap.loading:MAP_SPEC", {"source": None}),
    "Material": ("plugins.shaders.shaders:Materials.SPEC", {"source": None}),
    "Menu": ("plugins.menus.state:MENU_SPEC", {}),
    "Tween": (
        "plugins.tweens.reading:TWEEN_SPEC",
        {"property": None, **dict.fromkeys(("duration", "delay", "repeat", "phase"), "PerMember")},
    ),
    "View": ("stage.camera.state:CAMERA_SPEC", {"rect": None, "follow": "Entity"}),
}
"""Calls whose keywords are a scene's keys, with what more a key takes there; None if it is a parameter."""
TAKE_NONE = [TABLES[name][0] for name in ("Dialogue", "Effect", "Material", "Tween", "View")]
NOT_DRAWN = ("sprite", "position", "text")


def union(*types: str) -> str:
    return " | ".join(dict.fromkeys(filter(None, types)))


def spelt(what: spec.Spec, whole: str = "Whole") -> str:
    """The type of the values that a spec takes."""
    match what:
        case Varying():
            return union(spelt(what.value, "Real"), "Keyed")  # a column of whole numbers takes 2.0
        case spec.Either():
            return union(*(spelt(option, whole) for option in what.options))
        case spec.ListOf():
            return f"Items[{spelt(what.item, whole)}]"
        case spec.String():
            return f"Literal{list(what.choices)}" if what.choices else "str"
        case spec.Number():
            return whole if what.whole else "Real"
        case spec.Flag():
            return "Truth"
        case spec.Color():
            return f"str | Items[{whole}]"
        case spec.Keys():
            return "Keyed"
    return "Any"


def given(declared: Any) -> str:
    """What a field or an option takes for one entity."""
    if not hasattr(declared, "spec"):
        declared = Declared(declared.dtype, declared.shape)
    takes_none = isinstance(declared, ChoiceField) and None in declared.choices
    return union(spelt(declared.spec), declared.also_takes, "None" * takes_none)


def read(field: Field) -> tuple[str, str]:
    """What a field reads as on an entity, and on a block."""
    if isinstance(field, ChoiceField):
        return f"Literal{list(field.choices)}", "NDArray[Any]"
    number = type(field.default.flat[0].item()).__name__
    many = f"NDArray[np.{field.dtype.name}]"
    one = (number, f"Vector[{number}]", many)[min(len(field.shape), 2)]
    return getattr(field, "reads_as", None) or (one, many)


def each(function: Any) -> tuple[str, str] | None:
    """The two types of a function that returns `Each[...]`."""
    found = re.fullmatch(r"Each\[(.*)\]", getattr(function, "__annotations__", {}).get("return", ""))
    if not found:
        return None
    types = ast.parse(f"{found[1]},", mode="eval").body
    one, *many = map(ast.unparse, types.elts)
    return one, many[0] if many else ARRAYS.get(one, "NDArray[Any]")


def members(kind: Any, side: int) -> Iterator[str]:
    """The lines of a component on an entity (side 0) or on a block (1)."""
    for name, member in vars(kind).items():
        types = read(member) if isinstance(member, Field) else each(getattr(member, "fget", member))
        if name.startswith("_") or not types:
            continue
        if inspect.isfunction(member):
            parameters = inspect.signature(member).replace(return_annotation=inspect.Signature.empty)
            bare = re.sub(r": '(.*?)'", r": \1", str(parameters))
            yield f"def {name}{bare} -> {types[side]}: ..."
        elif isinstance(member, property) and not member.fset:
            yield from ("@property", f"def {name}(self) -> {types[side]}: ...")
        else:
            declared = member if isinstance(member, Field) else options_of(kind).get(name)
            takes = given(declared) if declared else types[0]
            yield f"{name}: Settable[{types[side]}, {union(takes, 'PerMember' * side)}]"


def block(head: str, lines: Any) -> str:
    return "\n    ".join((f"\nclass {head}:", *lines))


def keyword(name: str, takes: str, doc: str) -> str:
    return f'{name}: {takes}\n    """{doc}"""' if '"' not in doc else f"{name}: {takes}\n    {doc!r}"


def table(path: str, changes: dict[str, str | None]) -> Iterator[str]:
    """The keywords of a call, from an item of `TABLES`."""
    for name, what in pkgutil.resolve_name(f"ecs_sprites.{path}").keys.items():
        if (more := changes.get(name, "")) is not None:
            yield keyword(name, union(spelt(what), more, "None" * (path in TAKE_NONE)), what.doc)


def hints() -> str:
    """The text of the stub."""
    kinds = {kind.__qualname__: kind for kind in COMPONENTS if any(members(kind, 0))}
    parts = [HEAD, *(f"from {kind.__module__} import {name}" for name, kind in kinds.items())]
    parts.append('\n_Many = TypeVar("_Many")')
    views = []
    for side, handle in enumerate(("Entity", "Block")):
        parts += [block(f"{handle}{name}({name})", members(kind, side)) for name, kind in kinds.items()]
        for own, view in (*((f"self: {name}", handle + name) for name in kinds), ("self", "Self")):
            views += ["@overload", f"def _on_{handle.lower()}({own}) -> {view}: ..."]
    parts.append(block("ComponentViews", views))

    spawning = {}
    for name, (_, _, declared) in (
        item for each in PLUGINS.every() for item in contents(each)["keywords"].items()
    ):
        listed = isinstance(declared.spec, Varying) and declared.spec.listed
        takes = union(given(declared), "_Many" * listed, "" if isinstance(declared, Field) else "None")
        spawning[name] = keyword(name, takes, declared.doc)
    sprite = spawning.pop("sprite")  # `spawn` has it as a parameter
    parts.append(block("SpawnKeywords(TypedDict, Generic[_Many], total=False)", spawning.values()))
    parts.append(block("MemberKeywords(SpawnKeywords[_Many], total=False)", [sprite]))

    loading = []
    for name, what in SPRITE_SPEC.keys.items():
        options = getattr(what, "options", ())
        path = "PathLike[str]" * any(type(each) is spec.String and not each.choices for each in options)
        if name != "source":
            loading.append(keyword(name, union(spelt(what), path, "None"), what.doc))
    parts.append(block("SpriteKeywords(TypedDict, total=False)", loading))
    parts += [block(f"{name}Keywords(TypedDict, total=False)", table(*each)) for name, each in TABLES.items()]
    for name, base, owners in (
        ("Draw", "TypedDict", "Transform SpriteRef"),
        ("DrawText", "DrawKeywords", "Text"),
    ):
        keys = [key for kind in owners.split() for key in keywords_of(kinds[kind])]
        lines = [spawning[key].replace("_Many", "PerMember") for key in keys if key not in NOT_DRAWN]
        on = ["on: Entity | Block | None"] * (name == "Draw")
        parts.append(block(f"{name}Keywords({base}, total=False)", lines + on))
    return "\n".join(parts) + "\n"


def index() -> str:
    """The text of the index, by which a plugin is found without importing it."""
    lines = []
    for plugin in PLUGINS.every():
        parts = {part: list(names) for part, names in contents(plugin).items() if names}
        lines.append(f"    {plugin.name!r}: {parts},\n")
    head = '"""The names that each built-in plugin answers to. tools/write_hints.py writes this file."""'
    return f"{head}\n\nINDEX: dict[str, dict[str, list[str]]] = {{\n{''.join(lines)}}}\n"


def exports() -> str:
    """The text of the package's own stub, since type checkers cannot follow its lazy imports."""
    lines = [f"from ecs_sprites.{home} import {name} as {name}" for name, home in package._MODULE_OF.items()]
    lines += [f"from ecs_sprites import {name} as {name}" for name in ("packing", "render", "testing")]
    return "\n".join((HEAD.partition("\n")[0], *lines, "", "__version__: str", ""))


if __name__ == "__main__":
    (ROOT / "ecs_sprites/__init__.pyi").write_text(exports(), encoding="utf-8", newline="\n")
    INDEX.write_text(index(), encoding="utf-8", newline="\n")
    TARGET.write_text(hints(), encoding="utf-8", newline="\n")
