"""The part of `World` that gives out events."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ecs_sprites.animation.event_log import EventLog
from ecs_sprites.errors import InvalidValueError, UnknownNameError
from ecs_sprites.systems.events import Event, Events, EventSystem, Subscription
from ecs_sprites.world.core import WorldCore
from ecs_sprites.world.entities import Entity, Group


class EventsPart(WorldCore):
    """Animation events, as a list and through handlers."""

    _events: Events | None = None

    @property
    def events(self) -> Sequence[Event]:
        """The last step's events in time order, ties in spawn order. Calls between steps join the next."""
        records = self._store.resource(EventLog).last
        if self._events is None or self._events._records is not records:
            self._events = Events(self._store, records)
        return self._events

    def _events_of(self, entity: Entity) -> Sequence[Event]:
        records = self._store.resource(EventLog).last
        return Events(self._store, records, lambda found: found.serials == entity._serial)

    def on(
        self,
        kind: str,
        handler: Callable[[Event], Any] | None = None,
        *,
        name: str | None = None,
        action: str | None = None,
        target: Entity | Group | None = None,
    ) -> Any:
        """Call ``handler(event)`` at the end of each step for events of `kind`; or decorate one.

        `name` (of a marker), `action` and `target` narrow it. A handler may play, spawn and despawn.
        """
        self._store.resource(EventLog).check(kind, name, action)
        if target is not None and not (isinstance(target, Entity | Group) and target._store is self._store):
            raise InvalidValueError(
                f"expected an Entity or Group of this world, got {target!r}", key=("target",)
            )
        if handler is None:
            return lambda function: self.on(kind, function, name=name, action=action, target=target)
        if not callable(handler):
            raise InvalidValueError(f"expected a function, got {handler!r}; give a marker's name as name=")
        self._systems[EventSystem].subscriptions.append(Subscription(handler, kind, name, action, target))
        return handler

    def off(self, handler: Callable[[Event], Any]) -> None:
        """Stop calling `handler`, for every kind that it was given for."""
        system = self._systems[EventSystem]
        found = [each for each in system.subscriptions if each.handler == handler]
        if not found:
            raise UnknownNameError(f"{handler!r} is not one of this world's handlers")
        for subscription in found:
            subscription.active = False
        system.subscriptions = [each for each in system.subscriptions if each.active]

    def forward_events(self, enabled: bool = True) -> None:
        """Also send each event to ``esper.dispatch_event(event.kind, event)`` in this world's context."""
        self._systems[EventSystem].forwarding = enabled
