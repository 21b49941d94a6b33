import random
from collections import Counter

import pytest

import ecs_sprites as es
from tests.sprites import CLIP, ONCE, events, make_sprite

ACTIONS = {
    "idle": CLIP,
    "run": CLIP,
    "shoot": {"frames": [4, 5, 6, 7], "fps": 5},
    "attack": ONCE,
    "dead": ONCE,
}


def machine_world(*transitions, actions=ACTIONS):
    world = es.World()
    machine = {"parameters": {"speed": 0, "firing": False, "health": 1}, "transitions": transitions}
    world.add_sprite("s", make_sprite(actions=actions, machine=machine))
    return world


def test_parameters_are_evaluated_member_by_member():
    world = machine_world(
        {"from": "idle", "to": "run", "when": "speed > 0 and not firing"},
        {"from": "run", "to": "idle", "when": "speed == 0"},
    )
    group = world.spawn_many("s", 3)
    group.animator.set(speed=[0, 1, 2])
    group.animator.set(firing=True, where=[2])
    world.step(0.1)
    assert (group.animator.action.tolist(), group.animator.frame.tolist()) == (
        ["idle", "run", "idle"],
        [1, 1, 1],
    )
    group.spawn(1)
    assert group.animator.get("speed").tolist() == [0, 1, 2, 0]


def test_priority_wins_and_a_condition_that_holds_does_not_restart():
    world = machine_world(
        {"to": "run", "when": "speed > 0"}, {"from": "*", "to": "dead", "when": "health <= 0", "priority": 5}
    )
    entity = world.spawn("s")
    entity.animator.set(speed=1, health=0)
    for _ in range(6):
        world.step(0.1)
    assert (entity.animator.action, entity.animator.finished) == ("dead", True)


def test_a_trigger_lasts_one_step_and_restarts_its_action():
    world = machine_world({"from": ["run", "attack"], "to": "attack", "trigger": "hit"})
    entity = world.spawn("s")
    entity.animator.trigger("hit")
    world.step(0.1)
    entity.animator.play("run")
    world.step(0.1)
    assert entity.animator.action == "run"
    for _ in range(2):
        entity.animator.trigger("hit")
        world.step(0.2)
        assert (entity.animator.action, entity.animator.frame) == ("attack", 2)


def test_a_switch_at_the_end_waits_with_its_trigger_and_loses_no_time():
    world = machine_world(
        {"from": "idle", "to": "attack", "trigger": "go", "switch": "end"},
        {"from": "attack", "to": "idle", "switch": "end"},
    )
    entity = world.spawn("s")
    entity.animator.trigger("go")
    world.step(0.1)
    world.step(0.2)
    assert entity.animator.action == "idle"
    world.step(1.05)
    assert events(world) == [
        ("finished", "idle", 0.4, 1),
        ("finished", "attack", 0.8, 1),
        ("looped", "idle", 1.2, 1),
    ]
    assert entity.animator.frame == 1


def test_a_finished_action_leaves_when_its_condition_comes_true():
    world = machine_world({"from": "attack", "to": "run", "when": "speed > 0", "switch": "end"})
    entity = world.spawn("s", action="attack")
    world.step(1)
    entity.animator.set(speed=1)
    world.step(0.1)
    assert (entity.animator.action, entity.animator.frame) == ("run", 1)


def test_keeping_the_phase():
    world = machine_world({"from": "run", "to": "shoot", "when": "firing", "switch": "phase"})
    entity = world.spawn("s", action="run")
    world.step(0.25)
    entity.animator.set(firing=True)
    world.step(0)
    assert (entity.animator.action, entity.animator.frame, entity.animator.time) == ("shoot", 2, 0.5)


