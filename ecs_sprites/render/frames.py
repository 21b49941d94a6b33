"""The frame table: for each frame of each sprite, its box, its anchor and where its texels are kept."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

import numpy as np

from ecs_sprites.assets.cutting import whole_frame
from ecs_sprites.assets.sprite import FILTERS, Frame, Point
from ecs_sprites.ecs.lookup import extended
from ecs_sprites.kernels.packing import make_cell
from ecs_sprites.render.extract.extractor import Extractor
from ecs_sprites.stage.sprite import PAINTED, Layer, swapped

Place = tuple[float, float, float, float]
"""Four numbers by which a back end finds a cell."""
Box = tuple[int, int, int, int]
"""Left, top, right and bottom."""


class Paintable(Protocol):
    """Pixels that may change, such as a canvas's. `revision` rises when they do."""

    pixels: np.ndarray
    revision: int

    def changes_since(self, revision: int) -> list[Box]:
        """Boxes that cover every pixel that has changed."""


class Texels(Protocol):
    """Where a back end keeps *cells*: frames' pixels, as `make_cell` gives them."""

    def add(self, cell: np.ndarray, merge: bool) -> tuple[Any, Place]:
        """Keep `cell`, once for equal ones if `merge`. Return a handle and its place."""

    def repaint(self, handle: Any, x: int, y: int, patch: np.ndarray) -> None:
        """Replace the part of a cell that starts at `x`, `y`."""


@dataclass
class _Painted:
    """A cell that follows a canvas. `convert` makes its pixels from the canvas's, if they differ."""

    surface: Paintable
    convert: Callable[[np.ndarray], np.ndarray] | None = None
    handle: Any = None
    revision: int = 0

    def cell(self) -> tuple[Box, np.ndarray]:
        pixels = self.surface.pixels if self.convert is None else self.convert(self.surface.pixels)
        return make_cell(pixels, 0, 0, pixels.shape[1], pixels.shape[0], False)


