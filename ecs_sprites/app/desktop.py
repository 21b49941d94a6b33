"""Opening a pyglet window, and running pyglet's event loop.

pyglet is imported inside the functions, because importing its window module already needs a display.
"""

import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from ecs_sprites.errors import RenderError, UsageError

PREFERRED_SIZE = (1280, 720)
"""A small view is scaled by the largest whole number that keeps it within this, on a 96 DPI screen."""
_MOST_STEPS = 64
"""Of the platform's loop between two frames, so that a flood of events cannot stop the game."""
_stops: list[Callable[[], Any]] = []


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
    from ecs_sprites.render.gl.context import failing_as, has_display, keeping_signals

    if not has_display():
        raise RenderError("there is no display")
    import pyglet

    if pyglet.options.headless:
        raise RenderError("pyglet is in headless mode")
    if "pyglet.app" in sys.modules and pyglet.app.event_loop.is_running:
        raise UsageError("pyglet's event loop is already running; in your own window, use es.GameView")
    with failing_as("no OpenGL 3.3 window could be opened"), keeping_signals():
        if sys.platform == "linux" and pyglet.options.shadow_window and "pyglet.gl" not in sys.modules:
            pyglet.options.shadow_window = False  # it would delay the first frame, and can wait for the last
            try:
                import pyglet.window
            finally:
                pyglet.options.shadow_window = True
        screen = pyglet.display.get_display().get_default_screen()
        scaled_for_us = sys.platform == "darwin" or pyglet.options.dpi_scaling in ("scaled", "stretch")
        density = 1 if scaled_for_us else max(screen.get_scale(), 1)
        width, height = first_size(size, scale, (screen.width, screen.height), density)
        channels = {f"{name}_size": 8 for name in ("red", "green", "blue")}
        config = pyglet.gl.Config(double_buffer=True, major_version=3, minor_version=3, **channels)  # type: ignore[abstract]
        window = pyglet.window.Window(width, height, title, resizable=True, vsync=vsync, config=config)
    keep_vsync(window)
    return window


def close_window(window: Any) -> None:
    """Close it, leaving pyglet the hidden window in which GL objects outlive the others."""
    import pyglet

    try:
        if window.context is not None and pyglet.gl._shadow_window is None:
            window.switch_to()
            pyglet.gl._create_shadow_window()
    finally:
        window.close()


def keep_vsync(window: Any) -> None:
    """On Windows, pyglet turns the swap interval off for a window and then waits for nothing in its place."""
    if sys.platform == "win32" and window.vsync:
        window.context.set_vsync(True)


def size_on_desktop(window: Any) -> tuple[int, int]:
    """The window's size in the units that it is placed and made in. On macOS those are not pixels."""
    return (window._width, window._height) if sys.platform == "darwin" else window.get_size()


class RefreshRate:
    """The frames a second of the screen that a window is on; 60 where that does not say."""

    def __init__(self, window: Any) -> None:
        self._window, self._screen = window, window.screen
        self._rate, self._next_look = 60.0, 0.0
        self._place = (0, 0)

    def __call__(self) -> float:
        if (now := time.perf_counter()) >= self._next_look:
            (x, y), (width, height) = self._window.get_location(), size_on_desktop(self._window)

            def holds_it(screen: Any) -> bool:
                return (
                    0 <= x + width / 2 - screen.x < screen.width
                    and 0 <= y + height / 2 - screen.y < screen.height
                )

            # Listing the screens can take longer than a frame, so it waits until the window has left one.
            if not self._next_look or (not holds_it(self._screen) and self._place != (x, y)):
                self._screen = next(filter(holds_it, self._window.display.get_screens()), self._screen)
                try:
                    self._rate = min(max(float(self._screen.get_mode().rate), 60), 360)
                except (AttributeError, TypeError, ValueError, NotImplementedError):
                    self._rate = 60
            self._place, self._next_look = (x, y), now + 0.5
        return self._rate


