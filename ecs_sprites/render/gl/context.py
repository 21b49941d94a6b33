"""Finding a GL context to draw pictures in, with or without a display."""

from __future__ import annotations

import ctypes
import ctypes.util
import os
import sys

from ecs_sprites.errors import RenderError

_failure: str | None = None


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


def use_offscreen_context() -> None:
    """Keep the current GL context, or make a hidden one current; `RenderError` if there can be none."""
    global _failure
    if "ecs_sprites.render.gl.pyglet_link" not in sys.modules:
        if _failure is not None:
            raise RenderError(_failure)
        try:
            import pyglet

            if "pyglet.gl" not in sys.modules and not has_display():
                pyglet.options.headless = True
            import ecs_sprites.render.gl.pyglet_link  # noqa: F401
        except Exception as error:  # a missing library or driver shows as almost any type
            _failure = f"OpenGL is not available ({str(error) or type(error).__name__})"
            raise RenderError(_failure) from error
    sys.modules["ecs_sprites.render.gl.pyglet_link"].ensure_context()
