"""Boxes against solid tiles."""

from fractions import Fraction

import numpy as np
import pytest

import ecs_sprites as es
from tests.assets.tiled.helper import layer, properties, sheet, tag, tmx
from tests.sprites import make_sprite

TILES = {".": 0, "#": 1, "-": 2, "~": 3}


def add_map(world, folder, grid, size=(16, 16), **options):
    """`grid` has ids, or rows of # for solid, - for one-way and ~ for a tile that is neither."""
    if isinstance(grid, str):
        grid = [[TILES[each] for each in row] for row in grid.split()]
    inner = tag("tile", properties(one_way=True), id=1) + tag("tile", properties(solid="false"), id=2)
    path = tmx(folder, sheet(folder, inner)[0], layer(grid), size=size, cells=np.shape(grid)[::-1])
    return world.add_map(path, solid="ground", **options)


def make_world(folder, grid, box=(10, 10), **options):
    world = es.World()
    world.add_sprite("box", make_sprite(1, box, anchor="top-left"))
    add_map(world, folder, grid, **options)
    return world


def slow_move(cells, low, size, move):
    """Exactly, against every cell in turn: where the box ends, and the axes that it was stopped on."""
    low, move, stopped = list(map(Fraction, low)), list(map(Fraction, move)), [False, False]
    while True:
        hits = []
        for corner, side, one_way in cells:
            spans = []
            for axis in range(2):
                gaps = corner[axis] - low[axis] - size[axis], corner[axis] + side[axis] - low[axis]
                if move[axis]:
                    spans.append(sorted(gap / move[axis] for gap in gaps))
                else:
                    spans.append((-np.inf, np.inf) if gaps[0] < 0 < gaps[1] else (np.inf, -np.inf))
            enter, leave, axis = (
                max(spans[0][0], spans[1][0]),
                min(spans[0][1], spans[1][1]),
                spans[1][0] >= spans[0][0],
            )
            if 0 <= enter <= 1 and enter < leave and not (one_way and not (axis and move[1] > 0)):
                hits.append((enter, int(axis)))
        time, axis = min(hits, default=(1, None))
        low = [at + by * time for at, by in zip(low, move, strict=True)]
        if axis is None:
            return low, stopped
        move = [by * (1 - time) for by in move]
        move[axis], stopped[axis] = 0, True


@pytest.mark.parametrize("seed", range(8))
def test_moves_equal_an_exact_model(tmp_path, seed):
    rng, world, cells = np.random.default_rng(seed), es.World(), []
    world.add_sprite("dot", make_sprite(1, (1, 1), anchor="top-left"))
    for _ in range(1 + seed % 2):
        grid, side, at = (
            rng.choice(4, (8, 9), p=(0.75, 0.13, 0.07, 0.05)),
            rng.integers(5, 20, 2),
            rng.integers(-30, 30, 2),
        )
        add_map(world, tmp_path, grid, side.tolist(), position=at.tolist())
        for row, column in np.argwhere((grid == 1) | (grid == 2)):
            cells.append(((at + side * (column, row)).tolist(), side.tolist(), grid[row, column] == 2))
    assert_moves_as_the_model(world, rng, cells)


def assert_moves_as_the_model(world, rng, cells):
    # Eighths of a pixel are exact as floats, and often touch a tile exactly.
    low, size = rng.integers(-300, 1000, (200, 2)) / 8, rng.integers(1, 200, (200, 2)) / 8
    free = [
        not any(not one_way and (a < np.add(c, s)).all() and (a + b > c).all() for c, s, one_way in cells)
        for a, b in zip(low, size, strict=True)
    ]
    low, size = low[free], size[free]
    move = rng.normal(size=low.shape) * rng.choice([0, 3, 30, 30, 300, 1e5], low.shape)
    boxes = world.spawn_many("dot", len(low), position=low, scale=size)
    hits = world.move(boxes, move)
    for n in range(len(low)):
        end, (across, down) = slow_move(cells, low[n], list(map(Fraction, size[n])), move[n])
        assert boxes.transform.position[n].tolist() == pytest.approx(
            list(map(float, end)), rel=1e-6, abs=1e-4
        )
        sides = (
            across and move[n, 0] < 0,
            down and move[n, 1] < 0,
            across and move[n, 0] > 0,
            down and move[n, 1] > 0,
        )
        assert tuple(side[n] for side in hits) == sides
    assert 0.1 < np.any(hits, axis=0).mean() < 0.9


