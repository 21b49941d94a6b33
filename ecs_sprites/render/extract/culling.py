"""Leaving out the rows of a large table that are far from the view."""

import math
from collections.abc import Callable

import numpy as np

from ecs_sprites.assets.sprite import SpriteDef
from ecs_sprites.ecs.field import Field
from ecs_sprites.ecs.table import Table
from ecs_sprites.kernels.packing import inside
from ecs_sprites.render.attributes import NAMES_OF
from ecs_sprites.render.extract.source import NUMBERS, Source
from ecs_sprites.stage.sprite import SPRITE, SpriteRef
from ecs_sprites.stage.transform import Transform

Box = tuple[float, float, float, float]
"""Left, top, right and bottom in world pixels."""

LEAST_STATIC, LEAST_MOVING = 256, 4096
"""Smaller tables are not worth it."""
_MARGIN = 0.125
"""Static rows within this share of the view's size beyond each side are kept, so that a camera can move."""
_POSITION = 1 << NUMBERS["position"]
_SAMPLES = 64
_PATIENCE = 30
"""Frames for which a moving table is drawn whole once most of it has been found in view."""
_SIZED_BY = (SPRITE, Transform.scale, Transform.matrix, SpriteRef.anchor, SpriteRef.size, SpriteRef.outline)
_SIZING = sum(1 << NUMBERS[name] for field in _SIZED_BY for name in NAMES_OF[field])


def radius_of(sprite: SpriteDef) -> float:
    """A distance from its anchor, or from any point of it, beyond which a sprite has no pixel."""
    radius = 0.0
    for number, frame in enumerate(sprite.frames):
        (x, y), (width, height) = sprite.anchor_of(number), frame.size
        radius = max(radius, math.hypot(max(x, width - x, width), max(y, height - y, height)))
    return radius


