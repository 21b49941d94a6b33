"""Tables of numbers as textures, four to a texel, in lines of `WIDTH`."""

import numpy as np

from ecs_sprites.render.frames import FrameTable
from ecs_sprites.render.gl.pyglet_link import gl
from ecs_sprites.render.gl.state import SavedState, generate, set_filter

WIDTH = 2048
_FLOATS = (gl.GL_RGBA, gl.GL_FLOAT)


def fill_table(state: SavedState, unit: int, texture: int, numbers: np.ndarray) -> np.ndarray:
    """Bind a texture, and have it hold `numbers`. Returns its texels."""
    texels = np.zeros((-(-numbers.size // (4 * WIDTH)) * WIDTH, 4), np.float32)
    texels.reshape(-1)[: numbers.size] = numbers.reshape(-1)
    state.texture(unit, gl.GL_TEXTURE_2D, texture)
    state.transfers()
    size = (WIDTH, len(texels) // WIDTH)
    gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, gl.GL_RGBA32F, *size, 0, *_FLOATS, texels.ctypes.data)
    set_filter(gl.GL_TEXTURE_2D, gl.GL_NEAREST)
    return texels


class TableTexture:
    """Frames, sprites, layers and pieces in one texture of vec4s, each part with room to grow."""

    def __init__(self) -> None:
        self.name = generate(gl.glGenTextures)
        self.forget()

    def forget(self) -> None:
        """Start again, for another frame table."""
        self.starts = [0] * 5
        """Where each part starts, and where the last one ends."""
        self.revision = -1
        self._rows = np.zeros((0, 4), np.float32)
        self._sent = (0, 0, 0)
        self._layers: np.ndarray | None = None

    def upload(self, table: FrameTable, pieces: np.ndarray) -> None:
        """Send what the table has gained."""
        parts = (table.frames.reshape(-1, 4), table.sprites, table.layers, pieces)
        with SavedState() as state:
            if any(len(part) > room for part, room in zip(parts, np.diff(self.starts), strict=True)):
                self.forget()
                self.starts = np.cumsum([0, *(len(part) * 2 + 64 for part in parts)]).tolist()
                self._rows = fill_table(state, 1, self.name, np.zeros((self.starts[-1], 4), np.float32))
            state.texture(1, gl.GL_TEXTURE_2D, self.name)
            state.transfers()
            slots = table.slots[self._sent[1] :]
            spans = (
                (self._sent[0], len(parts[0])),
                (min(slots, default=0), max(slots, default=-1) + 1),
                (0, 0 if table.layers is self._layers else len(table.layers)),
                (self._sent[2], len(pieces)),
            )
            for part, start, (low, high) in zip(parts, self.starts, spans, strict=False):
                if high > low:
                    self._rows[start + low : start + high] = part[low:high]
                    top, bottom = (start + low) // WIDTH, (start + high - 1) // WIDTH + 1
                    data = self._rows[top * WIDTH :].ctypes.data
                    gl.glTexSubImage2D(gl.GL_TEXTURE_2D, 0, 0, top, WIDTH, bottom - top, *_FLOATS, data)
        self._sent, self._layers = (len(parts[0]), len(table.slots), len(pieces)), table.layers
        self.revision = table.revision
