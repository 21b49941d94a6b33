"""Velocity, spin and edges."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import numpy as np

from ecs_sprites.core.lookup import distinct
from ecs_sprites.core.schedule import Phase, System
from ecs_sprites.core.store import Store
from ecs_sprites.core.table import Table
from ecs_sprites.features.motion.component import Motion
from ecs_sprites.features.transform.component import Transform

WRAP, BOUNCE, DESPAWN = 1, 2, 3
BLOCK = 32768
"""Numbers at a time, so that a block is still in the processor's cache when its edges are checked."""

_POSITION, _ROTATION = Transform.position, Transform.rotation
_VELOCITY, _ACCELERATION, _SPIN = Motion.velocity, Motion.acceleration, Motion.spin
_EDGES, _BOUNDS = Motion.edges, Motion.bounds


class MotionSystem(System):
    """Moves and turns every entity that has a `Transform` and a `Motion`."""

    priority = Phase.MOTION

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._moves = np.empty(BLOCK, np.float32)
        self._outside = np.empty(BLOCK, bool)

    def process(self, dt: float) -> None:
        step = np.float32(dt)
        for table in self.store.tables_with(Transform, Motion):
            if not table.count:  # despawned with a parent that has just left its bounds
                continue
            if not table.untouched(_SPIN):
                rotation = table.write(_ROTATION)
                rotation += table.read(_SPIN) * step
                if max(rotation.max(), -rotation.min()) > 3600:  # or float32 would lose the small steps
                    turned = (np.abs(rotation) > 3600) & (table.read(_SPIN) != 0)
                    rotation[turned] = np.fmod(rotation[turned], 360)
            if not table.untouched(_ACCELERATION):
                velocity = table.write(_VELOCITY)
                velocity += table.read(_ACCELERATION) * step
            if not (table.untouched(_VELOCITY) and (table.static or table.untouched(_EDGES))):
                self._move(table, step)

    def _move(self, table: Table, step: np.float32) -> None:
        # Pairs are handled as one flat run of numbers: numpy is slow over an inner axis of two.
        position = table.write(_POSITION).reshape(-1)
        velocity = None if table.untouched(_VELOCITY) else _flat_velocity(table)
        bounds = (
            None
            if table.untouched(_EDGES)
            else table.derive(self.store.size, (_BOUNDS, _EDGES), self._limits)
        )
        strays = []
        for start in range(0, len(position), BLOCK):
            block = position[start : start + BLOCK]
            size = len(block)
            if velocity is not None:
                part = velocity[:size] if len(velocity) < len(position) else velocity[start : start + size]
                block += np.multiply(part, step, out=self._moves[:size])
            if bounds is not None:
                low, high = bounds
                own = slice(start, start + size) if len(high) == len(position) else slice(size)
                if low is None:
                    # As unsigned bits, negative floats are the largest, so one comparison finds both sides.
                    outside = np.greater_equal(
                        block.view(np.uint32), high[own].view(np.uint32), out=self._outside[:size]
                    )
                else:
                    outside = (block < low[own]) | (block >= high[own])
                found = outside.nonzero()[0]
                if len(found):
                    strays.append(found + start if start else found)
        if strays and bounds is not None:
            self._at_edges(table, position, strays[0] if len(strays) == 1 else np.concatenate(strays), bounds)

    def _limits(self, table: Table) -> tuple[np.ndarray | None, np.ndarray]:
        """Flat lower and upper limits, for a block or for every row. No lower ones means that all are 0."""
        shared = table.uniform(_BOUNDS)
        window = (0, 0, *self.store.size)
        if shared is not None and table.uniform(_EDGES) is not None:
            return _tiled_limits(*(window if np.isnan(shared[0]) else shared.tolist()))
        rects = table.read(_BOUNDS)
        rects = np.where(np.isnan(rects[:, :1]), np.array(window, np.float32), rects)
        free = (table.read(_EDGES) == 0)[:, None]
        low, high = rects[:, :2], rects[:, :2] + rects[:, 2:]
        return np.where(free, -np.inf, low).reshape(-1), np.where(free, np.inf, high).reshape(-1)

    def _at_edges(self, table: Table, position: np.ndarray, cells: np.ndarray, bounds: Any) -> None:
        """Deal with `cells`, the flat places of the coordinates that are out of bounds."""
        shared = table.uniform(_EDGES)
        if shared is not None:
            self._apply(table, int(shared), position, cells, bounds)
            return
        edges = table.read(_EDGES, cells >> 1)
        for edge in (WRAP, BOUNCE, DESPAWN):
            if (edges == edge).any():
                self._apply(table, edge, position, cells[edges == edge], bounds)

    def _apply(self, table: Table, edge: int, position: np.ndarray, cells: np.ndarray, bounds: Any) -> None:
        values = position.take(cells)
        finite = np.isfinite(values)
        if np.count_nonzero(finite) < len(cells):
            cells, values = cells[finite], values[finite]
        own = cells if len(bounds[1]) == len(position) else cells & 1
        high = bounds[1].take(own)
        low = 0 if bounds[0] is None else bounds[0].take(own)
        width = np.maximum(high - low, 1e-30)
        if edge == WRAP:
            wrapped = (values - low) % width + low
            position[cells] = np.where(wrapped < high, wrapped, low)  # rounding can land on the far edge
        elif edge == BOUNCE:
            folded = (values - low) % (2 * width)
            back = folded > width
            position[cells] = low + np.where(back, 2 * width - folded, folded)
            if not table.untouched(_VELOCITY):
                table.write(_VELOCITY).reshape(-1)[cells[back]] *= -1
        else:
            self.store.despawn_rows(table, distinct(cells[(values < low) | (values > high)] >> 1))


def _flat_velocity(table: Table) -> np.ndarray:
    shared = table.uniform(_VELOCITY)
    return (
        table.read(_VELOCITY).reshape(-1) if shared is None else np.tile(shared, min(table.count, BLOCK // 2))
    )


@lru_cache(maxsize=16)
def _tiled_limits(x: float, y: float, width: float, height: float) -> tuple[np.ndarray | None, np.ndarray]:
    low = np.array((x, y), np.float32)
    high = low + np.array((width, height), np.float32)
    return np.tile(low, BLOCK // 2) if low.any() else None, np.tile(high, BLOCK // 2)
