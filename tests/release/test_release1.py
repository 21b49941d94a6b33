"""What release 1.0 computed, drew, saved and recorded is still what this version gives."""

import json
import warnings

import numpy as np
import pytest
from PIL import Image

import ecs_sprites as es
from tests.release import games
from tests.release.games import PINNED, run

HASHES = json.loads((PINNED / "hashes.json").read_text(encoding="utf-8"))
# The second is from another kind of x86-64 processor, on which release 1.0 writes the same fixtures.
IS_PINNED = games.sines() in (
    HASHES["sines"],
    "705525be04eeab6bcc960c518f8ba594fab6c77273ed6b0d46a5c6e3ae93b6fb",
)
same_sines = pytest.mark.skipif(
    not IS_PINNED,
    reason="numpy's sines differ in the last bit from those that were pinned",
)


def assert_looks_like(world, name):
    with Image.open(PINNED / f"{name}.png") as expected:
        wrong = (np.array(games.picture(world)) != np.array(expected)).any(axis=-1)
    assert wrong.sum() <= (0 if IS_PINNED else wrong.size // 200)


def load(name):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*which setup= did not add again")
        return es.load_world(PINNED / f"{name}.esw")


@pytest.mark.parametrize("scene", games.SCENES)
def test_a_shipped_scene_looks_the_same(scene):
    assert_looks_like(run(es.load_scene(games.SCENES[scene])), games.file_name(scene))


@same_sines
@pytest.mark.parametrize("scene", games.SCENES)
def test_a_shipped_scene_reaches_the_same_state(scene):
    assert run(es.load_scene(games.SCENES[scene])).state_hash() == HASHES[scene]


def test_random_keywords_are_drawn_in_the_same_order():
    assert games.world_to_save("busy").state_hash() == HASHES["busy.esw"][0]


@pytest.mark.parametrize("name", games.SAVES)
def test_a_world_saved_in_mid_flight_opens_whole_and_goes_on_the_same(name):
    world = load(name)
    assert world.state_hash() == HASHES[f"{name}.esw"][0]
    assert_looks_like(run(world), f"{name}_later")
    if name == "busy" or IS_PINNED:
        assert world.state_hash() == HASHES[f"{name}.esw"][1]


@same_sines
@pytest.mark.parametrize("name", games.GAMES)
def test_a_recording_replays_to_its_hash(name):
    recording = PINNED / f"{name}.input.json"
    assert json.loads(recording.read_text(encoding="utf-8"))["state_hash"]
    assert games.new_game(name).replay_input(recording)
