"""A one-line progress bar for long commands."""

from __future__ import annotations

import shutil
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Self

_QUIET_SECONDS = 0.5
_REDRAW_SECONDS = 0.1
_CELLS = 24


class Progress:
    """A bar on standard error, which erases itself at the end of its ``with`` block.

    It stays silent if standard error is not a terminal, and for the first half second.
    """

    def __init__(self, label: str, total: float = 1) -> None:
        self.label = label
        self._total = total
        self._done = 0.0
        self._terminal = sys.stderr is not None and sys.stderr.isatty()
        self._due = monotonic() + _QUIET_SECONDS
        self._drawn = 0

    def advance(self, amount: float = 1) -> None:
        """Note that `amount` more of the total is done."""
        self.update(self._done + amount)

    def update(self, done: float) -> None:
        """Note that `done` of the total is done."""
        self._done = done
        if not self._terminal or monotonic() < self._due:
            return
        self._due = monotonic() + _REDRAW_SECONDS
        share = min(max(done / self._total, 0), 1) if self._total else 1
        line = f"{self.label} [{'#' * int(share * _CELLS):-<{_CELLS}}] {share:4.0%}"
        # A line that wrapped could not be drawn over.
        line = line[-max(shutil.get_terminal_size().columns - 1, 1) :]
        print(f"\r{line:<{self._drawn}}", end="", file=sys.stderr, flush=True)
        self._drawn = max(self._drawn, len(line))

    @contextmanager
    def following(self, done: Callable[[], float]) -> Iterator[None]:
        """Keep the bar at `done()`, from another thread, through a block that cannot report for itself."""
        finished = threading.Event()

        def follow() -> None:
            while self._terminal and not finished.wait(_REDRAW_SECONDS):
                self.update(done())

        thread = threading.Thread(target=follow, daemon=True)
        thread.start()
        try:
            yield
        finally:
            finished.set()
            thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._drawn:
            print(f"\r{' ' * self._drawn}\r", end="", file=sys.stderr, flush=True)
