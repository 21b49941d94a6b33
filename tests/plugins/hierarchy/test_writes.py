"""A write to a child's values in the world holds."""

import copy
import random
from itertools import pairwise

import numpy as np
import pytest

import ecs_sprites as es
from ecs_sprites.ecs.schedule import Phase
from tests.plugins.hierarchy.test_hierarchy import matrix, random_pose, seen, socket_world
from tests.sprites import make_world


def test_a_child_stays_where_it_is_put_and_follows_from_there():
    world = make_world()
    hero = world.spawn("s", position=(100, 100))
    pet = world.spawn("s", parent=hero, position=(30, 0))
    pet.transform.position = (60, 100)
    world.step()
    assert (pet.transform.position, pet.get(es.Attachment).position) == ((60, 100), (-40, 0))
    hero.transform.position = (110, 100)
    world.step()
    assert pet.transform.position == (70, 100)


@pytest.mark.parametrize("seed", range(20))
def test_random_writes_match_products_of_matrices(seed):
    rng, world = random.Random(seed), make_world()
    line = [world.spawn("s", **random_pose(rng)) for _ in range(4)]
    rng.shuffle(line)
    for parent, child in pairwise(line):
        world.attach(child, parent)
    for _ in range(10):
        before, expected = [seen(each) for each in line], []
        for place, entity in enumerate(line):
            if place and rng.random() < 0.6:
                expected.append(expected[-1] @ np.linalg.inv(before[place - 1]) @ before[place])
                continue
            pose = random_pose(rng)
            if place:  # a value that is written as it was is no write
                pose["scale"] = rng.uniform(0.5, 1.5)
                pose.update(flip_x=not entity.sprite_ref.flip_x, flip_y=not entity.sprite_ref.flip_y)
            for key, value in pose.items():
                setattr(entity.sprite_ref if "flip" in key else entity.transform, key, value)
            expected.append(matrix(**pose))
        world.step()
        np.testing.assert_allclose([seen(each) for each in line], expected, atol=2e-3)


@pytest.mark.parametrize("count", [3, 40])
def test_writes_through_views_hold_and_the_other_members_follow(count):
    world = make_world()
    ship = world.spawn("s", position=(10, 0), scale=2)
    crew = world.spawn_many("s", count, parent=ship, position=(1, 0))
    crew.transform.position[1] = (20, 8)
    crew.transform.rotation[2] = 45
    kept = crew.transform.scale
    world.step()
    kept[0] = 6
    world.step()
    ship.transform.position, ship.transform.rotation, ship.transform.scale = (0, 0), 90, 1
    world.step()
    assert crew.transform.position[:3].tolist() == [[0, 1], [-4, 5], [0, 1]]
    assert crew.transform.rotation[:3].tolist() == [90, 90, 135]
    assert crew.transform.scale[:3, 0].tolist() == [3, 1, 1]


@pytest.mark.parametrize(
    ("priority", "x"), [(0, 60), (-120, 60), (Phase.BEFORE_MOTION, 60), (Phase.AFTER_MOTION, 50), (-450, 50)]
)
def test_a_systems_write_holds_and_the_rest_of_the_step_moves_it_on(priority, x):
    world = make_world()
    hero = world.spawn("s", velocity=(10, 0))
    pet = world.spawn("s", parent=hero, velocity=(0, 0))

    def put(world, dt):
        if dt and world.steps <= 1:
            pet.transform.position = (50, 5)

    world.add_system(put, priority)
    world.step(1)
    world.remove_system(put)
    assert pet.transform.position == (x, 5)
    world.step(1)
    assert pet.transform.position == (x + 10, 5)


def test_a_child_that_is_nudged_in_every_step_follows_a_tweened_parent():
    world = make_world()
    hero = world.spawn("s")
    pet = world.spawn("s", parent=hero)
    world.tween(hero, "position", to=(40, 0), duration=4)

    @world.add_system
    def nudge(world, dt):
        pet.transform.position.y += 1

    for _ in range(4):
        world.step(1)
    assert pet.transform.position == (40, 4)


def test_a_write_holds_beside_a_tween_by_an_amount_and_a_spin():
    world = make_world()
    pet = world.spawn("s", parent=world.spawn("s", position=(5, 0)), spin=10)
    world.tween(pet, "position", by=(0, 4), duration=2)
    world.step(1)
    pet.transform.position, pet.transform.rotation = (20, 20), 90
    world.step(1)
    assert (pet.transform.position, pet.transform.rotation) == ((20, 22), 100)


def test_a_write_is_in_snapshots_and_saves_before_it_is_stepped(tmp_path):
    world = make_world()
    pet = world.spawn("s", name="pet", parent=world.spawn("s", velocity=(1, 0)), position=(3, 0))
    pet.transform.position = (9, 9)
    world.save(tmp_path / "a.esw")
    for each in (copy.deepcopy(world), es.load_world(tmp_path / "a.esw"), world):
        each.step(1)
        assert each["pet"].transform.position == (10, 9)


def test_a_write_on_a_socket_is_from_the_socket():
    world, hero = socket_world()
    sword = world.spawn("s", parent=hero, socket="hand")
    sword.transform.position = (15, 10)
    world.step(0.1)
    assert (sword.transform.position, sword.get(es.Attachment).position) == ((14, 8), (3, 0))


def test_a_child_with_no_sprite_keeps_its_scale_under_a_flipped_parent():
    world = make_world()
    node = world.spawn(parent=world.spawn("s", flip_x=True, scale=2))
    node.transform.scale = (3, 5)
    world.step()
    assert node.transform.scale == (3, 5)
