"""The size that a frame is stretched, sliced or tiled to."""

from __future__ import annotations

from typing import Any

import numpy as np

from ecs_sprites.ecs import Component, Declared, Store
from ecs_sprites.spec import Either, ListOf, Number, Spec

LENGTH = Number(0, 10**9, what="pixels from 0")


class SizeField(Declared):
    """Width and height in pixels. None, stored as NaN, is the frame's own."""

    reads_as, also_takes = ("Vector[float] | None", "NDArray[np.float32]"), "None"

    def __init__(self, **declared: Any) -> None:
        super().__init__(np.float32, 2, default=np.nan, **declared)

    def _written(self) -> tuple[Spec, Spec | None]:
        one = Either((LENGTH, ListOf(LENGTH, 2)))
        return one, one

    def _coerce(self, value: Any, store: Store | None, count: int | None) -> np.ndarray:
        sizes = self.default if value is None else super()._coerce(value, store, count)
        if (sizes < 0).any():
            raise self._error("expected a width and a height, with neither negative")
        return sizes

    def _present(self, value: np.ndarray, view: Component) -> Any:
        return None if np.isnan(value).all() else super()._present(value, view)


def on_frame(
    at: np.ndarray, size: np.ndarray, side: int, low: int, high: int, tiled: np.ndarray
) -> np.ndarray:
    """Along one axis, the frame's places that show `at` places in `size`. `low` and `high` are borders."""
    with np.errstate(all="ignore"):
        shrink, middle = np.minimum(size / (low + high), 1), side - low - high
        along = np.where(tiled, (at - low) % max(middle, 1), (at - low) * middle / (size - low - high))
        along = np.where(at >= size - high * shrink, side - (size - at) / shrink, low + along)
        return np.where(at < low * shrink, at / shrink, along)
