"""A whole map, from its file to a flat list of layers."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ecs_sprites.assets.budget import one_load, spend
from ecs_sprites.assets.files import Location, in_file, warn
from ecs_sprites.assets.tiled import cells, schema
from ecs_sprites.assets.tiled.documents import color_of, read_document
from ecs_sprites.assets.tiled.layout import ORIENTATIONS, CellLayout
from ecs_sprites.assets.tiled.model import ID_MASK, Map, TiledLayer
from ecs_sprites.assets.tiled.objects import ObjectReader
from ecs_sprites.assets.tiled.properties import Classes
from ecs_sprites.assets.tiled.tilesets import SOLIDITY, Tilesets
from ecs_sprites.errors import FileError, under_key
from ecs_sprites.limiting import limits

_TILE_BYTES = 80
_INHERITED = (*SOLIDITY, "y_sort")
_BLENDS = {"normal": "alpha", "add": "additive", "multiply": "multiply", "screen": "screen"}
Area = tuple[int, int, int, int]


def read_map(file: Location) -> Map:
    """Read a map, saved as XML or JSON, with its tilesets, templates and images."""
    with one_load(), in_file(file):
        raw = read_document(file, "map")
        if raw.get("orientation", "orthogonal") not in ORIENTATIONS:
            raise FileError(f"{raw['orientation']} maps are not supported, only {', '.join(ORIENTATIONS)}")
        schema.MAP.check(raw)
        return _MapReader(file, raw).read()


def _layout(raw: Mapping[str, Any]) -> CellLayout:
    size, orientation = (raw["tilewidth"], raw["tileheight"]), raw.get("orientation", "orthogonal")
    if orientation in ("orthogonal", "isometric"):
        return CellLayout(size, orientation, rows=raw["height"] if orientation == "isometric" else 0)
    axis = int(raw.get("staggeraxis") != "x")
    side = raw.get("hexsidelength", 0) if orientation == "hexagonal" else 0
    layout = CellLayout(size, orientation, 0, axis, raw.get("staggerindex") == "even", side)
    if not layout.is_sound:
        raise FileError(f"{orientation} cells cannot be {size[0]}x{size[1]} pixels with sides of {side}")
    return layout


class _MapReader:
    def __init__(self, file: Location, raw: Mapping[str, Any]) -> None:
        self.file, self.raw = file, raw
        self.classes, self.layout = Classes(file), _layout(raw)
        self.tilesets = Tilesets(self.classes, self.layout)
        self.objects = ObjectReader(self.tilesets, self.classes)

    def read(self) -> Map:
        raw = self.raw
        leaves = list(self._flatten(raw["layers"], TiledLayer()))
        area, pieces = self._measure(leaves)
        self.tilesets.add_all(raw.get("tilesets", ()), self.file)
        ids = np.array([0, *self.tilesets.tiles], np.uint32)
        for (layer, fields), chunks in zip(leaves, pieces, strict=True):
            with under_key(f"layer {layer.name!r}"):
                if layer.kind == "tiles":
                    self._fill(layer, fields, chunks, area, ids)
                elif layer.kind == "objects":
                    self._add_objects(layer, fields)
                elif fields.get("image"):
                    self._add_image(layer, fields)
        shaped = [number for number in self.tilesets.collisions if number in self.tilesets.tiles]
        shapes = {number: self.objects.shapes_of(number) for number in shaped}
        if causes := [cause for _, cause in self.tilesets.flaws]:
            more = f"; and {len(causes) - 3:,} more" if len(causes) > 3 else ""
            warn(self.file, f"left out, as nothing in the map shows it: {'; '.join(causes[:3])}{more}")
        return Map(
            self.layout,
            area,
            raw.get("renderorder", "right-down"),
            (raw.get("parallaxoriginx", 0), raw.get("parallaxoriginy", 0)),
            color_of(raw.get("backgroundcolor")),
            self.classes.of(raw, "map", self.file),
            self.tilesets.sprites,
            self.tilesets.tiles,
            shapes,
            [layer for layer, *_ in leaves],
        )

    def _flatten(self, siblings: list[Any], group: TiledLayer) -> Iterator[tuple[TiledLayer, Any]]:
        for raw in siblings:
            with under_key(f"layer {raw.get('name', '')!r}"):
                schema.LAYER.check(raw)
                layer = self._within(group, raw)
            if raw["type"] == "group":
                layer.groups = (*layer.groups, layer.name)
                yield from self._flatten(raw.get("layers", []), layer)
            else:
                yield layer, raw

    def _within(self, group: TiledLayer, raw: Mapping[str, Any]) -> TiledLayer:
        name, mode = raw.get("name", ""), raw.get("mode", "normal")
        if mode not in _BLENDS and raw["type"] != "group":
            warn(self.file, f"layer {name!r}: the blend mode {mode} is not supported")
        tint = np.divide(color_of(raw.get("tintcolor")) or (255,) * 4, 255) * (1, 1, 1, raw.get("opacity", 1))
        parallax = np.multiply(group.parallax, (raw.get("parallaxx", 1), raw.get("parallaxy", 1)))
        if np.abs(parallax).max() > 1000:
            raise FileError("its parallax factor, with those of its groups, is over 1000")
        inherited = {key: group.properties[key] for key in _INHERITED if key in group.properties}
        # Older files place images by x and y.
        x, y = (raw.get("x", 0), raw.get("y", 0)) if raw["type"] == "imagelayer" else (0, 0)
        return TiledLayer(
            name,
            raw.get("id", 0),
            {"tilelayer": "tiles", "objectgroup": "objects", "imagelayer": "image"}.get(raw["type"], "group"),
            group.groups,
            offset=(group.offset[0] + raw.get("offsetx", x), group.offset[1] + raw.get("offsety", y)),
            parallax=(float(parallax[0]), float(parallax[1])),
            color=tuple((tint * group.color).tolist()),
            visible=group.visible and raw.get("visible", True),
            blend=_BLENDS.get(mode, "alpha"),  # Tiled does not pass a group's mode down
            properties=inherited | self.classes.of(raw, "layer", self.file),
        )

    def _measure(self, leaves: list[Any]) -> tuple[Area, list[Any]]:
        """The map's cells and each layer's chunks, all within the limits before any is unpacked."""
        infinite, pieces = self.raw.get("infinite", False), []
        for layer, raw in leaves:
            with under_key(f"layer {layer.name!r}"):
                pieces.append(cells.chunks_of(raw, infinite) if layer.kind == "tiles" else [])
        rects = [(each["x"], each["y"], each["width"], each["height"]) for own in pieces for each in own]
        declared = sum(width * height for *_, width, height in rects)
        rects += [] if infinite else [(0, 0, self.raw["width"], self.raw["height"])]
        left, top = (min((rect[axis] for rect in rects), default=0) for axis in (0, 1))
        right, bottom = (max((rect[axis] + rect[axis + 2] for rect in rects), default=0) for axis in (0, 1))
        width, height = right - left, bottom - top
        count, grids = max(width, 1) * max(height, 1), sum(layer.kind == "tiles" for layer, _ in leaves)
        limits.check("unpacked_bytes", 4 * count, f"bytes in a {width}x{height} layer")
        limits.check("entities", count, f"cells in a {width}x{height} layer")
        limits.check("unpacked_bytes", 4 * max(declared, grids * width * height), "bytes in the map's layers")
        spend(4 * grids * width * height, "the map's layers")
        return (left, top, width, height), pieces

    def _add_objects(self, layer: TiledLayer, raw: Mapping[str, Any]) -> None:
        for each in raw.get("objects", ()):
            with under_key(f"object {each.get('id', '')}".strip()):
                layer.objects.append(self.objects.read(each, self.file, self.layout))
        layer.is_top_down = raw.get("draworder", "topdown") == "topdown"
        if layer.is_top_down:
            layer.objects.sort(key=lambda each: each.position[1])

    def _add_image(self, layer: TiledLayer, raw: Mapping[str, Any]) -> None:
        layer.repeat = (raw.get("repeatx", False), raw.get("repeaty", False))
        try:
            layer.image = self.tilesets.image(self.file.parent, raw["image"], raw.get("transparentcolor"))
        except FileError as error:
            if layer.visible:
                raise
            warn(self.file, f"the hidden layer {layer.name!r} is left empty: {error}")

    def _fill(self, layer: TiledLayer, raw: Any, chunks: list[Any], area: Area, ids: np.ndarray) -> None:
        left, top, width, height = area
        grid = np.zeros((height, width), np.uint32)
        for chunk in chunks:
            x, y = chunk["x"] - left, chunk["y"] - top
            grid[y : y + chunk["height"], x : x + chunk["width"]] = cells.decode(raw, chunk)
        plain = grid & np.uint32(ID_MASK)
        grid[plain == 0] = 0
        spend(_TILE_BYTES * int(np.count_nonzero(grid)), "the map's tiles")
        unknown = ~np.isin(plain, ids)
        if unknown.any():
            row, column = divmod(int(unknown.argmax()), width)
            cause = self.tilesets.why_missing(int(plain[row, column]))
            raise FileError(f"cell ({column + left}, {row + top}) {cause}")
        layer.grid = grid
