"""The topmost entity under a point, found without drawing."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ecs_sprites.assets.fonts.font import typeface_of
from ecs_sprites.assets.sprite import Frame
from ecs_sprites.ecs import Store, Table, by_value, or_default, values
from ecs_sprites.plugins.hierarchy import Inheritance
from ecs_sprites.plugins.input import InputState
from ecs_sprites.plugins.text import Fonts, Strings, Text, sizes_of
from ecs_sprites.stage.camera import Probe, probes, rounded
from ecs_sprites.stage.sprite import (
    FRAME,
    PAINTED,
    SPRITE,
    Geometry,
    Layers,
    Library,
    SortKeys,
    SpriteRef,
    affine,
    on_frame,
    resolve_anchors,
    sort_keys,
)
from ecs_sprites.stage.transform import Transform

_NUDGE = 1e-6
"""So that a point on an edge belongs to what lies right of and below it, however that is flipped."""
_OPAQUE, _CUTOUT = map(SpriteRef.blend.choices.index, ("opaque", "cutout"))
_CIRCLE, _LINE = map(SpriteRef.shape.choices.index, ("circle", "line"))


def topmost(
    store: Store, among: Sequence[tuple[Table, np.ndarray | None]], point: list[float], pixels: bool
) -> tuple[Table, int] | None:
    """The table and row of what is drawn last, of the rows `among`, where the world's `point` is seen."""
    y_sorted = [layer.order for layer in store.resource(Layers).named.values() if layer.y_sort]
    visible, inherited = store.resource(Inheritance).find(y_sorted, {})
    for probe in probes(store, point, store.resource(InputState).pointer):
        found = []
        for table, rows in among:
            if SpriteRef in table.components or Text in table.components:
                hits = _hits(store, table, rows, probe, pixels) & or_default(table, SpriteRef.visible, rows)
                if table in visible:
                    hits &= visible[table][slice(None) if rows is None else rows]
                if hits.any():
                    hit = hits.nonzero()[0] if rows is None else rows[hits]
                    found.append((_topmost(table, hit, y_sorted, inherited), table))
        if found:
            key, table = max(found, key=lambda pair: pair[0])
            return table, int(key[-1])
    return None


def _hits(store: Store, table: Table, rows: np.ndarray | None, probe: Probe, pixels: bool) -> np.ndarray:
    """Which of `rows` would be drawn at a probe, if they are visible."""
    x: Any = probe.point[0]
    y: Any = probe.point[1]
    layer = or_default(table, SpriteRef.layer, rows)
    for order, (own_x, own_y) in probe.on_layers.items():
        x, y = np.where(layer == order, own_x, x), np.where(layer == order, own_y, y)
    u, v = _from_anchor(table, rows, x + _NUDGE, y + _NUDGE, probe.snap)
    hits = np.zeros(len(u), bool)
    if SPRITE in table.columns:
        hits |= _on_sprite(store, table, rows, u, v, pixels)
    if Text in table.components:
        hits |= _on_text(store, table, rows, u, v)
    return hits & (or_default(table, SpriteRef.color, rows)[..., 3] > 0)


def _from_anchor(table: Table, rows: np.ndarray | None, x: Any, y: Any, snap: bool) -> tuple[Any, Any]:
    """A point in each row's own pixels. NaN or infinite for the rows that have no place or no area."""
    a, b, c, d, right, down = affine(table, rows)
    if snap:
        position = table.read(Transform.position, rows)
        shift = rounded(position) - position.astype(np.float64)
        right, down = right + shift[:, 0], down + shift[:, 1]
    x, y = np.subtract(x, right, dtype=np.float64), np.subtract(y, down, dtype=np.float64)
    if b is None:
        return x / a, y / d
    area = a * d - b * c
    return (d * x - b * y) / area, (a * y - c * x) / area


def _inside(table: Table, rows: np.ndarray | None, u: Any, v: Any, size: np.ndarray) -> np.ndarray:
    return (u >= 0) & (v >= 0) & (u < size[..., 0]) & (v < size[..., 1]) & _in_crop(table, rows, u, v)


def _in_crop(table: Table, rows: np.ndarray | None, u: Any, v: Any) -> Any:
    crop = or_default(table, SpriteRef.crop, rows)
    if crop is SpriteRef.crop.default:
        return True
    x, y, width, height = np.moveaxis(crop, -1, 0)
    return np.isnan(x) | ((u >= x) & (v >= y) & (u < x + width) & (v < y + height))


