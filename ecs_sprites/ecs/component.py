"""The base of components whose values live in numpy columns."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from ecs_sprites.ecs.field import Field
from ecs_sprites.errors import EcsSpritesError, InvalidValueError, UnknownNameError, UsageError, suggest

if TYPE_CHECKING:
    from typing_extensions import TypeAliasType, TypeVar

    from ecs_sprites.declared_hints import ComponentViews
    from ecs_sprites.ecs.handles import Handle
    from ecs_sprites.ecs.pending import PendingSpawn

    _One = TypeVar("_One")
    _Many = TypeVar("_Many", default=Any)
    Each = TypeAliasType("Each", Any, type_params=(_One, _Many))
    """``Each[bool]`` is a bool on an entity and an array on a group. A second type replaces the array."""
else:
    from ecs_sprites.kernels.access import ViewMemory as ComponentViews

    Each = object


HAS, LACKS = "(has)", "(lacks)"
"""The names of the columns that mark the members that differ from their group by a component."""

HOMES = ("ecs_sprites.stage.", "ecs_sprites.plugins.")
"""Where the built-in plugins are."""


class _Slotted(type):
    """Gives components no ``__dict__``, so that assigning to a misspelt field raises."""

    def __new__(cls, name: str, bases: tuple[type, ...], body: dict[str, Any], **options: Any) -> _Slotted:
        return super().__new__(cls, name, bases, {"__slots__": (), **body}, **options)


class Component(ComponentViews, metaclass=_Slotted):
    """Subclass this with `Field` attributes to make a numpy-backed component.

    ``Health(points=3)`` holds starting values. Once it is added to an entity or a group, by our calls or by
    esper's, it is a live view of their rows.
    """

    if not TYPE_CHECKING:  # which cannot see the compiled base's `_target`
        __slots__ = ("_values",)
    _target: Handle | None
    _values: dict[str, Any]
    _qualified: ClassVar[str] = "es:Component"
    _fields: ClassVar[dict[str, Field]] = {}
    _takes: ClassVar[tuple[Any, ...]]
    """A built-in's starting values, in order, where they are not just its public fields."""
    _options: ClassVar[dict[str, Any]] = {}
    """The constructor's parameters in order, each with its declaration."""
    _repeats: ClassVar[frozenset[str]] = frozenset()
    """Options for which a string always gives the same columns, and numbers only give their own."""
    _only_starts: ClassVar[bool] = False
    """Whether it starts something and keeps nothing, so that any group's new members can take it."""
    _idle_by_default: ClassVar[bool] = False
    """Whether its defaults do nothing, so that a group can gain it for the sake of its new members."""

    _idle: ClassVar[dict[str, Any]] = {}
    """For a built-in: by field, a value that does nothing, if the default is not one. See `Table.uneven`."""
    _masks: ClassVar[dict[str, Field]]
    _is_plain: ClassVar[bool] = False
    """Whether its starting values go straight into its columns."""

    def __init_subclass__(cls) -> None:
        cls._masks = {}
        cls._qualified = "es:" * cls.__module__.startswith(HOMES) + cls.__name__
        for name, inherited in cls._fields.items():
            if name not in vars(cls):
                field = copy.copy(inherited)
                field.__set_name__(cls, name)
                setattr(cls, name, field)
        cls._fields = {name: value for name, value in vars(cls).items() if isinstance(value, Field)}
        public = [field for name, field in cls._fields.items() if not name.startswith("_")]
        cls._options = {each.name.lstrip("_"): each for each in vars(cls).get("_takes", public)}
        has_own_prepare = any("_prepare" in vars(base) for base in cls.__mro__ if base is not Component)
        cls._is_plain = not has_own_prepare and all(type(field) is Field for field in cls._fields.values())

    def __init__(self, *values: Any, **named: Any) -> None:
        name = type(self).__name__
        if len(values) > len(self._options):
            raise InvalidValueError(f"{name} takes at most {len(self._options)} values, got {len(values)}")
        for key in named:
            if key not in self._options:
                raise UnknownNameError(f"{name} has no such field{suggest(key, self._options)}", key=(key,))
        self._target = None
        self._values = dict(zip(self._options, values, strict=False), **named)

    @classmethod
    def _view_of(cls, target: Handle) -> Self:
        view = ComponentViews.__new__(cls)
        view._target = target
        return view

    @classmethod
    def _prepare(cls, pending: PendingSpawn, values: Mapping[str, Any]) -> None:
        """Check starting `values` and put them in `pending`, changing nothing in the world."""
        for name, value in values.items():
            pending.put(cls._fields[name], value)

    @classmethod
    def _inherit(cls, own: Mapping[str, Any], given: Mapping[Any, Mapping[str, Any]]) -> dict[str, Any]:
        """A later member's starting values, from the group's `own` and what is `given` for each component."""
        return {**own, **given.get(cls, {})}

    @classmethod
    def _column_named(cls, name: str) -> Field | None:
        """The field of a saved column."""
        if name in (HAS, LACKS) and name not in cls._masks:
            cls._masks[name] = Field(bool)
            cls._masks[name].__set_name__(cls, name)
        return cls._fields.get(name) or cls._masks.get(name)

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
        self._target = None

    def _attached(self) -> Handle:
        if self._target is None:
            raise UsageError(f"this {type(self).__name__} is not on an entity yet")
        return self._target

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        if self._target is not None:
            return self._view_of(copy.deepcopy(self._target, memo))
        return type(self)(**copy.deepcopy(self._values, memo))

    def __reduce__(self) -> tuple[Any, ...]:
        return with_contents, (type(self), contents_of(self))

    def __repr__(self) -> str:
        if self._target is None:
            given = (
                f"{k}={_shown(v) if isinstance(v, np.ndarray) else repr(v)}" for k, v in self._values.items()
            )
            return f"{type(self).__name__}({', '.join(given)})"
        try:
            values = ", ".join(f"{name}={_shown(value)}" for name, value in self._current_values().items())
        except EcsSpritesError:  # its entity has gone, or has lost it
            values = ""
        return f"<{type(self).__name__} of {self._target!r}{values and f': {values}'}>"


def _shown(value: Any) -> str:
    """A value in one short line, and a 32-bit number with no more digits than it has."""
    if isinstance(value, np.ndarray) and value.ndim and len(value) > 4:
        return f"[{', '.join(map(_shown, value[:3]))}, ...]"
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_shown, value))}]"
    return f"{value:.7g}" if isinstance(value, float) else repr(value)


def options_of(kind: type[Component]) -> Mapping[str, Any]:
    """The declarations of a component's starting values, by the constructor's names for them."""
    return kind._options


def fields_of(kind: type[Component]) -> Mapping[str, Field]:
    """A component's fields, by name."""
    return kind._fields


def column_named(kind: type[Component], name: str) -> Field | None:
    """The field of a saved column of `kind`, if it has one of that name."""
    return kind._column_named(name)


def contents_of(view: Component) -> Any:
    """The handle that a component is a view of; or, if it is on no entity, its starting values."""
    return view._values if view._target is None else view._target


def with_contents(kind: type[Component], contents: Any) -> Component:
    """The reverse of `contents_of`."""
    return kind(**contents) if isinstance(contents, Mapping) else kind._view_of(contents)


def is_built_in(kind: type | None) -> bool:
    """Whether it is one of the library's own components."""
    return getattr(kind, "_qualified", "").startswith("es:")


def qualified_name(kind: type) -> str:
    """What a class is called in worlds, hashes and saves. A user's may have the bare name of a built-in."""
    return kind._qualified if issubclass(kind, Component) else kind.__name__
