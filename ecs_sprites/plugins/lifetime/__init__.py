"""Despawning on time."""

from __future__ import annotations

from ecs_sprites.ecs import EventKind, Plugin, events_section
from ecs_sprites.plugins.lifetime.component import ENDS, LIFETIME, Lifetime
from ecs_sprites.plugins.lifetime.system import LifetimeSystem

_EVENTS = {"expired": EventKind("An event when a lifetime runs out.", named=False, fatal=True, optional=True)}
PLUGIN = Plugin(
    "lifetime",
    components=(Lifetime,),
    systems=(LifetimeSystem,),
    events=_EVENTS,
    sections=(events_section(_EVENTS),),
)
