"""Tilesets as sprites: one for a sheet, and one for each tile of a collection of images."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from ecs_sprites.assets.action import Action
from ecs_sprites.assets.cutting import crop, whole_frame
from ecs_sprites.assets.files import Location, in_file, resolve, warn
from ecs_sprites.assets.sprite import Frame, SpriteDef
from ecs_sprites.assets.tiled import schema
from ecs_sprites.assets.tiled.documents import Images, properties_of, read_document
from ecs_sprites.assets.tiled.model import ANIMATION, ID_MASK, Tile
from ecs_sprites.errors import FileError, under_key
from ecs_sprites.limiting import limits


class Tilesets:
    """All the tiles that one map can show."""

    def __init__(self, images: Images) -> None:
        self.sprites: list[SpriteDef] = []
        self.tiles: dict[int, Tile] = {}
        self.files = 0
        self._images = images
        self._first_ids: dict[str, int] = {}
        self._frames = 0

    def add(self, link: Mapping[str, Any], owner: Location, below: int = ID_MASK + 1) -> None:
        """Add a tileset that is in the file `owner`, or that it names. Its ids end before `below`."""
        if "source" not in link:
            self._read(dict(link), owner, link["firstgid"], below)
            return
        file = resolve(owner.parent, link["source"])
        self.count_file()
        self._first_ids.setdefault(os.path.realpath(str(file)), link["firstgid"])
        with in_file(file):
            self._read(read_document(file, "tileset"), file, link["firstgid"], below)

    def first_id(self, source: str, owner: Location) -> int:
        """The first id of the tileset that a template names, which is added if the map does not list it."""
        key = os.path.realpath(str(resolve(owner.parent, source)))
        if key not in self._first_ids:
            self.add({"source": source, "firstgid": max(self.tiles, default=0) + 1}, owner)
        return self._first_ids[key]

    def count_file(self) -> None:
        """Count one more tileset or template against the limit."""
        self.files += 1
        limits.check("includes", self.files, "tilesets and templates in one map")

    def _read(self, raw: dict[str, Any], file: Location, first: int, below: int) -> None:
        if isinstance(raw.get("tiles"), dict) or "tileproperties" in raw:
            raise FileError("is in the JSON format from before Tiled 1.2; save it again with a newer Tiled")
        schema.TILESET.check(raw)
        raw_tiles = {tile["id"]: tile for tile in raw.get("tiles", ())}
        name = raw.get("name") or file.stem
        is_sheet = bool(raw.get("image"))
        frames = self._cut(raw, file) if is_sheet else self._collect(raw, raw_tiles, file)
        offset = raw.get("tileoffset", {"x": 0, "y": 0})
        shared = properties_of(raw)
        inherited: dict[str, Any] = {key: shared[key] for key in ("solid", "one_way") if key in shared}
        actions = {}
        for number, frame in frames.items():
            if first + number >= below:
                continue
            raw_tile = raw_tiles.get(number, {})
            with under_key(f"tile {number}"):
                steps = _steps(raw_tile.get("animation", []), frames)
                self._count(len(steps))
                properties = inherited | properties_of(raw_tile)
            place = (len(self.sprites), number if is_sheet else 0)
            if not is_sheet:
                shown = list(dict.fromkeys([number, *(step["tileid"] for step in steps)]))
                own = (
                    {ANIMATION.format(0): _action(steps, {n: i for i, n in enumerate(shown)})}
                    if steps
                    else {}
                )
                self._add_sprite(f"{name}/{number}", [frames[each] for each in shown], own)
            elif steps:
                actions[ANIMATION.format(number)] = _action(steps, range(len(frames)))
            self.tiles[first + number] = Tile(
                *place,
                frame.size,
                (offset["x"], offset["y"]),
                schema.ALIGNMENTS[raw.get("objectalignment", "unspecified")],
                fills_cell=raw.get("tilerendersize") == "grid",
                keeps_aspect=raw.get("fillmode") == "preserve-aspect-fit",
                animated=bool(steps),
                has_shapes="objectgroup" in raw_tile,
                kind=raw_tile.get("class", raw_tile.get("type", "")),
                properties=properties,
            )
        if is_sheet:
            self._add_sprite(name, list(frames.values()), actions)

    def _add_sprite(self, name: str, frames: list[Frame], actions: dict[str, Action]) -> None:
        self.sprites.append(SpriteDef(tuple(frames), actions, name, anchor="bottom-left"))

    def _count(self, tiles: int) -> None:
        self._frames += tiles
        limits.check("frames", self._frames, "tiles and their frames in the map's tilesets")

    def _cut(self, tileset: Any, file: Location) -> dict[int, Frame]:
        source, width, height = tileset["image"], tileset["tilewidth"], tileset["tileheight"]
        pixels = self._images.get(file.parent, source, tileset.get("transparentcolor"))
        margin, gap = tileset.get("margin", 0), tileset.get("spacing", 0)
        if not (width and height):
            raise FileError(f"tiles cannot be {width}x{height} pixels")
        across, down = width + gap, height + gap
        fitting, rows = (pixels.shape[1] - margin + gap) // across, (pixels.shape[0] - margin + gap) // down
        columns = tileset.get("columns") or max(fitting, 1)
        crop(
            pixels, (margin + (columns - 1) * across, margin, width, height), f"column {columns - 1} of tiles"
        )
        if columns != fitting:
            warn(file, f"{source} has room for {fitting} columns of tiles; the tileset's {columns} are used")
        self._count(columns * rows)
        corners = (
            (margin + column * across, margin + row * down)
            for row in range(rows)
            for column in range(columns)
        )
        return {
            n: whole_frame(str(n), pixels[y : y + height, x : x + width]) for n, (x, y) in enumerate(corners)
        }

    def _collect(self, tileset: Any, raw_tiles: Mapping[int, Any], file: Location) -> dict[int, Frame]:
        self._count(len(raw_tiles))
        frames = {}
        for number, raw in sorted(raw_tiles.items()):
            if raw.get("image"):
                with under_key(f"tile {number}"):
                    color = raw.get("transparentcolor") or tileset.get("transparentcolor")
                    frames[number] = whole_frame(
                        str(number), _part(self._images.get(file.parent, raw["image"], color), raw)
                    )
        return frames


def _part(pixels: np.ndarray, raw: Mapping[str, Any]) -> np.ndarray:
    size = (raw.get("width") or pixels.shape[1], raw.get("height") or pixels.shape[0])
    return crop(pixels, (raw.get("x", 0), raw.get("y", 0), *size), "the tile")


def _steps(animation: list[Any], frames: Mapping[int, Frame]) -> list[Any]:
    for index, step in enumerate(animation):
        if step["tileid"] not in frames:
            raise FileError(f"its animation shows tile {step['tileid']}, which the tileset does not have")
        if step["duration"] == 0:  # Tiled stays on such a frame for good
            return animation[: index + 1]
    return animation


def _action(steps: list[Any], frame_of: Any) -> Action:
    return Action(
        [frame_of[step["tileid"]] for step in steps],
        durations=[max(step["duration"], 1) / 1000 for step in steps],
        mode="loop" if steps[-1]["duration"] else "once",
    )
