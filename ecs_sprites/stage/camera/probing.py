"""What lies under one point of the screen: a point in the HUD, and one in each view there."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ecs_sprites.ecs import Store
from ecs_sprites.kernels.indices import distinct
from ecs_sprites.stage.camera.screen import (
    camera_at,
    camera_showing,
    covers,
    screen_to_world,
    shown_cameras,
)
from ecs_sprites.stage.camera.state import CameraState
from ecs_sprites.stage.sprite import Layers, SpriteRef

_NOWHERE = (math.nan, math.nan)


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
        chosen = camera_at(store, on_screen)
    elif (showing := camera_showing(store, point)) is not None:
        chosen, on_screen = showing, showing.view().of_layer(None).to_screen(*point)
    else:
        yield _in_view(store, own, point, own.view().of_layer(None).to_screen(*point), hud)
        return
    listed = store.resource(Layers).orders_of(
        [name for each in cameras for name in each.values["layers"] or ()]
    )
    yield Probe(_NOWHERE, {order: on_screen for order in hud if order not in listed}, own.values["snap"])
    for camera in reversed(cameras):
        if covers(camera, on_screen):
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
