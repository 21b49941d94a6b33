import json
import os
import subprocess
import sys

import ecs_sprites as es
from ecs_sprites.cli import main
from tests.scene.helper import HERO, ROOT, folder, write  # noqa: F401

SCENE = """
    [[entities]]
    name = "hero"
    sprite = "hero"
    velocity = [10, 0]
    action = ["attack", "idle"]

    [[entities]]
    name = "crowd"
    sprite = "hero"
    count = 3
    position = [[1, 2], [5, -1], [0, 0]]
    action = "attack"
    speed = [1, 1, 0]
    despawn_when_finished = true
"""


def simulate(capsys, options, text=SCENE):
    assert main(["simulate", write(text, tail=HERO), *options.split()]) == 0
    return [json.loads(line) for line in capsys.readouterr().out.splitlines()]


def pick(lines, kind, *keys):
    return [tuple(line.get(key) for key in keys) for line in lines if line["type"] == kind]


def test_states_events_and_last_the_hash(capsys):
    lines = simulate(capsys, "--steps 3 --dt 1/10")
    assert pick(lines, "entity", "step", "name", "position", "action", "frame") == [
        (0, "hero", [0, 0], "attack", 2),
        (3, "hero", [3, 0], "idle", 1),
    ]
    assert pick(lines, "group", "count", "extent", "actions") == [
        (3, {"min": [0, -1], "max": [5, 2]}, {"attack": 3}),
        (1, {"min": [0, 0], "max": [0, 0]}, {"attack": 1}),
    ]
    assert pick(lines, "event", "time", "name", "kind", "marker", "members", "count") == [
        (0.1, "hero", "marker", "hit", None, 1),
        (0.1, "crowd", "marker", "hit", 2, 2),
        (0.2, "hero", "finished", None, None, 1),
        (0.2, "crowd", "finished", None, 2, 2),  # though these two were despawned by it
    ]
    world = es.load_scene("scene.toml")
    for _ in range(3):
        world.step(0.1)
    assert lines[-1] == {"type": "hash", "step": 3, "time": 0.3, "state_hash": world.state_hash()}
    assert simulate(capsys, "--steps 3 --dt 0.1 --hash-only") == lines[-1:]


def test_members_and_every(capsys):
    lines = simulate(capsys, "--steps 5 --dt 0.1 --every 2 --members")
    assert pick(lines, "group", "step") == [(0,), (2,), (4,), (5,)]
    assert pick(lines, "entity", "id", "group")[:4] == [(0, None), (2, 1), (3, 1), (4, 1)]
    assert pick(lines, "event", "id", "group", "members")[:3] == [(0, None, None), (2, 1, None), (3, 1, None)]


def test_the_step_and_the_seed_are_the_scenes_unless_given(capsys):
    text = "step_rate = 10\nseed = 4\nentities = [{ position = { min = [0, 0], max = [9, 9] } }]"
    own, same, other = (simulate(capsys, f"--steps 5 {seed}", text) for seed in ("", "--seed 4", "--seed 5"))
    assert own[-1]["time"] == 0.5 and own == same != other


def test_a_place_that_is_not_a_number_is_null(capsys):
    text = """
        sprites.odd = { source = "hero.png", grid = [8, 8], points.tip = { "1" = [0, 0] } }
        entities = [{ name = "a", sprite = "odd" }, { parent = "a", socket = "tip" }, { count = 0 }]
    """
    assert pick(simulate(capsys, "--steps 0", text), "entity", "position")[1] == ([None, None],)


def test_100_000_sprites_take_a_line_a_step_and_leave_pyglet_unimported():
    code = (
        "import sys; from ecs_sprites.cli import main; main(sys.argv[1:]); sys.exit('pyglet' in sys.modules)"
    )
    command = [sys.executable, "-c", code, "simulate", ROOT / "scenes" / "swarm.toml", "--steps", "10"]
    result = subprocess.run(
        command, capture_output=True, check=True, env={**os.environ, "PYTHONPATH": str(ROOT)}
    )
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    groups = len(pick(lines, "group", "count")) // 2
    assert len(lines) == 12 * groups + 1 and lines[-1]["type"] == "hash"


def test_timers_and_events_on_request(capsys):
    scene = """
        events.expired = true
        timers = [{ name = "wave", every = 0.25 }]
        entities = [
            { name = "one", position = [3, 4], lifetime = 0.5 },
            { name = "few", count = 3, lifetime = 1 },
        ]
    """
    lines = simulate(capsys, "--steps 1 --dt 1", scene)
    assert pick(lines, "event", "kind", "name", "marker", "time", "count", "position", "members") == [
        ("timer", None, "wave", 0.25, 4, [None, None], None),
        ("expired", "one", None, 0.5, 1, [3, 4], None),
        ("expired", "few", None, 1, 3, None, 3),
    ]
