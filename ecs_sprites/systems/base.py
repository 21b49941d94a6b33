"""What the built-in systems share."""

from __future__ import annotations

import esper

from ecs_sprites.storage.store import Store


class System(esper.Processor):
    """A built-in system. Higher priorities run first; users' systems have 0 unless they say otherwise."""

    def __init__(self, store: Store) -> None:
        self.store = store
