"""Where a map's cells lie, in each of Tiled's orientations."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

ORIENTATIONS = ("orthogonal", "isometric", "staggered", "hexagonal")


class CellLayout(NamedTuple):
    """Turns cells, as columns and rows, into pixels from the map's (0, 0), and back."""

    tile_size: tuple[int, int]
    orientation: str = "orthogonal"
    rows: int = 0
    """Isometric: the map's height in cells, by which its top corner is moved right."""
    stagger_axis: int = 1
    """Staggered and hexagonal: 0 if every other column is shifted, and 1 if every other row is."""
    shifts_even: bool = False
    side: int = 0
    """Hexagonal: the length of the two sides that run along the stagger axis."""

    @property
    def is_upright(self) -> bool:
        """Whether the cells are rectangles."""
        return self.orientation == "orthogonal"

    @property
    def is_sound(self) -> bool:
        """Whether cells of this size and side can be staggered, if they are."""
        fits = min(self.tile_size) > 1 and 0 <= self.side <= self.tile_size[self.stagger_axis]
        return fits or self.orientation not in ("staggered", "hexagonal")

    @property
    def box(self) -> np.ndarray:
        """The size of the box round a cell. Tiled rounds a staggered one down to meet on whole pixels."""
        size = np.array(self.tile_size, float)
        if self.orientation in ("staggered", "hexagonal"):
            size = size // 2 * 2
            size[self.stagger_axis] = 2 * self._slant + self.side
        return size

    @property
    def row_step(self) -> float:
        """Pixels down from one line of cells on the screen to the next."""
        height = float(self.box[1])
        return height if self.is_upright else (height + self.side * self.stagger_axis) / 2

    @property
    def polygon(self) -> np.ndarray:
        """A cell's corners, clockwise, from the top left of its box."""
        axis, box = self.stagger_axis, self.box
        if self.is_upright:
            return box * [(0, 0), (1, 0), (1, 1), (0, 1)]
        if not self.side:
            return box * [(0.5, 0), (1, 0.5), (0.5, 1), (0, 0.5)]
        near, far, across = self._slant, self._slant + self.side, box[1 - axis]
        corners = np.c_[(0, near, far, box[axis], far, near), np.multiply((0.5, 0, 0, 0.5, 1, 1), across)]
        return corners[::-1, ::-1] if axis else corners

    def corners(self, cells: ArrayLike) -> np.ndarray:
        """The top left corner of each cell's box."""
        cells, box, axis = np.asarray(cells, np.int64), self.box, self.stagger_axis
        if self.is_upright:
            return cells * box
        if self.orientation == "isometric":
            column, row = cells[..., 0], cells[..., 1]
            return np.moveaxis(np.array((column - row + self.rows - 1, column + row)), 0, -1) * (box / 2)
        corners = cells * box
        corners[..., axis] = cells[..., axis] * (self._slant + self.side)
        corners[..., 1 - axis] += self._shift(cells[..., axis])
        return corners

    def cells_at(self, points: np.ndarray) -> np.ndarray:
        """The cell that each point is in, as floats."""
        box, axis = self.box, self.stagger_axis
        if self.is_upright:
            return np.floor(points / box)
        if self.orientation == "isometric":
            across, down = points[..., 0] / box[0] - self.rows / 2, points[..., 1] / box[1]
            return np.floor(np.stack((down + across, down - across), axis=-1))
        line, depth = np.divmod(points[..., axis], self._slant + self.side)
        across, width = points[..., 1 - axis], box[1 - axis]
        from_middle = np.abs((across - self._shift(line)) % width / width * 2 - 1)
        line = line - (depth < self._slant * from_middle)  # beside a cell's tip is the line before
        cells = np.stack((line, (across - self._shift(line)) // width), axis=-1)
        return cells[..., ::-1] if axis else cells

    def bounds(self, cells: tuple[int, int, int, int]) -> tuple[float, float, float, float]:
        """x, y, width and height of a block of cells: the first column and row, and how many of each."""
        first, counts = np.array(cells[:2]), np.array(cells[2:])
        if self.is_upright or not counts.all():
            low, size = self.corners(first), counts * self.box * self.is_upright
        else:
            lines = (np.clip((0, 1, count - 2, count - 1), 0, count - 1) for count in counts)
            corners = self.corners(np.stack(np.meshgrid(*lines), axis=-1).reshape(-1, 2) + first)
            low, size = corners.min(axis=0), np.ptp(corners, axis=0) + self.box
        return float(low[0]), float(low[1]), float(size[0]), float(size[1])

    def project(self, points: ArrayLike) -> np.ndarray:
        """Points as objects have them in the file, where an isometric cell is a square as high as a tile."""
        if self.orientation != "isometric":
            return np.asarray(points, float)
        slope = self.tile_size[0] / self.tile_size[1] / 2
        return np.asarray(points, float) @ [(slope, 0.5), (-slope, 0.5)] + (self.rows * self.box[0] / 2, 0)

    @property
    def _slant(self) -> int:
        return (self.tile_size[self.stagger_axis] - self.side) // 2

    def _shift(self, line: np.ndarray) -> np.ndarray:
        return (line + self.shifts_even) % 2 * (self.box[1 - self.stagger_axis] / 2)
