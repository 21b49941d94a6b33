"""Rows in draw order, and the least that must be written to keep a back end's copy of them current.

A large group on a plain layer is one *run* of the list, written straight from its columns. All other rows
go in a *pool*, which is sorted as a whole and then cut into runs wherever such a group comes between.
"""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import accumulate
from operator import attrgetter
from typing import NamedTuple, Protocol

import numpy as np

from ecs_sprites.kernels import packing
from ecs_sprites.kernels.packing import LAYER_BIT
from ecs_sprites.render.attributes import ITEMS, NAMES_OF
from ecs_sprites.render.extract.source import EDITED, NUMBERS, Source
from ecs_sprites.stage.sprite import SortKeys

LARGE_GROUP = 1024
_RANK, _COUNT = attrgetter("rank"), attrgetter("count")
_NAMES, _EVERY = list(NUMBERS), (1 << len(NUMBERS)) - 1
_NO_KEYS = np.empty(0, np.int64)


class Sink(Protocol):
    """A back end's copy of the rows."""

    def reserve(self, count: int) -> bool:
        """Make room for `count` rows, and say whether that lost what had been written."""

    def share(self, name: str, value: bytes) -> None:
        """Give all rows one value of an attribute. What had been written of it is lost."""

    def write(self, name: str, start: int, values: np.ndarray) -> None:
        """Set an attribute of the rows from `start` on, from one piece of memory."""


class Run(NamedTuple):
    """`length` rows of the list from `start`: all of `source`, or else the pool's from `offset`."""

    start: int
    length: int
    source: Source | None
    offset: int = 0


