import gc
import random
import weakref

import esper
import pytest

import ecs_sprites as es
from tests.sprites import ONCE, make_world


def expired(world):
    return [event for event in world.events if event.kind == "expired"]


@pytest.mark.parametrize("seed", range(10))
def test_expiries_match_a_plain_model(seed):
    rng, world, heard, due = random.Random(seed), make_world(), [], {}
    world.on("expired", heard.append)
    for _ in range(30):
        for _ in range(rng.randrange(4)):
            life, x = rng.randint(1, 16) / 16, rng.randrange(99)
            keys = {"position": (x, world.time * 16), "velocity": (0, 16), "lifetime": life}
            due[world.spawn("s", **keys)] = (world.time + life, x)
        world.step(rng.randint(0, 8) / 16)
        over = sorted((each for each in due if due[each][0] <= world.time), key=lambda each: due[each][0])
        model = [(each, due[each][0], (due.pop(each)[1], world.time * 16)) for each in over]
        assert [(event.entity, event.time, event.position) for event in heard] == model
        assert expired(world) == heard
        assert world.event_positions("expired").tolist() == [list(each[2]) for each in model]
        assert [event.time for event in world.events] == sorted(event.time for event in world.events)
        heard.clear()


def test_a_world_that_does_not_ask_has_none_and_asking_keeps_the_hash():
    silent, asking, forwarded = make_world(), make_world(), []
    asking.enable_events("expired")

    def listener(event):
        forwarded.append(event)

    for world in (silent, asking):
        world.spawn("s", lifetime=0.1)
        world.forward_events()
        with world.activate():
            esper.set_handler("expired", listener)
        world.step(0.1)
    assert (list(silent.events), len(asking.events), len(forwarded)) == ([], 1, 1)
    assert silent.state_hash() == asking.state_hash()
    with pytest.raises(es.UsageError, match="enable_events"):
        silent.event_positions("expired")


def test_a_target_hears_of_its_own_expiry_and_a_child_is_placed_first():
    world, heard = make_world(), []
    world.step()
    parent = world.spawn("s", velocity=(8, 0), lifetime=1)
    child = world.spawn("s", parent=parent, position=(0, 3), lifetime=1)
    group = world.spawn_many("s", 2, position=[(1, 1), (2, 2)], lifetime=[0.5, 9])
    world.on("expired", lambda event: heard.append(("child", event.position)), target=child)
    world.on("expired", lambda event: heard.append(("group", event.position)), target=group)
    world.step(1)
    assert heard == [("group", (1, 1)), ("child", (8, 3))]
    assert world.event_positions("expired", target=child).tolist() == [[8, 3]]


def test_a_scene_asks_and_a_save_keeps_the_asking_and_the_events(tmp_path):
    scene = "events.expired = true\nentities = [{ count = 2, position = [3, 4], lifetime = [1, 2] }]"
    (tmp_path / "scene.toml").write_text(scene)
    world = es.load_scene(tmp_path / "scene.toml")
    world.step(1)
    world.save(tmp_path / "world.esw")
    world = es.load_world(tmp_path / "world.esw")
    assert [(event.time, event.position) for event in world.events] == [(1, (3, 4))]
    world.step(1)
    assert [event.time for event in world.events] == [2]


def test_bad_requests_are_refused():
    world = make_world()
    with pytest.raises(es.UnknownNameError, match="did you mean expired"):
        world.enable_events("expire")
    with pytest.raises(es.UnknownNameError, match="did you mean expired"):
        world.on("expire", print)
    with pytest.raises(es.UnknownNameError, match="no action"):
        world.on("expired", print, action="clip")


def test_many_handlers_each_hear_their_own_in_the_order_given():
    world, heard = make_world(a=ONCE), []
    groups = [world.spawn_many("s", 2) for _ in range(12)]
    for number, group in enumerate(groups[:-1]):
        world.on("finished", lambda event, n=number: heard.append(("one", n)), target=group[1])
        world.on("finished", lambda event, n=number: heard.append(("group", n)), target=group, action="a")
    world.step(1)
    assert heard == [(what, n) for n in range(11) for what in ("group", "one", "group")]


def test_the_handler_of_a_despawned_entity_is_let_go_unless_a_snapshot_has_the_entity():
    world, heard = make_world(), []
    world.step()
    kept = world.spawn("s")
    snapshot = world.snapshot()
    lost = world.spawn("s")
    world.on("looped", heard.append, target=kept)
    handler = weakref.ref(world.on("looped", lambda event: None, target=lost))
    kept.despawn()
    lost.despawn()
    world.step()
    gc.collect()
    assert handler() is None
    world.restore(snapshot)
    world.step(0.5)
    assert [event.entity for event in heard] == [kept]
