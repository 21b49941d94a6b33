"""The part of `World` that copies and stores its state."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any

from ecs_sprites.errors import InvalidValueError, SaveError
from ecs_sprites.state.snapshot import Snapshot, capture, restore
from ecs_sprites.storage.component import Component
from ecs_sprites.systems.base import System
from ecs_sprites.systems.events import EventSystem
from ecs_sprites.world.core import WorldCore, system_name


class StatePart(WorldCore):
    """Snapshots, hashes and saved worlds. Systems and handlers are code, not state: they stay as they are."""

    def snapshot(self) -> Snapshot:
        """A copy of all entities and components, the clock, the random state, the camera and the rest."""
        return capture(self._store)

    def restore(self, snapshot: Snapshot) -> None:
        """Go back to `snapshot`. Handles to what it holds work again; those to later entities stay dead."""
        if not isinstance(snapshot, Snapshot):
            raise InvalidValueError(f"expected what snapshot() returned, got {snapshot!r}")
        restore(self._store, snapshot)
        self._systems[EventSystem].backlog.clear()

    def state_hash(self) -> str:
        """A hexadecimal digest of the state, the same in any process for the same scene, seed and calls."""
        from ecs_sprites.state.hashing import state_hash

        return state_hash(self._store)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the state and the sprites to one file, for `load_world` or `load`."""
        from ecs_sprites.state.archive import write_archive

        settings = {"size": self.size, "seed": self._store.seed, "step_rate": float(self.step_rate)}
        settings.update(background=self.background, title=str(self.title))
        write_archive(path, self._store, {"settings": settings, "code": self._code()})

    def load(self, path: str | os.PathLike[str], components: Iterable[type] = ()) -> None:
        """Take the state of a saved world that had the same sprites, keeping this one's systems and handlers.

        `components` are the user's classes that the file holds, beyond those that this world has now.
        """
        held = (kind for entity in self._store.link.entities.values() for kind in entity)
        saved, _ = open_world(
            type(self), path, [*dict.fromkeys(held), *self._store.components.values(), *components]
        )
        if saved.size != self.size or saved.step_rate != self.step_rate:
            raise SaveError(
                "was saved with another size or step rate than this world has", file=os.fspath(path)
            )
        self.restore(saved.snapshot())
        saved.close()

    def _code(self) -> list[str]:
        """The user's systems and handlers, by name."""
        systems = [system_name(each) for each in self._store.link.processors if not isinstance(each, System)]
        handlers = [each.handler for each in self._systems[EventSystem].subscriptions]
        return [
            *(f"system {name}" for name in systems),
            *(f"handler {getattr(each, '__name__', type(each).__name__)}" for each in handlers),
        ]


def open_world(kind: Any, path: str | os.PathLike[str], classes: Iterable[type]) -> tuple[Any, list[str]]:
    """A new, checked world of class `kind` from a file, and the names of the code that the saved one ran."""
    from ecs_sprites.state.archive import Archive, reading
    from ecs_sprites.state.invariants import broken_invariants

    classes = list(classes)
    for each in classes:
        if not isinstance(each, type):
            raise InvalidValueError(f"expected classes, got {each!r}", key=("components",))
    with reading(path):
        archive = Archive(path)
        world = kind(**archive.header["settings"])
        world.register(*(each for each in classes if issubclass(each, Component)))
        world.restore(archive.snapshot(world._store, classes))
        for fault in broken_invariants(world._store):
            raise SaveError(f"the saved world is damaged: {fault}")
        return world, [str(name) for name in archive.header["code"]]
