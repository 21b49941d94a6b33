"""Palette swaps. A row that has one shows a recoloured copy of its sprite, and so costs no more to draw."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ecs_sprites.assets.sprite import SpriteDef
from ecs_sprites.ecs.store import Store
from ecs_sprites.ecs.table import Table
from ecs_sprites.stage.sprite import SPRITE, Library, Palettes, SpriteRef, Swaps, swapped


class Copies:
    """Makes each copy when it is first shown. `number_of` gives it a number."""

    def __init__(self, store: Store, number_of: Callable[[SpriteDef], int]) -> None:
        self.palettes = store.resource(Palettes)
        self.originals: dict[int, tuple[int, Swaps]] = {}
        """By a copy's number, that of its sprite, and its palette."""
        self._library, self._number_of = store.resource(Library), number_of
        self._numbers: dict[tuple[int, int], int] = {}

    def sprites_of(self, table: Table) -> np.ndarray | None:
        """The number of the sprite that each row shows; None if no row has a palette."""
        if table.untouched(SpriteRef.palette):
            return None
        pairs, which = table.derive("palettes", (SPRITE, SpriteRef.palette), _pairs)
        return np.array([self._copy(*pair) for pair in pairs], np.int32).take(which)

    def _copy(self, number: int, key: int) -> int:
        if key not in self.palettes.names or not 0 <= number < len(self._library.sprites):
            return number
        if (number, key) not in self._numbers:
            sprite, swaps = self._library.sprites[number], self.palettes.named[self.palettes.names[key]]
            frames = tuple(replace(frame, pixels=swapped(frame.pixels, swaps)) for frame in sprite.frames)
            copy = self._numbers[number, key] = self._number_of(replace(sprite, frames=frames))
            self.originals[copy] = (number, swaps)
        return self._numbers[number, key]


def _pairs(table: Table) -> tuple[list[tuple[int, int]], np.ndarray]:
    """The different pairs of a sprite and a palette, and which of them each row has."""
    sprites, palettes = table.read(SPRITE), table.read(SpriteRef.palette)
    if table.uniform(SPRITE) is not None and table.uniform(SpriteRef.palette) is not None:
        firsts, which = np.arange(min(table.count, 1)), np.zeros(table.count, np.intp)
    else:  # palettes are digests, so the sums differ
        _, firsts, which = np.unique(palettes + sprites, return_index=True, return_inverse=True)
    return list(zip(sprites[firsts].tolist(), palettes[firsts].tolist(), strict=True)), which
