import tracemalloc
from functools import partial

import esper
import numpy as np
import pytest

import ecs_sprites as es
from ecs_sprites.ecs.handles import NOBODY
from ecs_sprites.plugins.spatial import queries
from ecs_sprites.plugins.spatial.sides import points_of
from ecs_sprites.stage.sprite.geometry import Geometry
from tests.sprites import CLIP, ONCE, make_sprite, make_world

LAYOUTS = ("even", "lattice", "mixed", "outliers", "clusters", "thin", "turned", "heap")


def scatter(world, rng, layout, count):
    position, scale, rotation = rng.uniform(-150, 150, (count, 2)), np.ones((count, 2)), 0
    if layout == "lattice":  # many edges that just touch, and many ties
        position = rng.integers(-12, 12, (count, 2)) * 2.0
    elif layout == "mixed":
        scale = 0.1 * rng.random((count, 2)) ** -1.2
    elif layout == "outliers":
        position[::7] *= 10.0 ** rng.integers(1, 30, (len(position[::7]), 1))
    elif layout == "clusters":
        position = position / 20 + rng.integers(0, 3, (count, 2)) * 1e6
    elif layout == "thin":
        scale = np.where(rng.random((count, 1)) < 0.5, (50, 0.01), (0.01, 50))
    elif layout == "turned":
        rotation, scale = rng.uniform(0, 360, count), rng.uniform(-3, 3, (count, 2))
    elif layout == "heap":
        position = position / 400 + rng.integers(0, 3, (count, 2)) * 4.5
    position[3::50], position[4::90, 1], scale[5::60] = np.nan, np.inf, 0
    return world.spawn_many("s", count, position=position, scale=scale, rotation=rotation)


def edges(group):
    with np.errstate(invalid="ignore"):
        found = np.array(group._store.resource(Geometry).bounds(group._table, None), float)
    return np.where((found[0] < found[2]) & (found[1] < found[3]), found, np.nan)


def box_matrix(a, b):
    (left, top, right, bottom), other = edges(a)[:, :, None], edges(b)
    return (left < other[2]) & (other[0] < right) & (top < other[3]) & (other[1] < bottom)


def squared_distances(a, b):
    with np.errstate(invalid="ignore"):
        squared = ((a.transform.position[:, None].astype(float) - b.transform.position) ** 2).sum(axis=2)
    return np.where(np.isfinite(squared), squared, np.inf)


def assert_pairs(found, matrix):
    np.testing.assert_array_equal(found, np.nonzero(matrix))


@pytest.fixture(params=[(layout, seed) for layout in LAYOUTS for seed in range(3)], ids=str)
def scene(request):
    (layout, seed), world = request.param, make_world()
    rng = np.random.default_rng([seed, LAYOUTS.index(layout)])
    a = scatter(world, rng, layout, (4, 330, 600)[seed])
    return world, rng, a, scatter(world, rng, LAYOUTS[2] if seed == 1 else layout, 700)


def test_boxes_equal_brute_force(scene):
    world, rng, a, b = scene
    matrix, overlaps = box_matrix(a, b), partial(world.overlaps, exact=False)
    assert_pairs(overlaps(a, b), matrix)
    assert_pairs(overlaps(b, a), matrix.T)
    assert_pairs(overlaps(b), np.triu(box_matrix(b, b), 1))
    assert_pairs(overlaps(a[1], b), matrix[1:2])
    some, others = rng.random(len(a)) < 0.7, rng.random(len(b)) < 0.7
    assert_pairs(overlaps(a, b, where_a=some, where_b=others), matrix & some[:, None] & others)
    for j in np.argsort(squared_distances(a, b)[1])[:60]:
        assert_pairs(overlaps(a[1], b[j]), matrix[1:2, j : j + 1])


def test_a_pile_with_a_million_pairs():
    world = make_world()
    pile = world.spawn_many("s", 1600, position={"min": [0, 0], "max": [5, 5]})
    assert_pairs(world.overlaps(pile), np.triu(box_matrix(pile, pile), 1))


