"""The keyword `tweens`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ecs_sprites.ecs import Clock, Component, Option, PendingSpawn, Store
from ecs_sprites.plugins.hierarchy import PARENT, HierarchySystem
from ecs_sprites.plugins.lifetime import ENDS
from ecs_sprites.plugins.tweens.reading import TWEEN_SPEC, read_tweens
from ecs_sprites.plugins.tweens.system import RunningTweens
from ecs_sprites.plugins.tweens.targets import find_target
from ecs_sprites.spec import ListOf
from ecs_sprites.timebase import NEVER

TWEENS = Option("tweens", ListOf(TWEEN_SPEC, doc="Gradual changes of its numeric fields."))


class Tweens(Component):
    """Starts the tweens that an entity is spawned with."""

    _takes, _only_starts = (TWEENS,), True

    @classmethod
    def _prepare(cls, pending: PendingSpawn, values: Mapping[str, Any]) -> None:
        given, store = values.get("tweens"), pending.store
        if given is None:
            return
        TWEENS.spec.check(given, ("tweens",))
        left = ticks_left(store, pending.get(ENDS))
        kinds = [*pending.parts, *(pending.onto[0].components if pending.onto else ())]
        tweens = read_tweens(store, given, pending.count, left, lambda name: find_target(store, name, kinds))
        pending.note(cls, "tweens", given, any(tween.per_row for tween in tweens))
        pending.after.append(lambda table, rows: store.resource(RunningTweens).start(table, rows, tweens))
        if PARENT in pending.values:  # their first values are local ones
            pending.after.append(store.resource(HierarchySystem).place_rows)


def ticks_left(store: Store, ends: np.ndarray | None) -> np.ndarray | None:
    """How long rows have to live, if all of them have an end."""
    return None if ends is None or (ends == NEVER).any() else ends - store.resource(Clock).now
