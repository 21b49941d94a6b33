"""How other plugins take part in drawing, without the renderer's knowing them."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any

import numpy as np

from ecs_sprites.ecs import Store, Table, or_default
from ecs_sprites.stage.sprite.component import SpriteRef

DRAWING = "drawing"
"""An `Extractor` that has not met this hook yet. The hook returns an `Extension` of it."""
NEEDS_GL = "needs GL"
"""A hook returns whether it has something to draw that the software back end cannot."""
PAINTED = "painted"
"""A sprite's number. A hook returns the `Paintable` that stands for its one frame, or None."""
OUTLINING = "outlining"
"""For the overlay of boxes: the set of tables to outline, which a hook may take from, and the box in view.

A hook may return further edges, as rows of two points in world pixels.
"""
SortKeys = tuple[np.ndarray, np.ndarray | None]
"""For each of some rows: the y that it is sorted by; and perhaps two numbers that decide ties."""


def extension(name: str) -> Callable[[Store, Any], Any]:
    """A `DRAWING` hook for the class of that dotted name. A world that is never drawn does not import it."""
    module, _, kind = name.rpartition(".")
    return lambda store, scene: getattr(import_module(module), kind)(scene)


def sort_keys(
    table: Table, rows: np.ndarray | None, positions: np.ndarray, given: Mapping[Table, SortKeys]
) -> SortKeys:
    """Those of `rows` (None for all) on a y-sorted layer, unless they are `given` for the whole table."""
    if table in given:
        y, ties = given[table]
        return (y, ties) if rows is None else (y[rows], None if ties is None else ties[rows])
    with np.errstate(all="ignore"):
        y = positions[slice(None) if rows is None else rows, 1]
        return y + or_default(table, SpriteRef.sort_offset, rows), None
