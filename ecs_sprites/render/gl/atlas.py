"""The live atlas: square pages that take cells as they come, and note what must be uploaded."""

from __future__ import annotations

import hashlib
from typing import NamedTuple

import numpy as np

from ecs_sprites.assets.packing.bins import Bin
from ecs_sprites.ecs.lookup import extended
from ecs_sprites.errors import LimitError
from ecs_sprites.limiting import limits
from ecs_sprites.render.frames import Box

_OPEN_PAGES = 8
"""Only this many of the latest pages are searched for room."""
_MOST_BOXES = 32
Place = tuple[float, float, float, float]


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
    """Pages of `side` pixels, no more than `most_pages`.

    A cell's place is x, y, page and 0. One that is larger than a page is cut into pieces that overlap by
    their borders. Its place is then its first row in `pieces`, 0, 0 and the pieces in a line, and the
    fragment shader finds each pixel's piece: so it is still one quad, and can have no seam.
    """

    def __init__(self, side: int, most_pages: int) -> None:
        self.side, self.most_pages = side, most_pages
        self.pages: list[np.ndarray] = []
        self.pieces = np.zeros((0, 4), np.float32)
        """For each piece: what to add to x and y in its cell to find them on the page, and the page."""
        self.dirty: dict[int, list[Box]] = {}
        """By page, the boxes that have changed. Whoever uploads them empties it."""
        self._bins: list[Bin] = []
        self._known: dict[object, tuple[list[Piece], Place]] = {}

    def add(self, cell: np.ndarray, merge: bool) -> tuple[list[Piece], Place]:
        """Find room for a cell, and paint it there."""
        identity = (cell.shape, hashlib.sha1(cell.data, usedforsecurity=False).digest()) if merge else None
        if identity in self._known:
            return self._known[identity]
        (height, width), step = cell.shape[:2], self.side - 2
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
                across, down = piece.x - piece.left, piece.y - piece.top
                box = (left + across, top + down, right + across, bottom + down)
                part = patch[top - y : bottom - y, left - x : right - x]
                self.pages[piece.page][box[1] : box[3], box[0] : box[2]] = part
                boxes = self.dirty.setdefault(piece.page, [])
                boxes.append(box)
                if len(boxes) > _MOST_BOXES:
                    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
                    boxes[:] = [(min(lefts), min(tops), max(rights), max(bottoms))]

    def _place(self, left: int, top: int, width: int, height: int) -> Piece:
        for page in range(max(len(self._bins) - _OPEN_PAGES, 0), len(self._bins) + 1):
            if page == len(self._bins):
                limits.check("atlas_pages", page + 1, "atlas pages")
                if page >= self.most_pages:
                    raise LimitError(f"the sprites need more than this GPU's {self.most_pages} atlas pages")
                self._bins.append(Bin(self.side, self.side, method="bisection"))
                self.pages.append(np.zeros((self.side, self.side, 4), np.uint8))
            if (place := self._bins[page].insert(width, height)) is not None:
                return Piece(left, top, width, height, page, place.x, place.y)
        raise AssertionError("a piece always fits an empty page")
