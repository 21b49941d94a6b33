"""Rays against solids and entities."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

import ecs_sprites.plugins.solids.bodies as bodies
from ecs_sprites.ecs import NOBODY, Pair, Store, by_value
from ecs_sprites.errors import InvalidValueError
from ecs_sprites.plugins.solids.grids import Cell, CellGrid
from ecs_sprites.plugins.solids.kinds import packed, passed_kinds
from ecs_sprites.plugins.solids.solids import Solids
from ecs_sprites.plugins.spatial import Side, points_of
from ecs_sprites.spec import Flag
from ecs_sprites.stage.sprite import Geometry


@dataclass(frozen=True, eq=False)
class RayHits:
    """What a ray hit first; for many rays, each field is an array. It is false when all of them missed."""

    distance: Any
    """Pixels from the start; inf for a miss."""
    point: Any
    """Where the ray stops, which for a miss is its end."""
    normal: Any
    """The unit vector out of what it hit; (0, 0) for a miss, and for a ray that starts inside."""
    index: Any
    """The member of `among` that it hit; otherwise None, or `NOBODY` in an array."""
    _store: Store = field(repr=False)
    _uids: Any = field(repr=False)
    _generations: Any = field(repr=False)
    _grids: list[CellGrid] = field(repr=False)
    _places: np.ndarray = field(repr=False)
    """For each ray: its place among the grids or -1, and there a column, a row and a segment."""

    @cached_property
    def cell(self) -> Any:
        """The column and row of the cell that it hit; otherwise None, or `NOBODY` twice in an array."""
        cells, places = np.full((len(self._places), 2), NOBODY, np.intp), self._places
        for number, picked in by_value(places[:, 0]):
            if number >= 0:
                found = self._grids[number].numbered(places[picked, 1:3], places[picked, 3])
                cells[picked] = NOBODY if found is None else found
        if np.ndim(self._uids):
            return cells
        return None if cells[0, 0] == NOBODY else Cell(cells[0].tolist())

    @cached_property
    def entity(self) -> Any:
        """The `Entity` that it hit, solid or of `among`; None for a tile or a miss. Many rays give a list."""
        uids = np.ravel(self._uids).tolist()
        found = [None if n < 0 else self._store.handle(n, generations=self._generations) for n in uids]
        return found if np.ndim(self._uids) else found[0]

    def __bool__(self) -> bool:
        return bool(np.any(self.distance < np.inf))


def raycast(
    store: Store,
    starts: Any,
    ends: Any,
    among: Any,
    box: Any,
    radius: Any,
    where: Any,
    solids: bool,
    one_way: bool,
    passes: str | Sequence[str] | None = None,
) -> RayHits:
    """`World.raycast`."""
    Flag().check(solids, ("solids",))
    Flag().check(one_way, ("one_way",))
    passed = packed(passed_kinds(passes))
    first, source = points_of(store, starts, "starts", float)
    last, target = points_of(store, ends, "ends", float)
    if first.ndim == last.ndim == 2 and len(first) != len(last):
        raise InvalidValueError(f"expected one point or {len(first)}, got {len(last)}", key=("ends",))
    is_one = first.ndim == last.ndim == 1
    first, last = (each.reshape(-1, 2) for each in np.broadcast_arrays(first, last))
    if among is None and not (box is None and radius is None and where is True):
        raise InvalidValueError("box, radius and where go with among")
    side = Side(store, [] if among is None else among, "among", where).without_unseen()
    members, known = side.uids(), store.resource(Solids)
    own = [np.broadcast_to(np.int64(-1) if x is None else x.uids(), len(first)) for x in (source, target)]
    boxes = [None if target is None else _boxes(store, each, len(first)) for each in (source, target)]
    obstacles = known.kernel(is_fitted=False).obstacles if solids else None
    shapes = None if among is None else side.shapes(box, radius, True)
    when, normal, uids, index, places = bodies.cast(
        obstacles, shapes, members, first, last, *own, *boxes, one_way, passed
    )
    if len(members) and (as_solid := (uids >= 0) & (index < 0)).any():
        order = members.argsort(kind="stable")
        found = order.take(members.searchsorted(uids[as_solid], sorter=order), mode="clip")
        index[as_solid] = np.where(members[found] == uids[as_solid], found, -1)
    index[index >= 0] = side.numbers(index[index >= 0])
    index[index < 0] = NOBODY
    with np.errstate(invalid="ignore", over="ignore"):
        way, is_hit = last - first, when <= 1
        distance = np.where(is_hit, when * np.sqrt(way[:, 0] ** 2 + way[:, 1] ** 2), np.inf)
        point = np.where(is_hit[:, None], first + way * when[:, None], last)
    hit: tuple[Any, ...] = (distance, point, normal, index)
    if is_one:
        member = None if index[0] < 0 else index.item()
        hit, uids = (distance.item(), Pair(point[0].tolist()), Pair(normal[0].tolist()), member), uids[0]
    return RayHits(hit[0], hit[1], hit[2], hit[3], store, uids, store.generations, known.known_grids, places)


def _boxes(store: Store, side: Side | None, count: int) -> np.ndarray:
    """The edges of each end's body box, in shape (count, 4); NaN for a point."""
    if side is None:
        return np.broadcast_to(np.nan, (count, 4))
    edges = side.gather(store.resource(Geometry).bounds, np.empty((4, 0), np.float32), 1)
    return np.broadcast_to(edges.T.astype(float), (count, 4))
