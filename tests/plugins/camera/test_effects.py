"""Shakes, tweens of the camera, and following with snap."""

import math
import random

import numpy as np
import pytest

import ecs_sprites as es
from ecs_sprites.ecs.handles import store_of
from ecs_sprites.stage.camera.state import CameraState
from ecs_sprites.stage.display.history import History
from tests.sprites import make_sprite


def new_world(size=(100, 50)):
    world = es.World(size)
    world.add_sprite("s", make_sprite(1))
    return world


def drawn_at(world, backend="software"):
    """The first pixel that is not background."""
    rows, columns = world.render_array(backend)[..., 1].nonzero()
    return columns.min(), rows.min()


@pytest.mark.parametrize("seed", range(10))
def test_shakes_match_a_plain_model_and_bounds_and_stopped_time_do_not_hold_them(seed):
    rng, world, still, now, shakes = random.Random(seed), new_world(), new_world(), 0, []
    for each in (world, still):
        each.camera.bounds, each.time_scale = (0, 0, 100, 50), rng.choice([0, 1]) if each is world else 0
    for _ in range(60):
        if rng.random() < 0.15:
            shakes.append((rng.uniform(1, 9), rng.randint(1, 20) / 60, now))
            world.camera.shake(*shakes[-1][:2])
            world.hit_stop(0.1)
        seen = world.camera.visible
        world.restore(world.snapshot())
        assert world.camera.visible == seen
        size = max([0, *(most * (1 - (now - began) / length) for most, length, began in shakes)])
        assert math.hypot(*seen[:2]) == pytest.approx(size, abs=1e-9)
        assert world.camera.position == (50, 25)
        world.step()
        now += 1 / 60
    assert world.random.random() == still.random.random()


def test_a_shake_jolts_all_ways_in_the_picture_but_not_a_screen_layer(backend):
    world, hud = new_world(), new_world()
    hud.add_layer("hud", screen=True)
    seen = []
    for each, keys in ((world, {}), (hud, {"layer": "hud"})):
        each.spawn("s", position=(50, 25), **keys)
        each.camera.snap = True
        each.camera.shake(6, 1)
        seen.append(np.array([(each.step(), drawn_at(each, backend))[1] for _ in range(12)]) - (48, 23))
    assert (seen[0].min(axis=0) <= -3).all() and (seen[0].max(axis=0) >= 3).all() and abs(seen[0]).max() <= 6
    assert not seen[1].any()


def test_the_camera_tweens_inside_its_bounds_and_through_a_save(tmp_path):
    world = new_world()
    camera = world.camera
    camera.bounds = (0, 0, 200, 50)
    world.enable_events("tweened")
    world.tween(camera, "position", to=(250, 25), duration=2)
    world.tween(camera, "zoom", by=2, duration=0.5, mode="pingpong", repeat=2)
    world.step(0.25)
    assert (camera.position, camera.zoom, world.tweening(camera, "zoom")) == ((75, 25), 2, True)
    world.save(tmp_path / "world.esw")
    world = es.load_world(tmp_path / "world.esw")
    world.step(1.5)
    assert (world.camera.position, world.camera.zoom) == ((150, 25), 1)
    assert [(e.kind, e.entity, e.name, e.time) for e in world.events] == [("tweened", None, "zoom", 1)]
    world.stop_tweens(world.camera)
    assert not world.tweening(world.camera)


@pytest.mark.parametrize(
    ("name", "goal", "message"),
    [
        ("zom", 1, "did you mean zoom"),
        ("zoom", 0, "to: "),
        ("position", 3, "shape"),
        ("bounds", 1, "no bounds"),
    ],
)
def test_a_bad_tween_of_the_camera_is_refused(name, goal, message):
    world = new_world()
    with pytest.raises(es.EcsSpritesError, match=message):
        world.tween(world.camera, name, to=goal, duration=1)


def test_a_scene_shakes_and_tweens_its_camera(tmp_path):
    (tmp_path / "scene.toml").write_text("""
        [camera]
        shake = { strength = 5, duration = 1 }
        tweens = [{ property = "zoom", to = 3, duration = 2 }]
    """)
    world = es.load_scene(tmp_path / "scene.toml")
    assert math.hypot(*world.camera.visible[:2]) == pytest.approx(5)
    world.step(1)
    assert world.camera.visible == (160, 90, 320, 180)


@pytest.mark.parametrize("seed", range(30))
def test_with_snap_a_target_at_a_steady_speed_is_still_and_the_scenery_never_steps_back(seed):
    rng = random.Random(seed)
    world = new_world((rng.randint(100, 103), rng.randint(60, 63)))
    velocity = np.array([rng.choice([-1, 1]) * rng.choice([30, 47, rng.uniform(20, 90)]) for _ in "xy"])
    hero = world.spawn("s", position=(rng.uniform(-999, 999), 0.5), velocity=tuple(velocity))
    keys = {"smoothing": rng.choice([0, 0.05, 0.1]), "dead_zone": rng.choice([(0, 0), (11, 7), (8.3, 6)])}
    world.camera.follow(hero, snap=True, zoom=rng.choice([1, 1, 2]), **keys)
    world.display.interpolate = True
    store, corners, places = store_of(world), [], set()
    for step in range(200):
        before = np.array(hero.transform.position)
        world.step()
        corners.append(world.camera.visible[:2])
        if step >= 150:
            if step == 160:
                world.restore(world.snapshot())
            places.add(drawn_at(world))
            if step != 160:
                view = store.resource(History).view(store.resource(CameraState), 0.3).of_layer(None)
                between = before + (hero.transform.position - before) * 0.3
                now = np.floor(np.add(hero.transform.position, 0.5))
                on_screen = world.camera.world_to_screen(now)
                tied = abs(between % 1 - 0.5) < 1e-3
                assert (tied | (np.array(view.to_screen(*np.floor(between + 0.5))) == on_screen)).all()
    assert len(places) == 1
    assert (np.diff(corners, axis=0) * np.sign(velocity) >= 0).all()


def test_with_snap_both_back_ends_hold_the_target_still(backend):
    world = new_world((101, 51))
    world.camera.follow(world.spawn("s", position=(0.3, 0), velocity=(47, 13)), snap=True)
    world.step(0.5)
    assert len({(world.step(), drawn_at(world, backend))[1] for _ in range(20)}) == 1


@pytest.mark.parametrize("seed", range(20))
def test_with_snap_the_view_stays_inside_its_bounds_and_stands_while_the_camera_does(seed):
    rng = random.Random(seed)
    world = new_world((rng.randint(100, 103), rng.randint(60, 63)))
    x, y, width, height = bounds = [rng.uniform(-9, 9), rng.uniform(-9, 9), rng.uniform(150, 199), 140]
    hero, camera = world.spawn("s"), world.camera
    keys = {"zoom": rng.choice([1, 1.5, 3]), "smoothing": rng.choice([0, 0.1]), "dead_zone": (9, 9)}
    camera.follow(hero, snap=True, bounds=bounds, **keys)
    for _ in range(150):
        before = tuple(camera.position), camera.visible
        hero.transform.position += np.multiply(
            [rng.uniform(-1, 1.4), rng.uniform(-1, 1.4)], rng.choice([1, 30])
        )
        world.step()
        left, top, across, down = camera.visible
        assert x - 1e-6 <= left <= x + width - across + 1e-6 and y - 1e-6 <= top <= y + height - down + 1e-6
        assert math.dist((left + across / 2, top + down / 2), camera.position) < 1.6
        assert before[0] != tuple(camera.position) or before[1] == camera.visible
