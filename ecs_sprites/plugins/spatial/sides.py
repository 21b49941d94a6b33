"""The entities on one side of a query, as arrays."""

from __future__ import annotations

import reprlib
from collections.abc import Callable
from typing import Any

import numpy as np

import ecs_sprites.plugins.spatial.outlines as outlines
from ecs_sprites.ecs import Handle, Row, Store, Table, row_numbers, rows_of
from ecs_sprites.errors import InvalidValueError, under_key
from ecs_sprites.kernels.indices import distinct
from ecs_sprites.spec import as_array, as_points
from ecs_sprites.stage.sprite import BODY, Geometry, SpriteRef
from ecs_sprites.stage.transform import Transform, check_target

Part = tuple[Table, np.ndarray | None]
"""A table, and some of its rows or None for all."""


class Side:
    """The members that `where` picks of an entity, a group, or a list of those, counted end to end."""

    def __init__(self, store: Store, target: Any, key: str, where: Any = True) -> None:
        self.store, self.target, self.key = store, target, key
        self.is_single = isinstance(target, Row)
        self.parts: list[Part] = []
        self.indices: np.ndarray | None = None
        """The caller's numbers for the picked members; None if all are."""
        self._order: np.ndarray | None = None
        """Where each picked member is among the rows of `parts`; None if they are just those."""
        if isinstance(target, (list, tuple)):
            self._take_list(target, where)
            return
        table, rows = check_target(store, target, key)
        if where is not True or self.is_single:
            table, rows = rows_of(target, where)
            self.indices = rows = distinct(rows)
        self.parts, self.count = [(table, rows)], table.count
        if self.is_single:
            self.count, self.indices = 1, None

    def _take_list(self, targets: Any, where: Any) -> None:
        while (found := outlines.parts_of(self.store, targets, Transform.position)) is None:
            for each in targets:  # this raises, or brings them up to date
                check_target(self.store, each, self.key)[0].compact()
        self.parts, self._order = found
        self.count = len(self._order)
        if where is not True:
            if isinstance(where, slice):
                where = np.arange(self.count)[where]
            self.indices = distinct(row_numbers([] if where is None else where, self.count))
            self._order = self._order[self.indices]

    def without_unseen(self) -> Side:
        """Itself, less the entities that esper is to delete at the next step."""
        if (gone := self.store.link.unseen()) is None:
            return self
        kept = self.numbers(np.flatnonzero(~np.isin(self.uids(), gone)))
        return Side(self.store, self.target, self.key, bool(len(kept)) if self.is_single else kept)

    def gather(
        self, read: Callable[[Table, Any], np.ndarray], empty: np.ndarray, axis: int = 0
    ) -> np.ndarray:
        """``read(table, rows)`` for the picked members, in order along `axis`."""
        if self._order is None:
            return read(*self.parts[0])
        return self.in_order([empty, *(read(*part) for part in self.parts)], axis)

    def in_order(self, arrays: list[np.ndarray], axis: int = 0) -> np.ndarray:
        """One array for the picked members, from one for each of `parts`."""
        joined = np.concatenate(arrays, axis)
        return joined if self._order is None else joined.take(self._order, axis)

    def positions(self) -> np.ndarray:
        """Shape (n, 2)."""
        return self.gather(lambda table, rows: table.read(Transform.position, rows), _NO_POINTS)

    def uids(self) -> np.ndarray:
        """What tells whether a member here is one of another side's."""
        return self.gather(lambda t, rows: t.uids[slice(t.count) if rows is None else rows], _NO_UIDS)

    def may_share(self, other: Side) -> bool:
        """Whether an entity could be on both sides."""
        ours = {t if t.uid is None else t.uid for t, _ in self.parts}
        return not ours.isdisjoint([t if t.uid is None else t.uid for t, _ in other.parts])

    def numbers(self, picked: np.ndarray) -> np.ndarray:
        """The caller's indices for places among the picked members."""
        return picked if self.indices is None else self.indices[picked]

    def shapes(self, box: Any, radius: Any, exact: bool, suffix: str = "") -> outlines.Shapes:
        """Circles of `radius`, or else the boxes called `box`. `suffix` ends the names of those arguments."""
        if radius is not None:
            if box is not None:
                raise InvalidValueError(f"give box{suffix} or radius{suffix}, not both")
            radii = checked_radii(radius, None if self.is_single else self.count, f"radius{suffix}")
            return circles(
                self.positions(), radii if self.indices is None or not radii.ndim else radii[self.indices]
            )
        for table, _ in self.parts:
            if SpriteRef not in table.components:
                listed = self.target if isinstance(self.target, list | tuple) else [self.target]
                bare = next(each for each in listed if not each.has(SpriteRef))
                raise InvalidValueError(
                    f"{bare!r} has no sprite, so no box; give radius{suffix}", key=(self.key,)
                )
        geometry = self.store.resource(Geometry)
        if box is None:
            rects = geometry.rects()
        else:
            with under_key(f"box{suffix}"):
                if not isinstance(box, str):
                    raise InvalidValueError(f"expected a box's name, got {reprlib.repr(box)}")
                rects = geometry.rects(box)
        edges = self.gather(rects.bounds, _NO_EDGES, 1)
        if any(SpriteRef in table.uneven for table, _ in self.parts):  # some members have lost their sprites
            held = self.gather(
                lambda t, rows: t.holders(SpriteRef)[slice(None) if rows is None else rows], np.empty(0, bool)
            )
            edges = np.where(held, edges, np.float32("nan"))
        if not exact:
            return outlines.Shapes(edges)
        return outlines.Shapes(edges, self.gather(rects.corners, _NO_CORNERS))

    def corners(self, box: str | None, needed: np.ndarray) -> np.ndarray | None:
        """Shape (n, 4, 2), in which only the `needed` members' are filled in; None if none is turned."""
        if all(t.untouched(Transform.rotation) and t.untouched(Transform.matrix) for t, _ in self.parts):
            return None
        rects = self.store.resource(Geometry).rects(BODY if box is None else box)
        if self._order is not None:
            return self.gather(rects.corners, _NO_CORNERS)
        (table, rows), needed = self.parts[0], distinct(needed)
        corners = np.empty((table.count if rows is None else len(rows), 4, 2), np.float32)
        corners[needed] = rects.corners(table, needed if rows is None else rows[needed])
        return corners


