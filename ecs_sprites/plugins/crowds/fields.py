"""Flow fields, those that have names, and single paths."""

from __future__ import annotations

import reprlib
from typing import TYPE_CHECKING, Any, overload

import numpy as np

import ecs_sprites.plugins.crowds.flow as flow
from ecs_sprites.ecs import Handle, Pair, Resource, Section, Store, Table, place_of, uid_of
from ecs_sprites.errors import InvalidValueError, LimitError, SaveError, UsageError, under_key
from ecs_sprites.plugins.crowds.areas import Costs
from ecs_sprites.plugins.crowds.searches import Cache
from ecs_sprites.plugins.crowds.walkers import Kinds, Walkers
from ecs_sprites.plugins.solids import PASSES_SPEC, SolidBox, Solids, passed_kinds
from ecs_sprites.spec import Either, Flag, Keys, ListOf, Number, Spec, String, as_points
from ecs_sprites.stage.transform import Transform, check_target

if TYPE_CHECKING:
    from ecs_sprites.entities import Entity
    from ecs_sprites.hints import Many, Point, Points

FOLLOWERS = "followers"
"""A signal, whose hook returns arrays of the uids of the solid entities that follow a field."""
Made = dict[Kinds, "flow.Paths"]
Steered = tuple[np.ndarray, np.ndarray]
_WIDEST = 16
_LAST = 2**18
"""Added to the ranks of those with no path, so that they hold up none who have one."""
_POINT = ListOf(Number(-1e9, 1e9), 2)
_GOALS = ListOf(Either((String(), _POINT)))
_CLEARANCE = Number(0, 1e9, doc="Pixels that paths keep from walls, if that is more than the bodies need.")
_FIELD = Keys(
    {
        "goal": Either(
            (String(), ListOf(Either((String(), Number(-1e9, 1e9), _POINT)))),
            doc="The name of an entity or a group, a point, or a list of those.",
        ),
        "costs": ListOf(ListOf(Number(0)), doc="Rows from the top, of what crossing each cell costs."),
        "clearance": _CLEARANCE,
        "passes": PASSES_SPEC,
    },
    required=("goal",),
    doc="The paths to a goal, round solids.",
)
_PLACED = {"values": Spec(), "origin": ListOf(Number(), 2), "size": ListOf(Number(2**-20, 2**30), 2)}
_SAVED = {"name": String(), "goal": _GOALS, "clearance": _CLEARANCE, "costs": Keys(_PLACED, tuple(_PLACED))}
_STATE = ListOf(Keys({**_SAVED, "passes": PASSES_SPEC}, ("name", "goal", "clearance")))
_NO_BOXES = np.empty((0, 4))


def _listed(goal: Any) -> list[Any]:
    """Names, handles and arrays of points."""
    is_mixed = isinstance(goal, list | tuple) and any(isinstance(each, str | Handle) for each in goal)
    return [
        each if isinstance(each, str | Handle) else as_points(each, "goal").reshape(-1, 2).copy()
        for each in (goal if is_mixed else [goal])
    ]


