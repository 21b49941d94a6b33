"""Shapes that are drawn once, and one-off draws that stay with an entity."""

import random

import numpy as np
import pytest
from PIL import Image, ImageDraw

import ecs_sprites as es
from ecs_sprites.render.pictures import system_for
from tests.render.helper import BLACK, RED, WHITE, difference, inked, packed_picture, pixel, world_with


@pytest.mark.parametrize("how", ["rows", "columns", "singly"])
def test_many_rects_are_pillows(how, backend):
    random = np.random.default_rng(3)
    rects, colors = random.integers(-5, 60, (300, 4)), random.integers(0, 256, (300, 3))
    rects[:, 2:] //= 4
    world, wanted = es.World((64, 48), background="black"), Image.new("RGBA", (64, 48), "black")
    before = world.state_hash()
    if how != "singly":
        world.draw_rect(rects if how == "rows" else tuple(rects.T), color=colors)
    for (x, y, width, height), color in zip(rects.tolist(), map(tuple, colors.tolist()), strict=True):
        if how == "singly":
            world.draw_rect((x, y, width, height), color=color)
        if min(width, height) > 0:
            ImageDraw.Draw(wanted).rectangle((x, y, x + width - 1, y + height - 1), color)
    assert difference(world.render(backend), wanted).max() == 0
    assert inked(world, backend) is None and world.state_hash() == before and not world.sprites


@pytest.mark.parametrize("wrap", [tuple, np.array, lambda each: [each]])
def test_a_one_off_shape_looks_as_its_entity_does(wrap, backend):
    drawn, spawned = world_with((60, 40)), world_with((60, 40))
    drawn.draw_sprite("dot", (1, 1), size=(3, 9), rotation=10)
    spawned.spawn("dot", position=(1, 1), size=(3, 9), rotation=10)
    drawn.draw_circle(wrap((20, 20)), 9, width=2, color="red", alpha=200)
    spawned.spawn(shape="circle", position=(20, 20), size=18, line_width=2, color="red", alpha=200)
    drawn.draw_line(wrap((5, 30)), wrap((45, 0)), width=3, corner_radius=2)
    spawned.spawn(shape="line", position=(5, 30), size=(50, 3), rotation=-36.8699, corner_radius=2)
    drawn.draw_rect(wrap((30, 20, 20, 10)), outline="blue", rotation=15)
    spawned.spawn(
        shape="rect", position=(30, 20), size=(20, 10), anchor="top-left", outline="blue", rotation=15
    )
    assert difference(drawn.render(backend), spawned.render(backend)).max() <= 4


@pytest.mark.parametrize("end", [(28, 4), (4, 20), (20, 20), (28, 13), (9, 22)])
def test_a_thin_line_has_no_gaps_and_keeps_to_pillows(end, backend):
    world, near = world_with(), Image.new("1", (32, 24))
    world.draw_line((4, 4), end)
    ImageDraw.Draw(near).line((4, 4, *end), 1, 4)
    ink = world.render_array(backend)[..., 0] > 0
    along = int(end[1] > end[0])
    assert ink.any(axis=along)[4 : end[along]].all() and (ink & ~np.array(near)).sum() <= 1


