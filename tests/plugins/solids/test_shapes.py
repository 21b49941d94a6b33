"""Slopes and part-tiles, from Tiled's collision shapes."""

import json
from itertools import pairwise

import numpy as np
import pytest

import ecs_sprites as es
from tests.assets.tiled.helper import layer, properties, sheet, tag, tmx
from tests.plugins.solids.test_solids import assert_moves_as_the_model
from tests.plugins.spatial.test_queries import shared_area
from tests.sprites import make_sprite

FLIP_X, FLIP_Y, DIAGONAL = 1 << 31, 1 << 30, 1 << 29


def polygon(points, kind="polygon"):
    return tag("object", tag(kind, points=" ".join(f"{x},{y}" for x, y in points)), id=1, x=0, y=0)


def shaped_world(folder, shapes, grid, /, one_way=False, **options):
    """Tile 1 is whole, and tiles 2 and up have `shapes`."""
    shapes = list(shapes)
    extra = properties(one_way=True) if one_way else ""
    inner = "".join(tag("tile", extra + tag("objectgroup", each), id=n) for n, each in enumerate(shapes, 1))
    tiles, _ = sheet(folder, inner, size=(16, 16), count=len(shapes) + 1)
    path = tmx(folder, tiles, layer(np.array(grid, np.uint32)), size=(16, 16), cells=np.shape(grid)[::-1])
    world = es.World()
    world.add_sprite("dot", make_sprite(1, (1, 1), anchor="top-left"))
    world.add_map(path, solid="ground", **options)
    return world


def flipped(points, gid):
    points = np.array(points, float)[:, ::-1] if gid & DIAGONAL else np.array(points, float)
    return np.where((bool(gid & FLIP_X), bool(gid & FLIP_Y)), 16 - points, points)


def placed(outlines, grid):
    """Every solid polygon of a map in world pixels."""
    outlines = [[(0, 0), (16, 0), (16, 16), (0, 16)], *outlines]
    return [
        flipped(outlines[(int(grid[row, column]) & 255) - 1], int(grid[row, column]))
        + np.multiply((column, row), 16)
        for row, column in np.argwhere(grid)
    ]


def random_tiles(rng, shape, share, kinds):
    return (rng.integers(1, kinds + 2, shape) + (rng.integers(0, 8, shape) << 29)) * (
        rng.random(shape) < share
    )


@pytest.mark.parametrize("seed", range(4))
def test_part_tiles_equal_an_exact_model(tmp_path, seed):
    rng = np.random.default_rng(seed)
    rects = np.hstack((rng.integers(-3, 9, (5, 2)), rng.integers(1, 12, (5, 2)))).tolist()
    grid = random_tiles(rng, (7, 8), 0.3, 5)
    shapes = [tag("object", id=1, x=x, y=y, width=w, height=h) for x, y, w, h in rects]
    outlines = [[(x, y), (x + w, y), (x + w, y + h), (x, y + h)] for x, y, w, h in rects]
    cells = [
        (p.min(axis=0).astype(int).tolist(), np.ptp(p, axis=0).astype(int).tolist(), False)
        for p in placed(outlines, grid)
    ]
    assert_moves_as_the_model(shaped_world(tmp_path, shapes, grid), rng, cells)