@pytest.mark.parametrize("origin", [0, 0.1, -33_333.3, 250_000.7])
@pytest.mark.parametrize("response", ["slide", "bounce"])
def test_nothing_leaves_a_closed_room_or_enters_a_tile_at_any_speed(tmp_path, origin, response):
    rng = np.random.default_rng(3)
    grid = np.pad(rng.random((10, 10)) < 0.15, 1, constant_values=True).astype(int)
    grid[5:7, 5:7] = 0
    world = make_world(tmp_path, grid, position=(origin, origin))
    size = rng.choice([0, 0.37, 1, 1.6, 2.1], (300, 2))
    boxes = world.spawn_many("box", 300, position=(origin + 81, origin + 81), scale=size, collide=response)
    for step in range(40):
        if step % 3 == 0:
            velocity = rng.normal(size=(300, 2)) * rng.choice([0, 1, 100, 1e4, 1e9, 1e30], (300, 1))
            velocity[::4] = np.sign(velocity[::4]) * 960  # straight at the corners of cells
            boxes.motion.velocity = velocity
        world.step()
        low = boxes.transform.position.astype(float) - origin
        assert ((low > 15.9) & (low + size * 10 < 176.1)).all()
        inner = np.minimum(size * 5, 0.1)
        solid = (size > 0).all(axis=1)
        for corner in (low + inner, low + size * 10 - inner):
            assert not world.solid_at(corner[solid] + origin).any()


@pytest.mark.parametrize("origin", [0, 0.1, 15_999.9])
@pytest.mark.parametrize("scale", [1, 0.73, 1.6])
def test_sliding_never_catches_on_a_seam(tmp_path, origin, scale):
    world = make_world(
        tmp_path, "#" + "." * 30 + " " + ("#" + "." * 30 + " ") * 29 + "#" * 31, position=(origin, origin)
    )
    options = {"collide": "slide", "scale": scale}
    walker = world.spawn(
        "box", position=(origin + 16, origin + 480 - 10 * scale), acceleration=(0, 900), **options
    )
    climber = world.spawn("box", position=(origin + 16, origin + 400), acceleration=(-900, 0), **options)
    walker.motion.velocity, climber.motion.velocity = (120, 0), (0, -120)
    heights = set()
    for _ in range(150):
        world.step()
        assert (walker.get(es.Body).on_floor, walker.get(es.Body).on_wall) == (True, False)
        assert (climber.get(es.Body).on_left, climber.get(es.Body).on_ceiling) == (True, False)
        heights.add(walker.transform.position[1])
    assert len(heights) == 1
    assert (tuple(walker.motion.velocity), tuple(climber.motion.velocity)) == ((120, 0), (0, -120))


def test_a_box_fits_a_gap_of_its_own_size_and_not_a_diagonal_crack(tmp_path):
    world = make_world(tmp_path, "#.#. #.## #... ####", (16, 16))
    box = world.spawn("box", position=(16, -40))
    assert world.move(box, (0, 500)) == (False, False, False, True)
    assert world.move(box, (31, -1e-3)).top
    assert tuple(box.transform.position) == (47, 32)
    world = make_world(tmp_path, ".# #.")
    for mover in (world.spawn("box", position=(1, 1)), world.spawn(position=(8, 8))):
        assert world.move(mover, (100, 100)) == (False, False, True, True)


def test_one_way_platforms_stop_only_a_fall_from_above(tmp_path):
    world = make_world(tmp_path, "... --- ~~~ ###")
    box = world.spawn("box", position=(20, 38), velocity=(0, -300), acceleration=(0, 900), collide="slide")
    body = box.get(es.Body)
    for drop, y in ((False, 6), (True, 38)):
        body.drop = drop
        for _ in range(60):
            world.step()
            assert not body.on_ceiling
        assert (box.transform.position[1], body.on_floor) == (y, True)
    assert not any(world.move(world.spawn("box", position=(-30, 18)), (200, 0)))
    assert (world.solid_at((1, 17)), world.solid_at((1, 17), one_way=True)) == (False, True)


