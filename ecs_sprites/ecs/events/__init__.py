"""Events and their handlers. Each plugin declares its own kinds."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ecs_sprites.ecs.events.reports import Reports, optional_kinds
from ecs_sprites.ecs.events.system import EventSystem, note_despawn
from ecs_sprites.ecs.plugin import (
    CAPTURING,
    DESPAWNED,
    MENTIONED,
    REPOINTED,
    RESTORED,
    USER_CODE,
    EventKind,
    Section,
)
from ecs_sprites.ecs.store import Store


def _capture(store: Store) -> None:
    subscriptions = store.resource(EventSystem).subscriptions
    subscriptions.captured = max(subscriptions.captured, store.next_uid)


def _handlers(store: Store) -> list[str]:
    handlers = [each.handler for each in store.resource(EventSystem).subscriptions]
    return [f"handler {getattr(each, '__name__', type(each).__name__)}" for each in handlers]


def _load(build: Any, entry: Any) -> None:
    build.store.resource(Reports).enable(kind for kind, wanted in entry.values.items() if wanted)


def events_section(kinds: Mapping[str, EventKind]) -> Section:
    """The part of a scene's ``events`` that asks for the optional ones among a plugin's `kinds`."""
    return Section("events", optional_kinds(kinds), _load)


HOOKS: dict[str, Any] = {
    DESPAWNED: note_despawn,
    CAPTURING: _capture,
    RESTORED: lambda store: store.resource(EventSystem).backlog.clear(),
    MENTIONED: lambda store: store.resource(EventSystem).mentioned(),
    REPOINTED: lambda store, moves: store.resource(EventSystem).subscriptions.move(moves),
    USER_CODE: _handlers,
}
