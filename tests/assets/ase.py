"""Writes Aseprite files, chunk by chunk."""

import struct
import zlib

import numpy as np


def _text(name):
    return struct.pack("<H", len(name.encode())) + name.encode()


def _chunk(kind, body):
    return struct.pack("<IH", len(body) + 6, kind) + body


def file(size, *frames, depth=32, flags=1, transparent=0, durations=None, ratio=(1, 1)):
    """Each frame is a list of chunks."""
    body = b""
    for chunks, milliseconds in zip(frames, durations or [100] * len(frames), strict=True):
        data = b"".join(chunks)
        body += struct.pack("<IHHH2xI", len(data) + 16, 0xF1FA, len(chunks), milliseconds, len(chunks)) + data
    values = (len(body) + 128, 0xA5E0, len(frames), *size, depth, flags, 70, transparent, *ratio)
    return struct.pack("<IHHHHHIH8xB5xBB92x", *values) + body


def layer(name="layer", *, flags=1, kind=0, level=0, blend=0, opacity=255, tileset=0):
    tail = struct.pack("<I", tileset) if kind == 2 else b""
    return _chunk(0x2004, struct.pack("<HHH4xHB3x", flags, kind, level, blend, opacity) + _text(name) + tail)


def any_cel(number, kind, body, x=0, y=0, opacity=255, z=0):
    return _chunk(0x2005, struct.pack("<HhhBHh5x", number, x, y, opacity, kind, z) + body)


def cel(number, pixels, raw=False, **place):
    pixels = np.asarray(pixels, np.uint8)
    data = pixels.tobytes() if raw else zlib.compress(pixels.tobytes())
    return any_cel(number, 0 if raw else 2, struct.pack("<HH", *pixels.shape[1::-1]) + data, **place)


def link(number, frame, **place):
    return any_cel(number, 1, struct.pack("<H", frame), **place)


FLIP_X, FLIP_Y, FLIP_DIAGONAL = 1 << 31, 1 << 30, 1 << 29


def tilemap(number, tiles, **place):
    tiles = np.array(tiles, "<u4")
    head = struct.pack(
        "<HHHIIII10x", *tiles.shape[::-1], 32, FLIP_DIAGONAL - 1, FLIP_X, FLIP_Y, FLIP_DIAGONAL
    )
    return any_cel(number, 3, head + zlib.compress(tiles.tobytes()), **place)


def tileset(tiles, external=False):
    data = zlib.compress(np.array(tiles).tobytes())
    head = struct.pack("<IIIHH16x", 0, 5 if external else 6, len(tiles), *tiles[0].shape[1::-1]) + _text(
        "set"
    )
    return _chunk(0x2023, head + (bytes(8) if external else struct.pack("<I", len(data)) + data))


def palette(colors, first=0):
    head = struct.pack("<III8x", first + len(colors), first, first + len(colors) - 1)
    return _chunk(0x2019, head + b"".join(struct.pack("<H4B", 1, *color) + _text("name") for color in colors))


def old_palette(colors, six_bit=False):
    body = struct.pack("<HBB", 1, 0, len(colors)) + b"".join(bytes(color[:3]) for color in colors)
    return _chunk(0x0011 if six_bit else 0x0004, body)


def tags(*listed):
    """Each is (name, first, last, direction, repeat)."""
    body = b"".join(struct.pack("<HHBH10x", *numbers) + _text(name) for name, *numbers in listed)
    return _chunk(0x2018, struct.pack("<H8x", len(listed)) + body)


def slice_(name, keys, pivot=None, nine_patch=False):
    """Each key is (frame, x, y, width, height)."""
    tail = struct.pack("<iiII", 1, 2, 1, 1) * nine_patch + (struct.pack("<ii", *pivot) if pivot else b"")
    head = struct.pack("<II4x", len(keys), nine_patch + 2 * bool(pivot)) + _text(name)
    return _chunk(0x2022, head + b"".join(struct.pack("<IiiII", *key) + tail for key in keys))
