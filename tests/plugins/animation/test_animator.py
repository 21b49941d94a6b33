import pickle

import numpy as np
import pytest

import ecs_sprites as es
from tests.sprites import CLIP, ONCE, events, make_sprite, make_world


def test_actions_by_number_and_introspection():
    world = make_world(idle=CLIP, hit={"frames": [4, 5], "durations": [0.1, 0.3], "mode": "once"})
    entity = world.spawn("s", action=[1, 0])
    world.step(0.1)
    animator = entity.animator
    assert (animator.action, animator.queue, animator.time, animator.progress) == (
        "hit",
        ("idle",),
        0.1,
        0.25,
    )
    hit = entity.sprite_ref.definition.actions["hit"]
    assert (entity.sprite_ref.sprite, hit.fps, hit.length, hit.mode) == ("s", 5, 0.4, "once")


def test_an_unknown_action_changes_nothing_and_suggests():
    world = make_world(idle=CLIP, run=CLIP)
    entity = world.spawn("s")
    with pytest.raises(es.UnknownNameError, match="did you mean run"):
        entity.animator.play("run", "rnu")
    with pytest.raises(es.UnknownNameError, match="no action 2"):
        entity.animator.play(2)
    assert entity.animator.action == "idle"


@pytest.mark.parametrize("kind", ["mask", "indices", "slice", "entities"])
def test_where_picks_members(kind):
    world = make_world(a=CLIP, b=CLIP)
    group = world.spawn_many("s", 4)
    where = {
        "mask": np.array([False, True, False, True]),
        "indices": [-1, 1, 1],
        "slice": slice(1, None, 2),
        "entities": [group[3], group[1]],
    }[kind]
    group.animator.play("b", where=where)
    assert group.animator.playing("b").tolist() == [False, True, False, True]
    world.step(0)
    assert [event.count for event in world.events] == [1, 1]


@pytest.mark.parametrize("where", [np.ones(3, bool), [4], [-5], [0.5], "all"])
def test_a_bad_where_is_refused(where):
    group = make_world().spawn_many("s", 4)
    with pytest.raises(es.InvalidValueError, match="where"):
        group.animator.pause(where=where)


def test_mixed_sprites_each_play_their_own_action():
    world = make_world(a=CLIP, b=ONCE)
    world.add_sprite("t", make_sprite(actions={"b": {"frames": [7], "mode": "once"}, "a": {"frames": [6]}}))
    group = world.spawn_many(["s", "t"], 2, action=["b", "a"])
    assert group.sprite_ref.frame.tolist() == [0, 7]
    world.step(0.15)
    assert (group.sprite_ref.frame.tolist(), group.animator.action.tolist()) == ([1, 6], ["b", "a"])


def test_changing_sprite_keeps_the_name_of_the_action():
    world = make_world(a=CLIP, b=CLIP, c=CLIP)
    world.add_sprite("t", make_sprite(actions={"x": {"frames": [5]}, "b": {"frames": [6]}}))
    group = world.spawn_many("s", 2, action="b")
    group.animator.play("c", where=[1])
    group.sprite_ref.sprite = "t"
    assert (group.animator.action.tolist(), group.sprite_ref.frame.tolist()) == (["b", "x"], [6, 5])


def test_seek_fires_nothing():
    world = make_world(clip={**CLIP, "markers": {"m": [1, 2]}}, back={**CLIP, "reverse": True})
    group = world.spawn_many("s", 3)
    group.animator.seek([0.1, 0.25, 4.3])
    assert group.animator.frame.tolist() == [1, 2, 3]
    world.step(0.01)
    assert not world.events
    group.animator.play("back", where=[2])
    group.animator.seek(frame=2)
    assert group.animator.time.tolist() == [0.2, 0.2, 0.1]
    group.animator.seek(phase=0.75, where=[0])
    assert group.animator.frame.tolist() == [3, 2, 2]
    for bad in ({"time": -1}, {"frame": 4}, {"phase": 2}, {}):
        with pytest.raises(es.InvalidValueError):
            group.animator.seek(**bad)


def test_held_frames_follow_the_worlds_step_rate():
    world = es.World(step_rate=50)
    world.add_sprite("s", make_sprite(actions={"clip": {"frames": [0, 1], "holds": [2, 1]}}))
    entity, shown = world.spawn("s"), []
    for _ in range(6):
        shown.append(entity.animator.frame)
        world.step()
    assert shown == [0, 0, 1, 0, 0, 1]


def test_time_scale_reaches_every_system():
    world = make_world()
    entity = world.spawn("s", velocity=(10, 0))
    world.time_scale = 0.5
    world.step(0.4)
    assert (world.time, entity.animator.frame, entity.transform.position) == (0.2, 2, (2, 0))


def test_a_bad_speed_written_through_a_view_is_named_and_can_be_mended():
    world = make_world()
    group = world.spawn_many("s", 2)
    group.animator.speed[1] = -1
    with pytest.raises(es.InvalidValueError, match="speed"):
        world.step(0.1)
    group.animator.speed[1] = 2
    world.step(0.1)
    assert group.animator.frame.tolist() == [1, 2]


def test_a_frame_or_static_spawn_does_not_play():
    world = make_world(clip={"frames": [2, 3]})
    still, scenery = world.spawn("s", frame=5), world.spawn_many("s", 2, static=True)
    lively = world.spawn_many("s", 2, static=True, action="clip")
    world.step(0.15)
    assert (still.sprite_ref.frame, still.animator.action) == (5, None)
    assert (scenery.sprite_ref.frame.tolist(), lively.sprite_ref.frame.tolist()) == ([2, 2], [3, 3])


def test_a_marker_on_the_first_frame_fires_at_a_start_but_not_mid_frame():
    world = make_world(clip={**CLIP, "markers": {"go": 0}})
    group = world.spawn_many("s", 2, phase=[0, 0.1])
    world.step(0.01)
    assert (events(world), group.events("marker", "go").tolist()) == ([("marker", "go", 0, 1)], [0])


def test_despawn_when_finished_comes_after_the_handlers():
    world = make_world(idle=CLIP, pop=ONCE)
    group, places = world.spawn_many("s", 3, position=(7, 8)), []
    world.on("finished", lambda event: places.append(event.entity.transform.position))
    group.animator.play("pop", where=[1], despawn=True)
    effect = world.spawn("s", action="pop", despawn_when_finished=True)
    world.step(0.39)
    assert (len(group), effect.alive) == (3, True)
    world.step(0.01)
    assert (len(group), effect.alive, places) == (2, False, [(7, 8), (0, 0)])


def test_computed_arrays_refuse_writes():
    group = make_world().spawn_many("s", 2)
    with pytest.raises(ValueError, match="read-only"):
        group.animator.frame[0] = 1


def test_an_action_is_a_value():
    action = es.Action([3, 4, 5], fps=10, markers={"m": 1})
    assert pickle.loads(pickle.dumps(action)) == action != action.replace(durations=0.2)
    assert (action.frame_at(0.3), action.frame_at(0.3, "once"), action.frame_at(0.3, "pingpong")) == (3, 5, 4)
    with pytest.raises(es.InvalidValueError):
        action.frame_at(-1)
