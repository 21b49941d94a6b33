"""A copy is a copy, looking changes nothing, and nothing is lost."""

import copy
import multiprocessing
import os
import pickle
import sys
import threading
import warnings
from collections import Counter, OrderedDict, defaultdict
from dataclasses import dataclass, field
from types import SimpleNamespace

import esper
import numpy as np
import pytest

import ecs_sprites as es
from tests.assets.tiled.helper import layer, sheet, tmx
from tests.sprites import ONCE, assert_sound, make_sprite, make_world
from tests.state.game import Brain, build, played, setup
from tests.state.test_random_calls import interrupt_a_step


def pickled(thing):
    return pickle.loads(pickle.dumps(thing))


clones = pytest.mark.parametrize("clone", [copy.deepcopy, pickled])


class Chaser(esper.Processor):
    def __init__(self, world):
        self.hero, self.camera, self.canvas, self.heard = world["hero"], world.camera, world.canvases["c"], 0
        self.transform = self.hero.transform

    def process(self, dt):
        self.transform.position.x += 1
        self.camera.zoom += 1
        self.canvas.fill((self.heard, 0, 0))
        esper.dispatch_event("tick")

    def hear(self, event=None):
        self.heard += 1


@clones
def test_a_copy_has_its_own_systems_handlers_and_handles(clone):
    world = make_world(clip=ONCE)
    world.spawn("s", name="hero")
    world.add_canvas("c", (1, 1))
    chaser = world.add_system(Chaser(world), priority=7)
    world.on("finished", chaser.hear, target=chaser.hero)
    with world.activate():
        esper.set_handler("tick", chaser.hear)
    world.title, world.background, before = "mine", "red", world.state_hash()
    twin, other = clone((world, chaser))
    twin.step(1), twin.step(1)
    assert (world.state_hash(), chaser.heard, other.heard) == (before, 0, 3)
    assert (other.hero, other.priority, twin.title, twin.background) == (
        twin["hero"],
        7,
        "mine",
        world.background,
    )
    world.step(1), world.step(1)
    assert world.state_hash() == twin.state_hash() != before


def test_worlds_and_snapshots_go_to_worker_processes():
    world = setup(build())
    world.step(0.2)
    with multiprocessing.get_context("spawn").Pool(1) as pool:  # ProcessPoolExecutor can hang under Wine
        results = pool.starmap(played, [(world,), (setup(build(5)), world.snapshot())], 1)
    played(world)
    expected = world.state_hash(), world["hero"].get(Brain).target.name
    for snapshot in results:
        world.restore(copy.deepcopy(snapshot))
        assert (world.state_hash(), world["hero"].get(Brain).target.name) == expected


def test_what_cannot_be_pickled_is_named():
    def rules(world, dt):
        pass

    world = make_world()
    world.add_system(rules)
    with pytest.raises(es.SaveError, match="the system rules cannot be pickled"):
        pickle.dumps(world)
    copy.deepcopy(world).remove_system(rules)
    world.remove_system(rules)
    world.on("looped", rules)
    with pytest.raises(es.SaveError, match="the handler rules"):
        pickle.dumps(world)
    world.spawn("s", Brain(rules))
    with pytest.raises(es.SaveError, match="the Brain component"):
        pickle.dumps(world.snapshot())


def test_a_function_that_would_still_change_the_original_is_named():
    world = make_world()
    hero = world.spawn("s")
    world.add_system(lambda world, dt: hero.despawn())
    with pytest.warns(es.EcsSpritesWarning, match="'hero' of the original"):
        copy.deepcopy(world)


def test_nothing_done_later_changes_a_snapshot():
    world = make_world()
    first, second = world.spawn("s"), world.spawn("s")
    group, snapshot = world.spawn_many("s", 2, parent=first), world.snapshot()
    for _ in range(2):
        assert group[group.spawn()[0]].get(es.Attachment).parent == first
        world.attach(group, second)
        world.restore(snapshot)


