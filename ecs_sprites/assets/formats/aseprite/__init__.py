"""Aseprite's own files, ``.aseprite`` and ``.ase``: each frame's cels, flattened into one picture."""

import math
from collections.abc import Sequence
from typing import cast

import numpy as np

from ecs_sprites.assets.budget import afford, spend
from ecs_sprites.assets.files import Cursor, inflate, warn
from ecs_sprites.assets.formats.aseprite import parse
from ecs_sprites.assets.formats.aseprite.blend import BLEND_MODES, draw
from ecs_sprites.assets.formats.aseprite.parse import Bitmap, Cel, Document, Tileset
from ecs_sprites.assets.formats.tags import tagged_actions, with_slices
from ecs_sprites.assets.images import check_size
from ecs_sprites.assets.paths import Location
from ecs_sprites.assets.picking import LayerChoice
from ecs_sprites.assets.sprite import Frame, SpriteDef
from ecs_sprites.errors import FileError
from ecs_sprites.limiting import limits

Patch = tuple[np.ndarray, tuple[int, int]]
"""RGBA pixels, and where on the canvas their top left corner is."""

_Stack = dict[int, "Cel | _Stack"]
"""The cels and groups that are drawn onto one surface, each under its layer's place."""
_NOTHING: Patch = (np.zeros((0, 0, 4), np.uint8), (0, 0))


def read(data: bytes, file: Location, layers: LayerChoice) -> SpriteDef:
    """Flatten each frame's layers, and read the tags and slices."""
    document = Document(data)
    across, down = document.pixel_ratio
    if across and down and across != down:
        warn(file, f"its pixel ratio of {across}:{down} is not applied; give entities that scale")
    compositor = _Compositor(document, _shown(document, layers))
    frames = []
    for number, (cels, palette, seconds) in enumerate(document.frames):
        pixels, offset = compositor.flatten(cels, palette)
        name = f"{file.stem}_{number}" if len(document.frames) > 1 else file.stem
        frames.append(Frame(name, pixels, document.size, offset, duration=seconds))
    span = range(len(frames))
    actions = tagged_actions(frames, ((tag, span) for tag in document.tags))
    return with_slices(frames, actions, file.stem, document.slices, [span])


def _shown(document: Document, choice: LayerChoice) -> list[bool]:
    """For each layer, whether it is drawn: one that is asked for is, even if hidden."""
    shown: list[bool] = []
    for layer in document.layers:
        inherited = choice.wanted is None if layer.parent is None else shown[layer.parent]
        is_shown = choice.asks_for(layer.name, layer.path) or (inherited and layer.flags & parse.VISIBLE)
        shown.append(bool(is_shown) and not layer.flags & parse.REFERENCE)
    return shown


