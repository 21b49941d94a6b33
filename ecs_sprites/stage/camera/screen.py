"""Which camera a point goes by where the window has several, and what lies under that point."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ecs_sprites.ecs import Store
from ecs_sprites.kernels.indices import distinct
from ecs_sprites.stage.camera.state import CameraState, Views, cameras_of
from ecs_sprites.stage.sprite import Layers, SpriteRef

_NOWHERE = (math.nan, math.nan)


def shown_cameras(store: Store) -> list[CameraState]:
    """Those that are drawn, from back to front."""
    return [camera for camera in cameras_of(store) if camera.values["shown"]]


def _covers(camera: CameraState, point: Sequence[float]) -> bool:
    """Whether a point of the screen is in a camera's part of the window."""
    view = camera.view()
    return all(0 <= point[axis] - view.origin[axis] < view.size[axis] for axis in range(2))


def _camera_at(store: Store, point: Sequence[float]) -> CameraState:
    """The topmost camera that shows the world at a point of the screen; or else the nearest."""
    if not store.resource(Views).named:
        return store.resource(CameraState)
    cameras = [camera for camera in reversed(shown_cameras(store)) if shows_the_world(camera)]
    cameras = cameras or [store.resource(CameraState)]
    return min(cameras, key=lambda camera: (not _covers(camera, point), _distance(camera, point)))


def screen_to_world(store: Store, point: Sequence[float]) -> tuple[float, float]:
    """The point of the world that is seen at a point of the screen."""
    return _camera_at(store, point).view().of_layer(None).to_world(*point)


def _camera_showing(store: Store, point: Sequence[float]) -> CameraState | None:
    """The first camera in which a point of the world can be seen."""
    for camera in shown_cameras(store):
        seen = camera.view().of_layer(None).to_screen(*point)
        if _covers(camera, seen) and _camera_at(store, seen) is camera:
            return camera
    return None


def world_to_screen(store: Store, point: Sequence[float]) -> tuple[float, float]:
    """Where a point of the world is seen; if nowhere, where the world's own camera would have it."""
    camera = _camera_showing(store, point) or store.resource(CameraState)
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
    axes = zip(point, view.origin, view.size, strict=True)
    return sum(max(low - at, at - low - side, 0) for at, low, side in axes)


class Probe(NamedTuple):
    """A point in world pixels. It is NaN on the layers that are not shown."""

    point: Sequence[float]
    on_layers: dict[int, Sequence[float]]
    """By number, the layers on which it is elsewhere."""
    snap: bool


def probes(store: Store, point: Sequence[float], pointer: Sequence[float]) -> Iterator[Probe]:
    """From front to back, where the world's `point` is seen. That is at `pointer` if it is seen there."""
    own, cameras = store.resource(CameraState), shown_cameras(store)
    if cameras == [own] and own.values["rect"] is own.values["layers"] is None:
        yield _in_view(store, own, point, own.view().of_layer(None).to_screen(*point), [])
        return
    on_screen, hud = pointer, _hud(store)
    if tuple(point) == screen_to_world(store, on_screen):
        chosen = _camera_at(store, on_screen)
    elif (showing := _camera_showing(store, point)) is not None:
        chosen, on_screen = showing, showing.view().of_layer(None).to_screen(*point)
    else:
        yield _in_view(store, own, point, own.view().of_layer(None).to_screen(*point), hud)
        return
    listed = store.resource(Layers).orders_of([x for each in cameras for x in each.values["layers"] or ()])
    yield Probe(_NOWHERE, {order: on_screen for order in hud if order not in listed}, own.values["snap"])
    for camera in reversed(cameras):
        if _covers(camera, on_screen):
            there = point if camera is chosen else camera.view().of_layer(None).to_world(*on_screen)
            yield _in_view(store, camera, there, on_screen, hud)
            if camera.values["background"] is None or camera.values["background"][3] >= 128:
                return


def _in_view(
    store: Store, camera: CameraState, point: Sequence[float], on_screen: Sequence[float], hud: list[int]
) -> Probe:
    view, layers = camera.view(), store.resource(Layers)
    on_layers: dict[int, Sequence[float]] = {
        layer.order: view.of_layer(layer)._replace(origin=view.origin).to_world(*on_screen)
        for layer in layers.named.values()
        if layer.screen or layer.parallax != (1, 1)
    }
    if camera.values["layers"] is None:
        return Probe(point, on_layers | dict.fromkeys(hud, _NOWHERE), view.snap)
    shown = layers.orders_of(camera.values["layers"])
    return Probe(_NOWHERE, {order: on_layers.get(order, point) for order in shown}, view.snap)


def _hud(store: Store) -> list[int]:
    """The layers that are fixed to the screen, and above all that are not."""
    named = store.resource(Layers).named.values()
    fixed, others = {layer.order for layer in named if layer.screen}, {layer.order for layer in named}
    for table in store.tables_with(SpriteRef):
        shared = table.uniform(SpriteRef.layer)
        others.update(distinct(table.read(SpriteRef.layer)).tolist() if shared is None else [int(shared)])
    highest = max(others - fixed, default=-math.inf)
    return [order for order in fixed if order > highest]
