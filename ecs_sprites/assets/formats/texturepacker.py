"""TexturePacker JSON: hash or array, with the Phaser and Pixi dialects."""

import os
from collections import deque
from collections.abc import Iterator
from pathlib import PureWindowsPath
from typing import Any

from ecs_sprites.assets.action import Action
from ecs_sprites.assets.files import in_file, parse_json, read_text
from ecs_sprites.assets.formats import packed
from ecs_sprites.assets.formats.fields import Fields, json_object
from ecs_sprites.assets.formats.json_frames import add_frame, read_page
from ecs_sprites.assets.formats.sheets import Sheets
from ecs_sprites.assets.naming import UntimedAction, numbered_actions, without_extension
from ecs_sprites.assets.paths import Location, composed, find, resolve
from ecs_sprites.assets.sprite import SpriteDef
from ecs_sprites.errors import FileError, suggest, under_key
from ecs_sprites.limiting import limits


def read(document: Any, file: Location) -> SpriteDef:
    """Read an atlas and the further packs that it names."""
    if not isinstance(document, dict) or not document.keys() & {"frames", "textures"}:
        raise FileError(f"is JSON, but not an atlas: it has no frames or textures{_other_kind(document)}")
    sheets = Sheets(file)
    packs = list(_packs(Fields(document), file))
    ours = next(((place, pack) for place, pack in packs if packed.KEY in pack.table("meta")), None)
    if ours is not None:
        packed.check_format(ours[1].table("meta").table(packed.KEY))
    for place, pack in packs:
        with in_file(place):
            pages = [(each, each) for each in pack.tables("textures")] or [(pack.table("meta"), pack)]
            for about, holder in pages:
                page = read_page(sheets, place, about, alone=len(pages) == 1)
                for name, entry in holder.entries("frames"):
                    add_frame(sheets, page, name, entry)
    if ours is not None:
        with in_file(ours[0]), under_key("meta", packed.KEY):
            return packed.rebuild(ours[1].table("meta").values[packed.KEY], sheets.frames)
    names = [frame.name for frame in sheets.frames]
    actions = _animations(packs, names)
    used = {number for action in actions.values() for number in action.frames}
    for name, action in numbered_actions(pair for pair in enumerate(names) if pair[0] not in used).items():
        actions.setdefault(name, action)
    return SpriteDef(tuple(sheets.frames), actions, name=sheets.name)


def _other_kind(document: Any) -> str:
    is_map = isinstance(document, dict) and "tilesets" in document
    return "; a Tiled map goes under [[maps]]" if is_map else ""


def _packs(first: Fields, file: Location) -> Iterator[tuple[Location, Fields]]:
    """Each pack once: TexturePacker has every pack name all the others."""
    seen = {(os.path.realpath(file.path), file.member)}
    waiting = deque([(file, first)])
    while waiting:
        place, pack = waiting.popleft()
        yield place, pack
        with in_file(place):
            for written in map(str, pack.table("meta").items("related_multi_packs")):
                folder = place.parent
                other = find(folder, written) or find(folder, PureWindowsPath(written).name)
                other = other or resolve(folder, written)
                if (identity := (os.path.realpath(other.path), other.member)) not in seen:
                    seen.add(identity)
                    limits.check("includes", len(seen) - 1, "files in related_multi_packs")
                    with in_file(other):
                        waiting.append((other, Fields(parse_json(read_text(other), other, json_object))))


def _animations(packs: list[tuple[Location, Fields]], names: list[str]) -> dict[str, Action]:
    backwards = list(enumerate(map(composed, names)))[::-1]
    numbers = {without_extension(name): n for n, name in backwards} | {name: n for n, name in backwards}
    actions: dict[str, Action] = {}
    for place, pack in packs:
        with in_file(place):
            animations = pack.table("animations")
            for name in animations.values:
                listed = [composed(str(frame)) for frame in animations.items(name)]
                with under_key("animations", name):
                    for frame in listed:
                        if frame not in numbers:
                            raise FileError(f"unknown frame {frame!r}{suggest(frame, names)}")
                    frames = [numbers[frame] for frame in listed]
                    # A pack may list the whole of an animation again, or only its own part of it.
                    earlier = actions[name].frames if name in actions else ()
                    known = set(earlier)
                    actions[name] = UntimedAction([*earlier, *(n for n in frames if n not in known)])
    return actions
