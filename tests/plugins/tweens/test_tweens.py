import random

import numpy as np
import pytest

import ecs_sprites as es
from tests.plugins.tweens.easing import EASINGS
from tests.sprites import assert_sound, make_world


def tween(name, **keys):
    return {"property": name, **keys}


def test_every_property_at_once():
    world = make_world()
    goals = {"position": (10, 20), "rotation": 90, "scale": 3, "color": "#ff0000", "alpha": 55}
    entity = world.spawn("s", color="#00ff00", tweens=[tween(k, to=v, duration=1) for k, v in goals.items()])
    world.step(0.25)
    assert (entity.transform.position, entity.transform.rotation) == ((2.5, 5), 22.5)
    assert (entity.transform.scale, entity.sprite_ref.color) == ((1.5, 1.5), (64, 191, 0, 205))
    assert world.tweening(entity) and world.tweening(entity, "scale")
    world.step(0.75)
    assert (entity.transform.position, entity.sprite_ref.color) == ((10, 20), (255, 0, 0, 55))
    assert not world.tweening(entity)


@pytest.mark.parametrize(
    ("color", "alpha"), [("red", 100), ((9, 9, 9), 100), ("#ff000020", 32), ((1, 2, 3, 4), 4)]
)
def test_a_colour_changes_alpha_only_if_it_has_one(color, alpha):
    world = make_world()
    entity = world.spawn("s", alpha=100)
    world.tween(entity, "color", to=color, duration=0)
    assert entity.sprite_ref.alpha == alpha


@pytest.mark.parametrize("name", EASINGS)
def test_easings_are_continuous_from_0_to_1(name):
    curve = EASINGS[name](np.linspace(0, 1, 4001))
    assert curve[[0, -1]] == pytest.approx([0, 1], abs=1e-12)
    assert np.abs(np.diff(curve)).max() < 0.01
    if name.endswith("in_out"):
        assert curve == pytest.approx(1 - curve[::-1])
    elif name != "linear":
        assert (curve.mean() < 0.5) == name.endswith("_in")


@pytest.mark.parametrize(
    ("keys", "seen"),
    [
        ({}, [0, 4, 8, 8, 8, 8]),
        ({"mode": "loop"}, [0, 4, 0, 4, 0, 4]),
        ({"mode": "pingpong"}, [0, 4, 8, 4, 0, 4]),
        ({"mode": "pingpong", "phase": 0.5}, [8, 4, 0, 4, 8, 4]),
        ({"delay": 1}, [0, 0, 0, 4, 8, 8]),
        ({"easing": "quad_in"}, [0, 2, 8, 8, 8, 8]),
    ],
)
@pytest.mark.parametrize("how", ["to", "by"])
def test_modes_delay_phase_and_easing(how, keys, seen):
    world = make_world()
    entity = world.spawn("s", tweens=[tween("rotation", duration=1, **{how: 8}, **keys)])
    for expected in seen:
        assert entity.transform.rotation == expected
        world.step(0.5)


def test_by_adds_to_motion_and_to_other_tweens_and_never_drifts():
    world = make_world()
    bobs = [
        tween("position", by=(0, y), duration=t, mode="pingpong", easing="sine_in")
        for y, t in ((7.3, 0.5), (900.1, 2))
    ]
    entity = world.spawn("s", position=(0, 0.1), velocity=(60, 0), tweens=bobs)
    for _ in range(720):
        world.step()
    assert entity.transform.position == (720, pytest.approx(0.1, abs=1e-7))


def test_by_on_alpha_is_clipped_and_comes_back():
    world = make_world()
    entity = world.spawn("s", alpha=200, tweens=[tween("alpha", by=100, duration=1, mode="pingpong")])
    world.step(1)
    assert entity.sprite_ref.alpha == 255
    world.step(1)
    assert entity.sprite_ref.alpha == 200


def test_to_starts_from_the_value_at_its_beginning_and_takes_over():
    world = make_world()
    entity = world.spawn("s")
    world.tween(entity, "rotation", to=100, duration=10, mode="loop")
    world.tween(entity, "rotation", to=0, duration=1, delay=2)
    world.step(2.5)
    assert entity.transform.rotation == 10
    world.step(1)
    assert (entity.transform.rotation, world.tweening(entity)) == (0, False)


