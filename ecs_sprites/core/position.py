"""Games read and write single positions all the time, so these go straight to the column's memory."""

from __future__ import annotations

from typing import Any

from ecs_sprites.core.component import Component
from ecs_sprites.core.fields import PairField
from ecs_sprites.core.handles import Handle, Row
from ecs_sprites.core.table import Table
from ecs_sprites.core.vector import Vector

_UNBOUND = Table(())


class PositionField(PairField):
    """The field `position` of a `Positioned` component."""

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


class Positioned(Component):
    """A component that remembers where its entity's position is."""

    __slots__ = ("_column", "_epoch", "_table", "_xy")

    def _bind(self, target: Handle | None) -> None:
        self._target, self._table, self._epoch = target, _UNBOUND, -1

    def _aim(self) -> bool:
        """Point `_xy` at this entity's position, if this is the view of one entity."""
        if not isinstance(self._target, Row):
            return False
        position = self._fields["position"]
        table, row = self._target._need(position.owner)
        assert row is not None
        self._column = table.columns[position]
        self._xy = self._column.dense(table.count, table.capacity)[row].data
        self._table, self._epoch = table, table.epoch
        return True
