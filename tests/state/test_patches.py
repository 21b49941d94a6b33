"""A save means the same in a later version of the game."""

import dataclasses
import enum
import random
import zipfile
from collections import namedtuple

import numpy as np
import pytest

import ecs_sprites as es
from ecs_sprites.assets.machine import Machine
from ecs_sprites.assets.sprite import Frame
from tests.assets.tiled.helper import layer, sheet, tmx
from tests.sprites import CLIP, ONCE, assert_sound, make_sprite, make_world
from tests.state.random_calls import CLASSES, make_call, new_world
from tests.state.test_random_calls import GAMES
from tests.stored.games import FORMAT_1, busy_world


@pytest.fixture
def path(tmp_path):
    return tmp_path / "game.esw"


def shuffled(sprite, rng, retime=False):
    """The same art with new frames, actions, points and triggers, and the old ones in another order."""
    frames = [*sprite.frames, Frame("new", np.full((2, 2, 4), 255, np.uint8), (2, 2))]
    order = rng.sample(range(len(frames)), len(frames))
    number = {old: new for new, old in enumerate(order)}
    actions = [
        (name, action.replace(frames=[number[each] for each in action.frames], **timing))
        for name, action in sprite.actions.items()
        for timing in [{"fps": rng.choice([3, 7.5, 31])} if retime else {}]
    ]
    later = [*actions[1:], ("added", es.Action([0, 1]))]
    actions = dict([*actions[:1], *rng.sample(later, len(later))])  # the first is the default
    shapes = {
        kind: {"added": {}}
        | {k: {number[f]: v for f, v in at.items()} for k, at in getattr(sprite, kind).items()}
        for kind in ("boxes", "points")
    }
    shapes["turns"] = {
        k: tuple(tuple(number[f] for f in x) for x in lists) for k, lists in sprite.turns.items()
    }
    machine = sprite.machine
    if machine is not None:
        transitions = [{"to": "added", "trigger": "added"}, *machine.options["transitions"]]
        machine = Machine({**machine.options, "transitions": transitions}, actions)
    return dataclasses.replace(
        sprite, frames=tuple(frames[n] for n in order), actions=actions, machine=machine, **shapes
    )


def patched(seed, retime=False):
    """A class of worlds that patch, at random, the game that is built in them."""
    rng = random.Random(seed)

    class Patched(es.World):
        def add_sprite(self, name, sprite):
            if rng.random() < 0.7:
                super().add_sprite(f"before {name}", make_sprite(3, actions={"a": {"frames": [2, 1]}}))
                self.spawn_many(f"before {name}", rng.randrange(3), name=f"new {name}")
            return super().add_sprite(name, shuffled(sprite, rng, retime))

        def add_layer(self, name, **options):
            if rng.random() < 0.7:
                super().add_layer(f"before {name}")
            return super().add_layer(name, **options)

    return Patched


def described(world):
    """Every entity by names alone."""
    layers = {each.order: name for name, each in world.layers.items()}
    found = {}
    for table in world._store.tables_with():
        for uid in table.uids[: table.count].tolist():
            entity = world._store.handle(uid)
            found[uid] = seen = [entity.name, sorted(kind.__name__ for kind in table.components)]
            if entity.has(es.Transform):
                seen.append(np.nan_to_num(entity.transform.position).tolist())
            if entity.has(es.SpriteRef):
                looks = entity.sprite_ref
                seen += [
                    looks.sprite,
                    looks.definition.frame_names[looks.frame],
                    layers.get(looks.layer, looks.layer),
                ]
                if entity.has(es.Animator):
                    seen += [entity.animator.action, entity.animator.queue, entity.animator.finished]
    events = sorted((each.kind, each.name or "", each.action or "", each.time) for each in world.events)
    return [found[uid] for uid in sorted(found)], events


@pytest.mark.parametrize("seed", range(GAMES))
def test_a_random_game_survives_a_random_patch(seed, tmp_path, path):
    old = new_world(tmp_path, seed)
    if seed % 2:  # or else the first calls may spawn names that make it seem another level
        old.step(0)
    for number in range(120):
        make_call(old, tmp_path, f"{seed} {number}")
    old.save(path, art=seed % 2)
    new, retimed = (new_world(tmp_path, seed, patched(seed, retime)) for retime in (False, True))
    for each in (new, retimed):
        added = [name for name in each if name.startswith("new ")]
        each.load(path, CLASSES)
        for name in (name for name in added if seed % 2 or name in each):
            each[name].despawn()
        assert described(each) == described(old)
        assert np.array_equal(each.render_array("software"), old.render_array("software"))
    for _ in range(10):
        for each in (old, new, retimed):
            each.step(0.07)
        assert described(new) == described(old)
    assert_sound(retimed)
    new.save(path)  # and back again
    back = new_world(tmp_path, seed)
    back.load(path, CLASSES)
    assert described(back) == described(old)


