"""Flow fields, those that have names, and single paths."""

from __future__ import annotations

import reprlib
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from ecs_sprites.core.handles import Handle, Row, place_of, serial_of
from ecs_sprites.core.resource import Resource
from ecs_sprites.core.store import Store
from ecs_sprites.core.table import Table
from ecs_sprites.core.vector import Pair
from ecs_sprites.errors import InvalidValueError, SaveError, UsageError, under_key
from ecs_sprites.features.crowds.terrain import Costs, Searches
from ecs_sprites.features.solids.component import Body
from ecs_sprites.features.spatial.sides import Side
from ecs_sprites.features.sprite.geometry import Geometry
from ecs_sprites.features.transform.component import Transform
from ecs_sprites.spec import Either, Keys, ListOf, Number, Spec, String, as_points

if TYPE_CHECKING:
    from ecs_sprites.entities import Entity
    from ecs_sprites.hints import Many, Point, Points

_POINT = ListOf(Number(-1e9, 1e9), 2)
_GOALS = ListOf(Either((String(), _POINT)))
_CLEARANCE = Number(0, 1e9, doc="Half the width of those who follow it, in pixels; 0 by default.")
FIELD_SPEC = Keys(
    {
        "goal": Either(
            (String(), ListOf(Either((String(), Number(-1e9, 1e9), _POINT)))),
            doc="The name of an entity or a group, a point, or a list of those.",
        ),
        "costs": ListOf(ListOf(Number(0)), doc="Rows from the top, of what crossing each cell costs."),
        "clearance": _CLEARANCE,
    },
    required=("goal",),
    doc="The ways to a goal, round solid cells.",
)
_PLACED = {"values": Spec(), "origin": ListOf(Number(), 2), "size": ListOf(Number(2**-20, 2**30), 2)}
_SAVED = {"name": String(), "goal": _GOALS, "clearance": _CLEARANCE, "costs": Keys(_PLACED, tuple(_PLACED))}
_STATE = ListOf(Keys(_SAVED, ("name", "goal", "clearance")))
_NO_POINTS = np.empty((0, 2), np.float32)


def centres(store: Store, table: Table, rows: Any = None) -> np.ndarray:
    """The points by which rows find their way: the middle of the box of a `Body`, or else the position."""
    if Body not in table.components:
        return table.read(Transform.position, rows)
    edges = store.resource(Geometry).bounds(table, rows)
    with np.errstate(all="ignore"):
        return ((edges[:2] + edges[2:]) * np.float32(0.5)).T


def _points(store: Store, point: Any, key: str) -> np.ndarray:
    """One point or an array of them, from numbers or from entities."""
    first = point[0] if isinstance(point, list | tuple) and point else point
    if not isinstance(first, Handle):
        return as_points(point, key)
    points = Side(store, point, key).gather(lambda table, rows: centres(store, table, rows), _NO_POINTS)
    return points[0] if isinstance(point, Row) else points


def _listed(goal: Any) -> list[Any]:
    """Names, handles and arrays of points."""
    is_mixed = isinstance(goal, list | tuple) and any(isinstance(each, str | Handle) for each in goal)
    return [
        each if isinstance(each, str | Handle) else as_points(each, "goal").reshape(-1, 2).copy()
        for each in (goal if is_mixed else [goal])
    ]


