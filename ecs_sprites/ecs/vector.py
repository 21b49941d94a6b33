"""Pairs, colours and other short vectors, as users get them."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from ecs_sprites.errors import InvalidValueError
from ecs_sprites.kernels.access import Numbers

_QUICK = (operator.add, operator.sub, operator.mul)


def _elementwise(operation: Callable[[Any, Any], Any], *, swap: bool = False) -> Any:
    quick = _QUICK.index(operation) if operation in _QUICK and not swap else None

    def apply(self: Any, other: Any) -> Any:
        if quick is not None and type(self) is Vector and (result := self._combine(other, quick)) is not None:
            return result
        if isinstance(other, np.ndarray) and other.ndim > 1:
            return operation(other, np.array(self)) if swap else operation(np.array(self), other)
        others = [other] * len(self) if isinstance(other, int | float | np.number) else list(other)
        if len(others) != len(self):
            raise InvalidValueError(f"cannot combine {len(self)} numbers with {len(others)}")
        numbers = map(operation, others, self) if swap else map(operation, self, others)
        return self._like(numbers)

    return apply


class _Arithmetic:
    """Operators that work number by number, as an array's do."""

    __slots__ = ()
    __add__ = __iadd__ = _elementwise(operator.add)
    __radd__ = _elementwise(operator.add, swap=True)
    __sub__ = _elementwise(operator.sub)
    __rsub__ = _elementwise(operator.sub, swap=True)
    __mul__ = __imul__ = __rmul__ = _elementwise(operator.mul)
    __truediv__ = _elementwise(operator.truediv)
    __rtruediv__ = _elementwise(operator.truediv, swap=True)
    __floordiv__ = _elementwise(operator.floordiv)
    __mod__ = _elementwise(operator.mod)
    __pow__ = _elementwise(operator.pow)

    def _like(self, numbers: Any) -> Any:
        return Vector(numbers) if isinstance(self, list) else Pair(numbers)

    def __neg__(self: Any) -> Any:
        return self._like(map(operator.neg, self))

    def __abs__(self: Any) -> Any:
        return self._like(map(abs, self))

    def __round__(self: Any, digits: int | None = None) -> Any:
        return self._like(round(each, digits) for each in self)

    @property
    def length(self: Any) -> float:
        """The distance from zero."""
        return math.hypot(*self)

    @property
    def angle(self: Any) -> float:
        """Its direction as a `rotation`: degrees clockwise from the right, from -180 to 180."""
        return math.degrees(math.atan2(self[1], self[0]))

    def normalized(self: Any) -> Any:
        """The same direction with a length of 1. A zero vector stays zero."""
        length = self.length or 1
        return self._like(each / length for each in self)

    def tolist(self: Any) -> list[Any]:
        """The numbers as a plain list."""
        return list(self)

    def __repr__(self: Any) -> str:
        return repr(tuple(self))


class Vector(_Arithmetic, Numbers):
    """A copy of a few numbers, equal to the tuple of them, with elementwise arithmetic.

    Assigning to an item (``position[0] += 1``, ``position.y = 8``) also writes that item to the entity that
    it was read from. That goes through the handle, so unlike a numpy view it cannot reach a row's next owner.
    """

    __slots__ = ()

    def __setitem__(self, index: Any, value: Any) -> None:
        if self._assign(index, value):
            return
        view, own = self._view, np.array(self, np.float64)
        own[index] = value
        if view is not None:
            numbers = np.array(self._field.__get__(view) or self, np.float64)
            numbers[index] = value
            self._field.__set__(view, numbers)
            own[index] = np.asarray(self._field.__get__(view))[index]
            own = own.astype(self._field.dtype)
        list.__setitem__(self, slice(None), own.tolist())

    def __eq__(self, other: object) -> bool:
        return list.__eq__(self, list(other) if isinstance(other, tuple) else other)

    def __ne__(self, other: object) -> bool:
        return list.__ne__(self, list(other) if isinstance(other, tuple) else other)

    def copy(self) -> Vector:
        """The same numbers, cut off from the entity."""
        return Vector(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return Vector, (list(self),)


class Pair(_Arithmetic, tuple):
    """A tuple of x and y with a position's arithmetic. It stays a tuple, for dictionaries and for Pillow.

    Where it comes from an attribute that can be assigned, `assign` is that: ``camera.position.x += 1`` works.
    """

    def __new__(cls, numbers: Any, assign: Callable[[Any], None] | None = None) -> Pair:
        pair = tuple.__new__(cls, numbers)
        if assign is not None:
            pair._assign = assign
        return pair

    def _assign(self, numbers: Any) -> None:
        raise AttributeError("this pair is worked out, and cannot be changed")

    x = property(operator.itemgetter(0), lambda self, x: self._assign((x, self[1])), doc="The first number.")
    y = property(operator.itemgetter(1), lambda self, y: self._assign((self[0], y)), doc="The second number.")

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (tuple(self),)
