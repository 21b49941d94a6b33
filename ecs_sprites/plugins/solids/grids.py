"""Grids of solid cells, and those that are made from arrays."""

from __future__ import annotations

import itertools
import reprlib
from collections.abc import Mapping, Sequence
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

import numpy as np

from ecs_sprites.ecs import Builder, Entry, Pair, Resource, Store, read_only
from ecs_sprites.errors import DeadEntityError, InvalidValueError, SaveError, UsageError
from ecs_sprites.limiting import limits
from ecs_sprites.plugins.solids.kinds import KIND_DOC, checked_kind
from ecs_sprites.spec import Array, Either, Flag, Keys, ListOf, Number, String, as_array

EMPTY, ONE_WAY, SOLID = range(3)
_versions = itertools.count()
_identity = attrgetter("_grids", "_name", "_number")
_SIDE = Number(2**-4, 2**20)
_PLACE = ListOf(Number(-1e9, 1e9), 2, doc="Where its top left corner goes, in world pixels.")
_OPTIONS = {
    "cell_size": Either((_SIDE, ListOf(_SIDE, 2)), doc="Pixels, or a width and a height; 16 by default."),
    "position": _PLACE,
    "name": String(doc="Its key in world.grids."),
    "one_way": Flag(doc="Its cells only stop bodies that are falling."),
    "solid_kind": String(doc=KIND_DOC),
}
_ROWS = ListOf(
    Either((String(), ListOf(Either((Flag(), Number(0, 1, whole=True)))))),
    doc='Rows from the top: of booleans, or strings with "#" for a solid cell and "." for a free one.',
)
GRID_SPEC = Keys({"cells": _ROWS, **_OPTIONS}, required=("cells",), doc="A grid of solid cells.")
_COUNT = Number(0, 2**62, whole=True)
_SAVED = {"name": String(), "number": _COUNT, "origin": _PLACE, "size": ListOf(_SIDE, 2), "one_way": Flag()}
_GRID_STATE = Keys(
    {**_SAVED, "cells": Array("bool", (None, None)), "solid_kind": String()}, (*_SAVED, "cells")
)
_STATE = Keys({"removed": _COUNT, "grids": ListOf(_GRID_STATE)}, ("removed", "grids"))


class Cell(Pair):
    """A column and a row, as a map's calls take them. A grid takes it as an index too, also after a sum."""

    column, row = property(itemgetter(0)), property(itemgetter(1))

    def _like(self, numbers: Any) -> Cell:
        return Cell(numbers)


