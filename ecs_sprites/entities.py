"""The handles that users hold: one entity, a group, or a block of a query."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar, Unpack

import numpy as np

from ecs_sprites.ecs.component import Component
from ecs_sprites.ecs.events.system import EventSystem
from ecs_sprites.ecs.excerpt import Excerpt
from ecs_sprites.ecs.field import read_only
from ecs_sprites.ecs.handles import NOBODY, Handle, Row, Rows, exists, place_of, uid_of
from ecs_sprites.ecs.spawning import checked_count, grow
from ecs_sprites.ecs.store import Store
from ecs_sprites.ecs.table import Table
from ecs_sprites.ecs.templates import for_members
from ecs_sprites.ecs.vector import Pair
from ecs_sprites.errors import InvalidValueError, UnknownNameError
from ecs_sprites.kernels.access import ViewOf, quick_get
from ecs_sprites.kernels.indices import Found, distinct
from ecs_sprites.kernels.spawns import despawn_in_place
from ecs_sprites.plugins.animation import Animator
from ecs_sprites.plugins.motion import Motion
from ecs_sprites.stage.sprite import BLANK, BODY, SPRITE, Geometry, Library, SpriteRef
from ecs_sprites.stage.transform import Transform

T = TypeVar("T")


class _NoSuchMember(UnknownNameError, IndexError):
    pass


class _Parts(Handle):
    """What can be read from one entity and from many alike."""

    __slots__ = ()

    transform = ViewOf(0, Transform, "Position, rotation and scale.")
    sprite_ref = ViewOf(1, SpriteRef, "Sprite, frame, colour, flips and layer.")
    animator = ViewOf(2, Animator, "Playback of the sprite's actions.")
    motion = ViewOf(3, Motion, "Velocity, spin and edges.")

    def get(self, kind: type[T]) -> T:
        """The component of class `kind`: one of ours, or a plain esper one."""
        if not self.has(kind):
            raise self._lacks(kind)
        return self._view(kind) if issubclass(kind, Component) else self._plain()[kind]

    def has(self, kind: type) -> bool:
        """Whether it has a component of class `kind`. A group has those that its new members get."""
        table, row = self._select()
        return table.holds(kind, row) or kind in self._plain()

    def box(self, name: str = BODY) -> Any:
        """x, y, width and height, in world pixels, of the upright box round the current frame's box `name`.

        It is None if the frame has no such box. A group gives a row for each member, with NaN for those.
        """
        if (
            isinstance(self, Row)
            and (box := self._store.resource(Geometry).rects(name).box(self)) is not False
        ):
            return box
        left, top, right, bottom = self._measure("bounds", name)
        return self._shape(np.stack((left, top, right - left, bottom - top), axis=-1))

    def corners(self, name: str = BODY) -> Any:
        """The four corners of box `name` in world pixels, turned with the sprite. See also `box`."""
        return self._shape(self._measure("corners", name))

    def point(self, name: str) -> Any:
        """The current frame's point `name` in world pixels. It is None, or NaN in a group, if absent."""
        return self._shape(self._measure("points", name))

    def __dir__(self) -> list[str]:
        return [name for name in super().__dir__() if not isinstance(vars(_Parts).get(name), Misplaced)]

    def _measure(self, what: str, name: str) -> Any:
        self._need(SpriteRef)
        table, row = self._need(Transform)
        rows = None if row is None else np.array([row])
        return getattr(self._store.resource(Geometry), what)(table, rows, name)

    def _shape(self, array: np.ndarray) -> Any:
        if not isinstance(self, Row):
            return read_only(array)
        if np.isnan(array).any():
            return None
        numbers = array[0].tolist()
        return (
            tuple(map(Pair, numbers)) if array.ndim == 3 else (Pair if len(numbers) == 2 else tuple)(numbers)
        )

    def _plain(self) -> dict[type, Any]:
        link = self._store.link
        return link.entities[link.ids[self._uid]] if self._uid in link.ids else {}


if not TYPE_CHECKING:
    _Parts.get = quick_get(_Parts, _Parts.get)


class _Registered(_Parts):
    """What an entity and a group have as esper entities."""

    __slots__ = ()

    @property
    def id(self) -> int:
        """Its number in esper. A member of a group gets one of its own when this is first read."""
        self._select()
        link = self._store.link
        return link.ids.get(self._uid) or link.register(self)

    @property
    def name(self) -> str | None:
        """The name that ``world[name]`` knows it by; None if it has none."""
        if not self._found():
            raise self._gone()
        return self._store.name_of.get(self._uid)

    @property
    def alive(self) -> bool:
        """False once it has been despawned, or deleted through esper."""
        link = self._store.link
        return self._found() and not link.is_dying(self._uid) and not link.is_dying(self._table.uid)

    def add(self, kind: Any, **values: Any) -> Any:
        """Add a component, given as an instance or as a class and its values, and return it.

        It replaces one of the same class. One member of a group may have a component that the others lack.
        """
        if values and not isinstance(kind, type):
            raise InvalidValueError("give values with a component's class, not with an instance")
        component = kind(**values) if isinstance(kind, type) else kind
        self._select()
        self._store.link.add_component(self, component)
        return self.get(type(component))

    def remove(self, kind: type[T]) -> T:
        """Remove and return the component of class `kind`. A member stays in its group."""
        self.get(kind)
        return self._store.link.remove_component(self, kind)


