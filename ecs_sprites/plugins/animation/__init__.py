"""Actions compiled to flat tables, their playback, state machines and events."""

from __future__ import annotations

from typing import Any

import numpy as np

from ecs_sprites.ecs import (
    CAPTURING,
    DESPAWNED,
    FAULTS,
    HASHING,
    MATCHING,
    MENTIONED,
    REPOINTED,
    RESTORED,
    SPAWNING,
    STEPPING,
    USER_CODE,
    Component,
    EntityRules,
    Plugin,
    Section,
    Store,
    Table,
)
from ecs_sprites.plugins.animation.columns import DEADLINE, FACE_VELOCITY, QUEUE, RATE, SLOT
from ecs_sprites.plugins.animation.component import Animator
from ecs_sprites.plugins.animation.event_log import EventLog
from ecs_sprites.plugins.animation.events import Event, EventSystem, note_despawn
from ecs_sprites.plugins.animation.facing import Facing
from ecs_sprites.plugins.animation.invariants import animation_faults
from ecs_sprites.plugins.animation.matching import match_actions
from ecs_sprites.plugins.animation.playback import Playback
from ecs_sprites.plugins.animation.reports import EVENTS_SPEC, LOCATING, NONE, Reports
from ecs_sprites.plugins.animation.system import AnimationSystem
from ecs_sprites.plugins.animation.tracks import Queues, Tracks
from ecs_sprites.stage.sprite import SPRITE_CHANGED, SpriteRef


def _give_animator(store: Store, parts: dict[type[Component], dict[str, Any]]) -> None:
    if SpriteRef in parts:
        parts.setdefault(Animator, {})


def _follow_sprite(store: Store, table: Table, rows: np.ndarray) -> None:
    if Animator in table.components:
        store.resource(Playback).follow_sprite(table, rows)
        store.resource(Facing).refresh(table, rows)


def _capture(store: Store) -> None:
    subscriptions = store.resource(EventSystem).subscriptions
    subscriptions.captured = max(subscriptions.captured, store.next_serial)
    store.resource(Playback).sync(store.tables_with(Animator, SpriteRef))  # those that a step would


def _hash_queues(store: Store, components: Any, columns: dict[Any, np.ndarray]) -> None:
    if QUEUE in columns:
        columns[QUEUE] = store.resource(Queues).digests(columns[QUEUE])


def _handlers(store: Store) -> list[str]:
    handlers = [each.handler for each in store.resource(EventSystem).subscriptions]
    return [f"handler {getattr(each, '__name__', type(each).__name__)}" for each in handlers]


def _load_events(build: Any, entry: Any) -> None:
    build.store.resource(Reports).enable(kind for kind, wanted in entry.values.items() if wanted)


class _AnimationRules(EntityRules):
    needs = (("sprite", Animator),)


PLUGIN = Plugin(
    "animation",
    components=(Animator,),
    resources=(Queues, EventLog, Reports),
    systems=(AnimationSystem, EventSystem),
    hooks={
        SPAWNING: _give_animator,
        SPRITE_CHANGED: _follow_sprite,
        DESPAWNED: note_despawn,
        STEPPING: lambda store, dt, ticks: store.resource(AnimationSystem).check(ticks),
        CAPTURING: _capture,
        HASHING: _hash_queues,
        RESTORED: lambda store: store.resource(EventSystem).backlog.clear(),
        MATCHING: match_actions,
        MENTIONED: lambda store: store.resource(EventSystem).mentioned(),
        REPOINTED: lambda store, moves: store.resource(EventSystem).subscriptions.move(moves),
        FAULTS: animation_faults,
        USER_CODE: _handlers,
    },
    sections=(Section("events", EVENTS_SPEC, _load_events),),
    rules=_AnimationRules,
)
