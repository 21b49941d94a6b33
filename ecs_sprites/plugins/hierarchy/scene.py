"""Parents in scenes. One may come later in the file than its children, whose spawn order must be kept."""

from collections.abc import Iterator, Mapping
from typing import Any

from ecs_sprites.ecs import EntityRules, Entry, Handle, Rows, Store, rows_of
from ecs_sprites.errors import InvalidValueError
from ecs_sprites.plugins.hierarchy.component import PARENT, SOCKET, find_parents, set_default_parent
from ecs_sprites.plugins.hierarchy.system import HierarchySystem


class HierarchyRules(EntityRules):
    """Checks the names of parents, and holds back those that are not in place yet."""

    def begin(self, entries: list[Entry]) -> None:
        self._unplaced: set[str | None] = set()
        for entry in entries:
            if "parent" in entry.values and not self.spawner.knows(entry, "parent"):
                entry.lose("parent")
        children = {e.values["name"]: e for e in entries if "name" in e.values and "parent" in e.values}
        for ring in _cycles({name: entry.values["parent"] for name, entry in children.items()}):
            message = f"the parents form a cycle: {' > '.join([*ring[:20], ring[0]])}"
            self.spawner.mistakes.add(children[ring[0]], InvalidValueError(message, key=("parent",)))
            children[ring[0]].lose("parent")

    def adjust(self, entry: Entry) -> None:
        parent = entry.values.get("parent")
        if parent is not None and (parent not in self.spawner.store.uid_named or parent in self._unplaced):
            entry.put_off("parent", "socket")
            entry.values.setdefault("upright", False)  # which gives it an Attachment
            self._unplaced.add(entry.values.get("name"))
        if "socket" in entry.values and (entry.lacks("parent") or self._is_flawed(parent)):
            entry.lose("socket")

    def finish(self, waiting: list[tuple[Entry, Any]]) -> None:
        store = self.spawner.store
        for entry, child in waiting:
            if (parent := entry.later.get("parent")) in store.uid_named:
                with self.spawner.mistakes.noting(entry):
                    socket = None if self._is_flawed(parent) else entry.later.get("socket")
                    _link(store, child, parent, socket)
        if waiting:  # once, where `attach` would place every child at each call
            store.resource(HierarchySystem).place_all()

    def for_trial(self, values: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in values.items() if key not in ("parent", "socket")}

    def _is_flawed(self, name: str | None) -> bool:
        entry = self.spawner.entry_named(name)
        return entry is not None and entry.lacks("sprite")


def _link(store: Store, child: Handle, parent: Any, socket: str | None) -> None:
    """Give a parent to `child`, which has an `Attachment`, and make its transform the local one."""
    (table, rows), is_group = rows_of(child), isinstance(child, Rows)
    uids, socket_number = find_parents(store, parent, socket, len(rows) if is_group else None)
    table.assign(PARENT, rows, uids)
    table.assign(SOCKET, rows, socket_number)
    if is_group:
        set_default_parent(table, uids, socket)
    store.resource(HierarchySystem).take_locals(table, rows, keep_place=False)


def _cycles(parents: Mapping[str, str]) -> Iterator[list[str]]:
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
