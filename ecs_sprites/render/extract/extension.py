"""What a plugin adds to the extraction of a frame."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ecs_sprites.assets.glsl import ShaderDef

if TYPE_CHECKING:
    from ecs_sprites.render.extract.extractor import Extractor


class Stretch(NamedTuple):
    """Rows that have one material, or none."""

    rows: range
    shader: ShaderDef
    inputs: np.ndarray
    """For each row, four numbers that start with 1 if it has the material, and four for each input."""


class Extension:
    """A plugin's `DRAWING` hook makes one for each extractor. All take a stage before the next."""

    def __init__(self, scene: Extractor) -> None:
        self.scene, self.store = scene, scene.store

    def prepare(self) -> None:
        """Add to the scene's `tables` and `sort_keys`, and put columns in what its `drawn_as` gives."""

    def extract(self) -> None:
        """Read how entities are drawn, and add to the scene's `parts` or set its `lights`."""

    def finish(self) -> None:
        """The draw list has been written. Set the scene's `materials`, `stretches` and `effects`."""
