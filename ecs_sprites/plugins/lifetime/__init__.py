"""Despawning on time."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ecs_sprites.ecs import (
    SECONDS,
    Clock,
    Component,
    Declared,
    Each,
    EventKind,
    Field,
    PendingSpawn,
    Phase,
    Plugin,
    Reports,
    System,
    coerce,
    events_section,
    place_of,
    read_only,
    store_of,
    stored,
)
from ecs_sprites.plugins.motion import with_due
from ecs_sprites.spec import Number
from ecs_sprites.timebase import MAX_SECONDS, NEVER, TICKS_PER_SECOND, to_ticks

ENDS = Field(np.int64, default=NEVER)
"""The world tick at which it is despawned."""


def _ends(seconds: np.ndarray, now: int) -> np.ndarray:
    return np.where(seconds < MAX_SECONDS, now + to_ticks(seconds), NEVER)


LIFETIME = Declared(
    np.float64,
    name="remaining",
    keyword="lifetime",
    doc="Seconds until it is despawned.",
    within=Number(0, what=SECONDS.what),
)
LIFETIME.also_takes = "None"


class Lifetime(Component):
    """Despawns an entity in the step in which its time runs out."""

    _takes, _repeats = (LIFETIME,), frozenset({"remaining"})
    _ends, _idle_by_default = ENDS, True

    @property
    def remaining(self) -> Each[float]:
        """Seconds left; infinity for one that stays. Assign to start afresh."""
        if self._target is None:
            return self._values.get("remaining", np.inf)
        ends, now = stored(self._target, ENDS), store_of(self._target).resource(Clock).now
        seconds = np.where(ends == NEVER, np.inf, np.maximum(ends - now, 0) / TICKS_PER_SECOND)
        return read_only(seconds) if seconds.ndim else seconds.item()

    @remaining.setter
    def remaining(self, seconds: Any) -> None:
        if self._target is None:
            self._values["remaining"] = seconds
            return
        store, (table, row) = store_of(self._target), place_of(self._target, Lifetime)
        checked = coerce(LIFETIME, seconds, store, table.count if row is None else None)
        table.assign(ENDS, row, _ends(checked, store.resource(Clock).now))

    def _current_values(self) -> dict[str, Any]:
        return {"remaining": self.remaining}

    @classmethod
    def _prepare(cls, pending: PendingSpawn, values: Mapping[str, Any]) -> None:
        if values.get("remaining") is not None:
            seconds = pending.coerce(LIFETIME, values["remaining"], cls)
            pending.values[ENDS] = _ends(seconds, pending.store.resource(Clock).now)
            if seconds.ndim or not seconds < MAX_SECONDS:
                pending.from_now = None
            elif pending.from_now is not None:
                pending.from_now[ENDS] = int(to_ticks(seconds))


class LifetimeSystem(System):
    """Despawns the entities whose `Lifetime` has run out. It runs once the clock has moved."""

    wakes_for = (Lifetime,)

    def process(self, dt: float) -> None:
        tables = self.store.tables_with(Lifetime)
        if not tables:
            return
        now, reports = self.store.resource(Clock).now, self.store.resource(Reports)
        tables = with_due(tables, ENDS, now)
        for table in tables if reports.wanted("expired") else ():  # first, as a child goes with its parent
            rows = (table.read(ENDS) <= now).nonzero()[0]
            reports.note("expired", table, rows, table.read(ENDS, rows))
        for table in tables:
            self.store.despawn_rows(table, (table.read(ENDS) <= now).nonzero()[0])


_EVENTS = {"expired": EventKind("An event when a lifetime runs out.", named=False, fatal=True, optional=True)}
PLUGIN = Plugin(
    "lifetime",
    components=(Lifetime,),
    systems={Phase.EXPIRY: [LifetimeSystem]},
    events=_EVENTS,
    sections=(events_section(_EVENTS),),
)
