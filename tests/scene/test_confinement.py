"""What a scene may search, and what a stranger's scene may read."""

import os
import wave
import zipfile
from pathlib import Path

import pytest

import ecs_sprites as es
from ecs_sprites.cli import main
from tests.assets.tiled.helper import layer, sheet, tmx
from tests.scene.helper import folder, save_art, write  # noqa: F401

SHADER = "vec4 shade(vec2 uv) { return vec4(1); }"


@pytest.fixture(autouse=True)
def home(folder):  # noqa: F811
    save_art("private/photo.png")
    save_art("mods/art/a.png")
    Path("private/tint.glsl").write_text(SHADER)
    Path("private/more.toml").write_text("seed = 3")
    with wave.open("private/voice.wav", "wb") as file:
        file.setparams((1, 2, 22050, 0, "NONE", ""))
        file.writeframes(bytes(400))
    tmx(folder / "private", sheet(folder / "private")[0], layer([[1, 2], [3, 0]]))
    with zipfile.ZipFile("private/pack.zip", "w") as archive:
        archive.write("private/photo.png", "photo.png")


def level(text):
    return write(text, "mods/level.toml")


def sprite(source):
    return level(f"sprites.s.source = '{source}'")


def link(name, target):
    try:
        os.symlink(os.path.abspath(target), name)
    except OSError:
        pytest.skip("this system makes no links")


@pytest.mark.parametrize(
    "source",
    [
        "../**/*.png",
        "../*/photo.png",
        "../*.png",
        "..",
        "*/../../*/*.png",
        "art/../../**",
        "{}/**/*.png",
        "{}",
    ],
)
def test_a_scene_cannot_search_above_its_folder(source):
    with pytest.raises(es.SceneError, match="would search a folder above"):
        es.load_scene(sprite(source.format(Path.cwd())))


@pytest.mark.parametrize("source", ["../private/ph*.png", "../mods/**/*.png", "**/*.png", "art", "{}/h*.png"])
def test_a_scene_can_search_a_folder_that_it_names(source):
    assert es.load_scene(sprite(source.format(Path.cwd()))).sprites["s"].image(0).size == (32, 8)


def test_a_link_is_no_way_to_search_above():
    link("mods/up", ".")
    with pytest.raises(es.SceneError, match="would search a folder above"):
        es.load_scene(sprite("**/photo.png"))


def test_a_program_can_search_anywhere(monkeypatch):
    monkeypatch.chdir("mods")
    assert es.load_sprite("../*/photo.png").image(0).size == (32, 8)


def test_a_private_file_that_is_included_is_not_quoted():
    write("token = 'hunter2'\n[accounts]\nbank = 5", "private/keys.toml")
    with pytest.raises(es.SceneError, match="is not a scene") as caught:
        es.load_scene(level("include = '../private/keys.toml'"))
    assert not any(word in str(caught.value) for word in ("token", "hunter2", "accounts"))


@pytest.mark.parametrize(
    "text",
    [
        "include = '../private/more.toml'",
        "sprites.s.source = '../private/photo.png'",
        "sprites.s.source = '{}/private/photo.png'",
        "sprites.s.source = '../private/ph*.png'",
        "sprites.s.source = '../private/pack.zip/photo.png'",
        "sprites.s = {{ source = 'art/a.png', actions.a.source = '../private/photo.png' }}",
        "fonts.f = {{ source = '../private/photo.png', grid = [8, 8] }}",
        "sounds.s.source = '../private/voice.wav'",
        "effects.e.source = '../private/tint.glsl'",
        "maps = [{{ source = '../private/level.tmx' }}]",
    ],
)
def test_a_root_confines_all_that_a_scene_names(text):
    path = level(text.format(Path.cwd()))
    es.load_scene(path, root=".")
    with pytest.raises(es.SceneError, match="outside the root"):
        es.load_scene(path, root="mods")


def test_a_root_confines_what_a_map_pulls_in():
    text = Path("private/level.tmx").read_text()
    write(text.replace('source="', 'source="../private/'), "mods/level.tmx")
    path = level("maps = [{ source = 'level.tmx' }]")
    es.load_scene(path)
    with pytest.raises(es.SceneError, match="outside the root"):
        es.load_scene(path, root="mods")


@pytest.mark.parametrize("source", ["out.png", "o*.png", "door/photo.png", "door", "."])
def test_a_link_does_not_lead_out_of_a_root(source):
    link("mods/out.png", "private/photo.png")
    link("mods/door", "private")
    with pytest.raises(es.SceneError, match="outside the root"):
        es.load_scene(sprite(source), root="mods")


def test_a_refusal_does_not_tell_what_is_outside():
    said = set()
    for name in ("private", "privat"):
        with pytest.raises(es.SceneError) as caught:
            es.load_scene(sprite(f"../{name}/../mods/art/a.png"), root="mods")
        said.add(str(caught.value).replace(name, ""))
    assert len(said) == 1


def test_a_root_may_be_a_zip_or_lie_behind_a_link():
    with zipfile.ZipFile("mod.zip", "w") as archive:
        archive.write("mods/art/a.png", "a.png")
        archive.writestr("good.toml", "sprites.s.source = '*.png'")
        archive.writestr("bad.toml", "sprites.s.source = '../hero.png'")
    assert list(es.load_scene("mod.zip/good.toml", root="mod.zip").sprites) == ["s"]
    with pytest.raises(es.SceneError, match="outside the root"):
        es.load_scene("mod.zip/bad.toml", root="mod.zip")
    sprite("art/a.png")
    link("private/way", "mods")
    for root in ("private/way", "mods", Path("mods").resolve()):
        assert list(es.load_scene(Path("private/way/level.toml").absolute(), root=root).sprites) == ["s"]


@pytest.mark.parametrize("command", [["check"], ["simulate", "--steps", "1"]])
def test_the_command_line_takes_a_root(command, capsys):
    path = sprite("../private/photo.png")
    assert (main([*command, path]), main([*command, path, "--root", "mods"])) == (0, 2)
    assert "outside the root" in capsys.readouterr().err
