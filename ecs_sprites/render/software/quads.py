"""The software back end's vertex stage: shaders/sprite.vertex.glsl in numpy."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ecs_sprites.features.camera.view import View, rounded
from ecs_sprites.features.sprite.anchors import resolve_anchors
from ecs_sprites.features.sprite.component import SpriteRef
from ecs_sprites.features.transform.component import Transform
from ecs_sprites.render.attributes import CUTOUT, LINEAR, ON_SCREEN, OPAQUE, OWN_FILTER, STYLE_BITS
from ecs_sprites.render.frames import FrameTable, slot

NUDGE = 1 / 128
"""Pixels by which every quad is moved down and right, so that no edge meets a pixel's centre."""
_ONE = np.float32(1)
_IDENTITY = Transform.matrix.default


@dataclass
class Quads:
    """Sprites as they lie on the picture. Each array's last axis is over them; of 1 if they agree."""

    row: np.ndarray
    """The place in the draw list."""
    record: np.ndarray
    """The row in the frame table."""
    x: np.ndarray
    y: np.ndarray
    """Shape (4, n): corners in pixels. On the art they are top left, top right, bottom left, bottom right."""
    box: np.ndarray
    """Shape (4, n): left, top, right and bottom of the part of the cell that is drawn."""
    bounds: np.ndarray
    """Shape (4, n): left, top, right and bottom of the whole pixels that it may cover."""
    tint: np.ndarray
    flash: np.ndarray
    """RGBA in one word."""
    blend: np.ndarray
    cutoff: np.ndarray
    linear: np.ndarray

    def __len__(self) -> int:
        return len(self.row)

    def __getitem__(self, which: Any) -> Quads:
        return Quads(
            **{name: pick(array, which) for name, array in vars(self).items()} | {"row": self.row[which]}
        )


def pick(array: np.ndarray, which: Any) -> np.ndarray:
    """Some of the sprites' values; or the one value that they share."""
    if array.shape[-1] == 1:
        return array
    return array[..., which] if isinstance(which, slice) else array.take(which, axis=-1)


def make_quads(
    rows: Mapping[str, np.ndarray], span: range, table: FrameTable, view: View, size: tuple[int, int]
) -> Quads:
    """Those of the draw list's `span` that show in a picture of `size`. `rows` is laid out as `Quads`."""
    style = rows["style"][0]
    first, last, filtered = table.sprites.astype(np.int32).take(slot(rows["sprite"][0]), axis=0).T[:3]
    record = first + np.clip(rows["frame"][0], 0, last - first)
    trimmed, shape = (table.frames[:, part].T.astype(np.float32).take(record, axis=1) for part in (0, 1))
    blend, filtering = _bits(style, SpriteRef.blend, 3), _bits(style, SpriteRef.filter, 3)
    cutoff = _bits(style, SpriteRef.cutoff, 255)
    linear = np.where(filtering == OWN_FILTER, filtered == 1, filtering == LINEAR)
    whole_frame = (blend == OPAQUE) | ((blend == CUTOUT) & (cutoff == 0))
    with np.errstate(invalid="ignore", over="ignore"):
        box = _box(trimmed, shape, linear, whole_frame, rows["crop"])
        x, y = _corners(
            rows, box, resolve_anchors(rows["anchor"].T, shape[:2].T, shape[2:].T).T, table, view, size
        )
        limits = np.array([*size, *size], np.float32)[:, None]
        bounds = np.ceil(np.stack((x.min(axis=0), y.min(axis=0), x.max(axis=0), y.max(axis=0))) - 0.5)
        shows = np.isfinite(bounds).all(axis=0) & (box[2] > box[0]) & (box[3] > box[1])
        bounds = np.clip(bounds, 0, limits).astype(np.int32)
        shows = shows & (bounds[2] > bounds[0]) & (bounds[3] > bounds[1])
    shows = shows & (_bits(style, SpriteRef.visible, 1) == 1) & (rows["color"][3] > 0)
    in_cell = box - (trimmed[[0, 1, 0, 1]] - 1)
    tint, flash = (np.ascontiguousarray(rows[name].T).view(np.uint32)[:, 0] for name in ("color", "flash"))
    row = np.arange(span.start, span.stop, dtype=np.int32)
    quads = Quads(row, record, x, y, in_cell, bounds, tint, flash, blend, cutoff, linear)
    return quads if shows.all() else quads[np.broadcast_to(shows, len(span)).nonzero()[0]]


