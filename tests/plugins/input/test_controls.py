import random
import subprocess
import sys

import pytest

import ecs_sprites as es


@pytest.fixture
def world():
    world = es.World((320, 180))
    world.input.bind("jump", "space", "mouse_left")
    world.input.bind("left", "a")
    world.input.bind("right", "d")
    return world


def seen(world, name):
    """Held, pressed and released, as the next step's systems see them."""
    found = []

    def look(world, dt):
        found.extend((world.input.held(name), world.input.pressed(name), world.input.released(name)))

    world.add_system(look)
    world.step()
    world.remove_system(look)
    return "".join(letter for letter, on in zip("hpr", found, strict=True) if on)


@pytest.mark.parametrize("name", ["space", "mouse_left", "jump"])
def test_a_press_and_a_release_are_each_seen_by_one_step(world, name):
    assert seen(world, "jump") == ""
    world.input.press(name)
    assert [seen(world, "jump") for _ in range(3)] == ["hp", "h", "h"]
    world.input.release(name)
    assert [seen(world, "jump") for _ in range(2)] == ["r", ""]


def test_a_tap_shorter_than_a_step_is_seen_by_exactly_one(world):
    world.input.tap("space")
    assert [seen(world, "jump") for _ in range(2)] == ["hpr", ""]


def test_a_second_key_of_a_held_action_is_no_new_press(world):
    world.input.press("space")
    world.step()
    world.input.press("mouse_left")
    world.input.release("space")
    assert seen(world, "jump") == "h"


def test_an_action_wins_over_the_key_of_its_name_and_unbound_keys_can_be_read(world):
    world.input.press("a", "q")
    assert world.input.held("left") and world.input.held("q")
    assert not world.input.held("right")


def test_axis(world):
    values = [world.input.axis("left", "right")]
    for change, key in (("press", "a"), ("press", "d"), ("release", "a")):
        getattr(world.input, change)(key)
        values.append(world.input.axis("left", "right"))
    assert values == [0, -1, 0, 1]


def test_binding_again_replaces_the_keys(world):
    world.input.bind("jump", "w")
    world.input.press("space")
    assert seen(world, "jump") == ""
    assert world.input.bindings["jump"] == ("w",)


def test_release_with_no_names_lets_go_of_everything(world):
    world.input.press("a", "jump")
    world.step()
    world.input.release()
    assert seen(world, "jump") == "r"
    assert not world.input.held("a")


def test_wrong_names_are_refused_with_a_suggestion_and_change_nothing(world):
    before = world.state_hash()
    with pytest.raises(es.InvalidValueError, match="fire: unknown value 'spcae'; did you mean space"):
        world.input.bind("fire", "x", "spcae")
    with pytest.raises(es.UnknownNameError, match="did you mean jump"):
        world.input.press("a", "jmup")
    with pytest.raises(es.UnknownNameError):
        world.input.held(["a"])
    for wrong in (3, (1,), (float("nan"), 0), "ab"):
        with pytest.raises(es.InvalidValueError, match="screen_pointer"):
            world.input.screen_pointer = wrong
    assert world.state_hash() == before


def test_bindings_come_from_toml(tmp_path):
    scene = tmp_path / "scene.toml"
    scene.write_text('[input]\njump = ["space", "w"]\nfire = "mouse_left"\n')
    assert dict(es.load_scene(scene).input.bindings) == {"jump": ("space", "w"), "fire": ("mouse_left",)}
    scene.write_text('[input]\n\njump = ["spce"]\n')
    with pytest.raises(es.SceneError, match=r"scene.toml:3: input.jump\[0\].*did you mean space"):
        es.load_scene(scene)


def test_the_pointer_is_in_world_coordinates_under_the_present_camera(world):
    world.input.screen_pointer = (180, 90)
    world.camera.set(position=(1000, 500), zoom=2)
    assert world.input.pointer == (1010, 500)
    world.input.pointer = (990, 510)
    assert world.input.screen_pointer == (140, 110)


def test_reading_input_leaves_the_hash_alone():
    world = es.World()
    assert not world.input.held("a") and world.input.pointer == (0, 0)
    assert world.state_hash() == es.World().state_hash()


def test_snapshots_and_saves_hold_input_that_no_step_has_seen(world, tmp_path):
    before = world.state_hash()
    world.input.tap("space")
    world.input.press("a")
    world.input.screen_pointer = (3, 4)
    assert world.state_hash() != before
    snapshot = world.snapshot()
    world.save(tmp_path / "game.sav")
    world.step()
    world.input.release()
    world.input.screen_pointer = (0, 0)
    world.restore(snapshot)
    for each in (world, es.load_world(tmp_path / "game.sav")):
        assert seen(each, "jump") == "hpr"
        assert each.input.held("left") and each.input.screen_pointer == (3, 4)


@pytest.mark.parametrize("seed", range(5))
def test_random_key_changes_match_a_plain_model(world, seed):
    rng, down = random.Random(seed), set()
    for _ in range(200):
        levels = [bool(down & {"space", "mouse_left"})]
        for _ in range(rng.randrange(4)):
            key = rng.choice(["space", "mouse_left", "a"])
            (world.input.release if key in down else world.input.press)(key)
            down ^= {key}
            levels.append(bool(down & {"space", "mouse_left"}))
        history = "".join("01"[level] for level in levels)
        pressed, released = "01" in history, "10" in history
        assert seen(world, "jump") == "h" * (levels[-1] or pressed) + "p" * pressed + "r" * released


def test_input_and_scenes_leave_pyglet_unimported():
    program = (
        "import sys, ecs_sprites as es; game = es.Director(); game.add('a', es.World); es.run;"
        "game.input.tap('space'); game.step(); sys.exit('pyglet' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
