"""Despawning on time."""

from __future__ import annotations

import ecs_sprites.kernels.emitters as kernel
from ecs_sprites.ecs import Clock, Phase, Reports, System
from ecs_sprites.plugins.lifetime.component import ENDS, Lifetime


class LifetimeSystem(System):
    """Despawns the entities whose `Lifetime` has run out. It runs once the clock has moved."""

    priority = Phase.EXPIRY
    wakes_for = (Lifetime,)

    def process(self, dt: float) -> None:
        tables = self.store.tables_with(Lifetime)
        if not tables:
            return
        now, reports = self.store.resource(Clock).now, self.store.resource(Reports)
        tables = kernel.with_due(tables, ENDS, now)
        for table in tables if reports.wanted("expired") else ():  # first, as a child goes with its parent
            rows = (table.read(ENDS) <= now).nonzero()[0]
            reports.note("expired", table, rows, table.read(ENDS, rows))
        for table in tables:
            self.store.despawn_rows(table, (table.read(ENDS) <= now).nonzero()[0])
