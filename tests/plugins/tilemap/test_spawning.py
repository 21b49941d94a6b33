"""Objects that are spawned from the world's templates."""

import numpy as np
import pytest

import ecs_sprites as es
from tests.assets.tiled.helper import H, layer, noise, picture, properties, save, sheet, tag, tmx


class Vitals(es.Component):
    health = es.Field(np.int32, default=1)
    home = es.Field(np.float32, 2)


def level(folder, *things, inner=""):
    return tmx(folder, sheet(folder, inner)[0], tag("objectgroup", "".join(things), name="actors"))


def world_with(**keys):
    world = es.World()
    world.register(Vitals)
    world.add_sprite("bat", es.load_sprite(noise(4, 4), anchor="bottom"))
    world.add_template("bat", **{"sprite": "bat", "velocity": (1, 2), "components": {"Vitals": {}}, **keys})
    return world


def point(inner="", **given):
    return tag(
        "object", tag("point") + inner, **{"id": 1, "name": "one", "type": "bat", "x": 5, "y": 6, **given}
    )


def test_an_object_is_spawned_from_the_template_of_its_class_only_when_asked(tmp_path):
    path = level(tmp_path, point(properties(loot="gem")), point(id=2, name="two", type="rat"))
    world = world_with()
    assert [each.name for each in world.add_map(path, spawn=True, position=(100, 0)).objects()] == [
        "one",
        "two",
    ]
    bat = world["one"]
    assert (bat.sprite_ref.sprite, bat.sprite_ref.visible) == ("bat", True)
    assert bat.sprite_ref.layer == world.layers["actors"].order
    assert (tuple(bat.transform.position), tuple(bat.motion.velocity)) == ((105, 6), (1, 2))
    assert (bat.get(es.MapObject).properties, bat.get(Vitals).health) == ({"loot": "gem"}, 1)
    assert not world["two"].sprite_ref.visible
    world.maps["level"].remove()
    assert not bat.alive
    world.add_map(path)
    assert not world["one"].has(Vitals)


@pytest.mark.parametrize(
    "given",
    [
        properties(velocity="3, -4", collide="bounce", alpha=9, health=7, home="[1, 2]", material=""),
        properties(
            velocity="(3,-4)", collide="bounce", alpha="9", **{"Vitals.health": 7, "Vitals.home": "1,2"}
        ),
        tag(
            "properties",
            tag("property", properties(x=3, y=-4.0), name="velocity", type="class")
            + tag("property", name="collide", value="bounce")
            + tag("property", name="color", type="color", value="#09ffffff")
            + tag("property", properties(health=7, home="1, 2"), name="Vitals", type="class"),
        ),
    ],
)
def test_properties_are_keys_however_tiled_can_hold_them(tmp_path, given):
    world = world_with()
    world.add_map(level(tmp_path, point(given)), spawn=True)
    bat = world["one"]
    assert (tuple(bat.motion.velocity), bat.get(es.Body).collide, bat.sprite_ref.alpha) == (
        (3, -4),
        "bounce",
        9,
    )
    assert (bat.get(Vitals).health, tuple(bat.get(Vitals).home)) == (7, (1, 2))


@pytest.mark.parametrize("anchor", [{}, {"anchor": "center"}, {"anchor": "top-left"}])
@pytest.mark.parametrize("shown", [{}, {"gid": 1}, {"gid": 1 | H}, {"gid": 1, "rotation": 90}])
def test_the_sprite_is_where_the_editor_shows_the_object(tmp_path, anchor, shown):
    path = level(tmp_path, tag("object", id=1, name="one", type="bat", x=8, y=12, width=4, height=4, **shown))
    world, plain = world_with(**anchor), es.World()
    world.add_map(path, spawn=True)
    plain.add_map(path)
    assert world["one"].box() == pytest.approx(plain["one"].box())
    assert world["one"].sprite_ref.flip_x == plain["one"].sprite_ref.flip_x


def test_a_template_with_no_sprite_adds_to_the_tile_which_keeps_its_shape(tmp_path):
    trunk = tag("tile", tag("objectgroup", tag("object", x=1, y=3, width=2, height=1)), id=1, type="tree")
    world = world_with()
    world.add_template("tree", solid=True, components={"Vitals": {"health": 5}})
    world.add_map(level(tmp_path, tag("object", id=1, gid=2, x=0, y=4), inner=trunk), spawn=True)
    assert (world["tree#1"].sprite_ref.frame, world["tree#1"].get(Vitals).health) == (1, 5)
    assert world.solid_at([(2, 1), (2, 3.5)]).tolist() == [False, True]


@pytest.mark.parametrize(
    ("keys", "given", "message"),
    [
        ({}, {"collide": "slid"}, "object 2.*did you mean slide"),
        ({}, {"health": "lots"}, "object 2.*health"),
        ({}, {"layer": "nowhere"}, "unknown layer"),
        ({"count": 3}, {}, "makes a group"),
    ],
)
def test_a_bad_property_is_named_and_changes_nothing(tmp_path, keys, given, message):
    world = world_with(scale={"min": 1, "max": 2}, **keys)
    before = world.state_hash(), list(world.sprites), list(world.layers)
    with pytest.raises(es.EcsSpritesError, match=message) as caught:
        world.add_map(level(tmp_path, point(), point(properties(**given), id=2)), spawn=True)
    assert "level.tmx" in str(caught.value)
    assert (world.state_hash(), list(world.sprites), list(world.layers)) == before


def test_a_scene_s_templates_may_name_the_map_s_layers_and_its_entities_the_objects(tmp_path):
    save(tmp_path / "bat.png", noise(4, 4))
    level(tmp_path, point(properties(health=4)))
    (tmp_path / "scene.toml").write_text(
        'maps = [{ source = "level.tmx", spawn = true }]\nsprites.bat.source = "bat.png"\n'
        'templates.bat = { sprite = "bat", layer = "actors", components.Vitals = {} }\n'
        'entities = [{ name = "hat", sprite = "bat", parent = "one" }]\ncamera.follow = "one"\n'
    )
    world = es.load_scene(tmp_path / "scene.toml", components=[Vitals])
    assert (world["one"].get(Vitals).health, world["hat"].box()) == (4, world["one"].box())
    level(tmp_path, point(properties(alpha=-1)))
    with pytest.raises(es.SceneError, match=r"level\.tmx.*object 1.*alpha") as caught:
        es.load_scene(tmp_path / "scene.toml", components=[Vitals])
    assert len(caught.value.errors) == 1


def test_what_is_spawned_on_a_solid_layer_is_solid_unless_its_template_says_not(tmp_path):
    path = level(tmp_path, tag("object", id=1, type="bat", x=8, y=8, width=4, height=4))
    for keys, is_solid in (({}, True), ({"solid": False}, False)):
        world = world_with(**keys)
        world.add_map(path, spawn=True, solid="actors")
        assert world.solid_at((10, 10)) == is_solid


def test_asking_before_there_is_a_template_warns(tmp_path):
    with pytest.warns(es.EcsSpritesWarning, match="no templates"):
        es.World().add_map(level(tmp_path, point()), spawn=True)


def test_tiles_keep_their_pictures_beside_a_template_that_brings_a_sprite_of_its_own(tmp_path):
    tileset, tiles = sheet(tmp_path)
    world = es.World((4, 4))
    world.add_template("bat", shape="rect", size=1)
    world.add_map(tmx(tmp_path, tileset, layer([[3]]), tag("objectgroup", point())), spawn=True)
    assert (picture(world) == tiles[2]).all()
