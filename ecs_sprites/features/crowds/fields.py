"""Flow fields, those that have names, and single paths."""

from __future__ import annotations

import reprlib
from typing import TYPE_CHECKING, Any, NamedTuple, overload

import numpy as np

from ecs_sprites.core.handles import Handle, place_of, serial_of
from ecs_sprites.core.resource import Resource
from ecs_sprites.core.store import Store
from ecs_sprites.core.table import Table
from ecs_sprites.core.vector import Pair
from ecs_sprites.errors import InvalidValueError, LimitError, SaveError, UsageError, under_key
from ecs_sprites.features.crowds.costs import Costs
from ecs_sprites.features.crowds.searches import Cache
from ecs_sprites.features.solids.component import Body, SolidBox
from ecs_sprites.features.solids.solids import Solids
from ecs_sprites.features.spatial.sides import Side
from ecs_sprites.features.sprite.geometry import Geometry
from ecs_sprites.features.transform.component import Transform
from ecs_sprites.features.transform.targets import check_target
from ecs_sprites.kernels import flow  # type: ignore[attr-defined]
from ecs_sprites.spec import Either, Flag, Keys, ListOf, Number, Spec, String, as_points

if TYPE_CHECKING:
    from ecs_sprites.entities import Entity
    from ecs_sprites.hints import Many, Point, Points

FOLLOWERS = "followers"
"""A signal, whose hook returns arrays of the serials of the solid entities that follow a field."""
_WIDEST = 32
_POINT = ListOf(Number(-1e9, 1e9), 2)
_GOALS = ListOf(Either((String(), _POINT)))
_CLEARANCE = Number(0, 1e9, doc="Pixels that paths keep from walls, if that is more than the bodies need.")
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
    doc="The paths to a goal, round solids.",
)
_PLACED = {"values": Spec(), "origin": ListOf(Number(), 2), "size": ListOf(Number(2**-20, 2**30), 2)}
_SAVED = {"name": String(), "goal": _GOALS, "clearance": _CLEARANCE, "costs": Keys(_PLACED, tuple(_PLACED))}
_STATE = ListOf(Keys(_SAVED, ("name", "goal", "clearance")))
_NO_BOXES, _NO_SERIALS = np.empty((0, 4), np.float32), np.empty(0, np.int64)


