"""Velocities that take the place of entities' own for a while."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ecs_sprites.ecs import Clock, Resource, Store, System, locate, place_of, rows_of
from ecs_sprites.errors import InvalidValueError, SaveError
from ecs_sprites.plugins.motion import Motion
from ecs_sprites.plugins.solids.solids import Solids
from ecs_sprites.spec import Array, Keys, as_points
from ecs_sprites.stage.transform import check_target
from ecs_sprites.timebase import ticks_nearest

if TYPE_CHECKING:
    from ecs_sprites.hints import Point, Points, Real, Targets

_COLUMNS = {"ids": Array("int64"), "velocities": Array("float32", (None, 2)), "ends": Array("int64")}
Batch = dict[str, np.ndarray]


class Knocks(Resource):
    """Who is being knocked back, at what velocity, and until which tick."""

    state_key = "knocks"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.batches: list[Batch] = []
        self.swapped: tuple[Batch, np.ndarray] | None = None
        """Within a step: the knocks, and the velocities to go back to, with NaN for an axis that does not."""

    def add(self, batch: Batch) -> None:
        """A later knock replaces an earlier one."""
        self.batches.append(batch)
        self.store.wake(KnockSystem, RecoverySystem)

    def current(self) -> Batch | None:
        """All in one batch, in order of id."""
        if len(self.batches) > 1:
            joined = {key: np.concatenate([each[key] for each in self.batches[::-1]]) for key in _COLUMNS}
            self.batches = [_picked(joined, np.unique(joined["ids"], return_index=True)[1])]
        return self.batches[0] if self.batches else None

    def get_state(self) -> Batch | None:
        batch = self.current()
        return None if batch is None else {key: each.copy() for key, each in batch.items()}

    def set_state(self, state: Batch | None) -> None:
        self.batches, self.swapped = [], None
        if state and len(state["ids"]):
            self.add({key: each.copy() for key, each in state.items()})

    def from_plain(self, data: Any) -> Batch:
        if any(Keys(_COLUMNS, tuple(_COLUMNS)).errors(data)) or len(set(map(len, data.values()))) > 1:
            raise SaveError("the knocks are damaged")
        return data


def _picked(batch: Batch, index: np.ndarray) -> Batch:
    return {key: each[index] for key, each in batch.items()}


def knock(
    store: Store, target: Targets, velocity: Point | Points | np.ndarray, seconds: Real, where: object
) -> None:
    """`World.knock`."""
    if isinstance(target, list | tuple) and where is not True:
        raise InvalidValueError("it goes with one group, and not with a list", key=("where",))
    speeds, parts = as_points(velocity, "velocity", float), [np.empty(0, np.int64)]
    listed: Sequence[Any] = target if isinstance(target, list | tuple) else [target]
    for each in listed:
        check_target(store, each, "target")
        place_of(each, Motion)
        table, rows = rows_of(each, where)
        parts.append(table.uids[rows])
        if where is not True and speeds.shape == (table.count, 2) != (len(rows), 2):
            speeds = speeds[rows]
    ids, end = np.concatenate(parts), store.resource(Clock).now + ticks_nearest(seconds, "seconds")
    if speeds.shape not in ((2,), (len(ids), 2)) or not (np.abs(speeds) < 1e30).all():
        message = f"expected finite pixels a second, of shape (2,) or {(len(ids), 2)}"
        raise InvalidValueError(message, key=("velocity",))
    if len(ids):
        batch: Batch = {"ids": ids, "ends": np.full(len(ids), end, np.int64)}
        batch["velocities"] = np.broadcast_to(speeds, (len(ids), 2)).astype(np.float32)
        store.resource(Knocks).add(_picked(batch, np.unique(ids, return_index=True)[1]))


class KnockSystem(System):
    """Swaps the knocks in, after all steering, drag and facing."""

    wakes_for = ()

    def process(self, dt: float) -> None:
        knocks = self.store.resource(Knocks)
        if not dt or (batch := knocks.current()) is None:
            return
        left = batch["ends"] - self.store.resource(Clock).now
        shares = np.clip(left / max(ticks_nearest(dt), 1), 0, 1)[:, None]
        knocks.swapped = batch, np.full((len(left), 2), np.nan, np.float32)
        for table, picked, found in locate(self.store.tables_with(Motion), batch["ids"]):
            rows = slice(None) if found is None else found
            velocity, pull = table.write(Motion.velocity), table.read(Motion.acceleration)[rows]
            own, given, share = velocity[rows].copy(), batch["velocities"][picked], shares[picked]
            with np.errstate(all="ignore"):
                steady = given - pull * np.float32(dt)
                new = np.where(share < 1, own + (steady - own) * share, steady)
            # With gravity it flies in an arc, which goes on afterwards.
            falls = (pull[:, 1] > 0) & (share[:, 0] > 0)
            if falls.any():
                falls &= self.store.resource(Solids).falling(table)[rows]
            new[falls, 1], own[falls, 1] = given[falls, 1], np.nan
            velocity[rows], knocks.swapped[1][picked] = new, own


class RecoverySystem(System):
    """Swaps them out again. What a wall has done to a knock lasts for the rest of it."""

    wakes_for = ()

    def process(self, dt: float) -> None:
        if (knocks := self.store.resource(Knocks)).swapped is None:
            return
        (batch, own), knocks.swapped = knocks.swapped, None
        goes_on, end = np.zeros(len(own), bool), self.store.resource(Clock).now + ticks_nearest(dt)
        for table, picked, found in locate(self.store.tables_with(Motion), batch["ids"]):
            rows = slice(None) if found is None else found
            velocity = table.write(Motion.velocity)
            batch["velocities"][picked], goes_on[picked] = velocity[rows], batch["ends"][picked] > end
            velocity[rows] = np.where(np.isnan(own[picked]), velocity[rows], own[picked])
        if knocks.batches and knocks.batches[0] is batch:  # any that have come since stay after it
            knocks.batches[:1] = [_picked(batch, goes_on)] if goes_on.any() else []
