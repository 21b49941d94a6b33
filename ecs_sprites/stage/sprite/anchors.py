"""The point of a frame, or of a text, that lands on its entity's position."""

from __future__ import annotations

from typing import Any

import numpy as np

from ecs_sprites.assets.sprite import ANCHORS
from ecs_sprites.ecs import PAIR, Component, Declared, Pair, Store, read_only
from ecs_sprites.errors import suggest
from ecs_sprites.spec import Either, Spec, String

ANCHOR_FRACTION, ANCHOR_PIXELS = 1, 2
"""The kinds of anchor that an entity can have; 0 is its sprite's own."""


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
