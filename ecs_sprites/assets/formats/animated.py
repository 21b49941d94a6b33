"""GIF, animated PNG and animated WebP: whole pictures, each with a time, played in turn.

Pillow only unpacks each picture of a GIF or PNG, as its own blending and disposal are not those of browsers.
"""

import struct
import zlib
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageSequence

from ecs_sprites.assets.budget import spend
from ecs_sprites.assets.cutting import crop, whole_frame
from ecs_sprites.assets.decoding import (
    PNG_SIGNATURE,
    decode_image,
    decode_passing,
    decoding,
    open_image,
    png_chunks,
)
from ecs_sprites.assets.files import Cursor, warn
from ecs_sprites.assets.images import check_size
from ecs_sprites.assets.naming import played_in_turn
from ecs_sprites.assets.paths import Location
from ecs_sprites.assets.sprite import SpriteDef
from ecs_sprites.errors import FileError
from ecs_sprites.limiting import limits

_FALLBACK_SECONDS = 0.1
"""How long browsers show a frame that has no usable delay."""
_KEEP, _CLEAR, _RESTORE = range(3)
"""What becomes of a picture's area after it is shown. These are also PNG's numbers."""
_GIF_DISPOSALS = {2: _CLEAR, 3: _RESTORE, 4: _RESTORE}  # some encoders write 4 for 3
_EXTENSION, _IMAGE, _TRAILER = b"!,;"
_PLAIN_TEXT, _CONTROL, _APPLICATION = 0x01, 0xF9, 0xFF
_HAS_PALETTE, _INTERLACED = 0x80, 0x40
_PNG_LENGTHS = {b"IHDR": 13, b"acTL": 8, b"fcTL": 26}

_Shown = list[tuple[np.ndarray, float]]
"""Each whole picture, with its seconds."""


class _GifImage(NamedTuple):
    x: int
    y: int
    width: int
    height: int
    palette: bytes
    control: bytes
    alone: bytes
    """A GIF file of just its indices."""


def read_picture(data: bytes, file: Location) -> SpriteDef:
    """An image file, still or animated."""
    if data.startswith((b"GIF87a", b"GIF89a")):
        shown, plays = _read_gif(data, file)
    elif _is_animated_png(data):
        shown, plays = _read_png(data, file)
    elif is_animated_webp(data):
        shown, plays = _read_webp(data)
    else:
        shown, plays = [(decode_image(data, file), 0)], 1
    if len(shown) == 1:
        return SpriteDef((whole_frame(file.stem, shown[0][0]),), name=file.stem)
    if not any(seconds for _, seconds in shown):
        warn(file, f"every frame has a delay of 0; each is shown for {_FALLBACK_SECONDS} seconds")
        shown = [(pixels, _FALLBACK_SECONDS) for pixels, _ in shown]
    frames = tuple(whole_frame(f"{file.stem}_{number}", *each) for number, each in enumerate(shown))
    return SpriteDef(frames, played_in_turn(frames, plays), name=file.stem)


def check_animation(width: int, height: int, count: int) -> None:
    """Refuse an animation that is empty or too large, before any of it is decoded."""
    if not count or not width or not height:
        raise FileError("has no pictures in it")
    check_size(width, height)
    limits.check("frames", count, "frames in the animation")
    limits.check("total_pixels", width * height * count, f"pixels in {count} frames of {width}x{height}")
    spend(4 * width * height * count, f"{count} frames of {width}x{height}")


def is_animated_webp(data: bytes) -> bool:
    """Whether `data` is a WebP with the animation flag set."""
    return data[8:16] == b"WEBPVP8X" and len(data) > 20 and bool(data[20] & 2)


def _read_webp(data: bytes) -> tuple[_Shown, int]:
    with decoding():
        image = open_image(data)
        check_animation(*image.size, getattr(image, "n_frames", 1))
        # A frame's duration is only known once it has been converted.
        frames = ImageSequence.Iterator(image)
        shown = [(np.asarray(frame.convert("RGBA")), frame.info["duration"] / 1000) for frame in frames]
    return shown, image.info.get("loop", 0)


def _read_gif(data: bytes, file: Location) -> tuple[_Shown, int]:
    cursor = Cursor(data)
    width, height, flags = cursor.unpack("6xHHB2x")
    pictures, plays = _gif_blocks(cursor, _palette(cursor, flags), file)
    for first in pictures[:1]:  # browsers enlarge the screen for the first picture, and clip the others
        width, height = max(width, first.x + first.width), max(height, first.y + first.height)
    check_animation(width, height, len(pictures))
    limits.check("total_pixels", sum(each.width * each.height for each in pictures), "pixels in the pictures")
    canvas, shown = np.zeros((height, width, 4), np.uint8), []
    for picture in pictures:
        control, delay, transparent = struct.unpack("<BHB", picture.control[:4].ljust(4, b"\0"))
        disposal = _GIF_DISPOSALS.get(control >> 2 & 7, _KEEP)
        area = canvas[picture.y : picture.y + picture.height, picture.x : picture.x + picture.width]
        before = area.copy() if disposal == _RESTORE else 0
        if area.size:
            with decoding():
                indices = np.asarray(open_image(picture.alone))[: area.shape[0], : area.shape[1]]
            colors = np.full((256, 4), 255, np.uint8)
            colors[:, :3] = np.frombuffer(picture.palette.ljust(768, b"\0"), np.uint8).reshape(256, 3)
            opaque = indices != transparent if control & 1 else np.True_
            np.copyto(area.view(np.uint32)[..., 0], colors.view(np.uint32)[:, 0][indices], where=opaque)
        shown.append((canvas.copy(), delay / 100 if delay > 1 else _FALLBACK_SECONDS))
        if disposal != _KEEP:
            area[:] = before
    return shown, plays


