import numpy as np
import pytest

import ecs_sprites as es
from tests.sprites import make_world


def holed(rng):
    art = np.full((7, 10, 4), 255, np.uint8)
    art[..., 3] *= rng.random((7, 10)) < 0.6
    return art


@pytest.mark.parametrize("seed", range(6))
def test_it_finds_what_the_picture_shows(seed):
    rng, world = np.random.default_rng(seed), es.World((48, 32))
    world.add_sprite("s", es.load_sprite([holed(rng) for _ in range(3)], anchor=(2, 3)))
    world.add_layer("far", order=0, parallax=0.5)
    world.add_layer("mid", y_sort=True)
    world.add_layer("hud", screen=True)
    world.camera.set(position=(27.3, 18.1), zoom=1.3, rotation=17 * (seed % 2), snap=seed == 4)
    spread = {
        "position": {"min": [0, 0], "max": [48, 32]},
        "layer": {"choice": [-1, 0, 1, 1, 1, 2]},
        "frame": {"min": 0, "max": 2},
        "rotation": {"choice": [0, 90, 33]},
        "scale": {"min": [0.6, 0.6], "max": [2, 2]},
        "flip_x": {"choice": [False, True]},
        "visible": {"choice": [False, True, True, True]},
        "anchor": {"choice": [None, "bottom-right", [1, 1]]},
        "crop": {"choice": [None, None, [1, 1, 5, 4]]},
    }
    entities = []
    for _ in range(3):
        entities += [*world.spawn_many("s", 8, **spread), *(world.spawn("s", **spread) for _ in range(4))]
    for number, entity in enumerate(entities):
        entity.sprite_ref.color = (number + 1, 0, 0)
    shown = np.asarray(world.render("software"))[..., 0]
    wrong = 0
    for x, y in rng.integers(0, (48, 32), (150, 2)).tolist():
        found = world.pick(world.camera.screen_to_world((x + 0.492, y + 0.492)), pixels=True)
        wrong += found != (entities[shown[y, x] - 1] if shown[y, x] else None)
    assert wrong <= 2  # drawing rounds corners to 64ths of a pixel, which can move an edge past a point
    assert len(np.unique(shown)) > 15


def test_the_rectangle_the_pixels_and_the_edges():
    world, art = make_world(), np.zeros((4, 4, 4), np.uint8)
    art[:, :2] = 255
    world.add_sprite("half", es.load_sprite([art]))
    back, front = world.spawn("s", position=(10, 10)), world.spawn("half", position=(10, 10), flip_x=True)
    assert [world.pick((x, 8)) for x in (7.9, 8, 11.9, 12)] == [None, front, front, None]
    assert [world.pick((x, 8), pixels=True) for x in (9.9, 10)] == [back, front]
    assert world.pick((10, 10), among=back) == back and world.pick((10, 10), among=[]) is None
    front.sprite_ref.alpha = 0
    assert world.pick((10, 10)) == back


def test_a_nan_position_is_skipped():
    world = make_world()
    world.add_layer("actors", y_sort=True)
    group = world.spawn_many("s", 4, layer="actors", position=[(9, 11), (9, np.nan), (9, 11), (9, 10)])
    assert world.pick((9, 10)) == group[2]
    assert np.array(world.overlaps(group)).tolist() == [[0, 0, 2], [2, 3, 3]]
    assert world.pick((np.nan, 10)) is None


def test_text_is_picked_by_its_rectangle():
    world = make_world()
    button = world.spawn(text="PLAY", position=(50, 10), align="right", scale=2)
    width, height = button.get(es.Text).size
    corners = [(49, 10), (50 - 2 * width, 9 + 2 * height), (50, 10), (49 - 2 * width, 10), (49, 9)]
    assert [world.pick(point) for point in corners] == [button, button, None, None, None]


@pytest.mark.parametrize("point", [3, [(1, 2), (3, 4)], "here"])
def test_a_bad_point_is_refused(point):
    with pytest.raises(es.InvalidValueError, match=r"^point: "):
        make_world().pick(point)
