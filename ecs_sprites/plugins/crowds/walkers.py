"""Points and entities as the boxes that need paths."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from ecs_sprites.ecs import Handle, Store, Table, rows_of
from ecs_sprites.plugins.solids import Body, SolidBox, unpacked
from ecs_sprites.plugins.spatial import Side
from ecs_sprites.spec import as_points
from ecs_sprites.stage.sprite import Geometry
from ecs_sprites.stage.transform import Transform, check_target

NO_UIDS = np.empty(0, np.int64)
_NO_BOXES = np.empty((0, 4), np.float32)
Kinds = tuple[str, ...]


class Walkers(NamedTuple):
    """A `Body` is its box, and anything else is a point."""

    low: np.ndarray
    """Shape (n, 2): the top left corners."""
    high: np.ndarray
    solid: np.ndarray = NO_UIDS
    """The uids of those that are solid, which are not in their own way."""
    passes: Kinds | np.ndarray = ()
    """The kinds of solid that they all go through, or an array of those of each."""
    is_one: bool = False

    @classmethod
    def in_table(cls, store: Store, table: Table, rows: np.ndarray | None, is_one: bool = False) -> Self:
        """Some rows of a compacted table, or all."""
        solid = NO_UIDS
        if SolidBox in table.components:
            solid = table.uids[slice(table.count) if rows is None else rows]
        if Body not in table.components:
            points = table.read(Transform.position, rows)
            return cls(points, points, solid, (), is_one)
        edges = store.resource(Geometry).bounds(table, rows)
        passes = () if table.untouched(Body.passes) else table.derive("passes", (Body.passes,), _read_passes)
        if rows is not None and isinstance(passes, np.ndarray):
            passes = passes[rows]
        return cls(edges[:2].T, edges[2:].T, solid, passes, is_one)

    @classmethod
    def of(cls, store: Store, given: object, key: str) -> Self:
        """A point, an array of them, an entity, a group, or a list of entities and groups."""
        if isinstance(given, Handle):
            table, row = check_target(store, given, key)
            table, rows = (table, None) if row is None else rows_of(given)
            return cls.in_table(store, table, rows, row is not None)
        if not (isinstance(given, list | tuple) and given and isinstance(given[0], Handle)):
            points = as_points(given, key)
            rows = points.reshape(-1, 2)
            return cls(rows, rows, is_one=points.ndim == 1)
        side = Side(store, given, key)
        parts = [cls.in_table(store, *part) for part in side.parts]
        edges = side.in_order([_NO_BOXES, *(np.c_[each.low, each.high] for each in parts)])
        passes: Kinds | np.ndarray = ()
        if any(len(each.passes) for each in parts):
            passes = side.in_order([_spread(each.passes, len(each.low)) for each in parts])
        return cls(edges[:, :2], edges[:, 2:], np.concatenate([each.solid for each in parts]), passes)

    def middles(self) -> np.ndarray:
        """Shape (n, 2)."""
        if self.low is self.high:
            return self.low
        with np.errstate(invalid="ignore"):
            return (self.low.astype(float) + self.high) / 2

    def alike(self) -> Iterator[tuple[Kinds, slice | np.ndarray, np.ndarray, np.ndarray]]:
        """For each set that passes the same kinds of solid: those, its rows, and its float32 corners."""
        low, high = self.low, self.high
        if low.dtype != np.float32:
            with np.errstate(over="ignore"):
                low, high = low.astype(np.float32), high.astype(np.float32)
        if isinstance(self.passes, tuple):
            yield self.passes, slice(None), low, high
            return
        for kinds in dict.fromkeys(self.passes.tolist()):
            rows = np.flatnonzero(self.passes == _spread(kinds, 1))
            yield kinds, rows, low[rows], high[rows]


def _read_passes(table: Table) -> Kinds | np.ndarray:
    column = np.ascontiguousarray(table.read(Body.passes))
    rows, places = np.unique(column.view(f"V{column.shape[1]}")[:, 0], return_inverse=True)
    each = np.fromiter(map(unpacked, rows), object)[places]
    return each if len(rows) > 1 else each[0] if len(each) else ()


def _spread(passes: Kinds | np.ndarray, count: int) -> np.ndarray:
    return np.fromiter([passes], object).repeat(count) if isinstance(passes, tuple) else passes
