import math
import random

import numpy as np
import pytest

import ecs_sprites as es
from ecs_sprites.packing import save_atlas
from tests.sprites import assert_sound, events, make_sprite

ANGLES = {"right": 0, "down_right": 45, "down": 90, "down_left": 135, "left": 180, "up_left": 225, "up": 270}
ANGLES["up_right"] = 315
LISTS = [
    ["right"],
    ["left", "right"],
    ["down", "left", "up"],
    ["right", "down", "left", "up"],
    ["up", "up_right", "right", "down_right", "down"],
    list(ANGLES),
]
TIMING = {
    "walk": {"fps": 9, "markers": {"foot": 1}},
    "sway": {"fps": 20, "mode": "pingpong"},
    "jab": {"durations": [0.1, 0, 0.05], "mode": "once"},
}
MACHINE = {"transitions": [{"to": "sway", "trigger": "go", "switch": "phase"}]}


def turning(directions):
    """Direction n shows frames 9 n to 9 n + 8: three for each action."""
    actions = {
        name: {"frames": [9 * n + 3 * place + k for n in range(len(directions)) for k in range(3)], **keys}
        for place, (name, keys) in enumerate(TIMING.items())
    }
    return make_sprite(9 * len(directions), directions=directions, actions=actions, machine=MACHINE)


def looks(directions):
    """For each direction that it can face, which art shows and whether that is mirrored."""
    by_angle = {angle: name for name, angle in ANGLES.items()}
    mirrors = {by_angle[(180 - ANGLES[each]) % 360]: (n, True) for n, each in enumerate(directions)}
    return mirrors | {each: (n, False) for n, each in enumerate(directions)}


@pytest.mark.parametrize("seed", range(18))
def test_it_plays_as_a_sprite_with_no_directions_does_and_shows_the_nearest(seed):
    rng, directions, count = random.Random(seed), LISTS[seed % 6], 7
    actions = {name: {"frames": range(3 * n, 3 * n + 3), **TIMING[name]} for n, name in enumerate(TIMING)}
    worlds, offered = [es.World(), es.World()], looks(directions)
    for world, sprite in zip(
        worlds, (turning(directions), make_sprite(9, actions=actions, machine=MACHINE)), strict=True
    ):
        world.add_sprite("s", sprite if seed % 2 else es.load_sprite(sprite, machine={"transitions": []}))
        world.spawn_many("s", count, name="all", phase=np.linspace(0, 1, count), speed=1 + seed % 3 / 3)
    group, plain, facing = worlds[0]["all"], worlds[1]["all"], [directions[0]] * count
    for _ in range(80):
        name, where = rng.choice(list(TIMING)), rng.sample(range(count), rng.randrange(count))
        kind, number = rng.randrange(8), rng.random()
        for world in worlds:
            animator = world["all"].animator
            if kind == 0:
                animator.play(name, "walk", where=where)
            elif kind == 1:
                world["all"][int(number * count)].animator.play(name)
            elif kind == 2:
                animator.seek(phase=number)
            elif kind == 3 and seed % 2:
                animator.trigger("go", where=where)
            elif kind < 6:
                world.step(9 * number if kind == 3 else number / 9)
        if kind >= 6:
            vectors = np.array([(rng.gauss(), rng.gauss()) for _ in where]).reshape(-1, 2)
            group.animator.face(vectors, where=where)
            for n, (x, y) in zip(where, vectors, strict=True):
                facing[n] = max(
                    offered, key=lambda each: math.cos(math.atan2(y, x) - math.radians(ANGLES[each]))
                )
        art, flips = np.array([offered[each] for each in facing]).T
        assert group.animator.facing.tolist() == facing and (group.sprite_ref.flip_x == flips).all()
        assert (group.sprite_ref.frame == plain.sprite_ref.frame + 9 * art).all()
        assert (group.animator.time == plain.animator.time).all() and events(worlds[0]) == events(worlds[1])
    assert_sound(worlds[0])


