"""Lines through several points, with round joints."""

from typing import Any

import numpy as np

from ecs_sprites.ecs import Handle, Row, Store
from ecs_sprites.errors import InvalidValueError, UnknownNameError
from ecs_sprites.plugins.one_offs.queue import OneOffs, shape_options
from ecs_sprites.plugins.one_offs.shapes import draw_circle, draw_line, points_of
from ecs_sprites.spec import Flag
from ecs_sprites.stage.camera import CameraState
from ecs_sprites.stage.sprite import LENGTH, Layers, SpriteRef

_OPTIONS = ("color", "alpha", "blend", "layer", "on", "visible", "material")
_STRIPS_A_PIXEL = 3
"""Odd, so that one lies on each pixel's centre. More than one keep it smooth in a window that is enlarged."""
_MOST_STRIPS = 200_000


def draw_polyline(store: Store, points: Any, width: Any, closed: Any, options: dict[str, Any]) -> None:
    """Queue one. A point that is not finite leaves a gap."""
    LENGTH.check(width, ("width",))
    Flag().check(closed, ("closed",))
    for key in options.keys() - _OPTIONS:
        raise UnknownNameError(f"a polyline takes only {', '.join(_OPTIONS)}", key=(key,))
    if isinstance(options.get("on"), Handle) and not isinstance(options["on"], Row):
        raise InvalidValueError("expected one entity", key=("on",))
    own = {key: value for key, value in options.items() if key != "on"}
    looks = store.resource(OneOffs).checked(shape_options("rect", "center", 0, own), False, None)
    points = points_of(store, points, "points").reshape(-1, 2).astype(float)
    starts, ends = (points, np.roll(points, -1, 0)) if closed else (points[:-1], points[1:])
    is_whole = np.isfinite(starts).all(1) & np.isfinite(ends).all(1) & (starts != ends).any(1)
    starts, ends = starts[is_whole], ends[is_whole]
    if not (len(starts) and width):
        return
    is_joint = (ends == np.roll(starts, -1, 0)).all(1)
    if looks.get(SpriteRef.color, SpriteRef.color.default)[3] == 255 and not looks.get(SpriteRef.blend):
        draw_line(store, starts, ends, width, options)
        draw_circle(store, ends[is_joint], width / 2, 0, {"filter": "nearest", **options})
        return
    # Parts that overlap would show twice, so it is cut into level strips, and those that overlap are merged.
    fixed = {layer.order for layer in store.resource(Layers).named.values() if layer.screen}
    zoom = 1 if int(looks.get(SpriteRef.layer, 0)) in fixed else store.resource(CameraState).values["zoom"]
    radius = max(width, min(width, 1) / zoom) / 2
    height = 1 / zoom if zoom < 1 else 1 / (zoom * _STRIPS_A_PIXEL)
    height = max(height, (np.abs(ends - starts)[:, 1].sum() + 4 * radius * len(starts)) / _MOST_STRIPS)
    origin = np.floor(starts[0])
    strips, lefts, rights = _merged(*_strips(starts - origin, ends - origin, is_joint, radius, height))
    sizes = np.column_stack((rights - lefts, np.full(len(strips), height)))
    keys = {"shape": "rect", "size": sizes, "anchor": -np.column_stack((lefts, strips * height)), **options}
    store.resource(OneOffs).add(None, np.broadcast_to(origin, sizes.shape), keys, False)


def _strips(
    starts: np.ndarray, ends: np.ndarray, is_joint: np.ndarray, radius: float, height: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The number, left and right of each strip whose middle a line, or the joint at its end, crosses."""
    first = np.floor((np.minimum(starts, ends)[:, 1] - radius) / height)
    counts = (np.ceil((np.maximum(starts, ends)[:, 1] + radius) / height) - first).astype(np.intp)
    line = np.arange(len(starts)).repeat(counts)
    strips = np.arange(len(line)) + (first - (counts.cumsum() - counts))[line]
    lengths = np.hypot(*(ends - starts).T)
    across, down = ((ends - starts) / lengths[:, None])[line].T
    y = (strips + 0.5) * height - starts[line, 1]
    with np.errstate(divide="ignore", invalid="ignore"):
        along = np.sort([-y * down / across, (lengths[line] - y * down) / across], axis=0)
        beside = np.sort([(y * across - radius) / down, (y * across + radius) / down], axis=0)
        lefts, rights = np.fmax(along[0], beside[0]), np.fmin(along[1], beside[1])
        reach = np.where(is_joint[line], np.sqrt(radius**2 - (y - (ends - starts)[line, 1]) ** 2), np.nan)
    lefts = np.concatenate((lefts + starts[line, 0], ends[line, 0] - reach))
    rights = np.concatenate((rights + starts[line, 0], ends[line, 0] + reach))
    is_crossed = lefts < rights
    return np.tile(strips, 2)[is_crossed], lefts[is_crossed], rights[is_crossed]


def _merged(
    strips: np.ndarray, lefts: np.ndarray, rights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    edges, steps = np.concatenate((lefts, rights)), np.repeat([1, -1], len(strips))
    order = np.lexsort((edges, np.tile(strips, 2)))
    depth = steps[order].cumsum()
    opens, closes = order[(depth == 1) & (steps[order] == 1)], order[depth == 0]
    return strips[opens], edges[opens], edges[closes]
