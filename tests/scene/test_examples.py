"""The scenes that need no code."""

import numpy as np
import pytest

import ecs_sprites as es
from tests.scene.helper import ROOT

pytestmark = pytest.mark.filterwarnings("error")


def test_the_showcase_keeps_its_blows_in_step_and_does_not_grow():
    world = es.load_scene(ROOT / "scenes" / "showcase.toml")
    first = world.entity_count
    world.step(0.5)
    for _ in range(60):
        world.step(1)
    assert abs(world.entity_count - first) < 40
    hits, deaths = [], []
    for _ in range(240):
        world.step()
        hits += [e.time for e in world.events if e.name == "hit"]
        deaths += [e.time for e in world.events if (e.kind, e.action) == ("finished", "march")]
    assert hits == [62, 64] and deaths == pytest.approx([62.05, 64.05])


def test_the_showcase_fills_its_view_as_the_camera_sways():
    world = es.load_scene(ROOT / "scenes" / "showcase.toml")
    assert world.lighting.layers  # so the background is not lit, and would show as it is
    world.background = "#00ff00"
    for _ in range(4):
        assert not (np.array(world.render(backend="software")) == (0, 255, 0, 255)).all(axis=-1).any()
        world.step(3)


def test_the_showcase_at_night_is_darker_but_for_the_fire_and_the_title(backend):
    dusk, night = (es.load_scene(ROOT / "scenes/showcase.toml") for _ in range(2))
    dusk.lighting.ambient = "white"
    for (light,) in dusk.query(es.Light):
        light.radius = 0
    x, y = map(int, night.camera.world_to_screen(night["firelight"].transform.position))
    before, after = (each.render_array(backend)[..., :3] for each in (dusk, night))
    assert after[90:130, :150].mean() < before[90:130, :150].mean() * 0.5
    assert after[y : y + 25, x - 20 : x + 20].mean() > before[y : y + 25, x - 20 : x + 20].mean()
    assert after[9:35, 16:170].max() == 255


def test_the_swarm_is_100_000_sprites_that_move_wrap_and_loop():
    world = es.load_scene(ROOT / "scenes" / "swarm.toml")
    groups = [world[name] for name in world]
    assert world.size == (1280, 720) and world.entity_count == sum(map(len, groups)) == 100_000
    before = [(group.transform.position.copy(), group.sprite_ref.frame.copy()) for group in groups]
    world.step(1)
    for group, (position, frame) in zip(groups, before, strict=True):
        after = group.transform.position
        assert (after != position).any(axis=1).all() and (after >= 0).all() and (after <= world.size).all()
        assert set(frame) == set(range(8)) and (group.sprite_ref.frame == (frame + 12) % 8).all()
