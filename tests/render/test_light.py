"""Ambient light and lights, beside pictures that are worked out with Pillow and numpy."""

import numpy as np
import pytest
from PIL import Image, ImageChops

import ecs_sprites as es
from ecs_sprites.render import RenderSystem
from ecs_sprites.render.pictures import system_for
from tests.render.helper import DRAW_CALLS, WHITE, difference, noise, solid, world_with

SIZE = (48, 36)


def light_at_pixels(ambient, lights):
    y, x = np.mgrid[: SIZE[1], : SIZE[0]] + 0.5
    total = np.zeros((*x.shape, 3)) + np.divide(ambient, 255)
    for (at_x, at_y), radius, color, intensity in lights:
        share = np.maximum(1 - ((x - at_x) ** 2 + (y - at_y) ** 2) / radius**2, 0) ** 2
        total += share[..., None] * np.divide(color, 255) * intensity
    return total


def layered(seed):
    """A world with a sheet of noise on each layer, a few dim lights, and their sum as an image."""
    random = np.random.default_rng(seed)
    arts = {
        name: noise(*SIZE, seed * 9 + n, (0, 0, 130, 255)) for n, name in enumerate(("a", "b", "c", "hud"))
    }
    world = world_with(SIZE, "#8090a0", **arts)
    for name in arts:
        world.add_layer(name, screen=name == "hud")
        world.spawn(name, layer=name)
    lights = [
        (random.uniform(-5, 50, 2), random.uniform(3, 30), random.integers(0, 256, 3), random.uniform(0, 0.2))
        for _ in range(4)
    ]
    for position, radius, color, intensity in lights:
        world.spawn(position=position, light_radius=radius, light_color=color, light_intensity=intensity)
    world.lighting.ambient = (20, 40, 50)
    light = Image.fromarray(np.rint(light_at_pixels((20, 40, 50), lights) * 255).astype(np.uint8))
    return world, {name: Image.fromarray(art) for name, art in arts.items()}, light.convert("RGBA")


@pytest.mark.parametrize("scale", [1, 2])
@pytest.mark.parametrize("layers", [None, ["b"], ["a", "c"], ["b", "c", "hud"], []])
@pytest.mark.parametrize("seed", range(2))
def test_the_chosen_layers_are_multiplied_by_the_light(backend, seed, layers, scale):
    world, sheets, light = layered(seed)
    world.lighting.layers = layers
    expected = Image.new("RGBA", SIZE, "#8090a0")
    expected = ImageChops.multiply(expected, light) if layers is None else expected
    for name, sheet in sheets.items():
        is_lit = name != "hud" if layers is None else name in layers
        expected.alpha_composite(ImageChops.multiply(sheet, light) if is_lit else sheet)
    expected = expected.resize((SIZE[0] * scale, SIZE[1] * scale), Image.Resampling.NEAREST)
    assert difference(world.render(backend, scale=scale), expected).max() <= 3


def test_thousands_of_lights_add_up_and_may_be_brighter_than_white(backend):
    random, world = np.random.default_rng(0), world_with(SIZE, "#404040")
    places, radii, colors = (
        random.uniform(0, 40, (3000, 2)),
        random.uniform(1, 9, 3000),
        noise(1, 3000)[:, 0, :3],
    )
    world.spawn_many(
        None, 3000, position=places, light_radius=radii, light_color=colors, light_intensity=0.05
    )
    light = light_at_pixels((255, 255, 255), zip(places, radii, colors, [0.05] * 3000, strict=True))
    assert light.max() > 2
    assert difference(world.render_array(backend)[..., :3], np.minimum(64 * light + 0.5, 255)).max() <= 1


