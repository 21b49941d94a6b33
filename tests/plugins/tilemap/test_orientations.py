"""Isometric, staggered and hexagonal maps: their cells, solids and objects, and actors among their tiles."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import ecs_sprites as es
from ecs_sprites.plugins.tilemap.placing import map_corners
from tests.assets.tiled.helper import (
    D,
    H,
    V,
    animation,
    layer,
    load,
    picture,
    properties,
    save,
    sheet,
    tag,
    tmx,
)
from tests.assets.tiled.test_against_tiled import LAYOUTS, each_layout
from tests.sprites import assert_sound

SIZE = (12, 8)
ISOMETRIC, HEXAGONAL = LAYOUTS[1], LAYOUTS[-1]
RED, GREEN, BLUE = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255)


def all_cells(columns, rows):
    return np.indices((rows, columns)).reshape(2, -1)[::-1].T


def in_cell(layout, offsets):
    """Whether points, from a cell's middle, are in it."""
    along, across = np.moveaxis(np.abs(offsets) / SIZE * 2, -1, 0)[
        :: -1 if layout.get("staggeraxis") == "y" else 1
    ]
    side = layout.get("hexsidelength", 0) / SIZE[layout.get("staggeraxis") == "y"]
    return (across < 1) & (along < (1 if layout["orientation"] == "orthogonal" else 1 - across * (1 - side)))


@each_layout
def test_a_tile_is_drawn_round_the_centre_of_its_cell_and_each_point_is_in_its_cell(tmp_path, layout):
    tileset, tiles = sheet(tmp_path, size=SIZE)
    grid = np.zeros((5, 4), int)
    grid[3, 1] = 2
    path = tmx(tmp_path, tileset, layer(grid, offsetx=3), cells=(4, 5), size=SIZE, **layout)
    world, level = load(path, (80, 64), position=(2, 5))
    ground = level.layers["ground"]
    x, y = map(int, ground.center_of((1, 3)))
    assert level.orientation == layout["orientation"]
    assert_array_equal(picture(world)[y - 4 : y + 4, x - 6 : x + 6], tiles[1])
    assert (ground.cell_at((x, y)), ground.tile_at((x, y)), ground.tile_at((np.nan, np.inf))) == (
        (1, 3),
        2,
        0,
    )
    points = np.random.default_rng(0).uniform(-90, 90, (3000, 2))
    assert in_cell(layout, points - ground.center_of(ground.cell_at(points))).all()


@each_layout
def test_changed_tiles_look_and_stop_as_in_a_map_that_was_saved_with_them(tmp_path, layout):
    inner = tag("tile", animation((0, 70), (1, 110)), id=0) + tag("tile", properties(solid=False), id=2)
    tileset, rng = sheet(tmp_path, inner, size=(12, 14))[0], np.random.default_rng(1)
    grid = rng.integers(0, 5, (4, 35))

    def made():
        path = tmx(tmp_path, tileset, layer(grid), cells=(35, 4), size=SIZE, **layout)
        world, level = load(path, (64, 32), solid="ground")
        world.camera.position = level.layers["ground"].center_of((31, 2))
        return world, level

    world, level = made()
    ground = level.layers["ground"]
    points = rng.uniform(level.bounds[:2], np.add(level.bounds[:2], level.bounds[2:]), (2000, 2))
    for turn in range(8):
        cells = rng.integers((27, 0), (35, 4), (12, 2))
        cells = cells[ground.get_tile(cells) > 0] if turn % 2 else cells
        ids = rng.choice([0, 1, 2, 3, 1 | H, 4 | V | D], len(cells))
        ground.set_tile(cells, ids)
        grid[cells[:, 1], cells[:, 0]] = ids
        world.step(0.047)
        if turn == 4:
            world.save(tmp_path / "saved")
            again = es.load_world(tmp_path / "saved")
            assert again.state_hash() == world.state_hash()
            world, level = again, again.maps["level"]
            ground = level.layers["ground"]
        fresh, _ = made()
        fresh.step(world.time)
        assert_array_equal(picture(world), picture(fresh))
        assert_array_equal(level.solid_cells(), np.isin(grid & 15, (1, 2, 4)))
        assert_array_equal(world.solid_at(points), np.isin(ground.tile_at(points), (1, 2, 4)))
        assert world.entity_count == np.count_nonzero(grid)
    assert picture(world).any()
    assert_sound(world)


