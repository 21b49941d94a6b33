"""Every use of pyglet's internals: its contexts, its GL functions, and the vertex list's buffers.

Importing this loads the GL libraries.
"""

import ctypes
import os
import re
import sys
import weakref
from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np
import pyglet
import pyglet.gl
from pyglet.graphics.vertexdomain import VertexDomain

from ecs_sprites.errors import RenderError
from ecs_sprites.kernels.indices import address_of
from ecs_sprites.render.attributes import ATTRIBUTES, ITEMS
from ecs_sprites.render.gl.context import failing_as

_FORMATS: dict[type, str] = {np.float32: "f", np.int32: "i", np.uint32: "I", np.uint8: "Bn"}
_NEVER = 2**27
"""A divisor that no instance reaches, so that all read the buffer's first value. Larger ones are rare."""
_SOFTWARE = re.compile(
    "llvmpipe|lavapipe|softpipe|swrast|swiftshader|software (rasterizer|renderer)|basic render", re.IGNORECASE
)
_PROCESS = os.getpid()
_hidden_windows: list[Any] = []
_to_free: list[tuple[Any, Callable[[bool], None]]] = []


class _Functions:
    """pyglet's GL names. The functions leave out its error check, which costs more than most calls."""

    def __getattr__(self, name: str) -> Any:
        found = getattr(pyglet.gl, name)
        if isinstance(found, ctypes._CFuncPtr):  # type: ignore[attr-defined]
            checked, found = found, type(found)(ctypes.cast(found, ctypes.c_void_p).value or 0)
            found.restype, found.argtypes = checked.restype, checked.argtypes
        elif hasattr(found, "ftype"):  # on Windows, a stand-in for a function that only a context can find
            address = import_module("pyglet.gl.lib_wgl").wglGetProcAddress(name.encode())
            if not address:
                return found
            found = ctypes.cast(address, found.ftype)
        setattr(self, name, found)
        return found


gl: Any = _Functions()


def current_context() -> Any:
    """pyglet's current context, or None."""
    context = pyglet.gl.current_context
    return context if context is not None and context.canvas is not None else None


def ensure_context() -> None:
    """Have a context of GL 3.3 current, without taking the place of the user's own."""
    if os.getpid() != _PROCESS:
        raise RenderError("OpenGL cannot be used in a process that was forked after it was loaded")
    if current_context() is None:
        with failing_as("OpenGL is not available"):
            if not _hidden_windows:
                _hidden_windows.append(pyglet.window.Window(1, 1, visible=False))
                pyglet.app.windows.remove(_hidden_windows[0])  # or it would keep pyglet's loop running
            _hidden_windows[0].switch_to()
    check_context()


def release_context() -> None:
    """Leave this thread with no context, so that another can take it. pyglet has no call for this."""
    context: Any = current_context()
    if context is None or os.getpid() != _PROCESS:
        return
    if pyglet.options.headless:
        import_module("pyglet.libs.egl.egl").eglMakeCurrent(context.display_connection, None, None, None)
    elif sys.platform == "win32":
        import_module("pyglet.gl.wgl").wglMakeCurrent(None, None)
    elif sys.platform == "darwin":
        import_module("pyglet.gl.cocoa").NSOpenGLContext.clearCurrentContext()
    else:
        import_module("pyglet.gl.glx").glXMakeContextCurrent(context.x_display, 0, 0, None)
    pyglet.gl.current_context = None


def check_context() -> Any:
    """The current context, if this thread can draw with it."""
    context = current_context()
    if context is None:
        raise RenderError("there is no current OpenGL context; open a pyglet or Arcade window first")
    if not gl.glGetString(gl.GL_VERSION):
        raise RenderError("the OpenGL context is current in another thread")
    if not context.get_info().have_version(3, 3):
        raise RenderError(f"OpenGL 3.3 is needed, and this is {context.get_info().get_version_string()}")
    return context


def renderer_name() -> str:
    """What the current context draws with."""
    return check_context().get_info().get_renderer()


def is_software(renderer: str) -> bool:
    """Whether a GL renderer of this name runs on the processor."""
    return bool(_SOFTWARE.search(renderer))


def draw_instances(count: int) -> None:
    """The draw call. It goes through pyglet's own function, which reports any GL error of the frame."""
    try:
        pyglet.gl.glDrawArraysInstanced(gl.GL_TRIANGLE_STRIP, 0, 4, count)
    except pyglet.gl.GLException as error:
        raise RenderError(f"OpenGL failed: {error}") from error


def free_later(owner: object, context: Any, free: Callable[[bool], None]) -> weakref.finalize:
    """Have `collect` call `free` once `owner` is gone or the result is called.

    `free` is told whether `context` itself is current, and not just one that shares its buffers and textures.
    """
    finalizer = weakref.finalize(owner, _to_free.append, (context, free))
    finalizer.atexit = False
    return finalizer


