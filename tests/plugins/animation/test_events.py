import esper
import pytest

import ecs_sprites as es
from ecs_sprites.ecs.events import event as events_module
from tests.sprites import CLIP, ONCE, make_world

HIT = {**ONCE, "markers": {"hit": 1, "late": 3}}


def test_handlers_are_narrowed_by_name_action_and_target():
    world = make_world(a=HIT, b=HIT)
    lone, group, heard = world.spawn("s"), world.spawn_many("s", 2, action="b"), []
    world.on("marker", lambda e: heard.append(("name", e.name)), name="late", target=lone)
    world.on("finished", lambda e: heard.append(("action", e.action)), action="a")

    @world.on("finished", target=group)
    def in_group(event):
        heard.append(("group", group.index(event.entity)))

    world.step(1)
    assert heard == [("name", "late"), ("action", "a"), ("group", 0), ("group", 1)]
    world.off(in_group)
    group.animator.play("b", restart=True)
    world.step(1)
    assert len(heard) == 4


def test_a_handler_may_spawn_and_its_events_come_next_step():
    world = make_world(a=ONCE, b={**CLIP, "markers": {"born": 0}})
    world.spawn("s")
    world.on("finished", lambda event: world.spawn("s", action="b", name="child"))
    world.step(0.4)
    assert [event.kind for event in world.events] == ["finished"]
    world.step(0.01)
    assert [(event.name, event.entity) for event in world.events] == [("born", world["child"])]


def test_a_handler_that_raises_loses_no_other_event():
    world = make_world(a=ONCE)
    group, heard = world.spawn_many("s", 3), []

    @world.on("finished")
    def fragile(event):
        heard.append(group.index(event.entity))
        if len(heard) == 1:
            raise KeyError("mine")

    with pytest.raises(KeyError, match="mine"):
        world.step(1)
    world.step(0)
    assert heard == [0, 1, 2]


def test_indices_follow_despawns():
    world = make_world(a=HIT)
    group = world.spawn_many("s", 5, phase=[0, 0.5, 0, 0.5, 0])
    world.step(0.15)
    group.despawn([0, 1])
    assert group.events("marker", "hit").tolist() == [0, 2]
    assert group.events("marker", action="a").tolist() == [0, 1, 2]
    assert [event.entity.alive for event in world.events if event.name == "hit"] == [False, True, True]


def test_a_system_of_any_priority_sees_each_event_once():
    world = make_world(a=ONCE)
    world.spawn("s")
    seen = []
    for priority in (0, -500, -2000):
        world.add_system(lambda world, dt, p=priority: seen.extend(p for _ in world.events), priority)
    for _ in range(8):
        world.step(0.1)
    assert sorted(seen) == [-2000, -500, 0]


def test_forwarding_to_esper():
    world = make_world(a=HIT)
    world.spawn("s")
    heard = []

    def on_marker(event):
        heard.append(event.name)

    with world.activate():
        esper.set_handler("marker", on_marker)
    world.step(0.1)
    world.forward_events()
    world.step(1)
    assert heard == ["late"]


def test_events_that_nobody_reads_are_never_made(monkeypatch):
    made = []
    real = events_module.Event
    monkeypatch.setattr(events_module, "Event", lambda *values: made.append(values) or real(*values))
    world = make_world(a={**CLIP, "markers": {"hit": 1}})
    group, hero = world.spawn_many("s", 1000), world.spawn("s")
    world.on("looped", lambda event: None, target=hero)
    world.step(0.5)
    assert (len(world.events), len(group.events("looped")), len(made)) == (2002, 1000, 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"kind": "finish"}, "did you mean finished"),
        ({"kind": "hit"}, "name='hit'"),
        ({"kind": "marker", "name": "hti"}, "did you mean hit"),
    ],
)
def test_a_filter_that_can_never_match_is_refused(arguments, message):
    with pytest.raises(es.UnknownNameError, match=message):
        make_world(a=HIT).on(handler=print, **arguments)
