"""The rules of docs/internals.md that the import linter cannot see."""

import ast
import os
import re
import runpy
import shutil
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

import pytest

from ecs_sprites import plugins
from tests.stored.games import busy_world, run

ROOT = Path(__file__).parent.parent
PACKAGE = ROOT / "ecs_sprites"
TREES = {path.relative_to(PACKAGE): ast.parse(path.read_bytes()) for path in PACKAGE.rglob("*.py")}
HOMES = ("plugins", "stage")
NAMED_TUPLES = {"_replace", "_asdict", "_make"}


def package_of(path):
    if path.suffix == ".pxd":  # kernels share their C fields
        return "kernels"
    return path.parts[:2] if path.parts[0] in HOMES else path.parts[0]


def private_names(tree):
    """The private members that a module defines, and those of other objects that it uses."""
    defined, used = set(), set()
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            defined.add(node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            defined.add(node.id)
        elif isinstance(node, ast.ImportFrom):
            used.update(each.name for each in node.names)
        elif isinstance(node, ast.Attribute):
            owner = ast.unparse(node.value)
            if owner not in ("self", "cls", "super()", "type(self)"):
                used.add(node.attr)
            elif isinstance(node.ctx, ast.Store):
                defined.add(node.attr)
    return defined, {name for name in used if re.fullmatch("_[^_].*", name)} - NAMED_TUPLES


def test_no_private_member_is_used_across_packages():
    names = {path: private_names(tree) for path, tree in TREES.items()}
    own = defaultdict(set)
    for path, (defined, _) in names.items():
        own[package_of(path)] |= defined
    for header in PACKAGE.rglob("*.pxd"):
        own[package_of(header.relative_to(PACKAGE))].update(
            re.findall(r"\b_\w+", header.read_text(encoding="utf-8"))
        )
    ours = set().union(*own.values())
    crossing = {str(path): (used & ours) - own[package_of(path)] for path, (_, used) in names.items()}
    assert {path: found for path, found in crossing.items() if found} == {}


def test_no_two_classes_have_one_name():
    classes = (node for tree in TREES.values() for node in ast.walk(tree) if isinstance(node, ast.ClassDef))
    assert [
        name for name, count in Counter(each.name.lstrip("_") for each in classes).items() if count > 1
    ] == []


def test_every_folder_of_plugins_is_in_the_list():
    folders = [path.parent.name for home in HOMES for path in (PACKAGE / home).glob("*/__init__.py")]
    assert sorted(plugins.NAMES) == sorted(["ecs", *folders])


def run_with_copy(folder, change, program):
    """What `program` prints with a copy of the package that `change` has edited."""
    change(shutil.copytree(PACKAGE, folder / "ecs_sprites", ignore=shutil.ignore_patterns("__pycache__")))
    check = f"import ecs_sprites; assert ecs_sprites.__file__.startswith({str(folder)!r})\n"
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, (folder, ROOT)))}
    done = subprocess.run(
        [sys.executable, "-c", check + program], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_the_order_of_imports_changes_nothing(tmp_path):
    def reverse_imports(package):
        for path, tree in TREES.items():
            if path.parts[0] != "kernels" and not path.stem.endswith("_kernel"):
                ours = [n for n in tree.body if isinstance(n, ast.ImportFrom) and "ecs_sprites" in n.module]
                turned = [ast.ImportFrom(node.module, node.names[::-1], 0) for node in ours]
                body = [turned.pop() if node in ours else node for node in tree.body]
                (package / path).write_text(ast.unparse(ast.Module(body, [])), encoding="utf-8")

    program = "from tests.stored.games import *; print(run(busy_world()).state_hash())"
    assert run_with_copy(tmp_path, reverse_imports, program) == run(busy_world()).state_hash()


def test_the_worked_example_adds_a_plugin_and_its_kernel_with_a_folder_and_a_line(tmp_path):
    pytest.importorskip("Cython")
    page = (ROOT / "docs/internals.md").read_text(encoding="utf-8").partition("## Adding a plugin")[2]
    *files, program = re.findall(r"```\w+\n# (\S+)\n(.*?)```", page, re.DOTALL)

    def add_plugin(package):
        (package / "plugins/wind").mkdir()
        for name, text in files:
            (tmp_path / name).write_text(text, encoding="utf-8")
        listing = (package / "plugins/__init__.py").read_text(encoding="utf-8")
        listing = listing.replace('""".split()', 'wind""".split()')
        (package / "plugins/__init__.py").write_text(listing, encoding="utf-8")
        tools = shutil.copytree(ROOT / "tools", tmp_path / "tools")
        build, name = (
            runpy.run_path(str(tools / "build_kernels.py"))["Build"](),
            "plugins/wind/kernel.pyx",
        )
        build.modules = {name: build.modules[name]}  # the copy has the others' binaries
        for place, built in build.files().items():
            shutil.copy(built, package / place)

    ending = "from ecs_sprites.plugins.wind import blow; print(hasattr(blow, '__code__'))"
    assert "assert" in program[1] and run_with_copy(tmp_path, add_plugin, program[1] + ending) == "False"


def loaded_by(program):
    """The modules that a program loads beyond numpy's. It has no `site`, which may import anything."""
    start = (
        f"import sys; sys.path[:0] = {[str(ROOT), *sys.path]!r}; import numpy as np; old = set(sys.modules)"
    )
    lines = (start, "import ecs_sprites as es", program, "print(*sys.modules.keys() - old)")
    return set(subprocess.check_output([sys.executable, "-S", "-c", "\n".join(lines)], text=True).split())


UNNEEDED = {"PIL", "pyglet", "json", "tomllib", "zipfile", "ecs_sprites.assets.formats", "ecs_sprites.scene"}


def test_a_bare_world_loads_little():
    loaded = loaded_by("es.World().step()")
    assert 50 < len([name for name in loaded if name.startswith("ecs_sprites")]) <= 100
    assert loaded & {*UNNEEDED, "ecs_sprites.render", "ecs_sprites.plugins.solids"} == set()


def test_a_picture_of_an_array_needs_no_reader():
    art = "world.add_sprite('a', es.load_sprite(np.full((4, 4, 4), 255, np.uint8)))"
    loaded = loaded_by(f"world = es.World(); {art}; world.spawn('a'); world.render_array('software')")
    assert "ecs_sprites.render" in loaded and loaded & UNNEEDED == set()


def test_a_new_attribute_or_blend_mode_takes_a_declaration_and_shader_lines(tmp_path, gl):
    def edit(path, old, new):
        text = path.read_text(encoding="utf-8")
        assert old in text
        path.write_text(text.replace(old, new, 1), encoding="utf-8")

    def add(package):
        component, shaders = package / "stage/sprite/component.py", package / "render/gl/shaders"
        edit(component, '"screen")', '"screen", "green")')
        edit(
            component,
            "    _takes = (",
            '    lift = Declared(doc="Pixels up.", drawn="always")\n    _takes = (lift,',
        )
        edit(shaders / "sprite.vertex.glsl", ": position) + local;", ": position) + local - vec2(0, lift);")
        edit(
            shaders / "sprite.fragment.glsl",
            "art * tint;",
            "art * (mode.x == BLEND_GREEN ? vec4(0, 1, 0, 1) : tint);",
        )

    program = """
import numpy as np, ecs_sprites as es
world = es.World((3, 4))
world.add_sprite("dot", es.load_sprite(np.full((1, 1, 4), 255, np.uint8), anchor="top-left"))
places = [(0, 3), (1, 3), (2, 3)]
world.spawn_many("dot", 3, position=places, lift=[0, 2, 1], blend="green", visible=[True, True, False])
print(np.argwhere(world.render_array("gl")[..., :3]).tolist())
"""
    assert run_with_copy(tmp_path, add, program) == "[[1, 1, 1], [3, 0, 1]]"
