"""What a game made before its first step, and which of a saved world's entities its handles stand for.

Uids that are given out then are in generation 0, so a handle from one run works on a save from another. That
is right only while both runs spawn the same things. Where they differ, the saved entities move to a
generation of their own, and the handles are pointed at those that have their names.
"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ecs_sprites.ecs.handles import Handle
from ecs_sprites.ecs.plugin import DEFINING, LABELLING, REPOINTED
from ecs_sprites.ecs.resource import Resource
from ecs_sprites.ecs.store import Generations, Store

Identity = tuple[int, int]
"""A uid and a generation."""
Name = tuple[str, ...]
"""Something that a setup made, such as ``("menus", "pause")``."""
LONE = -1
NAMES, COMPLETE = "names", "complete"
"""Keys of the definitions: the `Name` of each thing but entities, and whether a load is sure to use them."""


class Spawned(NamedTuple):
    """A lone entity or a group."""

    uid: int
    name: str | None
    members: int
    """`LONE` for an entity."""
    label: str
    """What tells it from others that have no name, such as its sprite."""

    @property
    def key(self) -> Name:
        """Its name, or else the kind of nameless thing that it is."""
        if self.name is not None:
            return "entities", self.name
        return "nameless" if self.members == LONE else "nameless groups", self.label


class SetupRecord:
    """What one run of a game spawned before its first step: the uids below `end`."""

    def __init__(self, run: int, end: int, parts: list[Any], names: Mapping[int, str], whole: bool) -> None:
        """`parts` are uids, members and labels, as arrays or lists. `whole` is false if some have gone."""
        self.run, self.end, self.whole = run, end, whole
        self._parts, self._names = parts, names
        self.had: frozenset[Name] | None = frozenset()
        """What else the setups in its history made; None for a save from before that was noted."""

    @cached_property
    def keys(self) -> frozenset[Name]:
        """The keys of what it spawned."""
        return frozenset(each.key for each in self.spawned)

    @classmethod
    def of(cls, store: Store, run: int, end: int, *, whole: bool = True) -> SetupRecord:
        """That of what `store` has now. It leaves the work for each entity until it is needed."""
        parts = []
        for table in store.tables:
            count, labels = table.compact(), [x for x in store.send(LABELLING, table) if x is not None]
            uids = table.uids[:count] if table.uid is None else [table.uid]
            parts.append((uids, LONE if table.uid is None else count, labels[0] if labels else ""))
        return cls(run, end, parts, dict(store.name_of), whole)

    @cached_property
    def spawned(self) -> list[Spawned]:
        """In spawn order."""
        found: list[Spawned] = []
        for part in self._parts:
            uids, members, labels = (np.broadcast_to(each, len(part[0])).tolist() for each in part)
            found += map(Spawned, uids, map(self._names.get, uids), members, labels)
        return sorted((each for each in found if each.uid < self.end), key=lambda each: each.uid)

    @cached_property
    def generation(self) -> int:
        """The generation of its entities in a world whose own setup was another."""
        import hashlib  # which takes 4 ms, and only a load needs it

        return int.from_bytes(hashlib.sha256(repr((self.end, self.spawned)).encode()).digest()[:6])

    def by_key(self) -> dict[Any, Spawned]:
        """Each by its name; or with none, by its label and its place among as many with that label."""
        nameless = [(each.members == LONE, each.label) for each in self.spawned if each.name is None]
        totals, seen = Counter(nameless), Counter[Any]()
        found: dict[Any, Spawned] = {}
        for each in self.spawned:
            key = (each.members == LONE, each.label)
            seen[key] += each.name is None
            found[(*key, seen[key], totals[key]) if each.name is None else (key[0], each.name)] = each
        return found

    def is_start_of(self, other: SetupRecord) -> bool:
        """Whether `other` spawned all of this too, though it may then have removed some and added more."""
        own = {each.uid: each for each in self.spawned}
        return self.end <= other.end and all(
            each.uid in own and own[each.uid].name == each.name and own[each.uid].members >= each.members
            for each in other.spawned
            if each.uid < self.end
        )

    def is_repeated_by(self, other: SetupRecord) -> bool:
        """Whether each uid means in `other` what it does here. A sprite may have been drawn at random."""
        own = {each.uid: each for each in self.spawned}
        pairs = [(own[each.uid], each) for each in other.spawned if each.uid in own]
        has_more = other.whole and len(pairs) != len(own)
        if self.end != other.end or len(pairs) != len(other.spawned) or has_more:
            return False
        if any(a.name != b.name or (a.members == LONE) != (b.members == LONE) for a, b in pairs):
            return False
        ours, theirs = ([pair[side].label for pair in pairs if pair[0].name is None] for side in (0, 1))
        return ours == theirs or Counter(ours) != Counter(theirs)


class Pairing:
    """How a state, which began with the setup `other`, fits a world whose setup was `own`."""

    def __init__(
        self,
        own: SetupRecord,
        other: SetupRecord,
        named: Callable[[str, bool], int | None],
        generation_of: Callable[[int], int],
    ) -> None:
        """``named(name, is_lone)`` finds a uid in the state, and `generation_of` its generation there."""
        self.record = own if own.run == other.run and own.end > other.end else other
        self.uids: dict[int, int] = {}
        """For the world's uids that have another in the state, or another generation, the state's."""
        self._differing, self._other = range(0), other
        self._is_own = own.run == other.run
        if self._is_own:
            return
        if own.is_repeated_by(other):
            self.record = own
            return
        ours, theirs = own.by_key(), other.by_key()
        first = [each.uid for each in (*ours.values(), *theirs.values())]
        agreed = {each.uid for key, each in ours.items() if key in theirs and theirs[key][:3] == each[:3]}
        self._differing = range(min(own.end, other.end, *(set(first) - agreed)), own.end)
        for key, each in ours.items():
            if each.uid in self._differing:
                uid = theirs[key].uid if key in theirs else None
                if uid is not None and generation_of(uid) not in (0, other.generation):
                    uid = None  # a restore took it back, and another entity has had its uid since
                if uid is None and each.name is not None:
                    uid = named(each.name, each.members == LONE)
                if uid is not None:
                    self.uids[each.uid] = uid

    def find(self, uid: int) -> int | None:
        """The uid in the state of one of the world's setup."""
        return self.uids.get(uid) if uid in self._differing else uid

    def generation(self, uid: int, generation: int) -> int:
        """The generation, in the world, of an entity of the state."""
        if self._is_own or (generation and generation != self._other.generation):
            return generation
        # One that has moved is set apart as well, or its old handles would be those of another in the world.
        return self._other.generation if self._differing and uid >= self._differing.start else 0

    def generations(self, generations: Generations, store: Store) -> Generations:
        """The state's, as the world is to have it."""
        if self._is_own:
            return generations
        pairs: list[tuple[int, int]] = []
        for first in sorted({first for first, _ in generations} | {self._differing.start}):
            generation = self.generation(first, store.generation_of(first, generations))
            if not pairs or pairs[-1][1] != generation:
                pairs.append((first, generation))
        return tuple(pairs)


