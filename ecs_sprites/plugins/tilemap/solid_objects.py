"""The solid objects of maps that are not upright boxes. Each goes with its entity, and lasts as long.

A *pose* is an x, a y, a rotation, and a scale across and down that is negative where it is flipped.
"""

from operator import is_

import numpy as np

from ecs_sprites.assets.tiled.collision import placed, turned
from ecs_sprites.ecs import Resource, Store, Table
from ecs_sprites.plugins.solids import FLOOR, Body, CellGrid, ShapeGrid, Solids
from ecs_sprites.plugins.tilemap.records import MapObject, Maps, Record
from ecs_sprites.stage.sprite import Geometry, SpriteRef
from ecs_sprites.stage.transform import Transform

_FAR = 1e12
_JUMP = 64
"""Pixels, and as many for each 60th of a second. A shape that goes further takes nothing with it."""
_POSE_FIELDS = (Transform.position, Transform.rotation, Transform.scale, SpriteRef.flip_x, SpriteRef.flip_y)


class _ObjectShapes:
    """Those of one map that stop the same bodies."""

    def __init__(self, objects: list[Record], one_way: bool, solid_kind: str | None) -> None:
        self._one_way, self._solid_kind = one_way, solid_kind
        self.uids = np.array([each["serial"] for each in objects], np.int64)
        self._counts = np.array([len(each["solid"]["segments"]) for each in objects])
        self._segments = np.concatenate([each["solid"]["segments"] for each in objects])
        self._reaches = np.array([np.abs(each["solid"]["segments"]).max() for each in objects])
        self._in_map = np.array([each["solid"]["pose"] for each in objects])
        self._known = b""
        self._keys: list[tuple[bytes, bytes] | None] = [None, None]
        self.grids: list[CellGrid | None] = [None, None]
        """Of those that are where the map has them, and of the others, which are made again as they move."""

    def follow(self, uids: np.ndarray, poses: np.ndarray) -> None:
        """Take its entities' poses, now and when they last carried, from those of some sorted `uids`."""
        own, is_there = np.full((len(self.uids), 10), np.nan), np.isin(self.uids, uids)
        own[is_there] = poses[uids.searchsorted(self.uids[is_there])]
        if own.tobytes() == self._known:
            return
        self._known, has_carried = own.tobytes(), ~np.isnan(own[:, 5])
        self.poses, self._before = own[:, :5], np.where(has_carried[:, None], own[:, 5:], self._in_map)
        is_sound = (np.abs(self.poses) < _FAR).all(axis=1) & self._scales(self.poses).all(axis=1)
        self.has_moved = is_sound & (self.poses != self._before).any(axis=1)
        is_loose = has_carried | self.has_moved
        for place, kept in enumerate((is_sound & ~is_loose, is_sound & is_loose)):
            if (key := (kept.tobytes(), self.poses[kept].tobytes())) != self._keys[place]:
                self._keys[place], self.grids[place] = key, self._grid(kept) if kept.any() else None

    def shifts(self, floors: np.ndarray, feet: np.ndarray, widths: np.ndarray) -> np.ndarray:
        """How far the shapes with the uids `floors` have taken the points `feet`; NaN for one far off."""
        own = self.uids.searchsorted(floors)
        before, after = self._before[own], self.poses[own]
        old, new = self._scales(self._before)[own], self._scales(self.poses)[own]
        on_shape = turned(feet - before[:, :2], -before[:, 2])
        with np.errstate(all="ignore"):
            shifts = turned(on_shape * new / old, after[:, 2]) + after[:, :2] - feet
        is_near = np.abs(on_shape) <= np.abs(old) * self._reaches[own, None] + widths[:, None]
        return np.where(is_near & (old * new > 0), shifts, np.nan)

    def _scales(self, poses: np.ndarray) -> np.ndarray:
        """From the sizes that they have in the map."""
        first = self._in_map[:, 3:]
        return np.divide(poses[:, 3:], first, out=np.ones_like(first), where=first != 0)

    def _grid(self, kept: np.ndarray) -> CellGrid:
        counts = self._counts[kept]
        poses, scales = (each[kept].repeat(counts, axis=0) for each in (self.poses, self._scales(self.poses)))
        segments = placed(self._segments[kept.repeat(self._counts)], poses[:, :2], scales, poses[:, 2])
        starts, uids = np.r_[0, counts.cumsum()], self.uids[kept]
        return ShapeGrid(starts, segments, one_way=self._one_way, solid_kind=self._solid_kind, uids=uids)


