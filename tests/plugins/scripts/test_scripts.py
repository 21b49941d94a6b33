import copy
import pickle
import sys
import traceback

import numpy as np
import pytest

import ecs_sprites as es


def run(game, steps):
    for _ in range(steps):
        game.step()


def new_world():
    world = es.World((64, 64))
    actions = {"idle": {"frames": [0]}, "jab": {"frames": [0, 1], "fps": 4, "mode": "once"}}
    world.add_sprite("s", es.load_sprite([np.full((4, 4, 4), 255, np.uint8)] * 2, actions=actions))
    world.spawn("s", name="hero")
    return world


def waited(make, world=None, steps=200):
    """The world's time at which a script goes on after yielding that, and what it is given."""

    def script(world):
        given = yield make(world)
        return round(world.time * 60), given

    world = world or new_world()
    started = world.start(script)
    run(world, steps)
    return started.result


def pause(world, seconds=1):
    yield seconds
    return seconds


def march(world, who, by=1):
    who.transform.position = (0, 0)
    while True:
        yield 0.1
        who.transform.position += (by, 0)


@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (lambda world: None, (1, None)),
        (lambda world: 0, (1, None)),
        (lambda world: np.float32(0.5), (30, None)),
        (lambda world: lambda: world.time >= 1 and "late", (60, "late")),
        (lambda world: world.tween(world["hero"], "position", to=(9, 9), duration=1, delay=0.5), (90, None)),
        (lambda world: world.tween(world.camera, "zoom", to=2, duration=0.5), (30, None)),
        (lambda world: world.tween(world.lighting, "ambient", to="red", duration=0.5), (30, None)),
        (lambda world: world["hero"].animator.play("jab"), (30, None)),
        (lambda world: world["hero"].animator.play("jab", "jab", "idle"), (60, None)),
        (lambda world: world["hero"].animator.play("idle"), (1, None)),
        (lambda world: world.start(pause, 2), (120, 2)),
        (lambda world: pause(world, 2), (120, 2)),
        (lambda world: [0.5, world.start(pause), lambda: True], (60, [None, 1, True])),
        (lambda world: [], (1, [])),
    ],
)
def test_each_wait_ends_on_its_step_with_its_result(make, expected):
    assert waited(make) == expected


def test_a_tween_of_some_members_waits_for_the_last_of_just_those():
    world = new_world()
    group = world.spawn_many("s", 3)
    world.tween(group, "alpha", to=0, duration=1, mode="loop", where=[2])
    assert waited(lambda w: w.tween(group, "alpha", to=0, duration=[0.5, 1], where=[0, 1]), world)[0] == 60


def test_a_wait_for_what_is_despawned_ends():
    world = new_world()
    pending_despawns = world.spawn("s", lifetime=0.25)
    assert waited(lambda w: w.tween(pending_despawns, "alpha", to=0, duration=9), world)[0] in (15, 16)


def test_waits_do_not_add_up_their_rounding_and_stop_with_the_worlds_time():
    def count(world):
        for _ in range(40):
            yield 0.025
        return world.time

    world = new_world()
    script = world.start(count)
    world.hit_stop(0.5)
    run(world, 90)
    assert script.running
    world.step()
    assert script.result == 1


def test_scripts_that_wake_together_go_in_the_order_of_their_start():
    def note(world, name, wait):
        yield wait
        order.append(name)

    world, order = new_world(), []
    for name, wait in enumerate([lambda: world.time >= 0.05, 0.05, 0.04]):
        world.start(note, name, wait=wait)
    run(world, 5)
    assert order == [0, 1, 2]


@pytest.mark.parametrize("end", ["cancel", "despawn", "close", "restore"])
def test_one_that_is_ended_goes_no_further_and_runs_its_finally(end):
    def script(world):
        try:
            yield 0.1
            seen.append("went on")
        finally:
            seen.append("finally")

    world, seen = new_world(), []
    snapshot = world.snapshot()
    started = world.start(script, target=world["hero"])
    world.step()
    {"cancel": started.cancel, "despawn": world["hero"].despawn, "close": world.close}.get(
        end, lambda: world.restore(snapshot)
    )()
    assert not started.running and world.can_save and not world.scripts
    run(world, 20)
    assert seen == ["finally"]


def test_it_may_despawn_its_own_target_or_load_a_checkpoint():
    def die(world):
        world["hero"].despawn()
        yield
        raise AssertionError

    def retry(world):
        yield 0.5
        world.restore(checkpoint)
        yield 0.1
        return "hero" in world

    world = new_world()
    checkpoint = world.snapshot()
    world.start(die, target=world["hero"])
    script = world.start(retry)
    run(world, 40)
    assert script.result is True


