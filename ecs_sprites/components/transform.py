"""Where an entity is."""

from __future__ import annotations

from typing import Any

import numpy as np

from ecs_sprites.components.fields import PairField
from ecs_sprites.storage.component import Component
from ecs_sprites.storage.field import Field
from ecs_sprites.storage.handles import Handle, Row
from ecs_sprites.storage.store import Store
from ecs_sprites.storage.table import Table
from ecs_sprites.storage.vector import Vector

_UNBOUND = Table(())


class _MatrixField(Field):
    _spreads = False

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


class _PositionField(PairField):
    """Games read and write single positions all the time, so these go straight to the column's memory."""

    def __get__(self, view: Any, owner: type | None = None) -> Any:
        if view is None:
            return self
        if view._epoch != view._table.epoch and not view._aim():
            return super().__get__(view)
        vector = Vector(view._xy.tolist())
        vector._view = view
        vector._field = self
        return vector

    def __set__(self, view: Any, value: Any) -> None:
        if (view._epoch == view._table.epoch or view._aim()) and type(value) in _SEQUENCES:
            try:
                x, y = value
                if type(y) is float or type(y) is int:  # so that a bad y cannot leave x written
                    xy = view._xy
                    xy[0] = x
                    xy[1] = y
                    view._column.version += 1
                    return
            except (TypeError, ValueError):
                pass
        super().__set__(view, value)


_SEQUENCES = frozenset((tuple, list, Vector))


class Transform(Component, _keywords=True):
    """A sprite is shifted by its anchor, flipped and scaled, rotated, put through `matrix`, then moved."""

    __slots__ = ("_column", "_epoch", "_table", "_xy")

    position = _PositionField()
    """Where the anchor lands, in pixels; x right, y down."""
    rotation = Field(np.float32)
    """Degrees, clockwise."""
    scale = Field(np.float32, 2, default=1)
    """Factors for x and y; one number sets both."""
    matrix = _MatrixField(np.float32, (2, 3), default=((1, 0, 0), (0, 1, 0)))
    """Any affine map, as rows ``[[a, b, x], [c, d, y]]``; 2x2 and 3x3 are taken too."""

    def _bind(self, target: Handle | None) -> None:
        self._target, self._table, self._epoch = target, _UNBOUND, -1

    def _aim(self) -> bool:
        """Point `_xy` at this entity's position, if this is the view of one entity."""
        if not isinstance(self._target, Row):
            return False
        position = type(self).position
        table, row = self._target._need(position._owner)
        assert row is not None
        self._column = table.columns[position]
        self._xy = self._column.dense(table.count, table.capacity)[row].data
        self._table, self._epoch = table, table.epoch
        return True
