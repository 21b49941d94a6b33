"""What a back end is asked to do with the draw list."""

from __future__ import annotations

from typing import NamedTuple

from ecs_sprites.colors import Rgba
from ecs_sprites.features.camera.view import View
from ecs_sprites.render.attributes import FIELDS
from ecs_sprites.render.extract.extractor import Extractor


class Material(NamedTuple):
    """A variant of the shader. Each flag adds the fields that are declared as drawn at that stage."""

    shaped: bool = False
    shaded: bool = False
    styled: bool = False
    """It needs both of those, and also adds the smooth filter and the multiply and screen blends."""
    banked: bool = False
    """Not a stage: the atlas is in several textures."""


class Batch(NamedTuple):
    """Rows of the draw list that one call draws. Only a change of material ends a batch."""

    rows: range
    material: Material


class Pass(NamedTuple):
    """Batches drawn in order, through one view, into the window or into an off-screen picture."""

    view: View
    batches: tuple[Batch, ...]
    size: tuple[int, int] | None
    """The target's pixels; None for the current viewport."""
    scaling: str
    background: Rgba | None
    """What the target is cleared to first."""


def sprite_pass(
    scene: Extractor, size: tuple[int, int] | None, scaling: str, background: Rgba | None
) -> Pass:
    """The whole draw list, as one batch of the simplest material that shows all of it."""
    stages = {field.drawn for index, field in enumerate(FIELDS) if scene.rows.used >> index & 1}
    styled = scene.styles.any
    material = Material(styled or "shaped" in stages, styled or "shaded" in stages, styled)
    batch = Batch(range(scene.rows.count), material)
    return Pass(scene.view, (batch,) if batch.rows else (), size, scaling, background)
