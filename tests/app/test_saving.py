"""Saving and loading a director's stack."""

import pytest

import ecs_sprites as es
from tests.sprites import make_world


def game(*names):
    director = es.Director()

    def play(world, level=1):
        hero = world.spawn("s", name="hero", velocity=(level, 0))
        world.input.bind("jump", "space")
        world.add_system(lambda world, dt: setattr(hero.transform, "rotation", hero.transform.rotation + 1))

    for name in names or ("title", "play", "pause"):
        director.add(name, make_world, play)
    return director


@pytest.fixture
def saved(tmp_path):
    director = game()
    director.switch("play", level=3)
    director.step(1)
    director.input.press("left")
    director.push("pause")
    director.step(1)
    director.save(tmp_path / "game.esw", version=2, art=False)
    return director, tmp_path / "game.esw"


def test_the_whole_stack_comes_back_and_goes_on_the_same(saved):
    director, path = saved
    for other in (game(), game("pause", "play")):
        other.step()
        other.load(path)
        assert (other.stack, other.state_hash()) == (("play", "pause"), director.state_hash())
    for each in (director, other):
        each.pop()
        each.step(1)
    assert other.state_hash() == director.state_hash() and es.saved_version(path) == 2
    assert (other.world["hero"].transform.position, other.world["hero"].transform.rotation) == ((6, 0), 2)


def test_a_load_in_a_step_happens_when_it_ends_and_can_keep_the_input(saved):
    director = game()
    director.input.press("z")
    director.world.add_system(lambda world, dt: director.load(saved[1], keep=["input"]))
    director.step()
    assert (director.stack, director.input.held("z"), director.input.held("left")) == (
        ("play", "pause"),
        True,
        False,
    )


def test_a_load_that_fails_leaves_the_stack(saved, tmp_path):
    director = game("title", "play")
    before = director.state_hash()
    with pytest.raises(es.SaveError, match="the scene 'pause'"):
        director.load(saved[1])
    director.add("pause", lambda: es.World((100, 50)))
    with pytest.raises(es.SaveError, match=r"the scene 'pause': .*the sprite 's'"):
        director.load(saved[1])
    assert director.state_hash() == before
    with pytest.raises(es.SaveError, match=r"Director\.load"):
        es.load_world(saved[1])
    director.world.save(tmp_path / "one")
    with pytest.raises(es.SaveError, match=r"World\.load"):
        director.load(tmp_path / "one")


def test_a_dict_as_the_state_gains_a_patchs_keys_but_none_that_play_removed(tmp_path):
    old, new = (
        es.Director(state={"coins": 0, "curse": 1}),
        es.Director(state={"coins": 0, "curse": 1, "gems": []}),
    )
    for each in (old, new):
        each.add("farm", es.World)
    old.state["coins"] = 3
    del old.state["curse"]
    old.save(tmp_path / "slot")
    for _ in range(2):
        new.state["gems"].append("ruby")
        new.load(tmp_path / "slot")
        assert new.state == {"coins": 3, "gems": []}
