"""The default properties of classes, from the Tiled project."""

import json
import zipfile

import pytest

import ecs_sprites as es
from tests.assets.tiled.helper import layer, load, properties, sheet, tag, tmx

KINDS = {bool: "bool", int: "int", str: "string"}


def a_class(name, *more, uses=("property", "map", "layer", "object", "tile", "tileset"), **members):
    own = [{"name": key, "type": KINDS[type(value)], "value": value} for key, value in members.items()]
    return {"name": name, "type": "class", "useAs": list(uses), "members": [*own, *more]}


def project(folder, *classes, **more):
    folder.mkdir(exist_ok=True)
    enum = {"name": "Mood", "type": "enum", "values": ["calm"]}
    text = json.dumps({"folders": ["."], "propertyTypes": [enum, *classes], **more})
    (folder / "game.tiled-project").write_text(text)


def bat(folder, inner=""):
    folder.mkdir(parents=True, exist_ok=True)
    return tmx(folder, tag("objectgroup", tag("object", inner, id=1, name="bat", type="Enemy")))


def properties_in(path):
    return load(path)[0]["bat"].get(es.MapObject).properties


def test_maps_layers_tilesets_and_tiles_have_their_classes_defaults(tmp_path):
    project(
        tmp_path,
        a_class("Cave", dark=True, depth=1),
        a_class("Wall", solid=True),
        a_class("Air", solid=False),
    )
    plain = sheet(tmp_path, tag("tile", id=0, type="Wall") + tag("tile", id=1, class_="Air"))[0]
    walls = sheet(tmp_path, name="walls", firstgid=5, class_="Wall")[0]
    layers = layer([[1, 3, 5, 0, 0]]) + tag("group", layer([[0, 0, 0, 3, 2]], "top"), class_="Wall")
    world, level = load(tmx(tmp_path, properties(depth=2), plain, walls, layers, class_="Cave"))
    assert level.properties == {"dark": True, "depth": 2}
    assert world.solid_at([(x, 2) for x in range(2, 20, 4)]).tolist() == [True, False, True, True, False]


def test_an_object_has_its_class_s_then_its_tile_s_then_its_template_s_then_its_own(tmp_path):
    only_layers = a_class("Sky", uses=["layer"], a=9)
    project(tmp_path, a_class("Enemy", a=1, b=1, c=1, d=1), a_class("Plant", a=5, e=5), only_layers)
    text, _ = sheet(tmp_path, tag("tile", properties(b=2, c=2, d=2), id=0, type="Plant"))
    (tmp_path / "set.tsx").write_text(text)
    link = tag("tileset", firstgid=1, source="set.tsx")
    (tmp_path / "a.tx").write_text(
        tag("template", link + tag("object", properties(c=3, d=3), gid=1, type="Enemy"))
    )
    things = tag("object", properties(d=4), id=1, template="a.tx") + tag("object", id=2, gid=1)
    _, level = load(tmx(tmp_path, link, tag("objectgroup", things + tag("object", id=3, type="Sky"))))
    assert [each.get(es.MapObject).properties for each in level.objects()] == [
        {"a": 1, "b": 2, "c": 3, "d": 4},
        {"a": 5, "b": 2, "c": 2, "d": 2, "e": 5},
        {},
    ]


def test_a_property_of_a_class_has_all_its_members(tmp_path):
    def member(name, kind, **value):
        return {"name": name, "type": "class", "propertyType": kind, "value": value}

    glow = {"name": "glow", "type": "color", "value": "#80ff0000"}
    bag = a_class("Bag", member("coin", "Coin", worth=5), size=1)
    project(
        tmp_path, a_class("Coin", worth=1, metal="tin"), bag, a_class("Enemy", member("bag", "Bag"), glow)
    )
    own = tag("property", properties(size=3), name="spare", type="class", propertytype="Bag")
    coin = {"worth": 5, "metal": "tin"}
    assert properties_in(bat(tmp_path, tag("properties", own))) == {
        "glow": "#ff000080",
        "bag": {"size": 1, "coin": coin},
        "spare": {"size": 3, "coin": coin},
    }


def test_the_nearest_project_above_the_map_counts_also_in_a_zip(tmp_path):
    project(tmp_path, a_class("Enemy", health=1))
    path = bat(tmp_path / "game/maps/caves")
    assert properties_in(path) == {"health": 1}
    project(tmp_path / "game", a_class("Enemy", health=2))
    assert properties_in(path) == {"health": 2}
    with zipfile.ZipFile(tmp_path / "game.zip", "w") as archive:
        archive.write(path, "maps/level.tmx")
        archive.write(tmp_path / "game/game.tiled-project", "game.tiled-project")
    assert properties_in(tmp_path / "game.zip/maps/level.tmx") == {"health": 2}


@pytest.mark.parametrize(
    "text",
    [
        tag(
            "objecttypes",
            tag("objecttype", tag("property", name="health", type="int", default=3), name="Enemy"),
        ),
        '[{"name": "Enemy", "properties": [{"name": "health", "type": "int", "value": 3}]}]',
    ],
)
def test_the_object_types_of_an_older_project(tmp_path, text):
    project(tmp_path, objectTypesFile="types")
    (tmp_path / "types").write_text(text)
    assert properties_in(bat(tmp_path)) == {"health": 3}


@pytest.mark.parametrize("text", ["", "{", '{"propertyTypes": 3}', '{"propertyTypes": [{"type": "class"}]}'])
def test_a_damaged_project_is_named_and_matters_only_to_a_map_with_classes(tmp_path, text):
    (tmp_path / "game.tiled-project").write_text(text)
    load(tmx(tmp_path, layer([[0]])))
    with pytest.warns(es.EcsSpritesWarning, match=r"game\.tiled-project"):
        assert properties_in(bat(tmp_path)) == {}


def test_a_class_within_itself_is_refused(tmp_path):
    project(
        tmp_path, a_class("Enemy", {"name": "twin", "type": "class", "propertyType": "Enemy", "value": {}})
    )
    with pytest.raises(es.LimitError, match="classes within classes"):
        load(bat(tmp_path))
