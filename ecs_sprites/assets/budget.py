"""The memory of one whole load: a scene, or else a sprite, font or map with all its files.

Real art takes a few dozen times the size of its files, so a load may take that, and `limits.load_bytes` more.
The costs are estimates, made before the memory is taken.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ecs_sprites.limiting import limits

FRAME_BYTES = 600
"""A frame, without its pixels."""
ENTRY_BYTES = 100
"""A frame as an action lists or shows it, or a box or point on one frame."""
_EXPANSION = 32

T = TypeVar("T")


@dataclass(eq=False, repr=False)
class _Load:
    spent: int = 0
    files: set[Hashable] = field(default_factory=set)
    made: dict[Hashable, Any] = field(default_factory=dict)


_load: ContextVar[_Load | None] = ContextVar("load", default=None)


@contextmanager
def one_load() -> Iterator[None]:
    """Add up what the block spends, unless it is part of a larger load."""
    token = _load.set(_load.get() or _Load())
    try:
        yield
    finally:
        _load.reset(token)


def earn(file: Hashable, size: int) -> None:
    """Allow for a file of `size` bytes on the disk, the first time that the load reads it."""
    if (load := _load.get()) and file not in load.files:
        load.files.add(file)
        load.spent -= size * _EXPANSION


def afford(size: int, what: str) -> None:
    """Raise `LimitError` unless the load has room for `size` bytes, which it needs only for a while."""
    if load := _load.get():
        limits.check("load_bytes", load.spent + size, f"bytes in {what}, with all that was loaded before")


def spend(size: int, what: str) -> None:
    """As `afford`, for bytes that are kept."""
    afford(size, what)
    if load := _load.get():
        load.spent += size


def shared(key: Hashable, make: Callable[[], T]) -> T:
    """What `make` returns, made only once for each `key` in a load."""
    made = load.made if (load := _load.get()) else {}
    if key not in made:
        made[key] = make()
    return made[key]
