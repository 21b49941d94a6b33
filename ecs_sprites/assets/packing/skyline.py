"""Skyline: rectangles rest on the outline of those before them."""

from bisect import bisect_left

from ecs_sprites.assets.packing.guillotine import Guillotine, Spot

_IN_GAP, _ON_OUTLINE = 0, 1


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