_NO_POINTS, _NO_EDGES, _NO_CORNERS = (np.empty(shape, np.float32) for shape in ((0, 2), (4, 0), (0, 4, 2)))
_NO_UIDS = np.empty(0, np.int64)


def points_of(store: Store, point: Any, key: str, dtype: type = np.float32) -> tuple[np.ndarray, Side | None]:
    """One point or an array of them; and the entities, if it is they that stand for their positions."""
    first = point[0] if isinstance(point, list | tuple) and point else point
    if not isinstance(first, Handle):
        return as_points(point, key, dtype), None
    side = Side(store, point, key)
    points: np.ndarray = side.positions().astype(dtype, copy=False)
    return points[0] if side.is_single else points, side


def circles(centres: np.ndarray, radii: np.ndarray) -> outlines.Shapes:
    """With one radius, or one each."""
    each = radii if radii.ndim else np.ndarray(len(centres), np.float64, radii, 0, (0,))
    return outlines.Shapes(centres=centres, radii=each)


def checked_radii(radius: Any, count: int | None, key: str) -> np.ndarray:
    """One radius, or `count` of them."""
    radii = as_array(radius)
    if radii.dtype.kind not in "iuf" or radii.shape not in ((), (count,)) or not (radii >= 0).all():
        many = "" if count is None else f", or {count} of them"
        raise InvalidValueError(f"expected pixels from 0{many}, got {reprlib.repr(radius)}", key=(key,))
    return np.asarray(np.minimum(radii, 1e150, dtype=np.float64))  # whose square is still short of infinity
