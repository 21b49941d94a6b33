"""Tweens of the camera. They run on a table of one row, which its settings are copied to and from."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ecs_sprites.core.component import Component, fields_of
from ecs_sprites.core.field import Field
from ecs_sprites.core.fields import Declared
from ecs_sprites.core.resource import Transaction
from ecs_sprites.core.store import Store
from ecs_sprites.core.table import Table
from ecs_sprites.errors import InvalidValueError, UsageError, suggest, under_key
from ecs_sprites.features.camera.state import FAR, CameraState
from ecs_sprites.features.tweens.commands import checked_keys
from ecs_sprites.features.tweens.reading import read_tween
from ecs_sprites.features.tweens.system import RunningTweens
from ecs_sprites.features.tweens.targets import Target, target_of
from ecs_sprites.spec import Number


class _Several(Declared):
    _spreads = False


class _CameraRow(Component):
    position = _Several(np.float64, 2, within=Number(-FAR, FAR))
    zoom = Declared(np.float64, default=1, within=Number(1e-6, 1e6))
    rotation = Declared(np.float64, within=Number(-FAR, FAR))
    smoothing = Declared(np.float64, within=Number(0, FAR))
    dead_zone = _Several(np.float64, 2, within=Number(0, FAR))
    bounds = _Several(np.float64, 4, within=Number(-FAR, FAR))


class CameraTweens(RunningTweens):
    """Those that are running or waiting."""

    state_key = "camera tweens"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._camera, self._table = store.resource(CameraState), Table([_CameraRow])
        self._table.append(0, {})

    def target(self, name: Any) -> Target:
        fields = fields_of(_CameraRow)
        if not isinstance(name, str) or name not in fields:
            raise InvalidValueError(f"the camera has no {name!r}{suggest(name, fields)}", key=("property",))
        return target_of(name, fields[name])

    def tables(self, field: Field) -> list[Table]:
        return [self._table]

    def note(self, name: str, table: Table, rows: np.ndarray, ticks: np.ndarray, *, at_once: bool) -> None:
        position = table.read(_CameraRow.position)
        self.reports.note("tweened", None, rows, ticks, name=name, positions=position)

    def tween(self, name: Any, keys: Mapping[str, Any]) -> None:
        """Start one."""
        target = self.target(name)
        if name == "bounds" and self._camera.values["bounds"] is None:
            raise UsageError("the camera has no bounds to change; set them first", key=("property",))
        with Transaction(self.store):
            tweens = read_tween(self.store, target, checked_keys(target, keys), None, None)
        before = self._copy_in()
        self.start(self._table, 0, tweens)
        self._copy_out(before)

    def tween_all(self, given: list[dict[str, Any]]) -> None:
        """Start those of a scene, in the order of its list."""
        for index, keys in enumerate(given):
            with under_key("tweens", index):
                self.tween(keys["property"], {k: v for k, v in keys.items() if k != "property"})

    def has(self, name: Any, *, stop: bool = False) -> bool:
        """Whether there is one on `name`, or with None on anything. `stop` ends those."""
        return bool(
            self.find(np.zeros(1, np.int64), None if name is None else self.target(name), stop=stop)[0]
        )

    def run(self, now: int) -> None:
        before = self._copy_in()
        super().run(now)
        self._copy_out(before)
        self.report()

    def _copy_in(self) -> dict[str, np.ndarray]:
        values = {**self._camera.values, "position": self._camera.position}
        for name, field in fields_of(_CameraRow).items():
            self._table.write(field)[0] = np.nan if values[name] is None else values[name]
        return {name: self._table.read(field)[0].copy() for name, field in fields_of(_CameraRow).items()}

    def _copy_out(self, before: dict[str, np.ndarray]) -> None:
        changed = {}
        for name, field in fields_of(_CameraRow).items():
            value = self._table.read(field)[0]
            if np.isfinite(value + before[name]).all() and (value != before[name]).any():
                if name == "bounds":
                    value[2:] = np.maximum(value[2:], 0)
                changed[name] = tuple(value.tolist()) if value.ndim else value.item()
        if changed:
            self._camera.values = {**self._camera.values, **changed}
            self._camera.keep_in_bounds()