class DrawList:
    """Keeps `sink` equal to the rows of some sources, in draw order."""

    def __init__(self, sink: Sink) -> None:
        self.sink = sink
        self.count = 0
        self.runs: list[Run] = []
        self._inputs: tuple[Sequence[object], ...] = ()
        self.sources: list[Source] = []
        self._pool: list[Source] = []
        self._pool_size = 0
        self._starts: dict[Source, tuple[int, bool]] = {}
        self._keys = _NO_KEYS
        """The pool's, sorted."""
        self._by_spawn: np.ndarray | None = None
        """The pool's order by layer and spawn order; None if it is in that order as it is."""
        self._order: np.ndarray | None = None
        """The same, with y-sorting."""
        self._y_spans: list[tuple[int, int]] = []
        self._sort_keys: dict[Source, SortKeys] = {}
        self._shared: dict[str, bytes | None] = {}
        self._unshared = 0
        """The attributes that are None there, as bits."""
        self._filled: dict[str, dict[Source, tuple[int, int, bytes]]] = {}
        self._places: np.ndarray | None = None
        """The inverse of `_order`."""
        self.used = 0
        """By their places in `FIELDS`, the bits of the fields that do not hold their default throughout."""

    def update(
        self,
        under: list[Source],
        sources: list[Source],
        over: list[Source],
        y_sorted: Sequence[int],
        sort_keys: dict[Source, SortKeys],
    ) -> None:
        """Write what has changed in polled `sources`, and in those that go `under` and `over` every layer."""
        inputs, old_runs = (under, sources, over, y_sorted), self.runs
        is_new = moved = inputs != self._inputs
        if is_new:
            self._inputs, self.sources = inputs, [*under, *sources, *over]
        changed, any_moved, self.used = packing.changes(self.sources)
        moved, lost = moved or any_moved, False
        if not (changed or moved or sort_keys or self._sort_keys):
            return
        if moved:
            self._arrange(under, sources, over, y_sorted)
            lost = self.sink.reserve(self.count)
            if lost:
                self._shared, self._filled, old_runs = {}, {}, []
        if not self.sources:
            self._order = self._places = None
            return
        in_pool, reordered = packing.changes(self._pool)[0] if self._pool else 0, moved
        if moved or (self._y_spans and (in_pool >> NUMBERS["position"] & 1 or sort_keys or self._sort_keys)):
            self._sort_keys = sort_keys
            reordered |= self._sort_pool(moved)
        todo = _EVERY if is_new or lost else changed | self._unshared * reordered
        while todo:
            number = (todo & -todo).bit_length() - 1
            name, todo = _NAMES[number], todo & todo - 1
            shared = packing.shared_value(self.sources, number)
            if shared is None:
                kept = old_runs if name in self._shared and self._shared[name] is None else ()
                self._write(name, kept, reordered or not kept or bool(in_pool >> number & 1))
            elif shared != self._shared.get(name):
                self.sink.share(name, shared)
                self._filled.pop(name, None)
            self._shared[name] = shared
            self._unshared = self._unshared & ~(1 << number) | (shared is None) << number

    def rewrite(self, source: Source, rows: range) -> None:
        """After `update`, write again some rows of a source's table that lie together in the list.

        The fields in `EDITED` may have been changed with no new revision.
        """
        low, high = rows.start, rows.stop
        picked: slice | np.ndarray = slice(low, high)
        if source.rows is not None:
            low, high = source.rows.searchsorted((low, high)).tolist()
            picked = source.rows[low:high]
        if high > low:
            start = self._place_of(source, low)
            for field in EDITED:
                if source.table.uniform(field) is None:
                    self.sink.write(NAMES_OF[field][0], start, source.table.read(field)[picked])

    def _place_of(self, source: Source, row: int) -> int:
        start, is_pooled = self._start_of(source)
        if not is_pooled:
            return start + row
        row = start + row if self._places is None else int(self._places[start + row])
        run = next(run for run in self.runs if run.source is None and row < run.offset + run.length)
        return run.start + row - run.offset

    def places_of(self, chosen: Mapping[Source, np.ndarray]) -> np.ndarray:
        """Where in the list some of the rows of some sources are: the pool's in turn, and then the others."""
        pooled, others = [_NO_KEYS], list[np.ndarray]()
        for source, rows in chosen.items():
            start, is_pooled = self._start_of(source)
            (pooled if is_pooled else others).append(rows + start)
        rows = np.concatenate(pooled)
        if len(rows):
            rows = rows if self._places is None else self._places[rows]
            starts, offsets = np.array([(run.start, run.offset) for run in self.runs if run.source is None]).T
            rows = rows + (starts - offsets)[offsets.searchsorted(rows, "right") - 1]
        return np.concatenate((rows, *others))

    def _start_of(self, source: Source) -> tuple[int, bool]:
        """Where a source with rows starts in the list, or in the unsorted pool; and whether it is pooled."""
        if not self._starts:
            ends = zip(self._pool, accumulate(each.count for each in self._pool), strict=True)
            self._starts = {each: (end - each.count, True) for each, end in ends}
            self._starts.update({run.source: (run.start, False) for run in self.runs if run.source})
        return self._starts[source]

    def start_of(self, layer: int) -> int:
        """The first row that is on `layer` or above it; the layers' numbers end at 32767."""
        under, _, over, _ = self._inputs
        if not -32768 < layer <= 32767:
            return self.count - sum(map(_COUNT, over)) if layer > 0 else sum(map(_COUNT, under))
        key = layer << LAYER_BIT
        whole = [run.source for run in self.runs if run.source and run.source not in over]
        lower = [source.count for source in whole if source in under or source.rank < key]
        return int(self._keys.searchsorted(key)) + sum(lower)

    def uids(self) -> np.ndarray:
        """The uid of each row's entity."""
        pool = np.concatenate([np.empty(0, np.int64), *(source.uids() for source in self._pool)])
        pool = pool if self._order is None else pool.take(self._order)
        parts = [
            pool[run.offset : run.offset + run.length] if run.source is None else run.source.uids()
            for run in self.runs
        ]
        return np.concatenate([pool[:0], *parts])

    def _write(self, name: str, kept: Sequence[Run], pool_is_stale: bool) -> None:
        """Write one attribute of each run, unless the sink has it from a run among `kept`."""
        if not kept:
            self._filled.pop(name, None)
        pool = self._gather(name, self._places) if self._pool and pool_is_stale else None
        filled, self._filled[name] = self._filled.get(name, {}), {}
        for run in self.runs:
            start, length, source, offset = run
            if source is None:
                if pool is not None:
                    self.sink.write(name, start, pool[offset : offset + length])
            elif (value := source.value(NUMBERS[name])) is not None:
                # A group that has only slid along the list, or changed its length, is filled at its ends.
                low, high, old = filled.get(source, (0, 0, b""))
                low, high = (max(low, start), min(high, start + length)) if old == value else (0, 0)
                gaps = ((start, low), (high, start + length)) if low < high else ((start, start + length),)
                for first, end in gaps:
                    if end > first:
                        self.sink.write(name, first, np.frombuffer(value, ITEMS[name]).repeat(end - first))
                self._filled[name][source] = (start, start + length, value)
            elif source.changed >> NUMBERS[name] & 1 or (kept is not self.runs and run not in kept):
                self.sink.write(name, start, source.values(name))

    def _gather(self, name: str, places: np.ndarray | None) -> np.ndarray:
        return packing.gather(self._pool, NUMBERS[name], np.empty(self._pool_size, ITEMS[name]), places)

    def _sort_pool(self, moved: bool) -> bool:
        """Bring `_order` up to date, and say whether it changed."""
        order = self._by_spawn
        if self._y_spans:
            order = np.arange(self._pool_size) if order is None else order.copy()
            positions = self._gather("position", None)
            ties = packing.sort_keys(self._pool, positions, self._sort_keys) if self._sort_keys else None
            for low, high in self._y_spans:
                packing.sort_by_y(positions, order, low, high, ties)
            if not moved and self._order is not None and np.array_equal(order, self._order):
                return False
        self._order, self._places = order, None if order is None else packing.inverse(order)
        return True

    def _arrange(
        self, under: list[Source], sources: list[Source], over: list[Source], y_sorted: Sequence[int]
    ) -> None:
        whole, self._pool = packing.split(sources, y_sorted, LARGE_GROUP)
        keys, self._by_spawn, self._starts = _NO_KEYS, None, {}
        if self._pool:
            self._pool.sort(key=_RANK)  # which most often leaves the rows in order
            keys, in_order = packing.draw_keys(self._pool)
            if not in_order:
                self._by_spawn = keys.argsort(kind="stable")
                keys = keys.take(self._by_spawn)
        self._pool_size, self._keys = len(keys), keys
        self._y_spans, self.runs, self.count, offset = [], [], 0, 0
        for layer in y_sorted:
            low = bisect_left(keys.data, layer << LAYER_BIT)
            if (high := bisect_left(keys.data, layer + 1 << LAYER_BIT, low)) - low > 1:
                self._y_spans.append((low, high))
        for source in under:
            self._add_run(source.count, source)
        whole.sort(key=_RANK)
        for source in whole:
            cut = bisect_left(keys.data, source.rank) if len(keys) else 0
            self._add_run(cut - offset, None, offset)
            self._add_run(source.count, source)
            offset = cut
        self._add_run(len(keys) - offset, None, offset)
        for source in over:
            self._add_run(source.count, source)

    def _add_run(self, length: int, source: Source | None, offset: int = 0) -> None:
        if length:
            self.runs.append(Run(self.count, length, source, offset))
            self.count += length
