"""Python values as JSON, and back, with no pickle: only classes that the caller names are ever made."""

from __future__ import annotations

import copyreg
import hashlib
import json
import math
import os
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping
from enum import Enum
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from ecs_sprites.ecs.component import Component, contents_of, qualified_name, with_contents
from ecs_sprites.ecs.handles import (
    Handle,
    Reference,
    Row,
    exists,
    generation_of,
    parts_of,
    reference_from,
    store_of,
    uid_of,
)
from ecs_sprites.ecs.store import Store
from ecs_sprites.ecs.vector import Pair, Vector
from ecs_sprites.ecs.world import BaseWorld
from ecs_sprites.errors import SaveError
from ecs_sprites.limiting import limits
from ecs_sprites.state.classes import attributes_of, fill_object, member_of, new_object
from ecs_sprites.state.graphs import Filler, Walk, result_of, set_early

_NEW_OBJECT = vars(copyreg)["__newobj__"]
_DEEPEST = 64
"""What lies deeper in a user's object goes in a part of its own, as JSON is read and written by recursion."""
_AS_IS = (type(None), bool, str)
_AS_TEXT: dict[type, Callable[[Any], str]] = {int: hex, bytes: bytes.hex, complex: str, Fraction: str}
Where = tuple[Any, ...]
"""A name; or the place of a container, a format and a key."""


class _TooLarge(Exception):
    pass


