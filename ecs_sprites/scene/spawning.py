"""Spawning a scene's entities. A key with a mistake is taken out, so that the other keys are checked too."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ecs_sprites.ecs.handles import remove
from ecs_sprites.ecs.plugin import keywords_of
from ecs_sprites.ecs.store import Store
from ecs_sprites.ecs.templates import own_component, spawn_described
from ecs_sprites.ecs.varying import Varying
from ecs_sprites.errors import EcsSpritesError, InvalidValueError, KeyPath, LimitError, UnknownNameError
from ecs_sprites.limiting import limits
from ecs_sprites.scene.entries import Entry

if TYPE_CHECKING:
    from ecs_sprites.scene.building import Builder

_TRIAL_COUNT = 10_000


class Spawner:
    """Spawns entries into `store`."""

    def __init__(self, build: Builder, store: Store, skip_components: bool) -> None:
        self._build, self.store, self.mistakes = build, store, build.mistakes
        self._skip_components, self.declared = skip_components, build.declared
        self.skipped: dict[str, None] = {}
        self._rules = [each.rules(self) for each in build.plugins if each.rules]
        self._nested = [key for rules in self._rules for key, _ in rules.nested]
        self._entities: dict[str, tuple[Entry, KeyPath] | None] = {}
        """Where each name was given; None for those that a section brought."""
        self._nameless = False
        """Whether a mistake cost some entity its name."""
        self._known = {
            each.keyword: dict.fromkeys(
                [*each.built_in, *build.declared[each.keyword], *store.resource(each.resource).named]
            )
            for each in build.sections
            if each.keyword
        }

    def spawn_all(self, entries: list[Entry]) -> None:
        """Spawn `entries` in order."""
        self._entities = dict.fromkeys(self.store.uid_named)
        self._check_total(entries)
        for entry in entries:
            self._claim_names(entry)
        for rules in self._rules:
            rules.begin(entries)
        spawned = [(entry, self._spawn(entry)) for entry in entries]
        for rules in self._rules:
            rules.finish([(entry, handle) for entry, handle in spawned if entry.later and handle is not None])

    def try_template(self, entry: Entry) -> None:
        """Spawn a template that no entity has filled in, forgiving what one might have added."""
        values = dict(entry.values)
        for rules in self._rules:
            values = rules.for_trial(values)
        entry = Entry(entry.source, entry.key, values, {"*"}, entry.origins)
        if _most(values.get("count", 0)) > _TRIAL_COUNT:
            entry.lose("count")
        if (spawned := self._spawn(entry)) is not None:
            remove(spawned)

    def entry_named(self, name: str | None) -> Entry | None:
        """The entry that gave that name."""
        where = None if name is None else self._entities.get(name)
        return where and where[0]

    def knows(self, entry: Entry, key: str, name: str = "") -> bool:
        """Whether the entity that `entry` names under `key` is one of the scene's; noted if it is not."""
        name = name or entry.values[key]
        if name not in self._entities and not (self._nameless or self._build.is_incomplete):
            self.mistakes.add_unknown(entry, (key,), "entity", name, self._entities)
        return name in self._entities

    def check_components(self, entry: Entry) -> None:
        """Take out of `entry` the components whose classes are not known."""
        kept = {}
        for name, values in entry.values.get("components", {}).items():
            try:
                own_component(self.store, name)
                kept[name] = values
            except EcsSpritesError as error:
                if self._skip_components and isinstance(error, UnknownNameError):
                    self.skipped[name] = None
                else:
                    error.key = ("components", name)
                    self.mistakes.add(entry, error)
        if "components" in entry.values:
            entry.values["components"] = kept

    def _check_total(self, entries: list[Entry]) -> None:
        """Refuse too many entities before any of them takes memory."""
        total = self.store.entity_count()
        for entry in entries:
            total += _most(entry.values.get("count", 1))
            try:
                limits.check("entities", total, "entities")
            except LimitError as error:
                error.key = ("count",) if "count" in entry.values else ()
                self.mistakes.add(entry, error)
                for each in entries:
                    each.lose("count")
                return

    def _claim_names(self, entry: Entry) -> None:
        self._nameless |= not entry.lost.isdisjoint(("name", *self._nested))
        for start, table in self._tables(entry):
            key, name = (*start, "name"), table.get("name")
            if name in self._entities:
                where = self._entities[name]
                place = "in a map" if where is None else f"at {where[0].place_of(where[1])}"
                message = f"there is already an entity called {name!r}, {place}"
                self.mistakes.add(entry, InvalidValueError(message, key=key))
                entry.lose(str(key[0]))
            elif name is not None:
                self._entities[name] = entry, key

    def _tables(self, entry: Entry) -> list[tuple[KeyPath, Any]]:
        return [((), entry.values), *(((key,), entry.values.get(key, {})) for key in self._nested)]

    def _spawn(self, entry: Entry) -> Any:
        self.check_components(entry)
        self._check_names(entry)
        self._check_members(entry)
        while True:
            self._drop_dependents(entry)
            for rules in self._rules:
                rules.adjust(entry)
            try:
                return spawn_described(self.store, entry.values)
            except EcsSpritesError as error:
                key = error.key = _placed(error.key, entry)
                if key or not entry.lost:
                    self.mistakes.add(entry, error)
                if key[:1] == ("components",) and len(key) > 1:
                    components = entry.values["components"].items()
                    entry.values["components"] = {name: each for name, each in components if name != key[1]}
                elif key:
                    entry.lose(str(key[0]))
                else:
                    entry.lost.add("*")
                    return None

    def _check_names(self, entry: Entry) -> None:
        """Look up the tables that it names here, where the names of broken ones are known too."""
        for start, table in self._tables(entry):
            for kind in self._known:
                for key, name in list(_strings(table.get(kind), (*start, kind))):
                    unknown = name not in self._known[kind]
                    if unknown and not self._build.is_incomplete:
                        self.mistakes.add_unknown(entry, key, kind, name, self._known[kind])
                    hidden = self.mistakes.names_are_missing and name not in self._build.declared[kind]
                    if unknown or hidden or (kind, name) in self._build.broken:
                        entry.lose(str(key[0]))

    def _check_members(self, entry: Entry) -> None:
        count, keywords = entry.values.get("count"), self.store.plugins.keywords
        for key, value in list(entry.values.items()):
            spec = keywords[key].declared.spec if key in keywords else None
            members = spec.members(value) if isinstance(spec, Varying) and isinstance(value, list) else None
            if members not in (None, count):
                if not entry.lacks("count"):
                    message = f"this list has a value for each member of a group, so count must be {members}"
                    self.mistakes.add(entry, InvalidValueError(message, key=(key,)))
                entry.lose(key)

    def _drop_dependents(self, entry: Entry) -> None:
        if entry.lacks("count"):
            entry.lose("static")
        stand_ins = [pair for rules in self._rules for pair in rules.stands_for] if entry.lost else []
        for needed, kind in (pair for rules in self._rules for pair in rules.needs if entry.lost):
            keys = [needed, *(key for key, like in stand_ins if like == needed)]
            if any(map(entry.lacks, keys)) and entry.values.keys().isdisjoint(keys):
                entry.lose(*keywords_of(kind))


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
