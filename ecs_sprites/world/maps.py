"""The part of `World` that holds tile maps."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ecs_sprites.assets.files import Location, resolve
from ecs_sprites.components import Transform
from ecs_sprites.components.body import RESPONSES
from ecs_sprites.components.maps import Maps
from ecs_sprites.errors import InvalidValueError, LimitError, UsageError
from ecs_sprites.spec import Either, Flag, Keys, ListOf, Number, Spec, String
from ecs_sprites.storage.handles import Handle, Row
from ecs_sprites.systems.base import System
from ecs_sprites.systems.solids import ReboundSystem, Solids, SweepSystem
from ecs_sprites.systems.sweep import ONE_WAY, SOLID
from ecs_sprites.world.core import WorldCore
from ecs_sprites.world.tile_map import Named, TileMap, pairs

_NAMES = (String(), ListOf(String()))
MAP_SPEC = Keys(
    {
        "source": String(doc="A Tiled map: a .tmx, .tmj or .json file."),
        "name": String(doc="Its key in world.maps; the file's stem by default."),
        "position": ListOf(Number(-1e9, 1e9), 2, doc="Where the map's (0, 0) goes, in world pixels."),
        "order": Number(
            -32768, 32767, whole=True, doc="The number of its lowest layer; by default, all are below 0."
        ),
        "solid": Either(_NAMES, doc="The layers or groups whose tiles stop bodies."),
        "one_way": Either(_NAMES, doc="The layers or groups whose tiles only stop bodies that are falling."),
        "y_sort": Either(_NAMES, doc="The layers or groups that draw sprites with a larger y on top."),
        "background": Flag(
            doc="Fill the map's area with its background colour, if it has one; true by default."
        ),
    },
    required=("source",),
    doc="A Tiled map.",
)
ENTITY_KEYS: dict[str, Spec] = {
    "collide": String(RESPONSES, doc="What happens when the body box runs into a solid tile."),
}


class Hits(NamedTuple):
    """Which sides ran into a tile in a `World.move`: booleans, or for a group arrays of them."""

    left: Any
    top: Any
    right: Any
    bottom: Any


class MapsPart(WorldCore):
    """Tiled maps, and moving against their solid tiles."""

    _SYSTEMS: tuple[type[System], ...] = (SweepSystem, ReboundSystem)

    @property
    def maps(self) -> Mapping[str, TileMap]:
        """The maps, by name, in the order that they were added."""
        records = self._store.resource(Maps).records
        return Named("map", {record["name"]: TileMap(self._store, record) for record in records})

    def add_map(self, source: str | os.PathLike[str] | Location, **options: Any) -> TileMap:
        """Add an orthogonal Tiled map: its layers, tiles, images and objects. If that fails, none is added.

        `options` are the keys of ``[[maps]]``: `name`, `position`, `order`, `solid`, `one_way`, `y_sort` and
        `background`. It needs the ``tiled`` extra.
        """
        from ecs_sprites.assets.tiled.reader import read_map
        from ecs_sprites.world.map_building import MapPlan

        is_path = isinstance(source, os.PathLike | Location)
        MAP_SPEC.check({"source": "" if is_path else source, **options})
        file = resolve(".", source)
        try:
            plan = MapPlan(self, read_map(file), file, options)
        except LimitError as error:
            error.file = error.file or str(file)
            raise
        return TileMap(self._store, plan.carry_out())

    def solid_at(self, point: Any, *, one_way: bool = False) -> Any:
        """Whether a world point, or each of an array of them, is in a solid tile; or a `one_way` one too."""
        points = pairs(point, "point")
        found = self._store.resource(Solids).at(points.reshape(-1, 2), ONE_WAY if one_way else SOLID)
        return found if points.ndim > 1 else bool(found[0])

    def move(self, target: Any, by: Any) -> Hits:
        """Move an entity or a group `by` so many pixels now, sliding its body box along any solid tiles.

        `by` is x and y, or for a group also a pair for each member.
        """
        if not isinstance(target, Handle):
            raise InvalidValueError(f"expected an entity or a group, got {target!r}", key=("target",))
        if target._store is not self._store:
            raise UsageError(f"{target!r} is in another world")
        target._need(Transform)
        (table, rows), offsets = target._rows(), pairs(by, "by")
        if offsets.shape not in ((2,), (len(rows), 2)) or not (np.abs(offsets) < 1e38).all():
            raise InvalidValueError(f"expected finite pixels of shape (2,) or {(len(rows), 2)}", key=("by",))
        move = np.broadcast_to(offsets, (len(rows), 2)).T.copy()
        _, end, stopped = self._store.resource(Solids).move([(table, rows)], move)
        table.write(Transform.position)[rows] = end.T
        sides = (*(stopped & (move < 0)), *(stopped & (move > 0)))
        return Hits(*(side.item() if isinstance(target, Row) else side for side in sides))
