"""Where an entity is. Whatever `spawn` makes has a place."""

import reprlib
from typing import Any

import numpy as np

from ecs_sprites.ecs import (
    AMOUNT,
    POSITIONS,
    SPAWNING,
    Component,
    Declared,
    Handle,
    PairField,
    Plugin,
    Store,
    Table,
    place_of,
    rows_of,
    store_of,
)
from ecs_sprites.errors import InvalidValueError
from ecs_sprites.spec import Either, ListOf, Spec

UNSET = "unset"
"""A signal. For each field whose default stands for another value, as no size does for the frame's, a hook
gives a function of the store, a table and rows that returns those values. Tweens start from them."""
TWEENING = "tweening"
"""A signal, just before a step's tweens move positions."""


class _MatrixField(Declared):
    _spreads = False
    also_takes = "None"

    def _written(self) -> tuple[Spec, Spec | None]:
        matrix = Either(tuple(ListOf(ListOf(AMOUNT, wide), high) for high, wide in ((2, 3), (2, 2), (3, 3))))
        return matrix, matrix

    def _parse(self, value: Any, store: Store | None) -> Any:
        if value is None:
            return self.default
        matrix = self._numbers(value)
        if matrix.shape[-2:] == (2, 2):
            return np.concatenate((matrix, np.zeros((*matrix.shape[:-1], 1), self.dtype)), axis=-1)
        if matrix.shape[-2:] == (3, 3):
            if (matrix[..., 2, :] != (0, 0, 1)).any():
                raise self._error("the last row of an affine matrix is 0, 0, 1")
            return matrix[..., :2, :]
        return matrix


class Transform(Component):
    """Where an entity is.

    Its art is flipped and scaled about the anchor, rotated, put through `matrix`, and moved to `position`.
    """

    _repeats = frozenset({"position", "rotation", "scale"})
    _idle = {"position": (np.nan, np.nan)}  # noqa: RUF012
    position = PairField(
        doc="Where the anchor lands, as [x, y] in pixels; y is down.", tween=True, drawn="always"
    )
    rotation = Declared(doc="Degrees, clockwise.", tween=True, drawn="shaped")
    scale = Declared(shape=2, default=1, doc="A factor, or one each for x and y.", tween=True, drawn="always")
    matrix = _MatrixField(
        shape=(2, 3),
        default=((1, 0, 0), (0, 1, 0)),
        doc="An affine map, as [[a, b, x], [c, d, y]], after scale and rotation; or 2x2, or 3x3.",
        tween=True,
        drawn="shaped",
    )


def check_target(store: Store, target: Any, key: str) -> tuple[Table, Any]:
    """`place_of` an entity, group or block of this world that has a position. Anything else is refused."""
    if not (isinstance(target, Handle) and store_of(target) is store):
        raise InvalidValueError(
            f"expected an entity or group of this world, got {reprlib.repr(target)}", key=(key,)
        )
    return place_of(target, Transform)


def select(store: Store, target: Any, where: Any, key: str) -> tuple[Table, np.ndarray]:
    """The compacted table of `target`, and the rows that `where` picks."""
    check_target(store, target, key)
    return rows_of(target, where)


def _positions(store: Store, table: Table, rows: np.ndarray) -> np.ndarray | None:
    return table.read(Transform.position, rows) if Transform in table.components else None


PLUGIN = Plugin(
    "transform",
    components=(Transform,),
    hooks={SPAWNING: lambda store, parts: parts.setdefault(Transform, {}), POSITIONS: _positions},
)