if TYPE_CHECKING:  # the same members, typed for one entity and for many
    from ecs_sprites.declared_hints import MemberKeywords
    from ecs_sprites.hints import BlockParts, EntityParts, PerMember
else:
    EntityParts, BlockParts = _Registered, _Parts


class Entity(EntityParts, Row):
    """A handle to one entity. It stays right as rows move, and raises `DeadEntityError` after a despawn."""

    __slots__ = ()

    @property
    def group(self) -> Group | None:
        """The group that it is a member of."""
        uid = self._select()[0].uid
        return None if uid is None else self._store.handle(uid)

    def despawn(self) -> None:
        """Remove it from the world. Doing so again is harmless."""
        if not despawn_in_place(self):
            self._despawn()


class Block(BlockParts, Rows):
    """Entities whose components are arrays with a row for each, in spawn order.

    An array read from a component is a view that writes through. Once their rows have moved, as in a despawn
    or a restore, a write to it raises.
    """

    __slots__ = ()

    def __len__(self) -> int:
        if not self._found():
            raise self._gone()
        table = self._table
        return table.count - table.removed if table.source is None else table.compact()

    def __getitem__(self, index: int) -> Entity:
        count, table = len(self), self._table  # not compacted, which one despawn at a time would repeat
        try:
            row = table.living(range(count)[operator.index(index)])
        except IndexError:
            raise _NoSuchMember(f"no member {index} in {count}") from None
        except TypeError:
            raise InvalidValueError(
                "expected one index; index an array with [0] for its first, or use where="
            ) from None
        return self._store.handle(int(table.uids[row]), table)

    def __iter__(self) -> Iterator[Entity]:
        """The present members, leaving out any that are despawned before their turn."""
        table, _ = self._select()
        members = (self._store.handle(uid, table) for uid in table.uids[: table.count].tolist())
        return (member for member in members if member.alive)

    def __contains__(self, entity: object) -> bool:
        return (
            isinstance(entity, Entity)
            and exists(entity)
            and self._found()
            and self._row_of(entity) is not None
        )

    def index(self, entity: Entity) -> int:
        """The row that `entity` has in these arrays now."""
        return int(self._rows(entity)[1][0])

    def despawn(self, where: Any = True) -> None:
        """Despawn the members that `where` picks (a mask, indices, a slice or entities); by default, all."""
        if isinstance(where, np.ndarray) and where.dtype.kind == "i":
            where = where[where != NOBODY]  # a search's misses
        if where is not True or self._found():
            table, rows = self._rows(where)
            self._store.despawn_rows(table, distinct(rows))

    def events(self, kind: str, name: str | None = None, *, action: str | None = None) -> np.ndarray:
        """The sorted indices of the members that had an event of `kind` in the last step; true if any."""
        return self._store.resource(EventSystem).rows(self._select()[0], kind, name, action).view(Found)

    def __repr__(self) -> str:
        if not self._found():
            return super().__repr__()
        table, held = self._table, f"{len(self):,} member{'s' * (len(self) != 1)}"
        if SPRITE in table.columns:
            rows = [table.living(n) for n in range(len(self))] if table.removed else slice(None)  # moves none
            numbers = np.unique(table.read(SPRITE)[rows]).tolist()
            names = self._store.resource(Library).names
            shown = [repr(names[number]) for number in numbers[:5] if names[number] != BLANK]
            held += f" of {', '.join(shown[:4])}{', ...' * (len(shown) > 4)}" * bool(shown)
        kinds = ", ".join(kind.__name__ for kind in table.components_of(None))
        return f"{super().__repr__()[:-1]}: {held}, with {kinds}>"

    def __eq__(self, other: object) -> bool:
        return super().__eq__(other) and (self._uid >= 0 or self._table is getattr(other, "_table", None))

    __hash__ = Handle.__hash__


class Group(_Registered, Block):
    """Entities of one kind, whose components are arrays with a row for each member.

    It is one entity to esper, and it still exists when it is empty.
    """

    __slots__ = ()

    def spawn(
        self,
        count: int = 1,
        *components: Any,
        template: str | None = None,
        **options: Unpack[MemberKeywords[PerMember]],
    ) -> np.ndarray:
        """Add `count` members and return their indices.

        They start from the options that the group was made with, except those given member by member.
        A `template`'s keys go over those, and `options` over both.
        """
        if template is None:
            return grow(self, checked_count(count), components, options)
        own, keys = for_members(self._store, template, options)
        return grow(self, checked_count(count), (*own, *components), keys)

    def delete(self) -> None:
        """Remove the group itself, with its members. Doing so again is harmless."""
        self._despawn()


