"""An open page of rectangles, which takes them one at a time, and its three ways to keep the free space."""

from bisect import bisect_left, insort
from typing import NamedTuple

import numpy as np

from ecs_sprites.spec import Number, String

Spot = tuple[tuple[int, ...], int, int, int, int]
"""A score (lower is better), then the x, y, width and height of the free space that it is for."""
_Edges = tuple[int, int, int, int]
_IN_GAP, _ON_OUTLINE = 0, 1
MOST_FREE = 1024
"""Past this many free rectangles the thinnest are forgotten, which bounds the cost of an insertion."""
OPEN_METHODS = ("maxrects", "skyline", "bisection", "guillotine")
"""The methods that can place a rectangle without knowing the later ones."""
DEFAULT_OPEN_METHOD = "maxrects"
PAGE_SIDE = Number(1, 2**20, whole=True)
_SIDE = Number(1, 2**31, whole=True)


class Guillotine:
    """Each placement cuts one free rectangle in two. They are filed by height, for a quick search."""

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


class Skyline:
    """Puts each rectangle in a gap that earlier ones closed off, or else as high as the outline allows."""

    def __init__(self, width: int, height: int) -> None:
        self._page_width, self._page_height = width, height
        # Level i runs from _starts[i] to _starts[i + 1], and the page is free from _levels[i] down.
        self._starts = [0, width]
        self._levels = [0]
        self._gaps = Guillotine(0, height)

    def find(self, width: int, height: int) -> Spot | None:
        """A gap, or else the highest place, for this size."""
        gap = self._gaps.find(width, height)
        if gap is not None:
            return (_IN_GAP, *gap[0]), gap[1], gap[2], gap[3], gap[4]
        starts, levels = self._starts, self._levels
        best_x, best_y = -1, self._page_height - height + 1
        for index in range(bisect_left(starts, self._page_width - width + 1)):
            if levels[index] < best_y:
                y = max(levels[index : bisect_left(starts, starts[index] + width, index)])
                if y < best_y:
                    best_x, best_y = starts[index], y
        if best_x < 0:
            return None
        return (_ON_OUTLINE, best_y + height, best_x), best_x, best_y, width, height

    def occupy(self, spot: Spot, width: int, height: int) -> None:
        """Put a rectangle at a spot that `find` has just given."""
        score, x, y, _, _ = spot
        if score[0] == _IN_GAP:
            self._gaps.occupy(spot, width, height)
            return
        starts, levels = self._starts, self._levels
        right = x + width
        first, end = bisect_left(starts, x), bisect_left(starts, right)
        for index in range(first, end):
            span = min(starts[index + 1], right) - starts[index]
            self._gaps.release(starts[index], levels[index], span, y - levels[index])
        if starts[end] > right:
            end -= 1
            starts[end] = right
        starts[first:end] = [x]
        levels[first:end] = [y + height]
        for index in (first + 1, first):
            if 0 < index < len(levels) and levels[index] == levels[index - 1]:
                del starts[index], levels[index]


class MaxRects:
    """Keeps all the largest free rectangles, which may overlap, and uses the highest, then the leftmost."""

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
        sides: tuple[list[_Edges], ...] = ([], [], [], [])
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


def _largest(pieces: list[_Edges], neighbours: list[_Edges]) -> list[_Edges]:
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


class Place(NamedTuple):
    """Where a rectangle's top left corner went, in pixels, and whether it was given a quarter turn."""

    x: int
    y: int
    rotated: bool = False
    page: int = 0


class Bin:
    """A page of `width` x `height` pixels that finds room for rectangles. It holds no pixels.

    `method` is "maxrects", "skyline" or "bisection" (also called "guillotine"). With `rotate`, a rectangle
    is turned where that fits better.
    """

    def __init__(
        self, width: int, height: int, *, method: str = DEFAULT_OPEN_METHOD, rotate: bool = False
    ) -> None:
        PAGE_SIDE.check(width, ("width",))
        PAGE_SIDE.check(height, ("height",))
        String(OPEN_METHODS).check(method, ("method",))
        self.width, self.height = int(width), int(height)
        self._rotate = rotate
        kind = MaxRects if method == "maxrects" else Skyline if method == "skyline" else Guillotine
        self._space = kind(self.width, self.height)
        self._used = 0
        self._refused: list[tuple[int, int]] = []

    @property
    def fill(self) -> float:
        """The share of the page that rectangles cover, from 0 to 1."""
        return self._used / (self.width * self.height)

    def insert(self, width: int, height: int) -> Place | None:
        """Take room for a rectangle and say where; or return None, with nothing changed, if there is none."""
        if not (type(width) is type(height) is int and 0 < width < 2**31 and height > 0):
            _SIDE.check(width, ("width",))
            _SIDE.check(height, ("height",))
            width, height = int(width), int(height)
        # A full page is asked again for every later rectangle, so it must say no quickly.
        for refused_width, refused_height in self._refused:
            if width >= refused_width and height >= refused_height:
                return None
        spot, rotated = self._find(width, height)
        if spot is None:
            # Remember the narrowest that fails at this height, as the next ones asked are often narrower.
            least = bisect_left(range(width), True, 1, key=lambda less: self._find(less, height)[0] is None)
            others = (size for size in self._refused if size[0] < least or size[1] < height)
            self._refused = [(least, height), *others]
            return None
        self._space.occupy(spot, *((height, width) if rotated else (width, height)))
        self._used += width * height
        return Place(spot[1], spot[2], rotated)

    def _find(self, width: int, height: int) -> tuple[Spot | None, bool]:
        spot = self._space.find(width, height) if width <= self.width and height <= self.height else None
        if self._rotate and width != height and height <= self.width and width <= self.height:
            turned = self._space.find(height, width)
            if turned is not None and (spot is None or turned[0] < spot[0]):
                return turned, True
        return spot, False
