"""Tweens as snapshots, hashes and saved worlds hold them: in batches of those that are alike.

A batch is [rank, property, relative, easing, mode] and arrays sorted by uid: the `_TIMES`, goals and
memos, and repeats if it has any.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

import ecs_sprites.plugins.tweens.tweens as kernel

_TIMES = ("uid", "begin", "zero", "duration", "cutoff")
_ALIKE = ("rank", "relative", "easing", "mode")


def batches_of(name: str, records: np.ndarray, values: np.ndarray) -> Iterator[list[Any]]:
    """The batches of a pool's contents."""
    if not len(records):
        return
    order = np.lexsort([records[key] for key in ("uid", *_ALIKE)])
    keys = np.stack([records[key][order] for key in _ALIKE])
    for some in np.split(order, np.flatnonzero(np.diff(keys).any(axis=0)) + 1):
        rank, relative, easing, mode = (int(records[key][some[0]]) for key in _ALIKE)
        arrays = [*(records[key][some] for key in _TIMES), values[some, 0], values[some, 1]]
        if (repeats := records["repeat"][some]).any():
            arrays.append(repeats.astype(np.int64))
        yield [[rank, name, bool(relative), kernel.EASINGS[easing], kernel.MODES[mode]], arrays]


def records_of(batches: list[Any], width: int) -> tuple[np.ndarray, np.ndarray]:
    """The reverse of `batches_of`. The batches may be from a damaged file."""
    count = sum(len(arrays[0]) for _, arrays in batches)
    records, values, end = np.zeros(count, kernel.RECORD), np.empty((count, 2, width)), 0
    for (rank, _, relative, easing, mode), arrays in batches:
        size, wholes, reals = len(arrays[0]), [*arrays[:5], *arrays[7:]], arrays[5:7]
        if not (
            (type(rank), type(relative), len(reals)) == (int, bool, 2)
            and 0 <= rank < 2**30
            and all(array.dtype == np.int64 and array.shape == (size,) for array in wholes)
            and all(array.dtype == np.float64 and array.shape == (size, width) for array in reals)
            and size
            and (np.diff(arrays[0]) > 0).all()
        ):
            raise ValueError("malformed tweens")
        own, end = slice(end, end + size), end + size
        alike = (rank, relative, kernel.EASINGS.index(easing), kernel.MODES.index(mode))
        for key, value in zip((*_ALIKE, *_TIMES, "repeat"), (*alike, *wholes), strict=False):
            records[key][own] = value
        values[own, 0], values[own, 1] = reals
    return records, values