class Misplaced:
    """A component's attribute, asked of the entity itself. `__getattr__` would slow every other one."""

    def __init__(self, name: str, path: str) -> None:
        self.name, self.path = name, path

    def __get__(self, handle: Any, owner: type | None = None) -> Any:
        if handle is None:
            return self
        kind = type(handle).__name__
        raise AttributeError(f"{kind} has no {self.name}; did you mean {kind.lower()}.{self.path}?")

    def __set__(self, handle: Any, value: Any) -> None:
        self.__get__(handle)


def _point_to_components() -> None:
    owners = {Transform: "transform", SpriteRef: "sprite_ref", Motion: "motion", Animator: "animator"}
    paths = {"x": "transform.position.x", "y": "transform.position.y", "angle": "transform.rotation"}
    paths |= {
        "pos": "transform.position",
        "lifetime": "get(es.Lifetime).remaining",
        "text": "get(es.Text).text",
    }
    for kind, owner in owners.items():
        paths |= {name: f"{owner}.{name}" for name in vars(kind) if name[0] != "_" and name not in paths}
    for name, path in paths.items():
        if not any(hasattr(each, name) for each in (Entity, Group)):
            setattr(_Parts, name, Misplaced(name, path))


_point_to_components()


def query(store: Store, components: tuple[Any, ...], without: Any) -> Iterator[tuple[Any, ...]]:
    """`World.query`."""
    excluded = (
        tuple(without) if isinstance(without, Iterable) and not isinstance(without, type) else (without,)
    )
    needed, plain = _by_storage([kind for kind in components if kind is not Entity])
    excluded, unwanted = _by_storage(excluded)
    link = store.link
    if not plain:
        tables = store.tables_with(*needed)
        return _views(_blocks(store, tables, needed, excluded, unwanted), components)
    gone = link.unseen()
    holders = [
        held
        for held in link.holders_of((*needed, *plain))
        if not any(kind in held for kind in (*excluded, *unwanted))
        and (gone is None or held.handle is None or uid_of(held.handle) not in gone)
        and (held.handle is not None or Entity not in components)
    ]
    return _each(store, holders, components, (needed, excluded, unwanted))


def _by_storage(kinds: Iterable[Any]) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
    """The array components, and the plain ones."""
    arrays: list[type] = []
    plain: list[type] = []
    for kind in kinds:
        if not isinstance(kind, type) or issubclass(kind, Handle):
            raise InvalidValueError(f"expected the class of a component, got {kind!r}")
        (arrays if issubclass(kind, Component) else plain).append(kind)
    return tuple(arrays), tuple(plain)


def _blocks(
    store: Store, tables: list[Table], needed: Any, excluded: Any, unwanted: Any
) -> list[tuple[Block, Table]]:
    """The rows of `tables` that lack the array components `excluded` and the plain ones `unwanted`."""
    blocks = []
    hidden = store.link.hidden(unwanted)
    for table in tables:
        if any(kind in table.components and kind not in table.uneven for kind in excluded):
            continue
        if hidden is not None and table.uid is not None and table.uid in hidden:
            continue
        hides, uneven = hidden is not None and (table.find_many(hidden) >= 0).any(), table.uneven.keys()
        if hides or (uneven and not uneven.isdisjoint((*needed, *excluded))):
            kinds = frozenset(uneven & needed), frozenset(uneven & excluded)
            table = Excerpt.of(table, *kinds, (store.link, unwanted) if hides else None)
        if table.count:
            is_group = table.uid is not None and table.source is None
            block = store.handle(table.uid or 0) if is_group else Block(store, -1, -1, table)
            blocks.append((block, table))
    return blocks


def _each(store: Store, holders: list[Any], components: Any, kinds: Any) -> Iterator[tuple[Any, ...]]:
    """For a query with a plain component: each entity or group that still has all when its turn comes."""
    for held in holders:
        is_there = held.id in store.link.entities
        if not (is_there and all(kind is Entity or kind in held for kind in components)):
            continue
        if not isinstance(held.handle, Group):
            yield tuple([held.handle if kind is Entity else held[kind] for kind in components])
            continue
        table = place_of(held.handle)[0]
        for block, _ in _blocks(store, [table], *kinds) if table.count else [(held.handle, table)]:
            arrays = kinds[0]
            yield tuple(
                [block if k is Entity else block.get(k) if k in arrays else held[k] for k in components]
            )


def _views(blocks: list[tuple[Block, Table]], components: tuple[Any, ...]) -> Iterator[tuple[Any, ...]]:
    for block, table in blocks:
        if exists(block):
            yield tuple([block if kind is Entity else block.get(kind) for kind in components])
            table.write_back()  # for whoever keeps a view of the whole group
