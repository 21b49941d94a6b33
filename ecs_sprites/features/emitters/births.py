"""The exact tick at which each particle is born."""

from __future__ import annotations

from typing import Any

import numpy as np

from ecs_sprites.timebase import NEVER, TICKS_PER_SECOND


def births_due(
    plan: dict[str, Any], first: np.ndarray, last: np.ndarray, now: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Each birth's emitter and tick, from `first` to `last`, and each emitter's next birth after `now`."""
    sources, births, following = [np.empty(0, np.intp)], [np.empty(0, np.int64)], np.full(len(first), NEVER)
    count, per = plan["rate"]
    if count:
        # Particle k is born at k * per / count seconds. Whole seconds are kept apart to stay within 64 bits.
        def born_by(ticks: np.ndarray) -> np.ndarray:
            seconds, rest = np.divmod(np.maximum(ticks, 0), TICKS_PER_SECOND)
            return (seconds * count + rest * count // TICKS_PER_SECOND) // per

        def birth(number: np.ndarray) -> np.ndarray:
            seconds, rest = np.divmod(number * per, count)
            return seconds * TICKS_PER_SECOND - rest * TICKS_PER_SECOND // -count

        before, until, so_far = born_by(np.array((first - 1, last, now)))
        source, numbers = _runs(before + 1, until)
        sources.append(source)
        births.append(birth(numbers))
        following = birth(so_far + 1)
    for size, time, every in plan["bursts"]:
        if every:
            source, numbers = _runs(np.maximum(-((time - first) // every), 0), (last - time) // every)
            coming = time + np.maximum((now - time) // every + 1, 0) * every
        else:
            source, numbers = _runs((first > time).astype(np.int64), (last >= time) - 1)
            coming = np.where(now < time, time, NEVER)
        sources.append(source.repeat(size))
        births.append((time + numbers * every).repeat(size))
        following = np.minimum(following, coming)
    source, ticks = np.concatenate(sources), np.concatenate(births)
    order = (ticks - now[source]).argsort(kind="stable")  # the youngest are drawn on top
    return source[order], ticks[order], following


def _runs(low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """All the numbers from each `low` to its `high`, each with the index of its pair."""
    sizes = np.maximum(high - low + 1, 0)
    source = np.arange(len(sizes)).repeat(sizes)
    return source, np.arange(len(source)) + (low + sizes - sizes.cumsum())[source]
