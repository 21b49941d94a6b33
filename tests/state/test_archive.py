import json
import math
import os
import random
import zipfile
from collections import deque, namedtuple
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import ecs_sprites as es
from tests.sprites import events, make_world
from tests.state.game import CLASSES, SAVED, SAVED_CLASSES, Brain, Health, Mood, build, setup

ROUNDS = int(os.environ.get("ECS_SPRITES_FUZZ_ROUNDS", 150))
Pair = namedtuple("Pair", "a b")


@dataclass(frozen=True, slots=True)
class Frozen:
    value: int


@pytest.fixture
def saved(tmp_path):
    world = setup(build())
    for _ in range(10):
        world.step(0.05)
    world["hero"].animator.play("hurt", "run")
    world.save(tmp_path / "game.esw")
    return world, tmp_path / "game.esw"


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        document, arrays = json.loads(archive.read("world.json")), bytearray(archive.read("arrays.bin"))
    change(document, arrays)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("world.json", json.dumps(document))
        archive.writestr("arrays.bin", arrays)


def test_a_loaded_world_goes_on_exactly_as_the_saved_one(saved):
    world, path = saved
    fresh, in_place = es.load_world(path, CLASSES, setup), setup(build(5))
    hero = in_place["hero"]
    in_place.load(path, [Mood])
    assert (fresh.size, fresh.background, fresh.title, hero.animator.queue) == (
        (64, 48),
        (18, 52, 86, 255),
        "kept",
        ("run",),
    )
    assert fresh.sprites["s"].image(3) == world.sprites["s"].image(3)
    assert fresh.sprites["s"].boxes == world.sprites["s"].boxes
    for _ in range(20):
        for each in (world, fresh, in_place):
            each.step(0.05)
        assert world.state_hash() == fresh.state_hash() == in_place.state_hash()
        assert events(world) == events(fresh)


def test_plain_values_come_back_as_they_were(tmp_path):
    world, shared = make_world(), [1]
    values = [
        *(
            None,
            True,
            2**200,
            -math.inf,
            "é",
            b"\0",
            1j,
            Fraction(1, 3),
            Path("a"),
            np.float32(0.1),
            Mood.ANGRY,
        ),
        *((1, [2]), {(1, 2): {3}}, frozenset("ab"), deque([1], 4), Pair(1, 2), Frozen(3)),
    ]
    hero = world.spawn("s", name="hero")
    brain = hero.add(Brain(notes=[values, shared, shared, np.eye(2), hero.transform]))
    brain.target = brain
    world.save(tmp_path / "w")
    loaded = es.load_world(tmp_path / "w", [Brain, Mood, Pair, Frozen])
    brain = loaded["hero"].get(Brain)
    back, first, second, array, transform = brain.notes
    assert back == values and list(map(type, back)) == list(map(type, values))
    assert first is second and brain.target is brain and array.tolist() == [[1, 0], [0, 1]]
    transform.position = (4, 5)
    assert loaded["hero"].transform.position == (4, 5)


@pytest.mark.parametrize("value", [lambda: 0, print, Brain, iter([]), np.array([None]), es.World().spawn()])
def test_what_cannot_be_saved_is_named_and_the_old_file_stays(saved, value):
    world, path = saved
    before = path.read_bytes()
    world["hero"].get(Brain).notes.insert(0, value)
    with pytest.raises(es.SaveError, match=r"Brain\.notes\[0\]"):
        world.save(path)
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_old_file(saved, monkeypatch, failure):
    world, path = saved
    before = path.read_bytes()

    def fail(descriptor):
        raise failure

    monkeypatch.setattr(os, "fsync", fail)
    world.step()
    with pytest.raises(es.FileError if isinstance(failure, OSError) else KeyboardInterrupt):
        world.save(path)
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


def test_missing_classes_and_code_are_named(saved):
    _, path = saved
    with pytest.raises(es.SaveError, match="needs the class Health"):
        es.load_world(path, [Brain, Mood])
    with pytest.warns(es.EcsSpritesWarning, match="system rules"):
        es.load_world(path, CLASSES)