def next_deadline(deadline: float, now: float, interval: float) -> float:
    """When the next frame is due. It counts from the last deadline, so that late wake-ups do not add up."""
    return max(deadline + interval, now - interval)


def run_frames(
    window: Any,
    frame: Callable[[], bool],
    interval: Callable[[], float],
    on_close: Callable[[], Any] | None = None,
) -> None:
    """In pyglet's loop, call `frame` at most every ``interval()`` seconds until it returns False or raises.

    Closing the window calls `on_close`, or else ends it. The caller closes the window, after its GL objects.
    """
    import pyglet

    failures: list[BaseException] = []
    running, inside, deadline = True, False, time.perf_counter()

    def stop() -> Any:
        nonlocal running
        running = False
        pyglet.app.exit()

    def guarded(function: Callable[[], Any]) -> bool:
        try:
            function()
        except BaseException as error:  # on macOS, and in a resize on Windows, C code would swallow it
            failures.append(error)
            stop()
        return True

    def tick(_: float) -> None:
        nonlocal inside, deadline
        if inside or not running:
            return
        inside, began = True, time.perf_counter()
        guarded(lambda: (window.switch_to(), frame() or stop()))
        inside = False
        if running:
            deadline = next_deadline(deadline, time.perf_counter(), interval())
        # pyglet counts from the start of this tick, and with no delay would call again before any event.
        pyglet.clock.schedule_once(tick, max(deadline - began, 1e-6))

    window.push_handlers(on_close=lambda: guarded(on_close or stop))
    # While a window is dragged, Windows has pyglet draw and flip it at times of its own; `frame` does both.
    window.draw = lambda dt: None
    pyglet.clock.schedule_once(tick, 0)
    try:
        with _taking_all_events(window), _instead_of_terminating(guarded, on_close or stop):
            pyglet.app.run(None)
    finally:
        pyglet.clock.unschedule(tick)
        pyglet.app.event_loop.is_running = False  # left set by a KeyboardInterrupt
    if failures:
        raise failures.pop()


@contextmanager
def _taking_all_events(window: Any) -> Iterator[None]:
    """Make each step of the platform's loop take all the input that waits. With vsync a frame has only one.

    Cocoa's takes one event. That of Windows serves one pad or else the window, and X11's a few pad events.
    """
    import pyglet

    platform: Any = pyglet.app.platform_event_loop
    step = platform.step

    def step_through_all(timeout: float | None = None) -> None:
        step(timeout)
        if sys.platform != "win32" and window.context is not None:
            window.dispatch_events()
        for _ in range(0 if sys.platform == "darwin" else _MOST_STEPS):
            if not step(0):
                break

    platform.step = step_through_all
    try:
        yield
    finally:
        platform.step = step


@contextmanager
def _instead_of_terminating(
    guarded: Callable[[Callable[[], Any]], Any], close: Callable[[], Any]
) -> Iterator[None]:
    """On macOS, Cmd-Q would end the process with no return to Python, and Cocoa would swallow Ctrl-C."""
    cocoa, usual = sys.modules.get("pyglet.app.cocoa"), signal.getsignal(signal.SIGINT)
    if cocoa is None:
        yield
        return
    _answer_cocoa(cocoa)
    _stops.append(lambda: guarded(close))
    if callable(usual):

        def interrupt(number: int, frame: Any) -> None:
            signal.signal(signal.SIGINT, usual)  # so that a second one also ends a system that hangs
            guarded(lambda: usual(number, frame))

        signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        _stops.pop()
        if callable(usual):
            signal.signal(signal.SIGINT, usual)


@cache
def _answer_cocoa(cocoa: Any) -> None:
    @cocoa._AppDelegate_Implementation._AppDelegate.method("Q@")
    def applicationShouldTerminate_(delegate: Any, application: Any) -> int:
        for stop in _stops:
            stop()
        return int(not _stops)  # 0 cancels
