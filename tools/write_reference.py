"""Write docs/reference from docstrings and declarations: python tools/write_reference.py"""

from __future__ import annotations

import ast
import dataclasses
import enum
import importlib
import inspect
import itertools
import json
import re
import sys
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

import ecs_sprites as es  # noqa: E402
from ecs_sprites import spec  # noqa: E402
from ecs_sprites.built_in import PLUGINS  # noqa: E402
from ecs_sprites.ecs.catalog import contents  # noqa: E402
from ecs_sprites.ecs.fields import ChoiceField, ColorField  # noqa: E402
from ecs_sprites.ecs.varying import Varying  # noqa: E402
from ecs_sprites.scene.schema import scene_spec  # noqa: E402

FOLDER = ROOT / "docs" / "reference"
SCENE = scene_spec(*PLUGINS.every())
HEAD = "<!-- Written by `python tools/write_reference.py`. Edit the docstrings, not this file. -->\n"
PAGES = {
    "world": ("World", "World"),
    "entities": ("Entities and groups", "Entity Group Block Event Vector Pair NOBODY"),
    "components": ("Built-in components", ""),
    "running": ("Loading, running and saving", "load_scene run Director load_world saved_version UserData"),
    "art": ("Sprites and fonts", "load_sprite SpriteDef Action load_font Font"),
    "objects": ("Parts of a world", ""),
    "extending": ("Your own components and plugins", "Component Field Resource Plugin Phase"),
    "errors": ("Errors and limits", "limits"),
}
"""Each page's title and names. `page_of` places the names that are not listed."""
MODULES = ("testing", "render", "packing")
MADE_BY_USERS = (
    "Action", "Bin", "Director", "Field", "GameView", "Page", "Plugin", "RenderSystem", "UserData", "World",
)  # fmt: skip
KEYWORDS = {
    "Dialogue": "dialogue", "Draw": "entities", "DrawText": "entities", "Effect": "effects", "Grid": "grids",
    "Layer": "layers", "Map": "maps", "Material": "materials", "Member": "entities", "Menu": "menus",
    "Spawn": "entities", "Sprite": "sprites", "Tween": "tweens", "View": "camera",
}  # fmt: skip
"""The section of scene keys that describes each set of keywords."""
PARTS = {"transform": "Transform", "sprite_ref": "SpriteRef", "animator": "Animator", "motion": "Motion"}
CALLED = {
    "World": "world", "Director": "game", "Input": "input", "Camera": "camera", "Audio": "audio",
    "Animator": "animator", "Transform": "transform", "SpriteRef": "sprite_ref", "Motion": "motion",
}  # fmt: skip
"""What the manual's examples call an object of each class."""
DEFAULTS = {
    "layers.order": "one above the highest so far, from 1", "maps.order": "-10000, or above the last map",
    "sounds.bus": '`"effects"`', "dialogue.speed": "40", "menus.item_size": "to suit the items",
    "timers.repeat": "for ever", "entities.lifetime": "for ever", "entities.max_speed": "no limit",
    "entities.collide": "", "entities.solid": "false", "entities.shape": "", "items.kind": '`"button"`',
    "tweens.mode": '`"once"`', "emitter.duration": "for ever", "transitions.from": '`"*"`',
    "transitions.priority": "0", "transitions.switch": '`"now"`', "bursts.every": "only once",
    "format": "1", "seed": "0", "time_scale": "1", "hit_stop": "0", "window.size": "`[640, 360]`",
    "window.title": '`"ecs_sprites"`', "window.scale": "chosen for the screen", "window.scaling": '`"fit"`',
    "camera.position": "half the window's size", "camera.zoom": "1", "camera.rotation": "0",
    "camera.smoothing": "0", "camera.dead_zone": "`[0, 0]`", "camera.rect": "the whole window",
    "sprites.anchor": '`"center"`', "sprites.margin": "0", "sprites.spacing": "0", "sprites.fps": "10",
    "sprites.body": "the whole frame", "sprites.directions_in": '`"rows"`', "actions.directional": "true",
    "actions.fps": "10", "fonts.margin": "0", "fonts.spacing": "0", "fonts.letter_spacing": "0",
    "fonts.line_height": "the font's", "tweens.delay": "0", "tweens.phase": "0", "maps.position": "`[0, 0]`",
    "grids.position": "`[0, 0]`", "sounds.reach": "everywhere", "sounds.loop_from": "0", "music.fade": "0",
    "menus.visible": "true", "menus.gap": "3", "menus.columns": "1", "items.enabled": "true",
    "flow_fields.clearance": "0", "entities.action": "the sprite's first", "entities.phase": "0",
    "entities.speed": "1", "entities.anchor": "the sprite's", "entities.filter": "the sprite's",
    "entities.size": "the frame's", "entities.bounds": "the window", "entities.facing": "the sprite's first",
    "entities.reveal": "all", "entities.frame": "", "entities.layer": "0", "entities.alpha": "255",
}  # fmt: skip
"""Defaults that the code which reads a key decides, and which its declaration does not tell."""


