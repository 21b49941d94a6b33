"""The lights of a frame as arrays, and those of them that reach a view."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ecs_sprites.stage.camera import View, rounded
from ecs_sprites.stage.sprite import Layer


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
