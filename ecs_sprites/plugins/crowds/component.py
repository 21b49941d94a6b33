"""Entities that keep apart and follow a flow field."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ecs_sprites.ecs import Component, Declared, Each, Field, PendingSpawn, Store, read_only, stored
from ecs_sprites.errors import UnknownNameError, UsageError, suggest
from ecs_sprites.plugins.crowds.fields import FlowFields
from ecs_sprites.spec import Number, Spec, String


class _FlowName(Declared):
    """The name of a flow field, stored as its place among them from 1, or None."""

    also_takes = "None"

    def _written(self) -> tuple[Spec, Spec | None]:
        return String(), None

    def _parse(self, value: Any, store: Store | None) -> Any:
        if store is None:
            raise UsageError("a flow field's name needs a world")
        names, given = _names(store), np.asarray(value, object)
        codes = np.full(given.shape, -1, np.int32)
        for code, name in enumerate(names):
            codes[given == name] = code
        if (codes < 0).any():
            wrong = given[codes < 0].flat[0]
            raise UnknownNameError(f"unknown flow field {wrong!r}{suggest(wrong, names[1:])}", key=self._key)
        return codes

    def _portable(self, value: np.ndarray, store: Store) -> Any:
        return _names(store).take(value, mode="clip")


def _names(store: Store) -> np.ndarray:
    return np.array([None, *store.resource(FlowFields).named], object)


FLOW = _FlowName(np.int32, doc="The name of a flow field, which sets its velocity in every step.")
RANK = Field(np.float32)
"""How far a follower had to go in the last step, made negative in a tight place. It decides who gives way."""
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
        if self._target is None:
            return self._values.get("flow")
        names = stored(self._target, FLOW)
        return read_only(names) if isinstance(names, np.ndarray) else names

    @flow.setter
    def flow(self, name: Any) -> None:
        if self._target is None:
            self._values["flow"] = name
        else:
            self._flow = name

    def _current_values(self) -> dict[str, Any]:
        return {**super()._current_values(), "flow": self.flow}

    @classmethod
    def _prepare(cls, pending: PendingSpawn, values: Mapping[str, Any]) -> None:
        for name, value in values.items():
            pending.put(FLOW if name == "flow" else cls._fields[name], value)
