"""Lifetimes, tweens, emitters and the hierarchy together, from a scene file."""

import random
from contextlib import suppress

import pytest

import ecs_sprites as es
from tests.sprites import assert_sound, make_sprite, make_world

SCENE = """
[sprites.s]
source = "s.png"
grid = [4, 4]
actions.clip = { frames = "0-1", fps = 10 }
points.tip = { "0" = [4, 0] }

[[entities]]
name = "ship"
sprite = "s"
lifetime = 1.5
tweens = [
    { property = "position", to = [90, 40], duration = 1, easing = "bounce_out" },
    { property = "position", by = [0, 3], duration = 0.2, mode = "pingpong" },
    { property = "color", to = "red", delay = 0.6 },
]

[[entities]]
name = "jets"
count = 2
parent = "ship"
socket = "tip"
position = [[0, 1], [0, -1]]
[entities.emitter]
name = "smoke"
sprite = "s"
rate = 45
prewarm = true
lifetime = { min = 0.2, max = 0.6 }
launch = { speed = { min = 5, max = 9 } }
tweens = [{ property = "alpha", to = 0 }, { property = "scale", by = { min = 0, max = 2 } }]
"""


@pytest.fixture
def world(tmp_path):
    make_sprite(size=(8, 4)).image().save(tmp_path / "s.png")
    (tmp_path / "scene.toml").write_text(SCENE, encoding="utf-8")
    return es.load_scene(tmp_path / "scene.toml")


def play(world):
    world["jets"].spawn(1)
    hashes = []
    for _ in range(50):
        world.step(1 / 24)
        hashes.append(world.state_hash())
    assert_sound(world)
    return hashes


def test_a_scene_is_lively_with_no_code(world):
    assert len(world["smoke"]) > 20
    world.step(1.2)
    assert world["ship"].transform.position == (90, 40)
    assert world["jets"].transform.position.tolist() == [[92, 39], [92, 37]]
    world.step(0.3)
    assert len(world["jets"]) == 0 < len(world["smoke"])
    world.step(0.6)
    assert world.entity_count == 0


def test_it_replays_after_a_restore_and_from_a_saved_world(world, tmp_path):
    for _ in range(14):
        world.step()
    snapshot = world.snapshot()
    world.save(tmp_path / "world.save")
    expected = play(world)
    assert len(set(expected)) == 50 and world.entity_count == 0
    for _ in range(2):
        world.restore(snapshot)
        assert play(world) == expected
    assert play(es.load_world(tmp_path / "world.save")) == expected


def test_text_can_be_a_particle_and_fade():
    world = make_world()
    source = world.spawn(emitter={"text": "+1", "tweens": [{"property": "alpha", "to": 55}]})
    world.emit(source, at=(20, 20))
    world.step(0.5)
    assert world.pick((22, 22)).sprite_ref.alpha == 155


def meddle(world, rng):
    """One random call. What it does depends only on the world's state and on `rng`."""
    blocks = [block for (block,) in world.query(es.Entity) if len(block)]
    everyone = sorted((each for block in blocks for each in block), key=lambda each: each._uid)
    one, other = (rng.choice(everyone) if everyone else world.spawn("s") for _ in range(2))
    name, goal = rng.choice([("position", (3, 4)), ("alpha", 9), ("scale", {"min": 1, "max": 2})])
    keys = {rng.choice(["to", "by"]): goal, "duration": 0.3, "delay": rng.choice([0, 0.1])}
    tweens = [{"property": name, "mode": rng.choice(["once", "pingpong"]), **keys}]
    choices = {
        "parent": other,
        "lifetime": {"min": 0.1, "max": 2},
        "tweens": tweens,
        "emitter": {"sprite": "s", "rate": 9, "lifetime": 0.3, "prewarm": True, "tweens": tweens},
        "velocity": (-40, 5),
        "edges": "despawn",
        "spin": 9,
    }
    options = {key: value for key, value in choices.items() if rng.random() < 0.4}
    calls = [
        lambda: world.spawn("s", position=(9, 9), **options),
        lambda: world.spawn_many("s", 2, position=(9, 9), **options),
        lambda: one.group is None or one.group.spawn(1),
        lambda: one.group is None or one.group.delete(),
        lambda: world.attach(one, other),
        lambda: world.detach(one),
        lambda: world.tween(one, name, **keys),
        lambda: one.add(es.Lifetime(1)),
        lambda: one.add(es.Emitter(choices["emitter"])),
        lambda: one.has(es.Emitter) and world.emit(one, 2),
        one.despawn,
        lambda: world.step(rng.choice([0, 1 / 60, 0.25])),
        world.step,
    ]
    with suppress(es.UsageError, es.DeadEntityError):  # a cycle, or a parent or particles that have gone
        rng.choice(calls)()


@pytest.mark.parametrize("seed", range(8))
def test_any_mix_stays_sound_and_replays_from_any_moment(seed, tmp_path):
    def play_on(world, seed):
        rng = random.Random(seed)
        for _ in range(80):
            meddle(world, rng)
        assert_sound(world)
        for (attachment,) in world.query(es.Attachment):
            assert all(parent is None or parent.alive for parent in attachment.parent)
        return world.state_hash()

    world = make_world()
    play_on(world, -seed - 1)
    snapshot = world.snapshot()
    world.save(tmp_path / "world.save")
    expected = play_on(world, seed)
    world.restore(snapshot)
    assert play_on(world, seed) == expected == play_on(es.load_world(tmp_path / "world.save"), seed)
