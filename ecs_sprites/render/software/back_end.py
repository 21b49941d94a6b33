"""The software back end: the same draw list and the same picture, with no GL."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ecs_sprites.core.store import Store
from ecs_sprites.render.attributes import ATTRIBUTES, ITEMS
from ecs_sprites.render.extract.extractor import Extractor
from ecs_sprites.render.extract.source import Source
from ecs_sprites.render.frames import FrameTable
from ecs_sprites.render.passes import Pass, sprite_pass
from ecs_sprites.render.software.quads import make_quads, pick
from ecs_sprites.render.software.raster import Raster

_BLOCK = 32768
"""Rows at a time, so that memory does not grow with their number."""


class ArrayRows:
    """The draw list in numpy arrays, as a sink. An attribute that all rows share has one item."""

    def __init__(self) -> None:
        self.items: dict[str, np.ndarray] = {}
        self._capacity = 2

    def reserve(self, count: int) -> bool:
        """Grow if there is no room for `count` rows, which loses them."""
        if count <= self._capacity:
            return False
        self._capacity, self.items = count * 3 // 2, {}
        return True

    def share(self, name: str, value: bytes) -> None:
        """Give all rows one value of an attribute."""
        self.items[name] = np.frombuffer(value, ITEMS[name])

    def write(self, name: str, start: int, values: np.ndarray) -> None:
        """Set an attribute of the rows from `start` on."""
        if len(self.items.get(name, ())) != self._capacity:
            self.items[name] = np.empty(self._capacity, ITEMS[name])
        items = np.frombuffer(values.data, ITEMS[name])
        self.items[name][start : start + len(items)] = items

    def columns(self, span: range) -> dict[str, np.ndarray]:
        """Each attribute of some rows, with an axis over its numbers and then one over the rows."""
        items = {name: pick(each, slice(span.start, span.stop)) for name, each in self.items.items()}
        return {
            name: np.ascontiguousarray(items[name].view(attribute.dtype).reshape(-1, attribute.width).T)
            for name, attribute in ATTRIBUTES.items()
        }


class TexelPool:
    """Cells end to end in one array of words. A cell's place is its start, width and height."""

    def __init__(self) -> None:
        self.words = np.zeros(0, np.uint32)
        self._used = 0

    def add(self, cell: np.ndarray, merge: bool) -> tuple[tuple[int, int, int], tuple[int, int, int, int]]:
        """Keep a cell."""
        (height, width), start = cell.shape[:2], self._used
        self._used += width * height
        if self._used > len(self.words):
            old, self.words = self.words, np.zeros(self._used * 2, np.uint32)
            self.words[:start] = old[:start]
        self.repaint((start, width, height), 0, 0, cell)
        return (start, width, height), (start, width, height, 0)

    def repaint(self, handle: tuple[int, int, int], x: int, y: int, patch: np.ndarray) -> None:
        """Replace the part of a cell that starts at `x`, `y`."""
        start, width, height = handle
        cell = self.words[start : start + width * height].view(np.uint8).reshape(height, width, 4)
        cell[y : y + patch.shape[0], x : x + patch.shape[1]] = patch


class SoftwareBackEnd:
    """Draws one world."""

    is_current = True

    def __init__(self, store: Store) -> None:
        self.rows, self._pool = ArrayRows(), TexelPool()
        self.scene = Extractor(store, self.rows)
        self._frames = FrameTable(self._pool)

    def pack(self, under: Sequence[Source], over: Sequence[Source]) -> None:
        """Take in what has changed since `scene.begin` was last called."""
        self._frames.sync(self.scene)
        self.scene.finish(under, over)

    def picture(self, job: Pass) -> np.ndarray:
        """Carry out a pass, and return premultiplied RGBA rows from the top."""
        size, background = job.size or job.view.size, job.background or (0, 0, 0, 0)
        alpha = background[3]
        color = np.array([*(round(channel * alpha / 255) for channel in background[:3]), alpha], np.uint8)
        raster = self._draw(job, size, int(color.view(np.uint32)[0]), 0)
        return raster.cropped(raster.pixels).copy().view(np.uint8).reshape(size[1], size[0], 4)

    def top_rows(self, min_alpha: int) -> np.ndarray:
        """For each pixel of the view, the last row of the draw list that has `min_alpha` there, or -1."""
        raster = self._draw(
            sprite_pass(self.scene, None, "stretch", None), self.scene.store.size, 0, min_alpha
        )
        return raster.cropped(raster.tops).copy()

    def close(self) -> None:
        """It holds nothing but memory."""

    def _draw(self, job: Pass, size: tuple[int, int], color: int, min_alpha: int) -> Raster:
        index = np.int32 if len(self._pool.words) < 2**31 else np.int64
        cells = np.ascontiguousarray(self._frames.frames[:, 2, :3].T, index)
        raster = Raster(size, color, self._pool.words, cells, min_alpha)
        for span in (rows[at : at + _BLOCK] for rows, _ in job.batches for at in range(0, len(rows), _BLOCK)):
            if quads := make_quads(self.rows.columns(span), span, self._frames, job.view, size):
                raster.draw(quads)
        return raster
