"""Boxes moved in straight lines through grids of solid cells. Arrays in, arrays out.

A box is followed from one grid line to the next, so nothing is skipped at any speed. Boxes are (2, n) arrays
of low and high corners. An overlap of less than `slack` counts as touching, which absorbs the rounding of
float32 positions: a box that rests on a floor is neither inside it nor caught on the seams between its tiles.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

EMPTY, ONE_WAY, SOLID = range(3)


class Grid:
    """Cells of `size` pixels from `origin`; `kinds` is rows x columns of EMPTY, ONE_WAY or SOLID."""

    def __init__(self, kinds: np.ndarray, origin: Sequence[float], size: Sequence[float]) -> None:
        self.kinds = kinds
        self.origin = np.array(origin, float).reshape(2, 1)
        self.size = np.array(size, float).reshape(2, 1)
        self.shape = np.array(kinds.shape[::-1], float).reshape(2, 1)
        self.reach = float(np.abs((self.origin, self.origin + self.size * self.shape)).max())
        # Running sums give the count in any block of cells at once. The second plane includes one-way cells.
        planes = (SOLID, ONE_WAY) if (kinds == ONE_WAY).any() else (SOLID,)
        sums = np.zeros((len(planes), kinds.shape[0] + 1, kinds.shape[1] + 1), np.int32)
        for plane, least in zip(sums, planes, strict=True):
            np.cumsum(kinds >= least, axis=1, dtype=np.int32, out=plane[1:, 1:])
            np.cumsum(plane, axis=0, out=plane)
        self._sums, self._second_plane = sums.reshape(-1), sums.size - sums[0].size

    def span(self, low: np.ndarray, high: np.ndarray, slack: float) -> tuple[np.ndarray, np.ndarray]:
        """The first cell that each box is in, and the one after its last."""
        first = np.floor((low - (self.origin - slack)) / self.size)
        return first, np.ceil((high - (self.origin + slack)) / self.size)

    def blocked(self, first: np.ndarray, end: np.ndarray, landing: np.ndarray | None = None) -> np.ndarray:
        """Whether each block of cells has a solid one; or, where `landing`, a one-way one."""
        left, top = self._clipped(first)
        right, bottom = self._clipped(end)
        stride, sums = self.kinds.shape[1] + 1, self._sums
        top, bottom = top * stride, bottom * stride
        if landing is not None and self._second_plane:
            top, bottom = top + landing * self._second_plane, bottom + landing * self._second_plane
        return sums[bottom + right] - sums[bottom + left] > sums[top + right] - sums[top + left]

    def first_hits(
        self, low: np.ndarray, high: np.ndarray, move: np.ndarray, drop: np.ndarray, slack: float
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each box: the fraction of `move` at which it hits (inf if never), the axis and the line."""
        count = low.shape[1]
        when, axis, where = np.full(count, np.inf), np.zeros(count, np.intp), np.zeros(count)
        rows, forward = np.arange(count), move > 0
        first, end = self.span(low, high, slack)
        # The next line that the leading edge meets. Those outside the grid are skipped.
        line = np.where(forward, np.maximum(end, 0), np.minimum(first, self.shape))
        while len(rows):
            pixel = self.origin + line * self.size
            ahead = np.where(forward, line < self.shape, (line > 0) & (move < 0))
            times = np.full(line.shape, np.inf)
            np.divide(pixel - np.where(forward, high, low), move, out=times, where=ahead)
            np.maximum(times, 0, out=times)
            vertical = times[1] < times[0]  # across first on a tie, so that a box lands on a ledge's corner
            time = np.minimum(times[0], times[1])
            going = time <= 1
            if not going.all():
                keep = going.nonzero()[0]
                if not len(keep):
                    return when, axis, where
                rows, drop, vertical, time = rows[keep], drop[keep], vertical[keep], time[keep]
                low, high, move, forward, line, pixel = (
                    each.take(keep, axis=1) for each in (low, high, move, forward, line, pixel)
                )
            first, end = self.span(low + move * time, high + move * time, slack)
            # The leading side goes by the lines crossed, or a box could slip into a corner between two tests.
            first, end = np.where(move < 0, line, first), np.where(forward, line, end)
            crossing = np.array((~vertical, vertical))
            entered = line - ~forward
            first, end = np.where(crossing, entered, first), np.where(crossing, entered + 1, end)
            hit = self.blocked(first, end, vertical & forward[1] & ~drop)
            line = line + crossing * np.sign(move)
            if hit.any():
                stopped = rows[hit]
                when[stopped], axis[stopped] = time[hit], vertical[hit]
                where[stopped] = np.where(vertical, pixel[1], pixel[0])[hit]
                if len(stopped) == len(rows):
                    return when, axis, where
                move = np.where(hit, 0, move)
                forward = move > 0
        return when, axis, where

    def _clipped(self, cells: np.ndarray) -> np.ndarray:
        return np.minimum(np.maximum(cells, 0), self.shape).astype(np.intp)


