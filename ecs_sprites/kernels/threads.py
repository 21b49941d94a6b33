"""Running the parts of a kernel side by side."""

from __future__ import annotations

import _thread
import contextlib
import os
from collections.abc import Callable
from queue import SimpleQueue

_MOST = 8
"""Threads, unless the user asks for more. The kernels wait for memory beyond about this many."""


def thread_count() -> int:
    """ECS_SPRITES_THREADS, or else the cores that this process may use."""
    if text := os.environ.get("ECS_SPRITES_THREADS", "").strip():
        if not text.isdecimal() or int(text) < 1:
            raise ValueError(f"ECS_SPRITES_THREADS must be a whole number from 1 up, not {text!r}.")
        return int(text)
    return min(
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, _MOST
    )


def run_in_parts(kernel: Callable[[int, int], object], count: int, least: int) -> None:
    """Call `kernel(start, stop)` on ranges that cover `range(count)` once, each of at least `least` items.

    The kernel must release the GIL, write only what belongs to its range, and give the same result wherever
    the cuts fall. Choose `least` to be about 0.2 ms of work. The first range's error is the one raised.
    """
    most = count // max(least, 1)
    parts = min(most, thread_count()) if most > 1 else 1
    if parts == 1:
        kernel(0, count)
        return
    waiting = iter(range(parts))
    errors: dict[int, BaseException] = {}
    done: SimpleQueue[int] = SimpleQueue()

    def work() -> None:
        # Whoever is free takes the next part, so nobody waits for a thread that is slow to start.
        for part in waiting:
            try:
                kernel(count * part // parts, count * (part + 1) // parts)
            except BaseException as error:
                errors[part] = error
            finally:
                done.put(part)

    # No thread outlives its work, so a fork has none to lose. `threading` would wait for each to start.
    with contextlib.suppress(RuntimeError):  # there are none to be had while Python exits
        for _ in range(parts - 1):
            _thread.start_new_thread(work, ())
    work()
    for _ in range(parts):
        done.get()
    if errors:
        raise errors[min(errors)]
