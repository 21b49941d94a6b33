"""One character's picture."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ecs_sprites.assets.sprite import Frame, SpriteDef

ASCII = "".join(map(chr, range(32, 127)))
FIRST_NUMBERED = 0xF0000
"""The private character that stands for glyph 0 of a TrueType file, where glyphs go by their numbers."""


class Glyph(NamedTuple):
    """RGBA `pixels`, drawn `offset` from the pen at the top of the line; the pen then moves by `advance`."""

    pixels: np.ndarray
    offset: tuple[int, int]
    advance: float


class Letterform:
    """A glyph of a loaded font. Its sprites are made when first drawn, so only those reach the atlas."""

    def __init__(self, glyph: Glyph, filter: str, of_color_font: bool = False) -> None:
        self.pixels, (self.x, self.y), self.advance = glyph
        self.has_ink = self.pixels.size > 0
        self.keeps_color = of_color_font and bool((self.pixels[self.pixels[..., 3] > 0, :3] < 255).any())
        """Whether it is an emoji or the like, which the colour of a text does not tint."""
        self._filter = filter
        self._silhouettes: dict[int, SpriteDef] = {}

    @cached_property
    def sprite(self) -> SpriteDef:
        """Its pixels, within a clear margin of one, which lets linearly filtered edges fade out."""
        return self._sprite_of(self.pixels)

    def silhouette(self, width: int) -> SpriteDef:
        """As `sprite`, but in white, and `width` pixels larger all round."""
        if width not in self._silhouettes:
            alpha, (rows, columns) = self.pixels[..., 3], self.pixels.shape[:2]
            grown = np.zeros((rows + 2 * width, columns + 2 * width), np.uint8)
            for y, x in np.ndindex(2 * width + 1, 2 * width + 1):
                if (x - width) ** 2 + (y - width) ** 2 <= width * (width + 1):
                    part = grown[y : y + rows, x : x + columns]
                    np.maximum(part, alpha, out=part)
            self._silhouettes[width] = self._sprite_of(white(grown))
        return self._silhouettes[width]

    def _sprite_of(self, pixels: np.ndarray) -> SpriteDef:
        frame = Frame("glyph", pixels, (pixels.shape[1] + 2, pixels.shape[0] + 2), (1, 1))
        return SpriteDef((frame,), anchor="top-left", filter=self._filter)


def white(alpha: np.ndarray) -> np.ndarray:
    """White RGBA pixels with that alpha, ready to be tinted."""
    pixels = np.full((*alpha.shape, 4), 255, np.uint8)
    pixels[..., 3] = alpha
    return pixels
