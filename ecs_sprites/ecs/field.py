"""A component's field: its dtype and shape, and the checking of values given for it."""

from __future__ import annotations

import math
import reprlib
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self, overload

import numpy as np

from ecs_sprites.ecs.resource import Random
from ecs_sprites.ecs.vector import Vector
from ecs_sprites.errors import EcsSpritesError, InvalidValueError, KeyPath
from ecs_sprites.kernels.access import Accessor
from ecs_sprites.spec import as_numbers

if TYPE_CHECKING:
    from ecs_sprites.ecs.component import Component
    from ecs_sprites.ecs.store import Store

_PLAIN = frozenset((int, float))
_RANGES: dict[Any, Any] = {}


class Field(Accessor):
    """One numpy column of a `Component`: ``points = Field(np.float32, default=10)``.

    `shape` is that of one entity's value, such as 2 for a pair. On one entity the field reads as a number or
    a short vector; on a group it is an array view, a row for each member.
    """

    _spreads = True
    """Whether one number may stand for a whole vector."""
    _stores_numbers = False
    """Whether numbers of its shape are stored as they are, although it parses other values."""

    def __init__(self, dtype: Any = np.float32, shape: int | tuple[int, ...] = (), *, default: Any = 0):
        try:
            self.dtype = np.dtype(dtype).newbyteorder("=")
        except TypeError:
            raise InvalidValueError(f"{dtype!r} is not a numpy dtype") from None
        if self.dtype.kind not in "biuf":
            raise InvalidValueError(f"a Field holds numbers or booleans, not {self.dtype}")
        self.shape = (shape,) if isinstance(shape, int) else tuple(shape)
        self.name = "default"
        self.owner: Any = None
        given = self._numbers(default)
        self.default = self._fit(given, None) if given.ndim else np.full(self.shape, given, self.dtype)
        self.default = np.array(self.default, order="C")
        self.default.flags.writeable = False
        self._set_up()

    def _set_up(self) -> None:
        """Tell the compiled base what it may read and write by itself."""
        kind, span = type(self), self._span()
        is_plain = kind._stores_numbers or (kind._parse is Field._parse and kind._coerce is Field._coerce)
        self._lay_out(self.default)
        self._allow(kind._present is Field._present, is_plain, self._spreads, *span, Vector)

    def _span(self) -> tuple[float, float]:
        return -math.inf, math.inf

    def __copy__(self) -> Self:
        twin: Any = Accessor.__new__(type(self))
        vars(twin).update(vars(self))
        twin._set_up()
        return twin

    def __set_name__(self, owner: type, name: str) -> None:
        self.name, self.owner = name, owner

    if TYPE_CHECKING:

        @overload
        def __get__(self, view: None, owner: type | None = None) -> Self: ...
        @overload
        def __get__(self, view: object, owner: type | None = None) -> Any: ...
        def __get__(self, view: Any, owner: type | None = None) -> Any: ...
        def __set__(self, view: Any, value: Any) -> None: ...

    def _get(self, view: Component) -> Any:
        if view._target is not None:
            return view._target._get(self, view)
        value = view._values.get(self.name, self.default)
        try:
            return self._present(self._coerce(value, None, None), view)
        except EcsSpritesError:
            return value  # a range, an array or a name, which has a meaning only in a world

    def _set(self, view: Component, value: Any) -> None:
        if view._target is None:
            view._values[self.name] = value
        else:
            view._target._set(self, value)

    def _present(self, value: np.ndarray, view: Component) -> Any:
        """One entity's stored value as the user sees it."""
        if not self.shape:
            return value.item()
        if len(self.shape) > 1:
            return read_only(value.copy())
        return self._vector_of(value.tolist(), view)

    def _present_many(self, column: np.ndarray) -> np.ndarray:
        return column

    def _portable(self, value: np.ndarray, store: Store) -> Any:
        """A copy of stored values in a form that `_coerce` takes."""
        return value.tolist() if value.ndim == len(self.shape) == 1 and self._spreads else value.copy()

    def _coerce(self, value: Any, store: Store | None, count: int | None) -> np.ndarray:
        """Check `value`, and return it with the shape of one entity's value or of `count` entities'."""
        if (plain := self._plainly(value)) is not None:
            return plain
        if count is not None and (plain := self._plainly_each(value, count)) is not None:
            return plain
        if type(value) is not str and isinstance(value, Mapping):
            return self._draw(value, store, count)
        array = self._numbers(self._parse(value, store))
        if self.shape and self._spreads and count is not None and isinstance(value, np.ndarray):
            array = self._by_member(array, count)
        return self._fit(array, count)

    def _by_member(self, array: np.ndarray, count: int) -> np.ndarray:
        """A flat array is a number for each member, or its meaning would change when two are left."""
        if array.ndim != 1:
            return array
        if len(array) != count:
            raise self._error(
                f"expected shape {(count,)} or {(count, *self.shape)}, got {array.shape}; "
                "give one value for all members as a tuple"
            )
        return np.broadcast_to(array.reshape(-1, *[1] * len(self.shape)), (count, *self.shape))

    def _parse(self, value: Any, store: Store | None) -> Any:
        """Turn what users may write, such as a name, into numbers."""
        return value

    def _numbers(self, value: Any) -> np.ndarray:
        return as_numbers(value, self.dtype, self._key)

    @property
    def _key(self) -> KeyPath:
        return (self.name.lstrip("_"),)

    def _fit(self, array: np.ndarray, count: int | None) -> np.ndarray:
        if array.shape == self.shape or array.shape == (count, *self.shape):
            return array
        if array.ndim == 0 and (self._spreads or array == 0):
            return np.full(self.shape, array)
        if self._spreads and array.shape == (count,):
            return self._by_member(array, len(array))
        wanted = f"{self.shape}" if count is None else f"{(count, *self.shape)} or {self.shape}"
        raise self._error(f"expected shape {wanted}, got {array.shape}")

    def _draw(self, spread: Mapping[str, Any], store: Store | None, count: int | None) -> np.ndarray:
        if store is None:
            raise self._error("a random value needs a world")
        random, rows = store.resource(Random), 1 if count is None else count
        stream = self.name if self.owner is None else f"{self.owner.__name__}.{self.name}"
        if spread.keys() == {"choice"} and isinstance(spread["choice"], list | tuple) and spread["choice"]:
            options = np.stack([self._coerce(option, store, None) for option in spread["choice"]])
            drawn = options[random.indices(len(options), rows, stream)]
        elif spread.keys() == {"min", "max"}:
            low, width, shape = self._range(spread["min"], spread["max"], store)
            drawn = low + random.units((rows, *shape), stream) * width
            drawn = (drawn if self.dtype.kind == "f" else np.floor(drawn)).astype(self.dtype)
        else:
            raise self._error(f"expected min and max, or a list under choice, got {reprlib.repr(spread)}")
        return drawn[0, ...] if count is None else drawn

    def _range(self, least: Any, most: Any, store: Store) -> tuple[Any, Any, tuple[int, ...]]:
        """A checked range's start and width, and the shape of its random numbers. Emitters ask often."""
        ends = [tuple(end) if type(end) is list else end for end in (least, most)]
        numbers = ends[0] + ends[1] if type(ends[0]) is type(ends[1]) is tuple else ends
        key = (self, *ends) if _PLAIN.issuperset(map(type, numbers)) else None
        if key is not None and key in _RANGES:
            return _RANGES[key]
        low, high = (self._coerce(end, store, None).astype(float) for end in (least, most))
        if not (np.isfinite(low) & np.isfinite(high) & (low <= high)).all():
            raise self._error(f"min {least} must be finite and no more than max {most}")
        together = isinstance(least, int | float) and isinstance(most, int | float)
        found = low, high - low + (self.dtype.kind != "f"), (1,) * len(self.shape) if together else self.shape
        if key is not None:
            if len(_RANGES) >= 1024:
                _RANGES.clear()
            _RANGES[key] = found
        return found

    def _error(self, message: str) -> InvalidValueError:
        return InvalidValueError(message, key=self._key)

    def __reduce_ex__(self, protocol: Any) -> Any:
        if self.owner is None or self.owner._column_named(self.name) is not self:
            return super().__reduce_ex__(protocol)
        return self.owner._column_named, (self.name,)  # columns are found by the field's identity

    def __repr__(self) -> str:
        return f"<Field {self.name}: {self.dtype} {self.shape}>"


def read_only(array: np.ndarray) -> np.ndarray:
    """Lock a computed array, so that a write to it raises instead of being silently lost."""
    array.flags.writeable = False
    return array


def coerce(field: Field, value: Any, store: Store | None, count: int | None) -> np.ndarray:
    """Check `value` against `field`, for one entity (None) or for `count`, and draw it if it is random."""
    return field._coerce(value, store, count)


def saved_name(field: Field) -> str:
    """What a column is called in hashes and saved worlds."""
    return f"{field.owner._qualified}.{field.name}"
