"""Rays against solids and entities."""

import esper
import numpy as np
import pytest

import ecs_sprites as es
from ecs_sprites.ecs.handles import NOBODY
from tests.plugins.solids.test_shapes import RAMP, placed, polygon, random_tiles, shaped_world


def cross(u, v):
    return u[..., 0] * v[..., 1] - u[..., 1] * v[..., 0]


def slow_cast(polygons, starts, ends):
    """Against every edge of every convex polygon: the fractions, the normals, and which was hit."""
    when, normal, which = np.full(len(starts), np.inf), np.zeros_like(starts), np.full(len(starts), -1)
    way = ends - starts
    for number, corners in enumerate(polygons):
        edges = np.roll(corners, -1, axis=0) - corners
        sides = cross(edges, starts[:, None] - corners)
        inside = ((sides > 0).all(axis=1) | (sides < 0).all(axis=1)) & (when > 0)
        when[inside], normal[inside], which[inside] = 0, 0, number
        for corner, edge in zip(corners, edges, strict=True):
            with np.errstate(all="ignore"):
                time, along = (cross(corner - starts, each) / cross(way, edge) for each in (edge, way))
                outward = np.sign(cross(way, edge))[:, None] * (-edge[1], edge[0]) / np.hypot(*edge)
            first = (time >= 0) & (time <= 1) & (along >= 0) & (along <= 1) & (time < when)
            when[first], normal[first], which[first] = time[first], outward[first], number
    return when, normal, which


@pytest.mark.parametrize("seed", range(6))
def test_rays_equal_a_test_of_every_edge(tmp_path, seed):
    rng = np.random.default_rng(seed)
    outlines, grid = (
        [rng.integers(-4, 20, (3, 2)).tolist() for _ in range(3)],
        random_tiles(rng, (9, 9), 0.15, 3),
    )
    world, place = shaped_world(tmp_path, map(polygon, outlines), grid), {"min": (0, 0), "max": (144, 144)}
    crates = world.spawn_many("dot", 12, position=place, scale=rng.uniform(2, 12, (12, 2)), solid=True)
    ships = world.spawn_many(
        "dot", 40, position=place, scale=rng.uniform(-9, 9, (40, 2)), rotation=rng.uniform(0, 360, 40)
    )
    count, some = (20, 900)[seed % 2], rng.random(40) < 0.8
    starts = rng.uniform(-30, 170, (count, 2))
    ends = starts + rng.normal(size=(count, 2)) * rng.choice([0, 30, 100, 1e5], (count, 2))
    polygons = [
        *ships.corners()[some].astype(float),
        *crates.corners().astype(float),
        *placed(outlines, grid),
    ]
    when, normal, which = slow_cast(polygons, starts, ends)
    hit = world.raycast(starts, ends, ships, where=some)
    with np.errstate(invalid="ignore"):
        distance = np.where(when <= 1, when * np.hypot(*(ends - starts).T), np.inf)
    assert hit.distance == pytest.approx(distance, abs=0.01)
    assert hit.point == pytest.approx(starts + (ends - starts) * np.minimum(when, 1)[:, None], abs=0.01)
    assert hit.normal == pytest.approx(normal, abs=1e-4)
    members = [ships[n] for n in np.flatnonzero(some)] + list(crates)
    outside = (when > 0).nonzero()[0]  # one that starts in two things may name either
    expected = [members[n] if 0 <= n < len(members) else None for n in which[outside]]
    assert [hit.entity[n] for n in outside] == expected
    assert hit.index[outside].tolist() == [
        ships.index(each) if each in ships else NOBODY for each in expected
    ]
    assert 0.1 < (when <= 1).mean() < 0.95


def test_rays_against_circles_equal_a_march():
    rng, world = np.random.default_rng(0), es.World()
    balls, radii = world.spawn_many(None, 30, position=rng.uniform(0, 100, (30, 2))), rng.uniform(0, 6, 30)
    starts, ends = rng.uniform(0, 100, (2, 50, 2))
    hit, steps = world.raycast(starts, ends, balls, radius=radii), np.linspace(0, 1, 3000)
    for n in range(50):
        path = starts[n] + steps[:, None] * (ends[n] - starts[n])
        inside = np.linalg.norm(path[:, None] - balls.transform.position, axis=2) < radii
        step, ball = np.argwhere(inside)[0] if inside.any() else (-1, NOBODY)
        assert hit.point[n] == pytest.approx(path[step], abs=0.05) and hit.index[n] == ball
        if step > 0:
            assert hit.normal[n] * radii[ball] == pytest.approx(hit.point[n] - balls.transform.position[ball])


