"""Bisection: each placement cuts one free rectangle in two."""

from bisect import bisect_left, insort

import numpy as np

Spot = tuple[tuple[int, ...], int, int, int, int]
"""A score (lower is better), then the x, y, width and height of the free space that it is for."""


class Guillotine:
    """Disjoint free rectangles, filed by height so that a search doesn't slow as they multiply."""

    def __init__(self, width: int, height: int) -> None:
        self._by_height: dict[int, list[tuple[int, int, int]]] = {}
        self._widest = np.zeros(height + 1, np.int32)
        self.release(0, 0, width, height)

    def release(self, x: int, y: int, width: int, height: int) -> None:
        """Offer a rectangle that overlaps no other as free space."""
        if width and height:
            row = self._by_height.setdefault(height, [])
            insort(row, (width, y, x))
            self._widest[height] = row[-1][0]

    def find(self, width: int, height: int) -> Spot | None:
        """The shortest free rectangle that holds this size, and of those the narrowest."""
        fits = self._widest[height:] >= width
        spare = int(fits.argmax()) if len(fits) else None
        if spare is None or not fits[spare]:
            return None
        row = self._by_height[height + spare]
        free_width, y, x = row[bisect_left(row, (width,))]
        score = (free_width * (height + spare), min(spare, free_width - width))
        return score, x, y, free_width, height + spare

    def occupy(self, spot: Spot, width: int, height: int) -> None:
        """Put a rectangle in the top left corner of a spot that `find` has just given."""
        _, x, y, free_width, free_height = spot
        row = self._by_height[free_height]
        del row[bisect_left(row, (free_width, y, x))]
        self._widest[free_height] = row[-1][0] if row else 0
        right, below = free_width - width, free_height - height
        # Cut the way that leaves the larger piece as large as it can be.
        if right * height <= below * width:
            self.release(x + width, y, right, height)
            self.release(x, y + height, free_width, below)
        else:
            self.release(x + width, y, right, free_height)
            self.release(x, y + height, width, below)
