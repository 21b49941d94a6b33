"""Children that follow their parents, and go with them."""

from __future__ import annotations

from typing import Any

import numpy as np

import ecs_sprites.kernels.hierarchy as kernel
from ecs_sprites.core.lookup import locate, or_default, values
from ecs_sprites.core.schedule import Phase, System
from ecs_sprites.core.store import Store
from ecs_sprites.core.table import Table
from ecs_sprites.errors import UsageError
from ecs_sprites.features.hierarchy.component import LOCALS, NOBODY, PARENT, SOCKET, Attachment, socket_names
from ecs_sprites.features.motion.component import Motion
from ecs_sprites.features.sprite.component import SpriteRef
from ecs_sprites.features.sprite.geometry import Geometry, affine
from ecs_sprites.features.sprite.library import Library
from ecs_sprites.features.transform.component import Transform
from ecs_sprites.kernels.indices import distinct

_POSITION, _ROTATION, _SCALE = Transform.position, Transform.rotation, Transform.scale
_FLIPS = ((Attachment.flip_x, SpriteRef.flip_x), (Attachment.flip_y, SpriteRef.flip_y))
_FIELDS = (
    *(*LOCALS.values(), *LOCALS, Transform.matrix),
    *(PARENT, SOCKET, Attachment.upright, Motion.velocity, Motion.spin),
)
_FEW = 8
"""So many children are despawned one by one, which leaves the other rows of their table where they are."""


class HierarchySystem(System):
    """Works out each child's world transform from its local one, after its parent's."""

    priority = Phase.HIERARCHY
    wakes_for = (Attachment,)

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._gone: list[np.ndarray] = []
        self.forget()

    def forget(self) -> None:
        """Drop all that it knows of the rows."""
        self._placer = kernel.Placer(_FIELDS, self._socket_rects)
        self._kin: Any = None
        self._most_kin = 0
        """Past this size, most of the index is out of date."""
        self._sockets: tuple[int, list[str]] = (-1, [])

    close = forget

    def process(self, dt: float) -> None:
        if tables := self.store.tables_with(Attachment, Transform):
            self._placer.move(tables, dt)
            self._placer.place_all(tables, self.store.tables)

    def place_all(self) -> None:
        """Bring every child up to date."""
        self._placer.place_all(self.store.tables_with(Attachment, Transform), self.store.tables)

    def place_rows(self, table: Table, rows: np.ndarray) -> None:
        """Place new children, which have none of their own yet."""
        self._placer.place_rows(table, rows, self.store.tables)

    def note_children(self, table: Table, rows: np.ndarray) -> None:
        """To be called whenever rows have been given a parent."""
        if self._kin is None or len(self._kin) > self._most_kin:
            self._find_kin()
        self._kin.add(table, rows)

    def children_of(self, serials: np.ndarray) -> dict[Table, list[int]]:
        """The rows of their children in each table, which may not be compacted: unsorted, and maybe twice."""
        if self._kin is None:
            self._find_kin()
        return self._kin.children(serials, self.store.tables) if self._kin else {}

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
        for parents, picked, at in locate(self.store.tables_with(Transform), table.read(PARENT, rows)):
            own = rows[picked]
            if table.cell(Attachment.upright, own[0]):  # they all are, or none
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

    def despawn_children(self, serials: np.ndarray) -> None:
        """Despawn all that descends from `serials`, which have gone."""
        if self._kin is not None and not self._kin:
            return
        self._gone.append(serials)
        if len(self._gone) > 1:
            return  # an outer call is working through the list, which keeps a long chain off the stack
        try:
            for gone in self._gone:
                for table, rows in self.children_of(gone).items():
                    if len(rows) > _FEW:
                        self.store.despawn_rows(table, distinct(np.array(rows)))
                    else:
                        for row in set(rows):
                            self.store.despawn_row(table, row)
        finally:
            self._gone = []

    def _find_kin(self) -> None:
        self._kin = kernel.Kin(PARENT)
        for table in self.store.tables:
            if Attachment in table.components:
                self._kin.add(table, None)
        self._most_kin = 2 * len(self._kin) + len(self.store.tables) + 1024

    def _socket_rects(self, socket: int) -> Any:
        sprites = len(self.store.resource(Library).sprites)
        if self._sockets[0] != sprites:
            self._sockets = sprites, socket_names(self.store)
        return self.store.resource(Geometry).rects(self._sockets[1][socket], "points")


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
