"""Solid cells from arrays."""

import numpy as np
import pytest

import ecs_sprites as es
from ecs_sprites.plugins.solids.solids import Solids
from tests.plugins.solids.test_solids import add_map, assert_moves_as_the_model
from tests.sprites import make_sprite


def test_a_grid_stops_bodies_as_a_map_of_the_same_cells_does(tmp_path):
    rng, ends = np.random.default_rng(0), []
    cells = rng.random((12, 14)) < 0.2
    for use_map in (False, True):
        world = es.World(seed=1)
        world.add_sprite("box", make_sprite(1, (5, 7)))
        if use_map:
            add_map(world, tmp_path, cells.astype(int), (12, 9), position=(3, -5))
        else:
            world.add_grid(cells.T.copy().T, (12, 9), position=(3, -5))
        places = np.random.default_rng(1).uniform(0, 150, (2, 300, 2))
        group = world.spawn_many("box", 300, position=places[0], velocity=places[1] - 75, collide="bounce")
        for _ in range(40):
            world.step()
        assert (group.motion.velocity != np.float32(places[1] - 75)).any(axis=1).mean() > 0.2
        ends.append(group.transform.position.tolist())
    assert ends[0] == ends[1]


def test_a_changed_cell_counts_at_once_and_gives_a_new_version():
    world = es.World()
    grid, point, solids = (
        world.add_grid(["..#."]),
        world.spawn(position=(1, 8)),
        world._store.resource(Solids),
    )
    assert world.move(point, (100, 0)).right
    before = solids.grids[0].version
    grid[0, 2] = True
    assert solids.grids[0].version == before
    grid[0, 2:] = (False, True)
    assert solids.grids[0].version != before
    assert world.move(point, (100, 0)).right and round(point.transform.position.x) == 48
    assert grid.cells.tolist() == [[False, False, False, True]] and grid[0, 3] is True
    grid.cells = ["...."]
    assert not world.move(point, (100, 0)).right


def test_a_removed_grid_stays_removed_when_its_name_is_taken_again():
    world = es.World()
    old = world.add_grid([[True]])
    old.remove()
    new = world.add_grid([[True]], one_way=True)
    old.remove()
    assert dict(world.grids) == {"grid": new} and new != old
    assert (world.solid_at((1, 1)), world.solid_at((1, 1), one_way=True)) == (False, True)
    with pytest.raises(es.DeadEntityError):
        old[0, 0]


def test_grids_are_in_scenes_snapshots_hashes_and_saves(tmp_path):
    (tmp_path / "s.toml").write_text(
        '[[grids]]\nname = "maze"\ncells = ["#.", [0, true]]\ncell_size = [8, 4]\nposition = [10, 0]\n'
    )
    world = es.load_scene(tmp_path / "s.toml")
    grid, before, state = world.grids["maze"], world.state_hash(), world.snapshot()
    assert (grid.bounds, grid.cell_size) == ((10, 0, 16, 8), (8, 4))
    world.save(tmp_path / "w.esw")
    grid[0, 0] = False
    assert world.state_hash() != before
    world.restore(state)
    for each in (world, es.load_world(tmp_path / "w.esw")):
        assert each.state_hash() == before
        assert each.solid_at([(11, 1), (19, 1), (19, 5)]).tolist() == [True, False, True]
    assert grid[0, 0]


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        ([True, False], {}, "rows and columns"),
        ([], {}, "rows and columns"),
        (["#.", "#"], {}, "1 cells, and the first row has 2"),
        (["#x."], {}, "got 'x'"),
        ("##", {}, "expected booleans"),
        ([[1]], {"cell_size": 0}, "cell_size"),
        ([[1]], {"position": (np.nan, 0)}, "position"),
        ([[1]], {"postion": (0, 0)}, "did you mean position"),
        ([[1]], {"name": "grid"}, "already"),
    ],
)
def test_mistakes_are_named(cells, options, message):
    world = es.World()
    world.add_grid([[1]])
    with pytest.raises(es.EcsSpritesError, match=message):
        world.add_grid(cells, **options)
    assert len(world.grids) == 1


@pytest.mark.parametrize("seed", range(3))
def test_moves_among_many_small_grids_and_a_far_one_equal_an_exact_model(world, seed):
    rng, cells = np.random.default_rng(seed), []
    for _ in range(25):
        at, side = rng.integers(-30, 120, 2).tolist(), rng.integers(2, 16, 2).tolist()
        world.add_grid([".#"], side, position=(at[0] - side[0], at[1]))
        cells.append((at, side, False))
    world.add_grid(["#"], position=(9e8, 0))
    assert_moves_as_the_model(world, rng, cells)


def test_a_cell_and_its_size_have_a_pair_s_arithmetic():
    world = es.World()
    grid = world.add_grid(["..#", "...", "..."], (8, 4))
    cell = world.raycast((0, 2), (99, 2)).cell
    assert grid.cell_size * 2 == (16, 8) and (cell.column, cell.row) == (2, 0)
    grid[cell + (0, 1)] = True  # noqa: RUF005
    assert grid.cells[:, 2].tolist() == [True, True, False]
