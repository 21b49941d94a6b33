import math
import os
from itertools import groupby, islice

import numpy as np
import pytest

import ecs_sprites as es
from tests.plugins.solids.test_wild_values import WILD
from tests.sprites import make_world

DT = 1 / 60
SEEDS = range(int(os.environ.get("ECS_SPRITES_RANDOM_GAMES", 4)))


def model(points, radii, velocities):
    """Where one step leaves them, from every pair."""
    ends, headings = [], velocities / np.maximum(np.hypot(*velocities.T), 1e-9)[:, None]
    for n, (point, radius, velocity) in enumerate(zip(points, radii, velocities, strict=True)):
        push, contacts, ahead, crossing, aside = np.zeros(2), 0, 0, 0, 0
        heading, step = headings[n], math.hypot(*velocity) * DT
        right = np.array([-heading[1], heading[0]])
        for other in range(len(points)):
            length, reach = math.dist(point, points[other]), radius + radii[other]
            if other != n and radius and radii[other] and length < reach:
                away = (point - points[other]) / length
                push, contacts = push + away * (reach - length), contacts + 1
                ahead += (towards := (1 - length / reach) * max(-away @ heading, 0))
                if heading @ headings[other] < -0.9:
                    crossing, aside = crossing + towards, aside + towards * length * away @ right
        push *= min(1.875 / max(contacts, 3.75), radius / (math.hypot(*push) or 1))
        waits = min(min(3, 2 * radius / step) * ahead, 1) if ahead else 0
        move = push + velocity * DT * (1 - waits)
        if crossing:
            most = step * min(3 * waits, 0.75)
            move += right * np.clip(0.002 + 0.4 * aside / crossing, -most, most)
        if ahead and (contacts > 2 or not crossing):
            grip = min(math.dist(move, velocity * DT) / step, 1) ** 2
            kept = (math.hypot(*move) - 0.04 * grip * step) * (1 - 0.5 * grip)
            move *= kept / math.hypot(*move) * (kept > 0.02 * step)
        ends.append(point + move)
    return np.array(ends)


def gaps(group):
    """From each member to its nearest."""
    points = group.transform.position
    lengths = np.linalg.norm(points[:, None] - points, axis=-1)
    return np.sort(lengths, axis=1)[:, 1]


@pytest.mark.parametrize("seed", range(16))
def test_a_step_equals_the_model_of_every_pair(seed):
    rng, world, count = np.random.default_rng(seed), make_world(), 150
    shape = [(150, 150), (1500, 15), (15, 1500), (400, 400)][seed % 4]
    points = (rng.uniform(-0.5, 0.5, (count, 2)) * shape).astype(np.float32).astype(float)
    points[0] += 5000 * (seed % 3)
    radii = [np.full(count, 4), rng.uniform(3, 6, count), rng.choice([0, 1, 2.5, 4, 4, 4, 9], count)][
        seed % 3
    ]
    radii[1] = 40 if seed > 11 else radii[1]
    velocities = rng.uniform(-60, 60, (count, 2)) * (seed % 2)
    given = {"position": points, "separation": radii, "velocity": velocities}
    groups = [world.spawn_many("s", 70, **{k: v[n : n + 70] for k, v in given.items()}) for n in (0, 70)]
    lone = [world.spawn(**{k: v[n] for k, v in given.items()}) for n in range(140, count)]
    world.step(DT)
    found = np.vstack([each.transform.position for each in (*groups, *lone)])
    assert np.abs(found - points - velocities * DT).max() > 1
    assert found == pytest.approx(model(points, radii, velocities), abs=2e-3)


def test_two_part_in_one_step_and_stay():
    world = make_world()
    pair = world.spawn_many("s", 2, position=[(10, 5), (14, 5)], separation=4)
    for _ in range(2):
        world.step()
        assert pair.transform.position.tolist() == [[8, 5], [16, 5]]


@pytest.mark.parametrize(("count", "steps"), [(2, 5), (9, 30), (200, 240), (1500, 1500)])
def test_a_pile_on_one_spot_spreads(count, steps):
    world = make_world()
    pile = world.spawn_many("s", count, position=(50, 50), separation=4)
    for _ in range(steps):
        world.step()
    assert gaps(pile).min() > 7
    assert np.hypot(*(pile.transform.position - 50).T).max() < 6 * math.sqrt(count) + 4


