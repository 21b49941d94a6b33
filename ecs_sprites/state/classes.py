"""Objects of the user's classes, where a class may have changed since they were saved."""

import dataclasses
import dis
import inspect
from collections.abc import Callable
from dataclasses import MISSING
from enum import Enum, Flag
from functools import cache, reduce
from operator import or_
from typing import Any

from ecs_sprites.state.graphs import set_state

Lose = Callable[[str], None]


@cache
def attributes_of(kind: Any) -> list[str]:
    """The fields of a dataclass or named tuple, or else the attributes that the constructor assigns."""
    if dataclasses.is_dataclass(kind):
        return [field.name for field in dataclasses.fields(kind)]
    if issubclass(kind, tuple):
        return list(getattr(kind, "_fields", ()))
    makers = (vars(base).get("__init__") for base in kind.__mro__)
    steps = (step for each in makers if inspect.isfunction(each) for step in dis.get_instructions(each))
    return list(dict.fromkeys(step.argval for step in steps if step.opname == "STORE_ATTR"))


def new_object(kind: Any, arguments: list[Any], before: list[str] | None, lose: Lose) -> Any:
    """An object with no state yet. `before` is what `attributes_of` gave at the save, if that is known."""
    if issubclass(kind, tuple) and before and before != (fields := attributes_of(kind)):
        values = {**kind._field_defaults, **dict(zip(before, arguments, strict=True))}
        for name in fields:
            if name not in values:
                lose(f"a default for {kind.__name__}.{name}")
        arguments = [values.get(name) for name in fields]
    return kind.__new__(kind, *arguments)


def fill_object(value: Any, state: Any, before: list[str] | None, lose: Lose) -> None:
    """Give `value` its saved `state`, and a default for each attribute that its class has gained."""
    kind: Any = type(value)
    now, restores = attributes_of(kind), getattr(kind, "__setstate__", None)
    if getattr(restores, "__module__", None) == "dataclasses":  # frozen with slots, so its state is a list
        state = dict(zip(now if before is None else before, state, strict=False))
    elif restores is not None or isinstance(value, tuple):
        return set_state(value, state)
    attributes, slots = state if isinstance(state, tuple) else (state, None)
    held = {**(attributes or {}), **(slots or {})}
    for name, each in held.items():
        try:
            object.__setattr__(value, name, each)
        except AttributeError:
            lose(f"the field {kind.__name__}.{name}")
    if before is None and dataclasses.is_dataclass(kind):
        before = [x.name for x in dataclasses.fields(kind) if not x.init and x.default_factory is MISSING]
    if before is not None and before != now:
        _give_defaults(value, [name for name in now if name not in before and name not in held], lose)


def _give_defaults(value: Any, gained: list[str], lose: Lose) -> None:
    fields, model = getattr(value, "__dataclass_fields__", {}), None
    for name in gained:
        field = fields.get(name)
        if field is not None and field.default_factory is not MISSING:
            object.__setattr__(value, name, field.default_factory())
        elif field is not None and field.default is not MISSING:
            object.__setattr__(value, name, field.default)
        elif (model := _made_like(value) if model is None else model) is None:
            lose(f"a default for {type(value).__name__}.{name}")
        elif hasattr(model, name):
            object.__setattr__(value, name, getattr(model, name))


def _made_like(value: Any) -> Any:
    """A new object from the constructor, given the attributes that have the names of its arguments."""
    try:
        takes = inspect.signature(type(value)).parameters
        return type(value)(**{name: getattr(value, name) for name in takes if hasattr(value, name)})
    except Exception:
        return None


def member_of(kind: type[Enum], name: str | None, value: Any, lose: Lose) -> Any:
    """The member called `name`; or with no name, the one with `value`."""
    names = [] if name is None else name.split("|") if issubclass(kind, Flag) else [name]
    if names and all(each in kind.__members__ for each in names):
        return reduce(or_, (kind[each] for each in names))
    if name is None or not all(each.isidentifier() for each in names):
        try:
            return kind(value)
        except ValueError:
            pass
    lose(f"the member {kind.__name__}.{value if name is None else name}")
    return None
