"""Faults that sprite renderers are known for, on both back ends."""

import json

import numpy as np
import pytest
from PIL import Image

import ecs_sprites as es
from ecs_sprites.assets.sprite import Frame
from ecs_sprites.render import Viewport
from tests.render.helper import (
    BLACK,
    BLUE,
    CLEAR,
    GREEN,
    RED,
    WHITE,
    difference,
    inked,
    noise,
    pixel,
    solid,
    world_with,
)


@pytest.mark.parametrize("filter", ["nearest", "linear"])
@pytest.mark.parametrize(("zoom", "rotation"), [(1.37, 0), (0.73, 0), (3.5, 0), (1.37, 31)])
def test_a_floor_of_tiles_has_no_seams(backend, filter, zoom, rotation):
    world = es.World((96, 64), background="blue")
    sheet = np.concatenate([solid(RED, 8), solid(GREEN, 8), solid(BLUE, 8)], axis=1)
    world.add_sprite("tiles", es.load_sprite(sheet, grid=(8, 8), filter=filter))
    places = np.stack(np.meshgrid(np.arange(-20, 30), np.arange(-20, 30)), axis=-1).reshape(-1, 2) * 8
    world.spawn_many("tiles", len(places), position=places + 9000, frame=1, static=True)
    for offset in (0.3, 0.5, 0.4921875, 0.77):
        world.camera.set(position=(9048 + offset, 9032 + offset), zoom=zoom, rotation=rotation)
        assert (world.render_array(backend) == GREEN).all()


def test_translucent_tiles_never_overlap(backend):
    world = world_with((64, 64), tile=solid((255, 255, 255, 100), 8))
    places = np.stack(np.meshgrid(np.arange(-8, 16), np.arange(-8, 16)), axis=-1).reshape(-1, 2) * 8
    world.spawn_many("tile", len(places), position=places)
    for rotation in (0, 17, 45):
        world.camera.set(position=(32.3, 32.3), zoom=1.37, rotation=rotation)
        assert (world.render_array(backend)[..., 0] == 100).all()


def test_linear_filtering_leaves_no_dark_halo(backend):
    art = solid(CLEAR, 8)
    art[2:6, 3:5] = art[3:5, 2:6] = WHITE
    world = world_with((40, 40), "white", art=art)
    world.spawn("art", position=(3, 3), scale=3.3, filter="linear")
    assert (world.render_array(backend) == 255).all()
    world.background = "black"
    assert len(np.unique(world.render_array(backend)[..., 0])) > 10  # so it was drawn, and smoothly


def test_half_transparent_white_over_nothing_and_over_colour(backend):
    world = world_with(background="transparent", half=solid((255, 255, 255, 128)))
    world.spawn("half")
    assert difference(pixel(world, backend, 1, 1), (255, 255, 255, 128)) <= 1
    assert pixel(world, backend, 9, 9) == CLEAR
    world.spawn("dot", color="red", layer=-1)
    assert difference(pixel(world, backend, 1, 1), (255, 128, 128, 255)) <= 1
    assert pixel(world, backend, 1, 1)[3] == 255


@pytest.mark.parametrize("y_sort", [False, True])
def test_ties_keep_spawn_order_while_others_move_and_go(backend, y_sort):
    world = world_with()
    world.add_layer("main", order=0, y_sort=y_sort)
    others = world.spawn_many("dot", 40, position=(20, 0))
    stack = [world.spawn("dot", color=(n * 20, 0, 0)) for n in range(10)]
    stack[3].remove(es.Motion)  # into another table, which must not change its place
    for n in reversed(range(1, 10)):
        others.transform.position[:, 1] = world.random.uniform(-9, 9, len(others))
        others.despawn([0, 3])
        assert pixel(world, backend, 1, 1) == (n * 20, 0, 0, 255)
        stack[n].despawn()
    world.spawn("dot", color="blue")
    assert pixel(world, backend, 1, 1) == BLUE


def test_a_trimmed_frame_flips_about_its_untrimmed_anchor(backend):
    world = es.World((40, 8))
    world.add_sprite("s", es.SpriteDef((Frame("0", solid(RED, 10, 4), (32, 4), (4, 0)),)))
    entity = world.spawn("s", position=(16, 2))
    assert inked(world, backend) == (4, 0, 10, 4)
    entity.sprite_ref.flip_x = True
    assert inked(world, backend) == (18, 0, 10, 4)


def test_a_frame_stored_rotated_flips_to_the_mirror_of_its_source(backend, tmp_path):
    art = noise(6, 4)
    Image.fromarray(np.rot90(art, -1).copy()).save(tmp_path / "page.png")
    frame = {"frame": {"x": 0, "y": 0, "w": 6, "h": 4}, "rotated": True, "sourceSize": {"w": 6, "h": 4}}
    (tmp_path / "page.json").write_text(json.dumps({"frames": {"a": frame}, "meta": {"image": "page.png"}}))
    world = es.World((6, 4))
    world.add_sprite("s", es.load_sprite(tmp_path / "page.json"))
    world.spawn("s", position=(3, 2), flip_x=True)
    assert np.array_equal(world.render_array(backend), art[:, ::-1])


