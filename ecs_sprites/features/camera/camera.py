"""The camera: which part of the world is seen."""

from __future__ import annotations

import math
import reprlib
from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

import numpy as np

from ecs_sprites.core.handles import Handle, Row, place_of, serial_of, store_of
from ecs_sprites.core.schedule import Phase, System
from ecs_sprites.core.settings import Settings, setting
from ecs_sprites.core.store import Store
from ecs_sprites.core.vector import Pair
from ecs_sprites.errors import InvalidValueError, UsageError, under_key
from ecs_sprites.features.camera.view import View
from ecs_sprites.features.sprite.layers import Layer, Layers
from ecs_sprites.features.transform.component import Transform
from ecs_sprites.spec import Flag, Keys, ListOf, Number, String, as_points

_FAR = 1e30
CAMERA_SPEC = Keys(
    {
        "position": ListOf(Number(-_FAR, _FAR), 2, doc="The world point at the view's centre."),
        "zoom": Number(1e-6, 1e6, doc="Screen pixels for each world pixel."),
        "rotation": Number(doc="Degrees that the camera is turned clockwise; the world turns the other way."),
        "follow": String(doc="The name of an entity to keep in view."),
        "smoothing": Number(0, doc="Seconds in which it closes 63% of the way to what it follows."),
        "dead_zone": ListOf(
            Number(0), 2, doc="Width and height, in world pixels, in which what it follows moves freely."
        ),
        "bounds": ListOf(Number(-_FAR, _FAR), 4, doc="x, y, width and height that the view stays inside."),
        "snap": Flag(doc="Draw the camera and every sprite at whole world pixels."),
    },
    doc="What part of the world is in view.",
)


class CameraState(Settings):
    """The camera's settings. `position` is None until it is moved, and `follow` is a serial."""

    state_key = "camera"

    DEFAULTS: ClassVar[dict[str, Any]] = {
        **{"position": None, "zoom": 1.0, "rotation": 0.0, "follow": None, "smoothing": 0.0},
        **{"dead_zone": (0.0, 0.0), "bounds": None, "snap": False},
    }
    STATE_SPEC = Keys({**CAMERA_SPEC.keys, "follow": Number(0, 2**62, whole=True)})
    _viewed: tuple[Any, View] | None = None

    @property
    def position(self) -> tuple[float, float]:
        """The world point at the view's centre."""
        return self.values["position"] or (self.store.size[0] / 2, self.store.size[1] / 2)

    def view(self) -> View:
        """What the camera sees now."""
        values = self.values
        if self._viewed is None or self._viewed[0] is not values:
            (x, y), size = self.position, self.store.size
            shift = (x - size[0] / 2, y - size[1] / 2)
            self._viewed = (values, View(size, shift, values["zoom"], values["rotation"], values["snap"]))
        return self._viewed[1]

    def track(self, share: float, *, dead_zone: bool = True) -> None:
        """Move `share` of the way to where what it follows is in the dead zone; then keep to the bounds."""
        values, centre = self.values, list(self.position)
        place = None if values["follow"] is None else self.store.locate(values["follow"])
        if place is None:
            values = {**values, "follow": None}
        elif Transform in place[0].components:
            target = place[0].cell(Transform.position, place[1]).tolist()
            if all(abs(each) < _FAR for each in target):
                for axis, free in enumerate(values["dead_zone"] if dead_zone else (0, 0)):
                    goal = min(max(centre[axis], target[axis] - free / 2), target[axis] + free / 2)
                    centre[axis] = goal if share == 1 else centre[axis] + (goal - centre[axis]) * share
        if (bounds := values["bounds"]) is not None:
            for axis, reach in enumerate(self.view().reach()):
                low, high = bounds[axis] + reach, bounds[axis] + bounds[axis + 2] - reach
                centre[axis] = min(max(centre[axis], low), high) if low <= high else (low + high) / 2
        self.values = values if tuple(centre) == self.position else {**values, "position": tuple(centre)}

    def share_in(self, dt: float) -> float:
        """How much of the way it goes in `dt` seconds."""
        return -math.expm1(-dt / self.values["smoothing"]) if self.values["smoothing"] else 1


