"""GIF, composed as browsers do it. Pillow only unpacks each picture, as its own disposal differs."""

import struct
from dataclasses import dataclass

import numpy as np

from ecs_sprites.assets.decoding import decoding, open_image
from ecs_sprites.assets.files import warn
from ecs_sprites.assets.formats.binary import Cursor
from ecs_sprites.assets.formats.reel import FALLBACK_SECONDS, check_reel, reel
from ecs_sprites.assets.paths import Location
from ecs_sprites.assets.sprite import SpriteDef
from ecs_sprites.errors import FileError
from ecs_sprites.limiting import limits

_EXTENSION, _IMAGE, _TRAILER = b"!,;"
_PLAIN_TEXT, _CONTROL, _APPLICATION = 0x01, 0xF9, 0xFF
_CLEAR, _RESTORE = (2,), (3, 4)  # some encoders write 4 for 3
_HAS_PALETTE, _INTERLACED = 0x80, 0x40


@dataclass
class _GifImage:
    x: int
    y: int
    width: int
    height: int
    flags: int
    palette: bytes
    packed: bytes
    control: bytes


def recognises(data: bytes) -> bool:
    """Whether `data` is a GIF."""
    return data.startswith((b"GIF87a", b"GIF89a"))


def read(data: bytes, file: Location) -> SpriteDef:
    """Read every picture as a frame."""
    cursor = Cursor(data)
    width, height, flags = cursor.unpack("6xHHB2x")
    pictures, plays = _blocks(cursor, _palette(cursor, flags), file)
    if pictures:  # browsers enlarge the screen for the first picture, and clip the others
        first = pictures[0]
        width, height = max(width, first.x + first.width), max(height, first.y + first.height)
    check_reel(width, height, len(pictures))
    limits.check("total_pixels", sum(each.width * each.height for each in pictures), "pixels in the pictures")
    canvas = np.zeros((height, width, 4), np.uint8)
    shown = []
    for picture in pictures:
        control, delay, transparent = struct.unpack("<BHB", picture.control[:4].ljust(4, b"\0"))
        disposal = control >> 2 & 7
        area = canvas[picture.y : picture.y + picture.height, picture.x : picture.x + picture.width]
        before = area.copy() if disposal in _RESTORE else 0
        if area.size:
            indices = _indices(picture)[: area.shape[0], : area.shape[1]]
            colors = np.full((256, 4), 255, np.uint8)
            colors[:, :3] = np.frombuffer(picture.palette.ljust(768, b"\0"), np.uint8).reshape(256, 3)
            opaque = indices != transparent if control & 1 else np.True_
            np.copyto(area.view(np.uint32)[..., 0], colors.view(np.uint32)[:, 0][indices], where=opaque)
        shown.append((canvas.copy(), delay / 100 if delay > 1 else FALLBACK_SECONDS))
        if disposal in _CLEAR + _RESTORE:
            area[:] = before
    return reel(file, shown, plays)


def _palette(cursor: Cursor, flags: int) -> bytes:
    return cursor.take(6 << (flags & 7)) if flags & _HAS_PALETTE else b""


def _sub_blocks(cursor: Cursor) -> list[bytes]:
    blocks = []
    while size := cursor.take(1)[0]:
        blocks.append(cursor.take(size))
    return blocks


def _blocks(cursor: Cursor, shared_palette: bytes, file: Location) -> tuple[list[_GifImage], int]:
    pictures: list[_GifImage] = []
    control, plays = b"", 1
    while cursor.remaining and (kind := cursor.take(1)[0]) != _TRAILER:
        if kind == _IMAGE:
            x, y, width, height, flags = cursor.unpack("HHHHB")
            palette = _palette(cursor, flags) or shared_palette
            if not palette:
                raise FileError(f"picture {len(pictures)} has no colour table")
            start = cursor.at
            cursor.take(1)
            _sub_blocks(cursor)
            pictures.append(_GifImage(x, y, width, height, flags, palette, cursor.since(start), control))
            limits.check("frames", len(pictures), "frames in the animation")
            control = b""
        elif kind == _EXTENSION:
            label = cursor.take(1)[0]
            head, body, *_ = *_sub_blocks(cursor), b"", b""
            if label == _CONTROL:
                control = head
            elif label == _APPLICATION and head in (b"NETSCAPE2.0", b"ANIMEXTS1.0") and body[:1] == b"\1":
                repeats = int.from_bytes(body[1:3], "little")
                plays = 0 if repeats in (0, 0xFFFF) else repeats + 1
            elif label == _PLAIN_TEXT:
                warn(file, "its plain text extension is not drawn")
                control = b""
        elif kind:
            warn(file, f"is damaged at byte {cursor.at - 1}; only the pictures before that are read")
            break
    return pictures, plays


def _indices(picture: _GifImage) -> np.ndarray:
    size = struct.pack("<HH", picture.width, picture.height)
    flags = bytes([picture.flags & _INTERLACED])
    alone = b"GIF89a" + size + b"\0\0\0,\0\0\0\0" + size + flags + picture.packed + b";"
    with decoding():
        return np.asarray(open_image(alone))
