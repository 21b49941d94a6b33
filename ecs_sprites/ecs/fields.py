"""How built-in components declare what they take. Keywords, scene keys and shader inputs come from this."""

import math
import reprlib
from collections.abc import Mapping
from functools import cached_property
from typing import Any, Literal

import numpy as np

from ecs_sprites.colors import parse_color
from ecs_sprites.ecs.component import Component, contents_of
from ecs_sprites.ecs.field import Field, read_only
from ecs_sprites.ecs.handles import stored
from ecs_sprites.ecs.store import Store
from ecs_sprites.ecs.varying import Varying
from ecs_sprites.errors import KeyPath, UnknownNameError, suggest, under_key
from ecs_sprites.spec import Color, Either, Flag, ListOf, Number, Spec, String
from ecs_sprites.timebase import MAX_SECONDS

Stage = Literal["always", "shaped", "shaded", "styled"]
"""Which variants of the shader read a field."""
SECONDS = Number(0, MAX_SECONDS, what="seconds from 0 to a century")
FRACTION = Number(0, 1, what="a fraction from 0 to 1")


class _Amount(Number):
    """A number that stays finite in a 32-bit column. Its bounds are named only once they are passed."""

    def describe(self) -> str:
        return "a number"

    def _content_errors(self, value: Any, key: Any) -> Any:
        return Number(self.low, self.high)._content_errors(value, key)


AMOUNT = _Amount(-(10**12), 10**12)
PAIR = ListOf(AMOUNT, 2)


class Declared(Field):
    """A built-in field. With a `doc` it is a keyword of `spawn` and a key of scenes.

    `within` is its range. `tween` lets tweens change it. `drawn` makes it an input of the shaders, where
    `bits` packs it into a word with others, and `part_of` names a vector that it shares with other floats.
    `name` and `keyword` are for one that is not a class attribute.
    """

    reads_as: tuple[str, str] | None = None
    """For type checkers: its types on an entity and on a group, if its dtype and shape don't tell them."""
    also_takes = ""
    """For type checkers: what Python may give for it, and a scene may not."""

    def __init__(
        self,
        dtype: Any = np.float32,
        shape: int | tuple[int, ...] = (),
        *,
        default: Any = 0,
        doc: str = "",
        within: Number | None = None,
        tween: bool = False,
        drawn: Stage | None = None,
        bits: int = 0,
        part_of: str = "",
        name: str = "default",
        keyword: str = "",
    ) -> None:
        self.__doc__ = self.doc = doc
        self.part_of = part_of
        self.within, self.tween, self.drawn, self.bits, self._keyword = within, tween, drawn, bits, keyword
        super().__init__(dtype, shape, default=default)
        self.name = name

    @property
    def keyword(self) -> str:
        """Its name in `spawn`, in scenes and in messages."""
        return self._keyword or self.name.lstrip("_")

    @cached_property
    def spec(self) -> Spec:
        """How a scene may give it."""
        return Varying(*self._written(), doc=self.doc)

    def _written(self) -> tuple[Spec, Spec | None]:
        """One value in a scene, and an end of a range if it can have one."""
        if self.dtype.kind == "b":
            return Flag(), None
        span = None if self.dtype.kind == "f" else np.iinfo(self.dtype)
        one: Spec = self.within or (Number(span.min, span.max, whole=True) if span else AMOUNT)
        if self.shape:
            row = ListOf(one, self.shape[0])
            one = Either((one, row)) if self._spreads else row
        return one, one

    def _span(self) -> tuple[float, float]:
        low, high = (None, None) if self.within is None else (self.within.low, self.within.high)
        return -math.inf if low is None else low, math.inf if high is None else high

    @property
    def _key(self) -> KeyPath:
        return (self.keyword,)

    def _numbers(self, value: Any) -> np.ndarray:
        numbers = super()._numbers(value)
        if self.within is not None:
            self.within.check_all(numbers, self._key)
        return numbers


class Option:
    """A keyword and scene key that is no column, such as an action. `name` is the constructor's for it."""

    def __init__(self, keyword: str, spec: Spec, name: str = "", *, also_takes: str = "") -> None:
        self.keyword, self.spec, self.doc, self.name = keyword, spec, spec.doc, name or keyword
        self.also_takes = also_takes


