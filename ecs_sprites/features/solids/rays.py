"""Rays against solids and entities."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ecs_sprites.core.store import Store
from ecs_sprites.core.vector import Pair
from ecs_sprites.errors import InvalidValueError
from ecs_sprites.features.solids.solids import Solids
from ecs_sprites.features.spatial.sides import Side, points_of
from ecs_sprites.kernels import rays  # type: ignore[attr-defined]
from ecs_sprites.spec import Flag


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
    """The member of `among` that it hit; otherwise None, or -1 in an array."""
    _store: Store = field(repr=False)
    _serials: Any = field(repr=False)
    _lineage: Any = field(repr=False)

    @cached_property
    def entity(self) -> Any:
        """The `Entity` that it hit, solid or of `among`; None for a tile or a miss. Many rays give a list."""
        serials = np.ravel(self._serials).tolist()
        found = [None if n < 0 else self._store.handle(n, lineage=self._lineage) for n in serials]
        return found if np.ndim(self._serials) else found[0]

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
) -> RayHits:
    """`World.raycast`."""
    Flag().check(solids, ("solids",))
    Flag().check(one_way, ("one_way",))
    if among is not None:  # as any search of entities does; asking of solids alone changes nothing
        store.link.sweep()
    (first, source), (last, _) = (
        points_of(store, starts, "starts", float),
        points_of(store, ends, "ends", float),
    )
    if first.ndim == last.ndim == 2 and len(first) != len(last):
        raise InvalidValueError(f"expected one point or {len(first)}, got {len(last)}", key=("ends",))
    is_one = first.ndim == last.ndim == 1
    first, last = (each.reshape(-1, 2) for each in np.broadcast_arrays(first, last))
    if among is None and not (box is None and radius is None and where is True):
        raise InvalidValueError("box, radius and where go with among")
    side = Side(store, [] if among is None else among, "among", where)
    members, owners = side.serials(), np.broadcast_to(-1 if source is None else source.serials(), len(first))
    obstacles = store.resource(Solids).for_kernels() if solids else None
    shapes = None if among is None else side.shapes(box, radius, True)
    when, normal, serials, index = rays.cast(obstacles, shapes, members, first, last, owners, one_way)
    if len(members) and (as_solid := (serials >= 0) & (index < 0)).any():
        order = members.argsort(kind="stable")
        found = order.take(members.searchsorted(serials[as_solid], sorter=order), mode="clip")
        index[as_solid] = np.where(members[found] == serials[as_solid], found, -1)
    index[index >= 0] = side.numbers(index[index >= 0])
    with np.errstate(invalid="ignore", over="ignore"):
        way, is_hit = last - first, when <= 1
        distance = np.where(is_hit, when * np.sqrt(way[:, 0] ** 2 + way[:, 1] ** 2), np.inf)
        point = np.where(is_hit[:, None], first + way * when[:, None], last)
    if not is_one:
        return RayHits(distance, point, normal, index, store, serials, store.lineage)
    one = (distance.item(), Pair(point[0].tolist()), Pair(normal[0].tolist()))
    return RayHits(*one, None if index[0] < 0 else index.item(), store, serials[0], store.lineage)
