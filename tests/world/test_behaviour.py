"""Lifetimes, tweens, emitters and the hierarchy together, from a scene file."""

import pytest

import ecs_sprites as es
from tests.sprites import assert_sound, make_sprite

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