class FlowField:
    """The way to the nearest goal from anywhere. It keeps up as goals move and cells change.

    Its calls take a point, an array of them, an entity, a group, or a list of entities and groups.
    """

    __slots__ = ("_clearance", "_costs", "_goals", "_own", "_store")

    def __init__(self, store: Store, goals: list[Any], costs: Costs | None, clearance: float) -> None:
        self._store, self._goals, self._costs, self._clearance = store, goals, costs, clearance
        self._own: dict[str, Any] = {}

    @overload
    def direction(self, start: Entity | Point) -> Pair: ...
    @overload
    def direction(self, start: Many | Points) -> np.ndarray: ...
    @overload
    def direction(self, start: np.ndarray) -> Any: ...
    def direction(self, start: Any) -> Any:
        """The unit vector to go along from `start`, or a row for each; 0 at the goal, and with no way."""
        points, is_one = self._starts(start)
        vectors = np.empty((len(points), 2), np.float32)
        self._ways().steer(points, np.broadcast_to(np.float32(1), len(points)), 0, vectors)
        return Pair(vectors[0].tolist()) if is_one else vectors

    @overload
    def distance(self, start: Entity | Point) -> float: ...
    @overload
    def distance(self, start: Many | Points) -> np.ndarray: ...
    @overload
    def distance(self, start: np.ndarray) -> Any: ...
    def distance(self, start: Any) -> Any:
        """The pixels of the way from `start`, or from each, times their costs; infinity with no way."""
        points, is_one = self._starts(start)
        distances = self._ways().distances(points)
        return distances.item() if is_one else distances

    def path(self, start: Entity | Point | np.ndarray) -> np.ndarray | None:
        """The corners of the way from one `start` to its goal, with both ends; None with no way."""
        point = _points(self._store, start, "start")
        if point.ndim > 1:
            raise InvalidValueError(
                f"expected one point or entity, got {reprlib.repr(start)}", key=("start",)
            )
        return self._ways().path(*point.tolist())

    def _starts(self, start: Any) -> tuple[np.ndarray, bool]:
        points = _points(self._store, start, "start")
        with np.errstate(over="ignore"):
            return points.astype(np.float32, copy=False).reshape(-1, 2), points.ndim == 1

    def _ways(self) -> Any:
        store, parts = self._store, [np.empty((0, 2))]
        for goal in self._goals:
            if isinstance(goal, str):  # one that is not there at present is no goal
                goal = store.named(goal) if goal in store.serial_named else None
                if goal is None or Transform not in place_of(goal)[0].components:
                    continue
            parts.append(_points(store, goal, "goal").reshape(-1, 2))
        return store.resource(Searches).ways(np.concatenate(parts), self._costs, self._clearance, self._own)

    def __repr__(self) -> str:
        return f"<FlowField to {reprlib.repr(self._goals)}>"


def ways_of(field: FlowField) -> Any:
    """The kernel's object, for the goals and cells as they are now."""
    return field._ways()


def flow_field(store: Store, goal: Any, costs: Any, clearance: Any, name: Any = None) -> FlowField:
    """`World.flow_field`."""
    goals = _listed(goal)
    with under_key("goal"):
        for each in goals:
            if isinstance(each, str):
                place_of(store.named(each), Transform)
    return make_field(store, goals, costs, clearance, name)


def make_field(store: Store, goals: list[Any], costs: Any, clearance: Any, name: Any) -> FlowField:
    """The same for `goals` as a list, whose names need not be in the world yet."""
    _CLEARANCE.check(clearance, ("clearance",))
    checked = None if costs is None else store.resource(Searches).costs(costs)
    field = FlowField(store, goals, checked, float(clearance))
    field._ways()  # a mistake shows here, and not in a later step
    if name is None:
        return field
    String().check(name, ("name",))
    lasting: list[Any] = []
    for each in goals:
        if isinstance(each, Handle):
            if serial_of(each) not in store.name_of:
                raise UsageError(f"{each!r} needs a name to be the goal of a named field", key=("goal",))
            each = store.name_of[serial_of(each)]
        lasting += [each] if isinstance(each, str) else each.tolist()
    _GOALS.check(lasting, ("goal",))
    field._goals = lasting
    store.resource(FlowFields).named[name] = field
    return field


def load_fields(build: Any, entries: dict[str, Any]) -> None:
    """Add a scene's ``[flow_fields.NAME]``."""
    for name, entry in entries.items():
        keys = entry.values
        if entry.lost or "goal" not in keys:
            build.broken.add(("flow", name))
            continue
        with build.naming("flow", name, entry):
            make_field(build.store, _listed(keys["goal"]), keys.get("costs"), keys.get("clearance", 0), name)


class FlowFields(Resource):
    """The fields that have names. None is ever removed, so a column can hold one's place."""

    state_key = "flow fields"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.named: dict[str, FlowField] = {}

    def get_state(self) -> Any:
        state = []
        for name, field in self.named.items():
            each: dict[str, Any] = {"name": name, "goal": field._goals, "clearance": field._clearance}
            if (costs := field._costs) is not None:
                each["costs"] = {"values": costs.values, "origin": costs.origin, "size": costs.size}
            state.append(each)
        return state or None

    def from_plain(self, data: Any) -> Any:
        for error in _STATE.errors(data):
            raise SaveError(f"a flow field is damaged: {error}")
        for each in data:
            if "costs" in each:
                Costs(**each["costs"])
        return data

    def set_state(self, state: Any) -> None:
        self.named = {
            each["name"]: FlowField(
                self.store,
                each["goal"],
                Costs(**each["costs"]) if "costs" in each else None,
                each["clearance"],
            )
            for each in state or ()
        }