def test_each_response(tmp_path):
    world = make_world(tmp_path, "..# ..# ###")
    responses = ["slide", "bounce", "turn", None, "despawn"]
    boxes = world.spawn_many("box", 5, position=(20, 20), velocity=(600, 300), collide=responses)
    world.step()
    assert boxes.motion.velocity.tolist() == [[0, 0], [-600, -300], [-600, 0], [600, 300]]
    assert boxes.transform.position.tolist() == [[22, 22]] * 3 + [[30, 25]]
    assert boxes.get(es.Body).on_right.tolist() == [True, True, True, False]
    world.step(0)
    assert boxes.get(es.Body).on_floor.tolist() == [True, True, True, False]
    world.step()
    assert not boxes.get(es.Body).on_floor.any()


@pytest.mark.parametrize("seed", range(4))
def test_a_bounce_keeps_its_height_on_any_side_and_at_any_rate(tmp_path, seed):
    rng, world = (
        np.random.default_rng(seed),
        make_world(tmp_path, np.pad(np.zeros((12, 12), int), 1, constant_values=1)),
    )
    way, pull = np.array([(0, 1), (0, -1), (1, 0), (-1, 0)] * 5), rng.uniform(300, 3000, (20, 1))
    responses = ["bounce"] * 18 + ["turn"] * 2
    start, dt = rng.uniform(40, 170, (20, 2)), 1 / (24, 60, 60, 144)[seed]
    balls = world.spawn_many("box", 20, position=start, acceleration=way * pull, collide=responses)
    falls = []
    for _ in range(round(15 / dt)):
        world.step(dt)
        falls.append(((balls.transform.position - start) * way).sum(axis=1))
    assert (np.abs(np.min(falls[round(-3 / dt) :], axis=0)) < 0.05 + pull[:, 0] * dt**2 / 4).all()


@pytest.mark.parametrize("change", ["scale", "flip", "action", "turn"])
@pytest.mark.parametrize("walls", ["cells", "entities"])
def test_a_box_that_changes_stays_on_its_own_side_of_thin_walls_and_platforms(change, walls):
    rng, world = np.random.default_rng(0), es.World()
    frames = [np.full((*size, 4), 255, np.uint8) for size in ((6, 4), (30, 26), (9, 44), (70, 90))]
    actions = {str(n): {"frames": [n]} for n in range(4)}
    world.add_sprite("s", es.load_sprite(frames, actions=actions))
    world.add_sprite("dot", make_sprite(1, (1, 1), anchor="top-left"))
    sides = [
        ((-2, -2), (64, 2), True),
        ((-2, 0), (2, 50), True),
        ((60, 0), (2, 50), True),
        ((0, 50), (60, 2), "one_way"),
    ]
    for place, size, kind in sides:
        if walls == "cells":
            world.add_grid([[1]], size, position=place, one_way=kind == "one_way")
        else:
            world.spawn("dot", position=place, scale=size, solid=kind)
    look = {"anchor": (-9, -7)} if change == "flip" else {}
    bodies = world.spawn_many(
        "s", 100, position=(25, 25), action="0", acceleration=(0, 900), collide="slide", **look
    )
    for step in range(200):
        world.step()
        x, y, width, height = bodies.box().T
        assert (y + height < 50.01).all() and ((x > -0.01) & (x + width < 60.01) | (width > 60)).all()
        assert ((y > -0.01) | (height > 50)).all() and (
            (x < 0.01) & (x + width > 59.99) | (width <= 60)
        ).all()
        some = rng.random(100) < 0.2
        bodies.motion.velocity[some] = rng.normal(size=(some.sum(), 2)) * 400
        if change == "scale":
            bodies.transform.scale[some] = rng.uniform(-18, 18, (some.sum(), 2))
        elif change == "flip":
            bodies.sprite_ref.flip_x[some], bodies.sprite_ref.flip_y[some] = rng.random((2, some.sum())) < 0.5
        elif change == "turn":
            bodies.transform.scale, bodies.transform.rotation[some] = (1, 7), rng.uniform(0, 360, some.sum())
        else:
            bodies.animator.play(str(rng.integers(4)), where=some)
        if step == 100:  # a snapshot knows the box that each had
            state = world.snapshot()
            world.step()
            world.restore(state)


