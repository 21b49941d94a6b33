"""The part of `World` that finds entities by place."""

from __future__ import annotations

import reprlib
from typing import Any, NamedTuple

import numpy as np

from ecs_sprites.animation.library import Library
from ecs_sprites.components import SpriteRef, Transform
from ecs_sprites.errors import InvalidValueError, under_key
from ecs_sprites.spec import Flag, Number
from ecs_sprites.storage.handles import Handle, Row, distinct
from ecs_sprites.storage.table import Table
from ecs_sprites.systems.geometry import BODY, Geometry
from ecs_sprites.systems.spatial.lone import Box, clear_answer, plain_box
from ecs_sprites.systems.spatial.nearest import nearest
from ecs_sprites.systems.spatial.picking import pick
from ecs_sprites.systems.spatial.shapes import Shapes, in_order, meeting, of_boxes, of_circles
from ecs_sprites.world.core import WorldCore
from ecs_sprites.world.entities import Block, Entity
from ecs_sprites.world.targets import check_target, checked_points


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

    def rows_of(self, index: np.ndarray) -> np.ndarray:
        return self.rows[index] if self.single and self.rows is not None else index


class SpatialPart(WorldCore):
    """Overlaps, neighbours and picking."""

    def overlaps(
        self,
        a: Entity | Block,
        b: Entity | Block | None = None,
        *,
        box_a: str | None = None,
        box_b: str | None = None,
        radius_a: Any = None,
        radius_b: Any = None,
        where_a: Any = True,
        where_b: Any = True,
    ) -> Pairs:
        """The overlapping pairs, as indices into `a` and `b` (0 for an entity); with no `b`, those in `a`.

        A side's shape is its body box, its frame's box of that name, or a circle of that radius in pixels
        about its position. A turned box counts as the upright box round it. Touching is not overlapping.
        """
        if b is None and not (box_b is None and radius_b is None and where_b is True):
            raise InvalidValueError("box_b, radius_b and where_b go with b")
        self._store.link.sweep()
        plain = radius_a is None and radius_b is None and where_a is True and where_b is True
        if plain and isinstance(a, Row) and isinstance(b, Row) and a._serial != b._serial:
            one, other = self._plain_box(a, box_a, "a"), self._plain_box(b, box_b, "b")
            if one and other and (answer := clear_answer(one, other)) is not None:
                return Pairs(np.zeros(int(answer), np.intp), np.zeros(int(answer), np.intp))
        first = self._side(a, where_a, "a")
        with np.errstate(over="ignore", invalid="ignore"):
            shapes = self._shapes(a, first, box_a, radius_a, "a")
            if b is None or (
                a == b and box_a == box_b and _same(radius_a, radius_b) and _same(where_a, where_b)
            ):
                i, j = meeting(shapes, shapes)
                return Pairs(*in_order(i[i < j], j[i < j]))
            second = self._side(b, where_b, "b")
            i, j = meeting(shapes, self._shapes(b, second, box_b, radius_b, "b"))
        return Pairs(*in_order(*_without_selves(first, i, second, j)))

    def within(self, group: Entity | Block, point: Any, radius: Any, *, where: Any = True) -> Any:
        """The sorted indices of the members whose positions are at most `radius` pixels from `point`.

        For many points, with one radius or one each, it gives pairs: indices of points, and of members. An
        entity or group may stand for its positions, and then none finds itself.
        """
        side, points, source = self._neighbours(group, point, where)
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

    def nearest(
        self, group: Entity | Block, point: Any, *, radius: float | None = None, where: Any = True
    ) -> Any:
        """The index of the member whose position is nearest to `point`, and within `radius` pixels if given.

        Ties go to the lowest index, and it is None if there is none. Many points give an array, with -1 for
        none. An entity or group may stand for its positions, and then none finds itself.
        """
        side, points, source = self._neighbours(group, point, where)
        if radius is not None:
            Number(0).check(radius, ("radius",))
        positions, queries = side.table.read(Transform.position, side.rows), points.reshape(-1, 2)
        usable, asking = _finite(positions), _finite(queries)
        index = np.arange(len(positions)) if side.indices is None else side.indices
        index, own = index[usable], None
        if source is not None and source.table is side.table:
            places = np.full(side.table.count, -1)
            places[side.rows_of(index)] = np.arange(len(index))
            own = places[source.rows_of(np.arange(len(queries))[asking])]
        with np.errstate(over="ignore"):
            best, squared = nearest(np.ascontiguousarray(positions[usable]), queries[asking], own)
        if radius is not None:
            best[squared > float(radius) * float(radius)] = -1
        found = np.full(len(queries), -1)
        found[asking] = np.append(index, -1)[best]
        return found if points.ndim == 2 else None if found[0] < 0 else int(found[0])

    def pick(self, point: Any, pixels: bool = False, *, among: Any = None) -> Entity | None:
        """The topmost visible entity where the world's `point`, such as ``input.pointer``, is seen; or None.

        It goes by each frame's rectangle, or with `pixels` by the art that is not transparent. `among` is an
        entity or group, or a list of them, to choose from.
        """
        store, place = self._store, checked_points(point, "point", np.float64)
        if place.ndim != 1:
            raise InvalidValueError("expected one point", key=("point",))
        Flag().check(pixels, ("pixels",))
        store.link.sweep()
        if among is None:
            tables: list[Any] = [(table, None) for table in store.tables_with(Transform)]
        else:
            sides = [
                self._side(t, True, "among") for t in (among if isinstance(among, list | tuple) else [among])
            ]
            tables = [(side.table, side.rows) for side in sides if side.table.count]
        with np.errstate(all="ignore"):
            found = pick(store, tables, place.tolist(), pixels)
        return None if found is None else store.handle(int(found[0].serials[found[1]]), found[0])

    def _plain_box(self, entity: Row, name: Any, key: str) -> Box | None:
        check_target(self._store, entity, key)
        return plain_box(self._store.resource(Library), *entity._select(), name)

    def _side(self, target: Any, where: Any, key: str) -> _Side:
        check_target(self._store, target, key)
        if where is True and not isinstance(target, Row):
            return _Side(target._select()[0], None, False)
        table, rows = target._rows(where)
        return _Side(table, distinct(rows), isinstance(target, Row))

    def _shapes(self, target: Handle, side: _Side, box: Any, radius: Any, key: str) -> Shapes:
        table, rows, single = side
        if radius is not None:
            if box is not None:
                raise InvalidValueError(f"give box_{key} or radius_{key}, not both")
            radii = _radii(radius, None if single else table.count, f"radius_{key}")
            radii = radii[rows] if radii.ndim and rows is not None else radii
            return of_circles(table.read(Transform.position, rows), radii, side.indices)
        if SpriteRef not in table.components:
            raise InvalidValueError(f"{target!r} has no sprite, so no box; give radius_{key}", key=(key,))
        geometry = self._store.resource(Geometry)
        if box is None:
            return of_boxes(geometry.bounds(table, rows, BODY), side.indices)
        with under_key(f"box_{key}"):
            if not isinstance(box, str):
                raise InvalidValueError(f"expected a box's name, got {reprlib.repr(box)}")
            return of_boxes(geometry.bounds(table, rows, box), side.indices)

    def _neighbours(self, group: Any, point: Any, where: Any) -> tuple[_Side, np.ndarray, _Side | None]:
        """The members to search, the point or points, and the entities that those belong to, if any."""
        self._store.link.sweep()
        side = self._side(group, where, "group")
        if not isinstance(point, Handle):
            return side, checked_points(point, "point"), None
        source = self._side(point, True, "point")
        points = source.table.read(Transform.position, source.rows)
        return side, points[0] if source.single else points, source


def _without_selves(a: _Side, i: np.ndarray, b: _Side, j: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if a.table is not b.table or not len(i):
        return i, j
    others = a.rows_of(i) != b.rows_of(j)
    return i[others], j[others]


def _same(one: Any, other: Any) -> bool:
    return one is other or np.array_equal(one, other)


def _finite(points: np.ndarray) -> Any:
    """An index that picks the finite points."""
    finite = np.isfinite(points)
    return slice(None) if finite.all() else finite.all(axis=1)


def _radii(radius: Any, count: int | None, key: str) -> np.ndarray:
    try:
        radii = np.asarray(radius)
    except ValueError:
        radii = np.asarray(None)
    if radii.dtype.kind not in "iuf" or radii.shape not in ((), (count,)) or not (radii >= 0).all():
        many = "" if count is None else f", or {count} of them"
        raise InvalidValueError(f"expected pixels from 0{many}, got {reprlib.repr(radius)}", key=(key,))
    return np.minimum(radii.astype(np.float64), 1e150)  # whose square is still short of infinity
