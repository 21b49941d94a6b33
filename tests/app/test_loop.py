import random
import tempfile
from dataclasses import dataclass

import pytest

import ecs_sprites as es
from ecs_sprites.app.loop import Loop


@pytest.mark.parametrize("interpolating", [False, True])
@pytest.mark.parametrize(("step_rate", "frame_rate"), [(60, 60), (60, 144), (60, 25), (240, 60), (5, 60)])
def test_steps_keep_up_with_real_time(step_rate, frame_rate, interpolating):
    loop = Loop(es.World(step_rate=step_rate))
    for _ in range(4 * frame_rate):
        loop.advance(1 / frame_rate, interpolating)
    assert loop.world.steps == 4 * step_rate


def test_a_jittery_frame_rate_at_the_step_rate_gives_one_step_a_frame():
    loop, rng = Loop(es.World()), random.Random(0)
    moments = [(frame + rng.uniform(-0.2, 0.2)) / 60 for frame in range(300)]
    assert {loop.advance(moments[at + 1] - moments[at]) for at in range(299)} == {1}


def test_catching_up_is_capped_and_the_lost_time_is_forgotten():
    loop = Loop(es.World())
    assert [loop.advance(seconds) for seconds in (3600, 1 / 60)] == [6, 1]


def test_the_fraction_is_the_part_of_a_step_that_is_owed():
    loop = Loop(es.World(step_rate=10))
    assert (loop.advance(0.075, True), loop.fraction) == (0, pytest.approx(0.75))
    assert (loop.advance(0.05, True), loop.fraction) == (1, pytest.approx(0.25))


def test_a_tap_is_seen_once_whether_a_frame_has_no_steps_or_many():
    loop, presses = Loop(es.World()), []
    loop.world.add_system(lambda world, dt: presses.append(world.input.pressed("x")))
    loop.key_down("x")
    loop.key_up("x")
    assert [loop.advance(0.001), loop.advance(0.05)] == [0, 3]
    assert presses == [True, False, False]


@pytest.mark.parametrize(
    ("key", "flag"),
    [
        ("escape", "finished"),
        ("p", "paused"),
        ("pause", "paused"),
        ("f3", "show_stats"),
        ("f4", "show_boxes"),
    ],
)
def test_the_loops_keys_give_way_to_bindings(key, flag):
    free, bound = Loop(es.World()), Loop(es.World())
    bound.world.input.bind("mine", key)
    free.key_down(key)
    bound.key_down(key)
    assert getattr(free, flag) and not getattr(bound, flag)
    assert bound.world.input.held("mine")


@pytest.mark.parametrize("question", ["pressed", "held", "released", "strength"])
def test_the_loops_keys_give_way_to_a_game_that_asks_about_them(question):
    loop, twin, answers = Loop(es.World()), es.World(), []
    loop.world.add_system(lambda world, dt: answers.append(getattr(world.input, question)("escape")))
    loop.advance(1 / 60)
    twin.step()
    assert loop.world.state_hash() == twin.state_hash()
    loop.key_down("escape")
    loop.key_up("escape")
    loop.advance(1 / 60)
    assert not loop.finished and answers == [False, True]
    loop.key_down("p")
    assert loop.paused


def test_no_time_passes_or_builds_up_in_a_pause():
    loop = Loop(es.World())
    loop.key_down("p")
    assert loop.advance(0.05) == 0
    loop.key_down("p")
    assert loop.advance(1 / 60) == 1


def test_quit_ends_the_loop_after_the_step_and_a_new_loop_goes_on():
    game = es.Director()
    game.add("only", es.World, lambda world: world.add_system(lambda w, dt: w.steps == 1 and w.quit()))
    loop = Loop(game)
    assert loop.advance(0.1) == 2 and loop.finished
    loop = Loop(game)
    assert loop.advance(0.1) == 6 and not loop.finished


def test_shift_is_held_while_either_side_is():
    loop = Loop(es.World())
    loop.key_down("left_shift")
    loop.key_down("right_shift")
    loop.key_up("left_shift")
    assert loop.world.input.held("shift")
    loop.release_keys()
    assert not loop.world.input.held("shift")


