"""Handles of things that are not entities, such as a sound that is playing."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar, Self

if TYPE_CHECKING:
    from ecs_sprites.ecs.store import Store


class Reference:
    """Names something in one world by numbers and strings, so that a saved component can hold it."""

    __slots__ = ("_key", "_store")
    _kinds: ClassVar[dict[str, type[Reference]]] = {}

    def __init__(self, store: Store, *key: Any) -> None:
        self._store, self._key = store, key

    def __init_subclass__(cls) -> None:
        cls._kinds[cls.__name__] = cls

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self._store is other._store and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        store = memo.get(id(self._store), self._store)  # another one in a snapshot or a copy of the world
        return type(self)(store, *self._key)


def parts_of(reference: Reference) -> list[Any]:
    """The name of its class, and then its key."""
    return [type(reference).__name__, *reference._key]


def reference_from(store: Store, parts: list[Any]) -> Reference:
    """The reverse of `parts_of`."""
    return Reference._kinds[parts[0]](store, *parts[1:])
