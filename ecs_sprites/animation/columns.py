"""The columns that the animator works on. `SpriteRef` and `Animator` own them."""

from __future__ import annotations

from typing import Any

import numpy as np

from ecs_sprites.animation.library import Library
from ecs_sprites.errors import UsageError, under_key
from ecs_sprites.storage.field import Field
from ecs_sprites.storage.store import Store
from ecs_sprites.timebase import MAX_SPEED, RATE_ONE

NEVER = np.iinfo(np.int64).max


class _SpriteField(Field):
    def _parse(self, value: Any, store: Store | None) -> Any:
        if store is None:
            raise UsageError("a sprite's name needs a world")
        library = store.resource(Library)
        with under_key("sprite"):
            if not isinstance(value, list | tuple | np.ndarray):
                return np.int32(library.id_of(value))
            names, index = np.unique(np.asarray(value, str), return_inverse=True)
            return np.array([library.id_of(name) for name in names.tolist()], np.int32)[index]


class _SpeedField(Field):
    def _numbers(self, value: Any) -> np.ndarray:
        speeds = super()._numbers(value)
        valid = (speeds >= 0) & (speeds <= MAX_SPEED)
        if not valid.all():
            raise self._error(f"expected a speed from 0 to {MAX_SPEED}, got {speeds[~valid].flat[0]}")
        return speeds


SPRITE = _SpriteField(np.int32)
"""The sprite's number in the `Library`."""
FRAME = Field(np.int32)

SPEED = _SpeedField(np.float64, default=1)
PAUSED = Field(np.bool_)
DESPAWN = Field(np.bool_)
SLOT = Field(np.int32)
"""The slot in `Tracks` that is showing; 0 when there is no action."""
DEADLINE = Field(np.int64, default=NEVER)
"""The first world tick at which the slot is over."""
SLACK = Field(np.int64)
"""In 1/RATE_ONE ticks of action time: how far past the slot's end DEADLINE lies; at rate 0, what is left."""
RATE = Field(np.int32, default=RATE_ONE)
"""The speed that DEADLINE was worked out for, times RATE_ONE; 0 while paused."""
QUEUE = Field(np.int32)
"""What plays next, as a node of `Queues`."""
DONE = Field(np.bool_)
TRIGGERS = Field(np.uint64)
"""One bit for each trigger of the sprite's state machine."""

_PARAMETERS: dict[str, Field] = {}


def parameter_field(name: str) -> Field:
    """The column of a state machine parameter, which a table gains when it is first set. NaN means unset."""
    if name not in _PARAMETERS:
        _PARAMETERS[name] = Field(np.float64, default=np.nan)
        _PARAMETERS[name].__set_name__(SLOT._owner, f"parameter:{name}")
    return _PARAMETERS[name]
