"""Lights in a frame."""

import numpy as np

from ecs_sprites.ecs import Table
from ecs_sprites.plugins.lights.lighting import BRIGHTEST, DAYLIGHT, FURTHEST, Light, LightingState
from ecs_sprites.render.extract.extension import Extension, Lights
from ecs_sprites.stage.sprite import SpriteRef
from ecs_sprites.stage.transform import Transform


class LightsExtension(Extension):
    """Sets the scene's lights; to None if nothing would be lighter or darker."""

    def extract(self) -> None:
        tables, values = self.store.tables_with(Transform, Light), self.store.resource(LightingState).values
        self.scene.lights = None
        if not tables and values["ambient"] == DAYLIGHT:
            return
        rows, elsewhere = np.concatenate([np.zeros((0, 8), np.float32), *map(self._rows, tables)]), []
        if special := [each for each in self.scene.layers.values() if each.screen or each.parallax != (1, 1)]:
            layers = np.concatenate([[], *map(_layers, tables)])
            found = ((layer, np.flatnonzero(layers == layer.order)) for layer in special)
            elsewhere = [(layer, picked) for layer, picked in found if len(picked)]
        red, green, blue, alpha = (channel / 255 for channel in values["ambient"])
        ambient = (red * alpha, green * alpha, blue * alpha)
        self.scene.lights = Lights(ambient, values["layers"], rows, elsewhere)

    def _rows(self, table: Table) -> np.ndarray:
        rows = table.derive("lights", (Light.radius, Light.intensity, Light.color), _unplaced).copy()
        rows[:, :2] = self.scene.positions_of(table)
        if table in self.scene.shown:
            rows[:, 2] *= self.scene.shown[table]
        return rows


def _unplaced(table: Table) -> np.ndarray:
    rows, colors = np.zeros((table.count, 8), np.float32), table.read(Light.color).astype(np.float32)
    rows[:, 2], rows[:, 3] = table.read(Light.radius), table.read(Light.intensity)
    rows[:, 2:4] = np.fmin(np.fmax(rows[:, 2:4], 0), (FURTHEST, BRIGHTEST))  # a view can hold anything
    rows[:, 4:7] = colors[:, :3] * (colors[:, 3:] * rows[:, 3:4] / 255**2)
    return rows


def _layers(table: Table) -> np.ndarray:
    return table.read(SpriteRef.layer) if SpriteRef in table.components else np.full(table.count, np.nan)
