"""What one plugin draws from the random stream does not depend on what the others or the game draw."""

import pytest

import ecs_sprites as es
from tests.sprites import CLIP, make_world

ANY = {"min": 0, "max": 1}
PLACE = {"min": (0, 0), "max": (50, 50)}
DRIFT = {"property": "position", "by": PLACE, "duration": {"min": 1, "max": 2}}


def sparks(world):
    keys = {"sprite": "s", "rate": 60, "lifetime": {"min": 1, "max": 2}, "position": PLACE, "phase": ANY}
    keys |= {"launch": {"speed": {"min": 5, "max": 9}}, "tweens": [DRIFT]}
    torch = world.spawn(emitter=keys)
    world.emit(torch, 3)
    return lambda: torch.get(es.Emitter).particles.transform.position.tolist()


def places(world):
    group = world.spawn_many("s", 3, position=PLACE)
    return lambda: group.transform.position.tolist()


def phases(world):
    group = world.spawn_many("s", 9, phase=ANY, action={"choice": ["a", "b"]})
    return lambda: (group.animator.action.tolist(), group.animator.frame.tolist())


def tweens(world):
    group = world.spawn_many("s", 3, tweens=[DRIFT])
    return lambda: group.transform.position.tolist()


def timers(world):
    group = world.spawn_many(None, 3)
    world.after({"min": 5, "max": 9}, "ring", target=group)
    return lambda: world.time_left("ring", target=group).tolist()


def game(world):
    world.camera.shake(3, 1)
    drawn = [world.random.random()]
    world.add_system(lambda world, dt: drawn.append(world.random.random()))
    return lambda: drawn


USERS = [sparks, places, phases, tweens, timers, game]


def outcome(users):
    world = make_world(a=CLIP, b=CLIP)
    looks = [user(world) for user in users]
    for _ in range(3):
        world.step(0.1)
    return looks[-1]()


@pytest.mark.parametrize("user", USERS)
def test_what_one_plugin_draws_is_the_same_with_and_without_the_others(user):
    assert outcome([user]) == outcome([*(each for each in USERS if each is not user), user])


def test_a_save_goes_on_with_the_same_numbers_in_a_world_of_another_seed(tmp_path):
    def draw(world):
        return world.spawn_many(None, 2, position=PLACE, rotation=ANY).transform

    world, other = es.World(seed=1), es.World(seed=2)
    assert world.spawn(position=PLACE).transform.position != other.spawn(position=PLACE).transform.position
    world.save(tmp_path / "w")
    snapshot, first = world.snapshot(), draw(world)
    expected = first.position.tolist(), first.rotation.tolist()
    assert draw(world).rotation.tolist() != expected[1]
    world.restore(snapshot), other.load(tmp_path / "w")
    for each in (draw(world), draw(other)):
        assert (each.position.tolist(), each.rotation.tolist()) == expected
