"""Each way that a sprite, a layer or the camera changes the picture."""

import numpy as np
import pytest

import ecs_sprites as es
from ecs_sprites.assets.sprite import ANCHORS
from ecs_sprites.render.pictures import SoftwareSystem
from tests.render.helper import (
    BLACK,
    BLUE,
    GREEN,
    RED,
    difference,
    inked,
    noise,
    packed_picture,
    pixel,
    solid,
    world_with,
)


@pytest.mark.parametrize("anchor", ANCHORS)
def test_the_nine_anchors(backend, anchor):
    world = world_with(art=solid(RED, 8, 4))
    world.spawn("art", position=(16, 12), anchor=anchor)
    assert inked(world, backend) == (16 - 8 * ANCHORS[anchor][0], 12 - 4 * ANCHORS[anchor][1], 8, 4)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, (120, 70, 45)),
        ({"blend": "additive"}, (140, 90, 65)),
        ({"blend": "opaque"}, (200, 100, 50)),
        ({"blend": "cutout"}, (200, 100, 50)),
        ({"blend": "cutout", "cutoff": 129}, (40, 40, 40)),
        ({"blend": "opaque", "alpha": 128}, (120, 70, 45)),
        ({"flash": "white"}, (148, 148, 148)),
        ({"flash": "#0000ff80", "blend": "opaque"}, (100, 50, 153)),
        ({"color": (255, 0, 128)}, (120, 20, 32)),
        ({"alpha": 0}, (40, 40, 40)),
        ({"visible": False}, (40, 40, 40)),
    ],
)
def test_blends_tint_and_flash(backend, options, expected):
    world = world_with(background=(40, 40, 40), art=solid((200, 100, 50, 128)))
    world.spawn("art", **options)
    assert difference(pixel(world, backend, 1, 1), (*expected, 255)) <= 1


def test_light_over_nothing_is_kept(backend):
    world = world_with(background="transparent")
    world.spawn("dot", color=(100, 50, 0), blend="additive")
    assert difference(pixel(world, backend, 1, 1), (255, 127, 0, 100)) <= 1


def test_a_crop_is_drawn_where_it_was_and_follows_a_flip(backend):
    art = noise(10, 4)
    world = world_with(art=art)
    bar = world.spawn("art", position=(12, 0), crop=(2, 1, 5, 9))
    assert inked(world, backend) == (14, 1, 5, 3)
    assert np.array_equal(world.render_array(backend)[1:4, 14:19], art[1:, 2:7])
    bar.sprite_ref.flip_x = True
    assert inked(world, backend) == (5, 1, 5, 3)
    bar.sprite_ref.crop = (2, 1, 0, 9)
    assert inked(world, backend) is None


def test_a_matrix_shears_after_the_scale(backend):
    world = world_with()
    world.spawn("dot", position=(2, 2), scale=2, matrix=[[1, 1, 3.25], [0, 1, 0]])
    picture = world.render_array(backend)[..., 0]
    assert [picture[y].nonzero()[0][[0, -1]].tolist() for y in (2, 9)] == [[6, 13], [13, 20]]


def test_a_sprites_own_filter_can_be_overridden(backend):
    world = es.World((16, 8))
    world.add_sprite("s", es.load_sprite(np.array([[RED, BLUE]], np.uint8), filter="linear"))
    entity = world.spawn("s", position=(8, 4), scale=8)
    assert difference(pixel(world, backend, 7, 4), (143, 0, 112, 255)) <= 1
    entity.sprite_ref.filter = "nearest"
    assert pixel(world, backend, 7, 4) == RED


def test_y_sorting_is_by_the_anchor_across_groups_and_lone_entities(backend):
    world = world_with(anchor="bottom", tall=solid((255, 255, 255, 255), 4, 20))
    world.add_layer("ground", y_sort=True)
    tree = world.spawn("tall", position=(2, 12), color="lime", layer="ground")
    herd = world.spawn_many("dot", 2, position=[(2, 11), (20, -5)], color="red", layer="ground")
    assert pixel(world, backend, 1, 9) == GREEN
    herd.transform.position[0, 1] = 12.25
    assert pixel(world, backend, 1, 9) == RED
    tree.sprite_ref.layer = 2
    assert pixel(world, backend, 1, 9) == GREEN


