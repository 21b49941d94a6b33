"""Turning a sprite's `source` (files, folders, globs, images, arrays) into one `SpriteDef`."""

import dataclasses
import os
import re
import reprlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from ecs_sprites.assets import paths
from ecs_sprites.assets.action import Action
from ecs_sprites.assets.budget import ENTRY_BYTES, FRAME_BYTES, spend
from ecs_sprites.assets.cutting import whole_frame
from ecs_sprites.assets.files import warn
from ecs_sprites.assets.images import ART_SUFFIXES, ASEPRITE_SUFFIXES, IMAGE_SUFFIXES, is_pillow, pixels_of
from ecs_sprites.assets.naming import DEFAULT_ACTION, UntimedAction, numbered_actions
from ecs_sprites.assets.paths import Location, Place
from ecs_sprites.assets.picking import LayerChoice
from ecs_sprites.assets.sprite import Frame, SpriteDef, mark_count
from ecs_sprites.errors import FileError, InvalidValueError
from ecs_sprites.limiting import limits


class Joiner:
    """Lays sprites' frames end to end, keeping their boxes, points and anchors."""

    def __init__(self) -> None:
        self.frames: list[Frame] = []
        self.marks: dict[str, Any] = {"boxes": {}, "points": {}, "centers": {}}
        """Those fields of a `SpriteDef`."""
        self._pixels = 0

    def add(self, sprite: SpriteDef) -> int:
        """Append the frames of `sprite`, and return the number that its first one gets."""
        start = len(self.frames)
        self._pixels += sum(frame.size[0] * frame.size[1] for frame in sprite.frames)
        limits.check("frames", start + len(sprite.frames), "frames in the sprite")
        limits.check("total_pixels", self._pixels, "pixels in the sprite's frames")
        self.frames += sprite.frames
        for kind, mine in self.marks.items():
            for name, by_frame in getattr(sprite, kind).items():
                mine.setdefault(name, {}).update({start + frame: at for frame, at in by_frame.items()})
        return start


def read_source(folder: Place, source: Any, layers: LayerChoice) -> SpriteDef:
    """All the art that `source` names, with paths relative to `folder`."""
    listed = isinstance(source, Sequence) and not isinstance(source, str | bytes)
    items = []
    for each in source if listed or (isinstance(source, np.ndarray) and source.ndim == 4) else [source]:
        items += _expand(folder, each)
        limits.check("frames", len(items), "files in the source")
    if not items:
        raise InvalidValueError("the list of sources is empty")
    return _read(items[0], layers) if len(items) == 1 else _joined(items, layers)


def _expand(folder: Place, source: Any) -> list[Any]:
    if isinstance(source, SpriteDef | np.ndarray) or is_pillow(source):
        return [source]
    if not isinstance(source, str | os.PathLike | Location):
        raise InvalidValueError(f"expected a path, an image, an array or a list, got {reprlib.repr(source)}")
    if paths.is_pattern(str(source)) and paths.find(folder, source) is None:
        return _matching(folder, str(source))
    place = paths.resolve(folder, source)
    if not place.is_folder():
        return [place]
    if place.member == () and (paths.find(place, "mimetype") or paths.find(place, "docData.json")):
        # Its images are layers and thumbnails, not frames.
        what = "a Krita, OpenRaster, Pixelorama or Pyxel Edit document"
        raise FileError(f"is {what}, which is not supported; export PNG images", file=str(place))
    files = art_among(paths.files_under(place, folder))
    if not files:
        raise FileError(f"there are no images in {place}")
    return files


def _matching(folder: Place, pattern: str) -> list[Location]:
    head, slash, tail = pattern.replace("\\", "/").rpartition("/")
    caseless = tail if "[" in tail else re.sub("[a-zA-Z]", lambda c: f"[{c[0]}{c[0].swapcase()}]", tail)
    files, near = (paths.glob(folder, head + slash + last) for last in (tail, caseless))
    if pattern.endswith("*"):
        files, near = art_among(files), art_among(near)
    matched = set(files)
    hint = next((f"; there is {file.name}, but case matters" for file in near if file not in matched), "")
    if not files:
        raise FileError(f"no art matches {pattern}{hint}")
    if hint:
        warn(pattern, f"leaves out some files{hint}")
    return files


