import math
import random
from collections import Counter
from fractions import Fraction
from types import SimpleNamespace

import pytest

import ecs_sprites as es
from ecs_sprites.ecs.handles import store_of
from ecs_sprites.plugins.timers.system import TimerSystem
from tests.sprites import make_world


class Tag(es.Component):
    pass


def fired(world):
    return [(e.name, e.entity, round(e.time, 9), e.count) for e in world.events if e.kind == "timer"]


@pytest.mark.parametrize("seed", range(20))
def test_timers_match_a_plain_model(seed, tmp_path):
    rng, world, now, timers = random.Random(seed), make_world(), Fraction(0), []
    entities = [None, *world.spawn_many("s", 3), *world.spawn_many("s", 2), world.spawn("s"), world.spawn()]
    for _ in range(80):
        entity, name, choice = rng.choice(entities), rng.choice("abc"), rng.random()
        wait = Fraction(rng.randint(1, 20), rng.choice([7, 10, 60]))
        if choice < 0.3:
            world.after(float(wait), name, target=entity)
            timers.append(SimpleNamespace(name=name, entity=entity, due=now + wait, interval=0, left=1))
        elif choice < 0.6:
            repeat = rng.choice([None, 1, 3])
            world.every(float(wait), name, target=entity, repeat=repeat)
            timers.append(
                SimpleNamespace(
                    name=name, entity=entity, due=now + wait, interval=wait, left=repeat or math.inf
                )
            )
        elif choice < 0.7:
            world.cancel_timers(name, target=entity)
            timers = [each for each in timers if each.name != name or entity not in (None, each.entity)]
        elif choice < 0.75 and entity is not None:
            entity.despawn()
            entities.remove(entity)
            timers = [each for each in timers if each.entity != entity]
        elif choice < 0.85 and entity is not None:
            entity.add(Tag)
        elif choice > 0.95:
            before = world.state_hash()
            world.save(tmp_path / "world.esw")
            world.load(tmp_path / "world.esw")
            assert world.state_hash() == before
        dt = rng.choice([0, Fraction(1, 60), Fraction(1, 10), Fraction(5, 7)])
        world.step(float(dt))
        now, expected = now + dt, []
        for timer in timers:
            first, count = timer.due, 0
            while timer.left and timer.due <= now:
                timer.due, timer.left, count = timer.due + timer.interval, timer.left - 1, count + 1
            expected += [(timer.name, timer.entity, round(float(first), 9), count)] * (count > 0)
        timers = [each for each in timers if each.left]
        assert Counter(fired(world)) == Counter(expected)
        soonest = min((each.due - now for each in timers if each.name == name), default=math.inf)
        assert world.time_left(name) == pytest.approx(float(soonest))


def test_a_tenth_of_a_second_is_every_sixth_step_for_good():
    world, steps = make_world(), []
    world.every(0.1, "tick")
    world.on("timer", lambda event: steps.append(world.steps), name="tick")
    for _ in range(600):
        world.step()
    assert steps == list(range(6, 601, 6))
    world.step(3600)
    assert fired(world) == [("tick", None, 10.1, 36_000)]


def test_a_timer_fires_until_its_entity_expires_however_long_the_step():
    world = make_world()
    entity = world.spawn("s", position=(3, 4), lifetime=0.35, timers=[{"name": "drip", "every": 0.1}])
    world.step(9)
    assert fired(world) == [("drip", entity, 0.1, 3)]
    assert world.event_positions("timer", "drip").tolist() == [[3, 4]]
    assert world.time_left("drip") == math.inf


def test_members_have_one_each_and_later_members_inherit_theirs():
    world = make_world()
    group = world.spawn_many("s", 3, timers=[{"name": "hatch", "after": 1}])
    world.after([0.5, 9, 2], "wake", target=group, where=[0, 2])
    world.step(0.5)
    group.spawn(1)
    assert group.events("timer", "wake").tolist() == [0]
    assert world.time_left("wake", target=group).tolist() == [math.inf, math.inf, 1.5, math.inf]
    assert world.time_left("hatch", target=group).tolist() == [0.5, 0.5, 0.5, 1]


def test_timers_that_are_over_leave_nothing_in_the_hash():
    world, untouched = make_world(), make_world()
    world.after(0.1, "a")
    world.every(9, "b", target=world.spawn("s", lifetime=0.2))
    untouched.spawn("s", lifetime=0.2)
    assert world.state_hash() != untouched.state_hash()
    world.step(1)
    untouched.step(1)
    assert world.state_hash() == untouched.state_hash()


def test_a_scene_has_timers_and_a_recording_replays_them(tmp_path):
    (tmp_path / "scene.toml").write_text("""
        hit_stop = 0.5
        timers = [{ name = "wave", after = 0.25, every = 1, repeat = 2 }]
        entities = [{ name = "gun", timers = [{ name = "fire", every = 1 }] }]
    """)
    world = es.load_scene(tmp_path / "scene.toml")
    with world.record_input(tmp_path / "input.json"):
        world.step(4)
    assert fired(world) == [("wave", None, 0.25, 2), ("fire", world["gun"], 1, 3)]
    assert es.load_scene(tmp_path / "scene.toml").replay_input(tmp_path / "input.json")
    (tmp_path / "scene.toml").write_text('\n[[timers]]\nname = "a"\nevery = 0')
    with pytest.raises(es.SceneError, match=r":4: timers\[0\]\.every: expected seconds above 0"):
        es.load_scene(tmp_path / "scene.toml")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda world: world.after(-1, "a"), "after: expected seconds"),
        (lambda world: world.after(math.nan, "a"), "after: expected seconds"),
        (lambda world: world.after(1, print), "name: expected a string"),
        (lambda world: world.every({"min": 0, "max": 0}, "a"), "every: expected seconds above 0"),
        (lambda world: world.every(1, "a", repeat=0), "repeat: "),
        (lambda world: world.after(1, "a", target="hero"), "target: "),
        (lambda world: world.spawn(timers=[{"name": "a"}]), r"timers\[0\]: give after, every or both"),
        (lambda world: world.hit_stop(-1), "seconds: "),
    ],
)
def test_a_mistake_is_refused_and_changes_nothing(call, message):
    world = make_world()
    before = world.state_hash()
    with pytest.raises(es.EcsSpritesError, match=message):
        call(world)
    assert world.state_hash() == before


def test_a_damaged_state_is_refused():
    world = make_world()
    world.after(1, "a")
    system = store_of(world).resource(TimerSystem)
    for row in (0, 3, 4, 5):
        names, timers = system.get_state()
        timers[row] = -1
        with pytest.raises(ValueError, match="malformed"):
            system.set_state([names, timers])


@pytest.mark.parametrize("seed", range(10))
def test_hit_stop_matches_a_plain_model(seed):
    rng, world, time, frozen, given = random.Random(seed), make_world(), Fraction(0), 0, []
    world.add_system(lambda world, dt: given.append(dt))
    for _ in range(60):
        if rng.random() < 0.2:
            length = Fraction(rng.randint(0, 12), 100)
            world.hit_stop(float(length))
            frozen = max(frozen, length)
        if rng.random() < 0.2:
            world.restore(world.snapshot())
        scale, dt = rng.choice([1, 1, 0, Fraction(1, 2)]), rng.choice([Fraction(1, 60), Fraction(1, 10)])
        world.time_scale = float(scale)
        world.step(None if dt == Fraction(1, 60) else float(dt))
        passed, frozen = max(dt - frozen, 0) * scale, max(frozen - dt, 0)
        time += passed
        assert (given[-1], world.time) == (float(passed), float(time))