@dataclass(eq=False)
class Node:
    name: int
    next: object = None
    near: set = field(default_factory=set)


class Keyed(Node):
    def __hash__(self):
        return self.name


def ring(kind, count):
    nodes = [kind(name) for name in range(count)]
    for at, node in enumerate(nodes):
        node.next, node.near = nodes[(at + 1) % count], {nodes[at - 1], nodes[(at + 2) % count]}
    return nodes[0]


@pytest.mark.parametrize("kind", [Node, Keyed])
def test_a_chain_of_any_length_is_hashed_copied_pickled_and_saved(kind, tmp_path):
    world, nested = make_world(), ()
    for _ in range(1200):
        nested = (nested,)
    world.spawn("s", Brain(ring(kind, 600), notes=[nested]), name="hero")
    world.save(tmp_path / "w")
    for twin in (
        copy.deepcopy(world),
        pickled(world),
        es.load_world(tmp_path / "w", [Brain, type(Brain.mood), kind]),
    ):
        node = first = twin["hero"].get(Brain).target
        for name in range(600):
            assert node.name == name and node.next.next in node.near
            node = node.next
        assert node is first and twin.state_hash() == world.state_hash()
    first.next.near.pop()
    assert twin.state_hash() != world.state_hash()


def test_the_standard_librarys_dicts_are_saved(tmp_path):
    world, notes = make_world(), [Counter("aab"), OrderedDict(b=1, a=2), defaultdict(list, a=[1])]
    world.spawn("s", Node(0, notes), name="hero")
    world.save(tmp_path / "w")
    found = es.load_world(tmp_path / "w", [Node])["hero"].get(Node).next
    assert found == notes and list(map(type, found)) == list(map(type, notes)) and found[2]["z"] == []


LOOKS = {
    "nothing": lambda world, path: None,
    "render": lambda world, path: world.render("software"),
    "hash": lambda world, path: world.state_hash(),
    "count": lambda world, path: world.entity_count,
    "ask": lambda world, path: (world.tweening(world["all"]), world.children(world["all"][1])),
    "rewind": lambda world, path: world.restore(world.snapshot()),
    "reload": lambda world, path: (world.save(path), world.load(path)),
}


@pytest.mark.parametrize("look", LOOKS)
def test_looking_leaves_a_deferred_delete_deferred(look, tmp_path):
    world = make_world()
    group = world.spawn_many("s", 3, position=[(5, 5), (15, 5), (25, 5)], name="all")
    world.spawn(text="child", parent=world.spawn("s", parent=group[0]))
    with world.activate():
        esper.delete_entity(group[0].id)
    LOOKS[look](world, tmp_path / "w")
    group.transform.position[0, 1] = 20
    seen = world.entity_count, world.render("software")
    world.step(0)
    assert group.transform.position.tolist() == [[15, 5], [25, 5]]
    assert seen == (2, world.render("software"))


def test_text_that_was_rolled_back_leaves_no_trace(tmp_path):
    shown, never = make_world(), make_world()
    start = shown.snapshot()
    shown.spawn(text="PAUSED")
    shown.restore(start)
    for world in (shown, never):
        world.add_sprite("boss", make_sprite())
        world.spawn("boss")
    assert shown.state_hash() == never.state_hash()
    for world in (shown, never):
        world.spawn(text="again")
    expected = never.state_hash()
    never.save(tmp_path / "w")
    assert shown.state_hash() == expected
    for bring in (lambda: shown.load(tmp_path / "w"), lambda: shown.restore(never.snapshot())):
        shown.restore(start)
        bring()
        assert (shown.state_hash(), shown.render("software")) == (expected, never.render("software"))


def test_reading_a_field_changes_no_particle():
    hashes = set()
    for looks in (False, True):
        world = make_world()
        jets = world.spawn_many("s", 2, velocity=(50, 0), emitter={"sprite": "s", "rate": 30})
        assert not looks or len(jets.motion.edges) == 2
        world.step(0.2)
        hashes.add(world.state_hash())
    assert len(hashes) == 1


