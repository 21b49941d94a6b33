"""Making particles. Each has an exact moment of birth, and starts as if it had lived since then."""

import copy
from typing import Any

import numpy as np

import ecs_sprites.plugins.emitters.emitters as kernel
from ecs_sprites.ecs import (
    Clock,
    Random,
    Reports,
    Resource,
    Row,
    Store,
    System,
    Table,
    by_value,
    checked_count,
    place_of,
)
from ecs_sprites.errors import InvalidValueError, UsageError
from ecs_sprites.kernels.indices import distinct
from ecs_sprites.limiting import limits
from ecs_sprites.plugins.animation import DEADLINE, RATE, SLOT, Playback
from ecs_sprites.plugins.emitters.component import BEGAN, NEXT, PARTICLES, PREVIOUS, Emitter
from ecs_sprites.plugins.emitters.recipe import ParticleRecipe
from ecs_sprites.plugins.emitters.settings import EMITTER_SPEC, check_room, launch_velocity
from ecs_sprites.plugins.hierarchy import PARENT, Attachment, HierarchySystem
from ecs_sprites.plugins.lifetime import ENDS
from ecs_sprites.plugins.motion import Motion
from ecs_sprites.plugins.tweens import RunningTweens
from ecs_sprites.spec import Keys, ListOf, Number, as_points
from ecs_sprites.stage.sprite import SPRITE
from ecs_sprites.stage.transform import Transform, select
from ecs_sprites.timebase import MAX_TICKS, NEVER, RATE_ONE, ticks_nearest

Plan = dict[str, Any]
_MOVING = (Motion.velocity, Motion.acceleration, Motion.spin, Motion.edges)
_OWN = (PARTICLES, BEGAN, NEXT, Emitter.emitting, PREVIOUS)
_FIELDS = (Transform.position, Transform.rotation, *_MOVING, ENDS, DEADLINE, PARENT, *_OWN)
"""In the kernel's order."""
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
    """Each emitter's timing, by the uid of its group of particles. That group holds their options."""

    state_key = "emitters"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.by_group: dict[int, Plan] = {}
        self.recipes: dict[int, ParticleRecipe] = {}
        self._timings: dict[int, np.ndarray] = {}

    def timing(self, uid: int) -> np.ndarray:
        """A plan as the kernel takes it."""
        if uid not in self._timings:
            plan = self.by_group[uid]
            duration = NEVER if plan["duration"] is None else plan["duration"]
            numbers = [*plan["rate"], plan["longest"], duration, *(n for x in plan["bursts"] for n in x)]
            self._timings[uid] = np.array(numbers, np.int64)
        return self._timings[uid]

    def remove(self, uid: int) -> None:
        """Forget a plan."""
        for known in (self.by_group, self.recipes, self._timings):
            known.pop(uid, None)

    def get_state(self) -> Any:
        return copy.deepcopy([[uid, plan] for uid, plan in self.by_group.items()]) or None

    def set_state(self, state: Any) -> None:
        for _, plan in state or ():
            _PLAN.check({key: x for key, x in plan.items() if key not in _OPTIONAL or x is not None})
            if plan.keys() != _PLAN.keys.keys() or not plan["rate"][1]:
                raise ValueError("malformed emitter")
        self.by_group = {int(uid): copy.deepcopy(plan) for uid, plan in state or ()}
        self.recipes, self._timings = {}, {}


