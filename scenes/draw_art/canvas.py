"""A small pixel canvas. Shapes are rasterised here, as Pillow's own differ between its versions."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from palette import CLEAR, COLORS, INK
from PIL import Image

Mask = NDArray[np.bool_]
Point = tuple[float, float]

_BAYER = (np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]]) + 0.5) / 16


def wave(turns: float) -> float:
    """The sine of a fraction of a turn, rounded so that every maths library gives the same pixels."""
    return round(math.sin(turns * math.tau), 6)


def polar(origin: Point, degrees: float, length: float) -> Point:
    """The point `length` pixels from `origin`, `degrees` clockwise from the right."""
    return origin[0] + length * wave(degrees / 360 + 0.25), origin[1] + length * wave(degrees / 360)


def shifted(mask: Mask, dx: int, dy: int) -> Mask:
    """`mask` moved by whole pixels, with nothing coming in at the edges."""
    pad = max(abs(dx), abs(dy))
    height, width = mask.shape
    return np.pad(mask, pad)[pad - dy : pad - dy + height, pad - dx : pad - dx + width]


def rim(mask: Mask, dx: int, dy: int) -> Mask:
    """The edge of `mask` that faces (dx, dy), as thick as that offset is long."""
    return mask & ~shifted(mask, -dx, -dy)


class Dice:
    """A seeded generator whose numbers depend on no library."""

    def __init__(self, seed: int) -> None:
        self._state = seed

    def between(self, low: int, high: int) -> int:
        """A whole number from `low` to `high`, both included."""
        self._state = (self._state * 6364136223846793005 + 1442695040888963407) % 2**64
        return low + (self._state >> 33) % (high - low + 1)

    def pick(self, colors: str) -> str:
        """One of `colors`."""
        return colors[self.between(0, len(colors) - 1)]


class Canvas:
    """RGBA pixels. Whole coordinates are pixel centres; shapes return masks for `paint`."""

    def __init__(self, width: int, height: int, color: str = CLEAR) -> None:
        self.width, self.height = width, height
        self.pixels = np.full((height, width, 4), COLORS[color], np.uint8)
        self.y, self.x = np.indices((height, width))

    @property
    def solid(self) -> Mask:
        """Where something has been drawn."""
        return self.pixels[..., 3] > 0

    def blank(self) -> Canvas:
        """An empty canvas of the same size."""
        return Canvas(self.width, self.height)

    def having(self, color: str) -> Mask:
        """Where the canvas has `color`."""
        return np.asarray((self.pixels == COLORS[color]).all(axis=2))

    def box(self, x: int, y: int, width: int, height: int) -> Mask:
        """A rectangle by its top left corner."""
        return (self.x >= x) & (self.x < x + width) & (self.y >= y) & (self.y < y + height)

    def oval(self, x: float, y: float, radius_x: float, radius_y: float | None = None) -> Mask:
        """An ellipse, or with one radius a disc."""
        across, down = (self.x - x) / radius_x, (self.y - y) / (radius_y or radius_x)
        return across * across + down * down <= 1

    def stroke(self, points: Sequence[Point], radius: float, end_radius: float | None = None) -> Mask:
        """A round-ended path that tapers from `radius` to `end_radius`."""
        mask = np.zeros_like(self.solid)
        taper = 0 if end_radius is None else (end_radius - radius) / (len(points) - 1)
        for index, ((x0, y0), (x1, y1)) in enumerate(pairwise(points)):
            dx, dy = x1 - x0, y1 - y0
            along = np.clip(((self.x - x0) * dx + (self.y - y0) * dy) / (dx * dx + dy * dy or 1), 0, 1)
            off_x, off_y = self.x - x0 - along * dx, self.y - y0 - along * dy
            reach = radius + taper * (index + along)
            mask |= off_x * off_x + off_y * off_y <= reach * reach
        return mask

    def line(self, *points: Point) -> Mask:
        """A path one pixel wide."""
        mask = np.zeros_like(self.solid)
        for (x0, y0), (x1, y1) in pairwise(points):
            steps = max(1, round(max(abs(x1 - x0), abs(y1 - y0))))
            for step in range(steps + 1):
                x = math.floor(x0 + (x1 - x0) * step / steps + 0.5)
                y = math.floor(y0 + (y1 - y0) * step / steps + 0.5)
                if 0 <= x < self.width and 0 <= y < self.height:
                    mask[y, x] = True
        return mask

    def polygon(self, *points: Point) -> Mask:
        """A filled polygon, its edges included."""
        mask = np.zeros_like(self.solid)
        for (x0, y0), (x1, y1) in pairwise([*points, points[0]]):
            if y0 != y1:
                crossing = x0 + (self.y - y0) * (x1 - x0) / (y1 - y0)
                mask ^= ((self.y < y0) != (self.y < y1)) & (self.x < crossing)
        return mask | self.line(*points, points[0])

    def dither(self, share: float | NDArray[np.floating]) -> Mask:
        """An ordered pattern that covers `share` (0 to 1) of the pixels."""
        return _BAYER[self.y % 4, self.x % 4] < share

    def paint(self, mask: Mask, color: str, alpha: int = 255) -> Canvas:
        """Set the pixels of `mask`."""
        self.pixels[mask] = COLORS[color] if color == CLEAR else (*COLORS[color][:3], alpha)
        return self

    def shade(self, mask: Mask, ramp: str, depth: int = 1) -> Canvas:
        """Paint `mask` lit from the upper right, with a ramp of shadow, body and light."""
        self.paint(mask, ramp[1]).paint(rim(mask, -depth, depth), ramp[0])
        return self.paint(rim(mask, 0, -1) & rim(mask, 1, -1), ramp[2])

    def dot(self, x: float, y: float, color: str) -> Canvas:
        """Set one pixel, if it is on the canvas."""
        column, row = math.floor(x + 0.5), math.floor(y + 0.5)
        if 0 <= column < self.width and 0 <= row < self.height:
            self.pixels[row, column] = COLORS[color]
        return self

    def put(self, other: Canvas, x: int = 0, y: int = 0, *, wrap: str = "") -> Canvas:
        """Copy what is drawn on `other`; it comes round the edges of the axes named in `wrap`."""
        drawn = other.solid
        columns, rows = other.x[drawn] + x, other.y[drawn] + y
        if "x" in wrap:
            columns %= self.width
        if "y" in wrap:
            rows %= self.height
        inside = (columns >= 0) & (columns < self.width) & (rows >= 0) & (rows < self.height)
        self.pixels[rows[inside], columns[inside]] = other.pixels[drawn][inside]
        return self

    def outline(self, color: str = INK) -> Canvas:
        """Surround what is drawn with a line."""
        drawn = self.solid
        around = shifted(drawn, 1, 0) | shifted(drawn, -1, 0) | shifted(drawn, 0, 1) | shifted(drawn, 0, -1)
        return self.paint(around & ~drawn, color)

    def recolored(self, old: str, new: str) -> Canvas:
        """A copy with each colour of `old` replaced by the one at its place in `new`."""
        copy = self.blank().put(self)
        for before, after in zip(old, new, strict=True):
            copy.paint(self.having(before), after)
        return copy

    def mirrored(self) -> Canvas:
        """A copy flipped left to right."""
        copy = self.blank()
        copy.pixels[:] = self.pixels[:, ::-1]
        return copy

    def image(self) -> Image.Image:
        """The canvas as an RGBA image."""
        return Image.fromarray(self.pixels)


def picture(text: str) -> Canvas:
    """A canvas from rows of palette characters, separated by white space."""
    rows = text.split()
    canvas = Canvas(max(map(len, rows)), len(rows))
    for y, row in enumerate(rows):
        for x, color in enumerate(row):
            canvas.dot(x, y, color)
    return canvas


def sheet(*rows: Iterable[Canvas]) -> Canvas:
    """Rows of equal frames as one grid; short rows end in empty cells."""
    grid = [list(row) for row in rows]
    width, height = grid[0][0].width, grid[0][0].height
    canvas = Canvas(width * max(map(len, grid)), height * len(grid))
    for row, frames in enumerate(grid):
        for column, frame in enumerate(frames):
            canvas.put(frame, column * width, row * height)
    return canvas
