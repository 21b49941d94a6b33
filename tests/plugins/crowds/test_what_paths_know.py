"""Bodies' sizes, solid entities, maps, and what a search costs."""

import tracemalloc
from itertools import pairwise

import numpy as np
import pytest
from PIL import Image

import ecs_sprites as es

TWO_DOORS = ["....#....", ".........", "....#....", "....#....", ".........", "....#...."]


def block(world, size, position, **keys):
    return world.spawn(shape="rect", size=size, position=position, **keys)


def run(world, steps=400):
    for _ in range(steps):
        world.step()


def takes_the_near_door(path):
    return path[:, 1].max() < 40


def test_each_member_of_a_group_takes_a_gap_that_it_fits():
    world = es.World()
    world.add_grid(["..........." if row in (2, 6, 7) else ".....#....." for row in range(10)])
    field = world.flow_field((150, 40), name="hunt")
    sizes = [(8, 8), (24, 24), (30, 16), (16, 40)]
    group = world.spawn_many(
        None, 4, shape="rect", size=sizes, position=(24, 40), collide="slide", flow="hunt"
    )
    small, large, flat, tall = field.distance(group)
    assert small == flat == 126 and 180 < large < 260 and tall == np.inf
    run(world)
    assert group.transform.position.tolist() == [[150, 40]] * 3 + [[24, 40]]


def test_a_solid_entity_is_in_the_way_while_it_is_solid_and_stands_still():
    world = es.World()
    world.add_grid(TWO_DOORS)
    door, field = block(world, 16, (72, 24), solid=True, velocity=(0, 0)), world.flow_field((130, 24))
    assert not takes_the_near_door(field.path((8, 24)))
    door.get(es.SolidBox).solid = False
    assert takes_the_near_door(field.path((8, 24)))
    door.get(es.SolidBox).solid, door.motion.velocity = True, (0, 1)
    assert takes_the_near_door(field.path((8, 24)))


def test_neither_a_solid_goal_nor_a_solid_walker_is_in_its_own_way():
    world = es.World()
    tower = block(world, 40, (200, 0), solid=True, name="tower")
    orc = block(world, 10, (0, 0), solid=True, collide="slide", flow_speed=60)
    assert world.find_path(orc, tower).tolist() == [[0, 0], [200, 0]]
    assert world.find_path(orc, (200, 0)) is None
    world.flow_field(tower, name="attack")
    orc.get(es.Crowd).flow = "attack"
    run(world)
    assert orc.transform.position == (175, 0)


def test_followers_walk_up_to_the_entities_that_shut_them_out():
    world = es.World()
    world.add_grid(TWO_DOORS[:3])
    door, field = block(world, 16, (72, 24), solid=True), world.flow_field((130, 24), name="hunt")
    orc = block(world, 8, (8, 8), collide="slide", flow="hunt")
    run(world, 200)
    assert field.path(orc) is None and orc.transform.position[0] == 60
    door.despawn()
    run(world, 200)
    assert orc.transform.position == (130, 24)


def test_paths_go_through_the_kinds_that_the_field_or_the_body_passes(tmp_path):
    world = es.World()
    world.add_grid(TWO_DOORS)
    block(world, 16, (72, 24), solid=True, solid_kind="door")
    assert takes_the_near_door(world.find_path((8, 24), (130, 24), passes="door"))
    assert not takes_the_near_door(world.find_path((8, 24), (130, 24), passes=["water"]))
    field = world.flow_field((130, 24), name="plain")
    world.flow_field((130, 24), passes=["door"], name="through")
    keys = {"shape": "rect", "size": 8, "position": (8, 24), "collide": "slide", "flow": "plain"}
    pair = world.spawn_many(None, 2, passes=[["door"], []], **keys)
    assert (field.distance(pair) == 122).tolist() == [True, False]
    assert (field.distance([pair[1], pair[0]]) == 122).tolist() == [False, True]
    run(world, 125)
    assert (pair.transform.position[:, 0] == 130).tolist() == [True, False]
    world.save(tmp_path / "save.esw")
    assert es.load_world(tmp_path / "save.esw").flow_fields["through"].distance((8, 24)) == 122


def test_a_partial_path_ends_at_the_nearest_point_that_can_be_reached():
    world = es.World()
    world.add_grid(["..###", "..#.#", "..###"])
    body = block(world, 10, (8, 8), collide="slide")
    assert world.find_path(body, (52, 24)) is None
    assert world.find_path(body, (52, 24), partial=True)[-1] == pytest.approx((27, 24))
    assert world.find_path(body, (30, 40), partial=True)[-1] == pytest.approx((27, 40))
    assert world.find_path(body, (20, 40), partial=True).tolist() == [[8, 8], [20, 40]]
    assert world.find_path((56, 24), (-900, 20), partial=True)[-1] == pytest.approx((48, 20), abs=0.05)


def write_map(folder, rows, shape="", orientation="orthogonal", height=16):
    Image.new("RGBA", (32, height), "red").save(folder / "t.png")
    cells = ",".join({"#": "1", "/": "2"}.get(each, "0") for row in rows for each in row)
    size, tile = f'width="{len(rows[0])}" height="{len(rows)}"', f'tilewidth="16" tileheight="{height}"'
    (folder / "m.tmx").write_text(
        f'<map version="1.10" orientation="{orientation}" {size} {tile}>'
        f'<tileset firstgid="1" name="t" {tile} tilecount="2" columns="2">'
        f'<image source="t.png" width="32" height="{height}"/>{shape}</tileset>'
        f'<layer id="1" name="g" {size}><data encoding="csv">{cells}</data></layer></map>',
        encoding="utf-8",
    )
    return folder / "m.tmx"


