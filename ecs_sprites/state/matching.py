"""Making a saved state mean the same in a later version of the game, whose things have other numbers."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ecs_sprites.core.component import Component, qualified_name
from ecs_sprites.core.feature import MATCHING
from ecs_sprites.core.field import Field
from ecs_sprites.core.store import Store
from ecs_sprites.core.table import Table
from ecs_sprites.errors import SaveError
from ecs_sprites.state.invariants import require_sound
from ecs_sprites.state.snapshot import Snapshot, restore, scratch_store, table_state, without_objects


class Match:
    """What a `MATCHING` hook works on. The hook's own store is the running game's, which it must not change.

    It reads `saved`, finds each thing by its name, and puts the new numbers in columns and in `states`.
    """

    def __init__(self, saved: Store, states: dict[str, Any], defined: Mapping[str, Any]) -> None:
        self.saved = saved
        """The saved world as it was, with its own art. Columns change only after the last hook."""
        self.art = scratch_store(saved)
        """A store that the hooks of earlier features have given the art that the loaded world will have."""
        self.states = states
        """The saved resources' states by key. Replace one; never edit it."""
        self.defined = defined
        """What the running game's `DEFINING` hooks noted."""
        self.gone: dict[str, None] = {}
        self.checks: list[Callable[[], None]] = []
        """Calls to make once the columns have changed."""
        self.columns: dict[tuple[Table, Field], np.ndarray] = {}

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


def leaves(option: Any, change: Callable[[Any], Any]) -> Any:
    """An option with ``change(value)`` for each value in its lists and choices. A range stays as it is."""
    if isinstance(option, list | tuple):
        return type(option)(leaves(each, change) for each in option)
    if isinstance(option, Mapping):
        return {"choice": leaves(option["choice"], change)} if "choice" in option else option
    return change(option)


def leaves_of(option: Any) -> list[Any]:
    """The values in an option's lists and choices."""
    found: list[Any] = []
    leaves(option, found.append)
    return found


def matched(
    store: Store,
    snapshot: Snapshot,
    defined: Mapping[str, Any],
    gone: Iterable[str] = (),
    keep: Collection[str] = (),
) -> Snapshot:
    """`snapshot` with the numbers of `store`, checked; or an error that lists `gone` and all else that is."""
    saved = scratch_store(store, snapshot)
    require_sound(saved)
    match = Match(saved, {k: v for k, v in snapshot._resources.items() if k not in keep}, defined)
    store.send(MATCHING, match)
    for (table, field), values in match.columns.items():
        if not np.array_equal(values, table.read(field)):
            table.assign(field, None, values[0] if (values == values[0]).all() else values)
    for check in match.checks:
        check()
    refuse([*gone, *match.gone])
    states = {key: state for key, state in match.states.items() if state is not None}
    snapshot = replace(
        snapshot, _tables=[table_state(each, True) for each in saved.tables], _resources=states
    )
    restore(match.art, without_objects(snapshot))
    require_sound(match.art)
    return snapshot


def refuse(gone: Collection[str]) -> None:
    """Raise the one error that lists what is gone, if anything is."""
    if gone:
        raise SaveError(f"it needs {', '.join(gone)}, which this game does not have")


def restore_any(store: Store, snapshot: Snapshot) -> None:
    """`World.restore`. Another world with the same art may have numbered it differently."""
    kinds = store.features.resources
    if not all(store.resource(kinds[key]).fits(state) for key, state in snapshot._resources.items()):
        snapshot = matched(store, snapshot, {})
    restore(store, snapshot)