class Setup(Resource):
    """This world's own setup, which ends at its first step or restore, and that of its present state."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.own: SetupRecord | None = None
        self.of_state: SetupRecord | None = None
        self.handles: dict[int, Handle] = {}
        """By the uid that each was given."""
        self.moved: dict[int, Identity] = {}
        """Where those point now that point elsewhere."""
        self.defined: dict[str, Any] | None = None
        self.scene: str | None = None
        """The name, with no folder, of the scene file that made the world."""
        self.originals: dict[int, dict[type, Any]] = {}
        """The plain components of those entities that a load has had to add."""
        self._run = int.from_bytes(os.urandom(6))

    def record(self) -> SetupRecord:
        """This world's own; so far, if it is under way."""
        return self.own or SetupRecord.of(self.store, self._run, self.store.next_uid)

    def definitions(self, *, complete: bool = False) -> dict[str, Any]:
        """What the plugins' `DEFINING` hooks noted at its end or at an earlier save; or else note now."""
        if self.defined is not None:
            return self.defined
        found: dict[str, Any] = {COMPLETE: complete}
        self.store.send(DEFINING, found)
        found[NAMES] |= self.store.removed_in_setup
        return found

    def history(self, state: SetupRecord) -> list[Name]:
        """For a save: all that this setup and those before it made, less what `state` lists."""
        return sorted({*(state.had or ()), *self.record().keys, *self.definitions()[NAMES]} - state.keys)

    def end(self) -> None:
        """End it, if it is under way."""
        if self.own is None:
            self.handles, self.defined = dict(self.store.link.handles), self.definitions()
            self.own = self.of_state = self.record()

    def point(self, moved: dict[int, Identity]) -> None:
        """Point its handles at other entities, or back. The store's rows and generations are already new."""
        store, before, self.moved = self.store, self.moved, moved
        moves = {before.get(n, (n, 0)): moved.get(n, (n, 0)) for n in before.keys() | moved.keys()}
        if all(old == new for old, new in moves.items()):
            return
        handles = {id(each): each for each in (*store.link.handles.values(), *self.handles.values())}
        store.link.handles.clear()
        for handle in handles.values():
            if (place := moves.get((handle._uid, handle._generation))) is not None:
                type(handle).__init__(handle, store, *place)
            if store.generation_of(handle._uid) == handle._generation:
                store.link.handles[handle._uid] = handle
        store.send(REPOINTED, moves)
