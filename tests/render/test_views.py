"""Several cameras in one window, and many small pictures in one call."""

import runpy

import numpy as np
import pytest
from PIL import Image

import ecs_sprites as es
from tests.render.helper import BLUE, GREEN, RED, ROOT, difference, noise, solid, world_with
from tests.render.software.scenes import random_scene

LAYERS = ("ground", "actors", "hud")


def scattered(seed):
    """A world, and each layer of it as Pillow draws it on 200x200 pixels."""
    random, art = np.random.default_rng(seed), noise(7, 5, seed, (0, 120, 255))
    world, sheets = world_with((64, 48), "navy", art=art), {}
    for name in LAYERS:
        world.add_layer(name, screen=name == "hud")
        places = random.integers(0, 44 if name == "hud" else 190, (3 if name == "hud" else 400, 2))
        world.spawn_many("art", len(places), position=places, layer=name, static=name == "ground")
        sheets[name] = Image.new("RGBA", (200, 200))
        for place in places.tolist():
            sheets[name].alpha_composite(Image.fromarray(art), tuple(place))
    return world, sheets


def seen(sheets, names, centre, size, background="navy", zoom=1):
    picture, (across, down) = Image.new("RGBA", size, background), (side // 2 // zoom for side in size)
    for name in names:
        part = sheets[name].crop((centre[0] - across, centre[1] - down, centre[0] + across, centre[1] + down))
        picture.alpha_composite(part.resize(size, Image.Resampling.NEAREST))
    return picture


@pytest.mark.parametrize("scale", [1, 3])
@pytest.mark.parametrize("seed", range(3))
def test_a_split_screen_with_a_minimap_is_what_pillow_pastes_together(backend, seed, scale):
    world, sheets = scattered(seed)
    world.camera.set(rect=(0, 0, 32, 48), position=(20, 30))
    world.add_view("right", (32, 0, 32, 48), position=(170, 160), zoom=2)
    world.add_view("map", (22, 30, 20, 14), position=(100, 20), layers=["actors"], background="#ff000080")
    world.add_view("off", (0, 0, 64, 48), shown=False)
    expected = Image.new("RGBA", (64, 48))
    expected.paste(seen(sheets, LAYERS[:2], (20, 30), (32, 48)))
    expected.paste(seen(sheets, LAYERS[:2], (170, 160), (32, 48), zoom=2), (32, 0))
    expected.alpha_composite(seen(sheets, ["actors"], (100, 20), (20, 14), "#ff000080"), (22, 30))
    expected.alpha_composite(sheets["hud"].crop((0, 0, 64, 48)))
    expected = expected.resize((64 * scale, 48 * scale), Image.Resampling.NEAREST)
    assert difference(world.render(backend, scale=scale), expected).max() <= 3


def test_a_screen_layer_that_a_view_lists_is_fixed_to_that_view_alone(backend):
    world = world_with()
    world.add_layer("second hud", screen=True)
    world.spawn("dot", layer="second hud", color=RED)
    world.add_view("second", (16, 8, 16, 16), layers=["second hud"], position=(500, 500), background=BLUE)
    picture = world.render(backend)
    assert [picture.getpixel(at) for at in ((0, 0), (16, 8), (20, 8))] == [world.background, RED, BLUE]


def test_a_backdrop_that_is_fixed_to_the_screen_stays_behind(backend):
    world = world_with(sky=solid(BLUE, 32))
    world.add_layer("sky", screen=True)
    world.spawn("sky", layer="sky")
    world.spawn("dot", layer=5, position=(16, 12), color=RED)
    world.add_view("inset", (0, 0, 8, 8))
    picture = world.render(backend)
    assert [picture.getpixel(at) for at in ((16, 12), (4, 4), (1, 1))] == [RED, RED, BLUE]


def test_a_view_follows_maps_points_owns_pixels_and_outlasts_a_restore(tmp_path):
    world = world_with()
    plain, hero = world.snapshot(), world.spawn("dot", position=(300, 200), velocity=(10, 0))
    before, view = world.snapshot(), world.add_view("chase", (20, 10, 12, 8), follow=hero, layers=[0, 1])
    snapshot = world.snapshot()
    world.step(1)
    assert view.position == (310, 200) and view.layers == (0, 1) and view.rect == (20, 10, 12, 8)
    assert view.world_to_screen((310, 200)) == (26, 14) and view.screen_to_world((20, 10)) == (304, 196)
    assert world.render_owners().at(26, 14) == hero
    world.save(tmp_path / "w.esw")
    assert es.load_world(tmp_path / "w.esw").state_hash() == world.state_hash()
    world.restore(before)
    assert not world.views
    world.restore(snapshot)
    assert view.position == (300, 200)
    world.restore(plain)
    assert world.state_hash() == world_with().state_hash()


def test_the_pointer_and_pick_allow_for_the_cameras_rectangle():
    world = world_with()
    dot = world.spawn("dot", position=(100, 100), color=GREEN)
    world.camera.set(rect=(16, 0, 16, 24), position=(100, 100))
    assert world.render("software").getpixel((25, 13)) == GREEN
    assert world.pick(world.camera.screen_to_world((25, 13))) == dot


def test_views_are_interpolated():
    world = world_with()
    world.display.interpolate = True
    world.add_view("chase", (0, 0, 8, 8), follow=world.spawn("dot", position=(90, 0), velocity=(480, 0)))
    world.step()
    from ecs_sprites.render.pictures import system_for

    system_for(world, "software").fraction = 0.5
    assert world.render_array("software")[4, :8, 0].tolist() == [0] * 4 + [255] * 4


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"rect": (30, 0, 8, 8)}, "rect: .*inside the window's 32x24"),
        ({"rect": (0, 0, 0, 8)}, "rect"),
        ({"rect": (0, 0, 8, 8), "layers": ["hdu"]}, "layers: unknown layer 'hdu'"),
        ({"rect": (0, 0, 8, 8), "layers": "hud"}, "layers: expected a list"),
        ({"rect": (0, 0, 8, 8), "zom": 2}, "did you mean zoom"),
    ],
)
def test_a_wrong_view_is_refused_and_not_added(keys, message):
    world = world_with()
    with pytest.raises(es.EcsSpritesError, match=message):
        world.add_view("map", **keys)
    assert not world.views


