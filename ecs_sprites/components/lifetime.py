"""How long an entity lives."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ecs_sprites.animation.columns import NEVER
from ecs_sprites.storage.component import Component
from ecs_sprites.storage.draft import Draft
from ecs_sprites.storage.field import Field, read_only
from ecs_sprites.storage.resource import Clock
from ecs_sprites.timebase import MAX_TICKS, TICKS_PER_SECOND

ENDS = Field(np.int64, default=NEVER)
"""The world tick at which it is despawned."""


class Seconds(Field):
    """Checks spans of time, which are then kept as ticks."""

    def __init__(self, name: str, *, endless: bool = False) -> None:
        self.endless = endless
        super().__init__(np.float64)
        self.name = name

    def _numbers(self, value: Any) -> np.ndarray:
        seconds = super()._numbers(value)
        valid = (seconds >= 0) & ((seconds < MAX_TICKS / TICKS_PER_SECOND) | self.endless)
        if not valid.all():
            raise self._error(f"expected seconds from 0 to a century, got {seconds[~valid].flat[0]}")
        return seconds


def to_ticks(seconds: np.ndarray) -> np.ndarray:
    """Checked seconds as the nearest ticks, and no more than a century's."""
    ticks = np.minimum(seconds, MAX_TICKS / TICKS_PER_SECOND) * TICKS_PER_SECOND
    return np.asarray(np.rint(ticks), np.int64)


def _ends(seconds: np.ndarray, now: int) -> np.ndarray:
    return np.where(seconds < MAX_TICKS / TICKS_PER_SECOND, now + to_ticks(seconds), NEVER)


LIFETIME = Seconds("lifetime", endless=True)


class Lifetime(Component, _keywords={"lifetime": "remaining"}):
    """Despawns an entity in the step in which its time runs out."""

    _options = ("remaining",)
    _ends = ENDS

    @property
    def remaining(self) -> Any:
        """Seconds left; infinity for one that stays. Assign to start afresh."""
        if self._target is None:
            return self._values.get("remaining", np.inf)
        ends, now = self._target._copy(ENDS), self._target._store.resource(Clock).now
        seconds = np.where(ends == NEVER, np.inf, np.maximum(ends - now, 0) / TICKS_PER_SECOND)
        return read_only(seconds) if seconds.ndim else seconds.item()

    @remaining.setter
    def remaining(self, seconds: Any) -> None:
        if self._target is None:
            self._values["remaining"] = seconds
            return
        store, (table, row) = self._target._store, self._target._need(Lifetime)
        checked = LIFETIME._coerce(seconds, store, table.count if row is None else None)
        table.assign(ENDS, row, _ends(checked, store.resource(Clock).now))

    def _current_values(self) -> dict[str, Any]:
        return {"remaining": self.remaining}

    @classmethod
    def _draft(cls, draft: Draft, values: Mapping[str, Any]) -> None:
        if values.get("remaining") is not None:
            seconds = LIFETIME._coerce(values["remaining"], draft.store, draft.count)
            draft.note(cls, "remaining", values["remaining"], seconds.ndim > 0)
            draft.values[ENDS] = _ends(seconds, draft.store.resource(Clock).now)
