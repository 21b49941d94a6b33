"""Palettes: named swaps of one colour of the art for another."""

import hashlib
import reprlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from ecs_sprites.colors import parse_color
from ecs_sprites.ecs import NameField, Resource, Store
from ecs_sprites.errors import InvalidValueError, UsageError, under_key
from ecs_sprites.spec import Color, Keys, String

PALETTE_SPEC = Keys(others=Color(), doc='The new colour for each of the art\'s: "#d04648" = "#6dc2ca".')
Swaps = tuple[tuple[int, int], ...]
"""Pairs of an old colour, with no alpha, and a new one, as little-endian words. Sorted."""


class Palettes(Resource):
    """The palettes. Like sprites, they are art: none is taken away, and their colours are not hashed."""

    state_key = "palettes"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.named: dict[str, Swaps] = {}
        self.names: dict[int, str] = {}
        """By what a column holds: a digest, so that the order of adding them makes no difference."""

    def add(self, name: str, colors: Mapping[Any, Any]) -> None:
        """Name a palette. `colors` has the new colour for each old one."""
        String().check(name, ("name",))
        if not isinstance(colors, Mapping):
            raise InvalidValueError(f"expected a dict of old colours to new, got {reprlib.repr(colors)}")
        if name in self.named:
            raise UsageError(f"there is already a palette called {name!r}")
        swaps: dict[int, int] = {}
        for old, new in colors.items():
            with under_key(str(old)):
                word = int.from_bytes(parse_color(old)[:3], "little")
                if word in swaps:
                    raise InvalidValueError("this colour is in the palette twice")
                swaps[word] = int.from_bytes(parse_color(new), "little")
        self.named[name], self.names[_digest(name)] = tuple(sorted(swaps.items())), name

    def get_state(self) -> Any:
        return {name: [list(pair) for pair in swaps] for name, swaps in self.named.items()} or None

    def hashed_state(self) -> Any:
        return None

    def set_state(self, state: Any) -> None:
        for name, swaps in (state or {}).items():
            if name not in self.named:
                colors = np.array(swaps, "<u4").view(np.uint8).reshape(-1, 2, 4).tolist()
                self.add(name, {tuple(old): new for old, new in colors})


def _digest(name: str) -> int:
    data = hashlib.blake2b(name.encode("utf-8", "surrogatepass"), digest_size=8).digest()
    return int.from_bytes(data, "little", signed=True)


def swapped(pixels: np.ndarray, swaps: Swaps) -> np.ndarray:
    """RGBA `pixels` in a palette's colours. A new colour's alpha multiplies the pixel's."""
    if not swaps or not pixels.size:
        return pixels
    olds, news = np.array(swaps, "<u4").T
    result = np.array(pixels, order="C")
    words = result.view("<u4")[..., 0] & 0xFFFFFF
    places = np.minimum(olds.searchsorted(words), len(olds) - 1)
    found = olds[places] == words
    colors = news[places[found]].view(np.uint8).reshape(-1, 4)
    colors[:, 3] = (colors[:, 3] * result[found, 3].astype(int) + 127) // 255
    result[found] = colors
    return result


class PaletteField(NameField):
    """A palette's name, or None."""

    def names(self, store: Store) -> Mapping[int, str]:
        return store.resource(Palettes).names
