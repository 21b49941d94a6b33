"""What the `Field` attributes of a game's own `Resource` do."""

from __future__ import annotations

import copy
from typing import Any

import numpy as np

from ecs_sprites.ecs.field import Field
from ecs_sprites.ecs.resource import USERS, Resource
from ecs_sprites.errors import SaveError, UnknownNameError, suggest


class _Value:
    """One field. A number reads as Python's own, and a vector as the array that holds it."""

    def __init__(self, field: Field) -> None:
        self.field = field

    def __get__(self, resource: Resource | None, kind: type | None = None) -> Any:
        if resource is None:
            return self.field
        value = array_of(resource, self.field)
        return value if value.ndim else value.item()

    def __set__(self, resource: Resource, value: Any) -> None:
        array_of(resource, self.field)[...] = self.field._coerce(value, resource.store, None)


def array_of(resource: Resource, field: Field) -> np.ndarray:
    """Where a resource keeps a field's value."""
    if field.name not in vars(resource):
        vars(resource)[field.name] = field.default.copy()
    return vars(resource)[field.name]


def resource_fields(kind: type[Resource]) -> dict[str, Field]:
    """A resource's fields by name."""
    return getattr(kind, "_fields", {})


def declare(kind: Any) -> None:
    """Give a user's subclass of `Resource` its key, and unless it has its own, the state of its fields."""
    kind.state_key = USERS + kind.__name__
    own = {name: each for name, each in vars(kind).items() if isinstance(each, Field)}
    kind._fields = {name: copy.copy(each) for name, each in (resource_fields(kind) | own).items()}
    for name, field in kind._fields.items():
        if hasattr(Resource, name) or name == "store":
            raise UnknownNameError(f"{kind.__name__} cannot have a field called {name}, which Resource uses")
        field.__set_name__(kind, name)
        setattr(kind, name, _Value(field))
    if kind.get_state is Resource.get_state:
        kind.get_state, kind.hashed_state, kind.from_plain = _get_state, _hashed_state, _from_plain
        kind.set_state, kind.__setattr__ = _set_state, _set_attribute
        kind.__repr__ = _repr if kind.__repr__ is object.__repr__ else kind.__repr__


def _get_state(self: Any) -> dict[str, Any]:
    return {name: array_of(self, field).copy() for name, field in self._fields.items()}


def _hashed_state(self: Any) -> dict[str, Any] | None:
    values = sorted(_get_state(self).items())
    return {k: (v + 0).tolist() for k, v in values if not np.array_equal(v, self._fields[k].default)} or None


def _from_plain(self: Any, data: dict[str, np.ndarray]) -> dict[str, Any]:
    for name, value in data.items():
        field = self._fields.get(name)
        if field is None or value.shape != field.shape or not np.can_cast(value, field.dtype, "same_kind"):
            form = "" if field is None else f" as {value.dtype} of shape {value.shape}"
            raise SaveError(f"it needs the field {type(self).__name__}.{name}{form}, which this game lacks")
    return data


def _set_state(self: Any, state: dict[str, np.ndarray] | None) -> None:
    for name, field in self._fields.items():
        array_of(self, field)[...] = (state or {}).get(name, field.default)


def _set_attribute(self: Any, name: str, value: Any) -> None:
    """Anything but a field would be missing from saves, with no word."""
    if not (name.startswith("_") or name == "store" or hasattr(type(self), name)):
        hint = suggest(name, self._fields)
        advice = hint if hint.endswith("?") else f"; declare it with es.Field, or call a cache _{name}"
        raise UnknownNameError(f"{type(self).__name__} has no such field{advice}", key=(name,))
    object.__setattr__(self, name, value)


def _repr(self: Any) -> str:
    values = ", ".join(f"{name}={value.tolist()}" for name, value in _get_state(self).items())
    return f"{type(self).__name__}({values})"
