"""Shows each step the presses and releases that came before it."""

from __future__ import annotations

from ecs_sprites.components.input import InputState
from ecs_sprites.storage.store import Store
from ecs_sprites.systems.base import System


class InputSystem(System):
    """Runs first, so that all the systems of a step see the same input."""

    priority = 1000

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._state = store.resource(InputState)

    def process(self, dt: float) -> None:
        if self._state.busy:
            self._state.latch()
