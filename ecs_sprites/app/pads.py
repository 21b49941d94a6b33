"""pyglet's controllers, as pads 1 to 4."""

import ctypes
import math
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from ecs_sprites.app.loop import Loop
from ecs_sprites.plugins.input import PAD_NUMBERS, input_of

DOWN_AT, UP_AT = 0.5, 0.35
"""Strengths at which a stick or trigger counts as pressed, and as let go. The gap stops a flicker."""


@cache
def controller_manager() -> Any:
    """pyglet's, which cannot be closed and so is made once; None on a machine with no input devices."""
    import pyglet

    if sys.platform == "win32":
        try:
            with suppress(OSError):
                ctypes.WinDLL("xinput1_4")[108]
        except AttributeError:  # pyglet needs that function, which older Wine lacks; DirectInput then serves
            pyglet.options.win32_disable_xinput = True
    try:
        return pyglet.input.ControllerManager()
    except OSError:
        return None


@dataclass
class Pad:
    """The state of one controller, in a window or a page. A stick's y points up."""

    number: int
    buttons: dict[str, float] = field(default_factory=dict)
    sticks: dict[str, tuple[float, float]] = field(default_factory=dict)
    triggers: dict[str, float] = field(default_factory=dict)
    sent: dict[str, tuple[bool, float]] | None = None

    def send(self, loop: Loop) -> None:
        """Tell the loop, if anything has changed."""
        if (controls := self.controls(input_of(loop.game).dead_zone)) != self.sent:
            self.sent = controls
            loop.set_pad(self.number, controls)

    def controls(self, dead_zone: float) -> dict[str, tuple[bool, float]]:
        """For each control, whether it is down and how far it is pushed."""

        def beyond(travel: float) -> float:
            return min(max(travel - dead_zone, 0) / (1 - dead_zone), 1)

        far = {**self.buttons, **{name: beyond(travel) for name, travel in self.triggers.items()}}
        for name, (x, y) in self.sticks.items():
            # A round dead zone keeps the direction, where one on each axis would pull towards the axes.
            scale = beyond(length) / length if (length := math.hypot(x, y)) else 0
            far.update({f"{name}_{way}": each for way, each in _directions(x * scale, y * scale).items()})
        held = {name for name, (down, _) in (self.sent or {}).items() if down}
        return {
            name: (each >= (UP_AT if name in held else DOWN_AT), round(each, 3)) for name, each in far.items()
        }


class Pads:
    """Follows the controllers, once the game has named a pad's control. Each takes the lowest free number."""

    def __init__(self, loop: Loop) -> None:
        self._loop = loop
        self._manager: Any = None
        self._pads: dict[Any, Pad] = {}

    def update(self) -> None:
        """Before a frame's steps: send where the sticks are. They move far more often than a game steps."""
        if self._manager is None and input_of(self._loop.game).wants_pads and not self._loop.replaying:
            self._manager = controller_manager()
            if self._manager is not None:
                self._manager.push_handlers(self)
                self._open_waiting()
        for controller in self._pads:
            self._send(controller)

    def close(self) -> None:
        """Let go of the controllers."""
        if self._manager is not None:
            self._manager.remove_handlers(self)
        for controller in list(self._pads):
            self._drop(controller)

    def on_connect(self, controller: Any) -> None:
        from pyglet.input import DeviceException

        free = sorted(set(PAD_NUMBERS) - {pad.number for pad in self._pads.values()})
        if free and controller not in self._pads:
            with suppress(DeviceException, OSError):  # in use, forbidden, or already gone
                controller.open()
                controller.push_handlers(self)
                self._pads[controller] = Pad(free[0])
                self._send(controller)

    def on_disconnect(self, controller: Any) -> None:
        if controller in self._pads:
            self._loop.set_pad(self._drop(controller), None)
            self._open_waiting(but=controller)

    def on_button_press(self, controller: Any, button: str) -> None:
        self._set_buttons(controller, {_our_name(button): 1})

    def on_button_release(self, controller: Any, button: str) -> None:
        self._set_buttons(controller, {_our_name(button): 0})

    def on_dpad_motion(self, controller: Any, vector: Any) -> None:
        self._set_buttons(controller, _directions(*vector))

    def on_stick_motion(self, controller: Any, stick: str, vector: Any) -> None:
        self._pads[controller].sticks[_our_name(stick)] = tuple(vector)

    def on_trigger_motion(self, controller: Any, trigger: str, value: float) -> None:
        self._pads[controller].triggers[_our_name(trigger)] = value

    def _set_buttons(self, controller: Any, buttons: dict[str, float]) -> None:
        self._pads[controller].buttons.update(buttons)
        self._send(controller)

    def _send(self, controller: Any) -> None:
        pad = self._pads[controller]
        _read_axes(controller, pad)
        pad.send(self._loop)

    def _open_waiting(self, but: Any = None) -> None:
        for controller in self._manager.get_controllers():
            if controller is not but:
                self.on_connect(controller)

    def _drop(self, controller: Any) -> int:
        controller.remove_handlers(self)
        with suppress(OSError):
            controller.close()
        return self._pads.pop(controller).number


def _read_axes(controller: Any, pad: Pad) -> None:
    """Read a mapped pad's sticks and triggers, for which pyglet ignores a mapping's `~`, `+` and `-`."""
    for side in ("left", "right"):
        x, y, trigger = (_travel(controller, side + part) for part in ("x", "y", "trigger"))
        if x is not None or y is not None:
            pad.sticks[f"{side}_stick"] = (0 if x is None else 2 * x - 1, 0 if y is None else 1 - 2 * y)
        if trigger is not None:
            pad.triggers[f"{side}_trigger"] = trigger


def _travel(controller: Any, name: str) -> float | None:
    """How far along its range the axis mapped to `name` is, from 0 to 1, if it has a reading."""
    relation, axes = getattr(controller, "_mapping", {}).get(name), getattr(controller, "_axis_controls", ())
    if relation is None or relation.control_type != "axis" or relation.index >= len(axes):
        return None
    axis = axes[relation.index]
    if axis.value is None or axis.min == axis.max:
        return None
    travel = (axis.value - axis.min) / (axis.max - axis.min)
    travel = 1 - travel if axis.inverted else travel
    by_sign = {"INVERTED": 1 - travel, "POSITIVE": 2 * travel - 1, "NEGATIVE": 1 - 2 * travel}
    return min(max(by_sign.get(relation.sign.name, travel), 0), 1)


def _our_name(name: str) -> str:
    return name.replace("left", "left_").replace("right", "right_")


def _directions(x: float, y: float) -> dict[str, float]:
    """pyglet's y points up."""
    return {"left": max(-x, 0), "right": max(x, 0), "up": max(y, 0), "down": max(-y, 0)}
