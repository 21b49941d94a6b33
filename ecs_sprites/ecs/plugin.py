"""A capability, as the world, the scene loader and saving see it. None of them knows any in particular."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from ecs_sprites.ecs.component import Component, options_of
from ecs_sprites.ecs.resource import Resource
from ecs_sprites.ecs.schedule import phases_of
from ecs_sprites.errors import InvalidValueError, under_key
from ecs_sprites.spec import ListOf, Spec, String

if TYPE_CHECKING:
    from ecs_sprites.scene.building import Builder
    from ecs_sprites.scene.entries import Entry
    from ecs_sprites.scene.spawning import Spawner

T = TypeVar("T")

# Signals. A hook takes the store and then what is named here. A plugin may define signals of its own.
SPAWNING = "spawning"
"""The components of a new entity or group, each with its starting values; a hook may add to them."""
DESPAWNED = "despawned"
"""The uids of rows that have just gone."""
STEPPING = "stepping"
"""The `dt` that was asked for, and the world ticks that it is worth; a hook may refuse the step."""
CAPTURING = "capturing"
"""The state is about to be copied, hashed or saved."""
RESTORED = "restored"
"""The state has been replaced."""
FAULTS = "faults"
"""A hook yields a description of each of its invariants that is broken."""
RESUMING = "resuming"
"""A step is about to be taken after one that was interrupted."""
HASHING = "hashing"
"""A table's components, and its columns by field, less those that hold their default; a hook may set some."""
DEFINING = "defining"
"""A dict. The setup is over, and a hook may note there what it defined, for `MATCHING` hooks to keep."""
MATCHING = "matching"
"""A `state.matching.Match`. A save is being loaded, and a hook gives what it names this game's numbers."""
CHOOSING = "choosing"
"""The same `Match`, just before. A hook may add to what is saved, as the hooks of `MATCHING` will see it."""
LABELLING = "labelling"
"""A table. A hook may return a string, or one for each lone entity, by which to know what has no name."""
REPOINTED = "repointed"
"""Old uids and generations, each with the new. A load has found the setup's entities at those."""
MENTIONED = "mentioned"
"""A hook returns the uids that it may yet make handles of, although their entities may have gone."""
DESPAWNING = "despawning"
"""Uids that are about to go. A hook returns those of the entities that would go with them."""
REMOVING = "removing"
"""A group's table, and the component that it is about to lose; a hook may refuse that."""
OBJECTING = "objecting"
"""Whether it is for a file. A hook may return why the state cannot be stored now."""
USER_CODE = "user code"
"""A hook returns the names of the user's functions that it holds, which a saved world does not."""


@dataclass(frozen=True, eq=False, repr=False)
class Section:
    """A top-level key of scenes. ``load(builder, entries)`` adds what it holds to the world.

    A list of tables gives a list of entries, tables by name a dict of them, and plain keys one entry.
    """

    name: str
    spec: Spec
    load: Callable[[Builder, Any], None]
    after_entities: bool = False
    keyword: str = ""
    """The key by which entities name its tables. Those go to `resource`, which has a mapping `named`."""
    resource: Any = None
    built_in: tuple[str, ...] = ()
    """The names that need no table."""


class EntityRules:
    """What a plugin's keys need in a scene's entities, beyond being passed to `spawn`."""

    needs: tuple[tuple[str, type[Component]], ...] = ()
    """Keys, each with a component whose keys cannot be judged if a mistake has cost the entity that one."""
    stands_for: tuple[tuple[str, str], ...] = ()
    """Keys, each with a needed one that it can take the place of."""
    nested: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """Keys whose tables describe other entities, each with the keys that those cannot have."""

    def __init__(self, spawner: Spawner) -> None:
        self.spawner = spawner

    def begin(self, entries: list[Entry]) -> None:
        """Look at all entities, before any is spawned."""

    def adjust(self, entry: Entry) -> None:
        """Take out or put off keys, before each attempt to spawn `entry`."""

    def finish(self, waiting: list[tuple[Entry, Any]]) -> None:
        """Apply the keys that were put off, to the handles of their entries."""

    def for_trial(self, values: dict[str, Any]) -> dict[str, Any]:
        """The keys of a template that no entity uses, made fit to spawn alone."""
        return values


class EventKind(NamedTuple):
    """What sets one kind of event apart."""

    doc: str = ""
    named: bool = True
    """Whether its events may have a `name`."""
    fatal: bool = False
    """Whether it may be what despawns the entity, so that handlers must hear of one that has gone."""
    optional: bool = False
    """Whether a world has none until it asks."""
    source: type[Resource] | None = None
    """The `EventSource` that works them out when they are read; None if each is noted as it happens."""


class Plugin:
    """A capability: pass it to `World`, `load_scene`, `load_world` or `Director` in ``plugins=[...]``.

    `systems` has, for each `Phase`, functions of ``(world, dt)``. The fields of its `components` and
    `resources` are keys of scenes, can be tweened, and are in snapshots, hashes and saves. `events` names its
    kinds of event. `hooks` has a function for each signal, and `sections` and `rules` add to scenes.
    """

    def __init__(
        self,
        name: str,
        *,
        components: Iterable[type[Component]] = (),
        resources: Iterable[type[Resource]] = (),
        systems: Mapping[float, Iterable[Callable[..., object]]] | None = None,
        events: Iterable[str] | Mapping[str, EventKind] = (),
        hooks: Mapping[str, Callable[..., Any]] | None = None,
        sections: Iterable[Section] = (),
        rules: type[EntityRules] | None = None,
    ) -> None:
        if not (isinstance(name, str) and name):
            raise InvalidValueError(f"expected a name for the plugin, got {name!r}")
        self.name, self.hooks, self.sections, self.rules = name, dict(hooks or {}), tuple(sections), rules
        names = [events] if isinstance(events, str) else events
        kind = EventKind(fatal=True)
        self.events = dict(names) if isinstance(names, Mapping) else dict.fromkeys(names, kind)
        ListOf(String()).check(list(self.events), ("events",))
        self.components = _subclasses(components, Component, "components")
        self.resources = _subclasses(resources, Resource, "resources")
        with under_key("systems"):
            self.systems = phases_of({} if systems is None else systems)

    def __repr__(self) -> str:
        return f"<Plugin {self.name!r}>"


def _subclasses(given: Iterable[type[T]], base: type, key: str) -> tuple[type[T], ...]:
    kinds = tuple(given) if isinstance(given, Iterable) else (given,)
    for kind in kinds:
        if not (isinstance(kind, type) and issubclass(kind, base)):
            raise InvalidValueError(f"expected subclasses of es.{base.__name__}, got {kind!r}", key=(key,))
    return kinds


def keywords_of(kind: type[Component]) -> dict[str, Any]:
    """The declarations of a component that are keywords of `spawn`, by keyword."""
    return {each.keyword: each for each in options_of(kind).values() if getattr(each, "doc", "")}
