"""Each short way that the rasteriser has gives the bytes of the long way, also when its room runs out."""

import numpy as np
import pytest

import ecs_sprites as es
from ecs_sprites.render.passes import sprite_pass
from ecs_sprites.render.pictures import system_for
from tests.render.helper import noise
from tests.render.software import model

HARD, SOFT = (0, 255, 255), (0, 99, 255, 255)


def assert_meets_the_model(world, size=None):
    system, size = system_for(world, "software"), size or tuple(world.size)
    system.pack()
    back_end = system._back_end
    drawn = back_end.picture(sprite_pass(back_end.scene, size, "stretch", world.background))
    assert np.array_equal(drawn, model.draw(back_end, size, world.background, 1)[0])


def scatter(world, sprite, count, **options):
    width, height = world.size
    return world.spawn_many(
        sprite, count, position={"min": (-5, -5), "max": (width + 5, height + 5)}, **options
    )


@pytest.mark.parametrize("count", [12, 250])
@pytest.mark.parametrize("size", [(21, 74), (25, 87), (30, 105), (15, 53), (47, 70)])
def test_a_window_of_any_size_meets_the_model(size, count):
    world = es.World((20, 70))
    world.add_sprite(
        "s", es.load_sprite([noise(8, 12, 0, HARD), noise(8, 12, 1, SOFT), noise(8, 12, 2, (255,))])
    )
    flips = {"flip_x": {"choice": [False, True]}, "flip_y": {"choice": [False, True]}}
    scatter(world, "s", count, frame={"min": 0, "max": 2}, **flips)
    assert_meets_the_model(world, size)


@pytest.mark.parametrize("options", [{}, {"filter": "linear"}, {"color": "#ff800080"}])
def test_a_turned_crowd_hides_only_what_is_behind_it(options):
    world = es.World((37, 70))
    world.add_sprite("s", es.load_sprite([noise(11, 9, n, SOFT) for n in range(2)]))
    scatter(world, "s", 40, frame={"min": 0, "max": 1})
    scatter(world, "s", 120, rotation={"min": -400, "max": 400}, scale={"min": 0.5, "max": 2}, **options)
    scatter(world, "s", 10, blend="additive")
    assert_meets_the_model(world)


@pytest.mark.parametrize("scale", [1, 1.3, 0.8])
@pytest.mark.parametrize(
    "options", [{}, {"filter": "linear"}, {"flip_x": True, "color": "teal"}, {"color": "#ffffff80"}]
)
def test_wide_backdrops_meet_the_model(options, scale):
    world, hills = es.World((203, 70)), noise(230, 80, 1, (255,))
    hills[:30, :150], hills[30:33] = 0, noise(230, 3, 2, SOFT)
    world.add_sprite("sky", es.load_sprite(noise(260, 90, 0, (255,))))
    world.add_sprite("hills", es.load_sprite(hills))
    world.spawn("sky", position=(100, 35))
    for position in ((90, 20), (131, 47)):
        world.spawn("hills", position=position, scale=scale, **options)
    assert_meets_the_model(world)


@pytest.mark.parametrize("shift", [(0, 0), (0.5, 0), (0, 1 / 64)])
def test_filtered_art_on_whole_pixels_and_just_off_them_meets_the_model(shift):
    world, frames = es.World((40, 30)), [noise(8, 10, n, (99, 255)) for n in range(3)]
    frames[1][:2] = frames[1][:, -1] = frames[2][-3:] = frames[2][:, 0] = 0
    world.add_sprite("s", es.load_sprite(frames, filter="linear"))
    places = np.random.default_rng(0).integers(0, 40, (18, 2)) + shift
    world.spawn_many("s", 18, position=places, frame=np.arange(18) % 3, flip_x=np.arange(18) > 13)
    assert_meets_the_model(world)


@pytest.mark.parametrize("count", [1, 60])
def test_filtered_art_may_reach_a_band_or_the_picture_with_its_clear_border_alone(count):
    world, art = es.World((12, 70)), np.zeros((10, 10, 4), np.uint8)
    art[2:8, 2:8] = noise(6, 6, 0, (255,))
    world.add_sprite("s", es.load_sprite(art, filter="linear", anchor="top-left"))
    places = [(1, 62), (3, 56), (-8, 9), (10, 20), (0, -8), (2, 68)] * count
    world.spawn_many("s", len(places), position=places)
    assert_meets_the_model(world)


@pytest.mark.parametrize("zoom", [1, 1.3, 2.5])
@pytest.mark.parametrize("odd_one", [{}, {"visible": False}, {"color": "#ffffff80"}, {"blend": "additive"}])
def test_the_background_shows_wherever_solid_tiles_leave_it(odd_one, zoom):
    world = es.World((90, 70), background="teal")
    world.add_sprite("s", es.load_sprite(noise(32, 32, 0, (255,))))
    world.camera.set(position=(43.4, 41.7), zoom=zoom)
    for y, x in np.ndindex(4, 4):
        world.spawn("s", position=(32 * x, 32 * y), **(odd_one if x == y == 1 else {}))
    assert_meets_the_model(world)


