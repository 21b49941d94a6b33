import math
import random

import numpy as np
import pytest

import ecs_sprites as es
from tests.sprites import make_world


def one_axis(at, speed, edge, low, high):
    """The slow way: go round, or reflect, until inside."""
    while edge == "wrap" and not low <= at < high:
        at += math.copysign(high - low, low - at)
    while edge == "bounce" and not low <= at <= high:
        at, speed = 2 * (low if at < low else high) - at, -speed
    return (None if edge == "despawn" and not low <= at <= high else at), speed


@pytest.mark.parametrize("seed", range(24))
def test_motion_equals_the_scalar_model(seed):
    rng, count = random.Random(seed), rng_count(seed)
    kinds = [None, "wrap", "bounce", "despawn"]
    edges = [rng.choice(kinds) for _ in range(count)] if seed % 3 == 0 else [kinds[seed % 4]] * count
    bounds = rng.choice([None, (-8, 4, 64, 32), (0, 0, 16, 16)])
    x, y, width, height = bounds or (0, 0, 100, 50)
    # Eighths are exact in float32, and never land on an edge, where a bounce could count either way.
    positions = [[x + rng.randrange(16) + 0.125, y + rng.randrange(16) + 0.125] for _ in range(count)]
    velocities = [[rng.randint(-30, 30), rng.randint(-900, 900) if seed % 2 else 3] for _ in range(count)]
    if seed % 5 == 0:
        velocities = [list(velocities[0]) for _ in range(count)]
    world = make_world()
    group = world.spawn_many(
        "s",
        count,
        position=positions,
        velocity=velocities if seed % 5 else velocities[0],
        edges=edges if seed % 3 == 0 else edges[0],
        bounds=bounds,
    )
    rows = list(zip(positions, velocities, edges, strict=True))
    for _ in range(12):
        world.step(0.25)
        for at, speed, edge in rows:
            for axis, (low, size) in enumerate(((x, width), (y, height))):
                at[axis], speed[axis] = one_axis(
                    at[axis] + speed[axis] / 4, speed[axis], edge, low, low + size
                )
        rows = [row for row in rows if None not in row[0]]
        assert group.transform.position.tolist() == [row[0] for row in rows]
    assert group.motion.velocity.tolist() == [row[1] for row in rows]


def rng_count(seed):
    return (1, 16, 17, 70)[seed // 6]


def test_spin_and_acceleration():
    world = make_world()
    entity = world.spawn("s", spin=90, acceleration=(0, 8), rotation=3590)
    world.step(0.5)
    assert (entity.transform.rotation, entity.motion.velocity, entity.transform.position) == (
        35,
        (0, 4),
        (0, 2),
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("edges", ["wrap", "bounce", "despawn"])
def test_a_nan_position_disturbs_nothing(edges):
    world = make_world()
    group = world.spawn_many(
        "s", 3, position=[(np.nan, 1), (1, 1), (np.inf, 1)], velocity=(1, 0), edges=edges
    )
    world.step(1)
    assert group.transform.position[1].tolist() == [2, 1]


def test_a_wrap_never_lands_on_the_far_edge():
    world = make_world()
    entity = world.spawn("s", position=(-1e-9, 50), edges="wrap")
    world.step()
    assert entity.transform.position == (0, 0)


def test_bad_edges_and_bounds():
    with pytest.raises(es.InvalidValueError, match="did you mean bounce"):
        make_world().spawn("s", edges="bonce")
    with pytest.raises(es.InvalidValueError, match="bounds"):
        make_world().spawn("s", bounds=(0, 0, -1, 5))


@pytest.mark.parametrize("seed", range(6))
def test_drag_and_top_speed_equal_the_closed_form(seed):
    rng, world = np.random.default_rng(seed), make_world()
    velocity, gain = rng.uniform(-200, 200, (2, 40, 2))
    drag, most = rng.choice([0, 0.5, 3, 400], 40), rng.choice([np.inf, 0, 50, 150], 40)
    group = world.spawn_many("s", 40, velocity=velocity, acceleration=gain, drag=drag, max_speed=most)
    position = np.zeros((40, 2))
    for dt in rng.choice([1 / 60, 0.25], 20):
        world.step(dt)
        for n in range(40):
            kept = math.exp(-drag[n] * dt)
            velocity[n] = velocity[n] * kept + gain[n] * ((1 - kept) / drag[n] if drag[n] else dt)
            velocity[n] *= min(1, most[n] / math.hypot(*velocity[n]))
        position += velocity * dt
    assert group.motion.velocity == pytest.approx(velocity, abs=1e-2)
    assert group.transform.position == pytest.approx(position, abs=1e-2)


def test_a_body_at_its_top_speed_still_lands():
    world = make_world()
    world.add_grid(["#"], position=(-8, 100))
    body = world.spawn("s", acceleration=(0, 9000), max_speed=60, collide="slide")
    world.step(1)
    assert body.transform.position == (0, 60)
    world.step(1)
    assert body.transform.position == (0, 98) and body.get(es.Body).on_floor


@pytest.mark.parametrize("static", [False, True])
@pytest.mark.parametrize("edges", [None, "wrap", "bounce", "despawn"])
@pytest.mark.parametrize("moving", [{}, {"velocity": (-0.0, 3)}])
def test_reading_a_field_changes_no_bit_of_what_follows(static, edges, moving):
    def run(read):
        world = make_world()
        places = [(-0.0, -0.0), (130, 10), (5, -7)] * 6
        group = world.spawn_many(
            "s", 18, position=places, rotation=-0.0, static=static, edges=edges, **moving
        )
        for name in read:
            getattr(group.motion, name)
        world.step()
        return [
            each.tobytes()
            for each in (group.transform.position, group.transform.rotation, group.motion.velocity)
        ]

    for name in ("velocity", "acceleration", "spin", "bounds", "drag", "max_speed"):
        assert run([name]) == run([]), name


def test_edges_apply_to_a_static_group_and_cost_it_nothing_while_all_are_inside():
    world = make_world()
    rocks = world.spawn_many("s", 2, position=[(10, 10), (130, 10)], static=True, edges="wrap")
    world.step()
    revision = rocks._table.revision(es.Transform.position)
    world.step()
    assert rocks._table.revision(es.Transform.position) == revision
    assert rocks.transform.position.tolist() == [[10, 10], [30, 10]]
