"""A field that is unset stands for another value, and a tween starts from that."""

import numpy as np
import pytest

import ecs_sprites as es
from tests.sprites import make_sprite, make_world


def test_an_unset_size_starts_from_each_members_frame():
    world = make_world()
    world.add_sprite("big", make_sprite(size=(20, 10)))
    group = world.spawn_many(["s", "big", "s"], 3)
    group[2].sprite_ref.size = (8, 8)
    world.tween(group, "size", to=(40, 40), duration=1)
    assert group.sprite_ref.size.tolist() == [[4, 4], [20, 10], [8, 8]]
    world.step(0.5)
    assert group.sprite_ref.size.tolist() == [[22, 22], [30, 25], [24, 24]]


def test_a_delayed_tween_starts_from_what_is_drawn_when_it_begins():
    world = make_world()
    world.add_sprite("big", make_sprite(size=(20, 10)))
    entity = world.spawn("s", tweens=[{"property": "size", "by": [8, 8], "duration": 1, "delay": 1}])
    world.step(0.5)
    assert entity.sprite_ref.size is None
    entity.sprite_ref.sprite = "big"
    world.step(1)
    assert entity.sprite_ref.size == (24, 14)


@pytest.mark.parametrize(("keys", "half"), [({}, (0, 0, 2, 4)), ({"size": (12, 4)}, (0, 0, 6, 4))])
def test_an_unset_crop_starts_from_the_whole_picture(keys, half):
    world = make_world()
    entity = world.spawn("s", position=(20, 20), **keys)
    before = np.asarray(world.render(backend="software"))
    world.tween(entity, "crop", to=(0, 0, 0, 4), duration=1)
    assert (np.asarray(world.render(backend="software")) == before).all()
    world.step(0.5)
    assert entity.sprite_ref.crop == half


def test_a_text_starts_whole():
    world = make_world()
    cropped, typed = (world.spawn(text="[color=red]abcd[/color]ef", markup=True) for _ in range(2))
    width, height = cropped.get(es.Text).size
    world.tween(cropped, "crop", to=(0, 0, 0, height), duration=1)
    world.tween(typed, "reveal", to=0, duration=1)
    world.step(0.5)
    assert (cropped.sprite_ref.crop, typed.get(es.Text).reveal) == ((0, 0, width / 2, height), 3)


def test_unset_bounds_start_from_the_window():
    world = make_world()
    entity = world.spawn("s", edges="wrap")
    world.tween(entity, "bounds", to=(10, 10, 20, 20), duration=1)
    world.step(0.5)
    assert entity.motion.bounds == (5, 5, 60, 35)