class _Compositor:
    """Flattens the frames of one document, drawing only the layers that are `shown`."""

    def __init__(self, document: Document, shown: Sequence[bool]) -> None:
        self._document, self._shown = document, shown
        self._unpacked, self._unpacked_bytes = dict[Bitmap, np.ndarray](), 0
        self._flattened: dict[tuple[bytes, tuple[Cel, ...]], Patch] = {}

    def flatten(self, by_layer: dict[int, Cel], palette: bytes) -> Patch:
        """The part of the canvas that a frame's cels cover."""
        key = palette, tuple(cel for cel in by_layer.values() if self._shown[cel.layer])
        if key not in self._flattened:
            root: _Stack = {}
            for cel in key[1]:
                self._stack_for(cel.layer, root)[cel.layer] = cel
            self._flattened[key] = self._flatten_stack(root, palette)
            spend(self._flattened[key][0].size, "the frames")
        return self._flattened[key]

    def _stack_for(self, layer: int, root: _Stack) -> _Stack:
        parent = self._document.layers[layer].parent
        if parent is None or not self._document.groups_blend:
            return root
        return cast(_Stack, self._stack_for(parent, root).setdefault(parent, {}))

    def _flatten_stack(self, stack: _Stack, palette: bytes) -> Patch:
        def order(number: int) -> tuple[int, int]:
            z_index = item.z_index if isinstance(item := stack[number], Cel) else 0
            return (number + z_index, z_index)

        left, top, right, bottom = self._bounds(stack)
        if left >= right or top >= bottom:
            return _NOTHING
        afford(self._unpacked_bytes + 8 * (bottom - top) * (right - left), "the frames")
        canvas = np.zeros((bottom - top, right - left, 4), np.uint8)
        for number in sorted(stack, key=order):
            item, layer = stack[number], self._document.layers[number]
            if layer.blend_mode >= len(BLEND_MODES):
                raise FileError(f"layer {layer.name!r} has blend mode {layer.blend_mode}, which is unknown")
            if isinstance(item, Cel):
                (pixels, (x, y)), opacity = self._patch(item, palette), item.opacity
            else:
                (pixels, (x, y)), opacity = self._flatten_stack(item, palette), 255
            if pixels.size:
                area = canvas[y - top :, x - left :][: pixels.shape[0], : pixels.shape[1]]
                draw(area, pixels, BLEND_MODES[layer.blend_mode], opacity, layer.opacity)
        return canvas, (left, top)

    def _bounds(self, item: Cel | _Stack) -> tuple[int, int, int, int]:
        """Left, top, right and bottom on the canvas, clipped to it."""
        width, height = self._document.size
        if isinstance(item, dict):
            boxes = [box for box in map(self._bounds, item.values()) if box[0] < box[2] and box[1] < box[3]]
            lefts, tops, rights, bottoms = zip(*boxes or [(0, 0, 0, 0)], strict=True)
            return min(lefts), min(tops), max(rights), max(bottoms)
        tileset = self._tileset(item) if item.picture.tile_masks else None
        right = item.x + item.picture.width * (tileset.tiles.width if tileset else 1)
        bottom = item.y + item.picture.height * (tileset.height if tileset else 1)
        return max(item.x, 0), max(item.y, 0), min(right, width), min(bottom, height)

    def _tileset(self, cel: Cel) -> Tileset:
        layer = self._document.layers[cel.layer]
        if layer.tileset not in self._document.tilesets:
            raise FileError(f"is damaged: layer {layer.name!r} has tiles, but no tileset")
        return self._document.tilesets[layer.tileset]

    def _patch(self, cel: Cel, palette: bytes) -> Patch:
        left, top, right, bottom = self._bounds(cel)
        if left >= right or top >= bottom:
            return _NOTHING
        rows, columns = slice(top - cel.y, bottom - cel.y), slice(left - cel.x, right - cel.x)
        if cel.picture.tile_masks:
            stored, filled = self._tiled(cel, rows, columns)
            return self._rgba(stored, cel, palette) * filled[..., None], (left, top)
        return self._rgba(self._unpack(cel.picture)[rows, columns], cel, palette), (left, top)

    def _tiled(self, cel: Cel, rows: slice, columns: slice) -> tuple[np.ndarray, np.ndarray]:
        """The stored pixels of part of a tilemap, and which of them have a tile."""
        bitmap, height, zero_is_empty = self._tileset(cel)
        width, count = bitmap.width, bitmap.height // height
        afford(40 * (rows.stop - rows.start) * (columns.stop - columns.start), "a tilemap")
        tiles, grid = self._unpack(bitmap), self._unpack(cel.picture)
        row, y = np.divmod(np.arange(rows.start, rows.stop, dtype=np.int32)[:, None], height)
        column, x = np.divmod(np.arange(columns.start, columns.stop, dtype=np.int32), width)
        codes = grid.view(f"<u{grid.shape[2]}")[row, column, 0].astype(np.uint32)
        id_mask, *flip_masks = cel.picture.tile_masks
        ids = (codes & id_mask) // max(id_mask & -id_mask, 1)
        flip_x, flip_y, diagonal = ((codes & mask) != 0 for mask in flip_masks)
        x, y = np.where(flip_x, width - 1 - x, x), np.where(flip_y, height - 1 - y, y)
        x, y = np.where(diagonal, y, x), np.where(diagonal, x, y)
        filled = (ids < count) & (ids >= zero_is_empty) & (x < width) & (y < height)
        stored = np.zeros((*filled.shape, bitmap.depth), np.uint8)
        stored[filled] = tiles[ids[filled].astype(np.int64) * height + y[filled], x[filled]]
        return stored, filled

    def _unpack(self, bitmap: Bitmap) -> np.ndarray:
        if bitmap not in self._unpacked:
            what, shape = f"the {bitmap.what}", (bitmap.height, bitmap.width, bitmap.depth)
            if bitmap.data is None:
                raise FileError(f"{what} is in an external file, which is not supported")
            check_size(bitmap.width, bitmap.height, bitmap.what)
            self._unpacked_bytes += (size := math.prod(shape))
            limits.check("unpacked_bytes", self._unpacked_bytes, "bytes in the cels")
            afford(self._unpacked_bytes, "the cels")
            data = inflate(bitmap.data, size, what) if bitmap.compressed else Cursor(bitmap.data).take(size)
            self._unpacked[bitmap] = np.frombuffer(data, np.uint8).reshape(shape)
        return self._unpacked[bitmap]

    def _rgba(self, stored: np.ndarray, cel: Cel, palette: bytes) -> np.ndarray:
        if stored.shape[2] == 4:
            return stored
        if stored.shape[2] == 2:
            return stored[..., [0, 0, 0, 1]]
        colors = np.frombuffer(palette, np.uint8).reshape(256, 4).copy()
        if not self._document.layers[cel.layer].flags & parse.BACKGROUND:
            colors[self._document.transparent_index] = 0
        return colors[stored[..., 0]]
