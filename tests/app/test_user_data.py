import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import ecs_sprites as es

DEFAULTS = {"music": 1, "fullscreen": False, "keys": {}}


@pytest.fixture
def data(tmp_path):
    return lambda: es.UserData("Game", DEFAULTS, folder=tmp_path / "a" / "b")


def test_settings_last_and_nothing_is_written_until_one_changes(data):
    first = data()
    first.set(music=1.0)
    assert first.settings == DEFAULTS and first.slots == [] and not first.folder.exists()
    first.set(music=np.float32(0.5), keys={"saut é": ("j",)})
    first.settings["keys"].clear()
    assert data().settings == first.settings == {"music": 0.5, "fullscreen": False, "keys": {"saut é": ["j"]}}


@pytest.mark.parametrize("wrong", [{"musik": 1}, {"music": True}, {"music": np.nan}, {"keys": {"a": id}}])
def test_a_wrong_setting_changes_none(data, wrong):
    with pytest.raises(es.EcsSpritesError):
        data().set(fullscreen=True, **wrong)
    assert data().settings == DEFAULTS


def test_a_file_that_a_player_or_another_version_wrote(data):
    data().set(music=0)
    file = data().folder / "settings.json"
    file.write_text('{"music": "loud", "fullscreen": true, "newer": 3}', encoding="utf-16")
    assert data().settings == {**DEFAULTS, "fullscreen": True}
    data().set(music=0.25)
    assert json.loads(file.read_bytes()) == {"music": 0.25, "fullscreen": True, "newer": 3}


@pytest.mark.parametrize("text", ['{"music": 0.', "[]", '{"music": NaN}', ""])
def test_a_damaged_file_is_set_aside(data, text):
    data().set(music=0)
    (data().folder / "settings.json").write_text(text)
    with pytest.warns(es.EcsSpritesWarning, match="set aside"):
        assert data().settings == DEFAULTS
    assert (data().folder / "settings.damaged.json").read_text() == text


def test_where_nothing_can_be_written_settings_last_for_the_run(data, tmp_path):
    (tmp_path / "a").touch()
    mine = data()
    with pytest.warns(es.EcsSpritesWarning, match="until the game ends"):
        mine.set(music=0)
    assert mine.settings["music"] == 0
    with pytest.raises(es.FileError):
        mine.slot(1)


def test_slots_are_listed_from_the_latest(data):
    for age, name in enumerate([2, "v1.5 été", "auto"]):
        es.World(seed=age).save(data().slot(name))
        os.utime(data().slot(name), (10**9 - age * 10,) * 2)
    assert data().slots == ["2", "v1.5 été", "auto"]
    assert es.load_world(data().slot("auto")).state_hash() == es.World(seed=2).state_hash()


@pytest.mark.parametrize(
    "name", ["", "../up", "a\\b", "C:", "NUL", "con.1", "dot.", ".hidden", "x" * 99, None]
)
def test_names_that_are_no_files_everywhere(data, name):
    for call in (es.UserData, data().slot):
        with pytest.raises(es.InvalidValueError, match="a name that a file can have"):
            call(name)


def test_the_folder_is_the_players_own(monkeypatch, tmp_path):
    monkeypatch.setenv("ECS_SPRITES_DATA", str(tmp_path))
    assert es.UserData("My Game").folder == tmp_path / "My Game"
    monkeypatch.delenv("ECS_SPRITES_DATA")
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    ending = {"win32": "AppData/Roaming", "darwin": "Library/Application Support"}.get(sys.platform)
    assert es.UserData("My Game").folder.as_posix().endswith(f"{ending or '.local/share'}/My Game")


def refuse(*arguments):
    raise OSError(28, "not now")


def test_a_change_that_could_not_be_written_goes_with_the_next(data, monkeypatch):
    mine = data()
    for again in ({"music": 0.3}, {"fullscreen": True}):
        mine.set(music=0.8)
        with monkeypatch.context() as patch, pytest.warns(es.EcsSpritesWarning, match="not now"):
            patch.setattr(os, "fsync", refuse)
            mine.set(music=0.3)
        mine.set(**again)
        assert data().settings == {**DEFAULTS, "music": 0.3, **again}


def test_a_file_that_cannot_be_read_for_a_while_is_neither_set_aside_nor_written_over(data, monkeypatch):
    data().set(music=0.3)
    with monkeypatch.context() as patch, pytest.warns(es.EcsSpritesWarning, match="not now"):
        patch.setattr(Path, "read_bytes", refuse)
        mine = data()
        mine.set(fullscreen=True)
    assert data().settings == {**DEFAULTS, "music": 0.3}
    assert mine.settings == {**DEFAULTS, "music": 0.3, "fullscreen": True}
    mine.set()
    assert data().settings == mine.settings


def test_copies_of_a_game_that_write_at_once_lose_nothing(tmp_path):
    defaults = dict.fromkeys("abcd", 0)
    games = {key: es.UserData("Game", defaults, folder=tmp_path) for key in defaults}
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda key: [games[key].set(**{key: n}) for n in (1, 2, 3)], games))
    assert es.UserData("Game", defaults, folder=tmp_path).settings == dict.fromkeys("abcd", 3)
    games["a"].set(b=0)  # the default, which the other copy had changed
    assert es.UserData("Game", defaults, folder=tmp_path).settings["b"] == 0


def test_one_damaged_file_does_not_replace_another(data):
    for text in ("{1", "{2"):
        (data().slot(1).parent / "settings.json").write_text(text)
        with pytest.warns(es.EcsSpritesWarning, match="set aside"):
            folder = data().folder
    assert sorted(file.read_text() for file in folder.glob("*.json")) == ["{1", "{2"]


def test_settings_that_the_running_game_knows_outlast_damage_to_the_file(data):
    mine = data()
    mine.set(music=0.3)
    (mine.folder / "settings.json").write_text("{bro")
    with pytest.warns(es.EcsSpritesWarning, match="set aside"):
        mine.set(fullscreen=True)
    assert data().settings == mine.settings == {**DEFAULTS, "music": 0.3, "fullscreen": True}