class Encoder:
    """Turns values into JSON's types. All but null, booleans, finite numbers and strings become tagged lists.

    `put_array` stores an array's little-endian bytes elsewhere, and returns what stands for them.
    """

    def __init__(self, store: Any, put_array: Callable[[np.ndarray], Any], *, for_hash: bool = False) -> None:
        self._store, self._put_array, self._for_hash = store, put_array, for_hash
        self._numbers: dict[int, int] | None = None
        self._shared: dict[int, int] = {}
        self._kept: list[Any] = []
        self._ranks: dict[int, str] = {}
        self.classes: dict[str, Any] = {}
        self.parts: list[Any] = []

    def follow(self, earlier: Encoder) -> None:
        """Keep what later objects share with those that `earlier` encoded."""
        self._shared, self._kept = earlier._shared, earlier._kept

    def data(self, value: Any, where: str) -> Any:
        """Encode our own plain data, in which it means nothing that two parts are one object."""
        self._numbers = None
        return result_of(self._encode(value, (where,), 0))

    def component(self, value: Any) -> Any:
        """Encode a user's object, keeping what it shares with those encoded before."""
        self._numbers = self._shared
        return result_of(self._encode(value, (type(value).__name__,), 0))

    def class_name(self, kind: type) -> str:
        """The name that `kind` goes by."""
        if self.classes.setdefault(name := qualified_name(kind), kind) is not kind:
            raise SaveError(f"two different classes are called {kind.__name__}")
        return name

    def attributes(self) -> dict[str, list[str]]:
        """What each of the classes so far has, by which a later version of it is seen to have gained some."""
        plain = {name: kind for name, kind in self.classes.items() if not issubclass(kind, Component | Enum)}
        return {name: attributes_of(kind) for name, kind in plain.items()}

    def _encode(self, value: Any, where: Where, depth: int) -> Walk:
        if isinstance(value, Pair):
            value = tuple(value)
        kind = type(value)
        if kind in _AS_IS or (kind is int and value.bit_length() <= 128):
            return value
        if kind is float:
            return value if math.isfinite(value) else ["float", repr(value)]
        if isinstance(value, Enum):
            member = ["enum", self.class_name(kind), (yield self._encode(value.value, where, depth))]
            return member if self._for_hash else [*member, value.name]
        if isinstance(value, np.generic) and value.dtype.kind in "biufU":
            item = yield self._encode(value.item(), where, depth)
            return item if self._numbers is None else ["scalar", value.dtype.str[1:], item]
        if isinstance(value, Handle):
            return self._handle(value, where)
        if isinstance(value, Reference):
            if store_of(value) is not self._store:
                raise _unsavable(where, f"{value!r} is not of this world")
            return ["reference", *([] if self._for_hash else parts_of(value))]
        if self._numbers is None:
            return (yield from self._compound(value, where, depth + 1)) if self._enter(where, depth) else None
        if depth > _DEEPEST:
            self.parts.append((yield self._encode(value, where, 0)))
            return ["part", len(self.parts) - 1]
        if kind in (tuple, frozenset) or kind in _AS_TEXT:
            return (yield from self._compound(value, where, depth + 1))
        if id(value) in self._numbers:
            return ["same", self._numbers[id(value)]]
        number = self._numbers[id(value)] = len(self._numbers)
        self._kept.append(value)  # so that its id is not given to another object
        return ["first", number, (yield from self._compound(value, where, depth + 1))]

    def _enter(self, where: Where, depth: int) -> bool:
        """Whether to go into a container of plain data, which may hold itself."""
        if depth > limits.nesting:
            raise _unsavable(where, "it is nested deeper than ecs_sprites.limits.nesting")
        return True

    def _items(self, values: Iterable[Any], where: Where, depth: int) -> Walk:
        items = []
        for index, each in enumerate(values):
            is_plain = type(each) in _AS_IS or (type(each) in (int, float) and -1e30 < each < 1e30)
            items.append(each if is_plain else (yield self._encode(each, (where, "[{}]", index), depth)))
        return items

    def _pairs(self, mapping: Mapping[Any, Any], where: Where, depth: int) -> Walk:
        pairs = []
        for key, each in mapping.items():
            at = (where, ".{}", key)
            name = key if type(key) is str else (yield self._encode(key, at, depth))
            pairs.append([name, (yield self._encode(each, at, depth))])
        return pairs

    def _set(self, values: Iterable[Any], where: Where, depth: int) -> Walk:
        """A set's own order changes from process to process."""
        numbers = self._numbers or {}
        order = sorted(values, key=lambda each: (self._rank(each, where), numbers.get(id(each), math.inf)))
        return (yield from self._items(order, where, depth))

    def _rank(self, value: Any, where: Where) -> str:
        if id(value) not in self._ranks:
            try:
                rank = result_of(_Ranker(self._store, None)._encode(value, where, 0))
            except _TooLarge:
                rank = result_of(_Ranker(self._store, 3)._encode(value, where, 0))
            self._ranks[id(value)] = json.dumps(rank)
            self._kept.append(value)
        return self._ranks[id(value)]

    def _compound(self, value: Any, where: Where, depth: int) -> Walk:
        kind = type(value)
        if kind in (list, tuple, Vector):
            return [kind.__name__.lower(), *(yield from self._items(value, where, depth))]
        if kind is deque:
            return ["deque", value.maxlen, *(yield from self._items(value, where, depth))]
        if kind in (set, frozenset):
            return [kind.__name__, *(yield from self._set(value, where, depth))]
        if kind is dict or (self._numbers is None and isinstance(value, Mapping)):
            return ["dict", *(yield from self._pairs(value, where, depth))]
        if kind in (OrderedDict, Counter) or (kind is defaultdict and value.default_factory in _PLAIN):
            factory = value.default_factory.__name__ if kind is defaultdict else None
            return [kind.__name__.lower(), factory, *(yield from self._pairs(value, where, depth))]
        if isinstance(value, np.ndarray) and value.dtype.kind in "biufcU":
            array = np.asarray(value, value.dtype.newbyteorder("<"), order="C")
            return ["array", array.dtype.str[1:], list(array.shape), self._put_array(array)]
        if kind in _AS_TEXT:
            return [kind.__name__.lower(), _AS_TEXT[kind](value)]
        if isinstance(value, Path):
            return ["path", os.fspath(value)]
        if isinstance(value, Component):
            name = self.class_name(kind)
            return ["component", name, (yield self._encode(contents_of(value), where, depth))]
        try:
            recipe: Any = None if isinstance(value, BaseWorld) else value.__reduce_ex__(2)
            make, (_, *arguments), state, *extras = recipe
        except (TypeError, ValueError):
            make = None
        if isinstance(value, SimpleNamespace):
            make, arguments, state, extras = _NEW_OBJECT, [], vars(value), []
        if make is not _NEW_OBJECT or any(extras):
            raise _unsavable(where, f"a {kind.__name__} is not plain data")
        if type(state) is dict:
            state = dict(state)  # not the live __dict__, which must not count as a shared object
        name, arguments = self.class_name(kind), (yield from self._items(arguments, where, depth))
        return ["object", name, arguments, (yield self._encode(state, where, depth))]

    def _handle(self, handle: Handle, where: Where) -> Any:
        if store_of(handle) is not self._store or uid_of(handle) < 0:
            raise _unsavable(where, f"{handle!r} is not an entity or group of this world")
        kind = "entity" if isinstance(handle, Row) else "group"
        if self._for_hash:
            is_known = not isinstance(self._store, Store) or exists(handle)
            return [kind, uid_of(handle) if is_known else None]
        return [kind, uid_of(handle), generation_of(handle)]


