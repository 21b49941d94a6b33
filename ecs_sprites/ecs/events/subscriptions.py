"""Handlers, filed by what they want, so that an event costs no more for those that want others."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ecs_sprites.ecs.handles import Handle, Row, exists, generation_of, uid_of
from ecs_sprites.ecs.store import Store

Topic = tuple[str, str | None, str | None]
"""A kind of event; and a name and an action, or None for any."""
_ANYONE = -2
_FEW = 8


@dataclass(eq=False, slots=True)
class Subscription:
    """A handler, and the events that it wants. Handlers are called in the order of their `number`."""

    handler: Callable[[Any], Any]
    topic: Topic
    is_entity: bool
    uid: int
    """Of its target."""
    generation: int
    number: int
    active: bool = True


class Audience:
    """The subscriptions to one topic, by the uid of their target."""

    def __init__(self) -> None:
        self.entities: dict[int, dict[Subscription, None]] = {}
        self.groups: dict[int, dict[Subscription, None]] = {}
        """Those with no target are here too."""
        self.members: np.ndarray | None = None
        """The sorted uids in those groups, worked out once in a step."""

    def shelf(self, subscription: Subscription) -> dict[Any, dict[Subscription, None]]:
        """Where it is filed."""
        return self.entities if subscription.is_entity else self.groups

    def mask(self, store: Store, uids: np.ndarray, group: int | None) -> Any:
        """Which of `uids` someone may want. `group` is theirs, if that is known."""
        if _ANYONE in self.groups or group in self.groups:
            return True
        mask = np.zeros(len(uids), bool)
        if len(self.entities) > _FEW:
            mask = np.fromiter(map(self.entities.__contains__, uids.tolist()), bool, len(uids))
        else:
            for uid in self.entities:
                mask |= uids == uid
        if self.groups and group is None:
            if self.members is None:
                tables = [store.groups[uid] for uid in self.groups.keys() & store.groups.keys()]
                parts = [table.uids[: table.count] for table in tables]
                self.members = parts[0] if len(parts) == 1 else np.sort(np.concatenate([[-1], *parts]))
            if len(self.members):
                mask |= self.members.take(self.members.searchsorted(uids), mode="clip") == uids
        return mask


class Subscriptions:
    """All of one world's."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.by_topic: dict[Topic, Audience] = {}
        self.count = 0
        """How many there have been."""
        self.captured = 0
        """Entities with a lower uid may be in a snapshot, and so may come back."""
        self._by_handler: dict[Any, dict[Subscription, None]] = {}
        self._gone: list[Subscription] = []
        self._has_dropped = False

    def __iter__(self) -> Iterator[Subscription]:
        """Those that can still be called, oldest first."""
        every = self.every()
        living = (each for each in every if each.uid == _ANYONE or exists(self._store.handle(each.uid)))
        return iter(sorted(living, key=lambda each: each.number))

    def add(self, handler: Callable[[Any], Any], topic: Topic, target: Handle | None) -> None:
        """Subscribe `handler`."""
        uid, generation = (_ANYONE, 0) if target is None else (uid_of(target), generation_of(target))
        self.file(Subscription(handler, topic, isinstance(target, Row), uid, generation, self.count))

    def file(self, subscription: Subscription) -> None:
        """Take in a subscription that has its number."""
        self.count = max(self.count, subscription.number + 1)
        shelf = self.by_topic.setdefault(subscription.topic, Audience()).shelf(subscription)
        shelf.setdefault(subscription.uid, {})[subscription] = None
        self._by_handler.setdefault(_key(subscription.handler), {})[subscription] = None

    def every(self) -> list[Subscription]:
        """Also those whose target may yet be restored."""
        return [each for alike in self._by_handler.values() for each in alike]

    def move(self, moves: dict[tuple[int, int], tuple[int, int]]) -> None:
        """Follow the targets that a load has given another uid and generation."""
        self.captured = max(self.captured, self._store.next_uid)
        for each in self.every():
            if (place := moves.get((each.uid, each.generation))) is not None:
                self._drop(each)
                self.file(replace(each, uid=place[0], generation=place[1], active=True))

    def remove(self, handler: Callable[[Any], Any]) -> bool:
        """End every subscription of `handler`, and say whether it can have had any."""
        found = [each for each in self._by_handler.get(_key(handler), ()) if each.handler == handler]
        for subscription in found:
            self._drop(subscription)
        return bool(found) or self._has_dropped

    def audiences(self, kind: str, name: str | None, action: str | None) -> list[Audience]:
        """Those that an event of that kind, name and action goes to."""
        topics = {(kind, name, action), (kind, name, None), (kind, None, action), (kind, None, None)}
        return [self.by_topic[topic] for topic in topics if topic in self.by_topic]

    def matching(self, topic: Topic, entity: Row | None, group: int | None) -> list[Subscription]:
        """Those that want an event of `entity`, which is or was in `group`, oldest first."""
        found: list[Subscription] = []
        for audience in self.audiences(*topic):
            found += audience.groups.get(_ANYONE, ())
            if entity is not None:
                generation = generation_of(entity)
                found += [s for s in audience.entities.get(uid_of(entity), ()) if s.generation == generation]
            if group in audience.groups:
                generation = self._store.generation_of(group)
                found += [s for s in audience.groups[group] if s.generation == generation]
        return sorted(found, key=lambda each: each.number) if len(found) > 1 else found

    def note_despawn(self, uids: np.ndarray) -> None:
        """Let go of the subscriptions of entities that have gone, unless those can be restored or loaded."""
        for (kind, _, _), audience in list(self.by_topic.items()):
            if len(audience.entities) > _FEW or len(uids) <= _FEW:
                gone: Any = filter(audience.entities.__contains__, uids.tolist())
            else:
                gone = [uid for uid in audience.entities if uid in uids]
            lost = [s for uid in gone if uid >= self.captured for s in audience.entities[uid] if s.generation]
            if self._store.plugins.events[kind].fatal:
                self._gone += lost  # they have yet to hear of it
            else:
                self._forget(lost)

    def sweep(self) -> None:
        """Let go of those that were kept to hear of their target's end."""
        self._forget([each for each in self._gone if each.uid >= self.captured])
        self._gone = []

    def _forget(self, subscriptions: list[Subscription]) -> None:
        for each in subscriptions:
            if each.active:
                self._drop(each)
                self._has_dropped = True

    def _drop(self, subscription: Subscription) -> None:
        subscription.active = False
        audience = self.by_topic[subscription.topic]
        shelves = (audience.shelf(subscription), self._by_handler)
        for shelf, key in zip(shelves, (subscription.uid, _key(subscription.handler)), strict=True):
            del shelf[key][subscription]
            if not shelf[key]:
                del shelf[key]
        if not (audience.entities or audience.groups):
            del self.by_topic[subscription.topic]


def _key(handler: Any) -> int | None:
    try:
        return hash(handler)
    except TypeError:
        return None
