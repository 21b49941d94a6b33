"""Handles: names for one row, or for a table's rows, that stay right while rows move."""

from __future__ import annotations

import reprlib
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

import numpy as np

from ecs_sprites.ecs.component import Component
from ecs_sprites.ecs.field import Field
from ecs_sprites.ecs.table import Table
from ecs_sprites.errors import DeadEntityError, InvalidValueError, UnknownNameError, UsageError
from ecs_sprites.kernels.access import HandleMemory
from ecs_sprites.kernels.indices import are_rows
from ecs_sprites.spec import as_array

if TYPE_CHECKING:
    from ecs_sprites.ecs.store import Store

C = TypeVar("C", bound=Component)
NOBODY = -(2**31)
"""The index of no member. It is negative, and too far so for numpy to count it from an array's end."""
GENERATIONS = "generations"
"""The key, in the memo of a deep copy, of a function from a uid and a generation to the copy's generation."""
_NOWHERE = Table(())
_NOWHERE.retire()


class Handle(HandleMemory):
    """What a component view reads and writes through."""

    __slots__ = ()
    _store: Store
    _uid: int
    _generation: int
    _table: Table
    _views: dict[type[Component], Any]
    _epoch: int
    _row: int

    def __init__(self, store: Store, uid: int, generation: int, table: Table | None = None) -> None:
        HandleMemory.__init__(self, store, uid, generation, table or _NOWHERE)

    def _found(self) -> bool:
        """Bring the handle up to date, and say whether what it names still exists."""
        raise NotImplementedError

    def _select(self) -> tuple[Table, int | None]:
        """The table, and the row in it or None for all its rows."""
        raise NotImplementedError

    def _despawn(self) -> None:
        raise NotImplementedError

    def _rows(self, where: Any = True) -> tuple[Table, np.ndarray]:
        """The compacted table and the row numbers that `where` picks, in the order given."""
        raise NotImplementedError

    def _view(self, component: type[C]) -> C:
        view = self._views.get(component)
        if view is None:
            self._need(component)
            view = self._views[component] = component._view_of(self)
        return view

    def _need(self, component: type) -> tuple[Table, int | None]:
        table, row = self._select()
        if component not in table.components or (table.uneven and not table.holds(component, row)):
            raise self._lacks(component)
        return table, row

    def _lacks(self, kind: Any) -> UnknownNameError:
        (table, row), name = self._select(), getattr(kind, "__name__", kind)
        if row is None and kind in table.uneven:
            return UnknownNameError(f"only some of {self!r} have {name}; use world.query(es.Entity, {name})")
        advice = f"; give it one with .add({name})" if hasattr(self, "add") and isinstance(kind, type) else ""
        return UnknownNameError(f"{self!r} has no {name} component{advice}")

    def _get(self, field: Field, view: Component) -> Any:
        table, row = self._need(field.owner)
        if row is None:
            if type(field)._present_many is not Field._present_many:  # a computed copy, which needs no array
                return field._present_many(table.read(field))
            return table.columns[field].user_view(table.count, table.capacity, self._store.old_views)
        return field._present(table.cell(field, row), view)

    def _copy(self, field: Field) -> Any:
        table, row = self._need(field.owner)
        return field._portable(table.read(field) if row is None else table.cell(field, row), self._store)

    def _set(self, field: Field, value: Any) -> None:
        table, row = self._need(field.owner)
        if row is not None:
            table.assign(field, row, field._coerce(value, self._store, None))
        elif not (table.columns[field].is_user_view(value) and len(value) == table.count):  # as after `+=`
            table.assign(field, None, field._coerce(value, self._store, table.count))
        table.write_back()

    def _gone(self) -> DeadEntityError:
        return DeadEntityError(f"{self!r} has been despawned")

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Handle)
            and self._store is other._store
            and (self._uid, self._generation) == (other._uid, other._generation)
        )

    def __hash__(self) -> int:
        moved = self._store.first_uids
        return moved.get((self._uid, self._generation), self._uid) if moved else self._uid

    def __deepcopy__(self, memo: dict[Any, Any]) -> Self:
        store = memo.get(id(self._store), self._store)  # another one in a snapshot or a copy of the world
        renumber = memo.get(GENERATIONS, lambda uid, generation: generation)
        generation = renumber(self._uid, self._generation)
        return self if store is self._store else type(self)(store, self._uid, generation)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._store, self._uid, self._generation)

    def __repr__(self) -> str:
        name = self._store.name_of.get(self._uid) if self._found() else None
        return f"<{type(self).__name__} {f'#{self._uid}' if name is None else repr(name)}>"


