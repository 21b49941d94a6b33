"""A flaw in a part of a map that nothing shows is at most a warning."""

import json

import numpy as np
import pytest

import ecs_sprites as es
from tests.assets.tiled.helper import animation, layer, load, noise, picture, save, sheet, tag, tmx


def tileset(inner="", **given):
    return tag("tileset", inner, **{"firstgid": 5, "name": "x", "tilewidth": 4, "tileheight": 4, **given})


def image(source):
    return tag("image", source=source)


FLAWS = {
    "cannot find gone.tsx": tag("tileset", firstgid=5, source="gone.tsx"),
    "not valid XML": tag("tileset", firstgid=5, source="broken.tsx"),
    "cannot find gone.png": tileset(image("gone.png")),
    "not an image": tileset(image("broken.tsx")),
    "embedded": tileset(tag("image", tag("data", "AAAA"))),
    "cannot be 0x4": tileset(image("sheet.png"), tilewidth=0),
    "outside its 16x4 image": tileset(image("sheet.png"), columns=9),
    "margin: expected": tileset(image("sheet.png"), margin="wide"),
    "tile 0: cannot find gone.png": tileset(tag("tile", image("gone.png"), id=0)),
    "its animation shows tile 9": tileset(image("sheet.png") + tag("tile", animation((9, 50)), id=0)),
    "duration: expected": tileset(image("sheet.png") + tag("tile", animation((1, -5)), id=0)),
    "two tilesets have the first id 5": tileset(image("sheet.png")) * 2,
}


@pytest.mark.parametrize("cause", FLAWS)
def test_a_flawed_tileset_is_a_warning_until_it_is_shown(tmp_path, cause):
    good, tiles = sheet(tmp_path)
    (tmp_path / "broken.tsx").write_text("<tileset>" + " " * 40)
    with pytest.warns(es.EcsSpritesWarning, match=cause):
        world, _ = load(tmx(tmp_path, good, FLAWS[cause], layer([[2]])), (4, 4))
    assert np.array_equal(picture(world), tiles[1])
    for showing in (layer([[5]]), tag("objectgroup", tag("object", gid=5))):
        with pytest.raises(es.FileError, match=f"shows tile 5, which cannot be read: .*{cause}"):
            load(tmx(tmp_path, good, FLAWS[cause], showing))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("order", [1, -1])
def test_an_empty_tileset_may_share_its_first_id(tmp_path, order):
    good, tiles = sheet(tmp_path)
    world, _ = load(tmx(tmp_path, *[tileset(firstgid=1), good][::order], layer([[1]])), (4, 4))
    assert np.array_equal(picture(world), tiles[0])


def test_the_sound_tiles_beside_flawed_ones_are_kept(tmp_path):
    pixels = save(tmp_path / "a.png", noise(4, 4))
    tiles = [tag("tile", image("gone.png"), id=n) for n in range(5)] + [tag("tile", image("a.png"), id=5)]
    path = tmx(tmp_path, tileset("".join(tiles) + tag("tile")), tag("tileset"), layer([[10]]))
    with pytest.warns(es.EcsSpritesWarning, match="and 4 more"):
        assert np.array_equal(picture(load(path, (4, 4))[0]), pixels)


def test_a_templates_tileset_does_not_stand_in_for_a_flawed_one(tmp_path):
    (tmp_path / "a.tsx").write_text(sheet(tmp_path)[0])
    template = tag("template", tag("tileset", firstgid=1, source="a.tsx") + tag("object", gid=1))
    (tmp_path / "a.tx").write_text(template)
    objects = tag("objectgroup", tag("object", template="a.tx") + tag("object", gid=1))
    with pytest.raises(es.FileError, match=r"gone\.tsx"):
        load(tmx(tmp_path, tag("tileset", firstgid=1, source="gone.tsx"), objects))


@pytest.mark.parametrize(
    "bad",
    [
        {"name": "a", "type": "int", "value": ""},
        {"name": "a", "type": "color", "value": "red"},
        {"name": "a", "type": "list", "value": [1]},
        {"value": 1},
        7,
    ],
)
def test_a_bad_property_is_left_out(tmp_path, bad):
    level = {"width": 1, "height": 1, "tilewidth": 4, "tileheight": 4, "layers": []}
    (tmp_path / "a.tmj").write_text(json.dumps({**level, "properties": [bad, {"name": "b", "value": 2}]}))
    with pytest.warns(es.EcsSpritesWarning, match="custom property is left out"):
        assert load(tmp_path / "a.tmj")[1].properties == {"b": 2}


def test_a_hidden_layer_may_lack_its_image_and_any_layer_its_data(tmp_path):
    hidden = tag("imagelayer", image("gone.png"), name="sketch", visible=0)
    with pytest.warns(es.EcsSpritesWarning, match="hidden layer 'sketch'"):
        _, level = load(tmx(tmp_path, hidden, tag("layer", name="bare", width=2, height=2)))
    assert list(level.layers) == ["sketch", "bare"] and level.layers["bare"].get_tile((1, 1)) == 0


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("group", "own", "blue"), [("add", "normal", 0), ("multiply", "add", 200)])
def test_a_layer_has_its_own_blend_mode_and_not_its_groups(tmp_path, group, own, blue):
    save(tmp_path / "red.png", np.full((4, 4, 4), (100, 0, 0, 255), np.uint8))
    world = es.World((4, 4), background=(0, 0, 200))
    world.add_map(tmx(tmp_path, tag("group", tag("imagelayer", image("red.png"), mode=own), mode=group)))
    assert picture(world)[1, 1].tolist() == [100, 0, blue, 255]
