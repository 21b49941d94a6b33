"""What must hold of a world's storage. Tests check it after each change, and a load before it is trusted."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ecs_sprites.animation.columns import DEADLINE, DONE, NEVER, QUEUE, RATE, SLACK, SLOT, SPEED, SPRITE
from ecs_sprites.animation.event_log import EventLog
from ecs_sprites.animation.library import Library
from ecs_sprites.animation.records import KINDS
from ecs_sprites.animation.tracks import Queues, Tracks
from ecs_sprites.components import Animator, SpriteRef
from ecs_sprites.components.fields import ChoiceField
from ecs_sprites.storage.component import Component
from ecs_sprites.storage.resource import Clock
from ecs_sprites.storage.store import Store
from ecs_sprites.storage.table import Table
from ecs_sprites.timebase import MAX_SPEED, MAX_TICKS, RATE_ONE


def broken_invariants(store: Store) -> Iterator[str]:
    """Describe each thing that is wrong. Later checks may rely on earlier ones, so stop at the first."""
    tables = store.tables_with()
    serials = [table.serials[: table.count] for table in tables]
    every = np.sort(np.concatenate([np.array(list(store.groups), np.int64), *serials]))
    if not _within(every, store.next_serial) or (every[1:] == every[:-1]).any() or store.next_serial > 2**60:
        yield "two entities have one serial, or a serial was never given out"
    if any((each[1:] <= each[:-1]).any() for each in serials):
        yield "rows are out of spawn order"
    if not store.lineage or store.lineage[0][0] != 0 or list(store.lineage) != sorted(store.lineage):
        yield "the lineage is out of order"
    if not np.isin(list(store.name_of), every).all() or len(store.name_of) != len(store.serial_named):
        yield "a name belongs to no entity"
    yield from _shared_animation(store)
    for table in tables:
        yield from _columns(store, table)
    yield from _esper(store)


def _shared_animation(store: Store) -> Iterator[str]:
    clock, tracks, log = store.resource(Clock), Tracks.of(store), store.resource(EventLog)
    if not (
        0 <= clock.now <= MAX_TICKS
        and 0 <= clock.rate <= MAX_SPEED * RATE_ONE
        and 0 <= clock.carry < RATE_ONE
    ):
        yield "the clock is out of range"
    first, rest = store.resource(Queues).pairs.T
    if first[0] or rest[0] or not _within(first[1:] - 1, len(tracks.names) - 1):
        yield "a queue holds an unknown action"
    if not ((rest[1:] >= 0) & (rest[1:] < np.arange(1, len(rest)))).all():
        yield "a queue never ends"
    for found in log.find(log.pending + log.last):
        whole = all(each.dtype.kind == "i" and each.shape == (len(found.serials),) for each in found[2:])
        named = found.kind in KINDS and isinstance(found.name, str | None)
        if not named or not whole or not _within(found.tracks, len(tracks.names)):
            yield "an event is malformed"


def _columns(store: Store, table: Table) -> Iterator[str]:
    for field in table.columns:
        if isinstance(field, ChoiceField) and not _within(table.read(field), len(field.choices)):
            yield f"{field._key} is out of range"
    if SpriteRef in table.components and not _within(
        table.read(SPRITE), len(store.resource(Library).sprites)
    ):
        yield "an entity has an unknown sprite"
    if Animator in table.components:
        SPEED._numbers(table.read(SPEED))
        slot, rate, deadline = table.read(SLOT), table.read(RATE), table.read(DEADLINE)
        limits = {
            SLOT: len(Tracks.of(store).track),
            QUEUE: len(store.resource(Queues).pairs),
            RATE: MAX_SPEED * RATE_ONE + 1,
            SLACK: MAX_TICKS,
        }
        yield from (
            f"{field._key} is out of range"
            for field, end in limits.items()
            if not _within(table.read(field), end)
        )
        running = (slot > 0) & (rate > 0) & ~table.read(DONE)
        if (running != (deadline != NEVER)).any() or (deadline < 0).any():
            yield "a frame timer disagrees with its animator"


def _esper(store: Store) -> Iterator[str]:
    link = store.link
    tied = {held.handle._serial: id for id, held in link.entities.items() if held.handle is not None}
    if (
        tied != link.ids
        or tied.keys() != link.handles.keys()
        or max(link.entities, default=0) >= link.next_id
    ):
        yield "esper's entities and ours disagree"
    for serial, handle in link.handles.items():
        table, row = handle._select()
        ours = {type(each) for each in link.entities[tied[serial]].values() if isinstance(each, Component)}
        if ours != table.components.keys() or (row is not None and serial not in table.tracked):
            yield f"esper and the tables disagree on the components of {handle!r}"
    members = {(kind, id) for id, held in link.entities.items() for kind in held}
    if members != {(kind, id) for kind, ids in link._members.items() for id in ids}:
        yield "esper's index of components is out of date"


def _within(values: np.ndarray, end: int) -> bool:
    return not values.size or bool(values.min() >= 0 and values.max() < end)
