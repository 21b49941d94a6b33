"""Which rows of the draw list have the user's materials, and the values of their inputs."""

import warnings
from itertools import pairwise

import numpy as np

from ecs_sprites.assets.glsl import ShaderDef
from ecs_sprites.ecs import ColorField, Store, Table
from ecs_sprites.errors import EcsSpritesWarning
from ecs_sprites.plugins.shaders.shaders import Effects, Materials, input_field, key_of
from ecs_sprites.render.extract.extension import Extension, Stretch
from ecs_sprites.render.extract.extractor import Extractor
from ecs_sprites.stage.sprite import SpriteRef

_LONGEST_GAP = 256
"""So many plain rows may be drawn along with a material's, to save two draw calls."""


class ShadersExtension(Extension):
    """Hands GL the materials and effects. In software, it says once that each is left out."""

    def finish(self) -> None:
        scene, materials, effects = self.scene, self.store.resource(Materials), self.store.resource(Effects)
        if scene.runs_glsl:
            scene.materials, scene.effects = materials.applied(), effects.applied()
            scene.stretches = _stretches(scene) if scene.materials else []
        elif (materials.named or effects.named) and scene.takes_one_offs:
            names = []
            for shaders in (materials, effects):
                new = [each.name for each in shaders.applied() if each.name not in shaders.left_out]
                shaders.left_out.update(new)
                names += [f"the {shaders.noun} {name!r}" for name in new]
            if names:
                message = f"the software back end runs no GLSL, and leaves out {', '.join(names)}"
                warnings.warn(message, EcsSpritesWarning, stacklevel=2)


def _stretches(scene: Extractor) -> list[Stretch]:
    store, rows, shaders = scene.store, scene.rows, scene.materials
    width, parts = 1 + max((len(each.inputs) for each in shaders), default=0), []
    for source, table in scene.entities().items():
        if not source.count or table.untouched(SpriteRef.material):
            continue
        own = np.arange(table.count) if source.rows is None else source.rows
        own = own if source.owners is None else table.find_many(source.uids())
        keys, places = table.read(SpriteRef.material, own), rows.places_of({source: np.arange(source.count)})
        for number, shader in enumerate(shaders):
            if len(picked := np.flatnonzero(keys == key_of(shader.name))):
                values = _inputs(store, shader, table, own[picked], width)
                parts.append((places[picked], np.full(len(picked), number), values))
    if not parts:
        return []
    places, numbers, values = (np.concatenate(each) for each in zip(*parts, strict=True))
    order = places.argsort(kind="stable")
    places, numbers, values = places[order], numbers[order], values.take(order, axis=0)
    ends = np.flatnonzero((np.diff(numbers) != 0) | (np.diff(places) > _LONGEST_GAP)) + 1
    stretches = []
    for low, high in pairwise([0, *ends.tolist(), len(places)]):
        span, inputs = range(int(places[low]), int(places[high - 1]) + 1), values[low:high]
        if len(span) > high - low:
            inputs = np.zeros((len(span), width, 4), np.float32)
            inputs[places[low:high] - span.start] = values[low:high]
        stretches.append(Stretch(span, shaders[numbers[low]], inputs))
    return stretches


def _inputs(store: Store, shader: ShaderDef, table: Table, rows: np.ndarray, width: int) -> np.ndarray:
    values = np.zeros((len(rows), width, 4), np.float32)
    values[:, 0, 0] = 1
    for at, name in enumerate(shader.code.inputs, 1):
        field = input_field(store, shader.inputs[name])
        if field is not None and field.default.size <= 4:
            column = table.read(field, rows) if field in table.columns else field.default
            column = column / 255 if isinstance(field, ColorField) else column
            with np.errstate(over="ignore"):
                values[:, at, : field.default.size] = column.reshape(-1, field.default.size)
    return values
