"""MaxRects: free space as all of its largest rectangles, which may overlap."""

import numpy as np

from ecs_sprites.assets.packing.guillotine import Spot

MOST_FREE = 1024
"""Past this many free rectangles the thinnest are forgotten, which bounds the cost of an insertion."""


class MaxRects:
    """Puts each rectangle as high, and then as far left, as it will go."""

    def __init__(self, width: int, height: int) -> None:
        # Rows of left, top, -right and -bottom: with those signs, "contains" is <= on all four.
        self._edges = np.array([[0], [0], [-width], [-height]], np.int64)
        self._page_width = width

    def find(self, width: int, height: int) -> Spot | None:
        """The highest place for this size."""
        edges = self._edges
        negated_sizes = edges[:2] + edges[2:]
        (fitting,) = ((negated_sizes[0] <= -width) & (negated_sizes[1] <= -height)).nonzero()
        if not len(fitting):
            return None
        y, x = divmod(min((edges[1] * self._page_width + edges[0])[fitting].tolist()), self._page_width)
        return (y + height, x), x, y, width, height

    def occupy(self, spot: Spot, width: int, height: int) -> None:
        """Put a rectangle at a spot that `find` has just given."""
        _, x, y, _, _ = spot
        right, bottom = x + width, y + height
        edges = self._edges
        # Below 0 the two overlap; at 0 they touch.
        gap = (edges - np.array([[right], [bottom], [-x], [-y]])).max(axis=0)
        (near,) = (gap <= 0).nonzero()
        # A piece can lie only inside a neighbour or another piece that borders the same side.
        sides: tuple[list[tuple[int, int, int, int]], ...] = ([], [], [], [])
        neighbours = []
        for left, top, far, low in edges[:, near].T.tolist():
            if left == right or top == bottom or far == -x or low == -y:
                neighbours.append((left, top, far, low))
                continue
            if left < x:
                sides[0].append((left, top, -x, low))
            if top < y:
                sides[1].append((left, top, far, -y))
            if far < -right:
                sides[2].append((right, top, far, low))
            if low < -bottom:
                sides[3].append((left, bottom, far, low))
        pieces = [piece for side in sides if side for piece in _largest(side, neighbours)]
        edges = edges.compress(gap >= 0, axis=1)
        if pieces:
            edges = np.concatenate((edges, np.array(pieces).T), axis=1)
        if edges.shape[1] > MOST_FREE:
            thinness = (edges[:2] + edges[2:]).max(axis=0)
            edges = edges.take(np.argsort(thinness, kind="stable")[: MOST_FREE * 3 // 4], axis=1)
        self._edges = edges


def _largest(
    pieces: list[tuple[int, int, int, int]], neighbours: list[tuple[int, int, int, int]]
) -> list[tuple[int, int, int, int]]:
    """The pieces that lie inside no other piece and no neighbour."""
    kept = list(neighbours)
    for piece in sorted(pieces):  # a rectangle sorts before all that it contains
        left, top, far, low = piece
        for other in kept:
            if other[0] <= left and other[1] <= top and other[2] <= far and other[3] <= low:
                break
        else:
            kept.append(piece)
    return kept[len(neighbours) :]
