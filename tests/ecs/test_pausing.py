"""What another thread takes of a world is of one moment, whatever the game's thread is doing."""

import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pytest

import ecs_sprites as es
from ecs_sprites.ecs import pausing
from ecs_sprites.ecs.handles import store_of
from ecs_sprites.state.snapshot import capture


class Tag(es.Component):
    number = es.Field(np.float32)


@dataclass
class Purse:
    coins: int = 0


@pytest.fixture(autouse=True)
def switch_often():
    before = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(before)


def new_game():
    world = es.World()
    world.spawn_many(None, 3000, Tag, name="all")
    world.spawn(None, Purse(), name="bank")
    return world


def churn(world, n):
    """Whole calls, after each of which every member's tag is its x."""
    world["all"].despawn(slice(50))
    world["all"].spawn(50, Tag(number=n), position=(n, 0))
    world["all"][0].despawn()
    world["all"].spawn(1)


def step_and_write(world, n):
    """Writes that agree only at a step."""
    world.step()
    churn(world, n)
    world["all"].transform.position[:, 0] += 1
    world["bank"].get(Purse).coins += 1
    time.sleep(0.001)
    world["bank"].get(Purse).coins -= 1
    world["all"].get(Tag).number += 1


def wait_and_churn(world, n):
    threading.Event().wait(0.0005)
    churn(world, n)


def snapshot(world):
    with pausing.one_moment(store_of(world)):
        return capture(store_of(world))


@pytest.mark.parametrize("in_main", [True, False])
@pytest.mark.parametrize("frame", [churn, step_and_write, wait_and_churn])
def test_each_snapshot_is_of_one_moment(frame, in_main):
    worlds, taken, begun, done = [], [], threading.Event(), threading.Event()

    def play():
        tracer, n = sys.gettrace(), 0
        worlds.append(new_game())
        while not done.is_set():
            frame(worlds[0], n := n + 1)
            begun.set()
        assert sys.gettrace() is tracer

    def take():
        begun.wait(30)
        try:
            for _ in range(12):
                time.sleep(0.002)
                taken.append(snapshot(worlds[0]))
        finally:
            done.set()

    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(take if in_main else play)
        (play if in_main else take)()
        other.result()
    world = es.World()
    for each in taken:
        world.restore(each)
        group = world["all"]
        assert len(group) in (2950, 2999, 3000) and world["bank"].get(Purse).coins == 0
        assert (group.get(Tag).number == group.transform.position[:, 0]).all()


def test_a_thread_that_waits_sleeps_or_has_ended_holds_nobody_up(monkeypatch):
    monkeypatch.setattr(pausing, "_NEXT_STEP", 0.01)
    world, lock = new_game(), threading.Lock()
    world.step()
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(snapshot, world).result(30)
        lock.acquire()
        pool.submit(lambda: (snapshot(world), lock.release()))
        assert lock.acquire(timeout=30)
        pool.submit(world.step).result()
        assert snapshot(world)
    assert snapshot(world) and world.steps == 2


def test_two_threads_may_take_each_others_worlds():
    worlds, ready = {}, threading.Barrier(2)

    def play(own):
        worlds[own] = new_game()
        ready.wait(30)
        return [(worlds[own].step(), snapshot(worlds[1 - own])) for _ in range(10)]

    with ThreadPoolExecutor(2) as pool:
        assert [len(each) for each in pool.map(play, (0, 1), timeout=60)] == [10, 10]
