import numpy as np
import pytest

import ecs_sprites as es

BOX = {"shape": "rect", "size": 10}


def told(world):
    return [(each.kind, each.name, each.entity, each.other) for each in world.events]


@pytest.mark.parametrize("form", ["groups", "lists", "alone"])
def test_events_are_the_changes_in_a_slow_list_of_pairs(form):
    world, dice = es.World((80, 80), seed=1), np.random.default_rng(1)
    keys = {
        "position": {"min": (0, 0), "max": (80, 80)},
        "velocity": {"min": (-200, -200), "max": (200, 200)},
        "edges": "bounce",
        **BOX,
    }
    a, b, lone = world.spawn_many(None, 12, **keys), world.spawn_many(None, 9, **keys), world.spawn(**keys)
    sides = {"groups": (a, b), "lists": ([lone, a, lone], [b, b[0]]), "alone": (a,)}[form]
    world.watch(*sides, name="n")
    inside, total = set(), 0
    for _ in range(90):
        if dice.random() < 0.2:
            for group in (a, b):
                group.despawn([dice.integers(len(group))])
                group.spawn(1)
        world.step()
        first = [*a, *[lone] * (form == "lists")]
        now = {
            (x, y)
            for at, x in enumerate(first)
            for y in (first[at + 1 :] if form == "alone" else b)
            if max(abs(x.transform.position - y.transform.position)) < 10
        }
        expected = [
            (kind, "n", *x) for kind, xs in (("entered", now - inside), ("exited", inside - now)) for x in xs
        ]
        assert sorted(map(repr, told(world))) == sorted(map(repr, expected))
        assert a.events("entered", "n").tolist() == sorted({a.index(x) for x, _ in now - inside if x in a})
        inside, total = now, total + len(expected)
    assert total > 100


def test_a_handler_hears_once_of_an_entry_with_its_place_and_of_one_that_is_despawned_inside():
    world, heard = es.World(), []
    hero, door = world.spawn(position=(0, 0), velocity=(60, 0), **BOX), world.spawn(position=(20, 0))
    for _ in range(2):
        world.watch(hero, door, name="door", radius_b=2.5)
    for kind in ("entered", "exited"):
        world.on(kind, lambda event: heard.append((event.kind, event.position, event.other)), name="door")
    for _ in range(20):
        world.step()
    hero.despawn()
    for _ in range(2):
        world.step()
    assert heard == [("entered", (13, 0), door), ("exited", None, door)]


def test_unwatch_ends_only_that_name():
    world = es.World()
    a, b = world.spawn(**BOX), world.spawn(**BOX)
    world.watch(a, b, name="x")
    world.watch(b, a, name="y")
    world.unwatch("x")
    world.step()
    assert told(world) == [("entered", "y", b, a)]


def test_a_load_repeats_no_entry_and_keeps_what_a_patch_added(tmp_path):
    def make(patched):
        world = es.World()
        doors = [world.spawn(name=name, **BOX) for name in ["new door"] * patched + ["door"]]
        world.watch(world.spawn(name="hero", **BOX), doors, name="door")
        if patched:
            world.watch(world["door"], world["hero"], name="bell")
        return world

    old = make(False)
    old.step()
    old.save(tmp_path / "a")
    (same := es.load_world(tmp_path / "a")).step()
    assert not told(same)
    (new := make(True)).load(tmp_path / "a")
    new.step()
    assert {(name, other.name) for _, name, _, other in told(new)} == {("door", "new door"), ("bell", "hero")}


def test_a_mistake_is_refused_at_once():
    world = es.World()
    box, point = world.spawn(**BOX), world.spawn(position=(0, 0))
    for sides, keys in (((box, point), {}), ((box, "door"), {}), ((box, box), {"box_a": "no"})):
        with pytest.raises(es.EcsSpritesError):
            world.watch(*sides, **keys)
    world.step()
    assert not world.events


def test_triggers_that_come_and_go_in_play_leave_nothing_behind():
    world, twin = es.World(), es.World()
    for each in (world, twin):
        each.spawn(name="hero")
        each.step()
    for number in range(3):
        world.watch(world["hero"], name=f"door {number}", radius_a=1)
        assert world.state_hash() != twin.state_hash()
        world.unwatch()
    assert world.state_hash() == twin.state_hash()
