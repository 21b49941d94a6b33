"""A world's lights as arrays, and those of them that reach a view."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ecs_sprites.plugins.camera.view import View, rounded
from ecs_sprites.plugins.display.history import History
from ecs_sprites.plugins.hierarchy.inheritance import Inheritance
from ecs_sprites.plugins.lights.component import BRIGHTEST, FURTHEST, Light
from ecs_sprites.plugins.lights.lighting import DAYLIGHT, LightingState
from ecs_sprites.plugins.sprite.component import SpriteRef
from ecs_sprites.plugins.sprite.layers import Layer, Layers
from ecs_sprites.plugins.transform.component import Transform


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


def find_lights(
    lighting: LightingState, history: History | None, fraction: float, inheritance: Inheritance
) -> Lights | None:
    """None if nothing would be lighter or darker. With `history`, they are `fraction` through the step."""
    tables, values = lighting.store.tables_with(Transform, Light), lighting.values
    if not tables and values["ambient"] == DAYLIGHT:
        return None
    count, start = sum(table.count for table in tables), 0
    rows, colors = np.zeros((count, 8), np.float32), np.empty((count, 4), np.float32)
    layers = np.full(count, np.nan)
    for table in tables:
        part, start = slice(start, start + table.count), start + table.count
        between = history.between(table, Transform.position, max(fraction, 0)) if history else None
        rows[part, :2] = table.read(Transform.position) if between is None else between
        rows[part, 2], rows[part, 3] = table.read(Light.radius), table.read(Light.intensity)
        if (shown := inheritance.shown(table, None)) is not SpriteRef.visible.default:
            rows[part, 2] = np.where(shown, rows[part, 2], 0)
        colors[part] = table.read(Light.color)
        if SpriteRef in table.components:
            layers[part] = table.read(SpriteRef.layer)
    rows[:, 2:4] = np.fmin(np.fmax(rows[:, 2:4], 0), (FURTHEST, BRIGHTEST))  # a view can hold anything
    rows[:, 4:7] = colors[:, :3] * (colors[:, 3:] * rows[:, 3:4] / 255**2)
    named = lighting.store.resource(Layers).named.values()
    elsewhere = [
        (layer, picked)
        for layer in named
        if (layer.screen or layer.parallax != (1, 1)) and len(picked := np.flatnonzero(layers == layer.order))
    ]
    red, green, blue, alpha = (channel / 255 for channel in values["ambient"])
    return Lights((red * alpha, green * alpha, blue * alpha), values["layers"], rows, elsewhere)
