"""The entries of Python names, whose items are written as `Camera`, `World.tween` or `testing.record`."""

import ast
import enum
import importlib
import inspect
import itertools
import re
import sys
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import ecs_sprites as es
from tools.reference import Entry, keys, listed, prose, table

PACKAGE = Path(es.__file__).parent
PUBLIC = {name: getattr(es, name) for name in es.__all__} | {
    f"{part}.{name}": getattr(module, name)
    for part in ("testing", "render", "packing")
    for module in [importlib.import_module(f"ecs_sprites.{part}")]
    for name in module.__all__
}
MADE_BY_USERS = (
    "Action", "Director", "Field", "GameView", "Plugin", "UserData", "World", "packing.Bin", "packing.Page",
    "render.RenderSystem",
)  # fmt: skip
KEYWORDS = {
    "Dialogue": "keys:dialogue", "Draw": "SpriteRef", "DrawText": "Text", "Effect": "keys:materials",
    "Grid": "keys:grids", "Layer": "keys:layers", "Map": "keys:maps", "Material": "keys:materials",
    "Member": "keys:entities", "Menu": "keys:menus", "Spawn": "keys:entities", "Sprite": "keys:sprites",
    "Tween": "keys:entities.tweens", "View": "keys:camera",
}  # fmt: skip
"""The entry that describes each set of keywords."""
SET_BY = {"Camera": "camera", "Display": "window", "Layer": "layers", "Lighting": "lighting"}
"""Classes whose attributes are described by the scene keys of the same names."""
MADE_FROM = {"Action": "sprites.actions", "SpriteDef": "sprites"}
"""The same, for the attributes that have no docstring."""
LIKE = {"Group": ("Entity",), "Block": ("Entity", "Group"), "Pair": ("Vector",)}
"""Classes that share members with others, where those are described."""
PARTS = {"transform": "Transform", "sprite_ref": "SpriteRef", "animator": "Animator", "motion": "Motion"}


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
    """A call with its types and defaults, in a block of code."""
    found = inspect.signature(function)
    kept = [each for name, each in found.parameters.items() if name not in ("self", "cls") and name[0] != "_"]
    kept = [each.replace(annotation=each.empty) if each.kind is each.VAR_KEYWORD else each for each in kept]
    found = found.replace(parameters=kept, **({"return_annotation": found.empty} if is_class else {}))
    text = re.sub(r"(: |-> )'([^']*)'", r"\1\2", unqualified(str(found)))
    text = re.sub(r'(: |-> )"([^"]*)"', r"\1\2", text).replace("<class 'np.float32'>", "np.float32")
    text = re.sub(r"<Phase\.(\w+): [^>]*>", r"Phase.\1", text).replace("<factory>", "...")
    if len(label + text) > 90 and kept:
        inside, arrow, result = text.rpartition(") -> ") if ") -> " in text else (text[:-1], ")", "")
        depth = itertools.accumulate((c in "[({") - (c in "])}") for c in inside)
        inside = "".join(",\n   " if c == "," and d == 1 else c for c, d in zip(inside, depth, strict=True))
        text = f"(\n    {inside[1:]},\n{arrow}{result}"
    return f"```python\n{label}{text}\n```"


@cache
def guides() -> list[tuple[str, str]]:
    """A link to each guide, with the Python in it."""
    found = []
    for page in sorted(PACKAGE.parent.glob("docs/guides/*.md")):
        text = page.read_text(encoding="utf-8")
        title, code = text.partition("\n")[0][2:], re.findall(r"```python\n(.*?)```", text, re.DOTALL)
        found.append((f"[{title}](../guides/{page.name})", "".join(code)))
    return found


def describe_call(label: str, function: Any) -> list[str]:
    """The signature and docstring of a function, with links to its further keywords and to an example."""
    links = []
    if (further := re.search(r"(\w+)Keywords", str(inspect.signature(function)))) and further[1] in KEYWORDS:
        links.append(f"It takes [these keywords](@{KEYWORDS[further[1]]}).")
    uses = {link: len(re.findall(rf"\b{re.escape(label)}\b", code)) for link, code in guides()}
    if any(uses.values()):
        links.append(f"Example: {max(uses, key=uses.get)}.")
    return [signature(label, function), prose(inspect.getdoc(function)), " ".join(links)]


def instance_of(name: str) -> str:
    """What the manual calls an object of a class."""
    return "game" if name == "Director" else re.sub("(?<=.)(?=[A-Z])", "_", name.split(".")[-1]).lower()


def members(name: str) -> dict[str, tuple[Any, str, str]]:
    """The value, type and docstring of each public member of a class."""
    kind = PUBLIC[name] if inspect.isclass(PUBLIC[name]) else type(PUBLIC[name])
    bases = [base for base in kind.__mro__[::-1] if base.__module__.startswith("ecs_sprites")]
    values = {key: value for base in bases for key, value in vars(base).items()}
    declared = {
        key: about
        for base in bases
        if (path := sys.modules[base.__module__].__file__).endswith(".py")
        for (owner, key), about in attributes_in(path).items()
        if owner == base.__name__
    }
    found = {}
    names = [key for key in {**values, **declared} if key[0] != "_"]
    for key in names if issubclass(kind, enum.Enum) else sorted(names):
        value, (annotation, doc) = values.get(key), declared.get(key, ("", ""))
        if isinstance(value, property | cached_property):
            getter = value.fget if isinstance(value, property) else value.func
            annotation = getattr(getter, "__annotations__", {}).get("return", "")
            annotation = inspect.formatannotation(annotation).strip("'")
            doc = (value.__doc__ or "") + " Read-only." * (getattr(value, "fset", True) is None)
        elif isinstance(value, es.Field):
            doc = doc or getattr(value, "doc", "")
            annotation = (getattr(value, "reads_as", None) or [f"{value.dtype}{list(value.shape) or ''}"])[0]
        elif inspect.isroutine(getattr(kind, key, None)) and callable(getattr(kind, key)):
            value, annotation, doc = getattr(kind, key), "method", getattr(kind, key).__doc__
        elif type(value).__name__ == "Misplaced":
            continue
        if key in PARTS and not doc.replace("Read-only.", "").strip():
            annotation, doc = PARTS[key], f"Its `{PARTS[key]}` component."
        found[key] = (value, unqualified(annotation), doc)
    return found


