"""The compiled rasteriser against the slow one, and against itself."""

import zlib

import numpy as np
import pytest

import ecs_sprites as es
from ecs_sprites.render.passes import sprite_pass
from ecs_sprites.render.pictures import system_for
from tests.render.helper import noise, run_python
from tests.render.software import model
from tests.render.software.scenes import add_styled, random_scene


def checksums():
    sums = []
    for seed in range(80):
        world, options = random_scene(seed)
        if seed % 2:
            add_styled(world, seed)
        if seed % 4 == 3:
            world.lighting.ambient = (30, 60, 90)
            world.spawn_many(None, 5, position={"min": (0, 0), "max": world.size}, light_radius=30)
        sums.append(zlib.crc32(world.render_array("software", **options)))
    return sums


@pytest.fixture(scope="module")
def on_one_thread():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ECS_SPRITES_THREADS", "1")
        return checksums()


def assert_meets_the_model(world, scale=1, min_alpha=128):
    system, size = system_for(world, "software"), (world.size[0] * scale, world.size[1] * scale)
    system.pack()
    back_end = system._back_end
    picture, tops = model.draw(back_end, size, world.background, min_alpha)
    assert np.array_equal(
        back_end.picture(sprite_pass(back_end.scene, size, "stretch", world.background)), picture
    )
    assert scale > 1 or np.array_equal(back_end.top_rows(min_alpha), tops)


@pytest.mark.parametrize("seed", range(1000, 1050))
def test_random_scenes_meet_the_model_to_the_byte(seed):
    world, options = random_scene(seed)
    assert_meets_the_model(world, **options, min_alpha=(1, 128, 255)[seed % 3])


@pytest.mark.parametrize("snap", [False, True])
@pytest.mark.parametrize("scale", [1, 2])
def test_a_crowd_that_hides_all_behind_it_meets_the_model(scale, snap):
    world = es.World((40, 33))
    world.camera.set(position=(17.3, 20.6), snap=snap)
    world.add_sprite("s", es.load_sprite([noise(9, 7, n, (0, 99, 255, 255)) for n in range(3)]))
    world.spawn("s", scale=9, rotation=20)
    choices = {"color": ["white", "teal", "#ff800080"], "flip_x": [False, True], "scale": [1, 1, 1, 2, 1.5]}
    varied = {name: {"choice": values} for name, values in choices.items()}
    world.spawn_many(
        "s", 900, position={"min": (-9, -9), "max": (49, 45)}, frame={"min": 0, "max": 2}, **varied
    )
    assert_meets_the_model(world, scale)


@pytest.mark.parametrize("options", [{}, {"scale": 1.01}, {"rotation": 0.02, "filter": "linear"}])
def test_very_long_lines_meet_the_model(options):
    world = es.World((4500, 3))
    world.add_sprite("s", es.load_sprite(noise(4400, 3, 0, (90, 255))))
    world.spawn("s", position=(2250, 1.5), **options)
    assert_meets_the_model(world)


@pytest.mark.parametrize("threads", ["1", "3"])
def test_a_very_tall_picture_meets_the_model(monkeypatch, threads):
    monkeypatch.setenv("ECS_SPRITES_THREADS", threads)
    monkeypatch.setattr("ecs_sprites.kernels.cpu.THREAD_WORK", 1)
    world = es.World((5, 2200))
    world.add_sprite("s", es.load_sprite(noise(4, 30, 0, (90, 255))))
    world.spawn_many("s", 5, position=[(2, y) for y in (0, 1000, 2040, 2060, 2190)], rotation=[0, 0, 0, 5, 0])
    assert_meets_the_model(world)


@pytest.mark.parametrize(("side", "count"), [(2, 2500), (62, 300)])
def test_more_frames_than_there_is_room_for_in_the_cache_are_all_drawn(side, count):
    frames = [noise(side, side, n) for n in range(count)]
    world = es.World((50 * side, count // 50 * side))
    world.add_sprite("s", es.load_sprite(frames, anchor="top-left"))
    places = [(n % 50 * side, n // 50 * side) for n in range(count)]
    world.spawn_many("s", count, position=places, frame=np.arange(count))
    expected = np.vstack([np.hstack(frames[n : n + 50]) for n in range(0, count, 50)])
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ECS_SPRITES_THREADS", "1")  # each thread has room of its own
        assert np.array_equal(world.render_array("software"), expected)


@pytest.mark.parametrize("threads", [2, 7])
def test_any_number_of_threads_draws_the_same_bytes(monkeypatch, on_one_thread, threads):
    monkeypatch.setenv("ECS_SPRITES_THREADS", str(threads))
    monkeypatch.setattr("ecs_sprites.kernels.cpu.THREAD_WORK", 1)
    assert checksums() == on_one_thread


def test_so_does_the_build_for_older_processors(on_one_thread):
    program = "from tests.render.software.test_rasteriser import checksums; print(*checksums())"
    assert list(map(int, run_python(program, ECS_SPRITES_AVX2="0").stdout.split())) == on_one_thread


def test_each_array_is_the_callers_own_and_each_image_can_be_written_to():
    world = es.World((4, 4), background="red")
    for background in (None, "transparent"):
        first, second = (world.render_array("software", background=background) for _ in range(2))
        first[:] = 7
        assert 7 not in second
        image = world.render("software", background=background)
        image.load()[0, 0] = (1, 2, 3, 4)
        assert image.getpixel((0, 0)) == (1, 2, 3, 4)
