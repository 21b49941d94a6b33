"""How loud a place in the world is, and on which side."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ecs_sprites.ecs import Store, Table
from ecs_sprites.stage.camera import CameraState, shown_cameras, shows_the_world
from ecs_sprites.stage.sprite import Layers, SpriteRef
from ecs_sprites.stage.transform import Transform


class Places(NamedTuple):
    """Points of the world, and for sprites the number of each one's layer."""

    points: np.ndarray
    layers: np.ndarray | None = None


def places_in(table: Table, rows: np.ndarray) -> Places:
    """Where those rows of a table with positions are."""
    layers = table.read(SpriteRef.layer, rows) if SpriteRef in table.components else None
    return Places(table.read(Transform.position, rows), layers)


def loudest(
    store: Store, places: Places | None, reach: float | None, count: int
) -> list[tuple[float, float, float]]:
    """For the `count` best heard places: the volume from 0 to 1, a rank among equals, and the pan.

    Each is heard by the view that shows it or comes nearest to that. With no places, it is in the middle.
    """
    if places is None:
        return [(1.0, 0.0, 0.0)]
    if not len(places.points):
        return []
    first, *others = _listeners(store)
    heard = _from_view(store, first, places)
    if others:
        misses = _misses(store, first, places, heard)
        for camera in others:
            other = _from_view(store, camera, places)
            other_misses = _misses(store, camera, places, other)
            heard, misses = np.where(other_misses < misses, other, heard), np.minimum(other_misses, misses)
    outside, distance, pan = heard
    ranks = distance if reach is None else distance + outside * 1e6  # so that the loudest come first
    best = np.argpartition(ranks, min(count, len(ranks)) - 1)[:count]
    volumes = np.ones(len(best)) if reach is None else np.maximum(1 - outside[best] / reach, 0)
    return list(zip(volumes.tolist(), (-ranks[best]).tolist(), pan[best].clip(-1, 1).tolist(), strict=True))


def _listeners(store: Store) -> Iterator[CameraState]:
    """The cameras that show the world, less any minimap: a small view that is zoomed out."""
    shown = list(filter(shows_the_world, shown_cameras(store))) or [store.resource(CameraState)]
    views = [each.view() for each in shown]
    areas = [view.size[0] * view.size[1] for view in views]
    largest = views[areas.index(max(areas))]
    for camera, view, area in zip(shown, views, areas, strict=True):
        if 4 * area >= max(areas) or view.zoom >= largest.zoom:
            yield camera


def _from_view(store: Store, camera: CameraState, places: Places) -> np.ndarray:
    """For each place: its screen pixels outside the view, those from the centre, and its pan."""
    view, points = camera.view(), places.points.astype(float).T
    half, origin = np.array(view.size)[:, None] / 2, np.array(view.origin)[:, None]
    with np.errstate(all="ignore"):
        screen = np.array(view.of_layer(None).to_screen(*points))
        for layer in () if places.layers is None else store.resource(Layers).named.values():
            if layer.screen:  # the HUD spans the window, whatever the views
                on_it = places.layers == layer.order
                screen[:, on_it] = points[:, on_it] * 2 * half / np.array(store.size)[:, None] + origin
            elif layer.parallax != (1, 1):
                on_it = places.layers == layer.order
                screen[:, on_it] = view.of_layer(layer).to_screen(*points[:, on_it])
        offsets = np.maximum(np.fmin(screen - (half + origin), 1e9), -1e9)  # NaN is far away too
    outside = np.maximum(abs(offsets) - half, 0)
    return np.array([np.hypot(*outside), np.hypot(*offsets), offsets[0] / half[0]])


def _misses(store: Store, camera: CameraState, places: Places, heard: np.ndarray) -> np.ndarray:
    """How badly a view shows each place: worst if it leaves out its layer, and best at its centre."""
    misses, layers = heard[0] * 1e6 + heard[1], camera.values["layers"]
    if layers is not None and places.layers is not None:
        misses[~np.isin(places.layers, list(store.resource(Layers).orders_of(layers)))] += 1e16
    return misses
