"""Pictures drawn off screen: light maps, lit layers, what effects read, and those to be read back."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from ecs_sprites.colors import Rgba
from ecs_sprites.errors import RenderError
from ecs_sprites.render.extract.extension import Lights
from ecs_sprites.render.gl.programs import Program, built_in
from ecs_sprites.render.gl.pyglet_link import draw_instances, gl
from ecs_sprites.render.gl.state import Area, SavedState, delete, generate, set_filter
from ecs_sprites.render.gl.tables import fill_table
from ecs_sprites.render.passes import CLEAR, premultiplied
from ecs_sprites.stage.camera import View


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
        if role not in self._framebuffers:
            self._framebuffers[role] = generate(gl.glGenFramebuffers)
        texture, target = self._texture(role, size), gl.GL_DRAW_FRAMEBUFFER
        with SavedState() as state:
            state.set(gl.GL_DRAW_FRAMEBUFFER_BINDING, gl.glBindFramebuffer, target, self._framebuffers[role])
            state.reading(self._framebuffers[role])
            gl.glFramebufferTexture2D(target, gl.GL_COLOR_ATTACHMENT0, gl.GL_TEXTURE_2D, texture, 0)
            if gl.glCheckFramebufferStatus(target) != gl.GL_FRAMEBUFFER_COMPLETE:
                raise RenderError(f"this GPU cannot make a picture of {size[0]}x{size[1]}")
            state.switch(False, gl.GL_SCISSOR_TEST, gl.GL_DITHER, gl.GL_RASTERIZER_DISCARD)
            state.set(gl.GL_COLOR_WRITEMASK, gl.glColorMask, 1, 1, 1, 1, count=4)
            state.clear(*_shares(start))
            yield texture

    def light_map(self, lights: Lights, view: View) -> int:
        """A texture of the light at each logical pixel of `view`."""
        rows = lights.seen(view)
        with self.drawing_in("light", view.size) as texture, SavedState() as state:
            state.clear(*lights.ambient, 1)
            if len(rows):
                at = self.use(state, built_in("light"), (0, 0, *view.size))
                self.bind_table(state, 0, rows)
                gl.glUniform2f(at("size"), *view.size)
                draw_instances(len(rows))
        return texture

    def lay(self, area: Area, composite: int, light: int) -> None:
        """Lay a texture, times a light map, over what is in `area`."""
        with SavedState() as state:
            at = self.use(state, built_in("composite"), area)
            for unit, (name, texture) in enumerate((("composite", composite), ("light", light))):
                state.texture(unit, gl.GL_TEXTURE_2D, texture)
                gl.glUniform1i(at(name), unit)
            gl.glUniform4i(at("area"), *area)
            gl.glUniform4f(at("color"), 0, 0, 0, -1)
            draw_instances(1)

    def fill(self, area: Area, color: Rgba) -> None:
        """Lay a colour over what is in `area`."""
        with SavedState() as state:
            gl.glUniform4f(self.use(state, built_in("composite"), area)("color"), *_shares(color))
            draw_instances(1)

    def use(self, state: SavedState, program: Program, area: Area) -> Callable[[str], int]:
        """Be ready to blend quads into `area` with `program`, and return what finds our uniforms."""
        self._vertex_array = self._vertex_array or generate(gl.glGenVertexArrays)
        state.drawing(program.id, self._vertex_array, area)
        return program.ours

    def bind_table(self, state: SavedState, unit: int, numbers: np.ndarray) -> None:
        """Bind a texture that holds `numbers`."""
        self._table = self._table or generate(gl.glGenTextures)
        fill_table(state, unit, self._table, numbers)

    def tidy(self) -> None:
        """Delete the pictures that have not been used since the last call."""
        for key in self._textures.keys() - self._used:
            delete(gl.glDeleteTextures, self._textures.pop(key))
        self._used.clear()

    def free(self, own_context: bool) -> None:
        """Delete the GL objects. Framebuffers and vertex arrays go with their context."""
        delete(gl.glDeleteTextures, self._table, *self._textures.values())
        if own_context:
            delete(gl.glDeleteVertexArrays, self._vertex_array)
            delete(gl.glDeleteFramebuffers, *self._framebuffers.values())

    def _texture(self, role: str, size: tuple[int, int]) -> int:
        self._used.add((role, size))
        if (role, size) not in self._textures:
            self._textures[role, size] = generate(gl.glGenTextures)
            # Light adds up from thousands of faint parts, and may be brighter than white.
            form = gl.GL_RGBA32F if role == "light" else gl.GL_RGBA8
            with SavedState() as state:
                state.texture(0, gl.GL_TEXTURE_2D, self._textures[role, size])
                state.transfers()
                gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, form, *size, 0, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, None)
                set_filter(gl.GL_TEXTURE_2D, gl.GL_NEAREST if role == "light" else gl.GL_LINEAR)
        return self._textures[role, size]


def clear(area: Area, color: Rgba) -> None:
    """Put a colour in place of what is in `area`."""
    with SavedState() as state:
        state.switch(True, gl.GL_SCISSOR_TEST)
        state.set(gl.GL_SCISSOR_BOX, gl.glScissor, *area, count=4)
        state.clear(*_shares(color))


def _shares(color: Rgba) -> list[float]:
    return [channel / 255 for channel in premultiplied(color)]
