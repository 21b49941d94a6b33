import multiprocessing
import random
import threading

import esper
import pytest

import ecs_sprites as es
from tests.sprites import assert_sound, events, make_sprite, make_world
from tests.state.game import Brain, Health, build, final_hash, setup


def play(world, steps):
    trace = []
    for dt in steps:
        world.step(dt)
        trace.append((world.state_hash(), events(world)))
    return trace


@pytest.mark.parametrize("seed", range(8))
def test_restore_and_replay_equals_the_first_run(seed):
    rng, world = random.Random(seed), setup(build(seed))
    steps = [rng.choice([0, 1 / 60, 0.05, 0.33]) for _ in range(30)]
    play(world, steps[: seed * 2])
    world["hero"].animator.play("hurt", "walk")  # leaves events waiting for the next step
    snapshot, before = world.snapshot(), (world.state_hash(), events(world))
    first = play(world, steps)
    for target in (world, world, setup(build(99))):
        target.restore(snapshot)
        assert (target.state_hash(), events(target)) == before
        assert play(target, steps) == first
        assert_sound(target)


def test_handles_stay_right_across_a_restore():
    world = build()
    hero, crowd = world["hero"], world["crowd"]
    member, transform, id = crowd[3], hero.transform, hero.id
    place, snapshot = member.transform.position, world.snapshot()
    later, later_group = world.spawn("s"), world.spawn_many("s", 2)
    future = world.snapshot()
    hero.despawn()
    crowd.delete()
    world.restore(snapshot)
    replacement, _ = world.spawn("s"), world.spawn_many("s", 2)
    assert (transform.position, member.transform.position, len(crowd), hero.id) == ((9, 9), place, 30, id)
    assert (later.alive, later_group.alive, later == replacement) == (False, False, False)
    with world.activate():
        esper.component_for_entity(id, es.Transform).position = (1, 1)
    assert transform.position == (1, 1)
    world.restore(future)
    assert (later.alive, len(later_group), replacement.alive) == (True, 2, False)


@pytest.mark.parametrize(
    "change",
    [
        lambda world: world["crowd"].get(Health).points.__setitem__(29, 9),
        lambda world: world["hero"].get(Brain).notes.append(1),
        lambda world: world["hero"].animator.enqueue("run"),
        lambda world: world["hero"].animator.set(fast=True),
        lambda world: world["crowd"][0].despawn(),
        lambda world: world.random.random(),
        lambda world: world.step(1e-6),
        lambda world: setattr(world, "time_scale", 2),
        lambda world: setattr(world.camera, "zoom", 2),
    ],
)
def test_each_kind_of_state_is_hashed_and_restored(change):
    world = build()
    snapshot, before = world.snapshot(), world.state_hash()
    change(world)
    assert world.state_hash() != before
    world.restore(snapshot)
    assert world.state_hash() == before


def test_looking_does_not_change_the_hash():
    world = build()
    before, crowd = world.state_hash(), world["crowd"]
    looked = crowd.transform.scale, crowd.sprite_ref.color, crowd[4].id, crowd.animator.progress, crowd.box()
    assert looked and world.state_hash() == before


def test_worker_processes_get_the_same_results():
    with multiprocessing.get_context("spawn").Pool(2) as pool:
        hashes = pool.map(final_hash, range(3))
    assert hashes == [final_hash(seed) for seed in range(3)] and len(set(hashes)) == 3


def test_a_component_that_cannot_be_copied_is_named():
    world = make_world()
    world.spawn("s", Brain(threading.Lock()))
    with pytest.raises(es.SaveError, match="Brain"):
        world.snapshot()


def test_a_snapshot_of_other_sprites_is_refused_and_later_sprites_stay():
    world = make_world()
    snapshot = world.snapshot()
    with pytest.raises(es.SaveError, match="sprite 's'"):
        build().restore(snapshot)
    world.add_sprite("t", make_sprite())
    world.restore(snapshot)
    assert world.spawn("t").alive
