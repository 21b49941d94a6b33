"""Taking values out of other tools' files, which may spell a number or a flag as text."""

from __future__ import annotations

import reprlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from ecs_sprites.assets.options import MAX_COORDINATE
from ecs_sprites.errors import FileError, KeyPath


class _Repeating(dict[str, Any]):
    """A JSON object in which a key comes twice."""

    pairs: list[tuple[str, Any]]


def json_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Make a JSON object from which `Fields.entries` can still get the values of repeated keys."""
    plain = dict(pairs)
    if len(plain) == len(pairs):
        return plain
    repeating = _Repeating(plain)
    repeating.pairs = pairs
    return repeating


class Fields:
    """A table at `key` in a file. A missing or mistyped value is a `FileError` with its key path."""

    def __init__(self, values: Any, key: KeyPath = ()) -> None:
        if not isinstance(values, Mapping):
            raise FileError(f"expected a table, got {reprlib.repr(values)}", key=key)
        self.values = values
        self.key = key

    def __contains__(self, name: str) -> bool:
        return self.values.get(name) is not None

    def table(self, name: str) -> Fields:
        """The table called `name`; an empty one if it is absent."""
        return Fields(self.values[name] if name in self else {}, (*self.key, name))

    def items(self, name: str) -> list[Any]:
        """The list called `name`; an empty one if it is absent."""
        value = self._get(name, [])
        if not isinstance(value, list):
            raise self._mismatch(name, "a list")
        return value

    def tables(self, name: str) -> list[Fields]:
        """The tables in the list called `name`."""
        return [Fields(item, (*self.key, name, index)) for index, item in enumerate(self.items(name))]

    def rows(self, name: str, width: int) -> np.ndarray:
        """A list of lists, each of `width` numbers."""
        with suppress(TypeError, ValueError, OverflowError):
            rows = np.array(self._get(name, None), float)
            if rows.shape[1:] == (width,) and (np.abs(rows) <= MAX_COORDINATE).all():
                return rows
        raise self._mismatch(name, f"lists of {width} numbers")

    def entries(self, name: str) -> Iterator[tuple[str, Fields]]:
        """Named tables, from a table (repeated keys too) or from a list where each has a ``filename``."""
        value = self._get(name, None)
        if isinstance(value, dict):
            for each, item in value.pairs if isinstance(value, _Repeating) else value.items():
                yield each, Fields(item, (*self.key, name, each))
        else:
            for index, entry in enumerate(self.tables(name)):
                yield entry.text("filename", entry.text("name", str(index))), entry

    def text(self, name: str, default: str | None = None) -> str:
        """A string, or a number as one."""
        value = self._get(name, default)
        if not isinstance(value, str | int | float) or isinstance(value, bool):
            raise self._mismatch(name, "a string")
        return str(value)

    def number(self, name: str, default: float | None = None) -> float:
        """A number of a size that art can have."""
        value = self._get(name, default)
        try:
            if not isinstance(value, bool) and abs(number := float(value)) <= MAX_COORDINATE:
                return number
        except (TypeError, ValueError, OverflowError):
            pass
        raise self._mismatch(name, "a number")

    def whole(self, name: str, default: int | None = None) -> int:
        """A whole number."""
        number = self.number(name, default)
        if number != int(number):
            raise self._mismatch(name, "a whole number")
        return int(number)

    def flag(self, name: str) -> bool:
        """True or false; false if it is absent."""
        spelt = str(self._get(name, False)).strip().lower()
        if spelt not in ("true", "false", "1", "0"):
            raise self._mismatch(name, "true or false")
        return spelt in ("true", "1")

    def _get(self, name: str, default: Any) -> Any:
        value = self.values.get(name)
        if value is None and default is None:
            raise FileError(f"needs {name}", key=self.key)
        return default if value is None else value

    def _mismatch(self, name: str, expected: str) -> FileError:
        return FileError(f"expected {expected}, got {reprlib.repr(self.values[name])}", key=(*self.key, name))
