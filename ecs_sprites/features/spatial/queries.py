"""Overlaps, neighbours and picking, from the arguments that `World` is given."""

from __future__ import annotations

import reprlib
from typing import Any, NamedTuple

import numpy as np

from ecs_sprites.core.handles import Handle, Row, place_of, rows_of, serial_of
from ecs_sprites.core.lookup import distinct
from ecs_sprites.core.store import Store
from ecs_sprites.core.table import Table
from ecs_sprites.errors import InvalidValueError, under_key
from ecs_sprites.features.spatial.lone import Box, clear_answer, plain_box
from ecs_sprites.features.spatial.nearest import search_nearest
from ecs_sprites.features.spatial.picking import topmost
from ecs_sprites.features.spatial.shapes import Shapes, in_order, meeting, of_boxes, of_circles
from ecs_sprites.features.sprite.component import SpriteRef
from ecs_sprites.features.sprite.geometry import BODY, Geometry
from ecs_sprites.features.sprite.library import Library
from ecs_sprites.features.transform.component import Transform
from ecs_sprites.features.transform.targets import check_target
from ecs_sprites.spec import Flag, Number, as_array, as_points


class Pairs(NamedTuple):
    """Two index arrays of one length, sorted by `a` and then by `b`. It is false when there are no pairs."""

    a: np.ndarray
    b: np.ndarray

    def __bool__(self) -> bool:
        return bool(len(self.a))


class _Side(NamedTuple):
    """The entities on one side of a query."""

    table: Table
    rows: np.ndarray | None
    """None for all."""
    single: bool

    @property
    def indices(self) -> np.ndarray | None:
        return None if self.single else self.rows

    def table_rows(self, index: np.ndarray) -> np.ndarray:
        return self.rows[index] if self.single and self.rows is not None else index


def overlaps(
    store: Store,
    a: Any,
    b: Any,
    box_a: str | None,
    box_b: str | None,
    radius_a: Any,
    radius_b: Any,
    where_a: Any,
    where_b: Any,
) -> Pairs:
    """`World.overlaps`."""
    if b is None and not (box_b is None and radius_b is None and where_b is True):
        raise InvalidValueError("box_b, radius_b and where_b go with b")
    store.link.sweep()
    plain = radius_a is None and radius_b is None and where_a is True and where_b is True
    if plain and isinstance(a, Row) and isinstance(b, Row) and serial_of(a) != serial_of(b):
        one, other = _plain_box(store, a, box_a, "a"), _plain_box(store, b, box_b, "b")
        if one and other and (answer := clear_answer(one, other)) is not None:
            return Pairs(np.zeros(int(answer), np.intp), np.zeros(int(answer), np.intp))
    first = _side(store, a, where_a, "a")
    with np.errstate(over="ignore", invalid="ignore"):
        shapes = _shapes(store, a, first, box_a, radius_a, "a")
        if b is None or (a == b and box_a == box_b and _same(radius_a, radius_b) and _same(where_a, where_b)):
            i, j = meeting(shapes, shapes)
            return Pairs(*in_order(i[i < j], j[i < j]))
        second = _side(store, b, where_b, "b")
        i, j = meeting(shapes, _shapes(store, b, second, box_b, radius_b, "b"))
    return Pairs(*in_order(*_without_selves(first, i, second, j)))


def within(store: Store, group: Any, point: Any, radius: Any, where: Any) -> Any:
    """`World.within`."""
    side, points, source = _neighbours(store, group, point, where)
    radii = _radii(radius, len(points) if points.ndim == 2 else None, "radius")
    with np.errstate(over="ignore", invalid="ignore"):
        positions = side.table.read(Transform.position, side.rows)
        if points.ndim == 1:
            x, y = points.astype(np.float64)
            j = ((positions[:, 0] - x) ** 2 + (positions[:, 1] - y) ** 2 <= radii**2).nonzero()[0]
            i, j = np.zeros_like(j), j if side.indices is None else side.indices[j]
        else:
            circles = of_circles(points, radii, None)
            i, j = in_order(*meeting(circles, of_circles(positions, 0.0, side.indices), touching=True))
    if source is not None:
        i, j = _without_selves(source, i, side, j)
    return j if points.ndim == 1 else Pairs(i, j)


