"""The settings of the world's camera and of further views, and the view that each gives."""

import math
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

import numpy as np

from ecs_sprites.ecs import LOCATING, Declared, Field, Resource, Settings, Store
from ecs_sprites.errors import InvalidValueError, UsageError
from ecs_sprites.spec import RGBA, Color, Flag, Keys, ListOf, Number, String
from ecs_sprites.stage.camera.effects import PixelLock, Shakes
from ecs_sprites.stage.camera.view import View, rounding_to
from ecs_sprites.stage.sprite import ANY_LAYER
from ecs_sprites.stage.transform import Transform

FAR = 1e30
CAMERA_SPEC = Keys(
    {
        "position": ListOf(Number(-FAR, FAR), 2, doc="The world point at the view's centre."),
        "zoom": Number(1e-6, 1e6, doc="Screen pixels for each world pixel."),
        "rotation": Number(doc="Degrees that the camera is turned clockwise; the world turns the other way."),
        "follow": String(doc="The name of an entity to keep in view."),
        "smoothing": Number(0, doc="Seconds in which it closes 63% of the way to what it follows."),
        "dead_zone": ListOf(
            Number(0), 2, doc="Width and height, in world pixels, in which what it follows moves freely."
        ),
        "bounds": ListOf(Number(-FAR, FAR), 4, doc="x, y, width and height that the view stays inside."),
        "snap": Flag(doc="Draw the camera and every sprite at whole world pixels."),
        "rect": ListOf(Number(0, whole=True), 4, doc="x, y, width and height of its part of the window."),
        "layers": ListOf(ANY_LAYER, doc="The layers that it shows; by default, all but the HUD."),
        "background": Color(doc="The colour behind what it shows; by default, the world's."),
        "shown": Flag(doc="Whether it is drawn; true by default."),
    },
    doc="What part of the world is in view.",
)


class _Numbers(Declared):
    _spreads = False

    def __init__(self, shape: int | tuple[()], low: float, high: float = FAR) -> None:
        super().__init__(np.float64, shape, default=1, within=Number(low, high), tween=True)


