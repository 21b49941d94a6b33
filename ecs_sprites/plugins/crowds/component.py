"""Entities that keep apart and follow a flow field."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ecs_sprites.ecs import Component, Declared, Each, Field, NameField, PendingSpawn, Store
from ecs_sprites.plugins.crowds.fields import FlowFields
from ecs_sprites.plugins.solids import RANK
from ecs_sprites.spec import Number


class _FlowName(NameField):
    noun = "flow field"

    def names(self, store: Store) -> Mapping[int, str]:
        return dict(enumerate(store.resource(FlowFields).named, 1))


FLOW = _FlowName(np.int32, doc="The name of a flow field, which sets its velocity in every step.")
STALLS, STALL = Field(np.uint8), Field(np.float32, 3)
"""How many checks in a row have found a walker in about one place; and that place, and its rank there."""


class Crowd(Component):
    """Keeps entities apart, and steers them along a flow field."""

    separation = Declared(
        doc="A radius in pixels about its position, which others that have one keep out of.",
        within=Number(0, 10**6),
    )
    _flow, _rank, _stalls, _stall = FLOW, RANK, STALLS, STALL
    flow_speed = Declared(
        default=60, doc="Pixels a second along its flow field; 60 by default.", within=Number(-(10**6), 10**6)
    )
    _takes = (separation, FLOW, flow_speed)

    @property
    def flow(self) -> Each[str | None]:
        """The name of the flow field that it follows, or None. It may be assigned to."""
        return self._values.get("flow") if self._target is None else self._flow

    @flow.setter
    def flow(self, name: Any) -> None:
        if self._target is None:
            self._values["flow"] = name
        else:
            self._flow, self._rank = name, 0

    def _current_values(self) -> dict[str, Any]:
        return {**super()._current_values(), "flow": self.flow}

    @classmethod
    def _prepare(cls, pending: PendingSpawn, values: Mapping[str, Any]) -> None:
        for name, value in values.items():
            pending.put(FLOW if name == "flow" else cls._fields[name], value)
