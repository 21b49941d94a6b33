"""A row of the draw list: its attributes, which come from the fields that are declared as drawn."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ecs_sprites.ecs.component import fields_of
from ecs_sprites.ecs.field import Field
from ecs_sprites.ecs.fields import Declared
from ecs_sprites.stage.sprite import SpriteRef
from ecs_sprites.stage.transform import Transform


class Attribute(NamedTuple):
    """`width` numbers of `dtype` for each row."""

    dtype: type
    width: int
    fields: tuple[Declared, ...]
    """One; or the small ones that share a word, or the floats that share a vector."""
    stage: str = "always"
    row: int | None = None
    """Which row of its field it is, if that is a matrix."""

    @property
    def item(self) -> np.dtype:
        """A dtype that holds one row's value whole. numpy is slow over a short inner axis."""
        size = np.dtype(self.dtype).itemsize * self.width
        return np.dtype({4: np.uint32, 8: np.uint64}.get(size) or f"V{size}")


def _style_bits(fields: Iterable[Declared]) -> dict[Field, int]:
    """The lowest bit of each small field, counted through words of 32. GPUs may have only 16 attributes."""
    bits: dict[Field, int] = {}
    at = 0
    for field in sorted(fields, key=lambda field: (field.drawn != "always", field.bits)):
        if at % 32 + field.bits > 31:  # a word's top bit is not for fields
            at += -at % 32
        bits[field], at = at, at + field.bits
    return bits


def _attributes() -> Iterator[tuple[str, Attribute]]:
    for field in FIELDS:
        if len(field.shape) == 2:
            for row, axis in enumerate("xy"):
                yield (
                    f"{field.keyword}_{axis}",
                    Attribute(field.dtype.type, field.shape[1], (field,), field.drawn, row),
                )
        elif not field.bits:
            parts = tuple(each for each in FIELDS if each is field or each.part_of == field.part_of != "")
            width = sum(each.default.size for each in parts)
            yield field.part_of or field.keyword, Attribute(field.dtype.type, width, parts, field.drawn)
    for word in sorted({bit // 32 for bit in STYLE_BITS.values()}):
        packed = tuple(field for field in FIELDS if field.bits and STYLE_BITS[field] // 32 == word)
        yield f"style{word or ''}", Attribute(np.uint32, 1, packed)


FIELDS: tuple[Any, ...] = tuple(
    field
    for kind in (Transform, SpriteRef)
    for field in fields_of(kind).values()
    if getattr(field, "drawn", None)
)
STYLE_BITS = _style_bits(field for field in FIELDS if field.bits)
ON_SCREEN = 1 << 31
"""In `style`: the row is an overlay's, which the camera does not move."""
ATTRIBUTES = dict(_attributes())
"""In the order of their locations in the shader."""
ITEMS = {name: attribute.item for name, attribute in ATTRIBUTES.items()}
NAMES_OF = {field: tuple(n for n, a in ATTRIBUTES.items() if field in a.fields) for field in FIELDS}
