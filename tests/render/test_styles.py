"""Multiply and screen, outlines and the smooth filter, against Pillow."""

import numpy as np
import pytest
from PIL import Image, ImageChops, ImageFilter

import ecs_sprites as es
from ecs_sprites.render.passes import sprite_pass
from ecs_sprites.render.pictures import system_for
from tests.render.helper import BLUE, RED, WHITE, difference, inked, noise, solid, world_with


@pytest.mark.parametrize("blend", ["multiply", "screen"])
@pytest.mark.parametrize("seed", range(3))
def test_multiply_and_screen_are_pillows(blend, seed, backend):
    under, over = noise(32, 24, seed), noise(32, 24, seed + 9, (0, 60, 200, 255))
    world = world_with(under=under, over=over)
    world.spawn("under")
    world.render(backend)
    world.spawn("over").sprite_ref.blend = blend
    world.spawn("dot", color=RED)
    low, high = Image.fromarray(under).convert("RGB"), Image.fromarray(over)
    wanted = Image.composite(getattr(ImageChops, blend)(low, high.convert("RGB")), low, high.getchannel("A"))
    wanted.paste("red", (0, 0, 4, 4))
    assert difference(world.render(backend), wanted.convert("RGBA")).max() <= 3


@pytest.mark.parametrize("seed", range(6))
def test_an_outline_is_the_art_grown_by_a_pixel_and_takes_no_tint(seed, backend):
    art, scale = noise(9, 7, seed, (0, 0, 0, 0, 255)), 1 + seed % 2
    world = world_with(art=art)
    world.spawn("art", position=(2 * scale, 2 * scale), outline="#20c0ff", color=(255, 0, 255), scale=scale)
    padded, wanted = Image.new("RGBA", (32, 24)), Image.new("RGBA", (32, 24), "black")
    padded.paste(Image.fromarray(art * np.uint8([1, 0, 1, 1])), (2, 2))
    wanted.paste("#20c0ff", mask=padded.getchannel("A").filter(ImageFilter.MaxFilter(3)))
    wanted.alpha_composite(padded)
    wanted = wanted.resize((32 * scale, 24 * scale), Image.Resampling.NEAREST).crop((0, 0, 32, 24))
    assert difference(world.render(backend), wanted).max() <= 1


def test_an_outline_fades_with_its_sprite_and_blank_art_has_none(backend):
    world = world_with(blank=solid((0, 0, 0, 0)))
    world.spawn("dot", position=(4, 4), outline="red", alpha=51)
    world.spawn("blank", position=(20, 4), outline="red")
    world.spawn(text="", position=(20, 14), outline="red")
    assert inked(world, backend) == (3, 3, 6, 6)
    assert world.render_array(backend)[5, 3:5].tolist() == [[51, 0, 0, 255], [51, 51, 51, 255]]


@pytest.mark.parametrize("shrink", [2, 4, 8, 32])
@pytest.mark.parametrize("own", [True, False])
def test_smooth_art_is_averaged_as_pillow_reduces_it(shrink, own, backend):
    art, world = noise(96, 64, shrink, (0, 255)), es.World((48, 32), background="black")
    world.add_sprite("art", es.load_sprite(art, anchor="top-left", filter="smooth" if own else None))
    world.spawn("art", scale=1 / shrink, filter=None if own else "smooth")
    wanted = Image.new("RGBA", world.size, "black")
    wanted.alpha_composite(Image.fromarray(art).reduce(shrink))
    assert difference(world.render(backend), wanted).max() <= 3


@pytest.mark.parametrize("how", [{"scale": 1 / 8}, {"scale": 0.09}, {"size": 40}, {"zoom": 0.15}])
def test_smooth_art_does_not_shimmer_as_it_moves(how, backend):
    art = np.zeros((256, 256, 3), np.uint8)
    art[:, ::4] = 255
    world = world_with((40, 40), anchor="center", art=art)
    world.camera.zoom = how.get("zoom", 1)
    sprite = world.spawn("art", filter="smooth", **{k: v for k, v in how.items() if k != "zoom"})
    for shift in np.arange(0, 1, 0.125):
        sprite.transform.position = (20 + shift / world.camera.zoom, 20)
        assert np.abs(world.render_array(backend)[12:28, 12:28, 0] - 64.0).max() <= 2


def test_smooth_frames_take_no_colour_from_their_neighbours(backend):
    world = es.World((40, 12), background="black")
    sheet = np.hstack([solid(color, 37, 50) for color in (RED, BLUE, RED)])
    world.add_sprite("art", es.load_sprite(sheet, grid=(37, 50), filter="smooth"))
    places = [(4.3 + 8 * n, 6) for n in range(5)]
    world.spawn_many(
        "art", 5, frame=1, position=places, scale=np.array([0.2, 0.11, 0.07, 0.05, 0.03]), rotation=20
    )
    picture = world.render_array(backend)
    assert set(map(tuple, picture.reshape(-1, 4).tolist())) == {(0, 0, 0, 255), BLUE}


def test_a_smooth_canvas_shows_its_paint(backend):
    world = world_with()
    canvas = world.add_canvas("slate", (64, 64), anchor="top-left", filter="smooth")
    world.spawn("slate", scale=1 / 8)
    assert inked(world, backend) is None
    canvas.fill(WHITE, (8, 16, 24, 8))
    assert inked(world, backend) == (1, 2, 3, 1)


def on_the_longest_shader(world):
    """The runs of rows that take it, in a picture that agrees with the software back end's."""
    assert (difference(world.render("gl"), world.render("software")) > 4).mean() < 0.01
    batches = sprite_pass(system_for(world, "gl")._back_end.scene, None, "stretch", None).batches
    return [batch.rows for batch in batches if batch.material.styled]


def test_only_worlds_that_need_it_take_the_longest_shader(gl):
    world = world_with()
    world.add_palette("ice", {"white": "blue"})
    dot = world.spawn("dot", palette="ice", blend="additive", filter="linear")
    world.spawn(text="HUD", outline="black")
    for outline in ("transparent", "red", "transparent"):
        dot.sprite_ref.outline = outline
        assert bool(on_the_longest_shader(world)) == (outline == "red")


@pytest.mark.parametrize("y_sort", [False, True])
@pytest.mark.parametrize(
    "keys", [{"outline": "red"}, {"blend": "screen"}, {"size": 9}, {"sprite": "soft"}], ids=str
)
def test_a_few_rows_that_need_the_longest_shader_leave_a_crowd_on_a_short_one(gl, keys, y_sort):
    world = world_with((24, 24))
    world.add_sprite("soft", es.load_sprite(noise(8, 8), filter="smooth"))
    world.add_layer("crowd", order=0, y_sort=y_sort)
    crowd = world.spawn_many("dot", 2000, position=[(40, row) for row in range(2000)], color="gray")
    for row in (700, 701, 1500):
        for key, value in keys.items():
            setattr(crowd[row].sprite_ref, key, value)
    assert on_the_longest_shader(world) == [range(700, 702), range(1500, 1501)]
    crowd[1500].transform.position = (8, 8)
    world.draw_circle((50, 50), 3, layer=1)
    moved = [range(10), range(701, 703)] if y_sort else [range(700, 702), range(1500, 1501)]
    assert on_the_longest_shader(world) == [*moved, range(2000, 2001)]
    assert on_the_longest_shader(world) == moved


def test_a_backdrop_is_not_put_on_the_longest_shader_by_a_shape(gl):
    world = world_with(sky=solid(BLUE, 600))
    world.spawn("sky"), world.spawn(shape="rect", size=4, position=(8, 8))
    assert on_the_longest_shader(world) == [range(1, 2)]
