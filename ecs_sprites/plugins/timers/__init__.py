"""Timers, which are data and so are saved."""

from __future__ import annotations

from ecs_sprites.ecs import Builder, Entry, EventKind, Phase, Plugin, Section
from ecs_sprites.plugins.timers.commands import TIMER_SPEC, TimerStarter, cancel, start, time_left
from ecs_sprites.plugins.timers.system import DUE, GROUP, NAME, UID, TimerSystem
from ecs_sprites.spec import ListOf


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