class CameraState(Settings):
    """The camera's settings. `follow` is a uid.

    `position` is None until it is moved or has followed into a step. Until then it is wherever its target is,
    so that it never glides in from a place where it was not seen. `found_at` is where that target was at
    first, which serves as long as it stays in the dead zone.
    """

    state_key = "camera"

    DEFAULTS: ClassVar[dict[str, Any]] = {
        **{"position": None, "zoom": 1.0, "rotation": 0.0, "follow": None, "smoothing": 0.0},
        **{"dead_zone": (0.0, 0.0), "bounds": None, "snap": False},
        **{"rect": None, "layers": None, "background": None, "shown": True, "found_at": None},
    }
    STATE_SPEC = Keys(
        {
            **CAMERA_SPEC.keys,
            "follow": Number(0, 2**62, whole=True),
            "background": RGBA,
            "found_at": CAMERA_SPEC.keys["position"],
        }
    )
    TWEENED: ClassVar[dict[str, Field]] = {
        **{"position": _Numbers(2, -FAR), "zoom": _Numbers((), 1e-6, 1e6), "rotation": _Numbers((), -FAR)},
        **{"smoothing": _Numbers((), 0), "dead_zone": _Numbers(2, 0), "bounds": _Numbers(4, -FAR)},
    }
    is_steered = False
    """Whether a tween has moved it in this step, so that following does not undo that."""
    _viewed: tuple[Any, View] | None = None

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.shakes, self.lock = store.resource(Shakes), store.resource(PixelLock)

    def set_state(self, state: Any) -> None:
        super().set_state(state)
        if self.values["rect"] is not None:
            self.values["rect"] = self.checked_rect(self.values["rect"])

    def current(self) -> Mapping[str, Any]:
        return {**self.values, "position": self.position}

    def update(self, changed: Mapping[str, Any]) -> None:
        super().update(changed)
        if "bounds" in changed:
            x, y, width, height = changed["bounds"]
            super().update({"bounds": (x, y, max(width, 0.0), max(height, 0.0))})
        self.is_steered |= "position" in changed
        self.keep_in_bounds()

    def checked_rect(self, rect: Any) -> tuple[int, ...]:
        """Four whole numbers as a rectangle, if it lies in the window."""
        (x, y, width, height), (across, down) = map(int, rect), self.store.size
        if min(width, height) < 1 or x + width > across or y + height > down:
            message = f"expected x, y, width and height inside the window's {across}x{down} pixels"
            raise InvalidValueError(message, key=("rect",))
        return x, y, width, height

    @property
    def position(self) -> tuple[float, float]:
        """The world point at the view's centre."""
        if self.values["position"] is not None:
            return self.values["position"]
        at, first, free = self._target(), self.values["found_at"], self.values["dead_zone"]
        if first and (not at or all(abs(at[axis] - first[axis]) <= free[axis] / 2 for axis in range(2))):
            at = list(first)
        return self._in_bounds(at or [self.store.size[0] / 2, self.store.size[1] / 2])

    def view(self) -> View:
        """What the camera sees now."""
        values = self.values
        start = self.position if values["position"] is None and values["follow"] is not None else None
        key = (values, self.lock.axes, self.shakes.running, start)
        if self._viewed is None or self._viewed[0] != key:
            rect = self._rect()
            view = View(rect[2:], self._shift(), values["zoom"], values["rotation"], values["snap"], rect[:2])
            if view.snap:
                view = self._snapped(view)
            if self.shakes.running:
                x, y = (round(each) if view.snap else each for each in self.shakes.offset())
                view = view._replace(shift=(view.shift[0] + x, view.shift[1] + y))
            self._viewed = (key, view)
        return self._viewed[1]

    def start(self) -> None:
        """If it follows something and has no position of its own, take the one that it has now."""
        if self.values["position"] is None and self.values["follow"] is not None:
            if place := self.store.locate(self.values["follow"]):
                self.store.send(LOCATING, place[0])  # a child has yet to catch up with its parent
            self.values = {**self.values, "position": self.position, "found_at": None}
            self.track(0)

    def track(self, share: float) -> None:
        """Move `share` of the way to where what it follows is in the dead zone; then keep to the bounds."""
        if self.values["position"] is None:
            at, self.lock.axes = self._target(), ()
            self.values = {**self.values, "found_at": at and tuple(at)}
            return
        values, centre, before, target = self.values, list(self.position), self._shift(), self._target()
        if target is not None:
            for axis, free in enumerate(values["dead_zone"]):
                goal = min(max(centre[axis], target[axis] - free / 2), target[axis] + free / 2)
                centre[axis] = goal if share == 1 else centre[axis] + (goal - centre[axis]) * share
        elif values["follow"] is not None and self.store.locate(values["follow"]) is None:
            self.values = {**values, "follow": None}
        self.keep_in_bounds(centre)
        if target is not None and values["snap"]:
            self.lock.follow(target, before, self._shift())
        else:
            self.lock.axes = ()

    def keep_in_bounds(self, centre: list[float] | None = None) -> None:
        """Go to `centre`, or stay, as nearly as the bounds allow."""
        position = self._in_bounds(centre or list(self.position))
        if position != self.position:
            self.values = {**self.values, "position": position}

    def _in_bounds(self, centre: list[float]) -> tuple[float, float]:
        for axis, (low, high) in enumerate(self._limits()):
            centre[axis] = min(max(centre[axis], low), high) if low <= high else (low + high) / 2
        return centre[0], centre[1]

    def _target(self) -> list[float] | None:
        """Where what it follows is, if that is anywhere."""
        place = None if self.values["follow"] is None else self.store.locate(self.values["follow"])
        if place is None or Transform not in place[0].components:
            return None
        at = place[0].cell(Transform.position, place[1]).tolist()
        return at if abs(at[0]) < FAR and abs(at[1]) < FAR else None

    def share_in(self, dt: float) -> float:
        """How much of the way it goes in `dt` seconds."""
        return -math.expm1(-dt / self.values["smoothing"]) if self.values["smoothing"] else 1

    def _shift(self) -> tuple[float, float]:
        (x, y), size = self.position, self._rect()[2:]
        return x - size[0] / 2, y - size[1] / 2

    def _rect(self) -> Any:
        return self.values["rect"] or (0, 0, *self.store.size)

    def _limits(self) -> list[tuple[float, float]]:
        """The least and most that the centre may be on each axis, if there are bounds."""
        values = self.values
        if (bounds := values["bounds"]) is None:
            return []
        reaches = enumerate(View(self._rect()[2:], zoom=values["zoom"], rotation=values["rotation"]).reach())
        return [(bounds[axis] + reach, bounds[axis] + bounds[axis + 2] - reach) for axis, reach in reaches]

    def _snapped(self, view: View) -> View:
        """`view`, shifted so that it rounds to the whole pixels that keep the target still and the bounds."""
        shift, limits, lock = list(view.shift), self._limits(), self.lock.axes
        for axis in range(2):
            whole: float = math.floor(shift[axis] + 0.5)
            if lock and abs(lock[axis][0] - shift[axis]) <= 1.2:
                whole = lock[axis][0]
            if limits:
                low, high = (each - view.size[axis] / 2 for each in limits[axis])
                low, high = math.ceil(low - 1e-9), math.floor(high + 1e-9)
                whole = min(max(whole, low), high) if low <= high else math.floor(shift[axis] + 0.5)
            shift[axis] = rounding_to(whole, shift[axis])
        return view._replace(shift=(shift[0], shift[1]), target=(lock[0][2], lock[1][2]) if lock else None)


class Views(Resource):
    """By name, in the order that they are drawn. Each has shakes and a pixel lock of its own."""

    state_key = "views"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.named: dict[str, CameraState] = {}
        self._ever: dict[str, CameraState] = {}
        """Kept, so that a `Camera` still works after a restore."""

    def blank(self, name: str) -> CameraState:
        """The settings for a new one, which is not yet among `named`."""
        String().check(name, ("name",))
        if name in self.named:
            raise UsageError(f"there is already a view called {name!r}")
        return self._with_state(name, {})

    def _with_state(self, name: str, state: dict[str, Any]) -> CameraState:
        if name not in self._ever:
            camera = self._ever[name] = CameraState(self.store)
            camera.shakes, camera.lock = Shakes(self.store), PixelLock(self.store)
        for part in _parts(self._ever[name]):
            part.set_state(state.get(part.state_key))
        return self._ever[name]

    def get_state(self) -> Any:
        return self._by_name(lambda part: part.get_state())

    def set_state(self, state: Any) -> None:
        self.named = {str(name): self._with_state(str(name), each) for name, each in (state or {}).items()}

    def hashed_state(self) -> Any:
        return self._by_name(lambda part: part.hashed_state())

    def _by_name(self, read: Callable[[Resource], Any]) -> Any:
        return {
            name: {part.state_key: state for part in _parts(camera) if (state := read(part)) is not None}
            for name, camera in self.named.items()
        } or None


def cameras_of(store: Store) -> tuple[CameraState, ...]:
    """The world's own and the further views, from back to front."""
    return store.resource(CameraState), *store.resource(Views).named.values()


def _parts(camera: CameraState) -> tuple[Resource, ...]:
    return camera, camera.shakes, camera.lock
