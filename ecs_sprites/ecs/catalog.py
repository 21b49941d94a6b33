"""The plugins that a world can use, indexed. A built-in one is imported only when a name of its is needed."""

from __future__ import annotations

import importlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple, TypeVar

from ecs_sprites.ecs.component import HOMES, Component
from ecs_sprites.ecs.plugin import Plugin, keywords_of
from ecs_sprites.ecs.resource import USERS, Resource
from ecs_sprites.errors import InvalidValueError, UsageError

T = TypeVar("T")
Index = Mapping[str, Mapping[str, Iterable[str]]]
"""For each built-in plugin, the names in each of its `contents`."""
_STAGE = ("transform", "sprite", "camera", "display")
_GIVEN: ContextVar[tuple[Plugin, ...]] = ContextVar("plugins", default=())


class Keyword(NamedTuple):
    """A keyword of `spawn`: the component that takes it, its name there, and its `Declared` or `Option`."""

    component: type[Component]
    option: str
    declared: Any


def contents(plugin: Plugin) -> dict[str, dict[str, Any]]:
    """All that a scene, a save or a call may ask a plugin for, by name."""
    keywords = {
        keyword: Keyword(kind, declared.name.lstrip("_"), declared)
        for kind in plugin.components
        for keyword, declared in keywords_of(kind).items()
    }
    return {
        "components": {kind._qualified: kind for kind in plugin.components},
        "keywords": keywords,
        "resources": {kind.state_key: kind for kind in plugin.resources},
        "events": plugin.events,
        "sections": {key: each for each in plugin.sections for key in (each.name, each.keyword) if key},
    }


@contextmanager
def giving(plugins: Iterable[Plugin]) -> Iterator[None]:
    """Each world that the block makes has `plugins`, as those of a director's scenes must."""
    token = _GIVEN.set(tuple(plugins))
    try:
        yield
    finally:
        _GIVEN.reset(token)


class _Listing(Mapping[str, T]):
    """One of the `contents` of all plugins. Its keys cost nothing, and a value imports its plugin."""

    def __init__(self, plugins: Plugins) -> None:
        self._plugins, self.owners, self.loaded = plugins, dict[str, str](), dict[str, T]()

    def __getitem__(self, key: str) -> T:
        if key not in self.loaded:
            self._plugins.named(self.owners[key])
        return self.loaded[key]

    def __contains__(self, key: object) -> bool:
        return key in self.owners

    def __iter__(self) -> Iterator[str]:
        return iter(list(self.owners))

    def __len__(self) -> int:
        return len(self.owners)


class Plugins:
    """The built-in plugins `names`, and then those `added`. That is the order of hooks, systems and sections.

    A world uses `always` from the start, and each other one from when it first meets a class of that one's.
    """

    def __init__(
        self, names: Iterable[str], index: Index, always: Iterable[Plugin], added: Iterable[Plugin] = ()
    ) -> None:
        self._built_in = (list(names), index, list(always))
        self.added = list(added)
        self.always = [*self._built_in[2], *self.added]
        self.ranks = {name: rank for rank, name in enumerate(self._built_in[0])}
        self.components: _Listing[type[Component]] = _Listing(self)
        self.keywords: _Listing[Keyword] = _Listing(self)
        self.resources: _Listing[type[Resource]] = _Listing(self)
        self.events: _Listing[Any] = _Listing(self)
        self.sections: _Listing[Any] = _Listing(self)
        self.repeats: dict[str, Any] = {}
        """Of the plugins so far, the keywords with which a spawn can reuse an earlier one's checks."""
        self.places: dict[type, tuple[int, int]] = {}
        """Their components, in the order of starting values."""
        self._loaded: dict[str, Plugin] = {}
        self._owners: dict[type, Plugin] = {}
        for name in self.ranks:
            for part, keys in index.get(name, {}).items():
                getattr(self, part).owners.update(dict.fromkeys(keys, name))
        for plugin in self._built_in[2]:
            self._add(plugin)
        for name in self.ranks.keys() - index.keys():  # a new one, which is not yet in the index
            self.named(name)
        for plugin in self.added:
            self._add_users(plugin)

    def plus(self, added: Iterable[Plugin]) -> Plugins:
        """These built-in ones, with a game's own."""
        given = [*_GIVEN.get(), *(added if isinstance(added, Iterable) else [added])]
        if wrong := [each for each in given if not isinstance(each, Plugin)]:
            raise InvalidValueError(f"expected a list of es.Plugin, got {wrong[0]!r}", key=("plugins",))
        return Plugins(*self._built_in, dict.fromkeys(given)) if given else self

    def rank_of(self, plugin: Plugin) -> int:
        """Its place in the order."""
        return self.ranks[self._key(plugin)]

    def named(self, name: str) -> Plugin:
        """The plugin of that name, which is imported if need be."""
        if name not in self._loaded:
            self._add(importlib.import_module(HOMES[name not in _STAGE] + name).PLUGIN)
        return self._loaded[name]

    def every(self) -> list[Plugin]:
        """All of them, in order. It imports them all."""
        return [self.named(name) for name in self.ranks]

    def for_keys(self, keys: set[str]) -> list[Plugin]:
        """Those, in order, that a scene with these keys needs."""
        names = self.ranks.keys() - self._built_in[1].keys() | set(map(self._key, self.always))
        for name, parts in self._built_in[1].items():
            if not keys.isdisjoint((*parts.get("keywords", ()), *parts.get("sections", ()))):
                names.add(name)
        return [self.named(name) for name in self.ranks if name in names]

    def owner_of(self, kind: type) -> Plugin | None:
        """The plugin that lists a class, or in whose folder it is."""
        if kind not in self._owners and kind.__module__.startswith(HOMES):
            self._owners[kind] = self.named(kind.__module__.split(".")[2])
        return self._owners.get(kind)

    def _key(self, plugin: Plugin) -> str:
        """A game's own may have the name of a built-in one."""
        return USERS + plugin.name if plugin in self.added else plugin.name

    def _add(self, plugin: Plugin) -> None:
        found = contents(plugin)
        for part, each in found.items():
            getattr(self, part).loaded.update(each)
            getattr(self, part).owners.update(dict.fromkeys(each, plugin.name))
        for place, kind in enumerate(plugin.components):
            self.places[kind] = (self.rank_of(plugin), place)
        for keyword, (kind, option, declared) in found["keywords"].items():
            if option in kind._repeats:
                self.repeats[keyword] = option if getattr(declared, "owner", None) is None else declared
        self._owners.update(dict.fromkeys((*plugin.components, *plugin.resources), plugin))
        self._loaded[self._key(plugin)] = plugin

    def _add_users(self, plugin: Plugin) -> None:
        """No two plugins may have one name, keyword or class."""
        if self._key(plugin) in self.ranks:
            raise UsageError(f"there is already a plugin called {plugin.name!r}", key=("plugins",))
        for part, found in contents(plugin).items():
            for key in found.keys() & getattr(self, part).owners.keys():
                other, name = getattr(self, part).owners[key], key.rpartition(":")[2]
                message = f"{other!r} and {plugin.name!r} both have {name} among their {part}"
                raise UsageError(message, key=("plugins",))
        self.ranks[self._key(plugin)] = len(self.ranks)
        self._add(plugin)
