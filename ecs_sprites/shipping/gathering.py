"""Finding the files that a game needs, without running it."""

from __future__ import annotations

import ast
import os
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from modulefinder import ModuleFinder
from pathlib import Path, PurePosixPath

from ecs_sprites.assets.files import parse_toml, read_text, recording_reads
from ecs_sprites.assets.fonts import load_font
from ecs_sprites.assets.loader import load_sprite
from ecs_sprites.errors import EcsSpritesError, EcsSpritesWarning, FileError, SceneError
from ecs_sprites.features import FEATURES
from ecs_sprites.scene.building import build_scene
from ecs_sprites.scene.schema import scene_spec
from ecs_sprites.world import World


def gather(script: Path, added: Iterable[Path] = ()) -> set[Path]:
    """The absolute paths of the game's code, of what that names, and of all that its scenes read."""
    sources = _sources(script)
    named = {path for source in sources for path in _named_in(source, script.parent)}
    for path in added:
        if not path.exists():
            raise FileError("there is no such file or folder", file=str(path))
        named.update(_files_in(Path(os.path.abspath(path))))
    scenes = [path for path in sorted({*_files_in(script.parent), *named}) if _is_scene(path)]
    with warnings.catch_warnings(), recording_reads() as read:
        warnings.simplefilter("ignore", EcsSpritesWarning)
        _load_scenes(scenes)
        for path in sorted(named - read):
            _follow(path)
    return {path for path in (*sources, *named, *read) if path.is_file()}


def _sources(script: Path) -> list[Path]:
    """The script, and the modules beside it that it imports."""
    finder = ModuleFinder([str(script.parent)])
    try:
        finder.run_script(str(script))
    except OSError as error:
        raise FileError(f"cannot be read: {error.strerror}", file=str(script)) from None
    except (SyntaxError, ValueError) as error:
        raise FileError(f"is not valid Python: {error}", file=str(script)) from None
    files = (getattr(module, "__file__", None) for module in finder.modules.values())
    return [Path(file) for file in files if file]


def _named_in(source: Path, home: Path) -> Iterator[Path]:
    """The files that a string in `source` names: as a relative path, a folder or a pattern."""
    for node in ast.walk(ast.parse(source.read_bytes())) if source.suffix == ".py" else ():
        if not (isinstance(node, ast.Constant) and isinstance(node.value, str) and len(node.value) < 260):
            continue
        written = PurePosixPath(node.value.replace("\\", "/"))
        if written.is_absolute() or not any(sign.isalnum() for sign in node.value):
            continue
        for folder in {home, source.parent}:
            with suppress(OSError, ValueError, NotImplementedError):  # most strings are no paths
                for path in [folder / written] if (folder / written).exists() else folder.glob(str(written)):
                    if not home.is_relative_to(path := Path(os.path.abspath(path))):
                        yield from _files_in(path)


def _files_in(path: Path) -> Iterator[Path]:
    """A file, or those of a folder; but none that is hidden, an environment's or an earlier build's."""
    if path.is_file():
        yield path
    for folder, folders, files in os.walk(path):
        if "pyvenv.cfg" in files or "conda-meta" in folders or "_internal" in folders:
            folders.clear()
        else:
            folders[:] = [name for name in folders if name[0] != "." and name != "__pycache__"]
            yield from (Path(folder, name) for name in files if name[0] != ".")


def _is_scene(path: Path) -> bool:
    return path.suffix == ".toml" and not scene_spec(FEATURES).keys.keys().isdisjoint(
        parse_toml(read_text(path), path)
    )


def _load_scenes(scenes: list[Path]) -> None:
    """Raise for a scene with mistakes, unless it is only a part of one that has none."""
    failures, included = {}, set()
    for path in scenes:
        try:
            with recording_reads() as read:
                build_scene(World, path, skip_components=True).close()
        except SceneError as error:
            failures[path] = error
        else:
            included |= read
    if errors := [each for path in failures if path not in included for each in failures[path].errors]:
        raise SceneError(errors)


def _follow(path: Path) -> None:
    """Load a file that may refer to others, as whatever it turns out to be."""
    if path.suffix.lower() not in (".png", ".py", ".wav", ".ogg", ".mp3", ".flac"):
        with World() as world:
            for load in (load_sprite, load_font, world.add_map):
                with suppress(EcsSpritesError):
                    load(path)
                    return
