"""A field that names one of a world's things, such as a palette."""

from __future__ import annotations

import reprlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from ecs_sprites.ecs.component import contents_of
from ecs_sprites.ecs.field import read_only
from ecs_sprites.ecs.fields import Declared
from ecs_sprites.ecs.handles import stored
from ecs_sprites.ecs.store import Store
from ecs_sprites.errors import UnknownNameError, suggest
from ecs_sprites.spec import Spec, String


class NameField(Declared):
    """A name or None, stored as a key that is 0 for None. A group's are read as a locked array."""

    reads_as, also_takes = ("str | None", "NDArray[Any]"), "None"

    def names(self, store: Store) -> Mapping[int, str]:
        """The names that there are, by key."""
        raise NotImplementedError

    def _written(self) -> tuple[Spec, Spec | None]:
        return String(), None

    def __get__(self, view: Any, owner: type | None = None) -> Any:
        if view is None:
            return self
        if isinstance(target := contents_of(view), Mapping):
            return target.get(self.name)
        names = stored(target, self)
        return read_only(names) if isinstance(names, np.ndarray) else names

    def _coerce(self, value: Any, store: Store | None, count: int | None) -> np.ndarray:
        if isinstance(value, Mapping) and value.keys() != {"choice"}:
            raise self._error(f"expected a name, or a list under choice, got {reprlib.repr(value)}")
        return super()._coerce(value, store, count)

    def _parse(self, value: Any, store: Store | None) -> Any:
        assert store is not None
        known = {name: key for key, name in self.names(store).items()}
        given = np.asarray(value, object)
        keys, is_known = np.zeros(given.shape, self.dtype), (given == None) | (given == "")  # noqa: E711
        for name, key in known.items():
            keys[given == name] = key
        if (wrong := given[~is_known & (keys == 0)]).size:
            message = f"unknown {self.keyword} {wrong[0]!r}{suggest(wrong[0], known)}"
            raise UnknownNameError(message, key=self._key)
        return keys

    def _portable(self, value: np.ndarray, store: Store) -> Any:
        keys, which = np.unique(value, return_inverse=True)
        names = np.array([self.names(store).get(key) for key in keys.tolist()], object)
        return names[which] if value.ndim else names[0]
