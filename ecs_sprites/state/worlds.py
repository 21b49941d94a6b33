"""Saving and loading whole worlds. Systems and handlers are code, not state: they stay as they are."""

import json
import os
from collections import ChainMap
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ecs_sprites.ecs.component import Component, column_named, fields_of
from ecs_sprites.ecs.field import Field, saved_name
from ecs_sprites.ecs.handles import store_of
from ecs_sprites.ecs.pausing import one_moment
from ecs_sprites.ecs.plugin import USER_CODE
from ecs_sprites.ecs.schedule import System, system_name
from ecs_sprites.ecs.setup import NAMES, Name, Setup, SetupRecord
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
from ecs_sprites.limiting import limits
from ecs_sprites.state.archive import WORLD, Archive, ArchiveWriter, reading
from ecs_sprites.state.invariants import INTERRUPTED, require_sound
from ecs_sprites.state.matching import Matched, matched, refuse
from ecs_sprites.state.migrations import migrate_states
from ecs_sprites.state.plain import Decoder, Encoder
from ecs_sprites.state.snapshot import (
    Snapshot,
    TableState,
    capture,
    check_resources,
    nowhere,
    require_storable,
    restore,
    scratch_store,
)

Art = bool | Mapping[str, Collection[str]]
"""Whether a save holds pixels; or by the keys of resources, the names of the art that it leaves out."""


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
    document = _document_of(store, encoder, art)
    try:
        read_back = json.loads(json.dumps(document))
        snapshot, gone = _snapshot_of(read_back, store, encoder.classes.values(), writer.get_array, shared)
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
    varying: frozenset[Name] | None = None,
) -> Matched:
    """The state of a saved world, for `world`. `shared` is as for `Decoder`, `varying` as for `Match`."""
    store, settings = store_of(world), document["header"]["settings"]
    if tuple(settings["size"]) != world.size or settings["step_rate"] != world.step_rate:
        raise SaveError("was saved with another size or step rate than this world has")
    held = dict.fromkeys(kind for entity in store.link.entities.values() for kind in entity)
    classes = [*held, *store.components.values(), *classes]
    snapshot, gone = _snapshot_of(document, store, classes, archive.get_array, shared)
    return matched(store, snapshot, store.resource(Setup).definitions(complete=True), gone, keep, varying)


def new_names(world: BaseWorld, document: dict[str, Any]) -> frozenset[Name]:
    """What the setup of `world` has made, and no setup in the history of the saved `document` did."""
    setup, had = store_of(world).resource(Setup), map(tuple, document["had"])
    own = setup.record().keys | setup.definitions(complete=True)[NAMES]
    return own.difference(had, _setup_from(*document["setup"]).keys)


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
    systems = [f"system {system_name(x)}" for x in store.link.processors if not isinstance(x, System)]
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
        snapshot, gone = _snapshot_of(archive.document, store_of(world), classes, archive.get_array)
        refuse(gone)
        store_of(world).use(*store_of(world).plugins.every())
        restore(store_of(world), snapshot)
        require_sound(store_of(world))
        return world, [str(name) for name in header["code"]]


def _document_of(store: Store, encoder: Encoder, art: Art) -> dict[str, Any]:
    """The state of `store`."""
    state, resources = capture(store, borrow=True), {}
    for key, each in state._resources.items():
        resource = store.resource(store.plugins.resources[key])
        if isinstance(art, Mapping):
            kept = resource.without(each, art[key]) if key in art else each
        else:
            kept = each if art else resource.without_art(each)
        if kept is not None:
            resources[key] = encoder.data(resource.to_plain(kept), key)
    setup = state._setup or store.resource(Setup).record()
    return {
        "art": art is True,
        "tables": [encoder.data(_table_data(table, encoder), "a group") for table in state._tables],
        "names": state._names,
        "next_serial": state._next_uid,
        "lineage": state._generations,
        "setup": [setup.run, setup.end, setup.whole, setup.spawned],
        "had": store.resource(Setup).history(setup),
        "resources": resources,
        "esper": [
            [id, uid, [[encoder.class_name(kind), encoder.component(each)] for kind, each in plain.items()]]
            for id, uid, plain in state._esper
        ],
        "next_id": state._next_id,
        "dying": state._dying,
        "parts": encoder.parts,
        "attributes": encoder.attributes(),
    }


