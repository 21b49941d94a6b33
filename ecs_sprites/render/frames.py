"""The frame table: for each frame of each sprite, its box, its anchor and where its texels are kept."""

from __future__ import annotations

from typing import Any, Protocol

import numpy as np
from PIL import Image

from ecs_sprites.assets.sprite import Frame
from ecs_sprites.core.growing import extended
from ecs_sprites.features.canvas.canvas import CANVAS, Box, Canvases, Surface
from ecs_sprites.features.sprite.layers import Layer
from ecs_sprites.render.extract.extractor import Extractor


class Texels(Protocol):
    """Where a back end keeps *cells*: a frame's premultiplied pixels, trimmed, with a border of one pixel.

    The border repeats the edge where that is the frame's own, and is clear where a margin was trimmed off.
    So a cell filters exactly as the whole frame would.
    """

    def add(self, cell: np.ndarray, merge: bool) -> tuple[Any, tuple[float, float, float, float]]:
        """Keep `cell`, once for equal ones if `merge`. Return a handle, and four numbers that locate it."""

    def repaint(self, handle: Any, x: int, y: int, patch: np.ndarray) -> None:
        """Replace the part of a cell that starts at `x`, `y`."""


class FrameTable:
    """Grows with a world's sprites; nothing that is in it moves."""

    def __init__(self, texels: Texels) -> None:
        self.texels = texels
        self.frames = np.zeros((1, 3, 4))
        """Each frame's trimmed left, top, right, bottom; its anchor and size; and its cell's place."""
        self.sprites = np.zeros((1, 4))
        """By `slot`, each sprite's first frame, last frame, and 1 if it is filtered linearly."""
        self.slots: list[int] = []
        """The rows of `sprites` in the order that they were filled."""
        self.any_linear = False
        self.layers = np.array([[1.0, 1, 0, 0]])
        """From `lowest_layer` up: parallax in x and y, and 1 if fixed to the screen. Both ends are plain."""
        self.lowest_layer = 0
        self.revision = 0
        """Rises when any of those arrays changes."""
        self._counts = (0, 0)
        self._named_layers: dict[int, Layer] = {}
        self._canvases: dict[Surface, tuple[Any, int]] = {}

    def sync(self, scene: Extractor) -> None:
        """Take in new sprites, layers and paint."""
        if self._counts != (len(scene.library.sprites), len(scene.extras)):
            self._add_sprites(scene)
        if self._named_layers is not scene.layers:
            self._set_layers(scene.layers)
        for surface, (handle, revision) in self._canvases.items():
            if surface.revision != revision:
                for box in surface.changes_since(revision):
                    self._repaint(handle, surface.pixels, box)
                self._canvases[surface] = (handle, surface.revision)

    def _add_sprites(self, scene: Extractor) -> None:
        library, (known, known_extras) = scene.library, self._counts
        added = [(number, library.sprites[number]) for number in range(known, len(library.sprites))]
        added += [(-1 - index, scene.extras[index]) for index in range(known_extras, len(scene.extras))]
        more = 2 * max(len(library.sprites), len(scene.extras)) + 1 - len(self.sprites)
        self.sprites = sprites = extended(self.sprites, np.zeros((max(more, 0), 4)))
        frames = np.zeros((sum(len(sprite.frames) for _, sprite in added), 3, 4))
        cells: list[tuple[int, np.ndarray, Surface | None]] = []
        start = 0
        for number, sprite in added:
            first = len(self.frames) + start
            sprites[slot(number), :3] = first, first + len(sprite.frames) - 1, sprite.filter == "linear"
            self.slots.append(slot(number))
            self.any_linear |= sprite.filter == "linear"
            is_canvas = sprite.name == CANVAS and number >= 0
            surface = scene.store.resource(Canvases).surface(library.names[number]) if is_canvas else None
            for index, frame in enumerate(sprite.frames):
                box, cell = _trimmed(frame) if surface is None else _whole(surface.pixels)
                frames[start + index, :2] = box, (*sprite.anchor_of(index), *frame.size)
                cells.append((start + index, cell, surface))
            start += len(sprite.frames)
        for row, cell, surface in sorted(cells, key=lambda each: (-max(each[1].shape[:2]), -each[1].size)):
            handle, frames[row, 2] = self.texels.add(cell, merge=surface is None)
            if surface is not None:
                self._canvases[surface] = (handle, surface.revision)
        self.frames = extended(self.frames, frames)
        self._counts = (len(library.sprites), len(scene.extras))
        self.revision += 1

    def _set_layers(self, named: dict[int, Layer]) -> None:
        special = {order: layer for order, layer in named.items() if layer.screen or layer.parallax != (1, 1)}
        self.lowest_layer = min(special, default=1) - 1
        self.layers = np.tile([1.0, 1, 0, 0], (max(special, default=-1) + 2 - self.lowest_layer, 1))
        for order, layer in special.items():
            self.layers[order - self.lowest_layer] = (0, 0, 1, 0) if layer.screen else (*layer.parallax, 0, 0)
        self._named_layers = named
        self.revision += 1

    def _repaint(self, handle: Any, pixels: np.ndarray, box: Box) -> None:
        left, top, right, bottom = box
        height, width = pixels.shape[:2]
        border = ((int(top == 0), int(bottom == height)), (int(left == 0), int(right == width)), (0, 0))
        patch = np.asarray(Image.fromarray(pixels[top:bottom, left:right]).convert("RGBa"))
        patch = np.pad(patch, border, mode="edge") if np.any(border) else patch
        self.texels.repaint(handle, left + 1 - border[1][0], top + 1 - border[0][0], patch)


def slot(number: Any) -> Any:
    """A sprite's row in `FrameTable.sprites`: even for the library's, odd for extras."""
    return (number << 1) ^ (number >> 31)


def _whole(pixels: np.ndarray) -> tuple[Box, np.ndarray]:
    box = (0, 0, pixels.shape[1], pixels.shape[0])
    return box, _cell(pixels, box, box[2:])


def _trimmed(frame: Frame) -> tuple[Box, np.ndarray]:
    (x, y), (width, height) = frame.offset, frame.size
    pixels = frame.pixels[max(-y, 0) : max(height - y, 0), max(-x, 0) : max(width - x, 0)]
    x, y, alpha = max(x, 0), max(y, 0), pixels[..., 3]
    rows, columns = np.flatnonzero(alpha.any(axis=1)), np.flatnonzero(alpha.any(axis=0))
    if not len(rows):
        return (0, 0, 0, 0), np.zeros((2, 2, 4), np.uint8)
    left, top, right, bottom = int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1
    box = (x + left, y + top, x + right, y + bottom)
    return box, _cell(pixels[top:bottom, left:right], box, frame.size)


def _cell(pixels: np.ndarray, box: Box, size: tuple[int, int]) -> np.ndarray:
    height, width = pixels.shape[:2]
    image = Image.frombuffer("RGBA", (width, height), np.ascontiguousarray(pixels), "raw", "RGBA", 0, 1)
    cell = np.zeros((height + 2, width + 2), np.uint32)
    cell[1:-1, 1:-1] = np.frombuffer(image.convert("RGBa").tobytes(), np.uint32).reshape(height, width)
    if box[0] == 0:
        cell[:, 0] = cell[:, 1]
    if box[2] == size[0]:
        cell[:, -1] = cell[:, -2]
    if box[1] == 0:
        cell[0] = cell[1]
    if box[3] == size[1]:
        cell[-1] = cell[-2]
    return cell.view(np.uint8).reshape(height + 2, width + 2, 4)