def test_a_restored_snapshot_leaves_no_key_stuck():
    loop = Loop(es.World())
    loop.key_down("a")
    loop.step()
    snapshot = loop.world.snapshot()
    loop.key_up("a")
    loop.key_down("d")
    loop.world.restore(snapshot)
    loop.step()
    assert loop.world.input.axis("a", "d") == 1


def test_a_held_quickload_key_loads_once_and_replays_so(tmp_path):
    def game():
        world, loads = es.World(), []
        start = world.snapshot()
        world.add_system(lambda world, dt: world.input.pressed("l") and loads.append(world.restore(start)))
        return world, loads

    (world, loads), (again, loads_again) = game(), game()
    loop = Loop(world)
    with world.record_input(tmp_path / "run.json"):
        loop.key_down("l")
        for _ in range(5):
            loop.step()
    assert again.replay_input(tmp_path / "run.json")
    assert len(loads) == len(loads_again) == 1 and world.input.held("l")


def test_a_replay_ignores_the_player_and_ends_with_the_recording(tmp_path, capsys):
    played = es.World()
    with played.record_input(tmp_path / "run.json"):
        played.input.press("a")
        for _ in range(8):
            played.step()
    loop = Loop(es.World(), tmp_path / "run.json")
    loop.key_down("d")
    loop.point((1, 1))
    while not loop.finished:
        loop.advance(0.1)
    assert loop.world.state_hash() == played.state_hash()
    assert played.state_hash() in capsys.readouterr().out


def test_while_paused_n_takes_one_step_and_a_click_shows_an_entity():
    class Fuel(es.Component):
        litres = es.Field(float)

    world = es.World((64, 64))
    car = world.spawn(None, Fuel(), Driver("Ada"), name="car", shape="rect", size=8, position=(20.5, 9))
    world.camera.position = (40, 32)
    loop = Loop(world)
    for key in ("n", "p", "n", "n"):
        loop.key_down(key)
        loop.key_up(key)
    assert (world.steps, loop.advance(1)) == (2, 0)
    loop.point((12, 9))
    loop.key_down("mouse_left")
    assert {"<Entity 'car'>", "Fuel: litres=0", "Transform: position=(20.5, 9)", "Driver: name='Ada'"} <= set(
        loop.message.split("\n")
    )
    loop.key_down("n")
    assert not world.input.held("mouse_left")
    car.despawn()
    assert loop.message.startswith("Paused")


@dataclass
class Driver:
    name: str


def test_a_crash_names_a_recording_that_crashes_again(tmp_path, monkeypatch):
    def make():
        world = es.World()
        world.add_system(lambda world, dt: world.input.pressed("x") and 1 / 0)
        return world

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    loop = Loop(make())
    with pytest.raises(ZeroDivisionError) as caught, loop.recording(None):
        loop.advance(0.1)
        loop.key_down("x")
        loop.advance(0.1)
    (path,) = tmp_path.rglob("*.json")
    assert f"replay={str(path)!r}" in caught.value.__notes__[0]
    with pytest.raises(ZeroDivisionError):
        (again := make()).replay_input(path)
    assert again.steps == 6


@pytest.mark.parametrize("change", ["switch", "load"])
def test_no_frame_after_a_switch_or_a_load_lacks_what_the_systems_draw(change, tmp_path):
    def room(world):
        @world.add_system
        def play(world, dt):
            world.draw_rect((0, 0, 9, 9), color="red")
            if world.input.pressed("x"):
                game.switch("room") if change == "switch" else world.load(tmp_path / "a")

    game = es.Director()
    game.add("room", lambda: es.World((9, 9)), room)
    game.world.save(tmp_path / "a")
    loop = Loop(game)
    loop.key_down("x")
    loop.key_up("x")
    for _ in range(3):
        loop.advance(1 / 60)
        assert game.render("software").getpixel((4, 4)) == (255, 0, 0, 255)
