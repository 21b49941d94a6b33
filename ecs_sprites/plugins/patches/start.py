"""The world as its setup left it, kept for the loads that may come."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

from ecs_sprites.ecs import (
    COMPLETE,
    NAMES,
    USERS,
    Component,
    Name,
    Resource,
    Setup,
    Store,
    qualified_name,
    resource_fields,
)
from ecs_sprites.state.snapshot import TableState, table_state

MOST_ROWS = 250_000
"""So that a large world does not take twice its memory. A load before the first step needs no such limit."""
_BY_NAME = ("menus", "views", "canvases", "camera", "lighting", "display")
_GAINED = ("es:Body", "es:Crowd", "es:Light", "es:SolidBox")
"""The built-in components that are whole in their columns, so that a saved entity can gain them."""
_OTHERS = ("grids", "maps", "layers", "timers", "tweens", "emitters", "queues", "strings")


@dataclass(eq=False, repr=False)
class SetupState:
    """What a setup made, less the objects of its plain components."""

    KEY: ClassVar[str] = "start"

    states: dict[str, Any]
    tables: list[TableState]
    names: dict[int, str]
    plain: dict[int, tuple[str, ...]]
    """The names of each esper entity's plain components, by its uid, or with no row by minus its id."""


def note_start(store: Store, defined: dict[str, Any]) -> None:
    """The `DEFINING` hook."""
    kinds, room = store.plugins.resources.loaded, store.next_uid if defined[COMPLETE] else MOST_ROWS
    made = {key: store.resources.get(kinds.get(key, Resource)) for key in (*_BY_NAME, *_OTHERS)}
    states = {key: each and each.get_state() for key, each in made.items()}
    own = {kind for plugin in store.used for kind in plugin.resources if resource_fields(kind)}
    states |= {kind.state_key: store.resource(kind).get_state() for kind in own}
    entities = store.link.contents() if len(store.link.entities) <= room else []
    tables = []
    for table in sorted(store.tables, key=lambda table: table.compact()) if entities else ():
        if (room := room - table.count) >= 0:
            tables.append(table_state(table, False))
    plain = {-id if n is None else n: tuple(kind.__name__ for kind in held) for id, n, held in entities}
    defined[SetupState.KEY] = start = SetupState(states, tables, dict(store.name_of), plain)
    defined[NAMES] = frozenset(_names(store, start))


def gained_by_name(kinds: Iterable[type[Component]]) -> dict[str, type[Component]]:
    """Those of `kinds` that a saved entity can gain from a patch."""
    return {name: kind for kind in kinds if ":" not in (name := qualified_name(kind)) or name in _GAINED}


def _names(store: Store, start: SetupState) -> Iterator[Name]:
    states = start.states
    if (scene := store.resource(Setup).scene) is not None:
        yield "scene", scene
    yield from ((key, name) for key in _BY_NAME for name in states[key] or ())
    for name, menu in (states["menus"] or {}).items():
        yield from (("menus", name, item) for item in menu["items"])
        yield from (("menu keys", name, key) for key in menu["options"])
    yield from (("grids", each["name"]) for each in (states["grids"] or {}).get("grids", ()))
    yield from (("maps", each["name"]) for each in states["maps"] or ())
    yield from (("timers", name) for name in (states["timers"] or [()])[0])
    yield from (("resources", kind.state_key) for kind in store.resources if kind.state_key.startswith(USERS))
    yield from (("components", "", kind) for n, kinds in start.plain.items() if n < 0 for kind in kinds)
    for uid, name in start.names.items():
        table = store.groups[uid] if uid in store.groups else (store.locate(uid) or (None,))[0]
        own = gained_by_name(table.components if table else ())
        yield from (("components", name, kind) for kind in (*own, *start.plain.get(uid, ())))