def slack_for(grids: Sequence[Grid]) -> float:
    """In pixels: a few times the rounding error of a float32 position anywhere on `grids`."""
    return 2**-10 + max(grid.reach for grid in grids) * 2**-22


def sweep(
    grids: Sequence[Grid], low: np.ndarray, high: np.ndarray, move: np.ndarray, drop: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Move finite boxes, sliding along what they hit. Return how far each went, and its stopped axes."""
    slack = slack_for(grids)
    widening = np.maximum(
        2 * slack - (high - low) / 2, 0
    )  # so that even a point cannot pass between two cells
    low, high = low - widening, high + widening
    went, stopped = np.zeros_like(move), np.zeros(move.shape, bool)
    rows, left = np.arange(move.shape[1]), move
    for _ in range(2):
        near, far = low[:, rows] + went[:, rows], high[:, rows] + went[:, rows]
        when, axis, line = grids[0].first_hits(near, far, left, drop[rows], slack)
        for grid in grids[1:]:
            found = grid.first_hits(near, far, left, drop[rows], slack)
            sooner = found[0] < when
            when, axis, line = (
                np.where(sooner, *pair) for pair in zip(found, (when, axis, line), strict=True)
            )
        went[:, rows] += left * np.minimum(when, 1)
        hit = when <= 1
        rows, axis = rows[hit], axis[hit]
        went[axis, rows] = line[hit] - np.where(move[axis, rows] > 0, high[axis, rows], low[axis, rows])
        stopped[axis, rows] = True
        rows = rows[move[1 - axis, rows] != 0]
        if not len(rows):
            break
        left = np.where(stopped[:, rows], 0, move[:, rows] - went[:, rows])
    return went, stopped


def inside(grids: Sequence[Grid], low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """Whether each box overlaps a solid cell."""
    slack = slack_for(grids)
    found = grids[0].blocked(*grids[0].span(low, high, slack))
    for grid in grids[1:]:
        found |= grid.blocked(*grid.span(low, high, slack))
    return found


def way_out(grids: Sequence[Grid], low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """The shortest push along one axis, of a cell at most, that frees each box from solids; or 0."""
    best, shortest, slack = np.zeros_like(low), np.full(low.shape[1], np.inf), slack_for(grids)
    for grid in grids:
        first, end = grid.span(low, high, slack)
        back, on = grid.origin + (end - 1) * grid.size - high, grid.origin + (first + 1) * grid.size - low
        for axis, pushes in ((1, back), (0, back), (0, on), (1, on)):
            push = np.zeros_like(low)
            push[axis] = pushes[axis]
            length = np.abs(push[axis])
            better = (length < shortest) & ~inside(grids, low + push, high + push)
            best[:, better], shortest[better] = push[:, better], length[better]
    return best
