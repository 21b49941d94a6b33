import numpy as np

import ecs_sprites as es


def test_facing_is_also_a_vector_of_length_one():
    world, art = es.World(), np.full((8, 32, 4), 255, np.uint8)
    keys = {"grid": 8, "actions": {"idle": {"frames": "0-3"}}}
    world.add_sprite("orc", es.load_sprite(art, directions=["down", "right", "up", "up_right"], **keys))
    orcs = world.spawn_many("orc", 3)
    orcs.animator.face([(-5, 1), (0, 9), (-3, -3)])
    assert np.allclose(orcs.animator.facing_vector, [(-1, 0), (0, 1), (-(0.5**0.5), -(0.5**0.5))])
    assert orcs[0].animator.facing_vector * 2 == (-2, 0)