def test_format_1_is_matched_by_name_too(monkeypatch):
    old = es.load_world(FORMAT_1 / "busy.esw")
    monkeypatch.setattr(es, "World", patched(1))
    new = busy_world()
    hero, crowd, extra = new["hero"], new["crowd"], new["new bug"]
    new.load(FORMAT_1 / "busy.esw")
    assert (hero, crowd, extra.alive) == (new["hero"], new["crowd"], False)
    assert new.sprites["bug"].frame_names != old.sprites["bug"].frame_names
    for _ in range(20):
        assert described(new) == described(old)
        new.step(0.05), old.step(0.05)


def test_a_retimed_action_goes_on_from_the_same_point_of_the_same_frame(path):
    old, new = make_world(clip=CLIP), make_world(clip={**CLIP, "fps": 5})
    old.spawn("s", name="hero", speed=2)
    old.step(0.125)
    old.save(path)
    new.load(path)
    assert (new["hero"].animator.frame, new["hero"].animator.time) == (2, 0.5)
    new.step(0.049)
    assert new["hero"].animator.frame == 2
    new.step(0.002)
    assert new["hero"].animator.frame == 3


def test_a_finished_action_stays_finished_unless_it_now_loops(path):
    old = make_world(clip=ONCE)
    old.spawn("s", name="hero")
    old.step(1)
    old.save(path)
    longer, looping = make_world(clip={**ONCE, "frames": [0, 1, 2, 3, 4]}), make_world(clip=CLIP)
    for each in (longer, looping):
        each.load(path)
        each.step(0.15)
    assert [(w["hero"].animator.finished, w["hero"].sprite_ref.frame) for w in (longer, looping)] == [
        (True, 4),
        (False, 1),
    ]


def test_repainted_art_is_the_running_games(path):
    old, new = es.World((4, 4)), es.World((4, 4))
    for world, color in ((old, (255, 0, 0, 255)), (new, (0, 0, 255, 255))):
        world.add_sprite("s", es.load_sprite(np.full((4, 4, 4), color, np.uint8)))
    old.spawn("s", position=(2, 2))
    old.save(path)
    new.load(path)
    assert new.render("software").getpixel((1, 1)) == (0, 0, 255, 255)


def test_all_that_is_gone_is_one_error_and_the_world_stays(path):
    class Mood(enum.Enum):
        CALM, CROSS = 1, 2

    health = type("Health", (es.Component,), {"points": es.Field(), "unused": es.Field()})
    old = es.World()
    old.add_sprite(
        "s", make_sprite(actions={"clip": CLIP, "hop": ONCE, "idle": CLIP}, points={"tip": {0: [1, 1]}})
    )
    old.add_sprite("bat", make_sprite())
    old.add_sprite("unused", make_sprite())
    old.add_font("big", old.fonts["default"])
    hero = old.spawn("s", health(points=4), Mood.CROSS, namedtuple("Bag", "gold")(1), action=["clip", "hop"])
    old.spawn("s", frame=7, parent=hero, socket="tip")
    old.spawn(emitter={"sprite": "bat", "lifetime": 1})
    old.spawn(text="hi", font="big")
    old.save(path, art=False)

    new = es.World()
    new.add_sprite("s", make_sprite(5, actions={"clip": CLIP}))
    kept, before = new.spawn("s"), new.state_hash()
    with pytest.raises(es.SaveError) as caught:
        new.load(path, [type("Health", (es.Component,), {}), enum.Enum("Mood", "CALM GLAD")])
    for what in (
        "Health.points",
        "Mood.CROSS",
        "class Bag",
        "sprite 'bat'",
        "action 'hop'",
        "frame '7'",
        "point 'tip'",
        "font 'big'",
    ):
        assert what in str(caught.value)
    assert "unused" not in str(caught.value) and "idle" not in str(caught.value)
    assert (new.state_hash(), list(new.sprites), kept.alive) == (before, ["s"], True)


def test_what_was_added_in_play_comes_from_the_save_or_goes(path):
    old, new = make_world(), make_world()
    for world in (old, new):
        world.step()
    old.add_sprite("boss", make_sprite(2))
    old.add_canvas("slate", (2, 2)).fill("red")
    old.spawn("boss", layer=old.add_layer("arena").name)
    old.save(path)
    new.add_layer("menu")
    new.add_template("cursor", sprite="s")
    new.load(path)
    assert (new.state_hash(), list(new.layers), list(new.templates)) == (old.state_hash(), ["arena"], [])


