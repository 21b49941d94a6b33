"""Which part of the world is seen."""

from __future__ import annotations

from ecs_sprites.core.feature import Feature, Section
from ecs_sprites.features.camera.camera import CAMERA_SPEC, Camera, CameraState, CameraSystem
from ecs_sprites.scene.building import Builder
from ecs_sprites.scene.entries import Entry


def _load(build: Builder, entry: Entry) -> None:
    if "follow" in entry.values and not build.spawner.knows(entry, "follow"):
        entry.lose("follow")
    if entry.values:
        with build.mistakes.noting(entry):
            Camera(build.store).set(**entry.values)


FEATURE = Feature(
    resources=(CameraState,),
    systems=(CameraSystem,),
    sections=(Section("camera", CAMERA_SPEC, _load, after_entities=True),),
)
