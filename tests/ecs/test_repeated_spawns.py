"""A spawn that is like an earlier one takes its checked values. It must give what checking afresh gives."""

import random
from dataclasses import dataclass

import numpy as np
import pytest

import ecs_sprites as es

OPTIONS = {
    "position": [(1, 2), (3.5, -4), [7, 7]],
    "rotation": [0, 45.5],
    "scale": [2, (1, 3)],
    "velocity": [(10, 0), (0, -3)],
    "edges": ["wrap", "bounce"],
    "color": ["red", (1, 2, 3, 4), (9, 9, 9)],
    "flip_x": [True, False],
    "layer": [3, "top"],
    "action": ["walk", "strike", 1],
    "lifetime": [0.3, 0.05, 1, float("inf")],
}


class Health(es.Component):
    points = es.Field(np.int32, default=3)


@dataclass
class Note:
    number: int


def new_world():
    world = es.World((32, 32))
    world.add_layer("top")
    actions = {"walk": {"frames": [0, 1], "fps": 7}, "strike": {"frames": [1, 2], "markers": {"hit": 0}}}
    for name in ("imp", "orc"):
        world.add_sprite(name, es.load_sprite([np.full((2, 2, 4), 255, np.uint8)] * 3, actions=actions))
    return world


@pytest.mark.parametrize("seed", range(5))
def test_random_spawns_match_those_checked_afresh(seed):
    rng, worlds = random.Random(seed), (new_world(), new_world())
    kinds = [rng.sample(sorted(OPTIONS), rng.randrange(4)) for _ in range(6)]
    snapshots = [world.snapshot() for world in worlds]
    for number in range(200):
        sprite, keys = (
            rng.choice(["imp", "orc"]),
            {key: rng.choice(OPTIONS[key]) for key in rng.choice(kinds)},
        )
        values = rng.choice([None, None, {}, {"points": number}, {"points": {"min": 0, "max": 9}}])
        for world, snapshot in zip(worlds, snapshots, strict=True):
            own = () if values is None else (Health(**values), Note(number))
            world.spawn(sprite, *own, name=str(number) if number % 9 == 0 else None, **keys)
            world.step(0.03)
            if number == 120:
                world.restore(snapshot)
        worlds[1]._store.spawn_cache.clear()
        assert [each.kind for each in worlds[0].events] == [each.kind for each in worlds[1].events]
    assert worlds[0]._store.spawn_cache and worlds[0].state_hash() == worlds[1].state_hash()


def test_a_repeated_spawn_is_still_checked(monkeypatch):
    world = new_world()
    world.spawn("imp", position=(0, 0), name="one")
    with pytest.raises(es.UsageError, match="already"):
        world.spawn("imp", position=(1, 1), name="one")
    with pytest.raises(es.InvalidValueError, match="position"):
        world.spawn("imp", position=(1, 2, 3))
    for _ in range(2):
        given = Health(points=4)
        entity = world.spawn("imp", given, lifetime=1)
        assert entity.get(Health) is given and given.points == 4
        entity.despawn()
    for wrong in ({"lifetime": -1}, {"lifetime": "1"}):
        with pytest.raises(es.InvalidValueError, match="lifetime"):
            world.spawn("imp", Health(points=4), **wrong)
    with pytest.raises(es.InvalidValueError, match="points"):
        world.spawn("imp", Health(points=0.5), lifetime=1)
    monkeypatch.setattr(es.limits, "entities", 1)
    with pytest.raises(es.LimitError):
        world.spawn("imp", position=(1, 1))
    assert world.entity_count == 1


def _for_members(rng, key, count):
    if key == "position" and rng.random() < 0.3:
        return {"min": (0, 0), "max": (9, 9)}
    if key in ("position", "velocity") and rng.random() < 0.5:
        return np.array([[rng.random(), rng.random()] for _ in range(count)]).reshape(-1, 2)
    return rng.choice(OPTIONS[key])


@pytest.mark.parametrize("seed", range(12))
def test_random_members_match_those_checked_afresh(seed):
    rng, worlds, repeats = random.Random(seed), (new_world(), new_world()), 0
    extra = [{}, {"alpha": 9}, {"rotation": {"min": 0, "max": 9}}, {"speed": 2}, {"static": True}, {}]
    for number, more in enumerate(extra):
        keys = {key: rng.choice(OPTIONS[key]) for key in rng.sample(sorted(OPTIONS), number % 4)}
        own = (
            rng.choice([Health, Health(points=7), Health(points={"min": 0, "max": 99})]) if number else Health
        )
        for world in worlds:
            world.spawn_many("imp", 3, own, name=str(number), **{"velocity": (1, 1), **keys, **more})
    kinds = [
        rng.sample(["position", "velocity", "color", "layer", "action"], rng.randrange(3)) for _ in range(3)
    ]
    for number in range(150):
        name, count = str(rng.randrange(len(extra))), rng.randrange(4)
        keys = {key: _for_members(rng, key, count) for key in rng.choice([*kinds, ["position"]])}
        for world in worlds:
            if number % 40 == 39:
                world[name].add(Health, points=number)
            assert len(world[name].spawn(count, **keys)) == count
            world.step(0.03)
        repeats += len(worlds[0]._store.spawn_cache)
        worlds[1]._store.spawn_cache.clear()
        assert [each.kind for each in worlds[0].events] == [each.kind for each in worlds[1].events]
    assert repeats and worlds[0].state_hash() == worlds[1].state_hash()


def test_repeated_members_are_still_checked(monkeypatch):
    group = new_world().spawn_many("imp", 0)
    group.spawn(2, position=np.zeros((2, 2)))
    with pytest.raises(es.InvalidValueError, match="position"):
        group.spawn(2, position=np.zeros((3, 2)))
    monkeypatch.setattr(es.limits, "entities", 3)
    with pytest.raises(es.LimitError):
        group.spawn(2, position=np.zeros((2, 2)))
    assert len(group) == 2
