"""Arrays that grow at their end, at a cost that follows what is added."""

from __future__ import annotations

from typing import Any

import numpy as np


def extended(array: np.ndarray, rows: Any) -> np.ndarray:
    """`array` with `rows` after it, in spare room behind it where there is some.

    `array` must own its memory, or be the latest result of this function for that memory.
    """
    room, start, end = array.base, len(array), len(array) + len(rows)
    if not isinstance(room, np.ndarray) or room.ndim != array.ndim or len(room) < end:
        room = np.empty((end + start // 2 + 4, *array.shape[1:]), array.dtype)
        room[:start] = array
    if end > start:
        room[start:end] = rows
    return room[:end]
