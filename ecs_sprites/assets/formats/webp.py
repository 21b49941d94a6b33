"""Animated WebP, which libwebp composes."""

import numpy as np

from ecs_sprites.assets.decoding import decoding, open_image
from ecs_sprites.assets.formats.reel import check_reel, reel
from ecs_sprites.assets.paths import Location
from ecs_sprites.assets.sprite import SpriteDef

_ANIMATED = 2


def recognises(data: bytes) -> bool:
    """Whether `data` is a WebP with the animation flag set."""
    return data[8:16] == b"WEBPVP8X" and len(data) > 20 and bool(data[20] & _ANIMATED)


def read(data: bytes, file: Location) -> SpriteDef:
    """Read every frame."""
    shown = []
    with decoding():
        image = open_image(data)
        count = getattr(image, "n_frames", 1)
        check_reel(*image.size, count)
        for number in range(count):
            image.seek(number)
            pixels = np.asarray(image.convert("RGBA"))  # the duration is only known once it has loaded
            shown.append((pixels, image.info["duration"] / 1000))
    return reel(file, shown, image.info.get("loop", 0))
