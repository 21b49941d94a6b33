"""Making a saved state mean the same in a later version of the game, whose things have other numbers."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ecs_sprites.ecs.component import Component, qualified_name
from ecs_sprites.ecs.field import Field
from ecs_sprites.ecs.plugin import CHOOSING, MATCHING
from ecs_sprites.ecs.setup import NAMES, Name, Setup, SetupRecord, Spawned
from ecs_sprites.ecs.store import Store
from ecs_sprites.ecs.table import Table
from ecs_sprites.errors import SaveError
from ecs_sprites.state.graphs import Copier
from ecs_sprites.state.invariants import require_sound
from ecs_sprites.state.snapshot import (
    Snapshot,
    check_resources,
    pairing_of,
    restore,
    scratch_store,
    table_state,
    without_objects,
)

_LEVEL_PARTS = ("scene", "maps", "entities", "nameless", "nameless groups")
"""The kinds of `Name` that tell one level from another."""


class Match:
    """What a `MATCHING` hook works on. The hook's own store is the running game's, which it must not change.

    It reads `saved`, finds each thing by its name, and puts the new numbers in columns and in `states`.
    """

    def __init__(
        self,
        store: Store,
        snapshot: Snapshot,
        defined: Mapping[str, Any],
        kept: Collection[str],
        varying: frozenset[Name] | None,
    ) -> None:
        self.saved = scratch_store(store, snapshot)
        """The saved world as it was, with its own art. Columns change only after the last hook."""
        require_sound(self.saved)
        self.art = scratch_store(store)
        """A store that the hooks of earlier plugins have given the art that the loaded world will have."""
        self.states = {key: each for key, each in snapshot._resources.items() if key not in kept}
        """The saved resources' states by key. Replace one; never edit it."""
        self.defined = defined
        """What the running game's `DEFINING` hooks noted."""
        self.is_load, self.kept = bool(defined), kept
        self._is_same_scene, self._varying = varying is not None, varying or ()
        """A director gives it: what the setup has made only because the game's state has changed."""
        self.added: dict[int, int] = {}
        """For each entity or group of the running setup that the save gains, its id there."""
        self.plain: dict[int, list[Any]] = {}
        """Further plain components, by their entity's id in the save; a negative id stands for a new one."""
        self._setup = snapshot._setup or store.resource(Setup).record()
        self.had, self._pairing = self._setup.had, pairing_of(store, snapshot)
        self.gone: dict[str, None] = {}
        self.checks: list[Callable[[], None]] = []
        """Calls to make once the columns have changed."""
        self.columns: dict[tuple[Table, Field], np.ndarray] = {}

    def is_new(self, *name: str) -> bool:
        """Whether that comes from a patch, as far as the save tells."""
        return not any(name in each for each in (self.had or (), self._setup.keys, self._varying))

    def with_added(self, saved: Mapping[str, Any], own: Mapping[str, Any], *kind: str) -> dict[str, Any]:
        """`saved`, with the new things among `own`. Each goes after the one that it follows there."""
        names, at = list(saved), 0
        for name in own:
            if name not in saved and self.is_new(*kind, name):
                names.insert(at, name)
            at = names.index(name) + 1 if name in names else at
        return {name: saved[name] if name in saved else own[name] for name in names}

    def may_be_patch(self, own: SetupRecord) -> bool:
        """Whether `own` is another run's setup, and the save tells enough of its own to compare them."""
        return own.run != self._setup.run and (self._setup.whole or self.had is not None)

    def is_other_level(self, own: SetupRecord) -> bool:
        """Whether `own` is too unlike the saved setup to be a later version of it."""
        saved, running = (
            {name for name in each if name[0] in _LEVEL_PARTS}
            for each in ({*self._setup.keys, *(self.had or ())}, {*own.keys, *self.defined[NAMES]})
        )
        parts = saved & running, saved - running, running - saved
        shared, lost, gained = (Counter(name[0] for name in each) for each in parts)
        if self._is_same_scene or shared["scene"]:
            return False
        has_other_maps = lost["maps"] and gained["maps"] and not shared["maps"]
        if has_other_maps or (lost["scene"] and gained["scene"] and lost["entities"]):
            return True
        return shared.total() < min(each.total() - each["scene"] for each in (lost, gained))

    def new_entities(self, own: SetupRecord) -> list[Spawned]:
        """Those of the setup `own` whose name is new, or that have none and are the first of their kind."""
        if own.is_repeated_by(self._setup) or own.is_start_of(self._setup):
            return []
        return [
            each for each in own.spawned if self.is_new(*each.key) and each.name not in self.saved.uid_named
        ]

    def saved_id(self, uid: int) -> int:
        """The id in the save of an entity or group of the running setup; -1 if it is not there."""
        found = self._pairing.find(uid) if uid >= 0 else None
        return found if found is not None and (found in self.saved.groups or self.saved.locate(found)) else -1

    def lose(self, what: str) -> None:
        """Note something that the state needs and the game lacks, such as "the sprite 'bat'"."""
        self.gone[what] = None

    def put(self, table: Table, field: Field, values: np.ndarray) -> None:
        """Give a column of `saved` new values, one for each row."""
        self.columns[table, field] = values

    def new(self, table: Table, field: Field) -> np.ndarray:
        """A column as the hooks so far have left it."""
        return self.columns.get((table, field), table.read(field))

    def options(self, component: type[Component]) -> Iterator[tuple[Table, dict[str, Any]]]:
        """Each group, with the options of `component` that its later members start from. These may be set."""
        for table in self.saved.groups.values():
            if qualified_name(component) in table.template:
                yield table, table.template[qualified_name(component)]


