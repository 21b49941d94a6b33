"""Bodies that nothing pulls down; pushing; kinds of solid; and knocks."""

import numpy as np
import pytest

import ecs_sprites as es
from tests.plugins.solids.test_entities import FALLS, box, run
from tests.plugins.solids.test_shape_grids import world_of
from tests.plugins.solids.test_shapes import RAMP, shaped_world

WAYS = [np.array(each) for each in ((1, 0), (0, 1), (-1, 0), (0, -1))]


def centred(world, at, size=10, **options):
    return world.spawn(shape="rect", size=size, position=at, **options)


def walk(world, hero, velocity, steps, how="velocity"):
    """Its positions, from before the first step."""
    track = [tuple(hero.transform.position)]
    for _ in range(steps):
        if how == "move":
            world.move(hero, np.divide(velocity, 60))
        else:
            hero.motion.velocity = velocity
        world.step()
        track.append(tuple(hero.transform.position))
    assert np.hypot(*np.diff(track, axis=0).T).max() <= np.hypot(*velocity) / 60 + 0.01
    return np.array(track)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("presses", [0, 50])
def test_a_passer_by_carries_nobody(world, way, presses):
    centred(world, (0, 0), 40, solid=True, velocity=way[::-1] * 30)
    hero = centred(world, way * 25, collide="slide")
    assert walk(world, hero, -way * presses, 20)[-1] == pytest.approx(way * 25, abs=0.01)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("degrees", [15, 45, 70])
@pytest.mark.parametrize("how", ["velocity", "move"])
def test_a_slanted_wall_takes_away_only_the_part_that_goes_into_it(way, degrees, how):
    along = way * np.cos(np.radians(degrees)) + (-way[1], way[0]) * np.full(2, np.sin(np.radians(degrees)))
    behind = np.array((along[1], -along[0])) * 16
    world = world_of(
        [
            [along * n, along * (n + 16), along * (n + 16) + behind, along * n + behind]
            for n in range(-160, 160, 16)
        ]
    )
    track = walk(world, centred(world, -way * 30, collide="slide"), way * 100, 60, how)
    assert np.diff(track[-30:], axis=0) * 60 == pytest.approx(
        np.tile(along * (along @ way) * 100, (29, 1)), abs=0.1
    )


def test_a_velocity_that_is_set_once_turns_along_the_wall_and_dies_in_a_corner():
    world = world_of([[(0, 50), (100, -50), (100, 50)], [(-50, -40), (120, -40), (120, -60), (-50, -60)]])
    hero = centred(world, (0, 0), velocity=(100, 0), collide="slide")
    run(world, 30)
    assert hero.motion.velocity == pytest.approx((50, -50), abs=0.01)
    run(world, 60)
    assert hero.motion.velocity == (0, 0) and hero.transform.position == pytest.approx((75, -35), abs=0.01)


def doorway(world, way, walls):
    """A wall from 16 to 32 pixels along `way`, with a gap of 16 in the middle."""
    for n in (-4, -3, -2, -1, 1, 2, 3, 4):
        middle = way * 24 + way[::-1] * 16 * n
        if walls == "cells":
            world.add_grid(["#"], position=middle - 8)
        else:
            centred(world, middle, 16, solid=True)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("walls", ["cells", "entities"])
@pytest.mark.parametrize("how", ["velocity", "move"])
def test_a_body_slips_into_a_doorway_that_it_nearly_misses(world, way, walls, how):
    doorway(world, way, walls)
    for aside in (-4, -0.3, 2.5):
        end = walk(world, centred(world, way[::-1] * aside, 16, collide="slide"), way * 90, 25, how)[-1]
        assert end @ way > 30 and end @ way[::-1] == pytest.approx(0, abs=0.01)
    end = walk(world, centred(world, way[::-1] * 6, 16, collide="slide"), way * 90, 25, how)[-1]
    assert end == pytest.approx(way * 8 + way[::-1] * 6)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("walls", ["cells", "entities"])
