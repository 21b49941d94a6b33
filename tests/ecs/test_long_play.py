"""Nothing piles up in a game that goes on and on."""

import gc
import random
import sys
import tracemalloc

import pytest

import ecs_sprites as es
from tests.sprites import CLIP, assert_sound, make_world

CLEAR_CACHES = getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache
ACTIONS = dict.fromkeys("abcdefgh", CLIP)


def new_names(world, n):
    world.spawn("s", name=f"one {n}", lifetime=0.05)
    world.spawn_many("s", 2, name=f"many {n}").delete()


def new_sequences(world, n):
    world["hero"].animator.play(*random.Random(n).choices("abcdefgh", k=6))


def new_timers(world, n):
    world.after(0.05, f"soon {n}")
    world.every(99, f"with it {n}", target=world.spawn(lifetime=0.05))
    world.after(99, f"never {n}")
    world.cancel_timers(f"never {n}")


def new_texts(world, n):
    world["hero"].get(es.Text).text = f"score {n}"


def new_tweens(world, n):
    world.tween(world.spawn(lifetime=0.05), "rotation", to=n, duration=99)


def rollbacks(world, n):
    world.spawn(lifetime=0.05)
    snapshot = world.snapshot()
    world.spawn()
    world.restore(snapshot)


@pytest.mark.parametrize("play", [new_names, new_sequences, new_timers, new_texts, new_tweens, rollbacks])
def test_memory_and_saves_stay_as_they_were(play, tmp_path):
    def least_over(first):
        """Unused things are dropped in batches, so the least of some samples is what counts."""
        samples = []
        for n in range(first, first + 300):
            play(world, n)
            world.step()
            if n % 60 == 0 and tracemalloc.is_tracing():
                gc.collect()
                CLEAR_CACHES()
                samples.append(tracemalloc.get_traced_memory()[0])
        return min(samples, default=0)

    def saved():
        world.save(tmp_path / "w")
        return (tmp_path / "w").stat().st_size

    world = make_world(**ACTIONS)
    world.spawn("s", name="hero", text="")
    least_over(0)
    size = saved()
    gc.freeze()  # which makes each collection quick
    tracemalloc.start()
    try:
        early, late = least_over(300), least_over(600)
    finally:
        tracemalloc.stop()
        gc.unfreeze()
    assert late - early < 25_000 and saved() - size < 1200


def test_queues_play_and_hash_the_same_whenever_they_are_pruned():
    worlds = make_world(**ACTIONS), make_world(**ACTIONS)
    for world in worlds:
        group = world.spawn_many("s", 3, name="all")
        for n in range(60 if world is worlds[0] else 0):
            group.animator.play("a", *random.Random(n).choices("abcdefgh", k=6))
        group.animator.play("a", "b", "c", where=[0])
        group.animator.play("a", "c", where=[1])
        group.animator.play("a", where=[2])
        before = world.state_hash()
        world.step(0)
        assert group.animator.queue.tolist() == [("b", "c"), ("c",), ()] and world.state_hash() == before
        assert_sound(world)
    assert worlds[0].state_hash() == worlds[1].state_hash()
    worlds[0]["all"].animator.play("a", "b", where=[1])
    assert worlds[0].state_hash() != worlds[1].state_hash()


def test_handles_keep_their_meaning_through_many_rollbacks():
    world = es.World()
    world.enable_events("expired")
    kept, undone, brief, heard = [], [], [], []
    for n in range(200):
        (kept if n % 10 == 0 else brief).append(world.spawn(lifetime=None if n % 10 == 0 else 0.01))
        world.step()
        snapshot = world.snapshot()
        undone.append(world.spawn())
        world.restore(snapshot)
        if n == 5:
            old = snapshot
            world.add_system(lambda world, dt: heard.extend(event.entity for event in world.events))
    assert all(each.alive for each in kept) and not any(each.alive for each in undone + brief)
    assert heard == brief[4:-1] and len(world._store.generations) < 100
    world.restore(old)
    assert [each for each in kept + undone + brief if each.alive] == kept[:1]
