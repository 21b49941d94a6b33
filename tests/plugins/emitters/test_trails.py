"""When and where particles are born, against plain arithmetic."""

import math
import random
from fractions import Fraction

import numpy as np
import pytest

import ecs_sprites as es
from ecs_sprites.ecs.handles import place_of
from ecs_sprites.plugins.emitters.component import BEGAN, NEXT, PREVIOUS
from tests.sprites import make_sprite

WAYS = ("velocity", "parent", "tween", "edges", "system", "between steps", "velocity and tween")


def new_world():
    world = es.World((4000, 4000))
    world.add_sprite("s", make_sprite())
    return world


def places(emitter):
    return emitter.get(es.Emitter).particles.transform.position


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("seed", range(3))
def test_each_particle_is_born_where_its_emitter_was_however_that_is_moved(way, seed, tmp_path):
    rng, world = random.Random(seed), new_world()
    rate, velocity = rng.choice([25, 90, 600]), np.array([rng.uniform(400, 900), rng.uniform(400, 900)])
    keys = {
        "velocity": {"velocity": tuple(velocity)},
        "velocity and tween": {"velocity": tuple(velocity / 2)},
        "parent": {"parent": world.spawn(velocity=tuple(velocity))},
        "edges": {"velocity": tuple(velocity), "edges": rng.choice(["wrap", "bounce", "despawn"])},
    }.get(way, {})
    source = world.spawn(emitter={"sprite": "s", "rate": rate, "lifetime": 9}, **keys)

    def move(world, dt):
        source.transform.position = tuple(velocity * (world.time + dt))

    if way.endswith("tween"):
        world.tween(source, "position", by=tuple(velocity * (4 if way == "tween" else 2)), duration=4)
    elif way == "system":
        world.add_system(move)
    world.step(0)
    for step in range(20):
        dt = rng.choice([1 / 60, 1 / 50, 0.1])
        if step == 10:
            world.save(tmp_path / "world.esw")
            world.load(tmp_path / "world.esw")
        if way == "between steps":
            move(world, dt)
        world.step(dt)
    births = np.arange(1, math.floor(world.time * rate + 1e-9) + 1) / rate
    assert places(source) == pytest.approx(births[:, None] * velocity, abs=0.05)


def test_a_jump_or_a_move_while_it_is_off_leaves_no_line():
    world = new_world()
    source = world.spawn(emitter={"sprite": "s", "rate": 600, "lifetime": 9})
    source.transform.position = (50, 0)
    world.step()
    source.transform.position = (3000, 0)
    world.step()
    source.get(es.Emitter).emitting = False
    world.step()
    source.transform.position, source.get(es.Emitter).emitting = (3100, 0), True
    world.step()
    assert places(source)[:, 0].tolist() == [50] * 10 + [3000] * 10 + [3100] * 10


def test_a_line_goes_on_across_a_wrap():
    world = new_world()
    keys = {"velocity": (1200, 0), "edges": "wrap", "bounds": (0, 0, 50, 50)}
    source = world.spawn(emitter={"sprite": "s", "rate": 600, "lifetime": 9}, **keys)
    for _ in range(9):
        world.step()
    assert np.diff(places(source)[:, 0]) % 50 == pytest.approx(2, abs=0.01)


@pytest.mark.parametrize("seed", range(15))
def test_births_match_a_plain_model(seed):
    rng, world = random.Random(seed), new_world()
    rate, end = Fraction(rng.randint(0, 60), rng.choice([1, 2, 5])), Fraction(rng.randint(1, 30), 10)
    bursts = [
        (rng.randint(1, 3), Fraction(rng.randint(0, 9), 10), Fraction(rng.randint(0, 3), 8)) for _ in "ab"
    ]
    given = [
        {"count": n, "time": float(at), **({"every": float(gap)} if gap else {})} for n, at, gap in bursts
    ]
    emitter = {"rate": float(rate), "bursts": given, "duration": float(end), "lifetime": 1, "name": "p"}
    world.spawn_many(None, 2, emitter=emitter)
    born = [k / rate for k in range(1, 200) if rate]
    born += [at + k * gap for n, at, gap in bursts for k in range(40 if gap else 1) for _ in range(n)]
    now = Fraction(0)
    while now < 4:
        dt = rng.choice([Fraction(1, 60), Fraction(1, 7), Fraction(3, 2)])
        world.step(float(dt))
        now += dt
        left = [float(at + 1 - now) for at in sorted(born * 2) if now - 1 < at <= min(now, end)]
        assert world["p"].get(es.Lifetime).remaining.tolist() == pytest.approx(left, abs=1e-8)


@pytest.mark.parametrize("seed", range(10))
def test_wild_times_and_places_are_survived(seed, monkeypatch):
    rng, world = np.random.default_rng(seed), new_world()
    bursts = [{"count": 2, "every": 0.01}, {"count": 1}]
    sources = world.spawn_many(
        None, 4, velocity=(1, 1), emitter={"rate": 99, "bursts": bursts, "lifetime": 0.1}
    )
    monkeypatch.setattr(es.limits, "entities", 10_000)
    table, _ = place_of(sources)
    for _ in range(20):
        for field in (BEGAN, NEXT):
            table.write(field)[:] = rng.choice([-(2**63), 2**63 - 1, 2**62, -1, 0, 10**9], 4)
        for field in (PREVIOUS, es.Transform.position, es.Motion.velocity):
            table.write(field)[:] = rng.choice([np.nan, np.inf, 1e30, 0, 5], (4, 2))
        try:
            world.step()
        except es.LimitError:
            continue
        assert np.isfinite(places(sources)).all()


def test_particles_follow_a_change_of_their_groups_options():
    world = new_world()
    source = world.spawn(emitter={"sprite": "s", "lifetime": 2, "velocity": (1, 0)})
    world.emit(source)
    world.step(0.5)
    particles = source.get(es.Emitter).particles
    particles.add(es.Motion(velocity=(0, 7)))
    world.emit(source)
    assert particles.motion.velocity[1].tolist() == [0, 7]
    assert particles.get(es.Lifetime).remaining.tolist() == [1.5, 2]
