import random
import tracemalloc

import numpy as np
import pytest

import ecs_sprites as es
from tests.sprites import assert_sound, make_world


def emitter(world, options=None, **keys):
    source = world.spawn(emitter={"sprite": "s", **keys}, **options or {})
    return source, source.get(es.Emitter).particles


@pytest.mark.parametrize(("rate", "count"), [(11, 33), (60, 180), (0.7, 2), (1 / 3, 1), (997, 2991)])
def test_counts_and_ages_are_the_same_however_time_is_cut(rate, count):
    results, rng = [], random.Random(1)
    cuts = sorted(rng.sample(range(1, 3000), 20))
    for steps in ([3], [1 / 60] * 180, np.diff([0, *cuts, 3000]) / 1000):
        world = make_world()
        bursts = [{"count": 5}, {"count": 7, "time": 0.5, "every": 1.25}, {"count": 9, "time": 3.001}]
        _, particles = emitter(world, rate=rate, bursts=bursts, lifetime=9, velocity=(1, 0), spin=2)
        assert len(particles) == 5
        for dt in steps:
            world.step(dt)
        assert len(particles) == count + 5 + 3 * 7
        ages = 9 - particles.get(es.Lifetime).remaining
        assert particles.transform.position[:, 0] == pytest.approx(ages, abs=1e-4)
        assert particles.transform.rotation == pytest.approx(2 * ages, abs=1e-4)
        results.append((ages.tolist(), particles.animator.time.tolist()))
        assert_sound(world)
    assert results[0] == results[1] == results[2]


def test_prewarm_is_as_if_it_had_run():
    keys = {"rate": 20, "velocity": (3, 0), "tweens": [{"property": "alpha", "to": 0}], "lifetime": 2}
    warm, cold = (emitter(make_world(), prewarm=True, **keys)[1], make_world())
    particles = emitter(cold, **keys)[1]
    cold.step(2)
    assert len(warm) == len(particles) == 40
    assert warm.sprite_ref.alpha.tolist() == particles.sprite_ref.alpha.tolist()
    assert warm.sprite_ref.alpha[[0, 19, 39]].tolist() == [6, 128, 255]
    assert warm.animator.time.tolist() == particles.animator.time.tolist()
    assert warm.transform.position.tolist() == particles.transform.position.tolist()


def test_a_huge_step_makes_only_the_survivors():
    world = make_world()
    _, particles = emitter(world, rate=1000, bursts=[{"count": 10, "every": 0.01}], lifetime=0.5)
    tracemalloc.start()
    world.step(365 * 86400)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(particles) == 1000 and peak < 2_000_000


def test_ranges_are_drawn_for_each_particle_round_the_emitter():
    world = make_world()
    spread, launch = {"min": [-2, 0], "max": [2, 0]}, {"speed": 10, "angle": {"min": 80, "max": 100}}
    fly_home = [{"property": "position", "to": (0, -5), "duration": 0.5}]
    source, particles = emitter(
        world, {"position": (50, 20)}, position=spread, launch=launch, tweens=fly_home
    )
    world.emit(source, 200)
    x, velocity = particles.transform.position[:, 0], particles.motion.velocity
    assert 48 <= x.min() < 48.5 and 51.5 < x.max() <= 52
    assert np.hypot(*velocity.T) == pytest.approx(10) and velocity[:, 1].min() > 9.8
    particles.motion.velocity = (0, 0)
    world.step(0.5)
    assert (particles.transform.position == (50, 15)).all()


def test_a_moving_or_attached_emitter_emits_from_where_it_is():
    world = make_world()
    source, trail = emitter(world, {"velocity": (40, 0)}, rate=4)
    _, carried = emitter(world, {"parent": source, "position": (0, 3)}, rate=1)
    world.step(1)
    assert trail.transform.position[:, 0].tolist() == [10, 20, 30, 40]
    assert carried.transform.position.tolist() == [[40, 3]]


def test_emit_at_points_and_from_part_of_a_group():
    world = make_world()
    source, particles = emitter(world)
    world.emit(source, 2, at=[(1, 2), (np.nan, 0), (3, 4)])
    world.emit(source, 2, at=[])
    assert particles.transform.position.tolist() == [[1, 2], [1, 2], [3, 4], [3, 4]]
    torches = world.spawn_many("s", 2, position=[(1, 1), (2, 2)], emitter={"sprite": "s", "name": "smoke"})
    world.emit(torches, where=[1])
    assert world["smoke"].transform.position.tolist() == [[2, 2]]


def test_members_of_a_group_share_particles_and_keep_their_own_time():
    world = make_world()
    torches = world.spawn_many("s", 0, emitter={"sprite": "s", "rate": 1, "lifetime": 9})
    for x in (1, 2):
        world.step(0.5)
        torches.spawn(position=(x, 0))
    world.step(1.5)
    assert torches.get(es.Emitter).particles.transform.position[:, 0].tolist() == [1, 2, 1]


@pytest.mark.parametrize(("options", "keys"), [({"lifetime": 1}, {}), ({}, {"duration": 1})])
def test_it_stops_in_mid_step(options, keys):
    world = make_world()
    _, particles = emitter(world, options, rate=10, lifetime=9, **keys)
    world.step(2)
    world.step(2)
    assert len(particles) == 10


def test_switching_it_off_saves_nothing_up():
    world = make_world()
    source, particles = emitter(world, rate=10, lifetime=9)
    for emitting in (True, False, True):
        source.get(es.Emitter).emitting = emitting
        world.step(1)
    assert len(particles) == 20


def test_particles_outlive_the_emitter_and_then_their_group_goes():
    world = make_world()
    source, particles = emitter(world, bursts=[{"count": 3}])
    named, kept = emitter(world, name="kept")
    other, deleted = emitter(world, rate=10)
    source.despawn()
    named.despawn()
    deleted.delete()
    world.step(0.5)
    assert len(particles) == 3
    world.step(0.5)
    world.step()
    assert (particles.alive, kept.alive, world.entity_count) == (False, True, 1)
    with pytest.raises(es.UsageError, match="no group of particles"):
        world.emit(other)
    assert_sound(world)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"rate": -1}, "rate: "),
        ({"rate": 1e-9}, "rate: "),
        ({"rat": 1}, "rat: .*did you mean rate"),
        ({"sprite": "x"}, "sprite: unknown sprite"),
        ({"velocity": {"min": [1, 1], "max": [0, 0]}}, "velocity: "),
        ({"lifetime": np.inf}, "lifetime: "),
        ({"bursts": [{"time": 1}]}, r"bursts\[0\]: needs the key count"),
        ({"tweens": [{"property": "alpha", "to": 999}]}, r"tweens\[0\]\.to: "),
        ({"launch": {"speed": [1, 2]}}, r"launch\.speed: "),
        ({"parent": "taken"}, "parent: "),
        ({"name": "taken"}, "name: there is already"),
        ({"name": "own"}, "name: there is already"),
        ({"rate": 1e6, "lifetime": 1000}, ".*over the limit"),
    ],
)
def test_a_bad_emitter_spawns_nothing(keys, message):
    world = make_world()
    world.spawn(name="taken")
    before = world.state_hash()
    with pytest.raises(es.EcsSpritesError, match=rf"^emitter[.:]{message}"):
        world.spawn(name="own", position={"min": [0, 0], "max": [9, 9]}, emitter={"sprite": "s", **keys})
    assert world.state_hash() == before