@pytest.mark.parametrize(
    ("layer", "camera", "box"),
    [
        ({}, {"position": (20, 10)}, (12, 14, 4, 4)),
        ({}, {"zoom": 2, "position": (18, 12)}, (12, 12, 8, 8)),
        ({}, {"rotation": 90}, (16, 8, 4, 4)),
        ({"parallax": 0.5}, {"position": (24, 8)}, (12, 14, 4, 4)),
        ({"parallax": [2, 0]}, {"position": (20, 99)}, (8, 12, 4, 4)),
        ({"screen": True}, {"position": (500, 9), "zoom": 3, "rotation": 20}, (16, 12, 4, 4)),
    ],
)
@pytest.mark.parametrize("order", [-10_000, 0, 32_767])
def test_the_camera_and_layers(backend, layer, camera, box, order):
    world = world_with()
    world.add_layer("it", order=order, **layer)
    world.add_layer("other", order=5, parallax=7)
    world.spawn("dot", position=(16, 12), layer="it")
    world.camera.set(**camera)
    assert inked(world, backend) == box
    assert world.camera.world_to_screen((18, 14), "it") == (box[0] + box[2] / 2, box[1] + box[3] / 2)


def test_snapping_keeps_sprites_on_the_pixel_grid_of_a_larger_window(backend):
    world = world_with()
    world.spawn("dot", position=(3.6, 2.3))
    world.camera.position = (16.3, 12)
    assert world.render(backend, scale=4).convert("RGB").getbbox() == (13, 9, 29, 25)
    world.camera.snap = True
    assert world.render(backend, scale=4).convert("RGB").getbbox() == (16, 8, 32, 24)


def test_sprites_added_while_the_world_runs_fill_more_pages(small_pages):
    world, arts = world_with((40, 40)), [noise(40, 40, seed) for seed in range(9)]
    entity = world.spawn("dot")
    for number, art in enumerate(arts):
        world.add_sprite(str(number), es.load_sprite(art, anchor="top-left"))
        for shown in (number, 0):
            entity.sprite_ref.sprite = str(shown)
            assert np.array_equal(world.render_array("gl"), arts[shown])


def test_the_limit_on_pages_is_an_error_and_not_the_end(small_pages, monkeypatch):
    world = world_with(art=[noise(60, 60, seed) for seed in range(3)])
    world.spawn("dot")
    with monkeypatch.context() as patch, pytest.raises(es.LimitError, match="atlas_pages"):
        patch.setattr(es.limits, "atlas_pages", 2)
        world.render("gl")
    assert inked(world, "gl") == (0, 0, 4, 4)


def between(world, fraction):
    """x of each white dot's left edge on line 0, drawn `fraction` of the way through the last step."""
    system = SoftwareSystem(world)
    system.fraction = fraction
    system.pack()
    line = packed_picture(system, BLACK)[0, :, 0] == 255
    return np.flatnonzero(line & ~np.append(False, line[:-1])).tolist()


def test_interpolation_is_optional_and_changes_no_state():
    world = world_with((200, 100))
    world.spawn("dot", velocity=(480, 0))
    world.step()
    assert between(world, 0.25) == [8]
    world.display.interpolate = True
    world.step()
    before = world.state_hash()
    assert [between(world, fraction) for fraction in (0, 0.25, 1)] == [[8], [10], [16]]
    assert world.state_hash() == before


def test_interpolation_survives_churn_wraps_a_moving_camera_and_a_restore():
    world = world_with((200, 100))
    world.display.interpolate = True
    group = world.spawn_many("dot", 3, position=[(20, 0), (60, 0), (196, 0)], velocity=(480, 0), edges="wrap")
    start = world.snapshot()
    world.step()
    group.despawn([0])
    group.spawn(position=(120, 0))
    assert between(world, 0.5) == [4, 64, 120]
    world.add_system(lambda world, dt: world.camera.set(position=(108, 50)))
    world.step()
    assert between(world, 0.5) == [4, 68, 120]
    world.restore(start)
    assert between(world, 0.5) == [20, 60, 196]


