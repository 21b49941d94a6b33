"""The manual's example of a plugin, which lies outside the package."""

import copy

import numpy as np
import pytest

import ecs_sprites as es

pytest.importorskip("pymunk")
from scenes.rigid_bodies import PHYSICS, Physics, Rigid

SCENE = """
resources.Physics.gravity = [0, 500]
[[entities]]
position = [100, 200]
components.Rigid = { size = [2000, 20], mass = 0 }
[[entities]]
name = "crates"
count = 3
position = [[100, 100], [100, 70], [100, 40]]
components.Rigid = { size = [20, 20] }
[[entities]]
name = "ball"
position = [300, 0]
velocity = [40, 0]
spin = 90
components.Rigid.round = true
"""


@pytest.fixture
def world(tmp_path):
    (tmp_path / "yard.toml").write_text(SCENE)
    return es.load_scene(tmp_path / "yard.toml", plugins=[PHYSICS])


def run(world, steps):
    for _ in range(steps):
        world.step()


def test_a_body_falls_by_gravity_and_moves_once(world):
    run(world, 30)
    ball = world["ball"]
    assert ball.motion.velocity == pytest.approx((40, 250), abs=0.01)
    assert (ball.transform.position.x, ball.transform.rotation) == pytest.approx((320, 45), abs=0.01)


def test_crates_come_to_rest_in_a_stack_and_fall_when_one_goes(world):
    crates = world["crates"]
    run(world, 150)
    assert crates.transform.position == pytest.approx(np.array([[100, 180], [100, 160], [100, 140]]), abs=1)
    crates[0].despawn()
    run(world, 90)
    assert crates.transform.position[:, 1] == pytest.approx([180, 160], abs=1)


@pytest.mark.parametrize("way", ["load_world", "load", "restore", "deepcopy"])
def test_positions_and_speeds_survive_a_save(world, tmp_path, way):
    run(world, 20)
    world.save(tmp_path / "yard.esw")
    snapshot, twin, saved = world.snapshot(), copy.deepcopy(world), world.state_hash()
    run(world, 60)  # in which all of them land
    ends = world["crates"].transform.position.copy(), tuple(world["ball"].motion.velocity)
    if way == "load_world":
        twin = es.load_world(tmp_path / "yard.esw", plugins=[PHYSICS])
    elif way != "deepcopy":
        twin = world
        twin.load(tmp_path / "yard.esw") if way == "load" else twin.restore(snapshot)
    assert twin.state_hash() == saved and twin["ball"].motion.velocity == pytest.approx(
        (40, 500 / 3), abs=0.01
    )
    run(twin, 60)
    assert twin["crates"].transform.position == pytest.approx(ends[0], abs=0.5)
    assert twin["ball"].motion.velocity == pytest.approx(ends[1], abs=0.5)


def test_it_follows_changes_and_stopped_time(world):
    ball = world["ball"]
    world.resource(Physics).gravity = (0, 900)
    ball.get(Rigid).size, ball.motion.velocity, ball.motion.spin = (40, 40), (0, 0), 0
    world.hit_stop(0.1)
    run(world, 6)
    assert ball.transform.position == (300, 0)
    run(world, 150)
    assert ball.transform.position == pytest.approx((300, 170), abs=1)
