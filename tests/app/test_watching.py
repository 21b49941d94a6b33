import os

import pytest
from PIL import Image

import ecs_sprites as es
from ecs_sprites.app.watching import Watcher

SCENE = 'include = "base.toml"\n[sprites.box]\nsource = "{}"\n'


def paint(path, color):
    Image.new("RGB", (2, 2), color).save(path)


def settle(watcher):
    """Whether it reloads, given the two looks that a change needs."""
    return watcher.check() | watcher.check()


def color(watcher):
    return watcher.director.world.sprites["box"].image(0).getpixel((0, 0))[:3]


@pytest.fixture
def watcher(tmp_path):
    paint(tmp_path / "box.png", "red")
    (tmp_path / "base.toml").write_text('[window]\ntitle = "one"')
    (tmp_path / "scene.toml").write_text(SCENE.format("box.png"))
    for path in tmp_path.iterdir():
        os.utime(path, (1e9, 1e9))
    game = es.Director()
    game.add("main", tmp_path / "scene.toml")
    game.step()
    return Watcher(game)


def test_an_include_or_an_image_reloads_once(watcher, tmp_path):
    (tmp_path / "unrelated.txt").write_text("")
    assert not settle(watcher)
    (tmp_path / "base.toml").write_text('[window]\ntitle = "two"')
    assert not watcher.check(), "the save may still be under way"
    assert watcher.check() and watcher.director.world.title == "two"
    paint(tmp_path / "box.png", "blue")
    assert settle(watcher) and color(watcher) == (0, 0, 255)
    assert not settle(watcher)


def test_a_broken_save_keeps_the_last_good_scene(watcher, tmp_path):
    good = watcher.director.world
    (tmp_path / "base.toml").write_text("[window]\ntitel = 1")
    assert settle(watcher) and "base.toml:2" in watcher.error
    assert watcher.director.world is good and not settle(watcher)
    (tmp_path / "base.toml").write_text("seed = 1")
    assert settle(watcher) and watcher.error is None
    assert watcher.director.world is not good


@pytest.mark.parametrize("name", ["new.png", "art/deep/new.png"])
def test_a_file_that_was_missing_is_watched_for(watcher, tmp_path, name):
    (tmp_path / "scene.toml").write_text(SCENE.format(name))
    assert settle(watcher) and "new.png" in watcher.error
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    paint(tmp_path / name, "lime")
    assert settle(watcher) and color(watcher) == (0, 255, 0)


def test_a_new_frame_in_a_folder_reloads(watcher, tmp_path):
    (tmp_path / "art").mkdir()
    paint(tmp_path / "art" / "1.png", "red")
    (tmp_path / "scene.toml").write_text(SCENE.format("art"))
    assert settle(watcher)
    paint(tmp_path / "art" / "2.png", "red")
    assert settle(watcher) and len(watcher.director.world.sprites["box"].frame_names) == 2


def test_a_save_between_the_load_and_the_first_look_is_not_missed(watcher, tmp_path):
    paint(tmp_path / "box.png", "blue")
    assert settle(Watcher(watcher.director)) and color(watcher) == (0, 0, 255)


def test_the_whole_stack_is_rebuilt_with_its_keywords_and_setup_errors_are_shown(watcher, tmp_path):
    game = watcher.director
    game.add("top", tmp_path / "base.toml", lambda world, n: world.spawn(name=f"{n / len(world.title)}"))
    game.push("top", n=6)
    (tmp_path / "base.toml").write_text('[window]\ntitle = "ab"')
    assert settle(watcher) and game.stack == ("main", "top") and list(game.world) == ["3.0"]
    (tmp_path / "base.toml").write_text('[window]\ntitle = ""')
    assert settle(watcher) and "ZeroDivisionError" in watcher.error and list(game.world) == ["3.0"]


def test_only_the_scenes_that_read_a_file_are_built_again(watcher, tmp_path):
    game, pause = watcher.director, tmp_path / "pause.toml"
    pause.write_text('[sprites.box]\nsource = "box.png"\n')
    os.utime(pause, (1e9, 1e9))
    game.add("pause", pause)
    below = game.world
    game.push("pause")
    assert not settle(watcher)
    pause.write_text('window.title = "paused"\n[sprites.box]\nsource = "box.png"\n')
    assert settle(watcher) and game.world.title == "paused"
    game.pop()
    assert game.world is below and below.steps == 1
    game.push("pause")
    paint(tmp_path / "box.png", "blue")
    assert settle(watcher) and color(watcher) == (0, 0, 255)
    game.pop()
    assert color(watcher) == (0, 0, 255)
