"""Actions compiled to flat tables, their playback, state machines and events."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ecs_sprites.ecs import (
    CAPTURING,
    FAULTS,
    HASHING,
    MATCHING,
    SPAWNING,
    STEPPING,
    Component,
    EntityRules,
    EventKind,
    Match,
    Phase,
    Plugin,
    Store,
    System,
    Table,
    values,
)
from ecs_sprites.errors import InvalidValueError
from ecs_sprites.kernels.tables import is_unused, touched
from ecs_sprites.plugins.animation.columns import DEADLINE, DESPAWN, DONE, FACE_VELOCITY, QUEUE, RATE, SLOT
from ecs_sprites.plugins.animation.component import Animator
from ecs_sprites.plugins.animation.event_log import KINDS, EventLog
from ecs_sprites.plugins.animation.machines import Machines
from ecs_sprites.plugins.animation.playback import Playback
from ecs_sprites.plugins.animation.tracks import Queues, Tracks
from ecs_sprites.plugins.motion import Motion
from ecs_sprites.stage.sprite import SPRITE_CHANGED, SpriteRef
from ecs_sprites.timebase import MAX_SPEED, MAX_TICKS, RATE_ONE, ticks_nearest


class AnimationSystem(System):
    """Moves the world's clock on by `dt`, and every animator with it."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._playback = store.resource(Playback)
        self._machines = store.resource(Machines)

    def check(self, ticks: int) -> None:
        """Refuse a step of `ticks` that 64 bits could not hold."""
        longest = ticks
        if ticks > MAX_TICKS // MAX_SPEED:
            for table in self.store.tables_with(Animator, SpriteRef):
                self._playback.sync([table])
                longest = max(longest, ticks * int(table.read(RATE).max()) // RATE_ONE)
        if self._playback.clock.now + longest > MAX_TICKS:
            raise InvalidValueError("this step would take the world's time past a century", key=("dt",))

    def process(self, dt: float) -> None:
        playback, ticks = self._playback, ticks_nearest(dt)
        self.check(ticks)
        playback.log.begin()
        playback.queues.prune()
        tables = self.store.tables_with(Animator, SpriteRef)
        playback.sync(tables)
        timers, machines, clock = playback.timers, self._machines.compiled(), playback.clock
        with_machines = () if machines is None else machines.run(timers, tables)
        clock.now += ticks
        clock.steps += 1
        timers.advance(tables, clock.now, playback.queues.pairs, with_machines)
        playback.log.add(timers.take_notes())


class FacingSystem(System):
    """Runs before solids take away a velocity, so that one who walks into a wall faces it."""

    def process(self, dt: float) -> None:
        if is_unused(FACE_VELOCITY) or not Tracks.of(self.store).any_directions:
            return
        timers = self.store.resource(Playback).timers
        for table in touched(self.store.tables_with(Animator, SpriteRef, Motion), FACE_VELOCITY):
            rows = None if table.uniform(FACE_VELOCITY) else table.read(FACE_VELOCITY).nonzero()[0]
            timers.face(table, rows, values(table, Motion.velocity, rows))


class FinishSystem(System):
    """Despawns what was to go when finished. It comes after the handlers, which hear of that first."""

    wakes_for = (Animator,)

    def process(self, dt: float) -> None:
        for table in () if is_unused(DESPAWN) else touched(self.store.tables_with(Animator), DESPAWN, DONE):
            table.compact()  # some may have gone with their parents
            self.store.despawn_rows(table, (table.read(DESPAWN) & table.read(DONE)).nonzero()[0])


def _give_animator(store: Store, parts: dict[type[Component], dict[str, Any]]) -> None:
    if SpriteRef in parts:
        parts.setdefault(Animator, {})


def _follow_sprite(store: Store, table: Table, rows: np.ndarray) -> None:
    if Animator in table.components:
        store.resource(Playback).follow_sprite(table, rows)


def _capture(store: Store) -> None:
    store.resource(Playback).sync(store.tables_with(Animator, SpriteRef))  # those that a step would


def _hash_queues(store: Store, components: Any, columns: dict[Any, np.ndarray]) -> None:
    if QUEUE in columns:
        columns[QUEUE] = store.resource(Queues).digests(columns[QUEUE])


def _match(store: Store, match: Match) -> None:
    from ecs_sprites.plugins.animation.matching import match_actions

    match_actions(store, match)


def _faults(store: Store) -> Iterator[str]:
    from ecs_sprites.plugins.animation.invariants import animation_faults

    return animation_faults(store)


class _AnimationRules(EntityRules):
    needs = (("sprite", Animator),)


PLUGIN = Plugin(
    "animation",
    components=(Animator,),
    resources=(Queues, EventLog),
    systems={
        Phase.STEERED - 1: [FacingSystem],
        Phase.ANIMATION: [AnimationSystem],
        Phase.EVENTS: [FinishSystem],
    },
    hooks={
        SPAWNING: _give_animator,
        SPRITE_CHANGED: _follow_sprite,
        STEPPING: lambda store, dt, ticks: store.resource(AnimationSystem).check(ticks),
        CAPTURING: _capture,
        HASHING: _hash_queues,
        MATCHING: _match,
        FAULTS: _faults,
    },
    events={kind: EventKind(source=EventLog) for kind in KINDS},
    rules=_AnimationRules,
)