def test_frames_of_different_sizes_stand_on_their_anchor(backend):
    world = es.World((32, 24))
    frames, actions = [solid(RED, 4, 6), solid(RED, 12, 2)], {"a": {"frames": [0, 1], "fps": 10}}
    world.add_sprite("s", es.load_sprite(frames, anchor="bottom", actions=actions))
    world.spawn("s", position=(16, 20))
    assert inked(world, backend) == (14, 14, 4, 6)
    world.step(0.1)
    assert inked(world, backend) == (10, 18, 12, 2)


@pytest.mark.parametrize("bad", [np.nan, -np.nan, np.inf, -np.inf, 3e38])
@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("static", [False, True])
def test_one_bad_position_is_skipped_and_the_rest_are_unchanged(backend, bad, axis, static):
    world = world_with()
    world.add_layer("main", order=0, y_sort=True)
    places, colors = world.random.uniform(-40, 70, (400, 2)), world.random.integers(1, 256, (400, 3))
    places[7] = (10, 10)
    group = world.spawn_many("dot", 400, position=places, color=colors, static=static)
    group.transform.position[7, axis] = bad
    picture, owners = world.render_array(backend), world.render_owners()
    assert not owners.mask(group[7]).any()
    group.despawn([7])
    assert np.array_equal(picture, world.render_array(backend))
    assert owners.entities == world.render_owners().entities


@pytest.mark.parametrize("option", ["rotation", "scale"])
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_bad_rotation_or_scale_is_skipped(backend, option, bad):
    world = world_with()
    world.spawn("dot", position=(9, 9), **{option: bad})
    world.spawn("dot", position=(1, 2))
    assert inked(world, backend) == (1, 2, 4, 4)


def test_hidpi_fills_the_framebuffer_and_maps_points_exactly(backend):
    art = noise(720, 480)
    world = world_with((720, 480), art=art)
    world.spawn("art")
    assert np.array_equal(world.render_array(backend, scale=2), art.repeat(2, axis=0).repeat(2, axis=1))
    viewport = Viewport.fit(world.size, (1440, 960))
    assert viewport[:4] == (0, 0, 1440, 960)
    world.camera.set(position=(1000, -40), zoom=4)
    for point in ((0, 0), (720, 480), (123, 457)):
        logical = viewport.to_logical(*point, pixel_ratio=2)
        assert logical == (point[0], 480 - point[1])
        back = world.camera.world_to_screen(world.camera.screen_to_world(logical))
        assert viewport.to_window(*back, pixel_ratio=2) == point


@pytest.mark.parametrize("filter", ["nearest", "linear"])
def test_an_image_17000_wide_is_whole_and_has_no_seam(backend, filter):
    art = noise(17_000, 6)
    world = world_with((64, 64), art=art, plain=solid(GREEN, 17_000, 40))
    entity = world.spawn("art", filter=filter)
    for start in (0, 1000, 16_330, 17_000 - 64):  # the middle two span a cut between pieces
        entity.transform.position = (-start, 0)
        assert difference(world.render_array(backend)[:6], art[:, start : start + 64]).max() <= 1
    entity.despawn()
    world.spawn("plain", position=(32, 32), anchor=(16_352, 20), rotation=33, scale=2.7, filter=filter)
    assert (world.render_array(backend) == GREEN).all()


@pytest.mark.parametrize("filter", ["nearest", "linear"])
def test_an_image_cut_both_ways_looks_as_it_does_uncut(small_pages, filter):
    world = world_with((200, 200), anchor="center", art=noise(150, 125, alphas=(0, 90, 255)))
    world.spawn("art", position=(100, 100), rotation=25, scale=1.3, flip_x=True, filter=filter)
    errors = difference(world.render_array("gl"), world.render_array("software"))
    assert (errors > 4).mean() < 0.01


@pytest.mark.parametrize("size", [(1, 1), (3, 5), (7, 4), (15, 15), (101, 71)])
@pytest.mark.parametrize("flip", [False, True])
@pytest.mark.parametrize("turns", [0, 1, 2])
def test_an_odd_frame_on_its_centre_shows_every_texel_once(backend, size, flip, turns):
    art = noise(*size)
    world = world_with((131, 120), anchor="center", art=art)
    world.spawn("art", position=(64, 59), flip_x=flip, rotation=90 * turns)
    x, y, width, height = inked(world, backend)
    picture = world.render_array(backend)
    assert np.array_equal(picture[y : y + height, x : x + width], np.rot90(art[:, :: 1 - 2 * flip], -turns))
    assert tuple(picture[0, 0]) == BLACK