def test_a_volley_in_one_corner_of_a_crowd():
    world, rng = make_world(), np.random.default_rng(0)
    volley, crowd = (
        world.spawn_many("s", 20, position=rng.uniform(60, 99, (20, 2))),
        scatter(world, rng, "even", 5000),
    )
    assert box_matrix(volley, crowd).sum() > 20
    assert_pairs(world.overlaps(volley, crowd), box_matrix(volley, crowd))


def test_lists_are_numbered_end_to_end(scene):
    world, rng, a, b = scene
    lone = [world.spawn("s", position=place) for place in rng.uniform(-20, 20, (3, 2))]
    side = [lone[2], a, b[7], lone[0], lone[1], b[9]]
    members = [lone[2], *a, *side[2:]]
    copies = world.spawn_many("s", len(members))
    for name in ("position", "scale", "rotation"):
        getattr(copies.transform, name)[:] = [getattr(each.transform, name) for each in members]
    some, radii = rng.random(len(members)) < 0.7, rng.integers(0, 9, len(members))
    others = np.ones((len(members), len(b)), bool)
    others[-4, 7] = others[-1, 9] = False
    squared = np.where(others, squared_distances(copies, b), np.inf)
    assert_pairs(
        world.overlaps(side, b, where_a=some, exact=False), box_matrix(copies, b) & others & some[:, None]
    )
    np.testing.assert_array_equal(world.overlaps(side), world.overlaps(copies))
    assert_pairs(world.overlaps(b, side, radius_a=0, radius_b=radii), radii**2 > squared.T)
    assert_pairs(world.within(side, b, 9, where=some), (squared.T <= 81) & some)
    assert world.nearest(side, b).tolist() == in_order(squared.T, 1)[:, 0].tolist()
    assert not world.overlaps([], b) and not world.overlaps([lone[0], lone[0]])


def in_order(squared, k):
    order = squared.argsort(axis=1, kind="stable")[:, :k]
    found = np.where(np.take_along_axis(squared, order, axis=1) < np.inf, order, NOBODY)
    return np.pad(found, ((0, 0), (0, k - found.shape[1])), constant_values=NOBODY)


def test_the_k_nearest_equal_brute_force(scene):
    world, rng, a, b = scene
    squared, own = squared_distances(b, a), squared_distances(b, b) + np.diag([np.inf] * len(b))
    some = rng.random(len(b)) < 0.7
    np.testing.assert_array_equal(world.nearest(a, b, k=6), in_order(squared, 6))
    np.testing.assert_array_equal(
        world.nearest(b, b, k=20, radius=8, where=some),
        in_order(np.where(some & (own <= 64), own, np.inf), 20),
    )
    assert world.nearest(a, b[1], k=6).tolist() == [n for n in in_order(squared, 6)[1] if n >= 0]


def shared_area(one, other):
    """Of two convex polygons, by cutting the first along each edge of the second."""

    def cross(u, v):
        return u[0] * v[1] - u[1] * v[0]

    points, turn = list(one), np.sign(cross(other[1] - other[0], other[2] - other[0]))
    for start, end in zip(other, np.roll(other, -1, axis=0), strict=True):
        depths, kept = [turn * cross(end - start, point - start) for point in points], []
        for n, point in enumerate(points):
            if (depths[n] > 0) != (depths[n - 1] > 0):
                kept.append(point + (points[n - 1] - point) * depths[n] / (depths[n] - depths[n - 1]))
            kept += [point] * bool(depths[n] > 0)
        points = kept
    return abs(sum(cross(points[n - 1], point) for n, point in enumerate(points))) / 2


