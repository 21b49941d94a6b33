import heapq
import itertools
import math

import numpy as np
import pytest

import ecs_sprites as es
from tests.sprites import make_sprite, make_world

ORIGIN = (-40, 8)


def model(cells, goals, size=(16, 16), costs=None, span=1):
    """Dijkstra over the places where a block of `span` cells fits, by its top left cell."""
    rows, columns = cells.shape

    def fits(row, column):
        is_within = 0 <= row <= rows - span and 0 <= column <= columns - span
        return is_within and not cells[row : row + span, column : column + span].any()

    found, heap = {}, [(0, goal) for goal in goals]
    while heap:
        distance, (row, column) = heapq.heappop(heap)
        if (row, column) not in found:
            found[row, column] = distance
            for down, across in itertools.product((-1, 0, 1), repeat=2):
                there = (row + down, column + across)
                if fits(*there) and fits(row + down, column) and fits(row, column + across):
                    cost = 1 if costs is None else (costs[row, column] + costs[there]) / 2
                    heapq.heappush(
                        heap, (distance + cost * math.hypot(across * size[0], down * size[1]), there)
                    )
    places = [place for place in np.ndindex(cells.shape) if fits(*place)]
    return {place: found.get(place, math.inf) for place in places}


def middles(places, size=(16, 16), span=1):
    return (np.array(list(places))[:, ::-1] + span / 2) * size


@pytest.mark.parametrize("seed", range(30))
def test_distances_match_dijkstra(seed):
    rng, world = np.random.default_rng(seed), es.World()
    cells, size = rng.random((11, 14)) < (0.15, 0.35)[seed % 2], [(16, 16), (10, 24)][seed % 5 == 0]
    costs = rng.choice([[1, 1, 1, 5], [0.25, 1, 1, 9000]][seed % 4 == 0], cells.shape) if seed % 3 else None
    goals = [tuple(each) for each in rng.choice(np.argwhere(~cells), 1 + seed % 4)]
    world.add_grid(cells, size, position=ORIGIN)
    expected = model(cells, goals, size, costs)
    field = world.flow_field(middles(goals, size) + ORIGIN, costs=costs)
    points, lengths = middles(expected, size) + ORIGIN, np.array(list(expected.values()))
    found = field.distance(points)
    # Open ground is crossed in a straight line, which is a little shorter than steps in eight directions.
    assert (found <= lengths + 1e-6).all() and (
        found >= lengths * (0.92 if size[0] == size[1] else 0.82)
    ).all()
    assert np.hypot(*field.direction(points).T) == pytest.approx(1.0 * ((lengths > 0) & (lengths < math.inf)))
    assert np.isinf(field.distance(middles(np.argwhere(cells), size) + ORIGIN)).all()


@pytest.mark.parametrize("seed", range(24))
def test_every_body_with_a_way_arrives_and_none_enters_a_wall(seed):
    rng, world = np.random.default_rng(seed), es.World()
    side, span = [(4, 1), (15, 1), (16, 1), (20, 2), (31, 2), (40, 3)][seed % 6]
    cells = np.pad(rng.random((14, 16)) < (0.3, 0.07, 0.025)[span - 1], 1, constant_values=True)
    places = list(model(cells, [], span=span))
    goals = [places[n] for n in rng.choice(len(places), 1 + seed % 2)]
    costs = rng.choice([1, 1, 7], cells.shape) if seed % 5 == 0 else None
    world.add_grid(cells)
    world.add_sprite("s", make_sprite(1, (side, side), anchor="top-left" if seed % 4 == 0 else "center"))
    world.flow_field(middles(goals, span=span), costs=costs, clearance=side / 2, name="home")
    starts = middles(places, span=span) + rng.uniform(-0.5, 0.5, (len(places), 2)) * (16 * span - side)
    corner = side / 2 if seed % 4 == 0 else 0
    bodies = world.spawn_many(
        "s", len(places), position=starts - corner, collide="slide", flow="home", flow_speed=120
    )
    has_way = np.isfinite(list(model(cells, goals, span=span).values()))
    for step in range(700):
        world.step()
        if step % 10 == 0:
            spots = np.array(list(itertools.product(np.linspace(0.01, side - 0.01, 4), repeat=2)))
            assert not world.solid_at((bodies.box()[:, None, :2] + spots).reshape(-1, 2)).any()
    ends = bodies.transform.position + corner
    left = np.linalg.norm(ends[:, None] - middles(goals, span=span), axis=-1).min(axis=1)
    assert (left[has_way] < 0.01).all() and ends[~has_way] == pytest.approx(starts[~has_way], abs=1e-3)


@pytest.mark.parametrize("seed", range(12))
def test_a_path_is_clear_and_about_the_shortest(seed):
    rng, world = np.random.default_rng(seed), es.World()
    cells = rng.random((12, 12)) < 0.3
    world.add_grid(cells)
    goal = tuple(rng.choice(np.argwhere(~cells)))
    expected, end = model(cells, [goal]), middles([goal])[0] + rng.uniform(-7, 7, 2)
    for start, length in zip(middles(expected), expected.values(), strict=True):
        start += rng.uniform(-7, 7, 2)
        path = world.find_path(start, end)
        assert (path is None) == (length == math.inf)
        if path is not None:
            assert (path[0] == start).all() and (path[-1] == end).all()
            assert not world.solid_at(np.linspace(path[:-1], path[1:], 99).reshape(-1, 2)).any()
            assert np.hypot(*np.diff(path, axis=0).T).sum() <= length + 20