def _snapshot_of(
    document: dict[str, Any],
    like: Store,
    classes: Iterable[type],
    get_array: Callable[..., np.ndarray],
    shared: dict[int, Any] | None = None,
) -> tuple[Snapshot, list[str]]:
    """The state, with its own numbers; and the classes and fields that are gone, which are left out of it."""
    owner, kinds = nowhere(like.row_type, like.rows_type), like.plugins.resources
    parts, attributes = document.get("parts", ()), document.get("attributes", {})
    decoder = Decoder(owner, classes, get_array, parts, attributes, shared)
    decoder.classes = ChainMap(decoder.classes, like.plugins.components)  # type: ignore[arg-type]
    found = (_table_from(decoder.decode(table), decoder) for table in document["tables"])
    tables = [table for table in found if table is not None]
    limits.check("entities", sum(len(table.uids) for table in tables), "entities")
    check_resources(like, document["resources"])
    resources = {key: decoder.decode(value) for key, value in document["resources"].items()}
    migrate_states(document, resources)
    scratch = scratch_store(like)
    snapshot = Snapshot(
        tables,
        {name: int(uid) for name, uid in document["names"].items()},
        int(document["next_serial"]),
        tuple((int(first), int(generation)) for first, generation in document["lineage"]),
        {key: scratch.resource(kinds[key]).from_plain(each) for key, each in resources.items()},
        [
            (int(id), uid, {decoder.class_named(kind): decoder.decode(each) for kind, each in plain})
            for id, uid, plain in document["esper"]
        ],
        int(document["next_id"]),
        [int(id) for id in document.get("dying", ())],
        None,
        owner,
    )
    setup = _setup_from(*document["setup"]) if "setup" in document else _guessed_setup(like, snapshot)
    setup.had = frozenset(tuple(map(str, each)) for each in document["had"]) if "had" in document else None
    return replace(snapshot, _setup=setup), list(decoder.gone)


def _setup_from(run: int, end: int, whole: bool, spawned: list[Any]) -> SetupRecord:
    part = [[kind(each[at]) for each in spawned] for at, kind in ((0, int), (2, int), (3, str))]
    names = {int(uid): str(name) for uid, name, _, _ in spawned if name is not None}
    return SetupRecord(int(run), int(end), [part], names, bool(whole))


def _guessed_setup(like: Store, snapshot: Snapshot) -> SetupRecord:
    """Format 1 has only those of the setup's entities that were still alive."""
    end = min((first for first, number in snapshot._generations if number), default=snapshot._next_uid)
    return SetupRecord.of(scratch_store(like, snapshot), -1, end, whole=False)


def _table_data(table: TableState, encoder: Encoder) -> dict[str, Any]:
    fields = (field for kind in table.components for field in fields_of(kind).values())
    return {
        "components": [encoder.class_name(kind) for kind in table.components],
        "serial": table.uid,
        "static": table.static,
        "template": table.template,
        "serials": table.uids,
        "values": {saved_name(field): values for field, values in table.values.items()},
        "defaults": {saved_name(field): field.default for field in fields if field not in table.values},
    }


def _table_from(data: dict[str, Any], decoder: Decoder) -> TableState | None:
    uid = None if data["serial"] is None else int(data["serial"])
    uids = data["serials"].astype(np.int64, casting="equiv", copy=False)
    if uid is None and not len(uids) and not decoder.classes.keys() >= set(data["components"]):
        return None
    kinds = {name: kind for name in data["components"] if (kind := decoder.class_named(name)) is not None}
    for name in [name for name, kind in kinds.items() if not issubclass(kind, Component)]:
        decoder.lose(f"{kinds.pop(name).__name__} as a subclass of Component")
    values: dict[Field, np.ndarray] = {}
    for key, array in (*data.get("defaults", {}).items(), *data["values"].items()):
        owner, _, name = key.partition(".")
        field = column_named(kinds[owner], name) if owner in kinds else None
        fitted = None if field is None else _fitted(array, field, len(uids))
        if field is not None and fitted is not None:
            if key in data["values"] or fitted.tobytes() != field.default.tobytes():
                values[field] = fitted
        elif owner in kinds and key in data["values"] and len(uids):
            form = "" if field is None else f" as {array.dtype} of shape {array.shape}"
            decoder.lose(f"the field {key}{form}")
    template = {name: dict(options) for name, options in data["template"].items()}
    return TableState(tuple(kinds.values()), uid, bool(data["static"]), template, uids, values)


def _fitted(array: np.ndarray, field: Field, count: int) -> np.ndarray | None:
    """Saved values in the dtype that their field has now, unless that would change them."""
    if array.shape not in (field.shape, (count, *field.shape)) or array.dtype.kind not in "biuf":
        return None
    with np.errstate(all="ignore"):
        values = array.astype(field.dtype, copy=False)
    return values if np.can_cast(array.dtype, field.dtype) or np.array_equal(values, array, True) else None
