"""One field's values in one table, and the views of them that users hold."""

from __future__ import annotations

import warnings
import weakref
from contextlib import suppress
from typing import Any

import numpy as np

from ecs_sprites.errors import EcsSpritesWarning
from ecs_sprites.kernels.tables import ColumnMemory

GIVEN_UP: list[_GivenUp] = []
"""The arrays that columns have left, and that users still have views of."""


class Column(ColumnMemory):
    """A field that is never used costs no memory, and a system can skip it with one test."""

    __slots__ = ()
    field: Any
    fill: np.ndarray
    data: np.ndarray | None
    version: int
    mask: Column | None
    mask_has: bool
    views: list[weakref.ref[np.ndarray]] | None

    def user_view(self, count: int, capacity: int) -> np.ndarray:
        """A view for user code. For as long as it, or any view of it, lives, the column counts as changed."""
        self.revision()
        view = self.views[-1]() if self.views else None
        if view is None or view.shape != (count, *self.field.shape) or not view.flags.writeable:
            # Through a memoryview, so that slices of the view keep it alive, and not just `data`.
            view = np.asarray(self.dense(count, capacity)[:count].data)
            self.views = [*(self.views or ()), weakref.ref(view)]
        return view

    def is_user_view(self, array: Any) -> bool:
        """Whether `array` is the latest view that `user_view` gave."""
        return array is not None and self.views is not None and self.views[-1]() is array

    def lock_views(self, old: Any) -> None:
        """Make a write to a view of `old`, which is being given up, raise; or to a slice of one, warn."""
        living = [view for each in self.views or () if (view := each()) is not None]
        self.views = None
        self.version += 1
        for view in living:
            view.flags.writeable = False
            GIVEN_UP.append(_GivenUp(view, old[: len(view)], self.field.name))


class _GivenUp:
    """numpy cannot lock the slices that were taken of a view, so writes through them are found afterwards."""

    def __init__(self, view: np.ndarray, memory: np.ndarray, name: str) -> None:
        self.name, self.memory, self.before = name, memory.reshape(-1).view(np.uint8), memory.tobytes()
        self.view = weakref.ref(view, self._release)

    def is_written(self) -> bool:
        return self.memory.tobytes() != self.before

    def _release(self, view: object) -> None:
        if not self.is_written():
            self.forget()

    def forget(self) -> None:
        with suppress(ValueError):
            GIVEN_UP.remove(self)
        self.memory, self.before = np.empty(0, np.uint8), b""


def warn_of_lost_writes() -> None:
    """Say so if a user has written to memory that a column had left."""
    for each in [each for each in GIVEN_UP if each.is_written()]:
        each.forget()
        message = (
            f"a write to a slice of {each.name} was lost, as its rows had moved; read the attribute again"
        )
        warnings.warn(f"{message} after a spawn, despawn or restore", EcsSpritesWarning, stacklevel=3)