def test_a_field_keeps_up_with_its_goal_and_with_cells():
    world = make_world()
    grid, hero = world.add_grid([".#.", ".#.", ".#."]), world.spawn(position=(40, 8))
    field = world.flow_field(hero)
    assert (field.distance((8, 8)), field.direction((8, 8)), field.path((8, 8))) == (math.inf, (0, 0), None)
    grid[0, 1] = False
    assert (field.distance((8, 8)), field.direction((8, 8))) == (32, (1, 0))
    hero.transform.position = (8, 41)
    assert (field.distance((8, 8)), field.direction((8, 8))) == (33, (0, 1))
    grid.remove()
    assert field.path((48, 11)).tolist() == [[48, 11], [8, 41]] and field.distance((48, 11)) == 50


def test_no_way_leads_between_cells_that_meet_at_a_corner():
    world = es.World()
    world.add_grid([".#", "#."])
    assert world.find_path((8, 8), (24, 24)) is None


def walk(world, field, start):
    walker = world.spawn(position=start, collide="slide")
    for _ in range(900):
        walker.motion.velocity = field.direction(walker) * 30
        world.step()
    return walker.transform.position


def test_ways_from_and_to_the_outside_go_round_the_cells():
    world = es.World()
    world.add_grid(["####", "#...", "####"])
    assert walk(world, world.flow_field((24, 24)), (-150, 20)) == pytest.approx((24, 24), abs=1)
    assert walk(world, world.flow_field((-150, 20)), (24, 24)) == pytest.approx((-150, 20), abs=1)
    assert world.flow_field((-90, 300)).distance((-90, -100)) == 400


def test_grids_of_other_sizes_and_places_all_count():
    world = es.World()
    world.add_grid(np.zeros((8, 8)), 16)
    world.add_grid(["#", "#", "#"], 30, position=(37, -2))
    world.add_grid(["#"], 200, one_way=True)
    assert walk(world, world.flow_field((110, 8)), (35, 8)) == pytest.approx((110, 8), abs=1)


@pytest.mark.parametrize("clearance", [12, 20])
def test_clearance_reaches_a_goal_beside_a_wall_but_not_through_it(clearance):
    world = es.World()
    world.add_grid(["#" * 11, *["#....#....#"] * 4, "#" * 11])
    field = world.flow_field((79, 18), clearance=clearance)
    assert walk(world, field, (17, 78)) == pytest.approx((79, 18), abs=1)
    assert field.distance((97, 18)) == math.inf


SCENE = """
grids = [{ cells = [".#.", ".#.", "..."] }]
flow_fields.hunt = { goal = ["hero", [900, 900]], costs = [[1, 1, 1], [1, 1, 1], [2, 1, 1]] }
entities = [
    { name = "orcs", count = 3, position = [8, 8], flow = "hunt", separation = 1, collide = "slide" },
    { name = "hero", position = [40, 8] },
]
"""


def test_a_scene_needs_no_code_and_survives_saving(tmp_path):
    (tmp_path / "scene.toml").write_text(SCENE.replace(", [900, 900]", ""), encoding="utf-8")
    world = es.load_scene(tmp_path / "scene.toml")
    world.step(0.1)
    world.save(tmp_path / "save.esw")
    twin = es.load_world(tmp_path / "save.esw")
    for each in (world, twin) * 200:
        each.step()
    assert (
        world.state_hash() == twin.state_hash() and twin["orcs"].get(es.Crowd).flow.tolist() == ["hunt"] * 3
    )
    assert np.abs(twin["orcs"].transform.position - (40, 8)).max() < 3
    twin["hero"].despawn()
    twin.step()
    assert not twin["orcs"].motion.velocity.any()


def test_a_save_loads_into_a_game_that_has_gained_a_field(tmp_path):
    old, new = es.World(), es.World()
    new.flow_field((0, 99), name="added")
    for world in (old, new):
        world.flow_field((99, 0), name="home")
        world.spawn(name="orc", flow="home")
    old.save(tmp_path / "save.esw")
    new.load(tmp_path / "save.esw")
    late = new.spawn(flow="added")
    new.step(1)
    assert (new["orc"].transform.position, late.transform.position) == ((60, 0), (0, 60))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('["hero"', '["hro"', "unknown entity 'hro'; did you mean hero"),
        ('flow = "hunt"', 'flow = "hnt"', "did you mean hunt"),
        (", [2, 1, 1]", "", r"shape \(3, 3\), got \(2, 3\)"),
        ("[2, 1, 1]", "[0, 1, 1]", "expected costs from"),
    ],
)
def test_mistakes_in_a_scene(tmp_path, old, new, message):
    (tmp_path / "scene.toml").write_text(SCENE.replace(old, new), encoding="utf-8")
    with pytest.raises(es.SceneError, match=message) as caught:
        es.load_scene(tmp_path / "scene.toml")
    assert str(caught.value).count("scene.toml") == 1


def test_mistakes_in_calls():
    world = es.World()
    for error, message, call in (
        (es.InvalidValueError, "add one", lambda: world.flow_field((0, 0), costs=[[1]])),
        (es.InvalidValueError, "clearance", lambda: world.flow_field((0, 0), clearance=-1)),
        (es.InvalidValueError, "x and y", lambda: world.flow_field((1, 2, 3))),
        (es.UnknownNameError, "nobody", lambda: world.flow_field("nobody")),
        (es.UsageError, "needs a name", lambda: world.flow_field(world.spawn(), name="f")),
        (es.InvalidValueError, "one point", lambda: world.find_path([(0, 0), (1, 1)], (2, 2))),
        (es.UnknownNameError, "unknown flow field", lambda: world.spawn(flow="f")),
        (
            es.LimitError,
            "256 pixels",
            lambda: world.add_grid(["."]) and world.flow_field((0, 0), clearance=257),
        ),
    ):
        with pytest.raises(error, match=message):
            call()
