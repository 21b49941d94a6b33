"""Anchors and sizes: how they are given, and the places on a frame that they stand for."""

from typing import Any

import numpy as np

from ecs_sprites.assets.sprite import ANCHORS
from ecs_sprites.ecs import PAIR, Component, Declared, Pair, Store, read_only
from ecs_sprites.errors import suggest
from ecs_sprites.spec import Either, ListOf, Number, Spec, String

ANCHOR_FRACTION, ANCHOR_PIXELS = 1, 2
"""The kinds of anchor that an entity can have; 0 is its sprite's own."""
LENGTH = Number(0, 10**9, what="pixels from 0")


def resolve_anchors(
    given: np.ndarray, own: np.ndarray, size: np.ndarray, *, whole: bool = False
) -> np.ndarray:
    """Anchors in pixels, from a column of them, the art's `own` and its `size`. `whole` floors named ones."""
    point, kind = given[..., :2], given[..., 2:]
    if not kind.any():
        return own
    named = np.floor(point * size) if whole else point * size
    return np.where(kind == ANCHOR_FRACTION, named, np.where(kind == ANCHOR_PIXELS, point, own))


class AnchorField(Declared):
    """x, y, and which of the ANCHOR_ kinds they are."""

    _spreads = False
    reads_as, also_takes = ("str | tuple[float, float] | None", "NDArray[np.float32]"), "None"

    def _written(self) -> tuple[Spec, Spec | None]:
        return Either((String(tuple(ANCHORS)), PAIR)), PAIR

    def _parse(self, value: Any, store: Store | None) -> Any:
        if value is None:
            return self.default
        if isinstance(value, str):
            if value not in ANCHORS:
                raise self._error(f"unknown anchor {value!r}{suggest(value, ANCHORS)}")
            return (*ANCHORS[value], ANCHOR_FRACTION)
        points = self._numbers(value)
        if isinstance(value, _Stored):
            return points
        if points.shape[-1:] != (2,):
            raise self._error(f"expected a name, or pixels of shape (2,) or (count, 2), got {points.shape}")
        return np.concatenate((points, np.full((*points.shape[:-1], 1), ANCHOR_PIXELS)), axis=-1)

    def _present(self, value: np.ndarray, view: Component) -> Any:
        x, y, kind = value.tolist()
        names = {point: name for name, point in ANCHORS.items()}
        return Pair((x, y)) if kind == ANCHOR_PIXELS else names[x, y] if kind == ANCHOR_FRACTION else None

    def _present_many(self, column: np.ndarray) -> np.ndarray:
        return read_only(np.where(column[:, 2:] == ANCHOR_PIXELS, column[:, :2], np.nan))

    def _portable(self, value: np.ndarray, store: Store) -> Any:
        return value.copy().view(_Stored)


class _Stored(np.ndarray):
    """Anchors as the column holds them."""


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
