"""Children that follow their parents, and go with them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ecs_sprites.core.lookup import ALL, by_value, locate, or_default, values
from ecs_sprites.core.schedule import Phase, System
from ecs_sprites.core.store import Store
from ecs_sprites.core.table import Table
from ecs_sprites.errors import UsageError
from ecs_sprites.features.hierarchy.component import LOCALS, NOBODY, PARENT, SOCKET, Attachment, socket_names
from ecs_sprites.features.motion.component import Motion
from ecs_sprites.features.sprite.component import SpriteRef
from ecs_sprites.features.sprite.geometry import Geometry, affine
from ecs_sprites.features.transform.component import Transform

_POSITION, _ROTATION, _SCALE = Transform.position, Transform.rotation, Transform.scale
_FLIPS = ((Attachment.flip_x, SpriteRef.flip_x), (Attachment.flip_y, SpriteRef.flip_y))


class Siblings(NamedTuple):
    """Children of one table, with parents in one table, that can be placed at once. None means all rows."""

    depth: int
    table: Table
    rows: np.ndarray | None
    parents: Table
    parent_rows: np.ndarray | None
    """One for each child, or a single one for them all."""
    socket: str | None
    upright: bool


class HierarchySystem(System):
    """Works out each child's world transform from its local one, a generation at a time."""

    priority = Phase.HIERARCHY

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._families: list[Siblings] = []
        self._key: list[Any] = []
        self._gone: list[np.ndarray] = []

    def process(self, dt: float) -> None:
        tables = self.store.tables_with(Attachment, Transform)
        if tables:
            for table in tables:
                _move_locally(table, np.float32(dt))
            self.place_all()
        elif self._key:
            self._families, self._key = [], []

    def place_all(self) -> None:
        """Bring every child up to date."""
        tables = self.store.tables_with(Attachment, Transform)
        stamps = [(t, t.stamp(PARENT), t.stamp(SOCKET), t.stamp(Attachment.upright)) for t in tables]
        if self._key != [stamps, [siblings.parents.epoch for siblings in self._families]]:
            self._families = self._plan(tables)
            self._key = [stamps, [siblings.parents.epoch for siblings in self._families]]
        for siblings in self._families:
            self._place(siblings)

    def place_rows(self, table: Table, rows: np.ndarray) -> None:
        """Place new children, which have none of their own yet."""
        if Transform in table.components and len(rows):
            # Compacting a table now could move these rows. Finding the parents has compacted theirs.
            tables = [each for each in self.store.tables if Transform in each.components and not each.removed]
            for siblings in self._split(tables, table, rows, None):
                self._place(siblings)

    def check_cycle(self, children: np.ndarray, parents: np.ndarray) -> None:
        """Refuse to give `children` these `parents` if one of them would be its own ancestor."""
        tables = self.store.tables_with(Attachment)
        _depths(
            np.concatenate([children, *(table.serials[: table.count] for table in tables)]),
            np.concatenate([np.broadcast_to(parents, children.shape), *(t.read(PARENT) for t in tables)]),
        )

    def take_locals(self, table: Table, rows: np.ndarray, keep_place: bool) -> None:
        """Fill in new children's local values: their world ones as they are, or what keeps them as seen."""
        for local, seen in LOCALS.items():
            table.assign(local, rows, or_default(table, seen, rows))
        if not keep_place:
            return
        for siblings in self._split(self.store.tables_with(Transform), table, rows, None):
            own, parents, at = siblings.rows, siblings.parents, siblings.parent_rows
            if siblings.upright:
                table.assign(
                    Attachment.position, own, table.read(_POSITION, own) - parents.read(_POSITION, at)
                )
                continue
            a, b, c, d, x, y = affine(parents, at)
            b, c = (0, 0) if b is None else (b, c)
            u, v = table.read(_POSITION, own).T.astype(float) - np.array((x, y))
            turn, scale, sign = (
                or_default(parents, _ROTATION, at),
                or_default(parents, _SCALE, at),
                _sign(parents, at),
            )
            # A parent that is scaled to nothing can't be undone, so its size then counts as 1.
            area = a * d - b * c
            offset = (d * u - b * v, a * v - c * u) / np.where(area == 0, 1, area)
            table.assign(Attachment.position, own, np.where(area == 0, (u, v), offset).T)
            table.assign(Attachment.rotation, own, (or_default(table, _ROTATION, own) - turn) * sign)
            table.assign(
                Attachment.scale, own, or_default(table, _SCALE, own) / np.where(scale == 0, 1, scale)
            )
            for local, seen in _FLIPS:
                table.assign(local, own, or_default(table, seen, own) ^ or_default(parents, seen, at))

    def release(self, table: Table, rows: np.ndarray) -> None:
        """Free `rows` where they are. One whose socket is absent just now is left by its parent's anchor."""
        self.place_all()
        table.assign(SOCKET, rows[np.isnan(table.read(_POSITION, rows)[:, 0])], NOBODY)
        self.place_all()
        table.assign(PARENT, rows, NOBODY)
        table.assign(SOCKET, rows, NOBODY)

    def _plan(self, tables: list[Table]) -> list[Siblings]:
        everything = self.store.tables_with(Transform)
        families = [siblings for table in tables for siblings in self._split(everything, table, None, None)]
        if not any(Attachment in siblings.parents.components for siblings in families):
            return families
        serials = np.concatenate([table.serials[: table.count] for table in tables])
        depths = _depths(serials, np.concatenate([table.read(PARENT) for table in tables]))
        by_table = np.split(depths, np.cumsum([table.count for table in tables]))
        families = [
            b for t, own in zip(tables, by_table, strict=False) for b in self._split(everything, t, None, own)
        ]
        return sorted(families, key=lambda siblings: siblings.depth)

    def _split(
        self, everything: list[Table], table: Table, rows: np.ndarray | None, depths: np.ndarray | None
    ) -> Iterator[Siblings]:
        if table.untouched(PARENT):
            return
        serials = table.read(PARENT, rows)
        if (serials == NOBODY).any():
            rows = _pick(rows, (serials != NOBODY).nonzero()[0])
            serials = table.read(PARENT, rows)
        names = [None] if table.untouched(SOCKET) else [None, *socket_names(self.store)]
        shared = table.uniform(PARENT) is not None and depths is None
        for parents, picked, parent_rows in locate(everything, serials[:1] if shared else serials):
            own = _pick(rows, picked)
            kinds = (values(table, SOCKET, own) + 1) * 2 + values(table, Attachment.upright, own)
            if depths is not None:
                kinds = kinds + (depths if own is None else depths[own]) * (2 * len(names))
            for kind, alike in by_value(np.ravel(kinds)):
                depth, rest = divmod(kind, 2 * len(names))
                part = ALL if isinstance(alike, slice) else alike.nonzero()[0]
                at = parent_rows if shared else _pick(parent_rows, part)
                yield Siblings(depth, table, _pick(own, part), parents, at, names[rest // 2], bool(rest % 2))

    def _place(self, siblings: Siblings) -> None:
        _, table, rows, parents, at, socket, upright = siblings
        if socket is None or SpriteRef not in parents.components:
            position = parents.read(_POSITION, at)
            if not parents.untouched(Transform.matrix):
                position = position + values(parents, Transform.matrix, at)[..., 2]
        else:
            position = self.store.resource(Geometry).points(parents, at, socket)
        if not table.untouched(Attachment.position):
            offset = values(table, Attachment.position, rows)
            a, b, c, d, _, _ = (1, None, None, 1, 0, 0) if upright else affine(parents, at)
            u, v = offset[..., 0], offset[..., 1]
            x, y = position[:, 0] + a * u, position[:, 1] + d * v
            position = np.stack((x, y) if b is None else (x + b * v, y + c * u), axis=-1)
        table.assign(_POSITION, rows, position)

        rotation, scale = values(table, Attachment.rotation, rows), values(table, Attachment.scale, rows)
        if not upright:
            if not table.untouched(Attachment.rotation):
                rotation = rotation * _sign(parents, at)
            rotation, scale = rotation + values(parents, _ROTATION, at), scale * values(parents, _SCALE, at)
        table.assign(_ROTATION, rows, rotation)
        table.assign(_SCALE, rows, scale)
        if SpriteRef in table.components:
            for local, seen in _FLIPS:
                flip = values(table, local, rows)
                table.assign(seen, rows, flip if upright else flip ^ or_default(parents, seen, at))
        elif not upright or not table.untouched(Attachment.flip_x) or not table.untouched(Attachment.flip_y):
            # With no sprite it has no flips, so they go into its scale, and so reach its own children.
            flips = [values(table, f, rows) ^ (not upright and or_default(parents, s, at)) for f, s in _FLIPS]
            table.assign(_SCALE, rows, np.where(np.stack(np.broadcast_arrays(*flips), -1), -scale, scale))

    def despawn_children(self, serials: np.ndarray) -> None:
        """Despawn all that descends from `serials`, which have gone."""
        tables = [table for table in self.store.tables if Attachment in table.components]
        if not tables or not len(serials):
            return
        self._gone.append(serials)
        if len(self._gone) > 1:
            return  # an outer call is working through the list, which keeps a long chain off the stack
        try:
            for gone in self._gone:
                for table in tables:
                    if table.untouched(PARENT):
                        continue
                    parents = table.read(PARENT)
                    orphans = parents == gone[0] if len(gone) == 1 else np.isin(parents, gone)
                    if orphans.any():
                        removed = table.serials[: table.count][orphans]
                        table.compact()
                        rows = table.find_many(removed)
                        self.store.despawn_rows(table, rows[rows >= 0])
        finally:
            self._gone = []


def _move_locally(table: Table, step: np.float32) -> None:
    if Motion not in table.components or table.untouched(PARENT):
        return
    if not table.untouched(Motion.velocity):
        table.write(Attachment.position)[...] += table.read(Motion.velocity) * step
    if not table.untouched(Motion.spin):
        rotation = table.write(Attachment.rotation)
        rotation += table.read(Motion.spin) * step
        np.fmod(rotation, 360, out=rotation, where=(np.abs(rotation) > 3600) & (table.read(Motion.spin) != 0))


def _depths(serials: np.ndarray, parents: np.ndarray) -> np.ndarray:
    """How many of `serials` are each one's ancestors. Where a serial is there twice, the first counts."""
    order = serials.argsort(kind="stable")
    up = order[np.minimum(serials.searchsorted(parents, sorter=order), len(serials) - 1)]
    up = np.append(np.where(serials[up] == parents, up, -1), -1)
    depths = (up >= 0).astype(np.int64)
    for _ in range(len(serials).bit_length() + 1):  # each round doubles the generations that are crossed
        if (up < 0).all():
            return depths[:-1]
        depths, up = depths + depths[up], up[up]
    raise UsageError("that would make a cycle: an entity cannot be its own ancestor", key=("parent",))


def _sign(table: Table, rows: np.ndarray | None) -> np.ndarray:
    """-1 for the rows that are mirrored, whose children turn the other way; otherwise 1."""
    scale = values(table, _SCALE, rows)
    flipped = or_default(table, SpriteRef.flip_x, rows) ^ or_default(table, SpriteRef.flip_y, rows)
    return np.where(flipped ^ (scale[..., 0] < 0) ^ (scale[..., 1] < 0), np.float32(-1), np.float32(1))


def _pick(rows: np.ndarray | None, index: Any) -> np.ndarray | None:
    return rows if index is ALL else index if rows is None else rows[index]
