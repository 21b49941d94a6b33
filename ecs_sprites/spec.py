"""The validator. A description of plain data both checks a value and prints as JSON Schema."""

import math
import numbers
import reprlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ecs_sprites.colors import parse_color
from ecs_sprites.errors import EcsSpritesError, InvalidValueError, KeyPath, UnknownNameError, suggest

Errors = Iterator[EcsSpritesError]


@dataclass(frozen=True, eq=False, repr=False)
class Spec:
    """Accepts anything. Subclasses narrow it; `doc` is one sentence for editors and the manual."""

    doc: str = field(default="", kw_only=True)

    def describe(self) -> str:
        """Name the expected kind of value, to follow the word "expected"."""
        return "anything"

    def fits(self, value: Any) -> bool:
        """Whether `value` is of the right kind, whatever its contents."""
        return True

    def errors(self, value: Any, key: KeyPath = ()) -> Errors:
        """Yield every mistake in `value`, each with its key path."""
        if self.fits(value):
            yield from self._content_errors(value, key)
        else:
            yield self._mismatch(value, key)

    def check(self, value: Any, key: KeyPath = ()) -> None:
        """Raise the first mistake in `value`."""
        for error in self.errors(value, key):
            raise error

    def json_schema(self) -> dict[str, Any]:
        """The same description as JSON Schema."""
        return {"description": self.doc, **self._schema()} if self.doc else self._schema()

    def _mismatch(self, value: Any, key: KeyPath) -> InvalidValueError:
        return InvalidValueError(f"expected {self.describe()}, got {reprlib.repr(value)}", key=key)

    def _content_errors(self, value: Any, key: KeyPath) -> Errors:
        return iter(())

    def _schema(self) -> dict[str, Any]:
        return {}


class Flag(Spec):
    """True or false."""

    def describe(self) -> str:
        return "true or false"

    def fits(self, value: Any) -> bool:
        return isinstance(value, bool | np.bool_)

    def _schema(self) -> dict[str, Any]:
        return {"type": "boolean"}


@dataclass(frozen=True, eq=False, repr=False)
class Number(Spec):
    """A finite number from `low` to `high` inclusive, and more than `above`."""

    low: float | None = None
    high: float | None = None
    above: float | None = None
    whole: bool = False
    what: str = ""
    """Words for it in messages, in place of its bounds."""

    def check_all(self, values: np.ndarray, key: KeyPath) -> None:
        """Raise for the first of an array of numbers that is not from `low` to `high`."""
        low, high = -math.inf if self.low is None else self.low, math.inf if self.high is None else self.high
        if values.size and not (values.min() >= low and values.max() <= high):
            raise self._mismatch(values[~((values >= low) & (values <= high))].flat[0].item(), key)

    def describe(self) -> str:
        if self.what:
            return self.what
        bounds = (("at least", self.low), ("above", self.above), ("at most", self.high))
        terms = " and ".join(f"{word} {bound}" for word, bound in bounds if bound is not None)
        return ("a whole number" if self.whole else "a finite number") + (f" ({terms})" if terms else "")

    def fits(self, value: Any) -> bool:
        kind = numbers.Integral if self.whole else numbers.Real
        return isinstance(value, kind) and not isinstance(value, bool)

    def _content_errors(self, value: Any, key: KeyPath) -> Errors:
        low = -1e300 if self.low is None else self.low
        high = 1e300 if self.high is None else self.high
        number = value if isinstance(value, int) else float(value)
        if not (low <= number <= high and number > (-math.inf if self.above is None else self.above)):
            yield self._mismatch(value, key)

    def _schema(self) -> dict[str, Any]:
        bounds = {"minimum": self.low, "maximum": self.high, "exclusiveMinimum": self.above}
        given = {name: bound for name, bound in bounds.items() if bound is not None}
        return {"type": "integer" if self.whole else "number", **given}


@dataclass(frozen=True, eq=False, repr=False)
class String(Spec):
    """A string; one of `choices`, if there are any."""

    choices: tuple[str, ...] = ()

    def describe(self) -> str:
        return f"one of {', '.join(self.choices)}" if self.choices else "a string"

    def fits(self, value: Any) -> bool:
        return isinstance(value, str)

    def _content_errors(self, value: Any, key: KeyPath) -> Errors:
        if self.choices and value not in self.choices:
            yield InvalidValueError(f"unknown value {value!r}{suggest(value, self.choices)}", key=key)

    def _schema(self) -> dict[str, Any]:
        return {"enum": list(self.choices)} if self.choices else {"type": "string"}


@dataclass(frozen=True, eq=False, repr=False)
class ListOf(Spec):
    """A list of `item`, of exactly `length` if that is given, and no shorter than `least`."""

    item: Spec
    length: int | None = None
    least: int = 0

    def describe(self) -> str:
        size = f" of {self.length}" if self.length else f" of at least {self.least}" if self.least else ""
        return f"a list{size}, each {self.item.describe()}"

    def fits(self, value: Any) -> bool:
        return _is_list(value)

    def _content_errors(self, value: Any, key: KeyPath) -> Errors:
        if len(value) < self.least or self.length not in (None, len(value)):
            yield self._mismatch(value, key)
            return
        for index, item in enumerate(value):
            yield from self.item.errors(item, (*key, index))

    def _schema(self) -> dict[str, Any]:
        size = {"minItems": self.length or self.least, **({"maxItems": self.length} if self.length else {})}
        return {"type": "array", "items": self.item.json_schema(), **size}


