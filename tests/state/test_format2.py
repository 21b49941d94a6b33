"""The files in tests/fixtures/format2 must open whole in every later version. Never write them again.

``python -m tests.state.test_format2`` wrote them.
"""

from pathlib import Path

import esper
import pytest

import ecs_sprites as es
from ecs_sprites.ecs import Random
from tests.state.game import CLASSES, Brain, Mood, build, played, setup
from tests.state.test_patches import described, patched

FOLDER = Path(__file__).parents[1] / "fixtures/format2"


@pytest.fixture(autouse=True)
def one_stream(monkeypatch):
    """The games that were saved drew all their random numbers from one stream, as a save of theirs does."""

    def start(self, store, start=Random.__init__):
        start(self, store)
        self.set_state(self.generator.bit_generator.state)

    monkeypatch.setattr(Random, "__init__", start)


def world_to_save():
    world = setup(build(3))
    world.spawn(text="Score", name="score")
    played(world)
    chain = None
    for _ in range(100):
        chain = Brain(chain, Mood.ANGRY)
    world["score"].add(chain)
    with world.activate():
        esper.delete_entity(world["crowd"][0].id)
    return world


def game():
    director = es.Director()
    director.add("play", lambda seed=0: setup(build(seed)))
    director.add("pause", es.World)
    return director


def game_to_save():
    director = game()
    director.switch("play", seed=5)
    director.step(0.3)
    director.push("pause")
    return director


def test_a_world_opens_whole_and_goes_on_the_same():
    expected, world = world_to_save(), es.load_world(FOLDER / "world.esw", CLASSES, setup)
    assert (es.saved_version(FOLDER / "world.esw"), world.time, world.title) == ("1.1", 0.5, "kept")
    assert world.render("software") == expected.render("software")
    for _ in range(2):
        assert world.state_hash() == expected.state_hash()
        played(world), played(expected)


@pytest.mark.parametrize("name", ["world.esw", "no_art.esw"])
def test_it_opens_in_a_patched_game(name, monkeypatch):
    expected = described(world_to_save())
    monkeypatch.setattr(es, "World", patched(1))
    world = build()
    hero = world["hero"]
    world.load(FOLDER / name, CLASSES)
    assert (described(world), hero) == (expected, world["hero"])


def test_a_stack_of_scenes_opens_whole():
    director = game()
    director.load(FOLDER / "scenes.esw", CLASSES)
    assert (director.stack, director.state_hash()) == (("play", "pause"), game_to_save().state_hash())


def game_with_a_bag():
    director = es.Director()
    director.add("title", es.World)
    director.add("room", es.World, lambda world, bag: [world.spawn(name=each) for each in bag])
    return director


def test_a_setup_that_goes_by_a_keyword_that_play_has_changed_is_not_taken_for_a_patch():
    director = game_with_a_bag()
    director.load(FOLDER / "bag.esw")
    assert list(director.world) == ["lamp"]


if __name__ == "__main__":
    director = game_with_a_bag()
    director.switch("room", bag=(bag := ["lamp"]))
    director.step()
    bag.append("rope")
    director.save(FOLDER / "bag.esw")
    world_to_save().save(FOLDER / "world.esw", version="1.1")
    world_to_save().save(FOLDER / "no_art.esw", art=False)
    game_to_save().save(FOLDER / "scenes.esw", version=2)
