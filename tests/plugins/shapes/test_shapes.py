"""Shapes, against Pillow's."""

import random

import numpy as np
import pytest
from PIL import Image, ImageDraw

import ecs_sprites as es
from tests.render.helper import BLUE, RED, WHITE, difference, inked, pixel, world_with

FINE = 16


def by_pillow(size, shape, box, radius, width, outline):
    """Drawn large, and then averaged."""
    image = Image.new("RGB", (size[0] * FINE, size[1] * FINE))
    x, y, across, down = (each * FINE for each in box)
    edges, pen = (x, y, x + across - 1, y + down - 1), ImageDraw.Draw(image)
    colors = {"fill": "orange" if outline or not width else None, "outline": outline or "orange"}
    colors["width"] = (width or bool(outline)) * FINE
    if shape == "circle":
        pen.ellipse(edges, **colors)
    else:
        pen.rounded_rectangle(edges, radius * FINE, **colors)
    return image.reduce(FINE).convert("RGBA")


@pytest.mark.parametrize("seed", range(24))
def test_a_shape_is_pillows(seed, backend):
    dice, shape, radius = random.Random(seed), ("rect", "rect", "circle")[seed % 3], (seed % 3 == 1) * 5
    box = (dice.randrange(-4, 12), dice.randrange(-4, 12), dice.randrange(20, 28), dice.randrange(20, 28))
    width, outline = dice.choice([0, 0, 1, 3]), dice.choice([None, "skyblue"])
    world = es.World((40, 40), background="black")
    looks = {"corner_radius": radius, "line_width": width, "outline": outline or "transparent"}
    world.spawn(shape=shape, position=box[:2], size=box[2:], anchor="top-left", color="orange", **looks)
    wrong = difference(world.render(backend), by_pillow(world.size, shape, box, radius, width, outline))
    assert wrong.max() <= (40 if seed % 3 else 0) and wrong.mean() < 1.5
    solid, clear = (world.render_owners(least).index >= 0 for least in (250, 5))
    for y, x in dice.sample(list(np.ndindex(40, 40)), 100):
        assert solid[y, x] <= (world.pick((x + 0.5, y + 0.5), pixels=True) is not None) <= clear[y, x]


def test_the_filter_chooses_hard_or_soft_edges(backend):
    world = es.World((20, 20), background="black")
    shape = world.spawn(shape="circle", size=15, position=(10, 10), filter="nearest")
    assert np.unique(world.render_array(backend)).tolist() == [0, 255]
    shape.sprite_ref.shape, shape.sprite_ref.filter = "rect", "linear"
    assert np.abs(world.render_array(backend)[10, :5, 0] - np.array([0, 0, 128, 255, 255])).max() <= 2


def test_shapes_in_a_scene_have_boxes_and_are_saved(tmp_path, backend):
    (tmp_path / "s.toml").write_text(
        'window = { size = [40, 30], background = "black" }\n'
        '[[entities]]\nname = "both"\ncount = 2\nshape = ["line", "circle"]\nsize = [[20, 2], [8, 8]]\n'
        'position = [[3, 2], [30, 20]]\nrotation = [90, 0]\ncolor = "red"'
    )
    world = es.load_scene(tmp_path / "s.toml")
    assert world["both"].box().tolist() == [[2, 2, 2, 20], [26, 16, 8, 8]]
    assert inked(world, backend) == (2, 2, 32, 22) and not world.sprites
    world.save(tmp_path / "w.esw")
    again = es.load_world(tmp_path / "w.esw")
    assert again.render(backend) == world.render(backend) and again.state_hash() == world.state_hash()


def test_shapes_take_their_turn_among_sprites(backend):
    world = world_with()
    world.spawn(shape="rect", size=(12, 4), color="red", anchor="top-left")
    world.spawn("dot", position=(2, 0))
    world.spawn(shape="rect", size=(4, 4), position=(6, 2), color="blue")
    assert [pixel(world, backend, x, 1) for x in (1, 3, 5)] == [RED, WHITE, BLUE]


def test_a_line_starts_at_its_position_however_it_became_one(backend):
    world = world_with()
    group = world.spawn_many(None, 2, shape=["rect", "circle"], size=(8, 2), position=(-20, 5))
    group.spawn(1, shape={"choice": ["line"]}, position=(9, 5))
    assert inked(world, backend) == tuple(group[2].box()) == (9, 4, 8, 2)
    assert world.pick((16, 5)) == group[2] and world.pick((8, 5)) is None
    group[2].sprite_ref.shape = "rect"
    assert inked(world, backend) == tuple(group[2].box()) == (5, 4, 8, 2)


def test_a_shape_needs_a_size():
    with pytest.raises(es.InvalidValueError, match="needs a size"):
        es.World().spawn(shape="circle")
    with pytest.raises(es.UnknownNameError, match="unknown sprite"):
        es.World().draw_sprite(None, (0, 0), shape="circle")
