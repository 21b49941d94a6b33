"""The software back end: the same draw list and the same picture, with no GL."""

import numpy as np

import ecs_sprites.kernels.raster as raster
from ecs_sprites.colors import Rgba
from ecs_sprites.ecs.store import Store
from ecs_sprites.kernels.indices import address_of
from ecs_sprites.render.attributes import FIELDS, ITEMS, NAMES_OF, STYLE_BITS
from ecs_sprites.render.extract.extractor import Extractor
from ecs_sprites.render.extract.source import Source
from ecs_sprites.render.frames import FrameTable, Place
from ecs_sprites.render.passes import CLEAR, Batch, Material, Pass, premultiplied, sprite_pass
from ecs_sprites.render.viewport import Viewport

_PACKED = {
    field.keyword: (NAMES_OF[field][0], STYLE_BITS[field], field.bits) for field in FIELDS if field.bits
}
_BLACK, _NO_ROW = 0xFF000000, 0xFFFFFFFF
_DAYLIGHT = (1, 1), (1.0, 1.0, 1.0), np.zeros((0, 8), np.float32)
_NO_BATCH = (Batch(range(0), Material()),)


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

    def add(self, cell: np.ndarray, merge: bool) -> tuple[tuple[int, int, int], Place]:
        """Keep a cell."""
        (height, width), start = cell.shape, self._used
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
        cell = self.words[start : start + width * height].reshape(height, width)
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

    def pack(self, under: list[Source], over: list[Source]) -> None:
        """Take in what has changed since `scene.begin` was last called."""
        self.frames.sync(self.scene)
        self.scene.finish(under, over)

    def draw(self, job: Pass) -> Viewport:
        """Carry out a pass in its framebuffer, which takes the pass's size."""
        viewport = Viewport.fit(job.view.size, job.size or job.view.size, job.scaling)
        if self._framebuffer.pixels.shape != viewport.framebuffer[::-1]:
            self._framebuffer.pixels = _new_picture(*viewport.framebuffer)
            self._framebuffer.pixels.fill(0)
        pixels, (left, top, width, height) = self._framebuffer.pixels, viewport[:4]
        right, bottom = left + width, top + height
        if job.background is not None and (width, height) != viewport.framebuffer:
            pixels[:top] = pixels[bottom:] = pixels[:, :left] = pixels[:, right:] = _BLACK
        self._carry_out(pixels[top:bottom, left:right], job, True)
        return viewport

    def picture(self, job: Pass) -> np.ndarray:
        """Carry out a pass, and return premultiplied RGBA rows from the top."""
        pixels = _new_picture(*job.size or job.view.size)
        if job.background is None:
            job = job._replace(background=CLEAR)
        self._carry_out(pixels, job, True)
        return pixels[..., None].view(np.uint8)

    def pictures(self, job: Pass, shifts: np.ndarray) -> np.ndarray:
        """`picture` for each of many shifts of the pass's view."""
        words = np.empty((len(shifts), *job.view.size[::-1]), np.uint32)
        if job.lights is not None:
            for target, (x, y) in zip(words, shifts.tolist(), strict=True):
                self._carry_out(target, job._replace(view=job.view._replace(shift=(x, y))), True)
        else:
            rasteriser, start = self._rasteriser(), _word(job.background)
            for batch in job.batches or _NO_BATCH:
                rasteriser.draw_many(words, batch.rows, job.view, start, np.ascontiguousarray(shifts, float))
                start = None
        return words[..., None].view(np.uint8)

    def top_rows(self, min_alpha: int) -> np.ndarray:
        """For each pixel of the view, the last row of the draw list that has `min_alpha` there, or -1."""
        job = sprite_pass(self.scene, None, "stretch", None)
        rows = np.empty(job.view.size[::-1], np.int32)
        self._rasterise(rows, job, _NO_ROW, min_alpha)
        for inner, left, top, right, bottom in job.parts(*job.view.size):
            hides = inner.background is not None and inner.background[3] >= min_alpha
            self._rasterise(rows[top:bottom, left:right], inner, _NO_ROW if hides else None, min_alpha)
        return rows

    def close(self) -> None:
        """It holds nothing but memory."""

    def _carry_out(self, target: np.ndarray, job: Pass, clears: bool) -> None:
        rasteriser, view = self._rasteriser(), job.view
        for background, batches, lit in job.composites():
            layer, light, start = target, None, _word(background)
            covers = background is not None and (clears or background[3] == 255)
            if lit or not (covers or background is None):
                layer, start = target if covers else np.empty_like(target), start or 0
                light = (target, covers, *_DAYLIGHT)
            if lit and job.lights:
                light = (target, covers, view.size, job.lights.ambient, job.lights.seen(view))
            *others, last = batches or _NO_BATCH
            for batch in others:
                rasteriser.draw(layer, batch.rows, view, start)
                start = None
            rasteriser.draw(layer, last.rows, view, start, light)
        for inner, left, top, right, bottom in job.parts(*target.shape[::-1]) if job.inner else ():
            self._carry_out(target[top:bottom, left:right], inner, False)

    def _rasterise(self, target: np.ndarray, job: Pass, start: int | None, min_alpha: int = 0) -> None:
        for batch in job.batches or _NO_BATCH:
            self._rasteriser(int(min_alpha)).draw(target, batch.rows, job.view, start)
            start = None

    def _rasteriser(self, min_alpha: int = 0) -> raster.Rasteriser:
        count = self.scene.rows.count
        return raster.Rasteriser(self.rows.items, _PACKED, count, self.frames, self.texels.words, min_alpha)


def _word(color: Rgba | None) -> int | None:
    return color and int.from_bytes(premultiplied(color), "little")


def _new_picture(width: int, height: int) -> np.ndarray:
    """Its memory starts on a line of the processor's cache, so that fewer vectors straddle two."""
    memory = np.empty(4 * width * height + 64, np.uint8)
    return np.ndarray((height, width), np.uint32, memory, -address_of(memory) % 64)