class FlowField:
    """The path to the nearest goal from anywhere. It keeps up as goals move and solids change.

    Its calls take a point, an array of them, an entity, a group, or a list of entities and groups. An entity
    with a `Body` gets a path that its box fits through.
    """

    __slots__ = ("_caches", "_clearance", "_costs", "_goals", "_passes", "_store")

    def __init__(
        self, store: Store, goals: list[Any], costs: Costs | None, clearance: float, passes: tuple[str, ...]
    ) -> None:
        self._store, self._goals, self._costs = store, goals, costs
        self._clearance, self._passes = clearance, passes
        self._caches: dict[tuple[Kinds, bool], Cache] = {}

    @overload
    def direction(self, start: Entity | Point) -> Pair: ...
    @overload
    def direction(self, start: Many | Points) -> np.ndarray: ...
    @overload
    def direction(self, start: np.ndarray) -> Any: ...
    def direction(self, start: Any) -> Any:
        """The unit vector to go along from `start`, or a row for each; 0 at the goal, and with no path."""
        walkers = Walkers.of(self._store, start, "start")
        vectors = np.empty(walkers.low.shape, np.float32)
        for kinds, rows, low, high in walkers.alike():
            found, (ones, ranks) = np.empty(low.shape, np.float32), np.ones((2, len(low)), np.float32)
            self._paths(kinds, walkers.solid).steer(low, high, ones, 0, found, ranks)
            vectors[rows] = found
        return Pair(vectors[0].tolist()) if walkers.is_one else vectors

    @overload
    def distance(self, start: Entity | Point) -> float: ...
    @overload
    def distance(self, start: Many | Points) -> np.ndarray: ...
    @overload
    def distance(self, start: np.ndarray) -> Any: ...
    def distance(self, start: Any) -> Any:
        """The pixels of the path from `start`, or from each, times their costs; infinity with no path."""
        walkers = Walkers.of(self._store, start, "start")
        distances = np.empty(len(walkers.low))
        for kinds, rows, low, high in walkers.alike():
            distances[rows] = self._paths(kinds, walkers.solid).distances(low, high)
        return distances.item() if walkers.is_one else distances

    def path(self, start: Entity | Point | np.ndarray, *, partial: bool = False) -> np.ndarray | None:
        """The corners of the path from one `start` to its goal, with both ends; None with no path.

        With `partial`, a path that cannot get there ends at the nearest point that can be reached.
        """
        walker = Walkers.of(self._store, start, "start")
        if not walker.is_one:
            message = f"expected one point or entity, got {reprlib.repr(start)}"
            raise InvalidValueError(message, key=("start",))
        Flag().check(partial, ("partial",))
        box, kinds = (*walker.low[0].tolist(), *walker.high[0].tolist()), next(walker.alike())[0]
        paths = self._paths(kinds, walker.solid)
        path = paths.path(*box, partial)
        for end in paths.nearest(*box) if path is None and partial else ():
            if (path := self._paths(kinds, walker.solid, np.array([end])).path(*box, False)) is not None:
                break
        return path

    def _steer(self, walkers: Walkers, speeds: np.ndarray, seconds: float, out: Steered, made: Made) -> None:
        """Write to `out` the velocities and ranks of its followers. `made` starts each step empty."""
        for kinds, rows, low, high in walkers.alike():
            paths = made[kinds] = made.get(kinds) or self._paths(kinds, walkers.solid)
            own_speeds, velocity, ranks = speeds[rows], out[0][rows], out[1][rows]
            lost = paths.steer(low, high, own_speeds, seconds, velocity, ranks)
            if len(lost) and self._store.tables_with(SolidBox):
                # They walk up to the entities that shut them out, to push them or wait for them.
                instead = velocity[lost], ranks[lost]
                self._paths(kinds, None).steer(low[lost], high[lost], own_speeds[lost], seconds, *instead)
                velocity[lost], ranks[lost] = instead[0], _LAST + abs(instead[1])
            if not isinstance(rows, slice):
                out[0][rows], out[1][rows] = velocity, ranks

    def _paths(self, kinds: Kinds, starts: np.ndarray | None, ends: np.ndarray | None = None) -> flow.Paths:
        """To the goals, or else to `ends`. With no `starts`, which are uids, no entity is in the way."""
        store, goals = self._store, []
        for goal in self._goals:
            if isinstance(goal, str):  # one that is not there at present is no goal
                goal = store.named(goal) if goal in store.uid_named else None
                if goal is None or Transform not in place_of(goal)[0].components:
                    continue
            goals.append(Walkers.of(store, goal, "goal"))
        if ends is None:
            ends = np.concatenate([np.empty((0, 2)), *(goal.middles() for goal in goals)])
        solids, boxes = store.resource(Solids), _NO_BOXES
        passes = passed_kinds(kinds + self._passes) if kinds else self._passes
        if starts is not None and store.tables_with(SolidBox):
            boxes, uids = solids.standing(passes)
            followers = [each for found in store.send(FOLLOWERS) for each in found]
            boxes = boxes[~np.isin(uids, np.concatenate([starts, *followers, *(g.solid for g in goals)]))]
        if (key := (passes, starts is None)) not in self._caches:
            self._caches[key] = Cache(store)
        grids = [grid for grid in solids.grids if grid.solid_kind not in passes]
        return self._caches[key].paths(grids, boxes, self._costs, ends, self._clearance)

    def __repr__(self) -> str:
        return f"<FlowField to {reprlib.repr(self._goals)}>"


