"""What a director keeps beyond one scene: its state, kept scenes, results, and saves of them all."""

import threading
import zipfile
from dataclasses import dataclass, field
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

import ecs_sprites as es
from ecs_sprites import testing
from tests.sprites import CLIP, make_world


@dataclass
class Progress:
    visits: int = 0
    bag: list = field(default_factory=list)


@dataclass
class Holder:
    things: object


def arrive(world, door=0):
    world["hero"].transform.position = (door, 0)


def village():
    game = es.Director([Holder], state=Progress())
    game.closures = {}

    def room(world):
        game.state.visits += 1
        game.closures["bag"] = game.state.bag
        world.spawn("s", Holder(game.state.bag), name="hero")
        world.spawn("s", name="pot")

    game.add("farm", make_world, room, keep=True, enter=arrive)
    game.add("cave", make_world, room, keep=True, enter=arrive)
    game.add("road", make_world, room, enter=arrive)
    game.add("pause", es.World, save=False)
    return game


def test_a_kept_scene_stays_as_it_was_left_and_is_told_each_entry():
    game = village()
    game.world["pot"].despawn()
    game.switch("road", door=1)
    game.world["pot"].despawn()
    game.switch("farm", door=2)
    assert ("pot" in game.world, game.world["hero"].transform.position, game.state.visits) == (
        False,
        (2, 0),
        2,
    )
    with pytest.raises(es.UsageError, match="open twice"):
        game.push("farm")
    game.switch("road")
    assert "pot" in game.world
    game.forget()
    game.switch("farm")
    assert "pot" in game.world


def test_a_title_scene_may_forget_the_others_as_it_is_built():
    game = village()
    game.add("title", es.World, lambda world: (game.forget(), game.switch("farm")))
    game.world["pot"].despawn()
    game.switch("title")
    assert game.stack == ("farm",) and "pot" in game.world


def test_saves_from_another_thread_have_the_state_and_the_scene_of_one_moment(tmp_path):
    def make():
        game = es.Director(state={"entries": 0})

        def enter(world):
            game.state["entries"] += 1

        for name, other in ("ab", "ba"):
            setup = partial(es.World.add_system, system=lambda world, dt, other=other: game.switch(other))
            game.add(name, es.World, setup, enter=enter)
        return game

    game, other, paths = make(), make(), [tmp_path / f"{number}.esw" for number in range(8)]
    game.step()
    (thread := threading.Thread(target=lambda: [game.save(path) for path in paths])).start()
    while thread.is_alive():
        game.step()
    for path in paths:
        other.load(path)
        assert other.stack == ("ba"[other.state["entries"] % 2],)


def test_keywords_that_a_kept_scene_cannot_hear_are_refused():
    game = es.Director()
    game.add("farm", es.World, lambda world, door=0: None, keep=True)
    game.switch("farm", door=1)
    with pytest.raises(es.UsageError, match="needs enter= to take door"):
        game.switch("farm", door=2)


@pytest.mark.parametrize("keep", [False, True])
@pytest.mark.parametrize("change", ["switch", "push"])
def test_a_save_in_enter_holds_the_scene_that_is_entered(slot, change, keep):
    def enter(world, door=0):
        arrive(world, door)
        game.save(slot)

    game = es.Director()
    for name in ("farm", "cave"):
        game.add(name, es.World, lambda world: world.spawn(name="hero"), enter=enter, keep=keep)
    game.step()
    getattr(game, change)("cave", door=7)
    stack, before = game.stack, game.state_hash()
    game.close()
    game.load(slot)
    assert (game.stack, game.state_hash(), game.world["hero"].transform.position) == (stack, before, (7, 0))


def test_a_save_in_a_setup_holds_its_scene_and_a_load_does_not_repeat_it(slot):
    game = es.Director()
    game.add("farm", es.World)
    game.add("cave", es.World, lambda world: game.save(slot))
    game.add("title", es.World, lambda world: game.save(slot), save=False)
    game.step()
    game.switch("cave")
    written = slot.read_bytes()
    game.switch("farm")
    game.load(slot)
    assert game.stack == ("cave",) and slot.read_bytes() == written
    game.switch("farm")
    game.switch("title")
    game.load(slot)
    assert game.stack == ("farm",)


def test_a_save_refuses_a_script_of_enter_that_a_load_would_lose(slot):
    def patrol(world):
        yield 9

    game = es.Director()
    game.add("farm", es.World, enter=lambda world: world.start(patrol, restart=True))
    game.step()
    with pytest.raises(es.SaveError, match="could not find the script"):
        game.save(slot)


