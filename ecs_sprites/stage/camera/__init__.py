"""Which part of the world is seen."""

from dataclasses import replace

from ecs_sprites.ecs import STEPPING, Builder, Entry, Phase, Plugin, Section, Store
from ecs_sprites.spec import Keys
from ecs_sprites.stage.camera.camera import Camera, CameraSystem, add_view
from ecs_sprites.stage.camera.effects import SHAKE_SPEC, PixelLock, Shakes
from ecs_sprites.stage.camera.screen import (
    Probe,
    probes,
    screen_to_world,
    shown_cameras,
    shows_the_world,
    world_to_screen,
)
from ecs_sprites.stage.camera.state import CAMERA_SPEC, CameraState, Views, cameras_of
from ecs_sprites.stage.camera.view import View, rounded

_SECTION = replace(CAMERA_SPEC, keys={**CAMERA_SPEC.keys, "shake": SHAKE_SPEC})
_VIEWS_SPEC = Keys(
    others=Keys(CAMERA_SPEC.keys, required=("rect",)), doc="Further cameras by name, drawn over the first."
)


def _check_target(build: Builder, entry: Entry) -> None:
    if "follow" in entry.values and not build.spawner.knows(entry, "follow"):
        entry.lose("follow")


def _load_views(build: Builder, entries: dict[str, Entry]) -> None:
    for name, entry in entries.items():
        _check_target(build, entry)
        with build.mistakes.noting(entry):
            add_view(build.store, name, entry.values)


def _load(build: Builder, entry: Entry) -> None:
    _check_target(build, entry)
    with build.mistakes.noting(entry):
        if settings := {key: value for key, value in entry.values.items() if key in CAMERA_SPEC.keys}:
            Camera(build.store).set(**settings)
        if "shake" in entry.values:
            Camera(build.store).shake(**entry.values["shake"])


def _begin_step(store: Store, dt: float | None, ticks: int) -> None:
    for camera in cameras_of(store):
        camera.is_steered = False
        camera.start()
        if camera.shakes.running:
            camera.shakes.begin_step(dt)


PLUGIN = Plugin(
    "camera",
    resources=(CameraState, Shakes, PixelLock, Views),
    systems={Phase.CAMERA: [CameraSystem]},
    hooks={STEPPING: _begin_step},
    sections=(
        Section("camera", _SECTION, _load, after_entities=True),
        Section("views", _VIEWS_SPEC, _load_views, after_entities=True),
    ),
)