@pytest.mark.parametrize("zoom", [1, 1.3, 2.5])
@pytest.mark.parametrize("gaps", [0, 0.02, 0.3])
def test_a_map_of_many_tiles_with_gaps_meets_the_model(gaps, zoom):
    world, random = es.World((150, 70), background="teal"), np.random.default_rng(1)
    world.add_sprite("sky", es.load_sprite(noise(200, 90, 9, SOFT)))
    world.add_sprite("s", es.load_sprite([noise(16, 8, 0), noise(16, 8, 1), noise(16, 8, 2, HARD)]))
    world.camera.set(position=(70.4, 41.7), zoom=zoom)
    world.spawn("sky", position=(70, 40))
    cells = np.indices((12, 12)).reshape(2, -1)[::-1].T[random.random(144) >= gaps]
    frames = np.where(random.random(len(cells)) < gaps, 2, random.integers(0, 2, len(cells)))
    world.spawn_many("s", len(cells), position=cells * (16, 8), frame=frames)
    assert_meets_the_model(world)


def drawn_one_by_one(world, count):
    """Each row is a picture of its own, laid on the last, so nothing is hidden and no room runs out."""
    back_end = system_for(world, "software")._back_end
    job, picture = sprite_pass(back_end.scene, None, "stretch", None), np.zeros(world.size[::-1], np.uint32)
    for row in range(count):
        back_end._rasterise(
            picture, job._replace(batches=(job.batches[0]._replace(rows=range(row, row + 1)),)), None
        )
    return picture


@pytest.mark.parametrize(
    ("side", "count", "options"),
    [
        pytest.param(60, 300, {"rotation": {"min": 0, "max": 360}}, id="more fragments than the stack holds"),
        pytest.param(9, 1500, {"scale": {"min": 0.3, "max": 9}}, id="more scales than the cache holds"),
        pytest.param(60, 400, {"outline": "red", "color": "varied"}, id="more outlines than the cache holds"),
    ],
)
def test_running_out_of_room_changes_nothing(monkeypatch, side, count, options):
    monkeypatch.setenv("ECS_SPRITES_THREADS", "1")  # each thread has room of its own
    world = es.World((200, 60), background=(0, 0, 0, 0))
    world.add_sprite("s", es.load_sprite(noise(side, side, 0, (0,) * 300 + (9, 30, 255))))
    if "color" in options:
        options = options | {"color": np.random.default_rng(0).integers(0, 256, (count, 3), np.uint8)}
    scatter(world, "s", count, **options)
    system = system_for(world, "software")
    system.pack()
    whole = system._back_end.picture(sprite_pass(system._back_end.scene, None, "stretch", None))
    assert np.array_equal(whole.view(np.uint32)[..., 0], drawn_one_by_one(world, count))


@pytest.mark.parametrize("options", [{}, {"color": "#80ff40c0", "flash": "#ff000060"}, {"blend": "cutout"}])
def test_a_cached_outline_is_the_one_that_each_pixel_would_find(options):
    art, pictures = noise(13, 11, 0, (0, 0, 0, 99, 255)), []
    art[:3] = art[:, -2:] = 0
    for size in ({}, {"size": (13.00001, 11)}):  # another size takes the long way
        world = es.World((70, 40))
        world.add_sprite("s", es.load_sprite(art, anchor="top-left"))
        for n, outline in enumerate(["red", "#00ff0080", "red"]):
            world.spawn("s", position=(20 * n - 3, 4), scale=n + 1, outline=outline, **options, **size)
        world.spawn("s", position=(9, 25), outline="red", color="blue", **size)
        pictures.append(world.render_array("software"))
    assert np.array_equal(*pictures)


@pytest.mark.parametrize("options", [{}, {"outline": "white"}, {"scale": 1.5}])
def test_nothing_cached_outlasts_its_art(options):
    def picture_after(*colors):
        world = es.World((16, 16))
        canvas = world.add_canvas("c", (6, 6))
        world.spawn_many("c", 2, position=[(4, 4), (11, 11)], **options)
        for color in colors:
            canvas.fill(color)
            picture = world.render_array("software")
        return picture

    assert np.array_equal(picture_after("red", "blue"), picture_after("blue"))
    assert not np.array_equal(picture_after("red"), picture_after("blue"))


def test_shapes_past_the_room_for_their_quads_are_drawn_as_the_others_are(monkeypatch):
    monkeypatch.setenv("ECS_SPRITES_THREADS", "1")  # each thread has room of its own
    world, cells = es.World((600, 600)), np.indices((120, 120)).reshape(2, -1).T
    world.draw_circle(cells * 5 + 2.5, 2, filter="nearest")
    picture = world.render_array("software")
    assert picture[:5, :5, :3].any() and np.array_equal(picture, np.tile(picture[:5, :5], (120, 120, 1)))
