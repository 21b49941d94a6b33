"""Keys, pads, the pointer and typed text as state, and recordings of them. No window is involved."""

from __future__ import annotations

from ecs_sprites.core.feature import STEPPING, Feature, Section
from ecs_sprites.core.store import Store
from ecs_sprites.features.input.controls import Input
from ecs_sprites.features.input.state import INPUT_SPEC, InputState, InputSystem
from ecs_sprites.scene.building import Builder
from ecs_sprites.scene.entries import Entry


def _load(build: Builder, entry: Entry) -> None:
    for action, keys in entry.values.items():
        with build.mistakes.noting(entry):
            Input(build.store).bind(action, *([keys] if isinstance(keys, str) else keys))


def _record_step(store: Store, dt: float | None, ticks: int) -> None:
    if (recording := store.resource(InputState).recording) is not None:
        recording.add_step(dt)


FEATURE = Feature(
    resources=(InputState,),
    systems=(InputSystem,),
    hooks={STEPPING: _record_step},
    sections=(Section("input", INPUT_SPEC, _load),),
)
