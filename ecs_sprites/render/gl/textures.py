"""The atlas and the frame table as textures, of which only what has changed is uploaded."""

from __future__ import annotations

import ctypes

import numpy as np

from ecs_sprites.render.frames import FrameTable
from ecs_sprites.render.gl.atlas import TextureAtlas
from ecs_sprites.render.gl.pyglet_link import gl
from ecs_sprites.render.gl.state import SavedState, generate

BANK_PIXELS = 2**23
"""A bank of pages with this many pixels is never made anew."""
BANK_UNITS = (0, *range(17, 30))
"""The texture unit of each bank. GL promises a fragment shader only two more than these."""
TABLE_WIDTH = 2048


class PageBanks:
    """The atlas's pages, as the layers of array textures.

    A texture cannot grow, and making a large one anew stalls a frame. So once the first is large, pages that
    come later go in further ones: the banks. A world that has its art from the start has one.
    """

    def __init__(self) -> None:
        self.names: list[int] = []
        self.starts = [0]
        """The first page of each bank, and where the last bank ends."""

    def upload(self, atlas: TextureAtlas) -> None:
        """Send the atlas's dirty boxes."""
        target, form = gl.GL_TEXTURE_2D_ARRAY, (gl.GL_RGBA, gl.GL_UNSIGNED_BYTE)
        if len(atlas.pages) > self.starts[-1]:
            self._grow(atlas)
        for name, first, end in zip(self.names, self.starts, self.starts[1:], strict=False):
            if pages := [page for page in atlas.dirty if first <= page < end]:
                with SavedState() as state:
                    state.texture(0, target, name)
                    state.transfers("UNPACK", atlas.side)
                    for page in pages:
                        for left, top, right, bottom in atlas.dirty[page]:
                            box = (left, top, page - first, right - left, bottom - top, 1)
                            start = atlas.pages[page][top:, left:].ctypes.data
                            gl.glTexSubImage3D(target, 0, *box, *form, start)
        atlas.dirty.clear()

    def bind(self, state: SavedState) -> None:
        """Bind each bank to its unit."""
        for unit, name in zip(BANK_UNITS, self.names, strict=False):
            state.texture(unit, gl.GL_TEXTURE_2D_ARRAY, name)

    def free(self) -> None:
        """Delete the textures, and start again with none."""
        gl.glDeleteTextures(len(self.names), (ctypes.c_uint * len(self.names))(*self.names))
        self.names, self.starts = [], [0]

    def _grow(self, atlas: TextureAtlas) -> None:
        side, end, target = atlas.side, self.starts[-1], gl.GL_TEXTURE_2D_ARRAY
        full = -(-BANK_PIXELS // side**2)
        if not self.names or (end >= full and len(self.names) < len(BANK_UNITS)):
            self.names.append(generate(gl.glGenTextures))
            self.starts.append(end)
            depth = max(full, end // 6) if end else 0
        else:
            atlas.dirty.update({page: [(0, 0, side, side)] for page in range(self.starts[-2], end)})
            depth = (end - self.starts[-2]) * 2
            depth = min(depth, full) if end < full else depth
        first = self.starts[-2]
        self.starts[-1] = min(max(len(atlas.pages), first + depth), atlas.most_pages)
        with SavedState() as state:
            state.texture(0, target, self.names[-1])
            state.transfers("UNPACK")
            size = (side, side, self.starts[-1] - first)
            gl.glTexImage3D(target, 0, gl.GL_RGBA8, *size, 0, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, None)
            set_filter(target, gl.GL_LINEAR)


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
        target, form = gl.GL_TEXTURE_2D, (gl.GL_RGBA, gl.GL_FLOAT)
        with SavedState() as state:
            state.texture(1, target, self.name)
            state.transfers("UNPACK")
            if any(len(part) > room for part, room in zip(parts, np.diff(self.starts), strict=True)):
                self.forget()
                self.starts = np.cumsum([0, *(len(part) * 2 + 64 for part in parts)]).tolist()
                lines = -(-self.starts[-1] // TABLE_WIDTH)
                self._rows = np.zeros((lines * TABLE_WIDTH, 4), np.float32)
                gl.glTexImage2D(target, 0, gl.GL_RGBA32F, TABLE_WIDTH, lines, 0, *form, None)
                set_filter(target, gl.GL_NEAREST)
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
                    top, bottom = (start + low) // TABLE_WIDTH, (start + high - 1) // TABLE_WIDTH + 1
                    data = self._rows[top * TABLE_WIDTH :].ctypes.data
                    gl.glTexSubImage2D(target, 0, 0, top, TABLE_WIDTH, bottom - top, *form, data)
        self._sent, self._layers = (len(parts[0]), len(table.slots), len(pieces)), table.layers
        self.revision = table.revision


def set_filter(target: int, kind: int) -> None:
    """Have the bound texture sampled that way, and never past its edge."""
    for name in (gl.GL_TEXTURE_MIN_FILTER, gl.GL_TEXTURE_MAG_FILTER):
        gl.glTexParameteri(target, name, kind)
    for name in (gl.GL_TEXTURE_WRAP_S, gl.GL_TEXTURE_WRAP_T):
        gl.glTexParameteri(target, name, gl.GL_CLAMP_TO_EDGE)