class Culler:
    """Chooses the rows of one source, in every frame. `radii` gives those of some sprite numbers."""

    def __init__(self, source: Source, radii: Callable[[np.ndarray], np.ndarray]) -> None:
        self._source, self._radii = source, radii
        self._rows: np.ndarray | None = None
        self._covered: Box | None = None
        """Every position in this box is among `_rows`."""
        self._noted: tuple[np.ndarray, int, object] | None = None
        """In a static group: the uids of `_rows`, the last of all, and `_positions_now`."""
        self._index: _Index | None = None
        self._epoch = -1
        self._wait = 0
        self._known_reach: float | None = None
        self._edited_reach = 0.0
        """That of the rows that have been changed with no new revision on their columns."""

    def rows(self, seen: Box) -> np.ndarray | None:
        """The rows that may show in that box, in order; None for all."""
        source, table = self._source, self._source.table
        if source.changed & _POSITION or self._epoch != table.epoch:
            self._index = None
            if not self._follow_rows():
                self._covered = None
        if self._epoch != table.epoch:
            self._epoch, self._edited_reach = table.epoch, 0
        for edit in source.edits:
            self._edited_reach = max(self._edited_reach, self._reach(table, np.arange(edit.start, edit.stop)))
        if source.changed & _SIZING:
            self._known_reach = None
        if not table.static and self._wait:
            self._wait -= 1
            return None
        if self._known_reach is None:
            self._known_reach = table.derive("reach", _SIZED_BY, self._reach)
        reach, (left, top, right, bottom) = max(self._known_reach, self._edited_reach) + 2, seen
        box = (left - reach, top - reach, right + reach, bottom + reach)
        if not math.isfinite(reach):
            return None
        if self._covered is not None and _holds(self._covered, box):
            return self._rows
        positions = source.whole(Transform.position)
        was_worth_it = table.static or (source.rows is not None and len(source.rows) * 2 < table.count)
        if not was_worth_it and len(inside(positions[:: table.count // _SAMPLES], box)) > _SAMPLES // 2:
            self._wait = _PATIENCE
            return None
        # Only positions that have outlasted one search are likely to repay an index.
        stayed = self._covered is not None
        if stayed and self._index is None and table.static:
            self._index = _Index(positions)
        if stayed or table.static:
            across, down = (right - left) * _MARGIN, (bottom - top) * _MARGIN
            box = (box[0] - across, box[1] - down, box[2] + across, box[3] + down)
        rows = inside(positions, box) if self._index is None else self._index.inside(box)
        self._covered = box
        self._keep(rows)
        return self._rows

    def _keep(self, rows: np.ndarray) -> None:
        table = self._source.table
        self._rows = None if len(rows) == table.count else rows
        self._noted = None
        is_plain = self._source.owners is None and not self._source.blended
        if table.static and self._rows is not None and is_plain:
            self._noted = (table.uids.take(rows), table.uids[table.count - 1], _positions_now(table))

    def _follow_rows(self) -> bool:
        """After spawns and despawns in a static group, look only at the new rows. Says whether it could."""
        table = self._source.table
        if self._covered is None or self._noted is None or self._source.blended:
            return False
        shown, last, positions = self._noted
        if positions != _positions_now(table):
            return False
        start = int(table.uids[: table.count].searchsorted(last, "right"))
        added = inside(table.read(Transform.position)[start:], self._covered) + start
        self._keep(np.concatenate((table.find_many(shown, skip=True), added)))
        return True

    def _reach(self, table: Table, rows: np.ndarray | None = None) -> float:
        """How far from its position any row, or any of `rows`, may have a pixel."""
        scale, matrix, anchor, size, outline = (_largest(table, field, rows) for field in _SIZED_BY[1:])
        sprites = table.uniform(SPRITE)
        radius = float(self._radii(table.read(SPRITE, rows) if sprites is None else sprites).max())
        if size == size:  # no frame is stretched further than one of a single pixel
            radius = max(radius, 1.5) * max(size, 1)
        radius = (radius + (anchor + bool(outline)) * 1.5) * scale
        return radius if table.untouched(Transform.matrix) else (radius * 2 + 1) * matrix


class _Index:
    """Rows sorted along the longer side of the area that they cover."""

    def __init__(self, positions: np.ndarray) -> None:
        sample = np.nan_to_num(positions[:: len(positions) // _SAMPLES + 1].astype(float))
        self._axis = int(np.ptp(sample[:, 1]) >= np.ptp(sample[:, 0]) * 0.9)  # maps come sorted by y
        along = np.ascontiguousarray(positions[:, self._axis])
        self._rows = None if (along[1:] >= along[:-1]).all() else along.argsort().astype(np.int32)
        across = np.ascontiguousarray(positions[:, 1 - self._axis])
        self._along, self._across = (e if self._rows is None else e.take(self._rows) for e in (along, across))

    def inside(self, box: Box) -> np.ndarray:
        edges = np.clip(box, -3e38, 3e38).astype(np.float32)
        low = self._along.searchsorted(edges[self._axis])
        band = self._across[low : self._along.searchsorted(edges[self._axis + 2], "right")]
        found = ((band >= edges[1 - self._axis]) & (band <= edges[3 - self._axis])).nonzero()[0] + low
        return found if self._rows is None else np.sort(self._rows.take(found)).astype(np.intp)


def _positions_now(table: Table) -> object:
    """It differs once a position may have been written, but not because rows have come or gone."""
    column = table.columns[Transform.position]
    return column, column.revision()


def _holds(outer: Box, inner: Box) -> bool:
    """Whether `outer` holds `inner` and is not far larger, as it is after zooming in."""
    is_inside = (
        outer[0] <= inner[0] and outer[1] <= inner[1] and outer[2] >= inner[2] and outer[3] >= inner[3]
    )
    return is_inside and outer[2] - outer[0] <= 2 * (inner[2] - inner[0])


def _largest(table: Table, field: Field, rows: np.ndarray | None) -> float:
    shared = table.uniform(field)
    values = (table.read(field, rows) if shared is None else shared).reshape(-1)
    return float(np.fmax(np.fmax.reduce(values), -float(np.fmin.reduce(values))))
