"""A world's state, copied in memory."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from ecs_sprites.ecs.component import Component
from ecs_sprites.ecs.esper_link import EsperEntity
from ecs_sprites.ecs.field import Field
from ecs_sprites.ecs.handles import GENERATIONS
from ecs_sprites.ecs.plugin import CAPTURING, OBJECTING, RESTORED
from ecs_sprites.ecs.resource import USERS, Random
from ecs_sprites.ecs.setup import Pairing, Setup, SetupRecord
from ecs_sprites.ecs.store import Generations, Store
from ecs_sprites.ecs.table import Table, refuse_old_writes
from ecs_sprites.errors import SaveError
from ecs_sprites.state.graphs import Copier
from ecs_sprites.state.invariants import check_invariants


class TableState(NamedTuple):
    """One table. `values` has one value, or one for each row, for every column that is not all default."""

    components: tuple[type[Component], ...]
    uid: int | None
    static: bool
    template: dict[str, dict[str, Any]]
    uids: np.ndarray
    values: dict[Field, np.ndarray]

    def column(self, field: Field) -> np.ndarray:
        """A value for each row."""
        return np.broadcast_to(self.values.get(field, field.default), (len(self.uids), *field.shape))


class Nowhere:
    """In place of a store, for the handles in a snapshot: they belong to no world until it is restored."""

    def __init__(self, row_type: type, rows_type: type) -> None:
        self.row_type, self.rows_type = row_type, rows_type
        self.first_uids: dict[Any, int] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return nowhere, (self.row_type, self.rows_type)


_NOWHERES: dict[tuple[type, type], Nowhere] = {}


def nowhere(row_type: type, rows_type: type) -> Nowhere:
    """The one `Nowhere` for such handles."""
    return _NOWHERES.setdefault((row_type, rows_type), Nowhere(row_type, rows_type))


@dataclass(frozen=True, repr=False, eq=False)
class Snapshot:
    """What `World.snapshot` returns, for `World.restore` to take any number of times. It can be pickled."""

    _tables: list[TableState]
    _names: dict[str, int]
    _next_uid: int
    _generations: Generations
    _resources: dict[str, Any]
    _esper: list[EsperEntity]
    _next_id: int
    _dying: list[int]
    """The esper ids whose deletion is deferred."""
    _setup: SetupRecord | None
    _owner: Any
    """The store of the handles inside plain components."""

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        from ecs_sprites.state.pickling import pickled_components, snapshot_from

        rest = {name: value for name, value in vars(self).items() if name != "_esper"}
        return snapshot_from, (Snapshot, rest, pickled_components(self._esper, self._owner))


def can_save(store: Store) -> bool:
    """`World.can_save`."""
    return not (store.interrupted or any(store.send(OBJECTING, True)))


def require_storable(store: Store, *, to_file: bool = False) -> None:
    """Refuse to store a state that would lack something."""
    if reasons := [each for each in store.send(OBJECTING, to_file) if each]:
        raise SaveError("; ".join(reasons))


def take_snapshot(store: Store) -> Snapshot:
    """`World.snapshot`."""
    require_storable(store)
    return capture(store)


def capture(store: Store, *, borrow: bool = False) -> Snapshot:
    """The state of `store`. To `borrow` copies nothing, so the result lasts only until the world changes."""
    check_invariants(store)
    refuse_old_writes(store.old_views)
    store.send(CAPTURING)
    store.resource(Random)  # the seed is state even before the first draw
    esper, kinds, setup = store.link.contents(), store.plugins.resources.loaded, store.resource(Setup)
    made = store.resources
    states = {key: made[kind].get_state() for key, kind in list(kinds.items()) if kind in made}
    owner = store if borrow else nowhere(store.row_type, store.rows_type)
    memo: dict[Any, Any] = {id(store): owner}
    states = states if borrow else _own_copied(states, memo)
    return Snapshot(
        [table_state(table, borrow) for table in store.tables],
        dict(store.uid_named),
        store.next_uid,
        store.generations,
        {key: state for key, state in states.items() if state is not None},
        esper if borrow else _copied(esper, memo),
        store.link.next_id,
        store.link.dying(),
        setup.of_state if borrow else setup.of_state or setup.record(),
        owner,
    )


def restore(
    store: Store,
    snapshot: Snapshot,
    keep: Collection[str] = (),
    added: Mapping[int, int] | None = None,
    copies: dict[Any, Any] | None = None,
) -> None:
    """Put `store` in the state of `snapshot`, but for the resources in `keep`.

    `added` has the ids there of entities that a load took from the setup. `copies` is a memo of `deepcopy`
    that several worlds share. Whatever can be refused is refused before anything changes.
    """
    components = {kind: None for table in snapshot._tables for kind in table.components}
    store.check_names(components)
    setup, pairing = store.resource(Setup), pairing_of(store, snapshot)
    pairing.uids.update(added or {})
    generations = pairing.generations(snapshot._generations, store)
    moved = {own: (uid, store.generation_of(uid, generations)) for own, uid in pairing.uids.items()}
    store.first_uids.update({place: own for own, place in moved.items()})

    def generation(uid: int, generation: int) -> int:
        is_alive = generation == store.generation_of(uid, snapshot._generations)
        return pairing.generation(uid, generation) if is_alive else generation

    memo = {} if copies is None else copies
    memo.update({id(snapshot._owner): store, GENERATIONS: generation})
    esper, given = _copied(snapshot._esper, memo), _own_copied(snapshot._resources, memo)
    tables = [_table(state) for state in snapshot._tables]
    kinds = store.plugins.resources
    states = [
        (store.resource(kinds[key]), given.get(key))
        for key in kinds
        if (key in given or kinds.loaded.get(key) in store.resources) and key not in keep
    ]
    for resource, state in states:
        resource.prepare(state)

    setup.end()
    store.interrupted = True  # until it is whole again
    store.register(*components)
    store.clear()
    for table in tables:
        store.adopt(table)
    store.uid_named.update(snapshot._names)
    store.name_of.update({uid: name for name, uid in snapshot._names.items()})
    named = np.array(list(store.name_of), np.int64)
    for table in tables:
        table.tracked.update(named[table.find_many(named) >= 0].tolist())
    store.next_uid, store.generations, setup.of_state = snapshot._next_uid, generations, pairing.record
    store.begin_generation()
    setup.point(moved)
    store.link.refill(esper, snapshot._next_id, snapshot._dying)
    for resource, state in states:
        resource.set_state(state)
    store.interrupted = False
    store.send(RESTORED)


def check_resources(store: Store, keys: Iterable[str]) -> None:
    """Refuse the state of a resource that no plugin here has."""
    for key in keys:
        if key not in store.plugins.resources:
            if key.startswith(USERS):
                name = key.removeprefix(USERS)
                raise SaveError(f"it needs the resource {name} (pass its plugin in plugins=[...])")
            raise SaveError(f"holds state that this version of ecs_sprites does not know: {key}")


def scratch_store(like: Store, snapshot: Snapshot | None = None) -> Store:
    """A store with no world and no systems: empty, or with the state of `snapshot` less plain components."""
    store = Store(like.plugins, like.size, like.seed, like.step_rate, (like.row_type, like.rows_type))
    if snapshot is not None:
        restore(store, without_objects(snapshot))
    return store


def without_objects(snapshot: Snapshot) -> Snapshot:
    """`snapshot` with no plain components, which are slow to copy."""
    return replace(snapshot, _esper=[(id, uid, {}) for id, uid, _ in snapshot._esper])


def table_state(table: Table, borrow: bool) -> TableState:
    """The state of one table."""
    table.compact()
    values = {}
    for field, column in table.columns.items():
        if column.data is not None:
            values[field] = table.read(field) if borrow else table.read(field).copy()
        elif not table.untouched(field):
            values[field] = column.fill
    uids, template = table.uids[: table.count], _template(table.template)
    return TableState(tuple(table.components), table.uid, table.static, template, uids, values)


def pairing_of(store: Store, snapshot: Snapshot) -> Pairing:
    """How the state's entities stand for those of the world's setup."""

    def named(name: str, is_lone: bool) -> int | None:
        uid = snapshot._names.get(name)
        return uid if is_lone != any(table.uid == uid for table in snapshot._tables) else None

    own, generations = store.resource(Setup).record(), snapshot._generations
    return Pairing(own, snapshot._setup or own, named, lambda uid: store.generation_of(uid, generations))


def _table(state: TableState) -> Table:
    table = Table(state.components, state.uid)
    table.static, table.template = state.static, _template(state.template)
    for field in state.values:
        table.add_column(field)
    table.append(state.uids, state.values)
    return table


def _template(template: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    return {name: dict(options) for name, options in template.items()}  # an option is replaced, never edited


def _own_copied(states: dict[str, Any], memo: dict[Any, Any]) -> dict[str, Any]:
    """The state of a game's own resource may be its live objects, and may hold entities."""
    return {key: Copier(memo).copy(each) if key.startswith(USERS) else each for key, each in states.items()}


def _copied(entities: list[EsperEntity], memo: dict[Any, Any]) -> list[EsperEntity]:
    """One memo serves all, so that an object which several components share stays shared."""
    copier = Copier(memo)

    def copied(component: Any) -> Any:
        try:
            return copier.copy(component)
        except Exception as error:
            raise SaveError(f"the {type(component).__name__} component cannot be copied: {error}") from error

    return [(id, uid, {k: copied(c) for k, c in plain.items()}) for id, uid, plain in entities]
