"""Animated PNG. Pillow only decodes each picture, as its own blending and disposal are inexact."""

import struct
import zlib

import numpy as np

from ecs_sprites.assets.cutting import crop
from ecs_sprites.assets.decoding import PNG_SIGNATURE, decode_passing, png_chunks
from ecs_sprites.assets.formats.reel import check_reel, reel
from ecs_sprites.assets.paths import Location
from ecs_sprites.assets.sprite import SpriteDef
from ecs_sprites.errors import FileError

_DISPOSE_NONE, _DISPOSE_PREVIOUS = 0, 2
_BLEND_OVER = 1
_LENGTHS = {b"IHDR": 13, b"acTL": 8, b"fcTL": 26}


def recognises(data: bytes) -> bool:
    """Whether `data` is a PNG that announces an animation before its image."""
    if not data.startswith(PNG_SIGNATURE) or b"acTL" not in data:
        return False
    return next((kind for kind, _ in png_chunks(data) if kind in (b"acTL", b"IDAT")), None) == b"acTL"


def read(data: bytes, file: Location) -> SpriteDef:
    """Read the frames, leaving out a default image that is not part of the animation."""
    shared: dict[bytes, bytes] = {}
    pictures: list[tuple[bytes, list[bytes]]] = []
    for kind, body in png_chunks(data):
        if len(body) != _LENGTHS.get(kind, len(body)):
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
    check_reel(full_width, full_height, len(pictures))
    if count != len(pictures):
        raise FileError(f"is cut short or damaged: it has {len(pictures)} of its {count} frames")
    colors = b"".join(_chunk(kind, shared[kind]) for kind in (b"PLTE", b"tRNS") if kind in shared)
    canvas = np.zeros((full_height, full_width, 4), np.uint8)
    shown = []
    for number, (control, pieces) in enumerate(pictures):
        width, height, x, y, delay, per_second, dispose, blend = struct.unpack(">4xIIIIHHBB", control)
        if dispose > _DISPOSE_PREVIOUS or blend > _BLEND_OVER:
            raise FileError(f"frame {number} has an unknown dispose or blend operation")
        area = crop(canvas, (x, y, width, height), f"frame {number}")
        header = _chunk(b"IHDR", struct.pack(">II", width, height) + shared[b"IHDR"][8:])
        alone = PNG_SIGNATURE + header + colors + _chunk(b"IDAT", b"".join(pieces)) + _chunk(b"IEND", b"")
        pixels = decode_passing(alone, file)
        before = area.copy() if dispose == _DISPOSE_PREVIOUS else 0
        if blend == _BLEND_OVER:
            _draw_over(area, pixels)
        else:
            area[:] = pixels
        shown.append((canvas.copy(), delay / (per_second or 100)))
        if dispose != _DISPOSE_NONE:
            area[:] = before
    return reel(file, shown, plays)


def _chunk(kind: bytes, body: bytes) -> bytes:
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def _draw_over(area: np.ndarray, pixels: np.ndarray) -> None:
    alpha = pixels[..., 3]
    np.copyto(area, pixels, where=(alpha == 255)[..., None])
    partial = (alpha > 0) & (alpha < 255)
    top, under = pixels[partial].astype(np.float32), area[partial].astype(np.float32)
    showing = under[:, 3:] * (1 - top[:, 3:] / 255)
    total = top[:, 3:] + showing
    area[partial] = np.rint(np.hstack([(top[:, :3] * top[:, 3:] + under[:, :3] * showing) / total, total]))