def world_with(**sprites):
    world = es.World()
    for name, sprite in sprites.items():
        world.add_sprite(name, sprite)
    return world


def shown(entity):
    return entity.animator.facing, entity.sprite_ref.frame, entity.sprite_ref.flip_x


def test_it_faces_its_velocity_even_into_a_wall_and_keeps_that_when_still():
    world = world_with(s=turning(LISTS[2]), side=turning(["right"]))
    world.add_grid(["#"], position=(2, -8))
    walker, other = (world.spawn("s", face_velocity=each, collide="slide") for each in (True, False))
    crab = world.spawn("side", facing="left", face_velocity=True, velocity=(0, 9))
    walker.motion.velocity = other.motion.velocity = (50, 0)
    for _ in range(2):
        world.step()
        assert [shown(each) for each in (walker, other, crab)] == [
            *(("right", 9, True), ("down", 0, False), ("left", 0, True))
        ]


def test_a_facing_is_given_at_spawn_by_name_or_by_an_entity_and_outlasts_the_sprite():
    world = world_with(s=turning(LISTS[2]), t=turning(LISTS[3]), plain=make_sprite())
    group = world.spawn_many("s", 2, facing="right", action="sway", position=[(0, 0), (50, 50)])
    group.spawn(1)
    assert [shown(each) for each in group] == [("right", 12, True)] * 3
    group.animator.face(world.spawn(position=(50, 0)), where=[1])
    group[2].animator.facing = "left"
    group.sprite_ref.sprite = "t"
    assert [shown(each) for each in group] == [("right", 3, False), ("up", 30, False), ("left", 21, False)]
    other = world.spawn("plain", flip_x=True)
    other.animator.face((1, 0))
    assert shown(other) == (None, 0, True)


@pytest.mark.parametrize("pattern", ["walk_{}", "walk-{}", "walk/{}", "walk {}", "walk{}"])
def test_actions_named_for_directions_become_one(pattern):
    frames = {"Up": [0, 1], "Right": [2, 3, 4, 5], "Down": [6, 7, 8, 9]}
    actions = {pattern.format(name): {"frames": each} for name, each in frames.items()}
    art = make_sprite(12, actions={**actions, "sit_down": {"frames": [10, 11]}})
    sprite = es.load_sprite(art, directions=["right", "down", "left", "up"], actions={"walk": {"fps": 4}})
    assert list(sprite.actions) == ["walk", "sit_down"] and sprite.actions["walk"].fps == 4
    assert sprite.directions == ("right", "down", "up")
    assert sprite.turns == {"walk": ((2, 3, 4, 5), (6, 7, 8, 9), (0, 0, 1, 1))}


def test_a_bare_sheet_has_a_row_for_each_direction():
    sprite = es.load_sprite(np.full((8, 12, 4), 255, np.uint8), grid=4, directions=["left", "up"], fps=5)
    assert sprite.turns == {"default": ((0, 1, 2), (3, 4, 5))} and sprite.actions["default"].fps == 5


@pytest.mark.parametrize("actions", [{}, {"default": {"frames": [["0-1", "0-2"]]}}])
def test_a_sheet_may_have_a_column_for_each_direction(actions):
    sheet, keys = np.full((12, 8, 4), 255, np.uint8), {"grid": 4, "directions_in": "columns", "fps": 5}
    sprite = es.load_sprite(sheet, directions=["left", "up"], actions=actions, **keys)
    assert sprite.turns == {"default": ((0, 2, 4), (1, 3, 5))}
    with pytest.raises(es.InvalidValueError, match="directions_in: it needs directions"):
        es.load_sprite(sheet, **keys)


