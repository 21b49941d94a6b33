"""Drawing quads on a picture in numpy, a batch at a time and in order."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ecs_sprites.render.attributes import OPAQUE
from ecs_sprites.render.software.fragments import (
    Spans,
    channels,
    is_plain,
    over,
    ramps,
    sample,
    shade,
    spans_of,
)
from ecs_sprites.render.software.quads import NUDGE, Quads, pick

MARGIN = 48
"""Pixels round the picture. A sprite no larger than this may be stamped without clipping."""
_BATCH = 2**17
"""Pixels of small sprites' boxes at a time."""
_LARGE = 64 * 64
"""A sprite that covers more pixels than this is drawn by itself."""
_INDEX_BITS, _QUAD_BITS = 18, 15
Fragments = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Each one's pixel, quad and colour."""


class Stamps(NamedTuple):
    """For frames that are drawn at their own size, the texels that are not clear, padded to one length."""

    offsets: np.ndarray
    colors: np.ndarray
    """Padded with clear ones."""
    solid: np.ndarray
    """Padded with repeats, which do no harm where `is_solid`."""
    is_solid: np.ndarray


class Raster:
    """A picture with a margin, as one run of premultiplied words.

    `cells` has the start, width and height in `texels` of each frame's cell. With `min_alpha`, no colour is
    drawn, and `tops` gets the last row that covers each pixel with that much alpha.
    """

    def __init__(
        self, size: tuple[int, int], color: int, texels: np.ndarray, cells: np.ndarray, min_alpha: int = 0
    ) -> None:
        self._stride = size[0] + 2 * MARGIN
        self.pixels = np.full((size[1] + 2 * MARGIN) * self._stride, color, np.uint32)
        self.tops = np.full(len(self.pixels), -1, np.int32)
        """For each pixel, the last row that is known to hide all before it."""
        self._texels, self._cells, self._min_alpha = texels, cells, min_alpha
        self._stamps: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    def cropped(self, array: np.ndarray) -> np.ndarray:
        """A view of `pixels` or `tops` as lines, without the margin."""
        return array.reshape(-1, self._stride)[MARGIN:-MARGIN, MARGIN:-MARGIN]

    def draw(self, quads: Quads) -> None:
        """Draw them over what is there."""
        count = len(quads)
        area = np.broadcast_to((quads.bounds[2:] - quads.bounds[:2]).prod(axis=0), count)
        large = area > _LARGE
        batch = (np.maximum(area, 8) * ~large).cumsum() // _BATCH
        cuts = (np.flatnonzero((batch[1:] != batch[:-1]) | large[1:] | large[:-1]) + 1).tolist()
        which, origins, stamps = self._find_stamps(quads)
        for start, end in zip([0, *cuts], [*cuts, count], strict=True):
            part = slice(start, end)
            if large[start]:
                self._draw_large(quads[part])
            else:
                self._draw_small(quads[part], which[part], origins[part], stamps)

    def _draw_small(self, quads: Quads, which: np.ndarray, origins: np.ndarray, stamps: Stamps) -> None:
        (stamped,), (others,) = (which >= 0).nonzero(), (which < 0).nonzero()
        parts: list[Fragments] = []
        if len(stamped):
            which = which.take(stamped)
            pixels = stamps.offsets.take(which, axis=0)
            pixels += origins.take(stamped)[:, None]
            if not (len(others) or self._min_alpha) and _keep_alpha(quads) and stamps.is_solid[which].all():
                # numpy assigns in order, so the last sprite on a pixel wins.
                self.pixels[pixels.reshape(-1)] = _tinted(stamps.solid, which, quads).reshape(-1)
                return
            colors = stamps.colors.take(which, axis=0).reshape(-1)
            (real,) = (colors != 0).nonzero()
            parts.append((pixels.take(real), stamped.take(real // pixels.shape[1]), colors.take(real)))
        if len(others):
            rest = quads[others]
            pixel, quad, colors = self._fragments(rest, spans_of(rest))
            parts.append((pixel, others.take(quad), colors))
        pixel, quad, colors = parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
        self._compose(pixel, quad, shade(colors, quads, quad, self._min_alpha > 0), quads.row)

    def _draw_large(self, quads: Quads) -> None:
        x, y, box = quads.x[:, 0].astype(float), quads.y[:, 0].astype(float), quads.box[:, 0]
        cells = self._cells.take(quads.record, axis=1)
        if x[0] != x[2] or y[0] != y[1]:
            for spans in spans_of(quads).pieces(_BATCH):
                pixel, _, colors = self._fragments(quads, spans)
                self._cover(self.tops if self._min_alpha else self.pixels, pixel, colors, quads)
            return
        left, top, right, bottom = quads.bounds[:, 0].tolist()
        centre = 0.5 + NUDGE * quads.linear[0]
        u = box[0] + (np.arange(left, right) + centre - x[0]) * ((box[2] - box[0]) / (x[1] - x[0]))
        target, lines = self.cropped(self.tops if self._min_alpha else self.pixels), _BATCH // len(u) + 1
        for start in range(top, bottom, lines):
            end = min(start + lines, bottom)
            v = box[1] + (np.arange(start, end) + centre - y[0]) * ((box[3] - box[1]) / (y[2] - y[0]))
            colors = sample(
                self._texels, cells, u.astype(np.float32), v.astype(np.float32)[:, None], quads.linear
            )
            self._cover(target, (slice(start, end), slice(left, right)), colors, quads)

    def _cover(
        self, target: np.ndarray, where: np.ndarray | tuple[slice, slice], colors: np.ndarray, one: Quads
    ) -> None:
        """Draw the fragments of one quad, which never fall on one pixel twice."""
        colors = shade(colors, one, slice(None), self._min_alpha > 0)
        alpha = channels(colors)[..., 3]
        if self._min_alpha:
            target[where] = np.where(alpha >= self._min_alpha, one.row[0], target[where])
        else:
            target[where] = colors if alpha.min(initial=255) == 255 else over(colors, target[where])

    def _fragments(self, quads: Quads, spans: Spans) -> Fragments:
        length = spans.length
        steps, quad = ramps(length), spans.quad.repeat(length)
        starts = (spans.y + MARGIN).astype(np.intp) * self._stride + spans.x + MARGIN
        along = steps.astype(np.float32)
        u = spans.u.repeat(length) + along * spans.du.repeat(length)
        v = spans.v.repeat(length) + along * spans.dv.repeat(length)
        cells = pick(self._cells.take(quads.record, axis=1), spans.quad)
        cells = cells.repeat(length, axis=1) if cells.shape[1] > 1 else cells
        return (
            starts.repeat(length) + steps,
            quad,
            sample(self._texels, cells, u, v, pick(quads.linear, quad)),
        )

    def _compose(self, pixel: np.ndarray, quad: np.ndarray, colors: np.ndarray, rows: np.ndarray) -> None:
        """Draw fragments that come in any order, as if in that of their quads."""
        row = rows.take(quad)
        hides = channels(colors)[:, 3] >= (self._min_alpha or 255)
        (solid,) = hides.nonzero()
        np.maximum.at(self.tops, pixel.take(solid), row.take(solid))
        if self._min_alpha:
            return
        shows = row >= self.tops.take(pixel)
        (solid,) = (shows & hides).nonzero()
        self.pixels[pixel.take(solid)] = colors.take(solid)
        (clear,) = (shows & ~hides & (colors != 0)).nonzero()
        # Sorted by pixel and then quad. Each round blends the lowest fragment that is left on every pixel.
        keys = (pixel.take(clear) << _QUAD_BITS | quad.take(clear)) << _INDEX_BITS | clear
        keys.sort()
        pixel, colors = keys >> _QUAD_BITS + _INDEX_BITS, colors.take(keys & 2**_INDEX_BITS - 1)
        follows = np.concatenate(([False], pixel[1:] == pixel[:-1], [False]))
        (due,) = (~follows[: len(pixel)]).nonzero()
        while len(due):
            at = pixel.take(due)
            self.pixels[at] = over(colors.take(due), self.pixels.take(at))
            due += 1
            due = due[follows.take(due)]

    def _find_stamps(self, quads: Quads) -> tuple[np.ndarray, np.ndarray, Stamps]:
        """Each quad's stamp, or -1 if it is scaled, turned, cropped or large; and its top left pixel."""
        x, y, count = quads.x, quads.y, len(quads)
        width, height = self._cells[1:].take(quads.record, axis=1) - 2
        across, down = x[1] - x[0], y[2] - y[0]
        fits = (np.abs(across) == width) & (np.abs(down) == height) & (x[0] == x[2]) & (y[0] == y[1])
        fits = fits & (np.maximum(width, height) <= MARGIN) & ~quads.linear & (quads.blend < OPAQUE)
        fits = fits & (quads.box[2] - quads.box[0] == width) & (quads.box[3] - quads.box[1] == height)
        keys = np.broadcast_to(np.where(fits, quads.record * 4 + (across < 0) + 2 * (down < 0) + 1, 0), count)
        uses = np.bincount(keys)
        used = uses[1:].nonzero()[0]
        found = [self._stamp(key) for key in used.tolist()]
        lengths = np.array([len(offsets) for offsets, _ in found], np.intp)
        # A few big frames must not make all the small ones as long as they are.
        kept = (lengths > 0) & (lengths <= 3 * (lengths @ uses[used + 1]) / max(uses[1:].sum(), 1))
        offsets = np.zeros((len(found), lengths.max(initial=1, where=kept)), np.intp)
        colors, solid = np.zeros(offsets.shape, np.uint32), np.zeros(offsets.shape, np.uint32)
        for number in kept.nonzero()[0].tolist():
            places, texels = found[number]
            offsets[number], solid[number] = places[-1], texels[-1]
            offsets[number, : len(places)] = places
            colors[number, : len(places)] = solid[number, : len(places)] = texels
        numbers = np.full(len(uses), -1)
        numbers[used[kept] + 1] = kept.nonzero()[0]
        left, top = (np.where(fits, np.ceil(np.minimum(e[0], e[3]) - 0.5), 0).astype(np.intp) for e in (x, y))
        origins = np.broadcast_to((top + MARGIN) * self._stride + left + MARGIN, count)
        return (
            numbers.take(keys),
            origins,
            Stamps(offsets, colors, solid, (channels(solid)[..., 3] == 255).all(axis=1)),
        )

    def _stamp(self, key: int) -> tuple[np.ndarray, np.ndarray]:
        if key not in self._stamps:
            start, width, height = self._cells[:, key >> 2].tolist()
            art = self._texels[start : start + width * height].reshape(height, width)[1:-1, 1:-1]
            art = art[:: -1 if key & 2 else 1, :: -1 if key & 1 else 1]
            y, x = art.nonzero()
            self._stamps[key] = (y * self._stride + x, art[y, x])
        return self._stamps[key]


def _keep_alpha(quads: Quads) -> bool:
    """Whether a tint of their colour is the most that any has."""
    opaque_tints = (channels(np.ascontiguousarray(quads.tint))[:, 3] == 255).all()
    return bool(opaque_tints and not quads.flash.any() and not quads.blend.any())


def _tinted(stamps: np.ndarray, which: np.ndarray, quads: Quads) -> np.ndarray:
    """Each quad's stamp in its tint. A crowd has few pairs of the two, and each is worked out once."""
    if is_plain(quads):
        return stamps.take(which, axis=0)
    _, firsts, pairs = np.unique(which << 32 | quads.tint, return_index=True, return_inverse=True)
    return shade(stamps.take(which[firsts], axis=0), quads, firsts[:, None], False).take(pairs, axis=0)
