"""Python values as JSON, and back, with no pickle: only classes that the caller names are ever made."""

from __future__ import annotations

import copyreg
import json
import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from enum import Enum
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from ecs_sprites.core.component import Component, contents_of, with_contents
from ecs_sprites.core.handles import Handle, Row, branch_of, exists, serial_of, store_of
from ecs_sprites.core.store import Store
from ecs_sprites.core.vector import Pair, Vector
from ecs_sprites.errors import SaveError, suggest
from ecs_sprites.limiting import limits

_NEW_OBJECT = vars(copyreg)["__newobj__"]


class Encoder:
    """Turns values into JSON's types. All but null, booleans, finite numbers and strings become tagged lists.

    `put_array` stores an array's little-endian bytes elsewhere, and returns what stands for them.
    """

    def __init__(
        self, store: Store, put_array: Callable[[np.ndarray], Any], *, for_hash: bool = False
    ) -> None:
        self._store, self._put_array, self._for_hash = store, put_array, for_hash
        self._numbers: dict[int, int] | None = None
        self._shared: dict[int, int] = {}
        self._kept: list[Any] = []
        self._classes: dict[str, type] = {}

    def data(self, value: Any, where: str) -> Any:
        """Encode our own plain data, in which it means nothing that two parts are one object."""
        self._numbers = None
        return self._encode(value, where, 0)

    def component(self, value: Any) -> Any:
        """Encode a user's object, keeping what it shares with those encoded before."""
        self._numbers = self._shared
        return self._encode(value, type(value).__name__, 0)

    def class_name(self, kind: type) -> str:
        """The name that `kind` goes by."""
        if self._classes.setdefault(kind.__name__, kind) is not kind:
            raise SaveError(f"two different classes are called {kind.__name__}")
        return kind.__name__

    def _encode(self, value: Any, where: str, depth: int) -> Any:
        if isinstance(value, Pair):
            value = tuple(value)
        kind = type(value)
        if value is None or kind in (bool, str) or (kind is int and value.bit_length() <= 128):
            return value
        if isinstance(value, Enum):
            return ["enum", self.class_name(kind), self._encode(value.value, where, depth)]
        if isinstance(value, np.generic) and value.dtype.kind in "biufU":
            if self._numbers is None:
                return self._encode(value.item(), where, depth)
            return ["scalar", value.dtype.str[1:], self._encode(value.item(), where, depth)]
        if kind is float:
            return value if math.isfinite(value) else ["float", repr(value)]
        if isinstance(value, Handle):
            return self._handle(value, where)
        if depth > limits.nesting:
            raise SaveError(f"cannot save {where[:80]}: it is nested deeper than ecs_sprites.limits.nesting")
        if self._numbers is not None and kind not in (tuple, frozenset, int, bytes, complex, Fraction):
            if id(value) in self._numbers:
                return ["same", self._numbers[id(value)]]
            number = self._numbers[id(value)] = len(self._numbers)
            self._kept.append(value)  # so that its id is not given to another object
            return ["first", number, self._compound(value, where, depth + 1)]
        return self._compound(value, where, depth + 1)

    def _compound(self, value: Any, where: str, depth: int) -> Any:
        kind = type(value)

        def items(values: Iterable[Any]) -> list[Any]:
            return [self._encode(each, f"{where}[{index}]", depth) for index, each in enumerate(values)]

        if kind in (list, tuple, Vector):
            return [kind.__name__.lower(), *items(value)]
        if kind is deque:
            return ["deque", value.maxlen, *items(value)]
        if kind in (set, frozenset):  # whose order changes from process to process
            order = Encoder(self._store, self._put_array, for_hash=True)
            return [
                kind.__name__,
                *items(sorted(value, key=lambda each: json.dumps(order.data(each, where)))),
            ]
        if kind is dict or (self._numbers is None and isinstance(value, Mapping)):
            pairs = ((key, each, f"{where}.{key}") for key, each in value.items())
            return ["dict", *([self._encode(k, at, depth), self._encode(v, at, depth)] for k, v, at in pairs)]
        if isinstance(value, np.ndarray) and value.dtype.kind in "biufcU":
            array = np.asarray(value, value.dtype.newbyteorder("<"), order="C")
            return ["array", array.dtype.str[1:], list(array.shape), self._put_array(array)]
        if kind in (int, bytes, complex, Fraction):
            return [
                kind.__name__.lower(),
                hex(value) if kind is int else value.hex() if kind is bytes else str(value),
            ]
        if isinstance(value, Path):
            return ["path", os.fspath(value)]
        if isinstance(value, Component):
            held = contents_of(value)
            return ["component", self.class_name(kind), self._encode(held, where, depth)]
        try:
            make, (_, *arguments), state, *extras = value.__reduce_ex__(2)
        except (TypeError, ValueError):
            make = None
        if make is not _NEW_OBJECT or any(extras):
            raise SaveError(f"cannot save {where}: a {kind.__name__} is not plain data")
        if type(state) is dict:
            state = dict(state)  # not the live __dict__, which must not count as a shared object
        return ["object", self.class_name(kind), items(arguments), self._encode(state, where, depth)]

    def _handle(self, handle: Handle, where: str) -> Any:
        if store_of(handle) is not self._store or serial_of(handle) < 0:
            raise SaveError(f"cannot save {where}: {handle!r} is not an entity or group of this world")
        kind = "entity" if isinstance(handle, Row) else "group"
        if self._for_hash:
            return [kind, serial_of(handle) if exists(handle) else None]
        return [kind, serial_of(handle), branch_of(handle)]


