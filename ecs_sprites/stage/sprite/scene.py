"""A scene's layers and sprites, with a cache that lets several scenes share them."""

from __future__ import annotations

import os
from collections.abc import Mapping, MutableMapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ecs_sprites.assets.sprite import Frame, SpriteDef
from ecs_sprites.ecs import Builder, EntityRules, Entry, Mistakes
from ecs_sprites.errors import EcsSpritesError
from ecs_sprites.stage.sprite.component import SpriteRef
from ecs_sprites.stage.sprite.layers import Layers
from ecs_sprites.stage.sprite.library import Library
from ecs_sprites.stage.sprite.palettes import Palettes

if TYPE_CHECKING:
    from ecs_sprites.assets.files import Location

STAND_IN = SpriteDef((Frame("", np.zeros((1, 1, 4), np.uint8), (1, 1)),))
"""Takes the name of a sprite that could not be loaded, so that what uses it can still be checked."""
_RETRIES = 20


def load_layers(build: Builder, entries: dict[str, Entry]) -> None:
    """Add ``[layers]``."""
    for name, entry in entries.items():
        with build.naming("layer", name, entry):
            build.store.resource(Layers).add(name, **entry.values)


def load_palettes(build: Builder, entries: dict[str, Entry]) -> None:
    """Add ``[palettes]``."""
    for name, entry in entries.items():
        with build.naming("palette", name, entry):
            build.store.resource(Palettes).add(name, entry.values)


def load_sprites(build: Builder, entries: dict[str, Entry]) -> None:
    """Add ``[sprites]``."""
    for name, entry in entries.items():
        sprite = _load(entry, build.mistakes, build.cache)
        with build.naming("sprite", name, entry):
            build.store.resource(Library).add(name, sprite)
        if sprite is STAND_IN:
            build.broken.add(("sprite", name))


class SpriteRules(EntityRules):
    """How a sprite looks cannot be judged without the sprite."""

    needs, stands_for = (("sprite", SpriteRef),), (("shape", "sprite"),)

    def for_trial(self, values: dict[str, Any]) -> dict[str, Any]:
        return {"size": 1, **values} if "shape" in values else values


def _load(entry: Entry, mistakes: Mistakes, cache: MutableMapping[Any, Any]) -> SpriteDef:
    """The sprite that a ``[sprites.NAME]`` table describes; `STAND_IN` if it has mistakes."""
    from ecs_sprites.assets.loader import load_sprite_from

    folder, options = entry.source.file.parent, dict(entry.values)
    if entry.lost:
        # What its other keys mean may depend on the lost ones, but a missing file is missing anyway.
        options = {"source": options["source"]} if "source" in options else {}
        if not options:
            return STAND_IN
    key = repr(_with_whole_paths(folder, options))
    flawed = bool(entry.lost)
    for _ in range(_RETRIES):
        try:
            if flawed:
                load_sprite_from(folder, options.get("source"), options)
                break
            if key not in cache:
                cache[key] = sprite = load_sprite_from(folder, options.get("source"), options)
                return sprite
            return cache[key]
        except EcsSpritesError as error:
            at = error.key
            if not flawed or at[:1] in (("source",), ("actions",)):
                mistakes.add(entry, error)
            if len(at) < 2 or at[0] != "actions":
                break
            flawed = True  # go on to the other actions
            options["actions"] = {name: each for name, each in options["actions"].items() if name != at[1]}
    return STAND_IN


def _with_whole_paths(folder: Location, table: Mapping[str, Any]) -> list[tuple[str, Any]]:
    """The options of a sprite or of an action, the same whichever folder they were written in."""

    def whole(written: Any) -> Any:
        if isinstance(written, list):
            return [whole(each) for each in written]
        return os.path.realpath(os.path.join(str(folder), written.replace("\\", "/").replace("\0", "?")))

    options = dict(table)
    for key in ("source", "parts"):
        if key in options and (key == "source" or isinstance(options[key], str)):
            options[key] = whole(options[key])
    if "actions" in options:
        options["actions"] = {
            name: _with_whole_paths(folder, each) for name, each in table["actions"].items()
        }
    return sorted(options.items())
