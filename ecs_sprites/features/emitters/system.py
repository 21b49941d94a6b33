"""Making particles. Each has an exact moment of birth, and starts as if it had lived since then."""

from __future__ import annotations

import copy
from typing import Any

import numpy as np

from ecs_sprites.core.handles import Row, place_of
from ecs_sprites.core.lookup import by_value, values
from ecs_sprites.core.resource import Clock, Resource
from ecs_sprites.core.schedule import Phase, System
from ecs_sprites.core.spawning import checked_count
from ecs_sprites.core.store import Store
from ecs_sprites.core.table import Table
from ecs_sprites.errors import InvalidValueError, UsageError
from ecs_sprites.features.animation.columns import DEADLINE, RATE, SLOT
from ecs_sprites.features.animation.playback import Playback
from ecs_sprites.features.animation.reports import Reports
from ecs_sprites.features.emitters.births import births_due
from ecs_sprites.features.emitters.component import BEGAN, NEXT, PARTICLES, Emitter
from ecs_sprites.features.emitters.settings import EMITTER_SPEC, launch_velocity
from ecs_sprites.features.hierarchy.component import Attachment
from ecs_sprites.features.hierarchy.system import HierarchySystem
from ecs_sprites.features.lifetime.component import ENDS, Lifetime
from ecs_sprites.features.motion.component import Motion
from ecs_sprites.features.transform.component import Transform
from ecs_sprites.features.transform.targets import select
from ecs_sprites.features.tweens.component import Tweens
from ecs_sprites.features.tweens.reading import read_tweens
from ecs_sprites.features.tweens.system import RunningTweens
from ecs_sprites.features.tweens.targets import find_target
from ecs_sprites.limiting import limits
from ecs_sprites.spec import Keys, ListOf, Number, as_points
from ecs_sprites.timebase import MAX_TICKS, NEVER, RATE_ONE, TICKS_PER_SECOND, ticks_nearest

Plan = dict[str, Any]
_WHOLE = Number(0, MAX_TICKS, whole=True)
_OPTIONAL = ("duration", "owner", "launch")
_PLAN = Keys(
    {
        "rate": ListOf(_WHOLE, 2, doc="So many particles in so many seconds."),
        "bursts": ListOf(ListOf(_WHOLE, 3), doc="Count, time and interval (0 for none)."),
        "launch": EMITTER_SPEC.keys["launch"],
        "owner": Number(0, whole=True, doc="The group of emitters whose later members use it too."),
        **dict.fromkeys(("duration", "longest", "prewarm"), _WHOLE),
    }
)


class Plans(Resource):
    """Each emitter's timing, by the serial of its group of particles. That group holds their options."""

    state_key = "emitters"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.by_group: dict[int, Plan] = {}

    def get_state(self) -> Any:
        return copy.deepcopy([[serial, plan] for serial, plan in self.by_group.items()]) or None

    def set_state(self, state: Any) -> None:
        for _, plan in state or ():
            _PLAN.check(
                {key: value for key, value in plan.items() if key not in _OPTIONAL or value is not None}
            )
            if plan.keys() != _PLAN.keys.keys() or not plan["rate"][1]:
                raise ValueError("malformed emitter")
        self.by_group = {int(serial): copy.deepcopy(plan) for serial, plan in state or ()}


