"""The public interface. A line that leaves the fixture needs an upgrade step in CHANGELOG.md."""

import dataclasses
import importlib
import inspect
import re
from pathlib import Path

import ecs_sprites as es

ROOT = Path(__file__).parent.parent
MODULES = ("ecs_sprites", "ecs_sprites.render", "ecs_sprites.testing", "ecs_sprites.packing")
HANDED_OUT = """
    Audio Block Camera Canvas Display Entity FlowField Font Frame Group Hits Input Layer Lighting
    MapLayer Menu MenuItem Owners Pair Pairs Played RayHits Script Shader Snapshot SolidGrid Speech
    TileMap Vector Voice Wait
""".split()  # noqa: SIM905
"""Users never make these, so their constructors are not public."""


def arguments(function):
    signature = inspect.signature(function)
    kept = [
        each for name, each in signature.parameters.items() if name not in ("self", "cls") and name[0] != "_"
    ]
    bare = [each.replace(annotation=each.empty) for each in kept]
    return str(signature.replace(parameters=bare, return_annotation=signature.empty))


def is_method(value):
    return inspect.isfunction(value) or hasattr(value, "__text_signature__")  # the second is compiled


def describe(name, thing, *, made_by_users=True):
    if inspect.isfunction(thing):
        yield name + arguments(thing)
        return
    own_constructor = inspect.isclass(thing) and inspect.isfunction(thing.__init__) and made_by_users
    if inspect.isclass(thing) and issubclass(thing, es.Component):
        yield f"{name}({', '.join(thing._options)})"
    else:
        yield name + (arguments(thing.__init__) if own_constructor else "")
    kind = thing if inspect.isclass(thing) else type(thing)
    members = {
        key: value
        for base in kind.__mro__[::-1]
        if base.__module__.startswith("ecs_sprites")
        for key, value in vars(base).items()
    }
    fields = [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    for member in sorted({*members, *fields}):
        if member[0] != "_" and type(members.get(member)).__name__ != "Misplaced":
            value = members.get(member)
            yield f"{name}.{member}" + (arguments(value) if is_method(value) else "")


def public_api():
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            thing = getattr(module, name)
            label = f"{module.__name__}.{name}".removeprefix("ecs_sprites.")
            yield from describe(label, thing, made_by_users=name not in HANDED_OUT)


def test_the_public_interface_is_the_pinned_one():
    assert (
        list(public_api())
        == (ROOT / "tests/fixtures/public_api.txt").read_text(encoding="utf-8").splitlines()
    )


def test_every_class_of_ours_that_a_public_call_returns_is_exported():
    sources = (path.read_text(encoding="utf-8") for path in (ROOT / "ecs_sprites").rglob("*.py"))
    ours = {name for text in sources for name in re.findall(r"^class (\w+)", text, re.MULTILINE)}
    exported = {
        name: getattr(each, name) for each in map(importlib.import_module, MODULES) for name in each.__all__
    }
    hidden = set()
    for name, thing in exported.items():
        for key, member in inspect.getmembers_static(thing) if inspect.isclass(thing) else [(name, thing)]:
            function = getattr(member, "fget", None) or getattr(member, "func", member)
            if key[0] != "_" and inspect.isfunction(function):
                words = re.findall(r"\w+", str(function.__annotations__.get("return")))
                hidden |= {
                    f"{name}.{key}: {word}"
                    for word in ours.intersection(words) - {*exported, "Each", "Image"}
                }
    assert hidden == set()


def test_every_public_name_has_a_docstring():
    for module in map(importlib.import_module, MODULES):
        assert [name for name in module.__all__ if not getattr(module, name).__doc__] == []