def collect() -> None:
    """Free what is due and can be reached from the current context."""
    current = current_context() if _to_free and os.getpid() == _PROCESS else None
    if current and gl.glGetString(gl.GL_VERSION):
        for entry in _to_free[:]:
            context, free = entry
            if context is current or context.canvas is None:
                _to_free.remove(entry)
                if context.object_space is current.object_space:
                    free(context is current)


def shared_programs() -> dict[object, Any]:
    """A place for the programs that all worlds of the current context share."""
    return vars(current_context().object_space).setdefault("ecs_sprites_programs", {})


class VertexRows:
    """One pyglet vertex list with a row for each sprite, as a sink of the draw list.

    Rows go straight from their arrays to its GL buffers. pyglet's own copy of them is never written, and so
    takes no memory; nor does the buffer of an attribute that all rows share. Call `unbind` after writing.
    """

    def __init__(self) -> None:
        meta = {
            name: {"location": location, "count": a.width, "format": _FORMATS[a.dtype], "instance": True}
            for location, (name, a) in enumerate(ATTRIBUTES.items())
        }
        self._domain = VertexDomain(meta)
        self.vertex_list = self._domain.create(256)
        self.vertex_array = self._domain.vao.id
        self._buffers = {name: buffer.id for name, buffer in self._domain.attrib_name_buffers.items()}
        self._pointers = dict.fromkeys(ATTRIBUTES, (1, 0))
        self._in_full: set[str] = set()
        """The attributes whose buffers have room for every row."""
        self._count = 0
        self._bound: int | None = None
        """The user's array buffer, while one of ours is bound."""
        self._may_wait = not is_software(renderer_name())
        """Whether a draw may still be reading the buffers. Software GL has finished when the call returns."""

    def reserve(self, count: int) -> bool:
        """Grow the list if it is too short for `count` rows, which loses them."""
        self._count = count
        if count <= self.vertex_list.count:
            return False
        self._bind("position")
        self.vertex_list.delete()
        self.vertex_list = self._domain.create(1 << (count - 1).bit_length())
        self._in_full.clear()
        return True

    def share(self, name: str, value: bytes) -> None:
        """Give all rows one value of an attribute."""
        self._bind(name)
        gl.glBufferData(gl.GL_ARRAY_BUFFER, 32, value.ljust(32, b"\0"), gl.GL_DYNAMIC_DRAW)
        self._in_full.discard(name)

    def write(self, name: str, start: int, values: np.ndarray) -> None:
        """Set an attribute of the rows from `start` on."""
        size = ITEMS[name].itemsize
        self._bind(name)
        # New storage for a whole rewrite, which then need not wait for the last frame's draw.
        if name not in self._in_full or (
            self._may_wait and start == 0 and values.nbytes >= self._count * size
        ):
            gl.glBufferData(gl.GL_ARRAY_BUFFER, self.vertex_list.count * size, None, gl.GL_DYNAMIC_DRAW)
            self._in_full.add(name)
        gl.glBufferSubData(gl.GL_ARRAY_BUFFER, start * size, values.nbytes, address_of(values))

    def unbind(self) -> None:
        """Put back the array buffer that was bound."""
        if self._bound is not None:
            gl.glBindBuffer(gl.GL_ARRAY_BUFFER, self._bound)
            self._bound = None

    def start_at(self, first: int) -> None:
        """With its vertex array bound, be ready to draw from the row `first`."""
        for location, (name, attribute) in enumerate(ATTRIBUTES.items()):
            # GL 3.3 cannot start a draw at a later instance, so the attribute starts later in its buffer.
            divisor, offset = (1, first * ITEMS[name].itemsize) if name in self._in_full else (_NEVER, 0)
            if self._pointers[name] != (divisor, offset):
                self._pointers[name], own = (divisor, offset), self._domain.attribute_names[name]
                self._bind(name)
                gl.glVertexAttribDivisor(location, divisor)
                if attribute.dtype in (np.int32, np.uint32):
                    gl.glVertexAttribIPointer(location, own.count, own.gl_type, 0, offset)
                else:
                    gl.glVertexAttribPointer(location, own.count, own.gl_type, own.normalize, 0, offset)
        self.unbind()

    def _bind(self, name: str) -> None:
        if self._bound is None:
            gl.glGetIntegerv(gl.GL_ARRAY_BUFFER_BINDING, bound := ctypes.c_int())
            self._bound = bound.value
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, self._buffers[name])

    def free(self, own_context: bool) -> None:
        """Delete the GL objects. A vertex array goes with its context, and cannot be reached from another."""
        for buffer in self._domain.attrib_name_buffers.values():
            buffer.delete()
        if own_context:
            self._domain.vao.delete()
        self._domain.vao._id = None  # type: ignore[assignment]