def art_among(files: list[Location]) -> list[Location]:
    """The images; failing those, what else can be read. So an export hides the file it was made from."""
    for suffixes in (IMAGE_SUFFIXES, ASEPRITE_SUFFIXES, ART_SUFFIXES):
        if found := [file for file in files if file.suffix in suffixes]:
            return found
    return []


def _read(item: Any, layers: LayerChoice) -> SpriteDef:
    if isinstance(item, SpriteDef):
        return item
    if isinstance(item, np.ndarray):
        return SpriteDef((whole_frame("0", pixels_of(item)),))
    from ecs_sprites.assets.formats import read_art, read_pillow

    if is_pillow(item):
        return read_pillow(item)
    sprite = read_art(item, layers)
    spend(FRAME_BYTES * len(sprite.frames) + ENTRY_BYTES * mark_count(sprite), f"the frames of {item.name}")
    return sprite


def _joined(items: list[Any], layers: LayerChoice) -> SpriteDef:
    joiner = Joiner()
    actions: dict[str, Action] = {}
    stills: dict[int, Location] = {}
    first, directions, turns, sounds = None, tuple[str, ...](), {}, dict[str, str]()
    for item in items:
        sprite = _read(item, layers)
        first = first or sprite
        frames: Sequence[Frame] = sprite.frames
        if not sprite.name and sprite.frame_names == ["0"]:
            frames = [dataclasses.replace(frames[0], name=str(len(joiner.frames)))]
        elif sprite.anchor != first.anchor:
            frames = [dataclasses.replace(f, anchor=sprite.anchor_of(n)) for n, f in enumerate(frames)]
        start = joiner.add(dataclasses.replace(sprite, frames=tuple(frames)))
        if len(frames) == 1 and not sprite.actions and isinstance(item, Location):
            stills[start] = item
        for name, action in sprite.actions.items():
            wanted = sprite.name if name == DEFAULT_ACTION and sprite.name else name
            wanted = _unused(wanted, sprite.name, actions)
            shifted: dict[str, Any] = {"frames": [start + number for number in action.frames]}
            actions[wanted] = type(action)(**action.options() | shifted)
            if name in sprite.turns:
                turns[wanted] = tuple(tuple(start + n for n in each) for each in sprite.turns[name])
        directions, sounds = directions or sprite.directions, {**sprite.sounds, **sounds}
        if sprite.directions not in ((), directions):
            raise InvalidValueError("the sources have different directions")
    assert first is not None
    for name, action in numbered_actions(_numbered_names(stills)).items():
        actions[_unused(name, "files", actions)] = UntimedAction(sorted(action.frames))  # as listed
    if not actions and all(isinstance(item, np.ndarray) or is_pillow(item) for item in items):
        actions[DEFAULT_ACTION] = UntimedAction(range(len(joiner.frames)))
    return dataclasses.replace(
        first,
        frames=tuple(joiner.frames),
        actions=actions,
        name=_common_name(items) or first.name,
        sounds=sounds,
        directions=directions,
        turns=turns,
        **joiner.marks,
    )


def _unused(name: str, owner: str, taken: dict[str, Action]) -> str:
    candidate = name if name not in taken else f"{owner}/{name}"
    return candidate if candidate not in taken else f"{candidate}#{len(taken)}"


def _shared_folders(files: Iterable[Location]) -> list[str]:
    folders = [os.path.abspath(str(folder)).split(os.sep) for folder in {file.parent for file in files}]
    return list(os.path.commonprefix(folders))  # noqa: RUF071  # of lists, so it compares whole names


def _common_name(items: list[Any]) -> str:
    files = [item for item in items if isinstance(item, Location)]
    name = paths.composed("".join(_shared_folders(files)[-1:]))
    is_archive = files and files[0].member and name == Location(files[0].path).name
    return os.path.splitext(name)[0] if is_archive else name


def _numbered_names(stills: dict[int, Location]) -> Iterator[tuple[int, str]]:
    """Each file's path below the folder that they share, so that run/1.png and walk/1.png stay apart."""
    depth = len(_shared_folders(stills.values()))
    for number, file in stills.items():
        folders = os.path.abspath(str(file.parent)).split(os.sep)[depth:]
        if folders and file.stem.rstrip("0123456789").rstrip(" _-").casefold() == folders[-1].casefold():
            folders.pop()  # run/run_1.png is "run", not "run/run"
        yield number, paths.composed("/".join([*folders, file.stem]))
