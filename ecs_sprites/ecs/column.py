"""One field's values in one table, and the views of them that users hold."""

import weakref
from contextlib import suppress
from typing import Any

import numpy as np

from ecs_sprites.errors import UsageError
from ecs_sprites.kernels.tables import ColumnMemory


class OldView:
    """Memory that a column has left. numpy cannot lock the slices of a view, so writes are found later."""

    def __init__(self, view: np.ndarray, memory: np.ndarray, name: str, watched: list["OldView"]) -> None:
        self.name, self._memory, self._before, self._watched = name, memory, memory.tobytes(), watched
        self._view = weakref.ref(view, self._let_go)
        watched.append(self)

    def take_write(self) -> bool:
        """Whether it has been written to since the last call."""
        before, self._before = self._before, self._memory.tobytes()
        is_written = before != self._before
        if self._view() is None:
            self._let_go()
        return is_written

    def _let_go(self, view: object = None) -> None:
        if self._memory.tobytes() == self._before:
            with suppress(ValueError):
                self._watched.remove(self)


def refuse_old_writes(watched: list[OldView]) -> None:
    """Raise if a user has written to memory that a column had left."""
    if names := dict.fromkeys(each.name for each in watched[:] if each.take_write()):
        raise UsageError(
            f"a slice of {' and '.join(names)} was written to after its rows had moved, and so changed "
            "nobody; read the attribute again after a spawn, despawn or restore"
        )


class Column(ColumnMemory):
    """A field that is never used costs no memory, and a system can skip it with one test."""

    __slots__ = ("_watched",)
    field: Any
    fill: np.ndarray
    data: np.ndarray | None
    version: int
    mask: "Column | None"
    mask_has: bool
    views: list[weakref.ref[np.ndarray]] | None

    def user_view(self, count: int, capacity: int, watched: list[OldView]) -> np.ndarray:
        """A view for user code, which joins `watched` when its rows move.

        For as long as it, or any view of it, lives, the column counts as changed.
        """
        self.revision()
        view = self.views[-1]() if self.views else None
        if view is None or view.shape != (count, *self.field.shape) or not view.flags.writeable:
            # Through a memoryview, so that slices of the view keep it alive, and not just `data`.
            view = np.asarray(self.dense(count, capacity)[:count].data)
            self.views, self._watched = [*(self.views or ()), weakref.ref(view)], watched
        return view

    def is_user_view(self, array: Any) -> bool:
        """Whether `array` is the latest view that `user_view` gave."""
        return array is not None and self.views is not None and self.views[-1]() is array

    def lock_views(self, old: Any) -> None:
        """Make a write to a view of `old`, which is being given up, raise: at once, or later for a slice."""
        living = [view for each in self.views or () if (view := each()) is not None]
        self.views = None
        self.version += 1
        for view in living:
            view.flags.writeable = False
            OldView(view, old[: len(view)], self.field.name, self._watched)