class Camera:
    """A world's camera. Each attribute may be assigned, or several at once with `set`."""

    __slots__ = ("_settings",)

    def __init__(self, store: Store) -> None:
        self._settings = store.resource(CameraState)

    zoom = setting("zoom", "Screen pixels for each world pixel.")
    rotation = setting("rotation", "Degrees that the camera is turned clockwise.")
    smoothing = setting("smoothing", "Seconds in which it closes 63% of the way to what it follows.")
    dead_zone = setting("dead_zone", "Width and height, in world pixels, in which its target moves freely.")
    bounds = setting("bounds", "x, y, width and height in world pixels that the view stays inside, or None.")
    snap = setting("snap", "Whether the camera and every sprite are drawn at whole world pixels.")

    @property
    def position(self) -> Pair:
        """The world point at the view's centre."""
        return Pair(self._settings.position, partial(setattr, self, "position"))

    @position.setter
    def position(self, position: Any) -> None:
        self.set(position=position)

    @property
    def target(self) -> Any:
        """The entity that it follows, or None."""
        store, serial = self._settings.store, self._settings.values["follow"]
        return None if serial is None or store.locate(serial) is None else store.handle(serial)

    @property
    def visible(self) -> tuple[float, float, float, float]:
        """x, y, width and height, in world pixels, of the upright box round what is seen."""
        left, top, right, bottom = self._settings.view().of_layer(None).box()
        return left, top, right - left, bottom - top

    def set(self, **keys: Any) -> None:
        """Change any of the attributes, and `follow`. If one is wrong, none changes."""
        state = self._settings
        plain = {k: v for k, v in keys.items() if k != "follow" and not (k == "bounds" and v is None)}
        CAMERA_SPEC.check(plain)
        for key, value in plain.items():
            keys[key] = tuple(map(float, value)) if np.ndim(value) else type(state.DEFAULTS[key])(value)
        if keys.get("bounds") is not None and min(keys["bounds"][2:]) < 0:
            raise InvalidValueError("expected x, y, width and height, with no negative size", key=("bounds",))
        if keys.get("follow") is not None:
            with under_key("follow"):
                keys["follow"] = self._serial_of(keys["follow"])
        state.values = {**state.values, **keys}
        # A camera that has never been placed starts on its target, and does not glide in from the corner.
        starts = keys.get("follow") is not None and state.values["position"] is None
        state.track(1 if starts or not self.smoothing else 0, dead_zone=not starts)

    def follow(self, entity: Any, **keys: Any) -> None:
        """Keep an entity, or the one of that name, in view; None stops. `keys` are as for `set`."""
        self.set(follow=entity, **keys)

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
        return self._settings.view().of_layer(found)

    def _serial_of(self, entity: Any) -> int:
        store = self._settings.store
        if isinstance(entity, str):
            entity = store.named(entity)
        if not isinstance(entity, Row):
            hint = "; pick one member" if isinstance(entity, Handle) else ""
            raise InvalidValueError(f"expected one entity or its name, got {reprlib.repr(entity)}{hint}")
        if store_of(entity) is not store:
            raise UsageError(f"{entity!r} is in another world")
        place_of(entity, Transform)
        return serial_of(entity)

    def __repr__(self) -> str:
        return f"<Camera at {self.position}, zoom {self.zoom:g}>"


def _mapped(mapping: Callable[[Any, Any], tuple[Any, Any]], point: Any) -> Any:
    points = as_points(point, "point", nested=True)
    if points.ndim == 1:
        return Pair(mapping(*points.tolist()))
    return np.stack(mapping(points[..., 0], points[..., 1]), axis=-1)


class CameraSystem(System):
    """Moves the camera after what it follows, once that has moved."""

    priority = Phase.CAMERA

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._camera = store.resource(CameraState)

    def process(self, dt: float) -> None:
        if self._camera.values["follow"] is not None:
            self._camera.track(self._camera.share_in(dt))
