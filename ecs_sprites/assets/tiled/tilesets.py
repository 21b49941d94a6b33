"""Tilesets as sprites: one for a sheet, and one for each tile of a collection of images."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from ecs_sprites.assets.action import Action
from ecs_sprites.assets.budget import FRAME_BYTES, spend
from ecs_sprites.assets.cutting import crop, whole_frame
from ecs_sprites.assets.decoding import read_image
from ecs_sprites.assets.files import Location, in_file, resolve, warn
from ecs_sprites.assets.images import keyed
from ecs_sprites.assets.sprite import Frame, SpriteDef
from ecs_sprites.assets.tiled import schema
from ecs_sprites.assets.tiled.documents import color_of, read_document
from ecs_sprites.assets.tiled.layout import CellLayout
from ecs_sprites.assets.tiled.model import ANIMATION, ID_MASK, Tile
from ecs_sprites.assets.tiled.properties import Classes
from ecs_sprites.errors import FileError, InvalidValueError, under_key
from ecs_sprites.limiting import limits

SOLIDITY = ("solid", "one_way", "solid_kind")
"""The properties that a tileset passes on to its tiles, and a group to its layers."""


class Tilesets:
    """All the tiles that one map can show. A flaw is only noted, as the map may never show what has it."""

    def __init__(self, classes: Classes, layout: CellLayout) -> None:
        self.sprites: list[SpriteDef] = []
        self.tiles: dict[int, Tile] = {}
        self.collisions: dict[int, tuple[Any, Location, CellLayout]] = {}
        """Tiles' collision shapes, unchecked, with their file and the grid that they were drawn on."""
        self.flaws: list[tuple[range, str]] = []
        """The ids of tiles that could not be read, and why."""
        self._classes, self._files, self._frames, self._pixels = classes, 0, 0, 0
        self._images: dict[tuple[Location, str | None], np.ndarray] = {}
        self._alignment = schema.ALIGNMENTS["bottom" if layout.orientation == "isometric" else "bottomleft"]
        self._first_ids: dict[str, int] = {}

    def add_all(self, links: Iterable[Mapping[str, Any]], owner: Location) -> None:
        """Add the tilesets that are in the map `owner`, or that it names."""
        sound = []
        for link in links:
            with self._noting(range(0), _label(link)):
                schema.TILESET_LINK.check(link)
                sound.append(link)
        firsts = sorted({link["firstgid"] for link in sound})
        ends = dict(zip(firsts, [*firsts[1:], ID_MASK + 1], strict=False))
        filled = set()  # Tiled gives an empty tileset the same first id as the next
        for link in sorted(sound, key=lambda link: link["firstgid"]):
            ids, sprites = range(link["firstgid"], ends[link["firstgid"]]), len(self.sprites)
            with self._noting(ids, _label(link)):
                self._add(link, owner, ids)
            if len(self.sprites) > sprites:
                if ids in filled:
                    self.flaws.append((ids, f"two tilesets have the first id {ids.start}"))
                    self.tiles = {number: tile for number, tile in self.tiles.items() if number not in ids}
                filled.add(ids)

    def first_id(self, source: str, owner: Location) -> int:
        """The first id of the tileset that a template names, which is added if the map does not list it."""
        key = os.path.realpath(str(resolve(owner.parent, source)))
        if key not in self._first_ids:
            # It must not take ids that the map uses for tiles that could not be read.
            last = max([0, *self.tiles, *(ids.start + limits.frames for ids, _ in self.flaws)])
            self._add({"source": source}, owner, range(last + 1, ID_MASK + 1))
        return self._first_ids[key]

    def why_missing(self, number: int) -> str:
        """The end of a message about something that shows a tile that is not among `tiles`."""
        cause = next((cause for ids, cause in self.flaws if number in ids), None)
        return f"shows tile {number}, which {f'cannot be read: {cause}' if cause else 'no tileset has'}"

    def image(self, folder: Location, source: str, color_key: str | None) -> np.ndarray:
        """The pixels of one of the map's images, with `color_key` made transparent."""
        if source.startswith("data:"):
            raise FileError("has an image embedded in it, which is not supported; save the image as a file")
        if (key := (resolve(folder, source), color_key)) not in self._images:
            pixels = read_image(key[0])
            self._pixels += pixels.size // 4
            limits.check("total_pixels", self._pixels, "pixels in the map's images")
            self._images[key] = pixels if color_key is None else keyed(pixels, color_of(color_key))
        return self._images[key]

    def count_file(self) -> None:
        """Count one more tileset or template against the limit."""
        self._files += 1
        limits.check("includes", self._files, "tilesets and templates in one map")

    @contextmanager
    def _noting(self, ids: range, *key: str) -> Iterator[None]:
        try:
            with under_key(*key):
                yield
        except (FileError, InvalidValueError) as error:
            self.flaws.append((ids, str(error)))

    def _add(self, link: Mapping[str, Any], owner: Location, ids: range) -> None:
        if "source" not in link:
            self._read(link, owner, ids)
            return
        file = resolve(owner.parent, link["source"])
        self.count_file()
        self._first_ids.setdefault(os.path.realpath(str(file)), ids.start)
        with in_file(file):
            self._read(read_document(file, "tileset"), file, ids)

    def _read(self, raw: Mapping[str, Any], file: Location, ids: range) -> None:
        if isinstance(raw.get("tiles"), dict) or "tileproperties" in raw:
            raise FileError("is in the JSON format from before Tiled 1.2; save it again with a newer Tiled")
        schema.TILESET.check(raw)
        name, is_sheet = raw.get("name") or file.stem, bool(raw.get("image"))
        frames = self._cut(raw, file) if is_sheet else {}
        raw_tiles, noted = {}, len(self.flaws)

        def noting(number: Any) -> Any:
            own = ids[number : number + 1] if isinstance(number, int) and number >= 0 else range(0)
            return self._noting(own, f"{file}: tile {number}")

        for raw_tile in raw.get("tiles", ()):
            with noting(raw_tile.get("id")):
                schema.TILE.check(raw_tile)
                raw_tiles[raw_tile["id"]] = raw_tile
                if not is_sheet and raw_tile.get("image"):
                    frames[raw_tile["id"]] = self._own_frame(raw_tile, raw, file)
        flawed = {number for own, _ in self.flaws[noted:] for number in own}
        shared = self._classes.of(raw, "tileset", file)
        inherited = {key: shared[key] for key in SOLIDITY if key in shared}
        offset = raw.get("tileoffset", {"x": 0, "y": 0})
        actions = {}
        for number, frame in sorted(frames.items()):
            if number >= len(ids) or ids[number] in flawed:
                continue
            raw_tile, steps = raw_tiles.get(number, {}), []
            if raw_tile.get("animation"):
                with noting(number):
                    steps = _steps(raw_tile["animation"], frames)
                if not steps:
                    continue
                self._count(len(steps))
            place = (len(self.sprites), number if is_sheet else 0)
            if not is_sheet:
                shown = list(dict.fromkeys([number, *(step["tileid"] for step in steps)]))
                places = {each: index for index, each in enumerate(shown)}
                own = {ANIMATION.format(0): _action(steps, places)} if steps else {}
                self._add_sprite(f"{name}/{number}", [frames[each] for each in shown], own)
            elif steps:
                actions[ANIMATION.format(number)] = _action(steps, range(len(frames)))
            kind = raw_tile.get("class", raw_tile.get("type", ""))
            properties = self._classes.over({}, raw_tile, file)
            if raw_tile.get("objectgroup"):
                self.collisions[ids[number]] = raw_tile["objectgroup"], file, _grid(raw, frame)
            self.tiles[ids[number]] = Tile(
                *place,
                frame.size,
                (offset["x"], offset["y"]),
                schema.ALIGNMENTS.get(raw.get("objectalignment", ""), self._alignment),
                fills_cell=raw.get("tilerendersize") == "grid",
                keeps_aspect=raw.get("fillmode") == "preserve-aspect-fit",
                animated=bool(steps),
                kind=kind,
                properties=inherited | self._classes.defaults(kind, "tile") | properties,
                own_properties=inherited | properties,
            )
        if is_sheet:
            self._add_sprite(name, list(frames.values()), actions)

    def _add_sprite(self, name: str, frames: list[Frame], actions: dict[str, Action]) -> None:
        self.sprites.append(SpriteDef(tuple(frames), actions, name, anchor="bottom-left"))

    def _count(self, tiles: int) -> None:
        self._frames += tiles
        limits.check("frames", self._frames, "tiles and their frames in the map's tilesets")
        spend(2 * FRAME_BYTES * tiles, "the map's tilesets")

    def _cut(self, tileset: Any, file: Location) -> dict[int, Frame]:
        source, width, height = tileset["image"], tileset["tilewidth"], tileset["tileheight"]
        pixels = self.image(file.parent, source, tileset.get("transparentcolor"))
        margin, gap = tileset.get("margin", 0), tileset.get("spacing", 0)
        if not (width and height):
            raise FileError(f"tiles cannot be {width}x{height} pixels")
        across, down = width + gap, height + gap
        fitting, rows = (pixels.shape[1] - margin + gap) // across, (pixels.shape[0] - margin + gap) // down
        columns = tileset.get("columns") or max(fitting, 1)
        last = columns - 1
        crop(pixels, (margin + last * across, margin, width, height), f"column {last} of tiles")
        if columns != fitting:
            warn(file, f"{source} has room for {fitting} columns of tiles; the tileset's {columns} are used")
        self._count(columns * rows)
        corners = ((margin + x * across, margin + y * down) for y in range(rows) for x in range(columns))
        cells = (pixels[y : y + height, x : x + width] for x, y in corners)
        return {number: whole_frame(str(number), cell) for number, cell in enumerate(cells)}

    def _own_frame(self, tile: Mapping[str, Any], tileset: Mapping[str, Any], file: Location) -> Frame:
        self._count(1)
        color = tile.get("transparentcolor") or tileset.get("transparentcolor")
        pixels = self.image(file.parent, tile["image"], color)
        size = (tile.get("width") or pixels.shape[1], tile.get("height") or pixels.shape[0])
        part = crop(pixels, (tile.get("x", 0), tile.get("y", 0), *size), "the tile")
        return whole_frame(str(tile["id"]), part)


def _label(link: Mapping[str, Any]) -> str:
    return f"tileset {link.get('source') or link.get('name', '')!r}"


def _grid(tileset: Mapping[str, Any], frame: Frame) -> CellLayout:
    grid = tileset.get("grid", {})
    if grid.get("orientation") == "isometric" and grid["width"] and grid["height"]:
        return CellLayout((grid["width"], grid["height"]), "isometric", rows=1)
    return CellLayout(frame.size)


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