class EmitterSystem(System):
    """Makes the particles that are born in this step and still live at its end."""

    priority = Phase.EMISSION

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._plans = store.resource(Plans)
        self._clock = store.resource(Clock)

    def process(self, dt: float) -> None:
        if not self._plans.by_group:
            return
        end = self._clock.now + ticks_nearest(dt)
        tables = self.store.tables_with(Emitter, Transform)
        for table in tables:
            due = (table.read(NEXT) <= end).nonzero()[0]
            if len(due):
                if Attachment in table.components:
                    self.store.resource(HierarchySystem).place_all()
                for serial, alike in by_value(table.read(PARTICLES, due)):
                    self._run(table, due[alike], serial, end)
        self._retire(tables)

    def burst(self, table: Table, rows: np.ndarray, count: int, at: np.ndarray | None) -> None:
        """Make `count` particles now at each of `rows`, or with one row's settings at each point of `at`."""
        jobs = list(by_value(table.read(PARTICLES, rows)))
        if any(serial not in self._plans.by_group or serial not in self.store.groups for serial, _ in jobs):
            raise UsageError("this emitter has no group of particles")
        origins = table.read(Transform.position, rows) if at is None else at
        limits.check("entities", self.store.entity_count() + count * len(origins), "entities")
        now = self._clock.now
        for serial, alike in jobs:
            places = origins[alike].repeat(count, axis=0)
            self._make(serial, places, np.full(len(places), now), now)

    def start(self, table: Table, rows: np.ndarray, serial: int, plan: Plan | None = None) -> None:
        """Set new emitters going, with their particles in the group `serial`."""
        if plan is not None:
            self._plans.by_group[serial] = plan
        if serial in self._plans.by_group and len(rows):
            began = self._clock.now - self._plans.by_group[serial]["prewarm"]
            for field, value in ((PARTICLES, serial), (BEGAN, began), (NEXT, began)):
                table.assign(field, rows, value)
            if Transform in table.components:
                self._run(table, rows, serial, self._clock.now)

    def _run(self, table: Table, rows: np.ndarray, serial: int, end: int) -> None:
        plan = self._plans.by_group.get(serial)
        if plan is None or serial not in self.store.groups:
            table.assign(NEXT, rows, NEVER)
            return
        # From here on, times count from when each emitter began. Births from `first` to `last` are due.
        began = table.read(BEGAN, rows)
        first = np.maximum(table.read(NEXT, rows), end - plan["longest"] + 1) - began
        last = (np.minimum(table.read(ENDS, rows), end) if ENDS in table.columns else end) - began
        if plan["duration"] is not None:
            last = np.minimum(last, plan["duration"])
        emitting = values(table, Emitter.emitting, rows)
        sources, births, following = births_due(plan, first, np.where(emitting, last, -1), end - began)
        if plan["duration"] is not None:
            following[following > plan["duration"]] = NEVER
        table.assign(NEXT, rows, np.where(following == NEVER, NEVER, following + began))
        if len(sources):
            rows, births = rows[sources], births + began[sources]
            origins = table.read(Transform.position, rows)
            if _moves_freely(table):  # so that a fast emitter leaves a line and not clumps
                origins = origins - table.read(Motion.velocity, rows) * _seconds(end - births)
            self._make(serial, origins, births, end)

    def _make(self, serial: int, origins: np.ndarray, births: np.ndarray, end: int) -> None:
        """Add a particle for each origin and tick of birth, in the state that it has at tick `end`."""
        if not np.isfinite(origins).all():
            placed = np.isfinite(origins).all(axis=1)
            origins, births = origins[placed], births[placed]
        store, table, count, now = self.store, self.store.groups[serial], len(births), self._clock.now
        if not count:
            return
        for kind in (Transform, Motion, Lifetime):
            if kind not in table.components:
                raise UsageError(f"{store.handle(serial)!r} holds particles, which need {kind.__name__}")
        start, launch = table.compact(), self._plans.by_group[serial]["launch"]
        parts = {kind: table.template.get(kind.__name__, {}) for kind in table.components}
        tweens = parts.pop(Tweens, {}).get("tweens")
        store.grow(table, parts, count)
        rows, new, age = np.arange(start, table.count), slice(start, None), _seconds(end - births)
        if launch:
            table.write(Motion.velocity)[new] += launch_velocity(store, launch, count)
        lives = table.read(ENDS, rows) - now
        table.write(ENDS)[new] = births + lives
        table.write(Transform.position)[new] += origins
        _fly(table, new, age)
        if SLOT in table.columns:
            self._age_animation(table, rows, now - births)
        if tweens:
            drawn = read_tweens(store, tweens, count, lives, lambda name: find_target(store, name))
            for index, tween in enumerate(drawn):
                if tween.target.name == "position" and not tween.relative:
                    first = None if tween.start is None else tween.start + origins
                    drawn[index] = tween._replace(goal=tween.goal + origins, start=first)
            store.resource(RunningTweens).start(table, rows, drawn, births, end)
        over = rows[births + lives <= end]
        store.resource(Reports).note("expired", table, over, table.read(ENDS, over))
        store.despawn_rows(table, over)

    def _age_animation(self, table: Table, rows: np.ndarray, ticks: np.ndarray) -> None:
        """Move actions on by `ticks`, which are negative for those born later in this step."""
        if ticks.max() > 0:
            playback = self.store.resource(Playback)
            track, played = playback.elapsed(table, rows)
            played = played + (np.maximum(ticks, 0) * (table.read(RATE, rows) / RATE_ONE)).astype(np.int64)
            playback.place(table, rows[track > 0], track[track > 0], played[track > 0])
        if ticks.min() < 0 and not table.untouched(DEADLINE):
            deadlines = table.read(DEADLINE, rows)
            table.assign(DEADLINE, rows, deadlines - np.minimum(ticks, 0) * (deadlines != NEVER))

    def _retire(self, tables: list[Table]) -> None:
        """Delete the nameless groups whose emitters and particles have all gone."""
        store, plans = self.store, self._plans.by_group
        idle = [s for s in plans if s not in store.groups or not store.groups[s].count]
        if idle:
            used = {serial for table in tables for serial, _ in by_value(table.read(PARTICLES))}
            for serial in idle:
                if serial not in store.groups or not (
                    serial in used or plans[serial]["owner"] in store.groups
                ):
                    del plans[serial]
                    if serial in store.groups and serial not in store.name_of:
                        store.delete_group(store.groups[serial])


def _seconds(ticks: np.ndarray) -> np.ndarray:
    return (ticks / TICKS_PER_SECOND).astype(np.float32)[:, None]


def _moves_freely(table: Table) -> bool:
    if Motion not in table.components or Attachment in table.components:
        return False
    return not table.untouched(Motion.velocity) and table.untouched(Motion.edges)


def _fly(table: Table, new: slice, age: np.ndarray) -> None:
    """Give new particles the motion of `age` seconds."""
    if not table.untouched(Motion.velocity):
        table.write(Transform.position)[new] += table.read(Motion.velocity)[new] * age
    if not table.untouched(Motion.acceleration):
        gained = table.read(Motion.acceleration)[new] * age
        table.write(Transform.position)[new] += gained * (age / 2)
        table.write(Motion.velocity)[new] += gained
    if not table.untouched(Motion.spin):
        table.write(Transform.rotation)[new] += table.read(Motion.spin)[new] * age[:, 0]


def emit(store: Store, emitter: Any, count: int, at: Any, where: Any) -> None:
    """`World.emit`."""
    table, rows = select(store, emitter, where, "emitter")
    place_of(emitter, Emitter)
    if at is not None and not isinstance(emitter, Row):
        raise InvalidValueError("it goes with one emitter, not with a group of them", key=("at",))
    points = None if at is None else as_points(at, "at", np.float32).reshape(-1, 2)
    store.resource(EmitterSystem).burst(table, rows, checked_count(count), points)
