"""The paths that a Python file spells, as far as can be told without running it."""

import ast
import posixpath
import re
from collections import Counter
from collections.abc import Iterator

_UNKNOWN = "\0"
"""Stands for a part that only the running game knows."""
_FIELDS = re.compile(r"\{[^{}]*\}|%(\(\w+\))?[-+0#]*\d*(\.\d+)?[sdifrx]|\$\{?\w+\}?")
_JOINING = ("Path", "PurePath", "PurePosixPath", "join")
_KEEPING = ("str", "fspath", "abspath", "realpath", "normpath", "resolve", "absolute", "as_posix")
_LONGEST = 260


def patterns_in(source: bytes, file: str) -> Iterator[str]:
    """Paths and glob patterns for the strings in `source`, and for what its code builds from them.

    `file` is what ``__file__`` stands for.
    """
    tree = ast.parse(source)
    reader = _PathReader(tree, file)
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant | ast.JoinedStr | ast.BinOp | ast.Call):
            text = reader.text_of(node).replace("\\", "/")
            if len(text) < _LONGEST and not posixpath.isabs(text):
                yield from _patterns_for(text)


def _patterns_for(text: str) -> Iterator[str]:
    if _UNKNOWN not in text:
        if any(sign.isalnum() for sign in text):
            yield text
        return
    *folders, name = re.sub(f"[{_UNKNOWN}*]*{_UNKNOWN}\\**", "*", text.replace("[", "[[]")).split("/")
    in_named_folder = any(sign.isalnum() for sign in "".join(folders))
    # With neither a folder nor an extension, it is likely words for the player, and would match anything.
    if in_named_folder or re.search(r"\.\w+$", name):
        deeper = ["**"] if in_named_folder and name.startswith("*") else []  # the unknown may hold a slash
        yield "/".join([*folders, *deeper, name])
        if folders[:1] == ["*"]:  # which may be the game's own folder
            yield "/".join([*folders[1:], *deeper, name])


class _PathReader:
    """Works out expressions of strings and paths. It follows a name that is assigned only once."""

    def __init__(self, tree: ast.Module, file: str) -> None:
        self._known = {"__file__": file}
        nodes = list(ast.walk(tree))
        bound = Counter(
            each.id for each in nodes if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)
        )
        bound.update(each.arg for each in nodes if isinstance(each, ast.arg))
        for node in nodes:
            match node:
                case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(
                    ast.Name(name), _, ast.expr() as value
                ):
                    if bound[name] == 1:
                        self._known[name] = self.text_of(value)[:_LONGEST]

    def text_of(self, node: ast.expr, depth: int = 0) -> str:
        """Its value, with `_UNKNOWN` for each part that cannot be told."""

        def text(each: ast.expr) -> str:
            return self.text_of(each, depth + 1) if depth < 50 else _UNKNOWN

        match node:
            case ast.Constant(str(value)):
                return value
            case ast.Name(name):
                return self._known.get(name, _UNKNOWN)
            case ast.JoinedStr(parts):
                return "".join(map(text, parts))
            case ast.FormattedValue(value, _, None):
                return text(value)
            case ast.BinOp(left, ast.Add(), right):
                return text(left) + text(right)
            case ast.BinOp(left, ast.Div(), right):
                return f"{text(left)}/{text(right)}"
            case ast.BinOp(form, ast.Mod()) | ast.Call(
                ast.Attribute(form, "format" | "format_map" | "substitute")
            ):
                return _FIELDS.sub(_UNKNOWN, text(form))
            case ast.Attribute(path, "parent") | ast.Call(
                ast.Name("dirname") | ast.Attribute(_, "dirname"), [path]
            ):
                return _above(text(path), 1)
            case ast.Subscript(ast.Attribute(path, "parents"), ast.Constant(int(count))):
                return _above(text(path), min(count, 50) + 1)
            case ast.Call(ast.Attribute(path, "with_name"), [other]):
                return f"{_above(text(path), 1)}/{text(other)}"
            case ast.Call(ast.Attribute(path, "with_suffix"), [other]):
                return posixpath.splitext(text(path))[0] + text(other)
            case ast.Call(ast.Attribute(path, "glob" | "rglob" as how), [pattern]):
                return text(path) + ("/" if how == "glob" else "/**/") + text(pattern)
            case ast.Call(
                ast.Attribute(ast.Constant(str(between)), "join"), [ast.List(parts) | ast.Tuple(parts)]
            ):
                return between.join(map(text, parts))
            case ast.Call(ast.Attribute(path, "joinpath"), parts):
                return "/".join(map(text, [path, *parts]))
            case ast.Call(ast.Name("import_module") | ast.Attribute(_, "import_module"), [module]):
                return text(module).replace(".", "/") + ".py"
            case ast.Call(ast.Name(called) | ast.Attribute(_, called), [_, *_] as parts) if (
                called in _JOINING
            ):
                return "/".join(map(text, parts))
            case ast.Call(ast.Name(called) | ast.Attribute(_, called), [path]) if called in _KEEPING:
                return text(path)
            case ast.Call(ast.Attribute(path, called), []) if called in _KEEPING:
                return text(path)
        return _UNKNOWN


def _above(path: str, count: int) -> str:
    return _UNKNOWN if _UNKNOWN in path else posixpath.normpath(path + "/.." * count)
