"""Despawning on time."""

from __future__ import annotations

from ecs_sprites.core.resource import Clock
from ecs_sprites.core.schedule import Phase, System
from ecs_sprites.features.lifetime.component import ENDS, Lifetime


class LifetimeSystem(System):
    """Despawns the entities whose `Lifetime` has run out. It runs once the clock has moved."""

    priority = Phase.EXPIRY

    def process(self, dt: float) -> None:
        for table in self.store.tables_with(Lifetime):
            if not table.untouched(ENDS):
                over = table.read(ENDS) <= self.store.resource(Clock).now
                self.store.despawn_rows(table, over.nonzero()[0])
