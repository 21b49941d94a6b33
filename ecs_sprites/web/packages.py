"""The installed packages that a game imports. Those in pure Python go along."""

import ast
import sys
from collections.abc import Collection, Iterator
from functools import cached_property
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from ecs_sprites.shipping.privacy import why_private
from ecs_sprites.web.checks import parsed

_COMPILED = (".so", ".pyd", ".dll", ".dylib")
_FOR_WINDOWS = ("pyglet", "arcade", "OpenGL")
"""Pure Python, but they load the desktop's libraries."""
_MARKERS = {
    "sys_platform": "emscripten",
    "platform_system": "Emscripten",
    "python_version": "3.14",
    "extra": "",
}


class Packages:
    """`files` and `licences` are by their place in the site. `present` are the modules that a page has."""

    def __init__(self, present: Collection[str]) -> None:
        self.files: dict[str, Path] = {}
        self.licences: dict[str, Path] = {}
        self.asked: dict[str, str | None] = {}
        """Each module that the game needs, and the reason that a page lacks it, if it does."""
        self._present = {*present, "js", "pyodide_js", "__main__"}

    def take_imports(self, source: Path, home: Path) -> Iterator[tuple[int, str]]:
        """Take what `source` imports from outside the folder `home`. Gives each line that will fail."""
        for line, name, is_optional in _imports(parsed(source)):
            is_own = (home / f"{name}.py").is_file() or any((home / name).glob("**/*.py"))
            if not is_own and (reason := self._take(name)) and not is_optional:
                yield line, f"cannot import {name} in a page: {reason}"

    @cached_property
    def _distributions(self) -> dict[str, list[str]]:
        return dict(metadata.packages_distributions())

    def _take(self, name: str) -> str | None:
        if name not in self.asked:
            self.asked[name] = None  # packages may need each other
            self.asked[name] = None if name in self._present else self._try(name)
        return self.asked[name]

    def _try(self, name: str) -> str | None:
        if name in sys.stdlib_module_names or name in _FOR_WINDOWS:
            return f"{name} has no browser build"
        if (spec := find_spec(name)) is None:
            return f"{name} is not installed here"
        roots = [Path(each) for each in spec.submodule_search_locations or [spec.origin or ""]]
        files = {
            path.relative_to(root.parent).as_posix(): path
            for root in roots
            for path in ([root] if root.is_file() else sorted(root.rglob("*")))
            if path.is_file() and "__pycache__" not in path.parts and not why_private(path, root)
        }
        # Where a binary has its source beside it, that is the same module in pure Python.
        binaries = [place for place in files if place.endswith(_COMPILED)]
        if any(f"{place.partition('.')[0]}.py" not in files for place in binaries):
            return f"{name} has compiled code, and the runtime has no browser build of it"
        distributions = [metadata.distribution(each) for each in self._distributions.get(name, ())]
        needed = {module for each in distributions for module in self._required(each)}
        if not distributions:  # a module on the path says what it needs only by importing it
            imports = [each for path in files.values() for each in _imports(parsed(path))]
            needed = {module for _, module, is_optional in imports if not is_optional}
        if reason := next(filter(None, map(self._take, sorted(needed))), None):
            return reason
        self.files |= {place: path for place, path in files.items() if place not in binaries}
        for path in (path for each in distributions for path in each.files or ()):
            if path.parts[0].endswith(".dist-info"):
                if path.name == "METADATA":
                    self.files[path.as_posix()] = Path(path.locate())
                elif "licenses" in path.parts or path.name.upper().startswith(("LICEN", "COPYING", "NOTICE")):
                    self.licences[f"licenses/{name}/{path.name}"] = Path(path.locate())
        return None

    def _required(self, distribution: metadata.Distribution) -> Iterator[str]:
        """Its other modules, and those of the distributions that it needs."""
        from packaging.requirements import Requirement
        from packaging.utils import canonicalize_name

        needs = map(Requirement, distribution.requires or ())
        names = [each.name for each in needs if each.marker is None or each.marker.evaluate(_MARKERS)]
        wanted = set(map(canonicalize_name, [distribution.name, *names]))
        for module, owners in self._distributions.items():
            is_module = module.isidentifier() and not module.startswith("__")
            if is_module and wanted & set(map(canonicalize_name, owners)) and find_spec(module):
                yield module


def _imports(node: ast.AST | None, is_optional: bool = False) -> Iterator[tuple[int, str, bool]]:
    """Each one's line and package, and whether the code is ready for it to fail."""
    match node:
        case ast.Import(names):
            yield from ((node.lineno, each.name.partition(".")[0], is_optional) for each in names)
        case ast.ImportFrom(str(module), _, 0):
            yield node.lineno, module.partition(".")[0], is_optional
        case ast.AST() if not isinstance(node, ast.expr):
            body = getattr(node, "body", [])
            is_skipped = isinstance(node, ast.If) and ast.unparse(node.test).endswith("TYPE_CHECKING")
            caught = " ".join(ast.unparse(each.type) for each in getattr(node, "handlers", ()) if each.type)
            is_guarded = "ImportError" in caught or "ModuleNotFoundError" in caught
            for child in ast.iter_child_nodes(node):
                if not (is_skipped and child in body):
                    yield from _imports(child, is_optional or (is_guarded and child in body))