class PairField(Declared):
    """x and y, for which a single number is a mistake."""

    _spreads = False

    def __init__(self, **declared: Any) -> None:
        super().__init__(np.float32, 2, **declared)


class ColorField(Declared):
    """RGBA bytes."""

    _spreads, _stores_numbers = False, True

    def __init__(self, **declared: Any) -> None:
        super().__init__(np.uint8, 4, **declared)

    def _written(self) -> tuple[Spec, Spec | None]:
        return Color(), Color()

    def _set(self, view: Component, value: Any) -> None:
        if type(value) is tuple and len(value) == 3 and type(value[0]) is int and view._target is not None:
            self.__set__(view, (*value, 255))  # which is quick for one entity
        else:
            super()._set(view, value)

    def _parse(self, value: Any, store: Store | None) -> Any:
        if type(value) is tuple and len(value) == 3 and (plain := self._plainly((*value, 255))) is not None:
            return plain
        with under_key(self.name):
            if isinstance(value, str):
                return np.array(parse_color(value), np.uint8)
            if isinstance(value, list | tuple) and any(isinstance(each, str) for each in value):
                return np.array([parse_color(each) for each in value], np.uint8)
        channels = self._numbers(value)
        if channels.shape[-1:] == (3,):
            return np.concatenate((channels, np.full((*channels.shape[:-1], 1), 255, np.uint8)), axis=-1)
        return channels


class ChoiceField(Declared):
    """One of a few names, stored as its place in `choices`. A group's are read as a locked array of names."""

    def __init__(self, *choices: Any, **declared: Any) -> None:
        self.choices = choices
        super().__init__(np.uint8, bits=(len(choices) - 1).bit_length(), **declared)

    def _written(self) -> tuple[Spec, Spec | None]:
        return String(tuple(filter(None, self.choices))), None

    def _parse(self, value: Any, store: Store | None) -> Any:
        if (value is None or type(value) is str) and value in self.choices:
            return np.array(self.choices.index(value), np.uint8)
        given = np.asarray(value, object)
        codes = np.full(given.shape, len(self.choices), np.uint8)
        for code, choice in enumerate(self.choices):
            codes[given == choice] = code
        if (codes == len(self.choices)).any():
            wrong = given[codes == len(self.choices)].flat[0]
            names = [each for each in self.choices if isinstance(each, str)]
            raise self._error(f"unknown value {wrong!r}{suggest(wrong, names)}")
        return codes

    def _present(self, value: np.ndarray, view: Component) -> Any:
        return self.choices[value.item()]

    def _present_many(self, column: np.ndarray) -> np.ndarray:
        return read_only(np.array(self.choices, object)[column])

    def _portable(self, value: np.ndarray, store: Store) -> Any:
        return np.array(self.choices, object)[value]


class RectField(Declared):
    """x, y, width and height in pixels. None, stored as NaN, means that there is no rectangle."""

    _spreads = False
    reads_as, also_takes = ("Vector[float] | None", "NDArray[np.float32]"), "None"

    def __init__(self, **declared: Any) -> None:
        super().__init__(np.float32, 4, default=np.nan, **declared)

    def _written(self) -> tuple[Spec, Spec | None]:
        return ListOf(AMOUNT, 4), PAIR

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


class NameField(Declared):
    """A name or None, stored as a key that is 0 for None. A group's are read as a locked array."""

    reads_as, also_takes = ("str | None", "NDArray[Any]"), "None"
    noun = ""
    """What a name names, in messages, if that is not its keyword."""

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
            message = f"unknown {self.noun or self.keyword} {wrong[0]!r}{suggest(wrong[0], known)}"
            raise UnknownNameError(message, key=self._key)
        return keys

    def _portable(self, value: np.ndarray, store: Store) -> Any:
        keys, which = np.unique(value, return_inverse=True)
        names = np.array([self.names(store).get(key) for key in keys.tolist()], object)
        return names[which] if value.ndim else names[0]
