"""A group of particles' options, with all that is the same for every particle worked out once."""

import operator
from collections.abc import Mapping
from typing import Any

import numpy as np

from ecs_sprites.ecs import Clock, PendingSpawn, Store, Table, qualified_name
from ecs_sprites.errors import UsageError
from ecs_sprites.plugins.animation import DEADLINE, Animator
from ecs_sprites.plugins.lifetime import ENDS, Lifetime
from ecs_sprites.plugins.motion import Motion
from ecs_sprites.plugins.tweens import Tween, Tweens, read_tweens
from ecs_sprites.stage.sprite import SpriteRef
from ecs_sprites.stage.transform import Transform
from ecs_sprites.timebase import NEVER

_USUAL = {Transform, Motion, Lifetime, SpriteRef, Animator}
_APART = ((Transform,), (Motion,), (Lifetime,), (SpriteRef, Animator))
"""Those whose starting values depend on no others'."""


class ParticleRecipe:
    """It holds for as long as it `fits` its table."""

    def __init__(self, store: Store, table: Table) -> None:
        for kind in (Transform, Motion, Lifetime):
            if kind not in table.components:
                raise UsageError(
                    f"{store.handle(table.uid or 0)!r} holds particles, which need {kind.__name__}"
                )
        self._store, self._table, self._clock = store, table, store.resource(Clock)
        self._sources = [*table.components, *table.template.values()]
        self._parts = {
            kind: table.template.get(qualified_name(kind), {}) for kind in table.components_of(None)
        }
        self._given: Any = self._parts.pop(Tweens, {}).get("tweens")
        self._tweens: list[Tween] | None = None if self._given else []
        self._values: dict[Any, Any] = {}
        for kinds in _APART if self._parts.keys() <= _USUAL else ():
            parts: Any = {kind: self._parts[kind] for kind in kinds if kind in self._parts}
            if not any(isinstance(value, Mapping) for each in parts.values() for value in each.values()):
                pending = PendingSpawn(store, parts, None, static=table.static)
                if not pending.after:
                    self._values.update(pending.values)
                    self._parts = {kind: each for kind, each in self._parts.items() if kind not in parts}
        ticks = {field: int(self._values.get(field, NEVER)) for field in (DEADLINE, ENDS)}
        self._waits = {field: tick - self._clock.now for field, tick in ticks.items() if tick != NEVER}

    def fits(self) -> bool:
        """Whether the group's components and options are still the same."""
        sources = [*self._table.components, *self._table.template.values()]
        return len(sources) == len(self._sources) and all(map(operator.is_, sources, self._sources))

    def add(self, count: int) -> None:
        """Add so many particles, with no tweens yet, as if they were born now."""
        for field, wait in self._waits.items():
            self._values[field] = np.array(self._clock.now + wait, np.int64)
        if self._parts:
            self._store.grow(self._table, self._parts, count, self._values)
        else:
            self._store.add_members(self._table, self._values, count)

    def tweens(self, lives: np.ndarray) -> list[Tween]:
        """The tweens of particles that have so many ticks to live."""
        if self._tweens is not None:
            return [each.lasting(lives) if each.fills_life else each for each in self._tweens]
        tweens = read_tweens(self._store, self._given, len(lives), lives)
        varies = (isinstance(x, Mapping) or key == "phase" for keys in self._given for key, x in keys.items())
        if not any(varies) and not any(each.per_row for each in tweens):
            self._tweens = list(tweens)
        return tweens
