"""Maps in a world: objects, layers, changing tiles, and state."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import ecs_sprites as es
from ecs_sprites.assets.tiled.layout import CellLayout
from ecs_sprites.plugins.tilemap.records import Maps
from tests.assets.tiled.helper import (
    H,
    animation,
    collage,
    everything,
    layer,
    load,
    noise,
    picture,
    properties,
    sheet,
    tag,
    tmx,
)
from tests.sprites import assert_sound


def test_a_turned_tile_object_is_centred_at_108_132(tmp_path):
    plank = tag("object", id=1, name="plank", gid=1, x=100, y=100, width=64, height=16, rotation=90)
    world, _ = load(tmx(tmp_path, sheet(tmp_path, size=(32, 8))[0], tag("objectgroup", plank)))
    x, y, width, height = world["plank"].box()
    assert (x + width / 2, y + height / 2, width, height) == (108, 132, 16, 64)


def test_objects_are_named_entities_with_shapes_and_properties(tmp_path):
    nested = tag("property", properties(keys=2), name="lock", type="class")
    odd = tag("properties", nested + tag("property", name="glow", type="color", value=""))
    things = [
        tag(
            "object",
            properties(to="cave", cost=2.5),
            id=1,
            name="door",
            type="exit",
            x=1,
            y=2,
            width=3,
            height=4,
        ),
        tag("object", tag("point") + odd, id=2, name="door", class_="exit", x=5, y=6),
        tag("object", tag("polygon", points="0,0 -2,5 4,1"), id=3, x=10, y=10),
        tag("object", tag("ellipse"), id=4, name="hero", width=2, height=2),
        tag("object", properties(worth=9), id=5, gid=1, y=20),
    ]
    tileset, _ = sheet(tmp_path, tag("tile", properties(worth=1, shiny=True), id=0, type="coin"))
    path = tmx(
        tmp_path, tileset, tag("objectgroup", "".join(things), name="things", offsetx=100, draworder="index")
    )
    world = es.World()
    hero = world.spawn(name="hero")
    level = world.add_map(path, position=(0, 1000))
    assert [each.name for each in level.objects()] == ["door", "door#2", "object#3", "hero#4", "coin#5"]
    assert world["hero"] == hero
    door, point, polygon, ellipse, coin = (each.get(es.MapObject) for each in level.objects(layer="things"))
    assert (door.id, door.name, door.kind, door.layer, door.size) == (1, "door", "exit", "things", (3, 4))
    assert [each.shape for each in (door, point, polygon, ellipse, coin)] == [
        "rectangle",
        "point",
        "polygon",
        "ellipse",
        "tile",
    ]
    assert door.properties == {"to": "cave", "cost": 2.5}
    assert coin.properties == {"worth": 9, "shiny": True}
    point.properties["lock"]["keys"] = 0
    assert point.properties == {"lock": {"keys": 2}, "glow": None}
    assert polygon.points == ((0, 0), (-2, 5), (4, 1))
    assert world["door"].box() == (101, 1002, 3, 4)
    assert world["object#3"].box() == pytest.approx((108, 1010, 6, 5))
    assert level.positions(kind="exit").tolist() == [[101, 1002], [105, 1006]]
    world["door"].despawn()
    assert level.objects("door") == [world["door#2"]]
    assert level.positions(kind="ghost").shape == (0, 2)
    with pytest.raises(es.UnknownNameError, match="did you mean things"):
        level.objects(layer="thing")


@pytest.mark.parametrize("template", ["chest.tx", "chest.tj"])
def test_an_object_overrides_its_template_whose_tileset_the_map_need_not_list(tmp_path, template):
    everything(tmp_path)
    own = tag(
        "object", properties(trapped=True), id=2, template=template, name="big", x=4, y=8, width=8, height=8
    )
    things = tag("object", id=1, template=template, x=0, y=4) + own
    path = tmx(tmp_path, sheet(tmp_path, name="other", seed=5)[0], tag("group", tag("objectgroup", things)))
    world, _ = load(path)
    assert world["chest"].get(es.MapObject).properties == {"gold": 5}
    assert world["big"].get(es.MapObject).properties == {"gold": 5, "trapped": True}
    tile = noise(16, 4)[:, 4:8]
    assert_array_equal(
        picture(world), collage((16, 16), (tile, 0, 0), (tile.repeat(2, 0).repeat(2, 1), 4, 0))
    )


def test_layers_stack_below_layer_0_and_a_second_map_goes_above_the_first(tmp_path):
    path, _ = everything(tmp_path)
    world = es.World()
    one, two = world.add_map(path, y_sort="things"), world.add_map(path, position=(12, 0))
    assert list(world.maps) == ["level", "level#2"]
    assert world.maps["level"] == one != two
    orders = [layer.order for level in (one, two) for layer in level.layers.values()]
    assert list(two.layers) == ["sky", "ground", "top", "things"]
    assert min(np.diff([*orders, 0])) >= 10
    assert world.layers["level#2/ground"].order == two.layers["ground"].order
    assert (world.layers["things"].y_sort, world.layers["level#2/things"].y_sort) == (True, False)
    assert world.add_layer("hud").order == 1
    assert (len(one.objects()), len(two.objects())) == (2, 2)
    assert world.solid_at([(1, 1), (5, 1), (13, 1)]).tolist() == [True, False, True]
    with pytest.raises(es.UsageError, match="already a map called 'level'"):
        world.add_map(path, name="level")
    with pytest.raises(es.UnknownNameError, match="did you mean level"):
        world.maps["levl"]
    assert "levl" not in world.maps


def test_entities_go_on_and_between_layers_and_a_declared_layer_keeps_its_order(tmp_path):
    tileset, tiles = sheet(tmp_path)
    path = tmx(tmp_path, tileset, layer([[1, 1, 1]]), layer([[2, 2, 0]], "roof"), layer([[0, 0, 3]], "trees"))
    world = es.World((12, 4), background="transparent")
    world.add_layer("trees", order=5)
    world.add_map(path)
    world.add_sprite("s", es.load_sprite(tiles[3], anchor="top-left"))
    world.spawn("s", layer="ground")
    world.spawn_many("s", 2, position=[(4, 0), (8, 0)])
    assert_array_equal(picture(world), np.hstack([tiles[1], tiles[3], tiles[2]]))


def test_a_scene_loads_a_map_and_puts_a_body_on_it(tmp_path):
    everything(tmp_path / "maps")
    (tmp_path / "scene.toml").write_text(
        '[[maps]]\nsource = "maps/level.tmx"\nsolid = ["ground"]\n[sprites.s]\nsource = "maps/art/sky.png"\n'
        '[[entities]]\nname = "box"\nsprite = "s"\nlayer = "things"\nposition = [6, -20]\n'
        'acceleration = [0, 900]\ncollide = "slide"\n[camera]\nfollow = "chest"\n'
    )
    world = es.load_scene(tmp_path / "scene.toml")
    world.step(1)
    assert tuple(world["box"].transform.position) == (6, -4)
    assert world["box"].get(es.Body).on_floor is True


def test_a_step_touches_only_the_animated_tiles(tmp_path):
    world, level = load(everything(tmp_path)[0])
    still, animated = (group._select()[0] for group in level.layers["ground"].groups)
    assert (still.static, still.count, animated.count) == (True, 5, 1)

    def revisions(table):
        return [table.revision(field) for field in table.columns]

    world.step()
    before = revisions(still), revisions(animated)
    world.step(0.1)
    assert revisions(still) == before[0]
    assert revisions(animated) != before[1]


def test_a_million_tiles(tmp_path):
    grid = np.random.default_rng(1).integers(1, 5, (1000, 1000))
    tileset, tiles = sheet(tmp_path)
    world, _ = load(tmx(tmp_path, tileset, layer(grid, encoding="base64"), cells=(1000, 1000)), (8, 4))
    world.camera.position = (3996, 3998)
    assert world.entity_count == 1_000_000
    assert_array_equal(picture(world), np.hstack([tiles[n - 1] for n in grid[-1, -2:]]))


def test_looking_tiles_up(tmp_path):
    _, level = load(everything(tmp_path)[0], position=(100, 0))
    ground, top = level.layers["ground"], level.layers["top"]
    assert (level.bounds, level.tile_size, level.properties) == (
        (100, 0, 12, 8),
        (4, 4),
        {"title": "Caf\u00e9"},
    )
    assert (ground.cell_at((104, 3.9)), top.cell_at((104, 3.9))) == ((1, 0), (0, 0))
    assert ground.tile_at([(104, 4), (99.9, 0), (111, 0), (np.nan, 0), (np.inf, 0)]).tolist() == [
        1,
        0,
        3,
        0,
        0,
    ]
    assert (ground.get_tile((0, 1)), ground.get_tile((3, 0)), ground.tile_at((0, 0))) == (4, 0, 0)
    assert (level.tile_ids("rock"), level.tile_properties(1), level.tile_properties(0)) == (
        [1],
        {"solid": True},
        {},
    )
    with pytest.raises(es.UsageError, match="not a tile layer"):
        level.layers["sky"].tile_at((0, 0))
    with pytest.raises(es.UnknownNameError, match="did you mean rock"):
        level.tile_ids("rok")


def test_changed_tiles_equal_a_map_that_was_saved_with_them(tmp_path):
    inner = tag("tile", animation((0, 70), (1, 110)), id=0) + tag("tile", properties(solid=True), id=2)
    tileset, rng = sheet(tmp_path, inner)[0], np.random.default_rng(0)
    grid, centres = np.zeros((4, 4), np.int64), np.mgrid[2:16:4, 2:16:4].T.reshape(-1, 2)
    world, level = load(tmx(tmp_path, tileset, layer(grid), cells=(4, 4)))
    for _ in range(25):
        cells = rng.integers(0, 4, (rng.integers(0, 4), 2))
        ids = rng.choice([0, 1, 2, 3, 1 | H, 3 | 7 << 29], len(cells))
        level.layers["ground"].set_tile(cells, ids)
        grid[cells[:, 1], cells[:, 0]] = ids
        world.step(0.047)
        fresh, _ = load(tmx(tmp_path, tileset, layer(grid), cells=(4, 4)))
        fresh.step(world.time)
        assert_array_equal(picture(world), picture(fresh))
        assert_array_equal(world.solid_at(centres), grid.ravel() & 15 == 3)
        assert world.entity_count == np.count_nonzero(grid)


@pytest.mark.parametrize(
    ("cell", "tile", "message"),
    [
        ([(0, 0), (3, 0)], 2, r"\(3, 0\) is off the map"),
        ((0, 0), 9, "has no tile 9"),
        ((0, 0), -1, "expected tile ids"),
        ((0.5, 0), 2, "whole column and row"),
        ([(0, 0)], [2, 2], "expected one id or 1"),
    ],
)
def test_a_bad_change_changes_nothing(tmp_path, cell, tile, message):
    world, level = load(everything(tmp_path)[0])
    before = world.state_hash()
    with pytest.raises(es.EcsSpritesError, match=message):
        level.layers["ground"].set_tile(cell, tile)
    assert world.state_hash() == before


def test_a_new_tile_is_hidden_and_tinted_like_the_rest(tmp_path):
    ground = load(everything(tmp_path)[0])[1].layers["ground"]
    for group in ground.groups:
        group.sprite_ref.visible, group.sprite_ref.alpha = False, 9
    ground.set_tile([(0, 0), (1, 0)], [2, 3])
    for group in ground.groups:
        assert not group.sprite_ref.visible.any()
        assert (group.sprite_ref.alpha == 9).all()


def test_maps_survive_restore_and_saving(tmp_path):
    world, level = load(everything(tmp_path)[0])
    ground, ball = (
        level.layers["ground"],
        world.spawn(name="ball", position=(6, -9), velocity=(0, 50), collide="slide"),
    )
    world.step(0.12)
    snapshot, before, seen = world.snapshot(), world.state_hash(), picture(world)
    world.save(tmp_path / "saved")
    ground.set_tile((1, 1), 0)
    assert world.state_hash() != before
    assert not world.solid_at((6, 6))
    level.remove()
    world.restore(snapshot)
    assert ground.get_tile((1, 1)) == 1
    for again in (world, es.load_world(tmp_path / "saved")):
        assert again.state_hash() == before
        assert_array_equal(picture(again), seen)
        assert again["chest"].get(es.MapObject).properties == {"gold": 5}
        again.maps["level"].layers["ground"].set_tile((0, 1), 3)
        again.step(1)
        assert again["ball"].transform.position[1] == pytest.approx(4, abs=0.01)
        assert_sound(again)
    assert ball.get(es.Body).on_floor


@pytest.mark.parametrize(
    "damage",
    [
        lambda record: record.pop("objects"),
        lambda record: record.update(tile_size=(0, 4)),
        lambda record: record.update(tiles={**record["tiles"], "frame": record["tiles"]["frame"] + 50}),
        lambda record: record["layers"][1].update(grid=record["layers"][1]["grid"] + 50),
        lambda record: record.update(layout=CellLayout((4, 4), "hexagonal")._asdict()),
        lambda record: record["objects"][1].update(
            solid={"segments": np.ones(5), "one_way": False, "kind": ""}
        ),
    ],
)
def test_a_damaged_saved_map_is_refused(tmp_path, damage, monkeypatch):
    world, _ = load(everything(tmp_path)[0])
    damage(world._store.resource(Maps).records[0])
    with pytest.raises(es.SaveError, match="would not load"):
        world.save(tmp_path / "saved")
    with monkeypatch.context() as patch:
        patch.setattr("ecs_sprites.state.worlds.scratch_store", lambda like, *snapshot: like)
        patch.setattr("ecs_sprites.state.worlds.require_sound", lambda store: None)
        world.save(tmp_path / "saved")
    with pytest.raises(es.SaveError, match="damaged"):
        es.load_world(tmp_path / "saved")


def test_a_removed_map_leaves_nothing_and_can_be_added_again(tmp_path):
    path, _ = everything(tmp_path)
    world, level = load(path)
    seen, sprites = picture(world), list(world.sprites)
    level.remove()
    level.remove()
    assert (world.entity_count, len(world.layers), len(world.maps), world.solid_at((1, 1))) == (
        0,
        0,
        0,
        False,
    )
    world.add_map(path)
    assert list(world.sprites) == sprites
    assert_array_equal(picture(world), seen)
    with pytest.raises(es.DeadEntityError, match="has been removed"):
        level.objects()


def test_a_layer_does_not_list_a_group_that_was_deleted():
    level = es.World().add_map(Path(__file__).parents[3] / "scenes" / "platformer" / "level.tmx")
    first, *rest = level.layers["ground"].groups
    first.delete()
    assert list(level.layers["ground"].groups) == rest