@pytest.mark.parametrize("seed", range(4))
def test_turned_boxes_equal_clipped_polygons(seed):
    world, rng = make_world(), np.random.default_rng(seed)
    scale = rng.uniform(-5, 5, (40, 2)) * (rng.random((40, 2)) < 0.95)
    shear = {"matrix": rng.uniform(-1, 1, (40, 2, 2))} if seed % 2 else {}
    place = {"min": (0, 0), "max": (40, 40)}
    ships = world.spawn_many("s", 40, position=place, scale=scale, rotation=rng.uniform(0, 360, 40), **shear)
    corners = ships.corners().astype(float)
    matrix = np.array([[shared_area(one, other) > 1e-9 for other in corners] for one in corners])
    assert_pairs(world.overlaps(ships), np.triu(matrix, 1))
    assert 10 < np.triu(matrix, 1).sum() < 0.85 * len(world.overlaps(ships, exact=False).a)
    assert [bool(world.overlaps(ships[0], each)) for each in ships][1:] == matrix[0, 1:].tolist()
    crates = world.spawn_many("s", 15, position=place)
    upright = np.array(
        [[shared_area(one, other) > 1e-9 for other in corners] for one in crates.corners().astype(float)]
    )
    some = rng.random(40) < 0.6
    assert_pairs(world.overlaps(crates, ships, where_b=some), upright & some)
    assert_pairs(world.overlaps(ships, list(crates)), upright.T)
    for n, crate in enumerate(crates):
        assert_pairs(world.overlaps(crate, list(ships)), upright[n : n + 1])

    balls, turns = world.spawn_many(None, 12, position=place), np.linspace(0, 2 * np.pi, 40, endpoint=False)
    found = np.zeros((12, 40), bool)
    found[world.overlaps(balls, ships, radius_a=3)] = True
    for radius, is_bound in (
        (2.999, np.less_equal),
        (3.02, np.greater_equal),
    ):  # polygons inside and round it
        rings = balls.transform.position[:, None] + radius * np.c_[np.cos(turns), np.sin(turns)]
        assert is_bound([[shared_area(ring, box) > 1e-9 for box in corners] for ring in rings], found).all()


def test_circles_equal_brute_force(scene):
    world, rng, a, b = scene
    radii = rng.integers(0, 7, len(a))
    assert_pairs(
        world.overlaps(a, b, radius_a=radii, radius_b=2), squared_distances(a, b) < (radii[:, None] + 2) ** 2
    )
    assert_pairs(world.overlaps(b, radius_a=3), np.triu(squared_distances(b, b) < 36, 1))
    (x, y), (left, top, right, bottom) = a.transform.position.T.astype(float)[:, :, None], edges(b)
    with np.errstate(invalid="ignore"):
        near = (x - np.clip(x, left, right)) ** 2 + (y - np.clip(y, top, bottom)) ** 2 < radii[:, None] ** 2
    matrix = near | ((left < x) & (x < right) & (top < y) & (y < bottom))
    assert_pairs(world.overlaps(a, b, radius_a=radii, exact=False), matrix)
    assert_pairs(world.overlaps(b, a, radius_b=radii, exact=False), matrix.T)


def test_within_equals_brute_force(scene):
    world, rng, a, b = scene
    squared, radii, some = squared_distances(a, b), rng.integers(0, 11, len(a)), rng.random(len(b)) < 0.7
    assert_pairs(world.within(b, a.transform.position, radii), squared <= radii[:, None] ** 2)
    assert_pairs(world.within(b, a, 10, where=some), (squared <= 100) & some)
    assert_pairs(world.within(b, b, 4), (squared_distances(b, b) <= 16) & ~np.eye(len(b), dtype=bool))
    assert_pairs([world.within(b, a[1].transform.position, 10, where=some)], (squared[1] <= 100) & some)


def test_nearest_equals_brute_force(scene):
    world, rng, a, b = scene
    some = rng.random(len(b)) < 0.7

    def best(squared, limit=1e300):
        return np.where(squared.min(axis=1) <= limit, squared.argmin(axis=1), NOBODY).tolist()

    squared, own = squared_distances(a, b), squared_distances(b, b) + np.diag([np.inf] * len(b))
    assert world.nearest(b, a.transform.position).tolist() == best(squared)
    assert world.nearest(b, a, radius=4, where=some).tolist() == best(np.where(some, squared, np.inf), 16)
    assert world.nearest(b, b).tolist() == best(own)
    assert world.nearest(b, b, where=some).tolist() == best(np.where(some, own, np.inf))
    assert (world.nearest(b, a[1].transform.position), world.nearest(b, b[1])) == (
        best(squared)[1],
        best(own)[1],
    )