def test_an_animator_with_no_sprite_replays():
    hashes = set()
    for looks in (False, True):
        world = make_world()
        hero = world.spawn("s")
        hero.remove(es.SpriteRef)
        hero.animator.speed = 3
        if looks:
            world.restore(world.snapshot())
        world.step(0.01)
        hashes.add(world.state_hash())
    assert len(hashes) == 1


def test_after_an_interrupt_the_world_is_whole_or_says_so(tmp_path):
    world, path = make_world(), tmp_path / "w"
    world.spawn_many("s", 50, lifetime={"min": 0, "max": 0.2}, velocity=(1, 1))
    start, outside = world.snapshot(), esper.current_world
    world.save(path)
    good = path.read_bytes()
    for calls in range(1000):
        if not interrupt_a_step(world, calls):
            break
        with pytest.raises(es.SaveError, match="interrupted"):
            world.save(path)
        with warnings.catch_warnings(), pytest.raises((es.UsageError, es.EcsSpritesWarning), match="whole"):
            warnings.simplefilter("error")
            world.step()
        world.restore(start)
    assert 3 < calls < 999 and path.read_bytes() == good and esper.current_world == outside


def test_an_interrupt_in_the_users_own_code_leaves_it_whole(tmp_path):
    def stop(*_):
        raise KeyboardInterrupt

    for add in (lambda world: world.add_system(stop), lambda world: world.on("looped", stop)):
        world = make_world()
        world.spawn("s")
        add(world)
        with pytest.raises(KeyboardInterrupt):
            world.step(1)
        world.save(tmp_path / "w")


def test_a_world_that_would_not_load_is_not_saved(tmp_path):
    world, path = make_world(), tmp_path / "w"
    group = world.spawn_many("s", 3)
    world.save(path)
    group._table.uids[:2] = group._table.uids[1]
    with pytest.raises(es.SaveError, match="would not load"):
        world.save(path)
    assert es.load_world(path).entity_count == 3


