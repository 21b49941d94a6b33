"""Which folders a scene may search, and which files a stranger's scene may read."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from ecs_sprites.errors import FileError, InvalidValueError

Root = str | os.PathLike[str] | None
_in_scene: ContextVar[bool] = ContextVar("in_scene", default=False)
_root: ContextVar[tuple[Path, Path] | None] = ContextVar("root", default=None)
"""The folder as it was given, and with its links followed."""


@contextmanager
def reading_scene(root: Root) -> Iterator[None]:
    """Apply a scene's rules to the paths that the block reads, and with `root`, keep them inside it."""
    if not isinstance(root, str | os.PathLike | None) or (root is not None and not os.fspath(root)):
        raise InvalidValueError(f"expected the path of a folder or a zip file, got {root!r}", key=("root",))
    folder = None if root is None else Path(root)
    tokens = _in_scene.set(True), _root.set(None if folder is None else (_absolute(folder), _real(folder)))
    try:
        yield
    finally:
        _in_scene.reset(tokens[0])
        _root.reset(tokens[1])


def is_inside_root(path: object) -> bool:
    """Whether the file or folder may be read. A link counts as what it leads to."""
    return (root := _root.get()) is None or _real(path).is_relative_to(root[1])


def require_inside_root(path: object, written: str, *, passing: bool = False) -> None:
    """Refuse a path outside the root, whether or not it exists. One that is only `passing` may lie above."""
    if (root := _root.get()) is None or is_inside_root(path):
        return
    if not (passing and (root[0].is_relative_to(_absolute(path)) or root[1].is_relative_to(_real(path)))):
        raise FileError(f"{written} is outside the root folder, which this scene may not leave")


def require_searchable(searched: object, scene_folder: object, written: str) -> None:
    """Refuse a scene's search of a folder above its own, which would find files that it cannot name."""
    if _in_scene.get() and _real(searched) in _real(scene_folder).parents:
        raise FileError(
            f'{written} would search a folder above the scene\'s; name the folder, as in "../art/*.png"'
        )


def _absolute(path: object) -> Path:
    return Path(os.path.abspath(str(path)))


def _real(path: object) -> Path:
    return Path(os.path.realpath(str(path)))