@dataclass(frozen=True, eq=False, repr=False)
class Keys(Spec):
    """A table with known `keys`. Other keys are mistakes, unless `others` describes their values."""

    keys: Mapping[str, Spec] = field(default_factory=dict)
    required: tuple[str, ...] = ()
    others: Spec | None = None

    def describe(self) -> str:
        return f"a table with {' and '.join(self.required)}" if self.required else "a table"

    def fits(self, value: Any) -> bool:
        return isinstance(value, Mapping)

    def _content_errors(self, value: Any, key: KeyPath) -> Errors:
        for name, item in value.items():
            spec = self.keys.get(name, self.others)
            if spec is None:
                yield UnknownNameError(f"unknown key{suggest(name, self.keys)}", key=(*key, name))
            else:
                yield from spec.errors(item, (*key, name))
        for name in self.required:
            if name not in value:
                yield InvalidValueError(f"needs the key {name}", key=key)

    def _schema(self) -> dict[str, Any]:
        return {
            "type": "object",
            "properties": {name: spec.json_schema() for name, spec in self.keys.items()},
            "additionalProperties": self.others.json_schema() if self.others else False,
            **({"required": list(self.required)} if self.required else {}),
        }


@dataclass(frozen=True, eq=False, repr=False)
class Either(Spec):
    """Any one of `options`."""

    options: tuple[Spec, ...]

    def describe(self) -> str:
        return ", or ".join(option.describe() for option in self.options)

    def fits(self, value: Any) -> bool:
        return any(option.fits(value) for option in self.options)

    def _content_errors(self, value: Any, key: KeyPath) -> Errors:
        attempts = [list(option.errors(value, key)) for option in self.options if option.fits(value)]
        yield from min(attempts, key=len)

    def _schema(self) -> dict[str, Any]:
        return {"anyOf": [option.json_schema() for option in self.options]}


@dataclass(frozen=True, eq=False, repr=False)
class Array(Spec):
    """A numpy array, as a saved world holds. A None in `shape` stands for any length from `least`."""

    dtype: str
    shape: tuple[int | None, ...] = (None,)
    least: int = 1

    def describe(self) -> str:
        return f"an array of {self.dtype} in shape {self.shape}"

    def fits(self, value: Any) -> bool:
        if not isinstance(value, np.ndarray) or (value.dtype, value.ndim) != (self.dtype, len(self.shape)):
            return False
        sides = zip(value.shape, self.shape, strict=True)
        return all(side >= self.least if wanted is None else side == wanted for side, wanted in sides)


class Color(Spec):
    """Whatever `parse_color` takes."""

    def describe(self) -> str:
        return "a colour"

    def fits(self, value: Any) -> bool:
        return isinstance(value, str) or _is_list(value)

    def _content_errors(self, value: Any, key: KeyPath) -> Errors:
        try:
            parse_color(value)
        except InvalidValueError as error:
            yield InvalidValueError(error.message, key=key)

    def _schema(self) -> dict[str, Any]:
        channels = ListOf(Number(0, 255, whole=True), least=3).json_schema()
        return {"anyOf": [{"type": "string"}, {**channels, "maxItems": 4}]}


RGBA = ListOf(Number(0, 255, whole=True), 4)
"""A colour as it is stored."""


def as_array(value: Any) -> np.ndarray:
    """`value` as an array, aligned as kernels need it; one that holds None if its rows are ragged."""
    try:
        array = np.asarray(value)
    except ValueError:
        return np.asarray(None)
    return array if array.flags.aligned else array.copy()


def as_numbers(value: Any, dtype: np.dtype, key: KeyPath) -> np.ndarray:
    """`value` as an array of `dtype`, if that can hold it."""
    array = as_array(value)
    if array.dtype == dtype:
        return array
    if array.dtype.kind not in "biuf":
        raise InvalidValueError(f"expected numbers, got {reprlib.repr(value)}", key=key)
    if dtype.kind == "f":
        with np.errstate(over="ignore"):  # WebAssembly would not raise
            cast = array.astype(dtype)
        if (endless := np.count_nonzero(np.isinf(cast))) and endless > np.count_nonzero(np.isinf(array)):
            raise InvalidValueError(f"{reprlib.repr(value)} is too large for {dtype}", key=key)
        return cast
    with np.errstate(invalid="ignore"):
        cast = array.astype(dtype)
    if not (cast == array).all():
        span = None if dtype.kind == "b" else np.iinfo(dtype)
        expected = f"whole numbers from {span.min} to {span.max}" if span else "true or false"
        raise InvalidValueError(f"expected {expected}, got {reprlib.repr(value)}", key=key)
    return cast


def as_points(value: Any, key: str, dtype: type = np.float64, *, nested: bool = False) -> np.ndarray:
    """One point of shape (2,), or many of shape (n, 2); with `nested`, of any shape that ends in 2."""
    points, whole = as_array(value), dtype is np.int64
    if points.shape == (0,):
        return np.empty((0, 2), dtype)
    if points.dtype == object and not whole and all(isinstance(x, numbers.Real) for x in points.flat):
        points = points.astype(float)
    is_shaped = points.shape[-1:] == (2,) and (nested or points.ndim <= 2)
    if points.dtype.kind not in ("iu" if whole else "iuf") or not is_shaped:
        what = "a whole column and row" if whole else "x and y"
        message = f"expected {what}, or an array of such pairs, got {reprlib.repr(value)}"
        raise InvalidValueError(message, key=(key,))
    return points.astype(dtype, copy=False)


def _is_list(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    return isinstance(value, Sequence) and not isinstance(value, str | bytes)