def test_directions_survive_a_scene_packing_joining_and_saving(tmp_path):
    for n in range(7):
        make_sprite().image(n).save(tmp_path / f"{n}.png")
    (tmp_path / "scene.toml").write_text(
        """
        entities = [{ name = "orc", sprite = "orc", velocity = [-9, 0], face_velocity = true }]
        [sprites.orc]
        source = "?.png"
        directions = ["down", "right", "up"]
        actions.walk = { frames = "0-5" }
        actions.die = { frames = 6, directional = false }
        """,
        encoding="utf-8",
    )
    world = es.load_scene(tmp_path / "scene.toml")
    world.step(0.15)
    world.save(tmp_path / "save.esw")
    for each in (world, es.load_world(tmp_path / "save.esw")):
        assert shown(each["orc"]) == ("left", 3, True)
        each.step(0.1)
        assert shown(each["orc"]) == ("left", 2, True)
    save_atlas(world.sprites["orc"], tmp_path / "out.json")
    packed, sprite = es.load_sprite(tmp_path / "out.json"), world.sprites["orc"]
    assert (packed.directions, packed.turns) == (sprite.directions, {"walk": ((0, 1), (2, 3), (4, 5))})
    assert es.load_sprite([make_sprite(1), packed]).turns == {"walk": ((1, 2), (3, 4), (5, 6))}


def test_a_save_keeps_its_facing_in_art_that_has_been_rearranged(tmp_path):
    old, new = world_with(s=turning(["down", "right", "up"])), world_with(s=turning(["up", "down", "right"]))
    old.spawn("s", name="orc", facing="left")
    old.save(tmp_path / "save.esw")
    new.load(tmp_path / "save.esw")
    assert (new["orc"].animator.facing, new["orc"].sprite_ref.frame // 9) == ("left", 2)


@pytest.mark.parametrize(
    ("directions", "actions", "message"),
    [
        (["north"], {}, "directions"),
        (["up", "up"], {}, "listed twice"),
        (LISTS[2], {"die": {"frames": "0-3"}}, "4 frames cannot be shared among 3 directions"),
        (LISTS[2], {"go_up": {"frames": 0}, "go_down": {"frames": 1}}, "no go for left"),
        (LISTS[2], {"die": {"frames": 0, "directional": False}}, "no action has frames for each"),
    ],
)
def test_mistakes_in_a_sprite(directions, actions, message):
    with pytest.raises(es.EcsSpritesError, match=message):
        make_sprite(directions=directions, actions=actions)


def test_wild_values_turn_nobody():
    world = world_with(s=turning(LISTS[4]))
    group = world.spawn_many("s", 4, facing="down", face_velocity=True)
    group.motion.velocity[:] = [(np.nan, 1), (np.inf, -np.inf), (0, -0.0), (-3e38, 1e-40)]
    world.step()
    assert group.animator.facing.tolist() == ["down", "down", "down", "left"]
    with pytest.raises(es.InvalidValueError, match=r"\(4, 2\)"):
        group.animator.face([(1, 0)] * 3)
    with pytest.raises(es.UsageError, match="no sprite has directions"):
        world_with(s=make_sprite()).spawn("s").animator.face((1, 0))


@pytest.mark.parametrize("seed", range(8))
def test_an_action_for_each_member_equals_a_call_for_each(seed):
    rng, worlds = np.random.default_rng(seed), [world_with(s=turning(["right"])) for _ in range(2)]
    group, twin = (world.spawn_many("s", 9) for world in worlds)
    for _ in range(12):
        first, then = rng.choice(list(TIMING), 9), rng.integers(3, size=9)
        where, call = rng.permutation(9)[: rng.integers(9)], rng.choice(["play", "enqueue"])
        getattr(group.animator, call)(first[where] if seed % 2 else first.astype(object), then, where=where)
        for n in where:
            getattr(twin[n].animator, call)(str(first[n]), int(then[n]))
        for world in worlds:
            world.step(0.07)
        assert events(worlds[0]) == events(worlds[1])
        for name in ("action", "queue", "time"):
            assert getattr(group.animator, name).tolist() == getattr(twin.animator, name).tolist()
    before = worlds[0].state_hash()
    for wrong in (np.array(["jab"] * 8 + ["jib"]), np.array(["jab"] * 2), np.full(9, np.nan)):
        with pytest.raises(es.EcsSpritesError):
            group.animator.play(wrong)
    assert worlds[0].state_hash() == before
