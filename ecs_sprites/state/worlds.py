"""Saving and loading whole worlds. Systems and handlers are code, not state: they stay as they are."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable
from typing import Any

from ecs_sprites.ecs.component import Component
from ecs_sprites.ecs.handles import store_of
from ecs_sprites.ecs.pausing import one_moment
from ecs_sprites.ecs.plugin import USER_CODE
from ecs_sprites.ecs.schedule import System, system_name
from ecs_sprites.ecs.setup import Setup
from ecs_sprites.ecs.store import Store
from ecs_sprites.ecs.world import BaseWorld
from ecs_sprites.errors import (
    EcsSpritesError,
    InvalidValueError,
    LimitError,
    SaveError,
    UnknownNameError,
    suggest,
)
from ecs_sprites.state.archive import WORLD, Archive, ArchiveWriter, reading
from ecs_sprites.state.documents import Art, document_of, snapshot_of
from ecs_sprites.state.invariants import INTERRUPTED, require_sound
from ecs_sprites.state.matching import Matched, matched, refuse
from ecs_sprites.state.plain import Encoder
from ecs_sprites.state.snapshot import require_storable, restore, scratch_store


def save_world(world: BaseWorld, path: str | os.PathLike[str], version: int | str | None, art: bool) -> None:
    """`World.save`."""
    writer = ArchiveWriter(WORLD, version)
    with one_moment(store_of(world)):
        document = saved_form(world, writer, bool(art))
    writer.write(path, document)


def saved_form(
    world: BaseWorld,
    writer: ArchiveWriter,
    art: Art,
    earlier: Encoder | None = None,
    shared: dict[int, Any] | None = None,
) -> dict[str, Any]:
    """The document of `world`, once it has been read back whole.

    It may share objects with what `earlier` encoded, and `shared` has those as they were read back.
    """
    store = store_of(world)
    if store.interrupted:
        raise SaveError(f"{INTERRUPTED}, so it was not saved")
    require_storable(store, to_file=True)
    settings = {"size": world.size, "seed": store.seed, "step_rate": float(world.step_rate)}
    settings.update(background=world.background, title=str(world.title))
    encoder = Encoder(store, writer.put_array)
    if earlier is not None:
        encoder.follow(earlier)
    document = document_of(store, encoder, art)
    try:
        read_back = json.loads(json.dumps(document))
        snapshot, gone = snapshot_of(read_back, store, encoder.classes.values(), writer.get_array, shared)
        refuse(gone)
        require_sound(scratch_store(store, snapshot))
    except LimitError:
        raise
    except Exception as error:
        reason = error if isinstance(error, EcsSpritesError) else repr(error)
        raise SaveError(f"the world was not saved, as the file would not load: {reason}") from error
    setup = store.resource(Setup)
    setup.defined = setup.definitions()  # what is added from now on is state, which a load takes away
    return {"header": {"settings": settings, "code": user_code(store)}, **document}


def load_into(
    world: BaseWorld, path: str | os.PathLike[str], components: Iterable[type], keep: str | Iterable[str]
) -> None:
    """`World.load`."""
    kept, classes = checked_keep(store_of(world), keep), checked_classes(components)
    with reading(path):
        archive = Archive(path, WORLD)
    with one_moment(store_of(world)):
        with reading(path):
            state = state_for(world, archive.document, archive, classes, kept)
        state.apply(store_of(world))


def state_for(
    world: BaseWorld,
    document: dict[str, Any],
    archive: Archive,
    classes: list[type],
    keep: list[str],
    shared: dict[int, Any] | None = None,
    below: float | None = None,
) -> Matched:
    """The state of a saved world, for `world`. `shared` is as for `Decoder`, and `below` as for `Match`."""
    store, settings = store_of(world), document["header"]["settings"]
    if tuple(settings["size"]) != world.size or settings["step_rate"] != world.step_rate:
        raise SaveError("was saved with another size or step rate than this world has")
    held = dict.fromkeys(kind for entity in store.link.entities.values() for kind in entity)
    snapshot, gone = snapshot_of(
        document, store, [*held, *store.components.values(), *classes], archive.get_array, shared
    )
    return matched(store, snapshot, store.resource(Setup).definitions(complete=True), gone, keep, below)


def checked_keep(store: Store, keep: str | Iterable[str]) -> list[str]:
    """The names of the parts that a load is to leave alone."""
    kept = list(keep) if isinstance(keep, Iterable) and not isinstance(keep, str) else [keep]
    for key in kept:
        kinds = store.plugins.resources
        if not (isinstance(key, str) and key in kinds and kinds[key].may_keep):
            known = [name for name, kind in kinds.items() if kind.may_keep]
            raise UnknownNameError(f"cannot keep {key!r}{suggest(key, known)}", key=("keep",))
    return kept


def checked_classes(classes: Iterable[type]) -> list[type]:
    """The classes that a user has given."""
    classes = list(classes)
    for each in classes:
        if not isinstance(each, type):
            raise InvalidValueError(f"expected classes, got {each!r}", key=("components",))
    return classes


def user_code(store: Store) -> list[str]:
    """The user's systems and handlers, by name."""
    systems = [
        f"system {system_name(each)}" for each in store.link.processors if not isinstance(each, System)
    ]
    return [*systems, *(name for names in store.send(USER_CODE) for name in names)]


def open_world(
    kind: Callable[..., Any], path: str | os.PathLike[str], classes: Iterable[type]
) -> tuple[Any, list[str]]:
    """A new, checked world of class `kind` from a file, and the names of the code that the saved one ran."""
    classes = checked_classes(classes)
    with reading(path):
        archive = Archive(path, WORLD)
        header = archive.document["header"]
        if not archive.document.get("art", True):
            raise SaveError("was saved without its art; build the world, and then call its load")
        world = kind(**header["settings"])
        world.register(*(each for each in classes if issubclass(each, Component)))
        snapshot, gone = snapshot_of(archive.document, store_of(world), classes, archive.get_array)
        refuse(gone)
        store_of(world).use(*store_of(world).plugins.every())
        restore(store_of(world), snapshot)
        require_sound(store_of(world))
        return world, [str(name) for name in header["code"]]