def unqualified(types: str) -> str:
    """Types as they are written in the source, whether or not Python has evaluated them."""
    types = re.sub(r"\b(?:ecs_sprites|collections\.abc|typing|pathlib|contextlib|PIL)(?:\.\w+)*\.", "", types)
    return re.sub(r"ForwardRef\('(.*?)'\)", r"\1", types).replace("numpy.", "np.")


def attribute_row(name: str, key: str, value: Any, annotation: str, doc: str) -> list[str]:
    annotation = re.sub(r"^Each\[(.*?)(, NDArray.*|, np\.ndarray)?\]$", r"\1", annotation)
    shown, default = f"`{annotation}`" * bool(annotation), ""
    if named := [word for word in re.findall(r"\w+", annotation) if word in es.__all__]:
        shown = f"[{shown}](@{named[-1]})"
    if isinstance(value, enum.Enum):
        default = str(value.value)
    elif isinstance(value, es.Field):
        default = keys.default_of(value)
    elif name == "limits":
        default = f"{getattr(type(es.limits)(), key):,}"
    return [f"`{key}`", shown, default, prose(doc)]


def spawn_keys(kind: type, left: dict[str, tuple[Any, str, str]]) -> Iterator[str]:
    """The table of a component's keys. It takes the attributes that those describe out of `left`."""
    rows = []
    for key, each in keys.SPAWN_KEYS.items():
        if each.component is kind:
            rows.append(keys.row("entities", key))
            if each.option not in left:
                rows[-1][-1] += " It is not an attribute."
            elif each.option != key:
                rows[-1][-1] += f" Its attribute is `{each.option}`."
            if each.option in left and left[each.option][2] == each.declared.spec.doc:
                del left[each.option]
    if rows:
        where = {name: part for part, name in PARTS.items()}.get(kind.__name__, f"get(es.{kind.__name__})")
        yield f"These keys of `spawn` and of scenes are attributes of `entity.{where}`:"
        yield table(keys.HEAD, rows)


def describe_class(name: str, thing: Any, parts: list[str]) -> Iterator[tuple[str, Entry]]:
    """Add a class's attributes to `parts`, and give an entry for each of its methods."""
    left = members(name)
    for other in LIKE.get(name, ()):
        if same := [key for key, about in members(other).items() if key in left and left[key][2] == about[2]]:
            parts.append(f"Like [`{other}`](@{other}), it has {listed(same)}.")
            left = {key: about for key, about in left.items() if key not in same}
    if path := SET_BY.get(name) or MADE_FROM.get(name):
        header, described = keys.TABLES[path]
        attributes = [
            key for key, (_, kind, doc) in left.items() if kind != "method" and (name in SET_BY or not doc)
        ]
        if same := [key for key in attributes if key in described.keys]:
            parts.append(f"[The keys of `{header}`](@keys:{path}) describe its attributes {listed(same)}.")
            left = {key: about for key, about in left.items() if key not in same}
    parts += spawn_keys(thing, left)
    rows = [attribute_row(name, key, *about) for key, about in left.items() if about[1] != "method"]
    parts.append(table(("Attribute", "Type", "Value" if name == "Phase" else "Default", "Meaning"), rows))
    for key, (value, annotation, _) in left.items():
        if annotation == "method":
            call = f"{instance_of(name)}.{key}"
            yield f"{name}.{key}", Entry(call, describe_call(call, value), name)


def entries() -> Iterator[tuple[str, Entry]]:
    """Every public name and method, and the types that their signatures use."""
    for name, thing in PUBLIC.items():
        label = name if "." in name else f"es.{name}"
        if inspect.isfunction(thing):
            yield name, Entry(label, describe_call(label, thing))
        elif isinstance(thing, int):
            doc = attributes_in(sys.modules["ecs_sprites.ecs.handles"].__file__)["", name][1]
            yield name, Entry(label, [prose(doc)])
        else:
            parts = [signature(label, thing.__init__, is_class=True)] if name in MADE_BY_USERS else []
            parts.append(prose(thing.__doc__))
            if inspect.isclass(thing) and issubclass(thing, BaseException):
                parts[-1] += f" It is a kind of {listed(base.__name__ for base in thing.__bases__)}."
            yield name, Entry(label, parts)
            yield from describe_class(name, thing, parts)
    aliases = (
        [f"`{name}`", f"`{kind}`", prose(doc)]
        for (owner, name), (kind, doc) in attributes_in(str(PACKAGE / "hints.pyi")).items()
        if not owner
    )
    yield "types", Entry("", [table(("Name", "Stands for", "Meaning"), aliases)])
