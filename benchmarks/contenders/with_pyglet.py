"""pyglet's own `Sprite` in a `Batch`, with all frames in one texture. It sorts by depth test."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyglet
from pyglet import gl

from benchmarks import workloads as work
from benchmarks.contenders import objects
from benchmarks.contenders.base import gl_pixels, gl_window

CUTOUT = """#version 150 core
in vec4 vertex_colors;
in vec3 texture_coords;
out vec4 final_colors;
uniform sampler2D sprite_texture;
void main() {
    final_colors = texture(sprite_texture, texture_coords.xy) * vertex_colors;
    if (final_colors.a == 0.0) discard;
}
"""


def open_window() -> Any:
    return gl_window()


class Sprite(pyglet.sprite.Sprite):
    texture = pyglet.sprite.Sprite.image


class Library(objects.Library):
    depth = True

    def __init__(self) -> None:
        pyglet.image.Texture.default_min_filter = pyglet.image.Texture.default_mag_filter = gl.GL_NEAREST
        self.atlas = pyglet.image.atlas.TextureAtlas(256, 64)
        *self.textures, self.shot_texture = map(self._region, [*work.art(), work.shot_art()])
        self.batch = pyglet.graphics.Batch()
        self.sorts = False
        self.program = gl.current_context.create_program(
            (pyglet.sprite.vertex_source, "vertex"), (CUTOUT, "fragment")
        )

    def _region(self, image: Any) -> Any:
        region = self.atlas.add(pyglet.image.ImageData(*image.size, "RGBA", image.tobytes()), border=1)
        region.anchor_x, region.anchor_y = image.width // 2, image.height // 2
        return region

    def make(self, texture: Any, x: float, y: float, shot: bool = False) -> Any:
        return Sprite(texture, x, y, batch=self.batch, subpixel=True, program=self.program)

    def discard(self, sprite: Any) -> None:
        sprite.delete()

    def sort(self, sprites: list[Any]) -> None:
        self.sorts = True

    def upload(self) -> None:
        for domains in self.batch.group_map.values():
            for domain in domains.values():
                for buffer, _ in domain.buffer_attributes:
                    buffer.commit()

    def draw(self) -> None:
        if self.sorts:
            gl.glEnable(gl.GL_DEPTH_TEST)
        gl.glClear(gl.GL_COLOR_BUFFER_BIT | gl.GL_DEPTH_BUFFER_BIT)
        self.batch.draw()
        gl.glFinish()

    def pixels(self) -> np.ndarray:
        return gl_pixels()
