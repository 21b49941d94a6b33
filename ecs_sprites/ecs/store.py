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
from ecs_sprites.ecs.draft import Draft, Parts, Repeat
from ecs_sprites.ecs.esper_link import EsperLink
from ecs_sprites.ecs.pausing import CURRENT
from ecs_sprites.ecs.plugin import DESPAWNED, MENTIONED, SPAWNING, STEPPING, Plugin
from ecs_sprites.ecs.resource import Resource, make_resource
from ecs_sprites.ecs.schedule import Schedule
from ecs_sprites.ecs.table import Table, Values
from ecs_sprites.errors import InvalidValueError, UnknownNameError, UsageError, suggest
from ecs_sprites.kernels.spawns import despawn_row, last_row
from ecs_sprites.kernels.tables import table_of, with_rows
from ecs_sprites.limiting import limits

if TYPE_CHECKING:
    from ecs_sprites.ecs.handles import Handle, Row, Rows

R = TypeVar("R", bound=Resource)
Lineage = tuple[tuple[int, int], ...]
_MOST_DRAFTS, _LINEAGE_ROOM = 256, 32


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
        self.next_serial = 0
        self.lineage: Lineage = ((0, 0),)
        """(First serial, branch) pairs. A restore reuses serials, and the branch tells their owners apart."""
        self.lineage_room = _LINEAGE_ROOM
        """The length beyond which a step prunes the lineage."""
        self.serial_named: dict[str, int] = {}
        self.name_of: dict[int, str] = {}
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
        self.first_serials: dict[tuple[int, int], int] = {}
        """For each serial and branch that a load has pointed a handle at, the serial that is its hash."""
        self.world: Any = lambda: None
        """A weak reference."""
        self.timings: dict[str, float] | None = None
        """Seconds that each system took in the last step, kept while this is not None."""
        self.link = EsperLink(self)
        self.drafts: dict[Any, Repeat] = {}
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

    def named(self, name: str) -> Any:
        """The handle of the entity or group called `name`."""
        if not isinstance(name, str) or name not in self.serial_named:
            raise UnknownNameError(f"no entity is called {name!r}{suggest(name, self.serial_named)}")
        return self.handle(self.serial_named[name])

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

    def locate(self, serial: int) -> tuple[Table, int] | None:
        """The table and row of a live entity."""
        table = table_of(self.tables, serial) if 0 <= serial < self.next_serial else None
        return None if table is None else (table, table.find(serial))

    def handle(self, serial: int, table: Table | None = None, lineage: Lineage | None = None) -> Any:
        """The handle of the entity or group that has `serial`; `table` is where to look first."""
        branch = self.branch_of(serial, lineage)
        known = self.link.handles.get(serial)
        if known is not None and known._branch == branch:
            return known
        table = table and (table.source or table)
        kind = self.rows_type if serial in self.groups else self.row_type
        return kind(self, serial, branch, self.groups.get(serial, table))

    def branch_of(self, serial: int, lineage: Lineage | None = None) -> int:
        """The branch of history in which `serial` was given out."""
        lineage = lineage or self.lineage
        return lineage[bisect_right(lineage, (serial + 1,)) - 1][1]

    def branch(self) -> None:
        """Set what is spawned from now on apart from whatever had the same serials in another history."""
        past = self.lineage[: bisect_right(self.lineage, (self.next_serial,))]
        self.lineage = (*past, (self.next_serial, int.from_bytes(os.urandom(6))))

    def prune_lineage(self) -> None:
        """Drop the branches that have no entity left, or each restore would add one for good."""
        living = [table.serials[: table.count] for table in self.tables]
        serials = np.concatenate([np.array(list(self.groups), np.int64), *living, *self.send(MENTIONED)])
        firsts = np.array([first for first, _ in self.lineage], np.int64)
        is_kept = np.zeros(len(firsts), bool)
        is_kept[firsts.searchsorted(serials[serials >= 0], "right") - 1] = True
        is_kept[:3] = is_kept[-1] = True  # the setup may lie in two, and the third is where it ends
        self.lineage = tuple(compress(self.lineage, is_kept))
        self.lineage_room = len(self.lineage) * 5 // 4 + _LINEAGE_ROOM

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

    def draft_order(self, parts: Parts) -> tuple[list[tuple[type[Component], bool]], bool]:
        """The components in the order of their starting values, and whether all have been registered.

        Built-ins go first, in the order of plugins: some read others, and random draws must not depend on
        the order of keywords. With each is whether it has work to do when it is given no values.
        """
        key = tuple(parts)
        if key in self._orders:
            return self._orders[key], True
        self.check_names(parts)
        self.use_owners(parts)
        places, plain = self.plugins.places, vars(Component)["_draft"].__func__
        ordered = sorted(parts, key=lambda kind: places.get(kind, (len(self.plugins.ranks), 0)))
        order = [(kind, kind._draft.__func__ is not plain) for kind in ordered]  # type: ignore[attr-defined]
        if all(self.components.get(kind._qualified) is kind for kind in parts):
            self._orders[key] = order
        return order, False

    def create_row(self, parts: Parts, name: str | None = None, likeness: Any = None) -> Any:
        """Make a lone entity and return its handle, which esper does not know of yet.

        With a `likeness`, its draft is kept in `drafts`, if it can serve again.
        """
        self.check_room(1, name)
        draft, table = Draft(self, parts, None, name=name), self._archetype(parts)
        self._keep(likeness, table, draft)
        serial = self.next_serial
        table.append(serial, draft.values)
        self.next_serial += 1
        self.give_name(serial, name, table)
        handle = last_row(self.row_type, self, serial, self.lineage[-1][1], table)
        draft.finish(table, table.count - 1)
        return handle

    def create_group(self, parts: Parts, count: int, name: str | None = None, static: bool = False) -> Any:
        """Make a group and return its handle, which esper does not know of yet."""
        self.check_room(count, name)
        draft = Draft(self, parts, count, static=static, name=name)
        serial = self.next_serial
        table = Table(parts, serial)
        table.template, table.static = draft.inheritable(parts), static
        self._append(table, draft, serial + 1)
        self.adopt(table)
        self.give_name(serial, name, None)
        return self.rows_type(self, serial, self.lineage[-1][1], table)

    def grow(self, table: Table, parts: Parts, count: int, checked: Any = (), likeness: Any = None) -> None:
        """Add `count` members to a group's compacted table. `checked` are values of further fields."""
        self.check_room(count, None)
        draft = Draft(self, parts, count, static=table.static)
        self._keep(likeness, table, draft)
        draft.values.update(checked)
        self._append(table, draft, self.next_serial)

    def add_members(self, table: Table, values: Values, count: int) -> None:
        """`grow`, from values that have been checked."""
        self.check_room(count, None)
        table.append(range(self.next_serial, self.next_serial + count), values)
        self.next_serial += count

    def adopt(self, table: Table) -> None:
        """Take in a new table."""
        self.tables.append(table)
        self._wake_for(table)
        if table.serial is None:
            self._archetypes[frozenset(table.components)] = table
        else:
            self.groups[table.serial] = table
        for components, tables in self._matches.items():
            if table.components.keys() >= set(components):
                tables.append(table)

    def add_component(self, handle: Handle, component: type[Component], values: Any) -> None:
        """Give an entity or a whole group `component`, or start theirs afresh."""
        table, row = handle._select()
        draft = Draft(self, {component: values}, table.count if row is None else None, (table, row))
        if row is None:
            table.make_even(component)
            table.add_component(component)
            table.template.update(draft.inheritable({component: values}))
            self._regroup(table)
        elif table.serial is not None:
            self.mark(table, component, row, True)
        elif component not in table.components:
            table, row = self._move(table, row, [*table.components, component])
        _reset(table, component, row, draft.values)
        draft.finish(table, row or 0)

    def remove_component(self, handle: Handle, component: type[Component]) -> None:
        """Take `component` from an entity or a whole group."""
        table, row = handle._select()
        if row is None:
            table.remove_component(component)
            table.template.pop(component._qualified, None)
            self._regroup(table)
        elif table.serial is not None:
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
            serials = table.serials.take(rows)
            table.compact()
            rows = table.find_many(serials, skip=True)
        if len(rows):
            serials = table.serials.take(rows)
            table.remove(rows)
            self._forget(table, serials)

    def delete_group(self, table: Table) -> None:
        """Remove a group and its members."""
        assert table.serial is not None
        table.compact()
        serials = table.serials[: table.count]
        self.tables.remove(table)
        del self.groups[table.serial]
        for components, tables in self._matches.items():
            if table.components.keys() >= set(components):
                tables.remove(table)
        table.retire()
        self._release(table.serial)
        self._forget(table, serials)

    def clear(self) -> None:
        """Drop every table and name, telling neither esper nor the hooks."""
        for table in self.tables:
            table.retire()
        self.tables = []
        for index in (self.groups, self._archetypes, self._matches, self.serial_named, self.name_of):
            index.clear()
        self.drafts.clear()

    def _append(self, table: Table, draft: Draft, first: int) -> None:
        start, count = table.count, draft.count or 0
        table.append(range(first, first + count), draft.values)
        for kind in draft.parts if count else ():
            if not (table.holds(kind) or kind._only_starts):  # the new members alone have it
                self.mark(table, kind, slice(start, table.count), True)
                _reset(table, kind, slice(start, table.count), draft.values)
        self.next_serial = first + count
        draft.finish(table, start)

    def _keep(self, likeness: Any, table: Table, draft: Draft) -> None:
        if likeness is not None and draft.from_now is not None and not draft.after:
            if len(self.drafts) >= _MOST_DRAFTS:
                self.drafts.clear()
            values = {
                field: np.full(field.shape, each, field.dtype).tobytes()
                for field, each in draft.values.items()
                if each.ndim <= len(field.shape)  # the others are given again with each spawn
            }
            self.drafts[likeness] = (table, values, draft.from_now)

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
        self.drafts.clear()

    def _archetype(self, components: Iterable[type[Component]]) -> Table:
        key = frozenset(components)
        if key not in self._archetypes:
            self.adopt(Table(sorted(key, key=lambda component: component._qualified)))
        return self._archetypes[key]

    def _move(self, table: Table, row: int, components: list[type[Component]]) -> tuple[Table, int]:
        target, serial = self._archetype(components), int(table.serials[row])
        values = {field: table.cell(field, row) for field in table.columns if field.owner in components}
        for field in values:
            target.add_column(field)
        place = target.insert(serial, values)
        table.remove_later(row)
        if serial in table.tracked:
            table.tracked.remove(serial)
            target.tracked.add(serial)
        return target, place

    def check_room(self, count: int, name: str | None) -> None:
        """Refuse so many more entities, or one of that name."""
        if self.next_serial + count > limits.entities:  # cheap, and no less than the true count
            limits.check("entities", self.entity_count() + count, "entities")
        if name is not None and not isinstance(name, str):
            raise InvalidValueError(f"expected a string, got {name!r}", key=("name",))
        if name in self.serial_named:
            if self.link.frees_name(self.serial_named[name]):
                self.handle(self.serial_named[name])._despawn()
            else:
                raise UsageError(f"there is already an entity called {name!r}", key=("name",))

    def give_name(self, serial: int, name: str | None, table: Table | None) -> None:
        """Name a new group, or a new entity in `table`."""
        if name is not None:
            self.serial_named[name], self.name_of[serial] = serial, name
            if table is not None:
                table.tracked.add(serial)

    def _forget(self, table: Table, serials: np.ndarray) -> None:
        if table.tracked:
            for serial in table.tracked.intersection(serials.tolist()):
                table.tracked.remove(serial)
                self._release(serial)
        for hook in self.despawn_hooks:
            hook(self, serials)

    def release_name(self, serial: int) -> None:
        """Free the name, if any, of what has gone."""
        if serial in self.name_of:
            del self.serial_named[self.name_of.pop(serial)]

    def _release(self, serial: int) -> None:
        self.release_name(serial)
        self.link.unregister(serial)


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
