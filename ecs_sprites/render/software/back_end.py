"""The software back end: the same draw list and the same picture, with no GL."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np

import ecs_sprites.kernels.lighting as lighting
import ecs_sprites.kernels.raster as raster
from ecs_sprites.colors import Rgba
from ecs_sprites.ecs.store import Store
from ecs_sprites.kernels.threads import run_in_parts
from ecs_sprites.render.attributes import FIELDS, ITEMS, NAMES_OF, STYLE_BITS
from ecs_sprites.render.extract.extractor import Extractor
from ecs_sprites.render.extract.lights import Lights
from ecs_sprites.render.extract.source import Source
from ecs_sprites.render.frames import FrameTable
from ecs_sprites.render.passes import Batch, Pass, sprite_pass
from ecs_sprites.render.viewport import Viewport
from ecs_sprites.stage.camera import View

_THREAD_WORK = 200_000
"""The nanoseconds of work that pay for starting a thread."""
_LIGHT_WORK = 10_000
"""Those that one light takes."""
_PACKED = {
    field.keyword: (NAMES_OF[field][0], STYLE_BITS[field], field.bits) for field in FIELDS if field.bits
}
_BLACK, _NO_ROW = 0xFF000000, 0xFFFFFFFF
_DAYLIGHT = np.zeros((0, 8), np.float32), (1, 1, 1), (1, 1)
_Stage = tuple[Callable[[int, int], object], float]
"""What draws the lines from one up to another, and about how many nanoseconds all of them take."""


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


class TexelPool:
    """Cells end to end in one array of words. A cell's place is its start, width and height."""

    def __init__(self) -> None:
        self.words = np.zeros(1, np.uint32)  # with none, the rasteriser would not draw even shapes
        self._used = 0

    def add(self, cell: np.ndarray, merge: bool) -> tuple[tuple[int, int, int], tuple[int, int, int, int]]:
        """Keep a cell."""
        (height, width), start = cell.shape[:2], self._used
        self._used += width * height
        if self._used > len(self.words):
            size = self._used + self._used // 16 + 4096
            try:
                self.words.resize(size)  # the allocator can grow a large block without copying it
            except ValueError:  # something still reads it
                self.words = np.pad(self.words, (0, size - len(self.words)))
        self.repaint((start, width, height), 0, 0, cell)
        return (start, width, height), (start, width, height, 0)

    def repaint(self, handle: tuple[int, int, int], x: int, y: int, patch: np.ndarray) -> None:
        """Replace the part of a cell that starts at `x`, `y`."""
        start, width, height = handle
        cell = self.words[start : start + width * height].view(np.uint8).reshape(height, width, 4)
        cell[y : y + patch.shape[0], x : x + patch.shape[1]] = patch


class SoftwareFramebuffer:
    """What the worlds of one window draw into, each over the last."""

    def __init__(self) -> None:
        self.pixels = np.zeros((1, 1), np.uint32)
        """Lines of premultiplied words, from the top."""