def test_one_step_finds_the_result_of_a_pop(slot):
    game, seen = es.Director(), []
    game.add("town", es.World, lambda world: world.add_system(lambda world, dt: seen.append(game.result)))
    game.add("shop", es.World, lambda world: world.add_system(lambda world, dt: game.pop("sword")))
    game.push("shop")
    game.step()
    game.save(slot)
    for _ in range(2):
        game.step(), game.step()
        game.load(slot)
    assert seen == ["sword", None] * 2


def test_a_save_has_the_state_once_and_the_kept_scenes_and_not_the_pause_screen(slot):
    game = village()
    game.world["pot"].despawn()
    game.state.bag.append(np.arange(3))
    game.switch("cave", door=5)
    before = game.state_hash()
    game.push("pause")
    game.save(slot)
    for other in (village(), game):
        state = other.state
        other.step()
        other.load(slot)
        assert (other.stack, other.state_hash(), other.state is state) == (("cave",), before, True)
        assert (
            state.visits == 2 and state.bag is other.closures["bag"] is other.world["hero"].get(Holder).things
        )
        other.switch("farm")
        assert "pot" not in other.world and other.world["hero"].get(Holder).things is state.bag
    game.switch("pause")
    with pytest.raises(es.SaveError, match="save=False"):
        game.save(slot)


def test_the_hash_covers_the_state_and_the_scenes_that_are_not_open():
    game, hashes = village(), set()
    farm = game.world
    game.switch("pause")
    for change in (lambda: None, lambda: setattr(game.state, "visits", 9), farm["pot"].despawn):
        change()
        hashes.add(game.state_hash())
    assert len(hashes) == 3


@pytest.mark.parametrize("make", [Progress, lambda: {"visits": 0}, list, lambda: (1, [2]), lambda: 5])
def test_the_state_changes_only_when_a_load_takes_effect(slot, make):
    old, game, seen = es.Director(state=make()), es.Director([Holder], state=Holder(1)), []
    old.add("room", es.World)
    old.save(slot)
    game.add("title", es.World)
    with pytest.raises(es.SaveError, match="the scene 'room'"):
        game.load(slot, [Progress])
    assert game.state == Holder(1)
    game.add("room", es.World, lambda world: seen.append(game.state == make()))
    game.world.add_system(
        lambda world, dt: (game.load(slot, [Progress]), seen.append(game.state == Holder(1)))
    )
    game.step()
    assert seen == [True, True] and game.state == make()


def test_what_scenes_share_is_one_object_after_a_load(slot):
    def make():
        game, seen = es.Director([Holder]), []
        game.add("title", es.World)
        for name in ("room", "bag"):
            game.add(name, es.World, lambda world, bag: (seen.append(bag), bag["opened"].append(1)))
        return game, seen

    (game, _), bag, note = make(), {"opened": []}, ["unread"]
    for go, name in ((game.switch, "room"), (game.push, "bag")):
        go(name, bag=bag)
        game.world.spawn(None, Holder([bag, note]), name="hero")
    game.save(slot)
    game, seen = make()
    game.load(slot)
    upper = game.world["hero"].get(Holder).things
    game.pop()
    lower = game.world["hero"].get(Holder).things
    assert seen[0] is seen[1] is upper[0] is lower[0] and upper[1] is lower[1] and seen[0] == bag


def test_a_save_does_not_repeat_the_parts_of_the_state_that_are_as_its_scenes_found_them(slot):
    game = village()
    game.state.bag.append("an old lamp")
    for name in ("cave", "road"):
        game.switch(name)
    game.save(slot)
    assert zipfile.ZipFile(slot).read("world.json").count(b"an old lamp") == 1


def test_a_save_holds_only_the_art_that_was_added_in_play(slot, tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (100, 100, 4), np.uint8)
    Image.fromarray(noise).save(tmp_path / "art.png")
    (tmp_path / "room.toml").write_text("sprites.a.source = 'art.png'\nentities = [{ sprite = 'a' }]")
    game = es.Director()
    game.add(
        "room",
        tmp_path / "room.toml",
        lambda w: w.add_font("f", es.load_font(tmp_path / "art.png", grid=(50, 50))),
    )
    game.world.add_sprite("drawn", es.load_sprite(noise[:4, :4]))
    game.world.spawn("drawn", position=(99, 99))
    before = game.render("software")
    for _ in range(2):
        game.save(slot)
        game.load(slot)
        assert slot.stat().st_size < 4000 and game.render("software") == before
    assert tmp_path.name.encode() not in zipfile.ZipFile(slot).read("world.json")
    game.save(slot, art=True)
    assert slot.stat().st_size > 40000


