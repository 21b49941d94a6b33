"""The edges of a grid of solids, for the overlay of boxes."""

from collections.abc import Sequence

import numpy as np

from ecs_sprites.ecs import Store
from ecs_sprites.plugins.solids.grids import ONE_WAY, SOLID, CellGrid
from ecs_sprites.plugins.solids.solids import Solids

_SIDES = {(0, -1): (0, 0, 1, 0), (1, 0): (1, 0, 1, 1), (0, 1): (1, 1, 0, 1), (-1, 0): (0, 1, 0, 0)}
"""By the step to the neighbour beyond it, each side of a cell, clockwise."""


def solid_edges(store: Store, tables: object, seen: Sequence[float]) -> np.ndarray:
    """Two points in world pixels for each edge that can stop a body, of the cells in or just round `seen`."""
    return np.concatenate([np.empty((0, 4)), *(_edges(grid, seen) for grid in store.resource(Solids).grids)])


def _edges(grid: CellGrid, seen: Sequence[float]) -> np.ndarray:
    origin, size = np.array(grid.origin), np.array(grid.size)
    corners = (np.reshape(seen, (2, 2)) - origin) // size + ((-1,), (2,))
    (left, top), (right, bottom) = np.clip(corners, 0, grid.kinds.shape[::-1]).astype(np.intp)
    kinds = grid.kinds[top:bottom, left:right]
    outlines = np.zeros_like(kinds) if grid.outlines is None else grid.outlines[top:bottom, left:right]
    is_whole = np.pad((kinds == SOLID) & (outlines == 0), 1)
    edges, first = [], origin + np.multiply((left, top), size)
    for (x, y), side in _SIDES.items():
        is_open = is_whole[1:-1, 1:-1] & ~is_whole[1 + y :, 1 + x :][: kinds.shape[0], : kinds.shape[1]]
        cells = np.argwhere(is_open | ((kinds == ONE_WAY) & (outlines == 0) & (y < 0)))[:, ::-1]
        edges.append(np.tile(first + cells * size, 2) + side * np.tile(size, 2))
    if grid.shapes is not None:
        cells = np.argwhere((outlines > 0) & (kinds > 0))
        edges.append(grid.shapes.at(outlines[tuple(cells.T)], first + cells[:, ::-1] * size)[1][:, :4])
    return np.concatenate(edges)
