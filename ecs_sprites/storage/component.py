"""The base of components whose values live in numpy columns."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Self

from ecs_sprites.errors import InvalidValueError, UnknownNameError, UsageError, suggest
from ecs_sprites.storage.field import Field

if TYPE_CHECKING:
    from ecs_sprites.storage.draft import Draft
    from ecs_sprites.storage.handles import Handle

BUILT_IN: dict[str, type[Component]] = {}
SPAWN_OPTIONS: dict[str, tuple[type[Component], str]] = {}
"""For each keyword of `spawn`, the built-in component that takes it and that component's name for it."""


class _Slotted(type):
    """Gives components no ``__dict__``, so that assigning to a misspelt field raises."""

    def __new__(cls, name: str, bases: tuple[type, ...], body: dict[str, Any], **options: Any) -> _Slotted:
        return super().__new__(cls, name, bases, {"__slots__": (), **body}, **options)


class Component(metaclass=_Slotted):
    """Subclass this with `Field` attributes to make a numpy-backed component.

    ``Health(points=3)`` holds starting values. Once it is added to an entity or a group, by our calls or by
    esper's, it is a live view of their rows.
    """

    __slots__ = ("_target", "_values")
    _target: Handle | None
    _values: dict[str, Any]
    _fields: ClassVar[dict[str, Field]] = {}
    _options: ClassVar[tuple[str, ...]] = ()
    """The constructor's parameters, in order: the public fields, unless the class lists others."""

    def __init_subclass__(cls, _keywords: Mapping[str, str] | bool | None = None) -> None:
        """`_keywords` marks a built-in, and maps keywords of `spawn` to its options (True: all of them)."""
        for name, inherited in cls._fields.items():
            if name not in vars(cls):
                field = copy.copy(inherited)
                field.__set_name__(cls, name)
                setattr(cls, name, field)
        cls._fields = {name: value for name, value in vars(cls).items() if isinstance(value, Field)}
        if "_options" not in vars(cls):
            cls._options = tuple(name for name in cls._fields if not name.startswith("_"))
        if _keywords is not None:
            BUILT_IN[cls.__name__] = cls
            names = {name: name for name in cls._options} if _keywords is True else _keywords or {}
            SPAWN_OPTIONS.update({keyword: (cls, option) for keyword, option in names.items()})

    def __init__(self, *values: Any, **named: Any) -> None:
        name = type(self).__name__
        if len(values) > len(self._options):
            raise InvalidValueError(f"{name} takes at most {len(self._options)} values, got {len(values)}")
        for key in named:
            if key not in self._options:
                raise UnknownNameError(f"{name} has no such field{suggest(key, self._options)}", key=(key,))
        self._bind(None)
        self._values = dict(zip(self._options, values, strict=False), **named)

    @classmethod
    def _view_of(cls, target: Handle) -> Self:
        view = object.__new__(cls)
        view._bind(target)
        return view

    def _bind(self, target: Handle | None) -> None:
        self._target = target

    @classmethod
    def _draft(cls, draft: Draft, values: Mapping[str, Any]) -> None:
        """Check starting `values` and put them in `draft`, changing nothing in the world."""
        for name, value in values.items():
            draft.put(cls._fields[name], value)

    def _starting_values(self) -> dict[str, Any]:
        """What it was made with; or, for a view that was not made by hand, what it holds now."""
        try:
            return self._values
        except AttributeError:
            return self._current_values()

    def _current_values(self) -> dict[str, Any]:
        target = self._attached()
        return {name: target._copy(self._fields[name]) for name in self._options if name in self._fields}

    def _detach(self) -> None:
        self._values = self._current_values()
        self._bind(None)

    def _attached(self) -> Handle:
        if self._target is None:
            raise UsageError(f"this {type(self).__name__} is not on an entity yet")
        return self._target

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        if self._target is not None:
            return self._view_of(copy.deepcopy(self._target, memo))
        return type(self)(**copy.deepcopy(self._values, memo))

    def __repr__(self) -> str:
        if self._target is not None:
            return f"<{type(self).__name__} of {self._target!r}>"
        return f"{type(self).__name__}({', '.join(f'{key}={each!r}' for key, each in self._values.items())})"
