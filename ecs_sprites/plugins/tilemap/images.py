"""What to spawn for a map's images and its background."""

from __future__ import annotations

import math

import numpy as np

from ecs_sprites.assets.cutting import whole_frame
from ecs_sprites.assets.sprite import Point, Rect, SpriteDef
from ecs_sprites.assets.tiled.model import TiledLayer
from ecs_sprites.limiting import limits

REPEAT_MARGIN = 4
"""How many views' worth of a repeating image lie beyond what a camera on the map sees at zoom 1."""
_SHORTEST_REPEAT = 256


def dot_sprite() -> SpriteDef:
    """One white pixel. Scaled, it is a map's background, and gives its shapes a body box."""
    return SpriteDef((whole_frame("dot", np.full((1, 1, 4), 255, np.uint8)),), anchor="top-left")


def image_copies(
    layer: TiledLayer, origin: Point, bounds: Rect, view: tuple[int, int]
) -> tuple[SpriteDef, np.ndarray]:
    """An image layer's sprite, and where its copies go."""
    assert layer.image is not None
    pixels, runs = layer.image, []
    for axis in range(2):
        side = pixels.shape[1 - axis]
        if not layer.repeat[axis]:
            runs.append((origin[axis], 1, side))
            continue
        times = -(-_SHORTEST_REPEAT // side)  # a small image would need a great many copies
        if times > 1:
            limits.check("image_pixels", times * pixels.size // 4, "pixels in a repeated image")
            pixels, side = np.tile(pixels, (times, 1, 1) if axis else (1, times, 1)), side * times
        ends = [
            layer.parallax[axis] * (bounds[axis] + part * bounds[axis + 2] - view[axis] / 2)
            for part in (0, 1)
        ]
        low, high = min(ends) - REPEAT_MARGIN * view[axis], max(ends) + (REPEAT_MARGIN + 1) * view[axis]
        start = origin[axis] + (low - origin[axis]) // side * side
        runs.append((start, math.ceil((high - start) / side), side))
    limits.check("entities", runs[0][1] * runs[1][1], "copies of a repeated image")
    places = np.meshgrid(*(start + side * np.arange(count) for start, count, side in runs))
    sprite = SpriteDef((whole_frame(layer.name, pixels),), name=layer.name, anchor="top-left")
    return sprite, np.stack(places, axis=-1).reshape(-1, 2).astype(np.float32)