@pytest.mark.parametrize("fraction", [0, 0.5, 1])
def test_what_is_drawn_on_entities_stays_with_them_between_steps(fraction, backend):
    world = world_with((64, 48))
    world.display.interpolate = True
    hero = world.spawn("dot", position=(0, 4), velocity=(480, 0))
    orcs = world.spawn_many("dot", 2, position=[(0, 14), (0, 24)], velocity=[(240, 0), (0, 0)])

    def bars(world, dt):
        world.draw_rect((0, -2, 3, 1), on=hero, color="red")
        world.draw_rect((0, -2, np.array([1, 2]), 1), on=orcs, color="red")
        world.draw_text("l", (0, 30), on=hero, color="blue")

    world.add_system(bars, priority=10**6)  # before anything has moved
    world.step()
    system = system_for(world, backend)
    system.fraction = fraction
    system.pack()
    picture, x = packed_picture(system, BLACK), int(8 * fraction)
    assert np.argwhere((picture == WHITE).all(-1))[0].tolist() == [4, x]
    bars = [[2, x], [2, x + 1], [2, x + 2], [12, x // 2], [22, 0], [22, 1]]
    assert np.argwhere((picture == RED).all(-1)).tolist() == bars
    assert x <= np.argwhere(picture[30:, :, 2])[:, 1].min() <= x + 1


def test_entities_stand_for_points_and_boxes(backend):
    world = world_with()
    hero, orcs = world.spawn("dot", position=(2, 2)), world.spawn_many("dot", 2, position=[(20, 2), (2, 18)])
    world.draw_line(hero, orcs, width=2, color="red")
    assert pixel(world, backend, 12, 1) == RED
    world.draw_line(orcs, (2, 2), width=2, color="red")
    assert pixel(world, backend, 1, 12) == RED
    world.draw_rect(orcs, color="red")
    world.draw_rect(hero, color="red")
    assert not (world.render_array(backend) == WHITE).all(-1).any()
    world.draw_circle(orcs, np.array([1, 3]), color="red")
    assert pixel(world, backend, 0, 17) == RED
    world.draw_sprite("dot", orcs, color="red")
    assert pixel(world, backend, 21, 3) == RED


def test_what_is_on_an_entity_follows_it_to_another_table_and_goes_with_it(backend):
    world = world_with()
    gone, kept = world.spawn(position=(2, 2)), world.spawn(position=(9, 9))
    for each in (gone, kept):
        world.draw_rect((1, 1, 2, 2), on=each)
    gone.despawn()
    kept.add(es.Motion())
    assert inked(world, backend) == (10, 10, 2, 2)


def test_nothing_to_draw_is_no_mistake(backend):
    world = world_with()
    world.draw_rect([])
    world.draw_circle(np.zeros((0, 2)), 3)
    world.draw_line((3, 3), (3, 3))
    world.draw_rect((0, 0, 4, 4), on=world.spawn_many("dot", 0))
    world.draw_rect(np.array([(0, 0, np.nan, 4), (np.inf, 0, 4, 4)]))
    assert inked(world, backend) is None


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda w: w.draw_rect((1, 2, 3)), "rect: expected 4 numbers"),
        (lambda w: w.draw_rect((1, 2, 3, 4), width=-1), "width"),
        (lambda w: w.draw_rect((1, 2, 3, 4), size=3), "size: a rect"),
        (lambda w: w.draw_rect((1, 2, 3, 4), colour="red"), "did you mean"),
        (lambda w: w.draw_circle(np.zeros((3, 2)), np.ones(4)), "different lengths: 3 and 4"),
        (lambda w: w.draw_circle("here", 3), "center"),
        (lambda w: w.draw_line((0, 0), (1, 1), width=-2), "width"),
        (lambda w: w.draw_rect(np.ones((3, 4)), on=w.spawn_many("dot", 2)), "on: it has 2 members"),
        (lambda w: w.draw_rect((1, 2, 3, 4), on=(3, 4)), "on: expected an entity"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(es.EcsSpritesError, match=message):
        call(world_with())


@pytest.mark.parametrize("seed", range(4))
def test_single_draws_that_are_nearly_alike_each_keep_their_own_options(seed):
    """Arrays of one take the long way, which remembers nothing from call to call."""
    pictures = []
    for point in (tuple, np.array):
        dice, world, options, kind = random.Random(seed), world_with((120, 90)), {}, 0
        choices = {
            "color": ["red", (0, 255, 0), [0, 0, 255, 200], (255, 255, 0)],
            "alpha": [90, 255],
            "scale": [1, 2],
            "on": [world.spawn(position=(4, 3)), None],
        }
        for number in range(108):
            key, kind = dice.choice(list(choices)), dice.choice([kind] * 9 + [0, 1, 2, 3])
            options[key] = dice.choice(choices[key])
            options.pop(dice.choice([*choices, None, None]), None)
            x, y, width = number % 12 * 10, number // 12 * 10, dice.choice([0, 0, 0, 1])
            if kind == 0:
                world.draw_rect(point((x, y, 4, 3)), width=width, **options)
            elif kind == 1:
                world.draw_circle(point((x, y)), 3, width=width, **options)
            elif kind == 2:
                world.draw_sprite("dot", point((x, y)), **options)
            else:
                world.draw_text("a", point((x, y)), **options)
        pictures.append(world.render_array("software"))
    assert pictures[0][..., :3].any() and np.array_equal(*pictures)
