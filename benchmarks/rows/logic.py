"""Branchy logic: 20,000 enemies that patrol, chase, wind up, rest and flee, written in five ways."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

import ecs_sprites as es
from benchmarks.rows.materials import SIZE
from benchmarks.rows.racing import OURS, Run, Times
from benchmarks.workloads import DT

Thought = tuple[int, float, float, float, float]
"""An enemy's new state, timer, health and velocity."""


class Brain(es.Component):
    state = es.Field(np.int32)
    timer = es.Field(np.float32)
    health = es.Field(np.float32)


@dataclass(slots=True)
class Enemy:
    state: int
    timer: float
    health: float
    x: float
    y: float
    vx: float
    vy: float


def think(state: int, timer: float, health: float, x: float, y: float, vx: float, vy: float) -> Thought:
    """One enemy's turn. The hero is at (640, 360)."""
    dx, dy = 640.0 - x, 360.0 - y
    far, timer = math.sqrt(dx * dx + dy * dy) + 1e-6, timer - DT
    if state == 0:
        if far < 250:
            state = 1
        elif timer <= 0:
            vx, vy, timer = -vy, vx, 1.01
    elif state == 1:
        if health < 3:
            state, timer = 4, 2.01
        elif far < 40:
            state, timer, vx, vy = 2, 0.31, 0.0, 0.0
        elif far > 400:
            state = 0
        else:
            vx, vy = dx / far * 90, dy / far * 90
    elif state == 2:
        if timer <= 0:
            state, timer, health = 3, 0.51, health - 1
    elif state == 3:
        if timer <= 0:
            state = 1
    elif timer <= 0:
        state, health = 0, health + 5
    else:
        vx, vy = -dx / far * 120, -dy / far * 120
    return state, timer, health, vx, vy


def arrays_of(group: es.Group) -> tuple[np.ndarray, ...]:
    brain = group.get(Brain)
    return brain.state, brain.timer, brain.health, group.transform.position, group.motion.velocity


def by_entity(group: es.Group, members: list[es.Entity]) -> None:
    for each in members:
        brain, motion = each.get(Brain), each.motion
        brain.state, brain.timer, brain.health, vx, vy = think(
            brain.state, brain.timer, brain.health, *each.transform.position, *motion.velocity
        )
        motion.velocity = vx, vy


def over_arrays(think: Callable[..., Thought]) -> Callable[..., None]:
    def loop(
        state: np.ndarray, timer: np.ndarray, health: np.ndarray, position: np.ndarray, velocity: np.ndarray
    ) -> None:
        for n in range(len(state)):
            state[n], timer[n], health[n], velocity[n, 0], velocity[n, 1] = think(
                state[n], timer[n], health[n], position[n, 0], position[n, 1], velocity[n, 0], velocity[n, 1]
            )

    return loop


def by_index(group: es.Group, members: list[es.Entity]) -> None:
    over_arrays(think)(*arrays_of(group))


@cache
def compiled() -> Callable[..., None]:
    import numba

    return numba.njit(over_arrays(numba.njit(think, inline="always")))


def by_numba(group: es.Group, members: list[es.Entity]) -> None:
    compiled()(*arrays_of(group))


def by_list(group: es.Group, members: list[es.Entity]) -> None:
    state, timer, health, position, velocity = arrays_of(group)
    columns = (each.tolist() for each in (state, timer, health, *position.T, *velocity.T))
    state[:], timer[:], health[:], velocity[:, 0], velocity[:, 1] = zip(*map(think, *columns), strict=True)


def by_mask(group: es.Group, members: list[es.Entity]) -> None:
    state, timer, health, position, velocity = arrays_of(group)
    dx, dy, vx, vy = 640 - position[:, 0], 360 - position[:, 1], velocity[:, 0], velocity[:, 1]
    far = np.sqrt(dx * dx + dy * dy) + 1e-6
    timer -= DT
    (patrols, chases, winds, rests, flees), due = (state == n for n in range(5)), timer <= 0
    state[patrols & (far < 250) | rests & due] = 1
    turns = (patrols & (far >= 250) & due).nonzero()
    vx[turns], vy[turns], timer[turns] = -vy[turns], vx[turns], 1.01
    weak, chases = chases & (health < 3), chases & (health >= 3)
    state[weak], timer[weak] = 4, 2.01
    near = (chases & (far < 40)).nonzero()
    state[near], timer[near], velocity[near] = 2, 0.31, 0
    state[chases & (far > 400) | flees & due] = 0
    state[winds & due], timer[winds & due] = 3, 0.51
    health += 5 * (flees & due) - (winds & due)
    runs = (chases & (far >= 40) & (far <= 400)).nonzero()
    for who, speed in ((runs, 90), ((flees & ~due).nonzero(), -120)):
        vx[who], vy[who] = dx[who] / far[who] * speed, dy[who] / far[who] * speed


def enemies(run: Run, system: Callable[[es.Group, list[es.Entity]], None]) -> Times:
    """A whole step, beside plain objects with slots, which move themselves in the same loop."""
    random, world, count = np.random.default_rng(0), es.World(SIZE), run.size(20_000)
    position, velocity = random.uniform(0, SIZE, (count, 2)), random.uniform(-40, 40, (count, 2))
    group = world.spawn_many(None, count, position=position, velocity=velocity)
    group.add(
        Brain(
            state=random.integers(0, 5, count),
            timer=random.random(count),
            health=random.integers(1, 9, count),
        )
    )
    members = [group[n] for n in range(count if system is by_entity else 0)]
    world.add_system(lambda world, dt: system(group, members))
    rows = zip(*(each.tolist() for each in arrays_of(group)), strict=True)
    objects = [Enemy(state, timer, health, *at, *speed) for state, timer, health, at, speed in rows]

    def theirs() -> None:
        for e in objects:
            e.state, e.timer, e.health, e.vx, e.vy = think(e.state, e.timer, e.health, e.x, e.y, e.vx, e.vy)
            e.x += e.vx * DT
            e.y += e.vy * DT

    times = run.race({OURS: world.step, "Python objects": theirs})
    same = group.get(Brain).state == [e.state for e in objects]
    same &= abs(group.transform.position[:, 0] - [e.x for e in objects]) < 0.1
    if same.mean() < 0.999:
        raise SystemExit(f"{run.name}: only {same.mean():.1%} of the enemies agree")
    return times
