"""The value of one entity's pair, colour or other short vector."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from ecs_sprites.errors import InvalidValueError


def _elementwise(operation: Callable[[Any, Any], Any], *, swap: bool = False) -> Any:
    def apply(self: Vector, other: Any) -> Any:
        if isinstance(other, np.ndarray) and other.ndim > 1:
            return operation(other, np.array(self)) if swap else operation(np.array(self), other)
        others = [other] * len(self) if isinstance(other, int | float | np.number) else list(other)
        if len(others) != len(self):
            raise InvalidValueError(f"cannot combine {len(self)} numbers with {len(others)}")
        return Vector(map(operation, others, self) if swap else map(operation, self, others))

    return apply


class Vector(list):
    """A copy of a few numbers, equal to the tuple of them, with elementwise ``+ - * /``.

    Assigning to an item (``position[0] += 1``, ``position.y = 8``) also writes to the entity that it was
    read from. That goes through the handle, so unlike a numpy view it cannot reach a row's next owner.
    """

    __slots__ = ("_field", "_view")
    _field: Any
    _view: Any

    def __setitem__(self, index: Any, value: Any) -> None:
        view = getattr(self, "_view", None)
        numbers = np.array(self if view is None else self._field.__get__(view), np.float64)
        numbers[index] = value
        if view is not None:
            self._field.__set__(view, numbers)
            numbers = self._field.__get__(view)
        list.__setitem__(self, slice(None), np.asarray(numbers).tolist())

    x = property(operator.itemgetter(0), lambda self, x: self.__setitem__(0, x), doc="The first number.")
    y = property(operator.itemgetter(1), lambda self, y: self.__setitem__(1, y), doc="The second number.")

    __add__ = __iadd__ = _elementwise(operator.add)
    __radd__ = _elementwise(operator.add, swap=True)
    __sub__ = _elementwise(operator.sub)
    __rsub__ = _elementwise(operator.sub, swap=True)
    __mul__ = __imul__ = __rmul__ = _elementwise(operator.mul)
    __truediv__ = _elementwise(operator.truediv)

    def __neg__(self) -> Vector:
        return Vector(map(operator.neg, self))

    def __eq__(self, other: object) -> bool:
        return list.__eq__(self, list(other) if isinstance(other, tuple) else other)

    def __ne__(self, other: object) -> bool:
        return list.__ne__(self, list(other) if isinstance(other, tuple) else other)

    def copy(self) -> Vector:
        """The same numbers, cut off from the entity."""
        return Vector(self)

    def tolist(self) -> list[Any]:
        """The numbers as a plain list."""
        return list(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return Vector, (list(self),)

    def __repr__(self) -> str:
        return repr(tuple(self))
