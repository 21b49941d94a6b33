import math
import subprocess
import sys

import numpy as np
import pytest

import ecs_sprites as es
from tests.sprites import CLIP, ONCE, events, make_sprite, make_world


@pytest.fixture(params=["alone", "in a group"])
def spawn(request):
    """Every rule holds for a lone entity and for a member alike."""
    if request.param == "alone":
        return lambda world, **options: world.spawn("s", **options)
    return lambda world, **options: world.spawn_many("s", 1, **options)[0]


def run(world, steps, dt):
    seen = []
    for _ in range(steps):
        world.step(dt)
        seen += events(world)
    return seen


def test_six_sixtieths_are_a_tenth(spawn):
    world = make_world()
    entity = spawn(world)
    run(world, 5, 1 / 60)
    assert entity.animator.frame == 0
    world.step(1 / 60)
    assert entity.animator.frame == 1


def test_one_long_step_counts_markers_and_loops(spawn):
    world = make_world(clip={**CLIP, "markers": {"step": 1}})
    entity = spawn(world)
    world.step(1.0)
    assert entity.animator.frame == 2
    assert events(world) == [("marker", "step", 0.1, 3), ("looped", "clip", 0.4, 2)]


def test_no_drift_in_ten_minutes():
    world = make_world(clip={**CLIP, "fps": 24})
    group = world.spawn_many("s", 1)
    loops = 0
    for _ in range(36_000):
        world.step(1 / 60)
        loops += len(group.events("looped"))
    assert (loops, group[0].animator.frame, world.time) == (3600, 0, 600)


@pytest.mark.parametrize("days", [7, 7000])
def test_a_step_of_days(spawn, days):
    world = make_world()
    entity = spawn(world)
    world.step(days * 86400 + 0.25)
    assert entity.animator.frame == 2
    assert events(world) == [("looped", "clip", 0.4, days * 216_000)]


def test_once_finishes_after_its_last_frame(spawn):
    world = make_world(clip=ONCE)
    entity = spawn(world)
    world.step(0.39)
    assert (entity.animator.finished, entity.animator.frame, events(world)) == (False, 3, [])
    world.step(0.01)
    assert (entity.animator.finished, events(world)) == (True, [("finished", "clip", 0.4, 1)])
    assert run(world, 20, 0.3) == []
    assert (entity.animator.frame, entity.sprite_ref.frame, entity.animator.progress) == (3, 3, 1)


def test_once_in_one_long_step(spawn):
    world = make_world(clip=ONCE)
    entity = spawn(world)
    world.step(5)
    assert (entity.animator.frame, events(world)) == (3, [("finished", "clip", 0.4, 1)])


@pytest.mark.parametrize("by_handler", [False, True])
def test_two_actions_in_turn(spawn, by_handler):
    world = make_world(a=ONCE, b=ONCE)
    spawn(world, action="a" if by_handler else ["a", "b"])
    if by_handler:
        world.on("finished", lambda event: event.entity.animator.play("b"), action="a")
    assert run(world, 12, 0.1) == [("finished", "a", 0.4, 1), ("finished", "b", 0.8, 1)]


def test_no_time_is_lost_between_actions(spawn):
    world = make_world(a=ONCE, b=ONCE)
    entity = spawn(world)
    entity.animator.play("a", "b")
    world.step(0.55)
    assert (entity.animator.action, entity.animator.frame, entity.animator.finished) == ("b", 1, False)


def test_playing_the_current_action_leaves_it_running(spawn):
    world = make_world(idle=CLIP, run=CLIP)
    entity = spawn(world)
    for _ in range(15):
        entity.animator.play("run")
        world.step(1 / 60)
    assert entity.animator.frame == 2
    entity.animator.play("run", restart=True)
    assert entity.animator.frame == 0


def test_another_action_starts_afresh_and_interrupts(spawn):
    world = make_world(a=CLIP, b={"frames": [4, 5], "fps": 10})
    entity = spawn(world)
    world.step(0.32)
    entity.animator.play("b")
    assert (entity.animator.frame, entity.sprite_ref.frame) == (0, 4)
    assert run(world, 9, 0.01) == [("interrupted", "a", 0.32, 1)]
    assert entity.animator.frame == 0


