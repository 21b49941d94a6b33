"""One field's values in one table."""

from __future__ import annotations

import weakref
from typing import Any

import numpy as np

from ecs_sprites.core.field import Field


class Column:
    """Holds one value, `fill`, for every row until some row differs, and only then an array, `data`.

    So a field that is never used costs no memory, and a system can skip it with one test.
    """

    __slots__ = ("data", "field", "fill", "version", "views")

    def __init__(self, field: Field) -> None:
        self.field = field
        self.fill = field.default
        self.data: np.ndarray | None = None
        self.version = 0
        self.views: list[weakref.ref[np.ndarray]] = []

    def dense(self, count: int, capacity: int) -> np.ndarray:
        """The array, made now if there is none."""
        if self.data is None:
            self.data = np.empty((capacity, *self.field.shape), self.field.dtype)
            self.data[:count] = self.fill
        return self.data

    def user_view(self, count: int, capacity: int) -> np.ndarray:
        """A view for user code. For as long as it, or any view of it, lives, the column counts as changed."""
        self.stamp()
        handed = self.views[-1]() if self.views else None
        if handed is None or handed.shape != (count, *self.field.shape) or not handed.flags.writeable:
            # Through a memoryview, so that views of the handed keep the handed alive and not just `data`.
            handed = np.asarray(self.dense(count, capacity)[:count].data)
            self.views.append(weakref.ref(handed))
        return handed

    def is_user_view(self, array: Any) -> bool:
        """Whether `array` is the latest view that `user_view` gave."""
        return bool(self.views) and array is not None and self.views[-1]() is array

    def stamp(self) -> int:
        """A number that differs from the last one if the values may have changed in between."""
        if self.views:
            self.version += 1
            self.views = [handed for handed in self.views if handed() is not None]
        return self.version

    def resize(self, count: int, capacity: int) -> None:
        """Move the first `count` rows to an array of `capacity` rows."""
        if self.data is not None:
            self.lock_views()
            old, self.data = self.data, np.empty((capacity, *self.field.shape), self.field.dtype)
            self.data[:count] = old[:count]

    def lock_views(self) -> None:
        """Lock the views of an array that is being given up, so that a write to one raises."""
        for handed in self.views:
            if (view := handed()) is not None:
                view.flags.writeable = False
        self.views = []
        self.version += 1
