"""TexturePacker JSON: hash or array, with the Phaser and Pixi dialects. Aseprite copies its frame entries."""

from pathlib import PureWindowsPath
from typing import Any

import numpy as np

from ecs_sprites.assets.action import Action
from ecs_sprites.assets.confinement import real_path
from ecs_sprites.assets.files import in_file, parse_json, read_text
from ecs_sprites.assets.formats import packed
from ecs_sprites.assets.formats.sheets import Fields, JsonObject, Sheets, region
from ecs_sprites.assets.naming import UntimedAction, without_extension
from ecs_sprites.assets.paths import Location, composed, find, resolve
from ecs_sprites.assets.sprite import Frame, SpriteDef
from ecs_sprites.errors import FileError, suggest, under_key
from ecs_sprites.limiting import limits


def read(document: Any, file: Location) -> SpriteDef:
    """Read an atlas and the further packs that it names."""
    if not isinstance(document, dict) or not document.keys() & {"frames", "textures"}:
        is_map = isinstance(document, dict) and "tilesets" in document
        hint = "; a Tiled map goes under [[maps]]" if is_map else ""
        raise FileError(f"is JSON, but not an atlas: it has no frames or textures{hint}")
    sheets = Sheets(file)
    packs = _packs(Fields(document), file)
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
    return sheets.sprite(actions, (number for number in range(len(names)) if number not in used))


def _packs(first: Fields, file: Location) -> list[tuple[Location, Fields]]:
    """Each pack once: TexturePacker has every pack name all the others."""
    seen, packs = {real_path(file)}, [(file, first)]
    for place, pack in packs:
        with in_file(place):
            for written in map(str, pack.table("meta").items("related_multi_packs")):
                folder = place.parent
                other = find(folder, written) or find(folder, PureWindowsPath(written).name)
                other = other or resolve(folder, written)
                if (identity := real_path(other)) not in seen:
                    seen.add(identity)
                    limits.check("includes", len(seen) - 1, "files in related_multi_packs")
                    with in_file(other):
                        packs.append((other, Fields(parse_json(read_text(other), other, JsonObject))))
    return packs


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


def read_page(sheets: Sheets, file: Location, about: Fields, *, alone: bool) -> np.ndarray:
    """The image that `about`, a ``meta`` table or an item of ``textures``, describes."""
    declared = (about.table("size").number("w", 0), about.table("size").number("h", 0))
    return sheets.page(file, about.text("image", ""), declared, about.number("scale", 1), alone)


def add_frame(sheets: Sheets, page: np.ndarray, name: str, entry: Fields, *, aseprite: bool = False) -> None:
    """Add the frame that `entry` describes."""
    if "frame" not in entry:
        raise FileError("needs frame, its rectangle on the image", key=entry.key)
    stored, trim, full = entry.table("frame"), entry.table("spriteSourceSize"), entry.table("sourceSize")
    x, y, width, height = (stored.whole(key) for key in "xywh")
    if aseprite:
        # Inner padding makes `frame` larger all round, and nothing else.
        extra = width - trim.whole("w", width)
        if extra > 0 and extra % 2 == 0 and extra == height - trim.whole("h", height):
            x, y, width, height = x + extra // 2, y + extra // 2, width - extra, height - extra
    turned = entry.flag("rotated")
    pixels = region(page, name, (x, y, height, width) if turned else (x, y, width, height), turned)
    if "triangles" in entry:
        inside = np.rot90(_inside_polygon(entry, (x, y), np.rot90(pixels, -turned).shape[:2]), turned)
        pixels = pixels * inside[..., None]
    size = (full.whole("w", width), full.whole("h", height))
    offset = (round(trim.number("x", 0)), round(trim.number("y", 0)))
    if size == (width, height) and "trimmed" in entry and not entry.flag("trimmed"):
        offset = (0, 0)  # some packers repeat the place on the page here
    pivot = entry.table("anchor" if "anchor" in entry else "pivot")
    anchor = (pivot.number("x") * size[0], pivot.number("y") * size[1]) if pivot.values else None
    duration = entry.number("duration", 100) / 1000 if aseprite else None
    sheets.add(Frame(name, pixels, size, offset, anchor, duration))
    if "borders" in entry or "scale9Borders" in entry:
        sheets.slice_last(lambda: _borders(entry, size))


def _borders(entry: Fields, size: tuple[int, int]) -> list[float]:
    """PixiJS's sheets give the borders, and Phaser's the part between them."""
    if "borders" in entry:
        return entry.numbers("borders", ("left", "top", "right", "bottom"))
    x, y, width, height = entry.numbers("scale9Borders", "xywh")
    return [x, y, size[0] - x - width, size[1] - y - height]


def _inside_polygon(entry: Fields, corner: tuple[int, int], shape: tuple[int, ...]) -> np.ndarray:
    """Which stored pixels are the frame's own: polygon packing lets neighbours into its rectangle."""
    points, triangles = entry.rows("verticesUV", 2), entry.rows("triangles", 3)
    if not np.isin(triangles, np.arange(len(points))).all():
        raise FileError(f"expected numbers of its {len(points)} verticesUV", key=(*entry.key, "triangles"))
    inside = np.zeros(shape, bool)
    tested = 0
    for corners in (points - corner)[triangles.astype(int)]:
        left, top = np.floor(corners.min(axis=0)).clip(0, shape[::-1]).astype(int).tolist()
        right, bottom = np.ceil(corners.max(axis=0)).clip(0, shape[::-1]).astype(int).tolist()
        tested += (right - left) * (bottom - top)
        limits.check("image_pixels", tested, "pixels under a frame's triangles")
        xs, ys = np.arange(left, right) + 0.5, np.arange(top, bottom)[:, None] + 0.5
        edges = zip(corners, np.roll(corners, -1, axis=0), strict=True)
        sides = np.array([(bx - ax) * (ys - ay) - (by - ay) * (xs - ax) for (ax, ay), (bx, by) in edges])
        inside[top:bottom, left:right] |= (sides >= 0).all(axis=0) | (sides <= 0).all(axis=0)
    return inside