def test_the_open_part_of_a_tile_can_be_reached(tmp_path):
    slope = '<tile id="1"><objectgroup><object id="1" x="0" y="0"><polygon points="0,16 16,0 16,16"/>'
    world = es.World()
    world.add_map(
        write_map(tmp_path, ["....", "../#", "####"], slope + "</object></objectgroup></tile>"), solid="g"
    )
    field = world.flow_field((37, 22), name="hunt")
    bat = world.spawn(position=(60, 4), flow="hunt")
    for _ in range(60):
        world.step()
        assert not world.solid_at(bat)
    assert bat.transform.position == (37, 22) and field.distance((45, 29)) == np.inf


def test_a_path_winds_through_an_isometric_map_and_stays_on_it(tmp_path):
    rows = ["......", "#####.", "......", ".#####", "......"]
    world = es.World()
    tiles = world.add_map(write_map(tmp_path, rows, orientation="isometric", height=8), solid="g").layers["g"]
    start, goal = (40, 4), (48, 40)
    assert (tuple(tiles.cell_at(start)), tuple(tiles.cell_at(goal))) == ((0, 0), (5, 4))
    path = world.find_path(start, goal)
    points = np.linspace(path[:-1], path[1:], 99).reshape(-1, 2)
    cells = {tuple(each) for each in np.array(tiles.cell_at(points)).tolist()}
    assert not world.solid_at(points).any() and {(5, 1), (0, 3)} <= cells


def peak_of(call):
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def test_a_short_search_takes_little_memory_on_a_large_map():
    world, cells = es.World(), np.zeros((3000, 3000), bool)
    cells[500:505, 500:505], cells[502, 502] = True, False
    world.add_grid(cells)
    near, shut_in = (7900, 8040), (8040, 8040)
    world.find_path((8, 8), (24, 8))

    def search():
        assert len(world.find_path(near, (8200, 8040))) > 2
        assert world.find_path(near, shut_in) is None and world.find_path(shut_in, near) is None
        assert world.find_path(near, shut_in, partial=True)[-1] == pytest.approx((8000, 8040), abs=0.2)

    assert peak_of(search) < 2_000_000


def test_grids_far_apart_are_searched_apart():
    world, far = es.World(), 300_000
    for corner in (0, far):
        world.add_grid(["#####", "#...#", "#.###"], position=(corner, corner))
    field = world.flow_field((56, 24), name="home")
    orcs = world.spawn_many(None, 2, position=[(24, 40), (far + 56, far + 24)], collide="slide", flow="home")
    world.step()
    assert peak_of(lambda: run(world, 300)) < 2_000_000
    assert orcs.transform.position[0].tolist() == [56, 24] and orcs.transform.position[1].max() < far
    path = field.path((far + 56, far + 24))
    assert (
        path[-1].tolist() == [56, 24]
        and not world.solid_at(np.linspace(path[:-1], path[1:], 99).reshape(-1, 2)).any()
    )
    assert not any(world.raycast(*ends) for ends in pairwise(path))


def test_a_far_goal_does_not_draw_those_who_have_a_near_one():
    world = es.World()
    world.add_grid(np.zeros((9, 9)))
    field = world.flow_field([(8, 8), (9000, 136)])
    assert field.path((136, 136))[-1].tolist() == [8, 8] and field.path((8000, 0))[-1].tolist() == [9000, 136]


def test_answers_do_not_depend_on_what_was_asked_before():
    def make():
        world = es.World(seed=1)
        world.add_grid(np.random.default_rng(0).random((40, 40)) < 0.15)
        world.spawn_many(
            None, 30, shape="rect", size=21, position={"min": (0, 0), "max": (640, 640)}, solid=True
        )
        return world.flow_field([(100, 100), (500, 420), (300, 90)])

    points, one, other = np.random.default_rng(1).uniform(-200, 840, (400, 2)), make(), make()
    assert np.isfinite(one.distance(points)).mean() > 0.5
    for _ in range(2):
        assert [tuple(other.direction(each)) for each in points[::-1]][::-1] == list(
            map(tuple, one.direction(points).tolist())
        )
    assert (one.distance(points) == other.distance(points)).all()


def test_a_body_goes_round_a_maps_objects_and_stays_on_the_map(tmp_path):
    (tmp_path / "m.tmx").write_text(
        '<map version="1.10" orientation="orthogonal" width="12" height="12" tilewidth="16" tileheight="16">'
        '<objectgroup id="1" name="walls"><object id="1" x="90" y="0" width="5" height="150"/>'
        '<object id="2" x="110" y="60" width="50" height="40"><ellipse/></object></objectgroup></map>',
        encoding="utf-8",
    )
    world = es.World()
    world.add_map(tmp_path / "m.tmx", solid="walls")
    field = world.flow_field((135, 20), name="home")
    orc = block(world, 12, (50, 20), collide="slide", flow="home", flow_speed=120)
    assert field.path(orc)[:, 1].max() >= 156
    run(world, 250)
    assert orc.transform.position == (135, 20)