def _bits(style: np.ndarray, field: Any, mask: int) -> np.ndarray:
    return (style >> STYLE_BITS[field]) & mask


def _box(
    trimmed: np.ndarray, shape: np.ndarray, linear: np.ndarray, whole_frame: np.ndarray, crop: np.ndarray
) -> np.ndarray:
    box = trimmed
    if linear.any() or whole_frame.any():
        growth = np.where(whole_frame, np.float32(np.inf), linear * _ONE)
        box = np.clip(trimmed + growth * np.array([[-1], [-1], [1], [1]], np.float32), 0, shape[[2, 3, 2, 3]])
    cropped = ~np.isnan(crop).any(axis=0)
    if cropped.any():
        inside = np.concatenate((np.maximum(box[:2], crop[:2]), np.minimum(box[2:], crop[:2] + crop[2:])))
        box = np.where(cropped, inside, box)
    return box


def _corners(
    rows: Mapping[str, np.ndarray],
    box: np.ndarray,
    pivot: np.ndarray,
    table: FrameTable,
    view: View,
    size: tuple[int, int],
) -> tuple[np.ndarray, np.ndarray]:
    style, scale = rows["style"][0], rows["scale"]
    flip_x, flip_y = (
        1 - 2 * _bits(style, f, 1).astype(np.float32) for f in (SpriteRef.flip_x, SpriteRef.flip_y)
    )
    # Axes: top or bottom, left or right, sprite. Until something turns them, x and y need only one each.
    x = ((box[0::2] - pivot[0]) * (flip_x * scale[0]))[None]
    y = ((box[1::2] - pivot[1]) * (flip_y * scale[1]))[:, None]
    if rows["rotation"].any():
        angle = np.radians(rows["rotation"][0].astype(np.float64))
        cos, sin = (np.round(each(angle), 12).astype(np.float32) for each in (np.cos, np.sin))
        x, y = x * cos - y * sin, x * sin + y * cos
    across, down = rows["matrix_x"], rows["matrix_y"]
    if (across != _IDENTITY[0, :, None]).any() or (down != _IDENTITY[1, :, None]).any():
        x, y = across[0] * x + across[1] * y + across[2], down[0] * x + down[1] * y + down[2]
    number = style.astype(np.uint16).view(np.int16).astype(np.int32) - table.lowest_layer
    layer = table.layers.astype(np.float32).take(number, axis=0, mode="clip").T
    moves = (layer[2] == 0) & (style < ON_SCREEN)
    shift = np.array(view.shift, np.float32)[:, None] * layer[:2] * moves
    position, logical = rows["position"], np.array(view.size, np.float32)
    if view.snap:
        position, shift = rounded(position), rounded(shift)
    x, y = (position[axis] + each - (shift[axis] + logical[axis] / 2) for axis, each in enumerate((x, y)))
    cos, sin = np.where(moves, np.float32(view.turn[0]), _ONE), moves * np.float32(view.turn[1])
    x, y = (cos * x + sin * y, cos * y - sin * x) if sin.any() else (cos * x, cos * y)
    x, y = (each * (size[axis] / logical[axis]) + size[axis] / 2 for axis, each in enumerate((x, y)))
    x, y = np.broadcast_arrays(*(rounded(each * 64) / 64 + NUDGE for each in (x, y)))
    return x.reshape(4, -1), y.reshape(4, -1)
