"""What earlier releases stored opens whole."""

import json
import shutil
import warnings

import numpy as np
import pytest
from PIL import Image

import ecs_sprites as es
from tests.stored.games import FORMAT_1, FORMAT_2, Light, new_game, run, village

pytestmark = pytest.mark.filterwarnings("ignore:.*which setup= did not add again", "ignore:.*needs? GL")


def share_that_differs(world, picture):
    with Image.open(picture) as expected, warnings.catch_warnings(action="ignore"):
        image = world.render("software").crop((0, 0, *expected.size))
        return (np.array(image) != np.array(expected)).any(axis=-1).mean()


@pytest.mark.parametrize("name", ["busy", "platformer"])
def test_a_world_saved_in_mid_flight_goes_on_to_the_picture_that_it_did_then(name):
    world = es.load_world(FORMAT_1 / f"{name}.esw")
    assert share_that_differs(world, FORMAT_1 / f"{name}_later.png") > 0.01
    assert share_that_differs(run(world), FORMAT_1 / f"{name}_later.png") <= 0.002


def assert_is_the_village(world):
    hero = world["hero"]
    assert (world.time, hero.get(Light).fuel, hero.get(es.Light).radius) == (0.75, 52, 45)
    assert (world.time_left("dusk"), world.time_left("tick", target=hero)) == (8.25, 0.25)
    assert (list(world.views), list(world.flow_fields), list(world.templates)) == (
        ["map"],
        ["hunt"],
        ["crate"],
    )
    assert world.solid_at([(8, 8), (120, 60), (60, 40)]).tolist() == [True, True, False]
    assert world.menu("pause")["quit"].enabled
    before = world["pack"].transform.position[:, 0].copy()
    run(world, 60)  # of which a hit-stop takes 15
    assert (world.time, hero.get(Light).fuel, hero.get(es.Light).radius) == (1.5, 97, 60)
    assert (world["pack"].transform.position[:, 0] < before - 5).all()


def test_each_kind_of_state_in_format_2_opens_in_a_new_world():
    world = es.load_world(FORMAT_2 / "village.esw", [Light])
    assert share_that_differs(world, FORMAT_2 / "village.png") <= 0.002
    assert (world.input.bindings["jump"], world.input.held("jump")) == (("j",), True)
    assert (list(world.effects), world.fonts["blocks"].characters) == (["plain"], " ABÉΩ")
    assert_is_the_village(world)


def test_it_opens_in_the_running_game_and_can_be_saved_again(tmp_path):
    world = village()
    world.load(FORMAT_2 / "village.esw")
    world.save(tmp_path / "again.esw")
    assert_is_the_village(world)
    assert_is_the_village(es.load_world(tmp_path / "again.esw", [Light]))


def test_a_players_slot_opens_in_horde():
    game = new_game("horde")
    game.switch("play")
    game.world.load(FORMAT_2 / "horde.esw")
    assert len(game.world["enemies"]) == 40 and game.world["hero"].alive


def replayed(game, path):
    """What `replay_input` gives, and what it says."""
    with warnings.catch_warnings(record=True, action="always") as said:
        return game.replay_input(path), " ".join(str(each.message) for each in said)


@pytest.mark.parametrize("path", [*FORMAT_1.glob("[hp]*.input.json"), FORMAT_2 / "pong.input.json"])
def test_an_old_recording_replays_all_its_input_and_claims_neither_match_nor_mismatch(path, tmp_path):
    old, name = json.loads(path.read_bytes()), path.name.partition(".")[0]
    result, said = replayed(new_game(name), shutil.copy(path, tmp_path))
    assert result is None and "cannot be compared" in said and "did not end" not in said
    exec(said.partition("anew: ")[2], {"game": new_game(name)})
    (anew,) = tmp_path.glob("*.new.json")
    new = json.loads(anew.read_bytes())
    assert (new["steps"], new["events"]) == (old["steps"], old["events"])
    assert replayed(new_game(name), anew) == (True, "")


def test_an_old_recording_of_pong_plays_the_same_rally():
    replayed(game := new_game("pong"), FORMAT_2 / "pong.input.json")
    assert game.world["ball"].transform.position == pytest.approx((17.6, 51.754), abs=0.01)


def test_a_settings_file_opens_whole(tmp_path):
    shutil.copy(FORMAT_2 / "settings.json", tmp_path)
    data = es.UserData("game", {"music": 1, "fullscreen": False, "keys": {}, "name": ""}, folder=tmp_path)
    assert data.settings == {
        "music": 0.3,
        "fullscreen": True,
        "keys": {"attack": ["j", "pad_a"]},
        "name": "Zoë",
    }
