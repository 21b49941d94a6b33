"""Solid bodies among each other: piles, rows, and what crushes them."""

import numpy as np
import pytest

import ecs_sprites as es
import ecs_sprites.plugins.solids.bodies as bodies
from ecs_sprites.plugins.solids.solids import Solids
from tests.plugins.solids.test_entities import FALLS, box, run
from tests.plugins.solids.test_shapes import FLIP_X, RAMP, polygon, shaped_world


def depths(one, other):
    """How deep each box of `one` is in each of `other`."""
    (low, size), (other_low, other_size) = (np.hsplit(np.array(each, float), 2) for each in (one, other))
    return np.minimum((low + size)[:, None] - other_low, other_low + other_size - low[:, None]).min(axis=2)


def yard(folder, seed):
    """A closed room with slopes, in which crates, walkers, ghosts, lifts and pushers all start apart."""
    rng, grid = np.random.default_rng(seed), np.pad(np.zeros((14, 22), np.int64), 1, constant_values=1)
    grid[14, 4:8], grid[14, 14:17], grid[7, 10:12] = (
        [2, 1, 1, 2 + FLIP_X],
        [3, 1, 3 + FLIP_X],
        [2, 2 + FLIP_X],
    )
    world = shaped_world(folder, [RAMP, polygon([(0, 16), (16, 8), (16, 16)])], grid)
    placed = [(16 * column, 16 * row, 16, 16) for row, column in np.argwhere(grid)]

    def group(count, least, most, **keys):
        start = len(placed)
        while len(placed) < start + count:
            own = (*rng.uniform(16, (360, 230)).round(seed % 3), *rng.integers(least, most, 2))
            placed.extend([own] * int(depths([own], placed).max() <= 0))
        own = np.array(placed[start:])
        return world.spawn_many("dot", count, position=own[:, :2], scale=own[:, 2:], **keys)

    body = {"collide": "slide", "acceleration": (0, 900 * (seed % 4 != 3))}
    speeds = rng.choice([-70, -25, 0, 0, 30, 90], (5, 2))
    movers = group(5, 6, 40, solid=True, velocity=speeds, edges="bounce", bounds=(10, 10, 351, 221))
    crates = group(35, 8, 20, solid=True, pushable=(rng.random(35) < 0.6).tolist(), **body)
    return world, rng, movers, crates, group(5, 8, 16, solid=True, **body), group(6, 6, 14, **body)


def steer(rng, *groups):
    for each in groups:
        velocity = each.motion.velocity
        velocity[:, 0] = rng.choice([-120, -40, 0, 60, 120], len(each))
        velocity[:, 1] = np.where(
            rng.random(len(each)) < 0.3, rng.choice([-200, 100], len(each)), velocity[:, 1]
        )


@pytest.mark.parametrize("seed", [*range(5), 10, 218])
def test_bodies_that_start_apart_never_end_in_each_other_or_jump(tmp_path, seed):
    world, rng, movers, crates, walkers, ghosts = yard(tmp_path, seed)
    groups, count, crushed_share = (crates, walkers, ghosts), len(crates) + len(walkers), 0
    for step in range(150):
        if step % 12 == 0:
            steer(rng, walkers, ghosts)
        before = np.concatenate([each.box() for each in groups])
        fastest = max(np.abs(each.motion.velocity).max() for each in groups) / 60
        world.step()
        boxes, crushed = (
            np.concatenate([read(each) for each in groups]) for read in (es.Group.box, is_crushed)
        )
        among = depths(boxes, boxes[:count])
        np.fill_diagonal(among, 0)
        assert among[:count].max() < 0.02, step
        assert crushed[np.c_[among, depths(boxes, movers.box())].max(axis=1) > 0.02].all(), step
        inner = boxes[:, None, :2] + 0.02 + (boxes[:, None, 2:] - 0.04) * [(0, 0), (0, 1), (1, 0), (1, 1)]
        assert not tiles_of(world).at(inner.reshape(-1, 2).astype(float), False).any(), step
        # At most its own move, that of what carries or pushes it and of a lift, and a crushed one's easing.
        assert np.abs(boxes - before).max() < 2 * fastest + 1.5 + 2 + 0.5, step
        crushed_share += crushed.mean() / 150
    assert crushed_share < 0.3