def nearest(store: Store, group: Any, point: Any, radius: float | None, where: Any) -> Any:
    """`World.nearest`."""
    side, points, source = _neighbours(store, group, point, where)
    if radius is not None:
        Number(0).check(radius, ("radius",))
    positions, queries = side.table.read(Transform.position, side.rows), points.reshape(-1, 2)
    usable, asking = _finite(positions), _finite(queries)
    index = np.arange(len(positions)) if side.indices is None else side.indices
    index, own = index[usable], None
    if source is not None and source.table is side.table:
        places = np.full(side.table.count, -1)
        places[side.table_rows(index)] = np.arange(len(index))
        own = places[source.table_rows(np.arange(len(queries))[asking])]
    with np.errstate(over="ignore"):
        best, squared = search_nearest(np.ascontiguousarray(positions[usable]), queries[asking], own)
    if radius is not None:
        best[squared > float(radius) * float(radius)] = -1
    found = np.full(len(queries), -1)
    found[asking] = np.append(index, -1)[best]
    return found if points.ndim == 2 else None if found[0] < 0 else int(found[0])


def pick(store: Store, point: Any, pixels: bool, among: Any) -> Any:
    """`World.pick`."""
    place = as_points(point, "point")
    if place.ndim != 1:
        raise InvalidValueError("expected one point", key=("point",))
    Flag().check(pixels, ("pixels",))
    store.link.sweep()
    if among is None:
        tables: list[Any] = [(table, None) for table in store.tables_with(Transform)]
    else:
        sides = [
            _side(store, t, True, "among") for t in (among if isinstance(among, list | tuple) else [among])
        ]
        tables = [(side.table, side.rows) for side in sides if side.table.count]
    with np.errstate(all="ignore"):
        found = topmost(store, tables, place.tolist(), pixels)
    return None if found is None else store.handle(int(found[0].serials[found[1]]), found[0])


def _plain_box(store: Store, entity: Row, name: Any, key: str) -> Box | None:
    check_target(store, entity, key)
    return plain_box(store.resource(Library), *place_of(entity), name)


def _side(store: Store, target: Any, where: Any, key: str) -> _Side:
    check_target(store, target, key)
    if where is True and not isinstance(target, Row):
        return _Side(place_of(target)[0], None, False)
    table, rows = rows_of(target, where)
    return _Side(table, distinct(rows), isinstance(target, Row))


def _shapes(store: Store, target: Handle, side: _Side, box: Any, radius: Any, key: str) -> Shapes:
    table, rows, single = side
    if radius is not None:
        if box is not None:
            raise InvalidValueError(f"give box_{key} or radius_{key}, not both")
        radii = _radii(radius, None if single else table.count, f"radius_{key}")
        radii = radii[rows] if radii.ndim and rows is not None else radii
        return of_circles(table.read(Transform.position, rows), radii, side.indices)
    if SpriteRef not in table.components:
        raise InvalidValueError(f"{target!r} has no sprite, so no box; give radius_{key}", key=(key,))
    geometry = store.resource(Geometry)
    if box is None:
        return of_boxes(geometry.bounds(table, rows, BODY), side.indices)
    with under_key(f"box_{key}"):
        if not isinstance(box, str):
            raise InvalidValueError(f"expected a box's name, got {reprlib.repr(box)}")
        return of_boxes(geometry.bounds(table, rows, box), side.indices)


def _neighbours(store: Store, group: Any, point: Any, where: Any) -> tuple[_Side, np.ndarray, _Side | None]:
    """`World._neighbours`."""
    store.link.sweep()
    side = _side(store, group, where, "group")
    if not isinstance(point, Handle):
        return side, as_points(point, "point", np.float32), None
    source = _side(store, point, True, "point")
    points = source.table.read(Transform.position, source.rows)
    return side, points[0] if source.single else points, source


def _without_selves(a: _Side, i: np.ndarray, b: _Side, j: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if a.table is not b.table or not len(i):
        return i, j
    others = a.table_rows(i) != b.table_rows(j)
    return i[others], j[others]


def _same(one: Any, other: Any) -> bool:
    return one is other or np.array_equal(one, other)


def _finite(points: np.ndarray) -> Any:
    """An index that picks the finite points."""
    finite = np.isfinite(points)
    return slice(None) if finite.all() else finite.all(axis=1)


def _radii(radius: Any, count: int | None, key: str) -> np.ndarray:
    radii = as_array(radius)
    if radii.dtype.kind not in "iuf" or radii.shape not in ((), (count,)) or not (radii >= 0).all():
        many = "" if count is None else f", or {count} of them"
        raise InvalidValueError(f"expected pixels from 0{many}, got {reprlib.repr(radius)}", key=(key,))
    return np.minimum(radii.astype(np.float64), 1e150)  # whose square is still short of infinity