def test_a_body_that_slides_along_a_wall_turns_into_a_door_of_its_own_width(world, way, walls):
    doorway(world, way, walls)
    for aside, speed in ((-20, 60), (20, 120), (-21.3, 180), (19.1, 77)):
        hero = centred(world, way * 8 + way[::-1] * aside, 16, collide="slide")
        assert walk(world, hero, (way - way[::-1] * np.sign(aside)) * speed, 30)[-1] @ way > 14


def test_nothing_slips_that_falls_bounces_or_has_no_room(world):
    doorway(world, WAYS[1], "cells")
    faller, ball = (
        centred(world, (2, 0), 16, **FALLS),
        centred(world, (2, 0), 16, velocity=(0, 60), collide="bounce"),
    )
    wide = centred(world, (1, 0), 17, velocity=(0, 60), collide="slide")
    run(world, 30)
    assert [each.transform.position.x for each in (faller, ball, wide)] == [2, 2, 1]
    assert faller.transform.position.y == 8 and wide.motion.velocity == (0, 0)


@pytest.mark.parametrize("way", WAYS)
def test_solid_walkers_that_meet_exactly_head_on_step_round_each_other(world, way):
    pair = [
        centred(world, way * 20 * n, solid=True, collide="slide", velocity=-way * 60 * n) for n in (1, -1)
    ]
    for _ in range(50):
        world.step()
        assert np.abs(pair[0].transform.position - pair[1].transform.position).max() > 9.99
    assert np.dot(pair[0].transform.position, way) < -15 and np.dot(pair[1].transform.position, way) > 15


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("solid", [True, False])
@pytest.mark.parametrize("how", ["velocity", "move"])
def test_a_walker_pushes_a_row_of_crates_up_to_a_wall(world, way, solid, how):
    centred(world, way * 70, solid=True)
    crates = [centred(world, way * 13 * n, solid=True, pushable=True) for n in (2, 1, 3)]
    hero = centred(world, (0, 0), collide="slide", solid=solid)
    track = walk(world, hero, way * 60, 45, how)
    assert track[25] == pytest.approx(way * 25, abs=0.01) and track[-1] == pytest.approx(way * 30, abs=0.01)
    assert [np.dot(each.transform.position, way) for each in crates] == pytest.approx([50, 40, 60], abs=0.01)
    assert not any(each.get(es.Body).crushed for each in (hero, *crates))


def test_of_two_crates_side_by_side_neither_moves_if_one_cannot(world):
    box(world, 20, 0, solid=True)
    crates = world.spawn_many("dot", 2, position=[(10, 0), (10, 10)], scale=10, pushable=True)
    walk(world, box(world, 0, 5, collide="slide"), (60, 0), 5)
    assert crates.transform.position.tolist() == [[10, 0], [10, 10]]


def test_shots_push_nothing_and_a_plain_crate_is_not_pushed(world):
    crate, heavy = (
        box(world, 20, 0, solid=True, pushable=True),
        box(world, 20, 50, solid=True, collide="slide"),
    )
    for y, response in ((0, "despawn"), (0, "bounce"), (50, "slide")):
        box(world, 0, y, velocity=(120, 0), collide=response)
    run(world, 20)
    assert (crate.transform.position, heavy.transform.position) == ((20, 0), (20, 50))


def test_under_gravity_a_crate_is_pushed_up_a_slope_and_off_a_ledge_with_its_rider(tmp_path):
    world = shaped_world(tmp_path, [RAMP], [[0, 0, 0, 2, 1], [1, 1, 1, 1, 1]])
    crate = box(world, 20, 6, solid=True, pushable=True, acceleration=(0, 900))
    hero, rider = box(world, 8, 0, 10, 16, velocity=(60, 0), **FALLS), box(world, 23, 2, 4, 4, **FALLS)
    run(world, 46)
    assert crate.box()[:2] == pytest.approx((64, -10), abs=0.01) and hero.motion.velocity.x == 60
    assert rider.box()[:2] == pytest.approx((67, -14), abs=0.01)
    run(world, 40)
    assert crate.box()[1] > 20


