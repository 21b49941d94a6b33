"""The frame entries that TexturePacker's JSON has, and that Aseprite and other packers copy."""

import numpy as np

from ecs_sprites.assets.formats.fields import Fields
from ecs_sprites.assets.formats.sheets import Sheets, region
from ecs_sprites.assets.paths import Location
from ecs_sprites.errors import FileError
from ecs_sprites.limiting import limits


def read_page(sheets: Sheets, file: Location, about: Fields, *, alone: bool) -> np.ndarray:
    """The image that `about`, a ``meta`` table or an item of ``textures``, describes."""
    size = about.table("size")
    sheets.note_scale(about.number("scale", 1))
    declared = (size.number("w", 0), size.number("h", 0))
    return sheets.page(file, about.text("image", ""), declared, alone=alone)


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
    sheets.add(name, pixels, size, offset, anchor, duration=duration)
    if "borders" in entry or "scale9Borders" in entry:
        sheets.slice_last(lambda: _borders(entry, size))


def _borders(entry: Fields, size: tuple[int, int]) -> list[float]:
    """PixiJS's sheets give the borders, and Phaser's the part between them."""
    if "borders" in entry:
        return [entry.table("borders").number(side) for side in ("left", "top", "right", "bottom")]
    x, y, width, height = (entry.table("scale9Borders").number(key) for key in "xywh")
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
