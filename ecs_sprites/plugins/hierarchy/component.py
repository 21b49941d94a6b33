"""An entity's place relative to its parent."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ecs_sprites.ecs import (
    Component,
    Declared,
    Each,
    Field,
    Handle,
    Option,
    PairField,
    PendingSpawn,
    Row,
    Rows,
    Store,
    Table,
    by_value,
    qualified_name,
    rows_of,
    store_of,
    stored,
)
from ecs_sprites.errors import InvalidValueError, UnknownNameError, UsageError, suggest, under_key
from ecs_sprites.spec import String
from ecs_sprites.stage.sprite import SPRITE, Library, SpriteRef
from ecs_sprites.stage.transform import Transform

if TYPE_CHECKING:
    from ecs_sprites.entities import Entity

NOBODY = -1
PARENT = Field(np.int64, default=NOBODY)
"""The parent's uid. It lets some members of a group be children while the others are not."""
SOCKET = Field(np.int32, default=NOBODY)
"""A place in `socket_names`."""
LAST = (
    Field(np.float32, 2),
    Field(np.float32),
    Field(np.float32, 2, default=1),
    Field(np.bool_),
    Field(np.bool_),
)
"""A child's values in the world as they were when it was last placed. One that differs has been written."""
STATE = Field(np.uint8)
NEW, PLACED, STAYING = range(3)
"""A child's states. `LAST` has a meaning once it is placed. One that stays counts as written all over."""
CHILDREN_ADDED = "children added"
"""A signal, with a table and the rows of new children, which are to be placed."""


class Attachment(Component):
    """A child's position, rotation, scale and flips, relative to its parent.

    Its `transform` and its sprite's flips are the same in world terms. You may write to either.
    """

    _parent, _socket, _state = PARENT, SOCKET, STATE
    _last_position, _last_rotation, _last_scale, _last_flip_x, _last_flip_y = LAST
    _idle_by_default = True

    position = PairField()
    """Pixels from the parent's anchor or socket, along the parent's own axes."""
    rotation = Field(np.float32)
    """Degrees, clockwise, added to the parent's."""
    scale = Field(np.float32, 2, default=1)
    """Factors on the parent's scale."""
    flip_x = Field(np.bool_)
    """Whether it is mirrored left and right, compared with the parent."""
    flip_y = Field(np.bool_)
    """Whether it is mirrored top and bottom, compared with the parent."""
    upright = Declared(bool, doc="Follow the parent's position alone, not its rotation, scale and flips.")
    _takes = (
        Option(
            "parent",
            String(doc="The name of the entity or group that it follows; its transform is then local."),
            also_takes="Entity | Block | tuple[Block, Any]",
        ),
        Option("socket", String(doc="The point of the parent's current frame that it follows.")),
        *(upright, position, rotation, scale, flip_x, flip_y),
    )

    @property
    def parent(self) -> Each[Entity | None, list[Entity | None]]:
        """The parent `Entity` or None; for a group, a list of them."""
        if self._target is None:
            return self._values.get("parent")
        store, uids = store_of(self._target), stored(self._target, PARENT)
        found = [None if uid == NOBODY else store.handle(uid) for uid in np.ravel(uids).tolist()]
        return found if uids.ndim else found[0]

    @classmethod
    def _prepare(cls, pending: PendingSpawn, values: Mapping[str, Any]) -> None:
        store, parent = pending.store, values.get("parent")
        if pending.onto is not None and parent is not None:
            raise UsageError("give an existing entity a parent with world.attach", key=("parent",))
        for local, seen in LOCALS.items():
            if local.name in values:
                pending.put(local, values[local.name])
            elif parent is not None and seen in pending.values:
                pending.values[local] = pending.values[seen]
        if "upright" in values:
            pending.put(cls.upright, values["upright"])
        if parent is None:
            if values.get("socket") is not None and "parent" not in values:
                raise InvalidValueError("a socket needs a parent", key=("socket",))
            return
        uids, socket = find_parents(store, parent, values.get("socket"), pending.count)
        pending.values[PARENT], pending.values[SOCKET] = uids, np.asarray(socket, np.int32)

        def place(table: Table, rows: np.ndarray) -> None:
            if table.uid is not None and table.uid not in store.groups:  # a group that is being made
                set_default_parent(table, uids, values.get("socket"))
            store.send(CHILDREN_ADDED, table, rows)

        pending.after.append(place)


LOCALS: dict[Field, Field] = {
    Attachment.position: Transform.position,
    Attachment.rotation: Transform.rotation,
    Attachment.scale: Transform.scale,
    Attachment.flip_x: SpriteRef.flip_x,
    Attachment.flip_y: SpriteRef.flip_y,
}
"""Each local field, with the field that holds its value in the world."""


def set_default_parent(table: Table, parent: np.ndarray | None, socket: str | None) -> None:
    """Make one `parent` that of the group's later members too, in a form that can be saved."""
    options = table.template.setdefault(qualified_name(Attachment), {})
    options.pop("parent", None)
    options.pop("socket", None)
    if parent is not None and not parent.ndim:
        options.update(parent={"serial": int(parent)}, socket=socket)


def socket_names(store: Store) -> list[str]:
    """The names of all sprites' points. Sprites are only ever added, so a name keeps its place."""
    return list(dict.fromkeys(name for sprite in store.resource(Library).sprites for name in sprite.points))


def find_parents(store: Store, parent: Any, socket: Any, count: int | None) -> tuple[np.ndarray, int]:
    """One uid, or one for each of `count` children, and the socket's number."""
    with under_key("parent"):
        handle, where = _handle(store, parent)
        table, rows = rows_of(handle, where)
        if Transform not in table.components:
            raise UsageError(f"{handle!r} has no Transform to follow")
        uids = table.uids.take(rows)
        if isinstance(handle, Row) or (count is None and len(rows) == 1):
            uids = uids.reshape(())
        elif len(rows) != count:
            children = 1 if count is None else count
            raise InvalidValueError(f"expected one parent, or one for each of {children}, got {len(rows)}")
    if socket is None or not len(rows):
        return uids, NOBODY
    if SPRITE not in table.columns:
        raise UsageError(f"{handle!r} has no sprite, so it has no points", key=("socket",))
    library = store.resource(Library)
    for sprite, _ in by_value(table.read(SPRITE, rows)):
        points = library.sprites[sprite].points
        if not isinstance(socket, str) or socket not in points:
            message = f"sprite {library.names[sprite]!r} has no point {socket!r}{suggest(socket, points)}"
            raise UnknownNameError(message, key=("socket",))
    return uids, socket_names(store).index(socket)


def _handle(store: Store, parent: Any) -> tuple[Handle, Any]:
    where: Any = True
    if isinstance(parent, tuple) and len(parent) == 2 and isinstance(parent[0], Rows):
        parent, where = parent
    elif isinstance(parent, str):
        parent = store.named(parent)
    elif isinstance(parent, Mapping) and isinstance(parent.get("serial"), int):
        parent = store.handle(parent["serial"])
    if not (isinstance(parent, Handle) and store_of(parent) is store):
        raise InvalidValueError(f"expected an entity or group of this world, or its name, got {parent!r}")
    return parent, where
