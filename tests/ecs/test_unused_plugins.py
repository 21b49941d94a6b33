"""Steps skip what is not in use, and must notice as soon as it is."""

import copy
import gc

import numpy as np
import pytest

import ecs_sprites as es
from ecs_sprites.kernels.tables import is_unused

USES = {
    "lifetime": lambda world: world.spawn(position=(0, 0), lifetime=0.01),
    "added later": lambda world: world["crowd"].add(es.Lifetime, remaining=0.01),
    "tween": lambda world: world.tween(world["crowd"], "rotation", to=9, duration=1),
    "timer": lambda world: world.every(0.01, "tick"),
    "parent": lambda world: world.spawn(parent=world.spawn(velocity=(9, 0)), position=(1, 1)),
    "separation": lambda world: world.spawn_many(None, 2, position=(0, 0), velocity=(0, 0), separation=4),
    "emitter": lambda world: world.spawn(
        position=(0, 0), emitter={"sprite": "dot", "rate": 99, "lifetime": 1}
    ),
}


def new_world():
    world = es.World((32, 32))
    world.add_sprite("dot", es.load_sprite(np.full((2, 2, 4), 255, np.uint8)))
    world.spawn_many("dot", 2, name="crowd")
    return world


@pytest.mark.parametrize("use", USES)
def test_a_feature_first_used_in_a_step_runs_in_that_step_and_in_copies(use):
    plain, awake = new_world(), new_world()
    awake._store.use(*awake._store.plugins.every())
    awake._store.wake(*awake._store.schedule.waiting)
    before = len(plain._store.link.processors)
    for world in (plain, awake):
        world.add_system(start := lambda world, dt: USES[use](world))
        world.step()
        world.remove_system(start)
    assert before < len(plain._store.link.processors) < len(awake._store.link.processors)
    assert plain.state_hash() == awake.state_hash()
    twin = copy.deepcopy(plain)
    for world in (twin, awake):
        world.step(0.5)
    assert twin.state_hash() == awake.state_hash()


def test_a_field_is_unused_just_while_every_column_holds_its_default():
    class Heat(es.Component):
        degrees = es.Field(np.float32, default=5)

    world = es.World()
    first, second = world.spawn_many(None, 3, Heat), world.spawn_many(None, 3, Heat(degrees=1))
    assert not is_unused(Heat.degrees)
    second.get(Heat).degrees = 5
    assert is_unused(Heat.degrees)
    first[1].get(Heat).degrees = 2
    assert not is_unused(Heat.degrees)
    del world, first, second
    gc.collect()
    assert is_unused(Heat.degrees)


def test_a_value_that_goes_back_to_its_default_is_drawn_so():
    world = new_world()
    crowd = world["crowd"]
    crowd.transform.position = (16, 16)
    before = np.asarray(world.render(backend="software"))
    crowd.transform.scale = 4
    assert (np.asarray(world.render(backend="software")) != before).any()
    crowd.transform.scale = 1
    assert (np.asarray(world.render(backend="software")) == before).all()
