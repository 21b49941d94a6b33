import math
import random

import numpy as np
import pytest

import ecs_sprites as es
from tests.sprites import CLIP, make_sprite

HIT, MUZZLE = (10, 2, 6, 3), (15, 4)


def boxed_world(**options):
    world = es.World()
    shapes = {"boxes": {"hit": {1: list(HIT)}}, "points": {"muzzle": {1: list(MUZZLE)}}}
    world.add_sprite(
        "s", make_sprite(size=(16, 8), actions={"clip": CLIP}, anchor="bottom", **shapes, **options)
    )
    return world


def by_hand(point, anchor, options):
    x, y = point[0] - anchor[0], point[1] - anchor[1]
    x, y = (
        x * options["scale"][0] * (1 - 2 * options["flip_x"]),
        y * options["scale"][1] * (1 - 2 * options["flip_y"]),
    )
    turn = math.radians(options["rotation"])
    x, y = x * math.cos(turn) - y * math.sin(turn), x * math.sin(turn) + y * math.cos(turn)
    return np.array(options["matrix"]) @ (x, y, 1) + options["position"]


@pytest.mark.parametrize("seed", range(20))
def test_boxes_and_points_follow_the_transform(seed):
    rng = random.Random(seed)
    given, anchor = rng.choice([(None, (8, 8)), ("right", (16, 4)), ((3, 1), (3, 1))])
    options = {
        "position": (rng.uniform(-50, 50), rng.uniform(-50, 50)),
        "scale": (rng.uniform(-2, 2), rng.uniform(0.5, 2)),
        "rotation": rng.choice([0, 90, rng.uniform(0, 360)]),
        "flip_x": rng.random() < 0.5,
        "flip_y": rng.random() < 0.5,
        "matrix": rng.choice([[[1, 0, 0], [0, 1, 0]], [[1, 0.5, 3], [-0.25, 2, -1]]]),
        "anchor": given,
    }
    world = boxed_world()
    lone, group = world.spawn("s", **options), world.spawn_many("s", 2, phase=[0, 0.5], **options)
    assert lone.box("hit") is lone.point("muzzle") is None
    world.step(0.1)
    x, y, width, height = HIT
    square = [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]
    corners = np.array([by_hand(corner, anchor, options) for corner in square])
    upright = [*corners.min(axis=0), *np.ptp(corners, axis=0)]
    for found, expected in (
        (lone.corners("hit"), corners),
        (lone.box("hit"), upright),
        (lone.point("muzzle"), by_hand(MUZZLE, anchor, options)),
        (group.box("hit"), [upright, [np.nan] * 4]),
    ):
        np.testing.assert_allclose(found, expected, atol=1e-3)


def test_the_body_does_not_change_with_the_frame():
    for options, expected in (({}, (-8, -8, 16, 8)), ({"body": [4, 2, 6, 6]}, (-4, -6, 6, 6))):
        world = boxed_world(**options)
        entity = world.spawn("s")
        world.step(0.1)
        assert entity.box() == expected


def test_with_no_body_declared_each_part_has_its_own_and_an_action_keeps_one():
    images = [np.full((height, 2, 4), 255, np.uint8) for height in (40, 8, 4, 6)]
    world = es.World()
    world.add_sprite("parts", es.load_sprite(images, actions={"ball": {"frames": [2, 3]}}))
    group = world.spawn_many("parts", 4, frame=[0, 1, 2, 3])
    assert group.box()[:, 3].tolist() == [40, 8, 4, 4]
    above = world.spawn("parts", frame=2, position=(0, -10))
    assert [bool(world.overlaps(above, member)) for member in group] == [True, False, False, False]


def test_an_unknown_box():
    with pytest.raises(es.UnknownNameError, match="did you mean hit"):
        boxed_world().spawn("s").box("hitt")


def test_an_auto_body_fits_what_is_not_transparent_in_any_frame():
    frames = np.zeros((3, 16, 20, 4), np.uint8)
    frames[0, 5:9, 3:7], frames[1, 7:14, 4:12, 3] = 255, 1
    world = es.World()
    assert world.add_sprite("s", es.load_sprite(list(frames), body="auto")).body == (3, 5, 9, 9)
    assert world.spawn("s", frame=2).box() == (-7, -3, 9, 9)
    small = np.full((2, 2, 4), 255, np.uint8)  # frames of other sizes share the anchor
    assert es.load_sprite([frames[2], small], body="auto", anchor="bottom").body == (9, 14, 2, 2)
    assert es.load_sprite(frames[2], body="auto").body is None
    with pytest.raises(es.EcsSpritesError, match="auto"):
        es.load_sprite(frames[0], body="atuo")
