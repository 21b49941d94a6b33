"""Adding a map, from code or from a scene. The reader is loaded when it is first needed."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from ecs_sprites.assets.paths import Location, resolve
from ecs_sprites.ecs import Builder, Entry, Store
from ecs_sprites.errors import LimitError, under_key
from ecs_sprites.plugins.tilemap.tile_map import TileMap
from ecs_sprites.spec import Either, Flag, Keys, ListOf, Number, String

if TYPE_CHECKING:
    from ecs_sprites.plugins.tilemap.building import MapPlan

_NAMES = (String(), ListOf(String()))
MAP_SPEC = Keys(
    {
        "source": String(doc="A Tiled map: a .tmx, .tmj or .json file."),
        "name": String(doc="Its key in world.maps; the file's stem by default."),
        "position": ListOf(Number(-1e9, 1e9), 2, doc="Where the map's (0, 0) goes, in world pixels."),
        "order": Number(
            -32768, 32767, whole=True, doc="The number of its lowest layer; by default, all are below 0."
        ),
        "solid": Either(_NAMES, doc="The layers or groups whose tiles and objects stop bodies."),
        "one_way": Either(_NAMES, doc="The layers or groups that only stop bodies that are falling."),
        "shapes": Flag(doc="Solid tiles stop bodies by their collision shapes; true by default."),
        "spawn": Flag(
            doc="Spawn each object whose class names a template from it, with its properties as keys."
        ),
        "y_sort": Either(_NAMES, doc="The layers or groups that draw sprites with a larger y on top."),
        "background": Flag(
            doc="Fill the map's area with its background colour, if it has one; true by default."
        ),
    },
    required=("source",),
    doc="A Tiled map.",
)


def add_map(store: Store, source: str | os.PathLike[str] | Location, options: Mapping[str, Any]) -> TileMap:
    """`World.add_map`."""
    from ecs_sprites.plugins.tilemap.objects import ObjectPlan

    plan = _plan(store, source, options)
    objects = ObjectPlan(plan)
    record = plan.carry_out()
    objects.carry_out()
    return TileMap(store, record)


def _plan(store: Store, source: str | os.PathLike[str] | Location, options: Mapping[str, Any]) -> MapPlan:
    from ecs_sprites.assets.tiled.reader import read_map
    from ecs_sprites.plugins.tilemap.building import MapPlan

    is_path = isinstance(source, os.PathLike | Location)
    MAP_SPEC.check({"source": "" if is_path else source, **options})
    file = resolve(".", source)
    try:
        return MapPlan(store, read_map(file), file, options)
    except LimitError as error:
        error.file = error.file or str(file)
        raise


def load_maps(build: Builder, entries: list[Entry]) -> None:
    """Add a scene's ``[[maps]]``."""
    for entry in entries:
        keys = dict(entry.values)
        with build.mistakes.noting(entry):
            if "source" in keys:
                with under_key("source"):
                    file = resolve(entry.source.file.parent, keys.pop("source"))
                if not entry.lost:
                    plan = _plan(build.store, file, keys)
                    plan.carry_out()
                    if keys.get("spawn"):
                        build.after_templates.append(partial(_load_objects, build, entry, plan))
                    else:
                        _load_objects(build, entry, plan)
                    continue
        build.is_incomplete = True


def _load_objects(build: Builder, entry: Entry, plan: MapPlan) -> None:
    from ecs_sprites.plugins.tilemap.objects import ObjectPlan

    with build.mistakes.noting(entry):
        ObjectPlan(plan).carry_out()
        return
    build.is_incomplete = True
