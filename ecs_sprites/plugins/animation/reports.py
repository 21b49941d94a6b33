"""Events that other plugins report, each with where it happened. A world has none unless it asks."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from ecs_sprites.ecs import Resource, Store, Table
from ecs_sprites.spec import Flag, Keys
from ecs_sprites.stage.transform import Transform


class ReportKind(NamedTuple):
    """What sets one kind of reported event apart."""

    doc: str
    named: bool = False
    """Whether its events have a `name`."""
    fatal: bool = False
    """Whether it may be what despawns the entity, so that handlers must hear of one that has gone."""
    optional: bool = True
    """Whether it has to be asked for."""


REPORT_KINDS = {
    "expired": ReportKind("An event when a lifetime runs out.", fatal=True),
    "tweened": ReportKind("An event when a tween has had its full time.", named=True),
    "timer": ReportKind("An event when a timer comes due.", named=True, optional=False),
    "collided": ReportKind("An event when a body runs into a solid, or a solid into it.", fatal=True),
    "entered": ReportKind("An event when two watched entities begin to overlap.", named=True, optional=False),
    "exited": ReportKind("An event when they part, or one goes.", named=True, fatal=True, optional=False),
}
EVENTS_SPEC = Keys(
    {name: Flag(doc=kind.doc) for name, kind in REPORT_KINDS.items() if kind.optional},
    doc="Further kinds of event to have in world.events.",
)
NONE = -1
"""In place of a serial."""
LOCATING = "locating"
"""A signal, with a table whose positions are about to be reported; a hook may bring them up to date."""


class Report(NamedTuple):
    """Events of one kind and name, as parallel arrays. What an event lacks is NONE or NaN."""

    kind: str
    name: str | None
    group: int
    """The serial of the group that the entities were in."""
    serials: np.ndarray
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
        count = len(self.serials)
        return (
            self.kind in REPORT_KINDS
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
        return kind in self.enabled or kind in self.handled or not REPORT_KINDS[kind].optional

    def enable(self, kinds: Iterable[str], enabled: bool = True) -> None:
        """Ask for `kinds`, or stop asking."""
        flags = dict.fromkeys(kinds, enabled)
        EVENTS_SPEC.check(flags)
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
        if positions is None and table is not None and Transform in table.components:
            self.store.send(LOCATING, table)
            positions = table.read(Transform.position, rows)
        serials = NONE if table is None else table.serials.take(rows)
        group = NONE if table is None or table.serial is None else table.serial
        whole = [np.full(count, each, np.int64) for each in (serials, ticks, counts, others)]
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
        self.pending = [Report(*each) for each in pending]
        self.last = [Report(*each) for each in last]
        if not (self.enabled <= REPORT_KINDS.keys() and all(map(Report.is_valid, self.pending + self.last))):
            raise ValueError("malformed events")

    def hashed_state(self) -> Any:
        return None