@pytest.mark.parametrize(
    ("wait", "error"),
    [(lambda: 1 / 0, ZeroDivisionError), *((x, es.InvalidValueError) for x in ("1", -1, True, pause))],
)
def test_a_mistake_is_raised_at_its_yield_and_the_others_go_on(wait, error):
    def wrong(world):
        yield wait

    world = new_world()
    world.start(wrong)
    other = world.start(pause, 0.05)
    with pytest.raises(error) as caught:
        run(world, 3)
    assert "yield wait" in [frame.line for frame in traceback.extract_tb(caught.value.__traceback__)]
    run(world, 5)
    assert other.result == 0.05 and not world.scripts


def test_a_generator_or_a_plain_function_can_be_started_but_runs_only_in_a_step():
    world = new_world()
    scripts = [
        world.start(pause(world, 0)),
        world.start(lambda world: world.steps),
        world.start(lambda w: pause(w, 0)),
    ]
    assert all(each.running for each in scripts)
    run(world, 2)
    assert [each.result for each in scripts] == [0, 0, 0]
    with pytest.raises(es.InvalidValueError):
        world.start(3)
    with pytest.raises(TypeError, match="who"):
        world.start(march)


def test_ten_thousand_waiting_scripts_add_no_calls_to_a_step():
    def wait(world, member, kind):
        yield (99, world.tween(member, "alpha", to=0, duration=99), leader, never)[kind]

    def calls(count):
        nonlocal leader
        world, counted = new_world(), []
        leader = world.start(pause, 99)
        for at, member in enumerate(world.spawn_many("s", count)):
            world.start(wait, member, at % 4)
        run(world, 2)
        sys.setprofile(lambda *_: counted.append(1))
        world.step()
        sys.setprofile(None)
        return len(counted)

    leader, never = None, lambda: False
    assert calls(10_000) <= calls(8)


def test_a_running_script_is_named_by_all_that_would_lose_it(tmp_path):
    world = new_world()
    world.start(pause, 0.1)
    assert not world.can_save and world.state_hash() != new_world().state_hash()
    for store in (world.snapshot, lambda: world.save(tmp_path / "a"), lambda: copy.deepcopy(world)):
        with pytest.raises(es.SaveError, match="'pause' is running"):
            store()
    assert not list(tmp_path.iterdir())
    run(world, 8)
    assert world.can_save and world.snapshot()


@pytest.mark.parametrize("in_setup", [True, False])
@pytest.mark.parametrize("way", ["restore", "load", "new game", "copy", "pickle"])
def test_with_restart_it_begins_again_once(way, in_setup, tmp_path):
    def make():
        world = new_world()
        return world, in_setup and world.start(march, world["hero"], by=2, restart=True)

    world, script = make()
    world.step()
    script = script or world.start(march, world["hero"], by=2, restart=True)
    run(world, 30)
    snapshot, digest = pickle.loads(pickle.dumps(world.snapshot())), world.state_hash()
    world.save(tmp_path / "a")
    if way in ("copy", "pickle"):
        world = copy.deepcopy(world) if way == "copy" else pickle.loads(pickle.dumps(world))
    else:
        world = make()[0] if way == "new game" else world
        world.restore(snapshot) if way == "restore" else world.load(tmp_path / "a")
    assert world.state_hash() == digest
    run(world, 13)
    assert world["hero"].transform.position == (4, 0) and len(world.scripts) == 1
    script.cancel()
    assert len(world.scripts) == (way not in ("restore", "load"))


@pytest.mark.parametrize("part", ["awaited", "left to run", "of another entity"])
def test_a_part_of_a_script_that_begins_again_does_not_also_begin_by_itself(part):
    def whole(world):
        target = world.spawn() if part == "of another entity" else None
        child = world.start(march, world["hero"], by=2, restart=True, target=target)
        yield 9 if part == "left to run" else child

    world = new_world()
    world.start(whole, restart=True)
    run(world, 3)
    digest = world.state_hash()
    world.restore(world.snapshot())
    assert world.state_hash() == digest
    run(world, 3)
    assert [each.name for each in world.scripts].count("march") == (1 if part == "awaited" else 2)


def test_load_world_runs_only_what_its_setup_starts(tmp_path):
    def setup(world):
        world.start(march, world["hero"], restart=True)

    setup(world := new_world())
    world.save(tmp_path / "a")
    run(world := es.load_world(tmp_path / "a", setup=setup), 13)
    assert world["hero"].transform.position == (2, 0)
    with pytest.warns(es.EcsSpritesWarning, match="'march'"):
        es.load_world(tmp_path / "a").step()


