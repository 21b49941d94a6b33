import numpy as np
import pytest

import ecs_sprites as es
from tests.sprites import assert_sound, make_world


@pytest.mark.parametrize(("rate", "steps"), [(60, 6), (30, 3), (1000, 100)])
def test_it_goes_in_exactly_the_step_in_which_its_time_is_up(rate, steps):
    world = make_world()
    world.step(0.123)
    entity = world.spawn("s", lifetime=0.1)
    for _ in range(steps - 1):
        world.step(1 / rate)
    assert entity.get(es.Lifetime).remaining == pytest.approx(1 / rate)
    world.step(1 / rate)
    assert not entity.alive


def test_members_have_their_own_and_later_ones_start_afresh():
    world = make_world()
    group = world.spawn_many("s", 3, lifetime=[1, np.inf, 3])
    world.step(1)
    assert group.get(es.Lifetime).remaining.tolist() == [np.inf, 2]
    group[0].get(es.Lifetime).remaining = 0.5
    shots = world.spawn_many("s", 1, lifetime=2)
    world.step(0.5)
    shots.spawn(1)
    assert len(group) == 1
    assert shots.get(es.Lifetime).remaining.tolist() == [1.5, 2]
    assert_sound(world)


def test_as_a_component_it_can_be_added_and_removed():
    world = make_world()
    pending_despawns, spared = world.spawn("s"), world.spawn("s", es.Lifetime(1))
    pending_despawns.add(es.Lifetime(1))
    world.step(0.25)
    assert spared.remove(es.Lifetime).remaining == 0.75
    world.step(1)
    assert (pending_despawns.alive, spared.alive) == (False, True)


def test_one_spawned_by_a_system_gets_all_its_steps():
    world, counts = make_world(), []
    group = world.spawn_many("s", 0, lifetime=3 / 60)
    world.add_system(lambda world, dt: world.steps or group.spawn())
    for _ in range(4):
        world.step()
        counts.append(len(group))
    assert counts == [1, 1, 0, 0]


@pytest.mark.parametrize("lifetime", [-1, np.nan, "soon", [1, 2], {"min": 2, "max": 1}])
def test_a_bad_lifetime_spawns_nothing(lifetime):
    world = make_world()
    with pytest.raises(es.InvalidValueError, match=r"^lifetime: "):
        world.spawn_many("s", 3, lifetime=lifetime)
    assert world.entity_count == 0
