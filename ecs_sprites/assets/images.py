"""Still images as height x width x 4 bytes with straight alpha. `decoding` has all that needs Pillow."""

from __future__ import annotations

import io
import sys
from typing import TYPE_CHECKING, Any, TypeGuard

import numpy as np

from ecs_sprites.assets.budget import shared, spend
from ecs_sprites.errors import InvalidValueError
from ecs_sprites.limiting import limits

if TYPE_CHECKING:
    from PIL import Image

IMAGE_SUFFIXES = frozenset(
    [".png", ".apng", ".gif", ".webp", ".bmp", ".tga", ".jpg", ".jpeg", ".tif", ".tiff", ".pcx", ".qoi"]
)
ASEPRITE_SUFFIXES = frozenset((".aseprite", ".ase"))
ASEPRITE_MAGIC = b"\xe0\xa5"
"""At byte 4 of such a file."""
ART_SUFFIXES = IMAGE_SUFFIXES | ASEPRITE_SUFFIXES | {".sprite", ".atlas", ".json", ".xml"}


def check_size(width: int, height: int, what: str = "image") -> None:
    """Refuse an image that is larger than `limits.image_pixels`."""
    limits.check("image_pixels", max(width, 1) * max(height, 1), f"pixels in a {width}x{height} {what}")


def pixels_of(source: Image.Image | np.ndarray) -> np.ndarray:
    """A copy of a Pillow image, or of an array of grey, grey and alpha, RGB or RGBA."""
    if isinstance(source, np.ndarray):
        pixels = from_array(source)
    else:
        from ecs_sprites.assets.decoding import pillow_pixels

        pixels = pillow_pixels(source)
    if not pixels.size:
        raise InvalidValueError("the image has no pixels")
    return pixels


def is_pillow(value: object) -> TypeGuard[Image.Image]:
    """Whether `value` is a Pillow image, which nothing can be before Pillow is imported."""
    return "PIL.Image" in sys.modules and isinstance(value, sys.modules["PIL.Image"].Image)


def keyed(pixels: np.ndarray, color: Any) -> np.ndarray:
    """`pixels`, with those that have the red, green and blue of `color` made transparent."""

    def make() -> tuple[np.ndarray, np.ndarray]:
        spend(pixels.size, "the image with its colour key")
        result = pixels.copy()
        result[(pixels[..., :3] == tuple(color[:3])).all(axis=2)] = 0
        return result, pixels  # holding on to `pixels` keeps its id from being used again

    return shared((id(pixels), *color[:3]), make)[0]


def from_array(array: np.ndarray) -> np.ndarray:
    """RGBA bytes from an array of 1 to 4 channels."""
    values = array[..., None] if array.ndim == 2 else array
    if values.ndim != 3 or not 1 <= values.shape[2] <= 4:
        raise InvalidValueError(f"expected an array of height x width x 1 to 4 channels, got {array.shape}")
    check_size(values.shape[1], values.shape[0])
    kind = values.dtype.kind
    top = 1 if kind in "fb" else 65535 if (kind, values.itemsize) == ("u", 2) else 255
    if kind not in "buif" or not ((values >= 0) & (values <= top)).all():
        raise InvalidValueError(f"expected pixel values from 0 to {top} in an array of {values.dtype}")
    if top != 255:
        values = np.rint(values.astype(np.float32) * (255 / top))
    pixels = np.full((*values.shape[:2], 4), 255, np.uint8)
    pixels[..., :3] = values[..., :3] if values.shape[2] > 2 else values[..., :1]
    if values.shape[2] % 2 == 0:
        pixels[..., 3] = values[..., -1]
    return pixels


def png_bytes(image: Image.Image, **options: Any) -> bytes:
    """`image` as a PNG file, with Pillow's `options`."""
    file = io.BytesIO()
    image.save(file, "PNG", **options)
    return file.getvalue()
