"""Overlaps, neighbours and picking, from the arguments that `World` is given."""

from typing import Any, NamedTuple

import numpy as np

import ecs_sprites.plugins.spatial.boxtree as boxtree
import ecs_sprites.plugins.spatial.outlines as outlines
import ecs_sprites.plugins.spatial.overlaps as kernel
from ecs_sprites.ecs import NOBODY, Store
from ecs_sprites.errors import InvalidValueError
from ecs_sprites.kernels.indices import Found
from ecs_sprites.kernels.tables import is_unused
from ecs_sprites.limiting import limits
from ecs_sprites.plugins.spatial.picking import topmost
from ecs_sprites.plugins.spatial.sides import Side, checked_radii, circles, points_of
from ecs_sprites.spec import Flag, Number, as_points
from ecs_sprites.stage.sprite import Geometry
from ecs_sprites.stage.transform import Transform


class Pairs(NamedTuple):
    """Two index arrays of one length, sorted by `a` and then by `b`. It is false when there are no pairs."""

    a: np.ndarray
    b: np.ndarray

    def __bool__(self) -> bool:
        return bool(len(self.a))


_NO_PAIRS = Pairs(*np.empty((2, 0), np.intp))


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
    exact: bool,
) -> Pairs:
    """`World.overlaps`."""
    if b is None and not (box_b is None and radius_b is None and where_b is True):
        raise InvalidValueError("box_b, radius_b and where_b go with b")
    if exact is not True:
        Flag().check(exact, ("exact",))
    if where_a is True and where_b is True and store.link.unseen() is None:
        met = outlines.one_meets(store.resource(Geometry), a, b, box_a, box_b, radius_a, radius_b, exact)
        if met is not None:
            return tuple.__new__(Pairs, met) if met else _NO_PAIRS
    first = second = Side(store, a, "a", where_a).without_unseen()
    ours = theirs = first.shapes(box_a, radius_a, False, "_a")
    if b is None or (a == b and box_a == box_b and _same(radius_a, radius_b) and _same(where_a, where_b)):
        box_b, radius_b = box_a, radius_a
        i, j = _pairs(ours, None)
    else:
        second = Side(store, b, "b", where_b).without_unseen()
        theirs = second.shapes(box_b, radius_b, False, "_b")
        i, j = _pairs(ours, theirs)
    if first is not second or isinstance(a, list | tuple):  # which may have an entity twice
        i, j = _without_selves(first, i, second, j)
    # Only those whose upright boxes overlap are worth turning.
    if exact and len(i) and not (is_unused(Transform.rotation) and is_unused(Transform.matrix)):
        corners = first.corners(box_a, i) if radius_a is None else None
        others = second.corners(box_b, j) if radius_b is None else None
        if corners is not None or others is not None:
            kept = outlines.still_meet(ours, corners, i, theirs, others, j)
            i, j = i[kept], j[kept]
    return Pairs(first.numbers(i), second.numbers(j))


def within(store: Store, group: Any, point: Any, radius: Any, where: Any) -> Any:
    """`World.within`."""
    side = Side(store, group, "group", where).without_unseen()
    points, source = points_of(store, point, "point")
    radii = checked_radii(radius, len(points) if points.ndim == 2 else None, "radius")
    i, j = _pairs(circles(points.reshape(-1, 2), radii), circles(side.positions(), np.zeros(())), True)
    if source is not None:
        i, j = _without_selves(source, i, side, j)
    return side.numbers(j).view(Found) if points.ndim == 1 else Pairs(i, side.numbers(j))


def nearest(store: Store, group: Any, point: Any, radius: float | None, where: Any, k: int | None) -> Any:
    """`World.nearest`."""
    side = Side(store, group, "group", where).without_unseen()
    points, source = points_of(store, point, "point")
    if radius is not None:
        Number(0).check(radius, ("radius",))
    queries, reach = points.reshape(-1, 2), np.inf if radius is None else float(radius)
    if k is not None:
        Number(1, whole=True).check(k, ("k",))
        limits.check("entities", int(k) * max(len(queries), 1), "neighbours asked for")
    ids = (side.uids(), source.uids()) if source is not None and source.may_share(side) else ()
    found, _ = boxtree.nearest(side.positions(), queries, int(k or 1), reach * reach, *ids)
    if side.indices is not None:
        found = np.append(side.indices, -1)[found]
    found[found < 0] = NOBODY
    if k is not None:
        return found if points.ndim == 2 else found[found >= 0].view(Found)
    return found[:, 0] if points.ndim == 2 else None if found[0, 0] < 0 else int(found[0, 0])


def pick(store: Store, point: Any, pixels: bool, among: Any) -> Any:
    """`World.pick`."""
    place = as_points(point, "point")
    if place.ndim != 1:
        raise InvalidValueError("expected one point", key=("point",))
    Flag().check(pixels, ("pixels",))
    if among is None:
        tables: list[Any] = [(table, None) for table in store.tables_with(Transform)]
    else:
        tables = [part for part in Side(store, among, "among").parts if part[0].count]
    if (gone := store.link.unseen()) is not None:
        tables = [(table, np.arange(table.count) if rows is None else rows) for table, rows in tables]
        tables = [(table, rows[~np.isin(table.uids[rows], gone)]) for table, rows in tables]
    with np.errstate(all="ignore"):
        found = topmost(store, tables, place.tolist(), pixels)
    return None if found is None else store.handle(int(found[0].uids[found[1]]), found[0])


def _pairs(
    a: outlines.Shapes, b: outlines.Shapes | None, touching: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    pairs, _ = kernel.find_pairs(a, b, touching, limits.entities)
    if isinstance(pairs, int):
        limits.check("entities", pairs, "overlapping pairs")
    return pairs[0], pairs[1]


def _without_selves(a: Side, i: np.ndarray, b: Side, j: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if not len(i) or not a.may_share(b):
        return i, j
    others = a.uids()[i] != b.uids()[j]
    return i[others], j[others]


def _same(one: Any, other: Any) -> bool:
    return one is other or np.array_equal(one, other)