def prose(doc: str | None) -> str:
    """A docstring as Markdown. Brackets and angles outside code would be read as links and tags."""
    parts = re.split(r"(`[^`]*`)", inspect.cleandoc(doc or "").replace("``", "`"))
    parts[::2] = [re.sub(r"([\[\]*])", r"\\\1", part).replace("<", "&lt;") for part in parts[::2]]
    return "".join(parts)


def table(head: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    lines = [list(head), *map(list, rows)]
    lines.insert(1, ["---"] * len(lines[0]))
    cells = ([" ".join(cell.replace("|", "or").split()) for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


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


# Scene keys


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


def table_in(what: spec.Spec) -> tuple[spec.Keys, str] | None:
    """The table with known keys that a key holds, and how its header is written."""
    match what:
        case spec.Keys() if what.keys and what.keys.keys() != {"min", "max"}:
            return what, "[{}]"
        case spec.Keys(others=spec.Keys() as inner) if inner.keys:
            return inner, "[{}.NAME]"
        case spec.ListOf(item=spec.Keys() as inner) if inner.keys:
            return inner, "[[{}]]"
    return None


SET_BY = {
    "Layer": SCENE.keys["layers"].others,
    "SpriteDef": SCENE.keys["sprites"].others,
    "Action": SCENE.keys["sprites"].others.keys["actions"].others,
}
"""Classes whose attributes are explained by the scene keys of the same names."""


def key_row(title: str, name: str, what: spec.Spec, needed: bool, field: Any) -> list[str]:
    """The type, default and meaning of one key."""
    meaning, said = what.doc, None
    for form in (r"; by default,? (.*)\.$", r"[;.] ([^;.]*) by default\.$"):
        if said := re.search(form, meaning):
            meaning = meaning[: said.start()] + "."
            break
    section = {"views": "camera."}.get(title, "" if title == "Top level" else f"{title}.")
    default = "required" if needed else DEFAULTS.get(section + name, said and prose(said[1]))
    if default is None and isinstance(field, es.Field) and not kind_of(what).startswith("string"):
        default = default_of(field)
    if default is None:
        default = "false" if kind_of(what) == "true or false" and "by default" not in meaning else ""
    if f'`"{default}"`' in kind_of(what):
        default = f'`"{default}"`'
    return [kind_of(what), default, prose(meaning)]


def scene_keys() -> str:
    """The page of every key that a scene may have."""
    scene = SCENE
    fields = {
        name: declared
        for plugin in PLUGINS.every()
        for name, (_, _, declared) in contents(plugin)["keywords"].items()
    }
    entities = table_in(scene.keys["entities"])[0]
    waiting = [("Top level", "", scene, "In TOML, these come before the first header in brackets.")]
    titles: dict[frozenset[str], str] = {}
    parts = []
    for title, path, keys, about in waiting:
        rows, shared = [], []
        for name, what in keys.keys.items():
            if title == "emitter" and name != "name" and name in entities.keys:
                shared.append(name)
                continue
            row = key_row(title, name, what, name in keys.required, title == "entities" and fields.get(name))
            if inner := table_in(what):
                if name == "templates":
                    rows.append([f"`{name}`", "[tables by name](#entities)", "", row[2]])
                    continue
                names, within = frozenset(inner[0].keys), f"{path}.{name}".lstrip(".")
                if names not in titles:
                    taken = name in titles.values()
                    titles[names] = f"{title}-{name}" if taken else name
                    header = inner[1].format(within)
                    about_it = f"Write it as `{header}`. {prose(what.doc)}"
                    waiting.append((titles[names], header.strip("[]"), inner[0], about_it))
                form = {"[{}]": "table", "[[{}]]": "list of tables"}.get(inner[1], "tables by name")
                row[0] = f"[{form}](#{titles[names]})"
            rows.append([f"`{name}`", *row])
        parts += [f"## {title}", about, table(("Key", "Type", "Default", "Meaning"), rows)]
        if shared:
            parts.append(f"Its particles take these [keys of entities](#entities): `{'`, `'.join(shared)}`.")
    opening = (
        "These are all the keys of a [scene file](../scenes.md). The keys of [entities](#entities) are also "
        "the keywords of `world.spawn`, and those of [sprites](#sprites) are the keywords of `load_sprite`. "
        "Lengths are in pixels, angles in degrees clockwise, and times in seconds. A key with no default is "
        "off until you give it. An entity's value may also be "
        "[random, or listed for each member](../scenes.md#random-and-listed-values)."
    )
    return "\n\n".join(("# Scene keys", opening, *parts))


# Python names


@cache
def attributes_in(path: str) -> dict[tuple[str, str], tuple[str, str]]:
    """The type and docstring of each attribute that a file's classes, or the file itself, declare."""
    tree, found = ast.parse(Path(path).read_text(encoding="utf-8")), {}
    bodies = [("", tree.body)]
    for kind in (node for node in tree.body if isinstance(node, ast.ClassDef)):
        makers = [node for node in kind.body if getattr(node, "name", "") == "__init__"]
        bodies += [(kind.name, node.body) for node in (kind, *makers)]
    for owner, body in bodies:
        for node, after in itertools.pairwise([*body, None]):
            if isinstance(node, ast.Assign | ast.AnnAssign):
                target = node.targets[0] if isinstance(node, ast.Assign) else node.target
                is_doc = isinstance(after, ast.Expr) and isinstance(after.value, ast.Constant)
                kind = ast.unparse(node.annotation) if isinstance(node, ast.AnnAssign) else ""
                if kind == "TypeAlias":
                    kind = ast.unparse(node.value)
                if is_doc or (kind and isinstance(target, ast.Name)):
                    name = ast.unparse(target).removeprefix("self.")
                    found[owner, name] = (kind, after.value.value if is_doc else "")
    return found


def signature(label: str, function: Any, *, is_class: bool = False) -> str:
    """A call with its types and defaults, in a block of code, and a link for its further keywords."""
    found = inspect.signature(function)
    kept = [each for name, each in found.parameters.items() if name not in ("self", "cls") and name[0] != "_"]
    further = re.search(r"(\w+)Keywords", str(found))
    kept = [each.replace(annotation=each.empty) if each.kind is each.VAR_KEYWORD else each for each in kept]
    found = found.replace(parameters=kept, **({"return_annotation": found.empty} if is_class else {}))
    text = re.sub(r"(: |-> )'([^']*)'", r"\1\2", str(found))
    text = re.sub(r'(: |-> )"([^"]*)"', r"\1\2", text).replace("<class 'numpy.float32'>", "np.float32")
    text = re.sub(r"<Phase\.(\w+): [^>]*>", r"Phase.\1", text).replace("<factory>", "...")
    if len(label + text) > 90 and kept:
        inside, arrow, result = text.rpartition(") -> ") if ") -> " in text else (text[:-1], ")", "")
        depth = itertools.accumulate((c in "[({") - (c in "])}") for c in inside)
        inside = "".join(",\n   " if c == "," and d == 1 else c for c, d in zip(inside, depth, strict=True))
        text = f"(\n    {inside[1:]},\n{arrow}{result}"
    section = further and KEYWORDS.get(further[1])
    link = f"\n\nIts further keywords are the scene keys of [{section}](scene-keys.md#{section})."
    return f"```python\n{label}{text}\n```" + (link if section else "")


@cache
def examples() -> list[tuple[str, str]]:
    """A link to each page of the manual, guides first, with the Python in it."""
    found, docs = [], ROOT / "docs"
    for page in (*sorted(docs.glob("guides/*.md")), *sorted(docs.glob("*.md"))):
        text = page.read_text(encoding="utf-8")
        title = re.search(r"^# (.*)", text, re.MULTILINE)[1]
        code = "".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL))
        found.append((f"[{title}](../{page.relative_to(docs).as_posix()})", code))
    return found


def used_in(call: str) -> str:
    links = [link for link, code in examples() if re.search(rf"\b{re.escape(call)}\b", code)]
    return f"Examples: {', '.join(links[:3])}." if links else ""


def members(name: str, kind: type) -> Iterator[str]:
    """A table of a class's attributes, and a section for each method."""
    bases = [base for base in kind.__mro__[::-1] if base.__module__.startswith("ecs_sprites")]
    values = {key: value for base in bases for key, value in vars(base).items()}
    declared = {
        key: about
        for base in bases
        if (path := sys.modules[base.__module__].__file__).endswith(".py")
        for (owner, key), about in attributes_in(path).items()
        if owner == base.__name__
    }
    keys = SET_BY.get(name, spec.Keys())
    rows, methods = [], []
    names = [key for key in {**values, **declared} if key[0] != "_"]
    for key in names if issubclass(kind, enum.Enum) else sorted(names):
        value, (annotation, doc) = values.get(key), declared.get(key, ("", ""))
        default = ""
        if isinstance(value, property | cached_property):
            getter = value.fget if isinstance(value, property) else value.func
            annotation = getattr(getter, "__annotations__", {}).get("return", "")
            doc = (value.__doc__ or "") + " Read-only." * (getattr(value, "fset", True) is None)
        elif isinstance(value, es.Field):
            doc, keyword = doc or getattr(value, "doc", ""), getattr(value, "keyword", key)
            annotation = (getattr(value, "reads_as", None) or [f"{value.dtype}{list(value.shape) or ''}"])[0]
            annotation = "str" if isinstance(value, ChoiceField) else annotation
            is_name = "str" in annotation and not isinstance(value, ChoiceField)
            default = DEFAULTS.get(f"entities.{keyword}") or ("" if is_name else default_of(value))
        elif isinstance(value, enum.Enum):
            default = str(value.value)
        elif inspect.isroutine(getattr(kind, key, None)) and callable(getattr(kind, key)):
            instance = CALLED.get(name) or re.sub("(?<=.)(?=[A-Z])", "_", name).lower()
            call = f"{instance}.{key}"
            method = getattr(kind, key)
            example = used_in(call) if name in CALLED else ""
            methods += [f"### {name}.{key}", signature(call, method), prose(inspect.getdoc(method)), example]
            continue
        elif type(value).__name__ == "Misplaced":
            continue
        if key in PARTS and not doc.replace("Read-only.", "").strip():
            annotation, doc = PARTS[key], f"Its `{PARTS[key]}` component."
        if key in keys.keys and not doc:
            doc = keys.keys[key].doc
        if dataclasses.is_dataclass(kind) and isinstance(value, int | float | str):
            default = f"`{value!r}`"
        annotation = re.sub(r"^Each\[(.*?)(, NDArray.*|, np\.ndarray)?\]$", r"\1", str(annotation))
        shown = f"`{annotation}`" * bool(annotation)
        if named := [word for word in re.findall(r"\w+", annotation) if word in es.__all__]:
            shown = f"[{shown}]({page_of(named[-1])}.md#{named[-1].lower()})"
        rows.append([f"`{key}`", shown, default, prose(doc)])
    if rows:
        head = ["Attribute", "Type", "Value" if issubclass(kind, enum.Enum) else "Default", "Meaning"]
        filled = [column for column in range(4) if any(row[column] for row in rows)]
        yield table((head[n] for n in filled), ([row[n] for n in filled] for row in rows))
    yield from methods


def doc_of(name: str, thing: Any) -> str:
    if isinstance(thing, int):
        return attributes_in(sys.modules["ecs_sprites.ecs.handles"].__file__)["", name][1]
    return thing.__doc__


def describe(prefix: str, name: str, thing: Any) -> Iterator[str]:
    """The section of one public name."""
    yield f"## {name}"
    if inspect.isfunction(thing):
        yield signature(f"{prefix}.{name}", thing)
    elif inspect.isclass(thing) and issubclass(thing, BaseException):
        yield f"A kind of `{'` and `'.join(base.__name__ for base in thing.__bases__)}`."
    elif name in MADE_BY_USERS:
        yield signature(f"{prefix}.{name}", thing.__init__, is_class=True)
    yield prose(doc_of(name, thing))
    yield used_in(f"{prefix}.{name}")
    if not inspect.isfunction(thing):
        yield from members(name, thing if inspect.isclass(thing) else type(thing))


def page_of(name: str) -> str:
    thing = getattr(es, name)
    for page, (_, names) in PAGES.items():
        if name in names.split():
            return page
    if inspect.isclass(thing) and issubclass(thing, BaseException | es.Component):
        return "components" if issubclass(thing, es.Component) else "errors"
    return "objects"


def pages() -> dict[str, str]:
    """The text of each page, by its file's name."""
    sections = {}
    for page, (title, listed) in PAGES.items():
        names = dict.fromkeys([*listed.split(), *(name for name in es.__all__ if page_of(name) == page)])
        sections[page] = (title, "es", {name: getattr(es, name) for name in names})
    for page in MODULES:
        module = importlib.import_module(f"ecs_sprites.{page}")
        sections[page] = (module.__name__, page, {name: getattr(module, name) for name in module.__all__})

    texts = {"scene-keys": scene_keys()}
    index = [
        "# Every name",
        "After `import ecs_sprites as es`, these are all the public names. The keys of scene files have "
        "[a page of their own](scene-keys.md). Lengths are in pixels, angles in degrees clockwise, and times "
        "in seconds. An attribute that is one value on an entity is an array on a group or a block.",
    ]
    for page, (title, prefix, things) in sections.items():
        parts = [part for name, thing in things.items() for part in describe(prefix, name, thing) if part]
        texts[page] = "\n\n".join(([] if page == "world" else [f"# {title}"]) + parts)
        rows = (
            [f"[`{name}`]({page}.md#{name.lower()})", prose(doc_of(name, thing)).partition("\n\n")[0]]
            for name, thing in things.items()
        )
        index += [f"## {title}", table(("Name", "What it is"), rows)]
    texts["world"] = re.sub(r"^#(#+ )", r"\1", texts["world"], flags=re.MULTILINE)
    aliases = (
        [f"`{name}`", f"`{kind}`", prose(doc)]
        for (owner, name), (kind, doc) in attributes_in(str(ROOT / "ecs_sprites/hints.pyi")).items()
        if not owner
    )
    index += ["## Types in signatures", table(("Name", "Stands for", "Meaning"), aliases)]
    texts["index"] = "\n\n".join(index)
    return {f"{name}.md": f"{HEAD}{text}\n" for name, text in texts.items()}


def write() -> None:
    """Write the pages that have changed."""
    FOLDER.mkdir(exist_ok=True)
    for name, text in pages().items():
        if not (FOLDER / name).exists() or (FOLDER / name).read_text(encoding="utf-8") != text:
            (FOLDER / name).write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    write()
