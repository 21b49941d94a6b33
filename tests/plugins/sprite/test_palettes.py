"""Palette swaps, against Pillow's palettes."""

import numpy as np
import pytest
from PIL import Image

import ecs_sprites as es
from tests.render.helper import BLUE, GREEN, RED, WHITE, difference, pixel, solid, world_with


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("filter", ["nearest", "linear", "smooth"])
def test_a_swap_looks_as_art_with_that_palette_does(seed, filter, backend):
    random = np.random.default_rng(seed)
    indices, alphas = random.integers(0, 9, (12, 14), np.uint8), random.choice([0, 99, 255], (12, 14))
    old = random.integers(0, 256, (9, 3), np.uint8)
    new = old[[1, 0, 3, 4, 2, 5, 6, 7, 8]]  # a swapped colour is not swapped again

    def art(colors):
        image = Image.fromarray(indices)
        image.putpalette(colors.tobytes())
        return np.dstack([image.convert("RGB"), alphas.astype(np.uint8)])

    worlds = [world_with(old=art(old), new=art(new)) for _ in range(2)]
    worlds[0].add_palette("new", {tuple(a): tuple(b) for a, b in zip(old[:6], new, strict=False)})
    looks = {"position": [(0, 0), (15, 0), (0, 13)], "scale": np.array([1, 1, 0.3]), "filter": filter}
    worlds[0].spawn_many("old", 3, palette=["new", None, "new"], **looks)
    worlds[1].spawn_many(["new", "old", "new"], 3, **looks)
    assert difference(*(world.render(backend) for world in worlds)).max() == 0


def test_a_palette_can_be_changed_and_read(backend):
    world = world_with(other=solid(WHITE, 2))
    world.add_palette("fire", {"white": "red"})
    world.add_palette("ghost", {"#fff": "#0000ff80"})
    dot, group = world.spawn("dot", palette="fire"), world.spawn_many("dot", 2, position=(9, 9))
    assert pixel(world, backend, 3, 3) == RED and dot.sprite_ref.palette == "fire"
    dot.sprite_ref.palette = "ghost"
    assert pixel(world, backend, 3, 3) == (0, 0, 128, 255)
    dot.sprite_ref.sprite, dot.sprite_ref.palette = "other", None
    assert pixel(world, backend, 1, 1) == WHITE and dot.sprite_ref.palette is None
    group[1].sprite_ref.palette = "fire"
    assert pixel(world, backend, 9, 9) == RED and group.sprite_ref.palette.tolist() == [None, "fire"]
    world.draw_sprite("dot", (20, 0), palette="fire")
    assert pixel(world, backend, 20, 0) == RED


def test_a_canvas_in_a_palette_shows_its_paint(backend):
    world = world_with()
    world.add_palette("cold", {"red": "blue"})
    canvas = world.add_canvas("slate", (4, 4), anchor="top-left", color=GREEN)
    world.spawn_many("slate", 2, position=[(0, 0), (4, 0)], palette=["cold", None])
    assert pixel(world, backend, 0, 0) == GREEN
    canvas.fill("red")
    assert [pixel(world, backend, x, 0) for x in (0, 4)] == [BLUE, RED]


def test_palettes_come_from_scenes_and_are_saved(tmp_path):
    Image.fromarray(solid(RED)).save(tmp_path / "a.png")
    scene = 'sprites.a.source = "a.png"\npalettes.cold."#ff0000" = "blue"\n'
    scene += 'entities = [{ sprite = "a", count = 2, position = [[2, 2], [6, 2]], palette = ["cold", ""] }]'
    (tmp_path / "s.toml").write_text(scene)
    world = es.load_scene(tmp_path / "s.toml")
    world.save(tmp_path / "w.esw")
    again = es.load_world(tmp_path / "w.esw")
    assert [pixel(again, "software", x, 0) for x in (0, 4)] == [BLUE, RED]
    assert again.state_hash() == world.state_hash()
    (tmp_path / "s.toml").write_text(scene.replace('["cold", ""]', '"cod"'))
    with pytest.raises(es.SceneError, match=r"s\.toml:3.*did you mean"):
        es.load_scene(tmp_path / "s.toml")


def test_bad_palettes_are_refused_and_unused_ones_leave_the_hash_alone():
    world = world_with()
    before = world.state_hash()
    world.add_palette("ice", {"red": "blue"})
    assert world.state_hash() == before
    for name, colors, message in [
        ("ice", {}, "already"),
        ("a", {"rde": "blue"}, "unknown colour"),
        ("a", {"red": "blue", "#f00": "green"}, "twice"),
        ("a", ["red"], "expected a dict"),
    ]:
        with pytest.raises(es.EcsSpritesError, match=message):
            world.add_palette(name, colors)
    for wrong in ("ise", 3, {"min": "ice", "max": "ice"}):
        with pytest.raises(es.EcsSpritesError, match="palette"):
            world.spawn("dot", palette=wrong)