def is_crushed(group):
    return group.get(es.Body).crushed


def tiles_of(world):
    return bodies.Obstacles(world._store.resource(Solids).grids)


@pytest.mark.parametrize("seed", range(3))
def test_sleep_and_the_index_change_no_result(tmp_path, seed):
    """The twin is restored before each step, so it forgets all that it had worked out."""
    (world, rng, movers, _, walkers, ghosts), twin = yard(tmp_path, seed), yard(tmp_path, seed)[0]
    slept = 0
    for step in range(120):
        if step % 25 == 0:
            steer(rng, walkers, ghosts)
        if step == 60:
            movers.motion.velocity[1:] = 0
        twin.restore(world.snapshot())
        world.step(), twin.step()
        slept += world._store.resource(Solids).kernel().sleepers
        assert step % 4 or world.state_hash() == twin.state_hash(), step
    assert slept > 100


def slow_drop(boxes, floor):
    """The lowest first, each falls until it is on the floor or on one of those before."""
    ends = []
    for x, _, width, height in sorted(boxes, key=lambda each: -each[1] - each[3]):
        under = [top for left, top, wide, _ in ends if left < x + width and x < left + wide]
        ends.append((x, min([floor, *under]) - height, width, height))
    return sorted(ends)


@pytest.mark.parametrize("seed", range(4))
def test_a_pile_equals_a_slow_model_and_sleeps_until_its_floor_goes(world, seed):
    rng, floor, boxes = np.random.default_rng(seed), world.add_grid(["#" * 20], position=(0, 600)), []
    while len(boxes) < 120:
        own = (*rng.integers(0, (290, 570)).tolist(), *rng.integers(6, 24, 2).tolist())
        boxes += [own] * int(not boxes or depths([own], boxes).max() <= 0)
    start, speeds = np.array(boxes), rng.choice([0, 0, 200], (120, 1)) * (0, 1)
    crates = world.spawn_many(
        "dot", 120, position=start[:, :2], scale=start[:, 2:], velocity=speeds, solid=True, **FALLS
    )
    run(world, 100)
    assert np.array(sorted(crates.box().tolist())) == pytest.approx(np.array(slow_drop(boxes, 600)), abs=0.01)
    assert world._store.resource(Solids).kernel().sleepers == 120 and crates.get(es.Body).on_floor.all()
    floor.cells = False
    run(world, 30)
    assert crates.box()[:, 1].min() > np.array(slow_drop(boxes, 600))[:, 1].min() + 100


def test_a_tall_pile_rides_a_lift_as_one(world):
    lift = box(world, 0, 0, 40, 4, solid=True)
    places = [(10 * column + 5 * (row % 2), -10 * row - 10) for row in range(60) for column in range(3)]
    crates = world.spawn_many("dot", 180, position=places, scale=10, solid=True, **FALLS)
    for velocity in ((0, 0), (50, -40), (-80, 0), (30, 90)):
        lift.motion.velocity = velocity
        run(world, 10)
        assert crates.transform.position - lift.transform.position == pytest.approx(
            np.array(places), abs=0.01
        )


@pytest.mark.parametrize("way", [(1, 0), (0, -1)])
@pytest.mark.parametrize("speed", [60, 1500])
@pytest.mark.parametrize("row", ["bCC", "CbCbC", "CCC"])
def test_a_moving_solid_pushes_a_whole_row_along(world, way, speed, row):
    way = np.array(way)
    items = [box(world, *way * 12 * n, solid=each == "C", collide="slide") for n, each in enumerate(row, 1)]
    piston = box(world, 0, 0, solid=True, velocity=way * speed)
    for _ in range(30):
        world.step()
        assert not any(each.get(es.Body).crushed for each in items)
    for n, each in enumerate(items, 1):
        assert each.transform.position == pytest.approx(piston.transform.position + way * 10 * n, abs=0.01)


