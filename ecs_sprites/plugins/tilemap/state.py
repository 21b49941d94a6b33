"""What maps add to loading, and what they need of their groups."""

from typing import Any

import numpy as np

from ecs_sprites.ecs import Match, Store, Table, Templates, by_value, leaves_of, qualified_name
from ecs_sprites.errors import UsageError
from ecs_sprites.plugins.animation import Animator
from ecs_sprites.plugins.tilemap.placing import tile_rows
from ecs_sprites.plugins.tilemap.records import Maps, TileCell, tile_layers
from ecs_sprites.stage.display import DisplayState
from ecs_sprites.stage.sprite import GONE, SPRITE, Layers, Library, Renumbering, SpriteRef
from ecs_sprites.stage.transform import Transform


def disown_layers(store: Store, defined: dict[str, Any]) -> None:
    """A map is state, with its layers: a load brings the saved ones."""
    own = {name for record in store.resource(Maps).records for name in record["own_layers"]}
    defined[Layers.state_key] = [each for each in defined[Layers.state_key] if each[0] not in own]


def match_tiles(store: Store, match: Match) -> None:
    """Give each tile its picture's new number. One that is gone, and in no cell, is taken out."""
    numbers, records = match.saved.resource(Renumbering), []
    for record in match.saved.resource(Maps).records:
        tiles, grids = record["tiles"], [layer["grid"] for layer in tile_layers(record)]
        old = tiles["sprite"][1:], tiles["frame"][1:]
        sprites, frames = np.append(0, numbers.sprites[old[0]]), np.append(0, numbers.frames_of(*old))
        if (frames == GONE).any():
            used = np.unique(np.concatenate([[0], *(tile_rows(record, grid).ravel() for grid in grids)]))[1:]
            numbers.require(match, tiles["sprite"][used], tiles["frame"][used])
        tiles = {**tiles, "sprite": sprites.astype(np.int32), "frame": frames.astype(np.int32)}
        records.append({**record, "tiles": {key: each[frames != GONE] for key, each in tiles.items()}})
        if (outlines := records[-1].pop("outlines", None)) is not None:
            rows, is_kept = outlines[:, 0].astype(np.intp), frames != GONE
            if is_kept[rows].any():
                records[-1]["outlines"] = np.c_[is_kept.cumsum()[rows] - 1, outlines[:, 1:]][is_kept[rows]]
    match.states[Maps.state_key] = records or None


def refuse_removal(store: Store, table: Table, component: type) -> None:
    """Setting a tile needs these."""
    if component in (TileCell, Transform, SpriteRef, Animator) and TileCell in table.components:
        name = component.__name__
        raise UsageError(f"{store.handle(table.uid or 0)!r} holds a map's tiles, which need {name}")


def sprites_in_use(store: Store) -> set[str]:
    """The names of the sprites that a row, a tile, the cursor, a group's later members or a template has."""
    columns = [table.read(SPRITE) for table in store.tables_with(SpriteRef)]
    columns += [record["tiles"]["sprite"][1:] for record in store.resource(Maps).records]
    names = store.resource(Library).names
    used = {names[number] for column in columns for number, _ in by_value(column)}
    options = [table.template.get(qualified_name(SpriteRef), {}) for table in store.groups.values()]
    options += [*store.resource(Templates).named.values()]
    options += [{"sprite": store.resource(DisplayState).values["cursor"]}]
    named = {x for each in options for x in leaves_of(each.get("sprite")) if isinstance(x, str)}
    return used | (named & store.resource(Library).ids.keys())
