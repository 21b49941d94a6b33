"""Pictures that are drawn aside and then laid on the target: light maps, lit layers and what effects read."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np

from ecs_sprites.colors import Rgba
from ecs_sprites.errors import RenderError
from ecs_sprites.render.extract.lights import Lights
from ecs_sprites.render.gl import pyglet_link
from ecs_sprites.render.gl.pyglet_link import gl
from ecs_sprites.render.gl.state import SavedState, generate
from ecs_sprites.render.gl.textures import TABLE_WIDTH, set_filter
from ecs_sprites.stage.camera import View

Area = tuple[int, int, int, int]
"""Left, bottom, width and height in a framebuffer."""
CLEAR = (0, 0, 0, 0)


class GlCompositor:
    """It makes no GL object until it is used."""

    def __init__(self) -> None:
        self._textures: dict[tuple[str, tuple[int, int]], int] = {}
        self._used: set[tuple[str, tuple[int, int]]] = set()
        self._framebuffers: dict[str, int] = {}
        self._vertex_array = self._table = 0

    @contextmanager
    def drawing_in(self, role: str, size: tuple[int, int], start: Rgba = CLEAR) -> Iterator[int]:
        """For the block, draw in a texture that starts as that colour. There is one of a role at a time."""
        with SavedState() as state:
            state.keep(gl.GL_DRAW_FRAMEBUFFER_BINDING, gl.glBindFramebuffer, gl.GL_DRAW_FRAMEBUFFER)
            if role not in self._framebuffers:
                self._framebuffers[role] = generate(gl.glGenFramebuffers)
            texture, target = self._texture(role, size), gl.GL_DRAW_FRAMEBUFFER
            gl.glBindFramebuffer(target, self._framebuffers[role])
            gl.glFramebufferTexture2D(target, gl.GL_COLOR_ATTACHMENT0, gl.GL_TEXTURE_2D, texture, 0)
            if gl.glCheckFramebufferStatus(target) != gl.GL_FRAMEBUFFER_COMPLETE:
                raise RenderError(f"this GPU cannot make a picture of {size[0]}x{size[1]}")
            state.switch(False, gl.GL_SCISSOR_TEST, gl.GL_DITHER)
            state.keep(gl.GL_COLOR_WRITEMASK, gl.glColorMask, count=4)
            gl.glColorMask(1, 1, 1, 1)
            clear((0, 0, *size), start)
            yield texture

    def light_map(self, lights: Lights, view: View) -> int:
        """A texture of the light at each logical pixel of `view`."""
        rows = lights.seen(view)
        with self.drawing_in("light", view.size) as texture, SavedState() as state:
            state.clear_color(*lights.ambient, 1)
            gl.glClear(gl.GL_COLOR_BUFFER_BIT)
            if len(rows):
                at = self.use(state, pyglet_link.flat_program("light"), (0, 0, *view.size))
                self.bind_table(state, 0, rows)
                gl.glUniform2f(at(b"size"), *view.size)
                pyglet_link.draw_instances(len(rows))
        return texture

    def lay(self, area: Area, composite: int, light: int) -> None:
        """Lay a texture, times a light map, over what is in `area`."""
        with SavedState() as state:
            at = self.use(state, pyglet_link.flat_program("composite"), area)
            for unit, (name, texture) in enumerate(((b"composite", composite), (b"light", light))):
                state.texture(unit, gl.GL_TEXTURE_2D, texture)
                gl.glUniform1i(at(name), unit)
            gl.glUniform4i(at(b"area"), *area)
            gl.glUniform4f(at(b"color"), 0, 0, 0, -1)
            pyglet_link.draw_instances(1)

    def fill(self, area: Area, color: Rgba) -> None:
        """Lay a colour over what is in `area`."""
        with SavedState() as state:
            at = self.use(state, pyglet_link.flat_program("composite"), area)
            gl.glUniform4f(at(b"color"), *_premultiplied(color))
            pyglet_link.draw_instances(1)

    def use(self, state: SavedState, program: int, area: Area) -> Callable[[bytes], int]:
        """Be ready to blend quads into `area` with `program`, and return what finds its uniforms."""
        self._vertex_array = self._vertex_array or generate(gl.glGenVertexArrays)
        state.keep(gl.GL_CURRENT_PROGRAM, gl.glUseProgram)
        gl.glUseProgram(program)
        state.keep(gl.GL_VERTEX_ARRAY_BINDING, gl.glBindVertexArray)
        gl.glBindVertexArray(self._vertex_array)
        state.keep(gl.GL_VIEWPORT, gl.glViewport, count=4)
        gl.glViewport(*area)
        state.blending()
        state.switch(False, gl.GL_DEPTH_TEST, gl.GL_CULL_FACE, gl.GL_MULTISAMPLE)
        return partial(gl.glGetUniformLocation, program)

    def bind_table(self, state: SavedState, unit: int, numbers: np.ndarray) -> None:
        """Bind a texture that holds `numbers`, four to a texel, in lines of `TABLE_WIDTH`."""
        self._table = self._table or generate(gl.glGenTextures)
        lines = np.zeros((-(-numbers.size // (4 * TABLE_WIDTH)), TABLE_WIDTH, 4), np.float32)
        lines.reshape(-1)[: numbers.size] = numbers.reshape(-1)
        state.texture(unit, gl.GL_TEXTURE_2D, self._table)
        state.transfers("UNPACK")
        shape = (gl.GL_RGBA32F, TABLE_WIDTH, len(lines), 0)
        gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, *shape, gl.GL_RGBA, gl.GL_FLOAT, lines.ctypes.data)
        set_filter(gl.GL_TEXTURE_2D, gl.GL_NEAREST)

    def tidy(self) -> None:
        """Delete the pictures that have not been used since the last call."""
        if self._textures:
            for key in self._textures.keys() - self._used:
                gl.glDeleteTextures(1, ctypes.c_uint(self._textures.pop(key)))
            self._used.clear()

    def free(self, own_context: bool) -> None:
        """Delete the GL objects. Framebuffers and vertex arrays go with their context."""
        for texture in (self._table, *self._textures.values()):
            gl.glDeleteTextures(1, ctypes.c_uint(texture))
        if own_context:
            gl.glDeleteVertexArrays(1, ctypes.c_uint(self._vertex_array))
            for framebuffer in self._framebuffers.values():
                gl.glDeleteFramebuffers(1, ctypes.c_uint(framebuffer))

    def _texture(self, role: str, size: tuple[int, int]) -> int:
        self._used.add((role, size))
        if (role, size) not in self._textures:
            self._textures[role, size] = generate(gl.glGenTextures)
            # Light adds up from thousands of faint parts, and may be brighter than white.
            form = gl.GL_RGBA32F if role == "light" else gl.GL_RGBA8
            with SavedState() as state:
                state.texture(0, gl.GL_TEXTURE_2D, self._textures[role, size])
                state.transfers("UNPACK")
                gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, form, *size, 0, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, None)
                set_filter(gl.GL_TEXTURE_2D, gl.GL_NEAREST if role == "light" else gl.GL_LINEAR)
        return self._textures[role, size]


def clear(area: Area, color: Rgba) -> None:
    """Put a colour in place of what is in `area`."""
    with SavedState() as state:
        state.switch(True, gl.GL_SCISSOR_TEST)
        state.keep(gl.GL_SCISSOR_BOX, gl.glScissor, count=4)
        gl.glScissor(*area)
        # Not glClearBuffer, which in Mesa misses the framebuffer of a headless window.
        state.clear_color(*_premultiplied(color))
        gl.glClear(gl.GL_COLOR_BUFFER_BIT)


def _premultiplied(color: Rgba) -> list[float]:
    alpha = color[3] / 255
    return [*(round(channel * alpha) / 255 for channel in color[:3]), alpha]