def corners(store: Store, table: Table, rows: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The top left and bottom right, each (n, 2), of what needs a path: a `Body`'s box, or else the position."""
    if Body not in table.components:
        return (table.read(Transform.position, rows),) * 2
    edges = store.resource(Geometry).bounds(table, rows)
    return edges[:2].T, edges[2:].T


class _Places(NamedTuple):
    """Points or entities, as boxes."""

    low: np.ndarray
    high: np.ndarray
    solid: np.ndarray
    """The serials of those that are solid, which are not in their own way."""
    is_one: bool

    @classmethod
    def of(cls, store: Store, point: Any, key: str) -> _Places:
        first = point[0] if isinstance(point, list | tuple) and point else point
        if not isinstance(first, Handle):
            points = as_points(point, key)
            return cls(points.reshape(-1, 2), points.reshape(-1, 2), _NO_SERIALS, points.ndim == 1)
        if isinstance(point, Handle):
            table, row = check_target(store, point, key)
            if row is not None and table.removed:
                table.compact()
                table, row = place_of(point)
            rows = None if row is None else np.array([row], np.intp)
            solid = table.serials[: table.count] if SolidBox in table.components else _NO_SERIALS
            return cls(
                *corners(store, table, rows),
                solid if rows is None or not len(solid) else solid[rows],
                row is not None,
            )
        side = Side(store, point, key)
        low, high = np.hsplit(side.gather(lambda *part: np.hstack(corners(store, *part)), _NO_BOXES), 2)
        is_solid = any(SolidBox in table.components for table, _ in side.parts)
        return cls(low, high, side.serials() if is_solid else _NO_SERIALS, False)

    def middles(self) -> np.ndarray:
        if self.low is self.high:
            return self.low
        with np.errstate(invalid="ignore"):
            return (self.low.astype(float) + self.high) / 2

    def narrowed(self) -> tuple[np.ndarray, np.ndarray]:
        with np.errstate(over="ignore"):
            return self.low.astype(np.float32, copy=False), self.high.astype(np.float32, copy=False)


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
        self._caches = Cache(store), Cache(store)

    @overload
    def direction(self, start: Entity | Point) -> Pair: ...
    @overload
    def direction(self, start: Many | Points) -> np.ndarray: ...
    @overload
    def direction(self, start: np.ndarray) -> Any: ...
    def direction(self, start: Any) -> Any:
        """The unit vector to go along from `start`, or a row for each; 0 at the goal, and with no path."""
        places = _Places.of(self._store, start, "start")
        vectors = np.empty(places.low.shape, np.float32)
        speeds = np.broadcast_to(np.float32(1), len(vectors))
        self._paths(places.solid).steer(*places.narrowed(), speeds, 0, vectors)
        return Pair(vectors[0].tolist()) if places.is_one else vectors

    @overload
    def distance(self, start: Entity | Point) -> float: ...
    @overload
    def distance(self, start: Many | Points) -> np.ndarray: ...
    @overload
    def distance(self, start: np.ndarray) -> Any: ...
    def distance(self, start: Any) -> Any:
        """The pixels of the path from `start`, or from each, times their costs; infinity with no path."""
        places = _Places.of(self._store, start, "start")
        distances = self._paths(places.solid).distances(*places.narrowed())
        return distances.item() if places.is_one else distances

    def path(self, start: Entity | Point | np.ndarray, *, partial: bool = False) -> np.ndarray | None:
        """The corners of the path from one `start` to its goal, with both ends; None with no path.

        With `partial`, a path that cannot get there ends at the nearest point that can be reached.
        """
        places = _Places.of(self._store, start, "start")
        if not places.is_one:
            raise InvalidValueError(
                f"expected one point or entity, got {reprlib.repr(start)}", key=("start",)
            )
        Flag().check(partial, ("partial",))
        box, paths = (*places.low[0].tolist(), *places.high[0].tolist()), self._paths(places.solid)
        path = paths.path(*box, partial)
        if path is None and partial:
            for end in paths.nearest(*box):
                if (path := self._paths(places.solid, np.array([end])).path(*box, False)) is not None:
                    break
        return path

    def _paths(self, starts: np.ndarray | None, ends: np.ndarray | None = None) -> flow.Paths:
        """Round the solid entities but `starts` and the goals; with None, round none. `ends` replace the goals."""
        store, goals = self._store, []
        for goal in self._goals:
            if isinstance(goal, str):  # one that is not there at present is no goal
                goal = store.named(goal) if goal in store.serial_named else None
                if goal is None or Transform not in place_of(goal)[0].components:
                    continue
            goals.append(_Places.of(store, goal, "goal"))
        if ends is None:
            ends = np.concatenate([np.empty((0, 2)), *(goal.middles() for goal in goals)])
        solids, boxes = store.resource(Solids), np.empty((0, 4))
        if starts is not None and store.tables_with(SolidBox):
            boxes, serials = _standing(store)
            left_out = [starts, *(goal.solid for goal in goals)]
            for followers in store.send(FOLLOWERS):
                left_out += followers
            boxes = boxes[~np.isin(serials, np.concatenate(left_out))]
        return self._caches[starts is None].paths(solids.grids, boxes, self._costs, ends, self._clearance)

    def __repr__(self) -> str:
        return f"<FlowField to {reprlib.repr(self._goals)}>"


def _standing(store: Store) -> tuple[np.ndarray, np.ndarray]:
    from ecs_sprites.features.motion.component import Motion

    solids, boxes, serials = store.resource(Solids), [np.empty((0, 4))], [_NO_SERIALS]
    for table in solids._tables():
        own = solids._boxes(table)
        kept = (table.read(SolidBox.solid) == 0) & (own[:, 0] == own[:, 0])
        if Motion in table.components:
            kept &= ~table.read(Motion.velocity).any(axis=1)
        boxes.append(own[kept])
        serials.append(table.serials[: table.count][kept])
    order = np.concatenate(serials).argsort()
    return np.concatenate(boxes)[order], np.concatenate(serials)[order]


def paths_of(field: FlowField, *, round_entities: bool) -> flow.Paths:
    """The kernel's object, for the goals and solids as they are now."""
    return field._paths(_NO_SERIALS if round_entities else None)


def flow_field(
    store: Store, goal: Any, costs: Any, clearance: Any, name: Any = None, passes: Any = ()
) -> FlowField:
    """`World.flow_field`."""
    goals = _listed(goal)
    with under_key("goal"):
        for each in goals:
            if isinstance(each, str):
                place_of(store.named(each), Transform)
    for each in goals:
        if isinstance(each, Handle):
            check_target(store, each, "goal")
    return make_field(store, goals, costs, clearance, name, passes)


def make_field(
    store: Store, goals: list[Any], costs: Any, clearance: Any, name: Any, passes: Any
) -> FlowField:
    """The same for `goals` as a list, whose names need not be in the world yet."""
    _CLEARANCE.check(clearance, ("clearance",))
    grids = store.resource(Solids).grids
    most = _WIDEST / 2 * min((min(grid.size) for grid in grids if grid.has_cells), default=np.inf)
    if clearance > most:
        raise LimitError(
            f"expected at most {_WIDEST // 2} cells, which is {most:g} pixels", key=("clearance",)
        )
    checked = None if costs is None else Costs.over(grids, costs)
    field = FlowField(store, goals, checked, float(clearance), tuple(passes))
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
            make_field(
                build.store,
                _listed(keys["goal"]),
                keys.get("costs"),
                keys.get("clearance", 0),
                name,
                keys.get("passes", ()),
            )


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
                tuple(each.get("passes", ())),
            )
            for each in state or ()
        }
