"""The shapes of objects as straight segments: two points, and 1 if they are part of a clockwise loop."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from ecs_sprites.assets.tiled.model import Object

_ROUND = ("ellipse", "capsule")
_ERROR = 0.25
"""Pixels by which the segments of a curve may fall short of it."""


def corners_of(shape: str, size: tuple[float, float]) -> np.ndarray:
    """Those of a rectangle, an ellipse or a capsule, from the top left of its box."""
    box = np.array(size, float)
    if shape not in _ROUND:
        return box * [(0, 0), (1, 0), (1, 1), (0, 1)]
    radii = (box if shape == "ellipse" else box.min().repeat(2)) / 2
    steps = min(max(math.ceil(math.pi / 4 * math.sqrt(radii.max() / 2 / _ERROR)), 4), 64)
    turns = (np.arange(4)[:, None] + np.linspace(0, 1, steps + 1)).ravel() * math.pi / 2
    centres = np.where([(1, 1), (0, 1), (0, 0), (1, 0)], box - radii, radii)
    return centres.repeat(steps + 1, axis=0) + radii * np.c_[np.cos(turns), np.sin(turns)]


def segments_between(points: np.ndarray, is_loop: bool = True) -> np.ndarray:
    """Shape (n, 5), without those that have no length."""
    area = np.sum(points[:, 0] * np.roll(points[:, 1], -1) - points[:, 1] * np.roll(points[:, 0], -1))
    points = points[::-1] if area < 0 else points
    rows = np.column_stack((points, np.roll(points, -1, axis=0), np.full(len(points), is_loop)))
    rows = rows if is_loop else rows[:-1]
    return rows[np.abs(rows[:, :2] - rows[:, 2:4]).max(axis=1) > 1e-6]


def object_segments(each: Object) -> np.ndarray:
    """From its position, before it is turned."""
    return segments_between(_corners(each), each.shape != "polyline")


def tile_segments(shapes: Iterable[Object], size: tuple[int, int]) -> np.ndarray:
    """From the top left corner of a tile of that `size`."""
    found = [np.empty((0, 5))]
    for each in shapes:
        points = np.round(turned(_corners(each), each.rotation) + each.position, 6)
        if each.shape not in _ROUND:  # a corner dragged to the edge by eye would leave a step at the seam
            off = np.minimum(np.abs(points), np.abs(points - size))
            by_eye = ((off > 0) & (off < 0.5)).any(axis=1)
            points[by_eye] = np.round(points[by_eye])
        found.append(segments_between(points, each.shape != "polyline"))
    return np.concatenate(found)


def turned(points: np.ndarray, degrees: ArrayLike) -> np.ndarray:
    """Points turned clockwise about (0, 0). Quarter turns are exact."""
    angle, x, y = np.radians(np.asarray(degrees, float)), points[..., 0], points[..., 1]
    cos, sin = np.cos(angle).round(15), np.sin(angle).round(15)
    return np.stack((x * cos - y * sin, x * sin + y * cos), axis=-1)


def placed(segments: np.ndarray, position: np.ndarray, scale: np.ndarray, degrees: np.ndarray) -> np.ndarray:
    """Segments scaled, turned and moved, each by its own values. A mirrored loop stays clockwise."""
    ends = turned(segments[:, :4].reshape(-1, 2, 2) * scale[:, None], degrees[:, None]) + position[:, None]
    ends = np.where((scale.prod(axis=1) < 0)[:, None, None], ends[:, ::-1], ends)
    return np.column_stack((ends.reshape(-1, 4), segments[:, 4]))


def _corners(each: Object) -> np.ndarray:
    return np.array(each.points) if each.points else corners_of(each.shape, each.size)
