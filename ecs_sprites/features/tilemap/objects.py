"""What to spawn for a map's objects and images."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ecs_sprites.assets.cutting import whole_frame
from ecs_sprites.assets.sprite import Point, Rect, SpriteDef
from ecs_sprites.assets.tiled.gids import ANIMATION, FLIP_X, FLIP_Y
from ecs_sprites.assets.tiled.model import Object, Tile, TiledLayer
from ecs_sprites.limiting import limits

REPEAT_MARGIN = 4
"""How many views' worth of a repeating image lie beyond what a camera on the map sees at zoom 1."""
_SHORTEST_REPEAT = 256


def dot_sprite() -> SpriteDef:
    """One white pixel. Scaled, it is a map's background, and gives its shapes a body box."""
    return SpriteDef((whole_frame("dot", np.full((1, 1, 4), 255, np.uint8)),), anchor="top-left")


def tile_object(each: Object, tile: Tile) -> dict[str, Any]:
    """Spawn options that put the tile's alignment point, about which it turns, on the object's position."""
    scale = [wanted / own for wanted, own in zip(each.size, tile.size, strict=True)]
    if tile.keeps_aspect:
        scale = [min(scale)] * 2
    flips = bool(each.gid & FLIP_X), bool(each.gid & FLIP_Y)
    anchor = []
    for axis, own in enumerate(tile.size):
        point = (tile.alignment[axis] - 0.5) * each.size[axis] / max(scale[axis], 1e-9) + own / 2
        point -= tile.offset[axis]
        anchor.append(
            own - point if flips[axis] else point
        )  # Tiled flips within the box, we about the anchor
    shown = {"action": ANIMATION.format(tile.frame)} if tile.animated else {"frame": tile.frame}
    # The sprite's own anchor suits frames of any size.
    own_anchor = {} if anchor == [0, tile.size[1]] else {"anchor": anchor}
    return {"scale": scale, "flip_x": flips[0], "flip_y": flips[1], **own_anchor, **shown}


def shape_object(each: Object) -> dict[str, Any]:
    """Spawn options that stretch an unseen dot over the shape's upright box."""
    corners = np.array(each.points or [[0, 0], [*each.size]], float)
    low, size = corners.min(axis=0), np.ptp(corners, axis=0)
    own_anchor = {"anchor": np.divide(-low, size, out=np.zeros(2), where=size > 1e-9)} if low.any() else {}
    return {"scale": size, "visible": False, **own_anchor}


def text_object(each: Object) -> tuple[Point, dict[str, Any]]:
    """How far the text's anchor is from the object's position, and its spawn options."""
    align = "left" if each.text_align == "justify" else each.text_align
    across, angle = each.size[0] * {"left": 0, "center": 0.5, "right": 1}[align], math.radians(each.rotation)
    anchor = {"left": "top-left", "center": "top", "right": "top-right"}[align]
    return (across * math.cos(angle), across * math.sin(angle)), {
        "text": each.text,
        "align": align,
        "anchor": anchor,
        **({"wrap": min(max(each.size[0], 0), 2**24)} if each.text_wraps else {}),
    }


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
