"""The solid objects of maps that are not upright boxes. Each goes with its entity, and lasts as long."""

from __future__ import annotations

from operator import is_

import numpy as np

from ecs_sprites.assets.tiled.collision import placed
from ecs_sprites.ecs import Resource, Store, Table
from ecs_sprites.plugins.solids import CellGrid, ShapeGrid
from ecs_sprites.plugins.tilemap.records import MapObject, Maps, Record
from ecs_sprites.stage.transform import Transform

_FAR = 1e12


class _ObjectShapes:
    """Those of one map that stop the same bodies."""

    def __init__(self, objects: list[Record], one_way: bool, solid_kind: str | None) -> None:
        self._one_way, self._solid_kind = one_way, solid_kind
        self._uids = np.array([each["serial"] for each in objects], np.int64)
        self._counts = np.array([len(each["solid"]["segments"]) for each in objects])
        self._segments = np.concatenate([each["solid"]["segments"] for each in objects])
        self._poses = np.full((len(objects), 3), np.nan)
        self.grids: list[CellGrid] = []

    def follow(self, uids: np.ndarray, poses: np.ndarray) -> None:
        """Take the x, y and rotation of its entities from those of some sorted `uids`."""
        own, is_there = np.full_like(self._poses, np.nan), np.isin(self._uids, uids)
        own[is_there] = poses[uids.searchsorted(self._uids[is_there])]
        if np.array_equal(own, self._poses, equal_nan=True):
            return
        self._poses, self.grids, kept = own, [], (np.abs(own) < _FAR).all(axis=1)
        if kept.any():
            each = own[kept].repeat(self._counts[kept], axis=0)
            segments = self._segments[kept.repeat(self._counts)]
            segments = placed(segments, each[:, :2], np.ones((len(each), 2)), each[:, 2])
            starts = np.r_[0, self._counts[kept].cumsum()]
            grid = ShapeGrid(starts, segments, one_way=self._one_way, uids=self._uids[kept])
            grid.solid_kind, self.grids = self._solid_kind, [grid]


class ObjectGrids(Resource):
    """It keeps no state, but what it has worked out from the maps and their objects' entities."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._maps = store.resource(Maps)
        self._made_from: tuple[Record, ...] = ()
        self._by_map: dict[int, tuple[list[Record], list[_ObjectShapes]]] = {}
        self._outlines: list[_ObjectShapes] = []
        self._poses: list[tuple[np.ndarray, np.ndarray]] | None = None

    @property
    def grids(self) -> list[CellGrid]:
        """As the entities are now."""
        if self._maps.records is not self._made_from:
            self._made_from, known = self._maps.records, self._by_map
            self._by_map = {
                id(objects): known.get(id(objects)) or (objects, _outlines_of(objects))
                for objects in (record["objects"] for record in self._made_from)
            }
            self._outlines, self._poses = [each for _, own in self._by_map.values() for each in own], None
        if not self._outlines:
            return []
        tables = self.store.tables_with(MapObject, Transform)
        found = [
            table.derive("map poses", (Transform.position, Transform.rotation), _poses) for table in tables
        ]
        if self._poses is None or len(found) != len(self._poses) or not all(map(is_, found, self._poses)):
            self._poses = found
            uids = np.concatenate([np.empty(0, np.int64), *(each[0] for each in found)])
            poses, order = np.concatenate([np.empty((0, 3)), *(each[1] for each in found)]), uids.argsort()
            for outlines in self._outlines:
                outlines.follow(uids[order], poses[order])
        return [grid for outlines in self._outlines for grid in outlines.grids]


def _poses(table: Table) -> tuple[np.ndarray, np.ndarray]:
    poses = np.column_stack((table.read(Transform.position), table.read(Transform.rotation)))
    return table.uids[: table.count].copy(), poses


def _outlines_of(objects: list[Record]) -> list[_ObjectShapes]:
    alike: dict[tuple[bool, str | None], list[Record]] = {}
    for each in objects:
        if solid := each.get("solid"):
            alike.setdefault((solid["one_way"], solid["kind"] or None), []).append(each)
    return [_ObjectShapes(own, *key) for key, own in alike.items()]
