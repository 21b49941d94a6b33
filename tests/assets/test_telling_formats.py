"""Files are told by their content, and a format that is not read is refused by its name."""

import json
import zipfile

import pytest

import ecs_sprites as es
from tests.assets.art import BLUE, RED, colors, encoded, save, solid, write

FOREIGN = {
    "LDtk.*export Tiled maps": '{"__header__": {"fileType": "LDtk Project JSON", "app": "LDtk"}, "defs": {}}',
    "Ogmo": '{"ogmoVersion": "3.4.0", "width": 8, "height": 8, "layers": []}',
    "Tiled world": '{"maps": [], "type": "world"}',
    "Lua": 'return {\n  version = "1.10",\n  tiledversion = "1.10.2",\n}',
    "Godot": '[gd_resource type="SpriteFrames" format=3]\n\n[resource]\nanimations = [{\n}]\n',
    "GameMaker": '{"resourceType": "GMSprite", "frames": [],}',
    "plist.*TexturePacker JSON": '<?xml version="1.0"?><plist version="1.0"><dict/></plist>',
    "property list": b"bplist00\xd1\1\2" + bytes(20),
    "Spine skeleton.*PNG": '{"skeleton": {"spine": "4.1.0"}, "bones": [{"name": "root"}]}',
    "binary Spine skeleton": bytes(range(200, 208)) + b"\x074.1.24" + bytes(20),
    "DragonBones skeleton": '{"name": "a", "armature": []}',
    "DragonBones atlas": '{"imagePath": "a.png", "SubTexture": []}',
    "Spriter": '<spriter_data scml_version="1.0"/>',
    "SVG": '<svg xmlns="http://www.w3.org/2000/svg"/>',
    "7z.*zip": b"7z\xbc\xaf\x27\x1c" + bytes(20),
}


@pytest.mark.parametrize("load", [es.load_sprite, es.load_font, lambda path: es.World().add_map(path)])
@pytest.mark.parametrize("name", ["a.json", "a.dat"])
@pytest.mark.parametrize("message", FOREIGN)
def test_other_formats_are_named(tmp_path, load, name, message):
    with pytest.raises(es.FileError, match=f"{name}: is .*{message}"):
        load(write(tmp_path / name, FOREIGN[message]))


def zipped(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize("name", ["art.pak", "art", "art.png"])
def test_a_zip_under_any_name(tmp_path, name):
    path = zipped(tmp_path / name, {"1.png": encoded(solid(RED)), "2.png": encoded(solid(BLUE))})
    assert colors(es.load_sprite(path / "2.png")) == [BLUE]
    for sprite in (es.load_sprite(path), es.load_sprite(path / "*.png")):
        assert (colors(sprite), sprite.name) == ([RED, BLUE], "art")


def test_the_layers_of_a_zipped_painting_are_not_taken_for_frames(tmp_path):
    path = zipped(tmp_path / "a.kra", {"mimetype": "application/x-krita", "preview.png": encoded(solid(RED))})
    with pytest.raises(es.FileError, match="Krita"):
        es.load_sprite(path)


@pytest.mark.parametrize("suffix", ["zip", "json", "xml", "png", "ase", "sprite", "atlas"])
def test_art_under_the_extension_of_another_format(tmp_path, suffix):
    save(tmp_path / "page.png", solid(RED))
    frames = {"a": {"frame": {"x": 0, "y": 0, "w": 1, "h": 1}}}
    for content in (
        encoded(solid(RED)),
        json.dumps({"frames": frames, "meta": {"image": "page.png"}}),
        '<TextureAtlas imagePath="page.png"><SubTexture name="a" x="0" y="0" width="1" height="1"/>'
        "</TextureAtlas>",
    ):
        assert colors(es.load_sprite(write(tmp_path / f"a.{suffix}", content))) == [RED]


@pytest.mark.parametrize("load", [es.load_sprite, lambda path: es.World().add_map(path)])
@pytest.mark.parametrize(
    "text", ["// a\n{}", "/* a */ {}", '{"a": 1 // b\n}', '{"a": [1, /* b */ 2]}', "{# a\n}"]
)
def test_comments_in_json_are_named_as_the_cause(tmp_path, load, text):
    with pytest.raises(es.FileError, match=r"a\.txt:1: not valid JSON: comments are not allowed"):
        load(write(tmp_path / "a.txt", text))


def test_so_is_a_trailing_comma(tmp_path):
    with pytest.raises(es.FileError, match="comma"):
        es.load_sprite(write(tmp_path / "a.json", '{"frames": {},\n}'))
