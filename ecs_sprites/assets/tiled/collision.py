"""The collision shapes of a tile, as straight segments."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ecs_sprites.assets.tiled import schema
from ecs_sprites.errors import FileError

_HALF_TURN = 8
"""Segments in half an ellipse."""


def segments_of(group: Any, size: tuple[int, int]) -> np.ndarray:
    """Shape (n, 5), from a tile's object group: two points, and 1 if they are part of a clockwise loop."""
    schema.COLLISION.check(group)
    found = [np.empty((0, 5))]
    for raw in group.get("objects", ()):
        if raw.get("template"):
            raise FileError("a collision shape that comes from a template is not supported; detach it")
        points, is_loop = _points(raw, size), not raw.get("polyline")
        area = np.sum(points[:, 0] * np.roll(points[:, 1], -1) - points[:, 1] * np.roll(points[:, 0], -1))
        points = points[::-1] if area < 0 else points
        rows = np.column_stack((points, np.roll(points, -1, axis=0), np.full(len(points), is_loop)))
        rows = rows if is_loop else rows[:-1]
        found.append(rows[np.abs(rows[:, :2] - rows[:, 2:4]).max(axis=1) > 1e-6])
    return np.concatenate(found)


def _points(raw: Mapping[str, Any], size: tuple[int, int]) -> np.ndarray:
    width, height = raw.get("width", 0), raw.get("height", 0)
    is_round = raw.get("ellipse") or raw.get("capsule")
    if corners := raw.get("polygon") or raw.get("polyline"):
        points = np.array([(point["x"], point["y"]) for point in corners], float)
    elif is_round:
        radii = np.array((width, height) if raw.get("ellipse") else [min(width, height)] * 2) / 2
        quarters = np.arange(4)[:, None] * _HALF_TURN // 2 + np.arange(_HALF_TURN // 2 + 1)
        turns = quarters.ravel() * math.pi / _HALF_TURN
        centres = np.where([(1, 1), (0, 1), (0, 0), (1, 0)], (width, height) - radii, radii)
        points = centres.repeat(quarters.shape[1], axis=0) + radii * np.c_[np.cos(turns), np.sin(turns)]
    else:
        points = np.array([(0, 0), (width, 0), (width, height), (0, height)], float)
    angle = math.radians(raw.get("rotation", 0))
    points = points @ [[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]]
    points = np.round(points + (raw.get("x", 0), raw.get("y", 0)), 6)  # noqa: RUF005
    if not is_round:  # a corner that was dragged to the tile's edge by eye would leave a step at the seam
        off = np.minimum(np.abs(points), np.abs(points - size))
        by_eye = ((off > 0) & (off < 0.5)).any(axis=1)
        points[by_eye] = np.round(points[by_eye])
    return points
