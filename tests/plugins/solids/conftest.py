import pytest

import ecs_sprites as es
from tests.sprites import make_sprite


@pytest.fixture
def world():
    world = es.World()
    world.add_sprite("dot", make_sprite(1, (1, 1), anchor="top-left"))
    return world
