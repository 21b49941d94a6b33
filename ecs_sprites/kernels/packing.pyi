from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

_Source = TypeVar("_Source", bound=SourceMemory)

LAYER_BIT: int
"""A row's key is its layer, shifted so far, plus twice its place in spawn order."""

class Recipe:
    def __init__(
        self, fields: tuple[Any, ...], sizes: list[int], parts: list[tuple[int, ...]], layer: int, style: int
    ) -> None: ...

class SourceMemory:
    rows: np.ndarray | None
    """The rows to draw, in order, if not all."""
    count: int
    changed: int
    """The attributes that may differ from the last poll's."""
    moved: bool
    """Whether rows have come, gone or changed layer since then."""
    used: int
    """The fields that do not hold their default throughout."""
    layer: int | None
    """The layer of all rows; None if they differ."""
    rank: int
    """The key of its first row in the draw order."""
    owners: np.ndarray | None
    """The uid of the entity that each row is a part of, if the rows are not entities."""
    blended: dict[Any, np.ndarray]
    """The columns that are drawn in place of the table's."""

    def __init__(self, recipe: Recipe, table: Any, own_style: int) -> None: ...
    def poll(self) -> None:
        """Catch up with the table."""

    def show(self, rows: np.ndarray | None) -> None:
        """Draw only `rows`, or all for None."""

    def value(self, attribute: int) -> bytes | None:
        """`shared_value` of this one alone."""

def poll_all(
    sources: list[_Source], blended: dict[Any, Any], least_static: int, least_moving: int
) -> list[_Source]:
    """Poll them all. `blended` has, for some tables, columns to draw in place of their own.

    Returns those whose tables have so many rows. The others are made to show all theirs.
    """

def changes(sources: list[_Source]) -> tuple[int, bool, int]:
    """The attributes that any has changed, whether any has moved, and the fields that any uses."""

def shared_value(sources: list[_Source], attribute: int) -> bytes | None:
    """The one value of an attribute that all rows of all sources have; None if they may differ."""

def gather(
    sources: list[_Source], attribute: int, out: np.ndarray, places: np.ndarray | None = None
) -> np.ndarray:
    """Fill `out` with an attribute of all the sources' rows: in turn, or each at its item of `places`.

    `places` is a permutation, as `inverse` gives.
    """

def inside(positions: np.ndarray, edges: Sequence[float]) -> np.ndarray:
    """The numbers of the positions that are within left, top, right and bottom."""

def split(sources: list[_Source], y_sorted: Sequence[int], large: int) -> tuple[list[_Source], list[_Source]]:
    """The sources that are one run of the list each, and those whose rows must be sorted among others'."""

def draw_keys(sources: list[_Source]) -> tuple[np.ndarray, bool]:
    """Each row's key, in turn, and whether they are in order as they are."""

def sort_keys(sources: list[_Source], positions: np.ndarray, given: dict[_Source, Any]) -> np.ndarray | None:
    """Put in the sources' gathered `positions` the y of each row that is `given` for some, with ties or None.

    Returns two numbers for each row that decide its ties; or None if no source has such.
    """

def sort_by_y(
    positions: np.ndarray, order: np.ndarray, low: int, high: int, ties: np.ndarray | None = None
) -> None:
    """Sort ``order[low:high]``, which indexes `positions`, by their y; then by `ties`; then as they are."""

def inverse(order: np.ndarray) -> np.ndarray:
    """Where each index is in `order`."""

def make_cell(
    pixels: np.ndarray, x: int, y: int, across: int, down: int, trims: bool
) -> tuple[tuple[int, int, int, int], np.ndarray]:
    """The cell of RGBA `pixels` that lie at `x`, `y` in a frame of that size; and its box in the frame.

    A cell is lines of premultiplied words, with a border of one pixel. The border repeats the edge where that
    is the frame's own, and is clear where a margin was left off. So a cell filters as the whole frame would.
    """
