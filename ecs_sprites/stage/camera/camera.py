"""The camera: which part of the world is seen."""

import reprlib
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ecs_sprites.colors import parse_color
from ecs_sprites.ecs import (
    Handle,
    Pair,
    Row,
    Store,
    System,
    Tweenable,
    Vector,
    place_of,
    setting,
    store_of,
    uid_of,
)
from ecs_sprites.errors import InvalidValueError, UsageError, under_key
from ecs_sprites.spec import as_points
from ecs_sprites.stage.camera.state import CAMERA_SPEC, FAR, CameraState, Views
from ecs_sprites.stage.camera.view import View
from ecs_sprites.stage.sprite import Layer, Layers
from ecs_sprites.stage.transform import Transform


class Camera(Tweenable):
    """A world's camera, or a further view. Attributes may be assigned, or several at once with `set`."""

    __slots__ = ("_settings",)

    def __init__(self, store: Store, _settings: CameraState | None = None) -> None:
        self._settings = _settings or store.resource(CameraState)

    zoom = setting("zoom", "Screen pixels for each world pixel.")
    rotation = setting("rotation", "Degrees that the camera is turned clockwise.")
    smoothing = setting("smoothing", "Seconds in which it closes 63% of the way to what it follows.")
    dead_zone = setting("dead_zone", "Width and height, in world pixels, in which its target moves freely.")
    bounds = setting("bounds", "x, y, width and height in world pixels that the view stays inside, or None.")
    snap = setting("snap", "Whether the camera and every sprite are drawn at whole world pixels.")
    rect = setting("rect", "x, y, width and height in logical pixels of its part of the window, or None.")
    layers = setting("layers", "The names or numbers of the layers that it shows, or None.", is_pair=False)
    background = setting("background", "The colour behind what it shows; None for the world's.")
    shown = setting("shown", "Whether it is drawn.")

    @property
    def position(self) -> Pair:
        """The world point at the view's centre."""
        return Pair(self._settings.position, partial(setattr, self, "position"))

    @position.setter
    def position(self, position: Any) -> None:
        # Games move it every step, and `set` takes as long as a whole small step.
        x, y = position if type(position) in (tuple, Pair, Vector) and len(position) == 2 else (FAR, FAR)
        if type(x) in (float, int) and type(y) in (float, int) and abs(x) < FAR and abs(y) < FAR:
            state = self._settings
            state.values = {**state.values, "position": (float(x), float(y))}
            state.track(0 if state.values["smoothing"] else 1)
        else:
            self.set(position=position)

    @property
    def target(self) -> Any:
        """The entity that it follows, or None."""
        store, uid = self._settings.store, self._settings.values["follow"]
        return None if uid is None or store.locate(uid) is None else store.handle(uid)

    @property
    def visible(self) -> tuple[float, float, float, float]:
        """x, y, width and height, in world pixels, of the upright box round what is seen."""
        left, top, right, bottom = self._settings.view().of_layer(None).box()
        return left, top, right - left, bottom - top

    def set(self, **keys: Any) -> None:
        """Change any of the attributes, and `follow`. If one is wrong, none changes."""
        state = self._settings
        parsers: dict[str, Callable[[Any], Any]] = {
            "bounds": lambda bounds: tuple(map(float, bounds)),
            "rect": state.checked_rect,
            "layers": state.store.resource(Layers).checked,
            "background": parse_color,
        }
        plain = {k: v for k, v in keys.items() if k != "follow" and not (k in parsers and v is None)}
        CAMERA_SPEC.check(plain)
        for key, value in plain.items():
            if key in parsers:
                keys[key] = parsers[key](value)
            else:
                keys[key] = tuple(map(float, value)) if np.ndim(value) else type(state.DEFAULTS[key])(value)
        if keys.get("bounds") is not None and min(keys["bounds"][2:]) < 0:
            raise InvalidValueError("expected x, y, width and height, with no negative size", key=("bounds",))
        if keys.get("follow") is not None:
            with under_key("follow"):
                keys["follow"] = self._uid_of(keys["follow"])
        if "follow" in keys and keys["follow"] is None:
            state.start()  # so that it stays where it is
        state.values = {**state.values, **keys}
        state.track(0 if self.smoothing else 1)

    def follow(self, entity: Any, **keys: Any) -> None:
        """Follow an entity, given as itself or by name; None stops following. `keys` are as for `set`."""
        self.set(follow=entity, **keys)

    def shake(self, strength: float, duration: float) -> None:
        """Jolt the view by up to `strength` world pixels, dying away in `duration` seconds.

        Bounds, `time_scale` and hit-stop do not hold it back, and `position` is left alone.
        """
        self._settings.shakes.add(strength, duration)

    def screen_to_world(self, point: Any, layer: str | int | None = None) -> Any:
        """A point in logical screen pixels, or an array of them, in world pixels; on `layer` if given."""
        return _mapped(self._view(layer).to_world, point)

    def world_to_screen(self, point: Any, layer: str | int | None = None) -> Any:
        """A point in world pixels, or an array of them, in logical screen pixels; on `layer` if given."""
        return _mapped(self._view(layer).to_screen, point)

    def _view(self, layer: str | int | None) -> View:
        layers = self._settings.store.resource(Layers)
        order = layers.order_of(layer) if isinstance(layer, str) else layer
        found: Layer | None = next((each for each in layers.named.values() if each.order == order), None)
        view = self._settings.view()
        if found is not None and found.screen and found.order in layers.orders_of(self.layers or ()):
            return view.of_layer(found)._replace(origin=view.origin)
        return view.of_layer(found)

    def _uid_of(self, entity: Any) -> int:
        store = self._settings.store
        if isinstance(entity, str):
            entity = store.named(entity)
        if not isinstance(entity, Row):
            hint = "; pick one member" if isinstance(entity, Handle) else ""
            raise InvalidValueError(f"expected one entity or its name, got {reprlib.repr(entity)}{hint}")
        if store_of(entity) is not store:
            raise UsageError(f"{entity!r} is in another world")
        place_of(entity, Transform)
        return uid_of(entity)

    def __repr__(self) -> str:
        return f"<Camera at {self.position}, zoom {self.zoom:g}>"


def _mapped(mapping: Callable[[Any, Any], tuple[Any, Any]], point: Any) -> Any:
    points = as_points(point, "point", nested=True)
    if points.ndim == 1:
        return Pair(mapping(*points.tolist()))
    return np.stack(mapping(points[..., 0], points[..., 1]), axis=-1)


def add_view(store: Store, name: str, keys: dict[str, Any]) -> Camera:
    """`World.add_view`."""
    views = store.resource(Views)
    camera = Camera(store, state := views.blank(name))
    camera.set(**keys)
    views.named[name] = state
    return camera


class CameraSystem(System):
    """Moves each camera after what it follows, once that has moved."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._camera, self._views = store.resource(CameraState), store.resource(Views)

    def process(self, dt: float) -> None:
        for camera in (self._camera, *self._views.named.values()):
            if camera.shakes.running:
                camera.shakes.advance(dt)
            if camera.values["follow"] is not None:
                camera.start()
                camera.track(0 if camera.is_steered else camera.share_in(dt))
            camera.is_steered = False
