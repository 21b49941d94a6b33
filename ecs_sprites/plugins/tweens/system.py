"""Running tweens. Those of one property share a pool, whichever entities they belong to."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import ecs_sprites.plugins.tweens.tweens as kernel
from ecs_sprites.ecs import Clock, Field, Reports, Resource, Store, System, Table
from ecs_sprites.plugins.hierarchy import LOCALS, PARENT
from ecs_sprites.plugins.tweens.reading import EASING_NUMBERS, MODE_NUMBERS, Tween
from ecs_sprites.plugins.tweens.saving import batches_of, records_of
from ecs_sprites.plugins.tweens.targets import Target, find_target
from ecs_sprites.stage.transform import TWEENING, UNSET, Transform
from ecs_sprites.timebase import ticks_nearest

_LOCAL_OF = {seen: local for local, seen in LOCALS.items()}


class RunningTweens(Resource):
    """All the tweens that are running or waiting."""

    state_key = "tweens"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.pools: dict[Target, Any] = {}
        self.finished: list[tuple[str, list[Table], np.ndarray]] = []
        """For `report`: a property, tables, and each tween's table, uid and tick."""
        self._clock, self.reports = store.resource(Clock), store.resource(Reports)

    def target(self, name: str) -> Target:
        """What a property stands for."""
        return find_target(self.store, name)

    def tables(self, field: Field) -> list[Table]:
        """The compacted tables that have `field`."""
        return self.store.tables_with(field.owner)

    def note(self, name: str, table: Table, rows: np.ndarray, ticks: np.ndarray, *, at_once: bool) -> None:
        """Report tweens that have finished. `at_once`, a spawn may be under way, so no child is placed."""
        at = table.read(Transform.position, rows) if at_once and Transform in table.components else None
        self.reports.note("tweened", table, rows, ticks, name=name, positions=at)

    def start(self, table: Table, rows: Any, tweens: list[Tween], born: Any = None, now: Any = None) -> bool:
        """Start `tweens` on distinct `rows`, or one, at tick `born`, and show their values for `now`.

        Returns whether that changed a child's local values.
        """
        if type(rows) is not int and not len(rows):
            return False
        now = self._clock.now if now is None else now
        if table.source is not None:
            table, rows = table.origin(rows)
        starts: dict[Target, int] = {}
        for tween in tweens:
            if tween.target.column in table.columns:
                pool = self.pools.get(tween.target) or self._new_pool(tween.target)
                easing, mode = EASING_NUMBERS[tween.easing], MODE_NUMBERS[tween.mode]
                start = pool.add(table, rows, now if born is None else born, tween, easing, mode)
                starts.setdefault(tween.target, start)
        moved, reporting = False, self.reports.wanted("tweened")
        for target, start in starts.items():
            pool = self.pools[target]
            if ended := pool.show(start, now, reporting):
                done, ticks = table.uids[: table.count].searchsorted(ended[1][:, 1]), ended[1][:, 2]
                self.note(target.name, table, done, ticks, at_once=True)
            moved |= pool.moved_a_child
        return moved

    def run(self, now: int) -> None:
        """Set every tweened value for the time `now`."""
        reporting = self.reports.wanted("tweened")
        for target in sorted(self.pools, key=lambda each: each.name):
            if not self.pools[target].count:
                del self.pools[target]
                continue
            if target.column is Transform.position:
                self.store.send(TWEENING)
            if ended := self.pools[target].run(now, self.tables, reporting):
                self.finished.append((target.name, ended[0], ended[1]))

    def report(self) -> None:
        """Note the events of the tweens that `run` finished."""
        finished, self.finished = self.finished, []
        for name, tables, endings in finished:
            endings = endings[endings[:, 0].argsort(kind="stable")]
            for part in np.split(endings, np.flatnonzero(np.diff(endings[:, 0])) + 1):
                table = tables[part[0, 0]]
                table.compact()
                rows = table.find_many(part[:, 1])
                self.note(name, table, rows[rows >= 0], part[rows >= 0, 2], at_once=False)

    def find(self, uids: np.ndarray, target: Target | None, *, stop: bool = False) -> np.ndarray:
        """Which of `uids` have a tween of `target`, or of any. `stop` ends those where they are."""
        found = np.zeros(len(uids), np.uint8)
        for each, pool in self.pools.items():
            if target is None or each.name == target.name:
                pool.find(uids, found, stop)
        return found.view(bool)

    def version(self, target: Target) -> object:
        """Something that changes whenever a tween of `target` ends or is stopped."""
        return [(pool, pool.drops) for each, pool in self.pools.items() if each.name == target.name]

    def get_state(self) -> Any:
        batches = [
            batch
            for target, pool in self.pools.items()
            # A loaded world may not know a class of the user's that no entity has any more.
            if "." not in target.name or self.tables(target.column)
            for batch in batches_of(target.name, *pool.contents())
        ]
        return sorted(batches, key=lambda batch: batch[0]) or None

    def hashed_state(self) -> Any:
        names: tuple[str, ...] = ("rank", "property", "relative", "easing", "mode")
        names += ("entity", "begin", "zero", "duration", "cutoff", "goal", "memo", "repeat")
        batches = self.get_state() or ()
        return [dict(zip(names, (*kind, *arrays), strict=False)) for kind, arrays in batches] or None

    def set_state(self, state: Any) -> None:
        self.close()
        for name in dict.fromkeys(kind[1] for kind, _ in state or ()):
            batches = sorted((batch for batch in state if batch[0][1] == name), key=lambda batch: batch[0])
            target = self.target(name)
            self._new_pool(target).fill(*records_of(batches, target.width))

    def close(self) -> None:
        self.pools, self.finished = {}, []

    def _new_pool(self, target: Target) -> Any:
        _, _, _, field, *part = target
        self.store.wake(TweenSystem, TweenReportSystem)
        fill = partial(self._fill_unset, field) if field in self._stand_ins() else None
        self.pools[target] = kernel.TweenPool(field, _LOCAL_OF.get(field), PARENT, fill, *part)
        return self.pools[target]

    def _stand_ins(self) -> dict[Field, Callable[[Store, Table, np.ndarray], np.ndarray]]:
        return {field: find for each in self.store.send(UNSET) for field, find in each.items()}

    def _fill_unset(self, field: Field, table: Table, rows: list[int]) -> None:
        """Give rows whose tweens begin the values that their unset field stands for."""
        table.write(field)[rows] = self._stand_ins()[field](self.store, table, np.array(rows))


class TweenSystem(System):
    """Sets every tweened value to what it is at the end of the step."""

    wakes_for = ()

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._tweens = store.resource(RunningTweens)

    def process(self, dt: float) -> None:
        if self._tweens.pools:
            self._tweens.run(self.store.resource(Clock).now + ticks_nearest(dt))


class TweenReportSystem(TweenSystem):
    """Notes the tweens that have finished, once their entities have moved and before any expires."""

    def process(self, dt: float) -> None:
        if self._tweens.finished:
            self._tweens.report()