@each_layout
def test_a_ray_names_the_cell_and_bodies_stay_out_of_walls(tmp_path, layout):
    grid = np.ones((12, 12), int)
    grid[3:9, 3:9] = 0
    path = tmx(tmp_path, sheet(tmp_path, size=SIZE)[0], layer(grid), cells=(12, 12), size=SIZE, **layout)
    world, level = load(path, solid="ground")
    ground, turns = level.layers["ground"], np.arange(0.1, 6.3, 0.2)
    middle, ways = ground.center_of((5, 5)), np.c_[np.cos(turns), np.sin(turns)]
    for way in ways:
        hit = world.raycast(middle, middle + way * 200)
        assert hit.cell == ground.cell_at(hit.point + way * 0.01)
        assert ground.tile_at([hit.point + way * 0.01, hit.point - way * 0.01]).tolist() == [1, 0]
    balls = world.spawn_many(None, len(ways), shape="rect", size=3, position=middle, collide="slide")
    for _ in range(60):
        balls.motion.velocity = ways * 200 if _ else 0
        world.step()
    assert (np.abs(ground.cell_at(balls.transform.position) - 5.5) < 3).all()


def test_an_isometric_object_is_where_it_is_seen_and_so_is_its_solid_shape(tmp_path):
    things = tag("object", id=1, name="pen", x=8, y=16, width=16, height=8)
    things += tag("object", tag("polygon", points="0,0 8,0 8,8"), id=2, name="half", x=0, y=0)
    things += tag("object", tag("point"), id=3, name="start", x=28, y=4)
    parts = layer(np.zeros((4, 4), int)), tag("objectgroup", things, name="things")
    world, level = load(tmx(tmp_path, *parts, cells=(4, 4), size=SIZE, **ISOMETRIC), solid="things")
    ground, cells = level.layers["ground"], all_cells(4, 4)
    assert tuple(world["start"].transform.position) == ground.center_of((3, 0)) == (42, 16)
    assert world["half"].get(es.MapObject).points == ((0, 0), (6, 4), (0, 8))
    assert world["pen"].box() == pytest.approx((12, 12, 18, 12))
    assert cells[world.solid_at(np.add(ground.center_of(cells), (1, 0)))].tolist() == [[0, 0], [1, 2], [2, 2]]
    assert not world.solid_at((23, 4))


def test_collision_shapes_drawn_on_a_tileset_s_isometric_grid(tmp_path):
    half = tag("tile", tag("objectgroup", tag("object", id=1, x=0, y=0, width=4, height=8)), id=0)
    tileset, _ = sheet(tmp_path, tag("grid", orientation="isometric", width=12, height=8) + half, (12, 20))
    world, _ = load(
        tmx(tmp_path, tileset, layer([[1]]), cells=(1, 1), size=SIZE, **ISOMETRIC), solid="ground"
    )
    assert world.solid_at([(6, 1), (2, 4), (10, 4), (6, 7), (1, 1)]).tolist() == [
        True,
        True,
        False,
        False,
        False,
    ]


def test_a_turned_hexagon_turns_its_collision_shape(tmp_path):
    knob = tag("tile", tag("objectgroup", tag("object", id=1, x=16, y=9, width=2, height=2)), id=0)
    parts = sheet(tmp_path, knob, (20, 20))[0], layer([[1, 1 | D, 1 | 1 << 28, 1 | D | H]])
    world, level = load(tmx(tmp_path, *parts, cells=(4, 1), size=(20, 20), **HEXAGONAL), solid="ground")
    turns = np.radians([0, 60, 120, 240])
    for column, centre in enumerate(level.layers["ground"].center_of(all_cells(4, 1))):
        assert_array_equal(
            world.solid_at(centre + 7 * np.c_[np.cos(turns), np.sin(turns)]), np.arange(4) == column
        )


