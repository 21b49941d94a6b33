import math

import numpy as np
import pytest

import ecs_sprites as es


@pytest.fixture
def world():
    world = es.World((100, 50))
    world.spawn(name="hero", position=(300, 200))
    return world


def test_it_starts_with_the_origin_at_the_top_left(world):
    assert world.camera.visible == (0, 0, 100, 50)
    assert world.camera.screen_to_world((7, 9)) == (7, 9)


def test_screen_to_world_and_back_for_points_and_arrays(world):
    world.camera.set(position=(10, 20), zoom=2, rotation=90)
    assert world.camera.screen_to_world((60, 25)) == (10, 25)
    world.camera.rotation = 33.3
    points = world.random.uniform(-99, 99, (5, 3, 2))
    assert np.allclose(world.camera.screen_to_world(world.camera.world_to_screen(points)), points)


def test_it_follows_in_the_same_step_and_stops_when_the_entity_goes(world):
    hero = world["hero"]
    world.camera.follow("hero")
    assert (world.camera.position, world.camera.target) == ((300, 200), hero)
    hero.motion.velocity = (60, 0)
    world.step(0.5)
    assert world.camera.position == (330, 200)
    hero.transform.position = (math.nan, 0)
    world.step()
    hero.despawn()
    world.step()
    assert (world.camera.position, world.camera.target) == ((330, 200), None)


@pytest.mark.parametrize("steps", [1, 6, 60])
def test_smoothing_does_not_depend_on_the_step_rate(world, steps):
    world.camera.set(position=(200, 200), follow="hero", smoothing=0.5)
    for _ in range(steps):
        world.step(0.5 / steps)
    assert world.camera.position == pytest.approx((300 - 100 / math.e, 200))


def test_the_dead_zone(world):
    world.camera.follow("hero", dead_zone=(20, 10))
    assert world.camera.position == (300, 200)
    for place, expected in (((310, 195), (300, 200)), ((314, 190), (304, 195)), ((300, 200), (304, 195))):
        world["hero"].transform.position = place
        world.step()
        assert world.camera.position == expected


def test_bounds_hold_the_view_at_any_zoom_and_centre_a_small_level(world):
    camera = world.camera
    camera.follow("hero", bounds=(0, 0, 200, 100))
    assert camera.visible == (100, 50, 100, 50)
    camera.zoom = 2
    assert camera.visible == (150, 75, 50, 25)
    camera.set(zoom=1, rotation=90)
    assert camera.visible == (150, 0, 50, 100)
    camera.zoom = 0.1
    assert camera.position == (100, 50)
    camera.bounds = None
    assert camera.position == (300, 200)


def test_the_camera_and_the_display_are_restored_and_saved(world, tmp_path):
    fresh = world.state_hash()
    start = world.snapshot()
    world.camera.follow("hero", zoom=2, bounds=[0, 0, 999, 999], smoothing=0.3, snap=True)
    world.display.set(scaling="integer", scale=3)
    world["hero"].motion.velocity = (9, 9)
    world.save(tmp_path / "world.save")
    loaded = es.load_world(tmp_path / "world.save")
    for each in (world, loaded):
        each.step(1)
    assert loaded.state_hash() == world.state_hash()
    assert (loaded.camera.position, loaded.display.scale) == (world.camera.position, 3)
    world.restore(start)
    assert (world.camera.zoom, world.camera.target, world.state_hash()) == (1, None, fresh)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"zoom": 0}, "zoom"),
        ({"position": (math.nan, 0)}, "position"),
        ({"zom": 2}, "did you mean zoom"),
        ({"follow": "heor"}, "follow: .*did you mean hero"),
        ({"follow": 3}, "one entity"),
        ({"bounds": (0, 0, -1, 5)}, "negative"),
    ],
)
def test_a_bad_setting_changes_nothing(world, keys, message):
    with pytest.raises(es.EcsSpritesError, match=message):
        world.camera.set(rotation=5, **keys)
    assert world.camera.rotation == 0


def test_misuse_is_named(world):
    with pytest.raises(es.UsageError, match="another world"):
        world.camera.follow(es.World().spawn())
    with pytest.raises(es.InvalidValueError, match="member"):
        world.camera.follow(world.spawn_many(None, 2))
    with pytest.raises(es.InvalidValueError, match="x and y"):
        world.camera.screen_to_world(5)
    with pytest.raises(es.UnknownNameError, match="cursor"):
        world.display.cursor = "arrow"
    with pytest.raises(es.InvalidValueError, match="did you mean integer"):
        world.display.scaling = "intger"
    with pytest.raises(AttributeError):
        world.camera.postion = (1, 2)


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"bounds": (0, 0, 400, 300)},
        {"follow": "hero", "dead_zone": (90, 9)},
        {"follow": "hero", "smoothing": 1},
    ],
)
def test_assigning_the_position_is_the_same_as_set(world, keys):
    def outcome(move, position):
        world.restore(start)
        try:
            move(position)
        except es.InvalidValueError as error:
            return str(error)
        return repr(world.camera.position), world.state_hash()

    world.camera.set(**keys)
    start, hero = world.snapshot(), world["hero"].transform.position
    right = [(0, 0), (280, 9.5), (-1e30, 1), [1, 2], hero, world.camera.position, np.ones(2)]
    for position in [*right, (True, 1), (math.nan, 0), (0, 10**400), (1, 2, 3), ("1", "2"), 5, None]:
        assigned = outcome(lambda to: setattr(world.camera, "position", to), position)
        assert assigned == outcome(lambda to: world.camera.set(position=to), position)


def test_a_new_camera_starts_on_a_child_whose_parent_the_setup_has_moved():
    world = es.World()
    hero = world.spawn()
    world.camera.follow(world.spawn(parent=hero, position=(0, -20)), smoothing=0.2)
    hero.transform.position = (1000, 500)
    world.step()
    assert world.camera.position == (1000, 480)
