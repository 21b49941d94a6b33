"""Walking and copying graphs of objects with no recursion, so that a chain may have any length."""

import copy
import copyreg
import weakref
from collections.abc import Generator, Iterable
from typing import Any, cast

from ecs_sprites.ecs.world import BaseWorld
from ecs_sprites.errors import SaveError

Walk = Generator[Any, Any, Any]
"""A recursive function as a generator, which yields each inner call and is sent its result."""
ATOMS = frozenset((type(None), bool, int, float, str, bytes))
_WHOLE = (type, weakref.ref)


def result_of(walk: Walk) -> Any:
    """What `walk` returns."""
    stack, value = [walk], None
    while stack:
        try:
            stack.append(stack[-1].send(value))
            value = None
        except StopIteration as done:
            stack.pop()
            value = done.value
    return value


class Filler:
    """Fills sets and dicts. In a cycle, a key may lack the attributes that its hash needs until the end."""

    def __init__(self) -> None:
        self._waiting: list[tuple[Any, Any]] = []

    def fill(self, container: Any, items: list[Any]) -> None:
        """Put in a set's items or a dict's pairs, now or at `finish`."""
        try:
            _fill(container, items)
        except AttributeError:
            container.clear()
            self._waiting.append((container, items))

    def finish(self) -> None:
        """Fill those that had to wait."""
        while self._waiting:
            _fill(*self._waiting.pop())


def _fill(container: Any, items: list[Any]) -> None:
    if isinstance(container, set):
        container.update(items)
    else:
        for key, value in items:
            container[key] = value


class Copier(Filler):
    """`copy.deepcopy`, with the same `memo`."""

    def __init__(self, memo: dict[Any, Any]) -> None:
        super().__init__()
        self._memo, self._kept = memo, memo.setdefault(id(memo), [])

    def copy(self, value: Any) -> Any:
        """A deep copy, which shares with earlier ones what the originals share."""
        made = result_of(self._copy(value))
        self.finish()
        return made

    def _each(self, values: Iterable[Any]) -> Walk:
        made = []
        for each in values:
            made.append(each if type(each) in ATOMS else (yield self._copy(each)))
        return made

    def _note(self, value: Any, made: Any) -> Any:
        self._kept.append(value)  # so that its id is not given to another object
        return self._memo.setdefault(id(value), made)

    def _copy(self, value: Any) -> Walk:
        kind = type(value)
        if id(value) in self._memo:
            return self._memo[id(value)]
        if kind in (tuple, frozenset):
            return self._note(value, kind((yield from self._each(value))))
        state, items, pairs = None, None, None
        if kind in (list, set):
            made, items = self._note(value, kind()), value
        elif kind is dict:
            made, pairs = self._note(value, {}), value.items()
        elif isinstance(value, BaseWorld):
            raise SaveError("it holds a World")
        elif kind.__module__ == "builtins" or isinstance(value, _WHOLE) or hasattr(kind, "__deepcopy__"):
            return copy.deepcopy(value, self._memo)
        else:
            reduce = copyreg.dispatch_table.get(kind)
            recipe = reduce(value) if reduce else value.__reduce_ex__(4)
            if isinstance(recipe, str):
                return value
            make, arguments, state, items, pairs = cast(Any, (*recipe, None, None, None)[:5])
            made = self._note(value, make(*(yield from self._each(arguments))))
        if type(state) is dict:
            set_early(made, state.items())
        if state is not None:
            set_state(made, (yield self._copy(state)))
        if items is not None and kind is set:
            self.fill(made, (yield from self._each(items)))
        elif items is not None:
            made.extend((yield from self._each(items)))
        if pairs is not None:
            flat = yield from self._each([each for pair in pairs for each in pair])
            self.fill(made, list(zip(flat[::2], flat[1::2], strict=True)))
        return made


def set_early(value: Any, attributes: Iterable[tuple[Any, Any]]) -> None:
    """Give a new object its simple attributes before the rest, through which a cycle may ask for its hash."""
    has_own_hash = type(value).__hash__ not in (None, object.__hash__)
    if has_own_hash and hasattr(value, "__dict__") and not hasattr(value, "__setstate__"):
        vars(value).update((name, each) for name, each in attributes if _is_simple(each))


def _is_simple(value: Any) -> bool:
    return type(value) in ATOMS or (type(value) is tuple and all(type(each) in ATOMS for each in value))


def set_state(value: Any, state: Any) -> None:
    """Give a new object the state that ``__reduce_ex__`` gave."""
    if state is not None and hasattr(value, "__setstate__"):
        value.__setstate__(state)
        return
    attributes, slots = state if isinstance(state, tuple) else (state, None)
    if attributes:
        vars(value).update(attributes)
    for name, each in (slots or {}).items():
        object.__setattr__(value, name, each)
