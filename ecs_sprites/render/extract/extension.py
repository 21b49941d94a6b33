"""What a plugin adds to the extraction of a frame."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ecs_sprites.stage.camera import View, rounded
from ecs_sprites.stage.sprite import Layer

if TYPE_CHECKING:
    from ecs_sprites.assets.glsl import ShaderDef
    from ecs_sprites.render.extract.extractor import Extractor


class Lights(NamedTuple):
    """All the light of one frame."""

    ambient: tuple[float, float, float]
    layers: tuple[str | int, ...] | None
    """Those that are lit; None for the background and all but the screen's."""
    rows: np.ndarray
    """For each light: x, y and radius in world pixels, a spare; red, green, blue, and another spare."""
    elsewhere: list[tuple[Layer, np.ndarray]]
    """The layers that do not simply follow the camera, each with the rows that are on it."""

    def seen(self, view: View) -> np.ndarray:
        """The rows that reach into `view`, in its pixels."""
        rows, view = self.rows.copy(), view._replace(origin=(0, 0))
        parts: list[tuple[Layer | None, Any]] = [(None, slice(None)), *self.elsewhere]
        with np.errstate(over="ignore", invalid="ignore"):
            for layer, picked in parts:
                own, places = view.of_layer(layer), self.rows[picked, :3]
                x, y = (rounded(places[:, :2]) if view.snap else places[:, :2]).T
                rows[picked, 0], rows[picked, 1] = own.to_screen(x, y)
                rows[picked, 2] = places[:, 2] * own.zoom
            (x, y, radius), (width, height) = rows[:, :3].T, view.size
            is_near = (abs(x - width / 2) < radius + width / 2) & (abs(y - height / 2) < radius + height / 2)
            return rows[is_near & (radius > 0.01)]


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
