import numpy as np
import pytest
from PIL import Image

import ecs_sprites as es
from tests.render.helper import BLUE, CLEAR, GREEN, RED, difference, noise, pixel, solid, world_with


def test_a_canvas_starts_blank_or_from_a_frame_and_shows_each_change(backend):
    world = world_with(art=[solid(RED), solid(GREEN)])
    blank, copy = (
        world.add_canvas("blank", (9, 9), anchor="top-left"),
        world.add_canvas("c", source="art", frame=1),
    )
    world.spawn("blank")
    world.spawn("c", position=(20, 0))
    assert (blank.image().getbbox(), pixel(world, backend, 20, 0)) == (None, GREEN)
    blank.paste("art", (7, -2), frame=0)
    with copy.draw() as pen:
        pen.point((3, 3), "blue")
    assert [pixel(world, backend, *at) for at in ((8, 1), (23, 3), (22, 3))] == [RED, BLUE, GREEN]
    assert blank.image().getbbox() == (7, 0, 9, 2)
    assert world.sprites["art"].image(1).getpixel((3, 3)) == GREEN
    assert list(world.canvases) == ["blank", "c"]


def test_pasting_blends_or_replaces_and_a_region_has_its_own_origin():
    canvas = world_with().add_canvas("c", (8, 8), color="red")
    canvas.paste(solid((0, 0, 255, 128), 2))
    canvas.paste(Image.new("RGBA", (2, 2)), (2, 0), blend=False)
    with canvas.draw((-1, 4, 4, 99)) as pen:
        pen.line((0, 0, 9, 0), "lime")
        canvas.fill("blue", (0, 7, 1, 1))
    with canvas.draw((50, 50, 4, 4)) as pen:
        pen.point((0, 0), "lime")
    seen = [canvas.image().getpixel(at) for at in ((0, 0), (2, 0), (2, 4), (3, 4), (0, 7))]
    assert seen == [(127, 0, 128, 255), CLEAR, GREEN, RED, BLUE]


def test_a_failed_block_paints_nothing():
    canvas = world_with().add_canvas("c", (8, 8))
    with pytest.raises(KeyError), canvas.draw() as pen:
        pen.point((0, 0), "red")
        raise KeyError
    assert canvas.image().getbbox() is None


def test_only_the_painted_region_is_uploaded(calls):
    world = world_with()
    canvas = world.add_canvas("c", (500, 300))
    world.spawn("c")
    world.render("gl")
    uploads, rebuilds = calls("glTexSubImage3D"), calls("glTexImage3D", "glTexImage2D")
    with canvas.draw() as pen:
        pen.rectangle((40, 50, 46, 52), "red")
    world.render("gl")
    world.render("gl")
    assert ([call[5:7] for call in uploads], rebuilds) == ([(7, 3)], [])


@pytest.mark.parametrize("paints", [3, 300])
def test_random_painting_across_pieces_matches_a_new_sprite(small_pages, backend, paints):
    world = world_with((150, 110))
    canvas = world.add_canvas("c", (140, 100), filter="linear")
    world.spawn("c", position=(75.3, 55.4))
    for _ in range(4):
        world.render(backend)
        for seed in range(paints):
            canvas.paste(noise(40, 30, seed, (0, 99, 255)), world.random.integers(-30, 140, 2), blend=False)
    plain = world_with((150, 110), anchor="center", c=np.array(canvas.image()))
    plain.spawn("c", position=(75.3, 55.4), filter="linear")
    assert difference(world.render(backend), plain.render(backend)).max() <= 1


def test_paint_is_state(backend, tmp_path):
    world = world_with()
    canvas = world.add_canvas("c", (4, 4), color="red", anchor=(0, 0))
    world.spawn("c")
    states = []
    for color in (RED, GREEN, BLUE):
        canvas.fill(color)
        states.append((color, world.snapshot(), world.state_hash()))
        world.save(tmp_path / f"{color}.save")
    assert len({digest for *_, digest in states}) == 3
    for color, snapshot, digest in (*states, *states[::-1]):
        world.restore(snapshot)
        for each in (world, es.load_world(tmp_path / f"{color}.save")):
            assert (pixel(each, backend, 0, 0), each.state_hash()) == (color, digest)
            each.canvases["c"].fill("white")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "needs a size"),
        ({"size": (0, 4)}, "size"),
        ({"size": (10**6, 10**6)}, "limit"),
        ({"size": (4, 4), "ancor": "top"}, "did you mean anchor"),
        ({"source": "dit"}, "did you mean dot"),
        ({"source": "dot", "frame": 4}, "no frame 4"),
    ],
)
def test_a_bad_canvas_is_refused(options, message):
    world = world_with()
    with pytest.raises(es.EcsSpritesError, match=message):
        world.add_canvas("c", **options)
    assert "c" not in world.sprites