class SoftwareBackEnd:
    """Draws one world."""

    is_current = True

    def __init__(self, store: Store, framebuffer: SoftwareFramebuffer | None = None) -> None:
        self.rows, self.texels = ArrayRows(), TexelPool()
        self.scene = Extractor(store, self.rows)
        self.frames = FrameTable(self.texels)
        self._framebuffer = framebuffer or SoftwareFramebuffer()

    def pack(self, under: Sequence[Source], over: Sequence[Source]) -> None:
        """Take in what has changed since `scene.begin` was last called."""
        self.frames.sync(self.scene)
        self.scene.finish(under, over)

    def draw(self, job: Pass) -> Viewport:
        """Carry out a pass in its framebuffer, which takes the pass's size."""
        viewport = Viewport.fit(job.view.size, job.size or job.view.size, job.scaling)
        if self._framebuffer.pixels.shape != viewport.framebuffer[::-1]:
            self._framebuffer.pixels = np.zeros(viewport.framebuffer[::-1], np.uint32)
        pixels, (left, top, width, height) = self._framebuffer.pixels, viewport[:4]
        right, bottom = left + width, top + height
        if job.background is not None:
            pixels[:top] = pixels[bottom:] = pixels[:, :left] = pixels[:, right:] = _BLACK
        self._carry_out(pixels[top:bottom, left:right], job, True)
        return viewport

    def picture(self, job: Pass) -> np.ndarray:
        """Carry out a pass, and return premultiplied RGBA rows from the top."""
        width, height = job.size or job.view.size
        pixels = np.empty((height, width, 4), np.uint8)
        if job.background is None:
            job = job._replace(background=(0, 0, 0, 0))
        self._carry_out(pixels.view(np.uint32)[..., 0], job, True)
        return pixels

    def pictures(self, job: Pass, shifts: np.ndarray) -> np.ndarray:
        """`picture` for each of many shifts of the pass's view."""
        pixels = np.empty((len(shifts), *job.view.size[::-1], 4), np.uint8)
        words, start = pixels.view(np.uint32)[..., 0], job.background and _word(job.background)
        if job.lights is not None:
            for target, (x, y) in zip(words, shifts.tolist(), strict=True):
                self._carry_out(target, job._replace(view=job.view._replace(shift=(x, y))), True)
            return pixels
        for span in [batch.rows for batch in job.batches] or [range(0)]:
            many = raster.ManyViews(self._rasteriser(words[0], span, job.view, start, 0), words, shifts)
            run_in_parts(many.draw, len(words), 8 * _THREAD_WORK // words[0].size)
            start = None
        return pixels

    def top_rows(self, min_alpha: int) -> np.ndarray:
        """For each pixel of the view, the last row of the draw list that has `min_alpha` there, or -1."""
        job = sprite_pass(self.scene, None, "stretch", None)
        rows = np.empty(job.view.size[::-1], np.int32)
        self._rasterise(rows.view(np.uint32), job, _NO_ROW, int(min_alpha))
        for target, inner in _inner_targets(rows.view(np.uint32), job):
            hides = inner.background is not None and inner.background[3] >= min_alpha
            self._rasterise(target, inner, _NO_ROW if hides else None, int(min_alpha))
        return rows

    def close(self) -> None:
        """It holds nothing but memory."""

    def _carry_out(self, target: np.ndarray, job: Pass, clears: bool) -> None:
        for background, batches, lit in job.composites():
            start = background and _word(background)
            covers = background is not None and (clears or background[3] == 255)
            if not lit and (covers or background is None):
                _draw_all(len(target), self._stages(target, batches, job.view, start))
                continue
            layer = target if covers else np.empty_like(target)
            laying = _laying(target, layer, job.lights if lit else None, job.view, covers)
            _draw_all(len(target), [*self._stages(layer, batches, job.view, start or 0), laying])
        for part_of_target, inner in _inner_targets(target, job):
            self._carry_out(part_of_target, inner, False)

    def _rasterise(self, target: np.ndarray, job: Pass, start: int | None, min_alpha: int = 0) -> None:
        _draw_all(len(target), self._stages(target, job.batches, job.view, start, min_alpha))

    def _stages(
        self, target: np.ndarray, batches: Sequence[Batch], view: View, start: int | None, min_alpha: int = 0
    ) -> list[_Stage]:
        stages = []
        for span in [batch.rows for batch in batches] or [range(0)]:
            rasteriser, start = self._rasteriser(target, span, view, start, min_alpha), None
            stages.append((rasteriser.draw, rasteriser.work))
        return stages

    def _rasteriser(
        self, target: np.ndarray, span: range, view: View, start: int | None, min_alpha: int
    ) -> Any:
        table, rows = self.frames, (self.rows.items, _PACKED, span.start, span.stop)
        tables = (table.frames, table.sprites, table.layers, table.lowest_layer, self.texels.words)
        return raster.Rasteriser(target, *rows, *tables, view, start, min_alpha)


def _inner_targets(target: np.ndarray, job: Pass) -> Iterator[tuple[np.ndarray, Pass]]:
    for inner in job.inner:
        left, top, right, bottom = job.place_of(inner, target.shape[1], target.shape[0])
        if right > left and bottom > top:
            yield target[top:bottom, left:right], inner


def _laying(
    target: np.ndarray, layer: np.ndarray, lights: Lights | None, view: View, replaces: bool
) -> _Stage:
    light = (lights.seen(view), lights.ambient, view.size) if lights else _DAYLIGHT
    work = target.size / 2 + len(light[0]) * _LIGHT_WORK
    return partial(lighting.lay, target, layer, *light, replaces), work


def _draw_all(lines: int, stages: list[_Stage]) -> None:
    """Each thread takes its lines through every stage, as they are then in its own cache."""

    def draw(top: int, bottom: int) -> None:
        for stage, _ in stages:
            stage(top, bottom)

    run_in_parts(draw, lines, int(lines * _THREAD_WORK / sum(work for _, work in stages)))


@lru_cache(64)
def _word(color: Rgba) -> int:
    *channels, alpha = map(int, color)
    return int.from_bytes([*(round(channel * alpha / 255) for channel in channels), alpha], "little")
