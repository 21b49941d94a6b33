"""Best fit: instead of finding a place for each rectangle, find a rectangle for each place.

It needs every size in advance and costs rectangles x distinct sizes, but wastes about half as much as
MaxRects, so the batch packer tries it as often as its budget allows.
"""

import math
from collections import Counter
from collections.abc import Mapping

Size = tuple[int, int]
Placed = list[tuple[Size, int, int, bool]]
"""For each rectangle: its upright size, x, y, and whether it is turned."""

_WALL = 2**62
_SLIVER_COST = 0.15


def best_fit(
    counts: Mapping[Size, int], width: int, height: int, *, rotate: bool, greed: float
) -> Placed | None:
    """Place all the rectangles on one page, or return None.

    The highest gap in the outline takes the rectangle that scores best: for the edges that it lines up with,
    against the slivers that it leaves, and for its own area, weighted by `greed` (1 to 4 work well).
    """
    area = sum(w * h * count for (w, h), count in counts.items())
    spare = width * height - area
    weight = greed / math.sqrt(area / sum(counts.values()))
    left_over = dict(counts)
    shapes = [(weight * w * h, w, h, (w, h)) for w, h in counts]
    if rotate:
        shapes += [(worth, h, w, size) for worth, w, h, size in shapes if w != h]
    shapes.sort(reverse=True)
    widths, heights = Counter(shape[1] for shape in shapes), Counter(shape[2] for shape in shapes)
    # Level i runs from starts[i] to starts[i + 1]; the first and last are the page's sides.
    starts, levels = [0, 0, width, width], [_WALL, 0, _WALL]
    narrowest, shortest = min(widths), min(heights)
    placed: Placed = []
    while shapes:
        y = min(levels)
        index = levels.index(y)
        x = starts[index]
        gap, room = starts[index + 1] - x, height - y
        left, right = levels[index - 1] - y, levels[index + 1] - y
        depth = min(left, right, room)
        best, best_score = None, -math.inf
        for shape in shapes if gap >= narrowest and room >= shortest else ():
            score, w, h, _ = shape
            if w > gap or h > room:
                continue
            if w == gap:
                score += h * (1 + (h == left) + (h == right))
            else:
                if gap - w < narrowest:
                    score -= (gap - w) * min(h, depth) * _SLIVER_COST
                elif gap - w in widths:
                    score += h / 2
                if h in (left, right):
                    score += h
            if room - h < shortest:
                score += w if h == room else (h - room) * w * _SLIVER_COST
            if score > best_score:
                best, best_score = shape, score
        if best is None:
            spare -= gap * depth
            if spare < 0 or not depth:
                return None
            levels[index] += depth
        else:
            _, w, h, size = best
            if w == gap:
                levels[index] += h
            elif h == left or (h != right and left >= right):
                starts.insert(index + 1, x + w)
                levels.insert(index, y + h)
            else:
                index, x = index + 1, x + gap - w
                starts.insert(index, x)
                levels.insert(index, y + h)
            placed.append((size, x, y, w != size[0]))
            left_over[size] -= 1
            if not left_over[size]:
                for across, down in {size, size[::-1]} if rotate else {size}:
                    shapes.remove((best[0], across, down, size))
                    _take_one(widths, across)
                    _take_one(heights, down)
                narrowest, shortest = min(widths, default=0), min(heights, default=0)
        for edge in (index + 1, index):
            if levels[edge] == levels[edge - 1]:
                del starts[edge], levels[edge]
    return placed


def _take_one(tally: Counter[int], key: int) -> None:
    tally[key] -= 1
    if not tally[key]:
        del tally[key]