def test_lights_follow_the_camera_their_sprites_layer_and_each_view(backend):
    world = world_with(SIZE, "white", none=solid((0, 0, 0, 0)))
    world.lighting.ambient = "black"
    world.add_layer("far", parallax=0.5)
    world.camera.set(position=(124, 18), zoom=2, rotation=90)
    world.spawn(position=(128, 20), light_radius=5, light_color="red")
    world.spawn("none", position=(70, 13), layer="far", light_radius=4, light_color="lime")
    red, green = world.camera.world_to_screen((128, 20)), world.camera.world_to_screen((70, 13), "far")
    expected = light_at_pixels(0, [(red, 10, (255, 0, 0), 1), (green, 8, (0, 255, 0), 1)]) * 255
    assert expected.max(axis=(0, 1))[:2].min() > 200
    world.add_view("inset", (36, 24, 12, 12), position=(128, 20))
    inset = [((42, 30), 5, (255, 0, 0), 1), ((36 + 70 - 61, 24 + 13 - 7), 4, (0, 255, 0), 1)]
    expected[24:, 36:] = light_at_pixels(0, inset)[24:, 36:] * 255
    assert difference(world.render_array(backend)[..., :3], expected + 0.5).max() <= 1


def test_light_leaves_a_clear_background_and_the_overlays_alone(backend):
    world = world_with(SIZE, "transparent")
    world.spawn("dot")
    world.lighting.ambient = "#800000"
    picture = world.render(backend)
    assert [picture.getpixel(at) for at in ((1, 1), (9, 9))] == [(128, 0, 0, 255), (0, 0, 0, 0)]
    assert (
        world.render_array(backend)[..., 1].max()
        == 0
        < np.array(world.render(backend, boxes=True))[..., 1].max()
    )


def test_daylight_is_one_draw_call_and_the_same_hash(gl, calls):
    world = world_with()
    world.spawn("dot")
    before, lamp = world.state_hash(), world.snapshot()
    world.lighting.ambient = "gray"
    assert world.state_hash() != before
    world.restore(lamp)
    world.lighting.set(ambient="white", layers=None)
    draws = calls(*DRAW_CALLS)
    RenderSystem(world).process()
    assert len(draws) == 1 and world.state_hash() == before


def test_lights_in_a_scene_and_from_an_emitter(tmp_path):
    (tmp_path / "s.toml").write_text(
        'window = { size = [20, 20], background = "white" }\nlighting.ambient = "black"\n'
        '[[entities]]\nposition = [10.5, 10.5]\nemitter = { bursts = [{ count = 1 }], light_color = "red", '
        'tweens = [{ property = "light_intensity", to = 0 }] }\n'
    )
    world = es.load_scene(tmp_path / "s.toml")
    world.step(0.5)
    assert world.render("software").getpixel((10, 10)) == (128, 0, 0, 255)
    (tmp_path / "s.toml").write_text('[lighting]\nlayers = ["grond"]\n[[entities]]\nlight_radius = -1\n')
    with pytest.raises(
        es.SceneError, match=r"(?s)s.toml:2: lighting.layers.*grond.*s.toml:4: .*light_radius"
    ):
        es.load_scene(tmp_path / "s.toml")


WILD = np.array([np.nan, np.inf, -np.inf, 1e30, -1e30, 3e9, 1e-30, 0, 1, 7, -2], np.float32)


@pytest.mark.filterwarnings("error")
def test_a_wild_light_spoils_nothing(backend):
    world = world_with(SIZE, "white")
    lights, random = world.spawn_many(None, 300, es.Light), np.random.default_rng(0)
    lights.transform.position[:] = random.choice(WILD, (300, 2))
    lights.get(es.Light).radius[:], lights.get(es.Light).intensity[:] = random.choice(WILD, (2, 300))
    assert (world.render_array(backend) == WHITE).all()


@pytest.mark.parametrize("seed", range(30))
def test_the_kernels_stay_inside_their_arrays(seed):
    random = np.random.default_rng(seed)
    height, width, lines, columns = random.integers(1, 40, 4)
    guarded, lights = np.full((height + 2, width + 2), 9, np.uint32), random.choice(WILD, (seed * 3, 8))
    layer = random.integers(0, 2**32, (height, width), np.uint32)
    system = system_for(world_with(), "software")
    system.pack()
    light = (guarded[1:-1, 1:-1], seed % 2, (columns, lines), (0, 1, 2), lights)
    system._back_end._rasteriser().draw(layer, range(0), system._back_end.scene.view, None, light)
    assert (guarded != 9).any()
    guarded[1:-1, 1:-1] = 9
    assert (guarded == 9).all()
