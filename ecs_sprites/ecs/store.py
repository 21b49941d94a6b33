"""All of one world's tables, names and resources."""

from __future__ import annotations

import os
from bisect import bisect_right
from collections.abc import Callable, Iterable
from functools import cache
from itertools import compress
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from ecs_sprites.ecs.catalog import Plugins
from ecs_sprites.ecs.component import Component
from ecs_sprites.ecs.esper_link import EsperLink
from ecs_sprites.ecs.pausing import CURRENT
from ecs_sprites.ecs.pending import Parts, PendingSpawn, Repeat
from ecs_sprites.ecs.plugin import DESPAWNED, MENTIONED, SPAWNING, STEPPING, Plugin
from ecs_sprites.ecs.resource import Resource, make_resource
from ecs_sprites.ecs.schedule import Schedule
from ecs_sprites.ecs.table import OldView, Table, Values
from ecs_sprites.errors import InvalidValueError, UnknownNameError, UsageError, suggest
from ecs_sprites.kernels.spawns import despawn_row, last_row
from ecs_sprites.kernels.tables import table_of, with_rows
from ecs_sprites.limiting import limits

if TYPE_CHECKING:
    from ecs_sprites.ecs.handles import Handle, Row, Rows

R = TypeVar("R", bound=Resource)
Generations = tuple[tuple[int, int], ...]
_MOST_CACHED, _GENERATIONS_ROOM = 256, 32


