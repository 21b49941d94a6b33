"""Fields that take more than bare numbers: names, colours, rectangles."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ecs_sprites.colors import parse_color
from ecs_sprites.errors import suggest, under_key
from ecs_sprites.storage.component import Component
from ecs_sprites.storage.field import Field, read_only
from ecs_sprites.storage.store import Store


class PairField(Field):
    """x and y, for which a single number is a mistake."""

    _spreads = False

    def __init__(self) -> None:
        super().__init__(np.float32, 2)


class ColorField(Field):
    """RGBA bytes."""

    _spreads = False

    def __init__(self, default: int) -> None:
        super().__init__(np.uint8, 4, default=default)

    def _parse(self, value: Any, store: Store | None) -> Any:
        with under_key(self.name):
            if isinstance(value, str):
                return np.array(parse_color(value), np.uint8)
            if isinstance(value, list | tuple) and any(isinstance(each, str) for each in value):
                return np.array([parse_color(each) for each in value], np.uint8)
        channels = self._numbers(value)
        if channels.shape[-1:] == (3,):
            return np.concatenate((channels, np.full((*channels.shape[:-1], 1), 255, np.uint8)), axis=-1)
        return channels


class ChoiceField(Field):
    """One of a few names, stored as its place in `choices`. A group's are read as a locked array of names."""

    def __init__(self, *choices: str | None) -> None:
        self.choices = choices
        super().__init__(np.uint8)

    def _parse(self, value: Any, store: Store | None) -> Any:
        given = np.asarray(value, object)
        codes = np.full(given.shape, len(self.choices), np.uint8)
        for code, choice in enumerate(self.choices):
            codes[given == choice] = code
        if (codes == len(self.choices)).any():
            wrong = given[codes == len(self.choices)].flat[0]
            raise self._error(f"unknown value {wrong!r}{suggest(wrong, filter(None, self.choices))}")
        return codes

    def _present(self, value: np.ndarray, view: Component) -> Any:
        return self.choices[value.item()]

    def _present_many(self, column: np.ndarray) -> np.ndarray:
        return read_only(np.array(self.choices, object)[column])

    def _portable(self, value: np.ndarray, store: Store) -> Any:
        return np.array(self.choices, object)[value]


class RectField(Field):
    """x, y, width and height in pixels. None, stored as NaN, means that there is no rectangle."""

    _spreads = False

    def __init__(self) -> None:
        super().__init__(np.float32, 4, default=np.nan)

    def _coerce(self, value: Any, store: Store | None, count: int | None) -> np.ndarray:
        if value is None:
            return self.default
        if isinstance(value, Mapping) and value.keys() == {"min", "max"}:
            low, high = (self._numbers(value[corner]) for corner in ("min", "max"))
            if low.shape == high.shape == (2,):
                value = [*low, *(high - low)]
        rects = super()._coerce(value, store, count)
        if (rects[..., 2:] < 0).any():
            raise self._error("expected x, y, width and height, with no negative width or height")
        return rects

    def _present(self, value: np.ndarray, view: Component) -> Any:
        return None if np.isnan(value[0]) else super()._present(value, view)