@pytest.mark.parametrize(
    ("options", "frames", "finishes"),
    [
        ({"mode": "pingpong"}, [0, 1, 2, 1, 0, 1, 2, 1, 0], None),
        ({"mode": "pingpong", "repeat": 3}, [0, 1, 2, 1, 0, 1, 2, 2, 2], 0.7),
        ({"mode": "pingpong", "repeat": 2}, [0, 1, 2, 1, 0, 0], 0.5),
        ({"mode": "pingpong", "frames": [0]}, [0, 0, 0], None),
        ({"mode": "pingpong", "reverse": True}, [2, 1, 0, 1, 2, 1], None),
        ({"reverse": True}, [2, 1, 0, 2, 1], None),
        ({"repeat": 2}, [0, 1, 2, 0, 1, 2, 2], 0.6),
        ({"loop_from": 1}, [0, 1, 2, 1, 2, 1], None),
        ({"mode": "pingpong", "frames": [0, 1, 2, 3], "loop_from": 1}, [0, 1, 2, 3, 2, 1, 2, 3], None),
    ],
)
def test_modes(spawn, options, frames, finishes):
    world = make_world(clip={"frames": [0, 1, 2], "fps": 10, **options})
    entity, shown, finished = spawn(world), [], []
    for _ in frames:
        shown.append(entity.sprite_ref.frame)
        finished += [time for kind, _, time, _ in run(world, 1, 0.1) if kind == "finished"]
    assert (shown, finished) == (frames, [finishes] if finishes else [])
    lookup = world.sprites["s"].actions["clip"].frame_at
    assert lookup(np.arange(len(frames)) / 10).tolist() == frames


def test_pause_on_a_marker_fires_it_once(spawn):
    world = make_world(clip={**ONCE, "markers": {"hit": 1}})
    entity = spawn(world)
    seen = run(world, 1, 0.1)
    entity.animator.pause()
    seen += run(world, 5, 0.1)
    assert entity.animator.frame == 1
    entity.animator.resume()
    assert seen + run(world, 5, 0.1) == [("marker", "hit", 0.1, 1), ("finished", "clip", 0.9, 1)]


def test_despawn_in_a_handler_ends_its_events(spawn):
    world = make_world(clip={**CLIP, "markers": {"early": 1, "late": 2}}, other=CLIP)
    victim, bystander, heard = spawn(world), spawn(world), []

    def on_marker(event):
        heard.append((event.entity, event.name))
        if event.entity == victim:
            victim.animator.play("other")
            victim.despawn()

    world.on("marker", on_marker)
    world.step(0.45)
    assert heard == [(victim, "early"), (bystander, "early"), (bystander, "late")]
    assert [e.name for e in world.events if e.entity == victim] == ["early"]
    world.step(0.45)
    assert {e.entity for e in world.events} == {bystander}


@pytest.mark.parametrize(
    "action",
    [
        {"frames": [0], "fps": 0},
        {"frames": [0], "fps": -1},
        {"frames": [0], "fps": math.nan},
        {"frames": []},
        {"frames": [0, 1], "durations": [0, 0]},
        {"frames": [0, 1], "durations": [1, 0], "loop_from": 1},
        {"frames": [0, 1], "durations": [1]},
        {"frames": [0, 1], "markers": {"hit": 2}},
    ],
)
def test_an_impossible_action_is_refused_by_name(action):
    with pytest.raises(es.EcsSpritesError, match="swing"):
        make_sprite(actions={"swing": action})


def test_durations(spawn):
    world = make_world(clip={"frames": [0, 1, 2], "durations": [1, 0.05, 0.05]})
    spawn(world)
    assert run(world, 140, 1 / 60) == [("looped", "clip", 1.1, 1), ("looped", "clip", 2.2, 1)]


def test_a_hit_box_goes_with_its_frame(spawn):
    world = es.World()
    actions = {"attack": ONCE, "hurt": {"frames": [4]}}
    world.add_sprite("s", make_sprite(actions=actions, boxes={"hit": {2: [2, 0, 6, 2]}}))
    entity = spawn(world, position=(10, 10))
    world.step(0.25)
    assert entity.box("hit") == (10, 8, 6, 2)
    entity.animator.play("hurt")
    assert entity.box("hit") is None


@pytest.mark.parametrize("dt", [-0.1, math.nan, math.inf, -math.inf, "1", 1e30])
def test_a_bad_dt_changes_nothing(dt):
    world = make_world()
    world.spawn("s", velocity=(1, 1))
    world.add_system(lambda world, dt: world.spawn("s"))
    before = world.state_hash()
    with pytest.raises(es.InvalidValueError, match="dt"):
        world.step(dt)
    assert (world.state_hash(), world.steps) == (before, 0)


def test_a_simulation_leaves_pyglet_unimported():
    program = (
        "import sys, numpy, ecs_sprites as es; w = es.World(); "
        "w.add_sprite('s', es.load_sprite(numpy.ones((2, 2, 4), 'u1'))); w.spawn('s'); w.step(); "
        "w.state_hash(); print('pyglet' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "False"
