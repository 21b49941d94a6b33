"""A load adds nothing to a save where no update has added anything."""

from collections import Counter

import esper
import pytest

import ecs_sprites as es


def level(number):
    world = es.World()
    world.spawn(name="hero")
    for each in range(3):
        world.spawn(name=f"door {number}.{each}")
    world.spawn(shape="rect", size=4)
    world.spawn_many(None, 3, name=f"foes {number}")
    world.add_grid(["#"], name=f"walls {number}")
    return world


@pytest.mark.parametrize("steps", [0, 1])
@pytest.mark.parametrize("spawns", [0, 2])
def test_what_was_removed_before_the_first_step_stays_away(tmp_path, steps, spawns):
    saved, loaded = level(1), level(1)
    saved["door 1.1"].despawn()
    saved.pick((0, 0)).despawn()
    saved["foes 1"].despawn([0])
    for _ in range(spawns):
        saved.spawn()
    for _ in range(steps):
        saved.step()
    saved.save(tmp_path / "slot")
    loaded.load(tmp_path / "slot")
    assert "door 1.1" not in loaded and loaded.state_hash() == saved.state_hash()


def test_a_save_of_another_level_does_not_gain_this_ones_walls(tmp_path):
    saved, loaded = level(2), level(1)
    saved.step()
    saved.save(tmp_path / "slot")
    loaded.load(tmp_path / "slot")
    assert list(loaded.grids) == ["walls 2"] and loaded.state_hash() == saved.state_hash()


@pytest.mark.parametrize("steps", [(0, 0), (1, 0), (0, 1), (1, 1)])
def test_a_camera_that_follows_is_as_it_was_saved(tmp_path, steps):
    saved, loaded = level(1), level(1)
    for world, count in zip((saved, loaded), steps, strict=True):
        world.camera.follow(world["hero"], smoothing=0.2)
        for _ in range(count):
            world.step()
    saved["hero"].transform.position = (900, 0)
    saved.save(tmp_path / "slot")
    loaded.load(tmp_path / "slot")
    assert loaded.camera.position == saved.camera.position and loaded.state_hash() == saved.state_hash()


def test_components_that_were_removed_before_the_first_step_stay_away(tmp_path):
    saved, loaded = level(1), level(1)
    for world in (saved, loaded):
        world["hero"].add(es.Light())
        world["hero"].add(Counter())
        with world.activate():
            score = esper.create_entity([0])
    saved["hero"].remove(es.Light)
    saved["hero"].remove(Counter)
    with saved.activate():
        esper.delete_entity(score, immediate=True)
    saved.save(tmp_path / "slot")
    loaded.load(tmp_path / "slot")
    assert loaded.state_hash() == saved.state_hash()


@pytest.mark.parametrize(
    "remove",
    [
        lambda world: world.menu("pause").remove(),
        lambda world: world.menu("pause").set(items=[{"name": "resume"}]),
        lambda world: world.cancel_timers("wave"),
        lambda world: world.grids["walls 1"].remove(),
    ],
)
def test_other_things_that_were_removed_before_the_first_step_stay_away(tmp_path, remove):
    saved, loaded = level(1), level(1)
    for world in (saved, loaded):
        world.add_menu("pause", items=[{"name": "resume"}, {"name": "quit"}])
        world.every(1, "wave")
    remove(saved)
    saved.save(tmp_path / "slot")
    loaded.load(tmp_path / "slot")
    assert loaded.state_hash() == saved.state_hash()