def test_bodies_and_rays_pass_the_kinds_that_they_name(world):
    box(world, 20, 0, solid=True, solid_kind="hero", velocity=(-6, 0))
    world.add_grid(["#"], position=(50, 0), solid_kind="water")
    box(world, 80, 0, solid=True, solid_kind="heroine")
    passes = [[], ["hero"], ["water", "hero"]]
    shots = world.spawn_many(None, 3, position=(0, 5), velocity=(600, 0), collide="slide", passes=passes)
    run(world, 10)
    assert shots.transform.position[:, 0] == pytest.approx([19, 50, 80], abs=0.01)
    assert shots.get(es.Body).passes.tolist() == [(), ("hero",), ("hero", "water")]
    assert [world.raycast((0, 5), (99, 5), passes=each).distance for each in passes] == pytest.approx(
        [19, 50, 80], abs=0.01
    )
    shots[1].get(es.Body).passes = "water"
    assert not world.move(shots[1], (20, 0)).right


def test_two_solid_bodies_ignore_each_other_if_either_passes_the_other(world):
    hero = box(world, 0, 0, solid=True, solid_kind="hero", collide="slide", velocity=(60, 0))
    ghost = box(world, 20, 0, solid=True, passes=["hero"], velocity=(-60, 0))
    run(world, 20)
    assert (hero.box()[:2], ghost.box()[:2]) == ((20, 0), (0, 0))


def test_kinds_are_in_scenes_and_saves_and_bad_ones_are_named(tmp_path):
    (tmp_path / "s.toml").write_text(
        """grids = [{ cells = ["#"], position = [40, -8], solid_kind = "wäter" }]
        entities = [
          { name = "crate", shape = "rect", size = 8, position = [20, 0], pushable = true, solid_kind = "b" },
          { name = "shots", count = 2, velocity = [60, 0], collide = "despawn", passes = ["b", "wäter"] },
        ]"""
    )
    es.load_scene(tmp_path / "s.toml").save(tmp_path / "w.esw")
    world = es.load_world(tmp_path / "w.esw")
    world["shots"].spawn(1)
    world.step(1)
    assert world["shots"].transform.position[:, 0].tolist() == [60] * 3
    assert world["crate"].get(es.SolidBox).solid_kind == "b"
    for keys in (
        {"solid_kind": ""},
        {"solid_kind": "x" * 32},
        {"passes": [3]},
        {"passes": [f"{n:20}" for n in range(9)]},
    ):
        with pytest.raises(es.InvalidValueError, match=f"^{next(iter(keys))}: "):
            world.spawn(shape="rect", size=4, **keys)


@pytest.mark.parametrize("steering", ["flow", "velocity", "acceleration", "none"])
@pytest.mark.parametrize("seconds", [0.15, 0.21])
def test_a_knock_overrules_any_steering_for_just_its_time(world, steering, seconds):
    world.flow_field((-900, 0), name="west")
    keys = {"flow": {"flow": "west"}, "acceleration": {"acceleration": (-60, 0), "drag": 3, "max_speed": 9}}
    orcs = world.spawn_many("dot", 3, collide="slide", **keys.get(steering, {}))
    if steering == "velocity":
        world.add_system(lambda world, dt: setattr(orcs.motion, "velocity", (-60, 0)))
    world.knock(orcs, [(0, 100), (300, 0)], seconds, where=[2, 0])
    steps = int(np.ceil(seconds * 60 - 1e-6))
    run(world, steps)
    rest = {"flow": -60, "velocity": -60}.get(steering, 0) * (steps / 60 - seconds)
    expected = [(300 * seconds + rest, 0), (rest, 100 * seconds)]
    assert orcs.transform.position[[0, 2]] == pytest.approx(np.array(expected), abs=0.1)
    before = orcs.transform.position.copy()
    run(world, 3)
    assert (orcs.transform.position[0, 0] < before[0, 0]) == (steering != "none")
    assert orcs.transform.position[0, 0] <= before[0, 0]


