import json

import pytest

import ecs_sprites as es

WAYS = ("left", "right", "up", "down")


@pytest.fixture
def world():
    world = es.World()
    for way, key in zip(WAYS, "adws", strict=True):
        world.input.bind(way, key, f"pad_left_stick_{way}")
    return world


def test_the_strongest_source_counts_and_keys_stay_integers(world):
    world.input.press("pad2_left_stick_right", strength=0.5)
    assert (world.input.axis("left", "right"), world.input.held("right")) == (0.5, True)
    assert [world.input.strength(f"pad{n}_left_stick_right") for n in ("", 1, 2)] == [0.5, 0, 0.5]
    world.input.press("left", strength=0.125)
    assert world.input.vector(*WAYS) * 8 == (3, 0)
    world.input.press("d")
    assert world.input.axis("left", "right") == 0.875
    world.input.release()
    world.input.press("a")
    assert repr(world.input.axis("left", "right")) == "-1"


def test_a_diagonal_is_no_faster(world):
    assert world.input.vector(*WAYS) == (0, 0)
    world.input.press("d", "w")
    assert list(world.input.vector(*WAYS)) == pytest.approx([0.5**0.5, -(0.5**0.5)])


def test_a_second_pad_does_not_press_again_what_one_holds(world):
    world.input.press("pad1_a")
    world.step()
    assert world.input.pressed("pad_a") and not world.input.pressed("pad2_a")
    world.input.press("pad2_a")
    world.input.release("pad1_a")
    world.step()
    assert world.input.pressed("pad2_a") and world.input.held("pad_a")
    assert not (world.input.pressed("pad_a") or world.input.released("pad_a"))


def test_exactly_one_step_sees_typed_text(world):
    world.input.type("Zoé")
    world.input.type("x\b!?")
    assert world.input.typed == ""
    world.step()
    assert (world.input.typed, world.input.edit(">", limit=5)) == ("Zoéx\b!?", ">Zoé!")
    world.step()
    assert world.input.edit("as it was") == "as it was"


@pytest.mark.parametrize(
    ("old", "key", "new"),
    [
        (["space", "z", "pad_a"], "mouse_left", ("mouse_left", "pad_a")),
        (["space", "pad_a"], "pad2_b", ("pad_b", "space")),
        (["space", "pad2_a"], "pad2_b", ("pad2_b", "space")),
        (["space"], "escape", ("space",)),
    ],
)
def test_rebinding_takes_the_next_press_and_spends_it(world, old, key, new):
    world.input.bind("jump", *old)
    world.input.press("enter")
    world.input.rebind("jump")
    world.step()
    assert world.input.rebinding == "jump"
    world.input.press(key)
    world.step()
    assert (world.input.rebinding, world.input.bindings["jump"]) == (None, new)
    assert not (world.input.pressed("jump") or world.input.pressed(key))


def two_scenes():
    game = es.Director()
    for name in ("play", "settings"):
        game.add(name, es.World, lambda world: world.input.bind("jump", "space"))
    game.add("title", es.World)
    return game


def test_the_players_bindings_and_pads_follow_from_scene_to_scene():
    game = two_scenes()
    game.push("settings")
    game.input.pads, game.input.dead_zone = [2], 0.3
    game.input.rebind("jump")
    game.input.tap("j")
    game.input.press("pad2_left_trigger", strength=0.25)
    game.pop()
    assert game.input.bindings["jump"] == ("j",)
    game.switch("title")
    assert game.input.bindings == {} and game.input.rebound == {"jump": ["j"]}
    game.input.rebind("jump", "k", "pad_x")
    game.switch("play")
    assert game.input.bindings["jump"] == ("k", "pad_x")
    assert (game.input.pads, game.input.dead_zone, game.input.strength("pad_left_trigger")) == (
        (2,),
        0.3,
        0.25,
    )


def rebinding_game():
    game = two_scenes()
    hero = game.world.spawn()

    @game.world.add_system
    def control(world, dt):
        hero.transform.position += (world.input.strength("jump"), len(world.input.pads))
        hero.transform.rotation += sum(map(ord, world.input.typed))
        if world.input.pressed("tab"):
            world.input.rebind("jump")

    return game, hero


def test_all_of_it_is_recorded_and_saved(tmp_path):
    game, hero = rebinding_game()
    with game.record_input(tmp_path / "run.json"):
        game.input.pads = [1, 3]
        game.input.tap("tab")
        game.input.type("é\U0001f600")
        game.step()
        for strength in (0.5, 0.25):
            game.input.press("pad3_right_trigger", strength=strength)
            game.step()
        game.input.type("x")
    assert hero.transform.position == (0.75, 6)
    assert rebinding_game()[0].replay_input(tmp_path / "run.json")
    game.world.save(tmp_path / "a.esw")
    with pytest.warns(es.EcsSpritesWarning):
        loaded = es.load_world(tmp_path / "a.esw")
    assert loaded.state_hash() == game.world.state_hash()
    loaded.step()
    assert (loaded.input.typed, loaded.input.strength("jump"), loaded.input.pads) == ("x", 0.25, (1, 3))


@pytest.mark.parametrize(
    "event",
    [["strength", ["key:pad1_a", 2]], ["strength", 1], ["strength", ["a", 1]], ["pads", [9]], ["text", 4]],
)
def test_a_damaged_recording_is_refused(event, tmp_path):
    data = {"format": "ecs_sprites input", "version": 1, "steps": 1, "events": [[0, *event]]}
    (tmp_path / "run.json").write_text(json.dumps(data))
    with pytest.raises(es.EcsSpritesError, match=r"run.json.*events"):
        es.World().replay_input(tmp_path / "run.json")


@pytest.mark.parametrize(
    "call",
    [
        lambda input: input.press("a", strength=0),
        lambda input: input.press("a", strength=float("nan")),
        lambda input: input.held("pad5_a"),
        lambda input: input.rebind("jmup"),
        lambda input: input.rebind("left", "pad_z"),
        lambda input: input.type(3),
        lambda input: setattr(input, "dead_zone", 1),
        lambda input: setattr(input, "pads", [0]),
    ],
)
def test_bad_calls_change_nothing(world, call):
    before = world.state_hash()
    with pytest.raises(es.EcsSpritesError):
        call(world.input)
    assert world.state_hash() == before
