"""What the worker asks of a contender's scene."""

from __future__ import annotations

from typing import Any

import numpy as np

from benchmarks.workloads import HEIGHT, WIDTH


class Scene:
    """`update` is everything in a frame but the draw call, and `draw` returns when the picture is done."""

    def prepare(self) -> None:
        """Untimed work before a frame, such as drawing the workload's random numbers."""

    def update(self) -> None:
        raise NotImplementedError

    def draw(self) -> None:
        """Scenes that time something other than a frame draw nothing."""

    def check(self, steps: int) -> dict[str, Any]:
        """Exit unless the work of `steps` updates was done. Returns tallies that all must agree on."""
        raise NotImplementedError


def gl_pixels() -> np.ndarray:
    """The current framebuffer."""
    from pyglet import gl

    pixels = np.empty((HEIGHT, WIDTH, 4), np.uint8)
    gl.glReadPixels(0, 0, WIDTH, HEIGHT, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels.ctypes.data)
    return pixels


def gl_window() -> Any:
    """A hidden window. Every GL contender has the same kind, with pyglet's check of each GL call off."""
    import pyglet

    config = pyglet.gl.Config(
        red_size=8,
        green_size=8,
        blue_size=8,
        alpha_size=8,
        depth_size=24,
        double_buffer=True,
        major_version=3,
        minor_version=3,
    )
    return pyglet.window.Window(WIDTH, HEIGHT, visible=False, vsync=False, config=config)