def test_a_knock_ends_at_a_wall_arcs_under_gravity_and_is_saved(world, tmp_path):
    world.add_grid(["...#", "####"], position=(0, -6))
    blocked, thrown = box(world, 20, 0, collide="slide"), box(world, 0, 0, **FALLS)
    world.knock([blocked, thrown], (-1, -1), 9)
    world.knock([blocked, thrown], [(600, 0), (60, -150)], 0.1)
    run(world, 2)
    world.save(tmp_path / "w.esw")
    twin = es.load_world(tmp_path / "w.esw")
    run(world, 8), run(twin, 8)
    assert world.state_hash() == twin.state_hash()
    assert blocked.box()[:2] == (38, 0) and thrown.box()[:2] == pytest.approx((6, -11.25), abs=0.01)
    run(world, 20)
    assert thrown.box()[:2] == pytest.approx((6, 0)) and thrown.get(es.Body).on_floor


def test_bad_knocks_are_named(world):
    orcs = world.spawn_many("dot", 2)
    for key, arguments in {
        "target": ("orcs", (1, 0), 1),
        "velocity": (orcs, [(1, 0)] * 3, 1),
        "seconds": (orcs, (1, 0), -1),
    }.items():
        with pytest.raises(es.InvalidValueError, match=f"^{key}: "):
            world.knock(*arguments)


@pytest.mark.parametrize("way", WAYS)
def test_a_push_of_any_length_leaves_the_pusher_behind_the_crate(world, way):
    centred(world, way * 200, solid=True)
    hero, crate = centred(world, (0, 0), collide="slide"), centred(world, way * 20, pushable=True)
    world.move(hero, way * 90)
    hero.motion.velocity = way * 60
    world.step(5)
    assert [np.dot(each.transform.position, way) for each in (hero, crate)] == pytest.approx([180, 190])


def quarter_turned(point, turns):
    for _ in range(turns):
        point = (-point[1], point[0])
    return np.array(point, float)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("slowing", ["drag", "by hand"])
def test_a_hero_who_is_steered_by_acceleration_finds_all_directions_alike(slowing, seed):
    """He meets a villager who walks by, a slanted wall and a doorway, and is knocked."""
    rng, ends = np.random.default_rng(seed), []
    miss, lean = rng.uniform(1, 3.5), rng.uniform(-100, 100)
    for turns in range(4):
        slant = [quarter_turned(each, turns) for each in ((170, 0), (290, 120), (170, 120))]
        world = world_of([np.array(slant)])
        for at in ((-120, 40), (-80, 40)):
            centred(world, quarter_turned(at, turns), 30, solid=True)
        centred(
            world, quarter_turned((0, 40), turns), 60, solid=True, velocity=quarter_turned((12, 0), turns)
        )
        places = [quarter_turned(at, turns) for at in ((-100 + miss, 0), (0, 0), (200, 0), (500, 0))]
        heroes = world.spawn_many(None, 4, shape="rect", size=10, position=places, collide="slide")
        if slowing == "drag":
            heroes.motion.drag = 5
        else:  # he has been steered before
            heroes.motion.acceleration = (-1e-3, 0)
            world.step()
        heroes.motion.acceleration = quarter_turned((0, 600), turns)
        for step in range(60):
            heroes.motion.velocity *= 0.92 if slowing == "by hand" else 1
            if step == 20:
                world.knock(heroes[3], quarter_turned((lean, -200), turns), 0.2)
            world.step()
        ends.append([quarter_turned(each, 4 - turns) for each in heroes.transform.position])
    assert np.array(ends) == pytest.approx(np.array([ends[2]] * 4), abs=0.02)
    assert ends[0][0][1] > 60 and abs(ends[0][1][0]) < 0.01 and ends[0][2][0] > 220


