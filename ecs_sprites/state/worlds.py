"""Saving and loading whole worlds. Systems and handlers are code, not state: they stay as they are."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any

from ecs_sprites.core.component import Component
from ecs_sprites.core.feature import USER_CODE
from ecs_sprites.core.handles import store_of
from ecs_sprites.core.schedule import System, system_name
from ecs_sprites.core.store import Store
from ecs_sprites.core.world import BaseWorld
from ecs_sprites.errors import InvalidValueError, SaveError
from ecs_sprites.state.archive import SavedWorld, reading, write_archive
from ecs_sprites.state.invariants import broken_invariants
from ecs_sprites.state.snapshot import restore


def save_world(world: BaseWorld, path: str | os.PathLike[str]) -> None:
    """`World.save`."""
    store = store_of(world)
    settings = {"size": world.size, "seed": store.seed, "step_rate": float(world.step_rate)}
    settings.update(background=world.background, title=str(world.title))
    write_archive(path, store, {"settings": settings, "code": user_code(store)})


def load_into(world: BaseWorld, path: str | os.PathLike[str], components: Iterable[type]) -> None:
    """`World.load`."""
    store = store_of(world)
    held = (kind for entity in store.link.entities.values() for kind in entity)
    saved, _ = open_world(type(world), path, [*dict.fromkeys(held), *store.components.values(), *components])
    if saved.size != world.size or saved.step_rate != world.step_rate:
        raise SaveError("was saved with another size or step rate than this world has", file=os.fspath(path))
    restore(store, saved.snapshot())
    saved.close()


def user_code(store: Store) -> list[str]:
    """The user's systems and handlers, by name."""
    systems = [
        f"system {system_name(each)}" for each in store.link.processors if not isinstance(each, System)
    ]
    return [*systems, *(name for names in store.send(USER_CODE) for name in names)]


def open_world(kind: Any, path: str | os.PathLike[str], classes: Iterable[type]) -> tuple[Any, list[str]]:
    """A new, checked world of class `kind` from a file, and the names of the code that the saved one ran."""

    classes = list(classes)
    for each in classes:
        if not isinstance(each, type):
            raise InvalidValueError(f"expected classes, got {each!r}", key=("components",))
    with reading(path):
        archive = SavedWorld(path)
        world = kind(**archive.header["settings"])
        world.register(*(each for each in classes if issubclass(each, Component)))
        world.restore(archive.snapshot(store_of(world), classes))
        for fault in broken_invariants(store_of(world)):
            raise SaveError(f"the saved world is damaged: {fault}")
        return world, [str(name) for name in archive.header["code"]]
