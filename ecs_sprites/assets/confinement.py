"""Which folders a scene may search, and which files a stranger's scene may read."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from ecs_sprites.errors import FileError, InvalidValueError

Root = str | os.PathLike[str] | None
_roots: ContextVar[tuple[Path, ...] | None] = ContextVar("roots", default=None)
"""While a scene is read: its root, if it has one, as it was given and with its links followed."""


@contextmanager
def reading_scene(root: Root) -> Iterator[None]:
    """Apply a scene's rules to the paths that the block reads, and with `root`, keep them inside it."""
    if not isinstance(root, str | os.PathLike | None) or (root is not None and not os.fspath(root)):
        raise InvalidValueError(f"expected the path of a folder or a zip file, got {root!r}", key=("root",))
    token = _roots.set(() if root is None else (Path(os.path.abspath(root)), real_path(root)))
    try:
        yield
    finally:
        _roots.reset(token)


def is_inside_root(path: object) -> bool:
    """Whether the file or folder may be read. A link counts as what it leads to."""
    return not (roots := _roots.get()) or real_path(path).is_relative_to(roots[1])


def require_inside_root(path: object, written: str, *, passing: bool = False) -> None:
    """Refuse a path outside the root, whether or not it exists. One that is only `passing` may lie above."""
    if (roots := _roots.get()) and not is_inside_root(path):
        forms = (Path(os.path.abspath(str(path))), real_path(path)) if passing else ()
        if not any(root.is_relative_to(form) for root, form in zip(roots, forms, strict=False)):
            raise FileError(f"{written} is outside the root folder, which this scene may not leave")


def require_searchable(searched: object, scene_folder: object, written: str) -> None:
    """Refuse a scene's search of a folder above its own, which would find files that it cannot name."""
    if _roots.get() is not None and real_path(searched) in real_path(scene_folder).parents:
        advice = 'name the folder, as in "../art/*.png"'
        raise FileError(f"{written} would search a folder above the scene's; {advice}")


def real_path(path: object) -> Path:
    """The same for every way of writing a path, and for every link to it."""
    return Path(os.path.realpath(str(path)))