def hills(folder, rng, **options):
    """A world whose ground rises and falls by up to a cell in each, and its height at each cell's edge."""
    heights = [96]
    for change in rng.choice([-16, -8, -4, 0, 0, 4, 8, 16], 59):
        low, high = sorted((heights[-1], heights[-1] + change))
        is_in_one_cell = high <= (low // 16 + 1) * 16 and 32 < low < 160
        heights.append(heights[-1] + change * is_in_one_cell)
    grid, kinds = np.zeros((13, 59), np.int64), []
    for column, ends in enumerate(pairwise(heights)):
        row = min(ends) // 16
        left, right = sorted(np.subtract(ends, row * 16).tolist())
        kinds += [(left, right)] * ((left, right) not in kinds)
        grid[row, column] = kinds.index((left, right)) + 2 + FLIP_X * bool(ends[0] > ends[1])
        grid[row + 1 :, column] = 0 if options.get("one_way") else 1
    shapes = [polygon([(0, left), (16, right), (16, 16), (0, 16)]) for left, right in kinds]
    return shaped_world(folder, shapes, grid, **options), np.array(heights, float)


@pytest.mark.parametrize("seed", range(9))
def test_a_walker_stays_on_the_ground_uphill_and_down(tmp_path, seed):
    rng, origin = np.random.default_rng(seed), [0, 0.1, 15_999.9][seed % 3]
    world, heights = hills(tmp_path, rng, position=(origin, origin), one_way=seed >= 6)
    edges, size = np.arange(60) * 16, rng.choice([0.5, 4, 10, 16, 23.3], (60, 2))
    speed = rng.choice([0, 7, 60, 115, 240, 333.3], 60) * rng.choice([-1, 1], 60)
    start = np.c_[rng.integers(420, 500, 60), np.zeros(60)] + origin
    walkers = world.spawn_many("dot", 60, position=start, scale=size, acceleration=(0, 900), collide="slide")
    world.step(2)
    walkers.motion.velocity[:, 0] = speed
    for _ in range(70):
        before = walkers.transform.position[:, 0].copy()
        world.step()
        low = walkers.transform.position.astype(float) - origin
        under = np.clip(edges, low[:, :1], low[:, :1] + size[:, :1])
        assert low[:, 1] + size[:, 1] == pytest.approx(np.interp(under, edges, heights).min(axis=1), abs=0.02)
        assert walkers.transform.position[:, 0] - before == pytest.approx(speed / 60, abs=0.01)
        assert walkers.get(es.Body).on_floor.all() and not walkers.get(es.Body).on_wall.any()


@pytest.mark.parametrize("seed", range(8))
def test_no_body_enters_any_shape_or_leaves_a_room_of_thin_lines(tmp_path, seed):
    rng = np.random.default_rng(seed)
    outlines = [rng.integers(0, 17, (3, 2)).tolist() for _ in range(4)]
    outlines += [[(0, 16), (16, 0), (16, 16)], [(0, 16), (16, 8), (16, 16)], [(8, 16), (16, 0), (16, 16)]]
    grid = np.pad(random_tiles(rng, (6, 6), 0.45, 7), 1)
    grid[3:5, 3:5] = 0
    solid = [each for each in placed(outlines, grid) if shared_area(each, each) > 0]
    grid[0], grid[-1], grid[1:-1, 0], grid[1:-1, -1] = 9 + FLIP_Y, 9, 9 + DIAGONAL + FLIP_X, 9 + DIAGONAL
    world = shaped_world(tmp_path, [*map(polygon, outlines), polygon([(0, 0), (16, 0)], "polyline")], grid)
    size = rng.choice([0, 1, 3.7, 8, 16], (400, 2))
    options = {"collide": rng.choice(["slide", "bounce", "turn"], 400), "acceleration": (0, 900 * (seed % 2))}
    bodies = world.spawn_many("dot", 400, position=(56, 56), scale=size, **options)
    for step in range(150):
        if step % 15 == 0:
            velocity = rng.normal(size=(400, 2)) * rng.choice([0, 0.03, 60, 300, 1e4, 1e9], (400, 1))
            velocity[::4] = np.sign(velocity[::4]) * 240
        bodies.motion.velocity[::2] = velocity[::2]  # these keep pressing
        if step % 15 == 0:
            bodies.motion.velocity = velocity
        world.step()
        low = bodies.transform.position.astype(float)
        assert ((low > 15.99) & (low + size < 112.01)).all()
        for part in ((0, 0), (1, 0), (0, 1), (1, 1), (0.5, 0.5)):
            corners = low + size * part + np.subtract(0.5, part) * np.minimum(size, 0.02)
            assert not world.solid_at(corners).any()
    for corner, extent in zip(low[:40], size[:40], strict=True):
        box = corner + extent * [(0, 0), (1, 0), (1, 1), (0, 1)]
        assert max(shared_area(box, each) for each in solid) < 0.1
    assert np.ptp(low, axis=0).min() > 30


@pytest.mark.parametrize("seed", range(3))
def test_points_are_solid_within_the_shapes(tmp_path, seed):
    rng = np.random.default_rng(seed)
    outlines, grid = (
        [rng.integers(-9, 25, (3, 2)).tolist() for _ in range(5)],
        random_tiles(rng, (4, 5), 0.5, 5),
    )
    points, inside = rng.uniform(-10, 90, (3000, 2)), np.zeros(3000, bool)
    for each in placed(outlines, grid):
        edges, ways = np.roll(each, -1, axis=0) - each, points[:, None] - each
        turns = edges[:, 0] * ways[..., 1] - edges[:, 1] * ways[..., 0]
        inside |= (turns > 0).all(axis=1) | (turns < 0).all(axis=1)
    assert (shaped_world(tmp_path, map(polygon, outlines), grid).solid_at(points) == inside).all()


RAMP = polygon([(0, 16), (16, 0), (16, 16)])


def test_shapes_count_unless_they_are_turned_off(tmp_path):
    assert shaped_world(tmp_path, [RAMP], [[2]], shapes=False).solid_at((1, 1))
    assert not shaped_world(tmp_path, [RAMP], [[2]]).solid_at((1, 1))


def test_ellipses_capsules_turned_and_hollow_shapes(tmp_path):
    shapes = [
        tag("object", tag("ellipse"), id=1, x=0, y=0, width=16, height=16),
        tag("object", tag("capsule"), id=1, x=0, y=4, width=16, height=8),
        tag("object", id=1, x=16, y=0, width=16, height=4, rotation=90)
        + tag("object", tag("point"), id=2, x=3, y=3),
        polygon([(0, 0), (3, 0), (3, 12), (13, 12), (13, 0), (16, 0), (16, 16), (0, 16)]),
    ]
    world = shaped_world(tmp_path, shapes, [[2, 3, 4, 5]])
    assert world.solid_at([(8, 1), (21, 4.5), (45, 15), (49, 1)]).all()
    assert not world.solid_at([(1, 1), (17, 4.5), (43, 15), (56, 8)]).any()
    cup = world.spawn("dot", position=(52, -9), scale=4)
    assert world.move(cup, (0, 99)).bottom and cup.box() == (52, 8, 4, 4)


def test_a_slope_drawn_by_eye_has_no_step_at_its_ends(tmp_path):
    world = shaped_world(
        tmp_path, [polygon([(0.1, 15.8), (15.9, 0.2), (16.1, 16.2)])], [[0, 2, 1], [1, 1, 1]]
    )
    walker = world.spawn("dot", position=(2, 12), scale=4)
    assert not world.move(walker, (35, 1)).right and walker.box() == pytest.approx((37, -4, 4, 4))


def test_a_steep_slope_is_a_wall_and_a_jump_leaves_a_gentle_one(tmp_path):
    world = shaped_world(
        tmp_path, [RAMP, polygon([(8, 16), (16, 0), (16, 16)])], [[0, 3, 0, 2], [1, 1, 1, 1]]
    )
    options = {"scale": 2, "acceleration": (0, 900), "collide": "slide"}
    walker = world.spawn("dot", position=(2, 14), velocity=(60, 0), **options)
    slider, jumper = (world.spawn("dot", position=(x, 0), **options) for x in (27, 54))
    for _ in range(40):
        walker.motion.velocity[0] = 60
        world.step()
    assert walker.get(es.Body).on_right and walker.get(es.Body).on_floor
    assert [*walker.transform.position, *slider.transform.position] == pytest.approx([22, 14] * 2, abs=0.01)
    assert jumper.transform.position == pytest.approx((54, 6))
    jumper.motion.velocity = (-60, -100)
    world.step()
    assert jumper.transform.position[1] < 5 and not jumper.get(es.Body).on_floor


def test_a_ball_bounces_off_a_slope_as_off_a_mirror(tmp_path):
    world = shaped_world(tmp_path, [RAMP], [[2]])
    world.enable_events("collided")
    ball = world.spawn("dot", position=(6, -20), scale=2, velocity=(0, 100), collide="bounce")
    world.step(1)
    assert ball.motion.velocity == pytest.approx((-100, 0), abs=1e-4)
    (event,) = (each for each in world.events if each.kind == "collided")
    assert (*event.position, *event.normal) == pytest.approx((8, 8, -(0.5**0.5), -(0.5**0.5)))


def test_shapes_follow_set_tile_and_are_saved(tmp_path):
    world, points = shaped_world(tmp_path, [RAMP], [[2, 1]]), [(2, 4), (14, 4), (18, 4), (30, 4)]
    assert world.solid_at(points).tolist() == [False, True, True, True]
    state = world.snapshot()
    world.maps["level"].layers["ground"].set_tile([(0, 0), (1, 0)], [1, 2 + FLIP_X])
    world.save(tmp_path / "w.esw")
    for each in (world, es.load_world(tmp_path / "w.esw")):
        assert each.solid_at(points).tolist() == [True, True, True, False]
    world.restore(state)
    assert world.solid_at(points).tolist() == [False, True, True, True]


def test_json_has_shapes_too_and_bad_ones_matter_only_when_asked_for(tmp_path):
    shaped_world(tmp_path, [RAMP], [[2]])
    (image,) = tmp_path.glob("*.png")

    def load(shape, **options):
        tiles = [{"id": 0, "objectgroup": {"objects": [shape]}}]
        size = {"tilewidth": 16, "tileheight": 16}
        tileset = {"firstgid": 1, "image": image.name, "tiles": tiles, **size}
        ground = {"type": "tilelayer", "name": "g", "width": 1, "height": 1, "data": [1]}
        document = {"type": "map", "width": 1, "height": 1, "tilesets": [tileset], "layers": [ground], **size}
        (tmp_path / "m.tmj").write_text(json.dumps(document))
        world = es.World()
        world.add_map(tmp_path / "m.tmj", solid="g", **options)
        return world.solid_at([(8, 2), (8, 12)]).tolist()

    assert load({"x": 0, "y": 8, "width": 16, "height": 8}, shapes=True) == [False, True]
    for shape, message in (({"x": "left"}, "tile 1.*x"), ({"x": 1e8, "width": 4, "height": 4}, "32 cells")):
        assert load(shape, shapes=False) == [True, True]
        with pytest.raises(es.EcsSpritesError, match=message):
            load(shape, shapes=True)
