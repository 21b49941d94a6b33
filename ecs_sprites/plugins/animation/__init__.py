"""Actions compiled to flat tables, their playback, state machines and events."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from ecs_sprites.ecs import (
    CAPTURING,
    FAULTS,
    HASHING,
    MATCHING,
    SPAWNING,
    STEPPING,
    Component,
    EntityRules,
    EventKind,
    Match,
    Phase,
    Plugin,
    Store,
    Table,
)
from ecs_sprites.plugins.animation.columns import DEADLINE, DONE, FACE_VELOCITY, QUEUE, RATE, SLOT
from ecs_sprites.plugins.animation.component import Animator
from ecs_sprites.plugins.animation.event_log import KINDS, EventLog
from ecs_sprites.plugins.animation.playback import Playback
from ecs_sprites.plugins.animation.system import AnimationSystem, FacingSystem, FinishSystem
from ecs_sprites.plugins.animation.tracks import Queues, Tracks
from ecs_sprites.stage.sprite import SPRITE_CHANGED, SpriteRef


def _give_animator(store: Store, parts: dict[type[Component], dict[str, Any]]) -> None:
    if SpriteRef in parts:
        parts.setdefault(Animator, {})


def _follow_sprite(store: Store, table: Table, rows: np.ndarray) -> None:
    if Animator in table.components:
        store.resource(Playback).follow_sprite(table, rows)


def _capture(store: Store) -> None:
    store.resource(Playback).sync(store.tables_with(Animator, SpriteRef))  # those that a step would


def _hash_queues(store: Store, components: Any, columns: dict[Any, np.ndarray]) -> None:
    if QUEUE in columns:
        columns[QUEUE] = store.resource(Queues).digests(columns[QUEUE])


def _match(store: Store, match: Match) -> None:
    from ecs_sprites.plugins.animation.matching import match_actions

    match_actions(store, match)


def _faults(store: Store) -> Iterator[str]:
    from ecs_sprites.plugins.animation.invariants import animation_faults

    return animation_faults(store)


class _AnimationRules(EntityRules):
    needs = (("sprite", Animator),)


PLUGIN = Plugin(
    "animation",
    components=(Animator,),
    resources=(Queues, EventLog),
    systems={
        Phase.STEERED - 1: [FacingSystem],
        Phase.ANIMATION: [AnimationSystem],
        Phase.EVENTS: [FinishSystem],
    },
    hooks={
        SPAWNING: _give_animator,
        SPRITE_CHANGED: _follow_sprite,
        STEPPING: lambda store, dt, ticks: store.resource(AnimationSystem).check(ticks),
        CAPTURING: _capture,
        HASHING: _hash_queues,
        MATCHING: _match,
        FAULTS: _faults,
    },
    events={kind: EventKind(source=EventLog) for kind in KINDS},
    rules=_AnimationRules,
)