class FrameTable:
    """Grows with a world's sprites; nothing that is in it moves."""

    def __init__(self, texels: Texels) -> None:
        self.texels = texels
        self.frames = np.zeros((1, 4, 4))
        """Each frame's trimmed left, top, right, bottom; anchor and size; cell's place; and borders."""
        self.sprites = np.zeros((1, 4))
        """By `slot`, each sprite's first frame, last frame, place in `FILTERS`, and first halved frame.

        A sprite that is filtered smoothly has all its frames again at half the size, then at a quarter, and
        so on to a single pixel. Each is a cell of its own, so that none takes colour from a neighbour.
        """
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
        self._painted: list[_Painted] = []
        self._halved: set[int] = set()

    def sync(self, scene: Extractor) -> None:
        """Take in new sprites, layers and paint."""
        if self._counts != (len(scene.library.sprites), len(scene.extras)):
            self._add_sprites(scene)
        if self._named_layers is not scene.layers:
            self._set_layers(scene.layers)
        if len(self._halved) != len(scene.styles.smooth):
            self._add_halves(scene)
        for each in self._painted:
            if each.surface.revision != each.revision:
                self._repaint(each)

    def _add_sprites(self, scene: Extractor) -> None:
        library, (known, known_extras) = scene.library, self._counts
        added = [(number, library.sprites[number]) for number in range(known, len(library.sprites))]
        added += [(-1 - index, scene.extras[index]) for index in range(known_extras, len(scene.extras))]
        more = 2 * max(len(library.sprites), len(scene.extras)) + 1 - len(self.sprites)
        self.sprites = sprites = extended(self.sprites, np.zeros((max(more, 0), 4)))
        entries: list[tuple[Frame, Point, _Painted | None]] = []
        for number, sprite in added:
            first = len(self.frames) + len(entries)
            sprites[slot(number), :3] = first, first + len(sprite.frames) - 1, FILTERS.index(sprite.filter)
            self.slots.append(slot(number))
            self.any_linear |= sprite.filter == "linear"
            if sprite.filter == "smooth":
                scene.styles.smooth.add(number)
            painted = _canvas_of(scene, number)
            entries += [
                (frame, sprite.anchor_of(index), painted) for index, frame in enumerate(sprite.frames)
            ]
        self._add_frames(entries)
        self._counts = (len(library.sprites), len(scene.extras))

    def _add_halves(self, scene: Extractor) -> None:
        entries: list[tuple[Frame, Point, _Painted | None]] = []
        for number in sorted(scene.styles.smooth - self._halved):
            if not -len(scene.extras) <= number < len(scene.library.sprites):
                continue
            sprite = scene.library.sprites[number] if number >= 0 else scene.extras[-1 - number]
            self.sprites[slot(number), 3] = len(self.frames) + len(entries)
            self.slots.append(slot(number))
            canvas = _canvas_of(scene, number)
            levels = (max(max(frame.size) for frame in sprite.frames) - 1).bit_length()
            images = [np.asarray(sprite.image(index)) for index in range(len(sprite.frames))]
            for level in range(1, levels + 1):
                convert = partial(_shrunk, level=level, first=canvas and canvas.convert)
                for image in images:
                    small = whole_frame("", _shrunk(image, level))
                    entries.append((small, (0, 0), canvas and _Painted(canvas.surface, convert)))
        self._add_frames(entries)
        self._halved = set(scene.styles.smooth)

    def _add_frames(self, entries: list[tuple[Frame, Point, _Painted | None]]) -> None:
        """Each entry is a frame, its anchor, and the canvas that it shows."""
        frames = np.zeros((len(entries), 4, 4))
        cells: list[tuple[int, np.ndarray, _Painted | None]] = []
        for row, (frame, anchor, painted) in enumerate(entries):
            if painted is None:
                box, cell = make_cell(frame.pixels, *frame.offset, *frame.size, True)
            else:
                box, cell = painted.cell()
            frames[row, :2] = box, (*anchor, *frame.size)
            if frame.nine_slice:
                frames[row, 3] = frame.nine_slice
            cells.append((row, cell, painted))
        for row, cell, painted in sorted(cells, key=lambda each: (-max(each[1].shape), -each[1].size)):
            handle, frames[row, 2] = self.texels.add(cell, merge=painted is None)
            if painted is not None:
                painted.handle, painted.revision = handle, painted.surface.revision
                self._painted.append(painted)
        self.frames = extended(self.frames, frames)
        self.revision += 1

    def _set_layers(self, named: dict[int, Layer]) -> None:
        special = {order: layer for order, layer in named.items() if layer.screen or layer.parallax != (1, 1)}
        self.lowest_layer = min(special, default=1) - 1
        self.layers = np.tile([1.0, 1, 0, 0], (max(special, default=-1) + 2 - self.lowest_layer, 1))
        for order, layer in special.items():
            self.layers[order - self.lowest_layer] = (0, 0, 1, 0) if layer.screen else (*layer.parallax, 0, 0)
        self._named_layers = named
        self.revision += 1

    def _repaint(self, painted: _Painted) -> None:
        surface, (height, width) = painted.surface, painted.surface.pixels.shape[:2]
        if painted.convert is not None:
            self.texels.repaint(painted.handle, 0, 0, painted.cell()[1])
        for left, top, right, bottom in () if painted.convert else surface.changes_since(painted.revision):
            cell = make_cell(surface.pixels[top:bottom, left:right], left, top, width, height, False)[1]
            # Its border is wanted only at the canvas's edges.
            x, y = int(left > 0), int(top > 0)
            patch = cell[y : len(cell) - (bottom < height), x : cell.shape[1] - (right < width)]
            self.texels.repaint(painted.handle, left + x, top + y, patch)
        painted.revision = surface.revision


def slot(number: Any) -> Any:
    """A sprite's row in `FrameTable.sprites`: even for the library's, odd for extras."""
    return (number << 1) ^ (number >> 31)


def _canvas_of(scene: Extractor, number: int) -> _Painted | None:
    number, swaps = scene.copies.originals.get(number, (number, ()))
    surface = next(filter(None, scene.store.send(PAINTED, number)), None) if number >= 0 else None
    return surface and _Painted(surface, partial(swapped, swaps=swaps) if swaps else None)


def _shrunk(pixels: np.ndarray, level: int, first: Any = None) -> np.ndarray:
    """`pixels`, or what `first` makes of them, halved `level` times. Odd sides are rounded up."""
    from PIL import Image

    if not pixels.size:
        return pixels
    image = Image.fromarray(pixels if first is None else first(pixels))
    width, height = (-(-side >> level) for side in image.size)
    return np.asarray(image.resize((width, height), Image.Resampling.BOX))
