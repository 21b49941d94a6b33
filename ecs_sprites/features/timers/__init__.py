"""Timers, which are data and so are saved, and hit-stop."""

from __future__ import annotations

from ecs_sprites.core.feature import STEPPING, Feature, Section
from ecs_sprites.core.resource import Clock
from ecs_sprites.core.store import Store
from ecs_sprites.features.timers.commands import TIMER_SPEC, TimerStarter, start
from ecs_sprites.features.timers.system import TimerSystem
from ecs_sprites.scene.building import Builder
from ecs_sprites.scene.entries import Entry
from ecs_sprites.spec import ListOf
from ecs_sprites.timebase import ticks_nearest


def _load(build: Builder, entries: list[Entry]) -> None:
    for entry in entries:
        if not entry.lost:
            with build.mistakes.noting(entry):
                start(build.store, None, True, **entry.values)


def _thaw(store: Store, dt: float | None, ticks: int) -> None:
    clock = store.resource(Clock)
    if clock.frozen:
        clock.frozen = max(clock.frozen - ticks_nearest(1 / store.step_rate if dt is None else dt), 0)


FEATURE = Feature(
    components=(TimerStarter,),
    resources=(TimerSystem,),
    systems=(TimerSystem,),
    hooks={STEPPING: _thaw},
    sections=(
        Section("timers", ListOf(TIMER_SPEC, doc="Timers of the world's."), _load, after_entities=True),
    ),
)
