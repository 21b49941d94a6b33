"""Rows in draw order, and the least that must be written to keep a back end's copy of them current.

A large group on a plain layer is one *run* of the list, written straight from its columns. All other rows
go in a *pool*, which is sorted as a whole and then cut into runs wherever such a group comes between.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from ecs_sprites.core.field import Field
from ecs_sprites.features.sprite.component import SpriteRef
from ecs_sprites.render.attributes import ATTRIBUTES, ITEMS, NAMES_OF
from ecs_sprites.render.extract.source import Source

LARGE_GROUP = 1024
_LAYER_BIT = 48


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
        self._by_spawn: np.ndarray | None = None
        """The pool's order by layer and spawn order; None if it is in that order as it is."""
        self._order: np.ndarray | None = None
        """The same, with y-sorting."""
        self._y_spans: list[tuple[int, int]] = []
        self._shared: dict[str, bytes | None] = {}
        self._filled: dict[str, dict[Source, tuple[int, int, bytes]]] = {}
        self._ramp = np.arange(0)
        self._places = (self._ramp, self._ramp)
        """An order of the pool, and its inverse."""

    def update(
        self, under: list[Source], sources: list[Source], over: list[Source], y_sorted: Sequence[int]
    ) -> None:
        """Write what has changed in polled `sources`, and in those that go `under` and `over` every layer."""
        inputs, old_runs = (under, sources, over, y_sorted), self.runs
        is_new = moved = inputs != self._inputs
        if is_new:
            self._inputs, self.sources = inputs, [*under, *sources, *over]
        names: set[str] = set()
        for source in self.sources:
            names |= source.changed
            moved |= source.moved
        lost = False
        if moved:
            self._arrange(under, sources, over, y_sorted)
            lost = self.sink.reserve(self.count)
            if lost:
                self._shared, self._filled, old_runs = {}, {}, []
        if not self.sources:
            self._order = None
            return
        positions, reordered = None, moved
        if not self._y_spans:
            self._order = self._by_spawn
        elif moved or any("position" in source.changed for source in self._pool):
            positions, before = self._gather("position"), self._order
            self._order = self._sort_by_y(positions)
            reordered = moved or before is None or not np.array_equal(before, self._order)
        if is_new or lost:
            names.update(ATTRIBUTES)
        elif reordered:
            names.update([name for name, shared in self._shared.items() if shared is None])
        for name in names:
            shared = _shared(self.sources, name)
            if shared is None:
                kept = old_runs if name in self._shared and self._shared[name] is None else ()
                self._write(name, kept, reordered, positions if name == "position" else None)
            elif shared != self._shared.get(name):
                self.sink.share(name, shared)
                self._filled.pop(name, None)
            self._shared[name] = shared

    def rewrite(self, source: Source, rows: range, fields: Sequence[Field]) -> None:
        """After `update`, write again some rows of a source's table that lie together in the list.

        Their `fields`, each an attribute of its own, may have been changed with no new stamp.
        """
        low, high = rows.start, rows.stop
        picked: slice | np.ndarray = slice(low, high)
        if source.rows is not None:
            low, high = source.rows.searchsorted((low, high)).tolist()
            picked = source.rows[low:high]
        if high > low:
            start = self._place_of(source, low)
            for field in fields:
                if source.table.uniform(field) is None:
                    self.sink.write(NAMES_OF[field][0], start, source.table.read(field)[picked])

    def _place_of(self, source: Source, row: int) -> int:
        if source not in self._pool:
            return next(run.start for run in self.runs if run.source is source) + row
        row += sum(each.count for each in self._pool[: self._pool.index(source)])
        if self._order is not None:
            if self._places[0] is not self._order:
                self._places = self._order, np.empty_like(self._order)
                self._places[1][self._order] = np.arange(len(self._order))
            row = int(self._places[1][row])
        run = next(run for run in self.runs if run.source is None and row < run.offset + run.length)
        return run.start + row - run.offset

    def serials(self) -> np.ndarray:
        """The serial of each row's entity."""
        pool = np.concatenate([np.empty(0, np.int64), *(source.serials() for source in self._pool)])
        pool = pool if self._order is None else pool.take(self._order)
        parts = [
            pool[run.offset : run.offset + run.length] if run.source is None else run.source.serials()
            for run in self.runs
        ]
        return np.concatenate([pool[:0], *parts])

    def _write(self, name: str, kept: Sequence[Run], reordered: bool, pool: np.ndarray | None) -> None:
        """Write one attribute of each run, unless the sink has it from a run among `kept`."""
        if not kept:
            self._filled.pop(name, None)
        pool_is_stale = reordered or not kept or any(name in source.changed for source in self._pool)
        if self._pool and pool_is_stale:
            pool = self._gather(name) if pool is None else pool
            pool = pool if self._order is None else pool.take(self._order)
        filled, self._filled[name] = self._filled.get(name, {}), {}
        for run in self.runs:
            start, length, source, offset = run
            if source is None:
                if pool_is_stale and pool is not None:
                    self.sink.write(name, start, pool[offset : offset + length])
            elif (value := source.shared[name]) is not None:
                # A group that has only slid along the list, or changed its length, is filled at its ends.
                low, high, old = filled.get(source, (0, 0, b""))
                low, high = (max(low, start), min(high, start + length)) if old == value else (0, 0)
                gaps = ((start, low), (high, start + length)) if low < high else ((start, start + length),)
                for first, end in gaps:
                    if end > first:
                        self.sink.write(name, first, source.items(name).repeat(end - first))
                self._filled[name][source] = (start, start + length, value)
            elif name in source.changed or (kept is not self.runs and run not in kept):
                self.sink.write(name, start, source.values(name))

    def _gather(self, name: str) -> np.ndarray:
        """An attribute of the pool, source after source."""
        if len(self._pool) == 1 and self._pool[0].shared[name] is None:
            return self._pool[0].items(name)
        items, start = np.empty(self._pool_size, ITEMS[name]), 0
        for source in self._pool:
            items[start : start + source.count] = source.items(name)
            start += source.count
        return items

    def _arrange(
        self, under: list[Source], sources: list[Source], over: list[Source], y_sorted: Sequence[int]
    ) -> None:
        whole: list[tuple[int, Source]] = []
        self._pool = []
        for source in sources:
            serial, layer = source.table.serial, source.layer
            is_large = serial is not None and source.count >= LARGE_GROUP
            if layer is not None and layer not in y_sorted and (is_large or len(sources) == 1):
                whole.append(((layer << _LAYER_BIT) + (serial or 0) * 2, source))
            elif source.count:
                self._pool.append(source)
        whole.sort(key=lambda pair: pair[0])
        keys = self._sort_pool()
        spans = [(layer << _LAYER_BIT, (layer + 1 << _LAYER_BIT) - 1) for layer in y_sorted]
        ends = [(int(keys.searchsorted(low)), int(keys.searchsorted(high, "right"))) for low, high in spans]
        self._y_spans = [(low, high) for low, high in ends if high - low > 1]
        parts: list[tuple[int, Source | None, int]] = [(source.count, source, 0) for source in under]
        offset = 0
        for key, source in whole:
            cut = int(keys.searchsorted(key))
            parts += [(cut - offset, None, offset), (source.count, source, 0)]
            offset = cut
        parts += [(len(keys) - offset, None, offset), *((source.count, source, 0) for source in over)]
        self.runs, self.count = [], 0
        for part in parts:
            if part[0]:
                self.runs.append(Run(self.count, *part))
                self.count += part[0]

    def _sort_pool(self) -> np.ndarray:
        """Order the pool by layer and spawn order, and return its keys in that order."""
        self._pool.sort(key=lambda source: (source.layer or 0, _first(source)))
        self._pool_size = sum(source.count for source in self._pool)
        keys, start = np.empty(self._pool_size, np.int64), 0
        for source in self._pool:
            layer = source.read(SpriteRef.layer).astype(np.int64) if source.layer is None else source.layer
            # Doubled, so that an entity's text can come just after its sprite.
            place = source.order() * 2 + (source.owners is not None)
            keys[start : start + source.count] = (layer << _LAYER_BIT) + place
            start += source.count
        self._by_spawn = keys.argsort(kind="stable") if (keys[1:] < keys[:-1]).any() else None
        return keys if self._by_spawn is None else keys.take(self._by_spawn)

    def _sort_by_y(self, positions: np.ndarray) -> np.ndarray:
        if len(self._ramp) < self._pool_size:
            self._ramp = np.arange(self._pool_size * 3 // 2, dtype=np.int64)
        base, y = self._by_spawn, positions.view(np.float32)[1::2]
        order = (self._ramp[: self._pool_size] if base is None else base).copy()
        for low, high in self._y_spans:
            # Adding 0 turns -0.0 into 0.0. Flipping the negative ones makes the bits sort as the floats do.
            bits = ((y[low:high] if base is None else y[base[low:high]]) + np.float32(0)).view(np.int32)
            if bits.min() < 0:
                bits ^= (bits >> 31) & 0x7FFFFFFF
            keys = bits.astype(np.int64)
            keys <<= 32
            keys |= self._ramp[low:high]
            keys.sort()
            keys &= 0xFFFFFFFF
            order[low:high] = keys if base is None else base.take(keys)
        return order


def _shared(sources: list[Source], name: str) -> bytes | None:
    value = sources[0].shared[name]
    if value is not None:
        for source in sources:
            if source.shared[name] != value:
                return None
    return value


def _first(source: Source) -> int:
    return int(source.table.serials[0]) if source.table.serial is None else source.table.serial