class ObjectGrids(Resource):
    """It keeps no state, but what it has worked out from the maps and their objects' entities."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._maps = store.resource(Maps)
        self._made_from: tuple[Record, ...] = ()
        self._by_map: dict[int, tuple[list[Record], list[_ObjectShapes]]] = {}
        self._shapes: list[_ObjectShapes] = []
        self._moved: list[_ObjectShapes] = []
        self._poses: list[tuple[np.ndarray, np.ndarray]] | None = None

    @property
    def grids(self) -> list[CellGrid]:
        """As the entities are now."""
        return [grid for shapes in self._shapes for grid in shapes.grids if grid] if self._follow() else []

    def carry(self, seconds: float) -> None:
        """Have the shapes that have moved since the last call take along the bodies that stand on them."""
        if not (self._follow() and (moved := self._moved)):
            return
        store, solids, moves = self.store, self.store.resource(Solids), []
        for table in store.tables_with(Body, Transform):
            floors = table.read(FLOOR)
            for shapes in () if table.untouched(FLOOR) else moved:
                rows = np.flatnonzero(np.isin(floors, shapes.uids[shapes.has_moved]) & solids.falling(table))
                left, _, right, bottom = store.resource(Geometry).bounds(table, rows).astype(float)
                shifts = shapes.shifts(floors[rows], np.c_[(left + right) / 2, bottom], right - left + 1)
                rides = (np.abs(shifts) <= _JUMP * max(seconds * 60, 1)).all(axis=1)
                moves.append((table, rows[rides], np.ascontiguousarray(shifts[rides])))
        solids.carry(moves, [shapes.grids[1] for shapes in moved if shapes.grids[1]])
        for table in store.tables_with(MapObject, Transform, SpriteRef):
            for shapes in moved:
                rows = table.find_many(shapes.uids[shapes.has_moved])
                if (rows >= 0).any():
                    table.assign(
                        MapObject._carried_at, rows[rows >= 0], shapes.poses[shapes.has_moved][rows >= 0]
                    )

    def _follow(self) -> bool:
        """Bring the shapes up to date, and say whether there are any."""
        if self._maps.records is not self._made_from:
            self._made_from, known = self._maps.records, self._by_map
            lists = [record["objects"] for record in self._made_from]
            self._by_map = {id(each): known.get(id(each)) or (each, _shapes_of(each)) for each in lists}
            self._shapes = [each for _, own in self._by_map.values() for each in own]
            self._moved, self._poses = [], None
        if not self._shapes:
            return False
        tables = self.store.tables_with(MapObject, Transform, SpriteRef)
        found = [
            table.derive("map poses", (*_POSE_FIELDS, MapObject._carried_at), _poses) for table in tables
        ]
        if self._poses is None or len(found) != len(self._poses) or not all(map(is_, found, self._poses)):
            uids = np.concatenate([np.empty(0, np.int64), *(each[0] for each in found)])
            poses, order = np.concatenate([np.empty((0, 10)), *(each[1] for each in found)]), uids.argsort()
            for shapes in self._shapes:
                shapes.follow(uids[order], poses[order])
            self._poses, self._moved = found, [each for each in self._shapes if each.has_moved.any()]
        return True


def _poses(table: Table) -> tuple[np.ndarray, np.ndarray]:
    position, rotation, scale, *flips = map(table.read, _POSE_FIELDS)
    scale = np.where(np.column_stack(flips), -scale, scale)
    poses = np.column_stack((position, rotation, scale, table.read(MapObject._carried_at)))
    return table.uids[: table.count].copy(), poses


def _shapes_of(objects: list[Record]) -> list[_ObjectShapes]:
    alike: dict[tuple[bool, str | None], list[Record]] = {}
    for each in sorted(objects, key=lambda each: each["serial"]):
        if solid := each.get("solid"):
            alike.setdefault((solid["one_way"], solid["kind"] or None), []).append(each)
    return [_ObjectShapes(own, *key) for key, own in alike.items()]
