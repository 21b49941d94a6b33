"""A row of the draw list: its attributes, and the columns that each is made from."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ecs_sprites.animation.columns import FRAME, SPRITE
from ecs_sprites.components import SpriteRef, Transform
from ecs_sprites.storage.field import Field


class Attribute(NamedTuple):
    """`width` numbers of `dtype` for each row."""

    dtype: type
    width: int
    fields: tuple[Field, ...]

    @property
    def item(self) -> np.dtype:
        """A dtype that holds one row's value whole. numpy is slow over a short inner axis."""
        size = np.dtype(self.dtype).itemsize * self.width
        return np.dtype({4: np.uint32, 8: np.uint64}.get(size) or f"V{size}")


# The small fields share one word, `style`, as GPUs want 4-byte attributes and may have only 16.
# These are each field's lowest bit; shaders/sprite.vertex.glsl has the same numbers.
STYLE_BITS: dict[Field, int] = {
    SpriteRef.layer: 0,
    SpriteRef.cutoff: 16,
    SpriteRef.blend: 24,
    SpriteRef.filter: 26,
    SpriteRef.flip_x: 28,
    SpriteRef.flip_y: 29,
    SpriteRef.visible: 30,
}
ON_SCREEN = 1 << 31
ALPHA, ADDITIVE, OPAQUE, CUTOUT = range(4)
OWN_FILTER, NEAREST, LINEAR = range(3)

ATTRIBUTES = {
    "position": Attribute(np.float32, 2, (Transform.position,)),
    "sprite": Attribute(np.int32, 1, (SPRITE,)),
    "frame": Attribute(np.int32, 1, (FRAME,)),
    "style": Attribute(np.uint32, 1, tuple(STYLE_BITS)),
    "color": Attribute(np.uint8, 4, (SpriteRef.color,)),
    "scale": Attribute(np.float32, 2, (Transform.scale,)),
    "rotation": Attribute(np.float32, 1, (Transform.rotation,)),
    "anchor": Attribute(np.float32, 3, (SpriteRef.anchor,)),
    "crop": Attribute(np.float32, 4, (SpriteRef.crop,)),
    "matrix_x": Attribute(np.float32, 3, (Transform.matrix,)),
    "matrix_y": Attribute(np.float32, 3, (Transform.matrix,)),
    "flash": Attribute(np.uint8, 4, (SpriteRef.flash,)),
}
"""In the order of their locations in the shader."""

ITEMS = {name: attribute.item for name, attribute in ATTRIBUTES.items()}
FIELDS = tuple(dict.fromkeys(field for attribute in ATTRIBUTES.values() for field in attribute.fields))
NAMES_OF = {field: tuple(n for n, a in ATTRIBUTES.items() if field in a.fields) for field in FIELDS}
SHAPING = (Transform.rotation, Transform.matrix, SpriteRef.anchor, SpriteRef.crop)
"""The fields that need the longer vertex shader."""
SHADING = (SpriteRef.blend, SpriteRef.filter, SpriteRef.flash)
"""The fields that need the longer fragment shader."""
