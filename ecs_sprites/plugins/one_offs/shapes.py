"""Shapes that are drawn for one frame, with no entity."""

from typing import Any

import numpy as np

from ecs_sprites.ecs import Handle, Store, place_of
from ecs_sprites.errors import InvalidValueError
from ecs_sprites.plugins.one_offs.queue import OneOffs, shape_options
from ecs_sprites.spec import as_numbers
from ecs_sprites.stage.sprite import LENGTH, Geometry
from ecs_sprites.stage.transform import Transform, check_target, select

_FLOAT = np.dtype(np.float32)


def draw_rect(store: Store, rect: Any, width: Any, options: dict[str, Any]) -> None:
    """Queue a rectangle or many; or the body box of an entity, or of each member of a group."""
    if store.resource(OneOffs).singles.rect(rect, width, options):
        return
    options = shape_options("rect", "top-left", width, options)
    if isinstance(rect, Handle):
        table, rows = select(store, rect, True, "rect")
        edges = store.resource(Geometry).bounds(table, rows).T
        corners = edges[:, :2] - table.read(Transform.position, rows)
        rect, options = np.c_[corners, edges[:, 2:] - edges[:, :2]], {"on": rect, **options}
    elif type(rect) is tuple and len(rect) == 4 and not any(isinstance(each, tuple | list) for each in rect):
        rect = np.stack(_together("rect", *(_numbers(each, "rect") for each in rect)), axis=-1)
    rects = _numbers(rect, "rect", 4)
    _queue(store, rects[..., :2], rects[..., 2:], 0, options)


def draw_circle(store: Store, center: Any, radius: Any, width: Any, options: dict[str, Any]) -> None:
    """Queue a circle or many."""
    if store.resource(OneOffs).singles.circle(center, radius, width, options):
        return
    if isinstance(center, Handle):
        draw_circle(store, (0, 0), radius, width, {"on": center, **options})
        return
    sizes = _numbers(radius, "radius")[..., None] * np.array([2.0, 2.0])
    _queue(store, _numbers(center, "center", 2), sizes, 0, shape_options("circle", "center", width, options))


def draw_line(store: Store, start: Any, end: Any, width: Any, options: dict[str, Any]) -> None:
    """Queue a line or many. One from an entity starts wherever that is drawn."""
    if store.resource(OneOffs).singles.line(start, end, width, options):
        return
    options = shape_options("line", "left", 0, options)
    starts, ends = points_of(store, start, "start"), points_of(store, end, "end")
    widths = _numbers(width, "width")
    LENGTH.check_all(widths, ("width",))
    with np.errstate(all="ignore"):
        x, y = np.moveaxis(np.subtract(*_together("end", ends, starts), dtype=float), -1, 0)
        lengths, widths, angles = _together("width", np.hypot(x, y), widths, np.degrees(np.arctan2(y, x)))
    if isinstance(start, Handle) and "on" not in options:
        starts, options = np.zeros(2), {**options, "on": start}
    _queue(store, starts, np.stack((lengths, widths), axis=-1), angles, options)


def _queue(store: Store, position: Any, size: Any, angle: Any, options: dict[str, Any]) -> None:
    """A negative size, such as that of a bar whose owner is past death, shows as none."""
    position, size = _together("position", position, np.fmax(size, 0))
    turned = {"rotation": np.broadcast_to(angle, size.shape[:-1])} if options["shape"] == "line" else {}
    sizes = size if size.ndim > 1 else tuple(size.tolist())
    store.resource(OneOffs).add(None, position, {**options, "size": sizes, **turned}, False)


def points_of(store: Store, points: Any, key: str) -> np.ndarray:
    """One point or rows of them, from numbers, an entity or a group."""
    if not isinstance(points, Handle):
        return _numbers(points, key, 2)
    check_target(store, points, key)
    table, row = place_of(points)
    return table.read(Transform.position) if row is None else table.cell(Transform.position, row)


def _numbers(value: Any, key: str, width: int = 0) -> np.ndarray:
    """One value of `width` numbers, or a row of them for each shape."""
    numbers = as_numbers(value, _FLOAT, (key,))
    if width and numbers.shape == (0,):
        return numbers.reshape(0, width)
    if numbers.ndim > 1 + bool(width) or (width and numbers.shape[-1:] != (width,)):
        wanted = f"{width} numbers, or a row of them" if width else "a number, or one"
        raise InvalidValueError(f"expected {wanted} for each shape, got shape {numbers.shape}", key=(key,))
    return numbers


def _together(key: str, *arrays: np.ndarray) -> list[np.ndarray]:
    try:
        return list(np.broadcast_arrays(*arrays))
    except ValueError:
        counts = " and ".join(dict.fromkeys(str(len(each)) for each in arrays if each.ndim))
        raise InvalidValueError(f"the arrays are of different lengths: {counts}", key=(key,)) from None
