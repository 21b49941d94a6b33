"""Tweens of the ambient colour."""

from __future__ import annotations

from typing import Any

from ecs_sprites.ecs import Clock, ColorField, Component, Store, System
from ecs_sprites.errors import InvalidValueError
from ecs_sprites.plugins.lights.lighting import Lighting, LightingState, lighting_state
from ecs_sprites.plugins.tweens import SettingsTweens


class _LightingRow(Component):
    ambient = ColorField(default=255, tween=True)


class LightingTweens(SettingsTweens):
    """Those that are running or waiting."""

    state_key, noun = "lighting tweens", "lighting"

    def __init__(self, store: Store) -> None:
        super().__init__(store, store.resource(LightingState), _LightingRow)

    def _new_pool(self, target: Any) -> Any:
        self.store.wake(LightingSystem)
        return super()._new_pool(target)


class LightingSystem(System):
    """Runs the lighting's tweens."""

    wakes_for = ()

    def process(self, dt: float) -> None:
        if (tweens := self.store.resource(LightingTweens)).pools:
            tweens.run(self.store.resource(Clock).now)


def tweens_of(store: Store, target: Lighting) -> SettingsTweens:
    """The tweens of the lighting that a call of `World` is given."""
    if lighting_state(target).store is not store:
        raise InvalidValueError("expected this world's lighting", key=("target",))
    return store.resource(LightingTweens)
