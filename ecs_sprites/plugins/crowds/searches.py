"""The terrains and searches that are still of use."""

from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

import numpy as np

import ecs_sprites.plugins.crowds.flow as flow
from ecs_sprites.ecs import Resource, Store
from ecs_sprites.plugins.crowds.areas import Costs, areas_of
from ecs_sprites.plugins.solids import CellGrid
from ecs_sprites.plugins.tilemap import map_corners

T = TypeVar("T")
_FEW, _MANY, _NODES = 4, 64, 2**20


class _Recent(Generic[T]):
    """The last few that were asked for; and more of them, while they come to few nodes."""

    def __init__(self, nodes: Callable[[T], int]) -> None:
        self._kept: dict[Hashable, T] = {}
        self._nodes = nodes

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        kept = self._kept
        found = kept[key] = kept.pop(key) if key in kept else make()
        while len(kept) > _MANY or (len(kept) > _FEW and sum(map(self._nodes, kept.values())) > _NODES):
            del kept[next(iter(kept))]
        return found


class Searches(Resource):
    """What all fields share. It is no state: the same question always gets the same answer."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.areas: _Recent[list[flow.Area]] = _Recent(lambda _: _NODES)
        self.terrains: _Recent[flow.Terrain] = _Recent(lambda each: each.nodes)
        self.searches: _Recent[flow.Search] = _Recent(lambda each: each.nodes)


class Cache:
    """What one field used last, which it keeps however much the others ask for."""

    def __init__(self, store: Store) -> None:
        self._store, self._shared = store, store.resource(Searches)
        self._key: Hashable = None
        self._areas: list[flow.Area] = []
        self._terrains: dict[Hashable, flow.Terrain] = {}
        self._searches: dict[flow.Terrain, tuple[bytes, flow.Search]] = {}

    def paths(
        self, grids: list[CellGrid], boxes: np.ndarray, costs: Costs | None, goals: np.ndarray, gap: float
    ) -> flow.Paths:
        """To (n, 2) `goals`, among `grids` and the (n, 4) `boxes` of entities, a `gap` from walls."""
        maps = map_corners(self._store)
        key = (tuple(grid.version for grid in grids), boxes.tobytes(), maps.tobytes(), costs and costs.key)
        if key != self._key:
            self._areas = self._shared.areas.get(key, lambda: areas_of(grids, boxes, maps, costs))
            self._key, self._terrains, self._searches = key, {}, {}
        return flow.Paths(self._areas, goals, gap, self)

    def terrain_for(self, area: flow.Area, rounded: Hashable, width: float, height: float) -> flow.Terrain:
        """For a body of that many pixels, and all whose size is `rounded` to the same."""
        if (key := (area, rounded)) not in self._terrains:
            self._terrains[key] = self._shared.terrains.get(key, lambda: flow.Terrain(area, width, height))
        return self._terrains[key]

    def search_from(self, nodes: flow.Terrain, starts: np.ndarray) -> flow.Search:
        """`starts` has a node and a distance for each goal."""
        key = starts.tobytes()
        if nodes not in self._searches or self._searches[nodes][0] != key:
            found = self._shared.searches.get((nodes, key), lambda: flow.Search(nodes, starts.tolist()))
            self._searches[nodes] = key, found
        return self._searches[nodes][1]
