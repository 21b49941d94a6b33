"""The live atlas: square pages that take cells as they come, as the layers of array textures."""

import hashlib
from typing import NamedTuple

import numpy as np

from ecs_sprites.assets.packing.bins import Bin
from ecs_sprites.ecs.lookup import extended
from ecs_sprites.errors import LimitError
from ecs_sprites.limiting import limits
from ecs_sprites.render.frames import Place
from ecs_sprites.render.gl.pyglet_link import gl
from ecs_sprites.render.gl.state import SavedState, delete, generate, integers, set_filter

BANK_PIXELS = 2**23
"""A bank of pages with this many pixels is never made anew."""
BANK_UNITS = (0, *range(17, 30))
"""The texture unit of each bank. GL promises a fragment shader only two more than these."""
_OPEN_PAGES = 8
"""Only this many of the latest pages are searched for room."""
_LAYERED, _RGBA = gl.GL_TEXTURE_2D_ARRAY, (gl.GL_RGBA, gl.GL_UNSIGNED_BYTE)


class Piece(NamedTuple):
    """The part of a cell from `left`, `top` that is on `page` at `x`, `y`."""

    left: int
    top: int
    width: int
    height: int
    page: int
    x: int
    y: int


class TextureAtlas:
    """Pages of `side` pixels. Once they are uploaded, GL alone holds the pixels.

    A cell's place is x, y, page and 0. One that is larger than a page is cut into pieces that overlap by
    their borders. Its place is then its first row in `pieces`, 0, 0 and the pieces in a line, and the
    fragment shader finds each pixel's piece: so it is still one quad, and can have no seam.

    A texture cannot grow, and making a large one anew stalls a frame. So once the first is large, pages that
    come later go in further ones: the banks. A world that has its art from the start has one.
    """

    def __init__(self, side: int) -> None:
        self.side, (self._most_pages,) = side, integers(gl.GL_MAX_ARRAY_TEXTURE_LAYERS)
        self.pages: list[Bin] = []
        self.pieces = np.zeros((0, 4), np.float32)
        """For each piece: what to add to x and y in its cell to find them on the page, and the page."""
        self.banks: list[int] = []
        self.starts = [0]
        """The first page of each bank, and where the last bank ends."""
        self.waiting: list[tuple[int, int, int, np.ndarray]] = []
        """x, y, page and pixels for `upload`."""
        self._known: dict[object, tuple[list[Piece], Place]] = {}

    def add(self, cell: np.ndarray, merge: bool) -> tuple[list[Piece], Place]:
        """Find room for a cell, and paint it there."""
        identity = (cell.shape, hashlib.sha1(cell.data, usedforsecurity=False).digest()) if merge else None
        if identity in self._known:
            return self._known[identity]
        (height, width), step = cell.shape, self.side - 2
        lefts, tops = range(0, max(width - 2, 1), step), range(0, max(height - 2, 1), step)
        pieces = [
            self._place(left, top, min(self.side, width - left), min(self.side, height - top))
            for top in tops
            for left in lefts
        ]
        self.repaint(pieces, 0, 0, cell)
        place: Place = (pieces[0].x, pieces[0].y, pieces[0].page, 0)
        if len(pieces) > 1:
            place = (len(self.pieces), 0, 0, len(lefts))
            shifts = [(piece.x - piece.left, piece.y - piece.top, piece.page, 0) for piece in pieces]
            self.pieces = extended(self.pieces, shifts)
        if merge:
            self._known[identity] = (pieces, place)
        return pieces, place

    def repaint(self, handle: list[Piece], x: int, y: int, patch: np.ndarray) -> None:
        """Replace the part of a cell that starts at `x`, `y`."""
        for piece in handle:
            left, right = max(x, piece.left), min(x + patch.shape[1], piece.left + piece.width)
            top, bottom = max(y, piece.top), min(y + patch.shape[0], piece.top + piece.height)
            if right > left and bottom > top:
                at = (left + piece.x - piece.left, top + piece.y - piece.top, piece.page)
                self.waiting.append((*at, patch[top - y : bottom - y, left - x : right - x]))

    def upload(self) -> None:
        """Send what has been painted."""
        with SavedState() as state:
            state.transfers()
            if len(self.pages) > self.starts[-1]:
                self._grow(state)
            for bank, first, end in zip(self.banks, self.starts, self.starts[1:], strict=False):
                if own := [each for each in self.waiting if first <= each[2] < end]:
                    state.texture(0, _LAYERED, bank)
                for x, y, page, part in own:
                    part = np.ascontiguousarray(part)
                    box = (x, y, page - first, *part.shape[::-1], 1)
                    gl.glTexSubImage3D(_LAYERED, 0, *box, *_RGBA, part.ctypes.data)
        self.waiting = []

    def _place(self, left: int, top: int, width: int, height: int) -> Piece:
        page = max(len(self.pages) - _OPEN_PAGES, 0)
        while True:
            if page == len(self.pages):
                limits.check("atlas_pages", page + 1, "atlas pages")
                if page >= self._most_pages:
                    raise LimitError(f"the sprites need more than this GPU's {self._most_pages} atlas pages")
                self.pages.append(Bin(self.side, self.side, method="bisection"))
            if (place := self.pages[page].insert(width, height)) is not None:
                return Piece(left, top, width, height, page, place.x, place.y)
            page += 1

    def _grow(self, state: SavedState) -> None:
        side, end, full, old = self.side, self.starts[-1], -(-BANK_PIXELS // self.side**2), 0
        if not self.banks or (end >= full and len(self.banks) < len(BANK_UNITS)):
            first, depth = end, max(full, end // 6) if end else 0
        else:
            old, first = self.banks.pop(), self.starts[-2]
            depth = min(2 * end, full) if end < full else 2 * (end - first)
        self.banks.append(generate(gl.glGenTextures))
        self.starts[len(self.banks) :] = [min(max(len(self.pages), first + depth), self._most_pages)]
        state.texture(0, _LAYERED, self.banks[-1])
        gl.glTexImage3D(_LAYERED, 0, gl.GL_RGBA8, side, side, self.starts[-1] - first, 0, *_RGBA, None)
        set_filter(_LAYERED, gl.GL_LINEAR)
        if old:
            state.reading(framebuffer := generate(gl.glGenFramebuffers))
            for layer in range(end - first):
                gl.glFramebufferTextureLayer(gl.GL_READ_FRAMEBUFFER, gl.GL_COLOR_ATTACHMENT0, old, 0, layer)
                gl.glCopyTexSubImage3D(_LAYERED, 0, 0, 0, layer, 0, 0, side, side)
            delete(gl.glDeleteFramebuffers, framebuffer)
            delete(gl.glDeleteTextures, old)