def flow_field(store: Store, goal: Any, costs: Any, clearance: Any, name: Any, passes: Any) -> FlowField:
    """`World.flow_field`."""
    for each in (goals := _listed(goal)):
        if isinstance(each, str):
            with under_key("goal"):
                place_of(store.named(each), Transform)
        elif isinstance(each, Handle):
            check_target(store, each, "goal")
    return _new_field(store, goals, costs, clearance, name, passes)


def _new_field(store: Store, goals: Any, costs: Any, clearance: Any, name: Any, passes: Any) -> FlowField:
    """For `_listed` goals, whose names need not be in the world yet."""
    _CLEARANCE.check(clearance, ("clearance",))
    grids = store.resource(Solids).grids
    most = _WIDEST * min((min(grid.size) for grid in grids if grid.has_cells), default=np.inf)
    if clearance > most:
        raise LimitError(f"expected at most {_WIDEST} cells, which is {most:g} pixels", key=("clearance",))
    checked = None if costs is None else Costs.over(grids, costs)
    field = FlowField(store, goals, checked, float(clearance), passed_kinds(passes))
    if name is None:
        return field
    String().check(name, ("name",))
    lasting: list[Any] = []
    for each in goals:
        if isinstance(each, Handle):
            if uid_of(each) not in store.name_of:
                raise UsageError(f"{each!r} needs a name to be the goal of a named field", key=("goal",))
            each = store.name_of[uid_of(each)]
        lasting += [each] if isinstance(each, str) else each.tolist()
    _GOALS.check(lasting, ("goal",))
    field._goals = lasting
    store.resource(FlowFields).named[name] = field
    return field


def _load_fields(build: Any, entries: dict[str, Any]) -> None:
    """Add a scene's ``[flow_fields.NAME]``."""
    for name, entry in entries.items():
        keys = entry.values
        if entry.lost or "goal" not in keys:
            build.broken.add(("flow", name))
            continue
        with build.naming("flow", name, entry):
            goals, clearance = _listed(keys["goal"]), keys.get("clearance", 0)
            _new_field(build.store, goals, keys.get("costs"), clearance, name, keys.get("passes"))


class FlowFields(Resource):
    """The fields that have names. None is ever removed, so a column can hold one's place."""

    state_key = "flow fields"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.named: dict[str, FlowField] = {}

    def parties(self) -> tuple[np.ndarray, list[tuple[Table, int, int]]]:
        """After a 0, a number for each field, which those with the same goals share.

        Also the table, the row and that number of each goal that is one entity.
        """
        store, goals = self.store, [field._goals for field in self.named.values()]
        numbers, entities = [0, *(goals.index(each) + 1 for each in goals)], []
        for number, own in zip(numbers[1:], goals, strict=True):
            for name in own:
                if isinstance(name, str) and name in store.uid_named:
                    table, row = place_of(store.named(name))
                    if row is not None:
                        entities.append((table, row, number))
        return np.array(numbers, np.int32), entities

    def get_state(self) -> Any:
        state = []
        for name, field in self.named.items():
            each: dict[str, Any] = {"name": name, "goal": field._goals, "clearance": field._clearance}
            if field._passes:
                each["passes"] = list(field._passes)
            if (costs := field._costs) is not None:
                each["costs"] = {"values": costs.values, "origin": costs.origin, "size": costs.size}
            state.append(each)
        return state or None

    def from_plain(self, data: Any) -> Any:
        for error in _STATE.errors(data):
            raise SaveError(f"a flow field is damaged: {error}")
        self._fields_in(data)  # which checks their costs and kinds
        return data

    def set_state(self, state: Any) -> None:
        self.named = self._fields_in(state or ())

    def _fields_in(self, state: Any) -> dict[str, FlowField]:
        named = {}
        for each in state:
            costs, passes = (
                Costs(**each["costs"]) if "costs" in each else None,
                passed_kinds(each.get("passes")),
            )
            named[each["name"]] = FlowField(self.store, each["goal"], costs, each["clearance"], passes)
        return named


_SPEC = Keys(others=_FIELD, doc="Flow fields by name, for entities to follow.")
SECTION = Section("flow_fields", _SPEC, _load_fields, keyword="flow", resource=FlowFields)
