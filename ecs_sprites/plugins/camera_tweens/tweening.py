"""Tweens of the world's camera and of further views."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ecs_sprites.ecs import Clock, Component, Declared, Resource, Store, System
from ecs_sprites.errors import InvalidValueError
from ecs_sprites.plugins.tweens import SettingsTweens, Target
from ecs_sprites.spec import Number
from ecs_sprites.stage.camera import FAR, Camera, CameraState, Views, camera_state


class _Several(Declared):
    _spreads = False


class _CameraRow(Component):
    position = _Several(np.float64, 2, within=Number(-FAR, FAR))
    zoom = Declared(np.float64, default=1, within=Number(1e-6, 1e6))
    rotation = Declared(np.float64, within=Number(-FAR, FAR))
    smoothing = Declared(np.float64, within=Number(0, FAR))
    dead_zone = _Several(np.float64, 2, within=Number(0, FAR))
    bounds = _Several(np.float64, 4, within=Number(-FAR, FAR))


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


def tweens_of(store: Store, camera: Camera) -> CameraTweens:
    """The tweens of a camera that a call of `World` is given."""
    if camera_state(camera) is store.resource(CameraState):
        return store.resource(CameraTweens)
    for name, view in store.resource(Views).named.items():
        if view is camera_state(camera):
            return store.resource(ViewTweens).of(name)
    raise InvalidValueError("expected this world's camera, or one of its views", key=("target",))


class CameraTweenSystem(System):
    """Runs them just before the cameras follow."""

    wakes_for = ()

    def process(self, dt: float) -> None:
        for tweens in (self.store.resource(CameraTweens), *self.store.resource(ViewTweens).in_order()):
            if tweens.pools:
                tweens.run(self.store.resource(Clock).now)
                tweens.camera.is_steered = "position" in tweens.changed