class Matched(NamedTuple):
    """A saved state that the running game is sure to take."""

    snapshot: Snapshot
    match: Match

    def apply(self, store: Store, copies: dict[Any, Any] | None = None) -> None:
        """Put `store` in that state. `copies` is as for `restore`."""
        match, setup = self.match, store.resource(Setup)
        plain = Copier({}).copy(match.plain)
        if match.added and setup.defined is None:
            setup.defined = dict(match.defined)  # the next load needs all of it too
        restore(store, self.snapshot, match.kept, match.added, copies)
        for uid, components in plain.items():
            if uid < 0:
                store.link.create(store.link.new_id(), None, {type(each): each for each in components})
                continue
            handle = store.handle(uid)
            known = store.link.entities[store.link.ids.get(uid) or store.link.register(handle)]
            for each in components:
                if type(each) not in known:
                    store.link.add_component(handle, each)


def matched(
    store: Store,
    snapshot: Snapshot,
    defined: Mapping[str, Any],
    gone: Iterable[str] = (),
    keep: Collection[str] = (),
    varying: frozenset[Name] | None = None,
) -> Matched:
    """`snapshot` with the numbers of `store`, checked; or an error that lists `gone` and all else that is."""
    match = Match(store, snapshot, defined, keep, varying)
    saved = match.saved
    store.use(*(store.plugins.every() if match.is_load else saved.used))
    store.send(CHOOSING, match)
    store.send(MATCHING, match)
    for (table, field), values in match.columns.items():
        if not np.array_equal(values, table.read(field)):
            table.assign(field, None, values[0] if (values == values[0]).all() else values)
    for check in match.checks:
        check()
    refuse([*gone, *match.gone])
    states = {key: state for key, state in match.states.items() if state is not None}
    tables, names = [table_state(each, True) for each in saved.tables], dict(saved.uid_named)
    snapshot = replace(snapshot, _tables=tables, _resources=states, _names=names, _next_uid=saved.next_uid)
    restore(match.art, without_objects(snapshot))
    require_sound(match.art)
    return Matched(snapshot, match)


def refuse(gone: Collection[str]) -> None:
    """Raise the one error that lists what is gone, if anything is."""
    if gone:
        raise SaveError(f"it needs {', '.join(gone)}, which this game does not have")


def restore_any(store: Store, snapshot: Snapshot) -> None:
    """`World.restore`. Another world with the same art may have numbered it differently."""
    kinds = store.plugins.resources
    check_resources(store, snapshot._resources)
    if not all(store.resource(kinds[key]).fits(state) for key, state in snapshot._resources.items()):
        snapshot = matched(store, snapshot, {}).snapshot
    restore(store, snapshot)
