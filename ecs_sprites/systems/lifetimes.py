"""Despawning on time."""

from __future__ import annotations

from ecs_sprites.components.lifetime import ENDS, Lifetime
from ecs_sprites.storage.resource import Clock
from ecs_sprites.systems.base import System


class LifetimeSystem(System):
    """Despawns the entities whose `Lifetime` has run out. It runs once the clock has moved."""

    priority = -350

    def process(self, dt: float) -> None:
        for table in self.store.tables_with(Lifetime):
            if not table.untouched(ENDS):
                over = table.read(ENDS) <= self.store.resource(Clock).now
                self.store.despawn_rows(table, over.nonzero()[0])
