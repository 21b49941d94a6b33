"""Finding a GL context to draw pictures in, with or without a display."""

import ctypes
import ctypes.util
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

from ecs_sprites.errors import RenderError

_failure: str | None = None
_locks: dict[int, threading.RLock] = {}
"""By process, as a fork may find its parent's held. pyglet has one current context for all threads."""


def has_display() -> bool:
    """Whether a window could be opened. It does not import pyglet."""
    if not sys.platform.startswith(("linux", "freebsd", "openbsd")):
        return True
    if not os.environ.get("DISPLAY"):
        return False
    try:
        xlib = ctypes.CDLL("libX11.so.6" if sys.platform == "linux" else ctypes.util.find_library("X11"))
        xlib.XInitThreads()  # as pyglet will, for it must be the first call
        xlib.XOpenDisplay.restype, xlib.XOpenDisplay.argtypes = ctypes.c_void_p, [ctypes.c_char_p]
        xlib.XCloseDisplay.argtypes = [ctypes.c_void_p]
    except (OSError, AttributeError):
        return False
    connection = xlib.XOpenDisplay(None)
    if connection:
        _connections.append(connection)  # closing its last one would make an X server reset
        for older in _connections[:-1]:
            xlib.XCloseDisplay(older)
        del _connections[:-1]
    return bool(connection)


_connections: list[int] = []


@contextmanager
def offscreen_context(*, any_thread: bool = True) -> Iterator[None]:
    """Keep this thread's GL context, or make a hidden one current; `RenderError` if there can be none.

    The main thread keeps the hidden one. Another may have it for the block, if the main one has not taken it
    and `any_thread` is set.
    """
    with _locks.setdefault(os.getpid(), threading.RLock()):
        is_main = threading.current_thread() is threading.main_thread()
        has_context = "pyglet.gl" in sys.modules and _link().current_context() is not None
        if not (is_main or has_context or any_thread):
            raise RenderError("OpenGL is kept for the main thread")
        link = _link()  # which may itself make a context current
        try:
            with keeping_signals():
                link.ensure_context()
            yield
        finally:
            if not (is_main or has_context):
                link.release_context()


def use_offscreen_context() -> None:
    """The same for the main thread, with no block."""
    with offscreen_context():
        pass


@contextmanager
def failing_as(what: str) -> Iterator[None]:
    """Make any failure of the block a `RenderError`. pyglet's have no base class, not even `Exception`."""
    try:
        yield
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:
        raise RenderError(f"{what} ({' '.join(str(error).split()) or type(error).__name__})") from error


@contextmanager
def keeping_signals() -> Iterator[None]:
    """On macOS, loading pyglet's event loop makes Ctrl-C and SIGTERM end the process at once. Undo that."""
    numbers = () if "pyglet.app" in sys.modules else (signal.SIGINT, signal.SIGTERM)
    handlers = {number: signal.getsignal(number) for number in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            if handler is not None and signal.getsignal(number) is not handler:
                signal.signal(number, handler)


def _link() -> ModuleType:
    global _failure
    if _failure is not None:
        raise RenderError(_failure)
    try:
        with failing_as("OpenGL is not available"), keeping_signals():
            import pyglet

            if "pyglet.gl" not in sys.modules and not has_display():
                pyglet.options.headless = True
            from ecs_sprites.render.gl import pyglet_link
    except RenderError as error:
        _failure = error.message
        raise
    return pyglet_link
