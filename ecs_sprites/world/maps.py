"""The part of `World` that holds tile maps."""

from __future__ import annotations

from ecs_sprites.components.body import RESPONSES
from ecs_sprites.spec import Either, Flag, ListOf, Number, Spec, Table, Text
from ecs_sprites.world.core import WorldCore

_NAMES = (Text(), ListOf(Text()))
MAP_SPEC = Table(
    {
        "source": Text(doc="A Tiled map: a .tmx, .tmj or .json file."),
        "name": Text(doc="Its key in world.maps; the file's stem by default."),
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
    "collide": Text(RESPONSES, doc="What happens when the body box runs into a solid tile."),
}


class MapsPart(WorldCore):
    """Tiled maps."""