def test_a_load_leaves_the_players_settings_in_every_scene(slot):
    game = es.Director()
    for name in ("title", "play", "options"):
        game.add(name, es.World, lambda world: world.input.bind("jump", "space"))
    game.switch("play")
    game.push("options")
    game.save(slot)
    game.close()
    game.input.rebind("jump", "j")
    game.load(slot)
    assert game.input.bindings["jump"] == ("j",)
    game.pop()
    game.world.display.scaling = "integer"
    game.load(slot)
    game.pop()
    assert (game.input.bindings["jump"], game.world.display.scaling) == (("j",), "integer")


def test_a_covered_scene_has_its_one_off_draws_after_a_load(slot):
    def hud(world, dt):
        world.draw_rect((0, 0, 20, 20), color="red")
        world.draw_text("3 lives", (30, 5), layer="hud")
        world.draw_sprite("s", world["hero"], frame=2)

    def make(*layers):
        game = es.Director()

        def room(world):
            for name in layers:
                world.add_layer(name, screen=name == "hud")
            world.spawn(name="hero", position=(40, 30))
            world.camera.position = (45, 20)
            world.add_system(hud)

        game.add("room", make_world, room)
        game.add("pause", lambda: es.World(make_world().size, background="#00000040"))
        return game

    game, other = make("hud"), make("fog", "hud")
    game.step()
    game.push("pause")
    game.save(slot)
    other.load(slot)
    other.step()
    assert other.render("software") == game.render("software") != make("hud").render("software")


def test_the_testing_helpers_and_the_options_of_render_take_a_director(tmp_path):
    game = es.Director()

    @game.scene("farm", lambda: make_world(clip=CLIP))
    def farm(world):
        world.spawn("s", name="hero")
        world.add_system(lambda world, dt: world.time > 0.25 and game.push("veil"))

    game.add("veil", lambda: es.World(game.world.size, background="#00000000"))
    below = game.world
    assert testing.record(game, "hero", 0.2).frames == [0, 1, 2]
    assert 0 < testing.step_until(game, lambda: game.stack == ("farm", "veil")) < 0.1
    options = {"scale": 2, "background": "red"}
    assert np.array_equal(game.render_array("software", **options), below.render_array("software", **options))
    below.render("software").save(tmp_path / "farm.png")
    testing.assert_image(game, tmp_path / "farm.png")


def test_a_director_confines_a_scene_whatever_its_others_have_loaded(tmp_path):
    (tmp_path / "mods").mkdir()
    Image.new("RGBA", (2, 2), "red").save(tmp_path / "own.png")
    (tmp_path / "mods" / "a.toml").write_text("sprites.a.source = '../own.png'")
    game = es.Director()
    game.add("ours", tmp_path / "mods" / "a.toml")
    game.add("theirs", tmp_path / "mods" / "a.toml", root=tmp_path / "mods")
    with pytest.raises(es.SceneError, match="outside the root"):
        game.push("theirs")


@pytest.mark.parametrize("in_setup", [False, True])
@pytest.mark.parametrize("seconds", [0, 0.2])
def test_a_script_may_wait_for_a_scene_inside_the_block_of_a_fade(seconds, in_setup):
    game, bought = es.Director(), []

    def visit(world):
        with game.fade(seconds):
            bought.append((yield game.push("shop")))

    game.add("town", es.World, visit if in_setup else lambda world: world.start(visit))
    game.add("shop", es.World, lambda world: world.add_system(lambda world, dt: game.pop("rope")))
    testing.step_until(game, lambda: bought, 1)
    assert bought == ["rope"] and game.stack == ("town",)


def test_mistakes_with_fades_entries_and_kept_scenes_are_named(slot):
    def wrong(world):
        yield game.fade()

    def slow(world):
        yield 10

    game = es.Director()
    game.add("farm", es.World, lambda world, at=None: world.start(slow), keep=True)
    game.add("cave", es.World, enter=lambda world: None)
    for name, keywords in (("farm", {"at": np.ones(2)}), ("cave", {})) * 2:
        game.switch(name, **keywords)
    with pytest.raises(es.UsageError, match="needs enter= to take at"):
        game.switch("farm", at=np.zeros(2))
    with pytest.raises(es.UsageError, match=r"enter of the scene 'cave'.*door"):
        game.switch("cave", door=1)
    with pytest.raises(es.SaveError, match="the scene 'farm': the script 'slow'"):
        game.save(slot)
    game.world.start(wrong)
    with pytest.raises(es.InvalidValueError, match="a script cannot wait for"):
        game.step()


def test_a_namespace_is_a_state_that_loads_in_place(slot):
    game = es.Director(state=(state := SimpleNamespace(coins=1)))
    game.add("farm", es.World)
    game.save(slot)
    state.coins, state.later = 2, True
    game.load(slot)
    assert game.state is state and vars(state) == {"coins": 1}