class EmitterSystem(System):
    """Makes the particles that are born in this step and still live at its end."""

    wakes_for = (Emitter,)

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._plans = store.resource(Plans)
        self._clock, self._random = store.resource(Clock), store.resource(Random)
        self._nursery = kernel.Nursery(_FIELDS, store.size)

    def begin_step(self) -> None:
        """Note where new emitters are, before anything moves them."""
        if self._plans.by_group:
            self._nursery.remember(self.store.tables_with(Emitter, Transform), True)

    def process(self, dt: float) -> None:
        if not self._plans.by_group:
            return
        step = ticks_nearest(dt)
        end, tables = self._clock.now + step, self.store.tables_with(Emitter, Transform)
        if self.store.tables_with(Emitter, Attachment):
            self.store.resource(HierarchySystem).place_all()
        for table in tables:
            table.compact()
            for uid, rows in sorted(self._nursery.due(table, end).items()):
                self._run(table, rows, uid, end, step)
        self._nursery.remember(tables, False)
        self._retire(tables)

    def burst(self, table: Table, rows: np.ndarray, count: int, at: np.ndarray | None) -> None:
        """Make `count` particles now at each of `rows`, or with one row's settings at each point of `at`."""
        jobs = list(by_value(table.read(PARTICLES, rows)))
        if any(uid not in self._plans.by_group or uid not in self.store.groups for uid, _ in jobs):
            raise UsageError("this emitter has no group of particles")
        origins = table.read(Transform.position, rows) if at is None else at
        check_room(self.store, count * len(origins), "entities")
        now = self._clock.now
        for uid, alike in jobs:
            places = origins[alike]
            places = places[np.isfinite(places).all(axis=1)].repeat(count, axis=0)
            with self._random.drawn_by("emitters"):
                self._make(uid, places, np.full(len(places), now, np.int64), now)

    def start(self, table: Table, rows: np.ndarray, uid: int, plan: Plan | None = None) -> None:
        """Set new emitters going, with their particles in the group `uid`."""
        if plan is not None:
            self._plans.by_group[uid] = plan
        if uid in self._plans.by_group and len(rows):
            began = self._clock.now - self._plans.by_group[uid]["prewarm"]
            for field, value in ((PARTICLES, uid), (BEGAN, began), (NEXT, began)):
                table.assign(field, rows, value)
            if Transform in table.components:
                self._run(table, rows.tolist(), uid, self._clock.now, 0)

    def _run(self, table: Table, rows: list[int], uid: int, end: int, step: int) -> None:
        if uid not in self._plans.by_group or uid not in self.store.groups:
            table.assign(NEXT, rows, NEVER)
            return
        born = self._nursery.births(table, rows, self._plans.timing(uid), end, step, limits.entities)
        if isinstance(born, float):
            limits.check("entities", int(born), "particles")
        with self._random.drawn_by("emitters"):
            self._make(uid, born[0], born[1], end)

    def _make(self, uid: int, origins: np.ndarray, births: np.ndarray, end: int) -> None:
        """Add a particle for each origin and tick of birth, oldest first, as it is at tick `end`."""
        store, table, count, now = self.store, self.store.groups[uid], len(births), self._clock.now
        if not count:
            return
        recipe = self._plans.recipes.get(uid)
        if recipe is None or not recipe.fits():
            recipe = self._plans.recipes[uid] = ParticleRecipe(store, table)
        start, launch = table.compact(), self._plans.by_group[uid]["launch"]
        recipe.add(count)
        rows, push = np.arange(start, table.count), launch_velocity(store, launch, count) if launch else None
        if births[0] < now and SLOT in table.columns and SPRITE in table.columns:
            self._age_animation(table, rows, np.maximum(now - births, 0))
        lives, any_over = self._nursery.launch(table, start, origins, births, push, now, end)
        if drawn := recipe.tweens(lives):
            for index, tween in enumerate(drawn):
                if tween.target.name == "position" and not tween.relative:
                    first = None if tween.start is None else tween.start + origins
                    drawn[index] = tween._replace(goal=tween.goal + origins, start=first)
            store.resource(RunningTweens).start(table, rows, drawn, births, end)
        if any_over:
            over = rows[births + lives <= end]
            store.resource(Reports).note("expired", table, over, table.read(ENDS, over))
            store.despawn_rows(table, over)

    def _age_animation(self, table: Table, rows: np.ndarray, ticks: np.ndarray) -> None:
        """Move actions on by `ticks`."""
        timers, speed = self.store.resource(Playback).timers, table.read(RATE, rows) / RATE_ONE
        timers.seek(table, rows, timers.elapsed(table, rows) + (ticks * speed).astype(np.int64))

    def _retire(self, tables: list[Table]) -> None:
        """Delete the nameless groups whose emitters and particles have all gone."""
        store, plans = self.store, self._plans.by_group
        used = [table.derive("particle groups", (PARTICLES,), _particle_groups) for table in tables]
        for uid in sorted((plans.keys() - store.groups.keys()) | set(plans).difference(*used)):
            group = store.groups.get(uid)
            if group is None or not (group.count or plans[uid]["owner"] in store.groups):
                self._plans.remove(uid)
                if group is not None and uid not in store.name_of:
                    store.delete_group(group)


def _particle_groups(table: Table) -> set[int]:
    return set(distinct(table.read(PARTICLES)).tolist())


def emit(store: Store, emitter: Any, count: int, at: Any, where: Any) -> None:
    """`World.emit`."""
    table, rows = select(store, emitter, where, "emitter")
    place_of(emitter, Emitter)
    if at is not None and not isinstance(emitter, Row):
        raise InvalidValueError("it goes with one emitter, not with a group of them", key=("at",))
    points = None if at is None else as_points(at, "at", np.float32).reshape(-1, 2)
    store.resource(EmitterSystem).burst(table, rows, checked_count(count), points)