@pytest.mark.parametrize(
    "layout",
    [
        "even",
        "giant",
        "outlier",
        "far heaps",
        "near miss",
        "crossed lines",
        "two spots",
        "ring",
        "ring's middle",
    ],
)
def test_the_work_follows_sprites_and_pairs(layout, monkeypatch):
    count, rng, world, results = 6000, np.random.default_rng(0), make_world(), []
    here, there = rng.uniform(0, 2000, (2, count, 2))
    scale, other_scale = np.ones((2, count, 2))
    if layout == "giant":
        scale[0] = other_scale[0] = 900
    elif layout == "outlier":
        here[0], there[1] = 1e12, -1e12
    elif layout == "far heaps":
        here, there = (
            here + rng.integers(0, 4, (count, 2)) * 1e7,
            there + rng.integers(0, 4, (count, 2)) * 1e7,
        )
    elif layout == "near miss":
        here, there = here / 1e4, there / 1e4 + (0, 4.3)
    elif layout == "crossed lines":
        here[:, 0], there[:, 1], scale, other_scale = -1001, 1000, (500, 0.01), (0.01, 500)
    elif layout == "two spots":  # circles there miss, though the squares round them overlap
        here[:], there[:] = 0, 4.5
    elif layout.startswith("ring"):
        turns = rng.uniform(0, 2 * np.pi, count)
        here, there = 300 * np.c_[np.cos(turns), np.sin(turns)], (there / 500 - 2) * (layout == "ring")
    a = world.spawn_many("s", count, position=here, scale=scale)
    b = world.spawn_many("s", count, position=there, scale=other_scale)
    for module, name in ((queries.kernel, "find_pairs"), (queries.boxtree, "nearest")):
        kernel = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *given, f=kernel: results.append(f(*given)) or results[-1])
    radius = 2 if layout == "near miss" else 3
    tracemalloc.start()
    pairs = len(world.overlaps(a, b).a) + len(world.overlaps(b, a, radius_a=radius, radius_b=radius).a)
    world.nearest(a, b)
    world.nearest(b, b, k=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(results) == 4 and max(work for _, work in results) <= 500 * count + 15 * pairs
    assert peak < 300 * count + 50 * pairs


def test_touching_is_not_overlapping_and_a_turned_box_counts_as_it_is_drawn():
    world = make_world()
    square, places = world.spawn("s"), [(4, 0), (3.99, 3.99), (4.7, 4.7), (4.9, 0), (4.7, 0), (0, 4)]
    others = world.spawn_many("s", 6, position=places, rotation=[0, 0, 45, 45, 45, 90])
    for options, hit in (({}, [1, 4]), ({"exact": False}, [1, 2, 4])):
        assert world.overlaps(square, others, **options).b.tolist() == hit
        assert [n for n, other in enumerate(others) if world.overlaps(square, other, **options)] == hit


def test_one_against_a_list_equals_the_general_way(scene):
    world, rng, a, b = scene
    lone = [world.spawn("s", position=place) for place in rng.uniform(-9, 9, (9, 2))]
    others = [*lone[1:], *list(b)[:150], lone[3], a[1]]
    lone[0].despawn()
    everyone, count = np.ones(len(others), bool), 0
    for one in (lone[3], a[1], b[8]):
        for options in ({}, {"exact": False}, {"radius_a": 9}, {"radius_b": 2.5}):
            found = world.overlaps(one, others, **options), world.overlaps(tuple(others), one, **options)
            np.testing.assert_array_equal(found[0], world.overlaps(one, others, where_b=everyone, **options))
            np.testing.assert_array_equal(found[1], world.overlaps(others, one, where_a=everyone, **options))
            count += len(found[0].a)
    assert count


@pytest.mark.parametrize("options", [{}, {"k": 2}, {"where": [1, 2]}])
def test_nobody_is_no_index(options):
    world = make_world()
    orcs, health = world.spawn_many("s", 3, position=[(0, 0), (5, 0), (300, 0)]), np.full(3, 10)
    found = world.nearest(orcs, [(4, 0), (150, 0)], radius=2, **options)
    assert found[found >= 0].tolist() == [1]
    for pick in (health.__getitem__, health.take):
        with pytest.raises(IndexError):
            pick(found)


def test_points_that_are_not_aligned_in_memory_never_reach_a_kernel():
    world = make_world()
    group = world.spawn_many("s", 2, position=[(0, 0), (9, 0)])
    points = np.frombuffer(bytearray(17), np.float32, 4, 1).reshape(2, 2)
    points[:] = [(8, 0), (1, 0)]
    assert not points.flags.aligned and points_of(group._store, points, "point")[0].flags.aligned
    assert world.within(group, points, 2).b.tolist() == world.nearest(group, points).tolist() == [1, 0]
    assert world.overlaps(group, radius_a=points[:, 0] + 1).b.tolist() == [1]


def test_an_entity_never_overlaps_itself_and_blocks_of_a_query_work():
    world = make_world()
    group = world.spawn_many("s", 3)
    lone = [world.spawn("s", position=(x, 0)) for x in (0, 50, 51, 90)]
    lone[0].despawn()
    assert world.overlaps(group[1], group).b.tolist() == [0, 2]
    assert np.array(world.overlaps(group, group)).tolist() == [[0, 0, 1], [1, 2, 2]]
    assert len(world.overlaps(group, group, radius_a=1).a) == 6
    assert not world.overlaps(lone[1], lone[1])
    _, (block,) = world.query(es.Entity)
    assert np.array(world.overlaps(block)).tolist() == [[0], [1]]
    assert world.nearest(block, lone[3]) == 1


def test_empty_groups_and_no_points():
    world = make_world()
    none, many = world.spawn_many("s", 0), world.spawn_many("s", 100)
    assert not (world.overlaps(none) or world.overlaps(none, many) or world.within(many, [], 5))
    assert world.nearest(none, (0, 0)) is None and world.nearest(none, many).tolist() == [NOBODY] * 100
    assert world.within(none, (0, 0), 5).tolist() == []
    assert len(world.within(many, [(1e9, 0)] * 500, np.inf).a) == 50_000


def test_the_same_pairs_after_unrelated_work():
    world, rng = make_world(), np.random.default_rng(0)
    a, b = (scatter(world, rng, "even", 500) for _ in range(2))
    first, before = world.overlaps(a, b), world.state_hash()
    assert first and world.state_hash() == before
    other = scatter(world, rng, "mixed", 900)
    world.overlaps(other, b)
    world.nearest(b, other)
    other.delete()
    np.testing.assert_array_equal(world.overlaps(a, b), first)


def test_an_interrupted_attack_loses_its_hit_box():
    world = make_world()
    actions = {"attack": ONCE, "hurt": {**CLIP, "frames": [4]}}
    world.add_sprite("hero", make_sprite(actions=actions, boxes={"hit": {"2": [4, 0, 6, 4]}}))
    hero, foes = world.spawn("hero"), world.spawn_many("s", 2, position=[(8, 0), (-8, 0)])
    assert not world.overlaps(hero, foes, box_a="hit")
    world.step(0.2)
    assert world.overlaps(hero, foes, box_a="hit").b.tolist() == [0]
    hero.sprite_ref.flip_x = True
    assert world.overlaps(foes, hero, box_b="hit").a.tolist() == [1]
    assert [bool(world.overlaps(hero, foe, box_a="hit")) for foe in foes] == [False, True]
    hero.animator.play("hurt")
    assert not world.overlaps(hero, foes, box_a="hit") and not world.overlaps(hero, foes[1], box_a="hit")


def test_mistakes_are_named(monkeypatch):
    world = make_world()
    group, ghost, gone = world.spawn_many("s", 2000), world.spawn(), world.spawn("s")
    gone.despawn()
    for call, message in [
        (lambda: world.overlaps("group"), "^a: expected an entity or group"),
        (lambda: world.overlaps(group, make_world().spawn("s")), "^b: .*of this world"),
        (lambda: world.overlaps(group[0], gone), "despawned"),
        (lambda: world.overlaps(group[0], ghost), "^b: .*give radius_b"),
        (lambda: world.overlaps(group, box_a="bdy"), "^box_a: .*did you mean body"),
        (lambda: world.overlaps(group, box_a="body", radius_a=1), "not both"),
        (lambda: world.overlaps(group, radius_b=1), "go with b"),
        (lambda: world.overlaps(group, radius_a=[1, 2]), "^radius_a: .*or 2000 of them"),
        (lambda: world.within(group, (1, 2, 3), 1), "^point: "),
        (lambda: world.within(group, (1, 2), np.nan), "^radius: "),
        (lambda: world.nearest(group, (1, 2), k=0), "^k: "),
        (lambda: world.nearest(group, group, k=10**9), "neighbours asked for"),
        (lambda: world.overlaps([group, (1, 2)]), "^a: expected an entity or group"),
        (lambda: world.overlaps(group, [group, ghost]), "^b: .*give radius_b"),
        (lambda: world.nearest(group, (1, 2), radius=-1), "^radius: "),
        (
            lambda: monkeypatch.setattr(es.limits, "entities", 9999) or world.overlaps(group),
            "overlapping pairs",
        ),
    ]:
        with pytest.raises(es.EcsSpritesError, match=message):
            call()


def test_what_esper_is_to_delete_is_not_found_and_looking_leaves_it_there():
    world = make_world()
    hero, gone, kept = (world.spawn("s", position=(x, 0)) for x in (0, 1, 2))
    with world.activate():
        esper.delete_entity(gone.id)
    before = world.state_hash()
    assert (
        world.overlaps(hero, [gone, kept]).b.tolist() == world.within([gone, kept], hero, 9).tolist() == [1]
    )
    assert world.nearest([gone, kept], hero) == 1 and not world.overlaps(gone, hero)
    assert world.pick((1, 0), among=[hero, gone]) == hero and world.state_hash() == before


def test_a_member_that_has_lost_its_sprite_has_no_box():
    world = make_world()
    bats, shot = world.spawn_many("s", 2, position=[(50, 0), (0, 0)]), world.spawn("s")
    assert world.overlaps(shot, bats)
    bats[1].remove(es.SpriteRef)
    assert not world.overlaps(shot, bats) and not world.overlaps(shot, list(bats))


def test_found_indices_are_true_when_there_are_any_and_otherwise_plain_arrays(tmp_path):
    world = make_world()
    orcs = world.spawn_many("s", 3, position=[(0, 0), (50, 0), (52, 0)])
    assert [bool(world.within(orcs, (x, 0), 5)) for x in (0, 25, 50)] == [True, False, True]
    assert world.within(orcs[0], orcs[1], 60) and world.nearest(orcs, (0, 0), k=1)
    found = world.within(orcs, (0, 0), 5)
    assert not (found > 0) and not found.sum() and not found.any() and repr(found) == "array([0])"
    world.after(0, "soon", target=orcs, where=found)
    assert not orcs.events("timer")
    world.step()
    assert orcs.events("timer") and orcs.events("timer").tolist() == [0]
    world.spawn(None, Note(found), name="note")
    world.restore(world.snapshot())
    world.save(tmp_path / "found.save")
    assert es.load_world(tmp_path / "found.save", [Note])["note"].get(Note).indices.tolist() == [0]


class Note:
    def __init__(self, indices):
        self.indices = indices