def test_one_ray_from_an_entity_passes_itself_and_runs_along_the_floor(tmp_path):
    world = shaped_world(tmp_path, [RAMP], [[0, 0, 0, 1], [1, 1, 1, 1]])
    hero, foe = (world.spawn("dot", position=(x, 16), scale=8, anchor="bottom") for x in (16, 36))
    assert not world.raycast(hero, foe) and not world.raycast(hero, (30, 0))
    hit = world.raycast(hero, (99, 16), among=[hero, foe])
    assert (hit.distance, hit.point, hit.normal, hit.index, hit.entity) == (16, (32, 16), (-1, 0), 1, foe)
    hit = world.raycast(hero, (99, 16))
    assert (hit.distance, hit.index, hit.entity) == (32, None, None)
    assert (world.raycast(hero, (16, 99)).distance, world.raycast(hero, (16, 99)).normal) == (0, (0, -1))
    assert world.raycast(hero, (99, 16), solids=False).distance == np.inf
    assert world.raycast([hero, foe], (99, 16)).distance.tolist() == [32, 12]
    foe.add(es.SolidBox)
    assert world.raycast(hero, (99, 16), among=[hero, foe]).index == 1


def test_no_ray_slips_through_a_seam_or_between_two_corners():
    world = es.World()
    world.add_grid([".#", "#.", "##"])
    assert world.raycast(
        [(8, 8), (24, 24), (16, 99), (-9, 32)], [(24, 24), (8, 8), (16, 40), (9, 32)]
    ).distance == pytest.approx([8 * 2**0.5, 8 * 2**0.5, 51, 9])


def test_platforms_stop_rays_from_above_if_asked(tmp_path):
    world = shaped_world(tmp_path, [RAMP], [[2]], one_way=True)
    world.add_grid([[1]], position=(20, 8), one_way=True)
    world.spawn("dot", position=(40, 8), scale=16, solid="one_way")
    above, below = ([(x, y) for x in (8, 28, 48)] for y in (-10, 50))
    assert not world.raycast(above, below) and not world.raycast(below, above, one_way=True)
    assert world.raycast(above, below, one_way=True).distance == pytest.approx([18] * 3)


def test_mistakes_are_named():
    world = es.World()
    assert world.raycast([], []).point.shape == (0, 2)
    for call, message in [
        (lambda: world.raycast((0, 0, 0), (1, 1)), "^starts: "),
        (lambda: world.raycast([(0, 0)] * 2, [(1, 1)] * 3), "^ends: expected one point or 2"),
        (lambda: world.raycast((0, 0), (1, 1), radius=3), "go with among"),
        (lambda: world.raycast((0, 0), (1, 1), world.spawn()), "^among: .*give radius"),
    ]:
        with pytest.raises(es.EcsSpritesError, match=message):
            call()


def test_a_ray_against_solids_carries_out_no_deferred_delete():
    world = es.World()
    pending_despawns = world.spawn()
    with world.activate():
        esper.delete_entity(pending_despawns.id)
    world.raycast((0, 0), (9, 9))
    assert len(world._store.link.pending_despawns()) == 1


@pytest.mark.parametrize("origin", [0, 0.1, 20_000.3])
@pytest.mark.parametrize("body", [(0, 0, 10, 20), (2, 2, 6, 15)])
def test_a_ray_to_an_entity_is_blocked_neither_by_it_nor_by_its_floor(origin, body):
    world = es.World()
    world.add_grid(["." * 20] * 5 + ["." * 16 + "#...", "#" * 20], position=(origin, origin))
    world.add_sprite("hero", es.load_sprite(np.full((20, 10, 4), 255, np.uint8), anchor="bottom", body=body))
    keys = {"acceleration": (0, 900), "collide": "slide", "solid": True}
    hero, guard, hidden = (
        world.spawn("hero", position=(origin + x, origin + 60), **keys) for x in (200, 20, 300)
    )
    bats = world.spawn_many(None, 2, position=np.add([(150, 20), (60, 90)], origin))
    world.step(1)
    guard.get(es.SolidBox).solid = False
    assert not world.raycast(bats, hero) and not world.raycast(guard, hero) and not world.raycast(hero, guard)
    assert world.raycast(hero, hidden) and world.raycast((origin + 200, origin + 150), hero)
    assert world.raycast(bats[0], hidden).cell == (16, 5)
    assert world.raycast(bats[0], hero, among=hero).entity == hero


def test_a_ray_names_the_cell_that_it_hit(tmp_path):
    world = shaped_world(tmp_path, [RAMP], [[0, 0, 0], [0, 2, 1]])
    room = world.add_grid(["...", "..#"], 8, position=(100, 0))
    world.spawn("dot", position=(200, 20), scale=8, solid=True)
    starts = [(0, 24), (40, 0), (40, 20), (120, -9), (190, 24), (0, -9)]
    hits = world.raycast(starts, [(99, 24), (40, 99), (40, 99), (120, 99), (300, 24), (9, -9)])
    assert hits.cell.tolist() == [[1, 1], [2, 1], [2, 1], [2, 1], [NOBODY] * 2, [NOBODY] * 2]
    with pytest.raises(IndexError):
        np.zeros(9)[hits.index]
    room[world.raycast((120, -9), (120, 99)).cell] = False
    assert not room.cells.any() and world.raycast((120, -9), (120, 99)).cell is None