class _Ranker(Encoder):
    """Spells out a set's item, to sort it by: whole, or as far as `depth` if it is large or in a cycle."""

    def __init__(self, store: Any, depth: int | None) -> None:
        super().__init__(store, digest, for_hash=True)
        self._depth, self._left = depth, 2000

    def _enter(self, where: Where, depth: int) -> bool:
        self._left -= 1
        if self._depth is None and (depth > _DEEPEST or self._left < 0):
            raise _TooLarge
        return self._depth is None or depth < self._depth

    def _set(self, values: Iterable[Any], where: Where, depth: int) -> Walk:
        return sorted((yield from self._items(values, where, depth)), key=json.dumps)


def digest(array: np.ndarray) -> str:
    """What stands for an array in a hash."""
    return hashlib.sha256(array.reshape(-1).view(np.uint8).data).hexdigest()


def _unsavable(where: Where, reason: str) -> SaveError:
    pieces = []
    while len(where) > 1:
        where, form, key = where
        pieces.append(form.format(key))
    path = "".join(reversed(pieces if len(pieces) < 20 else [*pieces[:8], "..", *pieces[-8:]]))
    return SaveError(f"cannot save {where[0]}{path}: {reason}")


class Decoder(Filler):
    """The way back. `get_array` gives the array for a dtype, a shape and what stood for its bytes.

    A class, field or member that is missing is noted in `gone`, and None takes its place.
    """

    def __init__(
        self,
        store: Any,
        classes: Iterable[type],
        get_array: Callable[[np.dtype, list[int], Any], np.ndarray],
        parts: Iterable[Any],
        attributes: Mapping[str, list[str]],
        shared: dict[int, Any] | None = None,
    ) -> None:
        """`shared` holds the objects that the decoders of earlier parts of the file have made, by number."""
        super().__init__()
        self._store, self._get_array, self._attributes = store, get_array, attributes
        known = (*_PLAIN, SimpleNamespace, *classes)
        self.classes: MutableMapping[str, Any] = {qualified_name(kind): kind for kind in known}
        self._parts, self._shared = dict(enumerate(parts)), {} if shared is None else shared
        self.refill: Mapping[int, Any] = {}
        """Objects to fill in place of new ones, by number."""
        self.gone: dict[str, None] = {}
        self.lose: Callable[[str], None] = self.gone.setdefault

    def class_named(self, name: str) -> Any:
        """The class that the caller gave under `name`, or None."""
        if name not in self.classes:
            self.lose(f"the class {name} (pass it in components=[...])")
        return self.classes.get(name)

    def decode(self, data: Any) -> Any:
        """The value of `data`."""
        value = result_of(self._decode(data))
        self.finish()
        return value

    def _each(self, parts: Iterable[Any]) -> Walk:
        values = []
        for each in parts:
            values.append((yield self._decode(each)) if isinstance(each, list) else each)
        return values

    def _decode(self, data: Any, number: int | None = None) -> Walk:
        """A container is numbered before its contents are read, as they may hold it."""
        if not isinstance(data, list):
            return data
        tag, *parts = data
        if tag == "first":
            value, old = (yield from self._decode(parts[1], parts[0])), self.refill.get(parts[0], ())
            are_arrays = type(old) is type(value) is np.ndarray
            if are_arrays and old.shape == value.shape and old.dtype == value.dtype:
                old[...], value = value, old
            self._shared[parts[0]] = value
            return value
        if tag in _CONTAINERS or tag in _MAPPINGS or tag in ("deque", "object"):
            return (yield from self._container(tag, parts, number))
        if tag in _COLLECTIONS:
            return _COLLECTIONS[tag]((yield from self._each(parts)))
        if tag in _TEXTS:
            return _TEXTS[tag](*parts)
        match data:
            case ["same", int(known)]:
                return self._shared[known]
            case ["part", int(index)]:
                return (yield self._decode(self._parts.pop(index)))
            case ["entity" | "group", int(uid), int(generation)]:
                kind = self._store.row_type if tag == "entity" else self._store.rows_type
                return kind(self._store, uid, generation)
            case ["reference", *parts]:
                return reference_from(self._store, parts)
            case ["array", str(dtype), list(shape), where]:
                return self._get_array(_dtype(dtype), shape, where)
            case ["scalar", str(dtype), value]:
                return _dtype(dtype).type((yield self._decode(value)))
            case ["enum" | "component", str(name), held, *member]:
                kind, held = self.class_named(name), (yield self._decode(held))
                if kind is None:
                    return None
                if tag == "enum" and issubclass(kind, Enum):
                    return member_of(kind, member[0] if member else None, held, self.lose)
                if tag == "component" and issubclass(kind, Component):
                    return with_contents(kind, held)
        raise ValueError(f"unknown kind of value {tag!r}")

    def _container(self, tag: str, parts: list[Any], number: int | None) -> Walk:
        value: Any
        if tag == "object":
            kind, before = self.class_named(parts[0]), self._attributes.get(parts[0])
            if kind in _PLAIN or (kind is not None and issubclass(kind, Component | Enum)):
                raise ValueError(f"{parts[0]} is not an object")
            arguments = yield from self._each(parts[1])
            value = None if kind is None else new_object(kind, arguments, before, self.lose)
        elif tag in _MAPPINGS:
            factory = parts.pop(0)
            value = _MAPPINGS[tag](*[kind for kind in _PLAIN if kind.__name__ == factory])
        else:
            value = deque(maxlen=parts.pop(0)) if tag == "deque" else _CONTAINERS[tag]()
        if number is not None:
            if type(old := self.refill.get(number)) is type(value) and not isinstance(old, tuple):
                value = old
                if tag != "object":
                    value.clear()
            self._shared[number] = value
        if tag == "object":
            set_early(value, _simple_attributes(parts[2]))
            state = yield self._decode(parts[2])
            if value is not None:
                fill_object(value, state, before, self.lose)
        elif isinstance(value, dict):
            flat = yield from self._each([each for key, item in parts for each in (key, item)])
            self.fill(value, list(zip(flat[::2], flat[1::2], strict=True)))
        elif tag == "set":
            self.fill(value, (yield from self._each(parts)))
        else:
            value.extend((yield from self._each(parts)))
        return value


