"""What a game uses that cannot work in a page, as far as its files show."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from ecs_sprites.assets.files import parse_toml, read_text

_GLSL = "a page runs no GLSL, and draws the game without its materials and effects"
_THREADS, _PROCESSES = "a page cannot start a thread", "a page cannot start a process"
_NETWORK = "a page cannot open a socket"
_NAMES = {
    **dict.fromkeys(("threading.Thread", "threading.Timer", "_thread.start_new_thread"), _THREADS),
    **dict.fromkeys(("concurrent.futures.ThreadPoolExecutor", "asyncio.to_thread"), _THREADS),
    **dict.fromkeys(("concurrent.futures.ProcessPoolExecutor", "multiprocessing", "subprocess"), _PROCESSES),
    **dict.fromkeys(("os.fork", "os.system", "os.popen"), _PROCESSES),
    **dict.fromkeys(("socket", "urllib.request", "http.client"), _NETWORK),
    **dict.fromkeys(("ecs_sprites.GameView", "ecs_sprites.render.RenderSystem"), "a page has no GL window"),
    "atexit.register": "a page never exits, so this is never called; save as the game goes",
}
_RUN = "ecs_sprites.run"
_WINDOW_OPTIONS = ("on_open", "on_draw", "on_close", "record", "watch")
_AFTER_RUN = "es.run does not return in a page, so this never runs; save as the game goes"
_AROUND_RUN = "es.run leaves this block when the game starts in a page, and not when it ends"


def problems_in(path: Path) -> list[tuple[int | None, str]]:
    """Each with its line, where it has one."""
    if path.suffix == ".toml":
        return [(None, _GLSL)] if {"materials", "effects"} & parse_toml(read_text(path), path).keys() else []
    if (tree := parsed(path)) is None:
        return []
    found: dict[str, int] = {}
    for line, message in sorted(_GameCode(tree).problems()):
        found.setdefault(message, line)
    return [(line, message) for message, line in found.items()]


def parsed(path: Path) -> ast.Module | None:
    """The code in a file, if it is Python."""
    with suppress(SyntaxError, ValueError):
        return ast.parse(path.read_bytes()) if path.suffix in (".py", ".pyw") else None
    return None


class _GameCode:
    def __init__(self, tree: ast.Module) -> None:
        self._tree = tree
        self._imported: dict[str, str] = {}
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                self._imported |= {each.asname: each.name for each in node.names if each.asname}
                tops = (each.name.partition(".")[0] for each in node.names if not each.asname)
                self._imported |= {top: top for top in tops}
            elif isinstance(node, ast.ImportFrom):
                self._imported |= {x.asname or x.name: f"{node.module}.{x.name}" for x in node.names}
        self._running = {_RUN}
        """`run`, and the script's functions that lead to it."""
        functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
        while more := {each.name for each in functions if self._runs(each.body)} - self._running:
            self._running |= more

    def problems(self) -> Iterator[tuple[int, str]]:
        for node in ast.walk(self._tree):
            if isinstance(node, ast.Name | ast.Attribute):
                if message := _NAMES.get(name := self._name(node)) or _NAMES.get(name.partition(".")[0]):
                    yield node.lineno, message
                if isinstance(node, ast.Attribute) and node.attr in ("add_material", "add_effect"):
                    yield node.lineno, _GLSL
            elif isinstance(node, ast.Call) and self._name(node.func) == _RUN:
                options = (each.arg for each in node.keywords if each.arg in _WINDOW_OPTIONS)
                yield from ((node.lineno, f"a page ignores {option}= of es.run") for option in options)
            elif isinstance(node, ast.Try) and self._runs(node.body):
                catching = [x for x in node.handlers if not x.type or "BaseException" in ast.unparse(x.type)]
                yield from ((each.lineno, _AROUND_RUN) for each in catching)
                yield from ((each.lineno, _AROUND_RUN) for each in node.finalbody[:1])
                yield from ((each.lineno, _AFTER_RUN) for each in node.orelse[:1])
            elif isinstance(node, ast.With) and self._runs(node.body) and not self._holds_the_game(node):
                yield node.lineno, _AROUND_RUN
            if isinstance(node, ast.For | ast.While) and self._runs(node.body):
                yield node.lineno, _AFTER_RUN
            for block in (getattr(node, part, None) for part in ("body", "orelse")):
                if isinstance(block, list):
                    yield from self._after_run(block)

    def _after_run(self, block: list[ast.stmt]) -> Iterator[tuple[int, str]]:
        for before, after in pairwise(block):
            is_ending = isinstance(after, ast.Return) and not isinstance(after.value, ast.Call)
            if self._runs([before]) and not is_ending:
                yield after.lineno, _AFTER_RUN

    def _holds_the_game(self, block: ast.With) -> bool:
        """A world or a director stays open in a page, so such a block is no problem."""
        calls = (node for node in ast.walk(block) if isinstance(node, ast.Call) and node.args)
        games = {ast.unparse(call.args[0]) for call in calls if self._name(call.func) == _RUN}
        return all(ast.unparse(item.optional_vars or item.context_expr) in games for item in block.items)

    def _runs(self, block: list[ast.stmt]) -> bool:
        waiting: list[ast.AST] = list(block)
        for node in waiting:
            if isinstance(node, ast.Call) and self._name(node.func) in self._running:
                return True
            if not isinstance(node, ast.FunctionDef | ast.Lambda | ast.ClassDef):
                waiting += ast.iter_child_nodes(node)
        return False

    def _name(self, node: ast.expr) -> str:
        """Its dotted name, from the module that it was imported from."""
        if isinstance(node, ast.Attribute):
            return f"{self._name(node.value)}.{node.attr}"
        if isinstance(node, ast.Name):
            return self._imported.get(node.id, node.id if node.id not in _NAMES else "")
        return ""