def test_a_crowd_that_presses_on_a_goal_is_not_crushed():
    world = make_world()
    world.flow_field((0, 0), name="in")
    everywhere = {"min": (-300, -300), "max": (300, 300)}
    crowd = world.spawn_many("s", 1500, position=everywhere, separation=4, flow="in", flow_speed=60)
    for _ in range(600):
        world.step()
    assert np.median(gaps(crowd)) > 6 and np.hypot(*crowd.transform.position.T).max() < 200


@pytest.mark.parametrize("seed", range(6))
def test_none_is_pushed_into_or_through_a_wall(seed):
    rng, world = np.random.default_rng(seed), make_world()
    cells = np.pad(rng.random((5, 5)) < 0.25, 1, constant_values=True)
    cells[3, 3] = False
    world.add_grid(cells, 8)
    body = {"collide": "slide", "velocity": rng.uniform(-300, 300, (300, 2))} if seed % 2 else {}
    pile = world.spawn_many("s", 300, position=(28, 28), separation=(3, 30)[seed % 3 == 0], **body)
    for _ in range(60):
        world.step()
        corners = pile.corners() * 0.99 + pile.transform.position[:, None] * 0.01
        assert not world.solid_at(corners.reshape(-1, 2)).any() and (abs(corners - 28) < 20).all()
    assert np.ptp(pile.transform.position) > 2


@pytest.mark.parametrize("seed", range(12))
def test_wild_values_leave_a_sound_pair_alone(seed):
    rng, world = np.random.default_rng(seed), make_world()
    world.add_grid(np.pad(rng.random((5, 6)) < 0.2, 1))
    pair = world.spawn_many("s", 2, position=[(-5e4, 5), (-5e4 + 4, 5)], separation=4)
    for count in (0, 1, 300):
        points = rng.uniform(0, 99, (count, 2))
        goals = world.spawn_many(None, 5, position=rng.choice(WILD, (5, 2)), name=f"goals{count}")
        field = world.flow_field(goals, clearance=seed * 3, name=f"field{count}")
        group = world.spawn_many(
            "s", count, position=points, separation=3, flow=[None, f"field{count}"][seed % 2]
        )
        crowd, motion = group.get(es.Crowd), group.motion
        views = (group.transform.position, motion.velocity, motion.drag, motion.max_speed, crowd.flow_speed)
        for view in (*views, crowd.separation):
            view[...] = np.where(rng.random(view.shape) < 0.2, rng.choice(WILD, view.shape), view)
        assert np.isfinite(field.direction(group)).all() and (field.distance(group) >= 0).all()
        field.path(rng.choice(WILD, 2))
    with np.errstate(all="ignore"):
        for _ in range(3):
            world.step()
    assert pair.transform.position.tolist() == [[-5e4 - 2, 5], [-5e4 + 6, 5]]


def test_the_number_of_threads_changes_nothing(monkeypatch):
    hashes = set()
    for threads in ("1", "3"):
        monkeypatch.setenv("ECS_SPRITES_THREADS", threads)
        world = es.World()
        crowd = world.spawn_many(None, 25_000, position={"min": (0, 0), "max": (900, 900)}, separation=3)
        before = crowd.transform.position.copy()
        world.step()
        assert (crowd.transform.position != before).any(axis=1).mean() > 0.5
        hashes.add(world.state_hash())
    assert len(hashes) == 1


def test_reading_the_radii_of_those_that_have_none_changes_nothing():
    hashes = set()
    for looks in (False, True):
        world = es.World()
        others = world.spawn_many(None, 3, position=(500, 0), separation=0)
        world.spawn_many(None, 200, position=(9, 9), separation=np.resize([4, 1], 200))
        if looks:
            assert not others.get(es.Crowd).separation.any()
        for _ in range(3):
            world.step()
        hashes.add(world.state_hash())
    assert len(hashes) == 1


def test_the_order_in_which_tables_were_made_changes_nothing():
    class Tag(es.Component):
        pass

    ends = []
    for first in ((), (Tag(),)):
        world = es.World()
        world.spawn(None, *first, separation=4).despawn()
        pile = [
            world.spawn(None, *[Tag()][: n % 2], position=(n % 7, n % 3), separation=4) for n in range(90)
        ]
        for _ in range(3):
            world.step()
        ends.append([tuple(each.transform.position) for each in pile])
    assert ends[0] == ends[1]