@pytest.mark.skipif(not hasattr(os, "fork") or sys.platform == "darwin", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_child_that_is_forked_during_another_threads_step_can_step():
    busy, inside, leave = make_world(), threading.Event(), threading.Event()
    busy.add_system(lambda world, dt: (inside.set(), leave.wait(30)))
    thread, outside = threading.Thread(target=busy.step), esper.current_world
    thread.start()
    inside.wait(30)

    def work():
        make_world().step()
        assert esper.current_world == outside

    child = multiprocessing.get_context("fork").Process(target=work)
    child.start()
    child.join(20)
    leave.set(), thread.join(), child.kill()
    assert child.exitcode == 0


def test_esper_process_with_no_time_is_refused_before_any_system_runs():
    world, ran = make_world(), []
    world.add_system(lambda world, dt: ran.append(dt), priority=10**9)
    with world.activate():
        with pytest.raises(es.UsageError, match=r"world\.step\(\)"):
            esper.process()
        esper.process(0.5)
    assert ran == [0.5]


def test_espers_registry_drops_an_event_with_its_last_handler():
    with make_world().activate():
        esper.set_handler("x", lambda: None)
        assert esper.event_registry == {}


def test_particles_and_tiles_keep_the_components_that_they_need(tmp_path):
    world = make_world()
    sparks = world.spawn(emitter={"sprite": "s", "rate": 60, "lifetime": 1}).get(es.Emitter).particles
    ground = world.add_map(tmx(tmp_path, sheet(tmp_path)[0], layer([[1, 2], [3, 0]]))).layers["ground"]
    needs = {
        sparks: (es.Lifetime, es.Motion, es.Transform),
        ground.groups[0]: (es.Transform, es.SpriteRef, es.Animator),
    }
    for group, kinds in needs.items():
        for kind in kinds:
            with pytest.raises(es.UsageError, match=kind.__name__):
                group.remove(kind)
    ground.groups[0].remove(es.Motion)
    ground.set_tile((1, 1), 4)
    world.step(0.1)
    assert_sound(world)


def test_a_removed_maps_art_is_freed_and_comes_back_with_a_restore(tmp_path, monkeypatch, backend):
    world, source = es.World((8, 8)), tmx(tmp_path, sheet(tmp_path)[0], layer([[1, 2], [3, 0]]))
    monkeypatch.setattr(es.limits, "total_pixels", 200)
    level = world.add_map(source)
    start, picture = world.snapshot(), world.render_array(backend)
    level.remove()
    for number in range(20):
        world.add_map(source, name=f"level {number}").remove()
    assert not world.sprites and not np.array_equal(world.render_array(backend), picture)
    world.save(tmp_path / "w")
    loaded = es.load_world(tmp_path / "w")
    loaded.add_map(source, name="level 3")
    world.restore(start)
    assert all(np.array_equal(each.render_array(backend), picture) for each in (world, loaded))
    stray = world.spawn("level/sheet")
    level.remove()
    assert list(world.sprites) == [stray.sprite_ref.sprite]


def test_a_save_from_another_thread_waits_for_the_end_of_the_step(tmp_path):
    world, inside = make_world(), threading.Event()
    saver = threading.Thread(target=lambda: (inside.wait(30), world.save(tmp_path / "w")))
    world.add_system(lambda world, dt: (inside.set(), saver.join(0.2)))
    saver.start()
    world.step(1)
    saver.join()
    with pytest.warns(es.EcsSpritesWarning):
        assert es.load_world(tmp_path / "w").time == 1


def test_a_system_that_a_step_could_not_run_is_refused_at_once():
    class Mover(esper.Processor):
        def process(self):
            pass

    async def later(world, dt):
        pass

    for system, message in ((Mover(), "Mover must have"), (lambda dt: 0, "must take"), (later, "async")):
        with pytest.raises(es.InvalidValueError, match=message):
            es.World().add_system(system)


def test_an_interrupt_as_a_step_leaves_esper_still_leaves_it():
    def trace(frame, event, argument):
        if frame.f_code.co_name == "__exit__" and world.steps:
            raise KeyboardInterrupt

    world, outside, before = make_world(), esper.current_world, sys.gettrace()
    sys.settrace(trace)
    try:
        with pytest.raises(KeyboardInterrupt):
            world.step()
    finally:
        sys.settrace(before)
    assert esper.current_world == outside


class Stop:
    number = 0  # which a stop that is half made would hash by

    def __init__(self, number):
        self.number = number

    def __hash__(self):
        return hash(self.number)


@pytest.mark.parametrize("kind", [set, frozenset, dict.fromkeys])
def test_a_short_ring_of_objects_that_hash_by_an_attribute_is_copied_every_way(kind, tmp_path):
    ring, world = [Stop((number, "x") if number % 2 else number) for number in range(1, 4)], es.World()
    for at, each in enumerate(ring):
        each.near = kind([ring[at - 1], ring[at - 2]])
    world.spawn(None, ring[0], name="guard")
    world.save(tmp_path / "ring")
    twins = pickle.loads(pickle.dumps(world)), copy.deepcopy(world), es.load_world(tmp_path / "ring", [Stop])
    for start in (twin["guard"].get(Stop) for twin in twins):
        assert [start in each.near for each in start.near] == [True, True]


def test_a_simple_namespace_is_saved_like_any_object_and_needs_no_listing(tmp_path):
    world, purse = es.World(), SimpleNamespace(coins=3)
    purse.own = purse
    world.spawn(None, purse, name="hero")
    world.save(tmp_path / "w")
    loaded = es.load_world(tmp_path / "w")
    held = loaded["hero"].get(SimpleNamespace)
    assert (held.coins, held.own is held, loaded.state_hash()) == (3, True, world.state_hash())