@pytest.mark.parametrize("seed", range(12))
def test_a_ring_of_actions_in_one_long_step_equals_many_short_ones(seed):
    rng = random.Random(seed)
    names = "abcdef"
    actions = {
        name: {"frames": [0, 1], "fps": rng.choice([10, 20, 25]), "mode": rng.choice(["once", "loop"])}
        | {"markers": {"m": rng.randrange(2)}}
        for name in names
    }
    transitions = [{"from": name, "to": rng.choice(names), "switch": "end"} for name in names]
    results = []
    for steps in (1, 100):
        world = machine_world(*transitions, actions=actions)
        group = world.spawn_many(
            "s", 6, action={"choice": [*names, ["a", "a", "f"]]}, speed={"min": 1, "max": 2}
        )
        counts, firsts = Counter(), {}
        for _ in range(steps):
            world.step(7 / steps)
            for event in world.events:
                key = (group.index(event.entity), event.kind, event.action)
                counts[key] += event.count
                firsts.setdefault(key, event.time)
        results.append((world.state_hash(), counts, firsts))
    assert results[0] == results[1]


def test_a_ring_of_actions_takes_a_year_at_once():
    world = machine_world(
        {"from": "idle", "to": "attack", "switch": "end"}, {"from": "attack", "to": "idle", "switch": "end"}
    )
    entity = world.spawn("s")
    world.step(365 * 86400 + 0.55)
    assert (entity.animator.action, entity.animator.frame) == ("attack", 1)
    assert [event.count for event in world.events] == [39_420_001, 39_420_000]


@pytest.mark.parametrize(
    ("transition", "message"),
    [
        ({"to": "rnu"}, r"transitions\[0\].to: .*did you mean run"),
        ({"to": "run", "when": "sped > 0"}, "did you mean speed"),
        ({"to": "run", "when": "speed > 0 or firing"}, "cannot read"),
        ({"to": "run", "when": "speed > fast"}, "expected a number"),
    ],
)
def test_a_bad_machine_is_refused(transition, message):
    with pytest.raises(es.EcsSpritesError, match=message):
        machine_world(transition)


def test_unknown_parameters_and_triggers():
    entity = machine_world({"to": "run", "trigger": "go"}).spawn("s")
    with pytest.raises(es.UnknownNameError, match="did you mean speed"):
        entity.animator.set(health=0, sped=1)
    with pytest.raises(es.UnknownNameError, match="did you mean go"):
        entity.animator.trigger("goo")
    assert entity.animator.get("health") == 1


@pytest.mark.parametrize("seed", range(10))
def test_the_machines_of_mixed_sprites_match_a_plain_model(seed):
    rng, world, names = random.Random(seed), es.World(), ["a", "b", "c"]
    machines = {}
    for sprite in "wxyz":
        ways = [
            {
                "from": rng.choice(["*", rng.sample(names, 2)]),
                "to": rng.choice(names),
                "when": f"p {rng.choice(['<', '<=', '>', '>=', '==', '!='])} {rng.randint(0, 2)}",
                **rng.choice([{}, {"trigger": "go"}]),
            }
            for _ in range(4)
        ]
        ways.append({"to": "a", "trigger": "go", "when": "p == 1"})
        machines[sprite] = machine = {"parameters": {"p": rng.randint(0, 2)}, "transitions": ways}
        actions = {name: {"frames": [0, 1], "fps": 5} for name in names}
        world.add_sprite(sprite, make_sprite(actions=actions, machine=machine))
    sprites = rng.choices("wxyz", k=12)
    group, playing = world.spawn_many(sprites, 12), ["a"] * 12
    values = [machines[sprite]["parameters"]["p"] for sprite in sprites]
    for _ in range(30):
        changed, raised = rng.randrange(12), rng.sample(range(12), 3)
        values[changed] = rng.choice([0, 1, 2, 1e30, -1e30])
        group.animator.set(p=values[changed], where=[changed])
        group.animator.trigger("go", where=raised)
        world.step(0.1)
        for row, sprite in enumerate(sprites):
            for way in machines[sprite]["transitions"]:
                leaves = way.get("from", "*") == "*" or playing[row] in way["from"]
                if (
                    leaves
                    and ("trigger" not in way or row in raised)
                    and eval(way["when"], {"p": values[row]})
                ):
                    playing[row] = way["to"]
                    break
        assert group.animator.action.tolist() == playing
