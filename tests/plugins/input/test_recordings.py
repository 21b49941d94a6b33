import json
import random

import pytest

import ecs_sprites as es


def make(speed=50):
    world = es.World((320, 180), seed=4)
    world.input.bind("left", "a")
    world.input.bind("right", "d")
    world.input.bind("fire", "mouse_left")
    hero = world.spawn(name="hero")

    @world.add_system
    def control(world, dt):
        hero.motion.velocity = (world.input.axis("left", "right") * speed, 0)
        if world.input.pressed("fire"):
            world.spawn(position=world.input.screen_pointer, velocity=world.random.random(2))
            world.input.tap("right")  # made again by the replay, so it must not be in the file as well

    return world


def record(path, seed=0):
    world, rng = make(), random.Random(seed)
    with world.record_input(path):
        for _ in range(150):
            change = rng.choice([world.input.press, world.input.release, world.input.tap])
            change(rng.choice(["a", "d", "mouse_left", "fire"]))
            world.input.screen_pointer = (rng.random() * 320, rng.random() * 180)
            for _ in range(rng.randrange(3)):
                world.step(rng.choice([None, None, 0.037]))
        world.input.tap("x")
    return world


@pytest.mark.parametrize("seed", range(4))
def test_a_replay_reaches_the_same_state_hash(tmp_path, seed):
    played, again = record(tmp_path / "run.json", seed), make()
    assert again.replay_input(tmp_path / "run.json") is True
    assert again.state_hash() == played.state_hash()
    assert again.steps == played.steps and again.entity_count > 3


def test_a_changed_game_is_noticed(tmp_path):
    record(tmp_path / "run.json")
    with pytest.warns(es.EcsSpritesWarning, match="did not end in the recorded state"):
        assert make(speed=51).replay_input(tmp_path / "run.json") is False


def test_a_crash_is_recorded_and_replays(tmp_path):
    def fragile():
        world = make()
        world.add_system(lambda world, dt: 1 / (not world.input.pressed("x")))
        return world

    world = fragile()
    with pytest.raises(ZeroDivisionError), world.record_input(tmp_path / "crash.json"):
        world.step()
        world.input.tap("x")
        world.step()
    with pytest.raises(ZeroDivisionError):
        fragile().replay_input(tmp_path / "crash.json")


def test_a_version_1_file_replays(tmp_path):
    (tmp_path / "old.json").write_text(
        '{"format": "ecs_sprites input", "version": 1, "steps": 3, "state_hash": null, "events": '
        '[[0, "dt", 0.5], [1, "press", "key:d"], [2, "release", "key:d"], [3, "pointer", [1, 2]]]}'
    )
    world = make()
    assert world.replay_input(tmp_path / "old.json") is None
    assert (world.time, world["hero"].transform.position[0], world.input.screen_pointer) == (1.5, 25, (1, 2))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": "other"}, "not a recording"),
        ({"version": 4}, "version 4"),
        ({"steps": 10**12}, "recorded_steps"),
        ({"steps": -1}, "steps: expected"),
        ({"events": [[0, "press"]]}, r"events\[0\]"),
        ({"events": [[0, "pres", "key:a"]]}, "did you mean press"),
        ({"events": [[0, "press", "key:spce"]]}, "did you mean space"),
        ({"events": [[0, "press", 3]]}, "key:NAME"),
        ({"events": [[2, "press", "key:a"], [1, "press", "key:d"]]}, r"events\[1\]\[0\]"),
        ({"events": [[9999, "press", "key:a"]]}, r"events\[0\]\[0\]"),
        ({"events": [[0, "pointer", [float("nan"), 0]]]}, "finite"),
        ({"events": [[0, "dt", -1]]}, "seconds"),
    ],
)
def test_a_bad_file_is_refused_before_any_step(tmp_path, change, message):
    path = tmp_path / "run.json"
    good = {"format": "ecs_sprites input", "version": 1, "steps": 5, "events": []}
    path.write_text(json.dumps({**good, **change}))
    world = make()
    with pytest.raises(es.EcsSpritesError, match=f"run.json.*{message}"):
        world.replay_input(path)
    assert world.state_hash() == make().state_hash()


def test_a_missing_or_cut_file_is_refused(tmp_path):
    path = tmp_path / "run.json"
    with pytest.raises(es.FileError):
        make().replay_input(path)
    record(path)
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(es.FileError, match="not valid JSON"):
        make().replay_input(path)


def test_a_recording_replaces_only_a_recording_and_fails_before_the_play(tmp_path):
    (tmp_path / "scene.toml").write_text("seed = 1")
    for name in ("scene.toml", "missing/run.json", "."):
        with pytest.raises(es.FileError), make().record_input(tmp_path / name):
            pytest.fail("the play began")
    assert (tmp_path / "scene.toml").read_text() == "seed = 1"
    record(tmp_path / "run.json", seed=1)
    last = record(tmp_path / "run.json", seed=2)
    assert json.loads((tmp_path / "run.json").read_text())["state_hash"] == last.state_hash()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["run.json", "scene.toml"]


def test_recordings_do_not_nest(tmp_path):
    world = make()
    with world.record_input(tmp_path / "a.json"), pytest.raises(es.UsageError):
        world.record_input(tmp_path / "b.json").__enter__()