class Store:
    """Creates, finds, changes and removes rows. Each change either happens whole or raises first."""

    def __init__(
        self,
        plugins: Plugins,
        size: tuple[int, int],
        seed: int,
        step_rate: float,
        handle_types: tuple[type[Row], type[Rows]],
    ) -> None:
        self.plugins = plugins
        self.size = size
        """The window's logical size in pixels."""
        self.seed = seed
        self.step_rate = step_rate
        """Fixed steps a second."""
        self.row_type, self.rows_type = handle_types
        self.tables: list[Table] = []
        self.groups: dict[int, Table] = {}
        self.next_uid = 0
        self.generations: Generations = ((0, 0),)
        """(First uid, generation) pairs. A restore reuses uids, and the generation tells them apart."""
        self.generations_room = _GENERATIONS_ROOM
        """The length beyond which a step prunes the generations."""
        self.uid_named: dict[str, int] = {}
        self.name_of: dict[int, str] = {}
        self.removed_in_setup: set[tuple[str, ...]] = set()
        self.components: dict[str, type[Component]] = {}
        """The components that have been used or registered here, by name."""
        self.resources: dict[type[Resource], Any] = {}
        self.used: dict[Plugin, None] = {}
        self.hooks: dict[str, list[Callable[..., Any]]] = {}
        """Those of the plugins in use, by signal."""
        self.schedule: Schedule | None = None
        """A store with no world has none."""
        self.undo: dict[Resource, Any] | None = None
        """Inside a `Transaction`, the states to go back to."""
        self.stepping = False
        self.thread = CURRENT.thread
        """The one that plays the world: that took its last step, or else made it."""
        self.interrupted = False
        """Whether a change was cut short, as by Ctrl-C."""
        self.first_uids: dict[tuple[int, int], int] = {}
        """For each uid and generation that a load has pointed a handle at, the uid that is its hash."""
        self.world: Any = lambda: None
        """A weak reference."""
        self.timings: dict[str, float] | None = None
        """Seconds that each system took in the last step, kept while this is not None."""
        self.old_views: list[OldView] = []
        """The arrays that users keep although their rows have moved."""
        self.link = EsperLink(self)
        self.spawn_cache: dict[Any, Repeat] = {}
        """Checked spawns, for others that differ only in their numbers."""
        self._archetypes: dict[frozenset[type[Component]], Table] = {}
        self._matches: dict[tuple[type[Component], ...], list[Table]] = {}
        self._orders: dict[tuple[type[Component], ...], list[tuple[type[Component], bool]]] = {}
        _keep_scratch_memory()
        self.use(*plugins.always)

    def resource(self, kind: type[R]) -> R:
        """This world's one `kind`."""
        try:
            return self.resources[kind]
        except KeyError:
            self.use(self.plugins.owner_of(kind))  # whose systems may make it
            if kind not in self.resources:
                self.resources.setdefault(kind, make_resource(kind, self))
            return self.resources[kind]

    def use(self, *plugins: Plugin | None) -> None:
        """Have the hooks and systems of `plugins` from now on."""
        if new := [each for each in dict.fromkeys(plugins) if each is not None and each not in self.used]:
            self.used = dict.fromkeys(sorted((*self.used, *new), key=self.plugins.rank_of))
            hooks: dict[str, list[Callable[..., Any]]] = {DESPAWNED: [], SPAWNING: [], STEPPING: []}
            for plugin in self.used:
                for signal, hook in plugin.hooks.items():
                    hooks.setdefault(signal, []).append(hook)
            self.hooks, self.despawn_hooks = hooks, hooks[DESPAWNED]
            if self.schedule:
                for plugin in new:
                    self.schedule.add(plugin)

    def use_owners(self, components: Iterable[type[Component]]) -> None:
        """`use` the plugins of some components."""
        self.use(*map(self.plugins.owner_of, components))

    def __reduce__(self) -> tuple[Any, ...]:
        if self.world() is None:
            raise UsageError("an entity can be copied or pickled only with its world, which has gone")
        return getattr, (self.world(), "_store")

    def send(self, signal: str, *arguments: Any) -> list[Any]:
        """Call the hooks of `signal`, in the order of plugins, and return what each gave."""
        return [hook(self, *arguments) for hook in self.hooks.get(signal, ())]

    def wake(self, *systems: type[Any]) -> None:
        """Have `systems` run in every step from now on, this one included."""
        if self.schedule and self.schedule.waiting:
            self.schedule.wake(systems)

    def will_change(self, resource: Resource) -> None:
        """Let the `Transaction` that is open, if any, note the state of `resource`."""
        if self.undo is not None and resource not in self.undo:
            self.undo[resource] = resource.get_state()

    def note_removed(self, *name: str) -> None:
        """Before the first step, note a thing such as ``("menus", "pause")``, lest a load take it for new."""
        if len(self.generations) == 1:
            self.removed_in_setup.add(name)

    def named(self, name: str) -> Any:
        """The handle of the entity or group called `name`."""
        if not isinstance(name, str) or name not in self.uid_named:
            raise UnknownNameError(f"no entity is called {name!r}{suggest(name, self.uid_named)}")
        return self.handle(self.uid_named[name])

    def tables_with(self, *components: type[Component]) -> list[Table]:
        """The compacted tables that have rows and all of `components`, oldest first."""
        tables = self._matches.get(components)
        if tables is None:
            tables = [table for table in self.tables if all(c in table.components for c in components)]
            self._matches[components] = tables
        return with_rows(tables)

    def entity_count(self) -> int:
        """The number of live rows."""
        return sum(table.count - table.removed for table in self.tables)

    def locate(self, uid: int) -> tuple[Table, int] | None:
        """The table and row of a live entity."""
        table = table_of(self.tables, uid) if 0 <= uid < self.next_uid else None
        return None if table is None else (table, table.find(uid))

    def handle(self, uid: int, table: Table | None = None, generations: Generations | None = None) -> Any:
        """The handle of the entity or group that has `uid`; `table` is where to look first."""
        generation = self.generation_of(uid, generations)
        known = self.link.handles.get(uid)
        if known is not None and known._generation == generation:
            return known
        table = table and (table.source or table)
        kind = self.rows_type if uid in self.groups else self.row_type
        return kind(self, uid, generation, self.groups.get(uid, table))

    def generation_of(self, uid: int, generations: Generations | None = None) -> int:
        """The generation of history in which `uid` was given out."""
        generations = generations or self.generations
        return generations[bisect_right(generations, (uid + 1,)) - 1][1]

    def begin_generation(self) -> None:
        """Set what is spawned from now on apart from whatever had the same uids in another history."""
        past = self.generations[: bisect_right(self.generations, (self.next_uid,))]
        self.generations = (*past, (self.next_uid, int.from_bytes(os.urandom(6))))

    def prune_generations(self) -> None:
        """Drop the generations that have no entity left, or each restore would add one for good."""
        living = [table.uids[: table.count] for table in self.tables]
        uids = np.concatenate([np.array(list(self.groups), np.int64), *living, *self.send(MENTIONED)])
        firsts = np.array([first for first, _ in self.generations], np.int64)
        is_kept = np.zeros(len(firsts), bool)
        is_kept[firsts.searchsorted(uids[uids >= 0], "right") - 1] = True
        is_kept[:3] = is_kept[-1] = True  # the setup may lie in two, and the third is where it ends
        self.generations = tuple(compress(self.generations, is_kept))
        self.generations_room = len(self.generations) * 5 // 4 + _GENERATIONS_ROOM

    def check_names(self, components: Iterable[type[Component]]) -> None:
        """Refuse a second class with a name that is in use: scenes and saved worlds go by names."""
        for component in components:
            name = component._qualified
            if self.components.get(name, component) is not component:
                raise UsageError(f"this world already has another component class called {name}")

    def component_named(self, name: str) -> type[Component] | None:
        """The class of a qualified name; or of a bare one, where the user's comes before a built-in."""
        built_in = self.plugins.components
        return self.components.get(name) or built_in.get(name) or built_in.get(f"es:{name}")

    def register(self, *components: type[Component]) -> None:
        """Make `components` known by name."""
        self.check_names(components)
        self.components.update({component._qualified: component for component in components})

    def prepare_order(self, parts: Parts) -> tuple[list[tuple[type[Component], bool]], bool]:
        """The components in the order of their starting values, and whether all have been registered.

        Built-ins go first, in the order of plugins: some read others, and random draws must not depend on
        the order of keywords. With each is whether it has work to do when it is given no values.
        """
        key = tuple(parts)
        if key in self._orders:
            return self._orders[key], True
        self.check_names(parts)
        self.use_owners(parts)
        places, plain = self.plugins.places, vars(Component)["_prepare"].__func__
        ordered = sorted(parts, key=lambda kind: places.get(kind, (len(self.plugins.ranks), 0)))
        order = [(kind, kind._prepare.__func__ is not plain) for kind in ordered]  # type: ignore[attr-defined]
        if all(self.components.get(kind._qualified) is kind for kind in parts):
            self._orders[key] = order
        return order, False

    def create_row(self, parts: Parts, name: str | None = None, cache_key: Any = None) -> Any:
        """Make a lone entity and return its handle, which esper does not know of yet.

        With a `cache_key`, its pending spawn is kept in `spawn_cache`, if it can serve again.
        """
        self.check_room(1, name)
        pending, table = PendingSpawn(self, parts, None, name=name), self._archetype(parts)
        self._keep(cache_key, table, pending)
        uid = self.next_uid
        table.append(uid, pending.values)
        self.next_uid += 1
        self.give_name(uid, name, table)
        handle = last_row(self.row_type, self, uid, self.generations[-1][1], table)
        pending.finish(table, table.count - 1)
        return handle

    def create_group(self, parts: Parts, count: int, name: str | None = None, static: bool = False) -> Any:
        """Make a group and return its handle, which esper does not know of yet."""
        self.check_room(count, name)
        pending = PendingSpawn(self, parts, count, static=static, name=name)
        uid = self.next_uid
        table = Table(parts, uid)
        table.template, table.static = pending.inheritable(parts), static
        self._append(table, pending, uid + 1)
        self.adopt(table)
        self.give_name(uid, name, None)
        return self.rows_type(self, uid, self.generations[-1][1], table)

    def grow(self, table: Table, parts: Parts, count: int, checked: Any = (), cache_key: Any = None) -> None:
        """Add `count` members to a group's compacted table. `checked` are values of further fields."""
        self.check_room(count, None)
        pending = PendingSpawn(self, parts, count, static=table.static)
        self._keep(cache_key, table, pending)
        pending.values.update(checked)
        self._append(table, pending, self.next_uid)

    def add_members(self, table: Table, values: Values, count: int) -> None:
        """`grow`, from values that have been checked."""
        self.check_room(count, None)
        table.append(range(self.next_uid, self.next_uid + count), values)
        self.next_uid += count

    def adopt(self, table: Table) -> None:
        """Take in a new table."""
        self.tables.append(table)
        self._wake_for(table)
        if table.uid is None:
            self._archetypes[frozenset(table.components)] = table
        else:
            self.groups[table.uid] = table
        for components, tables in self._matches.items():
            if table.components.keys() >= set(components):
                tables.append(table)

    def add_component(self, handle: Handle, component: type[Component], values: Any) -> None:
        """Give an entity or a whole group `component`, or start theirs afresh."""
        table, row = handle._select()
        pending = PendingSpawn(self, {component: values}, table.count if row is None else None, (table, row))
        if row is None:
            table.make_even(component)
            table.add_component(component)
            table.template.update(pending.inheritable({component: values}))
            self._regroup(table)
        elif table.uid is not None:
            self.mark(table, component, row, True)
        elif component not in table.components:
            table, row = self._move(table, row, [*table.components, component])
        _reset(table, component, row, pending.values)
        pending.finish(table, row or 0)

    def remove_component(self, handle: Handle, component: type[Component]) -> None:
        """Take `component` from an entity or a whole group."""
        table, row = handle._select()
        if row is None:
            table.remove_component(component)
            table.template.pop(component._qualified, None)
            self._regroup(table)
        elif table.uid is not None:
            _reset(table, component, row, {})
            self.mark(table, component, row, False)
        else:
            self._move(table, row, [other for other in table.components if other is not component])

    def mark(self, table: Table, component: type[Component], rows: Any, has: bool) -> None:
        """Say whether some members of a group have `component`."""
        layout = len(table.columns)
        table.mark(component, rows, has)
        if len(table.columns) != layout:
            self._reindex(table)

    def share(self, table: Table, component: type[Component]) -> None:
        """If only some members of a group have a built-in `component`, let the others have it too, idle."""
        if component in table.uneven:
            table.compact()
            table.make_even(component)
            table.template.setdefault(component._qualified, {})
            self._regroup(table)

    def despawn_row(self, table: Table, row: int) -> None:
        """Despawn one row, in constant time."""
        despawn_row(self, table, row)

    def despawn_rows(self, table: Table, rows: np.ndarray) -> None:
        """Despawn sorted, distinct `rows`, of which some may be waiting to be removed."""
        if table.source is not None:
            table, rows = table.origin(rows)
        if table.removed and len(rows):
            uids = table.uids.take(rows)
            table.compact()
            rows = table.find_many(uids, skip=True)
        if len(rows):
            uids = table.uids.take(rows)
            table.remove(rows)
            self._forget(table, uids)

    def delete_group(self, table: Table) -> None:
        """Remove a group and its members."""
        assert table.uid is not None
        table.compact()
        uids = table.uids[: table.count]
        self.tables.remove(table)
        del self.groups[table.uid]
        for components, tables in self._matches.items():
            if table.components.keys() >= set(components):
                tables.remove(table)
        table.retire()
        self._release(table.uid)
        self._forget(table, uids)

    def clear(self) -> None:
        """Drop every table and name, telling neither esper nor the hooks."""
        for table in self.tables:
            table.retire()
        self.tables = []
        for index in (self.groups, self._archetypes, self._matches, self.uid_named, self.name_of):
            index.clear()
        self.spawn_cache.clear()

    def _append(self, table: Table, pending: PendingSpawn, first: int) -> None:
        start, count = table.count, pending.count or 0
        table.append(range(first, first + count), pending.values)
        for kind in pending.parts if count else ():
            if not (table.holds(kind) or kind._only_starts):  # the new members alone have it
                self.mark(table, kind, slice(start, table.count), True)
                _reset(table, kind, slice(start, table.count), pending.values)
        self.next_uid = first + count
        pending.finish(table, start)

    def _keep(self, cache_key: Any, table: Table, pending: PendingSpawn) -> None:
        if cache_key is not None and pending.from_now is not None and not pending.after:
            if len(self.spawn_cache) >= _MOST_CACHED:
                self.spawn_cache.clear()
            values = {
                field: np.full(field.shape, each, field.dtype).tobytes()
                for field, each in pending.values.items()
                if each.ndim <= len(field.shape)  # the others are given again with each spawn
            }
            self.spawn_cache[cache_key] = (table, values, pending.from_now)

    def _wake_for(self, table: Table) -> None:
        self.use_owners(table.components)
        waiting: Any = self.schedule.waiting if self.schedule else ()
        self.wake(*(kind for kind in waiting if not table.components.keys().isdisjoint(kind.wakes_for or ())))

    def _regroup(self, table: Table) -> None:
        """After a group has gained or lost a component."""
        self.link.mirror(table)
        self._reindex(table)

    def _reindex(self, table: Table) -> None:
        self._wake_for(table)
        self._matches.clear()
        self.spawn_cache.clear()

    def _archetype(self, components: Iterable[type[Component]]) -> Table:
        key = frozenset(components)
        if key not in self._archetypes:
            self.adopt(Table(sorted(key, key=lambda component: component._qualified)))
        return self._archetypes[key]

    def _move(self, table: Table, row: int, components: list[type[Component]]) -> tuple[Table, int]:
        target, uid = self._archetype(components), int(table.uids[row])
        values = {field: table.cell(field, row) for field in table.columns if field.owner in components}
        for field in values:
            target.add_column(field)
        place = target.insert(uid, values)
        table.remove_later(row)
        if uid in table.tracked:
            table.tracked.remove(uid)
            target.tracked.add(uid)
        return target, place

    def check_room(self, count: int, name: str | None) -> None:
        """Refuse so many more entities, or one of that name."""
        if self.next_uid + count > limits.entities:  # cheap, and no less than the true count
            limits.check("entities", self.entity_count() + count, "entities")
        if name is not None and not isinstance(name, str):
            raise InvalidValueError(f"expected a string, got {name!r}", key=("name",))
        if name in self.uid_named:
            if self.link.frees_name(self.uid_named[name]):
                self.handle(self.uid_named[name])._despawn()
            else:
                raise UsageError(f"there is already an entity called {name!r}", key=("name",))

    def give_name(self, uid: int, name: str | None, table: Table | None) -> None:
        """Name a new group, or a new entity in `table`."""
        if name is not None:
            self.uid_named[name], self.name_of[uid] = uid, name
            if table is not None:
                table.tracked.add(uid)

    def _forget(self, table: Table, uids: np.ndarray) -> None:
        if table.tracked:
            for uid in table.tracked.intersection(uids.tolist()):
                table.tracked.remove(uid)
                self._release(uid)
        for hook in self.despawn_hooks:
            hook(self, uids)

    def release_name(self, uid: int) -> None:
        """Free the name, if any, of what has gone."""
        if uid in self.name_of:
            del self.uid_named[self.name_of.pop(uid)]

    def _release(self, uid: int) -> None:
        self.release_name(uid)
        self.link.unregister(uid)


def _reset(table: Table, component: type[Component], rows: Any, values: Values) -> None:
    """Give `rows` the `values` of `component`, and its defaults for the rest."""
    for field in table.columns:
        if field.owner is component and field is not table.uneven.get(component):
            table.assign(field, rows, values.get(field, field.default))


@cache
def _keep_scratch_memory() -> None:
    """Free one large block, which is never touched and so costs nothing.

    glibc then keeps that much freed memory for reuse. Otherwise it hands each step's temporary arrays back to
    the system, and faulting them in again can take as long as the work itself.
    """
    np.empty(16 << 20, np.uint8)
