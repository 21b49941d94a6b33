"""Pictures and art files for tests to read back."""

import io
import json
import struct
import zlib

import numpy as np
from PIL import Image

RED, GREEN, BLUE, CLEAR = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255), (0, 0, 0, 0)


def noise(width, height, seed=0, opaque=True):
    pixels = np.random.default_rng(seed).integers(1, 256, (height, width, 4), dtype=np.uint8)
    if opaque:
        pixels[..., 3] = 255
    return pixels


def solid(color, width=2, height=2):
    return np.full((height, width, 4), color, np.uint8)


def encoded(pixels, form="PNG", **options):
    stream = io.BytesIO()
    Image.fromarray(pixels).save(stream, form, **options)
    return stream.getvalue()


def save(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.ascontiguousarray(pixels)).save(path)
    return path


def write(path, content):
    if isinstance(content, dict | list):
        content = json.dumps(content, indent=1)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def visible(image):
    """RGBA as signed numbers, without the colour of what is fully transparent."""
    pixels = np.array(image.convert("RGBA") if isinstance(image, Image.Image) else image, np.int32)
    pixels[pixels[..., 3] == 0] = 0
    return pixels


def opened(path):
    with Image.open(path) as image:
        return visible(image)


def assert_same(actual, expected, within=0):
    actual, expected = visible(actual), visible(expected)
    assert actual.shape == expected.shape
    assert np.abs(actual - expected).max() <= within


def colors(sprite, at=(0, 0)):
    """The colour of one pixel on each frame."""
    return [tuple(visible(sprite.image(n))[at[1], at[0]].tolist()) for n in range(len(sprite.frames))]


def placed(pixels, size, offset):
    frame = np.zeros((size[1], size[0], 4), np.uint8)
    frame[offset[1] : offset[1] + pixels.shape[0], offset[0] : offset[0] + pixels.shape[1]] = pixels
    return frame


def png(width, height, depth, color_type, *chunks):
    header = struct.pack(">IIBBBBB", width, height, depth, color_type, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        for kind, body in [(b"IHDR", header), *chunks, (b"IEND", b"")]
    )


def apng(size, pictures, plays=0):
    """`pictures` are (pixels, x, y, milliseconds, dispose, blend)."""
    chunks, serial = [(b"acTL", struct.pack(">II", len(pictures), plays))], 0
    for pixels, x, y, milliseconds, dispose, blend in pictures:
        rect = (pixels.shape[1], pixels.shape[0], x, y)
        chunks.append((b"fcTL", struct.pack(">IIIIIHHBB", serial, *rect, milliseconds, 1000, dispose, blend)))
        data = zlib.compress(b"".join(b"\0" + row.tobytes() for row in pixels))
        chunks.append((b"fdAT", struct.pack(">I", serial + 1) + data) if serial else (b"IDAT", data))
        serial += 2 if serial else 1
    return png(*size, 8, 6, *chunks)


def gif(size, pictures, repeats=None):
    """`pictures` are (rows of indices, x, y, hundredths or None, disposal): 0 is clear, then R, G, B."""
    data = (
        b"GIF89a"
        + struct.pack("<HHBBB", *size, 0x81, 1, 0)
        + bytes([9, 9, 9, *RED[:3], *GREEN[:3], *BLUE[:3]])
    )
    if repeats is not None:
        data += b"!\xff\x0bNETSCAPE2.0\x03\x01" + struct.pack("<H", repeats) + b"\0"
    for rows, x, y, delay, disposal in pictures:
        if delay is not None:
            data += b"!\xf9\x04" + struct.pack("<BHB", disposal << 2 | 1, delay, 0) + b"\0"
        codes = bytes([0x80, *(index for row in rows for index in row), 0x81])  # 8-bit codes, uncompressed
        data += (
            b"," + struct.pack("<HHHHBBB", x, y, len(rows[0]), len(rows), 0, 7, len(codes)) + codes + b"\0"
        )
    return data + b";"


def rect(x, y, width, height):
    return {"x": x, "y": y, "w": width, "h": height}


def entry(x, y, width, height, size=None, offset=(0, 0), **more):
    """A frame in TexturePacker or Aseprite JSON."""
    full_width, full_height = size or (width, height)
    return {
        "frame": rect(x, y, width, height),
        "spriteSourceSize": rect(*offset, width, height),
        "sourceSize": {"w": full_width, "h": full_height},
        **more,
    }