class Decoder:
    """The way back. `get_array` gives the array for a dtype, a shape and what stood for its bytes."""

    def __init__(
        self,
        store: Store,
        classes: Iterable[type],
        get_array: Callable[[np.dtype, list[int], Any], np.ndarray],
    ) -> None:
        self._store, self._get_array = store, get_array
        self._classes: dict[str, type] = {
            kind.__name__: kind for kind in (*_PLAIN, *classes)
        } | store.features.components
        self._shared: dict[int, Any] = {}

    def class_named(self, name: str) -> Any:
        """The class that the caller gave under `name`."""
        if name not in self._classes:
            given = [
                each
                for each, kind in self._classes.items()
                if kind not in _PLAIN and each not in self._store.features.components
            ]
            hint = suggest(name, given) if given else ""
            raise SaveError(f"it needs the class {name}; pass it in components=[...]{hint}")
        return self._classes[name]

    def decode(self, data: Any, number: int | None = None) -> Any:
        """The value of `data`. A container is numbered before its contents are read, as they may hold it."""
        if not isinstance(data, list):
            return data
        tag, *parts = data
        if tag == "first":
            self._shared[parts[0]] = value = self.decode(parts[1], parts[0])
            return value
        if tag in ("list", "dict", "deque", "object"):
            return self._container(tag, parts, number)
        if tag in _COLLECTIONS:
            return _COLLECTIONS[tag](map(self.decode, parts))
        if tag in _TEXTS:
            return _TEXTS[tag](*parts)
        match data:
            case ["same", int(known)]:
                return self._shared[known]
            case ["entity" | "group", int(serial), int(branch)]:
                kind = self._store.row_type if tag == "entity" else self._store.rows_type
                return kind(self._store, serial, branch)
            case ["array", str(dtype), list(shape), where]:
                return self._get_array(_dtype(dtype), shape, where)
            case ["scalar", str(dtype), value]:
                return _dtype(dtype).type(self.decode(value))
            case ["enum", str(name), value] if issubclass(self.class_named(name), Enum):
                return self.class_named(name)(self.decode(value))
            case ["component", str(name), held] if issubclass(self.class_named(name), Component):
                return with_contents(self.class_named(name), self.decode(held))
        raise ValueError(f"unknown kind of value {tag!r}")

    def _container(self, tag: str, parts: list[Any], number: int | None) -> Any:
        value: Any
        if tag == "object":
            kind = self.class_named(parts[0])
            if kind in _PLAIN:
                raise ValueError(f"{parts[0]} is not an object")
            value = kind.__new__(kind, *map(self.decode, parts[1]))
        else:
            value = deque(maxlen=parts.pop(0)) if tag == "deque" else {} if tag == "dict" else []
        if number is not None:
            self._shared[number] = value
        if tag == "object":
            _set_state(value, self.decode(parts[2]))
        elif tag == "dict":
            value.update((self.decode(key), self.decode(each)) for key, each in parts)
        else:
            value.extend(map(self.decode, parts))
        return value


def _fraction(text: str) -> Fraction:
    return Fraction(*map(int, text.split("/")))  # Fraction(text) would expand "1e999999999"


_PLAIN = (bool, int, float, complex, str, bytes, list, tuple, dict, set, frozenset, deque, np.ndarray)
_COLLECTIONS: dict[str, Any] = {"tuple": tuple, "set": set, "frozenset": frozenset, "vector": Vector}
_TEXTS: dict[str, Any] = {
    "float": float,
    "int": lambda text: int(text, 16),
    "bytes": bytes.fromhex,
    "complex": complex,
    "fraction": _fraction,
    "path": Path,
}


def _dtype(name: str) -> np.dtype:
    if name[0] not in "biufcU" or not name[1:].isdigit():
        raise ValueError(f"unknown dtype {name!r}")
    return np.dtype(f"<{name}")


def _set_state(value: Any, state: Any) -> None:
    if state is not None and hasattr(value, "__setstate__"):
        value.__setstate__(state)
        return
    for attributes in state if isinstance(state, tuple) else (state,):
        for name, each in (attributes or {}).items():
            object.__setattr__(value, name, each)