def test_a_component_may_gain_fields_but_not_lose_them(saved):
    world, path = saved
    wider = type("Health", (es.Component,), {"points": es.Field(np.int64), "armour": es.Field(default=2)})
    health = es.load_world(path, [wider, Brain, Mood], setup)["crowd"].get(wider)
    assert (health.points == world["crowd"].get(Health).points).all() and (health.armour == 2).all()
    with pytest.raises(es.SaveError, match=r"Health\.points"):
        es.load_world(path, [type("Health", (es.Component,), {}), Brain, Mood])


def test_a_newer_format_is_refused_and_the_world_stays(saved):
    world, path = saved
    rewrite(path, lambda document, arrays: document.update(format=4))
    before = world.state_hash()
    with pytest.raises(es.SaveError, match="format 4"):
        world.load(path)
    assert world.state_hash() == before


def test_any_name_will_do_and_other_files_are_refused(tmp_path):
    make_world().save(tmp_path / "world.zip")
    assert list(es.load_world(tmp_path / "world.zip").sprites) == ["s"]
    with pytest.raises(es.FileError, match="missing"):
        es.load_world(tmp_path / "missing")
    for other in (tmp_path, __file__):
        with pytest.raises(es.SaveError, match="not a saved world"):
            es.load_world(other)


def test_unpacked_size_is_limited(saved, monkeypatch):
    monkeypatch.setattr(es.limits, "unpacked_bytes", 1000)
    with pytest.raises(es.LimitError, match="unpacked_bytes"):
        es.load_world(saved[1], CLASSES)


def places(node):
    for key, child in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(child, dict | list):
            yield from places(child)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("has_everything", [False, True])
def test_a_damaged_file_gives_a_world_or_our_error(saved, has_everything):
    _, path = saved
    whole, classes = (SAVED.read_bytes(), SAVED_CLASSES) if has_everything else (path.read_bytes(), CLASSES)
    refused = 0
    for seed in range(ROUNDS):
        rng = random.Random(seed)

        def mutate(document, arrays, rng=rng):
            if rng.random() < 0.3:
                for _ in range(rng.randint(1, 6)):
                    arrays[rng.randrange(len(arrays))] = rng.choice([0, 1, 127, 128, 255])
            else:
                node, key = rng.choice(list(places(document)))
                node[key] = rng.choice([None, -1, 0, 7, 2**40, 2**70, 0.5, "", "x", [], {}, ["list"], True])

        path.write_bytes(whole[: rng.randrange(len(whole))] if seed % 10 == 0 else whole)
        if seed % 10:
            rewrite(path, mutate)
        try:
            world = es.load_world(path, classes)
            world.step(0.3)
            world.render("software")
            list(world.events), world.state_hash()
        except es.EcsSpritesError:
            refused += 1
    assert 0 < refused < ROUNDS


def test_a_save_replaces_only_a_save(tmp_path):
    world, slot, game = es.World(), tmp_path / "slot", es.Director()
    game.add("room", es.World)
    world.save(slot)
    whole = slot.read_bytes()
    for before in (whole, whole[:50], whole[:10], b""):
        slot.write_bytes(before)
        world.save(slot, version=2)
        assert es.saved_version(slot) == 2
    with zipfile.ZipFile(tmp_path / "art.zip", "w") as archive:
        archive.writestr("world.json", "{}")
    for before in (b"seed = 7\n", (tmp_path / "art.zip").read_bytes()):
        slot.write_bytes(before)
        for each in (world, game):
            with pytest.raises(es.FileError, match="is not a saved game"):
                each.save(slot)
        assert slot.read_bytes() == before


def test_a_slot_that_a_power_cut_left_as_zeros_can_be_saved_to(tmp_path):
    (slot := tmp_path / "slot.esw").write_bytes(bytes(100) + b"disc")
    with pytest.raises(es.FileError, match="is not a saved game"):
        es.World().save(slot)
    slot.write_bytes(bytes(5000))
    es.World().save(slot, version=2)
    assert es.saved_version(slot) == 2
