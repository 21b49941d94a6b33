"""Opening a pyglet window, and running pyglet's event loop.

pyglet is imported inside the functions, because importing its window module already needs a display.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

from ecs_sprites.errors import RenderError, UsageError

PREFERRED_SIZE = (1280, 720)
"""A small view is scaled by the largest whole number that keeps it within this, on a 96 DPI screen."""


def first_size(
    size: tuple[int, int], scale: float | None, screen: tuple[int, int], density: float = 1
) -> tuple[int, int]:
    """A new window's size for a view of `size`. `density` is the screen's DPI over 96."""
    if scale is None:
        wanted = max(1, min(most / side for most, side in zip(PREFERRED_SIZE, size, strict=True))) * density
        scale = min(wanted, *(room / side for room, side in zip(screen, size, strict=True)))
        scale = int(scale) or scale
    else:
        scale *= density
    return max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)


def open_window(size: tuple[int, int], title: str, scale: float | None = None, vsync: bool = True) -> Any:
    """A resizable OpenGL 3.3 window for a view of `size`, or a `RenderError` that says why there is none."""
    from ecs_sprites.render.gl.context import has_display

    if not has_display():
        raise RenderError("there is no display")
    import pyglet

    if pyglet.options.headless:
        raise RenderError("pyglet is in headless mode")
    if "pyglet.app" in sys.modules and pyglet.app.event_loop.is_running:
        raise UsageError("pyglet's event loop is already running; in your own window, use RenderSystem")
    try:
        screen = pyglet.display.get_display().get_default_screen()
        scaled_for_us = sys.platform == "darwin" or pyglet.options.dpi_scaling in ("scaled", "stretch")
        density = 1 if scaled_for_us else max(screen.get_scale(), 1)
        width, height = first_size(size, scale, (screen.width, screen.height), density)
        channels = {f"{name}_size": 8 for name in ("red", "green", "blue")}
        config = pyglet.gl.Config(double_buffer=True, major_version=3, minor_version=3, **channels)  # type: ignore[abstract]
        return pyglet.window.Window(width, height, title, resizable=True, vsync=vsync, config=config)
    except Exception as error:  # pyglet has no base class for the many ways that this fails
        raise RenderError(
            f"no OpenGL 3.3 window could be opened ({error or type(error).__name__})"
        ) from error


def refresh_rate(window: Any) -> float:
    """The screen's frames a second; 60 where it does not say."""
    try:
        return min(max(float(window.screen.get_mode().rate), 60), 360)
    except (AttributeError, TypeError, NotImplementedError):
        return 60


def run_frames(window: Any, frame: Callable[[], bool], interval: float) -> None:
    """In pyglet's event loop, call `frame` every `interval` seconds until it returns False or raises.

    Closing the window ends it too, and leaves the window for the caller to close after its GL objects.
    """
    import pyglet

    failures: list[BaseException] = []
    running, inside = True, False

    def stop() -> bool:
        nonlocal running
        running = False
        pyglet.app.exit()
        return True

    def tick(_: float) -> None:
        nonlocal inside
        if inside or not running:
            return
        inside = True
        try:
            window.switch_to()
            if not frame():
                stop()
        except BaseException as error:  # on macOS, and in a resize on Windows, C code would swallow it
            failures.append(error)
            stop()
        finally:
            inside = False

    window.push_handlers(on_close=stop)
    # While a window is dragged, Windows has pyglet draw and flip it at times of its own; `frame` does both.
    window.draw = lambda dt: None
    if interval:
        pyglet.clock.schedule_interval(tick, interval)
    else:
        pyglet.clock.schedule(tick)
    try:
        pyglet.app.run(None)
    finally:
        pyglet.clock.unschedule(tick)
        pyglet.app.event_loop.is_running = False  # left set by a KeyboardInterrupt
    if failures:
        raise failures.pop()
