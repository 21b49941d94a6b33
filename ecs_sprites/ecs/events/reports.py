"""Events that are noted as they happen, each with its place."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from ecs_sprites.ecs.plugin import EventKind, Section
from ecs_sprites.ecs.resource import Resource
from ecs_sprites.ecs.store import Store
from ecs_sprites.ecs.table import Table
from ecs_sprites.spec import Flag, Keys

NONE = -1
"""In place of a uid."""
LOCATING = "locating"
"""A signal, with a table whose positions are about to be reported; a hook may bring them up to date."""
POSITIONS = "positions"
"""A signal, with a table and rows; a hook returns their positions, if they have any."""


def optional_kinds(kinds: Mapping[str, EventKind]) -> Keys:
    """A flag for each kind that a world has only if it asks."""
    flags = {name: Flag(doc=kind.doc) for name, kind in kinds.items() if kind.optional}
    return Keys(flags, doc="Further kinds of event to have in world.events.")


class Report(NamedTuple):
    """Events of one kind and name, as parallel arrays. What an event lacks is NONE or NaN."""

    kind: str
    name: str | None
    group: int
    """The uid of the group that the entities were in."""
    uids: np.ndarray
    ticks: np.ndarray
    counts: np.ndarray
    others: np.ndarray
    positions: np.ndarray
    normals: np.ndarray

    def pick(self, index: Any) -> Report:
        """Some of the events."""
        return Report(self.kind, self.name, self.group, *(array[index] for array in self[3:]))

    def is_valid(self) -> bool:
        """Whether it can be read, which one from a damaged file might not be."""
        count = len(self.uids)
        return (
            isinstance(self.kind, str)
            and isinstance(self.name, str | None)
            and type(self.group) is int
            and all(array.dtype == np.int64 and array.shape == (count,) for array in self[3:7])
            and all(array.dtype == np.float32 and array.shape == (count, 2) for array in self[7:])
        )


class Reports(Resource):
    """Reports pile up in `pending`, and become `last` when a step ends. Listening changes no state hash."""

    state_key = "reports"
    enabled: frozenset[str]
    pending: list[Report]
    last: list[Report]

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.handled: set[str] = set()
        """The kinds that have had a handler. Handlers are code, so a restore leaves this alone."""
        self.set_state(None)

    def wanted(self, kind: str) -> bool:
        """Whether events of `kind` are to be noted."""
        return kind in self.enabled or kind in self.handled or not self.store.plugins.events[kind].optional

    def enable(self, kinds: Iterable[str], enabled: bool = True) -> None:
        """Ask for `kinds`, or stop asking."""
        flags = dict.fromkeys(kinds, enabled)
        kinds = self.store.plugins.events
        is_right = all(kind in kinds and kinds[kind].optional for kind in flags)
        optional_kinds({kind: kinds[kind] for kind in (flags if is_right else kinds)}).check(flags)
        self.enabled = self.enabled.union(flags) if enabled else self.enabled.difference(flags)

    def note(
        self,
        kind: str,
        table: Table | None,
        rows: np.ndarray,
        ticks: Any,
        *,
        name: str | None = None,
        counts: Any = 1,
        others: Any = NONE,
        positions: Any = None,
        normals: Any = np.nan,
    ) -> None:
        """Note an event on each of `rows`, or with no table on no entity, if that kind is `wanted`.

        Each value is one for all or one for each. `positions` are by default those that the rows have now.
        """
        count = len(rows)
        if not count or not self.wanted(kind):
            return
        if positions is None and table is not None:
            self.store.send(LOCATING, table)
            positions = next(iter(self.store.send(POSITIONS, table, rows)), None)
        uids = NONE if table is None else table.uids.take(rows)
        group = NONE if table is None or table.uid is None else table.uid
        whole = [np.full(count, each, np.int64) for each in (uids, ticks, counts, others)]
        pairs = [np.full((count, 2), np.nan if x is None else x, np.float32) for x in (positions, normals)]
        self.pending.append(Report(kind, name, group, *whole, *pairs))

    def publish(self) -> None:
        """End the step."""
        self.last, self.pending = self.pending, []

    def get_state(self) -> Any:
        state = [sorted(self.enabled), *([list(each) for each in part] for part in (self.pending, self.last))]
        return state if any(state) else None

    def set_state(self, state: Any) -> None:
        enabled, pending, last = state or ((), (), ())
        self.enabled = frozenset(enabled)
        parts = [[Report(*each) for each in part] for part in (pending, last)]
        if not all(each.is_valid() for part in parts for each in part):
            raise ValueError("malformed events")
        kinds = self.store.plugins.events  # a later version of a game may have dropped one
        self.pending, self.last = ([each for each in part if each.kind in kinds] for part in parts)
        if not all(isinstance(kind, str) and kind in kinds for kind in self.enabled):
            raise ValueError("malformed events")

    def hashed_state(self) -> Any:
        """Those that wait for a step. Asking for the optional ones must not change the hash."""
        kinds = self.store.plugins.events
        return [each._asdict() for each in self.pending if not kinds[each.kind].optional] or None


def events_section(kinds: Mapping[str, EventKind]) -> Section:
    """The part of a scene's ``events`` that asks for the optional ones among a plugin's `kinds`."""

    def load(build: Any, entry: Any) -> None:
        build.store.resource(Reports).enable(kind for kind, wanted in entry.values.items() if wanted)

    return Section("events", optional_kinds(kinds), load)
