"""Integer time. One tick divides every usual frame rate and the millisecond."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ecs_sprites.errors import InvalidValueError

TICKS_PER_SECOND = 705_600_000
RATE_ONE = 252_000
"""Speeds are whole multiples of 1/RATE_ONE, which holds thousandths, thirds, sevenths and 32nds exactly."""
MAX_SPEED = 1000
MAX_TICKS = 2**61
"""About a century: the clock stays below this so that sums of times fit in 64 bits."""
MAX_SECONDS = MAX_TICKS / TICKS_PER_SECOND
NEVER = 2**63 - 1
"""The tick of what is not due."""


def ticks_nearest(seconds: Any, key: str = "dt") -> int:
    """Round a span in seconds to ticks, refusing anything negative, endless or not a number."""
    try:
        if 0 <= seconds < MAX_SECONDS:
            return round(float(seconds) * TICKS_PER_SECOND)
    except (TypeError, ValueError):
        pass
    raise InvalidValueError(f"expected seconds from 0 to a century, got {seconds!r}", key=(key,))


def ticks_down(seconds: float) -> int:
    """Round a duration down to ticks, so that a boundary is never late; float error doesn't count."""
    return math.floor(seconds * TICKS_PER_SECOND * (1 + 1e-15) + 1e-6)


def to_ticks(seconds: np.ndarray) -> np.ndarray:
    """Checked seconds as the nearest ticks, and no more than a century's."""
    return np.asarray(np.rint(np.minimum(seconds, MAX_SECONDS) * TICKS_PER_SECOND), np.int64)
