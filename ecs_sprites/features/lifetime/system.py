"""Despawning on time."""

from __future__ import annotations

from ecs_sprites.core.resource import Clock
from ecs_sprites.core.schedule import Phase, System
from ecs_sprites.features.animation.reports import Reports
from ecs_sprites.features.lifetime.component import ENDS, Lifetime


class LifetimeSystem(System):
    """Despawns the entities whose `Lifetime` has run out. It runs once the clock has moved."""

    priority = Phase.EXPIRY

    def process(self, dt: float) -> None:
        tables = self.store.tables_with(Lifetime)
        if tables and (reports := self.store.resource(Reports)).wanted("expired"):
            for table in tables:  # all of them first, as a child that is due too goes with its parent
                rows = (table.read(ENDS) <= self.store.resource(Clock).now).nonzero()[0]
                reports.note("expired", table, rows, table.read(ENDS, rows))
        for table in tables:
            if not table.untouched(ENDS):
                table.compact()
                rows = (table.read(ENDS) <= self.store.resource(Clock).now).nonzero()[0]
                if len(rows):
                    self.store.despawn_rows(table, rows)
