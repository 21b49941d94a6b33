"""What the animated image formats share: whole pictures, each with a time, played in turn."""

import dataclasses

import numpy as np

from ecs_sprites.assets.budget import spend
from ecs_sprites.assets.cutting import whole_frame
from ecs_sprites.assets.files import warn
from ecs_sprites.assets.images import check_size
from ecs_sprites.assets.naming import played_in_turn
from ecs_sprites.assets.paths import Location
from ecs_sprites.assets.sprite import SpriteDef
from ecs_sprites.errors import FileError
from ecs_sprites.limiting import limits

FALLBACK_SECONDS = 0.1
"""How long browsers show a frame that has no usable delay."""


def check_reel(width: int, height: int, count: int) -> None:
    """Refuse an animation that is empty or too large, before any of it is decoded."""
    if not count or not width or not height:
        raise FileError("has no pictures in it")
    check_size(width, height)
    limits.check("frames", count, "frames in the animation")
    limits.check("total_pixels", width * height * count, f"pixels in {count} frames of {width}x{height}")
    spend(4 * width * height * count, f"{count} frames of {width}x{height}")


def reel(file: Location, pictures: list[tuple[np.ndarray, float]], plays: int) -> SpriteDef:
    """A sprite of `pictures`, each with its seconds, that runs `plays` times, or endlessly for 0."""
    if len(pictures) == 1:
        return SpriteDef((whole_frame(file.stem, pictures[0][0]),), name=file.stem)
    frames = [whole_frame(f"{file.stem}_{number}", *picture) for number, picture in enumerate(pictures)]
    if not any(seconds for _, seconds in pictures):
        warn(file, f"every frame has a delay of 0; each is shown for {FALLBACK_SECONDS} seconds")
        frames = [dataclasses.replace(frame, duration=FALLBACK_SECONDS) for frame in frames]
    return SpriteDef(tuple(frames), played_in_turn(frames, plays), name=file.stem)
