"""One field's values in one table."""

from __future__ import annotations

import weakref
from typing import Any

import numpy as np

from ecs_sprites.storage.field import Field


class Column:
    """Holds one value, `fill`, for every row until some row differs, and only then an array, `data`.

    So a field that is never used costs no memory, and a system can skip it with one test.
    """

    __slots__ = ("data", "field", "fill", "loans", "version")

    def __init__(self, field: Field) -> None:
        self.field = field
        self.fill = field.default
        self.data: np.ndarray | None = None
        self.version = 0
        self.loans: list[weakref.ref[np.ndarray]] = []

    def dense(self, count: int, capacity: int) -> np.ndarray:
        """The array, made now if there is none."""
        if self.data is None:
            self.data = np.empty((capacity, *self.field.shape), self.field.dtype)
            self.data[:count] = self.fill
        return self.data

    def lend(self, count: int, capacity: int) -> np.ndarray:
        """A view for user code. For as long as it, or any view of it, lives, the column counts as changed."""
        self.stamp()
        loan = self.loans[-1]() if self.loans else None
        if loan is None or loan.shape != (count, *self.field.shape) or not loan.flags.writeable:
            # Through a memoryview, so that views of the loan keep the loan alive and not just `data`.
            loan = np.asarray(self.dense(count, capacity)[:count].data)
            self.loans.append(weakref.ref(loan))
        return loan

    def is_lent(self, array: Any) -> bool:
        """Whether `array` is the latest view that `lend` gave."""
        return bool(self.loans) and array is not None and self.loans[-1]() is array

    def stamp(self) -> int:
        """A number that differs from the last one if the values may have changed in between."""
        if self.loans:
            self.version += 1
            self.loans = [loan for loan in self.loans if loan() is not None]
        return self.version

    def resize(self, count: int, capacity: int) -> None:
        """Move the first `count` rows to an array of `capacity` rows."""
        if self.data is not None:
            self.recall()
            old, self.data = self.data, np.empty((capacity, *self.field.shape), self.field.dtype)
            self.data[:count] = old[:count]

    def recall(self) -> None:
        """Lock the views of an array that is being given up, so that a write to one raises."""
        for loan in self.loans:
            if (view := loan()) is not None:
                view.flags.writeable = False
        self.loans = []
        self.version += 1
