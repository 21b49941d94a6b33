import itertools
import zipfile

import numpy as np
import pytest

import ecs_sprites as es
from ecs_sprites.scene.building import build_scene
from tests.scene.helper import HERO, Health, folder, load, save_art, write  # noqa: F401

SCENE = """
    format = 1
    seed = 7

    [window]
    size = [320, 180]
    background = "#20243a"

    [camera]
    position = [150, 90]
    zoom = 2.0

    [[entities]]
    name = "hero"
    sprite = "hero"
    position = [160, 120]
    action = ["attack", "idle"]

    [[entities]]
    name = "bats"
    sprite = "hero"
    count = 1000
    position = { min = [0, 0], max = [320, 180] }
    velocity = { min = [-90, -90], max = [90, 90] }
    edges = "wrap"
    phase = { min = 0, max = 1 }
"""


def test_a_scene_is_the_world_that_the_same_calls_make():
    made = es.World((320, 180), 7, background="#20243a")
    actions = {
        "idle": {"frames": [0, 1], "fps": 10},
        "attack": {"frames": "2-3", "fps": 10, "mode": "once", "markers": {"hit": 1}},
    }
    made.add_sprite("hero", es.load_sprite("hero.png", grid=(8, 8), actions=actions))
    made.spawn("hero", name="hero", position=(160, 120), action=["attack", "idle"])
    made.spawn_many(
        "hero",
        1000,
        name="bats",
        position={"min": (0, 0), "max": (320, 180)},
        velocity={"min": (-90, -90), "max": (90, 90)},
        edges="wrap",
        phase={"min": 0, "max": 1},
    )
    made.camera.set(position=(150, 90), zoom=2)
    loaded = load(SCENE)
    assert (loaded.size, loaded.background) == ((320, 180), (0x20, 0x24, 0x3A, 255))
    for world in (made, loaded):
        world.step(0.25)
    assert loaded["hero"].animator.action == "idle"
    assert loaded.state_hash() == made.state_hash()


def test_the_seed_decides_and_can_be_replaced():
    hashes = [load(SCENE, **seed).state_hash() for seed in ({}, {"seed": 7}, {"seed": 0})]
    assert hashes[0] == hashes[1] != hashes[2]


def test_an_empty_file_is_an_empty_world_and_a_warning():
    with pytest.warns(es.EcsSpritesWarning, match="the file is empty"):
        world = load("", tail="")
    assert (world.size, world.entity_count) == ((640, 360), 0)


def test_settings_layers_and_input():
    world = load("""
        step_rate = 50
        time_scale = 0.5
        window = { title = "Mine", scaling = "integer", cursor = "hero" }
        input = { jump = ["space", "w"], fire = "mouse_left" }
        layers = { back = { parallax = 0.5 }, front = { y_sort = true } }
        camera.follow = "hero"
        entities = [{ name = "hero", sprite = "hero", layer = "front", position = [5, 6] }]
    """)
    world.step()
    assert (world.time, world.title, world.display.cursor) == (0.01, "Mine", "hero")
    assert dict(world.input.bindings) == {"jump": ("space", "w"), "fire": ("mouse_left",)}
    assert world["hero"].sprite_ref.layer == world.layers["front"].order == 2
    assert world.camera.position == (5, 6)


def test_values_may_be_ranges_choices_or_one_for_each_member():
    world = load("""
        [[entities]]
        name = "random"
        sprite = "hero"
        count = { min = 200, max = 300 }
        scale = { min = 1, max = 2 }
        action = { choice = ["idle", ["attack", "idle"]] }
        color = { choice = ["red", [0, 0, 255]] }

        [[entities]]
        name = "listed"
        sprite = "hero"
        count = 2
        position = [[1, 2], [3, 4]]
        flip_x = [true, false]
        color = ["red", "blue"]
        scale = [2, 3]
    """)
    random, listed = world["random"], world["listed"]
    assert 200 <= len(random) <= 300
    assert 1 <= random.transform.scale.min() < 1.1 and 1.9 < random.transform.scale.max() <= 2
    assert set(random.animator.action) == {"idle", "attack"}
    assert np.unique(random.sprite_ref.color, axis=0).tolist() == [[0, 0, 255, 255], [255, 0, 0, 255]]
    assert listed.transform.position.tolist() == [[1, 2], [3, 4]]
    assert listed.sprite_ref.flip_x.tolist() == [True, False]
    assert listed.sprite_ref.color[:, 0].tolist() == [255, 0]
    assert listed.transform.scale.tolist() == [[2, 3], [2, 3]]


