"""Changing GL's state for a while, and putting it back as it was."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from typing import Any, Self

from ecs_sprites.render.gl.pyglet_link import gl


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


class SavedState:
    """A ``with`` block at whose end all that was set or kept through it is undone."""

    def __init__(self) -> None:
        self._undo: list[tuple[Callable[..., None], tuple[Any, ...]]] = []

    def keep(self, name: int, setter: Callable[..., None], *first: int, count: int = 1) -> None:
        """At the end, call `setter` with `first` and what the state `name` is now."""
        self._undo.append((setter, (*first, *integers(name, count))))

    def switch(self, on: bool, *capabilities: int) -> None:
        """Enable or disable each of `capabilities`."""
        for capability in capabilities:
            if bool(gl.glIsEnabled(capability)) != on:
                (gl.glEnable if on else gl.glDisable)(capability)
                self._undo.append((gl.glDisable if on else gl.glEnable, (capability,)))

    def texture(self, unit: int, target: int, texture: int) -> None:
        """Bind a texture, with no sampler object, and leave its unit active."""
        self.keep(gl.GL_ACTIVE_TEXTURE, gl.glActiveTexture)
        gl.glActiveTexture(gl.GL_TEXTURE0 + unit)
        binding = gl.GL_TEXTURE_BINDING_2D if target == gl.GL_TEXTURE_2D else gl.GL_TEXTURE_BINDING_2D_ARRAY
        self.keep(binding, gl.glBindTexture, target)
        self.keep(gl.GL_SAMPLER_BINDING, gl.glBindSampler, unit)
        gl.glBindTexture(target, texture)
        gl.glBindSampler(unit, 0)

    def transfers(self, way: str, row_length: int = 0) -> None:
        """Have pixels go to ("UNPACK") or come from ("PACK") plain memory, in rows of `row_length`."""
        target = getattr(gl, f"GL_PIXEL_{way}_BUFFER")
        self.keep(getattr(gl, f"GL_PIXEL_{way}_BUFFER_BINDING"), gl.glBindBuffer, target)
        gl.glBindBuffer(target, 0)
        zeros = dict.fromkeys(("SKIP_ROWS", "SKIP_PIXELS", "SKIP_IMAGES", "IMAGE_HEIGHT", "SWAP_BYTES"), 0)
        for key, value in {"ALIGNMENT": 4, "ROW_LENGTH": row_length, **zeros}.items():
            name = getattr(gl, f"GL_{way}_{key}")
            self.keep(name, gl.glPixelStorei, name)
            gl.glPixelStorei(name, value)

    def clear_color(self, *rgba: float) -> None:
        """Set the colour that `glClear` uses."""
        old = (ctypes.c_float * 4)()
        gl.glGetFloatv(gl.GL_COLOR_CLEAR_VALUE, old)
        self._undo.append((gl.glClearColor, tuple(old)))
        gl.glClearColor(*rgba)

    def blending(self, by_channel: bool = False) -> None:
        """Blend premultiplied colours. `by_channel` has a shader's second output say how much is hidden."""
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
