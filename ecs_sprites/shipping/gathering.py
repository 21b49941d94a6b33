"""Finding the files that a game needs, without running it."""

import itertools
import os
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from modulefinder import ModuleFinder
from pathlib import Path

from ecs_sprites.assets.files import parse_toml, read_text, recording_reads
from ecs_sprites.assets.fonts import load_font
from ecs_sprites.assets.loader import load_sprite
from ecs_sprites.built_in import PLUGINS
from ecs_sprites.errors import EcsSpritesError, EcsSpritesWarning, FileError, SceneError
from ecs_sprites.scene.building import build_scene
from ecs_sprites.scene.schema import scene_spec
from ecs_sprites.shipping.privacy import why_private
from ecs_sprites.shipping.strings import patterns_in
from ecs_sprites.world import World


def gather(script: Path, added: Iterable[Path] = ()) -> tuple[set[Path], dict[Path, str]]:
    """The absolute paths of the game's code, of what that names, and of all that its scenes read.

    `script` may be a scene, which then is the whole game. Beside them come the private files that the
    code names, each with the reason that it is left out.
    """
    home, asked = script.parent, {each for path in added for each in _added(path)}
    is_scene = script.suffix == ".toml"
    sources, named, left_out = [] if is_scene else _sources(script), set(asked), {}
    for source in sources:  # which grows by the modules that are named as files
        for path in set(_named_in(source, home)) - named:
            if reason := why_private(path, home):
                left_out[path] = reason
            else:
                named.add(path)
                sources += [path] if path.suffix == ".py" and path not in sources else []
    found = () if is_scene else _files_in(home)
    tomls = {path for path in found if path.suffix == ".toml" and not why_private(path, home)}
    scenes = [path for path in sorted(tomls | named) if _is_scene(path)]
    with warnings.catch_warnings(), recording_reads() as read:
        warnings.simplefilter("ignore", EcsSpritesWarning)
        if is_scene:
            build_scene(World, script).close()
        _load_scenes(scenes)
        for path in sorted(named - read):
            _follow(path)
    files = {path for path in (*sources, *named, *read) if path.is_file()}
    for path in sorted(files - named - {script}):
        if reason := why_private(path, home):
            raise FileError(f"the game needs it, but it is {reason}; name it with --add", file=str(path))
    return files, left_out


def _added(path: Path) -> list[Path]:
    """What ``--add`` names. In a folder, that is no hidden file, and saves only if it holds nothing else."""
    if not path.exists():
        raise FileError("there is no such file or folder", file=str(path))
    path = Path(os.path.abspath(path))
    reasons = {each: why_private(each, path) for each in _files_in(path)}
    shown = [each for each in reasons if reasons[each] != "hidden"]
    return [each for each in shown if not reasons[each]] or shown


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
    """The files that the code in `source` names: by a relative path, a folder or a pattern."""
    if source.suffix not in (".py", ".pyw"):
        return
    try:
        patterns = set(patterns_in(source.read_bytes(), Path(os.path.relpath(source, home)).as_posix()))
    except (SyntaxError, ValueError):  # one that is named as a file, and never imported
        return
    for folder, pattern in itertools.product({home, source.parent}, patterns):
        with suppress(OSError, ValueError, NotImplementedError):  # most strings are no paths
            spelt = folder / pattern
            spelt = next(filter(zipfile.is_zipfile, spelt.parents), spelt)  # a path may lead into a zip
            for found in [spelt] if spelt.exists() else folder.glob(pattern):
                path = Path(os.path.abspath(found))
                on_the_way = (each for each in path.parents if not home.is_relative_to(each))
                if not (home.is_relative_to(path) or any(map(_is_generated, on_the_way))):
                    yield from _files_in(path)


def _files_in(path: Path) -> Iterator[Path]:
    """A file, or those of a folder; but none in its hidden or generated folders."""
    if path.is_file():
        yield path
    for folder, folders, files in os.walk(path):
        if _is_generated(Path(folder)):
            folders.clear()
        else:
            folders[:] = [name for name in folders if name[0] != "."]
            yield from filter(Path.is_file, (Path(folder, name) for name in files))


def _is_generated(folder: Path) -> bool:
    """Whether it is an environment, an earlier build or Python's cache."""
    marks = ("pyvenv.cfg", "conda-meta", "_internal", "libraries.bin")
    return folder.name == "__pycache__" or any(os.path.exists(folder / mark) for mark in marks)


def _is_scene(path: Path) -> bool:
    return path.suffix == ".toml" and not scene_spec(*PLUGINS.every()).keys.keys().isdisjoint(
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