def test_only_the_first_of_a_row_at_a_wall_is_crushed_and_it_comes_out_when_there_is_room(world):
    wall = world.add_grid(["#"], position=(50, 0))
    crates = world.spawn_many(
        "dot", 3, position=[(12, 0), (24, 0), (36, 0)], scale=10, solid=True, collide="slide"
    )
    piston = box(world, 0, 0, solid=True, velocity=(60, 0))
    run(world, 16)
    piston.motion.velocity = (0, 0)
    run(world, 5)
    assert crates.box()[:, :2].tolist() == [[20, 0], [30, 0], [40, 0]]
    assert crates.get(es.Body).crushed.tolist() == [True, False, False]
    crates.despawn([1, 2]), wall.remove()
    run(world, 5)
    assert crates.box().tolist() == [[26, 0, 10, 10]] and not crates.get(es.Body).crushed.any()


@pytest.mark.parametrize("offset", [0, 7])
def test_a_crushed_body_stays_where_it_is(world, offset):
    world.add_grid(["#"] * 4, position=(50, -20))
    hero, block = box(world, 0, offset, solid=True, collide="slide"), box(world, 20, 0, collide="slide")
    for _ in range(60):
        hero.motion.velocity = (60, 0)
        world.step()
    assert block.box() == (40, 0, 10, 10) and block.get(es.Body).crushed


def test_a_rider_that_a_lift_presses_to_the_ceiling_rides_down_again(world):
    world.add_grid(["###"], position=(0, -16))
    lift, rider = box(world, 0, 14, 40, 4, solid=True, velocity=(0, -60)), box(world, 10, 4, **FALLS)
    run(world, 7)
    assert rider.get(es.Body).crushed
    lift.motion.velocity = (0, 60)
    run(world, 20)
    assert rider.box()[:2] == pytest.approx((10, 17)) and rider.get(es.Body).floor == lift


@pytest.mark.parametrize("response", ["turn", "bounce"])
@pytest.mark.parametrize("gap", [4, 4.7, 5.5])
def test_two_that_meet_head_on_both_turn_back(world, response, gap):
    pair = world.spawn_many(
        "dot", 2, position=[(0, 0), (10 + gap, 0)], scale=10, solid=True, collide=response
    )
    pair.motion.velocity = [(60, 0), (-60, 0)]
    run(world, 6)
    assert pair.motion.velocity.tolist() == [[-60, 0], [60, 0]]


@pytest.mark.parametrize("way", [1, -1])
def test_a_file_of_walkers_keeps_its_pace(world, way):
    world.add_grid(["#" * 20], position=(-160, 10))
    start = np.array([(0, 0), (20, 0), (10, 0)])
    file = world.spawn_many("dot", 3, position=start, scale=10, velocity=(way * 50, 0), solid=True, **FALLS)
    run(world, 60)
    assert file.transform.position == pytest.approx(start + np.array((way * 50, 0)), abs=0.01)


def test_floor_is_the_entity_that_a_body_stands_on(world):
    world.add_grid(["#"], position=(100, 20))
    deck = box(world, 0, 20, 40, 4, solid="one_way", velocity=(0, -6))
    bodies = world.spawn_many("dot", 3, position=[(5, 9), (100, 9), (200, 9)], scale=10, **FALLS)
    run(world, 9)
    assert bodies.get(es.Body).floor.tolist() == [deck, None, None] and bodies[0].get(es.Body).floor == deck
    deck.despawn()
    assert bodies[0].get(es.Body).floor is None
