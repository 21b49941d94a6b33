"""Changing GL's state for a while, and putting it back as it was."""

import ctypes
from collections.abc import Callable
from typing import Self

from ecs_sprites.render.gl.pyglet_link import gl

Area = tuple[int, int, int, int]
"""Left, bottom, width and height in a framebuffer."""


def integers(name: int, count: int = 1) -> list[int]:
    """The present value of a piece of state."""
    values = (ctypes.c_int * 4)()
    gl.glGetIntegerv(name, values)
    return values[:count]


def generate(function: Callable[..., None]) -> int:
    """A new name from one of the ``glGen`` functions."""
    name = ctypes.c_uint()
    function(1, name)
    return name.value


def delete(function: Callable[..., None], *names: int) -> None:
    """Give names to one of the ``glDelete`` functions."""
    function(len(names), (ctypes.c_uint * len(names))(*names))


def set_filter(target: int, kind: int) -> None:
    """Have the bound texture sampled that way, and never past its edge."""
    for name in (gl.GL_TEXTURE_MIN_FILTER, gl.GL_TEXTURE_MAG_FILTER):
        gl.glTexParameteri(target, name, kind)
    for name in (gl.GL_TEXTURE_WRAP_S, gl.GL_TEXTURE_WRAP_T):
        gl.glTexParameteri(target, name, gl.GL_CLAMP_TO_EDGE)


class SavedState:
    """A ``with`` block at whose end all that was set or kept through it is undone."""

    def __init__(self) -> None:
        self._undo: list[tuple[Callable[..., None], tuple[float, ...]]] = []

    def keep(self, name: int, setter: Callable[..., None], *first: int, count: int = 1) -> None:
        """At the end, call `setter` with `first` and what the state `name` is now."""
        self._undo.append((setter, (*first, *integers(name, count))))

    def set(self, name: int, setter: Callable[..., None], *arguments: int, count: int = 1) -> None:
        """Call `setter`, whose last `count` arguments are the state `name`."""
        self.keep(name, setter, *arguments[:-count], count=count)
        setter(*arguments)

    def switch(self, on: bool, *capabilities: int) -> None:
        """Enable or disable each of `capabilities`."""
        for capability in capabilities:
            if bool(gl.glIsEnabled(capability)) != on:
                (gl.glEnable if on else gl.glDisable)(capability)
                self._undo.append((gl.glDisable if on else gl.glEnable, (capability,)))

    def texture(self, unit: int, target: int, texture: int) -> None:
        """Bind a texture, with no sampler object, and leave its unit active."""
        binding = gl.GL_TEXTURE_BINDING_2D if target == gl.GL_TEXTURE_2D else gl.GL_TEXTURE_BINDING_2D_ARRAY
        self.set(gl.GL_ACTIVE_TEXTURE, gl.glActiveTexture, gl.GL_TEXTURE0 + unit)
        self.set(binding, gl.glBindTexture, target, texture)
        self.set(gl.GL_SAMPLER_BINDING, gl.glBindSampler, unit, 0)

    def reading(self, framebuffer: int) -> None:
        """Bind the framebuffer to read from."""
        self.set(gl.GL_READ_FRAMEBUFFER_BINDING, gl.glBindFramebuffer, gl.GL_READ_FRAMEBUFFER, framebuffer)

    def transfers(self, way: str = "UNPACK") -> None:
        """Have pixels come from ("UNPACK") or go to ("PACK") one piece of plain memory."""
        target = f"GL_PIXEL_{way}_BUFFER"
        self.set(getattr(gl, f"{target}_BINDING"), gl.glBindBuffer, getattr(gl, target), 0)
        zeros = ("ROW_LENGTH", "SKIP_ROWS", "SKIP_PIXELS", "SKIP_IMAGES", "IMAGE_HEIGHT", "SWAP_BYTES")
        for key in ("ALIGNMENT", *zeros):
            name = getattr(gl, f"GL_{way}_{key}")
            self.set(name, gl.glPixelStorei, name, 0 if key in zeros else 4)

    def clear(self, *rgba: float) -> None:
        """Fill the framebuffer. Not with glClearBuffer, which in Mesa misses that of a headless window."""
        old = (ctypes.c_float * 4)()
        gl.glGetFloatv(gl.GL_COLOR_CLEAR_VALUE, old)
        self._undo.append((gl.glClearColor, tuple(old)))
        gl.glClearColor(*rgba)
        gl.glClear(gl.GL_COLOR_BUFFER_BIT)

    def drawing(self, program: int, vertex_array: int, area: Area, by_channel: bool = False) -> None:
        """Be ready to blend premultiplied quads into `area`.

        With `by_channel`, the program's second output says how much of what is behind is hidden.
        """
        self.set(gl.GL_CURRENT_PROGRAM, gl.glUseProgram, program)
        self.set(gl.GL_VERTEX_ARRAY_BINDING, gl.glBindVertexArray, vertex_array)
        self.set(gl.GL_VIEWPORT, gl.glViewport, *area, count=4)
        # With multisampling, a pixel on an edge would be shaded from outside its cell.
        self.switch(False, gl.GL_DEPTH_TEST, gl.GL_CULL_FACE, gl.GL_MULTISAMPLE)
        self.switch(True, gl.GL_BLEND)
        factors = (gl.GL_BLEND_SRC_RGB, gl.GL_BLEND_DST_RGB, gl.GL_BLEND_SRC_ALPHA)
        self.keep(gl.GL_BLEND_DST_ALPHA, gl.glBlendFuncSeparate, *(integers(name)[0] for name in factors))
        self.keep(gl.GL_BLEND_EQUATION_ALPHA, gl.glBlendEquationSeparate, *integers(gl.GL_BLEND_EQUATION_RGB))
        gl.glBlendFunc(gl.GL_ONE, gl.GL_ONE_MINUS_SRC1_COLOR if by_channel else gl.GL_ONE_MINUS_SRC_ALPHA)
        gl.glBlendEquation(gl.GL_FUNC_ADD)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for setter, arguments in reversed(self._undo):
            setter(*arguments)
