"""What one load spends and shares. A load is a scene, or else a sprite, font or map with all its files.

Real art takes a few dozen times the size of its files, so a load may take that, and `limits.load_bytes` more.
The costs are estimates, made before the memory is taken.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from ecs_sprites.limiting import limits

FRAME_BYTES = 600
"""A frame, without its pixels."""
ENTRY_BYTES = 100
"""A frame as an action lists or shows it, or a box or point on one frame."""
_EXPANSION = 32

T = TypeVar("T")


class _Load(ExitStack):
    def __init__(self) -> None:
        super().__init__()
        self.spent, self.made = 0, dict[Hashable, Any]()


_load: ContextVar[_Load | None] = ContextVar("load", default=None)


@contextmanager
def one_load() -> Iterator[None]:
    """Make the block one load, unless it is part of a larger one."""
    if _load.get():
        yield
        return
    with _Load() as load:
        load.callback(_load.reset, _load.set(load))
        yield


def kept_open(file: AbstractContextManager[T]) -> T:
    """Open `file` until the load ends."""
    load = _load.get()
    assert load is not None
    return load.enter_context(file)


def earn(file: Hashable, size: int) -> None:
    """Allow for a file of `size` bytes on the disk, the first time that the load reads it."""
    shared(("earned", file), lambda: spend(-size * _EXPANSION, "the file"))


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
