"""The camera, a view and the lighting are tweened as any resource is."""

from pathlib import Path

import pytest

import ecs_sprites as es
from tests.sprites import make_world


def tweened(world):
    return [(world.camera, "zoom"), (world.views["map"], "rotation"), (world.lighting, "ambient")]


def test_they_go_on_through_a_save_and_a_restore(tmp_path):
    world = make_world()
    world.add_view("map", rect=(0, 0, 20, 20))
    for (target, name), goal in zip(tweened(world), (5, 80, (55, 55, 55)), strict=True):
        world.tween(target, name, to=goal, duration=4)
    world.step(1)
    world.save(tmp_path / "world.esw")
    snapshot = world.snapshot()
    world.step(9)
    world.restore(snapshot)
    for each in (world, es.load_world(tmp_path / "world.esw")):
        each.step(1)
        assert [getattr(*pair) for pair in tweened(each)] == [3, 40, (155, 155, 155, 255)]
        assert all(each.tweening(*pair) for pair in tweened(each))


def test_those_of_another_world_are_refused():
    world, other = make_world(), make_world()
    other.add_view("map", rect=(0, 0, 20, 20))
    for target, name in tweened(other):
        with pytest.raises(es.EcsSpritesError, match="this world's"):
            world.tween(target, name, to=1, duration=1)


def test_the_cameras_tweens_in_a_save_of_format_2_go_on():
    # It was saved 1 s into 4 s of zoom to 5, and of position by (40, 0) from (50, 25).
    world = es.load_world(Path(__file__).with_name("camera_format2.esw"))
    world.step(1)
    assert (world.camera.position, world.camera.zoom) == ((70, 25), 3)