def test_layers_and_templates_of_the_setup_stay(path):
    old, new = make_world(), make_world()
    for name in ("ground", "sky", "old"):
        old.add_layer(name)
    for name in ("sky", "fog", "ground"):
        new.add_layer(name, y_sort=True)
    new.add_template("bat", sprite="s")
    old.spawn_many("s", 3, name="things", layer=[1, 2, 3])
    old.spawn_many("s", 0, name="later", layer=2)
    old.save(path)
    new.load(path)
    order = {name: each.order for name, each in new.layers.items()}
    assert order == {"sky": 1, "fog": 2, "ground": 3, "old": 4} and new.layers["sky"].y_sort
    assert new["things"].sprite_ref.layer.tolist() == [3, 1, 4]
    assert new["later"][new["later"].spawn()[0]].sprite_ref.layer == 1 and new.spawn_from("bat").alive


def test_handles_and_handlers_follow_their_names_from_version_to_version(path):
    def build(*extra):
        world = make_world(clip=ONCE)
        world.add_sprite("t", make_sprite())
        made = {name: world.spawn_many("s", 1, name=name) for name in (*extra, "bosses")}
        made |= {"hero": world.spawn("s", name="hero"), "nameless": world.spawn("t")}
        return world, made

    old, made = build()
    old.step(0)
    made["hero"].transform.position, made["nameless"].transform.position = (1, 2), (3, 4)
    old.save(path)
    for extra in (["gems"], ["gems", "keys"], []):
        world, made = build(*extra)
        hero, heard, notes = made["hero"], [], {made["hero"]: "ours"}
        transform, start = hero.transform, world.snapshot()
        world.on("finished", heard.append, target=hero)
        world.step(0)
        hero.despawn()
        world.load(path)
        assert (transform.position, made["nameless"].transform.position) == ((1, 2), (3, 4))
        assert (made["bosses"], notes[hero], notes[world["hero"]]) == (world["bosses"], "ours", "ours")
        assert all(made[name] == world[name] for name in extra)
        world.save(path)
        world.step(1)
        assert [each.entity for each in heard] == [hero]
        world.restore(start)
        assert transform.position == (0, 0) and all(each.alive for each in made.values())
        assert_sound(world)


def test_a_handle_that_cannot_be_told_from_others_is_dead_and_never_another(path):
    old, new = make_world(), make_world()
    first = old.spawn("s", position=(1, 1))
    old.spawn("s", dataclasses.make_dataclass("Aim", ["at"])(first), name="archer")
    old.save(path)
    handles = [new.spawn("s"), new.spawn("s")]
    new.load(path, [kind := dataclasses.make_dataclass("Aim", ["at"])])
    assert [each.alive for each in handles] == [False, False]
    assert new["archer"].get(kind).at.transform.position == (1, 1)


def test_a_handle_never_names_what_took_the_place_of_an_entity_that_was_rolled_back(path):
    old, new = make_world(), make_world()
    start = old.snapshot()
    old.spawn("s", name="hero")
    old.restore(start)
    old.spawn("s", name="bat")
    old.save(path)
    new.spawn("s")
    hero = new.spawn("s", name="hero")
    new.load(path)
    assert not hero.alive


def test_nameless_entities_that_changed_places_are_told_by_their_sprites(path):
    old, new = make_world(), make_world()
    for world in (old, new):
        world.add_sprite("t", make_sprite())
    old.spawn("s"), old.spawn("t")
    old.save(path)
    t, s = new.spawn("t"), new.spawn("s")
    new.load(path)
    assert (t.sprite_ref.sprite, s.sprite_ref.sprite) == ("t", "s")


def test_a_maps_handles_and_tiles_follow_their_names(tmp_path, path):
    source = tmx(tmp_path, sheet(tmp_path)[0], layer([[1, 2], [3, 0]]))
    old, new = es.World((8, 8)), es.World((8, 8))
    old.add_map(source).layers["ground"].set_tile((1, 1), 4)
    old.save(path, art=False)
    new.spawn(new.add_canvas("extra", (1, 1)).name)
    ground = new.add_map(source).layers["ground"]
    new.load(path)
    assert ground.get_tile((1, 1)) == 4
    for each in (ground, old.maps["level"].layers["ground"]):
        each.set_tile((0, 0), 2)
    assert new.render("software") == old.render("software")