def test_edges_see_the_stopped_body_and_wrapping_crosses_no_tiles(tmp_path):
    world = make_world(tmp_path, "..#..")
    fast = world.spawn("box", velocity=(1e6, 0), collide="slide", edges="despawn")
    wrapping = world.spawn("box", position=(635, 0), velocity=(600, 0), collide="slide", edges="wrap")
    lost = world.spawn("box", position=(np.nan, 0), velocity=(600, 0), collide="slide")
    world.step()
    assert (fast.transform.position[0], wrapping.transform.position[0]) == (22, 5)
    assert not lost.get(es.Body).on_wall


def test_a_step_ends_when_the_only_body_is_nowhere(tmp_path):
    world = make_world(tmp_path, "..#..")
    lost = world.spawn("box", position=(np.nan, 0), velocity=(600, 0), collide="slide")
    world.step()
    assert not lost.get(es.Body).on_wall and not any(world.move(lost, (1, 0)))


def test_a_body_placed_or_flipped_a_little_into_a_tile_is_pushed_out(tmp_path):
    world = make_world(tmp_path, "#.. #.. ###")
    box = world.spawn("box", position=(17, 25), acceleration=(0, 900), collide="slide")
    world.step()
    assert tuple(box.transform.position) == (17, 22)
    box.sprite_ref.flip_x = True
    world.step()
    assert box.box() == (16, 22, 10, 10)


def test_a_turned_and_mirrored_body_stops_where_its_upright_box_does(tmp_path):
    world = make_world(tmp_path, "....# ....# ....# ....# #####", (4, 10))
    options = {"position": (20, 20), "velocity": (9e3, 9e3), "collide": "slide"}
    bodies = [
        world.spawn("box", rotation=30, scale=(2, 1), flip_y=True, **options),
        world.spawn_many("box", 1, anchor="center", matrix=[[1, 0.5, 3], [0, 1, -2]], **options)[0],
    ]
    world.step()
    for x, y, width, height in (body.box() for body in bodies):
        assert (x + width, y + height) == pytest.approx((64, 64), abs=1e-4)


def test_solids_come_from_options_or_properties_of_layers_groups_and_tiles(tmp_path):
    tileset, _ = sheet(tmp_path, tag("tile", properties(solid=True), id=3))
    rows = np.eye(6, dtype=int)[:, None]
    path = tmx(
        tmp_path,
        tileset,
        layer(rows[0], "listed"),
        layer(rows[1], "marked", properties(solid=True), visible=0),
        tag("group", properties(solid=True) + layer(rows[2], "inner", offsety=1)),
        layer(rows[3] * 4 + rows[4], "plain"),
        tag("group", layer(rows[5], "planks"), name="ledges"),
    )
    world = es.World()
    world.add_map(path, solid=["listed"], one_way="ledges")
    points = [(x, 2) for x in range(2, 24, 4)]
    assert world.solid_at(points).tolist() == [True, True, True, True, False, False]
    assert world.solid_at(points, one_way=True).tolist() == [True, True, True, True, False, True]
    assert not world.solid_at((10, 0.5))


def test_without_a_map_bodies_move_freely_and_bad_moves_are_refused():
    world = es.World()
    point = world.spawn(velocity=(60, 0), collide="slide")
    world.step()
    assert not any(world.move(point, (1, 2)))
    for target, by in (
        (point, (np.nan, 0)),
        (point, 3),
        (point, [(1, 2)] * 2),
        ("point", (1, 2)),
        (es.World().spawn(), (1, 2)),
    ):
        with pytest.raises(es.EcsSpritesError):
            world.move(target, by)
    assert tuple(point.transform.position) == (2, 2)