def test_views_in_a_scene(tmp_path):
    text = 'layers.top = {}\nentities = [{ name = "eye", position = [5, 6] }]\n[views.map]\nfollow = "eye"\n'
    (tmp_path / "s.toml").write_text(text + 'rect = [1, 2, 30, 40]\nlayers = ["top", 0]\n')
    view = es.load_scene(tmp_path / "s.toml").views["map"]
    assert (view.position, view.rect, view.layers) == ((5, 6), (1, 2, 30, 40), ("top", 0))
    (tmp_path / "s.toml").write_text(text + "rect = [1, 2, 30000, 40]\n")
    with pytest.raises(es.SceneError, match=r"s.toml:5: views.map.rect"):
        es.load_scene(tmp_path / "s.toml")


@pytest.mark.parametrize("seed", range(3))
def test_render_views_gives_what_pillow_crops(backend, seed):
    world, sheets = scattered(seed)
    centres, before = np.random.default_rng(seed).integers(-10, 210, (12, 2)), world.state_hash()
    for options, names in (
        ({}, LAYERS[:2]),
        ({"layers": ["actors"], "zoom": 2, "background": "red"}, ["actors"]),
    ):
        pictures = world.render_views(centres, (24, 16), backend, **options)
        own = {key: value for key, value in options.items() if key != "layers"}
        expected = [np.array(seen(sheets, names, centre, (24, 16), **own)) for centre in centres.tolist()]
        assert pictures.shape == (12, 16, 24, 4) and difference(pictures, expected).max() <= 3
    assert world.state_hash() == before


@pytest.mark.parametrize("seed", range(40))
def test_each_of_many_views_is_what_the_camera_would_draw_there(seed):
    random, (world, _) = np.random.default_rng(seed), random_scene(seed)
    centres, zoom = random.uniform(-30, 120, (6, 2)), float(random.choice([0.4, 1, 1, 2.5]))
    if seed % 4 == 0:
        world.lighting.ambient = "#406080"
        world.spawn(position=(30, 30), light_radius=50)
    layers = list(range(-8, 9))
    pictures = world.render_views(centres, world.size, zoom=zoom, layers=layers)
    for centre, picture in zip(centres, pictures, strict=True):
        world.camera.set(position=centre, zoom=zoom, rotation=0)
        assert np.array_equal(picture, world.render_array("software"))


@pytest.mark.parametrize("seed", range(20))
def test_many_views_of_wild_values(seed):
    random, world = np.random.default_rng(seed), world_with()
    wild = np.array([np.nan, np.inf, -np.inf, 1e30, -1e30, 3e9, 0, 1, 5, -2], np.float32)
    group = world.spawn_many("dot", 70)
    group.transform.position[:], group.transform.scale[:] = random.choice(wild, (2, 70, 2))
    world.spawn("dot", position=(-2, -2), color=RED)
    centres = [(0, 0), *random.choice([1e29, -3e9, 0, 2], (5, 2))]
    assert tuple(world.render_views(centres, (9, 7))[0, 3, 4]) == RED


def test_centres_may_be_entities_or_none_at_all():
    world = world_with()
    group = world.spawn_many("dot", 2, position=[(0, 0), (50, 9)], color=[RED, GREEN])
    assert world.render_views(group, (2, 2))[:, 1, 1].tolist() == [list(RED), list(GREEN)]
    assert world.render_views(group[1]).shape == (1, 84, 84, 4)
    assert world.render_views([], (3, 2)).shape == (0, 2, 3, 4)
    assert not world_with().render_views([(0, 0)], background="transparent").any()
    for wrong in ({"centres": [(np.nan, 0)]}, {"size": (0, 4)}, {"zoom": 0}, {"size": (10**6, 10**6)}):
        with pytest.raises(es.EcsSpritesError):
            world.render_views(**{"centres": [(0, 0)], **wrong})


def test_the_vectorised_environment_can_be_played_from_its_pictures():
    pytest.importorskip("gymnasium")
    kind = runpy.run_path(str(ROOT / "scenes" / "gym_env.py"))["Coins"]
    env, twin = kind(8), kind(8)
    pictures, _ = env.reset(seed=1)
    assert pictures in env.observation_space and np.array_equal(pictures, twin.reset(seed=1)[0])
    assert not np.array_equal(pictures, twin.reset(seed=2)[0])
    earned, idle, ends = np.zeros(8), np.zeros(8), []
    for step in range(203):
        actions = []
        for picture in pictures:  # head for the nearest gold pixel
            away = np.argwhere((picture[..., 0] > 200) & (picture[..., 2] < 120))[:, ::-1] - 42
            away = away[np.abs(away).max(axis=1) > 7]  # not its own eyes
            x, y = away[np.abs(away).sum(axis=1).argmin()] if len(away) else (1, 0)
            actions.append(int(x > 0) if abs(x) > abs(y) else 2 + int(y > 0))
        pictures, rewards, _, truncated, _ = env.step(np.array(actions))
        earned, idle = earned + rewards, idle + twin.step(np.zeros(8, int))[1]
        ends += [step] * bool(truncated.all())
    assert ends == [199] and earned.sum() > 3 * idle.sum() + 20
