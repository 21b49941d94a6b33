"""The pool of threads, through the pictures that are drawn with it."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import ecs_sprites as es
from tests.render.helper import noise, run_python


def crowd(seed=0):
    """It has several batches of rows for the threads to place, and several bands."""
    world = es.World((150, 300), seed=seed)
    world.add_sprite("s", es.load_sprite([noise(5, 6, n, (0, 99, 255)) for n in range(3)]))
    varied = {"frame": {"min": 0, "max": 2}, "scale": {"choice": [1, 1.5]}}
    world.spawn_many("s", 5000, position={"min": (0, 0), "max": world.size}, **varied)
    return world


def alone(monkeypatch, draw):
    monkeypatch.setenv("ECS_SPRITES_THREADS", "1")
    return draw()


@pytest.mark.parametrize("threads", ["2", "3", "1000"])
def test_every_picture_and_view_is_the_same_as_on_one_thread(monkeypatch, threads):
    world, centres = crowd(), np.linspace((0, 0), (150, 300), 9)

    def draw():
        return world.render_array("software").tobytes(), world.render_views(centres, (20, 20)).tobytes()

    expected = alone(monkeypatch, draw)
    monkeypatch.setenv("ECS_SPRITES_THREADS", threads)
    monkeypatch.setattr("ecs_sprites.kernels.cpu.THREAD_WORK", 1)
    assert all(draw() == expected for _ in range(20))


def test_pythons_threads_may_each_draw_a_world_at_once(monkeypatch):
    def draw(seed):
        world = crowd(seed)
        return {world.render_array("software").tobytes() for _ in range(15)}

    expected = alone(monkeypatch, lambda: list(map(draw, range(3))))
    monkeypatch.setenv("ECS_SPRITES_THREADS", "3")
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(draw, range(3))) == expected


@pytest.mark.parametrize("text", ["0", "-1", "two"])
def test_a_bad_thread_count_is_named(monkeypatch, text):
    monkeypatch.setenv("ECS_SPRITES_THREADS", text)
    with pytest.raises(ValueError, match="ECS_SPRITES_THREADS"):
        crowd().render_array("software")


@pytest.mark.skipif(not os.path.isdir("/proc/self/task"), reason="threads cannot be counted here")
def test_threads_are_kept_between_pictures_and_work_after_a_fork_and_at_exit():
    program = """
import atexit, os, time
from tests.kernels.test_threads import crowd
threads = lambda: set(os.listdir("/proc/self/task"))
world, before = crowd(), threads()
first, pool = world.render_array("software"), threads() - before
is_same = lambda: bool((world.render_array("software") == first).all())
print(len(pool), is_same(), threads() - before == pool, flush=True)
if not os.fork():
    print(is_same(), len(threads()), flush=True)
    os._exit(0)
os.wait()
for _ in range(1000):
    time.sleep(0.01 * bool(threads() & pool))
print(threads() & pool, is_same())
atexit.register(lambda: print(is_same()))
"""
    lines = run_python(program, ECS_SPRITES_THREADS="3", OPENBLAS_NUM_THREADS="1").stdout.splitlines()
    assert lines == ["2 True True", "True 3", "set() True", "True"]