def test_the_camera_is_interpolated_over_a_static_world():
    world = world_with((200, 100))
    world.display.interpolate = True
    world.spawn_many("dot", 1, position=(20, 0), static=True)
    world.add_system(lambda world, dt: world.camera.set(position=(108, 50)))
    world.step()
    assert between(world, 0.25) == [18]


def test_text_is_interpolated_with_its_entity():
    world = world_with((200, 100))
    world.display.interpolate = True
    world.spawn(text="!", position=(0, -1), velocity=(480, 0))
    world.step()
    assert between(world, 0.5) == [4]


def test_one_off_draws_outside_a_step_show_once_and_on_top_of_their_layer(backend):
    world = world_with(art=[solid(RED), solid(GREEN)])
    world.spawn("dot")
    world.spawn("dot", position=(8, 0), layer=1, color="blue")
    before = world.state_hash()
    world.draw_sprite("art", [(0, 0), (8, 0), (16, 0)], frame=1)
    world.draw_text("I", (24, 8), color="red", alpha=255, scale=2)
    assert world.state_hash() == before
    world.render_owners()
    picture = world.render(backend)
    assert [picture.getpixel(at) for at in ((0, 0), (8, 0), (16, 0), (24, 10))] == [GREEN, BLUE, GREEN, RED]
    assert inked(world, backend) == (0, 0, 12, 4)


def test_one_off_draws_from_a_system_last_until_the_next_step_and_never_pile_up(backend):
    world = world_with()
    world.add_system(lambda world, dt: world.steps < 3 and world.draw_sprite("dot", (world.steps * 4, 0)))
    for _ in range(3):
        world.step()
    assert inked(world, backend) == inked(world, backend) == (8, 0, 4, 4)
    for x in range(20):
        world.draw_sprite("dot", (x, 9))
        world.step()
    assert inked(world, backend) == (19, 9, 4, 4)


def test_a_restore_drops_one_off_draws():
    world = world_with()
    snapshot = world.snapshot()
    world.draw_sprite("dot", (0, 0))
    world.restore(snapshot)
    assert inked(world, "software") is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"colour": "red"}, "did you mean color"),
        ({"frame": 3}, "no frame"),
        ({"rotation": {"min": 0, "max": 9}}, "random"),
        ({"layer": "hud"}, "unknown layer"),
    ],
)
def test_a_bad_one_off_is_refused_and_draws_nothing(options, message):
    world = world_with()
    with pytest.raises(es.EcsSpritesError, match=message):
        world.draw_sprite("dot", (0, 0), **options)
    assert inked(world, "software") is None


def test_owners_tell_whose_each_pixel_is():
    ring = solid(RED, 6)
    ring[2:4, 2:4, 3] = 100
    world = world_with((100, 100), ring=ring, wall=solid(BLUE, 80))
    wall, herd = world.spawn("wall"), world.spawn_many("dot", 2, position=[(1, 1), (90, 90)])
    top, label = world.spawn("ring"), world.spawn(text="I", position=(50, 85))
    world.spawn("dot", position=(20, 20), alpha=0)
    owners = world.render_owners()
    found = [owners.at(*at) for at in ((0, 0), (2, 2), (21, 21), (91.5, 91), (50, 86), (99, 0), (-1, 500))]
    assert found == [top, herd[0], wall, herd[1], label, None, None]
    assert owners.entities == [wall, herd[0], herd[1], top, label]
    assert (owners.mask(herd).sum(), owners.mask(top).sum()) == (4 + 16, 32)
    assert world.render_owners(min_alpha=100).at(2, 2) == top
    assert es.World((4, 4)).render_owners().index.tolist() == [[es.NOBODY] * 4] * 4


@pytest.mark.parametrize("options", [{"backend": "sofware"}, {"scale": 0}, {"background": "blu"}])
def test_bad_options_of_a_picture_are_named(options):
    with pytest.raises(es.InvalidValueError, match=next(iter(options))):
        world_with().render(**options)


def test_an_empty_world_is_its_background(backend):
    assert (es.World((5, 3), background="#102030").render_array(backend) == (16, 32, 48, 255)).all()
