"""Attaching and detaching entities that exist."""

from typing import Any

import numpy as np

from ecs_sprites.ecs import PairField, Row, Rows, Store, Table, coerce, rows_of, uid_of
from ecs_sprites.errors import InvalidValueError, UsageError
from ecs_sprites.plugins.hierarchy.component import (
    PARENT,
    SOCKET,
    Attachment,
    find_parents,
    set_default_parent,
)
from ecs_sprites.plugins.hierarchy.system import HierarchySystem
from ecs_sprites.spec import Flag
from ecs_sprites.stage.transform import select

ATTACHING = "attaching"
"""A signal, with the table whose rows are about to get a parent; a hook may refuse that."""
_OFFSET = PairField(name="offset")


def attach(
    store: Store, child: Any, parent: Any, offset: Any, socket: str | None, upright: bool, where: Any
) -> None:
    """`World.attach`."""
    system = store.resource(HierarchySystem)
    table, rows = _children(store, child, where)
    store.send(ATTACHING, table)
    count = None if isinstance(child, Row) else len(rows)
    parents, socket_number = find_parents(store, parent, socket, count)
    Flag().check(upright, ("upright",))
    keeps_place = offset is None and socket is None
    local = coerce(_OFFSET, 0 if offset is None else offset, store, count).copy()
    if not len(rows) and where is not True:
        return
    uids = table.uids.take(rows)
    system.check_cycle(uids, parents)
    store.share(table, Attachment)
    if Attachment in table.components:
        system.release(table, rows)
    elif table.uid is None:
        child.add(Attachment)
        table, rows = rows_of(child)
    else:
        store.handle(table.uid).add(Attachment)
    system.place_all()
    for field, value in ((PARENT, parents), (SOCKET, socket_number), (Attachment.upright, upright)):
        table.assign(field, None if count is not None and where is True else rows, value)
    if isinstance(child, Rows) and where is True:
        set_default_parent(table, parents, socket)
    if len(rows):
        system.take_locals(table, rows, keeps_place)
        if not keeps_place:
            table.assign(Attachment.position, rows, local)
        system.place_all()


def detach(store: Store, child: Any, where: Any) -> None:
    """`World.detach`."""
    table, rows = _children(store, child, where)
    if Attachment in table.components:
        store.resource(HierarchySystem).release(table, rows)
        if isinstance(child, Rows) and where is True:
            set_default_parent(table, None, None)


def children(store: Store, parent: Any) -> list[Any]:
    """`World.children`."""
    if not isinstance(parent, Row):
        raise InvalidValueError(f"expected one entity, got {parent!r}", key=("parent",))
    select(store, parent, True, "parent")
    uids = np.array([uid_of(parent)], np.int64)
    found = {
        store.handle(int(table.uids[row]), table)
        for table, rows in store.resource(HierarchySystem).children_of(uids).items()
        for row in rows
    }
    return sorted((child for child in found if store.stepping or child.alive), key=uid_of)


def _children(store: Store, child: Any, where: Any) -> tuple[Table, np.ndarray]:
    table, rows = select(store, child, where, "child")
    if uid_of(child) < 0:
        raise UsageError("expected an entity or a group, not a block of a query", key=("child",))
    return table, rows
