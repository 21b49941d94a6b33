"""The names by which bodies, rays and paths pass some solids.

Columns hold the names themselves, so they mean the same in any world and in any later version of a game.
"""

import reprlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from ecs_sprites.ecs import Component, Declared, Store, read_only
from ecs_sprites.errors import InvalidValueError
from ecs_sprites.spec import Either, ListOf, Spec, String

KIND_BYTES, PASSES_BYTES = 32, 128
KIND_DOC = "A name by which bodies, rays and paths can go through it; see passes."
PASSES_SPEC = Either((String(), ListOf(String())), doc="The kinds of solid that it goes through.")


def checked_kind(name: object, key: str = "solid_kind") -> str:
    """`name`, if it can be a kind of solid."""
    if not (isinstance(name, str) and name.isprintable() and 0 < len(name.encode()) < KIND_BYTES):
        message = f"expected a name of 1 to {KIND_BYTES - 1} bytes, got {reprlib.repr(name)}"
        raise InvalidValueError(message, key=(key,))
    return str(name)


def passed_kinds(passes: object) -> tuple[str, ...]:
    """The distinct names, in order, from one name, several or None."""
    is_many = isinstance(passes, list | tuple | set | frozenset)
    given: Any = passes if is_many else [] if passes is None else [passes]
    names = tuple(sorted({checked_kind(each, "passes") for each in given}))
    if sum(len(each.encode()) + 1 for each in names) > PASSES_BYTES:
        message = f"the names are too long together: with one more for each, {PASSES_BYTES} bytes fit"
        raise InvalidValueError(message, key=("passes",))
    return names


def packed(names: Sequence[str], size: int = PASSES_BYTES) -> np.ndarray:
    """Checked `names` as kernels take them: each ends with a zero."""
    return np.frombuffer("\0".join(names).encode().ljust(size, b"\0"), np.uint8)


def unpacked(row: np.ndarray) -> tuple[str, ...]:
    """The reverse of `packed`."""
    return tuple(filter(None, row.tobytes().decode(errors="replace").split("\0")))


class KindField(Declared):
    """One name, or None."""

    _spreads, also_takes = False, "None"
    reads_as = ("str | None", "NDArray[Any]")

    def _written(self) -> tuple[Spec, Spec | None]:
        return String(), None

    def _names_in(self, value: object) -> Sequence[str]:
        return [] if value is None else [checked_kind(value)]

    def _is_for_each(self, value: Sequence[object] | np.ndarray) -> bool:
        return True

    def _parse(self, value: Any, store: Store | None) -> np.ndarray:
        size = self.shape[0]
        if isinstance(value, list | tuple | np.ndarray) and self._is_for_each(value):
            return np.array([packed(self._names_in(x), size) for x in value], np.uint8).reshape(-1, size)
        return packed(self._names_in(value.tolist() if isinstance(value, np.ndarray) else value), size)

    def _present(self, value: np.ndarray, view: Component | None) -> Any:
        return next(iter(unpacked(value)), None)

    def _present_many(self, column: np.ndarray) -> np.ndarray:
        rows, places = np.unique(column.view(f"V{self.shape[0]}")[:, 0], return_inverse=True)
        return read_only(np.fromiter((self._present(row, None) for row in rows), object, len(rows))[places])

    def _portable(self, value: np.ndarray, store: Store) -> Any:
        return self._present_many(value) if value.ndim > 1 else self._present(value, None)


class PassesField(KindField):
    """A tuple of names. For a group, a flat list of names is for all members."""

    reads_as = ("tuple[str, ...]", "NDArray[Any]")

    def _written(self) -> tuple[Spec, Spec | None]:
        return PASSES_SPEC, None

    def _names_in(self, value: object) -> Sequence[str]:
        return passed_kinds(value)

    def _is_for_each(self, value: Sequence[object] | np.ndarray) -> bool:
        is_read_back = isinstance(value, np.ndarray) and value.dtype == object
        return is_read_back or any(isinstance(each, list | tuple) for each in value)

    def _present(self, value: np.ndarray, view: Component | None) -> Any:
        return unpacked(value)