def test_a_load_skips_an_intro_that_has_played_and_keeps_a_patchs_script(tmp_path):
    world = new_world()
    world.start(pause, 0)
    run(world, 30)
    world.save(tmp_path / "a")
    world = new_world()
    extra = world.spawn("s", name="extra")
    world.start(pause, 0)
    world.start(march, extra, target=extra)
    world.load(tmp_path / "a")
    run(world, 7)
    assert [each.name for each in world.scripts] == ["march"] and extra.transform.position == (1, 0)
    extra.despawn()
    assert not world.scripts


def test_a_save_that_could_not_begin_it_again_is_refused(tmp_path):
    def inner(world):
        yield 9

    for call, reason in (((inner,), "could not find"), ((march, object()), "arguments")):
        world = new_world()
        world.step()
        world.start(*call, restart=True)
        assert not world.can_save and world.snapshot()
        with pytest.raises(es.SaveError, match=reason):
            world.save(tmp_path / "a")


def test_a_script_is_given_what_its_scene_pops_even_after_a_switch(tmp_path):
    def shop(world):
        return (yield game.push("shop"))

    game = es.Director()
    for name in ("town", "shop", "cellar"):
        game.add(name, es.World)
    script = game.world.start(shop)
    run(game, 2)
    game.push("cellar")
    game.pop("dust")
    game.switch("cellar")
    run(game, 2)
    assert script.running and not game.can_save
    with pytest.raises(es.SaveError, match="'shop' is running"):
        game.save(tmp_path / "a")
    game.pop("sword")
    game.step()
    assert script.result == "sword" and game.can_save


@pytest.mark.parametrize("role", ["setup", "enter"])
def test_a_setup_with_yield_runs_that_far_at_once_and_goes_on_as_a_script(role):
    def shop(world):
        menu = world.add_menu("wares", items=[{"name": "gem"}])
        game.pop((yield lambda: menu.chosen))

    game = es.Director()
    game.add("town", es.World)
    game.add("shop", es.World, **{role: shop})
    game.push("shop")
    game.input.tap("enter")
    game.step()
    assert (game.stack, game.result) == (("town",), "gem")


class Guard:
    def __init__(self, script):
        self.script = script


def test_a_component_can_hold_a_script_through_a_save_and_a_pickle(tmp_path):
    world = new_world()
    world["hero"].add(Guard(world.start(march, world["hero"], restart=True)))
    world.step()
    world.save(tmp_path / "a")
    world.load(tmp_path / "a")
    for each in (pickle.loads(pickle.dumps(world)), world):
        assert len(each.scripts) == 1
        each["hero"].get(Guard).script.cancel()
        assert not each.scripts


def test_scripts_that_wait_for_tweens_are_looked_at_only_when_one_ends(monkeypatch):
    from ecs_sprites.plugins.tweens import RunningTweens

    world, looks, find = es.World(), [], RunningTweens.find
    monkeypatch.setattr(RunningTweens, "find", lambda *a, **k: looks.append(1) or find(*a, **k))

    def walk(world, who, seconds):
        yield world.tween(who, "position", to=(9, 9), duration=seconds)

    walkers = [world.spawn() for _ in range(4)]
    scripts = [world.start(walk, who, seconds) for who, seconds in zip(walkers, (1, 9, 9, 9), strict=True)]
    for _ in range(58):
        world.step()
    assert len(looks) == 1
    endings = (lambda: world.step(0.1), lambda: world.stop_tweens(walkers[1]), walkers[2].despawn)
    for count, end in enumerate(endings, 1):
        end()
        world.step()
        world.step()  # scripts run before tweens
        assert [each.done for each in scripts] == [at < count for at in range(4)]


def test_a_script_that_saves_itself_is_told_a_way_that_works(tmp_path):
    world, path = es.World(), tmp_path / "slot.esw"
    world.on("timer", lambda event: world.save(path, version=7), name="save")

    def save_point(world):
        yield
        with pytest.raises(es.SaveError, match=r"'save_point' is running.*world.after"):
            world.save(path)
        world.after(0, "save")

    world.start(save_point)
    for _ in range(3):
        world.step()
    assert es.saved_version(path) == 7


def test_a_box_in_a_list_of_waits_ends_with_its_script():
    def talk(world):
        yield [world.say("Halt!"), 9]

    world = new_world()
    script = world.start(talk, restart=True)
    world.step()
    world.restore(world.snapshot())
    world.step()
    script.cancel()
    assert world.speech is None