class CellShapes(NamedTuple):
    """Outlines that cells can have in place of being whole."""

    starts: np.ndarray
    """Where each one's run of segments begins."""
    segments: np.ndarray
    """Shape (n, 5): two points from the cell's corner, and 1 if they are part of a clockwise loop."""
    margin: float
    """The most pixels by which any reaches out of its cell."""
    owners: np.ndarray | None = None
    """The int64 uid of the entity that each segment belongs to, if they do."""

    def at(self, numbers: np.ndarray, corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The `starts` and `segments` of the outlines with those `numbers`, each moved to its corner."""
        firsts = self.starts[numbers]
        counts = self.starts[numbers + 1] - firsts
        starts = np.r_[0, counts.cumsum()]
        segments = self.segments[np.arange(starts[-1]) + (firsts - starts[:-1]).repeat(counts)]
        segments[:, :4] += np.tile(corners, 2).repeat(counts, axis=0)
        return starts, segments


class CellGrid:
    """Cells of `size` pixels from `origin`. `kinds` is EMPTY, ONE_WAY or SOLID by [row, column]."""

    shapes: CellShapes | None = None
    outlines: np.ndarray | None = None
    """With `shapes`, each cell's number among them; 0 for a whole cell."""
    has_cells = True
    """False if its cells are only an index of its shapes, and mean nothing to users."""
    first_cell = (0, 0)
    """The column and row by which users know ``kinds[0, 0]``."""
    solid_kind: str | None = None
    """The name by which bodies, rays and paths can pass it."""

    def __init__(self, kinds: np.ndarray, origin: Sequence[float], size: Sequence[float]) -> None:
        self.kinds = np.ascontiguousarray(kinds, np.uint8)
        self.origin, self.size = (float(origin[0]), float(origin[1])), (float(size[0]), float(size[1]))
        self.changed()

    def put(self, index: Any, kinds: Any) -> None:
        """``self.kinds[index] = kinds``, noting any change."""
        if np.any(self.kinds[index] != kinds):
            self.kinds[index] = kinds
            self.changed()

    def changed(self) -> None:
        """Note a write to `kinds` or `outlines`. No other grid has the `version`, nor had this one before."""
        self.version = next(_versions)

    def numbered(self, cells: np.ndarray, segments: np.ndarray) -> np.ndarray | None:
        """Users' columns and rows, if they have any, for hits on `cells` and on `segments` of `shapes`."""
        return cells + self.first_cell


class _ArrayGrid(CellGrid):
    def __init__(self, record: Mapping[str, Any]) -> None:
        self.number, self.kind = record["number"], np.uint8(ONE_WAY if record["one_way"] else SOLID)
        super().__init__(record["cells"] * self.kind, record["origin"], record["size"])
        self.solid_kind = record.get("solid_kind")


class ArrayGrids(Resource):
    """The grids of `World.add_grid`, by name."""

    state_key = "grids"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.set_state(None)

    def add(self, cells: Any, options: Mapping[str, Any]) -> SolidGrid:
        """`World.add_grid`."""
        Keys(_OPTIONS).check(options)
        kind = checked_kind(options["solid_kind"]) if "solid_kind" in options else None
        free = (f"grid#{n}" if n > 1 else "grid" for n in itertools.count(len(self.named) + 1))
        name = options.get("name") or next(each for each in free if each not in self.named)
        if name in self.named:
            raise UsageError(f"there is already a grid called {name!r}", key=("name",))
        filled = _booleans(_rows(cells))
        if filled.ndim != 2 or not filled.size:
            raise InvalidValueError(f"expected rows and columns, got shape {filled.shape}", key=("cells",))
        size, origin = np.broadcast_to(options.get("cell_size", 16), 2), options.get("position", (0, 0))
        record = {"number": self.removed, "cells": filled, "origin": origin, "size": size, "solid_kind": kind}
        self.named[name] = _ArrayGrid({**record, "one_way": options.get("one_way")})
        return SolidGrid(self.store, name)

    def get_state(self) -> Any:
        grids = [
            {"name": name, "number": grid.number, "origin": grid.origin, "size": grid.size}
            | {"one_way": bool(grid.kind == ONE_WAY), "cells": grid.kinds != EMPTY}
            | ({"solid_kind": grid.solid_kind} if grid.solid_kind else {})
            for name, grid in self.named.items()
        ]
        return {"removed": self.removed, "grids": grids} if grids or self.removed else None

    def from_plain(self, data: Any) -> Any:
        for error in _STATE.errors(data):
            raise SaveError(f"a grid is damaged: {error}")
        return data

    def set_state(self, state: Any) -> None:
        self.removed: int = state["removed"] if state else 0
        """How many have gone. That tells a grid from an earlier one of its name."""
        self.named = {each["name"]: _ArrayGrid(each) for each in state["grids"]} if state else {}


class SolidGrid:
    """Solid cells that are not drawn. ``grid[row, column]`` reads and assigns as an array does."""

    __slots__ = ("_grids", "_name", "_number")

    def __init__(self, store: Store, name: str) -> None:
        self._grids = store.resource(ArrayGrids)
        self._name, self._number = name, self._grids.named[name].number

    @property
    def name(self) -> str:
        """Its key in `World.grids`."""
        return self._name

    @property
    def cells(self) -> np.ndarray:
        """A locked copy of all cells, as booleans by [row, column]. It may be assigned to."""
        return self[...]

    @cells.setter
    def cells(self, cells: Any) -> None:
        self[...] = _rows(cells)

    @property
    def cell_size(self) -> Pair:
        """A cell's width and height in pixels."""
        return Pair(self._held().size)

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """x, y, width and height in world pixels."""
        grid = self._held()
        return (*grid.origin, grid.size[0] * grid.kinds.shape[1], grid.size[1] * grid.kinds.shape[0])

    def __getitem__(self, index: Any) -> Any:
        found = _cells_at(self._held().kinds, _as_index(index)) != EMPTY
        return read_only(found) if found.ndim else bool(found)

    def __setitem__(self, index: Any, cells: Any) -> None:
        grid, filled, index = self._held(), _booleans(cells), _as_index(index)
        shape = _cells_at(grid.kinds, index).shape
        try:
            grid.put(index, filled * grid.kind)
        except ValueError:
            message = f"expected shape {shape}, got {filled.shape}"
            raise InvalidValueError(message, key=("cells",)) from None

    def remove(self) -> None:
        """Take it out of the world. Doing so again is harmless."""
        if self._find():
            del self._grids.named[self._name]
            self._grids.removed += 1
            self._grids.store.note_removed("grids", self._name)

    def _find(self) -> _ArrayGrid | None:
        grid = self._grids.named.get(self._name)
        return grid if grid and grid.number == self._number else None

    def _held(self) -> _ArrayGrid:
        if grid := self._find():
            return grid
        raise DeadEntityError(f"{self!r} has been removed")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SolidGrid) and _identity(self) == _identity(other)

    def __hash__(self) -> int:
        return hash(self._name)

    def __repr__(self) -> str:
        return f"<SolidGrid {self._name!r}>"


def load_grids(build: Builder, entries: list[Entry]) -> None:
    """Add a scene's ``[[grids]]``."""
    for entry in entries:
        keys = dict(entry.values)
        with build.mistakes.noting(entry):
            if "cells" in keys and not entry.lost:
                build.store.resource(ArrayGrids).add(keys.pop("cells"), keys)


class _NoSuchCell(InvalidValueError, IndexError):
    pass


def _cells_at(kinds: np.ndarray, index: Any) -> np.ndarray:
    try:
        return kinds[index]
    except IndexError:
        rows, columns = kinds.shape
        message = f"expected [row, column] in whole numbers, within {rows} rows and {columns} columns"
        raise _NoSuchCell(f"{message}; got {reprlib.repr(index)}") from None


def _as_index(index: Any) -> Any:
    return (index.row, index.column) if isinstance(index, Cell) else index


def _rows(cells: Any) -> Any:
    """`cells`, with any rows that are strings as booleans."""
    if not isinstance(cells, list | tuple):
        return cells
    for number, row in enumerate(cells):
        if isinstance(row, str) and (wrong := row.strip("#.")):
            raise InvalidValueError(f'expected "#" or ".", got {wrong[0]!r}', key=("cells", number))
        if all(isinstance(each, Sequence) for each in (row, cells[0])) and len(row) != len(cells[0]):
            message = f"it has {len(row)} cells, and the first row has {len(cells[0])}"
            raise InvalidValueError(message, key=("cells", number))
    return [[each == "#" for each in row] if isinstance(row, str) else row for row in cells]


def _booleans(cells: Any) -> np.ndarray:
    array = as_array(cells)
    if array.dtype.kind not in "biuf":
        raise InvalidValueError(f"expected booleans, got {reprlib.repr(cells)}", key=("cells",))
    limits.check("image_pixels", array.size, "cells in a grid")
    return array != 0