class Row(Handle):
    """One entity."""

    __slots__ = ()

    def _found(self) -> bool:
        if self._is_in_place():
            return True
        if self._store.generation_of(self._uid) != self._generation:
            return False
        row = self._table.find(self._uid)
        place = self._store.locate(self._uid) if row is None else (self._table, row)
        if place is None:
            return False
        self._table, self._row = place
        self._epoch = self._table.epoch
        return True

    def _select(self) -> tuple[Table, int]:
        if not (self._is_in_place() or self._found()):
            raise self._gone()
        return self._table, self._row

    def _rows(self, where: Any = True) -> tuple[Table, np.ndarray]:
        self._select()[0].compact()
        table, row = self._select()
        if where is not None and not isinstance(where, bool | np.bool_):
            raise InvalidValueError("for one entity it can only be true or false", key=("where",))
        return table, np.array([row] if where else [], np.intp)

    def _despawn(self) -> None:
        if self._found():
            self._store.despawn_row(self._table, self._row)


class Rows(Handle):
    """All the rows of one table: a group, or one block of a query."""

    __slots__ = ()

    def _found(self) -> bool:
        if self._table.retired and self._store.generation_of(self._uid) == self._generation:
            self._table = self._store.groups.get(self._uid, _NOWHERE)
        return not self._table.retired

    def _select(self) -> tuple[Table, None]:
        if self._table.retired and not self._found():
            raise self._gone()
        self._table.compact()
        return self._table, None

    def _despawn(self) -> None:
        if self._found():
            self._store.delete_group(self._table)

    def _rows(self, where: Any = True) -> tuple[Table, np.ndarray]:
        table, _ = self._select()
        if where is True or where is None:  # None is what a search gives when it has found nothing
            return table, np.arange(table.count if where else 0)
        if isinstance(where, slice):
            return table, np.arange(*where.indices(table.count))
        if isinstance(where, Row):
            where = [where]
        if isinstance(where, list | tuple) and where and all(isinstance(each, Row) for each in where):
            where = [self._row_of(member) for member in where]
            if None in where:
                raise UsageError(f"not all of these entities are in {self!r}", key=("where",))
        return table, row_numbers(where, table.count)

    def _row_of(self, member: Row) -> int | None:
        table, row = member._select()
        if table is self._table.source:
            self._table.compact()
            return self._table.find(member._uid)
        return row if table is self._table else None


class Reference:
    """A handle of what is no entity, such as a sound. Its key is plain data, so that a save can hold it."""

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


def row_numbers(where: Any, count: int) -> np.ndarray:
    """Turn a mask over `count` rows, or indices (from the end if negative, in a list), into row numbers."""
    if are_rows(where, count):
        return where
    picked, key = as_array(where), ("where",)
    if picked.dtype.kind == "b":
        if picked.shape not in ((count,), ()):
            raise InvalidValueError(f"expected a mask of shape ({count},), got {picked.shape}", key=key)
        return picked.nonzero()[0] if picked.ndim else np.arange(count if picked else 0)
    if picked.size == 0:
        return np.empty(0, np.intp)
    if picked.dtype.kind not in "iu" or picked.ndim > 1:
        raise InvalidValueError(f"expected a mask or indices, got {reprlib.repr(where)}", key=key)
    low, high = int(picked.min()), int(picked.max())
    if low == NOBODY:
        raise InvalidValueError("these indices hold a search's miss; use found[found >= 0]", key=key)
    if low < -count or high >= count:
        raise InvalidValueError(f"no index {high if high >= count else low} in {count} rows", key=key)
    if low < 0 and isinstance(where, np.ndarray):  # it is more often a miss than the last member
        raise InvalidValueError(f"an array of indices cannot hold {low}; leave out misses", key=key)
    rows = picked.astype(np.intp, copy=False).reshape(-1)
    return rows % count if low < 0 else rows


# The members of handles are private because users hold them. Other packages go through these.


def store_of(owner: Any) -> Store:
    """The store of a handle or a world."""
    return owner._store


def uid_of(handle: Handle) -> int:
    """The uid of an entity or group; -1 for a block of lone entities."""
    return handle._uid


def generation_of(handle: Handle) -> int:
    """The generation of history in which it was spawned."""
    return handle._generation


def exists(handle: Handle) -> bool:
    """Whether what it names is in the world."""
    return handle._found()


def place_of(handle: Handle, component: type | None = None) -> tuple[Table, Any]:
    """The table, and the row or None for all. It must have `component`, if that is given."""
    return handle._select() if component is None else handle._need(component)


def rows_of(handle: Handle, where: Any = True) -> tuple[Table, np.ndarray]:
    """The compacted table, and the row numbers that `where` picks, in the order given."""
    return handle._rows(where)


def stored(handle: Handle, field: Field) -> Any:
    """A copy of its values of `field`, in a form that the field takes."""
    return handle._copy(field)


def remove(handle: Handle) -> None:
    """Despawn an entity or delete a group, if it exists."""
    handle._despawn()


def parts_of(reference: Reference) -> list[Any]:
    """The name of its class, and then its key."""
    return [type(reference).__name__, *reference._key]


def reference_from(store: Store, parts: list[Any]) -> Reference:
    """The reverse of `parts_of`."""
    return Reference._kinds[parts[0]](store, *parts[1:])
