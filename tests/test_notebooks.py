"""What a notebook shows."""

import io

import numpy as np
from PIL import Image

import ecs_sprites as es
from tests.render.helper import RED, noise, solid, world_with


def test_a_world_shows_its_view_and_stays_as_it_was():
    world = world_with(art=noise(8, 8))
    world.spawn("art", position=(3, 2))
    digest, shown = world.state_hash(), np.array(Image.open(io.BytesIO(world._repr_png_())))
    assert shown.shape == (24, 32, 4) and np.array_equal(shown[2:10, 3:11], noise(8, 8))
    assert world.state_hash() == digest


def test_a_sprite_shows_its_frames_and_a_huge_one_its_first():
    reds = []
    for count in (1, 3, 256, 5000):
        sprite = es.load_sprite(solid(RED, 2 * count, 2), grid=(2, 2))
        reds.append(
            (np.array(Image.open(io.BytesIO(sprite._repr_png_())).convert("RGBA")) == RED).all(axis=2).sum()
        )
    assert 0 < reds[0] < reds[1] < reds[2] and reds[3] < 2 * reds[2]


def test_a_group_says_what_it_holds():
    world = world_with(art=noise(8, 8))
    group = world.spawn_many(["art", "dot", "dot"], 3, name="bats")
    assert repr(group).startswith("<Group 'bats': 3 members of 'dot', 'art', with ")
    assert "Transform" in repr(group) and "Text" not in repr(group)
    group[0].despawn()
    assert "2 members of 'dot', with" in repr(group)
    group.despawn()
    assert "0 members, with" in repr(group)
    group.delete()
    assert "members" not in repr(group)
