"""Children that follow their parents, and go with them."""

from typing import Any

import numpy as np

import ecs_sprites.plugins.hierarchy.hierarchy as kernel
from ecs_sprites.ecs import Phase, Store, System, Table, or_default
from ecs_sprites.errors import UsageError
from ecs_sprites.kernels.indices import distinct
from ecs_sprites.plugins.hierarchy.component import (
    LAST,
    LOCALS,
    NEW,
    NOBODY,
    PARENT,
    SOCKET,
    STATE,
    STAYING,
    Attachment,
    socket_names,
)
from ecs_sprites.plugins.motion import Motion
from ecs_sprites.stage.sprite import Geometry, Library, SpriteRef
from ecs_sprites.stage.transform import Transform

FIELDS = (
    *(*LOCALS.values(), *LOCALS, *LAST, STATE, Transform.matrix, PARENT, SOCKET, Attachment.upright),
    *(Motion.velocity, Motion.spin, SpriteRef.visible, SpriteRef.layer, SpriteRef.sort_offset),
)
"""In the kernel's order."""
_FEW = 8
"""So many children are despawned one by one, which leaves the other rows of their table where they are."""


class HierarchySystem(System):
    """Works out each child's world transform from its local one, after its parent's."""

    wakes_for = (Attachment,)

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._gone: list[np.ndarray] = []
        self.forget()

    def forget(self) -> None:
        """Drop all that it knows of the rows."""
        self._placer = kernel.Placer(FIELDS, self._socket_rects)
        self._kin: Any = None
        self._most_kin = 0
        """Past this size, most of the index is out of date."""
        self._sockets: tuple[int, list[str]] = (-1, [])

    close = forget

    def process(self, dt: float) -> None:
        if tables := self.store.tables_with(Attachment, Transform):
            self._placer.move(tables, dt)
            self._placer.place_all(tables, self.store.tables)

    def take_writes(self) -> None:
        """Turn writes to children's transforms into local values, before anything moves their parents."""
        if self._placer.any_written(self.store.tables_with(Attachment, Transform)):
            self.place_all()

    def forget_writes(self) -> None:
        """After `take_writes` and a built-in system whose moves are not to displace a child for good."""
        self._placer.forget_writes(self.store.tables_with(Attachment, Transform))

    def note_restored(self) -> None:
        """Forget the rows. Children from a save that has no `LAST` values count as placed where they are."""
        self.forget()
        tables = self.store.tables_with(Attachment, Transform)
        self._placer.forget_writes([table for table in tables if table.untouched(STATE)])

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

    def children_of(self, uids: np.ndarray) -> dict[Table, list[int]]:
        """The rows of their children in each table, which may not be compacted: unsorted, and maybe twice."""
        if self._kin is None:
            self._find_kin()
        return self._kin.children(uids, self.store.tables) if self._kin else {}

    def check_cycle(self, children: np.ndarray, parents: np.ndarray) -> None:
        """Refuse to give `children` these `parents` if one of them would be its own ancestor."""
        tables = self.store.tables_with(Attachment)
        uids = np.concatenate([children, *(table.uids[: table.count] for table in tables)])
        given = np.broadcast_to(parents, children.shape)
        parents = np.concatenate([given, *(table.read(PARENT) for table in tables)])
        order = uids.argsort(kind="stable")  # where a uid is there twice, the first counts
        up = order[np.minimum(uids.searchsorted(parents, sorter=order), len(uids) - 1)]
        up = np.append(np.where(uids[up] == parents, up, -1), -1)
        for _ in range(len(uids).bit_length() + 1):  # each round doubles the generations that are crossed
            if (up < 0).all():
                return
            up = up[up]
        raise UsageError("that would make a cycle: an entity cannot be its own ancestor", key=("parent",))

    def take_locals(self, table: Table, rows: np.ndarray, keep_place: bool) -> None:
        """Fill in new children's local values: their world ones as they are, or what keeps them as seen."""
        self.note_children(table, rows)
        for local, seen in LOCALS.items():
            table.assign(local, rows, or_default(table, seen, rows))
        table.assign(STATE, rows, STAYING if keep_place else NEW)

    def release(self, table: Table, rows: np.ndarray) -> None:
        """Free `rows` where they are. One whose socket is absent just now is left by its parent's anchor."""
        self.place_all()
        table.assign(SOCKET, rows[np.isnan(table.read(Transform.position, rows)[:, 0])], NOBODY)
        self.place_all()
        for field in (PARENT, SOCKET, STATE, *LAST):
            table.assign(field, rows, field.default)

    def despawn_children(self, uids: np.ndarray) -> None:
        """Despawn all that descends from `uids`, which have gone."""
        if self._kin is not None and not self._kin:
            return
        self._gone.append(uids)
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


class _WritesSystem(System):
    wakes_for = (Attachment,)

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._hierarchy = store.resource(HierarchySystem)

    def process(self, dt: float) -> None:
        self._hierarchy.take_writes()


class WritesBetweenSteps(_WritesSystem):
    """Takes in what was written to children since the last step."""


class WritesBeforeTweens(_WritesSystem):
    """Takes in what most of the user's systems have written to children."""


class WritesBeforeMotion(_WritesSystem):
    """Takes in what later ones have."""


class ChildMotionSystem(_WritesSystem):
    """Disregards what motion has just done to children, since their velocity and spin are local."""

    def process(self, dt: float) -> None:
        self._hierarchy.forget_writes()


SYSTEMS: dict[float, list[type[System]]] = {
    Phase.BEGIN: [WritesBetweenSteps],
    Phase.TWEENS + 0.5: [WritesBeforeTweens],
    Phase.MOTION + 0.5: [WritesBeforeMotion],
    Phase.MOTION: [ChildMotionSystem],
    Phase.HIERARCHY: [HierarchySystem],
}
