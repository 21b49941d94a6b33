"""Spawning a scene's entities. A key with a mistake is taken out, so that the other keys are checked too."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ecs_sprites.components import Animator, SpriteRef
from ecs_sprites.components.emitter import Emitter
from ecs_sprites.errors import EcsSpritesError, InvalidValueError, KeyPath, LimitError, UnknownNameError
from ecs_sprites.limiting import limits
from ecs_sprites.scene import parents
from ecs_sprites.scene.entries import Entry, Mistakes
from ecs_sprites.scene.schema import SPAWN_KEYS
from ecs_sprites.scene.varying import Varying
from ecs_sprites.storage.component import SPAWN_OPTIONS
from ecs_sprites.world import World
from ecs_sprites.world.templates import own_component, spawn_described

_LOOKS = [key for key, (kind, _) in SPAWN_OPTIONS.items() if kind in (SpriteRef, Animator)]
_NEEDED_BY = {
    "sprite": [*_LOOKS, "tweens"],
    "text": [*_LOOKS, "tweens", "font", "align"],
    "lifetime": ["tweens"],
    "parent": ["socket"],
    "count": ["static"],
}
"""For a key, those that cannot be judged without it."""
_AFTER_PARENT = ("parent", "socket", "emitter")
_TRIAL_COUNT = 10_000


@dataclass
class Names:
    """What entities may name."""

    declared: Mapping[str, Collection[str]]
    """Sprites, layers and fonts, by the key that names one."""
    broken: set[tuple[str, str]] = field(default_factory=set)
    """The keys and names of those whose own tables have mistakes."""
    map_failed: bool = False
    """Whether a map, which brings names of its own, is missing."""


class Spawner:
    """Spawns entries into `world`."""

    def __init__(self, world: World, names: Names, mistakes: Mistakes, skip_components: bool) -> None:
        self._world, self._names, self._mistakes = world, names, mistakes
        self._skip_components = skip_components
        self.skipped: dict[str, None] = {}
        self._entities: dict[str, tuple[Entry, KeyPath] | None] = dict.fromkeys(world)
        """Where each name was given; None for the objects of maps."""
        self._unplaced: set[str | None] = set()
        """The names of the children that wait for their parents."""
        self._nameless = False
        """Whether a mistake cost some entity its name."""
        self._known: dict[str, Collection[str]] = {
            "sprite": dict.fromkeys([*names.declared["sprite"], *world.sprites]),
            "layer": dict.fromkeys([*names.declared["layer"], *world.layers]),
        }

    def spawn_all(self, entries: list[Entry]) -> None:
        """Spawn `entries` in order."""
        self._check_total(entries)
        for entry in entries:
            self._claim_names(entry)
        self._check_parents(entries)
        waiting = []
        for entry in entries:
            self._check(entry)
            parent, later = entry.values.get("parent"), {}
            if parent is not None and (parent not in self._world or parent in self._unplaced):
                later = {key: entry.values.pop(key) for key in _AFTER_PARENT if key in entry.values}
                entry.values.setdefault("upright", False)  # which gives it an Attachment
                self._unplaced.add(entry.values.get("name"))
            spawned = self._spawn(entry)
            if later and spawned is not None:
                waiting.append((entry, spawned, later))
        self._attach(waiting)

    def try_template(self, entry: Entry) -> None:
        """Spawn a template that no entity has filled in, forgiving what one might have added."""
        values = {key: value for key, value in entry.values.items() if key not in ("parent", "socket")}
        if "emitter" in values:
            values["emitter"] = {k: v for k, v in values["emitter"].items() if k not in ("name", "prewarm")}
        entry = Entry(entry.source, entry.key, {"lifetime": 1, **values}, {"*"}, entry.origins)
        if _most(values.get("count", 0)) > _TRIAL_COUNT:
            entry.lose("count")
        self._check(entry)
        spawned = self._spawn(entry)
        if spawned is not None:
            spawned._despawn()

    def knows(self, entry: Entry, key: str) -> bool:
        """Whether the entity that `entry` names under `key` is one of the scene's; noted if it is not."""
        name = entry.values[key]
        if name not in self._entities and not (self._nameless or self._names.map_failed):
            self._mistakes.add_unknown(entry, (key,), "entity", name, self._entities)
        return name in self._entities

    def check_components(self, entry: Entry) -> None:
        """Take out of `entry` the components whose classes are not known."""
        kept = {}
        for name, values in entry.values.get("components", {}).items():
            try:
                own_component(self._world._store, name)
                kept[name] = values
            except EcsSpritesError as error:
                if self._skip_components and isinstance(error, UnknownNameError):
                    self.skipped[name] = None
                else:
                    error.key = ("components", name)
                    self._mistakes.add(entry, error)
        if "components" in entry.values:
            entry.values["components"] = kept

    def _check_total(self, entries: list[Entry]) -> None:
        """Refuse too many entities before any of them takes memory."""
        total, over = self._world.entity_count, False
        for entry in entries:
            total += _most(entry.values.get("count", 1))
            try:
                limits.check("entities", total, "entities")
            except LimitError as error:
                error.key = ("count",) if "count" in entry.values else ()
                self._mistakes.add(entry, error)
                over = True
                break
        for entry in entries if over else ():
            entry.lose("count")

    def _claim_names(self, entry: Entry) -> None:
        self._nameless |= "name" in entry.lost or "emitter" in entry.lost
        emitter = entry.values.get("emitter", {})
        for key, name in ((("name",), entry.values.get("name")), (("emitter", "name"), emitter.get("name"))):
            if name in self._entities:
                where = self._entities[name]
                place = "in a map" if where is None else f"at {where[0].place_of(where[1])}"
                message = f"there is already an entity called {name!r}, {place}"
                self._mistakes.add(entry, InvalidValueError(message, key=key))
                entry.lose(key[0])
            elif name is not None:
                self._entities[name] = entry, key

    def _check_parents(self, entries: list[Entry]) -> None:
        for entry in entries:
            if "parent" in entry.values and not self.knows(entry, "parent"):
                entry.lose("parent")
        children = {e.values["name"]: e for e in entries if "name" in e.values and "parent" in e.values}
        for ring in parents.cycles({name: entry.values["parent"] for name, entry in children.items()}):
            message = f"the parents form a cycle: {' > '.join([*ring[:20], ring[0]])}"
            self._mistakes.add(children[ring[0]], InvalidValueError(message, key=("parent",)))
            children[ring[0]].lose("parent")

    def _check(self, entry: Entry) -> None:
        self.check_components(entry)
        self._check_names(entry)
        self._check_members(entry)

    def _spawn(self, entry: Entry) -> Any:
        while True:
            self._drop_dependents(entry)
            try:
                return spawn_described(self._world, entry.values)
            except EcsSpritesError as error:
                key = error.key = _placed(error.key, entry)
                if key or not entry.lost:
                    self._mistakes.add(entry, error)
                if key[:1] == ("components",) and len(key) > 1:
                    others = {
                        name: each for name, each in entry.values["components"].items() if name != key[1]
                    }
                    entry.values["components"] = others
                elif key:
                    entry.lose(str(key[0]))
                else:
                    entry.lost.add("*")
                    return None

    def _check_names(self, entry: Entry) -> None:
        """Look up sprites, layers and fonts here, where the names of broken ones are known too."""
        tables: list[tuple[KeyPath, Any]] = [
            ((), entry.values),
            (("emitter",), entry.values.get("emitter", {})),
        ]
        for start, table in tables:
            for kind in ("sprite", "layer", "font"):
                for key, name in list(_strings(table.get(kind), (*start, kind))):
                    unknown = kind in self._known and name not in self._known[kind]
                    if unknown and not self._names.map_failed:
                        self._mistakes.add_unknown(entry, key, kind, name, self._known[kind])
                    hidden = self._mistakes.names_are_missing and name not in self._names.declared[kind]
                    if unknown or hidden or (kind, name) in self._names.broken:
                        entry.lose(str(key[0]))

    def _check_members(self, entry: Entry) -> None:
        count = entry.values.get("count")
        for key, value in list(entry.values.items()):
            spec = SPAWN_KEYS.get(key)
            members = spec.members(value) if isinstance(spec, Varying) and isinstance(value, list) else None
            if members not in (None, count):
                if not entry.lacks("count"):
                    message = f"this list has a value for each member of a group, so count must be {members}"
                    self._mistakes.add(entry, InvalidValueError(message, key=(key,)))
                entry.lose(key)

    def _drop_dependents(self, entry: Entry) -> None:
        if not entry.lost and "socket" not in entry.values:
            return
        for key, dependents in _NEEDED_BY.items():
            is_shown = key in ("sprite", "text") and entry.values.keys() & {"sprite", "text"}
            if entry.lacks(key) and not is_shown:
                entry.lose(*dependents)
        if "socket" in entry.values and self._is_flawed(entry.values.get("parent")):
            entry.lose("socket")

    def _is_flawed(self, name: str | None) -> bool:
        where = None if name is None else self._entities.get(name)
        return where is not None and where[0].lacks("sprite")

    def _attach(self, waiting: list[tuple[Entry, Any, dict[str, Any]]]) -> None:
        """Give children the keys that had to wait until their parents had been spawned."""
        for entry, child, later in waiting:
            if later["parent"] in self._world:
                socket = None if self._is_flawed(later["parent"]) else later.get("socket")
                with self._mistakes.noting(entry):
                    parents.link(self._world, child, later["parent"], socket)
        if waiting:
            parents.place_children(self._world)
        for entry, child, later in waiting:
            if "emitter" in later:  # only now is it known where prewarmed particles start
                with self._mistakes.noting(entry):
                    child.add(Emitter, settings=later["emitter"])


def _most(count: Any) -> int:
    """The largest number that a `count`, which may be random, can come to."""
    return max(count.get("choice", count.values())) if isinstance(count, dict) else count


def _strings(value: Any, key: KeyPath) -> Iterator[tuple[KeyPath, str]]:
    """The strings in a value, a list or a choice."""
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, list | dict):
        for part, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _strings(item, (*key, part))


def _placed(key: KeyPath, entry: Entry) -> KeyPath:
    """The key path of an error from `spawn`, as one of `entry`; empty if it has no such key."""
    if not key or key[0] in entry.values:
        return key
    for name, fields in entry.values.get("components", {}).items():
        if key[0] in fields:
            return ("components", name, *key)
    return ()