@pytest.mark.parametrize("seed", range(25))
def test_a_chain_matches_a_plain_model_however_time_is_cut(seed):
    rng, chain, time = random.Random(seed), [], 0
    for _ in range(4):
        time += rng.choice([0, 0.1])
        chain.append(
            {
                rng.choice(["to", "by"]): rng.randint(-99, 99),
                "delay": time,
                "duration": rng.randint(1, 5) / 10,
            }
        )
        time += chain[-1]["duration"]
    world = make_world()
    entity = world.spawn("s", rotation=5, tweens=[tween("rotation", **each) for each in rng.sample(chain, 4)])
    while world.time < time:
        world.step(rng.choice([1 / 60, 0.1, 0.7]))
        value = 5
        for each in chain:
            progress = min(max((world.time - each["delay"]) / each["duration"], 0), 1)
            value += (each["by"] if "by" in each else each["to"] - value) * progress
        assert entity.transform.rotation == pytest.approx(value, abs=1e-3)


def test_part_of_a_group_stays_in_it_and_is_followed_as_rows_move():
    world = make_world()
    group = world.spawn_many("s", 6)
    world.tween(group, "rotation", to=[50, 10], duration=1, where=[5, 1])
    world.tween(group, "rotation", to=np.arange(6) * 10, duration=2, where=np.arange(6) == 3)
    world.tween(group[4], "rotation", by=4, duration=1)
    assert world.tweening(group).tolist() == [False, True, False, True, True, True]
    world.step(0.5)
    group.despawn([0, 1])
    group.spawn(1)
    world.stop_tweens(group, where=[2])
    world.step(0.5)
    assert group.transform.rotation.tolist() == [0, 15, 2, 50, 0]
    assert_sound(world)


@pytest.mark.parametrize(
    ("to", "expected"), [((7, 8), [7, 8]), ([(1, 2), (3, 4)], [3, 4]), ([(5, 6)], [5, 6])]
)
def test_values_are_for_all_for_each_member_or_for_each_one_picked(to, expected):
    world = make_world()
    pair = world.spawn_many("s", 2)
    world.tween(pair, "position", to=to, duration=[9, 0], where=[1])
    assert pair.transform.position.tolist() == [[0, 0], expected]


def test_later_members_inherit_tweens_with_fresh_random_values():
    world = make_world()
    group = world.spawn_many("s", 50, lifetime=2, tweens=[tween("scale", start=0, to={"min": 2, "max": 4})])
    world.step(1)
    group.spawn(50)
    world.step(0.5)
    old, new = group.transform.scale[:50, 0] / 0.75, group.transform.scale[50:, 0] / 0.25
    assert len({*old, *new}) == 100 and min(*old, *new) >= 2 and max(*old, *new) <= 4


def test_tweens_of_despawned_entities_are_dropped():
    world, untouched = make_world(), make_world()
    world.spawn("s", tweens=[tween("rotation", by=1, duration=1, mode="loop")]).despawn()
    untouched.spawn("s").despawn()
    world.step()
    untouched.step()
    assert world.state_hash() == untouched.state_hash()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"property": "postion"}, r"\.property: .*did you mean position"),
        ({"easing": "sine_inout"}, r"\.easing: .*did you mean sine_in_out"),
        ({"to": 3}, r"\.to: expected shape"),
        ({"to": (np.nan, 0)}, r"\.to: expected finite"),
        ({"by": (1, 1)}, ": give either to or by"),
        ({"duration": -1}, r"\.duration: "),
        ({"duration": [1, 2]}, r"\.duration: expected shape"),
        ({"duration": 0, "mode": "loop"}, r"\.duration: a loop needs"),
        ({"duration": None}, ": needs the key duration"),
        ({"phase": [0, 0, 2]}, r"\.phase\[2\]: "),
        ({"property": "color", "to": "rde"}, r"\.to: unknown colour"),
        ({"dealy": 1}, r"\.dealy: .*did you mean delay"),
    ],
)
def test_a_bad_tween_is_refused_with_its_key_path(keys, message):
    world = make_world()
    before = world.state_hash()
    bad = {k: v for k, v in {**tween("position", to=(1, 1), duration=1), **keys}.items() if v is not None}
    with pytest.raises(es.EcsSpritesError, match=rf"^tweens\[1\]{message}"):
        world.spawn_many("s", 3, tweens=[tween("rotation", to={"min": 0, "max": 1}, duration=1), bad])
    assert world.state_hash() == before


def test_a_by_tween_rides_on_a_to_tween_at_every_step():
    world = make_world()
    both = [tween("position", to=(80, 0), duration=1), tween("position", by=(8, 16), duration=1)]
    entity = world.spawn("s", tweens=both)
    for step in range(1, 9):
        world.step(0.125)
        assert entity.transform.position == (11 * step, 2 * step)
