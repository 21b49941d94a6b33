"""Laying out a whole set of rectangles on as few and as small pages as can be found."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice

from ecs_sprites.assets.packing.bins import DEFAULT_OPEN_METHOD, OPEN_METHODS, PAGE_SIDE, Bin, Place
from ecs_sprites.errors import InvalidValueError
from ecs_sprites.limiting import limits
from ecs_sprites.spec import ListOf, Number, String

METHODS = ("auto", *OPEN_METHODS)
DEFAULT_MAX_SIZE = 4096

# Searches are bounded by work and not by time, so that every machine gives the same layout.
_INSERTION_BUDGET = 8_000
_MOST_WIDTHS = 48
_BEST_FIT_BUDGET = 4_000_000
_MOST_BEST_FITS = 160
_SIZE = ListOf(Number(1, whole=True), length=2)
Size = tuple[int, int]
Placed = list[tuple[Size, int, int, bool]]
"""For each rectangle: its upright size, x, y, and whether it is turned."""

_WALL = 2**62
_SLIVER_COST = 0.15


@dataclass(frozen=True)
class Layout:
    """Where `pack_rects` put things."""

    places: list[Place]
    """One for each rectangle, in the order given."""
    page_sizes: list[Size]
    """Width and height of each page, in pixels."""
    fill: float
    """The share of all the pages that rectangles cover, from 0 to 1."""


def pack_rects(
    sizes: Iterable[Sequence[int]],
    *,
    max_size: int = DEFAULT_MAX_SIZE,
    tight: bool = False,
    rotate: bool = False,
    method: str = "auto",
    progress: Callable[[float], object] | None = None,
) -> Layout:
    """Lay out (width, height) pairs, largest first, on pages of at most `max_size` pixels a side.

    A page's sides are powers of two or, with `tight`, whatever gives the least area. `method` is one of
    `Bin`'s, or "auto": MaxRects, then a search for something smaller. `progress` is called now and then with
    the share of the work done, from 0 to 1. The same input always gives the same layout.
    """
    side = page_side(max_size, tight)
    String(METHODS).check(method, ("method",))
    pairs = [_checked(size, index, side) for index, size in enumerate(sizes)]
    area = sum(width * height for width, height in pairs)
    limits.check("atlas_pages", -(-area // side**2), "atlas pages")
    report = progress or (lambda share: None)
    if not rotate:
        return _Packer(side, tight, False, method).lay_out(pairs, report)
    # A greedy packer can do worse for being allowed to turn things, so turning must earn its place.
    upright = _Packer(side, tight, False, method).lay_out(pairs, lambda share: report(share / 2))
    turned = _Packer(side, tight, True, method).lay_out(pairs, lambda share: report((1 + share) / 2))
    return min(upright, turned, key=lambda layout: (len(layout.page_sizes), -layout.fill))


def page_side(max_size: int, tight: bool) -> int:
    """The longest side that a page may have."""
    PAGE_SIDE.check(max_size, ("max_size",))
    return int(max_size) if tight else 1 << (int(max_size).bit_length() - 1)


def _checked(size: Sequence[int], index: int, side: int) -> Size:
    match size:
        case (int(width), int(height)) if width > 1 and height > 1:
            pass  # the usual case, spared the cost of a full check
        case _:
            _SIZE.check(size, ("sizes", index))
            width, height = map(int, size)
    if width > side or height > side:
        raise InvalidValueError(
            f"{width}x{height} does not fit on a page of {side}x{side}; raise max_size", key=("sizes", index)
        )
    return width, height


def _power_of_two(least: int) -> int:
    return 1 << (least - 1).bit_length()


def _spread(step: float) -> Iterator[float]:
    """Numbers from 0 to 1 that cover the range evenly however few are taken, if `step` is irrational."""
    share = 0.5
    while True:
        yield share
        share = (share + step) % 1


@dataclass(frozen=True)
class _Packer:
    side: int
    tight: bool
    rotate: bool
    method: str

    def lay_out(self, pairs: list[Size], report: Callable[[float], object]) -> Layout:
        """Fill one page after another."""
        waiting = dict(sorted(Counter(pairs).items(), key=lambda item: self._rank(item[0])))
        found: dict[Size, list[Place]] = defaultdict(list)
        page_sizes: list[Size] = []
        done = 0
        while waiting:
            limits.check("atlas_pages", len(page_sizes) + 1, "atlas pages")
            placed = self._next_page(waiting)
            for size, x, y, rotated in placed:
                found[size].append(Place(x, y, rotated, len(page_sizes)))
                waiting[size] -= 1
            waiting = {size: count for size, count in waiting.items() if count}
            page_sizes.append(self._page_size(placed))
            done += len(placed)
            report(done / len(pairs))
        queues = {size: iter(places) for size, places in found.items()}
        area = sum(width * height for width, height in pairs)
        page_area = sum(width * height for width, height in page_sizes)
        return Layout([next(queues[size]) for size in pairs], page_sizes, area / (page_area or 1))

    def _rank(self, size: Size) -> tuple[int, int]:
        """Largest first means tallest first, which measures better than area or perimeter."""
        width, height = size
        return (-min(size), -max(size)) if self.rotate else (-height, -width)

    def _page_size(self, placed: Placed) -> Size:
        """The smallest allowed page that holds a placement."""
        width = max(x + size[rotated] for size, x, _, rotated in placed)
        height = max(y + size[not rotated] for size, _, y, rotated in placed)
        return (width, height) if self.tight else (_power_of_two(width), _power_of_two(height))

    def _next_page(self, counts: dict[Size, int]) -> Placed:
        """All the rectangles on a small page or, if they won't go, as many as fill a whole one."""
        area = sum(width * height * count for (width, height), count in counts.items())
        if area > self.side**2:
            return self._fill(counts, self.side)
        total = sum(counts.values())
        widths = self._widths(counts, area)
        tries = (self._fill(counts, width) for width in widths)
        best = min(tries, key=lambda placed: self._cost(placed, total))
        if len(best) < total and widths != [self.side]:
            best = self._fill(counts, self.side)
        return self._search(counts, area, best) if self.method == "auto" else best

    def _cost(self, placed: Placed, total: int) -> tuple[int, int, int]:
        width, height = self._page_size(placed)
        return total - len(placed), width * height, max(width, height)

    def _fill(self, counts: dict[Size, int], width: int) -> Placed:
        method = DEFAULT_OPEN_METHOD if self.method == "auto" else self.method
        page = Bin(width, self.side, method=method, rotate=self.rotate)
        placed: Placed = []
        for size, count in counts.items():
            for _ in range(count):
                place = page.insert(*size)
                if place is None:
                    break
                placed.append((size, place.x, place.y, place.rotated))
        return placed

    def _least_page(self, counts: dict[Size, int]) -> Size:
        if self.rotate:
            return (max(map(min, counts)),) * 2
        return max(width for width, _ in counts), max(height for _, height in counts)

    def _widths(self, counts: dict[Size, int], area: int) -> list[int]:
        """The page widths worth trying, likeliest first, and as many as the budget allows."""
        square = math.isqrt(area - 1) + 1
        least_width, least_height = self._least_page(counts)
        most = min(max(_INSERTION_BUDGET // sum(counts.values()), 1), _MOST_WIDTHS)
        if self.tight:
            widths = [round(square * (0.72 + 0.68 * share)) for share in islice(_spread(0.618034), most)]
            # With few rectangles, the best page is often exactly as wide as the first few side by side.
            row = accumulate(width for (width, _), count in counts.items() for _ in range(count))
            widths[1:1] = [width for width in islice(row, 8) if square / 2 <= width <= square * 2]
        else:
            widths = [_power_of_two(square)]
            if least_height > square or len(counts) < 32:
                widths += [widths[0] // 2, _power_of_two(-(-area // _power_of_two(least_height)))]
            least_width = _power_of_two(least_width)
        return list(dict.fromkeys(min(max(width, least_width), self.side) for width in widths))[:most]

    def _search(self, counts: dict[Size, int], area: int, best: Placed) -> Placed:
        """Try `best_fit` on pages a little smaller than the best so far, both along and across."""
        total = sum(counts.values())
        tries = min(_BEST_FIT_BUDGET // (total * (len(counts) + 20) * (1 + self.rotate)), _MOST_BEST_FITS)
        least = self._least_page(counts)
        crosswise = {size[::-1]: count for size, count in counts.items()}
        cost = self._cost(best, total)
        for attempt, shape, greed in zip(
            range(tries if self.tight else min(tries, 8)), _spread(0.618034), _spread(0.414214), strict=False
        ):
            allowed = self.side**2 if cost[0] else cost[1] - 1 if self.tight else cost[1] // 2
            if allowed < area:
                break
            across = attempt % 2
            width = max(round(math.sqrt(allowed) * (0.72 + 0.5 * shape)), least[across])
            width = max(min(width, self.side), allowed // self.side)
            if not self.tight:
                width = _power_of_two(
                    max(math.isqrt(allowed) >> (attempt // 2 % 2), width // 2, least[across])
                )
            height = min(allowed // width, self.side)
            if height < least[not across] or width * height < area:
                continue
            placed = best_fit(
                crosswise if across else counts, width, height, rotate=self.rotate, greed=1 + 3 * greed
            )
            if placed is not None:
                best = [((h, w), y, x, turned) for (w, h), x, y, turned in placed] if across else placed
                cost = self._cost(best, total)
        return best


def best_fit(
    counts: Mapping[Size, int], width: int, height: int, *, rotate: bool, greed: float
) -> Placed | None:
    """Place all the rectangles on one page, or return None.

    It finds a rectangle for each place, and not a place for each rectangle. That needs every size in advance
    and costs rectangles x distinct sizes, but wastes about half as much as MaxRects.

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
