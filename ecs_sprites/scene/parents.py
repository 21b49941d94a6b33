"""Parents that come later in the file than their children, whose spawn order must be kept."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from ecs_sprites.components.attachment import PARENT, SOCKET, bequeath, find_parents
from ecs_sprites.systems.hierarchy import HierarchySystem
from ecs_sprites.world import World
from ecs_sprites.world.entities import Group


def cycles(parents: Mapping[str, str]) -> Iterator[list[str]]:
    """Each ring of names in `parents`, which gives the parent of each child."""
    walk_of: dict[str, int] = {}
    for walk, name in enumerate(parents):
        path = []
        while name in parents and name not in walk_of:
            walk_of[name] = walk
            path.append(name)
            name = parents[name]
        if walk_of.get(name) == walk:
            yield path[path.index(name) :]


def link(world: World, child: Any, parent: str, socket: str | None) -> None:
    """Give a parent to `child`, which has an `Attachment`, and make its transform the local one.

    `World.attach` would place every child at each call. Call `place_children` once, after the last.
    """
    table, rows = child._rows()
    is_group = isinstance(child, Group)
    serials, socket_number = find_parents(world._store, parent, socket, len(rows) if is_group else None)
    table.assign(PARENT, rows, serials)
    table.assign(SOCKET, rows, socket_number)
    if is_group:
        bequeath(table, serials, socket)
    world._systems[HierarchySystem].take_locals(table, rows, keep_place=False)


def place_children(world: World) -> None:
    """Work out where every child is."""
    world._systems[HierarchySystem].place_all()
