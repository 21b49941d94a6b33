"""``run`` and `es.run` with no display. tests/app/test_window.py has those with one."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image, ImageSequence

import ecs_sprites as es
from ecs_sprites.app.windowless import new_file
from ecs_sprites.cli import main

pytestmark = pytest.mark.filterwarnings("ignore:.*software back end")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    def no_window(*_):
        raise es.RenderError("there is no display")

    monkeypatch.setattr("ecs_sprites.app.window.open_window", no_window)
    monkeypatch.chdir(tmp_path)
    Image.new("RGB", (8, 8), "red").save("box.png")
    (tmp_path / "scene.toml").write_text(
        '[window]\nsize = [64, 32]\ntitle = "My: Game"\n[sprites.box]\nsource = "box.png"\n'
        '[[entities]]\nsprite = "box"\nposition = [4, 16]\nvelocity = [30, 0]\nedges = "wrap"\n'
    )
    return tmp_path


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can be left without a display")
def test_with_no_display_it_says_so_and_records_a_new_gif(folder):
    (folder / "my-game.gif").write_text("mine")
    env = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    command = [sys.executable, "-m", "ecs_sprites", "run", "scene.toml"]
    done = subprocess.run(command, env=env, capture_output=True, text=True, check=True)
    assert "no display" in done.stderr and "my-game-2.gif" in done.stdout
    assert (folder / "my-game.gif").read_text() == "mine"
    with Image.open("my-game-2.gif") as gif:
        assert gif.n_frames > 30
        assert sum(frame.info["duration"] for frame in ImageSequence.Iterator(gif)) == 3000


def test_racing_writers_each_get_a_file_of_their_own(folder):
    def write(number):
        (path := new_file(folder, "out")).write_text(str(number))
        return path

    with ThreadPoolExecutor(8) as pool:
        paths = list(pool.map(write, range(40)))
    assert [path.read_text() for path in paths] == [str(number) for number in range(40)]


def test_frames_shortens_the_gif_and_a_director_may_change_scene_and_quit(folder):
    world = es.load_scene("scene.toml")
    es.run(world, frames=6, boxes=True)
    assert world.steps == 6

    game = es.Director()
    game.add("a", "scene.toml", lambda world: world.add_system(lambda w, dt: game.switch("b")))
    game.add("b", lambda: es.World((9, 9), background="blue"), lambda w: w.add_system(lambda *_: game.quit()))
    es.run(game, frames=30)
    assert game.world.steps == 1
    with Image.open("my-game-2.gif") as gif:
        colors = [frame.convert("RGB").getpixel((0, 0)) for frame in ImageSequence.Iterator(gif)]
    assert colors == [(0, 0, 0), (0, 0, 255)]


def test_a_replay_runs_to_its_end(capsys):
    world = es.load_scene("scene.toml")
    with world.record_input("run.json"):
        for _ in range(400):
            world.input.tap("a")
            world.step()
    assert main(["run", "scene.toml", "--replay", "run.json", "--frames", "2"]) == 0
    assert f"400 steps to the recorded state hash {world.state_hash()}" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.toml"], "missing.toml"),
        (["scene.toml", "--frames", "0"], "whole number"),
        (["scene.toml", "--replay", "scene.toml"], "not valid JSON"),
        (["scene.toml", "--record", "scene.toml"], "not a recording"),
        (["scene.toml", "--watch", "--record", "run.json"], "watch"),
    ],
)
def test_bad_input_is_status_2_and_writes_nothing(folder, capsys, arguments, message):
    assert main(["run", *arguments]) == 2
    assert message in capsys.readouterr().err
    assert sorted(path.name for path in folder.iterdir()) == ["box.png", "scene.toml"]


def test_misuse_of_run_is_named():
    with pytest.raises(es.InvalidValueError, match="World or a Director"):
        es.run("scene.toml")
    with pytest.raises(es.InvalidValueError, match="frames"):
        es.run(es.World(), frames=-1)
    with pytest.raises(es.UsageError, match="only a Director"):
        es.run(es.World(), watch=True)
    with pytest.raises(es.UsageError, match="watch cannot go with"):
        es.run(es.Director(), watch=True, replay="b.json")
