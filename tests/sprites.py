"""Small sprites and checks that the tests of the core share."""

import numpy as np

import ecs_sprites as es
from ecs_sprites.state.invariants import broken_invariants

CLIP = {"frames": [0, 1, 2, 3], "fps": 10}
ONCE = {**CLIP, "mode": "once"}


def make_sprite(frames=8, size=(4, 4), **options):
    """Solid frames, each of its own colour."""
    images = [np.full((size[1], size[0], 4), (n * 30 % 256, 99, 200, 255), np.uint8) for n in range(frames)]
    return es.load_sprite(images, **options)


def make_world(**actions):
    """A world with one sprite, "s"."""
    world = es.World((100, 50))
    world.add_sprite("s", make_sprite(actions=actions or {"clip": CLIP}))
    return world


def events(world):
    return [(e.kind, e.name or e.action, round(e.time, 9), e.count) for e in world.events]


def assert_sound(world):
    assert next(broken_invariants(world._store), None) is None
