"""Shapes that lie on no upright grid."""

import numpy as np
import pytest

import ecs_sprites as es
from ecs_sprites.plugins.solids import SOLID, ArrayGrids
from ecs_sprites.plugins.solids.shapes import ShapeGrid
from tests.plugins.solids.test_rays import cross, slow_cast
from tests.plugins.solids.test_solids import assert_moves_as_the_model
from tests.sprites import make_sprite


def world_of(polygons, **options):
    loops = [np.array(each, float) for each in polygons]
    loops = [each if cross(each, np.roll(each, -1, 0)).sum() > 0 else each[::-1] for each in loops]
    segments = np.concatenate([np.c_[each, np.roll(each, -1, 0), np.ones(len(each))] for each in loops])
    world = es.World()
    world.add_sprite("dot", make_sprite(1, (1, 1), anchor="top-left"))
    starts = np.cumsum([0, *map(len, loops)])
    grid = world._store.resource(ArrayGrids).named["shapes"] = ShapeGrid(starts, segments, **options)
    grid.number, grid.kind = 0, SOLID  # to pass for one of those
    return world


@pytest.mark.parametrize("seed", range(4))
def test_points_and_rays_equal_a_test_of_every_edge(seed):
    rng = np.random.default_rng(seed)
    triangles = rng.uniform(0, 300, (25, 1, 2)) + rng.normal(size=(25, 3, 2)) * rng.choice(
        [3, 60], (25, 1, 1)
    )
    triangles[0] += 1e5 * (seed % 2)
    world, (starts, ends) = world_of(triangles), rng.uniform(-50, 350, (2, 2000, 2))
    when, normal, _ = slow_cast(triangles, starts, ends)
    assert (world.solid_at(starts) == (when == 0)).all() and 0.02 < (when == 0).mean() < 0.9
    hit = world.raycast(starts, ends)
    assert hit.point == pytest.approx(starts + (ends - starts) * np.minimum(when, 1)[:, None], abs=0.01)
    assert hit.normal == pytest.approx(normal, abs=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_moves_equal_an_exact_model(seed):
    rng = np.random.default_rng(seed)
    low, size = rng.integers(-30, 120, (20, 2)), rng.integers(1, 30, (20, 2))
    world = world_of(low[:, None] + size[:, None] * [(0, 0), (1, 0), (1, 1), (0, 1)])
    assert_moves_as_the_model(
        world, rng, [(a, b, False) for a, b in zip(low.tolist(), size.tolist(), strict=True)]
    )


def test_a_ray_names_the_cell_and_the_entity_of_a_shape():
    diamonds = [np.add([(0, 8), (16, 0), (32, 8), (16, 16)], (16 * n, 8 * n)) for n in range(3)]
    world = world_of(diamonds, cells=[(0, 5), (1, 5), (2, 5)], uids=[2, 1, 0])
    owners = [world.spawn() for _ in range(3)]
    hits = world.raycast([(20, -50), (36, -50), (48, 24)], [(20, 50), (36, 50), (48, 99)])
    assert hits.cell.tolist() == [[0, 5], [1, 5], [2, 5]] and hits.entity == owners[::-1]
