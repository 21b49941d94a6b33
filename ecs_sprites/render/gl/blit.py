"""Showing a finished picture in a window of our own."""

import numpy as np

from ecs_sprites.render.gl.pyglet_link import gl
from ecs_sprites.render.gl.state import SavedState, delete, generate


class Blitter:
    """Copies pictures to the framebuffer that is bound, in the context that is current."""

    def __init__(self) -> None:
        self._texture, self._framebuffer = generate(gl.glGenTextures), generate(gl.glGenFramebuffers)
        self._size = (0, 0)

    def show(self, pixels: np.ndarray) -> None:
        """`pixels` is lines of RGBA words from the top, as large as the framebuffer."""
        (height, width), target = pixels.shape, gl.GL_TEXTURE_2D
        form = (gl.GL_RGBA, gl.GL_UNSIGNED_BYTE)
        with SavedState() as state:
            state.texture(0, target, self._texture)
            state.transfers()
            state.switch(False, gl.GL_SCISSOR_TEST)
            state.reading(self._framebuffer)
            if self._size != (width, height):
                self._size = (width, height)
                # Asked this way, Mesa lays the texture out as it does a window, and the blit is a plain copy.
                gl.glTexImage2D(target, 0, gl.GL_RGBA, width, height, 0, gl.GL_BGRA, form[1], None)
                gl.glFramebufferTexture2D(
                    gl.GL_READ_FRAMEBUFFER, gl.GL_COLOR_ATTACHMENT0, target, self._texture, 0
                )
            gl.glTexSubImage2D(target, 0, 0, 0, width, height, *form, pixels.ctypes.data)
            gl.glBlitFramebuffer(
                0, 0, width, height, 0, height, width, 0, gl.GL_COLOR_BUFFER_BIT, gl.GL_NEAREST
            )

    def close(self) -> None:
        """Free the GL objects."""
        delete(gl.glDeleteFramebuffers, self._framebuffer)
        delete(gl.glDeleteTextures, self._texture)
