"""Which of an Aseprite file's layers are drawn."""

from __future__ import annotations

import fnmatch
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ecs_sprites.assets.paths import composed
from ecs_sprites.errors import InvalidValueError, UnknownNameError, suggest

if TYPE_CHECKING:
    from ecs_sprites.assets.formats.aseprite.parse import AsepriteLayer

ASEPRITE_MAGIC = b"\xe0\xa5"
"""At byte 4 of such a file."""


class LayerChoice:
    """The `layers` option, which may apply to several files; None draws the layers that are visible."""

    def __init__(self, wanted: str | Sequence[str] | None = None) -> None:
        self._wanted = None if wanted is None else [wanted] if isinstance(wanted, str) else list(wanted)
        self._offered: dict[str, None] = {}
        self._matched: set[str] = set()

    def shown(self, layers: Sequence[AsepriteLayer]) -> list[bool]:
        """For each layer, whether it is drawn: one that is asked for is, even if hidden."""
        shown: list[bool] = []
        for layer in layers:
            inherited = self._wanted is None if layer.parent is None else shown[layer.parent]
            names = (composed(layer.name), composed(layer.path))
            asking = {wanted for wanted in self._wanted or () if _matches(composed(wanted), names)}
            self._offered[layer.path] = None
            self._matched |= asking
            shown.append(not layer.is_reference and (bool(asking) or (inherited and layer.visible)))
        return shown

    def check(self) -> None:
        """Raise if something that was asked for is in none of the files read."""
        for wanted in self._wanted or ():
            if not self._offered:
                raise InvalidValueError("only .aseprite and .ase files have layers")
            if wanted not in self._matched:
                raise UnknownNameError(f"unknown layer {wanted!r}{suggest(wanted, self._offered)}")


def _matches(wanted: str, names: tuple[str, str]) -> bool:
    return any(name == wanted or fnmatch.fnmatchcase(name, wanted) for name in names)