def _simple_attributes(state: Any) -> Iterator[tuple[str, Any]]:
    """Those of an object's encoded state that need no decoding."""
    match state:
        case ["first", _, ["dict", *pairs]]:
            for name, each in pairs:
                yield name, tuple(each[1:]) if isinstance(each, list) and each[0] == "tuple" else each


_PLAIN = (bool, int, float, complex, str, bytes, list, tuple, dict, set, frozenset, deque, np.ndarray)
_CONTAINERS: dict[str, Any] = {"list": list, "set": set, "dict": dict}
_MAPPINGS: dict[str, Any] = {"ordereddict": OrderedDict, "counter": Counter, "defaultdict": defaultdict}
_COLLECTIONS: dict[str, Any] = {"tuple": tuple, "frozenset": frozenset, "vector": Vector}
_TEXTS: dict[str, Any] = {
    "float": float,
    "int": lambda text: int(text, 16),
    "bytes": bytes.fromhex,
    "complex": complex,
    "fraction": lambda text: Fraction(*map(int, text.split("/"))),  # Fraction(text) would expand "1e9999"
    "path": Path,
}


def _dtype(name: str) -> np.dtype:
    if name[0] not in "biufcU" or not name[1:].isdigit():
        raise ValueError(f"unknown dtype {name!r}")
    return np.dtype(f"<{name}")
