"""The overlapping pairs of two sets of upright boxes, in a time that follows the boxes and the pairs.

One set is sorted into horizontal strips, which is quickest for the usual case of similar sizes. The number
of candidates is known before any is looked at. If too many of them would miss, the set is split by size;
and if that doesn't help, a segment tree, which looks at no pair that misses, takes over.
"""

from __future__ import annotations

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ecs_sprites.features.spatial.segment_tree import exact_pairs, spread
from ecs_sprites.limiting import limits

Pairs = tuple[np.ndarray, np.ndarray]
_STRIP_BITS = 17
_HUGE = 1e38
_MAX_SPLITS = 5
_AT_ONCE = 2**17
"""Candidates that are tested together, so that memory follows the pairs that are found."""


class Boxes(NamedTuple):
    """Edges as float32, with no NaN. At most one of two sets may have boxes with no area."""

    left: np.ndarray
    top: np.ndarray
    right: np.ndarray
    bottom: np.ndarray

    def take(self, index: np.ndarray) -> Boxes:
        """The boxes at `index`."""
        return Boxes(*(edge.take(index) for edge in self))


def box_pairs(a: Boxes, b: Boxes, splits: int = _MAX_SPLITS) -> Pairs:
    """Indices into `a` and `b`, in no particular order, of the pairs that overlap and don't merely touch."""
    few, many = len(a.left), len(b.left)
    if few > many:
        return box_pairs(b, a, splits)[::-1]
    if few <= 6 or few * many <= 40_000:
        found = np.flatnonzero(_overlap(Boxes(*(edge[:, None] for edge in a)), b))
        return np.divmod(found, max(many, 1))
    if many > 30 * few:  # such as one volley of shots, which leaves most of `b` out of the question
        hull = Boxes(a.left.min(), a.top.min(), a.right.max(), a.bottom.max())
        if np.count_nonzero(_overlap(hull, Boxes(*(edge[:: many // 64] for edge in b)))) < 32:
            near = _overlap(hull, b).nonzero()[0]
            if len(near) < 0.75 * many:
                i, j = box_pairs(a, b.take(near), splits)
                return i, near[j]
    widths, heights = b.right - b.left, b.bottom - b.top
    widest, tallest = float(widths.max()), float(heights.max())
    width, height = _typical(widths), _typical(heights)
    uneven = widest > 12 * width or tallest > 12 * height
    strips = None if uneven and splits else _strips(a, b, widest, tallest)
    if strips is not None and (strips.total <= 10 * (few + many) or strips.hit_rate(a, b) >= 0.1):
        return strips.pairs(a, b)
    if splits:
        large = (widths > 1.5 * (width * widest) ** 0.5) | (heights > 1.5 * (height * tallest) ** 0.5)
        if large.any():
            big, small = large.nonzero()[0], (~large).nonzero()[0]
            (i, j), (k, n) = box_pairs(a, b.take(big), splits - 1), box_pairs(a, b.take(small), splits - 1)
            return np.concatenate((i, k)), np.concatenate((big[j], small[n]))
    if strips is not None and strips.total <= 50 * (few + many):
        return strips.pairs(a, b)
    return _checked(a, b, *exact_pairs(a, b))


class _Strips(NamedTuple):
    """For each strip that a box of `a` reaches into, the run of `b`'s sorted keys that it may overlap."""

    owners: np.ndarray
    starts: np.ndarray
    sizes: np.ndarray
    total: int
    keys: np.ndarray
    row_mask: int

    def pairs(self, a: Boxes, b: Boxes) -> Pairs:
        cuts: Any = (
            [] if self.total <= _AT_ONCE else self.sizes.cumsum().searchsorted(range(0, self.total, _AT_ONCE))
        )
        found, count = [], 0
        for start, end in pairwise((0, *cuts, len(self.sizes))):
            run, places = spread(self.starts[start:end], self.sizes[start:end])
            found.append(
                _checked(a, b, self.owners[start:end].take(run), self.keys.take(places) & self.row_mask)
            )
            count += len(found[-1][0])
            limits.check("entities", count, "overlapping pairs")
        return np.concatenate([i for i, _ in found]), np.concatenate([j for _, j in found])

    def hit_rate(self, a: Boxes, b: Boxes) -> float:
        """The share of the candidates that overlap, from an even sample."""
        ends = self.sizes.cumsum()
        sample = (np.arange(1, 401) * 0.6180339887 % 1 * self.total).astype(np.int64)
        run = ends.searchsorted(sample, "right")
        places = self.starts[run] + self.sizes[run] - (ends[run] - sample)
        return float(_overlap(a.take(self.owners[run]), b.take(self.keys[places] & self.row_mask)).mean())


def _strips(a: Boxes, b: Boxes, widest: float, tallest: float) -> _Strips | None:
    """Sort `b`'s top left corners by strip, then by x. None if `a` would cross too many strips."""
    count, row_bits = len(b.left), len(b.left).bit_length()
    x_bits = min(63 - _STRIP_BITS - row_bits, 32)
    height = max(tallest, _typical(a.bottom - a.top), 1e-6)
    if not max(height, widest) < _HUGE:
        return None
    origin = _typical(b.top)

    def strip(y: np.ndarray) -> np.ndarray:
        """It never falls as y rises, which is all that the search relies on; so outliers may share one."""
        scaled = y - np.float32(origin)
        scaled *= np.float32(1 / height)
        reach = np.float32(2 ** (_STRIP_BITS - 1) - 1)
        return np.floor(scaled.clip(-reach, reach, out=scaled), out=scaled).astype(np.int32)

    def across(x: np.ndarray) -> np.ndarray:
        """The leading bits of x, as integers in the same order."""
        bits = x.view(np.int32)
        ordered = bits >> 31
        ordered &= 0x7FFFFFFF
        ordered ^= bits
        ordered >>= 32 - x_bits
        return ordered

    first = strip(a.top - np.float32(tallest * 1.001))
    crossed = strip(a.bottom) - first + 1
    if crossed.sum() > 8 * (count + len(first)):
        return None
    keys = strip(b.top).astype(np.int64)
    keys <<= x_bits
    keys += across(b.left)
    keys <<= row_bits
    keys += np.arange(count)
    keys.sort()
    owners, numbers = spread(first, crossed)
    numbers <<= x_bits
    low = across(a.left - np.float32(widest * 1.001 + 1e-30))[owners] + numbers
    high = across(a.right + np.float32(0))[owners] + numbers + 1  # adding 0 turns -0 into 0
    if len(low) > 400:  # searching in order is much kinder to the processor's cache
        order = low.argsort()
        owners, low, high = owners[order], low[order], high[order]
    starts = keys.searchsorted(low << row_bits)
    sizes = keys.searchsorted(high << row_bits) - starts
    return _Strips(owners, starts, sizes, int(sizes.sum()), keys, (1 << row_bits) - 1)


def _typical(numbers: np.ndarray) -> float:
    """The median of a small sample."""
    sample = sorted(numbers[:: max(len(numbers) // 15, 1)].tolist())
    return sample[len(sample) // 2]


def _overlap(a: Boxes, b: Boxes) -> np.ndarray:
    return (a.left < b.right) & (b.left < a.right) & (a.top < b.bottom) & (b.top < a.bottom)


def _checked(a: Boxes, b: Boxes, i: np.ndarray, j: np.ndarray) -> Pairs:
    hits = _overlap(a.take(i), b.take(j)).nonzero()[0]
    return i.take(hits), j.take(hits)
