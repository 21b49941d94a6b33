"""Timers, which are data and so are saved: starting, cancelling and asking after them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ecs_sprites.ecs import (
    SECONDS,
    Builder,
    Clock,
    Component,
    Declared,
    Entry,
    EventKind,
    Option,
    PendingSpawn,
    Phase,
    Plugin,
    Row,
    Rows,
    Section,
    Store,
    Transaction,
    Varying,
    coerce,
    read_only,
)
from ecs_sprites.errors import InvalidValueError, under_key
from ecs_sprites.kernels.indices import distinct
from ecs_sprites.plugins.timers.system import DUE, GROUP, NAME, UID, TimerSystem
from ecs_sprites.spec import Keys, ListOf, Number, String
from ecs_sprites.stage.transform import select
from ecs_sprites.timebase import NEVER, TICKS_PER_SECOND, to_ticks

_TIMES = Number(1, 10**9, whole=True)
TIMER_SPEC = Keys(
    {
        "name": String(doc="The name of its events."),
        "after": Varying(SECONDS, SECONDS, doc="Seconds until it fires, or first fires."),
        "every": Varying(SECONDS, SECONDS, doc="Seconds from one firing to the next."),
        "repeat": Varying(_TIMES, _TIMES, doc="With every, how often it fires; by default it never stops."),
    },
    required=("name",),
)
_FIELDS = {
    "after": Declared(np.float64, name="after", within=SECONDS),
    "every": Declared(np.float64, name="every", within=SECONDS),
    "repeat": Declared(np.int64, name="repeat", default=1, within=_TIMES),
}
TIMERS = Option("timers", ListOf(TIMER_SPEC, doc="Timers that are tied to it."))


class TimerStarter(Component):
    """Starts the timers that an entity is spawned with."""

    _takes, _only_starts = (TIMERS,), True

    @classmethod
    def _prepare(cls, pending: PendingSpawn, values: Mapping[str, Any]) -> None:
        given, system = values.get("timers"), pending.store.resource(TimerSystem)
        if given is None:
            return
        TIMERS.spec.check(given, ("timers",))
        timers = []
        for index, keys in enumerate(given):
            with under_key("timers", index):
                timers.append((keys["name"], _read(pending.store, keys, pending.count)))
        listed = (isinstance(value, list | tuple | np.ndarray) for keys in given for value in keys.values())
        pending.note(cls, "timers", given, any(listed))
        pending.after.append(lambda table, rows: system.add(table, rows, timers))


def start(store: Store, target: Any, where: Any, **keys: Any) -> None:
    """`World.after` and `World.every`."""
    keys = {key: value for key, value in keys.items() if value is not None}
    TIMER_SPEC.check(keys)
    table, rows = (None, np.zeros(1, np.intp)) if target is None else select(store, target, where, "target")
    if table is not None and isinstance(target, Rows) and table.count != len(rows):
        for key in _FIELDS.keys() & keys.keys():
            if not isinstance(keys[key], Mapping) and np.shape(keys[key]) == (table.count,):
                keys[key] = np.asarray(keys[key])[rows]
    with Transaction(store):
        timing = _read(store, keys, len(rows) if isinstance(target, Rows) else None)
    store.resource(TimerSystem).add(table, rows, [(keys["name"], timing)])


def cancel(store: Store, name: str | None, target: Any, where: Any) -> None:
    """`World.cancel_timers`."""
    if name is not None:
        String().check(name, ("name",))
        store.note_removed("timers", name)
    store.resource(TimerSystem).cancel(name, _uids(store, target, where))


def time_left(store: Store, name: str, target: Any) -> Any:
    """`World.time_left`."""
    String().check(name, ("name",))
    due = store.resource(TimerSystem).next_due(name, _uids(store, target, True))
    seconds = np.where(due == NEVER, np.inf, (due - store.resource(Clock).now) / TICKS_PER_SECOND)
    return seconds.item() if target is None or isinstance(target, Row) else read_only(seconds)


def _uids(store: Store, target: Any, where: Any) -> np.ndarray | None:
    if target is None:
        return None
    table, rows = select(store, target, where, "target")
    return table.uids.take(distinct(rows))


def _read(store: Store, keys: Mapping[str, Any], count: int | None) -> tuple[Any, Any, Any]:
    """From keys that fit `TIMER_SPEC`, the ticks to wait, those between firings, and how many there are."""
    if "every" not in keys and ("repeat" in keys or "after" not in keys):
        raise InvalidValueError("needs the key every" if "repeat" in keys else "give after, every or both")
    values = {key: coerce(field, keys[key], store, count) for key, field in _FIELDS.items() if key in keys}
    if "every" not in values:
        return to_ticks(values["after"]), 0, 1
    interval = to_ticks(values["every"])
    if not interval.all():
        raise InvalidValueError("expected seconds above 0", key=("every",))
    return to_ticks(values["after"]) if "after" in values else interval, interval, values.get("repeat", NEVER)


def _load(build: Builder, entries: list[Entry]) -> None:
    for entry in entries:
        if not entry.lost:
            with build.mistakes.noting(entry):
                start(build.store, None, True, **entry.values)


PLUGIN = Plugin(
    "timers",
    components=(TimerStarter,),
    resources=(TimerSystem,),
    systems={Phase.TIMERS: [TimerSystem]},
    sections=(
        Section("timers", ListOf(TIMER_SPEC, doc="Timers of the world's."), _load, after_entities=True),
    ),
    events={"timer": EventKind("An event when a timer comes due.")},
)