def test_values_that_were_defaults_are_kept(path):
    old, new = (type("Health", (es.Component,), {"points": es.Field(default=n)}) for n in (10, 99))
    world = make_world()
    world.spawn("s", old(), name="hero")
    world.save(path)
    assert es.load_world(path, [new])["hero"].get(new).points == 10


class Purse:
    def __init__(self, owner):
        self.owner = owner


class LaterPurse:
    def __init__(self, owner, coins=3):
        self.owner, self.coins, self.notes = owner, coins, [owner]


@pytest.mark.parametrize("options", [{}, {"slots": True}, {"slots": True, "frozen": True}])
def test_a_class_that_gained_a_field_gets_its_default(path, options):
    make, field = dataclasses.make_dataclass, dataclasses.field
    bag, pair, mood = (
        make("Bag", ["gold", "rest"], **options),
        namedtuple("Pair", "a b"),
        enum.Enum("Mood", "CALM CROSS"),
    )
    world = make_world()
    world.spawn("s", bag(5, [pair(1, 2), mood.CROSS, Purse("ann")]), name="hero")
    world.save(path)
    bag = make(
        "Bag", ["rest", "gold", ("keys", int, 7), ("items", list, field(default_factory=list))], **options
    )
    pair, mood = namedtuple("Pair", "b a c", defaults=[3]), enum.Enum("Mood", "CROSS GLAD CALM")
    purse = type("Purse", (LaterPurse,), {})
    found = es.load_world(path, [bag, pair, mood, purse])["hero"].get(bag)
    assert (found.gold, found.keys, found.items, found.rest[:2]) == (5, 7, [], [pair(a=1, b=2), mood.CROSS])
    assert vars(found.rest[2]) == {"owner": "ann", "coins": 3, "notes": ["ann"]}
    with pytest.raises(es.SaveError, match=r"a default for Bag\.size"):
        es.load_world(path, [make("Bag", ["gold", "rest", "size"], **options), pair, mood, purse])


def test_keep_leaves_the_bindings_and_the_keys_that_are_down(path):
    old, new = es.World(), es.World()
    old.input.bind("jump", "space")
    old.input.press("left")
    old.save(path)
    new.input.bind("jump", "z")
    new.input.bind("dash", "x")
    new.input.press("x")
    new.load(path, keep=["input"])
    new.step()
    assert (new.input.bindings["jump"], new.input.held("dash"), new.input.held("left")) == (
        ("z",),
        True,
        False,
    )
    with pytest.raises(es.UnknownNameError, match="did you mean input"):
        new.load(path, keep=["inputs"])


def test_a_load_leaves_the_players_bindings(path):
    old, new = es.World(), es.World()
    for action in ("jump", "fire", "crawl"):
        old.input.bind(action, "space")
    old.input.rebind("fire", "f")
    old.save(path)
    for action in ("jump", "fire", "dash"):
        new.input.bind(action, "x")
    new.step()
    new.input.rebind("jump", "j")
    new.load(path)
    assert dict(new.input.bindings) == {"jump": ("j",), "fire": ("x",), "dash": ("x",), "crawl": ("space",)}
    assert new.input.rebound == {"jump": ["j"]}


def test_a_load_brings_no_glsl_and_a_save_holds_no_folder(path, tmp_path):
    (tmp_path / "glow.glsl").write_text("vec4 shade(vec2 uv) { return vec4(1); }")
    old, new = make_world(), make_world()
    old.add_effect("glow", tmp_path / "glow.glsl")
    old.add_material("glow", tmp_path / "glow.glsl")
    old.spawn("s", name="hero", material="glow")
    old.save(path)
    new.load(path)
    assert (list(new.effects), list(new.materials), new["hero"].sprite_ref.material) == ([], [], None)
    new.add_material("glow", tmp_path / "glow.glsl")
    assert new["hero"].sprite_ref.material == "glow"
    assert tmp_path.name.encode() not in zipfile.ZipFile(path).read("world.json")


def test_a_save_has_the_games_version_and_may_leave_the_art_out(path):
    world, noise = es.World(), np.random.default_rng(0).integers(0, 256, (200, 200, 4), np.uint8)
    world.add_sprite("s", es.load_sprite(noise))
    world.spawn("s")
    for version in (None, 3, "1.2"):
        world.save(path, version=version, art=False)
        assert es.saved_version(path) == version
    assert path.stat().st_size < 3000 and es.saved_version(FORMAT_1 / "busy.esw") is None
    with pytest.raises(es.SaveError, match="without its art"):
        es.load_world(path)
    with pytest.raises(es.InvalidValueError, match="version"):
        world.save(path, version=1.5)