@pytest.mark.parametrize("keys", [{}, {"max_speed": 400}, {"drag": 1, "acceleration": (0, 900)}])
def test_gravity_may_be_given_late_or_taken_away_for_a_while(world, keys):
    box(world, 0, 10, 100, 10, solid=True, velocity=(30, 0))
    rider = box(world, 40, 0, collide="slide", **keys)
    for acceleration in [(0, 0), *([(50, -900)] if "drag" in keys else []), (0, 900)]:
        rider.motion.acceleration = acceleration
        run(world, 2)
    run(world, 30)
    rider.motion.velocity, start = (0, 0), rider.transform.position.x
    run(world, 30)
    assert rider.transform.position.x - start == pytest.approx(15, abs=0.01)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("speed", [30, 600])
def test_a_solid_that_is_tweened_from_its_first_step_pushes_a_row(way, speed):
    world = es.World()
    ram = centred(world, (0, 0), 16, solid=True)
    hero = centred(world, 16 * way, 16, collide="slide")
    crates = [centred(world, far * way, 16, collide="slide", solid=True) for far in (32, 48)]
    world.tween(ram, "position", to=way * speed, duration=1)
    for step in range(1, 20):
        world.step()
        places = [each.transform.position for each in (ram, hero, *crates)]
        assert np.allclose(places, np.outer(step * speed / 60 + 16 * np.arange(4), way), atol=0.01)
        assert not hero.get(es.Body).crushed


@pytest.mark.parametrize("seed", range(8))
def test_solid_walkers_do_not_wedge_in_a_doorway(seed):
    rng, world = np.random.default_rng(seed), es.World()
    size, speed, way = (16, 12)[seed // 4], rng.uniform(90, 250), WAYS[seed % 4]
    wall = np.zeros((21, 21), bool)
    wall[:10, 10] = wall[11:, 10] = True
    world.add_grid(wall if way[0] else wall.T, position=(-168, -168))
    world.flow_field(way * 160, name="out")
    starts = [way * -(30 + n % 2 * 24) + way[::-1] * (n // 2 * 24 - 48) for n in range(10)]
    keys = {"collide": "slide", "solid": True, "flow": "out", "flow_speed": speed}
    crowd = world.spawn_many(None, 10, shape="rect", size=size, position=starts + rng.random((10, 2)), **keys)
    for _ in range(400):
        world.step()
        places = crowd.transform.position
        assert np.abs(places[:, None] - places).max(axis=2)[np.triu_indices(10, 1)].min() > size - 0.01
    assert (places @ way > 0).all()


def test_a_guard_who_stands_before_a_doorway_is_not_shouldered_aside():
    world = es.World()
    world.add_grid(["####.####"])
    guard = centred(world, (76, -6), 12, collide="slide", solid=True)
    walk(world, centred(world, (30, -6), 12, collide="slide", solid=True), (90, 90), 60)
    assert guard.transform.position == (76, -6)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("speed", [60, 110])
def test_two_solid_followers_pass_in_a_corridor_that_has_room_for_both(way, speed):
    world, walls = es.World(), np.zeros((10, 30), bool)
    walls[:4, 12:18] = walls[6:, 12:18] = True
    world.add_grid(walls if way[0] else walls.T, position=(-240, -80) if way[0] else (-80, -240))
    keys, pair = {"collide": "slide", "solid": True, "flow_speed": speed}, {}
    for name, goal, side in [("on", way * 200, 20), ("back", way * -200, 45)]:
        world.flow_field(goal, name=name)
        pair[centred(world, goal * -0.6 + way[::-1] * side, 12, flow=name, **keys)] = goal
    for _ in range(25_000 // speed):
        world.step()
    assert np.allclose([each.transform.position for each in pair], list(pair.values()), atol=0.01)