def moves_after(world, crowd, steps, steer=lambda: None):
    """The pixels that each member goes in each of 30 steps."""
    track = []
    for _ in range(steps + 31):
        steer()
        world.step()
        track.append(crowd.transform.position.copy())
    return np.linalg.norm(np.diff(track[steps:], axis=0), axis=2)


@pytest.mark.parametrize("seed", range(12))
def test_a_few_with_steps_longer_than_their_radius_come_to_rest(seed):
    rng, world = np.random.default_rng(seed), es.World()
    world.flow_field((0, 0), name="in")
    count, radius = 2 + seed % 4, rng.uniform(3, 12)
    keys = {"separation": radius, "flow": "in", "flow_speed": radius * 60 * rng.uniform(0.8, 3)}
    crowd = world.spawn_many(None, count, position=rng.uniform(-90, 90, (count, 2)), **keys)
    assert not moves_after(world, crowd, 300).any()
    assert len(world.within(crowd, (0, 0), 4 * radius)) == count


@pytest.mark.parametrize(
    ("count", "speed", "radius"), [(2, 60, 8), (7, 120, 6), (12, 200, 8), (60, 120, 5), (20, 240, 4)]
)
@pytest.mark.parametrize("way", ["one field", "two fields", "a goal that keeps apart", "by hand"])
def test_a_crowd_comes_to_rest(way, count, speed, radius):
    world = es.World()
    hero = world.spawn(
        name="hero", position=(200, 100), separation=radius * (way == "a goal that keeps apart")
    )
    for name in "ab":
        world.flow_field(hero, name=name)
    places = {"min": (0, 0), "max": (100, 200)}
    crowd = world.spawn_many(None, count, position=places, separation=radius, flow_speed=speed)
    if way != "by hand":
        crowd.get(es.Crowd).flow = np.resize(["a", "b" if way == "two fields" else "a"], count)

    def seek():
        left = np.subtract((200, 100), crowd.transform.position)
        crowd.motion.velocity = left * np.minimum(speed / (np.hypot(*left.T) + 1e-9), 60)[:, None]

    if way == "by hand":  # the one on the goal may be left with a tremor of part of a pixel
        assert moves_after(world, crowd, 700, seek).mean() < 0.05
    else:
        assert not moves_after(world, crowd, 700).any() and not crowd.motion.velocity.any()
    assert (
        hero.transform.position == (200, 100)
        and len(world.within(crowd, hero, (1.5 * count**0.5 + 1) * radius)) == count
    )


