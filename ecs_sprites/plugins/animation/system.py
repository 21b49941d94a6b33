"""The clock, state machines and frame timers."""

from __future__ import annotations

from ecs_sprites.ecs import Store, System, values
from ecs_sprites.errors import InvalidValueError
from ecs_sprites.kernels.tables import is_unused, touched
from ecs_sprites.plugins.animation.columns import DESPAWN, DONE, FACE_VELOCITY, RATE
from ecs_sprites.plugins.animation.component import Animator
from ecs_sprites.plugins.animation.machines import Machines
from ecs_sprites.plugins.animation.playback import Playback
from ecs_sprites.plugins.animation.tracks import Tracks
from ecs_sprites.plugins.motion import Motion
from ecs_sprites.stage.sprite import SpriteRef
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