def test_components_of_the_user():
    text = """
        entities = [
            { name = "one", components.Health = { points = 3 } },
            { name = "many", count = 50, components.Health.armour = { min = 1, max = 2 } },
        ]
    """
    world = load(text, components=[Health])
    assert world["one"].get(Health).points == 3
    assert set(world["many"].get(Health).armour) == {1, 2}
    with pytest.warns(es.EcsSpritesWarning, match="left out and not checked.*: Health$"):
        assert not build_scene(es.World, write(text, tail=HERO), skip_components=True)["one"].has(Health)


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
@pytest.mark.parametrize("count", ["", "count = 2"])
def test_parents_may_come_before_or_after_their_children(order, count):
    family = [
        'name = "body"\nsprite = "hero"\nposition = [10, 20]\nvelocity = [10, 0]\nscale = 2',
        'name = "arm"\nparent = "body"\nsocket = "hand"\nposition = [1, 0]\n'
        'tweens = [{ property = "position", to = [1, 5], duration = 1 }]',
        f'name = "wand"\nparent = "arm"\nupright = true\nposition = [0, 3]\n{count}\n'
        'emitter = { name = "sparks", rate = 5, prewarm = true }',
    ]
    world = load("".join(f"[[entities]]\n{family[index]}\n" for index in order))
    for name in ("wand", "sparks"):
        assert np.unique(np.reshape(world[name].transform.position, (-1, 2)), axis=0).tolist() == [[16, 23]]
    world.step(1)
    assert np.unique(np.reshape(world["wand"].transform.position, (-1, 2)), axis=0).tolist() == [[26, 33]]
    world["body"].despawn()
    assert "arm" not in world


def test_a_map_brings_layers_and_entities_that_the_scene_can_name():
    write(
        """
        <map version="1.10" orientation="orthogonal" renderorder="right-down" width="2" height="1"
             tilewidth="8" tileheight="8" infinite="0" nextlayerid="3" nextobjectid="2">
          <tileset firstgid="1" name="t" tilewidth="8" tileheight="8" tilecount="4" columns="4">
            <image source="../hero.png" width="32" height="8"/>
          </tileset>
          <layer id="1" name="floor" width="2" height="1"><data encoding="csv">1,2</data></layer>
          <objectgroup id="2" name="things">
            <object id="1" name="door" x="5" y="6"><point/></object>
          </objectgroup>
        </map>
        """,
        "levels/one.tmx",
    )
    write('[[maps]]\nsource = "one.tmx"\nposition = [10, 0]', "levels/one.toml")
    world = load("""
        include = "levels/one.toml"
        entities = [{ name = "hero", sprite = "hero", layer = "floor", parent = "door" }]
    """)
    assert tuple(world["hero"].transform.position) == (15, 6)
    assert world["hero"].sprite_ref.layer == world.layers["floor"].order


def test_a_scene_in_a_zip_finds_its_art_there():
    with zipfile.ZipFile("game.zip", "w") as archive:
        archive.write("hero.png", "data/hero.png")
        archive.writestr("data/scene.toml", 'include = "art.toml"')
        archive.writestr("data/art.toml", HERO)
    assert len(es.load_scene("game.zip/data/scene.toml").sprites["hero"].frames) == 4


def test_the_cache_shares_art_only_for_the_same_file_and_options():
    save_art("other/hero.png", frames=5)
    cache = {}
    first, elsewhere, other_file, other_options = (
        build_scene(es.World, write(text, name), cache=cache).sprites["hero"]
        for name, text in [
            ("a.toml", HERO),
            ("other/b.toml", HERO.replace("hero.png", "../hero.png")),
            ("other/c.toml", HERO),
            ("d.toml", HERO.replace("fps = 10", "fps = 5")),
        ]
    )
    assert first is elsewhere
    assert len(other_file.frames) == 5
    assert other_options.actions["idle"].durations[0] == 0.2
    assert len(cache) == 3


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_however_the_file_was_saved(folder, encoding, newline):  # noqa: F811
    text = 'window.title = "Café"\n\n[[entities]]\nname = "a"\n'.replace("\n", newline)
    (folder / "scene.toml").write_bytes(text.encode(encoding))
    assert es.load_scene("scene.toml").title == "Café"
    (folder / "scene.toml").write_bytes(text.replace("name", "nme").encode(encoding))
    with pytest.raises(es.SceneError, match=r"^scene\.toml:4: "):
        es.load_scene("scene.toml")


@pytest.mark.parametrize(
    "arguments", [{"path": None}, {"components": [int]}, {"components": 3}, {"seed": -1}, {"seed": "1"}]
)
def test_bad_arguments(arguments):
    with pytest.raises(es.InvalidValueError):
        es.load_scene(**{"path": write("seed = 1"), **arguments})