@pytest.mark.parametrize(("speed", "radius"), [(60, 8), (150, 8), (60, 20)])
@pytest.mark.parametrize(("follow", "heading"), [(True, (1, 0)), (True, (0.6, 0.8)), (False, (0, 1))])
def test_walkers_that_meet_head_on_step_round_each_other(follow, heading, speed, radius):
    world, walkers = es.World(), []
    for name, way in (("a", np.array(heading)), ("b", -np.array(heading))):
        world.flow_field(way * 190, name=name)
        keys = {"flow": name, "flow_speed": speed} if follow else {"velocity": way * speed}
        walkers.append(world.spawn(position=way * -50, separation=radius, **keys))
    for _ in range(140 * 60 // speed):
        world.step()
        assert math.dist(*(each.transform.position for each in walkers)) > radius / 2
    one, other = (np.dot(each.transform.position, heading) for each in walkers)
    assert one > 50 and other < -50


@pytest.mark.parametrize(("side", "radius", "speed"), [(16, 8, 60), (8, 5, 60), (14, 12, 60), (12, 6, 200)])
@pytest.mark.parametrize("walls", ["cells", "entities"])
def test_a_crowd_gets_through_a_door_that_takes_one_at_a_time(walls, side, radius, speed):
    world = es.World()
    if walls == "cells":
        world.add_grid(["." * 12 + ("." if row == 8 else "#") + "." * 25 for row in range(17)])
    else:
        world.spawn_many(
            None, 2, shape="rect", size=(16, 900), position=[(203, -322), (203, 594)], solid=True
        )
    world.flow_field((600, 136), name="beyond")
    mirrored = [(180 - 25 * (n // 4), 136 + (25, -25, 50, -50)[n % 4]) for n in range(12)]
    keys = {"shape": "rect", "size": side, "collide": "slide", "flow": "beyond", "flow_speed": speed}
    crowd = world.spawn_many(None, 12, position=mirrored, separation=radius, **keys)
    for _ in range(600):
        world.step()
    assert crowd.transform.position[:, 0].min() > 220


def crowd_at_a_door(seed, way, goal=(560, 136), is_shut=False):
    """Some bodies before a wall with a door of one cell at (200, 136), and what steers them."""
    rng, world = np.random.default_rng(seed), es.World(seed=seed)
    world.add_grid(["." * 12 + ("." if row == 8 else "#") + "." * 25 for row in range(17)])
    if is_shut:
        world.spawn(shape="rect", size=16, position=(200, 136), solid=True, name="door")
    field, count, speed = world.flow_field(goal, name="on"), rng.integers(2, 20), rng.uniform(60, 200)
    side = rng.integers(6, 17)
    radii = side * rng.uniform(0.4, 0.9) * rng.choice([1, 1, 0.45 if seed % 4 == 3 else 1], count)
    keys = {"shape": "rect", "size": side, "collide": "slide", "separation": radii}
    keys |= {"flow": "on", "flow_speed": speed} if way == "following" else {}
    crowd = world.spawn_many(None, count, position={"min": (100, 80), "max": (175, 190)}, **keys)

    def steer():
        if way == "by a field":
            crowd.motion.velocity = field.direction(crowd) * speed
        elif way == "by waypoints":
            places = crowd.transform.position
            left = np.where(places[:, :1] < 208, (216, 136), goal) - places
            crowd.motion.velocity = left * (speed / np.hypot(*left.T))[:, None]

    return world, crowd, steer


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("place", ["shut door", "shut door, by hand", "in the door", "past it", "by a wall"])
def test_a_crowd_comes_to_rest_by_walls(place, seed):
    goal = {"in the door": (200, 136), "past it": (222, 150), "by a wall": (183, 60)}.get(place, (560, 136))
    way = "by waypoints" if "hand" in place else "following"
    world, crowd, steer = crowd_at_a_door(seed, way, goal, "shut" in place)
    halves = (moves_after(world, crowd, 0, steer).max() < 1e-3 for _ in range(40))
    assert any(
        is_still and len(list(islice(run, 4))) == 4 for is_still, run in groupby(halves)
    )  # for two seconds


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("way", ["following", "by a field", "by waypoints"])
def test_a_crowd_that_waited_at_a_door_gets_through_when_it_opens(way, seed):
    world, crowd, steer = crowd_at_a_door(seed, way, is_shut=True)
    moves_after(world, crowd, 150, steer)
    world["door"].get(es.SolidBox).solid = False
    assert any(
        moves_after(world, crowd, 30, steer).any() and crowd.transform.position[:, 0].min() > 208
        for _ in range(25)
    )


def solid_followers(world, seed, count, goal, side, **keys):
    rng = np.random.default_rng(seed)
    world.add_grid(["." * 12 + ("." if row == 8 else "#") + "." * 25 for row in range(17)])
    world.flow_field(goal, name="on")
    places = np.mgrid[80:180:18, 60:200:18].reshape(2, -1).T
    keys |= {"position": rng.permutation(places)[:count] + rng.random((count, 2)), "flow": "on"}
    keys |= {"shape": "rect", "size": side, "collide": "slide", "flow_speed": rng.uniform(120, 200)}
    return world.spawn_many(None, count, solid=True, **keys)


@pytest.mark.parametrize("seed", range(8))
def test_solid_followers_that_also_keep_apart_all_get_through_a_door(seed):
    world = es.World()
    crowd = solid_followers(world, seed, 25, (560, 136), 14, separation=9.5)
    for _ in range(120):
        moves_after(world, crowd, 10)
        crowd.despawn(crowd.transform.position[:, 0] > 230)
        if not len(crowd):
            break
    assert not len(crowd)


@pytest.mark.parametrize("sides", [(12, 12), (8, 32)])
def test_solid_followers_that_meet_at_their_goal_rest_there_and_can_pass_afterwards(sides):
    world = es.World()
    world.flow_field((0, 0), name="here")
    keys = {"shape": "rect", "collide": "slide", "solid": True, "flow": "here"}
    pair = world.spawn_many(None, 2, size=np.c_[sides, sides], position=[(-40, 0), (40, 0)], **keys)
    assert moves_after(world, pair, 120).max() == 0
    pair.get(es.Crowd).flow = None
    ways = np.sign(pair.transform.position[::-1, :1] - pair.transform.position[:, :1]) * (60, 0)
    moves_after(world, pair, 120, lambda: setattr(pair.motion, "velocity", ways))
    assert (pair.transform.position[:, 0] * ways[:, 0] > 60 * 50).all()
