import json
import os
import sys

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
