"""Changing tiles."""

import tracemalloc

import numpy as np
import pytest

import ecs_sprites as es
from tests.assets.tiled.helper import layer, picture, properties, sheet, tag, tmx


def two_layers(folder, grids, tall=False):
    """Tile 2 is one-way, and tile 3 stops nothing."""
    inner = tag("tile", properties(one_way=True), id=1) + tag("tile", properties(solid=False), id=2)
    tiles, _ = sheet(folder, inner, size=(4, 6 if tall else 4))
    layers = (layer(grid, name, encoding="zlib") for grid, name in zip(grids, "ab", strict=True))
    world = es.World((32, 24), background="transparent")
    return world, world.add_map(tmx(folder, tiles, *layers, cells=grids[0].shape[::-1]), solid=["a", "b"])


@pytest.mark.parametrize("seed", range(4))
def test_an_edited_map_equals_one_that_was_made_so(tmp_path, seed):
    rng = np.random.default_rng(seed)
    grids = rng.integers(0, 5, (2, 6, 8)) * (seed > 0)
    world, level = two_layers(tmp_path, grids, tall=seed == 3)
    middles, kept = np.indices((6, 8)).reshape(2, -1)[::-1].T * 4 + 2, (world.snapshot(), grids.copy())
    for _ in range(60):
        which, cells = rng.integers(2), rng.integers(0, (8, 6), (rng.integers(1, 9), 2))
        ids = rng.integers(0, 5, len(cells))
        level.layers["ab"[which]].set_tile(cells, ids)
        grids[which, cells[:, 1], cells[:, 0]] = ids
        if (luck := rng.random()) < 0.1:
            kept = world.snapshot(), grids.copy()
        elif luck < 0.2:
            world.restore(kept[0])
            grids = kept[1].copy()
        for one_way, stopping in ((False, (1, 4)), (True, (1, 2, 4))):
            solid = np.isin(grids, stopping).any(axis=0)
            assert (level.solid_cells(one_way=one_way) == solid).all()
            assert (world.solid_at(middles, one_way=one_way) == solid.ravel()).all()
        assert world.entity_count == np.count_nonzero(grids)
    assert (picture(world) == picture(two_layers(tmp_path, grids, tall=seed == 3)[0])).all()


def test_a_change_and_a_step_make_no_array_of_the_map_s_size(tmp_path):
    world, level = two_layers(tmp_path, np.ones((2, 500, 500), int))
    world.spawn(position=(9, -9), velocity=(0, 900), collide="slide")
    for column in range(8):
        if column == 3:
            tracemalloc.start()
        level.layers["a"].set_tile((column, 7), (0, 4)[column % 2])
        world.step()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 500 * 500 / 4
