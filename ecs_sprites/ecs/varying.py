"""The spec of an entity's value, which may be random or differ by member."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ecs_sprites.errors import InvalidValueError, KeyPath
from ecs_sprites.spec import Errors, Keys, ListOf, Number, Spec


@dataclass(frozen=True, eq=False, repr=False)
class Varying(Spec):
    """One `value` or ``{choice}``; ``{min, max}`` if there is an `end`; if `listed`, one for each member."""

    value: Spec
    end: Spec | None = None
    listed: bool = True

    @cached_property
    def _range(self) -> Keys | None:
        return Keys({"min": self.end, "max": self.end}, required=("min", "max")) if self.end else None

    @cached_property
    def _choice(self) -> Keys:
        return Keys({"choice": ListOf(self.value, least=1)}, required=("choice",))

    def describe(self) -> str:
        return self.value.describe()

    def members(self, value: Any) -> int | None:
        """How many members `value` is for, if it is a list with an item for each."""
        if not (self.listed and isinstance(value, list) and value):
            return None
        if not self.value.fits(value):
            return len(value)
        is_wrong = any(self.value.errors(value))  # as one value; so it may be a list of them
        is_many = is_wrong and (isinstance(value[0], list) or not any(self.value.errors(value[0])))
        return len(value) if is_many else None

    def _content_errors(self, value: Any, key: KeyPath) -> Errors:
        if not isinstance(value, Mapping):
            if self.listed and isinstance(self.value, Number) and self._is_many_numbers(value):
                return iter(())
            return (self.value if self.members(value) is None else ListOf(self.value)).errors(value, key)
        forms = [form for form in (self._choice, self._range) if form]
        for form in forms:
            if value.keys() == form.keys.keys():
                return form.errors(value, key)
        known = Keys({name: Spec() for form in forms for name in form.keys})
        misspelt = [error for error in known.errors(value, key) if error.message.endswith("?")]
        spelt = " or ".join(("{ choice = [...] }", "{ min = ..., max = ... }")[: len(forms)])
        message = f"expected {self.describe()}, or {spelt}; got a table of other keys"
        return iter(misspelt or [InvalidValueError(message, key=key)])

    def _is_many_numbers(self, value: Any) -> bool:
        """A quick yes for a long list. Files hold no tuples or arrays, so those are left to the field."""
        if not isinstance(value, list):
            return isinstance(value, Sequence | np.ndarray) and not isinstance(value, str)
        if not value or not set(map(type, value)) <= {int, float}:
            return False
        return not any(error for end in (np.min(value), np.max(value)) for error in self.value.errors(end))

    def _schema(self) -> dict[str, Any]:
        forms = (self.value, self._range, self._choice, ListOf(self.value, least=1) if self.listed else None)
        return {"anyOf": [form.json_schema() for form in forms if form]}


def leaves(option: Any, change: Callable[[Any], Any]) -> Any:
    """An option with ``change(value)`` for each value in its lists and choices. A range stays as it is."""
    if isinstance(option, list | tuple):
        return type(option)(leaves(each, change) for each in option)
    if isinstance(option, Mapping):
        return {"choice": leaves(option["choice"], change)} if "choice" in option else option
    return change(option)


def leaves_of(option: Any) -> list[Any]:
    """The values in an option's lists and choices."""
    found: list[Any] = []
    leaves(option, found.append)
    return found