def _palette(cursor: Cursor, flags: int) -> bytes:
    return cursor.take(6 << (flags & 7)) if flags & _HAS_PALETTE else b""


def _sub_blocks(cursor: Cursor) -> Iterator[bytes]:
    """Each, with the byte of its size in front."""
    while (size := cursor.take(1)) != b"\0":
        yield size + cursor.take(size[0])


def _gif_blocks(cursor: Cursor, shared_palette: bytes, file: Location) -> tuple[list[_GifImage], int]:
    pictures, control, plays = list[_GifImage](), b"", 1
    while (kind := ord(cursor.read(1) or b";")) != _TRAILER:
        if kind == _IMAGE:
            x, y, width, height, flags = cursor.unpack("HHHHB")
            if not (palette := _palette(cursor, flags) or shared_palette):
                raise FileError(f"picture {len(pictures)} has no colour table")
            head = struct.pack("<HH3xB4xHHB", width, height, _IMAGE, width, height, flags & _INTERLACED)
            alone = b"".join((b"GIF89a", head, cursor.take(1), *_sub_blocks(cursor), b"\0;"))
            pictures.append(_GifImage(x, y, width, height, palette, control, alone))
            limits.check("frames", len(pictures), "frames in the animation")
            control = b""
        elif kind == _EXTENSION:
            label = cursor.take(1)[0]
            head, body, *_ = *(block[1:] for block in _sub_blocks(cursor)), b"", b""
            if label == _CONTROL:
                control = head
            elif label == _APPLICATION and head in (b"NETSCAPE2.0", b"ANIMEXTS1.0") and body[:1] == b"\1":
                repeats = int.from_bytes(body[1:3], "little")
                plays = 0 if repeats in (0, 0xFFFF) else repeats + 1
            elif label == _PLAIN_TEXT:
                warn(file, "its plain text extension is not drawn")
                control = b""
        elif kind:
            warn(file, f"is damaged at byte {cursor.tell() - 1}; only the pictures before that are read")
            break
    return pictures, plays


def _is_animated_png(data: bytes) -> bool:
    if not data.startswith(PNG_SIGNATURE) or b"acTL" not in data:
        return False
    return next((kind for kind, _ in png_chunks(data) if kind in (b"acTL", b"IDAT")), None) == b"acTL"


def _read_png(data: bytes, file: Location) -> tuple[_Shown, int]:
    """Read the frames, leaving out a default image that is not part of the animation."""
    shared: dict[bytes, bytes] = {}
    pictures: list[tuple[bytes, list[bytes]]] = []
    for kind, body in png_chunks(data):
        if len(body) != _PNG_LENGTHS.get(kind, len(body)):
            raise FileError(f"its {kind.decode()} chunk is damaged")
        if kind == b"fcTL":
            pictures.append((body, []))
        elif kind in (b"IDAT", b"fdAT") and pictures:
            pictures[-1][1].append(body if kind == b"IDAT" else body[4:])
        elif kind in (b"IHDR", b"acTL", b"PLTE", b"tRNS"):
            shared[kind] = body
    if b"IHDR" not in shared:
        raise FileError("has no IHDR chunk")
    full_width, full_height = struct.unpack_from(">II", shared[b"IHDR"])
    count, plays = struct.unpack(">II", shared[b"acTL"])
    check_animation(full_width, full_height, len(pictures))
    if count != len(pictures):
        raise FileError(f"is cut short or damaged: it has {len(pictures)} of its {count} frames")
    colors = b"".join(_chunk(kind, shared[kind]) for kind in (b"PLTE", b"tRNS") if kind in shared)
    canvas = np.zeros((full_height, full_width, 4), np.uint8)
    shown = []
    for number, (control, pieces) in enumerate(pictures):
        width, height, x, y, delay, per_second, dispose, blends = struct.unpack(">4xIIIIHHBB", control)
        if dispose > _RESTORE or blends > 1:
            raise FileError(f"frame {number} has an unknown dispose or blend operation")
        area = crop(canvas, (x, y, width, height), f"frame {number}")
        header = _chunk(b"IHDR", struct.pack(">II", width, height) + shared[b"IHDR"][8:])
        alone = PNG_SIGNATURE + header + colors + _chunk(b"IDAT", b"".join(pieces)) + _chunk(b"IEND", b"")
        pixels = decode_passing(alone, file)
        before = area.copy() if dispose == _RESTORE else 0
        area[:] = Image.alpha_composite(Image.fromarray(area), Image.fromarray(pixels)) if blends else pixels
        shown.append((canvas.copy(), delay / (per_second or 100)))
        if dispose != _KEEP:
            area[:] = before
    return shown, plays


def _chunk(kind: bytes, body: bytes) -> bytes:
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
