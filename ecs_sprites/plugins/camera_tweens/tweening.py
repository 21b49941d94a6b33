"""Tweens of a camera and of other settings. They run on a table of one row, which those are copied to."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar, cast

import numpy as np

from ecs_sprites.ecs.component import Component, fields_of
from ecs_sprites.ecs.field import Field
from ecs_sprites.ecs.fields import Declared
from ecs_sprites.ecs.resource import Clock, Resource, Transaction
from ecs_sprites.ecs.schedule import Phase, System
from ecs_sprites.ecs.settings import Settings
from ecs_sprites.ecs.store import Store
from ecs_sprites.ecs.table import Table
from ecs_sprites.errors import InvalidValueError, UsageError, suggest, under_key
from ecs_sprites.plugins.camera.camera import Camera, camera_state
from ecs_sprites.plugins.camera.state import FAR, CameraState
from ecs_sprites.plugins.camera.views import Views
from ecs_sprites.plugins.tweens.commands import checked_keys
from ecs_sprites.plugins.tweens.reading import read_tween
from ecs_sprites.plugins.tweens.system import RunningTweens
from ecs_sprites.plugins.tweens.targets import Target, target_of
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


class SettingsTweens(RunningTweens):
    """The running and waiting tweens of some settings. `row` has a field for each that can have one."""

    noun: ClassVar[str]

    def __init__(self, store: Store, settings: Settings, row: type[Component]) -> None:
        super().__init__(store)
        self._settings, self._fields, self._table = settings, fields_of(row), Table([row])
        self._table.append(0, {})
        self.changed: dict[str, Any] = {}
        """The values that the last `run` set."""

    def target(self, name: Any) -> Target:
        if not isinstance(name, str) or name not in self._fields:
            message = f"the {self.noun} has no {name!r}{suggest(name, self._fields)}"
            raise InvalidValueError(message, key=("property",))
        return target_of(name, self._fields[name])

    def tables(self, field: Field) -> list[Table]:
        return [self._table]

    def note(self, name: str, table: Table, rows: np.ndarray, ticks: np.ndarray, *, at_once: bool) -> None:
        position = np.array([self._values().get("position", (np.nan, np.nan))])
        self.reports.note("tweened", None, rows, ticks, name=name, positions=position)

    def tween(self, name: Any, keys: Mapping[str, Any]) -> None:
        """Start one."""
        target = self.target(name)
        if self._values()[name] is None:
            raise UsageError(f"the {self.noun} has no {name} to change; set them first", key=("property",))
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

    def _values(self) -> Mapping[str, Any]:
        return self._settings.values

    def _set(self, changed: dict[str, Any]) -> None:
        self._settings.values = {**self._settings.values, **changed}

    def _copy_in(self) -> dict[str, np.ndarray]:
        values = self._values()
        for name, field in self._fields.items():
            self._table.write(field)[0] = np.nan if values[name] is None else values[name]
        return {name: self._table.read(field)[0].copy() for name, field in self._fields.items()}

    def _copy_out(self, before: dict[str, np.ndarray]) -> None:
        self.changed = {}
        for name, field in self._fields.items():
            value = self._table.read(field)[0]
            if np.isfinite([value, before[name]]).all() and (value != before[name]).any():
                self.changed[name] = tuple(value.tolist()) if value.ndim else value.item()
        if self.changed:
            self._set(self.changed)


class CameraTweens(SettingsTweens):
    """Those of the world's camera, or of a view's."""

    state_key, noun = "camera tweens", "camera"

    def __init__(self, store: Store, camera: CameraState | None = None) -> None:
        self.camera = camera or store.resource(CameraState)
        super().__init__(store, self.camera, _CameraRow)

    def _new_pool(self, target: Target) -> Any:
        self.store.wake(CameraTweenSystem)
        return super()._new_pool(target)

    def _values(self) -> Mapping[str, Any]:
        return {**self.camera.values, "position": self.camera.position}

    def _set(self, changed: dict[str, Any]) -> None:
        if "bounds" in changed:
            x, y, width, height = changed["bounds"]
            changed["bounds"] = (x, y, max(width, 0.0), max(height, 0.0))
        super()._set(changed)
        self.camera.keep_in_bounds()


class ViewTweens(Resource):
    """The tweens of the further views."""

    state_key = "view tweens"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.named: dict[str, CameraTweens] = {}

    def of(self, name: str) -> CameraTweens:
        """Those of one view."""
        if name not in self.named:
            self.named[name] = CameraTweens(self.store, self.store.resource(Views).named[name])
        return self.named[name]

    def in_order(self) -> list[CameraTweens]:
        """Those that there are, in the order of their views."""
        return [self.named[name] for name in self.store.resource(Views).named if name in self.named]

    def get_state(self) -> Any:
        return {
            name: state for name, each in sorted(self.named.items()) if (state := each.get_state())
        } or None

    def hashed_state(self) -> Any:
        return {name: self.named[name].hashed_state() for name in self.get_state() or ()} or None

    def set_state(self, state: Any) -> None:
        self.named = {}
        for name, each in (state or {}).items():
            if name in self.store.resource(Views).named:
                self.of(name).set_state(each)


def camera_tweens(store: Store, camera: Camera) -> CameraTweens:
    """The tweens of a camera that a call of `World` is given."""
    if camera_state(camera) is store.resource(CameraState):
        return store.resource(CameraTweens)
    for name, view in store.resource(Views).named.items():
        if view is camera_state(camera):
            return store.resource(ViewTweens).of(name)
    raise InvalidValueError("expected this world's camera, or one of its views", key=("target",))


class CameraTweenSystem(System):
    """Runs them just before the cameras follow."""

    priority = cast(int, Phase.CAMERA + 0.5)
    wakes_for = ()

    def process(self, dt: float) -> None:
        for tweens in (self.store.resource(CameraTweens), *self.store.resource(ViewTweens).in_order()):
            if tweens.pools:
                tweens.run(self.store.resource(Clock).now)
                tweens.camera.is_steered = "position" in tweens.changed