def floor_and_pillar(folder):
    """Tile 1 fills its cell's box, and tile 2 is three times as tall."""
    pixels = np.zeros((24, 24, 4), np.uint8)
    pixels[16:, :12], pixels[:, 12:] = GREEN, BLUE
    save(folder / "set.png", pixels)
    return tag("tileset", tag("image", source="set.png"), firstgid=1, tilewidth=12, tileheight=24)


@pytest.mark.parametrize("layout", LAYOUTS[1:])
@pytest.mark.parametrize("flip", [0, V])
def test_an_actor_goes_behind_and_in_front_of_a_pillar_with_no_option(tmp_path, layout, flip):
    walls = np.zeros((7, 7), int)
    walls[4, 4] = 2 | flip
    parts = floor_and_pillar(tmp_path), layer(np.ones((7, 7), int)), layer(walls, "walls")
    world, level = load(tmx(tmp_path, *parts, cells=(7, 7), size=SIZE, **layout), (96, 64))
    x, y = map(int, level.layers["walls"].center_of((4, 4)))
    actor = world.spawn(shape="rect", size=(4, 10), color=RED, anchor="bottom", layer="walls")
    for step, seen in ((-1, BLUE), (1, RED)):
        actor.transform.position = (x + 6, y + step)
        assert tuple(picture(world)[y - 3, x + 5]) == seen


@pytest.mark.parametrize("layout", LAYOUTS[1:])
def test_a_floor_in_a_sorted_layer_covers_nothing_that_stands_on_it(tmp_path, layout):
    parts = floor_and_pillar(tmp_path), layer(np.ones((7, 7), int))
    world, level = load(tmx(tmp_path, *parts, cells=(7, 7), size=SIZE, **layout), (96, 64), y_sort="ground")
    actor = world.spawn(shape="rect", size=(4, 6), color=RED, anchor="bottom", layer="ground")
    for down in range(-4, 5):
        actor.transform.position = np.add(level.layers["ground"].center_of((3, 3)), (0, down))
        assert (picture(world) == RED).all(axis=2).sum() == 24


def test_a_flipped_tile_of_an_orthogonal_map_sorts_by_its_bottom_edge(tmp_path):
    path = tmx(tmp_path, floor_and_pillar(tmp_path), layer([[0], [0], [2 | V]]), cells=(1, 3), size=SIZE)
    world, _ = load(path, (12, 32), y_sort="ground")
    actor = world.spawn(shape="rect", size=(4, 10), color=RED, anchor="bottom", layer="ground")
    for y, seen in ((23, BLUE), (25, RED)):
        actor.transform.position = (6, y)
        assert tuple(picture(world)[20, 6]) == seen


def test_the_corners_of_the_maps_that_have_solids(tmp_path):
    ground = layer(np.zeros((2, 6), int))
    world, _ = load(tmx(tmp_path, ground, cells=(6, 2), size=SIZE))
    world.add_map(tmp_path / "level.tmx", solid="ground", position=(1, 2))
    world.add_map(tmx(tmp_path, ground, cells=(6, 2), size=SIZE, **ISOMETRIC), solid="ground")
    assert map_corners(world._store).tolist() == [
        [[1, 2], [73, 2], [73, 18], [1, 18]],
        [[12, 0], [48, 24], [36, 32], [0, 8]],
    ]


@pytest.mark.parametrize("layout", [ISOMETRIC, LAYOUTS[2]])
def test_a_body_slides_along_a_row_of_diamonds_without_catching(tmp_path, layout):
    grid = np.zeros((40, 40), int)
    steps = np.arange(40)
    grid[(steps * 0 + 9, steps) if layout == ISOMETRIC else (steps // 2 + 9, steps)] = 1
    path = tmx(tmp_path, sheet(tmp_path, size=SIZE)[0], layer(grid), cells=(40, 40), size=SIZE, **layout)
    world, level = load(path, solid="ground")
    ground = level.layers["ground"]
    hero = world.spawn(shape="rect", size=3, position=ground.center_of((4, 7)), collide="slide")
    for _ in range(400):
        hero.motion.velocity = (20, 90)
        world.step()
        column, row = ground.cell_at(hero.transform.position)
        if column > 36:
            break
    assert column > 36 and row < grid[:, column].argmax()