def _on_sprite(
    store: Store, table: Table, rows: np.ndarray | None, u: Any, v: Any, pixels: bool
) -> np.ndarray:
    library, sprites = store.resource(Library), values(table, SPRITE, rows)
    frames = np.clip(values(table, FRAME, rows), 0, library.frame_counts(sprites) - 1)
    numbers = library.first_frames[sprites] + frames
    shapes = store.resource(Geometry).frames.take(numbers, axis=0)
    own_anchors, sizes = shapes[..., :2], shapes[..., 2:]
    if not table.untouched(SpriteRef.size):
        given = table.read(SpriteRef.size, rows)
        given = np.where(np.isnan(given) | (sizes == 0), sizes, given)
        own_anchors, sizes = own_anchors * given / np.maximum(sizes, 1), given
        is_line = table.read(SpriteRef.shape, rows)[:, None] == _LINE
        own_anchors = np.where(is_line, sizes * (0, 0.5), own_anchors)
    anchors = resolve_anchors(values(table, SpriteRef.anchor, rows), own_anchors, sizes)
    u, v = u + anchors[..., 0], v + anchors[..., 1]
    hits = _inside(table, rows, u, v, sizes)
    if pixels and hits.any():
        some = hits.nonzero()[0]
        own = some if rows is None else rows[some]
        blend, alpha = table.read(SpriteRef.blend, own), np.zeros(len(some), np.uint8)
        points, sizes = np.c_[u[some], v[some]], np.broadcast_to(sizes, (len(hits), 2))[some]
        tiled = table.read(SpriteRef.tiled, own)
        for alike, art, frame in _pictures(store, np.broadcast_to(numbers, hits.shape)[some]):
            x, y = (_pixels(frame, axis, points[alike], sizes[alike], tiled[alike]) for axis in range(2))
            kept = (x >= 0) & (y >= 0) & (x < art.shape[1]) & (y < art.shape[0])
            alpha[np.arange(len(some))[alike][kept]] = art[y[kept], x[kept], 3]
        alpha = np.where(table.read(SpriteRef.shape, own), 255 * _on_shape(table, own, points, sizes), alpha)
        least = np.where(blend == _CUTOUT, table.read(SpriteRef.cutoff, own), blend != _OPAQUE)
        hits[some] = alpha >= least
    return hits


def _pixels(frame: Frame, axis: int, points: np.ndarray, sizes: np.ndarray, tiled: np.ndarray) -> np.ndarray:
    """Along one axis, which of a frame's stored pixels show at `points`."""
    low, high = (frame.nine_slice or (0, 0, 0, 0))[axis::2]
    places = on_frame(points[:, axis], sizes[:, axis], frame.size[axis], low, high, tiled)
    return np.nan_to_num(places).astype(int) - frame.offset[axis]


def _on_shape(table: Table, rows: np.ndarray, points: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Whether each row's shape has ink at a point of its box."""

    def holds(inset: Any) -> np.ndarray:
        half = sizes / 2 - inset
        radii = np.clip(table.read(SpriteRef.corner_radius, rows)[:, None] - inset, 0, half.min(1)[:, None])
        radii = np.where(table.read(SpriteRef.shape, rows)[:, None] == _CIRCLE, half, radii)
        beyond = np.maximum(np.abs(points - sizes / 2) - half + radii, 0)
        return (half > 0).all(1) & (np.hypot(*(beyond / np.maximum(radii, 1e-9)).T) <= 1)

    width = table.read(SpriteRef.line_width, rows)
    is_hollow = (width > 0) & (table.read(SpriteRef.outline, rows)[:, 3] == 0)
    return holds(0) & ~(is_hollow & holds(width[:, None]))


def _pictures(store: Store, numbers: np.ndarray) -> Iterator[tuple[Any, np.ndarray, Frame]]:
    """For each frame among `numbers`: an index that picks it, its pixels as they are now, and itself."""
    library = store.resource(Library)
    for number, alike in by_value(numbers):
        index = int(library.first_frames.searchsorted(number, "right")) - 1
        sprite = library.sprites[index]
        frame = sprite.frames[number - library.first_frames[index]]
        surface = next(filter(None, store.send(PAINTED, index)), None)
        yield alike, frame.pixels if surface is None else surface.pixels, frame


def _on_text(store: Store, table: Table, rows: np.ndarray | None, u: Any, v: Any) -> np.ndarray:
    """Whether the point is in the box of a text that shows, with its outline and its shadow."""
    size = sizes_of(store, table, rows)
    own = np.stack((size[:, 0] * table.read(Text.align, rows) // 2, np.zeros(len(size))), axis=-1)
    anchors = resolve_anchors(or_default(table, SpriteRef.anchor, rows), own, size, whole=True)
    points, margin = np.stack((u, v), axis=-1) + anchors, np.zeros((len(size), 1))
    if (outlined := or_default(table, SpriteRef.outline, rows)[..., 3] > 0).any():
        for key, alike in by_value(table.read(Text.font, rows)):
            font = store.resource(Fonts).get(store.resource(Strings).known.get(key, ""))
            margin[alike] = typeface_of(font).outline_width
        margin[:, 0] *= outlined
    shadow = points - values(table, Text.shadow_offset, rows)
    on_text, on_shadow = (((at >= -margin) & (at < size + margin)).all(axis=-1) for at in (points, shadow))
    hits = on_text | (on_shadow & (values(table, Text.shadow, rows)[..., 3] > 0))
    hits &= (values(table, Text.reveal, rows) >= 1) & (size[:, 0] > 0)
    return hits & _in_crop(table, rows, points[:, 0], points[:, 1])


def _topmost(
    table: Table, rows: np.ndarray, y_sorted: Collection[int], inherited: Mapping[Table, SortKeys]
) -> tuple[float, ...]:
    """The place in draw order of the last drawn of `rows`, as numbers that end with its row."""
    numbers = np.broadcast_to(or_default(table, SpriteRef.layer, rows), rows.shape)
    top = int(numbers.max())
    rows = rows[numbers == top]
    uids = table.uids.take(rows)
    keys = [uids if table.uid is None else np.full(len(rows), table.uid), rows]
    if top in y_sorted:
        y, heads = sort_keys(table, rows, table.read(Transform.position), inherited)
        keys = [y, *((keys[0], uids) if heads is None else heads.T), *keys]
    last = np.lexsort(keys[::-1])[-1]
    return top, *(key[last].item() for key in keys)
