"""A load leaves what a patch's setup added, and never brings back what was removed in play."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

import esper
import numpy as np
import pytest

import ecs_sprites as es
from ecs_sprites.ecs.resource import Clock
from tests.assets.tiled.helper import layer, sheet, tmx
from tests.sprites import CLIP, ONCE, assert_sound, make_world
from tests.state.random_calls import CLASSES, REFUSALS, Play, new_world
from tests.state.test_patches import described


class Stamina(es.Component):
    points = es.Field(np.float32)


@dataclass
class Guard:
    ward: es.Entity
    health: int = 3


@pytest.fixture
def path(tmp_path):
    return tmp_path / "game.esw"


def first_version(before=lambda world: None):
    world = make_world(clip=CLIP, hop=ONCE)
    before(world)
    world.spawn("s", name="hero", position=(5, 5), action=["clip", "hop"])
    world.add_menu("options", items=[{"name": "music", "kind": "toggle"}, {"name": "done"}])
    return world


def played(world, path):
    world.step(10)
    world.spawn("s", name="arrow")
    world.save(path)
    return world


def test_menus_items_views_grids_and_settings_stay(path):
    old = first_version()
    old.menu("options")["music"].value, old.menu("options").focus = True, "done"
    played(old, path)
    new = make_world(clip=CLIP, hop=ONCE)
    new.spawn(name="wind")
    hero = new.spawn("s", name="hero")
    items = [{"name": "music", "kind": "toggle"}, {"name": "keys"}, {"name": "done"}]
    menu = new.add_menu("options", items=items, back="done")
    new.add_menu("pause", items=[{"name": "resume"}], visible=False)
    view, grid = new.add_view("minimap", (0, 0, 8, 8), follow=hero), new.add_grid(["#."], name="fence")
    new.add_canvas("sign", (1, 1)).fill("red")
    new.camera.set(follow=hero, zoom=2)
    new.lighting.ambient, heard = "#102030", []
    new.on("expired", heard.append)
    new.step()
    new.display.scaling = "integer"
    new.load(path)
    assert ([item.name for item in menu], menu["music"].value, menu.focus) == (
        ["music", "keys", "done"],
        True,
        "done",
    )
    assert not new.menu("pause").visible and grid.cells.tolist() == [[True, False]]
    assert (view.target, new.camera.target, new.camera.zoom) == (new["hero"], new["hero"], 2)
    assert (tuple(new.lighting.ambient)[:3], new.display.scaling) == ((16, 32, 48), "integer")
    assert new.canvases["sign"].image().getpixel((0, 0)) == (255, 0, 0, 255)
    new.spawn(lifetime=0.01)
    new.input.tap("escape")
    new.step()
    assert len(heard) == 1 and menu.chosen == "done"


def patch(world):
    world.flow_field((3, 3), name="home")
    gem = world.spawn(
        "s", name="gem", action=["hop", "clip"], lifetime=3, timers=[{"name": "glint", "every": 0.5}]
    )
    world.tween(gem, "position", to=(10, 0), duration=2)
    world.spawn("s", parent=gem, position=(1, 1))
    world.spawn(name="sign", text="Keep out")
    world.spawn(name="torch", emitter={"sprite": "s", "rate": 10, "lifetime": 5, "name": "sparks"})
    world.spawn_many("s", 3, name="bats", position=(40, 40), flow="home")
    world.every(0.75, "rain")


def seen(world):
    gem, timers = world["gem"], sorted(each.name for each in world.events if each.kind == "timer")
    child = tuple(world.children(gem)[0].transform.position)
    looks = (
        gem.animator.action,
        gem.animator.frame,
        tuple(gem.transform.position),
        gem.get(es.Lifetime).remaining,
    )
    return looks, child, timers, len(world["sparks"]), world["bats"].transform.position.tolist()


@pytest.mark.parametrize("steps", [0, 3])
def test_new_entities_and_timers_begin_as_in_a_new_game(path, steps):
    old = first_version()
    old.step()
    old.flow_field((60, 60), name="away")
    played(old, path)
    new, fresh = first_version(patch), first_version(patch)
    gem, expected = new["gem"], []
    for _ in range(8):
        fresh.step(0.25)
        expected.append(seen(fresh))
    for _ in range(steps):
        new.step(1.5)
    for _ in range(2):
        new.load(path)
        assert gem == new["gem"] and new["sign"].get(es.Text).text == "Keep out" and "arrow" in new
        for each in expected:
            new.step(0.25)
            assert seen(new) == each
        assert_sound(new)
        gem.despawn()


def test_what_was_removed_in_play_stays_away_through_every_version(path):
    def setup(world):
        patch(world)
        world.add_grid(["#"], name="fence")
        world.spawn(shape="rect", size=2)
        world.camera.zoom = 2

    played(first_version(), path)
    new = first_version(setup)
    new.load(path)
    for name in ("gem", "bats", "torch"):
        new[name].despawn()
    new.grids["fence"].remove()
    new.cancel_timers("rain")
    new.camera.zoom = 1
    new.save(path)
    es.load_world(path).save(path)
    again = first_version(setup)
    again.load(path)
    assert again.state_hash() == new.state_hash()


def test_new_components_join_entities_old_and_new(path):
    def build():
        world = first_version(lambda world: world.spawn(name="guard"))
        world["guard"].add(Guard(world["hero"]))
        world["hero"].add(Stamina(points=7))
        world["hero"].add(Guard(world["guard"]))
        return world

    played(first_version(), path)
    new = build()
    for _ in range(2):
        new.load(path)
        assert (new["hero"].get(Stamina).points, new["hero"].get(Guard).ward) == (7, new["guard"])
        assert new["guard"].get(Guard) == Guard(new["hero"], 3)
        new["guard"].get(Guard).health = 0
    new["hero"].remove(Stamina)
    new.save(path)
    again = build()
    again.load(path)
    assert not again["hero"].has(Stamina) and again["guard"].get(Guard).health == 0


def test_a_new_map_keeps_its_place_among_the_layers(tmp_path, path):
    source = tmx(tmp_path, sheet(tmp_path)[0], layer([[1, 2], [3, 0]]))
    old, new = es.World((8, 8)), es.World((8, 8))
    old.add_map(source, name="town")
    old.step(1)
    old.save(path)
    new.add_map(source, name="hills", position=(1, 1))
    new.add_map(source, name="town")
    before = new.render("software")
    new.load(path)
    assert sorted(new.maps) == ["hills", "town"] and new.render("software") == before
    new.maps["hills"].layers["ground"].set_tile((1, 1), 4)
    new.maps["hills"].remove()
    assert new.render("software") == old.render("software")


def named(*names):
    return lambda world: [world.spawn("s", name=name) for name in names]


@pytest.mark.parametrize("removed", [["boss"], ["boss", "bat", "orc"]])
def test_a_patch_that_removes_entities_keeps_all_that_it_added(path, removed):
    played(first_version(named(*removed)), path)
    new = first_version(lambda world: (named("key")(world), world.every(1, "drip")))
    new.camera.zoom, key = 2, new["key"]
    new.load(path)
    assert set(new) == {"hero", "arrow", "key", *removed} and key == new["key"]
    assert (new.time_left("drip"), new.camera.zoom) == (1, 2)
    key.despawn()
    new.save(path)
    again = first_version(named("key", "door"))
    again.load(path)
    assert set(again) == {"hero", "arrow", "door", *removed}


def test_a_save_of_another_level_gains_nothing_from_this_one(path):
    old = played(first_version(named("boss", "lava")), path)
    new = first_version(lambda world: (named("key", "door")(world), world.every(1, "drip")))
    new.load(path)
    assert new.state_hash() == old.state_hash()


def test_a_scenes_file_tells_a_patch_from_another_level(tmp_path, path):
    def scene(file, *names):
        (tmp_path / file).write_text("format = 1\n" + "".join(f'[[entities]]\nname = "{x}"\n' for x in names))
        return es.load_scene(tmp_path / file)

    scene("cave.toml", "hero", "boss").save(path)
    patched, other = scene("cave.toml", "key", "door"), scene("town.toml", "hero", "key")
    patched.load(path), other.load(path)
    assert (set(patched), set(other)) == ({"hero", "boss", "key", "door"}, {"hero", "boss"})


def test_a_level_with_another_map_is_another_level(tmp_path, path):
    source, old, new = tmx(tmp_path, sheet(tmp_path)[0], layer([[1]])), first_version(), first_version()
    old.add_map(source, name="cave"), new.add_map(source, name="town")
    old.save(path)
    new.load(path)
    assert list(new.maps) == ["cave"]


@pytest.mark.parametrize("seed", range(6))
def test_new_entities_with_any_keywords_play_as_in_a_new_game(seed, tmp_path, path):
    """It fails for a new column of ids or ticks, until `plugins/patches` knows of it."""

    def build():
        play = Play(new_world(tmp_path, seed), tmp_path, seed)
        for number in range(12):
            with suppress(*REFUSALS, es.InvalidValueError):
                options = play.options(0.25)
                options.pop("name", None)
                play.world.spawn("s", name=f"new {number}", **{**options, "position": play.point()})
        return play.world

    def looks(world):
        return [each for each in described(world)[0] if (each[0] or "").startswith("new ")]

    old, new, fresh = new_world(tmp_path, seed), build(), build()
    old.step(0)
    old.spawn_many(None, 5)
    old._store.resource(Clock).now += 10**10
    old.save(path)
    new.load(path, CLASSES, keep=["random"])
    assert len(looks(fresh)) > 2
    for _ in range(8):
        assert looks(new) == looks(fresh)
        new.step(0.11), fresh.step(0.11)


@pytest.mark.parametrize("steps", [0, 1])
def test_espers_own_entities_members_objects_and_built_in_components_stay(path, steps):
    def build(is_patched):
        world = first_version()
        rats = world.spawn_many("s", 2, name="rats")
        if is_patched:
            world["hero"].add(es.Light())
            world["hero"].add(es.SolidBox(solid_kind="hero"))
            rats[0].add(Stamina)
            world.spawn_many("s", 2, name="bats")[1].add(Guard(world["hero"], 5))
            with world.activate():
                esper.create_entity(Counter(coins=2))
        return world

    played(build(False), path)
    new = build(True)
    for _ in range(steps):
        new.step()
    for _ in range(2):
        new.load(path)
        assert new["bats"][1].get(Guard) == Guard(new["hero"], 5) and not new["bats"][0].has(Guard)
        assert new["hero"].has(es.Light) and new["hero"].get(es.SolidBox).solid_kind == "hero"
        assert list(new.query(Counter)) == [({"coins": 2},)] and not new["rats"].has(Stamina)
        assert_sound(new)
    new["hero"].remove(es.Light)
    new.save(path)
    new = build(True)
    new.load(path)
    assert not new["hero"].has(es.Light) and len(list(new.query(Counter))) == 1


def test_a_large_new_group_stays_and_one_too_large_to_remember_is_reported(path):
    played(first_version(), path)
    new = first_version()
    new.spawn_many(None, 100_000, name="grass")
    new.spawn_many(None, 200_000, name="sand")
    new.step()
    with pytest.warns(es.EcsSpritesWarning, match="load before the first step"):
        new.load(path)
    assert len(new["grass"]) == 100_000


def test_the_background_is_the_patchs_until_play_changes_it(path):
    old, new = make_world(), make_world()
    old.background, new.background = "red", "blue"
    played(old, path)
    new.load(path)
    assert new.background == (0, 0, 255, 255)
    day, before = old.snapshot(), old.state_hash()
    old.background = "#102030"
    assert old.state_hash() != before
    old.save(path)
    new.load(path)
    assert new.background == es.load_world(path).background == (16, 32, 48, 255)
    old.restore(day)
    assert old.background == (255, 0, 0, 255)
