"""The software back end's fragment stage: which pixels a quad covers, and in what colour."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ecs_sprites.render.attributes import ADDITIVE, OPAQUE
from ecs_sprites.render.software.quads import NUDGE, Quads, pick

WHITE = 0xFFFFFFFF
_EDGES = ((0, 1), (1, 3), (3, 2), (2, 0))


class Spans(NamedTuple):
    """Runs of pixels in a line. Each starts at `u`, `v` in its cell, and moves by `du`, `dv` a pixel."""

    quad: np.ndarray
    x: np.ndarray
    y: np.ndarray
    length: np.ndarray
    u: np.ndarray
    v: np.ndarray
    du: np.ndarray
    dv: np.ndarray

    def pieces(self, pixels: int) -> Iterator[Spans]:
        """The same spans in batches of about so many pixels."""
        ends = self.length.cumsum()
        cuts = np.unique(ends.searchsorted(np.arange(pixels, ends[-1] if len(ends) else 0, pixels))).tolist()
        for start, end in zip([0, *cuts], [*cuts, len(ends)], strict=True):
            if end > start:
                yield Spans(*(array[start:end] for array in self))


def ramps(lengths: np.ndarray) -> np.ndarray:
    """0 to each length less one, end to end."""
    starts = lengths.cumsum(dtype=np.int32) - lengths
    return np.arange(lengths.sum(), dtype=np.int32) - starts.repeat(lengths)


def spans_of(quads: Quads) -> Spans:
    """The pixels whose centres are in each quad. Quads with a common edge share none and miss none."""
    left, top, right, bottom = np.broadcast_to(quads.bounds, (4, len(quads)))
    quad = np.arange(len(quads), dtype=np.int32).repeat(bottom - top)
    y = top.take(quad) + ramps(bottom - top)
    xs, ys, centre = pick(quads.x, quad).astype(float), pick(quads.y, quad).astype(float), y + 0.5
    low, high = np.full(len(y), np.inf), np.full(len(y), -np.inf)
    with np.errstate(invalid="ignore", divide="ignore"):
        for a, b in _EDGES:
            crosses = (ys[a] < centre) != (ys[b] < centre)
            # This form gives the same bits whichever way round the edge is.
            at = (xs[a] * (ys[b] - centre) + xs[b] * (centre - ys[a])) / (ys[b] - ys[a])
            np.minimum(low, at, out=low, where=crosses)
            np.maximum(high, at, out=high, where=crosses)
        x, end = (np.clip(np.ceil(e - 0.5), left.take(quad), right.take(quad)) for e in (low, high))
        (ux, vx), (uy, vy), box = xs[1:3] - xs[0], ys[1:3] - ys[0], pick(quads.box, quad)
        area = ux * vy - uy * vx
        per_u, per_v = (box[2] - box[0]) / area, (box[3] - box[1]) / area
        back = pick(quads.linear, quad) * NUDGE
        across, down = x + 0.5 + back - xs[0], centre + back - ys[0]
        u, v = box[0] + (across * vy - down * vx) * per_u, box[1] + (down * ux - across * uy) * per_v
        texels = np.broadcast_arrays(u, v, vy * per_u, -uy * per_v)
    (kept,) = ((end > x) & (area != 0)).nonzero()
    whole = (each.take(kept).astype(np.int32) for each in (quad, x, y, end - x))
    return Spans(*whole, *(each.take(kept).astype(np.float32) for each in texels))


def sample(
    texels: np.ndarray, cells: np.ndarray, u: np.ndarray, v: np.ndarray, linear: np.ndarray
) -> np.ndarray:
    """The colours at `u`, `v` in `cells`, which are rows of start, width and height."""
    start, width, height = cells
    right, bottom = (width - 0.5).astype(np.float32), (height - 0.5).astype(np.float32)
    u, v = np.minimum(np.maximum(u, 0.5), right), np.minimum(np.maximum(v, 0.5), bottom)
    if not linear.any():
        return texels.take(v.astype(np.int32) * width + start + u.astype(np.int32))
    u, v = (np.where(linear, each - 0.5, np.floor(each)) for each in (u, v))
    column, line = u.astype(np.int32), v.astype(np.int32)
    across, down = (((each % 1) * 256 + 0.5).astype(np.uint32) for each in (u, v))
    index = line * width + start + column
    # Where a neighbour is outside the cell its weight is 0, so any texel will do.
    upper, lower = (
        _mix(texels.take(each, mode="clip"), texels.take(each + 1, mode="clip"), across)
        for each in (index, index + width)
    )
    return _mix(upper, lower, down)


def _mix(first: np.ndarray, second: np.ndarray, share: np.ndarray) -> np.ndarray:
    """`share` 256ths of the way from one colour to another, two channels at a time."""
    even = (first & 0xFF00FF) * (256 - share) + (second & 0xFF00FF) * share + 0x800080
    odd = (first >> 8 & 0xFF00FF) * (256 - share) + (second >> 8 & 0xFF00FF) * share + 0x800080
    return (even >> 8 & 0xFF00FF) | (odd & 0xFF00FF00)


def channels(colors: np.ndarray) -> np.ndarray:
    """A view of words as RGBA bytes, along a new last axis."""
    return colors.view(np.uint8).reshape(*colors.shape, 4)


def is_plain(quads: Quads) -> bool:
    """Whether all show their art as it is."""
    return bool((quads.tint == WHITE).all() and not quads.flash.any() and not quads.blend.any())


def shade(colors: np.ndarray, quads: Quads, which: Any, keep_alpha: bool) -> np.ndarray:
    """Apply blend mode, tint and flash to `colors`, whose quads are `which`.

    With `keep_alpha`, additive colours keep theirs, to tell how much they cover.
    """
    if is_plain(quads):
        return colors
    planes = [channels(colors)[..., channel].astype(np.float32) for channel in range(4)]
    if (quads.blend >= OPAQUE).any():
        blend, alpha = pick(quads.blend, which), planes[3]
        solid = (blend == OPAQUE) | (alpha >= pick(quads.cutoff, which))
        factor = np.where(blend >= OPAQUE, solid * (255 / np.maximum(alpha, 1)), 1)
        planes = [*(plane * factor for plane in planes[:3]), np.where(blend >= OPAQUE, solid * 255, alpha)]
    if (quads.tint != WHITE).any():
        tint = channels(np.ascontiguousarray(quads.tint)).T / np.float32(255)
        tint[:3] *= tint[3]
        planes = [plane * pick(factor, which) for plane, factor in zip(planes, tint, strict=True)]
    if quads.flash.any():
        flash = channels(np.ascontiguousarray(quads.flash)).T / np.float32(255)
        share = pick(flash[3], which)
        for channel in range(3):
            planes[channel] += (pick(flash[channel], which) * planes[3] - planes[channel]) * share
    if not keep_alpha and (quads.blend == ADDITIVE).any():
        planes[3] = planes[3] * (pick(quads.blend, which) != ADDITIVE)
    shaded = np.empty(colors.shape, np.uint32)
    for channel, plane in enumerate(planes):
        channels(shaded)[..., channel] = plane + 0.5
    return shaded


def over(colors: np.ndarray, under: np.ndarray) -> np.ndarray:
    """Premultiplied `colors` laid over `under`, rounded and saturated as GL does it."""
    rest, halves = 255 - channels(colors)[..., 3].astype(np.uint32), []
    for shift in (0, 8):
        half = (under >> shift & 0xFF00FF) * rest + 0x800080
        half = ((half + (half >> 8 & 0xFF00FF)) >> 8 & 0xFF00FF) + (colors >> shift & 0xFF00FF)
        halves.append((half | (half >> 8 & 0x10001) * 255) & 0xFF00FF)
    return halves[0] | halves[1] << 8
