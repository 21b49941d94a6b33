"""The scene that format 1 wrote opens whole, in every later version."""

import warnings

import pytest

import ecs_sprites as es
from tests.scene.helper import FIXTURE, Health


@pytest.fixture
def world():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        return es.load_scene(FIXTURE / "scene.toml", [Health])


def test_its_settings(world):
    assert (world.size, world.title, world.background) == ((64, 48), "Format 1", (0x20, 0x24, 0x3A, 255))
    assert (world.step_rate, world.time_scale) == (50, 0.5)
    display, camera = world.display, world.camera
    assert (display.scaling, display.scale, display.interpolate, display.cursor) == (
        "integer",
        4,
        True,
        "guard",
    )
    assert (camera.target, camera.zoom, camera.smoothing, camera.snap) == (world["hero"], 2, 0.25, True)
    assert (camera.position, camera.dead_zone, camera.bounds) == ((32, 24), (8, 8), (0, 0, 128, 96))
    assert dict(world.input.bindings) == {"jump": ("space", "mouse_left"), "left": ("a",)}
    assert [(each.order, each.y_sort, each.parallax, each.screen) for each in world.layers.values()] == [
        (-1, False, (0.5, 1), False),
        (1, True, (1, 1), False),
        (2, False, (1, 1), True),
    ]


def test_its_entities(world):
    assert sorted(world) == ["crowd", "ghost", "hero", "posts", "score", "sparks", "torch"]
    hero, ghost, crowd = world["hero"], world["ghost"].sprite_ref, world["crowd"]
    assert (hero.get(Health).points, hero.get(Health).armour, tuple(hero.transform.scale)) == (5, 3, (2, 2))
    assert tuple(world["torch"].transform.position) == (36, 20)
    assert (ghost.frame, tuple(ghost.color), tuple(ghost.flash)) == (2, (255, 215, 0, 200), (255, 0, 0, 64))
    assert (ghost.flip_x, ghost.flip_y, ghost.layer, ghost.anchor) == (True, True, 7, (1, 2))
    assert (ghost.blend, ghost.cutoff, ghost.filter, tuple(ghost.crop)) == (
        "cutout",
        100,
        "linear",
        (0, 0, 4, 8),
    )
    assert (len(crowd), set(crowd.motion.spin), set(crowd.animator.action)) == (
        20,
        {-45, 45},
        {"idle", "sway"},
    )
    assert world["posts"].transform.position.tolist() == [[8, 40], [56, 40]]
    score = world["score"].get(es.Text)
    assert (score.text, score.font, score.align) == ("0123", "digits", "right")


def test_what_it_does(world):
    world.step(1)
    assert [(e.kind, e.time) for e in world.events if e.entity == world["hero"]] == [
        ("marker", 0.05),
        ("finished", 0.2),
        ("looped", 0.45),
    ]
    assert (world["ghost"].transform.rotation, world["torch"].animator.action) == (60, "walk")
    assert len(world["sparks"]) == 5
    world.step(3)
    assert "ghost" not in world
    assert len(world.render(backend="software").getcolors(10_000)) > 3
