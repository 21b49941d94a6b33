"""Which camera a point goes by, where the window has several."""

from __future__ import annotations

from collections.abc import Sequence

from ecs_sprites.ecs import Store
from ecs_sprites.stage.camera.state import CameraState
from ecs_sprites.stage.camera.views import Views
from ecs_sprites.stage.sprite import Layers


def shown_cameras(store: Store) -> list[CameraState]:
    """Those that are drawn, from back to front."""
    cameras = (store.resource(CameraState), *store.resource(Views).named.values())
    return [camera for camera in cameras if camera.values["shown"]]


def covers(camera: CameraState, point: Sequence[float]) -> bool:
    """Whether a point of the screen is in a camera's part of the window."""
    view = camera.view()
    return all(0 <= point[axis] - view.origin[axis] < view.size[axis] for axis in range(2))


def camera_at(store: Store, point: Sequence[float]) -> CameraState:
    """The topmost camera that shows the world at a point of the screen; or else the nearest."""
    if not store.resource(Views).named:
        return store.resource(CameraState)
    cameras = [camera for camera in reversed(shown_cameras(store)) if shows_the_world(camera)]
    return min(
        cameras or [store.resource(CameraState)],
        key=lambda camera: (not covers(camera, point), _distance(camera, point)),
    )


def screen_to_world(store: Store, point: Sequence[float]) -> tuple[float, float]:
    """The point of the world that is seen at a point of the screen."""
    return camera_at(store, point).view().of_layer(None).to_world(*point)


def camera_showing(store: Store, point: Sequence[float]) -> CameraState | None:
    """The first camera in which a point of the world can be seen."""
    for camera in shown_cameras(store):
        seen = camera.view().of_layer(None).to_screen(*point)
        if covers(camera, seen) and camera_at(store, seen) is camera:
            return camera
    return None


def world_to_screen(store: Store, point: Sequence[float]) -> tuple[float, float]:
    """Where a point of the world is seen; if nowhere, where the world's own camera would have it."""
    camera = camera_showing(store, point) or store.resource(CameraState)
    return camera.view().of_layer(None).to_screen(*point)


def shows_the_world(camera: CameraState) -> bool:
    """False for one that has only screen layers: that is a HUD, over another camera's picture."""
    if camera.values["layers"] is None:
        return True
    layers = camera.store.resource(Layers)
    fixed = {layer.order for layer in layers.named.values() if layer.screen}
    return bool(layers.orders_of(camera.values["layers"]) - fixed)


def _distance(camera: CameraState, point: Sequence[float]) -> float:
    view = camera.view()
    return sum(
        max(low - at, at - low - side, 0) for at, low, side in zip(point, view.origin, view.size, strict=True)
    )
