"""Lights in a frame."""

from typing import Any

import numpy as np

from ecs_sprites.ecs import Table, or_default
from ecs_sprites.plugins.lights.component import BRIGHTEST, FURTHEST, Light
from ecs_sprites.plugins.lights.lighting import DAYLIGHT, LightingState
from ecs_sprites.render.extract.extension import Extension, Lights
from ecs_sprites.render.extract.extractor import Extractor
from ecs_sprites.stage.sprite import SpriteRef
from ecs_sprites.stage.transform import Transform


class LightsExtension(Extension):
    """Sets the scene's lights; to None if nothing would be lighter or darker."""

    def extract(self) -> None:
        tables, values = self.store.tables_with(Transform, Light), self.store.resource(LightingState).values
        self.scene.lights = (
            _lights(self.scene, tables, values) if tables or values["ambient"] != DAYLIGHT else None
        )


def _lights(scene: Extractor, tables: list[Table], values: dict[str, Any]) -> Lights:
    count, start = sum(table.count for table in tables), 0
    rows, colors = np.zeros((count, 8), np.float32), np.empty((count, 4), np.float32)
    layers = np.full(count, np.nan)
    for table in tables:
        part, start = slice(start, start + table.count), start + table.count
        rows[part, :2] = scene.positions_of(table)
        rows[part, 2], rows[part, 3] = table.read(Light.radius), table.read(Light.intensity)
        shown = scene.shown.get(table)
        if shown is None:
            shown = or_default(table, SpriteRef.visible, None)
            shown = shown | ~table.holders(SpriteRef) if SpriteRef in table.uneven else shown
        if shown is not SpriteRef.visible.default:
            rows[part, 2] = np.where(shown, rows[part, 2], 0)
        colors[part] = table.read(Light.color)
        if SpriteRef in table.components:
            layers[part] = table.read(SpriteRef.layer)
    rows[:, 2:4] = np.fmin(np.fmax(rows[:, 2:4], 0), (FURTHEST, BRIGHTEST))  # a view can hold anything
    rows[:, 4:7] = colors[:, :3] * (colors[:, 3:] * rows[:, 3:4] / 255**2)
    elsewhere = [
        (layer, picked)
        for layer in scene.layers.values()
        if (layer.screen or layer.parallax != (1, 1)) and len(picked := np.flatnonzero(layers == layer.order))
    ]
    red, green, blue, alpha = (channel / 255 for channel in values["ambient"])
    return Lights((red * alpha, green * alpha, blue * alpha), values["layers"], rows, elsewhere)
